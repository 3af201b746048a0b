//! `irlang examples`, for those who have installed irlang and have no checkout.

use std::fs;
use std::path::Path;

use super::Status;
use super::system::disk;
use super::terminal::Output;
use crate::diagnostic::words;
use crate::host::shell::shell_word;

const PICTURE: (&str, &[u8]) = ("picture.png", include_bytes!("../../examples/picture.png"));
/// The path and the text of each other file in `examples/`.
const FILES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/examples.rs"));

/// The files go into `examples/` within the folder, which is where the manual's commands look for them.
pub fn write(folder: &Path, output: &mut Output) -> Status {
    let (top, mut missing, mut changed) = (folder.join("examples"), Vec::new(), Vec::new());
    for (name, contents) in FILES.iter().map(|&(name, text)| (name, text.as_bytes())).chain([PICTURE]) {
        let path = top.join(name);
        if path.symlink_metadata().is_err() {
            missing.push((path, contents));
        } else if !path.is_file() || !fs::read(&path).is_ok_and(|bytes| bytes == contents) {
            changed.push(name);
        }
    }
    disk::write_new(&missing)?;
    let mut text = format!("wrote {} to {}\n", words::count(missing.len(), "file"), top.display());
    if !changed.is_empty() {
        text += &format!("kept your own {}\n", words::list(changed, "and"));
    }
    let folder = shell_word(&folder.display().to_string());
    text += &format!("try one:\n  cd {folder}\n  irlang run examples/collatz.hir --opt --stats\n");
    Ok(output.plain(&text)?)
}

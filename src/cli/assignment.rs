//! `irlang assignment`.

use std::path::Path;

use super::args::AssignmentArgs;
use super::system::{System, disk};
use super::terminal::Output;
use super::{Status, autograder};
use crate::diagnostic::{Code, Diagnostic, Sources, words};
use crate::files;
use crate::grading::assignment::Assignment;
use crate::grading::catalogue::{self, SETTINGS_FILE};
use crate::host::shell::shell_word;

pub fn assignment(args: &AssignmentArgs, sources: &mut Sources, output: &mut Output) -> Status {
    let (Some(name), Some(folder)) = (&args.name, &args.folder) else {
        return Ok(output.plain(&listing())?);
    };
    let template = catalogue::find(name)?;
    let settings = folder.join(SETTINGS_FILE);
    let shown = |path: &Path| shell_word(&path.display().to_string());

    // An instructor may have changed or deleted anything in an assignment that is there already, so it is left alone.
    let mut text = if settings.exists() {
        let other = read(&settings, sources)?.name;
        if other != template.assignment().name {
            let message = format!("{} holds the assignment `{other}`", folder.display());
            return Err(Diagnostic::error(Code::File, message).help("choose another folder").into());
        }
        format!("{} holds this assignment already, and its files are kept as they are\n", folder.display())
    } else {
        let files: Vec<_> = template.files().into_iter().map(|(name, text)| (folder.join(name), text)).collect();
        disk::write_new(&files)?;
        format!(
            "wrote {} to {}\nread README.md there, and then try the starter code:\n  irlang grade {} {}\n",
            words::count(files.len(), "file"),
            folder.display(),
            shown(&settings),
            shown(&folder.join(template.starter.0))
        )
    };
    if args.gradescope {
        autograder::write(&read(&settings, sources)?, folder, args.binary.as_deref())?;
        text += &format!("wrote {}, to upload to Gradescope\n", folder.join(autograder::ZIP_FILE).display());
    }
    Ok(output.plain(&text)?)
}

pub fn read(path: &Path, sources: &mut Sources) -> Result<Assignment, Diagnostic> {
    Assignment::read(&*sources.add(&path.display().to_string(), files::read_text(&System, path)?)?)
}

fn listing() -> String {
    let mut text = String::new();
    for template in &catalogue::TEMPLATES {
        text += &format!("{:<12}{}\n", template.name, template.assignment().title);
    }
    text + "\n`irlang assignment NAME FOLDER` writes one\n"
}

//! Gives a user's pass the Python library. It is built into irlang, so `import irlang` works in any Python, however
//! irlang was installed, and its version always matches.

use std::process::Command;
use std::{env, fs, io};

use tempfile::TempDir;

/// The path and the text of each file in `python/irlang/`.
pub const FILES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/python.rs"));

/// A copy of the library in a temporary folder, which is deleted with this.
pub struct Library(TempDir);

impl Library {
    pub fn write() -> io::Result<Library> {
        let folder = tempfile::Builder::new().prefix("irlang-").tempdir()?;
        fs::create_dir(folder.path().join("irlang"))?;
        for (name, text) in FILES {
            fs::write(folder.path().join("irlang").join(name), text)?;
        }
        Ok(Library(folder))
    }

    pub fn offer_to(&self, command: &mut Command) {
        let own = env::var_os("PYTHONPATH").filter(|paths| !paths.is_empty());
        let paths = [self.0.path().into()].into_iter().chain(own.iter().flat_map(env::split_paths));
        command.envs(env::join_paths(paths).map(|paths| ("PYTHONPATH", paths)));
        command.envs(env::current_exe().map(|irlang| ("IRLANG", irlang)));
        // Python would otherwise read and write its streams in the system's code page.
        command.env("PYTHONIOENCODING", "utf-8").env("IRLANG_PASS", "1");
    }
}

//! The host that a submission is marked on: a temporary folder of its own, with a limit on memory and a tally of time.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use tempfile::TempDir;
use walkdir::WalkDir;

use super::System;
use super::runner::{Pool, Runner};
use crate::diagnostic::Diagnostic;
use crate::files::failure;
use crate::host::{Finished, Host, Process, launch};

pub struct Workspace {
    pub folder: Folder,
    /// Once the submission is built, copies of its folder, each with what is running in it.
    copies: OnceLock<Pool<(Runner, Folder)>>,
    memory_limit: u64,
    spent: Mutex<Duration>,
    /// A program, such as an interpreter, that was needed and is not installed. That is no fault of the submission.
    pub missing_program: OnceLock<String>,
}

/// A temporary folder, which is deleted when this is dropped.
pub struct Folder {
    _owner: TempDir,
    pub path: PathBuf,
}

impl Folder {
    fn new() -> io::Result<Folder> {
        let owner = tempfile::tempdir()?;
        // A traceback has the path without its links. On Windows that would be a form which many programs refuse.
        let path = if cfg!(windows) { owner.path().into() } else { owner.path().canonicalize()? };
        Ok(Folder { path, _owner: owner })
    }

    fn copy(&self) -> io::Result<Folder> {
        let copy = Folder::new()?;
        for entry in WalkDir::new(&self.path).min_depth(1) {
            let entry = entry?;
            let target = copy.path.join(entry.path().strip_prefix(&self.path).map_err(io::Error::other)?);
            if entry.file_type().is_dir() {
                fs::create_dir(target)?;
            } else if entry.path().is_file() {
                fs::copy(entry.path(), target)?;
            }
        }
        Ok(copy)
    }
}

impl Workspace {
    pub fn new(memory_limit: u64) -> Result<Workspace, Diagnostic> {
        let folder = Folder::new().map_err(|error| failure("make a folder in", &std::env::temp_dir(), error))?;
        let (copies, spent, missing_program) = Default::default();
        Ok(Workspace { folder, copies, memory_limit, spent, missing_program })
    }

    /// From now on, processes that run side by side each have a copy of the folder, so that their scratch files cannot clash.
    pub fn keep_runs_apart(&self) {
        self.copies.get_or_init(Pool::new);
    }

    fn run_in(&self, runner: &mut Runner, folder: &Path, process: &Process) -> io::Result<Finished> {
        let is_own = process.program.starts_with("./");
        let program = if is_own { folder.join(process.program) } else { process.program.into() };
        let command = || {
            let mut command = launch::command(&program.to_string_lossy());
            // Python would otherwise go through a set in another order each time, and marks could differ from run to run.
            command.current_dir(folder).env("PYTHONHASHSEED", "0");
            command
        };
        let (mut finished, time) = runner.run(command, process, self.memory_limit).inspect_err(|error| {
            if error.kind() == io::ErrorKind::NotFound && !is_own {
                self.missing_program.get_or_init(|| format!("`{}`", process.program));
            } else if error.kind() == io::ErrorKind::NotFound && program.exists() {
                self.missing_program.get_or_init(|| format!("what the first line of {} names", process.program));
            }
        })?;
        *self.spent.lock().expect("adding up cannot panic") += time;
        // The folder's name means nothing to a student who reads a traceback.
        finished.log = finished.log.replace(&format!("{}{}", folder.display(), std::path::MAIN_SEPARATOR), "");
        Ok(finished)
    }

    /// The time that its processes have taken together.
    pub fn spent(&self) -> Duration {
        *self.spent.lock().expect("adding up cannot panic")
    }
}

impl Host for Workspace {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        System.open(&self.folder.path.join(path))
    }

    fn file_size(&self, path: &Path) -> Option<u64> {
        System.file_size(&self.folder.path.join(path))
    }

    fn write(&self, files: &[(&Path, &[u8])]) -> Result<(), Diagnostic> {
        files.iter().try_for_each(|&(path, bytes)| System.write(&[(&self.folder.path.join(path), bytes)]))
    }

    /// The clock goes only while the submission runs, so that other work on the machine takes nothing from it.
    fn now(&self) -> Duration {
        self.spent()
    }

    fn run(&self, process: &Process) -> io::Result<Finished> {
        let Some(copies) = self.copies.get() else {
            return self.run_in(&mut Runner::default(), &self.folder.path, process);
        };
        let new_copy = || Ok((Runner::default(), self.folder.copy()?));
        copies.lend(new_copy, |(runner, folder)| self.run_in(runner, &folder.path, process))
    }
}

//! The host of a command that puts many programs through the same passes. Each thread keeps its passes running.

use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use super::System;
use super::runner::{Pool, Runner};
use crate::diagnostic::Diagnostic;
use crate::host::{Finished, Host, Process, launch};

/// Dropping it ends the passes.
pub struct Batch(Pool<Runner>);

impl Batch {
    pub fn new() -> Batch {
        Batch(Pool::new())
    }
}

impl Host for Batch {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        System.open(path)
    }

    fn file_size(&self, path: &Path) -> Option<u64> {
        System.file_size(path)
    }

    fn write(&self, files: &[(&Path, &[u8])]) -> Result<(), Diagnostic> {
        System.write(files)
    }

    fn now(&self) -> Duration {
        System.now()
    }

    fn run(&self, process: &Process) -> io::Result<Finished> {
        let run = |runner: &mut Runner| runner.run(|| launch::command(process.program), process, u64::MAX);
        Ok(self.0.lend(|| Ok(Runner::default()), run)?.0)
    }
}

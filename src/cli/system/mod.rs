//! The operating system as a [`Host`].

mod aside;
pub mod batch;
#[cfg(target_os = "linux")]
mod census;
pub mod disk;
mod family;
mod process;
mod python;
mod runner;
mod server;
pub mod workspace;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};
use std::{env, fs};

use crate::diagnostic::Diagnostic;
use crate::engine::native::Native;
use crate::engine::{Argument, Limits};
use crate::host::{Finished, Host, Job, Process};
use crate::ir::{FuncId, Program};

/// A program that is being timed is run again until it has had this long, or this many runs.
const TIMING_PERIOD: Duration = Duration::from_millis(300);
const MOST_TIMED_RUNS: usize = 100;

pub struct System;

impl Host for System {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        if path == Path::new("-") { Ok(Box::new(io::stdin())) } else { Ok(Box::new(fs::File::open(path)?)) }
    }

    fn file_size(&self, path: &Path) -> Option<u64> {
        let metadata = fs::metadata(path).ok()?;
        metadata.is_file().then_some(metadata.len())
    }

    fn write(&self, files: &[(&Path, &[u8])]) -> Result<(), Diagnostic> {
        disk::write_all_atomically(files)
    }

    fn now(&self) -> Duration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed()
    }

    fn exists(&self, path: &Path) -> bool {
        path.exists()
    }

    fn check_writable(&self, path: &Path) -> Result<(), Diagnostic> {
        disk::check_writable(path)
    }

    fn is_same_file(&self, one: &Path, other: &Path) -> bool {
        disk::is_same_file(one, other)
    }

    fn follow_links(&self, path: &Path) -> PathBuf {
        disk::follow_links(path)
    }

    fn home_folder(&self) -> Option<PathBuf> {
        dirs::home_dir()
    }

    fn current_folder(&self) -> Option<PathBuf> {
        env::current_dir().ok()
    }

    fn run(&self, process: &Process) -> io::Result<Finished> {
        // Nothing is kept running, so the next use of a pass sees any change to its file.
        batch::Batch::new().run(process)
    }

    fn run_aside(&self, job: Job, interrupt: &AtomicBool) -> Option<Job> {
        aside::run(job, interrupt)
    }

    fn best_time(
        &self,
        program: &Program,
        entry: FuncId,
        arguments: &[Argument],
        limits: &Limits,
    ) -> Result<Duration, Diagnostic> {
        let mut native = Native::compile(program, entry, arguments, limits, None)?;
        let started = Instant::now();
        let mut best = native.run(&mut arguments.to_vec(), &mut io::sink())?.time;
        let mut more = native.repeat(arguments).take(MOST_TIMED_RUNS);
        while started.elapsed() < TIMING_PERIOD
            && let Some(time) = more.next()
        {
            best = best.min(time);
        }
        Ok(best)
    }
}

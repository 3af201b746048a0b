//! All that the library asks of the world outside it: files, other programs, the clock and the user's folders.
//!
//! The command line's host is the operating system (`cli/system`). A test or a web page can use a [`MemoryHost`]. The
//! library starts no threads: a front end that wants several calls it from each.

#[cfg(feature = "cli")]
pub mod launch;
mod memory;
pub mod shell;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub use self::memory::MemoryHost;
use crate::diagnostic::{Code, Diagnostic};
use crate::engine::{Argument, Limits};
use crate::ir::{FuncId, Program};

/// The methods that have a body suit a host that has no links, folders, processes or C compiler.
pub trait Host {
    /// The path `-` is standard input.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>>;

    /// The length of the regular file at `path`. A pipe, a device or a folder has none.
    fn file_size(&self, path: &Path) -> Option<u64>;

    /// Replaces all the files, or none of them.
    fn write(&self, files: &[(&Path, &[u8])]) -> Result<(), Diagnostic>;

    /// The time since some fixed moment. It never goes back.
    fn now(&self) -> Duration;

    fn exists(&self, path: &Path) -> bool {
        self.file_size(path).is_some()
    }

    /// Fails as writing to `path` would, but changes nothing.
    fn check_writable(&self, _path: &Path) -> Result<(), Diagnostic> {
        Ok(())
    }

    /// Whether the paths lead to one regular file, by any links, or would once it was written.
    fn is_same_file(&self, one: &Path, other: &Path) -> bool {
        one == other
    }

    /// Where a chain of symbolic links ends, whether or not a file is there yet.
    fn follow_links(&self, path: &Path) -> PathBuf {
        path.into()
    }

    fn home_folder(&self) -> Option<PathBuf> {
        None
    }

    fn current_folder(&self) -> Option<PathBuf> {
        None
    }

    /// Runs another program until it ends or meets a limit, and leaves no process behind.
    fn run(&self, _process: &Process) -> io::Result<Finished> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "other programs cannot be started here"))
    }

    /// Runs the job on another thread. It returns when that has ended, or soon after `interrupt` is set, whether or not
    /// it has. A host that has no thread to give hands the job back.
    fn run_aside(&self, job: Job, _interrupt: &AtomicBool) -> Option<Job> {
        Some(job)
    }

    /// The shortest of several runs of the program as machine code.
    fn best_time(&self, _: &Program, _entry: FuncId, _: &[Argument], _: &Limits) -> Result<Duration, Diagnostic> {
        Err(Diagnostic::error(Code::Toolchain, "programs cannot be compiled to machine code here"))
    }
}

/// Work that is given a host to use, and a flag that asks it to stop.
pub type Job = Box<dyn FnOnce(Rc<dyn Host>, Arc<AtomicBool>) + Send>;

/// Another program to run, such as a user's pass or the solver.
pub struct Process<'a> {
    pub program: &'a str,
    pub args: &'a [String],
    /// Whether it is a user's pass or analysis, which may need the Python library.
    pub is_users: bool,
    /// Its standard input.
    pub input: &'a str,
    pub time_limit: Duration,
    /// Setting this flag ends the process.
    pub interrupt: Option<&'a AtomicBool>,
}

/// What a [`Process`] left behind.
pub struct Finished {
    pub termination: Termination,
    /// Its standard output, if it ended by itself.
    pub output: Vec<u8>,
    /// The end of its standard error, without control characters.
    pub log: String,
}

/// How a [`Process`] ended.
pub enum Termination {
    Status(i32),
    /// The system ended it, and describes the signal in these words.
    Signal(String),
    TooSlow,
    /// It wrote more than a source file may hold.
    TooLarge,
    /// It held more bytes than this limit.
    TooMuchMemory(u64),
    Interrupted,
}

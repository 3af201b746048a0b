//! Runs a command within limits, and leaves no process behind.
//!
//! Its three streams are temporary files. Unlike pipes they never fill up, so neither side can wait for the other.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::process::{self, Child, ExitStatus};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crate::diagnostic::{Code, Diagnostic};
use crate::limits;

/// The longest wait between two looks at the child.
const LONGEST_NAP: Duration = Duration::from_millis(10);

static INTERRUPTIONS: AtomicUsize = AtomicUsize::new(0);

/// Ends the commands that are running now. For a Ctrl-C handler: they are out of the terminal's reach.
pub fn interrupt() {
    INTERRUPTIONS.fetch_add(1, Ordering::Relaxed);
}

pub struct Command {
    text: String,
    program: String,
    args: Vec<String>,
}

enum Ending {
    Exited(ExitStatus),
    TooSlow,
    TooLarge,
    Interrupted,
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}`", self.text)
    }
}

impl Command {
    pub fn parse(text: &str) -> Option<Command> {
        let mut words = shlex::split(text)?.into_iter();
        Some(Command { text: text.trim().into(), program: words.next()?, args: words.collect() })
    }

    /// Its standard output, and the end of its standard error.
    pub fn run(&self, input: &str, time_limit: Duration) -> Result<(Vec<u8>, String), Diagnostic> {
        let (ending, output, log) = self
            .supervise(input, time_limit)
            .map_err(|error| Diagnostic::error(Code::PassCrashed, format!("cannot run {self}: {error}")))?;
        let (code, what) = match ending {
            Ending::Exited(status) if status.success() => return Ok((output, log)),
            Ending::Exited(status) => match status.code() {
                Some(code) => (Code::PassCrashed, format!("failed with exit status {code}")),
                None => (Code::PassCrashed, format!("was ended by {status}")),
            },
            Ending::TooSlow => (Code::PassTimedOut, format!("did not finish in {time_limit:?}")),
            Ending::TooLarge => {
                (Code::PassTimedOut, format!("wrote more than the limit of {} MiB", limits::SOURCE_BYTES >> 20))
            }
            Ending::Interrupted => (Code::Interrupted, "was interrupted".into()),
        };
        Err(with_log(Diagnostic::error(code, format!("{self} {what}")), &log))
    }

    fn supervise(&self, input: &str, time_limit: Duration) -> io::Result<(Ending, Vec<u8>, String)> {
        let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        let mut command = process::Command::new(&self.program);
        command.args(&self.args).stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);

        let (started, interruptions) = (Instant::now(), INTERRUPTIONS.load(Ordering::Relaxed));
        let mut family = Family::start(&mut command)?;
        let ending = loop {
            let status = family.child.try_wait()?;
            if stdout.metadata()?.len().max(stderr.metadata()?.len()) > limits::SOURCE_BYTES as u64 {
                break Ending::TooLarge;
            } else if let Some(status) = status {
                break Ending::Exited(status);
            } else if INTERRUPTIONS.load(Ordering::Relaxed) != interruptions {
                break Ending::Interrupted;
            } else if started.elapsed() > time_limit {
                break Ending::TooSlow;
            }
            std::thread::sleep((started.elapsed() / 16).min(LONGEST_NAP));
        };
        drop(family);

        let wanted = if matches!(ending, Ending::Exited(_)) { limits::SOURCE_BYTES } else { 0 };
        let ((output, _), (log, is_cut)) = (tail(stdout, wanted)?, tail(stderr, limits::PASS_LOG_BYTES)?);
        // A terminal would obey control characters.
        let log = anstream::adapter::strip_str(&String::from_utf8_lossy(&log)).to_string().replace('\r', "");
        Ok((ending, output, format!("{}{}", if is_cut { "..." } else { "" }, log.trim_end())))
    }
}

pub fn with_log(diagnostic: Diagnostic, log: &str) -> Diagnostic {
    if log.is_empty() { diagnostic } else { diagnostic.note(format!("its standard error:\n{log}")) }
}

/// The last bytes of a file, and whether there are more before them.
fn tail(mut file: File, most: usize) -> io::Result<(Vec<u8>, bool)> {
    let (skipped, mut bytes) = (file.metadata()?.len().saturating_sub(most as u64), Vec::new());
    file.seek(SeekFrom::Start(skipped))?;
    file.take(most as u64).read_to_end(&mut bytes)?;
    Ok((bytes, skipped > 0))
}

/// A child and the processes that it starts. Dropping it ends them.
struct Family {
    child: Child,
    _guard: Option<Guard>,
}

impl Family {
    fn start(command: &mut process::Command) -> io::Result<Family> {
        let guard = Guard::over(command)?;
        Ok(Family { child: command.spawn()?, _guard: guard })
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The leader of a new process group, which it kills when its input closes. That happens even if irlang is killed.
struct Guard(Child);

impl Guard {
    #[cfg(unix)]
    fn over(command: &mut process::Command) -> io::Result<Option<Guard>> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let mut shell = process::Command::new("/bin/sh");
        shell.args(["-c", "read line; kill -s KILL 0"]).process_group(0);
        let guard = Guard(shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
        command.process_group(guard.0.id() as i32);
        Ok(Some(guard))
    }

    #[cfg(not(unix))]
    fn over(_: &mut process::Command) -> io::Result<Option<Guard>> {
        Ok(None)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.0.wait();
    }
}

//! Runs a command within limits, and leaves no process behind.
//!
//! Its three streams are temporary files. Unlike pipes they never fill up, so neither side can wait for the other.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::process::{Child, Command};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::family::{Family, Usage};
use crate::host::{Finished, Process, Termination};
use crate::limits;
use crate::report::uncoloured;

/// The longest wait between two looks at the child.
const LONGEST_NAP: Duration = Duration::from_millis(10);
/// The time between two looks at the child's family, which take longer.
const CENSUS_PERIOD: Duration = Duration::from_millis(50);
/// However busy the machine is, a command ends when this many times its limit have passed on the clock.
const MOST_STRETCH: u32 = 100;

/// Runs the process by way of `command`, which has its arguments. The second result is the time that counted against
/// the limit.
pub fn run_once(mut command: Command, process: &Process, memory_limit: u64) -> io::Result<(Finished, Duration)> {
    let (mut stdin, mut stdout) = (tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(process.input.as_bytes())?;
    stdin.rewind()?;
    let mut watched = Watched::start(command.stdin(stdin).stdout(stdout.try_clone()?), memory_limit)?;
    let started = Instant::now();
    let termination = watched.until(process, |child| {
        std::thread::sleep((started.elapsed() / 16).min(LONGEST_NAP));
        let ending = ending_of(child)?;
        Ok(if is_too_large(&stdout)? { Some(Termination::TooLarge) } else { ending })
    })?;
    let time = watched.meter.spent();
    let log = watched.end()?;
    let wanted = if matches!(termination, Termination::Status(_)) { limits::SOURCE_BYTES } else { 0 };
    Ok((Finished { termination, output: tail(&mut stdout, wanted)?.0, log }, time))
}

/// How the child ended, if it has.
pub fn ending_of(child: &mut Child) -> io::Result<Option<Termination>> {
    let Some(status) = child.try_wait()? else { return Ok(None) };
    Ok(Some(status.code().map_or_else(|| Termination::Signal(status.to_string()), Termination::Status)))
}

/// A running command, whose time, memory and standard error are watched. Dropping it ends the command.
pub struct Watched {
    pub family: Family,
    meter: Meter,
    memory_limit: u64,
    stderr: File,
}

impl Watched {
    pub fn start(command: &mut Command, memory_limit: u64) -> io::Result<Watched> {
        let stderr = tempfile::tempfile()?;
        let family = Family::start(command.stderr(stderr.try_clone()?))?;
        Ok(Watched { family, meter: Meter::after(Duration::ZERO), memory_limit, stderr })
    }

    /// Calls `wait`, which may take a few milliseconds, until it gives an ending or the command passes a limit.
    pub fn until(
        &mut self,
        process: &Process,
        mut wait: impl FnMut(&mut Child) -> io::Result<Option<Termination>>,
    ) -> io::Result<Termination> {
        let started = Instant::now();
        self.meter = Meter::after(self.meter.computing);
        loop {
            let ending = wait(&mut self.family.child)?;
            if is_too_large(&self.stderr)? {
                return Ok(Termination::TooLarge);
            } else if let Some(ending) = ending {
                return Ok(ending);
            } else if process.interrupt.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
                return Ok(Termination::Interrupted);
            }
            if self.meter.last_read.elapsed() >= CENSUS_PERIOD {
                self.meter.read(self.family.usage());
            }
            if self.meter.spent() > process.time_limit || started.elapsed() / MOST_STRETCH > process.time_limit {
                return Ok(Termination::TooSlow);
            } else if self.meter.bytes > self.memory_limit {
                return Ok(Termination::TooMuchMemory(self.memory_limit));
            }
        }
    }

    /// The time that the last wait took from a command that lives on. None of it will count against the next.
    pub fn settle(&mut self) -> Duration {
        // Only where the system tells the processor time can the last stretch be taken for computing.
        self.meter.read(Usage { wants_to_run: cfg!(target_os = "linux"), ..self.family.usage() });
        self.meter.spent()
    }

    /// The end of what a command that is idle has written to standard error since this was last asked.
    pub fn take_log(&mut self) -> io::Result<String> {
        take_log(&mut self.stderr)
    }

    /// Ends the command, and gives its log.
    pub fn end(mut self) -> io::Result<String> {
        drop(self.family);
        take_log(&mut self.stderr)
    }
}

/// A command's own time: what it spends computing or asleep. The time that it spends waiting for a core is left out,
/// so that a busy machine does not make it late. Where the system does not tell, all time counts.
struct Meter {
    /// The command's processor time in all, and what it had used before this meter started.
    computing: Duration,
    earlier: Duration,
    asleep: Duration,
    bytes: u64,
    last_read: Instant,
}

impl Meter {
    fn after(earlier: Duration) -> Meter {
        Meter { computing: earlier, earlier, asleep: Duration::ZERO, bytes: 0, last_read: Instant::now() }
    }

    fn read(&mut self, usage: Usage) {
        // On a busy machine the watcher is late too, and the family may have been waiting for a core until just now.
        if !usage.wants_to_run {
            self.asleep += self.last_read.elapsed().min(2 * CENSUS_PERIOD);
        }
        // A process that ends as an orphan takes its time out of the sum.
        self.computing = self.computing.max(usage.processor_time);
        (self.bytes, self.last_read) = (usage.bytes, Instant::now());
    }

    fn spent(&self) -> Duration {
        self.computing - self.earlier + self.asleep
    }
}

fn is_too_large(file: &File) -> io::Result<bool> {
    Ok(file.metadata()?.len() > limits::SOURCE_BYTES as u64)
}

/// The command shares the file's position, so it will write from the start again.
fn take_log(file: &mut File) -> io::Result<String> {
    let (bytes, is_cut) = tail(file, limits::PASS_LOG_BYTES)?;
    file.set_len(0)?;
    file.rewind()?;
    Ok(format!("{}{}", if is_cut { "..." } else { "" }, readable(&bytes)))
}

/// What a command wrote, without the control characters that a terminal would obey.
pub fn readable(bytes: &[u8]) -> String {
    uncoloured(&String::from_utf8_lossy(bytes)).replace('\r', "").trim_end().into()
}

/// The last bytes of a file, and whether there are more before them.
fn tail(file: &mut File, most: usize) -> io::Result<(Vec<u8>, bool)> {
    let (skipped, mut bytes) = (file.metadata()?.len().saturating_sub(most as u64), Vec::new());
    file.seek(SeekFrom::Start(skipped))?;
    file.take(most as u64).read_to_end(&mut bytes)?;
    Ok((bytes, skipped > 0))
}

//! Puts one question to z3, which runs as a child process.

use std::io;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::Stop;
use super::machine::Gap;
use super::term::{FALSE, TRUE, Term, Terms};
use crate::diagnostic::{Code, Diagnostic, words};
use crate::host::{Finished, Host, Process, Termination};

const MEGABYTES: u32 = 2048;

pub struct Solver<'a> {
    pub host: &'a dyn Host,
    /// A time on the host's clock.
    pub deadline: Duration,
    pub interrupt: &'a AtomicBool,
}

/// Fails unless z3 can be started. Some proofs need no solver, but whether `--prove` works must not depend on that.
pub fn require(host: &dyn Host) -> Result<(), Diagnostic> {
    run_z3(host, "", Duration::ZERO, None).map(drop)
}

fn run_z3(
    host: &dyn Host,
    input: &str,
    time_limit: Duration,
    interrupt: Option<&AtomicBool>,
) -> Result<Finished, Diagnostic> {
    // Its own time limit ends it even if this process is killed first.
    let seconds = time_limit.as_secs().min(1_000_000) + 2;
    let args = &["-smt2".into(), "-in".into(), format!("-T:{seconds}"), format!("-memory:{MEGABYTES}")];
    host.run(&Process { program: "z3", args, is_users: false, input, time_limit, interrupt }).map_err(|error| {
        if error.kind() != io::ErrorKind::NotFound {
            return failed(error);
        }
        Diagnostic::error(Code::Solver, "a proof needs the solver z3, which is not on the PATH")
            .help("install it with `apt install z3`, `brew install z3` or `conda install -c conda-forge z3-solver`")
    })
}

fn failed(cause: impl ToString) -> Diagnostic {
    Diagnostic::error(Code::Solver, format!("the solver z3 failed: {}", cause.to_string()))
}

impl Solver<'_> {
    /// The values of `wanted` on some input that meets `goal`, or `None` if it is certain that no input does.
    pub fn find(&self, terms: &Terms, goal: Term, wanted: &[Term]) -> Result<Option<Vec<u64>>, Stop> {
        match goal {
            FALSE => Ok(None),
            TRUE if wanted.is_empty() => Ok(Some(vec![])),
            _ => read_answer(&self.run(&terms.script(goal, wanted))?, wanted.len()),
        }
    }

    fn run(&self, script: &str) -> Result<String, Stop> {
        let time_left = self.deadline.saturating_sub(self.host.now());
        let Finished { termination, output, log } = run_z3(self.host, script, time_left, Some(self.interrupt))?;
        let status = match termination {
            Termination::Status(status) => format!("exit status: {status}"),
            Termination::Signal(signal) => signal,
            Termination::TooSlow => return Err(Gap::OutOfTime.into()),
            Termination::TooLarge | Termination::TooMuchMemory(_) => return Err(Gap::TooLarge.into()),
            Termination::Interrupted => return Err(Gap::Interrupted.into()),
        };
        // z3 says on standard error that it has run out of memory.
        let answer = String::from_utf8_lossy(&output).into_owned() + &log;
        if answer.is_empty() { Err(failed(format!("it gave no answer ({status})")).into()) } else { Ok(answer) }
    }
}

/// z3 goes on after a command that it rejects, so a verdict counts only if it is the very first line.
pub fn read_answer(answer: &str, wanted: usize) -> Result<Option<Vec<u64>>, Stop> {
    let (verdict, model) = answer.split_once('\n').unwrap_or((answer, ""));
    let number = |word: &str| match word.split_at_checked(2) {
        Some(("#x", digits)) => u64::from_str_radix(digits, 16).ok(),
        Some(("#b", digits)) => u64::from_str_radix(digits, 2).ok(),
        _ => word.parse().ok(),
    };
    let values: Vec<u64> = model.split(|c: char| c == ')' || c.is_whitespace()).filter_map(number).collect();
    match verdict.trim_end() {
        "unsat" => Ok(None),
        "sat" if values.len() == wanted => Ok(Some(values)),
        "timeout" => Err(Gap::OutOfTime.into()),
        _ if answer.contains("out of memory") => Err(Gap::OutOfMemory.into()),
        "unknown" => Err(Gap::Undecided.into()),
        _ => Err(failed(format!("it answered `{}`", words::excerpt(answer.trim()))).into()),
    }
}

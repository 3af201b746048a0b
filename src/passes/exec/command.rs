//! A command of the user's that reads a program: a pass, or an analysis that is being checked.

use std::fmt;

use crate::diagnostic::{Code, Diagnostic};
use crate::host::shell;
use crate::host::{Finished, Host, Process, Termination};
use crate::limits;
use crate::passes::Options;

#[derive(Clone)]
pub struct Command {
    /// As the user wrote it.
    pub text: String,
    program: String,
    args: Vec<String>,
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}`", self.text)
    }
}

impl Command {
    /// Splits the text into words as a shell would. `None` if it has none, or leaves a quote open.
    pub fn parse(text: &str) -> Option<Command> {
        let mut words = shell::split(text)?.into_iter();
        Some(Command { text: text.trim().into(), program: words.next()?, args: words.collect() })
    }

    /// The command's standard output, and the end of its standard error.
    pub fn exchange(&self, host: &dyn Host, input: &str, options: Options) -> Result<(Vec<u8>, String), Diagnostic> {
        let time_limit = options.time_limit.unwrap_or(limits::PASS_TIME);
        let process = Process {
            program: &self.program,
            args: &self.args,
            is_users: true,
            input,
            time_limit,
            interrupt: options.interrupt,
        };
        let cannot_run = |error| {
            let help =
                self.program.ends_with(".py").then(|| format!("name the interpreter too: `python3 {}`", self.text));
            Diagnostic::error(Code::PassCrashed, format!("cannot run {self}: {error}")).maybe_help(help)
        };
        let Finished { termination, output, log } = host.run(&process).map_err(cannot_run)?;
        let (code, what) = match termination {
            Termination::Status(0) => return Ok((output, log)),
            Termination::Status(status) => (Code::PassCrashed, format!("failed with exit status {status}")),
            Termination::Signal(signal) => (Code::PassCrashed, format!("was ended by {signal}")),
            Termination::TooSlow => (Code::PassTimedOut, format!("did not finish in {time_limit:?}")),
            Termination::TooLarge => {
                (Code::PassTimedOut, format!("wrote more than the limit of {} MiB", limits::SOURCE_BYTES >> 20))
            }
            Termination::TooMuchMemory(limit) => {
                (Code::PassTimedOut, format!("used more than the limit of {} MiB of memory", limit >> 20))
            }
            Termination::Interrupted => (Code::Interrupted, "was interrupted".into()),
        };
        // An old Python stops at `match` before the library can say that it is too old.
        let is_at_match = log.ends_with("SyntaxError: invalid syntax") && log.contains("\n    match ");
        let help = is_at_match.then(|| "`match` needs Python 3.10 or later; `python3 --version` shows yours".into());
        Err(with_log(Diagnostic::error(code, format!("{self} {what}")), &log).maybe_help(help))
    }
}

pub fn with_log(diagnostic: Diagnostic, log: &str) -> Diagnostic {
    if log.is_empty() { diagnostic } else { diagnostic.note(format!("its standard error:\n{log}")) }
}

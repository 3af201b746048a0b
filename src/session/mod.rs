//! The REPL's state and what each input does to it. It answers with data ([`Reply`]), and reaches files,
//! processes and the clock only through its [`Host`].
//!
//! An input works on a copy of the program, and a version joins the history only once all has gone well. So an error,
//! a fault or an interruption leaves no trace.

mod advice;
mod aside;
mod checking;
mod code;
mod commands;
pub mod draw;
mod editing;
mod exercise;
mod help;
mod history;
mod learning;
mod listed;
mod page;
mod reply;
mod running;
mod script;
mod settings;
mod table;
#[cfg(test)]
mod tests;
mod timing;
mod transform;
mod unsaved;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

pub use self::commands::{COMMANDS, Completion};
pub use self::help::topics as help_topics;
use self::history::{History, Origin, Version};
use self::learning::Progress;
pub use self::reply::{HistoryRow, Reply, Savings, Suggestion, Timing};
pub use self::script::{command_on, inputs, is_incomplete, is_open_listing};
pub use self::table::{Plane, Table};
use self::unsaved::KnownFile;
use crate::diagnostic::{Code, Diagnostic, Located, Sources};
use crate::engine::{CacheShape, Inputs, Limits};
use crate::halide::{Given, Hints};
use crate::host::Host;
use crate::ir::{Program, print, walk};
use crate::load;
use crate::passes::Remark;

type Answer = Result<Vec<Reply>, Vec<Diagnostic>>;

fn reply(reply: Reply) -> Answer {
    Ok(vec![reply])
}

fn say(line: impl Into<String>) -> Answer {
    reply(Reply::Message(line.into()))
}

fn say_each(lines: impl IntoIterator<Item = String>) -> Answer {
    Ok(lines.into_iter().map(Reply::Message).collect())
}

fn is_done(replies: &[Reply]) -> bool {
    !replies.iter().any(Reply::leaves_input_undone)
}

fn refuse(message: impl Into<String>, help: impl Into<String>) -> Answer {
    Err(Diagnostic::error(Code::Command, message).help(help).into())
}

pub struct Session {
    host: Rc<dyn Host>,
    sources: Sources,
    pub limits: Limits,
    /// What the command line says about Halide dumps.
    hints: Hints,
    /// Whether a person types the inputs. What a script gives never counts as unsaved, since its file keeps it.
    pub is_interactive: bool,
    /// The script that the inputs come from, which nothing may replace.
    pub script: Option<PathBuf>,
    history: History,
    inputs: Inputs,
    cache: Option<CacheShape>,
    file: Option<PathBuf>,
    known_files: Vec<KnownFile>,
    /// The remarks of the last pass, even if it changed nothing and so made no version.
    remarks: Vec<Remark>,
    /// What the user must hear of, even if the input goes on to fail.
    notices: Vec<Reply>,
    /// How many texts have been typed or edited, which numbers their names in errors.
    entries: usize,
    /// The inputs that succeeded, for `:script`.
    transcript: Vec<String>,
    progress: Option<Progress>,
}

impl Session {
    pub fn new(host: Rc<dyn Host>, limits: Limits, hints: Hints) -> Session {
        let mut session = Session {
            host,
            sources: Sources::default(),
            limits,
            hints,
            is_interactive: false,
            script: None,
            history: History::starting_with(Program::default(), "empty"),
            inputs: Inputs::default(),
            cache: None,
            file: None,
            known_files: vec![],
            remarks: vec![],
            notices: vec![],
            entries: 0,
            transcript: vec![],
            progress: None,
        };
        session.transcript = session.settings();
        session
    }

    fn note(&mut self, text: String) {
        self.notices.push(Reply::Note(text));
    }

    pub fn version_number(&self) -> usize {
        self.history.position()
    }

    fn program(&self) -> &Program {
        self.history.current_program()
    }

    /// The program that new input builds on, which is what the current one would be had no pass run.
    fn written(&self) -> Arc<Program> {
        self.history.program(self.history.as_written())
    }

    /// Every name in the program, for completion.
    pub fn names(&self) -> Vec<String> {
        let written = self.written();
        let mut names = Vec::new();
        for function in self.program().functions.iter().chain(&written.functions) {
            names.extend(walk::binders(function).iter().map(|&var| function.ir[var].name.to_string()));
            names.push(function.name.to_string());
        }
        names
    }

    /// Takes a command or some code. What the program prints comes back as the first reply.
    #[cfg_attr(feature = "cli", allow(dead_code, reason = "a terminal shows output while the program runs"))]
    pub fn input(&mut self, text: &str) -> Vec<Reply> {
        let mut printed = Vec::new();
        let mut replies = self.input_printing_to(text, &mut printed);
        if !printed.is_empty() {
            replies.insert(0, Reply::Printed(String::from_utf8_lossy(&printed).into()));
        }
        replies
    }

    /// As [`Session::input`], but what the program prints goes to `output` as it runs.
    pub fn input_printing_to(&mut self, text: &str, output: &mut dyn Write) -> Vec<Reply> {
        let mut answer = self.with_remark(text, |session| match text.trim().strip_prefix(':') {
            Some(command) => {
                session.edit_in_place(text).unwrap_or_else(|| session.command(command.trim_start(), output))
            }
            None if text.trim().is_empty() => Ok(vec![]),
            None => session.code(text, output),
        });
        if answer.as_deref().is_ok_and(is_done) {
            self.record(text);
        }
        if let Err(errors) = &mut answer {
            code::lead_on(text, errors);
        }
        self.replies_for(answer)
    }

    /// The notices, and then the answer or its errors.
    fn replies_for(&mut self, answer: Answer) -> Vec<Reply> {
        let mut replies = std::mem::take(&mut self.notices);
        match answer {
            Ok(answer) => replies.extend(answer),
            Err(errors) => replies.push(Reply::Errors(Located::all(&errors, &self.sources))),
        }
        replies
    }

    fn diagnostics(&self, diagnostics: &[Diagnostic]) -> Reply {
        Reply::Diagnostics(Located::all(diagnostics, &self.sources))
    }

    /// Adds a version, and says what has become of the current one if the new one does not build on it.
    fn commit(&mut self, program: Program, version: Version) {
        let (position, current) = (self.history.position(), self.history.current());
        if let Some(parent) = version.parent.filter(|&parent| parent != position) {
            let title = current.title();
            self.note(if current.origin == Origin::Pass && parent == self.history.as_written() {
                format!("this builds on [{parent}], from before the passes; what `{title}` made stays as [{position}]")
            } else {
                format!("this builds on [{parent}]; the program that it replaces stays as [{position}]")
            });
        }
        self.hand_over_undone_edits();
        self.remarks.clone_from(&version.remarks);
        self.history.push(program, version);
    }

    /// Starts a new history.
    fn start_from(&mut self, program: Program, label: &str, file: Option<&Path>) {
        self.hand_over_unsaved();
        self.history = History::starting_with(program, label);
        self.file = file.map(PathBuf::from);
        self.remarks.clear();
    }

    /// `:arg`, `:in` and `:size` carry over to the new program. `:out` does not, lest it replace the last one's results.
    fn load(&mut self, path: &Path) -> Answer {
        let given =
            Given { hints: &self.hints, element_in_file: &|name| self.inputs.element_in_file(&*self.host, name) };
        let load::Loaded { program, warnings, .. } = load::file(&*self.host, path, given, &mut self.sources)?;
        if !self.file.as_ref().is_some_and(|file| self.host.is_same_file(file, path)) {
            for (name, file) in std::mem::take(&mut self.inputs.outputs) {
                self.note(format!("`:out {name}={}` was for the last program, and is no longer set", file.display()));
            }
        }
        self.start_from(program, &format!("load {}", path.display()), Some(path));
        self.remember_file(path);
        self.recall_how_it_was_made(path);
        self.inputs.entry = None;
        let (_, entry) = self.entry(self.program())?;
        let mut replies = if warnings.is_empty() { vec![] } else { vec![self.diagnostics(&warnings)] };
        replies.push(Reply::Message(format!("loaded {}", path.display())));
        replies.push(Reply::Message(print::Context::of(self.program()).signature(entry)));
        Ok(replies)
    }

    /// The files that the session reads, which no output may replace.
    fn input_files(&self) -> Vec<PathBuf> {
        self.inputs.paths().chain(self.file.clone()).chain(self.script.clone()).collect()
    }
}

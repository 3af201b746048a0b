//! The REPL's state and what each input does to it. It returns text, and knows nothing of the terminal.
//!
//! An input works on a copy of the program, and a version joins the history only once all has gone well. So an error,
//! a fault or an interruption leaves no trace.

mod checking;
mod code;
mod commands;
mod exercise;
mod history;
mod learning;
mod page;
mod running;
mod script;
mod timing;
mod transform;

use std::io::Write;
use std::path::{Path, PathBuf};

pub use self::commands::{Argument, COMMANDS};
use self::history::{History, Version};
use self::learning::Progress;
pub use self::script::{command_on, inputs, is_incomplete};
use crate::diagnostic::{Code, Diagnostic, Sources, words};
use crate::engine::{CacheShape, Inputs, Limits};
use crate::halide::{Hints, LoopBounds};
use crate::ir::{Program, Scalar, walk};
use crate::passes::Remark;
use crate::report::diff::Listing;
use crate::{load, report};

pub enum Reply {
    Text(String),
    /// Let the user edit this text, and hand the result to [`Session::edited`].
    Edit(String),
    /// Why the answer to an exercise is not accepted. That is no error, but it fails a script.
    Rejected(String),
    Quit,
}

type Answer = Result<Reply, Vec<Diagnostic>>;

fn say(text: impl Into<String>) -> Answer {
    Ok(Reply::Text(text.into()))
}

fn refuse(message: impl Into<String>, help: impl Into<String>) -> Answer {
    Err(Diagnostic::error(Code::Command, message).help(help).into())
}

pub struct Session {
    pub sources: Sources,
    pub limits: Limits,
    /// What the command line says about Halide dumps.
    pub element_types: Vec<(String, Scalar)>,
    pub loop_bounds: Option<LoopBounds>,
    history: History,
    inputs: Inputs,
    cache: Option<CacheShape>,
    file: Option<PathBuf>,
    /// Those of the last pass, even if it changed nothing and so made no version.
    remarks: Vec<Remark>,
    /// An edit that had errors, for the next `:edit` to resume.
    draft: Option<String>,
    entries: usize,
    /// The inputs that succeeded, for `:script`.
    transcript: Vec<String>,
    progress: Option<Progress>,
}

impl Session {
    pub fn new(limits: Limits) -> Session {
        let history = History::starting_with(Version { label: "empty".into(), ..Version::default() });
        let (sources, inputs, file, remarks, draft, entries) = Default::default();
        Session {
            sources,
            limits,
            element_types: vec![],
            loop_bounds: None,
            history,
            inputs,
            cache: None,
            file,
            remarks,
            draft,
            entries,
            transcript: vec![],
            progress: None,
        }
    }

    pub fn version_number(&self) -> usize {
        self.history.position()
    }

    fn program(&self) -> &Program {
        &self.history.current().program
    }

    /// Every name in the program, for completion.
    pub fn names(&self) -> Vec<String> {
        let functions = self.program().functions.iter();
        let in_function = |function: &crate::ir::Function| -> Vec<String> {
            walk::binders(function)
                .iter()
                .map(|&var| &function.ir[var].name)
                .chain([&function.name])
                .map(|name| name.to_string())
                .collect()
        };
        functions.flat_map(in_function).collect()
    }

    /// Takes a command or some code. What the program prints goes to `output` as it runs.
    pub fn input(&mut self, text: &str, output: &mut dyn Write) -> Answer {
        let answer = self.with_remark(text, |session| match text.trim().strip_prefix(':') {
            Some(command) => {
                session.edit_in_place(text).unwrap_or_else(|| session.command(command.trim_start(), output))
            }
            None if text.trim().is_empty() => say(""),
            None => session.code(text, output),
        });
        if let Ok(Reply::Text(_)) = answer {
            self.record(text);
        }
        answer
    }

    fn commit(&mut self, program: Program, label: &str, remarks: Vec<Remark>, is_formula: bool) {
        self.remarks.clone_from(&remarks);
        self.draft = None;
        self.history.push(Version {
            program,
            label: words::excerpt(label.trim()),
            remarks,
            assumptions: vec![],
            is_formula,
        });
    }

    /// Starts a new history. The inputs stay, for the parameters that the new program has too.
    fn load(&mut self, path: &Path) -> Answer {
        let given = |name: &str| self.element_types.iter().rfind(|pair| pair.0 == name).map(|pair| pair.1);
        let element = |name: &str| given(name).or_else(|| self.inputs.element_in_file(name));
        let hints = Hints { loop_bounds: self.loop_bounds, element: &element };
        let load::Loaded { program, warnings, .. } = load::file(path, &hints, &mut self.sources)?;
        let warnings = report::errors(&warnings, &self.sources);
        let label = format!("load {}", path.display());
        self.history = History::starting_with(Version { program, label, ..Version::default() });
        (self.file, self.remarks, self.draft) = (Some(path.into()), vec![], None);
        self.inputs.entry = None;
        let (_, entry) = self.entry(self.program())?;
        say(format!(
            "{warnings}loaded {}\n{}\n",
            path.display(),
            crate::ir::print::Context::of(self.program()).signature(entry)
        ))
    }

    /// Takes what came back from the editor.
    pub fn edited(&mut self, text: String) -> Answer {
        let input = script::edit_to(&text);
        let reply = self.with_remark(":edit", |session| session.replace_program(text))?;
        self.record(&input);
        Ok(reply)
    }

    fn replace_program(&mut self, text: String) -> Answer {
        self.draft = Some(text.clone());
        self.entries += 1;
        let program =
            load::from_text(&format!("<edit {}>", self.entries), text, &mut self.sources).map_err(|mut errors| {
                let last = errors.pop().map(|last| last.note("the program is as it was; `:edit` resumes this text"));
                errors.into_iter().chain(last).collect::<Vec<_>>()
            })?;
        self.draft = None;
        let diff = Listing::of(self.program()).diff(&Listing::of(&program));
        if diff.is_empty() {
            return say("no change\n");
        }
        // In an exercise it is the original that counts: an edit that mends a wrong answer differs from that, and should.
        let verdict = match &self.progress {
            Some(progress) if progress.page().exercise.is_some() => report::lesson::cue("`:check` marks it."),
            _ => self.quick_check(&program, &[]).0 + "\n",
        };
        self.commit(program, ":edit", vec![], false);
        say(diff + &verdict)
    }
}

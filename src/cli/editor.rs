//! Editing: completion, colouring and reminders at the prompt, and the user's own editor for `:edit`.

use std::borrow::Cow;
use std::cell::RefCell;
use std::path::Path;

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::validate::Validator;

use super::system::System;
use crate::diagnostic::{Code, Diagnostic};
use crate::host::launch;
use crate::passes::{self, PASSES};
use crate::report::highlight::highlight;
use crate::session::{self, COMMANDS, Completion};
use crate::{files, lesson, manual, views};

pub struct Assistant {
    names: Vec<String>,
    loops: Vec<String>,
    has_colour: bool,
    paths: FilenameCompleter,
    /// What an empty line says, if it carries on an input.
    reminder: Option<&'static str>,
    /// The line as it was last drawn. The line editor itself forgets it at Ctrl-C.
    line: RefCell<String>,
}

impl Assistant {
    pub fn new(names: Vec<String>, loops: Vec<String>, has_colour: bool) -> Assistant {
        Assistant {
            names,
            loops,
            has_colour,
            paths: FilenameCompleter::new(),
            reminder: None,
            line: RefCell::default(),
        }
    }

    /// `earlier` is what has been entered of the input so far.
    pub fn start_line_after(&mut self, earlier: &str) {
        self.line.take();
        self.reminder = match earlier {
            "" => None,
            _ if session::is_open_listing(earlier) => Some("(an empty line ends the blocks)"),
            _ => Some("(unfinished: go on, or press Ctrl-C)"),
        };
    }

    pub fn line(&self) -> String {
        self.line.borrow().clone()
    }
}

/// Whether the pass is a loop transformation, whose usage names a loop.
fn takes_loops(name: &str) -> bool {
    PASSES.iter().any(|pass| pass.name == name && pass.usage.iter().any(|usage| usage.contains("(LOOP")))
}

impl rustyline::Helper for Assistant {}

/// Text after the cursor that is only to be read: no key accepts it.
pub struct Reminder(&'static str);

impl Hint for Reminder {
    fn display(&self) -> &str {
        self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant {
    type Hint = Reminder;

    fn hint(&self, line: &str, _: usize, _: &rustyline::Context) -> Option<Reminder> {
        self.line.replace(line.into());
        self.reminder.filter(|_| line.is_empty()).map(Reminder)
    }
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &rustyline::Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        let typed = &line[..cursor];
        // At the start of a line a tab indents, as it must when it is part of a paste.
        if typed.rsplit('\n').next().is_some_and(|start| start.trim().is_empty()) {
            return Ok((cursor, vec![Pair { display: String::new(), replacement: "  ".into() }]));
        }
        let command = typed.trim_start().strip_prefix(':');
        let in_word = |c: char| c.is_alphanumeric() || "_.$".contains(c) || "-#".contains(c) && command.is_some();
        let (before, word) = typed.split_at(typed.trim_end_matches(in_word).len());
        let name = command.and_then(|text| text.split_whitespace().next());
        let argument = COMMANDS.iter().find(|command| Some(command.name()) == name).map(|command| command.argument);
        let passes = passes::names();
        let names = self.names.iter().map(String::as_str);
        let open_pass = before.rsplit_once('(').filter(|(_, inside)| command.is_some() && !inside.contains(')'));
        let open_pass = open_pass.and_then(|(head, _)| head.trim_end().rsplit([':', ',', ' ']).next());
        let mut choices: Vec<&str> = match argument {
            _ if before.trim() == ":" => COMMANDS.iter().map(|command| command.name()).chain(passes).collect(),
            Some(Completion::Path) if matches!(name, Some("in" | "out")) && !typed.contains('=') => names.collect(),
            Some(Completion::Path) => return self.paths.complete_path(line, cursor),
            _ if open_pass.is_some_and(takes_loops) => self.loops.iter().map(String::as_str).collect(),
            Some(Completion::Passes) if open_pass.is_some() => names.collect(),
            Some(Completion::Lesson) if before.ends_with(' ') && lesson::names().any(|name| name.starts_with(word)) => {
                lesson::names().collect()
            }
            Some(Completion::Lesson) => return self.paths.complete_path(line, cursor),
            Some(Completion::Switch) => vec!["on", "off"],
            Some(Completion::Passes) => passes.collect(),
            Some(Completion::Word) => session::help_topics().collect(),
            Some(Completion::Topic) => manual::topics().collect(),
            Some(Completion::View) if before.split_whitespace().any(|word| views::find(word).is_ok()) => {
                views::FLAGS.map(|flag| flag.0).into()
            }
            Some(Completion::View) => views::names().collect(),
            Some(Completion::None) => vec![],
            _ if command.is_some() => names.collect(),
            _ => {
                let words = manual::briefs().iter().filter(|brief| brief.kind != manual::Kind::Pass);
                names.chain(words.map(|brief| brief.name.as_str())).collect()
            }
        };
        choices.retain(|choice| choice.starts_with(word));
        choices.sort_unstable();
        choices.dedup();
        Ok((
            before.len(),
            choices.into_iter().map(|choice| Pair { display: choice.into(), replacement: choice.into() }).collect(),
        ))
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        let bold = anstyle::Style::new().bold();
        match line.split_at(line.find(' ').unwrap_or(line.len())) {
            _ if !self.has_colour => line.into(),
            (command, rest) if command.starts_with(':') => format!("{bold}{command}{bold:#}{rest}").into(),
            _ => highlight(line).into(),
        }
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        let faint = anstyle::Style::new().dimmed();
        if self.has_colour { format!("{faint}{hint}{faint:#}").into() } else { hint.into() }
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.has_colour && kind != CmdKind::MoveCursor
    }
}

impl Validator for Assistant {}

/// Lets the user change the file in `$VISUAL` or `$EDITOR`, and gives its new text.
pub fn edit(path: &Path) -> Result<String, Diagnostic> {
    let setting = launch::setting(&["VISUAL", "EDITOR"], if cfg!(windows) { &["notepad"] } else { &["nano", "vi"] });
    let failed = |cause: String| {
        Diagnostic::error(Code::Command, format!("the editor `{setting}` failed: {cause}"))
            .help("set EDITOR to the command that starts yours")
    };
    let mut editor = launch::from_setting(&setting).ok_or_else(|| failed("that is not a command".into()))?;
    let status = editor.arg(path).status().map_err(|error| failed(error.to_string()))?;
    if status.success() { files::read_text(&System, path) } else { Err(failed(status.to_string())) }
}

//! The REPL's loop, on a terminal or on a script.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use rustyline::error::ReadlineError;
use rustyline::{CompletionType, Config, Editor};

use super::Status;
use super::drafts::{self, Drafts};
use super::editor::{self, Assistant};
use super::playback::Playback;
use super::prompt::{self, Entry};
use super::recall::Recall;
use super::system::System;
use super::terminal::{Output, inform};
use crate::diagnostic::{Code, Diagnostic, Sources, render};
use crate::engine::Limits;
use crate::files;
use crate::halide::Hints;
use crate::session::{self, Reply, Session, draw};

const LINES_AT_ONCE: usize = 200;

pub struct Repl<'a> {
    session: Session,
    output: &'a mut Output,
    drafts: Drafts,
    has_failed: bool,
    has_quit: bool,
}

impl<'a> Repl<'a> {
    pub fn new(limits: Limits, hints: Hints, output: &'a mut Output) -> Repl<'a> {
        let mut session = Session::new(Rc::new(System), limits, hints);
        session.is_interactive = io::stdin().is_terminal();
        session.script = Some("-".into());
        Repl { session, output, drafts: Drafts::default(), has_failed: false, has_quit: false }
    }

    pub fn start(mut self, file: Option<&Path>) -> Status {
        if io::stdin().is_terminal() {
            let version = env!("CARGO_PKG_VERSION");
            self.output.plain(&format!(
                "irlang {version}. `:help` lists the commands, `:learn` the lessons; Ctrl-D leaves.\n"
            ))?;
        }
        if let Some(path) = file {
            self.input(&session::command_on("load", path));
        }
        self.read_inputs(Playback::default())
    }

    pub fn learn(mut self, lesson: &Path) -> Status {
        self.input(&session::command_on("learn", lesson));
        if self.has_failed { Err(vec![]) } else { self.read_inputs(Playback::default()) }
    }

    /// Without a terminal to wait at, it shows the whole session, prompts included.
    pub fn replay(mut self, script: &Path) -> Status {
        self.session.script = Some(script.into());
        let script = files::read_text(&System, script)?;
        if io::stdin().is_terminal() {
            self.output.plain(Playback::KEYS)?;
            return self.read_inputs(Playback::of(&script));
        }
        let mut playback = Playback::of(&script);
        while !self.has_quit {
            self.output.styled(&playback.narration())?;
            let Some(input) = playback.take() else { break };
            self.output.plain(&format!("{}{input}\n", self.prompt()))?;
            self.input(&input);
        }
        self.status()
    }

    fn read_inputs(mut self, playback: Playback) -> Status {
        if io::stdin().is_terminal() {
            let unusable = |error| Diagnostic::error(Code::File, format!("cannot use the terminal: {error}"));
            return Ok(self.interact(playback).map_err(unusable)?);
        }
        self.follow(&files::read_text(&System, Path::new("-"))?);
        self.status()
    }

    fn status(&self) -> Status {
        if self.has_failed { Err(vec![]) } else { Ok(()) }
    }

    fn prompt(&self) -> String {
        format!("[{}]> ", self.session.version_number())
    }

    fn input(&mut self, text: &str) {
        self.session.limits.interrupt.store(false, Ordering::Relaxed);
        let replies = self.session.input_printing_to(text, self.output);
        // What the program printed comes before anything that goes to standard error.
        let flushed = self.output.plain("");
        self.note_failure(flushed);
        self.show(replies);
    }

    fn show(&mut self, replies: impl IntoIterator<Item = Reply>) {
        for reply in replies {
            let shown = self.show_one(reply);
            self.note_failure(shown);
        }
    }

    fn show_one(&mut self, reply: Reply) -> Result<(), Diagnostic> {
        match reply {
            Reply::Note(_) => inform(&draw::reply(&reply)),
            Reply::Dropped { reason, text } => drafts::keep_dropped(&reason, &text),
            // A run stops with an error when its reader leaves, and that is no failure.
            _ if self.output.is_closed => {}
            Reply::Errors(_) => {
                self.has_failed = true;
                inform(&draw::reply(&reply));
            }
            Reply::Edit { number, text } => self.edit(number, text)?,
            Reply::Quit => self.has_quit = true,
            _ => {
                self.has_failed |= matches!(reply, Reply::NotYet(_));
                self.write_until_interrupted(&draw::reply(&reply))?;
            }
        }
        Ok(())
    }

    /// The diff of a huge function can scroll for minutes, so Ctrl-C cuts a long text short.
    fn write_until_interrupted(&mut self, text: &str) -> Result<(), Diagnostic> {
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        for (number, batch) in lines.chunks(LINES_AT_ONCE).enumerate() {
            if number > 0 && self.session.limits.interrupt.load(Ordering::Relaxed) {
                return self.output.plain("(the rest is not shown)\n");
            }
            self.output.styled(&batch.concat())?;
        }
        Ok(())
    }

    /// Reports trouble with the terminal or the editor, of which the session knows nothing.
    fn note_failure(&mut self, result: Result<(), Diagnostic>) {
        self.has_quit |= self.output.is_closed;
        if let Err(error) = result {
            self.has_failed = true;
            inform(&render(&error, &Sources::default()));
        }
    }

    fn edit(&mut self, number: usize, text: String) -> Result<(), Diagnostic> {
        let path = self.drafts.file_for(text)?;
        let mut accepted = None;
        match editor::edit(&path) {
            Ok(text) => {
                // Ctrl-C in the editor reaches this process too, and was not meant for the check that follows.
                self.session.limits.interrupt.store(false, Ordering::Relaxed);
                let replies = self.session.edited(number, text.clone());
                if !replies.iter().any(|reply| matches!(reply, Reply::Errors(_))) {
                    accepted = Some(text);
                }
                self.show(replies);
            }
            Err(error) => self.note_failure(Err(error)),
        }
        match accepted {
            Some(text) => self.drafts.accept(text),
            None => self.drafts.keep(),
        }
        Ok(())
    }

    fn follow(&mut self, script: &str) {
        for input in session::inputs(script) {
            if !self.has_quit {
                self.input(&input);
            }
        }
    }

    fn interact(&mut self, mut playback: Playback) -> rustyline::Result<()> {
        let interrupt = self.session.limits.interrupt.clone();
        ctrlc::set_handler(move || interrupt.store(true, Ordering::Relaxed)).map_err(io::Error::other)?;
        let config = Config::builder().completion_type(CompletionType::List).max_history_size(1000)?;
        let mut editor = Editor::with_config(config.build())?;
        let mut recall = Recall::load(&mut editor);
        while !self.has_quit {
            editor.set_helper(Some(Assistant::new(
                self.session.names(),
                self.session.loop_names(),
                self.output.has_colour(),
            )));
            self.output.styled(&playback.narration()).map_err(io::Error::other)?;
            let entry = prompt::read(&mut editor, &self.prompt(), playback.offer());
            recall.save(&mut editor);
            match entry {
                Ok(Entry::Text(text)) => {
                    playback.entered(&text);
                    if text.trim().is_empty() {
                        self.show(self.session.reminder());
                    }
                    // A paste arrives as one text, and may hold several inputs.
                    self.follow(&text);
                }
                Ok(Entry::Cancelled { had_lines }) => {
                    if had_lines {
                        inform("(not run; Up brings it back)\n");
                    }
                    inform(playback.pause());
                }
                Ok(Entry::End) => break,
                Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                    inform("that was not UTF-8\n")
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

/// However the REPL ends, what is unsaved is kept.
impl Drop for Repl<'_> {
    fn drop(&mut self) {
        let replies = self.session.close();
        self.show(replies);
        self.drafts.close();
    }
}

//! The REPL's loop, on a terminal or on a script.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use rustyline::error::ReadlineError;
use rustyline::{CompletionType, Config, Editor};

use super::Status;
use super::args::DumpArgs;
use super::editor::{self, Assistant};
use super::terminal::{Output, inform};
use crate::diagnostic::{Code, Diagnostic};
use crate::engine::Limits;
use crate::session::{self, Reply, Session};
use crate::{files, report};

struct Repl<'a> {
    session: Session,
    output: &'a mut Output,
    has_failed: bool,
    has_quit: bool,
}

pub fn repl(file: Option<&Path>, limits: Limits, dumps: &DumpArgs, output: &mut Output) -> Status {
    let mut repl = Repl { session: Session::new(limits), output, has_failed: false, has_quit: false };
    (repl.session.element_types, repl.session.loop_bounds) = (dumps.types.clone(), dumps.loop_bounds());
    let is_interactive = io::stdin().is_terminal();
    if is_interactive {
        repl.output
            .plain(&format!("irlang {}. `:help` lists the commands; Ctrl-D leaves.\n", env!("CARGO_PKG_VERSION")))?;
    }
    if let Some(path) = file {
        let answer = repl.session.load(path);
        repl.show(answer);
    }
    if is_interactive {
        let unusable = |error| Diagnostic::error(Code::File, format!("cannot use the terminal: {error}"));
        return Ok(repl.interact().map_err(unusable)?);
    }
    repl.follow(&files::read_text(Path::new("-"))?);
    if repl.has_failed { Err(vec![]) } else { Ok(()) }
}

impl Repl<'_> {
    fn input(&mut self, text: &str) {
        self.session.limits.interrupt.store(false, Ordering::Relaxed);
        let answer = self.session.input(text, self.output);
        self.show(answer);
    }

    fn show(&mut self, answer: Result<Reply, Vec<Diagnostic>>) {
        let shown = self.output.plain("").map_err(Vec::from).and(answer).and_then(|reply| match reply {
            Reply::Text(text) => Ok(self.output.styled(&text)?),
            Reply::Edit(text) => {
                let answer = self.session.edited(editor::edit(&text)?);
                self.show(answer);
                Ok(())
            }
            Reply::Quit => {
                self.has_quit = true;
                Ok(())
            }
        });
        self.has_quit |= self.output.is_closed;
        if let Err(errors) = shown
            && !self.output.is_closed
        {
            self.has_failed = true;
            inform(&report::errors(&errors, &self.session.sources));
        }
    }

    /// Takes a script an input at a time. An `else` may start the line after its `}`, as in a file.
    fn follow(&mut self, script: &str) {
        let is_command = |line: &&str| line.trim_start().starts_with(':');
        let starts_with_else = |line: &&str| line.trim_start().split([' ', '{', '\r']).next() == Some("else");
        let mut lines = script.lines().peekable();
        while let Some(mut entry) = lines.next().filter(|_| !self.has_quit).map(String::from) {
            // An open block is looked at again only when a line may have closed it.
            let mut is_open = session::is_incomplete(&entry);
            while let Some(line) = lines.next_if(|line| is_open && !is_command(line) || starts_with_else(line)) {
                let opened_block = entry.len() > 1_000 && !line.contains(['}', ')', ']']);
                entry += "\n";
                entry += line;
                is_open = opened_block || session::is_incomplete(&entry);
            }
            self.input(&entry);
        }
    }

    fn interact(&mut self) -> rustyline::Result<()> {
        let interrupt = self.session.limits.interrupt.clone();
        ctrlc::set_handler(move || {
            interrupt.store(true, Ordering::Relaxed);
            crate::passes::interrupt();
        })
        .map_err(io::Error::other)?;
        let config =
            Config::builder().completion_type(CompletionType::List).max_history_size(1000)?.auto_add_history(true);
        let mut editor = Editor::with_config(config.build())?;
        // The history is a convenience: a home that cannot be read or written does not stop the REPL.
        let history = history_file().inspect(|path| _ = editor.load_history(path));
        while !self.has_quit {
            editor.set_helper(Some(Assistant::new(
                self.session.names(),
                self.session.loop_names(),
                self.output.has_colour(),
            )));
            match editor.readline(&format!("[{}]> ", self.session.version_number())) {
                Ok(text) => {
                    history.iter().for_each(|path| _ = editor.append_history(path));
                    // A paste arrives as one text, and may hold several inputs.
                    self.follow(&text);
                }
                Err(ReadlineError::Interrupted) => {}
                Err(ReadlineError::Eof) => break,
                Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                    inform("that was not UTF-8\n")
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

fn history_file() -> Option<PathBuf> {
    if let Some(path) = std::env::var_os("IRLANG_HISTORY") {
        return Some(path.into());
    }
    let folder = dirs::data_dir()?.join("irlang");
    std::fs::create_dir_all(&folder).ok().map(|()| folder.join("history"))
}

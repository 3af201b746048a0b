//! Marks a function that rests on a guess, such as a constant of which a Halide dump gives too few digits.
//!
//! Such a function may be checked and optimised, but its results would be wrong, so it is not run on a user's inputs.
//! The mark is a comment above the function, which every pass, printer and file format keeps.

use super::{Function, Stmt, StmtKind};
use crate::diagnostic::{Code, Diagnostic, Span};

const GUESS: &str = "// Guessed: ";
const WAY_OUT: &str = "// To be sure: ";
const CONSEQUENCE: &str = "// irlang does not run this function until these lines are deleted.";

pub struct Guess {
    pub span: Span,
    /// One line on what is not known.
    pub doubt: String,
    /// One line on how to make it known.
    pub way_out: String,
}

impl Guess {
    pub fn warning(&self) -> Diagnostic {
        Diagnostic::remark(format!("warning: {}", self.doubt))
            .label(self.span, "the program can be checked and optimised, but not run")
            .help(&self.way_out)
    }
}

impl Function {
    pub fn rest_on(&mut self, guess: &Guess) {
        for line in [format!("{GUESS}{}", guess.doubt), format!("{WAY_OUT}{}", guess.way_out), CONSEQUENCE.into()] {
            self.notes.push(Stmt { span: guess.span, ..Stmt::note(line.into()) });
        }
    }

    /// Fails if the function rests on a guess.
    pub fn check_certain(&self) -> Result<(), Diagnostic> {
        let comment_after = |start: &str| {
            self.notes.iter().find_map(|stmt| match &stmt.kind {
                StmtKind::Note(note) => Some((note.text.strip_prefix(start)?, stmt.span)),
                _ => None,
            })
        };
        let (Some((doubt, span)), Some((way_out, _))) = (comment_after(GUESS), comment_after(WAY_OUT)) else {
            return Ok(());
        };
        let error = Diagnostic::error(Code::BadDump, format!("irlang does not run on a guess: {doubt}"));
        Err(error.label(span, "guessed here").help(way_out))
    }
}

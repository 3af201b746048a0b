//! What someone who knows C or Python types, and what to write instead.
//!
//! The grammar knows nothing of these. Once it has failed, the statement with the error is matched against them.

mod jumps;
mod loops;
pub mod names;
mod openings;
mod operators;
mod statement;

use std::ops::Range;

use crate::diagnostic::{Code, Diagnostic, Source, Span};
use statement::Statement;

struct Advice {
    problem: String,
    fix: String,
    /// The tokens to replace, and their replacement.
    edit: Option<(Range<usize>, String)>,
}

fn advise(problem: impl Into<String>, fix: impl Into<String>) -> Option<Advice> {
    Some(Advice { problem: problem.into(), fix: fix.into(), edit: None })
}

/// Advice that an editor can follow by putting `text` in the place of these tokens.
fn replacing(tokens: Range<usize>, text: impl Into<String>, advice: Option<Advice>) -> Option<Advice> {
    let text = text.into();
    // Quoted code is cut short with one ellipsis, and missing code is shown with the other.
    let is_whole = !text.contains('…') && !text.contains("...");
    Some(Advice { edit: is_whole.then_some((tokens, text)), ..advice? })
}

/// The error for a habit of another language, if the parser stopped at one.
pub fn recognise(source: &Source, at: Span) -> Option<Diagnostic> {
    let statement = Statement::around(source, at)?;
    // A foreign loop header is full of foreign operators, so it goes first.
    let habits = [
        loops::header,
        jumps::label,
        jumps::jump,
        jumps::phi,
        openings::keyword,
        openings::declaration,
        operators::at_error,
        openings::punctuation,
    ];
    let advice = habits.iter().find_map(|habit| habit(&statement))?;
    let error = Diagnostic::error(Code::OtherLanguage, advice.problem).label(at, "not valid here").help(advice.fix);
    match advice.edit.and_then(|(tokens, text)| Some((statement.span(tokens)?, text))) {
        Some((span, text)) => Some(error.fix(span, text)),
        None => Some(error),
    }
}

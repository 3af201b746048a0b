//! The parameters of the call that is being typed.

use std::ops::Range;

use serde::Serialize;

use super::hover::comment_above;
use super::names::{Kind, SymbolId};
use super::{Document, Position};
use crate::diagnostic::Span;
use crate::manual;
use crate::syntax::Spanned;
use crate::syntax::token::Token::*;

#[derive(Debug, Serialize)]
pub struct Signature {
    pub label: String,
    /// The bytes of the label that each parameter has.
    pub parameters: Vec<Range<usize>>,
    /// The position of the argument that the cursor is in, which may be one too many.
    pub active: usize,
    pub meaning: String,
}

/// A `(` that is still open, after a word.
#[derive(Clone, Copy)]
pub struct OpenCall {
    pub callee: Spanned,
    commas: usize,
    /// Whether a `[` is open inside it.
    pub is_in_index: bool,
}

/// The innermost call that is open at the end of `code`.
pub fn open_call(code: &[Spanned]) -> Option<OpenCall> {
    let (mut closed, mut commas, mut is_in_index) = (0, 0, false);
    for (at, token) in code.iter().enumerate().rev() {
        match (token.1, &code[..at]) {
            (CloseParen | CloseBracket, _) => closed += 1,
            (OpenParen | OpenBracket, _) if closed > 0 => closed -= 1,
            (Comma, _) if closed == 0 => commas += 1,
            (
                OpenParen,
                &([.., callee @ (_, Name | Loop(_) | If | While | Predicate | Attr, _)]
                | [callee @ (_, Loop(_), _), (_, Less, _), _, _]),
            ) => {
                return Some(OpenCall { callee, commas, is_in_index });
            }
            (OpenParen | OpenBracket, _) => (commas, is_in_index) = (0, is_in_index || token.1 == OpenBracket),
            _ => {}
        }
    }
    None
}

pub fn signature(document: &Document, position: Position) -> Option<Signature> {
    let call = open_call(document.statement_before(document.offset(position)))?;
    let name = Span::new(call.callee.0, call.callee.2);
    let names = document.names();
    if let Some(function) = names.mention_at(name.start).filter(|it| it.span == name).and_then(|it| it.symbol) {
        return (names.symbols[function].name != name).then(|| of_function(document, function, call.commas));
    }
    let brief = manual::brief(document.text(name)).filter(|brief| brief.kind != manual::Kind::Pass)?;
    let parameters = brief.parameters();
    let takes_more = parameters.last().is_some_and(|last| brief.usage[last.clone()] == *"...");
    let active = if takes_more { call.commas.min(parameters.len() - 1) } else { call.commas };
    Some(Signature { label: brief.usage, parameters, active, meaning: brief.meaning })
}

/// The signature on one line, however it is laid out in the text.
fn of_function(document: &Document, id: SymbolId, active: usize) -> Signature {
    let (names, one_line) = (document.names(), |span| Vec::from_iter(document.text(span).split_whitespace()).join(" "));
    let function = &names.symbols[id];
    let (mut label, mut parameters) = (format!("{}(", document.text(function.name)), Vec::new());
    for param in
        names.symbols.iter().filter(|it| it.kind == Kind::Parameter && names.bodies[it.body].function == Some(id))
    {
        label += if parameters.is_empty() { "" } else { ", " };
        let start = label.len();
        label += &one_line(param.declaration);
        parameters.push(start..label.len());
    }
    label.push(')');
    if let Some((_, result)) = document.text(function.declaration).rsplit_once("->") {
        label += &format!(" -> {}", result.trim());
    }
    let comment = comment_above(document, function.declaration).unwrap_or_default();
    let meaning = Vec::from_iter(comment.lines().map(|line| line.trim_start_matches('/').trim())).join(" ");
    Signature { label, parameters, active, meaning }
}

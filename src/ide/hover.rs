//! What the word under the pointer is.

use serde::Serialize;

use super::names::{Kind, Mention, Namespace, SymbolId};
use super::{Document, Position, Range, values};
use crate::diagnostic::{Span, words};
use crate::ir::{Var, VarKind};
use crate::manual;
use crate::syntax::Spanned;

/// The most of a definition, or of the comment above it, that is shown.
const SHOWN_LINES: usize = 12;
const SHOWN_CHARACTERS: usize = 800;

#[derive(Debug, Serialize)]
pub struct Hover {
    pub range: Range,
    /// Text of the language, to be shown as it is.
    pub code: String,
    /// Sentences, with code between backticks.
    pub text: String,
}

pub fn hover(document: &Document, position: Position) -> Option<Hover> {
    let offset = document.offset(position);
    match document.names().mention_at(offset) {
        Some(mention @ &Mention { symbol: Some(symbol), .. }) => Some(of_symbol(document, symbol, mention.span)),
        Some(mention) if mention.namespace != Namespace::Function => None,
        _ => of_word(document, offset),
    }
}

/// A keyword, a type or a built-in.
fn of_word(document: &Document, offset: u32) -> Option<Hover> {
    let tokens = document.tokens();
    let touching = tokens[..tokens.partition_point(|token| token.0 <= offset)].iter().rev();
    let is_word = |&&(start, token, end): &&Spanned| token.is_word(document.text(Span::new(start, end)));
    let span = touching.take_while(|token| offset <= token.2).find(is_word).map(|it| Span::new(it.0, it.2))?;
    let brief = manual::brief(document.text(span)).filter(|brief| brief.kind != manual::Kind::Pass)?;
    Some(Hover { range: document.range(span), code: brief.usage, text: brief.meaning })
}

fn of_symbol(document: &Document, id: SymbolId, at: Span) -> Hover {
    let (names, var) = (document.names(), document.variable(id));
    let symbol = &names.symbols[id];
    let (name, line) = (document.text(symbol.name), document.line_number(symbol.name));
    let (mut code, mut text) = (Vec::new(), Vec::new());

    // A parameter's declaration already states its type, except in a dump.
    let states_type = symbol.kind == Kind::Parameter && !document.is_dump() || symbol.kind == Kind::Allocation;
    code.extend(var.filter(|_| !states_type).map(|var| format!("{name}: {}", var.ty)));
    code.extend(comment_above(document, symbol.declaration).filter(|_| symbol.kind != Kind::Size));
    match symbol.kind {
        Kind::Label => code.push(format!("{name}:")),
        Kind::Parameter if document.is_dump() => code.extend(var.is_none().then(|| name.into())),
        _ => code.push(shortened(document.text(symbol.declaration))),
    }

    text.push(match symbol.kind {
        Kind::Function => format!("A function, defined on line {line}."),
        Kind::Parameter => format!("A parameter, from line {line}."),
        Kind::Size => format!("The extent of a buffer, named on line {line}."),
        Kind::Loop => format!("The variable of the loop on line {line}."),
        Kind::Label => format!("The block that starts on line {line}."),
        Kind::Let | Kind::Var | Kind::Allocation => format!("Defined on line {line}."),
    });
    // A closure within a closure unpacks the name again. A damaged dump may go round in a circle.
    let origins = std::iter::successors(symbol.origin, |&id| names.symbols[id].origin).take(names.bodies.len());
    let origin = origins.last().map(|id| &names.symbols[id]);
    if let Some(origin) = origin {
        code.push(shortened(document.text(origin.declaration)));
        text.push(format!("The closure takes it from line {}.", document.line_number(origin.name)));
    }
    text.extend(var.and_then(|var| shape(document, var)));

    if var.is_some_and(|var| var.ty.is_integer()) {
        // A name that cannot change is within the bounds that it had at its definition.
        let places = [Some(at), (symbol.kind != Kind::Var).then_some(symbol.name)];
        if let Some(bounds) = values::bounds(document, places.into_iter().flatten()) {
            let subject = if var.is_some_and(|var| var.ty.is_vector()) { "each lane" } else { "it" };
            let proviso = if document.is_dump() { ", if the buffers are dense and start at 0" } else { "" };
            text.push(format!("Here {subject} is {bounds}{proviso}."));
        }
    }
    Hover { range: document.range(at), code: code.join("\n"), text: text.join(" ") }
}

/// A buffer's elements and dimensions. Its extents are in its declaration, unless it is an argument of a dump.
fn shape(document: &Document, var: &Var) -> Option<String> {
    let VarKind::Buffer { rank } = var.kind else { return None };
    let text = format!("It is a buffer of `{}` with {}", var.ty.element(), words::count(rank.into(), "dimension"));
    let extents: Vec<String> = (0..rank).map(|dimension| format!("{}.extent.{dimension}", var.name)).collect();
    let is_named = |extent: &String| document.names().symbols.iter().any(|it| document.text(it.name) == extent);
    if document.is_dump() && extents.first().is_some_and(is_named) {
        return Some(format!("{text}: `{}`.", extents.join("` by `")));
    }
    Some(text + ".")
}

/// The comments that have the lines just above a declaration to themselves, if it starts its own line.
pub fn comment_above(document: &Document, declaration: Span) -> Option<String> {
    let before = |offset: u32| document.text(Span::new(document.whole().start, offset));
    let starts_line = |offset: u32| {
        let line = before(offset).trim_end_matches([' ', '\t', '\u{feff}']);
        line.is_empty() || line.ends_with('\n')
    };
    let (mut lines, mut next) = (Vec::new(), declaration.start);
    let above = &document.comments[..document.comments.partition_point(|comment| comment.end <= next)];
    for &comment in above.iter().rev().take(SHOWN_LINES) {
        let gap = document.text(Span::new(comment.end, next));
        if !gap.trim_start().is_empty() || gap.matches('\n').count() != 1 || !starts_line(comment.start) {
            break;
        }
        lines.insert(0, document.text(comment).trim_end());
        next = comment.start;
    }
    (!lines.is_empty()).then(|| shortened(&lines.join("\n")))
}

fn shortened(code: &str) -> String {
    let end = code.char_indices().nth(SHOWN_CHARACTERS).map_or(code.len(), |(at, _)| at);
    let end = code[..end].match_indices('\n').nth(SHOWN_LINES - 1).map_or(end, |(at, _)| at);
    code[..end].replace('\r', "") + if end < code.len() { " …" } else { "" }
}

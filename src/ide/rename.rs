//! Gives a name another spelling, unless that would change what the program means.
//!
//! Rather than list the ways in which it could, this makes the edits, reads the result, and compares each name's meaning.

use super::names::{Kind, Mention, Role, SymbolId};
use super::{Document, Edit, Position, Range};
use crate::check;
use crate::diagnostic::{Diagnostic, Span, words};
use crate::syntax::token::{Token, tokens};

/// The name that would be renamed, or why there is none.
pub fn renamed_range(document: &Document, position: Position) -> Result<Range, String> {
    target(document, position).map(|(_, span)| document.range(span))
}

fn target(document: &Document, position: Position) -> Result<(SymbolId, Span), String> {
    if document.is_dump() {
        return Err(
            "the spellings in a Halide dump have meanings of their own; `irlang import` makes .hir of it".into()
        );
    }
    if document.is_cut_short {
        return Err("an error hides the rest of the file, which may use this name too".into());
    }
    let mention = document.names().mention_at(document.offset(position)).ok_or("there is no name here")?;
    let undefined = || format!("`{}` is not defined in this file", words::excerpt(document.text(mention.span)));
    Ok((mention.symbol.ok_or_else(undefined)?, mention.span))
}

pub fn rename(document: &Document, position: Position, new: &str) -> Result<Vec<Edit>, String> {
    let (id, names) = (target(document, position)?.0, document.names());
    let symbol = &names.symbols[id];
    if new == document.text(symbol.name) {
        return Ok(vec![]);
    }
    check_spelling(symbol.kind, new)?;
    if let Some(other) = names.symbols.iter().find(|it| document.text(it.name) == new && it.would_clash_with(symbol)) {
        return Err(format!("`{new}` is already defined, on line {}", document.line_number(other.name)));
    }

    let (mut text, mut copied) = (String::new(), document.whole().start);
    for mention in names.mentions_of(id) {
        text += document.text(Span::new(copied, mention.span.start));
        text += new;
        copied = mention.span.end;
    }
    text += document.text(Span::new(copied, document.whole().end));
    let renamed = Document::new("renamed.hir", &text);
    check_meanings(document, &renamed, id, new)?;
    check_program(document, &renamed)?;
    Ok(names.mentions_of(id).map(|mention| document.edit(mention.span, new)).collect())
}

fn check_spelling(kind: Kind, new: &str) -> Result<(), String> {
    let shown = words::excerpt(new);
    match tokens(new).next() {
        Some((token, range)) if range.len() == new.len() && token.is_word(new) => {
            if kind == Kind::Function && check::is_reserved(new) {
                return Err(format!("`{shown}` is built in"));
            }
            let is_free = kind == Kind::Label || token == Token::Name || token.is_contextual();
            if is_free { Ok(()) } else { Err(format!("`{shown}` is a reserved word")) }
        }
        _ => Err(format!(
            "`{shown}` is not a name: one starts with a letter or `_`, and goes on with those, digits, `.` and `$`"
        )),
    }
}

/// Each name must mean the definition that it did. The two texts list their definitions in the same order.
fn check_meanings(old: &Document, renamed: &Document, id: SymbolId, new: &str) -> Result<(), String> {
    let (before, after) = (old.names(), renamed.names());
    if before.mentions.len() != after.mentions.len() {
        return Err(format!("`{new}` would be read as a keyword in some place"));
    }
    let has_changed = |(was, is): &(&Mention, &Mention)| was.symbol != is.symbol && was.role != Role::Annotation;
    let Some((was, is)) = before.mentions.iter().zip(&after.mentions).find(has_changed) else { return Ok(()) };
    let line = old.line_number(was.span);
    Err(match is.symbol.filter(|_| was.symbol == Some(id)) {
        Some(other) => {
            let other = renamed.line_number(after.symbols[other].name);
            format!("the use on line {line} would be captured by the `{new}` that is defined on line {other}")
        }
        None => format!("the new name would capture the `{new}` on line {line}, which means something else now"),
    })
}

fn check_program(old: &Document, renamed: &Document) -> Result<(), String> {
    let count =
        |document: &Document, like: &Diagnostic| document.errors.iter().filter(|it| it.code == like.code).count();
    if let Some(error) = renamed.errors.iter().find(|error| count(renamed, error) > count(old, error)) {
        return Err(format!("line {} would have an error: {error}", renamed.line_number(error.span())));
    }
    if old.errors.is_empty() && old.program.default_entry() != renamed.program.default_entry() {
        return Err("a run would start in another function: it starts in `main`, or else in the last one".into());
    }
    Ok(())
}

//! Where a name is defined and used, and the outline of a text.

use serde::Serialize;

use super::names::{Kind, Mention, Role, SymbolId};
use super::{Document, Position, Range};
use crate::diagnostic::words;

/// Loops that are nested more deeply than this are listed side by side.
const OUTLINE_DEPTH: usize = 24;

#[derive(Debug, Serialize)]
pub struct Reference {
    pub range: Range,
    pub is_definition: bool,
    pub is_write: bool,
}

#[derive(Debug, Serialize)]
pub struct Outline {
    pub name: String,
    pub kind: Kind,
    pub detail: String,
    /// All of its definition, and just its name.
    pub range: Range,
    pub name_range: Range,
    pub children: Vec<Outline>,
}

/// From the line that unpacks a member of a dump's closure, this goes on to the name that was packed.
pub fn definition(document: &Document, position: Position) -> Option<Range> {
    let names = document.names();
    let mention = names.mention_at(document.offset(position))?;
    let symbol = &names.symbols[mention.symbol?];
    let origin = symbol.origin.filter(|_| mention.span == symbol.name);
    Some(document.range(origin.map_or(symbol.name, |origin| names.symbols[origin].name)))
}

pub fn references(document: &Document, position: Position) -> Vec<Reference> {
    let names = document.names();
    let Some(symbol) = names.mention_at(document.offset(position)).and_then(|it| it.symbol) else { return vec![] };
    let reference = |mention: &Mention| Reference {
        range: document.range(mention.span),
        is_definition: mention.span == names.symbols[symbol].name,
        is_write: mention.role == Role::Write,
    };
    names.mentions_of(symbol).map(reference).collect()
}

/// Every definition, each under the function and the loops that it is in.
pub fn outline(document: &Document) -> Vec<Outline> {
    let symbols = &document.names().symbols;
    let mut order: Vec<SymbolId> = (0..symbols.len()).collect();
    order.sort_by_key(|&id| symbols[id].name.start);
    let mut rest = &order[..];
    entries(document, &mut rest, u32::MAX, 0)
}

/// Takes the symbols that end by `end` from the front of `rest`.
fn entries(document: &Document, rest: &mut &[SymbolId], end: u32, depth: usize) -> Vec<Outline> {
    let (symbols, mut taken) = (&document.names().symbols, Vec::new());
    while let Some((&id, later)) = rest.split_first().filter(|(id, _)| symbols[**id].extent.end <= end) {
        *rest = later;
        let symbol = &symbols[id];
        let has_block = matches!(symbol.kind, Kind::Function | Kind::Loop);
        let detail =
            if has_block { Some(words::excerpt(document.text(symbol.declaration))) } else { document.detail(id) };
        let is_parent = has_block && depth < OUTLINE_DEPTH;
        taken.push(Outline {
            name: document.text(symbol.name).into(),
            kind: symbol.kind,
            detail: detail.unwrap_or_default(),
            range: document.range(symbol.extent),
            name_range: document.range(symbol.name),
            children: if is_parent { entries(document, rest, symbol.extent.end, depth + 1) } else { vec![] },
        });
    }
    taken
}

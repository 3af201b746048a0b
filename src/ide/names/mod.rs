//! Which definition each name in a text means.
//!
//! The checker knows this too, but only for what parses and has a type. This works from the tokens alone, so it also
//! covers the line that is half typed, and Halide's dumps. A test holds the two to the same answers.

mod dump;
mod resolve;
mod scan;

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::diagnostic::{Source, Span};
use crate::syntax::Spanned;

pub type SymbolId = usize;
pub type BodyId = usize;

/// The scope of a name that is seen wherever its body is, and so may be defined only once there.
const EVERYWHERE: Span = Span { start: 0, end: u32::MAX };
/// The body that holds the bare statements, and the names of the functions.
const TOP: BodyId = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Function,
    Parameter,
    /// A name in a parameter's extents, which takes the buffer's.
    Size,
    Let,
    Var,
    Loop,
    Allocation,
    Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Value,
    Function,
    Label,
}

impl Kind {
    pub fn namespace(self) -> Namespace {
        match self {
            Kind::Function => Namespace::Function,
            Kind::Label => Namespace::Label,
            _ => Namespace::Value,
        }
    }
}

pub struct Symbol {
    pub kind: Kind,
    pub name: Span,
    /// The code that defines it, without any block.
    pub declaration: Span,
    /// The same with its block.
    pub extent: Span,
    scope: Span,
    pub body: BodyId,
    /// For a member of a closure in a dump, the name that was put into the closure.
    pub origin: Option<SymbolId>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Read,
    /// A definition or an assignment.
    Write,
    /// The word after `produce` or `consume`, which usually names a buffer but need not.
    Annotation,
}

pub struct Mention {
    pub span: Span,
    pub namespace: Namespace,
    pub role: Role,
    pub symbol: Option<SymbolId>,
    body: BodyId,
}

/// A function's text, or all that is outside the functions.
#[derive(Default)]
pub struct Body {
    pub function: Option<SymbolId>,
    span: Span,
    pub is_in_block_form: bool,
    /// The names that its statements declare, and each assignment's name and whole text.
    declared: Vec<SymbolId>,
    assignments: Vec<(Span, Span)>,
}

pub struct Names {
    pub symbols: Vec<Symbol>,
    /// In the order of the text, definitions included.
    pub mentions: Vec<Mention>,
    pub bodies: Vec<Body>,
}

impl Symbol {
    fn new(kind: Kind, name: Span, declaration: Span, body: BodyId) -> Symbol {
        Symbol { kind, name, declaration, extent: declaration, scope: EVERYWHERE, body, origin: None }
    }

    /// Whether the two could not have one spelling.
    pub fn would_clash_with(&self, other: &Symbol) -> bool {
        (self.body, self.kind.namespace()) == (other.body, other.kind.namespace())
            && (self.scope, other.scope) == (EVERYWHERE, EVERYWHERE)
    }
}

impl Names {
    pub fn of(source: &Source, tokens: &[Spanned], is_dump: bool) -> Names {
        let mut names = scan::scan(source, tokens);
        names.resolve(source);
        if is_dump {
            names.link_dump(source);
        }
        names
    }

    /// The name that a cursor is in or touches.
    pub fn mention_at(&self, offset: u32) -> Option<&Mention> {
        let begun = self.mentions.partition_point(|mention| mention.span.start <= offset);
        self.mentions[..begun].last().filter(|mention| offset <= mention.span.end)
    }

    pub fn mentions_of(&self, symbol: SymbolId) -> impl Iterator<Item = &Mention> {
        self.mentions.iter().filter(move |mention| mention.symbol == Some(symbol))
    }

    pub fn body_at(&self, offset: u32) -> BodyId {
        self.bodies.iter().rposition(|body| (body.span.start..body.span.end).contains(&offset)).unwrap_or(TOP)
    }

    /// The symbols that a name at `offset` could mean, the nearest definition first.
    pub fn visible(&self, source: &Source, offset: u32, namespace: Namespace) -> Vec<SymbolId> {
        let body = if namespace == Namespace::Function { TOP } else { self.body_at(offset) };
        let is_in_scope = |&id: &SymbolId| {
            let symbol = &self.symbols[id];
            (symbol.body, symbol.kind.namespace()) == (body, namespace)
                && (symbol.scope.start..symbol.scope.end).contains(&offset)
        };
        let mut visible: Vec<SymbolId> = (0..self.symbols.len()).filter(is_in_scope).collect();
        visible.sort_by_key(|&id| std::cmp::Reverse(self.symbols[id].scope.start));
        let mut seen = FxHashSet::default();
        visible.retain(|&id| seen.insert(source.slice(self.symbols[id].name)));
        visible
    }
}

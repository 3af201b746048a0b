//! What may be typed at the cursor.

use serde::Serialize;

use super::names::{Kind, Namespace, SymbolId};
use super::signature::open_call;
use super::{Document, Position, Range};
use crate::check::DEVICES;
use crate::diagnostic::{Span, words};
use crate::ir::Memory;
use crate::manual::{self, Brief};
use crate::syntax::Spanned;
use crate::syntax::token::{Token::*, tokens};

/// The most items in one answer. A longer word narrows them.
const MOST_ITEMS: usize = 300;

#[derive(Debug, Serialize)]
pub struct Completions {
    /// The part of a word that has been typed, which an item replaces.
    pub range: Range,
    /// Those that have the typed letters in order, the best first.
    pub items: Vec<Completion>,
    pub is_incomplete: bool,
}

#[derive(Debug, Serialize)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// A type, or how it is written.
    pub detail: String,
    pub meaning: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CompletionKind {
    Variable,
    Function,
    Label,
    Keyword,
    Type,
    BuiltIn,
}

/// What the grammar wants next.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    /// A new name, or prose.
    Nothing,
    Statement,
    Value,
    /// What follows the condition or the first target of a branch.
    Jump,
    Type {
        may_be_out: bool,
    },
    Label,
    Memory,
    Device,
}

enum Candidate {
    Symbol(SymbolId),
    Word(&'static Brief),
    Plain(&'static str),
}

pub fn completions(document: &Document, position: Position) -> Completions {
    let offset = document.offset(position);
    let before = document.text(Span::new(document.whole().start, offset));
    let typed = &before[before.trim_end_matches(|c: char| c.is_alphanumeric() || "_.$".contains(c)).len()..];
    let start = offset - typed.len() as u32;
    let is_number = typed.starts_with(|c: char| !c.is_alphabetic() && c != '_');
    let wanted = if is_number || document.is_in_prose(offset) { Wanted::Nothing } else { wanted(document, start) };

    let spelling = |candidate: &Candidate| match *candidate {
        Candidate::Symbol(id) => document.text(document.names().symbols[id].name),
        Candidate::Word(brief) => brief.name.as_str(),
        Candidate::Plain(word) => word,
    };
    let mut found = candidates(document, start, wanted);
    found.retain(|candidate| has_in_order(spelling(candidate), typed));
    found.sort_by_key(|candidate| !spelling(candidate).starts_with(typed));
    let describe = |candidate: &Candidate| item(document, candidate, spelling(candidate).into());
    Completions {
        range: document.range(Span::new(start, offset)),
        items: found.iter().take(MOST_ITEMS).map(describe).collect(),
        is_incomplete: found.len() > MOST_ITEMS,
    }
}

fn has_in_order(word: &str, letters: &str) -> bool {
    let mut rest = word.chars();
    letters.chars().all(|letter| rest.any(|c| c.eq_ignore_ascii_case(&letter)))
}

fn wanted(document: &Document, start: u32) -> Wanted {
    let statement = document.statement_before(start);
    let code = &statement[statement.iter().take_while(|token| token.1 == Label).count()..];
    let (Some(first), Some(last)) = (code.first(), code.last()) else { return Wanted::Statement };
    // Until a word follows them, `goto` and `new` are names to the parser.
    let word = |token: &Spanned| document.text(Span::new(token.0, token.2));
    let call = open_call(code).filter(|_| matches!(last.1, OpenParen | Comma));
    match code {
        [.., (_, Let | Var | Func | Allocate, _)] => Wanted::Nothing,
        [(_, Loop(_), _), (_, Less, _)] => Wanted::Device,
        [(_, Loop(_), _), (_, OpenParen, _)] | [(_, Loop(_), _), (_, Less, _), _, _, (_, OpenParen, _)] => {
            Wanted::Nothing
        }
        [.., (_, Colon, _)] => Wanted::Type { may_be_out: first.1 == Func },
        [.., (_, Arrow | Out | New, _)] | [.., (_, Ref | Reinterpret, _), (_, Less, _)] => {
            Wanted::Type { may_be_out: false }
        }
        [(_, Allocate, _), _, (_, OpenBracket, _)] => Wanted::Type { may_be_out: false },
        [(_, Allocate, _), .., (_, CloseBracket, _), (_, In, _)] => Wanted::Memory,
        _ if word(last) == "goto" => Wanted::Label,
        _ if word(last) == "new" => Wanted::Type { may_be_out: false },
        _ if call.is_some_and(|call| word(&call.callee) == "phi") => Wanted::Label,
        [(_, Func, _), name, ..] if call.is_some_and(|call| call.callee == *name && !call.is_in_index) => {
            Wanted::Nothing
        }
        [(_, If | Else, _), ..] if open_call(code).is_none() => Wanted::Jump,
        _ => Wanted::Value,
    }
}

fn candidates(document: &Document, start: u32, wanted: Wanted) -> Vec<Candidate> {
    let names = document.names();
    let visible = |namespace| names.visible(&document.source, start, namespace);
    let symbols = match wanted {
        Wanted::Statement | Wanted::Value => [visible(Namespace::Value), visible(Namespace::Function)].concat(),
        Wanted::Label => visible(Namespace::Label),
        _ => vec![],
    };
    let in_blocks = names.bodies[names.body_at(start)].is_in_block_form;
    let is_replaced = |brief: &Brief| {
        brief.kind == manual::Kind::BuiltIn && document.program.functions.iter().any(|it| *it.name == *brief.name)
    };
    let words = manual::briefs().iter().filter(|brief| suits(brief, wanted, in_blocks) && !is_replaced(brief));
    let plain = match wanted {
        Wanted::Memory => Memory::ALL.map(Memory::name).to_vec(),
        Wanted::Device => DEVICES.to_vec(),
        _ => vec![],
    };
    // In block form, the first assignment to a name defines it, even while it is being typed.
    let symbols = symbols.into_iter().filter(|&id| names.symbols[id].name.start != start).map(Candidate::Symbol);
    symbols.chain(words.map(Candidate::Word)).chain(plain.into_iter().map(Candidate::Plain)).collect()
}

fn suits(brief: &Brief, wanted: Wanted, in_blocks: bool) -> bool {
    let token = tokens(&brief.name).next().map_or(Name, |(token, _)| token);
    let suits_form = match token {
        Goto | Release => in_blocks,
        Loop(_) | While | Break | Continue | Produce | Consume | Attr => !in_blocks,
        _ => true,
    };
    match (wanted, brief.kind) {
        _ if brief.name == "phi" => wanted == Wanted::Value && in_blocks,
        (Wanted::Statement, manual::Kind::Statement) => suits_form,
        (Wanted::Jump, _) => matches!(token, Goto | Else | If) && suits_form,
        (Wanted::Value, manual::Kind::BuiltIn | manual::Kind::Type | manual::Kind::Keyword) => {
            !matches!(token, Out | In)
        }
        (Wanted::Type { may_be_out }, kind) => kind == manual::Kind::Type || may_be_out && token == Out,
        _ => false,
    }
}

fn item(document: &Document, candidate: &Candidate, label: String) -> Completion {
    let (kind, detail, meaning) = match *candidate {
        Candidate::Symbol(id) => {
            let symbol = &document.names().symbols[id];
            let declaration = || words::excerpt(document.text(symbol.declaration));
            let (kind, detail) = match symbol.kind {
                Kind::Function => (CompletionKind::Function, declaration()),
                Kind::Label => (CompletionKind::Label, String::new()),
                _ => (CompletionKind::Variable, document.detail(id).unwrap_or_else(declaration)),
            };
            (kind, detail, String::new())
        }
        Candidate::Word(brief) => {
            let kind = match brief.kind {
                manual::Kind::Type => CompletionKind::Type,
                manual::Kind::BuiltIn => CompletionKind::BuiltIn,
                _ => CompletionKind::Keyword,
            };
            (kind, brief.usage.clone(), brief.meaning.clone())
        }
        Candidate::Plain(_) => (CompletionKind::Keyword, String::new(), String::new()),
    };
    Completion { label, kind, detail, meaning }
}

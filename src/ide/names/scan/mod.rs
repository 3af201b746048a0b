//! Finds the definitions, with their scopes, and the uses. It takes any tokens at all, a statement at a time.

mod signature;

use super::{Body, BodyId, EVERYWHERE, Kind, Mention, Names, Namespace, Role, Symbol, SymbolId, TOP};
use crate::diagnostic::{Source, Span};
use crate::syntax::remains::loop_variable;
use crate::syntax::token::{Token::*, opening_label};
use crate::syntax::{Spanned, indentation};

/// What ends when a block does.
#[derive(Default)]
struct Open {
    scopes: Vec<SymbolId>,
    /// The function or the loop whose block it is.
    header: Option<SymbolId>,
    body: Option<BodyId>,
}

/// What shows a body's form: a label that comes first, or, where that has been lost, a later label and a jump.
#[derive(Clone, Copy, Default)]
struct Signs {
    has_code: bool,
    has_label: bool,
    has_jump: bool,
}

struct Scanner<'a> {
    source: &'a Source,
    names: Names,
    open: Vec<Open>,
    /// The bodies around the current statement, the innermost last.
    inside: Vec<(BodyId, Signs)>,
    /// The bytes that may still be read to find where blocks with no braces end. Nested ones read theirs again.
    patience: usize,
}

pub fn scan(source: &Source, tokens: &[Spanned]) -> Names {
    let names = Names { symbols: vec![], mentions: vec![], bodies: vec![Body { span: EVERYWHERE, ..Body::default() }] };
    let mut scanner =
        Scanner { source, names, open: vec![], inside: vec![(TOP, Signs::default())], patience: 8 * source.text.len() };
    let mut rest = tokens;
    while !rest.is_empty() {
        let length = rest.iter().position(|token| matches!(token.1, End | OpenBrace | CloseBrace));
        let (code, after) = rest.split_at(length.unwrap_or(rest.len()));
        scanner.statement(code, after);
        rest = after.get(1..).unwrap_or_default();
    }
    scanner.names.mentions.sort_by_key(|mention| mention.span.start);
    scanner.names
}

fn span_of(code: &[Spanned]) -> Span {
    Span::new(code[0].0, code[code.len() - 1].2)
}

/// Where the first of these tokens is that the text really has.
fn next_written(tokens: &[Spanned]) -> u32 {
    tokens.iter().find(|token| token.0 < token.2).map_or(u32::MAX, |token| token.0)
}

/// Each token's index, with the number of brackets around it. A bracket is outside itself.
fn depths(code: &[Spanned]) -> impl Iterator<Item = (usize, i32)> {
    code.iter().enumerate().scan(0, |depth, (at, token)| {
        *depth -= i32::from(matches!(token.1, CloseParen | CloseBracket));
        let own = *depth;
        *depth += i32::from(matches!(token.1, OpenParen | OpenBracket));
        Some((at, own))
    })
}

impl Scanner<'_> {
    fn body(&self) -> BodyId {
        self.inside[self.inside.len() - 1].0
    }

    fn mention(&mut self, word: Spanned, namespace: Namespace, role: Role) {
        let body = if namespace == Namespace::Function { TOP } else { self.body() };
        self.names.mentions.push(Mention { span: span_of(&[word]), namespace, role, symbol: None, body });
    }

    fn define(&mut self, kind: Kind, word: Spanned, declaration: Span) -> SymbolId {
        self.mention(word, kind.namespace(), Role::Write);
        let mention = self.names.mentions.last_mut().expect("it was just added");
        self.names.symbols.push(Symbol::new(kind, mention.span, declaration, mention.body));
        *mention.symbol.insert(self.names.symbols.len() - 1)
    }

    /// `after` is the rest of the tokens, from the one that ends this statement or opens its block.
    fn statement(&mut self, mut code: &[Spanned], after: &[Spanned]) {
        code = &code[..code.iter().rposition(|token| token.0 < token.2).map_or(0, |last| last + 1)];
        let start = code.first().map_or(0, |first| first.0);
        while self.inside.pop_if(|(body, _)| self.names.bodies[*body].span.end <= start).is_some() {}
        self.note_form(code);
        while let [label @ (_, Label, _), rest @ ..] = code {
            self.define(Kind::Label, *label, span_of(&[*label]));
            code = rest;
        }
        let opened = match code.first() {
            None => Open::default(),
            Some((_, Func, _)) => self.signature(code),
            Some((_, Loop(_), _)) => self.loop_header(code, self.past(code, after)),
            Some(_) => {
                self.simple(code, after);
                Open::default()
            }
        };
        match after.first() {
            Some((_, OpenBrace, _)) => return self.open.push(opened),
            _ if opened.header.is_none() && opened.body.is_none() => {}
            // A header with no brace is taken to cover the lines that are indented under it.
            _ => {
                let end = self.end_of_indented(code[0].0).max(span_of(code).end + 1);
                self.close(opened, end, span_of(code).end);
            }
        }
        if let Some(&(start, CloseBrace, end)) = after.first()
            && let Some(block) = self.open.pop()
        {
            // A block that lacks its brace goes on through the blank lines where more may be typed.
            self.close(block, if start < end { end } else { next_written(after) }, end);
        }
    }

    fn note_form(&mut self, code: &[Spanned]) {
        let (Some(first), Some((body, signs))) = (code.first(), self.inside.last_mut()) else { return };
        signs.has_label |= first.1 == Label;
        signs.has_jump |= code.iter().any(|token| token.1 == Goto);
        self.names.bodies[*body].is_in_block_form |= signs.has_label && (!signs.has_code || signs.has_jump);
        signs.has_code |= first.1 != Func;
    }

    fn close(&mut self, block: Open, scope_end: u32, extent_end: u32) {
        for symbol in block.scopes {
            self.names.symbols[symbol].scope.end = scope_end;
        }
        if let Some(header) = block.header {
            self.names.symbols[header].extent.end = extent_end;
        }
        if let Some(body) = block.body {
            self.names.bodies[body].span.end = scope_end;
        }
    }

    /// The first offset at which a cursor has left the statement.
    fn past(&self, code: &[Spanned], after: &[Spanned]) -> u32 {
        if let Some(&(_, _, end)) = after.first().filter(|ending| ending.0 < ending.2) {
            return end;
        }
        let end = span_of(code).end;
        let rest = &self.source.text[(end - self.source.base) as usize..];
        rest.find('\n').map_or(u32::MAX, |at| end + at as u32 + 1).min(next_written(after))
    }

    fn end_of_indented(&mut self, header: u32) -> u32 {
        let line = self.source.line_span(self.source.line_of(header));
        let (indent, mut end) = (indentation(self.source.slice(line)), line.end);
        for next in self.source.text[(line.end - self.source.base) as usize..].split('\n').skip(1) {
            self.patience = self.patience.saturating_sub(next.len() + 1);
            let has_left = indentation(next) <= indent && !next.trim().is_empty() && opening_label(next).is_none();
            if has_left || self.patience == 0 {
                break;
            }
            end += 1 + next.len() as u32;
        }
        end + 1
    }

    fn simple(&mut self, code: &[Spanned], after: &[Spanned]) {
        let (body, mut rest) = (self.body(), code);
        if let [target @ (_, Name, _), (_, Equals, _), value @ ..] = code {
            self.mention(*target, Namespace::Value, Role::Write);
            self.names.bodies[body].assignments.push((span_of(&[*target]), span_of(code)));
            rest = value;
        }
        for symbol in self.expressions(rest) {
            self.names.symbols[symbol].scope.start = self.past(code, after);
            self.names.bodies[body].declared.push(symbol);
            if let Some(block) = self.open.last_mut() {
                block.scopes.push(symbol);
            }
        }
    }

    fn loop_header(&mut self, code: &[Spanned], past: u32) -> Open {
        let Some(at) = loop_variable(&code[1..]).map(|at| at + 1) else {
            self.operands(&code[code.iter().position(|token| token.1 == OpenParen).unwrap_or(0)..]);
            return Open::default();
        };
        let (symbol, bounds) = (self.define(Kind::Loop, code[at], span_of(code)), &code[at + 1..]);
        // The bounds do not see the variable. The rest of a header in the style of C does.
        self.names.symbols[symbol].scope.start = match bounds.first() {
            Some((_, Equals, _)) => code[at].2,
            _ => depths(bounds).find(|&(_, depth)| depth < 0).map_or(past, |(close, _)| bounds[close].2),
        };
        self.operands(bounds);
        Open { scopes: vec![symbol], header: Some(symbol), body: None }
    }

    /// Expressions in a place where no name can be declared for later statements.
    fn operands(&mut self, code: &[Spanned]) {
        for symbol in self.expressions(code) {
            self.names.symbols[symbol].scope = Span::NONE;
        }
    }

    /// Notes each name, and gives each `let ... in` its scope. Returns the names that are declared with no `in`.
    fn expressions(&mut self, code: &[Spanned]) -> Vec<SymbolId> {
        // Each `let` whose value or body this is, with its depth and whether it has had its `in`.
        let mut lets: Vec<(SymbolId, i32, bool)> = Vec::new();
        let (mut declared, mut memory) = (Vec::new(), None);
        let token_at = |at: usize| code.get(at).map_or(End, |token| token.1);
        for (at, depth) in depths(code) {
            let (word, before) = (code[at], token_at(at.wrapping_sub(1)));
            let ends_body = matches!(word.1, Comma | If | In);
            while let Some((symbol, _, has_body)) = lets.pop_if(|it| it.1 > depth || it.1 == depth && it.2 && ends_body)
            {
                if has_body { self.names.symbols[symbol].scope.end = word.2 } else { declared.push(symbol) }
            }
            let rest = || span_of(&code[at - 1..]);
            match (before, word.1, token_at(at + 1)) {
                (_, In, _) if let Some((symbol, _, has_body)) = lets.last_mut().filter(|it| it.1 == depth) => {
                    let symbol = &mut self.names.symbols[*symbol];
                    (*has_body, symbol.scope.start) = (true, word.2);
                    (symbol.declaration.end, symbol.extent.end) = (code[at - 1].2, code[at - 1].2);
                }
                (_, In, _) => memory = Some(at + 1),
                (Let, Name, _) => lets.push((self.define(Kind::Let, word, rest()), depth, false)),
                (Var, Name, _) => declared.push(self.define(Kind::Var, word, rest())),
                (Allocate, Name, _) => declared.push(self.define(Kind::Allocation, word, rest())),
                (Goto, Name, _) | (_, Label, _) => self.mention(word, Namespace::Label, Role::Read),
                (Produce | Consume, Name, _) => self.mention(word, Namespace::Value, Role::Annotation),
                // A type, a memory, or the word `phi`.
                (Colon | Out, Name, _) => {}
                (_, Name, next) if memory == Some(at) || next == OpenParen && token_at(at + 2) == Label => {}
                (_, Name, OpenParen) => self.mention(word, Namespace::Function, Role::Read),
                (_, Name, _) => self.mention(word, Namespace::Value, Role::Read),
                _ => {}
            }
        }
        for (symbol, _, has_body) in lets {
            if has_body { self.names.symbols[symbol].scope.end = span_of(code).end + 1 } else { declared.push(symbol) }
        }
        declared
    }
}

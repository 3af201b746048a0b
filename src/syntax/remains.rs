//! What can be made out of a statement that did not parse: its kind, the names that it declares, and its blocks.

use super::Spanned;
use super::token::{Token, Token::*, spelled_type, tokens};
use super::tree::Block;
use crate::diagnostic::{Source, Span};
use crate::ir::{self, VarKind};
use crate::limits;

#[derive(Debug)]
pub struct Remains {
    pub opening: Opening,
    pub names: Vec<Declared>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Opening {
    Function,
    Loop,
    /// An `if`, an `else` or an annotation, whose blocks are just part of the code around them.
    Nested,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Declared {
    pub name: Span,
    pub ty: Option<ir::Type>,
    pub kind: VarKind,
}

impl Remains {
    /// `header` is the statement up to its first block.
    pub fn of(source: &Source, header: Span, blocks: Vec<Block>) -> Remains {
        let code = tokens(source.slice(header)).filter(|(token, _)| !matches!(token, Comment | Newline));
        let place = |(token, range): (Token, std::ops::Range<usize>)| {
            (header.start + range.start as u32, token, header.start + range.end as u32)
        };
        let code: Vec<Spanned> = code.map(place).collect();
        let declared = |word: &Spanned, ty, kind| {
            Vec::from_iter(is_name(word).then_some(Declared { name: Span::new(word.0, word.2), ty, kind }))
        };
        let (opening, names) = match &code[..] {
            [(_, keyword @ (Let | Var), _), name, rest @ ..] => {
                let kind = if *keyword == Let { VarKind::Let } else { VarKind::Mutable };
                (Opening::Other, declared(name, stated_type(source, rest).map(|stated| stated.0), kind))
            }
            [(_, Allocate, _), name, ..] => (Opening::Other, declared(name, None, VarKind::Buffer { rank: 1 })),
            [(_, Loop(_), _), rest @ ..] => match loop_variable(rest) {
                Some(at) => (Opening::Loop, declared(&rest[at], Some(ir::Type::INT32), VarKind::Loop)),
                None => (Opening::Loop, vec![]),
            },
            [(_, While, _), ..] => (Opening::Loop, vec![]),
            [(_, Func, _), rest @ ..] => (Opening::Function, parameters(source, rest)),
            [(_, If | Else | Produce | Consume | Attr, _), ..] => (Opening::Nested, vec![]),
            _ => (Opening::Other, vec![]),
        };
        Remains { opening, names, blocks }
    }
}

fn is_name(word: &Spanned) -> bool {
    word.1 == Name || word.1.is_contextual()
}

/// Which of the tokens after a loop's keyword is its variable. That is `i` in `(int i = 0` and in `i in range(n)` too.
pub fn loop_variable(header: &[Spanned]) -> Option<usize> {
    let mut at = if matches!(header, [(_, Less, _), _, (_, Greater, _), ..]) { 3 } else { 0 };
    at += usize::from(header.get(at)?.1 == OpenParen);
    let follows_type = matches!(header[at..], [(_, Name | Type(_) | Let | Var, _), (_, Name, _), (_, Equals, _), ..]);
    at += usize::from(follows_type);
    is_name(header.get(at)?).then_some(at)
}

/// The type in `: T`, and the tokens after it.
fn stated_type<'a>(source: &Source, code: &'a [Spanned]) -> Option<(ir::Type, &'a [Spanned])> {
    let ([(_, Colon, _), (_, Out, _), rest @ ..] | [(_, Colon, _), rest @ ..]) = code else { return None };
    let (mut rest, mut refs) = (rest, 0);
    while let [(_, Ref, _), (_, Less, _), element @ ..] = rest
        && refs < limits::REF_DEPTH - 1
    {
        (rest, refs) = (element, refs + 1);
    }
    let [(start, Type(scalar), end), rest @ ..] = rest else { return None };
    let ty = ir::Type { refs, ..spelled_type(*scalar, source.slice(Span::new(*start, *end))) };
    let closers = rest.iter().take_while(|it| matches!(it.1, Greater | Operator(ir::BinaryOp::Shr))).count();
    (refs == 0 || !ty.is_vector()).then_some((ty, &rest[closers..]))
}

/// Each name that a type follows, and then the other names in their extents, which are taken for size names.
fn parameters(source: &Source, code: &[Spanned]) -> Vec<Declared> {
    let (mut params, mut sizes) = (Vec::new(), Vec::new());
    for (at, word) in code.iter().enumerate().filter(|(_, word)| is_name(word)).take(limits::LIST_LENGTH) {
        let Some((ty, rest)) = stated_type(source, &code[at + 1..]) else { continue };
        let name = Span::new(word.0, word.2);
        let [(_, OpenBracket, _), rest @ ..] = rest else {
            params.push(Declared { name, ty: Some(ty), kind: VarKind::Param });
            continue;
        };
        let extents = &rest[..rest.iter().position(|it| matches!(it.1, CloseBracket | Colon)).unwrap_or(rest.len())];
        let rank = if extents.is_empty() { 0 } else { extents.split(|it| it.1 == Comma).count() as u16 };
        params.push(Declared { name, ty: (!ty.is_vector()).then(|| ty.reference()), kind: VarKind::Buffer { rank } });
        for extent in extents.split(|it| it.1 == Comma) {
            if let [(start, Name, end)] = *extent {
                sizes.push(Declared { name: Span::new(start, end), ty: Some(ir::Type::INT32), kind: VarKind::Param });
            }
        }
    }
    for size in sizes.into_iter().take(limits::LIST_LENGTH) {
        if params.iter().all(|param| source.slice(param.name) != source.slice(size.name)) {
            params.push(size);
        }
    }
    params
}

//! A function's name, its parameters and their size names, even where a comma or a bracket is missing.

use rustc_hash::FxHashSet;

use super::{Open, Scanner, Signs, depths, span_of};
use crate::diagnostic::Span;
use crate::ide::names::{Body, Kind};
use crate::syntax::Spanned;
use crate::syntax::token::Token::*;

impl Scanner<'_> {
    pub(super) fn signature(&mut self, code: &[Spanned]) -> Open {
        let name = code.get(1).filter(|name| name.1 == Name);
        let function = name.map(|&name| self.define(Kind::Function, name, span_of(code)));
        let body = self.names.bodies.len();
        self.names.bodies.push(Body { function, span: Span::new(code[0].0, u32::MAX), ..Body::default() });
        self.inside.push((body, Signs::default()));

        let list = &code[1 + usize::from(name.is_some())..];
        let list = &list[..list.iter().position(|token| token.1 == Arrow).unwrap_or(list.len())];
        let list = if let [list @ .., (_, CloseParen, _)] = list { list } else { list };
        let starts_parameter = |&(at, depth): &(usize, i32)| {
            let starts_item = depth == 1 && at > 0 && matches!(list[at - 1].1, OpenParen | Comma);
            list[at].1 == Name && (starts_item || list.get(at + 1).is_some_and(|next| next.1 == Colon))
        };
        let starts: Vec<usize> = depths(list).filter(starts_parameter).map(|(at, _)| at).collect();
        let source = self.source;
        let mut taken: FxHashSet<&str> = starts.iter().map(|&at| source.slice(span_of(&list[at..=at]))).collect();
        for (&start, &end) in starts.iter().zip(starts.iter().skip(1).chain([&list.len()])) {
            let param = if let [param @ .., (_, Comma, _)] = &list[start..end] { param } else { &list[start..end] };
            self.define(Kind::Parameter, param[0], span_of(param));
            let mut from = 1;
            for at in lone_extents(param) {
                if taken.insert(source.slice(span_of(&param[at..=at]))) {
                    self.operands(&param[from..at]);
                    self.define(Kind::Size, param[at], span_of(param));
                    from = at + 1;
                }
            }
            self.operands(&param[from..]);
        }
        Open { scopes: vec![], header: function, body: Some(body) }
    }
}

/// The indices of those of a parameter's extents that are just a name, perhaps in parentheses.
fn lone_extents(param: &[Spanned]) -> Vec<usize> {
    let Some(open) = param.iter().position(|token| matches!(token.1, OpenBracket | Equals)) else { return vec![] };
    let (mut found, mut start) = (Vec::new(), open + 1);
    let is_separator = |&(at, depth): &(usize, i32)| at > open && (depth < 1 || depth == 1 && param[at].1 == Comma);
    for (end, depth) in depths(param).filter(is_separator).chain([(param.len(), 0)]) {
        let mut extent = start..end;
        while let [(_, OpenParen, _), _, .., (_, CloseParen, _)] = param[extent.clone()] {
            extent = extent.start + 1..extent.end - 1;
        }
        if let (OpenBracket, [(_, Name, _)]) = (param[open].1, &param[extent.clone()]) {
            found.push(extent.start);
        }
        if depth < 1 {
            break;
        }
        start = end + 1;
    }
    found
}

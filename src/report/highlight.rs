//! Syntax colouring.

use std::fmt::Write;
use std::ops::Range;

use anstyle::AnsiColor;

use crate::syntax::token::{Literal, Token, tokens};

/// The tokens that have a colour: where each is, its class in a page, and its colour in a terminal.
pub fn coloured(code: &str) -> impl Iterator<Item = (Range<usize>, &'static str, AnsiColor)> {
    tokens(code).filter_map(|(token, range)| {
        let (class, colour) = match token {
            Token::Comment => ("comment", AnsiColor::BrightBlack),
            Token::Literal(Literal::String) => ("string", AnsiColor::Green),
            Token::Literal(_) => ("number", AnsiColor::Yellow),
            Token::Type(_) | Token::Ref => ("type", AnsiColor::Cyan),
            Token::Invalid => ("invalid", AnsiColor::Red),
            _ if token.is_reserved() || token.is_contextual() => ("keyword", AnsiColor::Magenta),
            _ => return None,
        };
        Some((range, class, colour))
    })
}

pub fn highlight(code: &str) -> String {
    let (mut text, mut position) = (String::new(), 0);
    for (range, _, colour) in coloured(code) {
        let style = colour.on_default();
        let _ = write!(text, "{}{style}{}{style:#}", &code[position..range.start], &code[range.clone()]);
        position = range.end;
    }
    text + &code[position..]
}

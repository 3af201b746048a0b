//! Syntax colouring.

use std::fmt::Write;
use std::ops::Range;

use anstyle::AnsiColor;

use crate::syntax::token::{Literal, Token, has_label_colon, opening_label, tokens};

/// The tokens that have a colour: where each is, and its colour.
fn coloured(code: &str) -> impl Iterator<Item = (Range<usize>, AnsiColor)> {
    let mut previous = Token::Newline;
    tokens(code).filter_map(move |(token, range)| {
        let (word, rest) = (&code[range.clone()], &code[range.end..]);
        let follows_goto = std::mem::replace(&mut previous, token) == Token::Goto;
        let colour = match token {
            _ if token.is_word(word) && (follows_goto || has_label_colon(rest)) => AnsiColor::Blue,
            _ if word == "phi" && rest.strip_prefix('(').and_then(opening_label).is_some() => AnsiColor::Magenta,
            Token::Comment => AnsiColor::BrightBlack,
            Token::Literal(Literal::String) => AnsiColor::Green,
            Token::Literal(_) => AnsiColor::Yellow,
            Token::Type(_) | Token::Ref => AnsiColor::Cyan,
            Token::Invalid => AnsiColor::Red,
            _ if token.is_reserved() || token.is_contextual() => AnsiColor::Magenta,
            _ => return None,
        };
        Some((range, colour))
    })
}

pub fn highlight(code: &str) -> String {
    let (mut text, mut position) = (String::new(), 0);
    for (range, colour) in coloured(code) {
        let style = colour.on_default();
        let _ = write!(text, "{}{style}{}{style:#}", &code[position..range.start], &code[range.clone()]);
        position = range.end;
    }
    text + &code[position..]
}

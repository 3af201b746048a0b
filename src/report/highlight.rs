//! Syntax colouring.

use std::fmt::Write;

use anstyle::AnsiColor;

use crate::syntax::token::{Literal, Token, tokens};

pub fn highlight(code: &str) -> String {
    let (mut text, mut position) = (String::new(), 0);
    for (token, range) in tokens(code) {
        let colour = match token {
            Token::Comment => AnsiColor::BrightBlack,
            Token::Literal(Literal::String) => AnsiColor::Green,
            Token::Literal(_) => AnsiColor::Yellow,
            Token::Type(_) | Token::Ref => AnsiColor::Cyan,
            Token::Invalid => AnsiColor::Red,
            _ if token.is_reserved() || token.is_contextual() => AnsiColor::Magenta,
            _ => continue,
        };
        let style = colour.on_default();
        let _ = write!(text, "{}{style}{}{style:#}", &code[position..range.start], &code[range.clone()]);
        position = range.end;
    }
    text + &code[position..]
}

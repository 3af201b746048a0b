//! Brackets and braces that do not pair up.

use super::token::{Token, tokens};
use crate::diagnostic::{Code, Diagnostic, Source, Span};

/// How far into `text` the last of `open` brackets is closed, if that happens before a brace or the end.
pub fn end_of_brackets(text: &str, mut open: usize) -> Option<usize> {
    for (token, range) in tokens(text) {
        match token {
            Token::OpenParen | Token::OpenBracket => open += 1,
            Token::CloseParen | Token::CloseBracket if open == 1 => return Some(range.end),
            Token::CloseParen | Token::CloseBracket => open -= 1,
            Token::OpenBrace | Token::CloseBrace => return None,
            _ => {}
        }
    }
    None
}

pub fn bracket(source: &Source, open: Span, statement_end: u32) -> Diagnostic {
    let (opener, closer) = if source.slice(open) == "(" { ("(", ")") } else { ("[", "]") };
    Diagnostic::error(Code::Unclosed, format!("this `{opener}` is never closed"))
        .label(open, "opened here")
        .label(Span::new(statement_end, statement_end), format!("expected `{closer}` by here"))
        .fix(Span::new(statement_end, statement_end), closer)
}

pub fn stray_brace(span: Span) -> Diagnostic {
    Diagnostic::error(Code::Unclosed, "this `}` closes nothing").label(span, "no block is open here")
}

/// Blames the `{` whose `}` is missing. That is the first one closed by a `}` to the left of its own line, if any is.
pub fn brace(source: &Source, end: u32) -> Diagnostic {
    let mut open = Vec::new();
    let mut suspect = None;
    let (mut line_start, mut indentation) = (0, None);
    for (token, range) in tokens(&source.text) {
        let indent = *indentation.get_or_insert(range.start - line_start);
        match token {
            Token::Newline => (line_start, indentation) = (range.end, None),
            Token::OpenBrace => open.push((source.span(range), indent)),
            Token::CloseBrace => suspect = suspect.or(open.pop().filter(|opener| opener.1 > indent)),
            _ => {}
        }
    }
    match suspect {
        Some((opener, _)) => block_by_indentation(opener),
        None => {
            let opener = open.pop().map_or(Span::NONE, |opener| opener.0);
            block(opener).label(Span::new(end, end), "the input ends here")
        }
    }
}

fn block(opener: Span) -> Diagnostic {
    Diagnostic::error(Code::Unclosed, "this block is never closed").label(opener, "this `{` has no `}`")
}

pub fn block_by_indentation(opener: Span) -> Diagnostic {
    block(opener).note("the indentation suggests this block; add a `}` where it should end")
}

/// Whether someone typing `text` has more to type: something is still open, or the last line carries on.
pub fn is_incomplete(text: &str) -> bool {
    let (mut open, mut last) = (Vec::new(), Token::End);
    let mut awaits_block = false;
    for (token, range) in tokens(text) {
        match token {
            Token::OpenParen | Token::OpenBracket | Token::OpenBrace => open.push(token),
            Token::CloseParen | Token::CloseBracket | Token::CloseBrace if open.is_empty() => return false,
            Token::CloseParen | Token::CloseBracket | Token::CloseBrace => close(&mut open, token),
            Token::Invalid if text[range].starts_with("/*") => return true,
            Token::Comment | Token::Newline => continue,
            _ => {}
        }
        match token {
            Token::OpenBrace if open.len() == 1 => awaits_block = false,
            // A statement within brackets is complete when those close.
            _ if !open.is_empty() => {}
            Token::Func | Token::Loop(_) | Token::While | Token::Else | Token::Predicate => awaits_block = true,
            Token::If => awaits_block |= last == Token::End,
            Token::Colon | Token::Equals | Token::Goto => awaits_block = false,
            _ => {}
        }
        last = token;
    }
    let is_increment = text.trim_end().ends_with("++") || text.trim_end().ends_with("--");
    // A blank line hands in what there is, so that a mistake is reported and not waited on.
    !open.is_empty() || (awaits_block || last.continues_line() && !is_increment) && !text.ends_with('\n')
}

/// Whether `closer` fits the outer of two open brackets and not the inner, as in `f(a[1)`.
pub fn closes_outer(outer: Token, inner: Token, closer: Token) -> bool {
    use Token::*;
    matches!((outer, inner, closer), (OpenParen, OpenBracket, CloseParen) | (OpenBracket, OpenParen, CloseBracket))
}

/// A bracket that `closer` skips is closed too: more input cannot mend that, so it is not waited for.
fn close(open: &mut Vec<Token>, closer: Token) {
    let kept = match open[..] {
        _ if closer == Token::CloseBrace => open.iter().rposition(|&opener| opener == Token::OpenBrace).unwrap_or(0),
        [.., Token::OpenBrace] => open.len(),
        [.., outer, inner] if closes_outer(outer, inner, closer) => open.len() - 2,
        _ => open.len() - 1,
    };
    open.truncate(kept);
}

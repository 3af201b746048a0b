//! The examples as they would be while a line of them is typed. The rest of the text must be understood as before.

use super::{hir_examples, step};
use crate::diagnostic::{Diagnostic, Span};
use crate::ide::Document;
use crate::syntax::Spanned;
use crate::syntax::token::{Token, tokens};

/// For each name outside the line, its line and that of its definition.
fn meanings(document: &Document, line: u32) -> Vec<(u32, Option<u32>)> {
    let names = document.names();
    let defined = |symbol: usize| document.line_number(names.symbols[symbol].name);
    let all = names.mentions.iter().map(|it| (document.line_number(it.span), it.symbol.map(defined)));
    all.filter(|meaning| meaning.0 != line).collect()
}

/// Calls `check` with each example that has lost the rest of a line, once that line's names have been typed.
fn each_unfinished_line(mut check: impl FnMut(&Document, &Document, u32) -> Option<String>) {
    let (mut failures, mut tried) = (Vec::new(), 0);
    for (name, text) in hir_examples() {
        let whole = Document::new(&name, &text);
        let cuts = tokens(&text).filter(|(token, _)| !matches!(token, Token::Newline | Token::Comment));
        for (_, range) in cuts.step_by(step(11)) {
            let (at, end) = (range.start, range.start + text[range.start..].find('\n').unwrap());
            let lost = whole.source.span(at..end);
            let is_lost = |name: Span| (lost.start..lost.end).contains(&name.start);
            let opens_and_closes = text[at..end].contains('{') && text[at..end].contains('}');
            if whole.names().symbols.iter().any(|symbol| is_lost(symbol.name)) || opens_and_closes {
                continue;
            }
            let unfinished = format!("{}{}", &text[..at], &text[end..]);
            let document = Document::new(&name, &unfinished);
            // What is left may be a program of its own, in which a type or a path is another.
            if crate::syntax::parse(&document.source).is_ok() {
                continue;
            }
            tried += 1;
            let line = whole.line_number(lost);
            let typed = unfinished.lines().nth(line as usize - 1).unwrap_or_default();
            failures.extend(check(&whole, &document, line).map(|found| format!("{name}:{line}: `{typed}`: {found}")));
        }
    }
    assert!(failures.is_empty() && tried > 200, "{} of {tried}:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn an_unfinished_line_leaves_the_other_names_their_meanings() {
    each_unfinished_line(|whole, document, line| {
        let (before, after) = (meanings(whole, line), meanings(document, line));
        (before != after).then(|| format!("{:?}", before.iter().zip(&after).find(|(old, new)| old != new)))
    });
}

#[test]
fn an_unfinished_line_gives_no_later_statement_an_error() {
    each_unfinished_line(|whole, document, line| {
        // A statement may go on over several lines, and a missing `}` is blamed on its `{`.
        let is_boundary = |token: &&Spanned| matches!(token.1, Token::End | Token::OpenBrace);
        let mut ends = whole.tokens().iter().filter(is_boundary).map(|token| whole.position(token.0).line + 1);
        let last = ends.find(|&end| end >= line).unwrap_or(line);
        let is_echo = |error: &&Diagnostic| match document.line_number(error.span()) {
            at if at < line => error.code.is_some_and(|code| code as u32 > 100),
            // A `}` whose whole header has gone really does close nothing.
            at => at > last && document.text(error.span()) != "}",
        };
        document.errors.iter().find(is_echo).map(|error| format!("{}: {error}", document.line_number(error.span())))
    });
}

//! Turns the parser's errors into words.

use super::habits::{self, names};
use super::token::{Literal, Token};
use super::tree::ParseError;
use crate::diagnostic::{Code, Diagnostic, Source, Span, words};
use crate::limits;

pub fn too_deep(what: &str, limit: usize, span: Span) -> Diagnostic {
    let message = format!("{what} are nested more deeply than the limit of {limit}");
    Diagnostic::error(Code::Limit, message).label(span, "too deep from here on")
}

pub fn place(source: &Source, error: &ParseError) -> Span {
    let span = match *error {
        ParseError::UnrecognizedToken { token: (start, _, end), .. }
        | ParseError::ExtraToken { token: (start, _, end) } => Span::new(start, end),
        ParseError::UnrecognizedEof { location, .. } | ParseError::InvalidToken { location } => {
            Span::new(location, location)
        }
        ParseError::User { error } => match error {},
    };
    // Before its first token, the parser is at offset 0.
    Span::new(span.start.max(source.base), span.end.max(source.base))
}

pub fn describe(source: &Source, error: ParseError) -> Diagnostic {
    let span = place(source, &error);
    let (token, expected) = match error {
        ParseError::UnrecognizedToken { token, expected } => (token.1, expected),
        ParseError::ExtraToken { token } => (token.1, vec![]),
        ParseError::UnrecognizedEof { expected, .. } => (Token::End, expected),
        ParseError::InvalidToken { .. } => (Token::End, vec![]),
    };
    let text = source.slice(span);
    let is_typographic = token == Token::Invalid && !text.starts_with(|c: char| c.is_ascii_graphic());
    if !is_typographic && let Some(error) = habits::recognise(source, span) {
        return error;
    }
    if token == Token::Invalid && text != ";" {
        return with_plain_spelling(invalid_text(text, span), source, span);
    }

    let expects = |terminal: &str| expected.iter().any(|name| name.trim_matches('"') == terminal);
    let found = match token {
        _ if text.trim().is_empty() => "the end of the line".into(),
        Token::Literal(Literal::String) => "a string".into(),
        _ => format!("`{}`", words::excerpt(text)),
    };
    let wanted = in_words(&expected, expects);
    let error = Diagnostic::error(Code::Syntax, format!("expected {wanted}, found {found}"));
    let is_reserved =
        token.is_reserved() || matches!(token, Token::Literal(_)) && text.starts_with(char::is_alphabetic);
    let help = if token == Token::Else {
        Some("an `else` must follow the `}` of an `if`".into())
    } else if is_reserved && expects("name") && !expects("literal") {
        Some(format!("`{text}` is a reserved word; choose another name"))
    } else if token.is_binary_operator() && expects("allocate") {
        Some(format!("to continue the line above, end that line with the `{text}`"))
    } else if token == Token::Let && expects("literal") {
        Some("as an operand, `let ... in ...` needs parentheses".into())
    } else if token == Token::Name && expects("type") && !expects("literal") {
        return error.label(span, format!("expected {wanted}")).advise(Some(names::type_suggestion(text, span)));
    } else if expects("{") && !expects("literal") {
        Some("a body always has braces, even when it is one statement".into())
    } else if expects("end") && expects("operator") && matches!(token, Token::Name | Token::Literal(_) | Token::Let) {
        Some("put an operator between two values, and a newline or `;` between two statements".into())
    } else {
        None
    };
    error.label(span, format!("expected {wanted}")).maybe_help(help)
}

/// What the parser could have taken, with the many ways to start an expression or a statement summed up.
fn in_words(expected: &[String], expects: impl Fn(&str) -> bool) -> String {
    if expects("allocate") {
        return "a statement".into();
    }
    let (operand, operator) = (expects("literal"), expects("operator"));
    let word = |terminal: &String| {
        Some(match terminal.trim_matches('"') {
            "literal" => "an expression".into(),
            "name" | "type" | "ref" | "let" | "new" | "reinterpret" | "prefix" | "(" | "-" if operand => return None,
            "operator" => "an operator".into(),
            "-" | "*" | "<" | ">" | "[" | "(" | "in" | "if" | "=" if operator => return None,
            "ref" | "out" | "label" => return None,
            "goto" if expects("{") => return None,
            "}" if expects("end") => return None,
            "name" => "a name".into(),
            "type" => "a type".into(),
            "end" => "the end of the statement".into(),
            symbol => format!("`{symbol}`"),
        })
    };
    let choices: Vec<String> = expected.iter().filter_map(word).collect();
    if choices.is_empty() { "something else".into() } else { words::list(choices, "or") }
}

/// Adds the edit for a character that has a plain spelling. An opening quote is put right with its partner.
fn with_plain_spelling(error: Diagnostic, source: &Source, span: Span) -> Diagnostic {
    let plain = |c: char| if c == '\'' { Some("\"".into()) } else { words::plain_spelling(c) };
    let Some(spelling) = source.slice(span).chars().next().and_then(plain) else { return error };
    if spelling != "\"" {
        return error.fix(span, spelling);
    }
    let rest = source.slice(Span::new(span.end, source.line_span(source.line_of(span.start)).end.max(span.end)));
    match rest.char_indices().find(|&(_, c)| c == '"' || plain(c).is_some_and(|it| it == spelling)) {
        Some((at, quote)) => {
            let whole = Span::new(span.start, span.end + (at + quote.len_utf8()) as u32);
            error.fix(whole, format!("\"{}\"", &rest[..at]))
        }
        None => error,
    }
}

fn invalid_text(text: &str, span: Span) -> Diagnostic {
    let first = text.chars().next().unwrap_or(' ');
    let shown = words::excerpt(text);
    match first {
        '"' => {
            Diagnostic::error(Code::Unclosed, "this string is never closed").label(span, "it needs a `\"` on this line")
        }
        '/' => {
            let opener = Span::new(span.start, span.start + 2);
            Diagnostic::error(Code::Unclosed, "this comment is never closed").label(opener, "this `/*` has no `*/`")
        }
        '0'..='9' => Diagnostic::error(Code::BadLiteral, format!("`{shown}` is not a number"))
            .label(span, "not a number")
            .help("numbers look like `42`, `0x2a`, `1.5`, `1.5f` and `(uint8)200`; a product needs its `*`"),
        'a'..='z' => Diagnostic::error(Code::Limit, format!("there is no type `{shown}`"))
            .label(span, format!("a vector has from 2 lanes to the limit of {}", limits::LANES)),
        _ => {
            let help = match first {
                '.' => Some("a number starts with a digit, as in `0.5`".into()),
                '\\' => Some("a line continues by itself inside brackets or after an operator".into()),
                '\0' => Some("this may be UTF-16 with no byte-order mark; save the file as UTF-8".into()),
                '\'' => Some("type `\"` instead".into()),
                _ => words::plain_spelling(first).map(|plain| format!("type `{plain}` instead")),
            };
            let shown = if first.is_control() { first.escape_unicode().to_string() } else { first.to_string() };
            Diagnostic::error(Code::StrayCharacter, format!("the character `{shown}` is not part of the language"))
                .label(span, format!("this is U+{:04X}", u32::from(first)))
                .maybe_help(help)
        }
    }
}

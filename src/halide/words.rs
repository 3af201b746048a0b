//! Splits a dump into the tokens of .hir, and joins again the names that .hir would not take for one word.

use rustc_hash::FxHashSet;

use super::{Lowered, malformed};
use crate::diagnostic::{Code, Diagnostic, Source, Span, words::grouped};
use crate::ir::Scalar;
use crate::limits;
use crate::syntax::Spanned;
use crate::syntax::token::{Token::*, tokens};

pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.' | '$')
}

/// The digits and the type of a literal such as `3_u8`.
pub fn suffixed(word: &str) -> Option<(&str, Scalar)> {
    let (digits, suffix) = word.split_once('_').filter(|(digits, _)| digits.parse::<u64>().is_ok())?;
    let kind = if suffix.starts_with('u') { "uint" } else { "int" };
    Some((digits, Scalar::named(&format!("{kind}{}", suffix.strip_prefix(['u', 'i'])?))?))
}

pub fn lex(source: &Source) -> Lowered<Vec<Spanned>> {
    let text = |token: &Spanned| source.slice(Span::new(token.0, token.2));
    let is_part = |token: &Spanned| text(token).chars().all(is_name_character);
    let mut all: Vec<Spanned> = Vec::new();
    for (token, range) in tokens(&source.text).filter(|(token, _)| *token != Comment) {
        let span = source.span(range);
        if all.len() == limits::DUMP_TOKENS {
            let message = format!("the dump has more tokens than the limit of {}", grouped(limits::DUMP_TOKENS as u64));
            return Err(Diagnostic::error(Code::Limit, message).label(span, "too long from here on"));
        }
        let next = (span.start, token, span.end);
        let touches = |last: &Spanned| last.2 == next.0 && is_part(&next);
        match all[..] {
            // `7up.s0.x` and `.thread_id_x`
            [.., ref mut last] if touches(last) && (last.1 == Name || is_part(last)) => *last = (last.0, Name, next.2),
            // `space::pipeline`
            [.., (start, Name, end), (colons, Colon, _), last @ (_, Colon, _)] if end == colons && touches(&last) => {
                all.truncate(all.len() - 3);
                all.push((start, Name, next.2));
            }
            _ if token == Invalid && is_part(&next) && suffixed(text(&next)).is_none() => {
                all.push((next.0, Name, next.2));
            }
            _ => all.push(next),
        }
    }
    if let Some(dots) = all.iter().find(|token| token.1 == Name && text(token).bytes().all(|byte| byte == b'.')) {
        let error = malformed(Span::new(dots.0, dots.2), "part of the text has been left out");
        return Err(error.help("put back what the dots stand for, or delete their line"));
    }
    free_clashing_names(source, &mut all);
    Ok(all)
}

/// `inf`, `true` and their kind are names throughout a dump that declares them.
fn free_clashing_names(source: &Source, all: &mut [Spanned]) {
    let text = |token: &Spanned| source.slice(Span::new(token.0, token.2));
    let may_clash = |token: &Spanned| match token.1 {
        Literal(_) => text(token).starts_with(char::is_alphabetic),
        _ => text(token) == "bool",
    };
    let mut declared = FxHashSet::default();
    for line in all.split(|token| token.1 == Newline) {
        let is_signature = matches!(line, [_, (_, Func, _), ..]);
        for (position, token) in line.iter().enumerate().filter(|(_, token)| may_clash(token)) {
            let is_bound = matches!(line[..position], [.., (_, Let | Allocate | Produce, _)]);
            let states_type = matches!(line[..position], [.., (_, Type(_), _), (_, CloseParen, _)]);
            let is_buffer = matches!(line[position + 1..], [(_, OpenBracket | OpenParen, _), ..]);
            if is_signature || is_bound || states_type || is_buffer {
                declared.insert(text(token));
            }
        }
    }
    for token in all.iter_mut().filter(|token| declared.contains(text(token))) {
        token.1 = Name;
    }
}

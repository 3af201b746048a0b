//! Parses a text that is being typed, and keeps the tree whatever is wrong with it.

use std::cell::Cell;

use super::builder::Builder;
use super::mends::Mends;
use super::stream::Stream;
use super::token::Token;
use super::tree::{ParseError, Tree};
use super::{Spanned, errors, one_a_line, recovering};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::limits;

pub struct Recovered {
    /// A statement that did not parse is `Broken`.
    pub tree: Tree,
    /// What the parser was given. A token that the text does not have is empty.
    pub tokens: Vec<Spanned>,
    pub errors: Vec<Diagnostic>,
    /// Whether the tokens stop short of the text's end, at a limit or at a comment that is never closed.
    pub is_cut_short: bool,
}

/// The errors are those of [`super::parse`], but for fewer echoes: an unfinished line does not pass its error to the next.
pub fn recover(source: &Source) -> Recovered {
    let plain = attempt(source, Mends::default());
    if plain.errors.is_empty() {
        return plain;
    }
    let mut mends = Mends::of(source, &plain.tree.skipped);
    if mends.is_empty() {
        return plain;
    }
    let unclosed = std::mem::take(&mut mends.unclosed);
    let mut mended = attempt(source, mends);
    mended.errors.extend(unclosed);
    let errors = if mended.errors.is_empty() { plain.errors } else { one_a_line(source, mended.errors, vec![]) };
    Recovered { errors, ..mended }
}

/// The tree of tokens that another reader has prepared.
pub fn recover_tokens(source: &Source, tokens: &[Spanned]) -> Tree {
    build(source, tokens, vec![]).map(|built| built.0).unwrap_or_default()
}

fn attempt(source: &Source, mends: Mends) -> Recovered {
    let mut stream = Stream::mending(source, mends);
    let tokens: Vec<Spanned> = stream.by_ref().collect();
    let (tree, mut errors) = match build(source, &tokens, stream.comments) {
        Ok(built) => built,
        Err(too_large) => {
            return Recovered { tree: Tree::default(), tokens: vec![], errors: vec![too_large], is_cut_short: true };
        }
    };
    let last = tokens.last().map_or(0, |last| last.2);
    errors.retain(|error| !stream.gave_up || errors::place(source, error).start < last);
    errors.truncate(limits::ERRORS * 4);
    let written = tokens.iter().rfind(|token| token.0 < token.2);
    let ends_in_comment = written.is_some_and(|&(start, _, end)| source.slice(Span::new(start, end)).starts_with("/*"));
    let is_cut_short = stream.gave_up || ends_in_comment;
    Recovered { tree, tokens, errors: one_a_line(source, stream.errors, errors), is_cut_short }
}

/// The parser recovers within a block only at its `}`. So where the tokens end early, each open block is given one.
fn build(source: &Source, tokens: &[Spanned], comments: Vec<Span>) -> Result<(Tree, Vec<ParseError>), Diagnostic> {
    let error_count = Cell::new(0);
    let mut builder = Builder::new(source, &error_count);
    let (mut rest, mut open, mut end) = (tokens.iter(), 0usize, source.base);
    let balanced = std::iter::from_fn(|| {
        let Some(&(start, token, until)) = rest.next().filter(|_| error_count.get() <= limits::RECOVERIES) else {
            open = open.checked_sub(1)?;
            return Some((end, Token::CloseBrace, end));
        };
        end = until;
        match token {
            Token::OpenBrace => open += 1,
            Token::CloseBrace if open == 0 => return Some((start, Token::End, until)),
            Token::CloseBrace => open -= 1,
            _ => {}
        }
        Some((start, token, until))
    });
    let result = recovering::FileParser::new().parse(&mut builder, balanced);
    let (mut tree, mut errors) = builder.finish(comments)?;
    if let Err(error) = result {
        errors.push(error);
        tree.statements.clear();
    }
    Ok((tree, errors))
}

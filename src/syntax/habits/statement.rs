//! The tokens of a statement that did not parse.

use std::ops::Range;

use crate::diagnostic::{Source, Span, words};
use crate::syntax::token::{Token, tokens};

/// No habit takes more tokens than this to show itself.
const LONGEST: usize = 200;

pub struct Statement<'a> {
    line: &'a str,
    line_start: u32,
    tokens: Vec<(Token, Range<usize>)>,
    /// The index of the token that the parser stopped at. It is `len()` if that was the end of the statement.
    pub error: usize,
    /// Whether a `{` follows it on its line.
    pub has_block: bool,
}

impl<'a> Statement<'a> {
    /// The statement that holds `at`, as far as it lies on that line, without its block.
    pub fn around(source: &'a Source, at: Span) -> Option<Self> {
        let line_span = source.line_span(source.line_of(at.start));
        let line = source.slice(line_span);
        let offset = (at.start - line_span.start) as usize;
        let (mut kept, mut depth, mut has_block) = (Vec::new(), 0, false);
        for (token, range) in tokens(line) {
            match token {
                Token::Comment | Token::Newline => continue,
                Token::OpenParen => depth += 1,
                Token::CloseParen => depth -= 1,
                _ => {}
            }
            match token {
                Token::OpenBrace | Token::CloseBrace | Token::End if depth <= 0 && range.start >= offset => {
                    has_block = token == Token::OpenBrace;
                    break;
                }
                Token::OpenBrace | Token::CloseBrace | Token::End if depth <= 0 => kept.clear(),
                _ => kept.push((token, range)),
            }
        }
        let error = kept.partition_point(|(_, range)| range.start < offset);
        (kept.len() <= LONGEST).then_some(Statement {
            line,
            line_start: line_span.start,
            tokens: kept,
            error,
            has_block,
        })
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// `Token::End` past the last one.
    pub fn token(&self, index: usize) -> Token {
        self.tokens.get(index).map_or(Token::End, |(token, _)| *token)
    }

    /// Empty past the last one.
    pub fn word(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |(_, range)| &self.line[range.clone()])
    }

    pub fn words(&self, indices: Range<usize>) -> Vec<&'a str> {
        indices.map(|index| self.word(index)).collect()
    }

    pub fn find(&self, word: &str, from: usize) -> Option<usize> {
        (from..self.len()).find(|&index| self.word(index) == word)
    }

    /// The index of the bracket that closes the one at `open`.
    pub fn closer(&self, open: usize) -> Option<usize> {
        let mut depth = 0;
        (open..self.len()).find(|&index| {
            depth += self.depth_change(index);
            depth == 0
        })
    }

    fn depth_change(&self, index: usize) -> i32 {
        match self.token(index) {
            Token::OpenParen | Token::OpenBracket => 1,
            Token::CloseParen | Token::CloseBracket => -1,
            _ => 0,
        }
    }

    /// Whether each bracket that it opens is closed on this line.
    pub fn is_balanced(&self) -> bool {
        (0..self.len()).map(|index| self.depth_change(index)).sum::<i32>() == 0
    }

    /// The indices of the tokens that are outside any brackets opened in this range.
    pub fn outermost(&self, indices: Range<usize>) -> impl Iterator<Item = usize> {
        let mut depth = 0;
        indices.filter(move |&index| {
            depth += self.depth_change(index);
            depth == 0
        })
    }

    /// Where these tokens are, if there are any.
    pub fn span(&self, indices: Range<usize>) -> Option<Span> {
        let tokens = self.tokens.get(indices)?;
        Some(Span::new(self.line_start + tokens.first()?.1.start as u32, self.line_start + tokens.last()?.1.end as u32))
    }

    /// These tokens as they were typed, if there are any.
    pub fn text(&self, indices: Range<usize>) -> Option<String> {
        let tokens = self.tokens.get(indices)?;
        Some(words::excerpt(&self.line[tokens.first()?.1.start..tokens.last()?.1.end]))
    }

    /// The same, in parentheses if it could otherwise regroup next to an operator.
    pub fn operand(&self, indices: Range<usize>) -> Option<String> {
        let text = self.text(indices.clone())?;
        let is_compound = self.outermost(indices).skip(1).any(|index| self.token(index).is_binary_operator());
        Some(if is_compound { format!("({text})") } else { text })
    }
}

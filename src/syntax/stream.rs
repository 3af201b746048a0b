//! The filter between the lexer and the parser.
//!
//! It decides which newlines end a statement and which words are keywords or labels, sets comments aside, and splits
//! the `>>` of `ref<ref<T>>`. It also hands the parser balanced braces, so that one missing brace is one error.

use logos::{Lexer, Logos};

use super::errors::too_deep;
use super::mends::Mends;
use super::token::{self, Token};
use super::unclosed;
use crate::diagnostic::{Code, Diagnostic, Source, Span};
use crate::ir::BinaryOp;
use crate::limits;

const SHORT_SEARCH: usize = 400;

/// A token between its two offsets, as the parser takes it.
pub type Spanned = (u32, Token, u32);

pub struct Stream<'a> {
    source: &'a Source,
    lexer: Lexer<'a, Token>,
    peeked: Option<Spanned>,
    /// The last two tokens handed out, the latest first.
    previous: [Token; 2],
    previous_end: u32,
    /// The `(` and `[` that are open in this statement.
    brackets: Vec<(Token, Span)>,
    /// The open brackets are known to be closed by this offset.
    closed_by: u32,
    braces: usize,
    /// The `<` of types that are open.
    angles: usize,
    needs_brace: bool,
    in_signature: bool,
    in_predicate: bool,
    after_predicate: bool,
    /// Prefix operators in a row, each of which waits on the parser's stack.
    prefixes: usize,
    mends: Mends,
    most_errors: usize,
    pub comments: Vec<Span>,
    pub errors: Vec<Diagnostic>,
    /// Whether the stream ended early, so that what the parser says of its end is no news.
    pub gave_up: bool,
}

impl<'a> Stream<'a> {
    pub fn new(source: &'a Source) -> Self {
        Stream {
            source,
            lexer: Token::lexer(&source.text),
            peeked: None,
            previous: [Token::End; 2],
            previous_end: source.base,
            brackets: vec![],
            closed_by: 0,
            braces: 0,
            angles: 0,
            needs_brace: false,
            in_signature: false,
            in_predicate: false,
            after_predicate: false,
            prefixes: 0,
            mends: Mends::default(),
            most_errors: limits::ERRORS,
            comments: vec![],
            errors: vec![],
            gave_up: false,
        }
    }

    /// A stream for a text that is being typed, which reads it as if it had been mended.
    pub fn mending(source: &'a Source, mends: Mends) -> Self {
        Stream { mends, most_errors: limits::RECOVERIES, ..Stream::new(source) }
    }

    #[inline(always)]
    fn take_raw(&mut self) -> Option<Spanned> {
        if self.peeked.is_some() {
            return self.peeked.take();
        }
        loop {
            let token = self.lexer.next()?.unwrap_or(Token::Invalid);
            let span = self.source.span(self.lexer.span());
            if token != Token::Comment {
                return Some((span.start, token, span.end));
            }
            self.comments.push(span);
        }
    }

    fn peek(&mut self) -> Option<Token> {
        self.peeked = self.take_raw();
        self.peeked.map(|spanned| spanned.1)
    }

    fn peek_past_newlines(&mut self) -> Option<Token> {
        while self.peek() == Some(Token::Newline) {
            self.peeked = None;
        }
        self.peek()
    }

    fn at_statement_start(&self) -> bool {
        matches!(self.previous[0], Token::End | Token::OpenBrace)
            || self.previous[0] == Token::Label && self.brackets.is_empty()
    }

    fn is_word(&self, (start, token, end): Spanned) -> bool {
        token.is_word(self.source.slice(Span::new(start, end)))
    }

    #[inline(always)]
    fn text_from(&self, offset: u32) -> &'a str {
        &self.source.text[(offset - self.source.base) as usize..]
    }

    #[inline(always)]
    fn has_colon_at(&self, offset: u32) -> bool {
        token::after_colon(self.text_from(offset)).is_some()
    }

    /// Whether a token is the label of a block, or of a phi's operand.
    #[inline(always)]
    fn is_label(&self, word: Spanned) -> bool {
        let starts_item = matches!(self.previous[0], Token::OpenParen | Token::Comma) && !self.in_signature;
        if !starts_item && !self.at_statement_start() {
            return false;
        }
        self.has_colon_at(word.2)
            && self.is_word(word)
            && (starts_item || token::has_label_colon(self.text_from(word.2)))
    }

    fn newline_ends_statement(&mut self, at: u32) -> bool {
        if !self.brackets.is_empty() {
            return !self.mends.joins.contains(&at) && !self.brackets_close_after(at);
        }
        if self.at_statement_start() {
            return false;
        }
        if self.previous[0].continues_line() || self.after_predicate {
            return self.mends.ends.contains(&at);
        }
        let carries_on = self.needs_brace
            && match self.peek_past_newlines() {
                Some(Token::OpenBrace | Token::Arrow) => true,
                // The parts of a branch may have a line each. `else:` and `goto:` are labels.
                Some(Token::Else | Token::Goto) if self.peeked.is_some_and(|it| self.has_colon_at(it.2)) => false,
                Some(Token::Else) => self.previous[1] == Token::Goto,
                Some(Token::Goto) => matches!(self.previous[0], Token::CloseParen | Token::Else),
                next => next == Some(Token::If) && self.previous[0] == Token::Else,
            };
        !carries_on
    }

    /// Looks ahead for the ends of the open brackets. Without them, the rest of the file would be one statement.
    fn brackets_close_after(&mut self, at: u32) -> bool {
        if at >= self.closed_by {
            let rest = self.text_from(at);
            // Each search that fails may read all the rest, so after many errors they are kept short.
            let reach = if self.errors.len() > limits::ERRORS { SHORT_SEARCH } else { rest.len() };
            match unclosed::end_of_brackets(&rest[..rest.floor_char_boundary(reach)], self.brackets.len()) {
                Some(length) => self.closed_by = at + length as u32,
                None => self.report_open_bracket(),
            }
        }
        at < self.closed_by
    }

    fn report_open_bracket(&mut self) {
        if let Some(&(_, open)) = self.brackets.last() {
            self.report(unclosed::bracket(self.source, open, self.previous_end));
            self.brackets.clear();
        }
    }

    #[cold]
    fn report(&mut self, error: Diagnostic) {
        self.gave_up |= error.code == Some(Code::Limit) || self.errors.len() > self.most_errors;
        self.errors.push(error);
    }

    #[inline]
    fn limit(&mut self, depth: usize, limit: usize, what: &str, span: Span) {
        if depth > limit {
            self.report(too_deep(what, limit, span));
        }
    }

    fn is_keyword_here(&mut self, word: Token) -> bool {
        let next = self.peek();
        let type_follows = matches!(next, Some(Token::Type(_) | Token::Ref | Token::Name));
        match word {
            Token::Out => self.previous[0] == Token::Colon,
            Token::New => type_follows,
            Token::Goto => {
                let continues_if = self.needs_brace && matches!(self.previous[0], Token::CloseParen | Token::Else);
                (self.at_statement_start() || continues_if && self.brackets.is_empty())
                    && self.peeked.is_some_and(|next| self.is_word(next))
            }
            Token::Attr => self.at_statement_start() && next == Some(Token::OpenParen),
            Token::In => {
                let after_operand = match self.previous {
                    [Token::CloseParen, Token::Type(_) | Token::Greater] => false,
                    [last, _] => last.ends_operand(),
                };
                after_operand && !self.after_predicate
            }
            _ => self.at_statement_start() && next.is_some_and(|next| next == Token::Name || next.is_contextual()),
        }
    }

    /// What the parser is to see of a token, if anything.
    #[inline(always)]
    fn filter(&mut self, (start, token, end): Spanned) -> Option<Spanned> {
        let span = Span::new(start, end);
        let mut token = token;
        if token == Token::Newline && self.mends.opens.contains(&start) {
            // More than its brace may be missing from the header, so a comma first keeps that from parsing.
            if (self.previous[0], self.previous_end) != (Token::Comma, start) {
                self.peeked = Some((start, token, end));
                return Some((start, Token::Comma, start));
            }
            token = Token::OpenBrace;
        }
        match token {
            _ if self.is_label((start, token, end)) => {
                self.take_raw();
                token = Token::Label;
            }
            _ if self.previous[0] == Token::Goto => token = Token::Name,
            Token::Name | Token::Literal(_) => {}
            Token::Newline if !self.newline_ends_statement(start) => return None,
            Token::Newline => return Some((self.previous_end, Token::End, self.previous_end)),
            Token::End if !self.brackets.is_empty() => token = Token::Invalid,
            Token::OpenParen | Token::OpenBracket => {
                self.brackets.push((token, span));
                self.limit(self.brackets.len(), limits::EXPRESSION_DEPTH, "brackets", span);
            }
            Token::CloseParen | Token::CloseBracket => match self.brackets[..] {
                [.., (outer, _), (inner, _)] if unclosed::closes_outer(outer, inner, token) => {
                    self.brackets.swap_remove(self.brackets.len() - 2);
                }
                _ => _ = self.brackets.pop(),
            },
            Token::OpenBrace => {
                self.report_open_bracket();
                self.braces += 1;
                self.limit(self.braces, limits::BLOCK_DEPTH, "blocks", span);
            }
            Token::CloseBrace if self.braces == 0 || self.mends.strays.contains(&start) => {
                self.report(unclosed::stray_brace(span));
                token = Token::End;
            }
            Token::CloseBrace => {
                self.report_open_bracket();
                self.braces -= 1;
            }
            Token::Less if matches!(self.previous[0], Token::Ref | Token::Reinterpret) => self.angles += 1,
            Token::Greater | Token::Operator(BinaryOp::Shr | BinaryOp::Ge) if self.angles > 0 => {
                self.angles -= 1;
                self.lexer = Token::lexer(&self.source.text);
                self.lexer.bump((start + 1 - self.source.base) as usize);
                return Some((start, Token::Greater, start + 1));
            }
            // In `x--` and `x++` the sign would carry the statement over the newline, and swallow the next line.
            Token::Minus | Token::Operator(BinaryOp::Add)
                if self.previous[0] == token
                    && self.previous_end == start
                    && self.peek().is_none_or(|next| next == Token::Newline) =>
            {
                token = Token::Invalid
            }
            _ if token.is_contextual() && !self.is_keyword_here(token) => token = Token::Name,
            _ => {}
        }
        Some((start, token, end))
    }

    #[inline(always)]
    fn record(&mut self, (start, token, end): Spanned) {
        let prefixes = std::mem::take(&mut self.prefixes);
        self.after_predicate = false;
        match token {
            Token::CloseParen if self.in_predicate && self.brackets.is_empty() => {
                (self.in_predicate, self.after_predicate) = (false, true);
            }
            Token::End | Token::OpenBrace => {
                (self.needs_brace, self.in_signature, self.in_predicate, self.angles) = (false, false, false, 0);
            }
            Token::Func => (self.needs_brace, self.in_signature) = (true, true),
            Token::If => self.needs_brace |= self.at_statement_start(),
            Token::Loop(_) | Token::While | Token::Else => self.needs_brace = true,
            Token::Produce | Token::Consume | Token::Attr => self.needs_brace = true,
            Token::Predicate => self.in_predicate = true,
            Token::Minus | Token::Prefix(_) => {
                self.prefixes = prefixes + 1;
                self.limit(self.prefixes, limits::EXPRESSION_DEPTH, "operators", Span::new(start, end));
            }
            _ => {}
        }
        self.previous = [token, self.previous[0]];
        self.previous_end = end;
    }

    /// After the last token: the end of an unfinished statement, then a `}` for each open block.
    #[cold]
    fn close(&mut self) -> Option<Spanned> {
        self.report_open_bracket();
        let at = self.previous_end;
        if !self.at_statement_start() {
            return Some((at, Token::End, at));
        }
        self.braces = self.braces.checked_sub(1)?;
        if self.closed_by != u32::MAX {
            self.closed_by = u32::MAX;
            self.report(unclosed::brace(self.source, at));
        }
        Some((at, Token::CloseBrace, at))
    }
}

impl Iterator for Stream<'_> {
    type Item = Spanned;

    #[inline(always)]
    fn next(&mut self) -> Option<Spanned> {
        let next = loop {
            if self.gave_up {
                return None;
            }
            if self.previous[0] == Token::CloseBrace && self.peek_past_newlines() != Some(Token::Else) {
                break (self.previous_end, Token::End, self.previous_end);
            }
            if self.braces > 0 && self.mends.closes.pop_front_if(|at| *at <= self.previous_end).is_some() {
                self.report_open_bracket();
                self.braces -= 1;
                break (self.previous_end, Token::CloseBrace, self.previous_end);
            }
            let Some(raw) = self.take_raw() else { break self.close()? };
            if let Some(next) = self.filter(raw) {
                break next;
            }
        };
        self.record(next);
        Some(next)
    }
}

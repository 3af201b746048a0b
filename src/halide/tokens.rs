//! Respells a dump, a line at a time, as tokens that the grammar of .hir accepts. They keep their places in the dump.

use super::{Lowered, malformed};
use crate::diagnostic::{Code, Diagnostic, Source, Span, words::grouped};
use crate::ir::Scalar;
use crate::limits;
use crate::syntax::token::{Literal, Token, Token::*, tokens};
use crate::syntax::{Spanned, too_deep};

/// Whether the function with this name is the body of a parallel loop.
pub fn is_internal(source: &Source, name: Span) -> bool {
    source.slice(source.line_span(source.line_of(name.start))).trim_start().starts_with("internal")
}

/// The digits and the type of a literal such as `3_u8`.
pub fn suffixed(word: &str) -> Option<(&str, Scalar)> {
    let (digits, suffix) = word.split_once('_').filter(|(digits, _)| digits.parse::<u64>().is_ok())?;
    let kind = if suffix.starts_with('u') { "uint" } else { "int" };
    Some((digits, Scalar::named(&format!("{kind}{}", suffix.strip_prefix(['u', 'i'])?))?))
}

pub fn respell(source: &Source) -> Lowered<Vec<Spanned>> {
    let mut writer = Writer::new(source);
    lines(&lex(source)?).try_for_each(|line| writer.line(line))?;
    if writer.blocks > 0 {
        let end = writer.out.last().map_or(source.base, |last| last.2);
        return Err(malformed(Span::new(end, end), "the dump ends inside a block; was it cut short?"));
    }
    Ok(writer.out)
}

/// The same for a dump that has errors. A line that is refused is left out, and no bracket stays open past its line.
pub fn respell_loosely(source: &Source) -> Vec<Spanned> {
    let mut writer = Writer::new(source);
    for line in lines(&lex(source).unwrap_or_default()) {
        let start = writer.out.len();
        if writer.line(line).is_err() {
            writer.out.truncate(start);
        }
        if !writer.open.is_empty() {
            (writer.open, writer.in_predicate) = (vec![], false);
            writer.invent(&[End]);
        }
    }
    writer.out
}

fn lines(tokens: &[Spanned]) -> impl Iterator<Item = &[Spanned]> {
    tokens.split(|token| token.1 == Newline).filter(|line| !line.is_empty())
}

fn lex(source: &Source) -> Lowered<Vec<Spanned>> {
    let spanned = |(token, range)| {
        let span = source.span(range);
        (span.start, token, span.end)
    };
    let mut rest = tokens(&source.text).filter(|(token, _)| *token != Comment).map(spanned);
    let all: Vec<Spanned> = rest.by_ref().take(limits::DUMP_TOKENS).collect();
    if let Some((start, _, end)) = rest.next() {
        let message = format!("the dump has more tokens than the limit of {}", grouped(limits::DUMP_TOKENS as u64));
        return Err(Diagnostic::error(Code::Limit, message).label(Span::new(start, end), "too long from here on"));
    }
    Ok(all)
}

struct Writer<'a> {
    source: &'a Source,
    out: Vec<Spanned>,
    /// For each open bracket: where it is in `out`, and what `in_predicate` was outside it.
    open: Vec<(usize, bool)>,
    /// Whether a `(` was put before a predicated load, and still needs its `)`.
    in_predicate: bool,
    blocks: usize,
}

impl<'a> Writer<'a> {
    fn new(source: &'a Source) -> Self {
        Writer { source, out: vec![], open: vec![], in_predicate: false, blocks: 0 }
    }

    fn word(&self, token: Spanned) -> &str {
        self.source.slice(Span::new(token.0, token.2))
    }

    /// Adds tokens that the dump does not have.
    fn invent(&mut self, tokens: &[Token]) {
        let at = self.out.last().map_or(self.source.base, |last| last.2);
        self.out.extend(tokens.iter().map(|&token| (at, token, at)));
    }

    fn push(&mut self, token: Token, place: Spanned) {
        self.out.push((place.0, token, place.2));
    }

    fn line(&mut self, line: &[Spanned]) -> Lowered<()> {
        let (first, last) = (line[0], line[line.len() - 1]);
        let span = Span::new(first.0, last.2);
        self.blocks = (self.blocks + usize::from(last.1 == OpenBrace)).saturating_sub((first.1 == CloseBrace).into());
        if self.blocks > limits::BLOCK_DEPTH {
            return Err(too_deep("blocks", limits::BLOCK_DEPTH, span));
        }
        // A word that starts a statement is followed by a space, and a buffer of that name by `[`.
        let is_keyword = line.get(1).is_some_and(|second| second.0 > first.2);
        match (if is_keyword { self.word(first) } else { "" }, line) {
            ("module" | "custom_delete", _) => return Ok(()),
            ("custom_new", _) if self.source.slice(span).contains("halide_mutex_array_create") => return Ok(()),
            ("custom_new", _) => return Err(super::unsupported::refusal("a custom allocator", span)),
            ("streaming_store" | "streaming_loads", [.., (_, OpenBrace, _)]) => self.push(OpenBrace, last),
            ("atomic", [_, _, buffer, .., (_, OpenBrace, _)]) => {
                self.push(Attr, first);
                self.invent(&[OpenParen]);
                self.push(Name, *buffer);
                self.invent(&[Comma, Literal(Literal::True), Comma, Literal(Literal::True), CloseParen, OpenBrace]);
            }
            ("internal" | "external" | "external_plus_metadata" | "external_plus_argv", [_, func, name, rest @ ..]) => {
                self.push(func.1, *func);
                self.push(Name, *name);
                for &token in rest {
                    let is_parameter = !matches!(token.1, OpenParen | CloseParen | Comma | OpenBrace);
                    self.push(if is_parameter { Name } else { token.1 }, token);
                    self.invent(if is_parameter { &[Colon, Type(Scalar::I32)] } else { &[] });
                }
            }
            _ => self.statement(line, is_keyword)?,
        }
        let continues = matches!(self.out.last(), Some((_, OpenBrace | Equals | In, _))) || !self.open.is_empty();
        if !(continues || is_keyword && first.1 == Predicate) {
            self.end_predicate();
            self.invent(&[End]);
        }
        Ok(())
    }

    fn statement(&mut self, line: &[Spanned], starts_with_keyword: bool) -> Lowered<()> {
        let is_allocation = starts_with_keyword && line[0].1 == Allocate;
        let (mut rest, mut load_start) = (line, 0);
        while let [token, after @ ..] = rest {
            let (is_first, previous) = (rest.len() == line.len(), self.out.last().map_or(End, |last| last.1));
            let follows_operand = match self.out[..] {
                [.., (_, OpenParen, _), (_, Type(_), _), (_, CloseParen, _)] => false,
                _ => previous.ends_operand(),
            };
            rest = after;
            match token.1 {
                OpenParen if !follows_operand && let Some(length) = self.pointer_type(after) => {
                    rest = &after[length..];
                    let is_needed = previous == Less && rest.first().is_some_and(|next| next.1 == Greater)
                        || is_allocation && previous == OpenBracket;
                    self.invent(if is_needed { &[Type(Scalar::U64)] } else { &[] });
                }
                OpenParen | OpenBracket => {
                    self.open.push((self.out.len(), std::mem::take(&mut self.in_predicate)));
                    self.out.push(*token);
                    if self.open.len() > limits::EXPRESSION_DEPTH {
                        return Err(too_deep("brackets", limits::EXPRESSION_DEPTH, Span::new(token.0, token.2)));
                    }
                }
                CloseParen | CloseBracket | Comma => {
                    self.end_predicate();
                    if token.1 != Comma {
                        (load_start, self.in_predicate) = self.open.pop().unwrap_or_default();
                    }
                    self.out.push(*token);
                }
                If if previous == CloseBracket && !(is_allocation && self.open.is_empty()) => {
                    let name = load_start.saturating_sub(1);
                    self.out.insert(name, (self.out[name].0, OpenParen, self.out[name].0));
                    self.in_predicate = true;
                    self.out.push(*token);
                }
                In if follows_operand && !is_first => {
                    self.end_predicate();
                    self.out.push(*token);
                }
                // The `::` before the name of a function.
                Colon => {}
                Name if follows_operand && self.word(*token) == "aligned" => {
                    rest = &after[after.iter().position(|next| next.1 == CloseParen).map_or(0, |end| end + 1)..];
                }
                Name if self.word(*token) == "streaming" && after.first().is_some_and(|next| is_word(next.1)) => {}
                Invalid if let Some((digits, scalar)) = suffixed(self.word(*token)) => {
                    let (start, end) = (token.0, token.0 + digits.len() as u32);
                    self.out.extend([OpenParen, Type(scalar), CloseParen].map(|token| (start, token, start)));
                    self.out.push((start, Literal(Literal::Integer), end));
                }
                Allocate | Free | Loop(_) | Predicate | Produce | Consume if is_first && starts_with_keyword => {
                    self.out.push(*token)
                }
                other if is_word(other) => self.push(Name, *token),
                _ => self.out.push(*token),
            }
        }
        Ok(())
    }

    fn end_predicate(&mut self) {
        if std::mem::take(&mut self.in_predicate) {
            self.invent(&[CloseParen]);
        }
    }

    /// After a `(`, the length of the rest of a C type such as `(struct halide_buffer_t *)`.
    fn pointer_type(&self, after: &[Spanned]) -> Option<usize> {
        let length = after.iter().position(|token| !matches!(token.1, Name | Star))?;
        let is_type = match after[..length] {
            [(_, Name, _), .., (_, Star, _)] => true,
            [only] => matches!(self.word(only), "halide_task_t" | "halide_loop_task_t"),
            _ => false,
        };
        (is_type && after[length].1 == CloseParen).then_some(length + 1)
    }
}

/// Whether it can be a name in a dump, although .hir may reserve it.
fn is_word(token: Token) -> bool {
    let is_shared = matches!(token, Let | If | Else | Reinterpret | Type(_));
    !is_shared && (token.is_reserved() || token.is_contextual()) || matches!(token, Name | Literal(Literal::Null))
}

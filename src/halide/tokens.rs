//! Respells a dump, a line at a time, as tokens that the grammar of .hir accepts. They keep their places in the dump.

use super::words::{lex, suffixed};
use super::{Lowered, malformed, unsupported};
use crate::diagnostic::{Source, Span};
use crate::ir::Scalar;
use crate::limits;
use crate::syntax::token::{Literal, Token, Token::*};
use crate::syntax::{Spanned, too_deep};

const TRUE: Token = Literal(Literal::True);

/// The first words of lines that do not bear on what a pipeline computes.
const IGNORED: [&str; 4] = ["module", "Target", "custom_delete", "prefetch"];
/// The first words of blocks that only group their statements.
const PLAIN_BLOCKS: [&str; 3] = ["streaming_store", "streaming_loads", "hoisted_storage"];
/// What the custom allocators call that serve only threads and devices.
const NEEDLESS_ALLOCATORS: [&str; 2] = ["halide_mutex_array_create", "_halide_buffer_get_host"];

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

    fn word(&self, token: Spanned) -> &'a str {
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
        let text = self.source.slice(span);
        self.blocks = (self.blocks + usize::from(last.1 == OpenBrace)).saturating_sub((first.1 == CloseBrace).into());
        if self.blocks > limits::BLOCK_DEPTH {
            return Err(too_deep("blocks", limits::BLOCK_DEPTH, span));
        }
        // A word that starts a statement is followed by a space or opens a block. A buffer of that name does neither.
        let is_keyword = line.get(1).is_some_and(|second| second.0 > first.2 || last.1 == OpenBrace);
        match (if is_keyword { self.word(first) } else { "" }, line) {
            // The fence around a paste.
            _ if text.starts_with("```") => return Ok(()),
            (word, _) if IGNORED.contains(&word) => return Ok(()),
            ("custom_new", _) if NEEDLESS_ALLOCATORS.iter().any(|call| text.contains(call)) => return Ok(()),
            ("custom_new", _) => return Err(unsupported::refusal("a custom allocator", span)),
            (word, [.., (_, OpenBrace, _)]) if PLAIN_BLOCKS.contains(&word) => self.push(OpenBrace, last),
            ("produce" | "consume", [_, (_, OpenBrace, _)]) => self.push(OpenBrace, last),
            ("atomic", [.., (_, OpenBrace, _)]) => {
                self.push(Attr, first);
                self.invent(&[OpenParen, Name, Comma, TRUE, Comma, TRUE, CloseParen, OpenBrace]);
            }
            ("realize", [_, name, rest @ .., (_, OpenBrace, _)]) => self.realization(first, *name, rest)?,
            (_, [_, func @ (_, Func, _), name, rest @ .., (_, OpenBrace, _)]) if first.1 != Produce => {
                self.signature(*func, *name, rest);
                self.push(OpenBrace, last);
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

    /// A dump gives no types here, but the grammar needs some.
    fn signature(&mut self, func: Spanned, name: Spanned, parameters: &[Spanned]) {
        self.out.push(func);
        self.push(Name, name);
        for &token in parameters {
            let is_parameter = !matches!(token.1, OpenParen | CloseParen | Comma);
            self.push(if is_parameter { Name } else { token.1 }, token);
            self.invent(if is_parameter { &[Colon, Type(Scalar::I32)] } else { &[] });
        }
    }

    /// `realize f([min, extent], ...) in Stack if c {` becomes `attr (f, realize(min, extent, ...), c) {`.
    fn realization(&mut self, keyword: Spanned, name: Spanned, rest: &[Spanned]) -> Lowered<()> {
        let bounds_end = rest.iter().position(|token| token.1 == If).unwrap_or(rest.len());
        let (bounds, condition) = match rest.split_at(bounds_end) {
            ([bounds @ .., (_, In, _), (_, Name, _)], condition) | (bounds, condition) => (bounds, condition),
        };
        self.push(Attr, keyword);
        self.invent(&[OpenParen]);
        self.push(Name, name);
        self.invent(&[Comma, Name]);
        // Nothing is loaded with square brackets while there is a `realize`, so all of them are around bounds.
        let is_kept = |token: &Spanned| !matches!(token.1, OpenBracket | CloseBracket);
        self.statement(&bounds.iter().copied().filter(is_kept).collect::<Vec<_>>(), false)?;
        self.invent(&[Comma]);
        match condition {
            [] => self.invent(&[TRUE]),
            [_, condition @ ..] => self.statement(condition, false)?,
        }
        self.invent(&[CloseParen, OpenBrace]);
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
                    match rest {
                        [(_, Comma, _), others @ ..] => rest = others,
                        [(_, Greater, _), ..] if previous == Less => self.invent(&[Type(Scalar::U64)]),
                        _ if is_allocation && previous == OpenBracket => self.invent(&[Type(Scalar::U64)]),
                        _ => {}
                    }
                }
                // `reinterpret(T, e)`
                Reinterpret
                    if let [open @ (_, OpenParen, _), ty @ (_, Type(_), _), (_, Comma, _), others @ ..] = after =>
                {
                    self.out.extend([*token, (open.0, Less, open.2), *ty]);
                    self.invent(&[Greater]);
                    self.open_bracket((ty.2, OpenParen, ty.2))?;
                    rest = others;
                }
                Reinterpret if after.first().is_none_or(|next| next.1 != Less) => self.push(Name, *token),
                OpenParen | OpenBracket => self.open_bracket(*token)?,
                OpenBrace if previous == Equals => return Err(unsupported::whole_tuple(Span::new(token.0, token.2))),
                CloseParen | CloseBracket | Comma => {
                    self.end_predicate();
                    if token.1 != Comma {
                        (load_start, self.in_predicate) = self.open.pop().unwrap_or_default();
                    }
                    self.out.push(*token);
                }
                If if previous == CloseBracket && !(is_allocation && self.open.is_empty()) => {
                    self.start_predicate(load_start.saturating_sub(1));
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
                Name if self.word(*token) == "streaming" && after.first().is_some_and(|next| next.0 > token.2) => {
                    let is_adjective = is_word(after[0].1) || after[0].1 == OpenParen;
                    self.out.extend((!is_adjective).then_some(*token));
                }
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

    fn open_bracket(&mut self, bracket: Spanned) -> Lowered<()> {
        self.open.push((self.out.len(), std::mem::take(&mut self.in_predicate)));
        self.out.push(bracket);
        if self.open.len() > limits::EXPRESSION_DEPTH {
            return Err(too_deep("brackets", limits::EXPRESSION_DEPTH, Span::new(bracket.0, bracket.2)));
        }
        Ok(())
    }

    /// Opens the parentheses that .hir needs around a predicated load, whose buffer is named at `name` in `out`.
    fn start_predicate(&mut self, name: usize) {
        self.out.insert(name, (self.out[name].0, OpenParen, self.out[name].0));
        self.in_predicate = true;
    }

    fn end_predicate(&mut self) {
        if std::mem::take(&mut self.in_predicate) {
            self.invent(&[CloseParen]);
        }
    }

    /// After a `(`, the length of the rest of a C type such as `(struct halide_buffer_t *)` or `((void *))`.
    fn pointer_type(&self, after: &[Spanned]) -> Option<usize> {
        let extra = usize::from(after.first()?.1 == OpenParen);
        let length = after[extra..].iter().position(|token| !matches!(token.1, Name | Star))?;
        let (words, closing) = after[extra..].split_at(length);
        let is_type = match *words {
            [(_, Name, _), .., (_, Star, _)] => true,
            [only] => matches!(self.word(only), "halide_task_t" | "halide_loop_task_t"),
            _ => false,
        };
        let is_closed = closing.get(..=extra)?.iter().all(|token| token.1 == CloseParen);
        (is_type && is_closed).then_some(length + 2 * extra + 1)
    }
}

/// Whether it can be a name in a dump, although .hir may reserve it.
fn is_word(token: Token) -> bool {
    let is_shared = matches!(token, Let | If | Else | Reinterpret | Type(_));
    !is_shared && (token.is_reserved() || token.is_contextual()) || matches!(token, Name | Literal(Literal::Null))
}

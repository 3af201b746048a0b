//! One version of a text, and what is known of it. What only some questions need is worked out when first asked for.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lines::{Edit, Lines, Position, Range};
use super::names::{Names, SymbolId};
use crate::destination::Kind;
use crate::diagnostic::{Diagnostic, Source, Sources, Span, words};
use crate::halide::{self, Hints};
use crate::ir::{FuncId, Program, Var, VarKind};
use crate::syntax::token::Token;
use crate::syntax::{self, Recovered, Spanned};
use crate::{check, files, limits, load};

pub struct Document {
    pub(super) sources: Sources,
    pub(super) source: Arc<Source>,
    lines: Lines,
    /// Set if it is a Halide dump.
    dump: Option<Hints>,
    /// It lacks the statements that have errors. For a dump with an error it is empty.
    pub(super) program: Program,
    pub(super) errors: Vec<Diagnostic>,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) comments: Vec<Span>,
    /// Whether an error hides the rest of the text.
    pub(super) is_cut_short: bool,
    tokens: OnceCell<Vec<Spanned>>,
    names: OnceCell<Names>,
    variables: OnceCell<FxHashMap<SymbolId, Var>>,
}

impl Document {
    /// Parses and checks a text. It is a Halide dump if its name ends in `.stmt`, or says nothing and it looks like one.
    pub fn new(name: &str, text: &str) -> Document {
        Document::with_hints(name, text, &Hints::default())
    }

    pub fn with_hints(name: &str, text: &str, hints: &Hints) -> Document {
        let (mut sources, mut errors) = (Sources::default(), Vec::new());
        let source = sources.add(name, files::without_lone_returns(text.into())).unwrap_or_else(|too_large| {
            errors.push(too_large);
            sources.add(name, String::new()).expect("an empty text is within the limit")
        });
        let mut document = Document {
            lines: Lines::of(&source.text),
            dump: (load::form_of(name, &source.text) == Kind::HalideDump).then(|| hints.clone()),
            sources,
            source,
            program: Program::default(),
            errors,
            warnings: vec![],
            comments: vec![],
            is_cut_short: false,
            tokens: OnceCell::new(),
            names: OnceCell::new(),
            variables: OnceCell::new(),
        };
        match document.dump.as_ref().map(|hints| halide::import(&document.source, hints.alone())) {
            Some(Ok(imported)) => (document.program, document.warnings) = imported,
            Some(Err(errors)) => document.errors.extend(errors),
            None => document.compile(),
        }
        document
    }

    fn compile(&mut self) {
        let Recovered { tree, tokens, errors, is_cut_short } = syntax::recover(&self.source);
        self.is_cut_short = is_cut_short;
        let (program, others) = check::as_far_as_possible(&self.source, &tree, errors.is_empty());
        // On a line that does not parse, any other error is likely an echo.
        let line = |error: &Diagnostic| self.source.line_of(error.span().start.max(self.source.base));
        let broken_lines: Vec<usize> = errors.iter().map(line).collect();
        let others = others.into_iter().filter(|error| !broken_lines.contains(&line(error)));
        self.errors.extend(errors.into_iter().take(limits::ERRORS).chain(others.take(limits::ERRORS)));
        self.errors.sort_by_key(Diagnostic::span);
        (self.program, self.comments, self.tokens) = (program, tree.comments, tokens.into());
    }

    pub(super) fn is_dump(&self) -> bool {
        self.dump.is_some()
    }

    pub(super) fn tokens(&self) -> &[Spanned] {
        self.tokens.get_or_init(|| halide::names::tokens(&self.source, self.errors.is_empty()))
    }

    pub(super) fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::of(&self.source, self.tokens(), self.is_dump()))
    }

    /// The type of a symbol, and its kind as the checker sees it, if its definition shows them.
    pub(super) fn variable(&self, symbol: SymbolId) -> Option<&Var> {
        let by_symbol = || {
            let all = match &self.dump {
                Some(hints) => halide::names::variables(&self.source, self.tokens(), hints),
                None => self.program.functions.iter().flat_map(|function| function.ir.vars()).cloned().collect(),
            };
            all.into_iter().filter_map(|var| Some((self.names().mention_at(var.span.start)?.symbol?, var))).collect()
        };
        self.variables.get_or_init(by_symbol).get(&symbol)
    }

    /// A symbol's type for a list, or the declaration of a buffer, which has its extents too.
    pub(super) fn detail(&self, symbol: SymbolId) -> Option<String> {
        let var = self.variable(symbol)?;
        Some(match var.kind {
            VarKind::Buffer { .. } => words::excerpt(self.text(self.names().symbols[symbol].declaration)),
            _ => var.ty.to_string(),
        })
    }

    pub(super) fn function_at(&self, offset: u32) -> Option<FuncId> {
        let names = self.names();
        let name = names.bodies[names.body_at(offset)].function.map(|symbol| names.symbols[symbol].name);
        self.program.ids().find(|&id| name.map_or(self.program[id].is_bare, |name| self.program[id].span == name))
    }

    pub(super) fn text(&self, span: Span) -> &str {
        self.source.slice(span)
    }

    pub(super) fn whole(&self) -> Span {
        self.source.span(0..self.source.text.len())
    }

    pub(super) fn offset(&self, position: Position) -> u32 {
        self.source.base + self.lines.offset(&self.source.text, position) as u32
    }

    pub(super) fn position(&self, offset: u32) -> Position {
        let at = self.source.text.floor_char_boundary(offset.saturating_sub(self.source.base) as usize);
        // A comment's span takes in the first half of a CRLF.
        self.lines.position(at - usize::from(self.source.text[..at].ends_with('\r')))
    }

    pub(super) fn range(&self, span: Span) -> Range {
        Range { start: self.position(span.start), end: self.position(span.end) }
    }

    /// The number of a line as an editor shows it, from 1.
    pub(super) fn line_number(&self, span: Span) -> u32 {
        self.position(span.start).line + 1
    }

    /// The new text gets the document's line ends.
    pub(super) fn edit(&self, span: Span, text: &str) -> Edit {
        Edit { range: self.range(span), text: self.with_line_ends(text) }
    }

    /// The text with CRLF for each LF, if the document's first line ends in that.
    pub(super) fn with_line_ends(&self, text: &str) -> String {
        let has_crlf = || self.source.text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
        if text.contains('\n') && has_crlf() { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.into() }
    }

    /// The tokens of the statement that someone typing at `offset` is in, up to there.
    pub(super) fn statement_before(&self, offset: u32) -> &[Spanned] {
        let mut before = &self.tokens()[..self.tokens().partition_point(|token| token.0 < offset)];
        // The end that an unfinished statement was given does not count, unless the typing has left its line.
        let written = before.iter().rposition(|token| token.0 < token.2);
        if let Some((last, (_, token, end))) = written.map(|last| (last, before[last])) {
            let has_left = self.text(Span::new(end.min(offset), offset)).contains('\n');
            if !has_left || matches!(token, Token::Comma | Token::OpenParen) {
                before = &before[..=last];
            }
        }
        let is_boundary = |token: &Spanned| matches!(token.1, Token::End | Token::OpenBrace | Token::CloseBrace);
        before.rsplit(is_boundary).next().unwrap_or_default()
    }

    /// Whether `offset` is in a comment or a string, closed or not.
    pub(super) fn is_in_prose(&self, offset: u32) -> bool {
        let comment = self.comments[..self.comments.partition_point(|comment| comment.start < offset)].last();
        let before = &self.tokens()[..self.tokens().partition_point(|token| token.0 < offset)];
        let token = before.iter().rfind(|token| token.0 < token.2).map(|token| (Span::new(token.0, token.2), token.1));
        let in_comment =
            comment.is_some_and(|&it| offset < it.end || offset == it.end && self.text(it).starts_with("//"));
        in_comment
            || token.is_some_and(|(span, token)| {
                let is_prose = self.text(span).starts_with(['"', '#']) || self.text(span).starts_with("/*");
                is_prose && (offset < span.end || offset == span.end && token == Token::Invalid)
            })
    }
}

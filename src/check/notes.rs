//! Puts comments and blank lines back among the statements.

use crate::diagnostic::{Source, Span};
use crate::ir::{Block, Stmt, StmtKind, Text};
use crate::memory::push_sparingly;

/// A cursor that moves through the source as the checker does.
pub struct Notes<'a> {
    source: &'a Source,
    /// Those not yet placed.
    comments: &'a [Span],
    position: u32,
}

impl<'a> Notes<'a> {
    pub fn new(source: &'a Source, comments: &'a [Span]) -> Self {
        Notes { source, comments, position: source.base }
    }

    pub fn skip_to(&mut self, offset: u32) {
        self.position = self.position.max(offset);
    }

    fn gap_to(&self, offset: u32) -> &'a str {
        self.source.slice(Span::new(self.position.min(offset), offset))
    }

    fn take(&mut self, limit: u32) -> Option<Text> {
        let (&comment, rest) = self.comments.split_first().filter(|(comment, _)| comment.start < limit)?;
        self.comments = rest;
        self.skip_to(comment.end);
        Some(self.source.slice(comment).trim_end().replace("\r\n", "\n").into())
    }

    /// Pushes the comments and blank lines up to `offset`.
    pub fn before(&mut self, offset: u32, block: &mut Block) {
        loop {
            let next = self.comments.first().map_or(offset, |comment| comment.start.min(offset));
            let mut whole_lines = self.gap_to(next).split_inclusive('\n').skip(1).filter(|line| line.ends_with('\n'));
            if whole_lines.any(|line| line.trim().is_empty()) {
                push_sparingly(block, note("".into()));
            }
            let Some(comment) = self.take(offset) else { return self.skip_to(offset) };
            push_sparingly(block, note(comment));
        }
    }

    /// Pushes the comments that follow the last statement directly, if a blank line parts them from `offset`.
    pub fn attached(&mut self, offset: u32, block: &mut Block) {
        let mut ahead = Notes { ..*self };
        let mut notes = Block::new();
        ahead.before(offset, &mut notes);
        let first_blank = notes.iter().position(|stmt| matches!(&stmt.kind, StmtKind::Note(text) if text.is_empty()));
        block.extend((0..first_blank.unwrap_or(0)).filter_map(|_| self.take(offset)).map(note));
    }

    /// Pushes the comments from the middle of a statement, which go above it.
    pub fn inside(&mut self, end: u32, block: &mut Block) {
        while let Some(comment) = self.take(end) {
            push_sparingly(block, note(comment));
        }
        self.skip_to(end);
    }

    /// The comment that follows on the same line, if no code comes between.
    pub fn trailing(&mut self) -> Option<Text> {
        let comment = self.comments.first()?;
        let is_next = self.gap_to(comment.start).chars().all(|c| c == ';' || c != '\n' && c.is_whitespace());
        self.take(if is_next { comment.end } else { 0 })
    }
}

fn note(text: Text) -> Stmt {
    Stmt::new(StmtKind::Note(text), Span::NONE)
}

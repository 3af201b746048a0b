//! The first step for a function in block form: cuts its statements into blocks, in the order of the text.
//!
//! Comments find their places here, and so do the jumps that the text leaves out. What a statement means is decided
//! later, in the order of the graph, so for now a stand-in takes its place.

use rustc_hash::FxHashMap;

use crate::check::Checker;
use crate::diagnostic::{Code, Diagnostic, Help, Span, words};
use crate::graph::BlockId;
use crate::ir::blocks::FreshLabels;
use crate::ir::*;
use crate::syntax::token::after_colon;
use crate::syntax::tree::{self, StmtKind as Written};

#[derive(Default)]
pub struct Layout<'a> {
    pub blocks: Blocks,
    /// For each block, its statements as they were written, each with the position of its stand-in.
    pub written: Vec<Vec<(usize, &'a tree::Stmt)>>,
    pub by_label: FxHashMap<&'a str, BlockId>,
    /// Whether the latest block has its ending.
    has_ended: bool,
}

fn is_ending(stmt: &tree::Stmt) -> bool {
    matches!(stmt.kind, Written::Goto(_) | Written::Branch { .. } | Written::Return(_))
}

impl<'a> Layout<'a> {
    /// The comments since the last statement go above the next label, or stay at the end.
    pub fn pending_notes(&mut self) -> &mut Block {
        &mut self.blocks.closing_notes
    }

    fn begin_block(&mut self, label: Text, span: Span) {
        self.blocks.list.push(BasicBlock::new(label, span, vec![]));
        self.written.push(vec![]);
        self.has_ended = false;
    }

    /// The ending of a block, unless it falls through.
    pub fn written_ending(&self, block: BlockId) -> Option<&'a tree::Stmt> {
        self.written[block].last().map(|&(_, stmt)| stmt).filter(|stmt| is_ending(stmt))
    }
}

impl<'a> Checker<'a> {
    pub(in crate::check) fn lay_out(&mut self, layout: &mut Layout<'a>, stmt: &'a tree::Stmt) {
        self.notes.before(stmt.span.start, layout.pending_notes());
        if let Written::Label = stmt.kind {
            return self.lay_out_label(layout, stmt.span);
        }
        // Only a statement that did not parse can stand above the first label.
        if layout.blocks.list.is_empty() {
            return;
        }
        if layout.has_ended {
            layout.begin_block(Text::new(), stmt.span);
        }
        self.notes.inside(stmt.span.end, layout.pending_notes());
        let (id, mut notes) = (layout.blocks.list.len() - 1, std::mem::take(layout.pending_notes()));
        let body = &mut layout.blocks[id].body;
        body.append(&mut notes);
        layout.written[id].push((body.len(), stmt));
        body.push(Stmt { comment: self.notes.trailing(), ..Stmt::new(StmtKind::Return(None), stmt.span) });
        layout.has_ended = is_ending(stmt);
    }

    fn lay_out_label(&mut self, layout: &mut Layout<'a>, span: Span) {
        let (label, id) = (self.text(span), layout.blocks.list.len());
        let first = *layout.by_label.entry(label).or_insert(id);
        if first != id {
            self.defined_twice::<()>(span, layout.blocks[first].span);
        }
        layout.begin_block(label.into(), span);
        let rest = after_colon(self.text(Span::new(span.end, self.notes.end()))).unwrap_or_default();
        self.notes.inside(self.notes.end() - rest.len() as u32, layout.pending_notes());
        layout.blocks[id].notes = std::mem::take(layout.pending_notes());
        layout.blocks[id].comment = self.notes.trailing();
    }

    /// Gives every block a label and an ending. A branch has a stand-in for its condition until that is checked.
    pub(super) fn connect(&mut self, layout: &mut Layout<'a>) {
        if let Some(Written::Branch { otherwise: None, .. }) =
            layout.written_ending(layout.blocks.list.len() - 1).map(|stmt| &stmt.kind)
        {
            layout.begin_block(Text::new(), layout.blocks[layout.blocks.list.len() - 1].ending().span);
        }
        let condition = self.ir.zero(Type::BOOL, Span::NONE);
        let mut labels = FreshLabels::new(layout.by_label.keys().map(|&label| label.into()));
        let mut written_label = Text::new();
        for id in layout.blocks.ids() {
            if layout.blocks[id].label.is_empty() {
                layout.blocks[id].label = labels.like(&format!("{written_label}.next"));
            } else {
                written_label = layout.blocks[id].label.clone();
            }
            let Some(ending) = layout.written_ending(id) else {
                let is_last = id + 1 == layout.blocks.list.len();
                let kind = if is_last { StmtKind::Return(None) } else { StmtKind::Goto(id + 1) };
                let block = &mut layout.blocks[id];
                block.body.push(Stmt::new(kind, block.span));
                continue;
            };
            layout.blocks[id].ending_mut().kind = match ending.kind {
                Written::Goto(label) => StmtKind::Goto(self.block_named(layout, label).unwrap_or(id)),
                Written::Branch { then, otherwise, .. } => StmtKind::Branch {
                    condition,
                    then: self.block_named(layout, then).unwrap_or(id),
                    otherwise: otherwise.map_or(id + 1, |label| self.block_named(layout, label).unwrap_or(id)),
                },
                _ => continue,
            };
        }
    }

    pub(super) fn block_named(&mut self, layout: &Layout, label: Span) -> Option<BlockId> {
        let text = self.text(label);
        if layout.by_label.contains_key(text) || self.has_said_enough() || self.doubtful.contains(text) {
            return layout.by_label.get(text).copied();
        }
        let error = Diagnostic::error(Code::UnknownLabel, format!("there is no label `{}`", words::excerpt(text)));
        let labels = layout.blocks.list.iter().map(|block| &*block.label);
        let start_one = || Some(Help::new(format!("start a block with `{}:`", words::excerpt(text))));
        let help = Help::respelling(label, text, labels).or_else(start_one);
        self.fail(error.label(label, "no block has this label").advise(help))
    }
}

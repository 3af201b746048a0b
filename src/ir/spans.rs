//! Moves a function's spans, for a reader that checks one text on behalf of another.

use super::walk::deeper;
use super::{Block, Function, StmtKind};
use crate::diagnostic::Span;

impl Function {
    pub fn map_spans(&mut self, replace: impl Fn(Span) -> Span) {
        self.span = replace(self.span);
        self.ir.spans_mut().for_each(|span| *span = replace(*span));
        map_block(&mut self.body, &replace);
    }
}

fn map_block(block: &mut Block, replace: &impl Fn(Span) -> Span) {
    for stmt in block {
        stmt.span = replace(stmt.span);
        if let StmtKind::Store(store) = &mut stmt.kind {
            store.target = replace(store.target);
        }
        deeper(|| stmt.blocks_mut().into_iter().for_each(|inner| map_block(inner, replace)));
    }
}

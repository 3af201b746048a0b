//! What a statement, such as a whole loop, may change: the variables that it assigns and the memory that it writes.

use rustc_hash::FxHashMap;

use super::points_to::{Graph, Region};
use crate::diagnostic::Span;
use crate::ir::*;

/// How many stores to one buffer are looked at one by one, in the hope that all miss a load.
const STORES_COMPARED: usize = 32;

#[derive(Clone, Debug)]
pub enum WriteKind {
    Store { buffer: VarId, indices: Exprs },
    Free,
    Call,
}

#[derive(Clone, Debug)]
pub struct Write {
    pub kind: WriteKind,
    pub span: Span,
}

#[derive(Default)]
pub struct Changes {
    pub assigned: FxHashMap<VarId, Span>,
    pub written: FxHashMap<Region, Vec<Write>>,
}

impl Changes {
    /// Those of the statement's operands, and of all the statements in it.
    pub fn of(ir: &Arena, graph: &Graph, stmt: &Stmt) -> Changes {
        let mut changes = Changes::default();
        walk::for_each_stmt(std::slice::from_ref(stmt), &mut |stmt| {
            ir.for_each_in_operands(Traits::CALLS, stmt, |expr| {
                if let Op::Call(_) = ir[expr].op {
                    changes.record(&graph.writes(ir, expr), || WriteKind::Call, ir[expr].span);
                }
            });
            match &stmt.kind {
                StmtKind::Assign { var, .. } => _ = changes.assigned.entry(*var).or_insert(stmt.span),
                StmtKind::Free(buffer) => changes.record(&graph.writes_through(*buffer), || WriteKind::Free, stmt.span),
                StmtKind::Store(Store { buffer, indices, target, .. }) => {
                    let kind = || WriteKind::Store { buffer: *buffer, indices: Exprs::from_slice(indices) };
                    changes.record(&graph.writes_through(*buffer), kind, *target);
                }
                _ => {}
            }
        });
        changes
    }

    fn record(&mut self, regions: &[Region], kind: impl Fn() -> WriteKind, span: Span) {
        for &region in regions {
            let writes = self.written.entry(region).or_default();
            if writes.len() <= STORES_COMPARED {
                writes.push(Write { kind: kind(), span });
            }
        }
    }

    /// A write that the load or call may see.
    pub fn writer_of(&self, ir: &Arena, graph: &Graph, reader: ExprId) -> Option<&Write> {
        let misses = |write: &Write| match (&write.kind, ir[reader].op) {
            (WriteKind::Store { buffer, indices }, Op::Load { buffer: loaded, .. }) => {
                *buffer == loaded && super::bounds::are_apart(ir, indices, ir.load_parts(reader).0)
            }
            _ => false,
        };
        graph
            .reads(ir, reader)
            .iter()
            .filter_map(|region| self.written.get(region))
            .find_map(|writes| writes.iter().find(|write| !misses(write)).or(writes.get(STORES_COMPARED)))
    }
}

/// The `var`s that the statements assign.
pub fn assigned_in(block: &[Stmt]) -> rustc_hash::FxHashSet<VarId> {
    let mut assigned = rustc_hash::FxHashSet::default();
    walk::for_each_stmt(block, &mut |stmt| {
        assigned.extend(stmt.target().filter(|_| matches!(stmt.kind, StmtKind::Assign { .. })))
    });
    assigned
}

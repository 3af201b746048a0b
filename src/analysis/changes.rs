//! What a statement, such as a whole loop, may change: the variables that it assigns and the memory that it writes.

use super::nest_log::{NestLog, Stretch};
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

/// Each assignment, under its `var`.
pub type Assignments = NestLog<VarId, Span>;
/// Each write, under each region that it may touch.
pub type Writes = NestLog<Region, Write>;

impl Assignments {
    /// See [`NestLog::enter`].
    pub fn of(&mut self, stmt: &Stmt) -> Stretch {
        self.enter(stmt, |stmt, log| {
            if let StmtKind::Assign { var, .. } = stmt.kind {
                log.push((var, stmt.span));
            }
        })
    }

    /// The `var`s that are assigned in the stretch, each once.
    pub fn vars(&self, stretch: Stretch) -> Vec<VarId> {
        self.firsts(stretch).map(|&(var, _)| var).collect()
    }
}

impl Writes {
    /// See [`NestLog::enter`]. The calls in the statement's operands count too.
    pub fn of(&mut self, ir: &Arena, graph: &Graph, stmt: &Stmt) -> Stretch {
        self.enter(stmt, |stmt, log| {
            let mut record = |regions: &[Region], span: Span, kind: &dyn Fn() -> WriteKind| {
                log.extend(regions.iter().map(|&region| (region, Write { kind: kind(), span })));
            };
            ir.for_each_in_operands(Traits::CALLS, stmt, |expr| {
                if let Op::Call(_) = ir[expr].op {
                    record(&graph.writes(ir, expr), ir[expr].span, &|| WriteKind::Call);
                }
            });
            match &stmt.kind {
                StmtKind::Free(buffer) => record(&graph.writes_through(*buffer), stmt.span, &|| WriteKind::Free),
                StmtKind::Store(Store { buffer, indices, target, .. }) => {
                    let kind = || WriteKind::Store { buffer: *buffer, indices: Exprs::from_slice(indices) };
                    record(&graph.writes_through(*buffer), *target, &kind);
                }
                _ => {}
            }
        })
    }

    /// A write in the stretch that the load or call may see.
    pub fn seen_by(&self, stretch: Stretch, ir: &Arena, graph: &Graph, reader: ExprId) -> Option<&Write> {
        let misses = |write: &Write| match (&write.kind, ir[reader].op) {
            (WriteKind::Store { buffer, indices }, Op::Load { buffer: loaded, .. }) => {
                *buffer == loaded && are_apart(ir, indices, ir.load_parts(reader).0)
            }
            _ => false,
        };
        let may_hit = |&(compared, write): &(usize, &Write)| compared == STORES_COMPARED || !misses(write);
        graph
            .reads(ir, reader)
            .iter()
            .find_map(|&region| Some(self.under(stretch, region).enumerate().find(may_hit)?.1))
    }
}

/// Whether literals show that two index lists for one buffer name different elements.
pub fn are_apart(ir: &Arena, a: &[ExprId], b: &[ExprId]) -> bool {
    let differ = |(&a, &b): (&ExprId, &ExprId)| ir.as_const(a).zip(ir.as_const(b)).is_some_and(|(a, b)| a != b);
    a.len() == b.len() && a.iter().zip(b).any(differ)
}

/// The `var`s that the statements assign.
pub fn assigned_in(block: &[Stmt]) -> rustc_hash::FxHashSet<VarId> {
    let mut assigned = rustc_hash::FxHashSet::default();
    walk::for_each_stmt(block, &mut |stmt| {
        assigned.extend(stmt.target().filter(|_| matches!(stmt.kind, StmtKind::Assign { .. })))
    });
    assigned
}

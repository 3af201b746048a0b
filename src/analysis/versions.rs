//! For a pass that walks a function in order: whether a `var` may have been assigned since some earlier point.

use super::changes::Assignments;
use crate::diagnostic::Span;
use crate::ir::walk::PerVar;
use crate::ir::{Arena, ExprId, Stmt, StmtKind, Traits, VarId, VarKind};

/// Two reads of a `var` at the same version, one of which is in the scope of the other's `let`, have the same value.
#[derive(Default)]
pub struct Versions {
    latest: PerVar<(u32, Span)>,
    assignments: Assignments,
}

impl Versions {
    pub fn of(&self, var: VarId) -> u32 {
        self.latest[var].0
    }

    /// The `var`s that an expression reads, each with its current version.
    pub fn read_by(&self, ir: &Arena, expr: ExprId) -> Vec<(VarId, u32)> {
        let mut reads = Vec::new();
        ir.for_each_with(Traits::MUTABLES, expr, |node| {
            let var = ir[node].op.variable().filter(|&var| ir[var].kind == VarKind::Mutable);
            reads.extend(var.map(|var| (var, self.of(var))));
        });
        reads
    }

    /// The assignment that made the current version.
    pub fn made_by(&self, var: VarId) -> Span {
        self.latest[var].1
    }

    /// Call this before looking into any statement. What a loop assigns has changed by its second iteration.
    pub fn enter(&mut self, stmt: &Stmt) {
        let inside = self.assignments.of(stmt);
        if stmt.is_loop() {
            for &(var, span) in self.assignments.firsts(inside) {
                self.latest[var] = (self.latest[var].0 + 1, span);
            }
        }
    }

    /// Call this after a statement.
    pub fn leave(&mut self, stmt: &Stmt) {
        if let StmtKind::Assign { var, .. } = stmt.kind {
            self.latest[var] = (self.of(var) + 1, stmt.span);
        }
    }
}

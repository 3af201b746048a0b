//! The places that one statement reads and writes, at the iteration that a [`Trace`] has reached.

use super::Trace;
use crate::ir::walk::deeper;
use crate::ir::{BinaryOp, Effects, ExprId, Op, Stmt, StmtKind, Traits, VarId, VarKind};

impl Trace<'_> {
    /// Those of the statement itself, and not of its blocks.
    pub(super) fn accesses(&mut self, stmt: &Stmt) {
        for operand in stmt.operands() {
            self.reads(operand);
        }
        match &stmt.kind {
            &StmtKind::Let { var, .. } => self.history.declare(var),
            StmtKind::Allocate(allocate) => self.history.declare(allocate.buffer),
            &StmtKind::Assign { var, .. } => self.touch(Some(var), vec![], true),
            StmtKind::Store(store) => self.elements(store.buffer, &store.indices, store.predicate, true),
            StmtKind::Print(_) | StmtKind::Assert { .. } => self.touch(None, vec![], true),
            &StmtKind::Free(buffer) if !self.is_private(buffer) => self.leave_out("a `free`".into()),
            _ => {}
        }
    }

    pub(super) fn reads(&mut self, expr: ExprId) {
        let ir = self.facts.ir;
        if ir[expr].effects.is_empty() && !ir[expr].traits.intersects(Traits::MUTABLES | Traits::CALLS) {
            return;
        }
        let (op, args) = ir.view(expr);
        self.values.work += args.len();
        let condition = if ir.is_lazy(expr) { self.test(args[0]) } else { None };
        for (position, &arg) in args.iter().enumerate() {
            // The second argument is needed if the first holds, except by `||`; a third is needed if it does not.
            let needs = position == 1 && op != Op::Binary(BinaryOp::Or);
            if position == 0 || condition.is_none_or(|holds| holds == needs) {
                deeper(|| self.reads(arg));
            }
        }
        match op {
            Op::Var(var) if ir[var].kind == VarKind::Mutable && self.values.is_written[var] => {
                self.touch(Some(var), vec![], false);
            }
            Op::Load { buffer, .. } => {
                let (indices, predicate) = ir.load_parts(expr);
                self.elements(buffer, indices, predicate, false);
            }
            Op::Call(callee) if !(ir.own_effects(op) - Effects::FAULTS).is_empty() => {
                self.leave_out(format!("a call of `{}`", self.facts.program[callee].name));
            }
            _ => {}
        }
    }

    /// Whether a condition holds, unless that depends on data.
    pub(super) fn test(&mut self, condition: ExprId) -> Option<bool> {
        self.mask(condition).map(|lanes| lanes[0] != 0)
    }

    fn mask(&mut self, condition: ExprId) -> Option<Vec<u64>> {
        let lanes = self.values.lanes(condition);
        if lanes.is_none() {
            self.note("A test that depends on data is taken both ways.".into());
        }
        lanes
    }

    fn elements(&mut self, buffer: VarId, indices: &[ExprId], predicate: Option<ExprId>, writes: bool) {
        self.is_busy = true;
        if !self.values.is_written[buffer] || self.is_private(buffer) {
            return;
        }
        let is_buffer = matches!(self.facts.ir[buffer].kind, VarKind::Buffer { .. });
        if !is_buffer && !self.values.is_fixed(buffer) {
            return self.leave_out(format!("{}, which may point to several buffers", self.name(buffer)));
        }
        if *self.ranks[buffer].get_or_insert(indices.len()) != indices.len() {
            self.leave_out(format!("{} between a flat index and one for each dimension", self.name(buffer)));
        }
        let Some(indices) = indices.iter().map(|&index| self.values.lanes(index)).collect::<Option<Vec<_>>>() else {
            return self.leave_out(format!("{} where a subscript depends on data", self.name(buffer)));
        };
        let mask = predicate.and_then(|predicate| self.mask(predicate));
        for lane in 0..indices.iter().map(Vec::len).max().unwrap_or(1) {
            // A scalar serves every lane.
            let in_lane = |lanes: &Vec<u64>| lanes[lane % lanes.len()];
            if mask.as_ref().is_none_or(|mask| in_lane(mask) != 0) {
                self.touch(Some(buffer), indices.iter().map(in_lane).collect(), writes);
            }
        }
    }

    /// Whether each point allocates the buffer for itself.
    fn is_private(&self, buffer: VarId) -> bool {
        let (outline, inner) = (self.facts.outline(), self.plane.loops[self.plane.loops.len() - 1]);
        matches!(self.facts.ir[buffer].kind, VarKind::Buffer { .. })
            && outline.declaration(buffer).is_some_and(|stmt| outline.extent(inner).contains(&stmt))
    }

    fn touch(&mut self, name: Option<VarId>, indices: Vec<u64>, writes: bool) {
        self.is_busy = true;
        self.values.work += 1;
        self.history.touch(name, indices, writes, self.current);
    }

    fn leave_out(&mut self, what: String) {
        self.is_busy = true;
        self.note(format!("No arrows are drawn for {what}."));
    }
}

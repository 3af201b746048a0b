//! Carries out the plans: a load before the loop, a `var` in it, and a store on each way out.

use rustc_hash::FxHashMap;

use super::accesses::{Key, key};
use super::plan::Plan;
use crate::analysis::loops;
use crate::analysis::numbering::Numbering;
use crate::ir::names::FreshNames;
use crate::ir::walk::Rewriter;
use crate::ir::*;

pub fn promote(function: &mut Function, plans: Vec<Plan>) {
    let (numbering, vars, write_backs) = Default::default();
    let names = FreshNames::of(function);
    Promote { plans: plans.into_iter(), names, numbering, vars, write_backs }.function(function);
}

struct Promote {
    plans: std::vec::IntoIter<Plan>,
    names: FreshNames,
    numbering: Numbering,
    /// The elements that the loops around the current statement keep, and the stores that put them back.
    vars: FxHashMap<Key, VarId>,
    write_backs: Block,
}

impl Rewriter for Promote {
    fn expr(&mut self, ir: &mut Arena, expr: ExprId) -> ExprId {
        if self.vars.is_empty() || !ir[expr].effects.contains(Effects::READS) {
            return expr;
        }
        if let (Op::Load { buffer, predicated: false }, indices) = ir.view(expr)
            && let Some(var) = self.var(ir, buffer, indices)
        {
            return ir.read(var, ir[expr].span);
        }
        self.args(ir, expr)
    }

    fn stmt(&mut self, ir: &mut Arena, mut stmt: Stmt, out: &mut Block) {
        if stmt.is_loop() {
            let plan = self.plans.next().unwrap_or_default();
            return self.rewrite_loop(ir, stmt, plan, out);
        }
        let stored = match &stmt.kind {
            StmtKind::Store(Store { buffer, indices, predicate: None, .. }) => self.var(ir, *buffer, indices),
            _ => None,
        };
        self.parts(ir, &mut stmt);
        match (&stmt.kind, stored) {
            (StmtKind::Store(store), Some(var)) => stmt.kind = StmtKind::Assign { var, value: store.value },
            (StmtKind::Return(_), _) => out.extend(self.write_backs.iter().cloned()),
            _ => {}
        }
        out.push(stmt);
    }
}

impl Promote {
    fn var(&mut self, ir: &Arena, buffer: VarId, indices: &[ExprId]) -> Option<VarId> {
        self.vars.get(&key(&mut self.numbering, ir, buffer, indices)?).copied()
    }

    fn rewrite_loop(&mut self, ir: &mut Arena, mut stmt: Stmt, plan: Plan, out: &mut Block) {
        // The guard comes before this loop's `var`s, but may read those of the loops around it.
        let guard = if plan.needs_guard { loops::entry_test(ir, &stmt) } else { None };
        let guard = guard.map(|test| self.expr(ir, test));
        let (mut body, mut keys, mark, header) = (Block::new(), Vec::new(), self.write_backs.len(), stmt.span);
        for load in plan.elements {
            let Expr { op: Op::Load { buffer, .. }, ty, span, .. } = ir[load] else { continue };
            let indices = Exprs::from_slice(ir.args(load));
            let Some(key) = key(&mut self.numbering, ir, buffer, &indices) else { continue };
            let var = ir.declare(self.names.temporary_name(), ty, VarKind::Mutable, span);
            body.push(Stmt::define(ir, var, load));
            let store = Store { predicate: None, buffer, indices, value: ir.read(var, span), target: span };
            self.write_backs.push(Stmt::new(StmtKind::Store(store), span));
            self.vars.insert(key.clone(), var);
            keys.push(key);
        }
        self.parts(ir, &mut stmt);
        keys.iter().for_each(|key| _ = self.vars.remove(key));
        body.push(stmt);
        body.extend(self.write_backs.drain(mark..));
        match guard {
            Some(condition) => {
                out.push(Stmt::new(StmtKind::If { arms: vec![Arm { condition, body }], otherwise: vec![] }, header));
            }
            None => out.append(&mut body),
        }
    }
}

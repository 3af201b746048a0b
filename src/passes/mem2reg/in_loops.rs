//! Carries out the plan: a load before the loop, a `var` in it, and a store on each way out.

use rustc_hash::FxHashMap;

use super::plan::Plan;
use crate::analysis::hoisting::Guard;
use crate::analysis::loops;
use crate::ir::names::FreshNames;
use crate::ir::walk::Rewriter;
use crate::ir::*;

pub fn promote(function: &mut Function, plan: Plan) {
    let names = FreshNames::of(function);
    Promote { plan, names, vars: FxHashMap::default(), write_backs: vec![] }.function(function);
}

struct Promote {
    plan: Plan,
    names: FreshNames,
    /// The `var` of each element, by the load that stands for it.
    vars: FxHashMap<ExprId, VarId>,
    /// The stores that put back what the loops around the current statement keep.
    write_backs: Block,
}

impl Rewriter for Promote {
    fn expr(&mut self, ir: &mut Arena, expr: ExprId) -> ExprId {
        match self.var(Site::Expr(expr)) {
            Some(var) => ir.read(var, ir[expr].span),
            None if ir[expr].effects.contains(Effects::READS) => self.args(ir, expr),
            None => expr,
        }
    }

    fn stmt(&mut self, ir: &mut Arena, mut stmt: Stmt, out: &mut Block) {
        if let Some((loads, guard)) = self.plan.loops.remove(&stmt.id) {
            return self.rewrite_loop(ir, stmt, &loads, guard, out);
        }
        self.parts(ir, &mut stmt);
        match (&stmt.kind, self.var(Site::Stmt(stmt.id))) {
            (StmtKind::Store(store), Some(var)) => stmt.kind = StmtKind::Assign { var, value: store.value },
            (StmtKind::Return(_), _) => out.extend(self.write_backs.iter().cloned()),
            _ => {}
        }
        out.push(stmt);
    }
}

impl Promote {
    fn var(&self, site: Site) -> Option<VarId> {
        self.vars.get(self.plan.accesses.get(&site)?).copied()
    }

    fn rewrite_loop(&mut self, ir: &mut Arena, mut stmt: Stmt, loads: &[ExprId], guard: Guard, out: &mut Block) {
        // The guard comes before this loop's `var`s, but may read those of the loops around it.
        let mut condition = None;
        if guard == Guard::LoopRuns {
            let mut header = stmt.clone();
            self.header(ir, &mut header);
            condition = Some(loops::entry_test(ir, &header));
        }
        let (mut body, outer_write_backs, span) = (Block::new(), self.write_backs.len(), stmt.span);
        for &load in loads {
            let Expr { op: Op::Load { buffer, .. }, ty, span, .. } = ir[load] else { continue };
            let var = ir.declare(self.names.temporary_name(), ty, VarKind::Mutable, span);
            body.push(Stmt::define(ir, var, load));
            let indices = Exprs::from_slice(ir.args(load));
            let store = Store { predicate: None, buffer, indices, value: ir.read(var, span), target: span };
            self.write_backs.push(Stmt::new(StmtKind::Store(store), span));
            self.vars.insert(load, var);
        }
        self.parts(ir, &mut stmt);
        body.push(stmt);
        body.extend(self.write_backs.drain(outer_write_backs..));
        match condition {
            Some(condition) => {
                out.push(Stmt::guarded(condition, body, vec![], span));
            }
            None => out.append(&mut body),
        }
    }
}

//! The loads that cannot fault just above their loops, whether or not the loops run.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::ranges::{self, Event};
use crate::ir::walk::{self, deeper};
use crate::ir::*;

/// The types of the references that anything in the program frees.
pub fn freed_types(program: &Program) -> FxHashSet<Type> {
    let mut freed = FxHashSet::default();
    for function in &program.functions {
        walk::for_each_stmt(&function.body, &mut |stmt| {
            if let StmtKind::Free(buffer) = stmt.kind {
                freed.insert(function.ir[buffer].ty);
            }
        });
    }
    freed
}

/// Only what is known above the loop counts: a test within it no longer guards a load that has moved.
pub fn of(function: &mut Function, freed: &FxHashSet<Type>) -> FxHashSet<ExprId> {
    let mut any = false;
    walk::for_each_stmt(&function.body, &mut |stmt| {
        any = any || stmt.is_loop() && !own_loads(&function.ir, stmt).is_empty();
    });
    // A node can stand in several loops, and must be safe above them all.
    let mut verdicts = FxHashMap::default();
    if any {
        ranges::visit(function, |ranges, ir, event| {
            let Event::Reached(stmt @ Stmt { kind: StmtKind::For(_) | StmtKind::While { .. }, .. }) = event else {
                return;
            };
            for load in own_loads(ir, stmt) {
                let Op::Load { buffer, .. } = ir[load].op else { continue };
                let is_safe = !freed.contains(&ir[buffer].ty)
                    && ranges.within_extents(ir, buffer, ir.load_parts(load).0).iter().all(|&within| within);
                *verdicts.entry(load).or_insert(true) &= is_safe;
            }
        });
    }
    verdicts.into_iter().filter_map(|(load, is_safe)| is_safe.then_some(load)).collect()
}

/// The loads of one iteration, inner loops aside, that do not plainly depend on the loop's variable.
fn own_loads(ir: &Arena, stmt: &Stmt) -> Vec<ExprId> {
    let is_while = |stmt: &Stmt| matches!(stmt.kind, StmtKind::While { .. });
    let mut operands = if is_while(stmt) { stmt.operands().to_vec() } else { vec![] };
    let mut pending: Vec<&Stmt> = stmt.blocks().into_iter().flatten().collect();
    while let Some(inner) = pending.pop() {
        operands.extend(inner.operands().into_iter().filter(|_| !is_while(inner)));
        pending.extend(inner.blocks().into_iter().filter(|_| !inner.is_loop()).flatten());
    }
    let mut loads = Vec::new();
    operands.retain(|&operand| ir[operand].effects.contains(Effects::READS));
    operands.into_iter().for_each(|operand| _ = mentions(ir, operand, stmt.binder(), &mut loads));
    loads
}

/// Whether the expression reads `var`. Its loads that do not are added to `loads`.
fn mentions(ir: &Arena, expr: ExprId, var: Option<VarId>, loads: &mut Vec<ExprId>) -> bool {
    if ir.is_leaf(expr) {
        return var.is_some() && ir.as_var(expr) == var;
    }
    let found = deeper(|| ir.args(expr).iter().fold(false, |found, &arg| found | mentions(ir, arg, var, loads)));
    loads.extend((!found && matches!(ir[expr].op, Op::Load { .. })).then_some(expr));
    found
}

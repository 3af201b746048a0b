//! Removes the `let`s that only the boilerplate used.

use crate::ir::walk::deeper;
use crate::ir::*;

/// Says which names are still read.
pub fn remove_unused(ir: &Arena, body: &mut Block) -> PerVar<bool> {
    let mut is_used = PerVar::default();
    sweep(ir, body, &mut is_used);
    is_used
}

/// Backwards, so that every use is seen before its `let`.
fn sweep(ir: &Arena, block: &mut Block, is_used: &mut PerVar<bool>) {
    block.reverse();
    block.retain_mut(|stmt| {
        if matches!(stmt.kind, StmtKind::Let { var, value } if !is_used[var] && ir[value].effects.is_pure()) {
            return false;
        }
        stmt.blocks_mut().into_iter().for_each(|inner| deeper(|| sweep(ir, inner, is_used)));
        stmt.operands().into_iter().for_each(|operand| ir.for_each_use(operand, |var, _| is_used[var] = true));
        true
    });
    block.reverse();
}

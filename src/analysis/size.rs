//! How much code there is, for the passes that copy or nest it, and whether there is memory to work on it.

use crate::diagnostic::Diagnostic;
use crate::ir::walk::{self, deeper};
use crate::ir::{Arena, Program, Stmt};
use crate::{limits, memory};

/// An error, unless there is memory for the costliest of the passes and analyses.
pub fn check_room(program: &Program) -> Result<(), Diagnostic> {
    memory::check_room(weight(program).saturating_mul(limits::WORK_BYTES), "analysing this program")
}

/// The same for a report, which holds the program as it is after each pass.
pub fn check_room_for_report(program: &Program) -> Result<(), Diagnostic> {
    memory::check_room(weight(program).saturating_mul(limits::REPORT_BYTES), "a report on this program")
}

/// The size in expression nodes, with the rest counted as the nodes whose analysis takes as much memory.
fn weight(program: &Program) -> usize {
    let (per_function, per_variable, per_block) = (24, 8, 12);
    let mut nodes = 0;
    for function in &program.functions {
        nodes += per_function + per_variable * function.ir.var_count() + function.ir.nodes().len();
        walk::for_each_stmt(&function.body, &mut |stmt| nodes += 1 + per_block * stmt.blocks().len());
    }
    nodes
}

/// The number of statements and expression nodes, or some number above `limit` if there are more. Comments are free.
pub fn up_to(ir: &Arena, block: &[Stmt], limit: usize) -> usize {
    let mut size = 0;
    for stmt in block.iter().filter(|stmt| !stmt.is_note()) {
        size += 1;
        if size > limit {
            break;
        }
        size += stmt.operands().iter().map(|&operand| ir.size(operand, limit + 1)).sum::<usize>();
        for inner in stmt.blocks() {
            size += deeper(|| up_to(ir, inner, limit.saturating_sub(size)));
        }
    }
    size
}

/// How deep its blocks nest, itself included.
pub fn depth(block: &[Stmt]) -> usize {
    1 + deeper(|| block.iter().flat_map(Stmt::blocks).map(|inner| depth(inner)).max().unwrap_or(0))
}

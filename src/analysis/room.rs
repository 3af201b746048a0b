//! Whether the system has the memory to work on a program.

use crate::diagnostic::Diagnostic;
use crate::ir::{Program, walk};
use crate::{limits, memory};

/// An error, unless there is memory for the costliest of the passes and analyses.
pub fn for_analyses(program: &Program) -> Result<(), Diagnostic> {
    memory::check_room(weight(program).saturating_mul(limits::WORK_BYTES), "analysing this program")
}

/// The same for a report, which holds the program as it is after each pass.
pub fn for_report(program: &Program) -> Result<(), Diagnostic> {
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

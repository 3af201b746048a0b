//! How long the interpreter may look for a fault. It says more about one than machine code can, but is far slower.
//!
//! The limit is in steps and not in seconds, so that a diagnostic is the same on every machine. One step of a vectorised
//! pipeline may be a thousand times the work of a plain loop's, though, so heavy loops get fewer.

use crate::ir::*;

const MOST_STEPS: u64 = 5_000_000;
/// Lanes computed in all: a second or two in the interpreter.
const MOST_WORK: u64 = 250_000_000;

pub fn steps(program: &Program) -> u64 {
    let mut heaviest = 1;
    for function in &program.functions {
        walk::for_each_stmt(&function.body, &mut |stmt| {
            if stmt.is_loop() {
                heaviest = heaviest.max(work_within(&function.ir, stmt));
            }
        });
    }
    MOST_STEPS.min(MOST_WORK / heaviest)
}

/// The lanes that one pass through a statement's blocks may compute. Inner loops take steps of their own.
fn work_within(ir: &Arena, outer: &Stmt) -> u64 {
    let mut work = 0;
    for stmt in outer.blocks().into_iter().flatten() {
        for operand in stmt.operands() {
            ir.search(operand, |expr| {
                work += u64::from(ir[expr].ty.lanes);
                true
            });
        }
        if !stmt.is_loop() {
            work += walk::deeper(|| work_within(ir, stmt));
        }
    }
    work
}

#[cfg(test)]
mod tests {
    use crate::diagnostic::Sources;

    fn steps_with(statement: &str) -> u64 {
        let text =
            format!("allocate a[int32 * 2000]\nfor (y, 0, 9) {{ for (x, 0, 9) {{ if (x > y) {{ {statement} }} }} }}");
        super::steps(&crate::load::from_text("p.hir", text, &mut Sources::default()).unwrap())
    }

    #[test]
    fn a_heavy_loop_gets_fewer_steps() {
        assert_eq!(steps_with("a[x] = a[y] + 1"), super::MOST_STEPS);
        assert!((50_000..100_000).contains(&steps_with("a[ramp(x, 1, 1000)] = a[ramp(y, 1, 1000)]")));
    }
}

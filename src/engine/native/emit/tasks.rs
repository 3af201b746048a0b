//! Loops that become functions of their own, each of a range of its iterations.
//!
//! The host hands such a function of a `parallel` loop out to threads. A large serial nest gets one too, since the
//! functions are compiled side by side, and a C compiler needs more than twice as long for a function twice the size.

use std::collections::BTreeSet;

use super::loops::has_loop;
use super::spelling::call;
use super::{Emitter, Mode};
use crate::analysis::size;
use crate::ir::*;

/// How many parallel loops within each other are shared out. Deeper ones run in order.
const MOST_NESTED_TASKS: usize = 3;
/// A serial nest of this many nodes is set apart.
const LARGE_NEST: usize = 400;

impl Emitter<'_> {
    /// Writes the loop as a function and its call, unless it is better left in place.
    pub(super) fn set_apart(&mut self, stmt: &Stmt, header: &Loop, [min, extent]: &[String; 2]) -> bool {
        let most_tasks = match self.mode {
            Mode::Quick => MOST_NESTED_TASKS,
            Mode::Portable => 1,
            Mode::Counting | Mode::Describing => return false,
        };
        let is_parallel =
            matches!(header.kind, LoopKind::Parallel | LoopKind::GpuBlock) && self.body.tasks < most_tasks;
        let is_large = || {
            self.body.loops.is_empty()
                && has_loop(&header.body)
                && size::up_to(self.ir, &header.body, LARGE_NEST) >= LARGE_NEST
        };
        let Some(captures) = (is_parallel || is_large()).then(|| self.captures(header)).flatten() else { return false };

        let (task, homes) = (self.fresh("task"), &self.facts().homes);
        let parts = Vec::from_iter(captures.into_iter().flat_map(|var| self.parts(var, homes[var])));
        let names: String = parts.iter().map(|(_, name)| format!(", {name}")).collect();
        // Only on a parameter does `restrict` tell the C compiler anything, so the body gets its variables as such.
        let range = ["min", "extent"].map(|name| ("i32".to_string(), name.to_string()));
        let signature = self.signature("APART", &format!("{task}_body"), Type::UNIT, &[&range, &parts[..]].concat());
        let tasks = self.body.tasks + usize::from(is_parallel);
        let body = self.definition(&signature, |this| {
            this.body.tasks = tasks;
            this.serial_loop(
                stmt,
                header,
                if is_parallel { ["min".into(), "extent".into()] } else { known([min, extent]) },
            );
        });
        self.unit.parts.push(body);
        self.prototypes += &format!("{signature};\n");
        if is_parallel {
            self.define_task(&task, &parts);
            self.line(format!("parallel(run, {task}, &(struct {task}){{depth, {min}{names}}}, {extent});"));
            self.unit.has_threads = true;
        } else {
            self.line(format!("{task}_body(run, depth, {min}, {extent}{names});"));
        }
        true
    }

    /// Defines the closure of a parallel loop, and the function that unpacks it for a thread.
    fn define_task(&mut self, task: &str, parts: &[(String, String)]) {
        let fields: String =
            parts.iter().map(|(ty, name)| format!("  {} {name};\n", ty.replace("restrict", ""))).collect();
        self.functions += &format!("\nstruct {task} {{\n  u32 depth;\n  i32 min;\n{fields}}};\n");
        let signature = format!("LOCAL void {task}(struct run *run, const void *closure, i32 first, i32 count)");
        let unpacking = self.definition(&signature, |this| {
            let first = this.helpers.binary(BinaryOp::Add, Scalar::I32, "c->min", "first");
            let fixed = ["run".into(), "c->depth".into(), first, "count".into()];
            let args = Vec::from_iter(fixed.into_iter().chain(parts.iter().map(|(_, name)| format!("c->{name}"))));
            this.line(format!("const struct {task} *c = closure;"));
            this.line(call(&format!("{task}_body"), &args) + ";");
        });
        self.functions += &unpacking;
    }

    /// The variables from outside that the loop's body reads, if it can be set apart.
    ///
    /// Running in place is always right, so a loop stays there if it could disturb anything outside itself but the
    /// elements of buffers.
    fn captures(&self, header: &Loop) -> Option<BTreeSet<VarId>> {
        if verify::breaks(&header.body) {
            return None;
        }
        let (ir, mut own, mut used) = (self.ir, BTreeSet::from([header.var]), BTreeSet::new());
        let mut disturbs = self.survey.needs_main_thread(self.program, self.id, &header.body);
        walk::for_each_stmt(&header.body, &mut |stmt| {
            own.extend(stmt.binder());
            used.extend(stmt.target());
            disturbs |= match stmt.kind {
                StmtKind::Assign { var, .. } | StmtKind::Free(var) => !own.contains(&var),
                _ => matches!(stmt.kind, StmtKind::Return(_)),
            };
            for operand in stmt.operands() {
                ir.search(operand, |expr| {
                    match ir[expr].op {
                        Op::Let(var) => _ = own.insert(var),
                        op => used.extend(op.variable()),
                    }
                    true
                });
            }
        });
        (!disturbs).then(|| &used - &own)
    }
}

/// The bounds of a serial loop within its function: the literals that they are, or else its parameters.
fn known([min, extent]: [&String; 2]) -> [String; 2] {
    [(min, "min"), (extent, "extent")]
        .map(|(text, name)| if text.parse::<i32>().is_ok() { text.clone() } else { name.into() })
}

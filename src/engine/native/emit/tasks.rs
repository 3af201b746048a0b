//! A `parallel` loop becomes a function of a range of its iterations, which the host hands out to threads.

use std::collections::BTreeSet;

use super::Emitter;
use super::spelling::call;
use crate::ir::*;

impl Emitter<'_> {
    /// The variables from outside that the loop's body reads, if it can run on other threads.
    ///
    /// Running in order is always right, so a loop stays on its thread if it could disturb anything outside itself but
    /// the elements of buffers.
    pub(super) fn captures(&self, header: &Loop) -> Option<BTreeSet<VarId>> {
        let is_wanted = matches!(header.kind, LoopKind::Parallel | LoopKind::GpuBlock);
        if !is_wanted || self.counts_steps || self.body.is_task || verify::breaks(&header.body) {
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

    pub(super) fn spawn(&mut self, stmt: &Stmt, header: &Loop, captures: BTreeSet<VarId>, [min, extent]: [String; 2]) {
        let (task, homes) = (self.fresh("task"), &self.facts().homes);
        let parts = Vec::from_iter(captures.into_iter().flat_map(|var| self.parts(var, homes[var])));
        let fields: String =
            parts.iter().map(|(ty, name)| format!("  {} {name};\n", ty.replace("restrict", ""))).collect();
        self.definitions += &format!("\nstruct {task} {{\n  u32 depth;\n  i32 min;\n{fields}}};\n");

        // Only on a parameter does `restrict` tell the C compiler anything, so the body gets a function of its own.
        let range = ["min", "extent"].map(|name| ("i32".to_string(), name.to_string()));
        let signature = self.signature(&format!("{task}_body"), Type::UNIT, &[&range, &parts[..]].concat());
        self.define(&signature, |this| {
            this.body.is_task = true;
            this.serial_loop(stmt, header, ["min".into(), "extent".into()]);
        });
        self.define(
            &format!("static void {task}(struct run *run, const void *closure, i32 first, i32 count)"),
            |this| {
                let first = this.helpers.binary(BinaryOp::Add, Scalar::I32, "c->min", "first");
                let fixed = ["run".into(), "c->depth".into(), first, "count".into()];
                let args = Vec::from_iter(fixed.into_iter().chain(parts.iter().map(|(_, name)| format!("c->{name}"))));
                this.line(format!("const struct {task} *c = closure;"));
                this.line(call(&format!("{task}_body"), &args) + ";");
            },
        );
        let values: String = parts.iter().map(|(_, name)| format!(", {name}")).collect();
        self.line(format!("parallel(run, {task}, &(struct {task}){{depth, {min}{values}}}, {extent});"));
        self.unit.has_threads = true;
    }
}

//! `for` loops. An innermost one is written twice: without checks, if the tests of its plan pass, and with them.

use super::Emitter;
use super::plan::Plan;
use crate::ir::*;

impl Emitter<'_> {
    pub(super) fn for_statement(&mut self, stmt: &Stmt, header: &Loop) {
        // The body may assign a `var` that is a bound.
        let bounds = [header.min, header.extent].map(|bound| match self.expr(bound) {
            text if self.ir[bound].traits.contains(Traits::MUTABLES) => self.temporary(Type::INT32, &text),
            text => self.atom(Type::INT32, text),
        });
        match self.captures(header) {
            Some(captures) => self.spawn(stmt, header, captures, bounds),
            None => self.serial_loop(stmt, header, bounds),
        }
    }

    pub(super) fn serial_loop(&mut self, stmt: &Stmt, header: &Loop, [min, extent]: [String; 2]) {
        let (count, var) = (self.fresh("n"), self.name(header.var));
        let value = self.arithmetic(BinaryOp::Add, &min, &count);
        let version = |this: &mut Self, is_checked: bool| {
            this.braced(format!("for (i32 {count} = 0; {count} < {extent}; {count}++)"), |this| {
                is_checked.then(|| this.line("step(run);"));
                this.line(format!("const i32 {var} = {value};"));
                this.loop_body(&header.body);
            });
        };
        let is_innermost = !self.counts_steps && !has_loop(&header.body);
        let Some(plan) = is_innermost.then(|| self.plan(stmt, header, &min, (&count, &extent))).flatten() else {
            return version(self, true);
        };
        self.body.plan = plan;
        let separator = format!(" &&\n{}", "  ".repeat(self.body.indent.min(24) + 3));
        self.under(format!("if (LIKELY({})) {{", self.body.plan.tests.join(&separator)), |this| {
            if this.body.plan.crosses_rows {
                // Such loads miss the cache, and with the loop unrolled the processor fetches further ahead.
                this.line("_Pragma(\"GCC unroll 4\")");
            }
            version(this, false)
        });
        self.body.plan = Plan::default();
        self.braced("} else", |this| version(this, true));
    }
}

fn has_loop(block: &Block) -> bool {
    block.iter().any(|stmt| stmt.is_loop() || walk::deeper(|| stmt.blocks().into_iter().any(has_loop)))
}

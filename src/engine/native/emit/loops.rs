//! `for` loops. An innermost one does without checks if the tests of its plan pass.

use super::plan::Plan;
use super::{Emitter, Mode};
use crate::analysis::size;
use crate::ir::*;

/// An innermost loop of a known extent up to this is over too soon to need a look for Ctrl-C.
const BRIEF_EXTENT: i32 = 4096;
/// A body of at most this many nodes is worth unrolling.
const SMALL_BODY: usize = 150;

impl Emitter<'_> {
    pub(super) fn for_statement(&mut self, stmt: &Stmt, header: &Loop) {
        // The body may assign a `var` that is a bound.
        let bounds = [header.min, header.extent].map(|bound| match self.expr(bound) {
            text if self.ir[bound].traits.contains(Traits::MUTABLES) => self.temporary(Type::INT32, &text),
            text => self.atom(Type::INT32, text),
        });
        if !self.set_apart(stmt, header, &bounds) {
            self.serial_loop(stmt, header, bounds);
        }
    }

    pub(super) fn serial_loop(&mut self, stmt: &Stmt, header: &Loop, [min, extent]: [String; 2]) {
        let (count, var) = (self.fresh("n"), self.name(header.var));
        let value = self.arithmetic(BinaryOp::Add, &min, &count);
        let is_innermost = matches!(self.mode, Mode::Quick | Mode::Portable) && !has_loop(&header.body);
        let is_brief = is_innermost && extent.parse().is_ok_and(|extent: i32| extent <= BRIEF_EXTENT);
        let version = |this: &mut Self, has_steps: bool| {
            this.braced(format!("for (i32 {count} = 0; {count} < {extent}; {count}++)"), |this| {
                has_steps.then(|| this.line("step(run);"));
                this.line(format!("const i32 {var} = {value};"));
                this.body.loop_variables.push(header.var);
                this.loop_body(&header.body);
                this.body.loop_variables.pop();
            });
        };
        let Some(plan) = is_innermost.then(|| self.plan(stmt, header, &min, (&count, &extent))).flatten() else {
            return version(self, !is_brief);
        };
        let separator = format!(" &&\n{}", "  ".repeat(self.body.indent.min(24) + 3));
        let (tests, is_decisive) = (plan.tests.join(&separator), plan.is_decisive);
        let quick_version = |this: &mut Self| {
            if plan.crosses_rows && size::up_to(this.ir, &header.body, SMALL_BODY) < SMALL_BODY {
                // Such loads miss the cache, and with the loop unrolled the processor fetches further ahead.
                this.line("_Pragma(\"GCC unroll 4\")");
            }
            this.body.plan = plan;
            version(this, false);
            this.body.plan = Plan::default();
        };
        if is_decisive {
            if !tests.is_empty() {
                self.line(format!("if ({extent} > 0) require(run, {tests});"));
            }
            quick_version(self);
        } else {
            self.under(format!("if (LIKELY({tests})) {{"), quick_version);
            self.braced("} else", |this| version(this, !is_brief));
        }
    }
}

pub fn has_loop(block: &Block) -> bool {
    block.iter().any(|stmt| stmt.is_loop() || walk::deeper(|| stmt.blocks().into_iter().any(has_loop)))
}

//! Reuses a value that an earlier statement computed, loaded or stored.
//!
//! ```hir
//! func f(a: out int32[8], x: int32, y: int32) {
//!   a[x] = x*y
//!   if (x < y) {
//!     print(a[x], y*x)
//!   }
//! }
//! ```
//!
//! becomes
//!
//! ```hir
//! func f(a: out int32[8], x: int32, y: int32) {
//!   let t0 = x*y
//!   a[x] = t0
//!   if (x < y) {
//!     print(t0, t0)
//!   }
//! }
//! ```
//!
//! Global value numbering gives one number to expressions that must be equal:
//! the same operation on the same numbers, in either order if it commutes. A
//! later one is replaced by the first if the first dominates it, which here
//! means that it is earlier in the same block or in one around it.
//!
//! A `var` gets a new number when it may have been assigned, and a load when
//! its element may have been written. After a store, a load of that element has
//! the number of the stored value.
//!
//! A first occurrence is named by a `let` above its statement. So it is not
//! reused if it cannot move there: from an operand that may be skipped, from a
//! `while`'s condition, or, for a load, from a statement whose calls have
//! effects.

mod key;
mod memory;
mod plan;

use self::plan::{Edit, Plan, Source};
use super::Context;
use crate::diagnostic::Diagnostic;
use crate::ir::names::FreshNames;
use crate::ir::walk::Rewriter;
use crate::ir::*;

pub fn run(program: &mut Program, context: &mut Context) {
    context.with_graphs(program, |function, aliases, context| {
        let plan = Plan::of(function, aliases, &mut context.remarks);
        if !plan.edits.is_empty() {
            context.again |= plan.left_some;
            let names = FreshNames::of(function);
            Reuse { context, plan, names, position: 0, next_edit: 0, bindings: vec![] }.function(function);
        }
    });
}

/// Carries out a plan. It meets the nodes in the order in which the plan counted them.
struct Reuse<'a> {
    context: &'a mut Context,
    plan: Plan,
    names: FreshNames,
    position: u32,
    next_edit: usize,
    /// The `let`s that go above the current statement.
    bindings: Block,
}

impl Rewriter for Reuse<'_> {
    #[inline]
    fn expr(&mut self, ir: &mut Arena, expr: ExprId) -> ExprId {
        match self.plan.edits.get(self.next_edit) {
            Some(&(position, edit)) if position == self.position => self.apply(ir, expr, edit),
            _ => {
                self.position += 1;
                match ir.is_leaf(expr) {
                    // Later passes are much quicker if the nodes that stay lie together, and not among dead ones.
                    true if self.plan.drops_much => ir.at(expr, ir[expr].span),
                    true => expr,
                    false => ir.map_args(expr, |ir, arg| self.expr(ir, arg)),
                }
            }
        }
    }

    fn stmt(&mut self, ir: &mut Arena, mut stmt: Stmt, out: &mut Block) {
        self.header(ir, &mut stmt);
        out.append(&mut self.bindings);
        stmt.blocks_mut().iter_mut().for_each(|block| self.block(ir, block));
        out.push(stmt);
    }
}

impl Reuse<'_> {
    fn apply(&mut self, ir: &mut Arena, expr: ExprId, edit: Edit) -> ExprId {
        let span = ir[expr].span;
        self.next_edit += 1;
        match edit {
            Edit::Reuse { origin, nodes } => {
                self.position += nodes;
                let origin = &self.plan.origins[origin as usize];
                let value = match origin.source {
                    Source::Leaf(leaf) => ir.at(leaf, span),
                    Source::Name(var) => ir.read(var, span),
                    Source::Node(_) => unreachable!("an origin is named before it is reused"),
                };
                self.context.remarks.done(|printer| {
                    Diagnostic::remark(format!("{} is now {}", printer.quote(ir, expr), printer.quote(ir, value)))
                        .label(span, "its value is known already")
                        .label(origin.span, "from here")
                });
                value
            }
            Edit::Name { origin } => {
                self.position += 1;
                let value = ir.map_args(expr, |ir, arg| self.expr(ir, arg));
                let var = self.names.temporary(ir, ir[expr].ty, span);
                self.plan.origins[origin as usize].source = Source::Name(var);
                self.bindings.push(Stmt::define(ir, var, value));
                ir.read(var, span)
            }
        }
    }
}

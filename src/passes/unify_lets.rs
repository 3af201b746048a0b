//! Removes a `let` whose value an earlier `let` already has.
//!
//! ```hir
//! func f(x: int32) {
//!   let a = x*x + 1
//!   let b = x*x + 1
//!   print(a*2, b*3)
//! }
//! ```
//!
//! becomes
//!
//! ```hir
//! func f(x: int32) {
//!   let a = x*x + 1
//!   print(a*2, a*3)
//! }
//! ```
//!
//! The first `let` must still be in scope, and the value must be pure and free
//! of loads, so that it is the same both times. A value that reads a `var` is
//! the same only if no assignment can come between. `gvn` goes further: it
//! also reuses loads, and values that have no name yet.

use rustc_hash::FxHashMap;

use super::{Context, Verdict};
use crate::analysis::numbering::{Number, Numbering};
use crate::analysis::versions::Versions;
use crate::diagnostic::Diagnostic;
use crate::ir::walk::{PerVar, Rewriter, deeper};
use crate::ir::*;

pub fn run(program: &mut Program, context: &mut Context) {
    for function in &mut program.functions {
        let (numbering, versions, in_scope, log, replacements) = Default::default();
        UnifyLets { context, numbering, versions, in_scope, log, replacements }.function(function);
    }
}

/// A `let`, with the versions of the `var`s that it read.
type Earlier = (VarId, Vec<(VarId, u32)>);

struct UnifyLets<'a> {
    context: &'a mut Context,
    numbering: Numbering,
    versions: Versions,
    /// The latest `let` that is written in each way.
    in_scope: FxHashMap<Number, Earlier>,
    /// What each entry of `in_scope` took the place of.
    log: Vec<(Number, Option<Earlier>)>,
    replacements: PerVar<Option<VarId>>,
}

impl Rewriter for UnifyLets<'_> {
    fn name(&mut self, _: &Arena, var: VarId) -> VarId {
        self.replacements[var].unwrap_or(var)
    }

    fn expr(&mut self, ir: &mut Arena, expr: ExprId) -> ExprId {
        let (Op::Let(var), &[value, body]) = ir.view(expr) else { return self.args(ir, expr) };
        let value = deeper(|| self.expr(ir, value));
        let mark = self.log.len();
        let is_duplicate = self.is_duplicate(ir, var, value);
        let body = deeper(|| self.expr(ir, body));
        self.leave_scope(mark);
        if is_duplicate { body } else { ir.rebuild(expr, Op::Let(var), &[value, body]) }
    }

    fn stmt(&mut self, ir: &mut Arena, mut stmt: Stmt, out: &mut Block) {
        self.versions.enter(&stmt);
        self.parts(ir, &mut stmt);
        self.versions.leave(&stmt);
        match stmt.kind {
            StmtKind::Let { var, value } if ir[var].kind == VarKind::Let && self.is_duplicate(ir, var, value) => {
                stmt.discard(out)
            }
            _ => out.push(stmt),
        }
    }

    fn block(&mut self, ir: &mut Arena, block: &mut Block) {
        let mark = self.log.len();
        self.statements(ir, block);
        self.leave_scope(mark);
    }
}

impl UnifyLets<'_> {
    fn leave_scope(&mut self, mark: usize) {
        for (number, hidden) in self.log.drain(mark..).rev() {
            self.in_scope.remove(&number);
            self.in_scope.extend(hidden.map(|hidden| (number, hidden)));
        }
    }

    /// Either points the uses of `var` at an earlier `let`, or offers `var` to later ones.
    fn is_duplicate(&mut self, ir: &Arena, var: VarId, value: ExprId) -> bool {
        // A binder makes it unlike any other, and numbering each of a nest of such values would be quadratic.
        if ir[value].traits.contains(Traits::BINDERS) {
            return false;
        }
        let number = self.numbering.expr(ir, value);
        if let Some((first, reads)) = self.in_scope.get(&number) {
            let (name, first_name) = (&ir[var].name, &ir[*first].name);
            let about = |message: String| {
                Diagnostic::remark(message)
                    .label(ir[var].span, "defined again here")
                    .label(ir[*first].span, "first defined here")
            };
            let stale = reads.iter().find(|&&(read, version)| self.versions.of(read) != version);
            if !ir[value].effects.is_pure() {
                self.context
                    .remarks
                    .add(Verdict::Unsafe, |_| about(format!("`{name}` looks like `{first_name}`, but has an effect")));
            } else if ir[value].effects.contains(Effects::READS) {
                self.context.remarks.add(Verdict::Unproved, |_| {
                    about(format!("`{name}` looks like `{first_name}`, but reads memory")).help("`gvn` reuses loads")
                });
            } else if let Some(&(read, _)) = stale {
                self.context.remarks.add(Verdict::Unproved, |_| {
                    about(format!("`{name}` looks like `{first_name}`, but `{}` may have changed", ir[read].name))
                        .label(self.versions.made_by(read), "assigned here")
                });
            } else {
                self.context
                    .remarks
                    .done(|_| about(format!("`{name}` equals `{first_name}`, which now takes its place")));
                self.replacements[var] = Some(*first);
                return true;
            }
        }
        let hidden = self.in_scope.insert(number, (var, self.versions.read_by(ir, value)));
        self.log.push((number, hidden));
        false
    }
}

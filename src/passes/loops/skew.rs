//! Shifts each run of an inner loop by a multiple of an outer loop's variable.
//!
//! ```hir
//! func smooth(a: int32[8, 8]) {
//!   for (i, 1, 7) {
//!     for (j, 1, 7) {
//!       a[j, i] = a[j - 1, i] + a[j, i - 1]
//!     }
//!   }
//! }
//! ```
//!
//! with `skew(j, i, 1)` becomes
//!
//! ```hir
//! func smooth(a: int32[8, 8]) {
//!   for (i, 1, 7) {
//!     for (j, i + 1, 7) {
//!       a[j - i, i] = a[j - i - 1, i] + a[j - i, i - 1]
//!     }
//!   }
//! }
//! ```
//!
//! The iterations keep their order, so no dependence can forbid this, and it
//! saves nothing. It changes the distances: with a factor `f`, `(di, dj)`
//! becomes `(di, dj + f*di)`. Once none is negative, `reorder` and `tile` are
//! legal.
//!
//! Here `(0, 1)` and `(1, 0)` become `(0, 1)` and `(1, 1)`. After
//! `reorder(j, i)` the outer loop carries both, so the inner one may be
//! parallel: it runs along a diagonal of the array, the *wavefront*.
//!
//! The inner loop is the one that shifts, whichever is named first. The factor
//! may be negative.

use super::request::{self, Job, Outcome};
use super::shape::{arithmetic, with_literal};
use crate::diagnostic::Diagnostic;
use crate::ir::BinaryOp::*;
use crate::ir::walk::Rewriter;
use crate::ir::*;
use crate::passes::{Action, Request};

pub fn configure(request: &Request) -> Result<Action, Diagnostic> {
    request::configure_signed(request, 2, run)
}

pub fn run(job: &mut Job) -> Outcome {
    let ([outer, inner], factor) = (job.by_depth()?, job.factors[0]);
    let mut piece = job.piece(inner);
    let ir = &mut job.function().ir;
    let row = ir.read(outer, piece.span);
    let shift = with_literal(ir, Mul, row, factor.abs());
    let [forth, back] = if factor > 0 { [Add, Sub] } else { [Sub, Add] };
    let min = piece.header.min;
    piece.header.min = match ir.as_integer(min) {
        Some(0..) if factor > 0 => arithmetic(ir, Add, shift, min),
        _ => arithmetic(ir, forth, min, shift),
    };
    // Even if the shifted variable wraps, taking the shift off again gives the value that it had.
    ShiftBack { var: inner, back, shift }.block(ir, &mut piece.header.body);

    let (message, span) = (format!("skewed `{}` against `{}`", ir[inner].name, ir[outer].name), piece.span);
    job.replace(inner, vec![piece.into_stmt()]);
    job.done(message, span, "the iterations have new numbers, and the same order");
    Ok(())
}

/// Replaces each read of `var` by `var - shift`, or by `var + shift`.
struct ShiftBack {
    var: VarId,
    back: BinaryOp,
    shift: ExprId,
}

impl Rewriter for ShiftBack {
    fn expr(&mut self, ir: &mut Arena, expr: ExprId) -> ExprId {
        if ir.as_var(expr) == Some(self.var) {
            arithmetic(ir, self.back, expr, self.shift)
        } else {
            self.args(ir, expr)
        }
    }
}

//! Splits a loop into an outer loop over groups, and an inner loop within a group.
//!
//! ```hir
//! func f(a: out int32[n]) {
//!   for (x, 0, n) {
//!     a[x] = x
//!   }
//! }
//! ```
//!
//! with `split(x, 8)` becomes
//!
//! ```hir
//! func f(a: out int32[n]) {
//!   for (x.o, 0, (n - 1)/8 + 1) {
//!     for (x.i, 0, min(8, n - x.o*8)) {
//!       let x = x.o*8 + x.i
//!       a[x] = x
//!     }
//!   }
//! }
//! ```
//!
//! The iterations keep their order, so no dependence can forbid this. It saves
//! nothing, but gives `reorder` and `parallelize` more loops to work on.
//!
//! The `min` shortens the last group. The count of groups is not `(n + 7)/8`,
//! which would wrap near the top of int32. A loop with a `break` is refused,
//! since that would leave only the inner loop.

use super::refusal::Exit;
use super::request::{self, Job, Outcome};
use super::shape::{Piece, arithmetic, derived, with_literal};
use crate::diagnostic::Diagnostic;
use crate::ir::BinaryOp::*;
use crate::ir::*;
use crate::passes::{Action, Request};

pub fn configure(request: &Request) -> Result<Action, Diagnostic> {
    request::configure(request, 1, 1..=1, run)
}

fn run(job: &mut Job) -> Outcome {
    split(job, job.loops[0], job.factors[0]).map(drop)
}

/// Returns the variables of the outer and the inner loop.
pub fn split(job: &mut Job, var: VarId, factor: i32) -> Result<[VarId; 2], Diagnostic> {
    let mut piece = job.piece(var);
    job.check_exits(&piece.header.body, &[Exit::Break])?;
    let mut result = job.settle_bounds(&mut piece.header);
    let (Loop { kind, device, min, extent, mut body, .. }, ir) = (piece.header, &mut job.function().ir);
    let ((outer, group), (inner, offset)) = (derived(ir, var, "o"), derived(ir, var, "i"));
    let (zero, size) = (ir.zero(Type::INT32, piece.span), ir.integer(Type::INT32, factor.into(), piece.span));
    let groups = [(Sub, 1), (Div, factor), (Add, 1)].into_iter().fold(extent, |a, (op, b)| with_literal(ir, op, a, b));
    let start = with_literal(ir, Mul, group, factor);
    let length = if ir.as_integer(extent).is_some_and(|extent| extent % i128::from(factor) == 0) {
        size
    } else {
        let left = arithmetic(ir, Sub, extent, start);
        arithmetic(ir, Min, size, left)
    };
    let value = [start, offset].into_iter().fold(min, |sum, term| arithmetic(ir, Add, sum, term));
    ir.set_kind(var, VarKind::Let);
    body.insert(0, Stmt::define(ir, var, value));
    let [outer_kind, inner_kind] = kinds_of_parts(kind);
    let within = Loop { kind: inner_kind, device: None, var: inner, min: zero, extent: length, body };
    let body = vec![Stmt::new(StmtKind::For(within), piece.span)];
    let header = Loop { kind: outer_kind, device, var: outer, min: zero, extent: groups, body };
    let message = format!("split `{0}` into `{0}.o` and `{0}.i`", ir[var].name);
    result.push(Piece { header, ..piece }.into_stmt());
    job.replace(var, result);
    job.done(message, piece.span, &format!("now in groups of {factor}"));
    Ok([outer, inner])
}

/// The kinds of the outer and the inner part of a loop. Lanes and copies belong innermost, and threads outermost.
pub fn kinds_of_parts(kind: LoopKind) -> [LoopKind; 2] {
    match kind {
        LoopKind::Vectorized | LoopKind::Unrolled => [LoopKind::Serial, kind],
        _ => [kind, LoopKind::Serial],
    }
}

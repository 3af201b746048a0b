//! Takes the first or the last iterations out of a loop.
//!
//! ```hir
//! func differences(a: int32[n], b: out int32[n]) {
//!   for (i, 0, n) {
//!     b[i] = select(i == 0, a[0], a[i] - a[max(i - 1, 0)])
//!   }
//! }
//! ```
//!
//! with `peel(i, 1)` becomes
//!
//! ```hir
//! func differences(a: int32[n], b: out int32[n]) {
//!   if (n >= 1) {
//!     let i = 0
//!     b[i] = select(i == 0, a[0], a[i] - a[max(i - 1, 0)])
//!   }
//!   for (i, 1, n - 1) {
//!     b[i] = select(i == 0, a[0], a[i] - a[max(i - 1, 0)])
//!   }
//! }
//! ```
//!
//! `simplify` can now remove the test and the `max` from the loop. Peeling also
//! removes a dependence that only the first or the last iteration causes.
//!
//! `peel(i, -2)` takes the last two iterations. Each copy runs only if the loop
//! had that many, so this is right for any extent. The order stays the same, so
//! no dependence can forbid it. A loop with a `break` or `continue` is refused.

use super::refusal::Exit;
use super::request::{self, Job, Outcome};
use super::shape::{arithmetic, iteration, with_literal};
use crate::diagnostic::{Diagnostic, words};
use crate::ir::BinaryOp::*;
use crate::ir::*;
use crate::passes::{Action, Request};

pub fn configure(request: &Request) -> Result<Action, Diagnostic> {
    request::configure_signed(request, 1, run)
}

pub fn run(job: &mut Job) -> Outcome {
    peel(job, job.loops[0], job.factors[0])
}

/// Peels `count` iterations from the start of the loop or, if `count` is negative, from its end.
pub fn peel(job: &mut Job, var: VarId, count: i32) -> Outcome {
    let mut piece = job.piece(var);
    job.check_exits(&piece.header.body, &[Exit::Break, Exit::Continue])?;
    let mut result = job.settle_bounds(&mut piece.header);
    let Loop { min, extent, .. } = piece.header;
    let (span, is_first) = (piece.span, count > 0);
    let count = job.ir().as_integer(extent).map_or(count.abs(), |extent| count.abs().min(extent as i32));
    job.check_room_for_copies(&piece, count)?;

    let ir = &mut job.function().ir;
    let mut peeled = Block::new();
    for copy in 0..count {
        // The copy is the `place`-th iteration from the end that is being peeled, if there are that many.
        let place = if is_first { copy + 1 } else { count - copy };
        let value = if is_first {
            with_literal(ir, Add, min, copy)
        } else {
            let end = arithmetic(ir, Add, min, extent);
            with_literal(ir, Sub, end, place)
        };
        let (mut body, exists) = (iteration(ir, &piece, value), with_literal(ir, Ge, extent, place));
        if ir.as_const(exists).is_some() {
            peeled.append(&mut body);
        } else {
            peeled.push(Stmt::guarded(exists, body, vec![], span));
        }
    }
    piece.header.extent = with_literal(ir, Sub, extent, count);
    if is_first {
        piece.header.min = with_literal(ir, Add, min, count);
        result.append(&mut peeled);
    }
    result.push(piece.into_stmt());
    result.append(&mut peeled);

    let message = format!("peeled {} off `{}`", words::count(count as usize, "iteration"), ir[var].name);
    job.replace(var, result);
    job.done(message, span, if is_first { "it now starts later" } else { "it now ends sooner" });
    Ok(())
}

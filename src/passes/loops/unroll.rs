//! Writes out a loop's iterations: all of them, or several in each.
//!
//! ```hir
//! func f(a: out int32[n]) {
//!   for (i, 0, n) {
//!     a[i] = i
//!   }
//! }
//! ```
//!
//! with `unroll(i, 2)` becomes
//!
//! ```hir
//! func f(a: out int32[n]) {
//!   for (i.o, 0, n/2) {
//!     let i = i.o*2
//!     a[i] = i
//!     let i = i.o*2 + 1
//!     a[i] = i
//!   }
//!   for (i, n/2*2, n % 2) {
//!     a[i] = i
//!   }
//! }
//! ```
//!
//! `unroll(i)` leaves no loop, and needs a constant extent. The order stays the
//! same, so no dependence can forbid it. There are fewer iterations to count,
//! and `simplify` and `gvn` can then work across the copies.
//!
//! A loop with a `break` or `continue` is refused, and so is a result of more
//! than a million statements and nodes.

use super::refusal::Exit;
use super::request::{self, Job, Outcome};
use super::shape::{Piece, arithmetic, derived, iteration, tail, with_literal};
use crate::diagnostic::{Diagnostic, words};
use crate::ir::BinaryOp::*;
use crate::ir::*;
use crate::passes::{Action, Request};

pub fn configure(request: &Request) -> Result<Action, Diagnostic> {
    request::configure(request, 1, 0..=1, run)
}

fn run(job: &mut Job) -> Outcome {
    let var = job.loops[0];
    let mut piece = job.piece(var);
    job.check_exits(&piece.header.body, &[Exit::Break, Exit::Continue])?;
    let mut result = job.settle_bounds(&mut piece.header);
    let Loop { min, extent, .. } = piece.header;
    let Some(copies) = job.factors.first().copied().or(job.ir().as_integer(extent).map(|extent| extent as i32)) else {
        let refusal =
            job.refusal("the loop's extent is not a constant").label(job.ir()[extent].span, "this is not known");
        return Err(refusal.help(format!("`unroll({}, 4)` works for any extent", job.ir()[var].name)));
    };
    job.check_room_for_copies(&piece, copies)?;
    let (is_whole, span) = (job.factors.is_empty(), piece.span);
    let ir = &mut job.function().ir;
    if is_whole {
        // With no copies at all, this keeps the comments.
        let body = if copies == 0 { piece.header.body.clone() } else { vec![] };
        Piece { header: Loop { body, ..piece.header.clone() }, ..piece.clone() }.into_stmt().discard(&mut result);
        result.append(&mut written_out(ir, &piece, min, copies));
    } else {
        let (outer, group) = derived(ir, var, "o");
        let start = with_literal(ir, Mul, group, copies);
        let first = arithmetic(ir, Add, min, start);
        let (body, extent) = (written_out(ir, &piece, first, copies), with_literal(ir, Div, extent, copies));
        let (rest, min) = (tail(ir, &piece, copies), ir.zero(Type::INT32, span));
        result.push(Piece { header: Loop { var: outer, min, extent, body, ..piece.header }, ..piece }.into_stmt());
        result.extend(rest);
    }
    job.replace(var, result);
    job.done(
        format!("unrolled `{}`", job.ir()[var].name),
        span,
        &format!("its body is now written out {}", words::count(copies as usize, "time")),
    );
    Ok(())
}

/// A copy of the body, with names of its own, for each value from `first`.
fn written_out(ir: &mut Arena, piece: &Piece, first: ExprId, copies: i32) -> Block {
    let mut all = Block::new();
    for copy in 0..copies {
        let value = with_literal(ir, Add, first, copy);
        all.append(&mut iteration(ir, piece, value));
    }
    all
}

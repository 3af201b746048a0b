//! Interchanges two nested loops.
//!
//! ```hir
//! func f(a: out int32[w, h]) {
//!   for (x, 0, w) {
//!     for (y, 0, h) {
//!       a[x, y] = x + y
//!     }
//!   }
//! }
//! ```
//!
//! with `reorder(x, y)` becomes
//!
//! ```hir
//! func f(a: out int32[w, h]) {
//!   for (y, 0, h) {
//!     for (x, 0, w) {
//!       a[x, y] = x + y
//!     }
//!   }
//! }
//! ```
//!
//! Neighbouring iterations now touch neighbouring elements, which `--cache`
//! shows. The two names may come in either order, and other loops may lie
//! between the two.
//!
//! It is refused if a dependence would be reversed: one that goes forwards in
//! the outer loop and backwards in the inner. Accumulating integers may happen
//! in any order, but floats would round differently.
//!
//! Only `let`s of arithmetic may stand between the loops. A `parallel` loop that
//! moves outwards becomes serial if it would carry a dependence there.
//!
//! The nest may be a triangle or a band, whose inner bounds are affine in the
//! outer variables. Its new bounds are found by Fourier-Motzkin elimination:
//! `for (i, 0, n) { for (j, 0, i + 1) ... }` becomes
//! `for (j, 0, n) { for (i, j, n - j) ... }`. If they might wrap round in int32,
//! a test keeps the old nest for very large bounds, with loops such as `i.large`.

use super::nest::PerfectNest;
use super::request::{self, Job, Outcome};
use super::scan;
use crate::diagnostic::Diagnostic;
use crate::passes::{Action, Request};

pub fn configure(request: &Request) -> Result<Action, Diagnostic> {
    request::configure(request, 2, 0..=0, run)
}

pub fn run(job: &mut Job) -> Outcome {
    let [outer, inner] = job.by_depth()?;
    let mut nest = PerfectNest::between(job, outer, inner)?;
    let mut order: Vec<usize> = (0..nest.loops.len()).collect();
    order.swap(0, nest.loops.len() - 1);
    let carriers = nest.check_order(job, &order)?;
    nest.check_bounds(job, 0)?;
    let iterations = if nest.is_rectangular(job.ir()) { None } else { Some(scan::iterations(job, &nest)?) };

    let span = nest.loops[0].span;
    nest.permute(job, &order, &carriers);
    match iterations {
        Some(iterations) => scan::replace(job, outer, &iterations, &iterations.constraints, nest)?,
        None => {
            let reordered = nest.into_block(job.ir());
            job.replace(outer, reordered);
        }
    }
    let label = if job.force { "this loop has moved in" } else { "no dependence is reversed" };
    job.done(format!("`{}` is now inside `{}`", job.ir()[outer].name, job.ir()[inner].name), span, label);
    Ok(())
}

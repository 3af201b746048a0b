//! Splits two nested loops and interchanges the middle two, to work a tile at a time.
//!
//! ```hir
//! func transpose(a: int32[64, 64], b: out int32[64, 64]) {
//!   for (y, 0, 64) {
//!     for (x, 0, 64) {
//!       b[x, y] = a[y, x]
//!     }
//!   }
//! }
//! ```
//!
//! with `tile(x, y, 16, 8)` becomes
//!
//! ```hir
//! func transpose(a: int32[64, 64], b: out int32[64, 64]) {
//!   for (y.o, 0, 8) {
//!     for (x.o, 0, 4) {
//!       for (y.i, 0, 8) {
//!         let y = y.o*8 + y.i
//!         for (x.i, 0, 16) {
//!           let x = x.o*16 + x.i
//!           b[x, y] = a[y, x]
//!         }
//!       }
//!     }
//!   }
//! }
//! ```
//!
//! A tile's elements are used while they are still in the cache, which
//! `--cache` shows. The first size goes with the first name. Tiles at the edges
//! are cut short, as in `split`.
//!
//! It is refused where `reorder` would be, and one loop must be directly inside
//! the other.

use super::reorder::{self, PerfectNest};
use super::request::{self, Job, Outcome};
use super::split::split;
use crate::diagnostic::Diagnostic;
use crate::passes::{Action, Request};

pub fn configure(request: &Request) -> Result<Action, Diagnostic> {
    request::configure(request, 2, 2..=2, run)
}

fn run(job: &mut Job) -> Outcome {
    let loops = reorder::by_depth(job)?;
    let nest = PerfectNest::between(job, loops[0], loops[1])?;
    if let [_, middle, _, ..] = &nest.loops[..] {
        let refusal = job.refusal("another loop lies between the two").label(middle.span, "this one");
        return Err(refusal.help("`reorder` may move it out of the way"));
    }
    // The test is made on the loops that the user wrote, so that a refusal speaks of those.
    let carriers = reorder::check(job, &nest, |directions| vec![directions[1], directions[0]])?;
    let factor = |job: &Job, var| job.factors[usize::from(job.loops[0] != var)];
    let [_, rows] = split(job, loops[0], factor(job, loops[0]))?;
    let [tiles, _] = split(job, loops[1], factor(job, loops[1]))?;
    PerfectNest::between(job, rows, tiles)?.rebuild(job, &[1, 0], &carriers)
}

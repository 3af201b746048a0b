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
//! the other. In a triangle or a band, such as `skew` leaves, the tiles lie on a
//! grid that starts at 0, and those that the nest does not reach are left out.

use super::nest::PerfectNest;
use super::polyhedron::{Polyhedron, Unknown};
use super::request::{self, Job, Outcome};
use super::scan;
use super::shape::{Piece, arithmetic, derived, with_literal};
use super::split::{kinds_of_parts, split};
use crate::analysis::dependence::Row;
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::passes::{Action, Request};

pub fn configure(request: &Request) -> Result<Action, Diagnostic> {
    request::configure(request, 2, 2..=2, run)
}

fn run(job: &mut Job) -> Outcome {
    let loops = job.by_depth()?;
    let nest = PerfectNest::between(job, loops[0], loops[1])?;
    if let [_, middle, _, ..] = &nest.loops[..] {
        let refusal = job.refusal("another loop lies between the two").label(middle.span, "this one");
        return Err(refusal.help("`reorder` may move it out of the way"));
    }
    // The test is made on the loops that the user wrote, so that a refusal speaks of those.
    let carriers = nest.check_order(job, &[1, 0])?;
    let sizes = loops.map(|var| job.factors[usize::from(job.loops[0] != var)]);
    if !nest.is_rectangular(job.ir()) {
        nest.check_bounds(job, 0)?;
        return tile_polyhedron(job, nest, sizes, &carriers);
    }
    // The outer loop's bounds need no check, since `split` evaluates them once, where the loop did.
    nest.check_bounds(job, 1)?;
    let [_, rows] = split(job, loops[0], sizes[0])?;
    let [tiles, _] = split(job, loops[1], sizes[1])?;
    let mut middle = PerfectNest::between(job, rows, tiles)?;
    middle.permute(job, &[1, 0], &carriers);
    let interchanged = middle.into_block(job.ir());
    job.replace(rows, interchanged);
    Ok(())
}

/// Puts `x.o*size + x.i` for each loop `x` in the nest's inequalities, and scans those with the `.o` loops outermost.
fn tile_polyhedron(job: &mut Job, mut nest: PerfectNest, sizes: [i32; 2], carriers: &[usize]) -> Outcome {
    let (root, span, mut iterations) = (nest.root(), nest.loops[0].span, scan::iterations(job, &nest)?);
    let mut constraints = iterations.constraints.clone();
    let mut variables = Block::new();
    for (piece, size) in std::mem::take(&mut nest.loops).into_iter().zip(sizes) {
        let (var, ir) = (piece.header.var, &mut job.function().ir);
        let ((outer, tile), (inner, offset)) = (derived(ir, var, "o"), derived(ir, var, "i"));
        let start = with_literal(ir, BinaryOp::Mul, tile, size);
        let value = arithmetic(ir, BinaryOp::Add, start, offset);
        variables.push(Stmt::define(ir, var, value));

        let [outer_kind, inner_kind] = kinds_of_parts(piece.header.kind);
        let within = Loop { var: inner, kind: inner_kind, device: None, ..piece.header.clone() };
        nest.loops.push(Piece { header: Loop { var: outer, kind: outer_kind, ..piece.header }, ..piece });
        nest.loops.push(Piece { header: within, span: piece.span, comment: None });
        constraints = in_tiles(&mut iterations, &constraints, [var, outer, inner], size)
            .ok_or_else(|| scan::too_many_parts(job, span))?;
    }
    let old_loops: Vec<VarId> = variables.iter().filter_map(Stmt::binder).collect();
    nest.between.splice(..0, variables);
    // The loops are now `y.o, y.i, x.o, x.i`. The two that change places are one deeper than those that were tested.
    let carriers: Vec<usize> = carriers.iter().map(|depth| depth + 1).collect();
    nest.permute(job, &[0, 2, 1, 3], &carriers);
    scan::replace(job, root, &iterations, &constraints, nest)?;
    for &var in &old_loops {
        job.function().ir.set_kind(var, VarKind::Let);
    }
    let message = format!("tiled `{}` and `{}`", job.ir()[old_loops[0]].name, job.ir()[old_loops[1]].name);
    job.done(message, span, &format!("now in tiles of {} by {}", sizes[0], sizes[1]));
    Ok(())
}

/// The constraints with `outer*size + inner` in place of `var`, and with `0 <= inner < size`.
fn in_tiles(
    space: &mut Polyhedron,
    constraints: &[Row],
    [var, outer, inner]: [VarId; 3],
    size: i32,
) -> Option<Vec<Row>> {
    let (outer, inner) = (space.unknown(Unknown::Loop(outer))?, space.unknown(Unknown::Loop(inner))?);
    let (number, value) = (space.number_of(var)?, outer.combined(size.into(), &inner, 1)?);
    let mut rows = vec![inner.negated().offset(i128::from(size) - 1), inner];
    for row in constraints {
        rows.push(row.substituted(number, &value)?);
    }
    Some(rows)
}

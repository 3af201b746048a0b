//! Writes the bounds with which a nest goes through a [`Polyhedron`] in a given order of its loops.
//!
//! This is Fourier-Motzkin elimination, as Ancourt and Irigoin use it. The inequalities that mention the innermost loop
//! are its bounds. Eliminating that loop leaves inequalities over the loops around it, and so on outwards.

use super::nest::PerfectNest;
use super::polyhedron::{Polyhedron, Unknown, eliminate, may_hold, system_of};
use super::request::{Job, Outcome};
use super::shape::{arithmetic, as_loop, with_literal};
use crate::analysis::dependence::Row;
use crate::analysis::ranges::{self, Event};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::BinaryOp::*;
use crate::ir::copy::Copier;
use crate::ir::*;

/// If the new bounds might wrap, they are used only for symbols within the first of these that is safe.
const LIMITS: [i128; 4] = [1 << 28, 1 << 22, 1 << 16, 1 << 10];

/// The iterations of a nest, or the refusal of a bound that is not affine.
pub fn iterations(job: &Job, nest: &PerfectNest) -> Result<Polyhedron, Diagnostic> {
    Polyhedron::of(job.ir(), nest.loops.iter().map(|piece| &piece.header), &nest.between).map_err(|bound| {
        job.refusal("a loop's bounds depend on a loop that would be inside it, and are not affine")
            .label(job.ir()[bound].span, "this changes with the outer loop")
            .note(
                "a bound may be a sum of multiples of loop variables, such as `2*i + n`, or a `min` or `max` of those",
            )
    })
}

/// The refusal of a nest whose new bounds would pass the limits of a [`Polyhedron`].
pub fn too_many_parts(job: &Job, nest: Span) -> Diagnostic {
    job.refusal("the new bounds would have too many parts").label(nest, "this nest")
}

/// Replaces the nest at `root`, whose iterations are `old`, by `nest`. The `constraints` describe the same iterations
/// in terms of the new loops, and give those their bounds. They are `old`'s own unless there are new variables.
pub fn replace(job: &mut Job, root: VarId, old: &Polyhedron, constraints: &[Row], mut nest: PerfectNest) -> Outcome {
    let (context, span) = (context(job, root, old), nest.loops[0].span);
    let order: Vec<VarId> = nest.loops.iter().map(|piece| piece.header.var).collect();
    let mut new = old.with_no_loops();
    let Some((bounds, not_empty)) = scan(&mut new, constraints, &order, &context) else {
        return Err(too_many_parts(job, span));
    };
    let Some(limits) = limits(&[old, &new], &[&context[..], &not_empty].concat()) else {
        return Err(job.refusal("the new bounds might wrap round in int32").label(span, "this nest"));
    };

    // Where the test fails only because the nest is empty, there is nothing else to run.
    let needs_original = !limits.is_empty() || !old.never_wraps(&context);
    let original = job.piece(root).into_stmt();
    let mut writer = Writer { ir: &mut job.function().ir, polyhedron: &new, span };
    for (piece, [min, extent]) in nest.loops.iter_mut().zip(&bounds) {
        (piece.header.min, piece.header.extent) = (writer.sum(min), writer.sum(extent));
    }
    let condition = writer.all(&[not_empty, limits].concat());
    let ir = &mut job.function().ir;
    let mut result = nest.into_block(ir);
    if let Some(condition) = condition {
        let otherwise = if needs_original { renamed_copy(ir, original) } else { vec![] };
        result = vec![Stmt::guarded(condition, result, otherwise, span)];
    }
    if needs_original {
        let message = "kept the old nest, as `.large` loops, for very large bounds".into();
        job.done(message, span, "there the new bounds might wrap round in int32");
    }
    job.replace(root, result);
    Ok(())
}

/// What the ranges know of each symbol where the nest starts, as inequalities.
fn context(job: &mut Job, root: VarId, polyhedron: &Polyhedron) -> Vec<Row> {
    let mut rows = Vec::new();
    ranges::visit(job.function(), |ranges, ir, event| {
        if matches!(event, Event::Reached(stmt) if as_loop(stmt).is_some_and(|header| header.var == root)) {
            for (number, expr) in polyhedron.symbols() {
                let form = ranges.exact(ir, expr);
                let interval = ranges.tight_interval(&form, Type::INT32);
                rows.extend(within(number, interval.least, interval.greatest));
            }
        }
    });
    rows
}

fn within(unknown: usize, least: i128, greatest: i128) -> [Row; 2] {
    [Row::unknown(unknown).offset(-least), Row::unknown(unknown).negated().offset(greatest)]
}

/// Adds the loops of `order` to `new`, and returns the min and the extent of each. With them come the limits on symbols
/// outside which there is no iteration, although the outermost loop might go round for a long time finding that out.
fn scan(
    new: &mut Polyhedron,
    constraints: &[Row],
    order: &[VarId],
    context: &[Row],
) -> Option<(Vec<[Row; 2]>, Vec<Row>)> {
    let (mut system, mut levels) = (system_of(constraints), Vec::new());
    for &var in order.iter().rev() {
        let number = new.number_of(var)?;
        levels.push((var, number, eliminate(&mut system, number)));
    }
    let (mut known, mut bounds) = (context.to_vec(), Vec::new());
    let mut not_empty: Vec<Row> = system.rows().collect();
    not_empty.retain(|row| row.terms.len() == 1 && row.constant.abs() <= LIMITS[0]);
    let outermost = &levels.last()?.2;
    not_empty.retain(|row| !follows(row, context.iter().chain(outermost)));
    for (var, number, rows) in levels.into_iter().rev() {
        let rows = without_implied(rows, number, &known);
        let (mut lower, mut upper) = (Vec::new(), Vec::new());
        for row in &rows {
            // `factor*var + rest >= 0`. A lower bound is rounded up, and an upper bound down.
            let (factor, rest) = (row.coefficient(number), row.substituted(number, &Row::default())?);
            if factor > 0 {
                lower.push(new.quotient(rest.negated().offset(i128::from(factor) - 1), factor)?);
            } else {
                upper.push(new.quotient(rest, -factor)?);
            }
        }
        let first = extreme_of(new, Max, &lower)?;
        let extent_to = |last: &Row| Some(last.combined(1, &first, -1)?.offset(1));
        let extent = if lower.len() == 1 {
            // `min(n - i, 4)` reads better than `min(n - 1, i + 3) - i + 1`.
            extreme_of(new, Min, &upper.iter().map(extent_to).collect::<Option<Vec<Row>>>()?)?
        } else {
            extent_to(&extreme_of(new, Min, &upper)?)?
        };
        new.add_loop(var, &first, &extent)?;
        bounds.push([first, extent]);
        known.extend(rows);
    }
    Some((bounds, not_empty))
}

fn follows<'a>(row: &Row, known: impl Iterator<Item = &'a Row>) -> bool {
    let mut system = system_of(known);
    system.at_least_zero(row.negated().offset(-1));
    !may_hold(&system)
}

/// The `min` or the `max` of some bounds.
fn extreme_of(polyhedron: &mut Polyhedron, op: BinaryOp, bounds: &[Row]) -> Option<Row> {
    let (first, others) = bounds.split_first()?;
    others.iter().try_fold(first.clone(), |extreme, other| polyhedron.extreme(op, extreme, other.clone()))
}

/// The bounds of one loop, less those that follow from the others and from what is `known`. Each end keeps one.
fn without_implied(mut rows: Vec<Row>, number: usize, known: &[Row]) -> Vec<Row> {
    // The longest are tried first, so that the plainest are left.
    rows.sort_by_key(|row| row.terms.len());
    for position in (0..rows.len()).rev() {
        let row = rows.remove(position);
        let is_same_end = |other: &Row| other.coefficient(number).signum() == row.coefficient(number).signum();
        if !rows.iter().any(is_same_end) || !follows(&row, known.iter().chain(&rows)) {
            rows.insert(position, row);
        }
    }
    rows
}

/// The limits on symbols under which no bound of the nests wraps. There are none if the `context` is enough.
fn limits(nests: &[&Polyhedron], context: &[Row]) -> Option<Vec<Row>> {
    let is_safe = |guard: &[Row]| nests.iter().all(|nest| nest.never_wraps(&[context, guard].concat()));
    if is_safe(&[]) {
        return Some(vec![]);
    }
    let limited = |limit: i128| nests[0].symbols().flat_map(|(number, _)| within(number, -limit, limit)).collect();
    let mut guard: Vec<Row> = LIMITS.into_iter().map(limited).find(|guard: &Vec<Row>| is_safe(guard))?;
    for position in (0..guard.len()).rev() {
        let limit = guard.remove(position);
        if !is_safe(&guard) {
            guard.insert(position, limit);
        }
    }
    Some(guard)
}

/// A copy whose loops have other names, so that the next request need not say which nest it means.
fn renamed_copy(ir: &mut Arena, nest: Stmt) -> Block {
    let copy = Copier::default().block(ir, &[nest]);
    walk::for_each_stmt(&copy, &mut |stmt| {
        if let Some(header) = as_loop(stmt) {
            ir.rename(header.var, format!("{}.large", ir[header.var].name).into());
        }
    });
    copy
}

/// Turns rows back into expressions.
struct Writer<'a> {
    ir: &'a mut Arena,
    polyhedron: &'a Polyhedron,
    span: Span,
}

impl Writer<'_> {
    /// What is added comes before what is taken away, as people write it: `n - i + 1`, and `6 - i`.
    fn sum(&mut self, row: &Row) -> ExprId {
        let mut terms = row.terms.clone();
        terms.sort_by_key(|term| term.1 < 0);
        let starts_with_constant = terms.first().is_none_or(|term| term.1 < 0);
        let (start, end) = if starts_with_constant { (row.constant, 0) } else { (0, row.constant) };
        let mut sum = self.literal(start);
        for (number, factor) in terms {
            let (unknown, size) = (self.unknown(number), self.literal(factor.abs().into()));
            let term = arithmetic(self.ir, Mul, unknown, size);
            sum = arithmetic(self.ir, if factor > 0 { Add } else { Sub }, sum, term);
        }
        let size = self.literal(end.abs());
        arithmetic(self.ir, if end > 0 { Add } else { Sub }, sum, size)
    }

    fn literal(&mut self, value: i128) -> ExprId {
        self.ir.integer(Type::INT32, value, self.span)
    }

    fn unknown(&mut self, number: usize) -> ExprId {
        match &self.polyhedron.unknowns[number] {
            &Unknown::Loop(var) => self.ir.read(var, self.span),
            &Unknown::Symbol(expr) => self.ir.duplicate(expr),
            Unknown::Extreme(op, a, b) => {
                let (a, b) = (self.sum(a), self.sum(b));
                arithmetic(self.ir, *op, b, a)
            }
            Unknown::Quotient(dividend, divisor) => {
                let dividend = self.sum(dividend);
                with_literal(self.ir, Div, dividend, *divisor)
            }
        }
    }

    /// The test that all these limits hold, if there are any. Each is a limit on one symbol.
    fn all(&mut self, limits: &[Row]) -> Option<ExprId> {
        let mut all = None;
        for limit in limits {
            let (number, sign) = limit.terms[0];
            let (symbol, end) = (self.unknown(number), self.literal(-limit.constant * i128::from(sign)));
            let test = self.ir.binary(if sign > 0 { Ge } else { Le }, symbol, end, self.span);
            all = Some(all.map_or(test, |earlier| self.ir.binary(And, earlier, test, self.span)));
        }
        all
    }
}

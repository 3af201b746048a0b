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
//! Only `let`s of arithmetic may stand between the loops, and no loop's bounds
//! may depend on a loop that would end up inside it. A `parallel` loop that
//! moves outwards becomes serial if it would carry a dependence there.

use super::refusal::Exit;
use super::request::{self, Job, Outcome};
use super::shape::{Piece, as_loop, locate};
use crate::analysis::dependence::{Dependence, Direction, MOST_LOOPS};
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::passes::{Action, Request};

pub fn configure(request: &Request) -> Result<Action, Diagnostic> {
    request::configure(request, 2, 0..=0, run)
}

fn run(job: &mut Job) -> Outcome {
    let [outer, inner] = by_depth(job)?;
    let nest = PerfectNest::between(job, outer, inner)?;
    let mut order: Vec<usize> = (0..nest.loops.len()).collect();
    order.swap(0, nest.loops.len() - 1);
    let carriers = check(job, &nest, |directions| order.iter().map(|&depth| directions[depth]).collect())?;
    let (span, names) = (nest.loops[0].span, [outer, inner].map(|var| job.ir()[var].name.clone()));
    nest.rebuild(job, &order, &carriers)?;
    let label = if job.force { "this loop has moved in" } else { "no dependence is reversed" };
    job.done(format!("`{}` is now inside `{}`", names[0], names[1]), span, label);
    Ok(())
}

/// The job's two loops, the outer first.
pub fn by_depth(job: &mut Job) -> Result<[VarId; 2], Diagnostic> {
    let (a, b) = (job.loops[0], job.loops[1]);
    let mut holds = |outer, inner| locate(&mut job.piece(outer).header.body, inner).is_some();
    [[a, b], [b, a]].into_iter().find(|&[outer, inner]| holds(outer, inner)).ok_or_else(|| {
        job.refusal("neither loop is inside the other")
            .label(job.ir()[a].span, "this loop")
            .label(job.ir()[b].span, "and this")
    })
}

/// Refuses if a dependence would point backwards once `permute` has put its directions in the new order. Returns the
/// new depths that carry one.
pub fn check(
    job: &mut Job,
    nest: &PerfectNest,
    permute: impl Fn(&[Direction]) -> Vec<Direction>,
) -> Result<Vec<usize>, Diagnostic> {
    job.check_exits(&nest.body, &[Exit::Break, Exit::Return, Exit::Assertion])?;
    let (accesses, mut carriers) = (job.nest(nest.loops[0].header.var)?, Vec::new());
    for dependence in accesses.dependences(nest.loops.len()) {
        let after = Dependence { directions: permute(&padded(&dependence.directions, nest.loops.len())), ..dependence };
        carriers.extend(after.possible_carriers());
        let may_be_reversed = after.carrier().is_some_and(|depth| after.directions[depth] != Direction::Less);
        if may_be_reversed && !accesses.commutes(&dependence) {
            job.forbid(&accesses, &dependence, "change order")?;
            break;
        }
    }
    Ok(carriers)
}

/// A read in the bounds of an inner loop has fewer loops around it. `rebuild` makes sure that nothing writes that.
fn padded(directions: &[Direction], depth: usize) -> Vec<Direction> {
    directions.iter().copied().chain(std::iter::repeat(Direction::Equal)).take(depth).collect()
}

/// Loops that each hold nothing but the next.
pub struct PerfectNest {
    /// Without their bodies.
    pub loops: Vec<Piece>,
    /// The `let`s and comments between them.
    between: Block,
    body: Block,
}

impl PerfectNest {
    pub fn between(job: &mut Job, outer: VarId, inner: VarId) -> Result<PerfectNest, Diagnostic> {
        let (mut loops, mut between, mut next) = (Vec::new(), Block::new(), job.piece(outer));
        loop {
            let (mut body, is_last) = (std::mem::take(&mut next.header.body), next.header.var == inner);
            loops.push(next);
            if is_last {
                return Ok(PerfectNest { loops, between, body });
            }
            let ir = job.ir();
            let can_move = |stmt: &Stmt| match stmt.as_let(ir) {
                Some((_, value)) => ir[value].effects.is_empty() && !ir[value].traits.contains(Traits::MUTABLES),
                None => stmt.is_note(),
            };
            let leads_on =
                |stmt: &mut Stmt| as_loop(stmt).is_some() && locate(&mut vec![stmt.clone()], inner).is_some();
            let position = body.iter_mut().position(leads_on);
            let stray = body.iter().enumerate().find(|&(at, stmt)| Some(at) != position && !can_move(stmt));
            if let Some((_, stmt)) = stray {
                let refusal =
                    job.refusal("the loops are not perfectly nested").label(stmt.span, "this stands between them");
                return Err(refusal.help("`distribute` may give it a loop of its own"));
            }
            let Some(piece) = position.filter(|_| loops.len() < MOST_LOOPS).and_then(|at| Piece::of(&body.remove(at)))
            else {
                return Err(job
                    .refusal(&format!("more than {MOST_LOOPS} loops would move"))
                    .label(loops[0].span, "from here"));
            };
            between.append(&mut body);
            next = piece;
        }
    }

    /// Puts the loops back in the order of these old depths. Each `let` goes as far out as its operands allow.
    pub fn rebuild(mut self, job: &mut Job, order: &[usize], carriers: &[usize]) -> Outcome {
        let root = self.loops[0].header.var;
        let assigned = walk::assigned_vars(&job.piece(root).header.body);
        let mut levels = PerVar::<usize>::default();
        for (new, &old) in order.iter().enumerate() {
            levels[self.loops[old].header.var] = new + 1;
        }
        let level_of = |levels: &PerVar<usize>, ir: &Arena, expr: ExprId| {
            let mut level = 0;
            ir.for_each_use(expr, |var, _| level = level.max(levels[var]));
            level
        };
        let mut lets = vec![Block::new(); order.len() + 1];
        for stmt in self.between {
            let level = stmt.operands().first().map_or(0, |&value| level_of(&levels, job.ir(), value));
            if let Some(var) = stmt.binder() {
                levels[var] = level;
            }
            lets[level].push(stmt);
        }
        let mut body = [lets.pop().unwrap_or_default(), self.body].concat();
        for (new, &old) in order.iter().enumerate().rev() {
            let (piece, ir) = (&mut self.loops[old], job.ir());
            for bound in [piece.header.min, piece.header.extent] {
                let mut is_unsteady = !ir[bound].effects.is_empty();
                ir.for_each_use(bound, |var, _| is_unsteady |= assigned.contains(&var));
                if level_of(&levels, ir, bound) > new {
                    return Err(job
                        .refusal("a loop's bounds depend on a loop that would be inside it")
                        .label(ir[bound].span, "this changes with the outer loop"));
                } else if is_unsteady {
                    let refusal = job
                        .refusal("a loop's bounds would be evaluated at other times")
                        .label(ir[bound].span, "this may fault, or give another value");
                    return Err(refusal.help("name it with a `let` above the nest"));
                }
            }
            let has_overtaken = order[new..].iter().any(|&other| other < old);
            if has_overtaken && piece.header.kind.is_independent() && carriers.contains(&new) {
                piece.header.kind = LoopKind::Serial;
                job.done(
                    format!("`{}` is now serial", ir[piece.header.var].name),
                    piece.span,
                    "further out, its iterations may depend on each other",
                );
            }
            piece.header.body = body;
            body = lets.pop().unwrap_or_default();
            body.push(piece.clone().into_stmt());
        }
        job.replace(root, body);
        Ok(())
    }
}

//! Perfect nests: taking one apart, testing a new order of its loops, and putting it together again.

use super::refusal::Exit;
use super::request::{Job, Outcome};
use super::shape::{Piece, as_loop, locate};
use crate::analysis::dependence::{Dependence, Direction, MOST_LOOPS};
use crate::diagnostic::Diagnostic;
use crate::ir::*;

/// Loops that each hold nothing but the next.
pub struct PerfectNest {
    /// Outermost first, and without their bodies.
    pub loops: Vec<Piece>,
    /// The `let`s and comments between them.
    pub between: Block,
    pub body: Block,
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
                let refusal = job.refusal("the loops are not perfectly nested");
                return Err(refusal.label(stmt.span, "this stands between them"));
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

    pub fn root(&self) -> VarId {
        self.loops[0].header.var
    }

    fn bounds(&self) -> impl Iterator<Item = ExprId> {
        self.loops.iter().flat_map(|piece| [piece.header.min, piece.header.extent])
    }

    /// Whether no loop's bounds depend on another of the loops, so that they can change places as they are.
    pub fn is_rectangular(&self, ir: &Arena) -> bool {
        let depths = self.depths(ir);
        self.bounds().all(|bound| depth_of(&depths, ir, bound) == 0)
    }

    /// For each loop's variable and each `let`, how many of the loops must be around a use of it.
    fn depths(&self, ir: &Arena) -> PerVar<usize> {
        let mut depths = PerVar::default();
        for (position, piece) in self.loops.iter().enumerate() {
            depths[piece.header.var] = position + 1;
        }
        for (var, value) in self.between.iter().filter_map(Stmt::as_definition) {
            depths[var] = depth_of(&depths, ir, value);
        }
        depths
    }

    /// Refuses if a dependence would point backwards with the loops in the `order` of these old depths. Returns the
    /// new depths that carry one.
    pub fn check_order(&self, job: &mut Job, order: &[usize]) -> Result<Vec<usize>, Diagnostic> {
        job.check_exits(&self.body, &[Exit::Break, Exit::Return, Exit::Assertion])?;
        let (accesses, mut carriers) = (job.nest(self.root())?, Vec::new());
        for dependence in accesses.dependences(self.loops.len()) {
            // A read in an inner loop's bounds has fewer loops around it. `check_bounds` refuses such a nest.
            let direction = |&depth: &usize| dependence.directions.get(depth).copied().unwrap_or(Direction::Equal);
            let after = Dependence { directions: order.iter().map(direction).collect(), ..dependence };
            carriers.extend(after.possible_carriers());
            let may_be_reversed = after.carrier().is_some_and(|depth| after.directions[depth] != Direction::Less);
            if may_be_reversed && !accesses.commutes(&dependence) {
                job.forbid(&accesses, &dependence, "change order")?;
                break;
            }
        }
        Ok(carriers)
    }

    /// Refuses bounds, from the loop at depth `from` inwards, that cannot be evaluated at other times than they are now.
    pub fn check_bounds(&self, job: &Job, from: usize) -> Outcome {
        let (ir, assigned) = (job.ir(), walk::assigned_vars(&self.body));
        for bound in self.bounds().skip(2 * from) {
            let mut is_unsteady = !ir[bound].effects.is_empty();
            ir.for_each_use(bound, |var, _| is_unsteady |= assigned.contains(&var));
            if is_unsteady {
                let refusal = job
                    .refusal("a loop's bounds would be evaluated at other times")
                    .label(ir[bound].span, "this may fault, or give another value");
                return Err(refusal.help("name it with a `let` above the nest"));
            }
        }
        Ok(())
    }

    /// Puts the loops in the `order` of these old depths. One that moves out to a depth in `carriers` becomes serial.
    pub fn permute(&mut self, job: &mut Job, order: &[usize], carriers: &[usize]) {
        self.loops = order.iter().map(|&old| self.loops[old].clone()).collect();
        for (new, piece) in self.loops.iter_mut().enumerate() {
            let has_overtaken = order[new..].iter().any(|&other| other < order[new]);
            if has_overtaken && piece.header.kind.is_independent() && carriers.contains(&new) {
                piece.header.kind = LoopKind::Serial;
                let message = format!("`{}` is now serial", job.ir()[piece.header.var].name);
                job.done(message, piece.span, "further out, its iterations may depend on each other");
            }
        }
    }

    /// Each `let` goes as far out as its operands allow.
    pub fn into_block(self, ir: &Arena) -> Block {
        let depths = self.depths(ir);
        let mut lets = vec![Block::new(); self.loops.len() + 1];
        for stmt in self.between {
            lets[stmt.binder().map_or(0, |var| depths[var])].push(stmt);
        }
        let mut body = [lets.pop().unwrap_or_default(), self.body].concat();
        for mut piece in self.loops.into_iter().rev() {
            piece.header.body = body;
            body = lets.pop().unwrap_or_default();
            body.push(piece.into_stmt());
        }
        body
    }
}

fn depth_of(depths: &PerVar<usize>, ir: &Arena, expr: ExprId) -> usize {
    let mut depth = 0;
    ir.for_each_use(expr, |var, _| depth = depth.max(depths[var]));
    depth
}

//! Computes a vector only once in a run of `let`s and stores, by local value numbering.
//!
//! An unrolled loop leaves many such twins. The C compiler would find them too, but not where an instruction is named.

use rustc_hash::FxHashMap;

use super::pieces::Namer;
use crate::engine::native::emit::survey::{Facts, Survey};
use crate::ir::walk::{Rewriter, deeper};
use crate::ir::*;

pub fn reuse(program: &mut Program) {
    let survey = Survey::without_bounds(program);
    for (function, facts) in program.functions.iter_mut().zip(&survey.functions) {
        if function.body.structured().is_some() {
            Runs { facts }.function(function);
        }
    }
}

/// Finds the runs.
struct Runs<'a> {
    facts: &'a Facts,
}

impl Rewriter for Runs<'_> {
    fn block(&mut self, ir: &mut Arena, block: &mut Block) {
        let mut run = Block::new();
        for mut stmt in std::mem::take(block) {
            let is_plain =
                |operand: ExprId| ir[operand].effects.is_pure() && !ir[operand].traits.contains(Traits::CALLS);
            if matches!(stmt.kind, StmtKind::Let { .. } | StmtKind::Store(_))
                && stmt.operands().into_iter().all(is_plain)
            {
                run.push(stmt);
            } else {
                block.extend(self.without_twins(ir, std::mem::take(&mut run)));
                stmt.blocks_mut().into_iter().for_each(|inner| deeper(|| self.block(ir, inner)));
                block.push(stmt);
            }
        }
        block.extend(self.without_twins(ir, run));
    }
}

impl Runs<'_> {
    /// The first numbering only counts. The second gives the same numbers, and names the values that come up again.
    fn without_twins(&self, ir: &mut Arena, run: Block) -> Block {
        let mut counting = Numbering::new(self.facts, FxHashMap::default());
        counting.run(ir, run.clone());
        Numbering::new(self.facts, counting.counts).run(ir, run)
    }
}

type Number = usize;

struct Numbering<'a> {
    facts: &'a Facts,
    /// By operation, type and the numbers of the operands. A load has the version of its buffer as one more.
    numbers: FxHashMap<(Op, Type, Vec<Number>), Number>,
    lets: FxHashMap<VarId, Number>,
    /// How often each buffer has been stored to. Those that may be aliased all count under `None`.
    versions: FxHashMap<Option<VarId>, Number>,
    counts: FxHashMap<Number, usize>,
    earlier_counts: FxHashMap<Number, usize>,
    names: FxHashMap<Number, ExprId>,
    namer: Namer,
}

impl<'a> Numbering<'a> {
    fn new(facts: &'a Facts, earlier_counts: FxHashMap<Number, usize>) -> Numbering<'a> {
        let (numbers, lets, versions, counts, names, namer) = Default::default();
        Numbering { facts, numbers, lets, versions, counts, earlier_counts, names, namer }
    }

    fn run(&mut self, ir: &mut Arena, run: Block) -> Block {
        let mut out = Block::new();
        for mut stmt in run {
            let mut last_number = 0;
            stmt.map_operands(ir, |ir, operand| {
                let (operand, number) = self.expr(ir, operand);
                last_number = number;
                operand
            });
            match stmt.kind {
                StmtKind::Let { var, .. } => _ = self.lets.insert(var, last_number),
                StmtKind::Store(Store { buffer, .. }) => *self.version(buffer) += 1,
                _ => {}
            }
            out.append(&mut self.namer.lets);
            out.push(stmt);
        }
        out
    }

    fn version(&mut self, buffer: VarId) -> &mut Number {
        self.versions.entry(self.facts.is_unaliased[buffer].then_some(buffer)).or_default()
    }

    fn expr(&mut self, ir: &mut Arena, mut expr: ExprId) -> (ExprId, Number) {
        let (Expr { op, ty, .. }, mut operands) = (ir[expr], Vec::new());
        if let Some(&number) = ir.as_var(expr).and_then(|var| self.lets.get(&var)) {
            return (expr, number);
        } else if ir.is_lazy(expr) || matches!(op, Op::Let(_)) {
            // Nothing may be moved out of these, so each just gets a number of its own.
            operands = vec![Number::MAX, self.numbers.len()];
        } else {
            expr = ir.map_args(expr, |ir, arg| {
                let (arg, number) = self.expr(ir, arg);
                operands.push(number);
                arg
            });
        }
        match op {
            Op::Binary(BinaryOp::Add | BinaryOp::Mul) => operands.sort_unstable(),
            Op::Load { buffer, .. } => operands.push(*self.version(buffer)),
            _ => {}
        }
        let next = self.numbers.len();
        let number = *self.numbers.entry((op, ty, operands)).or_insert(next);
        *self.counts.entry(number).or_default() += 1;
        // The emitter must still see how an index is made, and it costs little to make again.
        let is_worth_a_name = ty.is_vector() && !ir.is_leaf(expr) && !is_made_of_scalars(ir, expr);
        if is_worth_a_name && self.earlier_counts.get(&number).is_some_and(|&count| count > 1) {
            expr = *self.names.entry(number).or_insert_with(|| self.namer.named(ir, expr));
        }
        (expr, number)
    }
}

/// Whether a vector comes from ramps and broadcasts by a few operators.
fn is_made_of_scalars(ir: &Arena, vector: ExprId) -> bool {
    fn within(ir: &Arena, vector: ExprId, depth: usize) -> bool {
        match ir.view(vector) {
            (Op::Const(_) | Op::Broadcast | Op::Ramp, _) => true,
            (Op::Binary(_), &[a, b]) => depth > 0 && within(ir, a, depth - 1) && within(ir, b, depth - 1),
            _ => false,
        }
    }
    const DEPTH: usize = 6;
    within(ir, vector, DEPTH)
}

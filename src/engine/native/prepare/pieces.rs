//! A vector as [`super::split`] holds it: in pieces, from which any run of its lanes can be taken.

use crate::diagnostic::Span;
use crate::ir::walk::deeper;
use crate::ir::*;

#[derive(Clone)]
pub enum Pieces {
    /// Ramps, broadcasts and int32 arithmetic on those. Any run of lanes can be written afresh, at no cost.
    Formula(ExprId),
    /// Vectors or scalars, laid end to end.
    List(Vec<ExprId>),
}

/// Makes the `let`s that pieces need in order to be used more than once.
#[derive(Default)]
pub struct Namer {
    /// They must be put before the statement that is being split.
    pub lets: Block,
}

impl Namer {
    pub fn named(&mut self, ir: &mut Arena, value: ExprId) -> ExprId {
        if ir.is_fixed_leaf(value) {
            return value;
        }
        let Expr { ty, span, .. } = ir[value];
        let var = ir.declare("piece", ty, VarKind::Let, span);
        self.lets.push(Stmt::new(StmtKind::Let { var, value }, span));
        ir.read(var, span)
    }

    /// The `count` lanes from `first` on.
    pub fn take(&mut self, ir: &mut Arena, pieces: &mut Pieces, first: u16, count: u16) -> ExprId {
        let list = match pieces {
            Pieces::Formula(formula) => return lanes_of_formula(ir, *formula, first, count),
            Pieces::List(list) => list,
        };
        let (mut taken, mut start) = (Vec::new(), 0);
        for piece in list {
            let Expr { ty, span, .. } = ir[*piece];
            let (from, to) = (first.max(start), (first + count).min(start + ty.lanes));
            if (from, to) == (start, start + ty.lanes) {
                taken.push(*piece);
            } else if from < to {
                *piece = self.named(ir, *piece);
                let [from, step, count] = [from - start, 1, to - from].map(|number| literal(ir, number, span));
                let ty = ty.with_lanes(to - first.max(start));
                taken.push(ir.add(Op::Shuffle(Shuffle::Slice), &[*piece, from, step, count], ty, span));
            }
            start += ty.lanes;
        }
        concatenated(ir, &taken)
    }
}

impl Pieces {
    pub fn whole(&self, ir: &mut Arena) -> ExprId {
        match self {
            Pieces::Formula(formula) => *formula,
            Pieces::List(list) => concatenated(ir, list),
        }
    }
}

pub fn literal(ir: &mut Arena, number: u16, span: Span) -> ExprId {
    ir.integer(Type::INT32, number.into(), span)
}

pub fn concatenated(ir: &mut Arena, pieces: &[ExprId]) -> ExprId {
    let (first, lanes) = (ir[pieces[0]], pieces.iter().map(|&piece| ir[piece].ty.lanes).sum());
    if pieces.len() == 1 {
        return pieces[0];
    }
    ir.add(Op::Shuffle(Shuffle::Concat), pieces, first.ty.with_lanes(lanes), first.span)
}

/// Where each piece of at most `most` lanes starts, and its length.
pub fn runs(lanes: u16, most: u16) -> impl Iterator<Item = (u16, u16)> {
    (0..lanes).step_by(most.into()).map(move |first| (first, most.min(lanes - first)))
}

fn lanes_of_formula(ir: &mut Arena, formula: ExprId, first: u16, count: u16) -> ExprId {
    let (Expr { op, ty, span, .. }, mut args) = (ir[formula], Exprs::from_slice(ir.args(formula)));
    match (op, &mut args[..]) {
        (Op::Const(bits), _) => return ir.constant(ty.with_lanes(count), bits.get(), span),
        (Op::Ramp, [base, stride]) if first > 0 => {
            let first = ir.constant(ty.lane(), ty.scalar.wrap(first.into()), span);
            let distance = ir.binary(BinaryOp::Mul, *stride, first, span);
            let distance = eval::fold(ir, distance).unwrap_or(distance);
            *base = ir.binary(BinaryOp::Add, *base, distance, span);
        }
        (Op::Binary(_), operands) => {
            operands.iter_mut().for_each(|operand| *operand = deeper(|| lanes_of_formula(ir, *operand, first, count)));
        }
        _ => {}
    }
    if count == 1 && matches!(op, Op::Ramp | Op::Broadcast) {
        return args[0];
    }
    ir.add(op, &args, ty.with_lanes(count), span)
}

//! The rules that a pattern cannot express: those that compute, or that involve two types.

use super::{Rewrite, Simplify, Why};
use crate::ir::BinaryOp::*;
use crate::ir::*;

fn named(name: &'static str, fact: &'static str) -> impl Fn(ExprId) -> Rewrite {
    move |result| (result, Why::Named(name, fact))
}

impl Simplify<'_> {
    pub(super) fn by_code(&mut self, ir: &mut Arena, expr: ExprId) -> Option<Rewrite> {
        let folded = eval::fold(ir, expr).map(named("fold", "the operands are literals"));
        folded.or_else(|| decided(ir, expr)).or_else(|| match ir[expr].op {
            Op::Convert | Op::Reinterpret => self.conversion(ir, expr).or_else(|| self.vector(ir, expr)),
            _ => self.vector(ir, expr),
        })
    }

    pub(super) fn by_range(&mut self, ir: &mut Arena, expr: ExprId) -> Option<Rewrite> {
        let Expr { op, ty, span, effects, .. } = ir[expr];
        let may_be_settled = match op {
            Op::Const(_) | Op::Load { .. } | Op::Call(_) | Op::Let(_) => false,
            Op::Binary(Div | Mod | Shr | BitAnd | Min | Max) => !ty.is_float(),
            _ => ty.is_bool(),
        };
        let value = (may_be_settled && effects.is_pure()).then(|| self.ranges.only_value(ir, expr))??;
        Some((ir.integer(ty, value, span), Why::Range))
    }

    fn conversion(&mut self, ir: &mut Arena, expr: ExprId) -> Option<Rewrite> {
        let (Expr { op, ty, .. }, inner) = (ir[expr], ir.args(expr)[0]);
        if ir[inner].ty == ty {
            return Some(named("convert-same", "it has this type already")(inner));
        }
        let (Op::Convert, Op::Convert, &[source]) = (op, ir[inner].op, ir.args(inner)) else { return None };
        let (from, middle) = (ir[source].ty, ir[inner].ty);
        let rule = if from.is_float() || middle.is_float() {
            let widens = from.scalar == Scalar::F32 && middle.scalar == Scalar::F64;
            widens.then(|| named("convert-exact", "every float32 is a float64"))?
        } else if ty.is_integer() && ty.scalar.bits() <= middle.scalar.bits() {
            named("convert-low-bits", "the inner conversion keeps all the bits that the outer one does")
        } else {
            let value = self.ranges.exact(ir, source);
            self.ranges.fits(&value, middle).then(|| named("convert-exact", "the value fits the type in between"))?
        };
        Some(rule(ir.rebuild(expr, Op::Convert, &[source])))
    }

    #[inline]
    fn vector(&mut self, ir: &mut Arena, expr: ExprId) -> Option<Rewrite> {
        let Expr { op, ty, span, effects, .. } = ir[expr];
        if !ty.is_vector() || !effects.is_pure() {
            return None;
        }
        let args = Exprs::from_slice(ir.args(expr));
        let is_uniform = |ir: &Arena, arg: ExprId| matches!(ir[arg].op, Op::Broadcast | Op::Const(_));
        let is_lane_wise = matches!(op, Op::Unary(_) | Op::Binary(_) | Op::Convert | Op::Builtin(_));
        if is_lane_wise && args.iter().all(|&arg| is_uniform(ir, arg)) {
            let scalars: Exprs = args.iter().map(|&arg| as_ramp(ir, arg).map(|ramp| ramp.0)).collect::<Option<_>>()?;
            let scalar = ir.add(op, &scalars, ty.lane(), span);
            let scalar = self.settle(ir, scalar);
            return Some(named("broadcast-late", "all the lanes are alike")(ir.add(
                Op::Broadcast,
                &[scalar],
                ty,
                span,
            )));
        }
        let (op, a, b) = match (op, &args[..]) {
            _ if !ty.is_integer() => return None,
            (Op::Ramp, &[base, stride]) if ir.as_const(stride) == Some(0) => {
                return Some(named("ramp-flat", "the stride is 0")(ir.add(Op::Broadcast, &[base], ty, span)));
            }
            (Op::Binary(op @ (Add | Sub | Mul)), &[a, b]) => (op, a, b),
            _ => return None,
        };
        let (a, b) = if op == Mul && ir.as_const(a).is_some() { (b, a) } else { (a, b) };
        let is_by_literal = ir.as_const(b).is_some();
        let ((base, stride), (other_base, other_stride)) = (as_ramp(ir, a)?, as_ramp(ir, b)?);
        let is_literal = |stride: ExprId| ir.as_const(stride).is_some();
        let (rule, other_stride) = match op {
            Mul if is_by_literal && is_literal(stride) => (named("ramp-scale", "the factor is a literal"), other_base),
            Add | Sub if is_literal(stride) && is_literal(other_stride) || is_uniform(ir, b) => {
                (named("ramp-add", "both are ramps or broadcasts"), other_stride)
            }
            _ => return None,
        };
        let parts = [(base, other_base), (stride, other_stride)].map(|(a, b)| {
            let part = ir.binary(op, a, b, span);
            self.settle(ir, part)
        });
        Some(rule(ir.add(Op::Ramp, &parts, ty, span)))
    }
}

/// The base and stride of a vector. Those of a broadcast are its value and 0.
fn as_ramp(ir: &mut Arena, vector: ExprId) -> Option<(ExprId, ExprId)> {
    let (lane, span) = (ir[vector].ty.lane(), ir[vector].span);
    match ir.view(vector) {
        (Op::Ramp, &[base, stride]) => Some((base, stride)),
        (Op::Broadcast, &[value]) => Some((value, ir.zero(lane, span))),
        (Op::Const(bits), _) => Some((ir.constant(lane, bits.get(), span), ir.zero(lane, span))),
        _ => None,
    }
}

/// A choice, or a predicated load, whose condition is a literal.
fn decided(ir: &mut Arena, expr: ExprId) -> Option<Rewrite> {
    let Expr { ty, span, .. } = ir[expr];
    let is_pure = |expr: &ExprId| ir[*expr].effects.is_pure();
    let result = match ir.view(expr) {
        (Op::Select | Op::IfThenElse, &[condition, a, b]) => {
            let (chosen, other) = if ir.as_const(condition)? == 1 { (a, b) } else { (b, a) };
            (ir.is_lazy(expr) || is_pure(&other)).then_some(chosen)?
        }
        (Op::Binary(op @ (And | Or)), &[a, _]) if ir.is_lazy(expr) => {
            (ir.as_const(a)? == u64::from(op == Or)).then_some(a)?
        }
        (Op::Load { buffer, predicated: true }, [indices @ .., predicate]) => match ir.as_const(*predicate)? {
            0 if indices.iter().all(is_pure) => ir.zero(ty, span),
            0 => return None,
            _ => ir.load(buffer, &Exprs::from_slice(indices), None, span),
        },
        _ => return None,
    };
    Some(named("decided", "the condition is a literal")(result))
}

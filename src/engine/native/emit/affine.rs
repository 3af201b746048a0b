//! Finds how an index moves from one iteration of an innermost loop to the next, for the loop's [plan](super::plan).

use super::expr::{combined_stride, int32};
use super::plan::Planner;
use crate::ir::BinaryOp::*;
use crate::ir::*;

/// `base + offset + iteration*step + lane*stride`, wrapped. The offset is apart so that neighbours share a base.
#[derive(Clone)]
pub struct Affine {
    pub base: String,
    pub offset: i32,
    pub step: String,
    pub stride: i32,
}

impl Affine {
    fn fixed(base: String, offset: i32) -> Affine {
        Affine { base, offset, step: "0".into(), stride: 0 }
    }

    fn is_fixed(&self) -> bool {
        self.step == "0" && self.stride == 0
    }
}

impl Planner<'_, '_> {
    /// A C name for an int32, which is computed once, before the loop.
    pub fn named(&mut self, text: String) -> String {
        self.names.entry(text).or_insert_with_key(|text| self.emitter.atom(Type::INT32, text.clone())).clone()
    }

    /// The form of an int32 or a vector of them, if it moves evenly and the fuel lasts.
    pub fn affine(&mut self, expr: ExprId) -> Option<Affine> {
        let ir = self.emitter.ir;
        let Expr { op, ty, effects, .. } = ir[expr];
        self.fuel = self.fuel.checked_sub(1).filter(|_| effects.is_empty() && ty.lane() == Type::INT32)?;
        Some(match (op, ir.args(expr)) {
            (Op::Const(bits), _) => Affine::fixed("0".into(), bits.get() as i32),
            (Op::Var(var), _) if var == self.loop_var.0 => match self.loop_var.1.parse() {
                Ok(first) => Affine { step: "1".into(), ..Affine::fixed("0".into(), first) },
                Err(_) => Affine { step: "1".into(), ..Affine::fixed(self.loop_var.1.into(), 0) },
            },
            (Op::Var(var), _) if let Some(&value) = self.values.get(&var) => self.affine(value)?,
            (Op::Var(var), _) if !self.varying.contains(&var) => {
                let stride = if ty.is_vector() { *self.emitter.strides.get(&var)? } else { 0 };
                Affine { stride, ..Affine::fixed(self.emitter.name(var), 0) }
            }
            (Op::Broadcast, &[lane]) => self.affine(lane)?,
            (Op::Ramp, &[base, stride]) => Affine { stride: ir.as_const(stride)? as i32, ..self.affine(base)? },
            (Op::Binary(op), args @ &[a, b]) => {
                let (a, b) = (self.affine(a)?, self.affine(b)?);
                let stride = combined_stride(ir, op, args, (a.stride, b.stride))?;
                Affine { stride, ..self.combine(op, a, b)? }
            }
            _ => return None,
        })
    }

    /// The form of `a op b`, but for its stride.
    fn combine(&mut self, op: BinaryOp, a: Affine, b: Affine) -> Option<Affine> {
        let mut compute = |op, a: &str, b: &str| self.emitter.arithmetic(op, a, b);
        let (a, b) = if op == Mul && a.is_fixed() && !(b.is_fixed() && b.base == "0") { (b, a) } else { (a, b) };
        let (base, offset, step) = match op {
            Add => (compute(op, &a.base, &b.base), a.offset.wrapping_add(b.offset), compute(op, &a.step, &b.step)),
            Sub => (compute(op, &a.base, &b.base), a.offset.wrapping_sub(b.offset), compute(op, &a.step, &b.step)),
            Mul if b.is_fixed() && b.base == "0" => {
                let factor = int32(b.offset);
                (compute(op, &a.base, &factor), a.offset.wrapping_mul(b.offset), compute(op, &a.step, &factor))
            }
            _ if b.is_fixed() && (op == Mul || a.is_fixed()) => {
                let [left, right] = [&a, &b].map(|each| compute(Add, &each.base, &int32(each.offset)));
                (compute(op, &left, &right), 0, compute(Mul, &a.step, &right))
            }
            _ => return None,
        };
        Some(Affine { base: self.named(base), offset, step: self.named(step), stride: 0 })
    }
}

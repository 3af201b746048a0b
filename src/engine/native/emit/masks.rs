//! Vectors of `bool`, and choices between vectors.
//!
//! A `bool` lane is a byte in memory. A comparison, though, gives a *mask*: lanes as wide as its operands, with all
//! bits set for true. A mask is kept as it is for as long as possible, since that is also what a choice needs.

use super::Emitter;
use super::expr::Value;
use super::widths::integers;
use crate::ir::BinaryOp::*;
use crate::ir::*;

/// The type of a mask that can choose between values of `ty`.
pub fn mask_for(ty: Type) -> Type {
    integers(ty, ty.storage().bytes(), true)
}

impl Emitter<'_> {
    /// The value of a vector operation, if it makes or uses a mask.
    pub(super) fn with_masks(&mut self, op: Op, args: &[ExprId], values: &[Value], ty: Type) -> Option<Value> {
        let (operand, first_mask) = (self.ir[args[0]].ty, values.iter().find_map(|value| value.mask));
        let masked = |text: String, mask: Type| Some(Value { text, stride: None, mask: Some(mask) });
        match (op, first_mask) {
            (Op::Binary(op), _) if op.is_comparison() => {
                let ([a, b], mask) = ([0, 1].map(|at| self.whole(values[at].clone(), operand)), mask_for(operand));
                masked(format!("(({})({a} {} {b}))", self.helpers.ty(mask), op.symbol()), mask)
            }
            (Op::Unary(UnaryOp::Not), Some(mask)) => masked(format!("(~{})", values[0].text), mask),
            (Op::Binary(op @ (And | Or | BitAnd | BitOr | BitXor)), Some(mask)) => {
                let [a, b] = [0, 1].map(|at| self.as_mask(values[at].clone(), mask));
                masked(format!("({a} {} {b})", &op.symbol()[..1]), mask)
            }
            (Op::Select | Op::IfThenElse, _) => {
                let [a, b] = [1, 2].map(|at| self.whole(values[at].clone(), ty));
                if !operand.is_vector() || values[0].stride.is_some() {
                    return Some(self.helpers.select(ty, &[&values[0].text, &a, &b]).into());
                }
                let mask = self.as_mask(values[0].clone(), mask_for(ty));
                let blend = self.helpers.apply("blend", (&[mask_for(ty), ty, ty], ty), &[mask, a, b], |helpers| {
                    let (bits, result) = (helpers.ty(mask_for(ty)), helpers.ty(ty));
                    format!("return ({result})((a & ({bits})b) | (~a & ({bits})c));")
                });
                Some(blend.into())
            }
            _ => None,
        }
    }

    /// A vector of `bool` as a mask of the type `wanted`.
    pub(super) fn as_mask(&mut self, value: Value, wanted: Type) -> String {
        if let Some(mask) = value.mask {
            return self.helpers.resized(mask, wanted, &value.text);
        }
        let bools = Type::BOOL.with_lanes(wanted.lanes);
        let bytes = self.whole(value, bools);
        format!("(- {})", self.helpers.resized(bools, wanted, &bytes))
    }
}

//! Operations that C has no vector operator for, written with those that it has.

use super::helpers::{Helpers, word};
use super::spelling::wrapping;
use super::widths::integers;
use crate::ir::BinaryOp::*;
use crate::ir::builtin::Meaning;
use crate::ir::*;

impl Helpers {
    /// An operation whose last operand is one integer for all the lanes, usually a literal.
    pub fn by_scalar(&mut self, op: Op, [ty, amount]: [Type; 2], args: &[String]) -> Option<String> {
        let (name, unsigned, bits) = (self.ty(ty), self.ty(integers(ty, ty.scalar.bytes(), false)), ty.scalar.bits());
        let (zero, size) = (format!("({name}){{0}}"), Type::of(amount.scalar.unsigned()));
        let shift = |this: &mut Self, op: BinaryOp, amount: Type, distance: &str| {
            this.by_scalar(Op::Binary(op), [ty, amount], &["a".into(), distance.into()]).unwrap_or_default()
        };
        let (stem, value) = match op {
            Op::Binary(op @ (Shl | Shr)) if amount.scalar.is_signed() => {
                let backwards =
                    shift(self, if op == Shl { Shr } else { Shl }, size, &format!("-({})b", wrapping(amount.scalar)));
                (word(op), format!("b < 0 ? {backwards} : {}", shift(self, op, size, "b")))
            }
            Op::Binary(Shl) => (word(Shl), format!("b < {bits} ? ({name})(({unsigned})a << (int)b) : {zero}")),
            Op::Binary(Shr) if ty.scalar.is_signed() => {
                (word(Shr), format!("a >> (int)(b < {bits} ? b : {})", bits - 1))
            }
            Op::Binary(Shr) => (word(Shr), format!("b < {bits} ? a >> (int)b : {zero}")),
            // There is no instruction for the upper half of a product of bytes, with which compilers divide.
            Op::Binary(Div | Mod) if bits == 8 => return None,
            Op::Binary(op @ (Div | Mod)) if ty.scalar.is_signed() => {
                return Some(self.euclidean(op, ty, &args[0], &args[1]));
            }
            Op::Binary(op @ (Div | Mod)) => (word(op), format!("b ? a {} b : {zero}", op.symbol())),
            Op::Builtin(builtin) if let Meaning::RoundingShift(op) = builtin.row().meaning => {
                let (is_right, distance) = if op == Shr { ("b > 0", "b - 1") } else { ("b < 0", "-(b + 1)") };
                let (shifted, dropped) = (shift(self, op, amount, "b"), shift(self, Shr, size, distance));
                (builtin.row().name.into(), format!("{shifted} + ({is_right} ? {dropped} & 1 : {zero})"))
            }
            _ => return None,
        };
        Some(self.apply(&stem, (&[ty, amount], ty), args, |_| format!("return {value};")))
    }

    /// The value of an operation on the vectors `a`, `b` and `c`, which all have the type `ty`.
    pub fn on_whole_vectors(&mut self, op: Op, ty: Type) -> Option<String> {
        let (name, bits) = (self.ty(ty), self.ty(integers(ty, ty.scalar.bytes(), false)));
        let both = |this: &mut Self, op| this.lanewise(Op::Binary(op), &[ty, ty], ty, &["a".into(), "b".into()]);
        let magnitude = |value: &str| format!("({name})(({bits})({value}) << 1 >> 1)");
        let meaning = match op {
            Op::Unary(UnaryOp::Not) => return Some("a ^ 1".into()),
            Op::Unary(op) if ty.is_float() => return Some(format!("{}a", op.symbol())),
            Op::Unary(op) => return Some(format!("({name}){}({bits})a", op.symbol())),
            Op::Builtin(builtin) => builtin.row().meaning,
            _ => return None,
        };
        Some(match meaning {
            Meaning::First => "a".into(),
            Meaning::Abs if ty.is_float() => magnitude("a"),
            Meaning::Distance if ty.is_float() => magnitude("a - b"),
            Meaning::Distance => format!("({bits}){} - ({bits}){}", both(self, Max), both(self, Min)),
            // The bits that both have count in full, and the others count half.
            Meaning::Halving { op: Add, rounds: false } => "(a & b) + ((a ^ b) >> 1)".into(),
            Meaning::Halving { op: Add, rounds: true } => "(a | b) - ((a ^ b) >> 1)".into(),
            Meaning::Lerp if ty.is_float() => "a * (1 - c) + b * c".into(),
            _ => return None,
        })
    }
}

//! What each built-in computes in one lane.
//!
//! An integer formula is on the operands' mathematical values `a`, `b`, ..., whatever their types. Its result then
//! wraps to the result's type, unless it is said to saturate.

use super::lerp::lerp;
use crate::ir::BinaryOp::{self, *};
use crate::ir::{Arena, ExprId, Scalar, arith};

#[derive(Clone, Copy, Debug)]
pub enum Meaning {
    /// `a`. The call is only a hint.
    First,
    /// `|a|`
    Abs,
    /// `|a - b|`
    Distance,
    /// `a op b`, where `/` and `%` round towards zero. Floats are first converted to the result's type.
    Wrapping(BinaryOp),
    /// `a op b`, saturated.
    Saturating(BinaryOp),
    /// `a`, saturated. To or from a float, it is the ordinary conversion.
    SaturatingCast,
    /// `(a op b) >> 1`, or `(a op b + 1) >> 1` if it rounds.
    Halving {
        op: BinaryOp,
        rounds: bool,
    },
    /// `a + ((b - a) >> 1)`, each step wrapped.
    SortedAverage,
    /// `a op b`, plus the last bit that a shift to the right drops.
    RoundingShift(BinaryOp),
    /// `a*b` in twice the width, shifted right by `c` with or without rounding, and saturated.
    MulShiftRight {
        rounds: bool,
    },
    CountOnes,
    /// The width, for 0.
    LeadingZeros,
    /// The width, for 0.
    TrailingZeros,
    /// The bits of `a` from position `b` up, with zeros beyond both its ends.
    ExtractBits,
    /// The bits of all the operands, those of the first lowest.
    ConcatBits,
    /// See [`lerp`].
    Lerp,
    /// Number `a` of the other operands, or the last if there is no such one.
    Mux,
    IsNan,
    IsInfinite,
    IsFinite,
    /// The function of C's maths library that has the row's name, but for `round`, which is `roundeven`.
    Library(fn(Scalar, &[u64]) -> u64),
}

/// The types in one lane of a call. No meaning depends on those of the operands in between.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub first: Scalar,
    pub last: Scalar,
    pub result: Scalar,
    pub arity: u16,
}

impl Signature {
    pub fn of(ir: &Arena, call: ExprId) -> Signature {
        let args = ir.args(call);
        let [first, last, result] = [args[0], args[args.len() - 1], call].map(|expr| ir[expr].ty.scalar);
        Signature { first, last, result, arity: args.len() as u16 }
    }
}

impl Meaning {
    pub fn evaluate(self, signature: Signature, operands: &[u64]) -> u64 {
        let Signature { first, last, result, .. } = signature;
        let (a, z) = (operands[0], operands[operands.len() - 1]);
        match self {
            Meaning::First => a,
            Meaning::Library(function) => function(first, operands),
            Meaning::IsNan => first.float(a).is_nan().into(),
            Meaning::IsInfinite => first.float(a).is_infinite().into(),
            Meaning::IsFinite => first.float(a).is_finite().into(),
            Meaning::Lerp => lerp(first, a, operands[1], last, z),
            Meaning::Mux => {
                usize::try_from(a).ok().and_then(|index| operands[1..].get(index)).map_or(z, |&value| value)
            }
            Meaning::Abs if first.is_float() => first.float_bits(first.float(a).abs()),
            Meaning::Distance if first.is_float() => {
                first.float_bits(first.float(arith::binary(Sub, first, a, z)).abs())
            }
            Meaning::Wrapping(op) if first.is_float() => {
                arith::binary(op, result, arith::convert(first, result, a), arith::convert(last, result, z))
            }
            Meaning::SaturatingCast if first.is_float() || result.is_float() => arith::convert(first, result, a),
            _ => result.wrap(self.integer(signature, operands) as u64),
        }
    }

    /// The result before it wraps.
    fn integer(self, Signature { first, last, result, .. }: Signature, operands: &[u64]) -> i128 {
        let (a, z) = (first.integer(operands[0]), last.integer(operands[operands.len() - 1]));
        let bits_of = |operand: u64| first.unsigned().wrap(first.canonical(operand));
        let bits = bits_of(operands[0]);
        let saturate = |value: i128| value.clamp(result.range().0, result.range().1);
        match self {
            Meaning::Abs => a.abs(),
            Meaning::Distance => (a - z).abs(),
            Meaning::Wrapping(op) => exact(op, a, z),
            Meaning::Saturating(op) => saturate(exact(op, a, z)),
            Meaning::SaturatingCast => saturate(a),
            Meaning::Halving { op, rounds } => (exact(op, a, z) + i128::from(rounds)) >> 1,
            Meaning::SortedAverage => a + (first.integer(first.wrap((z - a) as u64)) >> 1),
            Meaning::RoundingShift(op) => {
                let right = if op == Shr { z } else { -z };
                exact(Shr, a, right) + if right > 0 { exact(Shr, a, right - 1) & 1 } else { 0 }
            }
            Meaning::MulShiftRight { rounds } => {
                let shifted = |right| shifted_product(first, a, first.integer(operands[1]), right);
                saturate(shifted(z).saturating_add(if rounds && z > 0 { shifted(z - 1) & 1 } else { 0 }))
            }
            Meaning::CountOnes => bits.count_ones().into(),
            Meaning::LeadingZeros => (bits.leading_zeros() - (64 - first.bits())).into(),
            Meaning::TrailingZeros => bits.trailing_zeros().min(first.bits()).into(),
            Meaning::ExtractBits => exact(Shr, bits.into(), z),
            Meaning::ConcatBits => {
                operands.iter().rev().fold(0, |high, &low| high << first.bits() | i128::from(bits_of(low)))
            }
            _ => unreachable!("{self:?} is not a formula on integers"),
        }
    }
}

/// `a op b`. A product or a left shift may lose bits, but none of the low 64.
fn exact(op: BinaryOp, a: i128, b: i128) -> i128 {
    match op {
        Add => a + b,
        Sub => a - b,
        Mul => a.wrapping_mul(b),
        Div => a.checked_div(b).unwrap_or(0),
        Mod => a.checked_rem(b).unwrap_or(0),
        Shl | Shr if (op == Shl) == (b >= 0) => a.unbounded_shl(distance(b)),
        Shl | Shr => a.unbounded_shr(distance(b)),
        _ => unreachable!("no built-in is defined by `{}`", op.symbol()),
    }
}

fn distance(amount: i128) -> u32 {
    amount.abs().min(128) as u32
}

/// `a*b >> right`, in the type twice as wide as `ty`.
fn shifted_product(ty: Scalar, a: i128, b: i128, right: i128) -> i128 {
    // At the top of 128 bits, the product loses to a left shift just what the wide type would.
    let spare = 128 - 2 * ty.bits();
    let top = a.wrapping_mul(b).unbounded_shl(spare + distance(right.min(0)));
    let down = spare + distance(right.max(0));
    match ty.is_signed() {
        true => top.unbounded_shr(down),
        false => i128::try_from((top as u128).unbounded_shr(down)).unwrap_or(i128::MAX),
    }
}

//! Linear interpolation. Integers round as they do in Halide; floats follow its formula, which it may reassociate.

use crate::ir::BinaryOp::{Add, Div, Mul, Sub};
use crate::ir::Scalar::{self, Bool, F32, F64, U64};
use crate::ir::arith::{binary, convert};

/// The value that is `weight` of the way from `zero` to `one`. All the way is 1.0, or the weight's greatest value.
pub fn lerp(ty: Scalar, zero: u64, one: u64, weight_type: Scalar, weight: u64) -> u64 {
    if ty == Bool {
        let is_past_half =
            if weight_type.is_float() { weight_type.float(weight) > 0.5 } else { weight > greatest(weight_type) / 2 };
        return if is_past_half { one } else { zero };
    }
    if ty.is_float() {
        let weight = float_weight(ty, weight_type, weight);
        let rest = binary(Sub, ty, ty.float_bits(1.0), weight);
        return binary(Add, ty, binary(Mul, ty, zero, rest), binary(Mul, ty, one, weight));
    }
    let whole = i128::from(greatest(ty.unsigned()));
    let weight = i128::from(integer_weight(ty.unsigned(), weight_type, weight));
    let sum = ty.integer(zero) * (whole - weight) + ty.integer(one) * weight;
    (sum + whole / 2).div_euclid(whole) as u64
}

fn greatest(unsigned: Scalar) -> u64 {
    unsigned.range().1 as u64
}

/// The float type in which a weight is scaled to or from this one.
fn scaling_type(unsigned: Scalar) -> Scalar {
    if unsigned.bits() < 32 { F32 } else { F64 }
}

/// The weight as a fraction of type `to`.
fn float_weight(to: Scalar, from: Scalar, weight: u64) -> u64 {
    if from.is_float() {
        return convert(from, to, weight);
    }
    let via = scaling_type(from).max(to);
    convert(via, to, binary(Div, via, convert(from, via, weight), convert(from, via, greatest(from))))
}

/// The weight as a share of the greatest value of `to`.
fn integer_weight(to: Scalar, from: Scalar, weight: u64) -> u64 {
    if from.is_float() {
        let via = scaling_type(to).max(from);
        convert(via, to, binary(Mul, via, convert(from, via, weight), convert(U64, via, greatest(to))))
    } else if from.bits() > to.bits() {
        weight / (greatest(from) / greatest(to))
    } else {
        weight * (greatest(to) / greatest(from))
    }
}

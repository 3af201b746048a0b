//! Scalar arithmetic, defined once for the interpreter and for constant folding.
//!
//! Values are 64-bit patterns as [`Scalar::wrap`] leaves them. Nothing here can fail.

use super::BinaryOp::{self, *};
use super::{Scalar, Type, UnaryOp};

#[inline]
pub fn unary(op: UnaryOp, ty: Scalar, a: u64) -> u64 {
    match op {
        UnaryOp::Neg if ty.is_float() => a ^ (1 << (ty.bits() - 1)),
        UnaryOp::Neg => ty.wrap(a.wrapping_neg()),
        UnaryOp::Not | UnaryOp::BitNot => ty.wrap(!a),
    }
}

/// `a op b`, where `ty` is the type of the operands. Always inlined, so that a constant `op` or `ty` costs nothing.
#[inline(always)]
pub fn binary(op: BinaryOp, ty: Scalar, a: u64, b: u64) -> u64 {
    match ty {
        Scalar::F32 => float32(op, f32::from_bits(a as u32), f32::from_bits(b as u32)),
        Scalar::F64 => float64(op, f64::from_bits(a), f64::from_bits(b)),
        _ => integer(op, ty, a, b),
    }
}

#[inline(always)]
fn integer(op: BinaryOp, ty: Scalar, a: u64, b: u64) -> u64 {
    let less = |a: u64, b: u64| if ty.is_signed() { (a as i64) < b as i64 } else { a < b };
    match op {
        Add => ty.wrap(a.wrapping_add(b)),
        Sub => ty.wrap(a.wrapping_sub(b)),
        Mul => ty.wrap(a.wrapping_mul(b)),
        Div | Mod if b == 0 => 0,
        Div if ty.is_signed() => ty.wrap((a as i64).wrapping_div_euclid(b as i64) as u64),
        Mod if ty.is_signed() => (a as i64).wrapping_rem_euclid(b as i64) as u64,
        Div => a / b,
        Mod => a % b,
        Min if less(a, b) => a,
        Max if less(b, a) => a,
        Min | Max => b,
        Shl => shift_left(ty, a, ty.integer(b)),
        Shr => shift_left(ty, a, -ty.integer(b)),
        BitAnd | And => a & b,
        BitOr | Or => a | b,
        BitXor => a ^ b,
        Eq => (a == b).into(),
        Ne => (a != b).into(),
        Lt => less(a, b).into(),
        Le => (!less(b, a)).into(),
        Gt => less(b, a).into(),
        Ge => (!less(a, b)).into(),
    }
}

/// A negative amount shifts right.
#[inline]
fn shift_left(ty: Scalar, a: u64, amount: i128) -> u64 {
    let distance = amount.abs().min(64) as u32;
    if amount >= 0 { ty.wrap(a.unbounded_shl(distance)) } else { (ty.integer(a) >> distance) as u64 }
}

macro_rules! float_arithmetic {
    ($name:ident, $float:ty) => {
        #[inline(always)]
        fn $name(op: BinaryOp, a: $float, b: $float) -> u64 {
            let bits = |value: $float| u64::from(value.to_bits());
            match op {
                Add => bits(a + b),
                Sub => bits(a - b),
                Mul => bits(a * b),
                Div => bits(a / b),
                Mod => bits(a - b * (a / b).floor()),
                Min => bits(if a < b { a } else { b }),
                Max => bits(if a > b { a } else { b }),
                Eq => (a == b).into(),
                Ne => (a != b).into(),
                Lt => (a < b).into(),
                Le => (a <= b).into(),
                Gt => (a > b).into(),
                Ge => (a >= b).into(),
                Shl | Shr | BitAnd | BitOr | BitXor | And | Or => unreachable!("floats have no `{}`", op.symbol()),
            }
        }
    };
}

float_arithmetic!(float32, f32);
float_arithmetic!(float64, f64);

/// `to(a)`: integers wrap, and floats truncate and saturate.
#[inline]
pub fn convert(from: Scalar, to: Scalar, a: u64) -> u64 {
    match (from.is_float(), to) {
        (true, Scalar::F32 | Scalar::F64) => to.float_bits(from.float(a)),
        (true, Scalar::U64) => from.float(a) as u64,
        (true, _) => {
            let (least, greatest) = to.range();
            (from.float(a) as i64).clamp(least as i64, greatest as i64) as u64
        }
        // Going through float64 would round twice.
        (false, Scalar::F32) => (if from.is_signed() { a as i64 as f32 } else { a as f32 }).to_bits().into(),
        (false, Scalar::F64) => (if from.is_signed() { a as i64 as f64 } else { a as f64 }).to_bits(),
        (false, _) => to.wrap(a),
    }
}

/// Lane `index` of `ramp(base, stride, ...)`.
#[inline]
pub fn ramp_lane(ty: Scalar, base: u64, stride: u64, index: u64) -> u64 {
    binary(Add, ty, base, binary(Mul, ty, convert(Scalar::U64, ty, index), stride))
}

/// The lanes of a `ramp` of type `ty` whose base and stride are vectors.
pub fn nested_ramp(ty: Type, base: &[u64], stride: &[u64]) -> Vec<u64> {
    let step = |index| base.iter().zip(stride).map(move |(&base, &stride)| ramp_lane(ty.scalar, base, stride, index));
    (0..).flat_map(step).take(ty.lanes.into()).collect()
}

/// The same bits as another type. Lane 0 holds the lowest.
pub fn reinterpret(from: Type, to: Type, lanes: &[u64]) -> Vec<u64> {
    let bytes_of = |&lane: &u64| from.scalar.canonical(lane).to_le_bytes().into_iter().take(from.scalar.bytes());
    let bytes: Vec<u8> = lanes.iter().flat_map(bytes_of).collect();
    let lane_of = |bytes: &[u8]| bytes.iter().rev().fold(0, |lane, &byte| lane << 8 | u64::from(byte));
    bytes.chunks(to.scalar.bytes()).map(|bytes| to.scalar.wrap(lane_of(bytes))).collect()
}

//! The built-in functions that work lane by lane. Each is one row of [`TABLE`].
//!
//! All the operands have as many lanes as the result, and lane `i` of the result depends on their lanes `i` alone.

mod lerp;
mod meaning;
mod typing;

pub use meaning::{Meaning, Signature};
pub use typing::Typing;

use super::BinaryOp::{Add, Div, Mod, Mul, Shl, Shr, Sub};
use super::Class::{Anything, Floats, Integers, Numbers};
use super::{Scalar, Type};

/// A row of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Builtin(u8);

pub struct Row {
    pub name: &'static str,
    pub typing: Typing,
    pub meaning: Meaning,
}

const fn row(name: &'static str, typing: Typing, meaning: Meaning) -> Row {
    Row { name, typing, meaning }
}

/// A row for a function of floats. They come from `libm`, so that every machine agrees.
macro_rules! maths {
    ($name:literal, $single:ident, $double:ident, $($operand:literal),+) => {
        row(
            $name,
            Typing::Alike([$($operand),+].len(), Floats),
            Meaning::Library(|ty, args| match ty {
                Scalar::F32 => libm::$single($(f32::from_bits(args[$operand] as u32)),+).to_bits().into(),
                _ => libm::$double($(f64::from_bits(args[$operand])),+).to_bits(),
            }),
        )
    };
}

/// Below 1 there is no such number, but `libm` gives one for some negative operands.
fn acosh(ty: Scalar, args: &[u64]) -> u64 {
    match ty.float(args[0]) {
        ..1.0 => ty.float_bits(f64::NAN),
        value if ty == Scalar::F32 => libm::acoshf(value as f32).to_bits().into(),
        value => libm::acosh(value).to_bits(),
    }
}

const TABLE: &[Row] = &[
    row("abs", Typing::Magnitude(1), Meaning::Abs),
    row("absd", Typing::Magnitude(2), Meaning::Distance),
    maths!("sqrt", sqrtf, sqrt, 0),
    maths!("sin", sinf, sin, 0),
    maths!("cos", cosf, cos, 0),
    maths!("tan", tanf, tan, 0),
    maths!("asin", asinf, asin, 0),
    maths!("acos", acosf, acos, 0),
    maths!("atan", atanf, atan, 0),
    maths!("atan2", atan2f, atan2, 0, 1),
    maths!("sinh", sinhf, sinh, 0),
    maths!("cosh", coshf, cosh, 0),
    maths!("tanh", tanhf, tanh, 0),
    maths!("asinh", asinhf, asinh, 0),
    row("acosh", Typing::Alike(1, Floats), Meaning::Library(acosh)),
    maths!("atanh", atanhf, atanh, 0),
    maths!("exp", expf, exp, 0),
    maths!("log", logf, log, 0),
    maths!("pow", powf, pow, 0, 1),
    maths!("floor", floorf, floor, 0),
    maths!("ceil", ceilf, ceil, 0),
    maths!("round", roundevenf, roundeven, 0),
    maths!("trunc", truncf, trunc, 0),
    maths!("strict_fma", fmaf, fma, 0, 1, 2),
    row("is_nan", Typing::Test, Meaning::IsNan),
    row("is_inf", Typing::Test, Meaning::IsInfinite),
    row("is_finite", Typing::Test, Meaning::IsFinite),
    row("widening_add", Typing::Widening(Add), Meaning::Wrapping(Add)),
    row("widening_sub", Typing::Widening(Sub), Meaning::Wrapping(Sub)),
    row("widening_mul", Typing::Widening(Mul), Meaning::Wrapping(Mul)),
    row("widen_right_add", Typing::WidenRight, Meaning::Wrapping(Add)),
    row("widen_right_sub", Typing::WidenRight, Meaning::Wrapping(Sub)),
    row("widen_right_mul", Typing::WidenRight, Meaning::Wrapping(Mul)),
    row("shift_left", Typing::Shift(1), Meaning::Wrapping(Shl)),
    row("shift_right", Typing::Shift(1), Meaning::Wrapping(Shr)),
    row("widening_shift_left", Typing::WideningShift, Meaning::Wrapping(Shl)),
    row("widening_shift_right", Typing::WideningShift, Meaning::Wrapping(Shr)),
    row("rounding_shift_left", Typing::Shift(1), Meaning::RoundingShift(Shl)),
    row("rounding_shift_right", Typing::Shift(1), Meaning::RoundingShift(Shr)),
    row("mul_shift_right", Typing::Shift(2), Meaning::MulShiftRight { rounds: false }),
    row("rounding_mul_shift_right", Typing::Shift(2), Meaning::MulShiftRight { rounds: true }),
    row("saturating_add", Typing::Alike(2, Integers), Meaning::Saturating(Add)),
    row("saturating_sub", Typing::Alike(2, Integers), Meaning::Saturating(Sub)),
    row("saturating_cast", Typing::Cast, Meaning::SaturatingCast),
    row("halving_add", Typing::Alike(2, Integers), Meaning::Halving { op: Add, rounds: false }),
    row("halving_sub", Typing::Alike(2, Integers), Meaning::Halving { op: Sub, rounds: false }),
    row("rounding_halving_add", Typing::Alike(2, Integers), Meaning::Halving { op: Add, rounds: true }),
    row("sorted_avg", Typing::Alike(2, Integers), Meaning::SortedAverage),
    row("div_round_to_zero", Typing::Alike(2, Integers), Meaning::Wrapping(Div)),
    row("mod_round_to_zero", Typing::Alike(2, Integers), Meaning::Wrapping(Mod)),
    row("popcount", Typing::Alike(1, Integers), Meaning::CountOnes),
    row("count_leading_zeros", Typing::Alike(1, Integers), Meaning::LeadingZeros),
    row("count_trailing_zeros", Typing::Alike(1, Integers), Meaning::TrailingZeros),
    row("extract_bits", Typing::ExtractBits, Meaning::ExtractBits),
    row("concat_bits", Typing::ConcatBits, Meaning::ConcatBits),
    row("lerp", Typing::Lerp, Meaning::Lerp),
    row("mux", Typing::Mux, Meaning::Mux),
    row("likely", Typing::Alike(1, Anything), Meaning::First),
    row("likely_if_innermost", Typing::Alike(1, Anything), Meaning::First),
    row("strict_float", Typing::Alike(1, Anything), Meaning::First),
    row("promise_clamped", Typing::Alike(3, Numbers), Meaning::First),
    row("unsafe_promise_clamped", Typing::Alike(3, Numbers), Meaning::First),
];

impl Builtin {
    pub fn all() -> impl Iterator<Item = Builtin> {
        (0..TABLE.len() as u8).map(Builtin)
    }

    pub fn named(name: &str) -> Option<Builtin> {
        Builtin::all().find(|builtin| builtin.row().name == name)
    }

    pub fn row(self) -> &'static Row {
        &TABLE[usize::from(self.0)]
    }

    /// The type of a call, or a sentence on what is wrong with it. `stated` is the `(T)` before the call.
    pub fn result(self, operands: &[Type], stated: Option<Type>) -> Result<Type, String> {
        let Row { name, typing, .. } = self.row();
        typing.result(operands, stated).map_err(|problem| format!("`{name}` {problem}"))
    }

    /// One lane of the result, from that lane of each operand.
    pub fn evaluate(self, signature: Signature, operands: &[u64]) -> u64 {
        self.row().meaning.evaluate(signature, operands)
    }
}

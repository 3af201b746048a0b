//! One lane of a built-in, in C. The maths library and the rare ones are left to the host, so they are defined once.

use super::helpers::{Helpers, parameter};
use super::spelling::{from_word, literal, scalar, to_word, wrapping};
use crate::ir::BinaryOp::*;
use crate::ir::Scalar::{self, *};
use crate::ir::builtin::{Meaning, Signature};
use crate::ir::{Builtin, Type};

/// The type of the same sign that holds a product, if there is one.
fn doubled(ty: Scalar) -> Option<Scalar> {
    let (narrow, wide) = if ty.is_signed() { (I32, I64) } else { (U32, U64) };
    (ty.bits() < 64).then_some(if ty.bits() <= 16 { narrow } else { wide })
}

/// The start of the name of a built-in's helper.
pub fn stem(builtin: Builtin, arity: usize) -> String {
    let row = builtin.row();
    if row.typing.arity().is_some() { row.name.into() } else { format!("{}{arity}", row.name) }
}

impl Helpers {
    pub fn builtin(&mut self, builtin: Builtin, operands: &[Scalar], result: Scalar, args: &[&str]) -> String {
        let signature =
            Signature { first: operands[0], last: operands[operands.len() - 1], result, arity: operands.len() as u16 };
        let types = Vec::from_iter(operands.iter().map(|&ty| Type::of(ty)));
        self.apply(&stem(builtin, operands.len()), (&types, Type::of(result)), args, |helpers| {
            if let Some(value) = helpers.in_c(builtin, operands, signature) {
                return format!("return {value};");
            }
            let by_host = helpers.by_host(builtin, operands, signature);
            let quick = (result == F32).then(|| helpers.scalar_in_template(builtin.row().name, &by_host)).flatten();
            quick.unwrap_or(format!("return {by_host};"))
        })
    }

    fn by_host(&mut self, builtin: Builtin, operands: &[Scalar], signature: Signature) -> String {
        let words = operands.iter().enumerate().map(|(position, &ty)| to_word(ty, &parameter(position)));
        let (number, words) = (self.hosted.len(), Vec::from_iter(words).join(", "));
        self.hosted.push((builtin, signature));
        from_word(signature.result, &format!("host.builtin(host.builtins, {number}, (u64[]){{{words}}})"))
    }

    fn in_c(&mut self, builtin: Builtin, operands: &[Scalar], signature: Signature) -> Option<String> {
        let (Signature { first, last, result, .. }, name) = (signature, builtin.row().name);
        let (wide, bits, suffix) = (wrapping(first), first.bits(), if first == F32 { "f" } else { "" });
        // A signed type that holds any sum or difference.
        let roomy = doubled(first).map_or("__int128", |_| if bits <= 16 { "i32" } else { "i64" });
        let own_bits = format!("({})a", scalar(first.unsigned()));
        Some(match builtin.row().meaning {
            Meaning::First => "a".into(),
            Meaning::IsNan => "a != a".into(),
            Meaning::IsInfinite => format!("__builtin_fabs{suffix}(a) == __builtin_inf{suffix}()"),
            Meaning::IsFinite => format!("__builtin_fabs{suffix}(a) < __builtin_inf{suffix}()"),
            // IEEE 754 fixes these results, so any library will do.
            Meaning::Library(_) => match name {
                "sqrt" | "floor" | "ceil" | "trunc" => format!("__builtin_{name}{suffix}(a)"),
                "round" => format!("__builtin_rint{suffix}(a)"),
                _ => return None,
            },
            Meaning::Abs if first.is_float() => format!("__builtin_fabs{suffix}(a)"),
            Meaning::Abs if first.is_signed() && bits < 32 => "__builtin_abs(a)".into(),
            Meaning::Abs => format!("a < 0 ? -({wide})a : ({wide})a"),
            Meaning::Distance if first.is_float() => {
                format!("__builtin_fabs{suffix}({})", self.binary(Sub, first, "a", "b"))
            }
            Meaning::Distance => format!("({wide})(a > b ? a : b) - ({wide})(a < b ? a : b)"),
            Meaning::Wrapping(op @ (Shl | Shr)) => self.shift(op, result, last, "a", "b"),
            Meaning::Wrapping(Div) if first.is_signed() => format!("b == -1 ? -({wide})a : b ? a / b : 0"),
            Meaning::Wrapping(Mod) if first.is_signed() => "b && b != -1 ? a % b : 0".into(),
            Meaning::Wrapping(op) => {
                let (a, b) = (self.convert(first, result, "a"), self.convert(last, result, "b"));
                self.binary(op, result, &a, &b)
            }
            Meaning::Saturating(op) => {
                let ([least, greatest], exact) = (ends(first, first), format!("({roomy})a {} b", op.symbol()));
                format!("{exact} < {least} ? {least} : {exact} > {greatest} ? {greatest} : {exact}")
            }
            Meaning::SaturatingCast if first.is_float() || result.is_float() => self.convert(first, result, "a"),
            Meaning::SaturatingCast => self.clamped(first, result, "a"),
            Meaning::Halving { op, rounds } => format!("(({roomy})a {} b + {}) >> 1", op.symbol(), u8::from(rounds)),
            Meaning::SortedAverage => format!("({wide})a + (({})(({wide})b - ({wide})a) >> 1)", scalar(first)),
            Meaning::RoundingShift(op) => {
                let (is_right, distance) = if op == Shr { ("b > 0", "b - 1") } else { ("b < 0", "-(b + 1)") };
                let dropped = self.shift(Shr, first, last.unsigned(), "a", distance);
                format!("({wide}){} + ({is_right} ? {dropped} & 1 : 0)", self.shift(op, first, last, "a", "b"))
            }
            Meaning::MulShiftRight { rounds } => {
                let exact = doubled(first)?;
                let product = format!("(({})a * b)", scalar(exact));
                let carry = if rounds { format!(" + (c ? {product} >> (c - 1) & 1 : 0)") } else { String::new() };
                let usual = self.clamped(exact, first, &format!("({product} >> c){carry}"));
                format!("(u64)c < {} ? {usual} : {}", 2 * bits, self.by_host(builtin, operands, signature))
            }
            Meaning::CountOnes => format!("__builtin_popcountll({own_bits})"),
            Meaning::LeadingZeros => format!("a ? __builtin_clzll({own_bits}) - {} : {bits}", 64 - bits),
            Meaning::TrailingZeros => format!("a ? __builtin_ctzll({own_bits}) : {bits}"),
            Meaning::Mux => {
                let tests = (1..operands.len() - 1).map(|at| format!("a == {} ? {} : ", at - 1, parameter(at)));
                tests.chain([parameter(operands.len() - 1)]).collect()
            }
            Meaning::Lerp if first == last && first.is_float() => self.binary(Add, first, "a * (1 - c)", "b * c"),
            Meaning::Lerp if first == last && first != Bool => {
                let (exact, whole) = (scalar(doubled(first)?), format!("{}u", first.range().1));
                format!("(({exact})a * ({whole} - c) + ({exact})b * c + {whole} / 2) / {whole}")
            }
            Meaning::Lerp | Meaning::ExtractBits | Meaning::ConcatBits => return None,
        })
    }

    /// The nearest value to `a` that `to` has too.
    fn clamped(&mut self, from: Scalar, to: Scalar, a: &str) -> String {
        let [least, greatest] = ends(from, to);
        let raised = self.binary(Max, from, a, &least);
        self.binary(Min, from, &raised, &greatest)
    }
}

/// The least and greatest values that both types have, as literals of the first.
fn ends(ty: Scalar, other: Scalar) -> [String; 2] {
    [ty.range().0.max(other.range().0), ty.range().1.min(other.range().1)].map(|end| literal(ty, end as u64))
}

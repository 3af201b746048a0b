//! Calls that compute a value. Most are built-ins of .hir; the rest are other spellings, or are written out.

use super::{Lowered, Lowering, malformed, unsupported};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::BinaryOp::*;
use crate::ir::builtin::Meaning;
use crate::ir::intrinsic::Intrinsic;
use crate::ir::*;
use crate::syntax::tree;

/// Up to Halide 14, a reduction is `vector_reduce(Add, v)`.
const REDUCTIONS: [(&str, &str); 7] = [
    ("Add", "vector_reduce_add"),
    ("SaturatingAdd", "vector_reduce_saturating_add"),
    ("Mul", "vector_reduce_mul"),
    ("Min", "vector_reduce_min"),
    ("Max", "vector_reduce_max"),
    ("And", "vector_reduce_and"),
    ("Or", "vector_reduce_or"),
];

/// The intrinsics that [`Lowering::written_out`] knows.
pub const WRITTEN_OUT: [&str; 15] = [
    "reinterpret",
    "strict_cast",
    "strict_mod",
    "fma",
    "rounding_halving_sub",
    "fast_inverse_f32",
    "fast_inverse_sqrt_f32",
    "inf_f32",
    "inf_f64",
    "neg_inf_f32",
    "neg_inf_f64",
    "nan_f32",
    "nan_f64",
    "unreachable",
    "vector_reduce",
];

/// The name and the arguments of a call, as today's Halide would print it.
pub fn respelled<'n, 'l>(
    name: &'n str,
    args: &'l [tree::ExprId],
    text: impl Fn(tree::ExprId) -> &'n str,
) -> (&'n str, &'l [tree::ExprId]) {
    if let ("vector_reduce", [operator, rest @ ..]) = (name, args)
        && let Some(reduction) = REDUCTIONS.iter().find(|reduction| reduction.0 == text(*operator))
    {
        return (reduction.1, rest);
    }
    (name, args)
}

impl Lowering<'_> {
    /// `ty` is the type before the call, or else int32.
    pub(super) fn intrinsic(&mut self, name: &str, args: &[ExprId], ty: Type, span: Span) -> Lowered<ExprId> {
        let Some(call) = intrinsic::call(&mut self.ir, name, args, Some(ty), span) else {
            return self.written_out(name, args, ty, span);
        };
        let has_bools = ty.is_bool() || args.iter().any(|&arg| self.ir[arg].ty.is_bool());
        let call = match call {
            Err(_) if has_bools && let Ok(call) = self.on_bools(name, args, ty, span) => return Ok(call),
            call => call.map_err(|problem| malformed(span, problem))?,
        };
        Ok(match self.ir.view(call) {
            (Op::Binary(op @ (Min | Max)), &[a, b]) => self.binary(op, a, b, span)?,
            // A broadcast literal is a literal in .hir.
            (Op::Broadcast, _) => eval::fold(&mut self.ir, call).unwrap_or(call),
            _ => call,
        })
    }

    fn written_out(&mut self, name: &str, args: &[ExprId], ty: Type, span: Span) -> Lowered<ExprId> {
        let float = |this: &mut Self, ty: Type, value: f64| this.ir.constant(ty, ty.scalar.float_bits(value), span);
        let by_suffix = Type::of(if name.ends_with("64") { Scalar::F64 } else { Scalar::F32 }).with_lanes(ty.lanes);
        match (name.trim_end_matches("_f32").trim_end_matches("_f64"), args) {
            ("inf", []) => Ok(float(self, by_suffix, f64::INFINITY)),
            ("neg_inf", []) => Ok(float(self, by_suffix, f64::NEG_INFINITY)),
            ("nan", []) => Ok(float(self, by_suffix, f64::NAN)),
            ("unreachable", []) => Ok(self.ir.zero(ty, span)),
            ("strict_cast", &[value]) => self.convert(ty, value, span),
            ("strict_mod", &[a, b]) => self.binary(Mod, a, b, span),
            ("fma", _) => self.intrinsic("strict_fma", args, ty, span),
            // Rounding up is rounding the opposite down.
            ("rounding_halving_sub", &[a, b]) => {
                let opposite = self.intrinsic("halving_sub", &[b, a], ty, span)?;
                let zero = self.ir.zero(self.ir[opposite].ty, span);
                self.binary(Sub, zero, opposite, span)
            }
            ("fast_inverse_sqrt", _) => {
                let root = self.intrinsic("sqrt", args, ty, span)?;
                self.written_out("fast_inverse_f32", &[root], ty, span)
            }
            ("fast_inverse", &[value]) if self.ir[value].ty.is_float() => {
                self.state.first_estimate.get_or_insert(span);
                let one = float(self, self.ir[value].ty, 1.0);
                self.binary(Div, one, value, span)
            }
            _ => Err(unsupported::refusal(&format!("the extern function or stage `{name}`"), span)),
        }
    }

    /// To Halide a bool is an integer of one bit. So the call is made on bytes, and a result of one bit is narrowed again.
    fn on_bools(&mut self, name: &str, args: &[ExprId], ty: Type, span: Span) -> Lowered<ExprId> {
        let as_bytes = |ty: Type| if ty.is_bool() { Type::of(Scalar::U8).with_lanes(ty.lanes) } else { ty };
        let meaning = match Intrinsic::named(name) {
            Some(Intrinsic::Builtin(builtin, _)) => Some(&builtin.row().meaning),
            _ => None,
        };
        let mut result = if let (Some(&Meaning::Wrapping(op)), &[a, b]) = (meaning, args) {
            let (a, b) = (self.convert(as_bytes(ty), a, span)?, self.convert(as_bytes(ty), b, span)?);
            self.binary(op, a, b, span)?
        } else if name == "count_leading_zeros" || name == "count_trailing_zeros" {
            return self.intrinsic("bitwise_not", args, ty, span);
        } else {
            let widened = args.iter().map(|&arg| self.convert(as_bytes(self.ir[arg].ty), arg, span));
            let widened: Exprs = widened.collect::<Lowered<_>>()?;
            let call = intrinsic::call(&mut self.ir, name, &widened, Some(as_bytes(ty)), span);
            call.and_then(Result::ok).ok_or_else(|| malformed(span, format!("`{name}` does not apply to bools")))?
        };
        if ty.is_bool() && name.contains("saturating") {
            let one = self.ir.integer(as_bytes(ty), 1, span);
            result = self.binary(Min, result, one, span)?;
        }
        self.convert(ty, result, span)
    }
}

/// For the first `fast_inverse`, which Halide leaves to the processor's estimate.
pub fn note_on_estimates(span: Span) -> Diagnostic {
    Diagnostic::remark("note: irlang divides exactly, where Halide takes the processor's estimate")
        .label(span, "Halide's result may differ from the fourth digit on")
}

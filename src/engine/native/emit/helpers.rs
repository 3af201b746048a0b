//! Scalar arithmetic in C. Where a C operator means something else, or is undefined, a small function is defined.

use rustc_hash::{FxHashMap, FxHashSet};

use super::spelling::{call, literal, scalar, wrapping};
use crate::ir::BinaryOp::{self, *};
use crate::ir::builtin::Signature;
use crate::ir::{Builtin, Scalar, Type, UnaryOp};

#[derive(Default)]
pub struct Helpers {
    /// The definitions so far, each after those that it uses.
    pub text: String,
    defined: FxHashSet<String>,
    /// The built-ins that the host computes.
    pub hosted: Vec<(Builtin, Signature)>,
    /// A number for each shuffle, by the operand and the lane that each of its lanes comes from.
    pub shuffles: FxHashMap<Vec<(usize, usize)>, usize>,
}

/// The name of a helper's parameter.
pub fn parameter(position: usize) -> String {
    ["a", "b", "c"].get(position).map_or_else(|| format!("p{position}"), |name| name.to_string())
}

/// An operator's name within that of a helper.
pub fn word(op: impl std::fmt::Debug) -> String {
    format!("{op:?}").to_lowercase()
}

/// Float32 lanes that come from float64 ones, in a form whose rounding the C compiler cannot drop (see `runtime.h`).
pub fn kept_narrow(narrowed: &str) -> String {
    format!("({narrowed} * opaque_one)")
}

impl Helpers {
    pub fn ty(&mut self, ty: Type) -> String {
        let lane = scalar(ty.scalar);
        match ty {
            Type::UNIT => "void".into(),
            _ if ty.is_ref() => "ref".into(),
            _ if !ty.is_vector() => lane.into(),
            _ => {
                let (name, bytes) = (format!("{lane}x{}", ty.lanes), super::spelling::bytes(ty));
                if self.is_new(&name) {
                    self.text += &format!("typedef {lane} {name} __attribute__((vector_size({bytes})));\n");
                    self.text += &format!("typedef {name} {name}_anywhere __attribute__((aligned(1)));\n");
                }
                name
            }
        }
    }

    /// Defines an inline function of `a`, `b` and so on, unless it has been. `body` gives its statements.
    pub fn define(&mut self, name: &str, operands: &[String], result: &str, body: impl FnOnce(&mut Self) -> String) {
        self.define_as("INLINE", name, operands, result, body);
    }

    /// The same for a function that is seldom called, and would only make its callers larger.
    pub fn define_apart(
        &mut self,
        name: &str,
        operands: &[String],
        result: &str,
        body: impl FnOnce(&mut Self) -> String,
    ) {
        self.define_as("SERVICE", name, operands, result, body);
    }

    fn define_as(
        &mut self,
        kind: &str,
        name: &str,
        operands: &[String],
        result: &str,
        body: impl FnOnce(&mut Self) -> String,
    ) {
        if self.is_new(name) {
            let list = operands.iter().enumerate().map(|(position, ty)| format!("{ty} {}", parameter(position)));
            let (list, body) = (Vec::from_iter(list).join(", "), body(self));
            self.text += &match body.contains('\n') {
                true => format!("{kind} {result} {name}({list}) {{\n  {}\n}}\n", body.replace('\n', "\n  ")),
                false => format!("{kind} {result} {name}({list}) {{ {body} }}\n"),
            };
        }
    }

    /// Whether nothing of this name has been defined. The caller must then define it.
    pub fn is_new(&mut self, name: &str) -> bool {
        self.defined.insert(name.into())
    }

    /// A call of the helper for these types, whose name starts with `stem`.
    pub fn apply(
        &mut self,
        stem: &str,
        (operands, result): (&[Type], Type),
        args: &[impl AsRef<str>],
        body: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let mut types: Vec<String> = operands.iter().chain([&result]).map(|&ty| self.ty(ty)).collect();
        let name = match types.iter().all(|ty| *ty == types[0]) {
            true => format!("{stem}_{}", types[0]),
            false => format!("{stem}_{}", types.join("_")),
        };
        let result = types.pop().unwrap_or_default();
        self.define(&name, &types, &result, body);
        call(&name, args)
    }

    /// As [`Self::apply`], for scalars and a body that is one expression.
    pub fn formula(
        &mut self,
        stem: &str,
        (operands, result): (&[Scalar], Scalar),
        args: &[&str],
        value: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let operands = Vec::from_iter(operands.iter().map(|&ty| Type::of(ty)));
        self.apply(stem, (&operands, Type::of(result)), args, |helpers| format!("return {};", value(helpers)))
    }

    pub fn unary(&mut self, op: UnaryOp, ty: Scalar, a: &str) -> String {
        match op {
            UnaryOp::Not => format!("!{a}"),
            UnaryOp::Neg if ty.is_float() => format!("(- {a})"),
            _ => self.formula(&word(op), (&[ty], ty), &[a], |_| format!("{}({})a", op.symbol(), wrapping(ty))),
        }
    }

    /// Both operands are evaluated, even for `&&` and `||`.
    pub fn binary(&mut self, op: BinaryOp, ty: Scalar, a: &str, b: &str) -> String {
        let (wide, symbol) = (wrapping(ty), op.symbol());
        let value = match op {
            And | Or => return format!("({a} {} {b})", &symbol[1..]),
            Shl | Shr => return self.shift(op, ty, ty, a, b),
            // Against a literal, GCC would branch and work out both sides, where one instruction does it all.
            Min | Max if ty.is_float() && b.trim_end_matches('f').parse::<f64>().is_ok() => {
                return self.binary(op, ty, a, &format!("({b} * opaque_one)"));
            }
            Min => "a < b ? a : b".into(),
            Max => "a > b ? a : b".into(),
            // `runtime.h` defines these two, and says why C's operators will not do.
            Add | Sub if ty.is_float() => return call(&format!("{}_{}", word(op), scalar(ty)), &[a, b]),
            Mod if ty.is_float() => {
                let suffix = if ty == Scalar::F32 { "f" } else { "" };
                self.binary(Sub, ty, "a", &format!("b * __builtin_floor{suffix}(a / b)"))
            }
            Add | Sub | Mul if !ty.is_float() => format!("({wide})a {symbol} ({wide})b"),
            Div | Mod if ty.is_signed() => return self.euclidean(op, Type::of(ty), a, b),
            Div | Mod if !ty.is_float() => format!("b ? a {symbol} b : 0"),
            _ => return format!("({a} {symbol} {b})"),
        };
        self.formula(&word(op), (&[ty, ty], ty), &[a, b], |_| value)
    }

    /// Flipping the bits of a negative dividend, and then of the quotient, rounds down with an unsigned division.
    /// The C compiler turns that into a multiplication if the divisor is a constant.
    /// The dividend may be a vector.
    pub fn euclidean(&mut self, op: BinaryOp, ty: Type, a: &str, b: &str) -> String {
        let (signed, unsigned) = (self.ty(ty), self.ty(Type { scalar: ty.scalar.unsigned(), ..ty }));
        let (lane, unsigned_lane, top) = (scalar(ty.scalar), scalar(ty.scalar.unsigned()), ty.scalar.bits() - 1);
        let (by_power_of_two, result) = match op {
            Div => ("a >> __builtin_ctzll(b)".into(), "b < 0 ? -down : down".into()),
            _ if ty.is_vector() => (format!("a & ({lane})(b - 1)"), format!("({unsigned})a - down * size")),
            _ => ("a & (b - 1)".into(), format!("a - ({})down * size", wrapping(ty.scalar))),
        };
        self.apply(&word(op), (&[ty, ty.lane()], ty), &[a, b], |_| {
            format!(
                "const {unsigned} sign = ({unsigned})(a >> {top});\n\
                 const {unsigned_lane} size = b < 0 ? -({unsigned_lane})b : ({unsigned_lane})b;\n\
                 if (!size) return ({signed}){{0}};\n\
                 if (__builtin_constant_p(b) && b > 0 && !(b & (b - 1))) return {by_power_of_two};\n\
                 const {unsigned} down = ({unsigned})(({unsigned})a ^ sign) / size ^ sign;\n\
                 return ({signed})({result});"
            )
        })
    }

    pub fn shift(&mut self, op: BinaryOp, ty: Scalar, amount: Scalar, a: &str, b: &str) -> String {
        self.formula(&word(op), (&[ty, amount], ty), &[a, b], |helpers| match op {
            _ if amount.is_signed() => {
                let (size, opposite) = (amount.unsigned(), if op == Shl { Shr } else { Shl });
                let backwards = helpers.shift(opposite, ty, size, "a", &format!("-({})b", wrapping(amount)));
                format!("b < 0 ? {backwards} : {}", helpers.shift(op, ty, size, "a", "b"))
            }
            Shl => format!("b < {} ? ({})a << b : 0", ty.bits(), wrapping(ty)),
            _ if ty.is_signed() => format!("a >> (b < {} ? b : {})", ty.bits(), ty.bits() - 1),
            _ => format!("b < {} ? a >> b : 0", ty.bits()),
        })
    }

    pub fn convert(&mut self, from: Scalar, to: Scalar, a: &str) -> String {
        if from == to {
            return a.into();
        }
        if (from, to) == (Scalar::F64, Scalar::F32) {
            return kept_narrow(&format!("(f32){a}"));
        }
        if !from.is_float() || to.is_float() {
            return format!("({}){a}", scalar(to));
        }
        self.saturated(from, to, a)
    }

    /// The integer in the range of `to` that a float truncates to.
    pub fn saturated(&mut self, from: Scalar, to: Scalar, a: &str) -> String {
        // Unlike the greatest value, the power of two after it is a float.
        let (least, greatest) = to.range();
        let high = literal(from, from.float_bits((greatest + 1) as f64));
        let [least, greatest] = [least, greatest].map(|end| literal(to, end as u64));
        self.formula(&format!("to_{}", scalar(to)), (&[from], to), &[a], |_| {
            let (is_inside, integer) = match (to.is_signed(), from) {
                (true, Scalar::F32) => (format!("__builtin_fabsf(a) < {high}"), scalar(to)),
                (true, _) => (format!("__builtin_fabs(a) < {high}"), scalar(to)),
                (false, _) => (format!("(a > -1) & (a < {high})"), scalar(to)),
            };
            format!("LIKELY({is_inside}) ? BARRIER(({integer})a) : a >= {high} ? {greatest} : a == a ? {least} : 0")
        })
    }

    pub fn select(&mut self, ty: Type, args: &[impl AsRef<str>]) -> String {
        self.apply("choose", (&[Type::BOOL, ty, ty], ty), args, |_| "return a ? b : c;".into())
    }
}

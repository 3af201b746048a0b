//! The built-in functions that work lane by lane. Each is one row of [`TABLE`].

use super::{Class, Scalar, Type};

/// A row of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Builtin(u8);

pub struct Row {
    pub name: &'static str,
    pub arity: usize,
    /// All the operands have one type, from this family.
    pub operands: Class,
    result: fn(Scalar) -> Scalar,
    pub evaluate: fn(Scalar, &[u64]) -> u64,
}

/// A row for a function of floats. They come from `libm`, so that every machine agrees.
macro_rules! maths {
    ($name:literal, $single:ident, $double:ident, $($operand:literal),+) => {
        Row {
            name: $name,
            arity: [$($operand),+].len(),
            operands: Class::Floats,
            result: |ty| ty,
            evaluate: |ty, args| match ty {
                Scalar::F32 => libm::$single($(f32::from_bits(args[$operand] as u32)),+).to_bits().into(),
                _ => libm::$double($(f64::from_bits(args[$operand])),+).to_bits(),
            },
        }
    };
}

const TABLE: &[Row] = &[
    Row {
        name: "abs",
        arity: 1,
        operands: Class::Numbers,
        result: Scalar::unsigned,
        evaluate: |ty, args| match ty.is_float() {
            true => ty.float_bits(ty.float(args[0]).abs()),
            false => ty.integer(args[0]).unsigned_abs() as u64,
        },
    },
    maths!("sqrt", sqrtf, sqrt, 0),
    maths!("sin", sinf, sin, 0),
    maths!("cos", cosf, cos, 0),
    maths!("exp", expf, exp, 0),
    maths!("log", logf, log, 0),
    maths!("pow", powf, pow, 0, 1),
    maths!("floor", floorf, floor, 0),
    maths!("ceil", ceilf, ceil, 0),
    maths!("round", roundevenf, roundeven, 0),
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

    pub fn result(self, operands: Type) -> Type {
        Type { scalar: (self.row().result)(operands.scalar), ..operands }
    }
}

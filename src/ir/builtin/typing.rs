//! Which operands each built-in takes, and what type it gives. The rules are Halide's.

use std::ops::Range;

use crate::diagnostic::words;
use crate::ir::{BinaryOp, Class, Scalar, Type};

/// A number in a variant says how many operands of one type, `T`, come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typing {
    /// Gives `T`.
    Alike(usize, Class),
    /// Gives the unsigned type as wide as `T`.
    Magnitude(usize),
    /// Takes a float, and gives a `bool`.
    Test,
    /// Gives twice the width. A difference is signed, and so is a product of mixed signs.
    Widening(BinaryOp),
    /// Takes a `T` and a number of half its width, and gives `T`.
    WidenRight,
    /// Takes integers and then an amount of any integer type, and gives `T`.
    Shift(usize),
    /// Takes an integer and an amount, and gives twice the width.
    WideningShift,
    /// Gives the stated type.
    Cast,
    /// Takes a number and the position of a bit, and gives the stated type.
    ExtractBits,
    /// Takes any number of `T`, and gives the type as wide as all of them.
    ConcatBits,
    /// Takes two `T` and an unsigned or float weight, and gives `T`.
    Lerp,
    /// Takes an integer and any number of `T`, and gives `T`.
    Mux,
}

impl Typing {
    /// How many operands it takes, unless that varies.
    pub fn arity(self) -> Option<usize> {
        match self {
            Typing::Alike(count, _) | Typing::Magnitude(count) => Some(count),
            Typing::Shift(count) => Some(count + 1),
            Typing::Test | Typing::Cast => Some(1),
            Typing::Widening(_) | Typing::WidenRight | Typing::WideningShift | Typing::ExtractBits => Some(2),
            Typing::Lerp => Some(3),
            Typing::ConcatBits | Typing::Mux => None,
        }
    }

    /// Whether the operands leave the result's type open, so that a call must state it.
    pub fn needs_stated_type(self) -> bool {
        matches!(self, Typing::Cast | Typing::ExtractBits)
    }

    /// The family of `T`.
    pub fn class(self) -> Class {
        match self {
            Typing::Alike(_, class) => class,
            Typing::Test => Class::Floats,
            Typing::Shift(_) | Typing::WideningShift => Class::Integers,
            Typing::Magnitude(_) | Typing::WidenRight | Typing::ExtractBits | Typing::ConcatBits => Class::Numbers,
            Typing::Widening(_) | Typing::Cast | Typing::Lerp | Typing::Mux => Class::Anything,
        }
    }

    /// Which of `count` operands are the `T`s.
    pub fn principals(self, count: usize) -> Range<usize> {
        match self {
            Typing::Mux => count.min(1)..count,
            Typing::WidenRight | Typing::Shift(_) | Typing::WideningShift | Typing::ExtractBits | Typing::Lerp => {
                0..count.saturating_sub(1)
            }
            _ => 0..count,
        }
    }

    /// Whether both can be the `T` of one call. Only a product may mix signs.
    pub fn agree(self, a: Type, b: Type) -> bool {
        let unsigned = |ty: Type| Type { scalar: ty.scalar.unsigned(), ..ty };
        a == b || self == Typing::Widening(BinaryOp::Mul) && unsigned(a) == unsigned(b)
    }

    /// The type that a bare literal takes at `position`, when `T` is `principal`.
    pub fn literal_type(self, position: usize, principal: Type) -> Type {
        let scalar = match (self, position) {
            (Typing::Mux, 0) | (Typing::ExtractBits, 1) => Scalar::I32,
            (Typing::WidenRight, 1) => resized(principal.scalar, principal.scalar.bits() / 2).unwrap_or(Scalar::I32),
            (Typing::Lerp, 2) => principal.scalar.unsigned(),
            _ => principal.scalar,
        };
        Type { scalar, ..principal }
    }

    /// The type of a call, or what is wrong with it, worded to follow the function's name.
    pub(super) fn result(self, operands: &[Type], stated: Option<Type>) -> Result<Type, String> {
        let ty = self.principal(operands)?;
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let require = |holds: bool, what: &str, found: Type| match holds {
            true => Ok(()),
            false => Err(format!("needs {what}, not {found}")),
        };
        // Halide widens a `bool` to a byte.
        let wide = |scalar: Scalar| {
            resized(scalar, (scalar.bits() * 2).max(8)).ok_or_else(|| format!("has no type twice as wide as {scalar}"))
        };
        let stated = || match stated {
            Some(stated) if stated.lanes == ty.lanes && !stated.is_ref() => Ok(stated),
            Some(stated) => Err(format!("cannot make {stated} from {ty}")),
            None => Err(format!("needs the type of its result before it, such as `({})`", byte(ty.lanes))),
        };
        let scalar = match self {
            Typing::Alike(..) => ty.scalar,
            Typing::Magnitude(_) => ty.scalar.unsigned(),
            Typing::Test => Scalar::Bool,
            Typing::Widening(op) if op == BinaryOp::Sub || last.scalar.is_signed() => signed(wide(ty.scalar)?),
            Typing::Widening(_) => wide(ty.scalar)?,
            Typing::WidenRight => {
                let is_half = last.is_float() == ty.is_float() && last.scalar.bits() * 2 == ty.scalar.bits();
                require(is_half, &format!("a second operand half as wide as {ty}"), last)?;
                ty.scalar
            }
            Typing::Shift(_) | Typing::WideningShift => {
                require(last.is_integer(), "an integer amount", last)?;
                if self == Typing::WideningShift { wide(ty.scalar)? } else { ty.scalar }
            }
            Typing::Cast => stated()?.scalar,
            Typing::ExtractBits => {
                require(last.is_integer(), "an integer position", last)?;
                require(stated()?.is_number(), "a number type for its result", stated()?)?;
                stated()?.scalar
            }
            Typing::ConcatBits => {
                let bits = ty.scalar.bits() * operands.len() as u32;
                resized(ty.scalar, bits).ok_or_else(|| format!("has no type of {bits} bits to give"))?
            }
            Typing::Lerp => {
                require(ty.is_float() || ty.scalar.bits() <= 32, "floats, or integers of at most 32 bits", ty)?;
                require(!last.scalar.is_signed(), "an unsigned or float weight", last)?;
                ty.scalar
            }
            Typing::Mux => {
                require(first.is_integer() || first.is_bool(), "an integer index", first)?;
                ty.scalar
            }
        };
        Ok(Type { scalar, ..ty })
    }

    /// `T`, after the checks that all built-ins share.
    fn principal(self, operands: &[Type]) -> Result<Type, String> {
        let count = operands.len();
        if let Some(arity) = self.arity().filter(|&arity| arity != count) {
            return Err(format!("takes {}, not {count}", words::count(arity, "argument")));
        }
        let principals = &operands[self.principals(count)];
        let &ty = principals.first().ok_or("needs more arguments")?;
        if let Some(other) = operands.iter().find(|other| other.is_ref() || **other == Type::UNIT) {
            return Err(format!("does not work on {other}"));
        }
        if !self.class().contains(ty) {
            return Err(format!("works on {}, not on {ty}", self.class().describe()));
        }
        if let Some(other) = principals.iter().find(|&&other| !self.agree(ty, other)) {
            return Err(format!("needs operands of one type, but these are {ty} and {other}"));
        }
        match operands.iter().find(|other| other.lanes != ty.lanes) {
            Some(other) => Err(format!("needs operands with the same lanes, but these are {ty} and {other}")),
            None => Ok(ty),
        }
    }
}

fn byte(lanes: u16) -> Type {
    Type::of(Scalar::U8).with_lanes(lanes)
}

/// The number type of the same kind with this many bits.
fn resized(scalar: Scalar, bits: u32) -> Option<Scalar> {
    let kind = |scalar: Scalar| (scalar.is_float(), scalar.is_signed());
    Scalar::ALL.into_iter().find(|&other| kind(other) == kind(scalar) && other.bits() == bits)
}

/// The signed type of the same width; a float is its own.
fn signed(scalar: Scalar) -> Scalar {
    Scalar::ALL.into_iter().find(|other| other.is_signed() && other.unsigned() == scalar).unwrap_or(scalar)
}

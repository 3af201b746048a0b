//! Halide's pure intrinsics by name: makes the node for a call whose operands already have their types.

use super::BinaryOp::{self, *};
use super::builtin::Meaning;
use super::{Arena, Builtin, Class, ExprId, Exprs, Op, Reduction, Scalar, Shuffle, Type, UnaryOp};
use crate::diagnostic::{Span, words};
use crate::limits;

/// A node, or a sentence on what is wrong with its operands.
type Made = Result<ExprId, String>;

/// What a name stands for.
#[derive(Clone, Copy, Debug)]
pub enum Intrinsic {
    /// A row of the table, and the float type that a suffix as in `sqrt_f32` asks for.
    Builtin(Builtin, Option<Scalar>),
    Shuffle(Shuffle),
    Reduce(Reduction),
    Binary(BinaryOp),
    BitNot,
    /// `select` or `if_then_else`.
    Choice(Op),
    Ramp,
    /// `x4(e)`, or with no count here, `broadcast(e, 4)`.
    Broadcast(Option<u64>),
}

/// The names for what the language has already. All its float arithmetic is strict.
const ALIASES: [(&str, Intrinsic); 19] = [
    ("min", Intrinsic::Binary(Min)),
    ("max", Intrinsic::Binary(Max)),
    ("select", Intrinsic::Choice(Op::Select)),
    ("if_then_else", Intrinsic::Choice(Op::IfThenElse)),
    ("ramp", Intrinsic::Ramp),
    ("broadcast", Intrinsic::Broadcast(None)),
    ("bitwise_and", Intrinsic::Binary(BitAnd)),
    ("bitwise_or", Intrinsic::Binary(BitOr)),
    ("bitwise_xor", Intrinsic::Binary(BitXor)),
    ("bitwise_not", Intrinsic::BitNot),
    ("strict_add", Intrinsic::Binary(Add)),
    ("strict_sub", Intrinsic::Binary(Sub)),
    ("strict_mul", Intrinsic::Binary(Mul)),
    ("strict_div", Intrinsic::Binary(Div)),
    ("strict_min", Intrinsic::Binary(Min)),
    ("strict_max", Intrinsic::Binary(Max)),
    ("strict_eq", Intrinsic::Binary(Eq)),
    ("strict_lt", Intrinsic::Binary(Lt)),
    ("strict_le", Intrinsic::Binary(Le)),
];

/// The node for a call as Halide prints it, or `None` if `name` is not an intrinsic.
///
/// `stated` is the `(T)` before the call. It counts only where the operands leave the type open.
pub fn call(ir: &mut Arena, name: &str, args: &[ExprId], stated: Option<Type>, span: Span) -> Option<Made> {
    let intrinsic = Intrinsic::named(name)?;
    let mut args = Exprs::from_slice(args);
    // Halide makes a literal amount unsigned. With the value's type instead, the call becomes `<<` or `>>`.
    if let ("shift_left" | "shift_right", [value, amount]) = (name, &mut args[..]) {
        *amount = retyped_literal(ir, *amount, ir[*value].ty).unwrap_or(*amount);
    }
    Some(intrinsic.apply(ir, name, &args, stated, span))
}

/// The same integer literal, or broadcast of one, as a `ty`.
fn retyped_literal(ir: &mut Arena, expr: ExprId, ty: Type) -> Option<ExprId> {
    let literal = if let (Op::Broadcast, &[lane]) = ir.view(expr) { lane } else { expr };
    let fits = |&value: &i128| ty.is_integer() && ty.lanes == ir[expr].ty.lanes && ty.scalar.holds(value);
    let value = ir.as_integer(literal).filter(fits)?;
    Some(ir.integer(ty, value, ir[expr].span))
}

impl Intrinsic {
    /// All of them, but for `xN` and the names with a suffix.
    pub fn all() -> impl Iterator<Item = (&'static str, Intrinsic)> {
        let builtins = Builtin::all().map(|builtin| (builtin.row().name, Intrinsic::Builtin(builtin, None)));
        let shuffles = Shuffle::NAMED.map(|shuffle| (shuffle.name(), Intrinsic::Shuffle(shuffle)));
        let reductions = Reduction::NAMED.map(|(name, reduction)| (name, Intrinsic::Reduce(reduction)));
        ALIASES.into_iter().chain(builtins).chain(shuffles).chain(reductions)
    }

    pub fn named(name: &str) -> Option<Intrinsic> {
        let is_number = |digits: &&str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        if let Some(digits) = name.strip_prefix('x').filter(is_number) {
            return Some(Intrinsic::Broadcast(Some(digits.parse().unwrap_or(u64::MAX))));
        }
        let suffixed = |suffix: &str, float: Scalar| {
            let builtin = Builtin::named(name.strip_suffix(suffix)?)?;
            let takes_floats = builtin.row().typing.class() == Class::Floats || builtin.row().name == "abs";
            takes_floats.then_some(Intrinsic::Builtin(builtin, Some(float)))
        };
        let plain = Intrinsic::all().find(|named| named.0 == name).map(|named| named.1);
        plain.or_else(|| suffixed("_f32", Scalar::F32)).or_else(|| suffixed("_f64", Scalar::F64))
    }

    /// How many arguments it takes, unless that varies.
    pub fn arity(self) -> Option<usize> {
        match self {
            Intrinsic::Builtin(builtin, _) => builtin.row().typing.arity(),
            Intrinsic::Shuffle(_) => None,
            Intrinsic::Reduce(_) | Intrinsic::BitNot | Intrinsic::Broadcast(Some(_)) => Some(1),
            Intrinsic::Binary(_) | Intrinsic::Broadcast(None) => Some(2),
            Intrinsic::Choice(_) | Intrinsic::Ramp => Some(3),
        }
    }

    /// The node for a call of it, which was written as `name`.
    pub fn apply(self, ir: &mut Arena, name: &str, args: &[ExprId], stated: Option<Type>, span: Span) -> Made {
        if args.len() > limits::LIST_LENGTH {
            return Err(format!("`{name}` has more arguments than the limit of {}", limits::LIST_LENGTH));
        }
        let mut maker = Maker { ir, name, span };
        match (self, args) {
            (Intrinsic::Builtin(builtin, float), _) => maker.builtin(builtin, float, args, stated),
            (Intrinsic::Shuffle(Shuffle::Listed), _) => maker.listed(args),
            (Intrinsic::Shuffle(shuffle), _) => maker.shuffle(shuffle, args),
            (Intrinsic::Reduce(reduction), &[vector]) => {
                let ty = reduction.result(maker.ir[vector].ty, stated)?;
                maker.node(Op::Reduce(reduction), args, ty)
            }
            (Intrinsic::Binary(op), &[a, b]) => maker.binary(op, a, b),
            (Intrinsic::BitNot, &[a]) => {
                let ty = maker.alike(Class::IntegersAndBools, a, a)?;
                maker.node(Op::Unary(if ty.is_bool() { UnaryOp::Not } else { UnaryOp::BitNot }), args, ty)
            }
            (Intrinsic::Choice(op), &[condition, a, b]) => maker.choice(op, condition, a, b),
            // Halide leaves out a branch whose value does not matter.
            (Intrinsic::Choice(op @ Op::IfThenElse), &[condition, a]) => {
                let zero = maker.ir.zero(maker.ir[a].ty, span);
                maker.choice(op, condition, a, zero)
            }
            (Intrinsic::Ramp, &[base, stride, count]) => {
                let ty = maker.alike(Class::Numbers, base, stride)?;
                let op = if ty.is_vector() { Op::NestedRamp } else { Op::Ramp };
                maker.node(op, &[base, stride], maker.repeated(ty, maker.count(count))?)
            }
            (Intrinsic::Broadcast(count @ Some(_)), &[value]) => maker.broadcast(value, count),
            (Intrinsic::Broadcast(None), &[value, count]) => maker.broadcast(value, maker.count(count)),
            _ => {
                let wanted = words::count(self.arity().unwrap_or_default(), "argument");
                Err(format!("`{name}` takes {wanted}, not {}", args.len()))
            }
        }
    }
}

struct Maker<'a> {
    ir: &'a mut Arena,
    name: &'a str,
    span: Span,
}

impl Maker<'_> {
    fn node(&mut self, op: Op, args: &[ExprId], ty: Type) -> Made {
        Ok(self.ir.add(op, args, ty, self.span))
    }

    /// The type of both operands, which must be in `class`.
    fn alike(&self, class: Class, a: ExprId, b: ExprId) -> Result<Type, String> {
        let (name, a, b) = (self.name, self.ir[a].ty, self.ir[b].ty);
        if a != b {
            Err(format!("`{name}` needs operands of one type, but these are {a} and {b}"))
        } else if !class.contains(a) {
            Err(format!("`{name}` works on {}, not on {a}", class.describe()))
        } else {
            Ok(a)
        }
    }

    fn builtin(&mut self, builtin: Builtin, float: Option<Scalar>, args: &[ExprId], stated: Option<Type>) -> Made {
        let types: Vec<Type> = args.iter().map(|&arg| self.ir[arg].ty).collect();
        let ty = builtin.result(&types, stated)?;
        if let Some(float) = float.filter(|&float| float != types[0].scalar) {
            return Err(format!("`{}` works on {float}, not on {}", self.name, types[0]));
        }
        match builtin.row().meaning {
            Meaning::Wrapping(op @ (Shl | Shr)) if types == [ty, ty] => self.node(Op::Binary(op), args, ty),
            _ => self.node(Op::Builtin(builtin), args, ty),
        }
    }

    fn binary(&mut self, op: BinaryOp, a: ExprId, b: ExprId) -> Made {
        let op = match op {
            Min if self.ir[a].ty.is_bool() => BitAnd,
            Max if self.ir[a].ty.is_bool() => BitOr,
            _ => op,
        };
        self.alike(op.operands(), a, b)?;
        Ok(self.ir.binary(op, a, b, self.span))
    }

    fn choice(&mut self, op: Op, condition: ExprId, a: ExprId, b: ExprId) -> Made {
        let (test, ty) = (self.ir[condition].ty, self.alike(Class::Anything, a, b)?);
        if test != Type::BOOL && test != Type::BOOL.with_lanes(ty.lanes) {
            return Err(format!("`{}` cannot choose between values of {ty} by a condition of {test}", self.name));
        }
        self.node(op, &[condition, a, b], ty)
    }

    fn shuffle(&mut self, shuffle: Shuffle, args: &[ExprId]) -> Made {
        let ty = shuffle.result(self.ir, args)?;
        self.node(Op::Shuffle(shuffle), args, ty)
    }

    /// A scalar operand could be folded to a literal and then taken for a lane number, so such operands are joined.
    fn listed(&mut self, args: &[ExprId]) -> Made {
        let is_lane_number = |arg: ExprId| self.ir[arg].ty == Type::INT32 && self.ir.as_const(arg).is_some();
        let count = args.iter().skip(1).rev().take_while(|&&arg| is_lane_number(arg)).count();
        let (vectors, lanes) = args.split_at(args.len() - count);
        if count == 0 {
            return Err(format!("`{}` needs vectors and then int32 literals, the lanes to take", self.name));
        }
        if vectors[1..].iter().all(|&vector| self.ir[vector].ty.is_vector()) {
            return self.shuffle(Shuffle::Listed, args);
        }
        let joined = self.shuffle(Shuffle::Concat, vectors);
        let joined = joined.map_err(|problem| problem.replacen(Shuffle::Concat.name(), self.name, 1))?;
        self.shuffle(Shuffle::Listed, &[&[joined], lanes].concat())
    }

    fn count(&self, literal: ExprId) -> Option<u64> {
        self.ir.as_integer(literal)?.try_into().ok()
    }

    /// The type of `count` values of `ty`, laid end to end.
    fn repeated(&self, ty: Type, count: Option<u64>) -> Result<Type, String> {
        if ty.is_ref() || ty == Type::UNIT {
            return Err(format!("a lane cannot hold {ty}"));
        }
        let most = limits::LANES / ty.lanes;
        match count.filter(|count| (2..=most.into()).contains(count)) {
            Some(count) => Ok(ty.with_lanes(ty.lanes * count as u16)),
            None => Err(format!(
                "`{}` needs a literal count of at least 2 that keeps the lanes within the limit of {}",
                words::excerpt(self.name),
                limits::LANES
            )),
        }
    }

    fn broadcast(&mut self, value: ExprId, count: Option<u64>) -> Made {
        let part = self.ir[value].ty;
        let ty = self.repeated(part, count)?;
        let op = if part.is_vector() { Op::Shuffle(Shuffle::Repeat(ty.lanes / part.lanes)) } else { Op::Broadcast };
        self.node(op, &[value], ty)
    }
}

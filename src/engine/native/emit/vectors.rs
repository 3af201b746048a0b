//! Operations on values of any number of lanes, in C.
//!
//! A vector operator is used where C's means the same. The next best are an [instruction](super::instructions) and a
//! [formula](super::formulas) of operators. The rest are loops over the lanes, which the C compiler may turn back into
//! vector instructions. A C vector has a power of two lanes, and those to spare are never read.

use super::helpers::{Helpers, parameter, word};
use super::instructions;
use super::spelling::{call, literal, scalar};
use crate::ir::BinaryOp::*;
use crate::ir::*;

/// Unrolled too early, a loop over lanes would stay scalar.
pub fn lane_loop(lanes: u16) -> String {
    format!("_Pragma(\"GCC unroll 1\") for (int lane = 0; lane < {lanes}; lane++)")
}

/// One lane of a value, which may be a scalar.
pub fn lane_of(value: &str, ty: Type, lane: &str) -> String {
    if ty.is_vector() { format!("{value}[{lane}]") } else { value.into() }
}

/// Whether the operation is one of C's on vectors.
fn is_direct(op: Op, operand: Type) -> bool {
    match op {
        Op::Binary(Add | Sub | Mul | BitAnd | BitOr | BitXor | And | Or) => true,
        Op::Binary(Div) => operand.is_float(),
        _ => false,
    }
}

impl Helpers {
    /// An operation whose result's lane `i` depends on the operands' lanes `i` alone. Some may be scalars.
    pub fn lanewise(&mut self, op: Op, operands: &[Type], result: Type, args: &[String]) -> String {
        if !result.is_vector() {
            return self.one_lane(op, operands, result, args);
        }
        if let Some(text) =
            self.across_widths(op, operands, result, args).or_else(|| self.in_template(op, operands, result, args))
        {
            return text;
        }
        if let &[ty, amount] = operands
            && ty == result
            && !amount.is_vector()
            && amount.is_integer()
            && let Some(text) = self.by_scalar(op, [ty, amount], args)
        {
            return text;
        }
        if is_direct(op, operands[0]) && !operands.iter().all(|ty| ty.is_vector()) {
            let (args, operands) = self.all_as_vectors(operands, args, result);
            return match instructions::for_scaling(op, result) {
                Some(instruction) => self.apply("scale", (&operands, result), &args, |helpers| {
                    let in_c = helpers.lanewise(op, &operands, result, &["a".into(), "b".into()]);
                    helpers.instruction(&instruction, (&operands, result), &format!("return {in_c};"))
                }),
                None => self.lanewise(op, &operands, result, &args),
            };
        }
        let name = self.ty(result);
        let stem = match op {
            Op::Binary(binary @ (Add | Sub | Mul)) if result.scalar.is_signed() => {
                let unsigned = self.ty(Type { scalar: result.scalar.unsigned(), ..result });
                let body = format!("return ({name})(({unsigned})a {} ({unsigned})b);", binary.symbol());
                return self.apply(&word(binary), (operands, result), args, |_| body);
            }
            Op::Binary(binary) if is_direct(op, operands[0]) => {
                return format!("({} {} {})", args[0], &binary.symbol()[..1], args[1]);
            }
            Op::Unary(op) => word(op),
            Op::Binary(op) => word(op),
            Op::Builtin(builtin) => super::builtins::stem(builtin, operands.len()),
            _ => unreachable!("{op:?} does not work lane by lane"),
        };
        let whole = operands[0].with_lanes(result.lanes);
        let are_alike =
            operands.iter().all(|ty| ty.scalar == whole.scalar) && !whole.is_bool() || matches!(op, Op::Unary(_));
        let instruction = instructions::for_operation(op, whole).filter(|_| are_alike);
        let formula = are_alike.then(|| self.on_whole_vectors(op, whole)).flatten();
        if instruction.is_none() && formula.is_none() {
            return self
                .apply(&stem, (operands, result), args, |helpers| helpers.loop_over_lanes(op, operands, result));
        }
        let (args, operands) = self.all_as_vectors(operands, args, whole);
        let operands = &operands[..];
        self.apply(&stem, (operands, result), &args, |helpers| {
            let in_c =
                formula.map_or_else(|| helpers.loop_over_lanes(op, operands, result), |it| format!("return {it};"));
            match instruction {
                Some(instruction) => helpers.instruction(&instruction, (operands, result), &in_c),
                None => in_c,
            }
        })
    }

    /// The arguments, with the scalars among them broadcast to `ty`, and their new types.
    pub fn all_as_vectors(&mut self, operands: &[Type], args: &[String], ty: Type) -> (Vec<String>, Vec<Type>) {
        let spread = |(own, arg): (&Type, &String)| if own.is_vector() { arg.clone() } else { self.broadcast(ty, arg) };
        (operands.iter().zip(args).map(spread).collect(), vec![ty; args.len()])
    }

    /// The body of a helper that does the operation in one lane after another.
    pub fn loop_over_lanes(&mut self, op: Op, operands: &[Type], result: Type) -> String {
        let lanes = operands.iter().enumerate().map(|(position, &ty)| lane_of(&parameter(position), ty, "lane"));
        let types = Vec::from_iter(operands.iter().map(|ty| ty.lane()));
        let value = self.one_lane(op, &types, result.lane(), &Vec::from_iter(lanes));
        self.filled(result, &value)
    }

    fn filled(&mut self, result: Type, value: &str) -> String {
        format!(
            "{} result = {{0}};\n{} result[lane] = {value};\nreturn result;",
            self.ty(result),
            lane_loop(result.lanes)
        )
    }

    fn one_lane(&mut self, op: Op, operands: &[Type], result: Type, args: &[String]) -> String {
        let from = operands[0].storage();
        match op {
            Op::Unary(op) => self.unary(op, from, &args[0]),
            Op::Binary(op @ (Shl | Shr)) => self.shift(op, from, operands[1].scalar, &args[0], &args[1]),
            Op::Binary(op) => self.binary(op, from, &args[0], &args[1]),
            Op::Convert => self.convert(from, result.scalar, &args[0]),
            Op::Builtin(builtin) => {
                let types = Vec::from_iter(operands.iter().map(|ty| ty.scalar));
                self.builtin(builtin, &types, result.scalar, &Vec::from_iter(args.iter().map(String::as_str)))
            }
            _ => self.select(result, args),
        }
    }

    /// A helper whose result has `value` in each `lane`.
    pub fn by_lane(
        &mut self,
        stem: &str,
        (operands, result): (&[Type], Type),
        args: &[impl AsRef<str>],
        value: impl FnOnce(&mut Self) -> String,
    ) -> String {
        self.apply(stem, (operands, result), args, |helpers| {
            let value = value(helpers);
            helpers.filled(result, &value)
        })
    }

    pub fn broadcast(&mut self, ty: Type, value: &str) -> String {
        let name = self.ty(ty);
        // Adding 0 would lose the sign of -0.0.
        self.apply("broadcast", (&[ty.lane()], ty), &[value], |_| format!("return a - ({name}){{0}};"))
    }

    /// The base and the stride have the type `part`, which may be a vector.
    pub fn ramp(&mut self, part: Type, ty: Type, args: &[impl AsRef<str>]) -> String {
        let step = |lane: u16| literal(ty.scalar, arith::convert(Scalar::U64, ty.scalar, (lane / part.lanes).into()));
        self.apply("ramp", (&[part, part], ty), args, |helpers| {
            let name = helpers.ty(ty);
            let [base, stride] = ["a", "b"].map(|value| match part.is_vector() {
                true => vector(&name, (0..ty.lanes).map(|lane| format!("{value}[{}]", lane % part.lanes))),
                false => helpers.broadcast(ty, value),
            });
            let steps = vector(&name, (0..ty.lanes).map(step));
            let offsets = helpers.lanewise(Op::Binary(Mul), &[ty, ty], ty, &[steps, stride]);
            format!("return {};", helpers.lanewise(Op::Binary(Add), &[ty, ty], ty, &[base, offsets]))
        })
    }

    pub fn reduce(&mut self, reduction: Reduction, from: Type, to: Type, value: &str) -> String {
        let op = match reduction {
            Reduction::By(op) => Op::Binary(op),
            Reduction::SaturatingAdd => Op::Builtin(Builtin::named("saturating_add").expect("it is in the table")),
        };
        let (run, lane) = (from.lanes / to.lanes, to.lane());
        self.apply(reduction.name(), (&[from], to), &[value], |helpers| {
            let operands = ["total".into(), lane_of("a", from, &format!("lane * {run} + next"))];
            format!(
                "{} result = {{0}};\nfor (int lane = 0; lane < {}; lane++) {{\n  {} total = {};\n  \
                 for (int next = 1; next < {run}; next++) total = {};\n  {} = total;\n}}\nreturn result;",
                helpers.ty(to),
                to.lanes,
                scalar(to.scalar),
                lane_of("a", from, &format!("lane * {run}")),
                helpers.one_lane(op, &[lane, lane], lane, &operands),
                lane_of("result", to, "lane"),
            )
        })
    }

    pub fn reinterpret(&mut self, from: Type, to: Type, value: &str) -> String {
        if from.is_vector() && to.is_vector() && from.lanes.is_power_of_two() {
            let (name, bits) = (self.ty(to), self.ty(super::masks::mask_for(from)));
            if !from.is_float() {
                return format!("(({name}){value})");
            }
            let nan = literal(super::masks::mask_for(from).scalar, from.scalar.float_bits(f64::NAN));
            return self.apply("reinterpret", (&[from], to), &[value], |_| {
                format!("const {bits} is_nan = ({bits})(a != a);\nreturn ({name})((is_nan & {nan}) | (~is_nan & ({bits})a));")
            });
        }
        self.apply("reinterpret", (&[from], to), &[value], |helpers| {
            let (lane, bytes) = (lane_of("a", from, "lane"), from.scalar.bytes() * usize::from(from.lanes));
            let quiet = || {
                let nan = literal(from.scalar, from.scalar.float_bits(f64::NAN));
                format!("{} {lane} = {lane} == {lane} ? {lane} : {nan};\n", lane_loop(from.lanes))
            };
            let (start, ty) = (from.is_float().then(quiet).unwrap_or_default(), helpers.ty(to));
            format!("{start}{ty} result = {{0}};\n__builtin_memcpy(&result, &a, {bytes});\nreturn result;")
        })
    }

    /// A load of neighbouring elements or, with a value, a store.
    pub fn dense(&mut self, ty: Type, address: &str, value: Option<&str>) -> String {
        let (name, lane, bytes) = (self.ty(ty), scalar(ty.scalar), ty.scalar.bytes() * usize::from(ty.lanes));
        if ty.lanes.is_power_of_two() {
            return match value {
                Some(value) => format!("*({name}_anywhere *)({address}) = {}", super::spelling::bare(value)),
                None => format!("(*(const {name}_anywhere *)({address}))"),
            };
        }
        let function = format!("{}_{name}", if value.is_some() { "store" } else { "load" });
        match value {
            Some(_) => self.define(&function, &[format!("{lane} *"), name], "void", |_| {
                format!("__builtin_memcpy(a, &b, {bytes});")
            }),
            None => self.define(&function, &[format!("const {lane} *")], &name, |_| {
                format!("{name} result = {{0}};\n__builtin_memcpy(&result, a, {bytes});\nreturn result;")
            }),
        }
        call(&function, &Vec::from_iter([address].into_iter().chain(value)))
    }
}

pub fn vector(ty: &str, lanes: impl Iterator<Item = String>) -> String {
    format!("(({ty}){{{}}})", Vec::from_iter(lanes).join(", "))
}

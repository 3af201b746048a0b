//! Vector operations whose lanes change width or kind.
//!
//! Each is taken apart into conversions, and work at a single width.

use super::helpers::{Helpers, kept_narrow};
use super::instructions;
use super::masks::mask_for;
use super::spelling::{call, literal, scalar};
use super::vectors::vector;
use crate::ir::BinaryOp::*;
use crate::ir::builtin::Meaning;
use crate::ir::*;

/// The integer type with lanes of this many bytes.
pub fn integers(like: Type, bytes: usize, is_signed: bool) -> Type {
    let fits = |ty: &Scalar| ty.is_integer() && ty.bytes() == bytes && ty.is_signed() == is_signed;
    Type { scalar: Scalar::ALL.into_iter().find(fits).unwrap_or(Scalar::U8), ..like }
}

impl Helpers {
    /// The C for the operation, if it is of this kind.
    pub fn across_widths(&mut self, op: Op, operands: &[Type], result: Type, args: &[String]) -> Option<String> {
        let meaning = if let Op::Builtin(builtin) = op { Some(builtin.row().meaning) } else { None };
        let first = operands[0];
        // An operand with the result's lanes, and its type. A scalar stays one.
        let converted = |this: &mut Self, position: usize| match operands[position] {
            ty if ty.is_vector() => (result, this.resized(ty, result, &args[position])),
            ty => (result.lane(), this.convert(ty.scalar, result.scalar, &args[position])),
        };
        Some(match (op, meaning) {
            (Op::Convert, _) => converted(self, 0).1,
            (_, Some(Meaning::SaturatingCast)) if first.is_float() || result.is_float() => converted(self, 0).1,
            (_, Some(Meaning::SaturatingCast)) => {
                let (own, range) = (first.scalar.range(), result.scalar.range());
                let mut value = args[0].clone();
                for (op, end, is_needed) in [(Max, range.0, range.0 > own.0), (Min, range.1, range.1 < own.1)] {
                    if is_needed {
                        value = self.against_literal(op, first, value, end as u64);
                    }
                }
                self.resized(first, result, &value)
            }
            (_, Some(Meaning::Wrapping(op @ (Add | Sub | Mul)))) => {
                let [(left, a), (right, b)] = [0, 1].map(|position| converted(self, position));
                self.lanewise(Op::Binary(op), &[left, right], result, &[a, b])
            }
            (_, Some(Meaning::Wrapping(op @ (Shl | Shr)))) => {
                let (left, a) = converted(self, 0);
                self.lanewise(Op::Binary(op), &[left, operands[1]], result, &[a, args[1].clone()])
            }
            _ => return None,
        })
    }

    /// A conversion of vectors, as `T(e)` does it.
    pub fn resized(&mut self, from: Type, to: Type, value: &str) -> String {
        let (old, new) = (from.scalar.bytes(), to.scalar.bytes());
        let via = match (from.is_float(), to.is_float()) {
            _ if from == to => return value.into(),
            (false, false) if old == new => return format!("(({}){value})", self.ty(to)),
            (false, false) => {
                return self.apply("resize", (&[from], to), &[value], |helpers| {
                    let in_steps = format!("return {};", helpers.resized_in_steps(from, to));
                    match instructions::for_resizing(from, to) {
                        Some(instruction) => helpers.instruction(&instruction, (&[from], to), &in_steps),
                        None => in_steps,
                    }
                });
            }
            (false, true) if old < 4 => integers(from, 4, true),
            (true, false) => return self.truncated(from, to, value),
            (true, true) if new < old => return kept_narrow(&call("__builtin_convertvector", &[value, &self.ty(to)])),
            _ => return call("__builtin_convertvector", &[value, &self.ty(to)]),
        };
        let halfway = self.resized(from, via, value);
        self.resized(via, to, &halfway)
    }

    /// The integers `a` at another width. GCC is good only at doubling or halving that.
    fn resized_in_steps(&mut self, from: Type, to: Type) -> String {
        let (old, new) = (from.scalar.bytes(), to.scalar.bytes());
        let via = integers(from, if new > old { old * 2 } else { old / 2 }, from.scalar.is_signed());
        if via.scalar.bytes() != new {
            let halfway = self.resized(from, via, "a");
            self.resized(via, to, &halfway)
        } else if new > old {
            // GCC makes one instruction of this, and four of `__builtin_convertvector`.
            vector(&self.ty(to), (0..to.lanes).map(|lane| format!("a[{lane}]")))
        } else {
            call("__builtin_convertvector", &["a", &self.ty(to)])
        }
    }

    /// Floats as integers. C leaves that undefined for a float out of range, so none such may get as far as C's conversion.
    fn truncated(&mut self, from: Type, to: Type, value: &str) -> String {
        let (least, greatest, mask) = (to.scalar.range().0, to.scalar.range().1, mask_for(from));
        let float = |end: i128| from.scalar.float_bits(end as f64);
        let (floats, bits) = (self.ty(from), self.ty(mask));
        if to.scalar.bytes() < from.scalar.bytes() {
            let clamped = self.apply(&format!("as_{}", scalar(to.scalar)), (&[from], mask), &[value], |helpers| {
                // The greater of a NaN and a number is that number, which is right if it is 0.
                let raised = helpers.against_literal(Max, from, "a".into(), float(least));
                let clamped = helpers.against_literal(Min, from, raised, float(greatest));
                let if_number = if least == 0 { String::new() } else { format!(" & ({bits})(a == a)") };
                format!("return __builtin_convertvector({clamped}, {bits}){if_number};")
            });
            return self.resized(mask, to, &clamped);
        }
        let (result, same_width) = (self.ty(to), from.scalar.bytes() == to.scalar.bytes());
        if !same_width {
            return self.by_lane("to", (&[from], to), &[value], |it| it.saturated(from.scalar, to.scalar, "a[lane]"));
        }
        self.apply("to", (&[from], to), &[value], |_| {
            // Unlike the greatest value, the power of two after it is a float.
            let [low, high] = [least, greatest + 1].map(|end| literal(from.scalar, float(end)));
            let [least, greatest] = [least, greatest].map(|end| literal(to.scalar, end as u64));
            format!(
                "const {bits} is_inside = ({bits})(a > {low}) & ({bits})(a < {high});\n\
                 const {result} inside = __builtin_convertvector(({floats})(({bits})a & is_inside), {result});\n\
                 return inside | (({result})(a >= {high}) & {greatest}) | (({result})(a <= {low}) & {least});"
            )
        })
    }

    fn against_literal(&mut self, op: BinaryOp, ty: Type, value: String, bits: u64) -> String {
        self.lanewise(Op::Binary(op), &[ty, ty.lane()], ty, &[value, literal(ty.scalar, bits)])
    }
}

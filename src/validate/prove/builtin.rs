//! [`Meaning`] over terms.

use super::term::{Term, Terms};
use crate::ir::BinaryOp::*;
use crate::ir::builtin::{Meaning, Signature};
use crate::ir::{Builtin, Scalar};

impl Terms {
    /// One lane of a call, or `None` if the built-in is not modelled.
    pub fn builtin(&mut self, builtin: Builtin, signature: Signature, operands: &[Term]) -> Option<Term> {
        let (Signature { first, last, result, .. }, row) = (signature, builtin.row());
        let (a, z) = (operands[0], operands[operands.len() - 1]);
        Some(match row.meaning {
            Meaning::First => a,
            Meaning::Library(_) => self.library(row.name, first, operands),
            Meaning::IsNan => self.test("fp.isNaN", &[a]),
            Meaning::IsInfinite => self.test("fp.isInfinite", &[a]),
            Meaning::IsFinite => {
                let [is_nan, is_infinite] = ["fp.isNaN", "fp.isInfinite"].map(|test| self.test(test, &[a]));
                let is_special = self.or(is_nan, is_infinite);
                self.not(is_special)
            }
            Meaning::Mux => {
                let index = self.convert(first, Scalar::U64, a);
                operands[1..].iter().zip(0..).fold(z, |otherwise, (&value, position)| {
                    let position = self.constant(Scalar::U64, position);
                    let is_chosen = self.same(index, position);
                    self.ite(is_chosen, value, otherwise)
                })
            }
            Meaning::Abs if first.is_float() => self.operate("fp.abs", &[a]),
            Meaning::Distance if first.is_float() => {
                let difference = self.binary(Sub, first, a, z);
                self.operate("fp.abs", &[difference])
            }
            Meaning::Wrapping(op) if first.is_float() || matches!(op, Add | Sub | Mul) => {
                let (a, z) = (self.convert(first, result, a), self.convert(last, result, z));
                self.binary(op, result, a, z)
            }
            Meaning::SaturatingCast if first.is_float() || result.is_float() => self.convert(first, result, a),
            Meaning::Lerp => return None,
            meaning => {
                let exact = self.formula(meaning, signature, operands)?;
                let bits = self.resize(Scalar::U64, exact, result.bits());
                self.decode(result, bits)
            }
        })
    }

    fn library(&mut self, name: &'static str, ty: Scalar, operands: &[Term]) -> Term {
        match name {
            "sqrt" => self.operate("fp.sqrt RNE", operands),
            "floor" => self.operate("fp.roundToIntegral RTN", operands),
            "ceil" => self.operate("fp.roundToIntegral RTP", operands),
            "round" => self.operate("fp.roundToIntegral RNE", operands),
            "trunc" => self.operate("fp.roundToIntegral RTZ", operands),
            // What holds for every function holds for this one.
            _ => {
                let operands: Vec<Term> = operands.iter().map(|&operand| self.encode(ty, operand)).collect();
                let bits = self.uninterpreted(name, ty.bits(), &operands);
                self.decode(ty, bits)
            }
        }
    }

    /// An integer formula, worked out in a signed type that is wide enough for any sum or difference.
    pub fn formula(&mut self, meaning: Meaning, signature: Signature, operands: &[Term]) -> Option<Term> {
        let Signature { first, last, result, .. } = signature;
        let width = first.bits().max(last.bits()).max(result.bits()) + 2;
        let (bits, last_bits) = (self.encode(first, operands[0]), self.encode(last, operands[operands.len() - 1]));
        let (a, z, one) = (self.resize(first, bits, width), self.resize(last, last_bits, width), self.number(width, 1));
        Some(match meaning {
            Meaning::Abs => self.magnitude(a),
            Meaning::Distance => {
                let difference = self.integer(Sub, true, a, z);
                self.magnitude(difference)
            }
            Meaning::Wrapping(op @ (Div | Mod)) => {
                let truncated = self.operate(if op == Div { "bvsdiv" } else { "bvsrem" }, &[a, z]);
                self.unless_by_zero(truncated, z)
            }
            Meaning::Wrapping(op) => self.integer(op, true, a, z),
            Meaning::Saturating(op @ (Add | Sub)) => {
                let exact = self.integer(op, true, a, z);
                self.saturate(exact, result)
            }
            Meaning::SaturatingCast => self.saturate(a, result),
            Meaning::Halving { op, rounds } => {
                let (exact, bias) = (self.integer(op, true, a, z), self.number(width, rounds.into()));
                let biased = self.integer(Add, true, exact, bias);
                self.operate("bvashr", &[biased, one])
            }
            Meaning::SortedAverage => {
                let (gap, one) = (self.binary(Sub, first, last_bits, bits), self.constant(first, 1));
                let half = self.binary(Shr, first, gap, one);
                self.binary(Add, first, bits, half)
            }
            Meaning::CountOnes => (0..first.bits()).fold(self.number(width, 0), |count, position| {
                let bit = self.extract(bits, position, 1);
                let bit = self.resize(Scalar::U64, bit, width);
                self.integer(Add, true, count, bit)
            }),
            Meaning::LeadingZeros | Meaning::TrailingZeros => {
                (0..first.bits()).rfold(self.number(width, first.bits().into()), |otherwise, zeros| {
                    let is_leading = matches!(meaning, Meaning::LeadingZeros);
                    let bit = self.extract(bits, if is_leading { first.bits() - 1 - zeros } else { zeros }, 1);
                    let (is_set, zeros) = (self.decode(Scalar::Bool, bit), self.number(width, zeros.into()));
                    self.ite(is_set, zeros, otherwise)
                })
            }
            Meaning::ExtractBits => {
                let unsigned = self.resize(Scalar::U64, bits, width);
                self.integer(Shr, true, unsigned, z)
            }
            Meaning::ConcatBits => {
                let parts: Vec<Term> = operands.iter().map(|&operand| self.encode(first, operand)).collect();
                self.concatenate(&parts)
            }
            _ => return None,
        })
    }

    fn magnitude(&mut self, a: Term) -> Term {
        let (is_negative, negated) = (self.is_negative(a), self.operate("bvneg", &[a]));
        self.ite(is_negative, negated, a)
    }

    fn saturate(&mut self, a: Term, ty: Scalar) -> Term {
        let [least, greatest] = <[i128; 2]>::from(ty.range()).map(|edge| {
            let edge = self.number(ty.bits(), ty.unsigned().wrap(edge as u64));
            self.resize(ty, edge, self.width(a))
        });
        let (is_below, is_above) = (self.integer(Lt, true, a, least), self.integer(Lt, true, greatest, a));
        let capped = self.ite(is_above, greatest, a);
        self.ite(is_below, least, capped)
    }
}

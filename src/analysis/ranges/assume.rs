//! What follows from a condition that is known to be true, or false.

use super::forms::{DEPTH, is_long_chain};
use super::{Interval, Linear, Meaning, Ranges};
use crate::ir::*;

impl Ranges {
    pub fn assume(&mut self, ir: &Arena, condition: ExprId, truth: bool) {
        self.assume_expr(ir, condition, truth, DEPTH);
    }

    /// The same, for the operands to the left of an `&&` or `||`. Of very many, only the nearest count.
    pub(super) fn assume_so_far(&mut self, ir: &Arena, condition: ExprId, truth: bool) {
        self.assume_expr(ir, condition, truth, if is_long_chain(ir, condition) { DEPTH / 4 } else { DEPTH });
    }

    fn assume_expr(&mut self, ir: &Arena, condition: ExprId, truth: bool, depth: u32) {
        match (ir.view(condition), truth) {
            _ if depth == 0 => {}
            ((Op::Unary(UnaryOp::Not), &[inner]), _) => self.assume_expr(ir, inner, !truth, depth - 1),
            // One after the other, since the first may be what keeps the second from wrapping.
            ((Op::Binary(BinaryOp::And), parts), true) | ((Op::Binary(BinaryOp::Or), parts), false) => {
                parts.iter().for_each(|&part| self.assume_expr(ir, part, truth, depth - 1));
            }
            _ => {
                let form = self.exact(ir, condition);
                self.assume_form(&form, truth, DEPTH / 2);
            }
        }
    }

    /// The form of a `bool` that is not a constant is an atom, or 1 minus an atom.
    fn assume_form(&mut self, form: &Linear, truth: bool, depth: u32) {
        let ([(atom, coefficient)], 1..) = (&form.terms[..], depth) else { return };
        let truth = truth == (*coefficient > 0);
        self.narrow(*atom, Interval::new(truth.into(), truth.into()));
        match (self.known(*atom).meaning.as_deref().cloned(), truth) {
            (Some(Meaning::NonNegative(form)), true) => self.learn(form),
            (Some(Meaning::NonNegative(form)), false) => self.learn(form.taken_from(-1)),
            (Some(Meaning::Zero(form)), _) => {
                for side in [form.taken_from(0), form] {
                    if truth {
                        self.learn(side);
                    } else if self.is_non_negative(&side) {
                        self.learn(side.offset(-1));
                    }
                }
            }
            (Some(Meaning::Both(a, b)), true) => [a, b].iter().for_each(|part| self.assume_form(part, true, depth - 1)),
            _ => {}
        }
    }

    /// Takes it that `form >= 0`.
    pub(super) fn learn(&mut self, form: Linear) {
        let slack = self.interval(&form).greatest;
        for &(atom, coefficient) in &form.terms {
            // The atom can be only so far from the end at which it makes the form greatest.
            let (Interval { least, greatest }, reach) =
                (self.known(atom).interval, slack.div_euclid(coefficient.abs().into()));
            let (least, greatest) = if coefficient > 0 { (greatest - reach, greatest) } else { (least, least + reach) };
            self.narrow(atom, Interval::new(least, greatest));
        }
        self.add_fact(Some(form));
    }
}

//! What a call of an intrinsic shows of the types of its operands.

use super::{Class, Inference, Weight, integer_type};
use crate::diagnostic::Span;
use crate::halide::intrinsics::respelled;
use crate::ir::builtin::Typing;
use crate::ir::intrinsic::Intrinsic;
use crate::ir::{BinaryOp, Scalar, Shuffle};
use crate::syntax::tree::ExprId;

impl<'a> Inference<'a> {
    pub(super) fn call(&mut self, name: &'a str, args: &[ExprId], stated: Option<Scalar>, span: Span) -> Class {
        let (name, args) = respelled(name, args, |first| self.text(first));
        let operands: Vec<Class> = args.iter().map(|&arg| self.class_of(arg, None)).collect();
        let result = match (Intrinsic::named(name), &operands[..]) {
            (_, []) | (None, _) => self.sets.new_set(),
            (Some(Intrinsic::Binary(op)), _) if op.is_comparison() => {
                self.unify(&operands);
                return self.known(Scalar::Bool, span);
            }
            (Some(Intrinsic::Binary(_) | Intrinsic::BitNot | Intrinsic::Reduce(_)), _) => return self.unify(&operands),
            (Some(Intrinsic::Shuffle(Shuffle::Concat | Shuffle::Interleave)), _) => return self.unify(&operands),
            (Some(Intrinsic::Ramp), [base, stride, _]) => return self.unify(&[*base, *stride]),
            (Some(Intrinsic::Shuffle(_) | Intrinsic::Broadcast(_) | Intrinsic::Ramp), [first, ..]) => return *first,
            (Some(Intrinsic::Choice(_)), [condition, choices @ ..]) => {
                self.note(*condition, Scalar::Bool, Weight::Certain, span);
                return self.unify(choices);
            }
            (Some(Intrinsic::Builtin(builtin, float)), _) => {
                float.into_iter().for_each(|float| _ = self.note(operands[0], float, Weight::Certain, span));
                self.builtin(builtin.row().typing, &operands, stated.unwrap_or(Scalar::I32), span)
            }
        };
        self.implied(result, stated, span)
    }

    /// Works back from the `result` that is stated to the operands.
    fn builtin(&mut self, typing: Typing, operands: &[Class], result: Scalar, span: Span) -> Class {
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let half = |is_signed| if result.is_float() { Scalar::F32 } else { integer_type(result.bits() / 2, is_signed) };
        // A signed product may be of one signed factor and one unsigned.
        if typing == Typing::Widening(BinaryOp::Mul) && result.is_signed() && !self.sets.equiv(first, last) {
            self.note(first, half(true), Weight::Width, span);
            self.note(last, half(true), Weight::Width, span);
            return self.sets.new_set();
        }
        let principal = self.unify(&operands[typing.principals(operands.len())]);
        match typing {
            Typing::Alike(..) | Typing::Shift(_) | Typing::Lerp | Typing::Mux => return principal,
            Typing::WidenRight => {
                self.note(last, half(result.is_signed()), Weight::Implied, span);
                return principal;
            }
            Typing::Magnitude(_) if result.is_float() => return principal,
            Typing::Magnitude(count) if self.prints_types => {
                let (is_abs, bits) = (count == 1, result.bits());
                self.note(
                    principal,
                    integer_type(bits, is_abs),
                    if is_abs { Weight::Implied } else { Weight::Width },
                    span,
                )
            }
            Typing::Widening(BinaryOp::Sub) => self.note(principal, half(result.bits() > 16), Weight::Width, span),
            Typing::Widening(_) | Typing::WideningShift => {
                self.note(principal, half(result.is_signed()), Weight::Implied, span)
            }
            _ => principal,
        };
        self.sets.new_set()
    }
}

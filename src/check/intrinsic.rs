//! Calls of intrinsics. [`Intrinsic`] has the rules for their types; what is left is to give bare literals theirs.

use super::Checker;
use super::literal::{own_type, widen};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::builtin::Typing;
use crate::ir::intrinsic::Intrinsic;
use crate::ir::{Class, ExprId, Exprs, Scalar, Type};
use crate::syntax::token::Literal;
use crate::syntax::tree;

impl Checker<'_> {
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        name: &str,
        args: &[tree::ExprId],
        span: Span,
    ) -> Option<ExprId> {
        let stated = self.stated_call.take().filter(|call| call.0 == span).map(|call| call.1);
        let operands = match intrinsic {
            // The call would be printed without its suffix, and so read back as one of the program's function.
            Intrinsic::Builtin(builtin, _) if self.function_ids.contains_key(builtin.row().name) => {
                let message = format!("`{name}` is the built-in `{}`, which this program replaces", builtin.row().name);
                let error = Diagnostic::error(Code::UnknownFunction, message).label(span, "not available here");
                return self.fail(error.help("give the program's function another name"));
            }
            Intrinsic::Builtin(builtin, float) => self.lane_wise_operands(builtin.row().typing, float, name, args)?,
            Intrinsic::Binary(_) => Exprs::from_slice(&<[_; 2]>::from(self.alike(args[0], args[1], None, name)?)),
            _ => {
                let checked: Vec<_> = args.iter().map(|&arg| self.value(arg, None)).collect();
                checked.into_iter().collect::<Option<_>>()?
            }
        };
        self.apply(intrinsic, name, &operands, stated, span)
    }

    pub(super) fn apply(
        &mut self,
        intrinsic: Intrinsic,
        name: &str,
        operands: &[ExprId],
        stated: Option<Type>,
        span: Span,
    ) -> Option<ExprId> {
        match intrinsic.apply(&mut self.ir, name, operands, stated, span) {
            Ok(call) => Some(call),
            Err(problem) => self.fail(Diagnostic::error(Code::WrongOperand, problem).label(span, "in this call")),
        }
    }

    /// The operands of a row of the table. The first principal one that is not bare gives the bare ones their types.
    fn lane_wise_operands(
        &mut self,
        typing: Typing,
        float: Option<Scalar>,
        name: &str,
        args: &[tree::ExprId],
    ) -> Option<Exprs> {
        let bare: Vec<Option<Literal>> = args.iter().map(|&arg| self.bareness(arg)).collect();
        let check = |(&arg, bare): (_, &Option<Literal>)| bare.is_none().then(|| self.value(arg, None));
        let typed: Vec<Option<Option<ExprId>>> = args.iter().zip(&bare).map(check).collect();
        let principals = typing.principals(args.len());
        let principal = match typed[principals.clone()].iter().flatten().next() {
            Some(&operand) => Some(self.ir[operand?].ty),
            None => float.map(Type::of).or(match bare[principals.clone()].iter().flatten().max() {
                // In `sqrt(2)` the place needs a float.
                Some(Literal::Integer) if typing.class() == Class::Floats => Some(Type::of(Scalar::F64)),
                strongest => strongest.copied().and_then(own_type),
            }),
        };
        let mut operands = Exprs::new();
        for (position, (&arg, typed)) in args.iter().zip(typed).enumerate() {
            let wanted = principal.map(|principal| typing.literal_type(position, principal));
            operands.push(typed.unwrap_or_else(|| self.value(arg, wanted))?);
        }
        let lanes = self.ir.widest(&operands);
        for (operand, _) in operands.iter_mut().zip(bare).filter(|(_, bare)| bare.is_some()) {
            *operand = widen(&mut self.ir, *operand, lanes);
        }
        // The commonest mistakes get the same labels and advice as they do with an operator.
        let mut principals = principals.map(|position| (args[position], operands[position]));
        if let Some(first) = principals.next() {
            let unlike = principals.find(|other| !typing.agree(self.ir[first.1].ty, self.ir[other.1].ty));
            if let Some(other) = unlike {
                return self.unlike([first, other], name);
            }
            self.require(typing.class(), first.1, name)?;
        }
        Some(operands)
    }
}

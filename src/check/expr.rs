//! Operators, conversions and `let`, and the reporting of types that do not agree.

use super::Checker;
use super::literal::{own_type, widen};
use crate::diagnostic::{Code, Diagnostic, Help, Span, words};
use crate::ir::walk::deeper;
use crate::ir::{BinaryOp, Class, ExprId, Op, Type, UnaryOp, VarId, VarKind};
use crate::limits;
use crate::syntax::token::Literal;
use crate::syntax::tree::{self, ExprKind};

impl Checker<'_> {
    /// An expression that has a value. `wanted` is only for bare literals to take: the caller compares types.
    #[inline(always)]
    pub(super) fn value(&mut self, expr: tree::ExprId, wanted: Option<Type>) -> Option<ExprId> {
        let checked = self.expr(expr, wanted)?;
        if self.ir[checked].ty == Type::UNIT { self.no_value(expr) } else { Some(checked) }
    }

    #[cold]
    fn no_value(&mut self, call: tree::ExprId) -> Option<ExprId> {
        let error = Diagnostic::error(Code::TypeMismatch, "this call has no value");
        self.fail(error.label(self.tree[call].span, "the function returns nothing"))
    }

    /// `what` must have type `ty`, because of what is written at `because`.
    pub(super) fn expect(&mut self, expr: tree::ExprId, ty: Type, because: Span, what: &str) -> Option<ExprId> {
        let checked = self.value(expr, Some(ty))?;
        let (found, span) = (self.ir[checked].ty, self.tree[expr].span);
        if found == ty {
            return Some(checked);
        }
        let error = Diagnostic::error(Code::TypeMismatch, format!("{what} must be {ty}, but it is {found}"))
            .label(span, format!("this is {found}"))
            .label(because, format!("this needs {ty}"));
        self.fail(error.advise(self.conversion_help(span, found, ty)))
    }

    pub(super) fn conversion_help(&self, span: Span, from: Type, to: Type) -> Option<Help> {
        let (advice, before, after) = if from.is_ref() && !to.is_ref() {
            ("to read an element, index it:", String::new(), "[0]")
        } else if from.is_ref() || to.is_ref() || from.lanes != to.lanes && from.is_vector() {
            return None;
        } else if from.lanes != to.lanes {
            ("to put it in every lane, write", format!("x{}(", to.lanes), ")")
        } else if to.is_bool() {
            ("to get a bool, compare:", String::new(), " != 0")
        } else {
            ("nothing converts by itself; write", format!("{to}("), ")")
        };
        let text = self.text(span);
        let help = Help::new(format!("{advice} `{before}{}{after}`", words::excerpt(text)));
        // A prefix would take only the comparison's first operand.
        let is_prefixed = self.source.text[..self.source.range(span).start].trim_end().ends_with(['!', ')']);
        let (open, close) = if to.is_bool() && is_prefixed { ("(", ")") } else { ("", "") };
        Some(help.fix(span, format!("{open}{before}{text}{after}{close}")))
    }

    #[inline]
    pub(super) fn expr(&mut self, expr: tree::ExprId, wanted: Option<Type>) -> Option<ExprId> {
        let tree::Expr { kind, span } = self.tree[expr];
        match kind {
            ExprKind::Name => self.name(span),
            ExprKind::Literal(literal) => self.literal(literal, self.text(span), wanted, span),
            _ => self.nested(expr, wanted),
        }
    }

    fn name(&mut self, span: Span) -> Option<ExprId> {
        self.resolve(span).map(|var| self.ir.read(var, span))
    }

    fn nested(&mut self, expr: tree::ExprId, wanted: Option<Type>) -> Option<ExprId> {
        if self.depth >= limits::EXPRESSION_DEPTH {
            return self.too_deep(self.tree[expr].span);
        }
        self.depth += 1;
        let checked = deeper(|| self.compound(expr, wanted));
        self.depth -= 1;
        checked
    }

    #[cold]
    fn too_deep(&mut self, span: Span) -> Option<ExprId> {
        let message = format!("this expression is deeper than the limit of {}", limits::EXPRESSION_DEPTH);
        if self.errors.last().is_some_and(|last| last.message == message) {
            return None;
        }
        self.fail(
            Diagnostic::error(Code::Limit, message).label(span, "too deep here").help("split it with `let` statements"),
        )
    }

    fn compound(&mut self, expr: tree::ExprId, wanted: Option<Type>) -> Option<ExprId> {
        let tree::Expr { kind, span } = self.tree[expr];
        match kind {
            ExprKind::Name | ExprKind::Literal(_) => self.expr(expr, wanted),
            ExprKind::Parens(inner) => self.expr(inner, wanted),
            ExprKind::Negative(number) => self.negative(number, wanted, span),
            ExprKind::Unary(op, operand) => self.unary(op, operand, span),
            ExprKind::Binary(op, left, right) => self.binary(op, left, right, span),
            ExprKind::Stated(ty, operand) => self.stated(ty, operand, span),
            ExprKind::Convert(ty, operand) => self.convert(ty, operand, span),
            ExprKind::Reinterpret(ty, operand) => self.reinterpret(ty, operand, span),
            ExprKind::New(element, extent) => {
                let extent = self.expect(extent, Type::INT32, Span::NONE, "an extent")?;
                let ty = self.valid_type(element.reference(), span)?;
                Some(self.ir.add(Op::New, &[extent], ty, span))
            }
            ExprKind::Index(_) => self.load(expr, None, span),
            ExprKind::Predicated(load, predicate) => self.load(load, Some(predicate), span),
            ExprKind::Call(list) => self.call(list, wanted, span),
            ExprKind::Phi(list) => self.stray_phi(list, span),
            ExprKind::Let(binding, body) => {
                let mark = self.scope.mark();
                let bound = self.binding(&self.tree.bindings[binding as usize], VarKind::Let);
                let body = self.value(body, None);
                self.scope.leave(mark);
                let ((var, value), body) = bound.zip(body)?;
                Some(self.ir.add(Op::Let(var), &[value, body], self.ir[body].ty, span))
            }
        }
    }

    /// Checks the value, then brings the name into scope.
    pub(super) fn binding(&mut self, binding: &tree::Binding, kind: VarKind) -> Option<(VarId, ExprId)> {
        let declared = binding.ty.and_then(|name| self.valid_type(name.ty, name.span));
        let value = match binding.ty {
            Some(name) => declared.and_then(|ty| self.expect(binding.value, ty, name.span, "the value")),
            None => self.value(binding.value, None),
        };
        let ty = declared.or(value.map(|value| self.ir[value].ty));
        self.declare(binding.name, ty, kind).zip(value)
    }

    pub(super) fn valid_type(&mut self, ty: Type, span: Span) -> Option<Type> {
        if ty.refs > limits::REF_DEPTH {
            let message = format!("references are nested more deeply than the limit of {}", limits::REF_DEPTH);
            return self.fail(Diagnostic::error(Code::Limit, message).label(span, "in this type"));
        }
        if ty.is_ref() && ty.is_vector() {
            let error = Diagnostic::error(Code::WrongOperand, "a buffer holds scalars or references, not vectors");
            return self
                .fail(error.label(span, "in this type").help("to load or store a vector, index with `ramp(i, 1, n)`"));
        }
        Some(ty)
    }

    fn negative(&mut self, number: tree::ExprId, wanted: Option<Type>, span: Span) -> Option<ExprId> {
        let literal = self.bareness(number)?;
        self.literal(literal, &format!("-{}", self.text(self.tree[number].span)), wanted, span)
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: tree::ExprId, span: Span) -> Option<ExprId> {
        let operand = self.value(operand, None)?;
        let ty = self.require(op.operands(), operand, op.symbol())?;
        Some(self.ir.add(Op::Unary(op), &[operand], ty, span))
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: tree::ExprId,
        right: tree::ExprId,
        span: Span,
    ) -> Option<ExprId> {
        if op.is_comparison() && matches!(self.tree[left].kind, ExprKind::Binary(inner, ..) if inner.is_comparison()) {
            let error = Diagnostic::error(Code::OtherLanguage, "comparisons do not chain").label(span, "this has two");
            return self.fail(error.help("write `a < b && b < c`"));
        }
        let (a, b) = self.alike(left, right, None, op.symbol())?;
        self.require(op.operands(), a, op.symbol())?;
        Some(self.ir.binary(op, a, b, span))
    }

    /// The operand's type, which must be in `class`.
    #[inline]
    pub(super) fn require(&mut self, class: Class, operand: ExprId, operator: &str) -> Option<Type> {
        let ty = self.ir[operand].ty;
        if class.contains(ty) { Some(ty) } else { self.wrong_operand(class, operand, operator) }
    }

    #[cold]
    fn wrong_operand(&mut self, class: Class, operand: ExprId, operator: &str) -> Option<Type> {
        let (ty, span) = (self.ir[operand].ty, self.ir[operand].span);
        let example = match class {
            Class::Bools => Type::BOOL,
            Class::Floats => Type::of(crate::ir::Scalar::F32),
            _ => Type::INT32,
        };
        let help = match operator {
            "~" if ty.is_bool() => Some(Help::new("write `!`")),
            _ => self.conversion_help(span, ty, example.with_lanes(ty.lanes)),
        };
        let message = format!("`{operator}` works on {}, not on {ty}", class.describe());
        self.fail(Diagnostic::error(Code::WrongOperand, message).label(span, format!("this is {ty}")).advise(help))
    }

    /// Two operands of one type. A bare one takes the other's type; two bare ones take `wanted`.
    #[inline(always)]
    pub(super) fn alike(
        &mut self,
        left: tree::ExprId,
        right: tree::ExprId,
        wanted: Option<Type>,
        operator: &str,
    ) -> Option<(ExprId, ExprId)> {
        let (a, b) = match (self.bareness(left), self.bareness(right)) {
            (Some(first), Some(second)) => {
                let wanted = wanted.or(own_type(first.max(second)));
                let [a, b] = [self.value(left, wanted), self.value(right, wanted)];
                let lanes = self.ir.widest(&[a?, b?]);
                (widen(&mut self.ir, a?, lanes), widen(&mut self.ir, b?, lanes))
            }
            (Some(_), None) => {
                let b = self.value(right, None)?;
                (self.value(left, Some(self.ir[b].ty))?, b)
            }
            (None, Some(_)) => {
                let a = self.value(left, None)?;
                (a, self.value(right, Some(self.ir[a].ty))?)
            }
            (None, None) => self.value(left, None).zip(self.value(right, None))?,
        };
        if self.ir[a].ty == self.ir[b].ty { Some((a, b)) } else { self.unlike([(left, a), (right, b)], operator) }
    }

    #[cold]
    pub(super) fn unlike<T>(&mut self, operands: [(tree::ExprId, ExprId); 2], operator: &str) -> Option<T> {
        let [a, b] = operands.map(|(written, checked)| (self.tree[written].span, self.ir[checked].ty));
        // Suggest the conversion that loses least.
        let breadth = |ty: Type| (!ty.is_ref(), ty.lanes, ty.is_float(), ty.scalar.bits());
        let (narrow, wide) = if breadth(a.1) < breadth(b.1) { (a, b) } else { (b, a) };
        let message = format!("`{operator}` needs operands of one type, but these are {} and {}", a.1, b.1);
        let error = Diagnostic::error(Code::TypeMismatch, message)
            .label(a.0, format!("this is {}", a.1))
            .label(b.0, format!("this is {}", b.1));
        self.fail(error.advise(self.conversion_help(narrow.0, narrow.1, wide.1)))
    }

    fn stated(&mut self, ty: Type, operand: tree::ExprId, span: Span) -> Option<ExprId> {
        let ty = self.valid_type(ty, span)?;
        let text = self.text(self.tree[self.tree.without_parens(operand)].span);
        if ty.is_bool() && matches!(text, "0" | "1") {
            return self.literal(if text == "1" { Literal::True } else { Literal::False }, text, Some(ty), span);
        }
        self.stated_call = Some((self.tree[self.tree.without_parens(operand)].span, ty));
        let checked = self.value(operand, Some(ty))?;
        let found = self.ir[checked].ty;
        if found == ty {
            return Some(checked);
        }
        let error = Diagnostic::error(Code::StatedType, format!("`({ty})` states a type, and does not convert"))
            .label(self.tree[operand].span, format!("this is {found}"))
            .label(Span::new(span.start, self.tree[operand].span.start), format!("this says that it is {ty}"));
        let mut error = error.advise(self.conversion_help(self.ir[checked].span, found, ty));
        // The conversion takes the place of the stated type too.
        if let Some(fix) = error.fix.as_mut().filter(|_| !ty.is_bool()) {
            fix.span = span;
        }
        self.fail(error)
    }

    fn convert(&mut self, ty: Type, operand: tree::ExprId, span: Span) -> Option<ExprId> {
        let wanted = self.bareness(operand).and_then(own_type).map(|own| own.with_lanes(ty.lanes));
        let value = self.value(operand, wanted)?;
        let (from, at) = (self.ir[value].ty, self.tree[operand].span);
        if !from.is_ref() && from.lanes == ty.lanes && (ty.is_number() || from == ty) {
            return Some(self.ir.add(Op::Convert, &[value], ty, span));
        }
        let help = match from.is_vector() && from.lanes != ty.lanes && !ty.is_ref() {
            true => Some(Help::new(format!("a conversion keeps the lanes: `{}(...)`", ty.with_lanes(from.lanes)))),
            false => self.conversion_help(at, from, ty),
        };
        let error = Diagnostic::error(Code::WrongOperand, format!("{from} cannot be converted to {ty}"));
        self.fail(error.label(at, format!("this is {from}")).advise(help))
    }

    fn reinterpret(&mut self, ty: Type, operand: tree::ExprId, span: Span) -> Option<ExprId> {
        let value = self.value(operand, None)?;
        let from = self.require(Class::Numbers, value, "reinterpret")?;
        let bits = |ty: Type| ty.scalar.bits() * u32::from(ty.lanes);
        if ty.is_number() && bits(from) == bits(ty) {
            return Some(self.ir.add(Op::Reinterpret, &[value], ty, span));
        }
        let error = Diagnostic::error(Code::WrongOperand, format!("{from} cannot be reinterpreted as {ty}"));
        self.fail(error.label(self.tree[operand].span, format!("this needs a number type of {} bits", bits(from))))
    }
}

//! Expressions. What the buffers' known minima and strides make trivial is folded as it is built.

use super::inference::literal_type;
use super::survey::Field;
use super::{Lowered, Lowering, Value, malformed, spelling};
use crate::diagnostic::Span;
use crate::ir::BinaryOp::*;
use crate::ir::walk::deeper;
use crate::ir::*;
use crate::syntax::token::{Literal, unescape};
use crate::syntax::tree::{self, ExprKind};

impl<'a> Lowering<'a> {
    pub(super) fn number(&mut self, expr: tree::ExprId) -> Lowered<ExprId> {
        let value = self.value(expr, None)?;
        self.as_number(value, expr)
    }

    pub(super) fn as_number(&self, value: Value, expr: tree::ExprId) -> Lowered<ExprId> {
        match value {
            Value::Number(number) => Ok(number),
            _ => Err(malformed(self.tree[expr].span, "a number is needed here, and this is a pointer or a string")),
        }
    }

    /// `stated` is the type in brackets before it. Arithmetic on an address gives [`Value::Nothing`].
    pub(super) fn value(&mut self, expr: tree::ExprId, stated: Option<Type>) -> Lowered<Value<'a>> {
        let tree::Expr { kind, span } = self.tree[expr];
        deeper(|| {
            Ok(Value::Number(match kind {
                ExprKind::Parens(inner) => return self.value(inner, stated),
                ExprKind::Stated(ty, inner) => return self.stated(ty, inner, span),
                ExprKind::Name => return self.name(span, stated),
                ExprKind::Call(list)
                    if self.buffer_named(self.text(self.tree.split(list).0)).is_some() && self.is_unflattened =>
                {
                    self.load(expr, stated)?
                }
                ExprKind::Call(list) => return self.call(list, stated, span),
                ExprKind::Let(binding, body) => return self.let_in(self.tree.bindings[binding as usize], body),
                ExprKind::Literal(Literal::String) => {
                    let text = self.text(expr);
                    return Ok(Value::Text(unescape(text).unwrap_or_else(|_| text.trim_matches('"').into())));
                }
                ExprKind::Literal(Literal::True) => self.ir.constant(Type::BOOL, 1, span),
                ExprKind::Literal(_) => self.literal(expr, "", stated, span)?,
                ExprKind::Negative(number) => self.literal(number, "-", stated, span)?,
                ExprKind::Index(_) | ExprKind::Predicated(..) => self.load(expr, stated)?,
                ExprKind::Unary(op, operand) => self.unary(op, operand, span)?,
                ExprKind::Binary(op, a, b) => match (self.value(a, None)?, self.value(b, None)?) {
                    (Value::Number(a), Value::Number(b)) => self.binary(op, a, b, span)?,
                    _ => return Ok(Value::Nothing),
                },
                ExprKind::Convert(ty, operand) => match self.value(operand, None)? {
                    Value::Number(operand) => self.convert(ty, operand, span)?,
                    _ => return Ok(Value::Nothing),
                },
                ExprKind::Reinterpret(ty, operand) => return self.reinterpreted(operand, Some(ty), span),
                ExprKind::New(..) | ExprKind::Phi(_) => return Err(malformed(span, "Halide does not print this")),
            }))
        })
    }

    fn stated(&mut self, ty: Type, inner: tree::ExprId, span: Span) -> Lowered<Value<'a>> {
        match self.value(inner, Some(ty))? {
            Value::Number(number) if self.ir[number].ty != ty => {
                Err(malformed(span, format!("this is marked as {ty}, but is {}", self.ir[number].ty)))
            }
            value => Ok(value),
        }
    }

    fn name(&mut self, span: Span, stated: Option<Type>) -> Lowered<Value<'a>> {
        let name = self.source.slice(span);
        Ok(match self.state.scope.get(name).and_then(|meanings| meanings.last()) {
            Some(&Value::Number(leaf)) => Value::Number(self.ir.at(leaf, span)),
            Some(other) => other.clone(),
            None if name == "__user_context" || name.ends_with(".buffer") => Value::Nothing,
            // A paste, or an early stage of a log, uses the parts of a buffer without unpacking them.
            None if let Some(buffer) = self.buffers.parameter(name) => Value::Pointer(buffer),
            None if let Some(field) = Field::named(name).filter(|_| self.arguments.is_none())
                && let Some(buffer) = self.buffers.parameter(field.buffer) =>
            {
                self.field(buffer, field.name, field.dimension, span)?
            }
            // Each is taken once, so that closures can neither recurse nor multiply.
            None if let Some(closure) = self.closures.remove(name) => Value::Function(closure),
            None => {
                let var = self.argument(span, stated)?;
                Value::Number(self.ir.read(var, span))
            }
        })
    }

    /// Binds a name. Returns the `let` that is needed, unless it stands for a literal, a name or no number at all.
    pub(super) fn define(&mut self, binding: tree::Binding) -> Lowered<Option<(VarId, ExprId)>> {
        let name = self.source.slice(binding.name);
        let value = self.value(binding.value, None)?;
        if let Some(definitions) = &mut self.definitions {
            definitions.push((binding.name, value.clone()));
        }
        match value {
            Value::Number(value) if !self.ir.is_leaf(value) => {
                let var = self.ir.declare(spelling(name), self.ir[value].ty, VarKind::Let, binding.name);
                let read = self.ir.read(var, binding.name);
                self.bind(name, Value::Number(read));
                Ok(Some((var, value)))
            }
            other => {
                self.bind(name, other);
                Ok(None)
            }
        }
    }

    fn let_in(&mut self, binding: tree::Binding, body: tree::ExprId) -> Lowered<Value<'a>> {
        self.scoped(|this| {
            Ok(match (this.define(binding)?, this.value(body, None)?) {
                (Some((var, value)), Value::Number(body)) => Value::Number(this.ir.bind(var, value, body)),
                (_, body) => body,
            })
        })
    }

    fn literal(&mut self, literal: tree::ExprId, sign: &str, stated: Option<Type>, span: Span) -> Lowered<ExprId> {
        let digits = self.text(literal);
        let own = if let ExprKind::Literal(kind) = self.tree[literal].kind { literal_type(kind) } else { Scalar::I32 };
        let ty = stated.unwrap_or(Type::of(own));
        // The sign of `-128_i8` arrives as an operator, so the digits alone are one too large.
        let negated = || {
            ty.scalar
                .read(&format!("-{digits}"))
                .filter(|_| self.source.text[self.source.range(span).end..].starts_with('_'))
        };
        let bits = ty.scalar.read(&format!("{sign}{digits}")).or_else(negated);
        let mut bits = bits.ok_or_else(|| malformed(span, format!("this is not a value of type {ty}")))?;
        if own.is_float()
            && ty.is_float()
            && let Some(value) = self.literals.improved(digits, own, span)
        {
            bits = ty.scalar.float_bits(if sign.is_empty() { value } else { -value });
        }
        Ok(self.ir.constant(ty, bits, span))
    }

    fn unary(&mut self, op: UnaryOp, operand: tree::ExprId, span: Span) -> Lowered<ExprId> {
        let operand = self.number(operand)?;
        let ty = self.ir[operand].ty;
        let op = if op == UnaryOp::BitNot && ty.is_bool() { UnaryOp::Not } else { op };
        if !op.operands().contains(ty) {
            return Err(malformed(span, format!("`{}` does not apply to {ty}", op.symbol())));
        }
        let result = self.ir.add(Op::Unary(op), &[operand], ty, span);
        Ok(eval::fold(&mut self.ir, result).unwrap_or(result))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: ExprId, b: ExprId, span: Span) -> Lowered<ExprId> {
        let ty = self.ir[a].ty;
        if ty.is_bool() && op.operands() == Class::Numbers {
            let bytes = Type::of(Scalar::U8).with_lanes(ty.lanes);
            let (a, b) = (self.convert(bytes, a, span)?, self.convert(bytes, b, span)?);
            let result = self.binary(op, a, b, span)?;
            return self.convert(ty, result, span);
        }
        if ty != self.ir[b].ty || !op.operands().contains(ty) {
            return Err(malformed(span, format!("`{}` does not apply to {ty} and {}", op.symbol(), self.ir[b].ty)));
        }
        let is_pure = |expr: ExprId| self.ir[expr].effects.is_pure();
        Ok(match (op, self.ir.as_integer(a), self.ir.as_integer(b)) {
            (Add | Sub | Or, _, Some(0)) | (Mul | And, _, Some(1)) => a,
            (Add | Or, Some(0), _) | (Mul | And, Some(1), _) => b,
            (Mul | And, Some(0), _) if is_pure(b) => a,
            (Mul | And, _, Some(0)) if is_pure(a) => b,
            _ => {
                let result = self.ir.binary(op, a, b, span);
                if ty.is_float() { result } else { eval::fold(&mut self.ir, result).unwrap_or(result) }
            }
        })
    }

    pub(super) fn convert(&mut self, to: Type, value: ExprId, span: Span) -> Lowered<ExprId> {
        let from = self.ir[value].ty;
        Ok(match self.ir.view(value) {
            _ if from.lanes != to.lanes || to.is_ref() => return Err(malformed(span, format!("{from} is no {to}"))),
            _ if from == to => value,
            (Op::Convert, &[original]) if to.is_bool() && self.ir[original].ty == to => original,
            // A cast to uint1 keeps the lowest bit, as any narrowing does.
            _ if to.is_bool() => {
                let bytes = Type::of(Scalar::U8).with_lanes(to.lanes);
                let (value, one) = (self.convert(bytes, value, span)?, self.ir.integer(bytes, 1, span));
                let bit = self.binary(BitAnd, value, one, span)?;
                self.binary(Eq, bit, one, span)?
            }
            _ => {
                let result = self.ir.add(Op::Convert, &[value], to, span);
                eval::fold(&mut self.ir, result).unwrap_or(result)
            }
        })
    }
}

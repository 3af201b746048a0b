//! Loads and stores: `f[i]`, and until storage is flattened, `f(x, y)`.

use super::{Lowered, Lowering, Value, malformed, unsupported};
use crate::ir::walk::deeper;
use crate::ir::*;
use crate::syntax::tree::{self, ExprKind};

impl Lowering<'_> {
    /// The buffer that a name stands for here, if it stands for one.
    pub(super) fn buffer_named(&self, name: &str) -> Option<usize> {
        match self.state.scope.get(name).and_then(|meanings| meanings.last()) {
            Some(&Value::Pointer(buffer)) => Some(buffer),
            Some(_) => None,
            None => self.buffers.parameter(name),
        }
    }

    /// The buffer of an access, and its indices from 0.
    fn element_of(&mut self, access: tree::ExprId) -> Lowered<(usize, Exprs)> {
        let tree::Expr { kind, span } = self.tree[access];
        let not_an_element = || malformed(span, "this is not an element of a buffer that the dump defines");
        let (ExprKind::Index(list) | ExprKind::Call(list)) = kind else { return Err(not_an_element()) };
        let (name, written) = self.tree.split(list);
        let buffer = self.buffer_named(self.text(name)).ok_or_else(not_an_element)?;
        let mut indices = Exprs::new();
        match (kind, written) {
            (ExprKind::Index(_), &[index]) => {
                let index = self.number(index)?;
                indices.push(self.narrowed(index)?);
            }
            (ExprKind::Call(_), []) if self.buffers[buffer].rank == 0 => indices.push(self.ir.zero(Type::INT32, span)),
            (ExprKind::Call(_), _) if self.buffers[buffer].rank == written.len() => {
                for (dimension, &coordinate) in written.iter().enumerate() {
                    let (coordinate, min) = (self.number(coordinate)?, self.min(buffer, dimension, span));
                    indices.push(self.binary(BinaryOp::Sub, coordinate, min, span)?);
                }
            }
            _ => return Err(malformed(span, "this has the wrong number of indices")),
        }
        Ok((buffer, indices))
    }

    /// A target with `large_buffers` has 64-bit indices. No buffer here is so large, so their lower halves suffice.
    fn narrowed(&mut self, index: ExprId) -> Lowered<ExprId> {
        let Expr { ty, span, .. } = self.ir[index];
        let narrow = Type::INT32.with_lanes(ty.lanes);
        deeper(|| match self.ir.view(index) {
            _ if ty.scalar != Scalar::I64 => Ok(index),
            (Op::Convert, &[operand]) if self.ir[operand].ty == narrow => Ok(operand),
            (Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul)), &[a, b]) => {
                let (a, b) = (self.narrowed(a)?, self.narrowed(b)?);
                self.binary(op, a, b, span)
            }
            (op @ (Op::Ramp | Op::Broadcast), operands) => {
                let operands = Exprs::from_slice(operands).into_iter().map(|operand| self.narrowed(operand));
                let operands: Exprs = operands.collect::<Lowered<_>>()?;
                Ok(self.ir.add(op, &operands, narrow, span))
            }
            _ => self.convert(narrow, index, span),
        })
    }

    pub(super) fn load(&mut self, load: tree::ExprId, stated: Option<Type>) -> Lowered<ExprId> {
        let (access, predicate) = match self.tree[load].kind {
            ExprKind::Predicated(access, predicate) => (access, Some(predicate)),
            _ => (load, None),
        };
        let (buffer, indices) = self.element_of(access)?;
        let buffer = self.buffer_var(buffer);
        let predicate = predicate.map(|predicate| self.number(predicate)).transpose()?;
        let value = self.ir.load(buffer, &indices, predicate, self.tree[load].span);
        // Flat storage keeps a bool as a byte.
        let (element, is_flat) = (self.ir[value].ty.scalar, matches!(self.tree[access].kind, ExprKind::Index(_)));
        let unstated = if element == Scalar::Bool && is_flat { Scalar::U8 } else { element };
        self.retyped(value, stated.map_or(unstated, |ty| ty.scalar))
    }

    /// A store of `undef()` leaves its element alone, so there is none.
    pub(super) fn store(
        &mut self,
        predicate: Option<tree::ExprId>,
        access: tree::ExprId,
        value: tree::ExprId,
    ) -> Lowered<Option<StmtKind>> {
        let target = self.tree[access].span;
        let predicate = predicate.map(|predicate| self.number(predicate)).transpose()?;
        let (buffer, indices) = self.element_of(access)?;
        let value = match self.value(value, None)? {
            Value::Undefined => return Ok(None),
            other => self.as_number(other, value)?,
        };
        self.buffers[buffer].is_output = true;
        let buffer = self.buffer_var(buffer);
        let is_spread =
            matches!(self.ir.view(indices[0]), (Op::Ramp, &[_, by]) if self.ir.as_const(by).is_some_and(|by| by != 0));
        if self.state.in_atomic && self.ir[indices[0]].ty.is_vector() && !is_spread {
            return Err(unsupported::refusal("an atomic vector update whose lanes may collide", target));
        }
        let value = self.retyped(value, self.ir[buffer].ty.scalar)?;
        Ok(Some(StmtKind::Store(Store { predicate, buffer, indices, value, target })))
    }

    /// Between a bool and the byte that holds it. A load does not print its type, so a buffer can have no other mixture.
    fn retyped(&mut self, value: ExprId, scalar: Scalar) -> Lowered<ExprId> {
        let Expr { ty, span, .. } = self.ir[value];
        match (ty.scalar, scalar) {
            (from, to) if from == to => Ok(value),
            (Scalar::Bool, Scalar::U8) | (Scalar::U8, Scalar::Bool) => self.convert(Type { scalar, ..ty }, value, span),
            (from, to) => Err(unsupported::refusal(&format!("one buffer for both {from} and {to}"), span)),
        }
    }
}

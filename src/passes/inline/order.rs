//! Takes the calls out of an expression, and keeps what is evaluated, and in which order.

use super::{Inliner, assign, not, when};
use crate::ir::walk::deeper;
use crate::ir::*;

/// Whether an operand must be evaluated before code with the `later` effects, as it was written.
fn must_come_first(own: Effects, later: Effects) -> bool {
    !own.is_pure() && !later.is_empty() || own.contains(Effects::READS) && later.contains(Effects::WRITES)
}

impl Inliner<'_> {
    /// Pushes the statements that must run first, and gives what is left to evaluate straight after them.
    pub(super) fn lower(&mut self, ir: &mut Arena, expr: ExprId, out: &mut Block) -> ExprId {
        if !ir[expr].traits.contains(Traits::CALLS) {
            return expr;
        }
        let (op, args) = (ir[expr].op, Exprs::from_slice(ir.args(expr)));
        deeper(|| match op {
            _ if ir.is_lazy(expr) => self.lower_lazy(ir, expr, &args, out),
            Op::Let(var) => {
                let value = self.lower(ir, args[0], out);
                // The `let` becomes a statement only if its body needs statements.
                let mark = out.len();
                out.push(Stmt::define(ir, var, value));
                let body = self.lower(ir, args[1], out);
                if out.len() > mark + 1 {
                    return body;
                }
                out.pop();
                ir.rebuild(expr, op, &[value, body])
            }
            _ => {
                let expr = self.lower_arguments(ir, expr, out);
                let Some(callee) = self.choose(ir, expr) else { return expr };
                match callee.expression {
                    Some(body) => self.expand_expression(ir, callee, expr, body),
                    None if self.form == Form::Blocks => {
                        self.waiting.insert(expr, callee);
                        self.name_value(ir, expr, out)
                    }
                    None => self.expand_statements(ir, callee, expr, true, out).unwrap_or(expr),
                }
            }
        })
    }

    pub(super) fn lower_arguments(&mut self, ir: &mut Arena, expr: ExprId, out: &mut Block) -> ExprId {
        let args = self.lower_in_order(ir, &Exprs::from_slice(ir.args(expr)), out);
        ir.rebuild(expr, ir[expr].op, &args)
    }

    /// For an expression whose statements go into a block of their own.
    pub(super) fn lower_apart(&mut self, ir: &mut Arena, expr: ExprId) -> (Block, ExprId) {
        let mut first = Block::new();
        self.depth += 1;
        let rest = self.lower(ir, expr, &mut first);
        self.depth -= 1;
        (first, rest)
    }

    /// An operand gets a `let` if the statements of a later one must not overtake it. Those statements never assign
    /// the caller's `var`s, so only effects matter.
    pub(super) fn lower_in_order(&mut self, ir: &mut Arena, operands: &[ExprId], out: &mut Block) -> Exprs {
        let (mut lowered, mut ends) = (Exprs::new(), Vec::new());
        for &operand in operands {
            lowered.push(self.lower(ir, operand, out));
            ends.push(out.len());
        }
        let overtaken = ends.partition_point(|&end| end < out.len());
        let (mut later, mut to_name) = (Effects::empty(), Vec::new());
        for position in (0..overtaken).rev() {
            later |= ir[operands[position + 1]].effects;
            if must_come_first(ir[lowered[position]].effects, later) {
                to_name.push(position);
            }
        }
        for (inserted, position) in to_name.into_iter().rev().enumerate() {
            let (mut binding, place) = (Block::new(), ends[position] + inserted);
            lowered[position] = self.name_value(ir, lowered[position], &mut binding);
            out.splice(place..place, binding);
        }
        lowered
    }

    /// `&&`, `||` or `if_then_else` becomes an `if`, if an operand that may be skipped needs statements.
    fn lower_lazy(&mut self, ir: &mut Arena, expr: ExprId, args: &[ExprId], out: &mut Block) -> ExprId {
        let Expr { op, ty, span, .. } = ir[expr];
        let test = self.lower(ir, args[0], out);
        let (mut blocks, values): (Vec<Block>, Exprs) = args[1..].iter().map(|&arg| self.lower_apart(ir, arg)).unzip();
        if blocks.iter().all(Block::is_empty) {
            return ir.rebuild(expr, op, &[&[test], &values[..]].concat());
        }
        let initial = if op == Op::IfThenElse { ir.zero(ty, span) } else { test };
        let result = self.new_var(ir, initial, out);
        for (block, value) in blocks.iter_mut().zip(values) {
            block.push(assign(ir, result, value));
        }
        let (body, value) = (blocks.remove(0), ir.read(result, span));
        out.push(match blocks.pop() {
            Some(otherwise) => Stmt::guarded(test, body, otherwise, span),
            None if op == Op::Binary(BinaryOp::And) => when(value, body, span),
            None => when(not(ir, value), body, span),
        });
        value
    }
}

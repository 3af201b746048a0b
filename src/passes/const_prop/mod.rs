//! Replaces each read of a variable by a literal, if it has that value on every path that can run.
//!
//! ```hir
//! func f(n: int32) {
//!   var step = 2
//!   for (i, 0, n) {
//!     if (step != 2) {
//!       step = i
//!     }
//!     print(i*step)
//!   }
//! }
//! ```
//!
//! becomes
//!
//! ```hir
//! func f(n: int32) {
//!   var step = 2
//!   for (i, 0, n) {
//!     if (2 != 2) {
//!       step = i
//!     }
//!     print(i*2)
//!   }
//! }
//! ```
//!
//! The analysis is optimistic. It assumes that no branch runs until a condition
//! allows it, and that a variable is constant until two values meet. Above,
//! `step = i` could run only if `step` had already changed, so it never does.
//! No call or store can change a `var`, so only assignments matter.
//!
//! Parameters, loads, results of calls, references and vectors whose lanes
//! differ are never constants. In a function with thousands of `var`s that meet
//! at thousands of places, a `var` is constant only if all its assignments agree.
//!
//! Only reads change: `simplify` folds the literals and removes the decided
//! branch, and `dce` removes the variable.

mod solve;

use rustc_hash::FxHashSet;

use self::solve::Fact;
use super::{Context, Verdict};
use crate::analysis::flow::{Flow, Node, NodeId, Position};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::walk::{self, PerVar, Rewriter};
use crate::ir::*;

pub fn run(program: &mut Program, context: &mut Context) {
    for function in &mut program.functions {
        let flow = Flow::of(function);
        let facts = solve::facts(&function.ir, &flow);
        let mut spans = Vec::new();
        walk::for_each_stmt(&function.body, &mut |stmt| spans.push(stmt.span));
        ConstProp { context, flow: &flow, facts, spans, next: 0, explained: PerVar::default() }.function(function);
    }
}

struct ConstProp<'a> {
    context: &'a mut Context,
    flow: &'a Flow,
    facts: Vec<Fact>,
    /// Those of the statements.
    spans: Vec<Span>,
    next: Position,
    /// The variables for which a remark has looked for the values that meet.
    explained: PerVar<bool>,
}

impl Rewriter for ConstProp<'_> {
    fn header(&mut self, ir: &mut Arena, stmt: &mut Stmt) {
        let operands = &self.flow.steps[self.next].operands;
        self.next += 1;
        let mut nodes = if let StmtKind::Call(_) = stmt.kind { self.flow.args(operands[0]) } else { operands }.iter();
        stmt.map_operands(ir, |ir, operand| self.replace_reads(ir, operand, *nodes.next().expect("one for each")));
    }
}

impl ConstProp<'_> {
    fn replace_reads(&mut self, ir: &mut Arena, expr: ExprId, node: NodeId) -> ExprId {
        let Expr { op: Op::Var(var), ty, span, .. } = ir[expr] else {
            let node = if let Node::Bound(value) = self.flow.nodes[node] { value } else { node };
            let mut nodes = self.flow.args(node).iter();
            return ir.map_args(expr, |ir, arg| self.replace_reads(ir, arg, *nodes.next().expect("one for each")));
        };
        let Fact::Constant(bits) = self.facts[node] else {
            self.explain_why_not(ir, var, node, span);
            return expr;
        };
        let literal = ir.constant(ty, bits, span);
        self.context.remarks.done(|printer| {
            Diagnostic::remark(format!("`{}` is always {} here", ir[var].name, printer.quote(ir, literal)))
                .label(span, "replaced by the literal")
        });
        literal
    }

    /// At the first read of a `var` that several definitions reach, shows a constant one and one that spoils it.
    fn explain_why_not(&mut self, ir: &Arena, var: VarId, node: NodeId, span: Span) {
        let is_mixed = matches!(self.flow.nodes[node], Node::Merge(_)) && self.facts[node] == Fact::Varying;
        if !is_mixed || !self.context.remarks.are_wanted() || std::mem::replace(&mut self.explained[var], true) {
            return;
        }
        let definitions = self.definitions_reaching(node);
        let Some(&(first, constant)) = definitions.iter().find(|(_, fact)| matches!(fact, Fact::Constant(_))) else {
            return;
        };
        let Some(&(other, _)) = definitions.iter().find(|&&(_, fact)| fact != constant) else { return };
        self.context.remarks.add(Verdict::Unproved, |_| {
            Diagnostic::remark(format!("`{}` may have more than one value here", ir[var].name))
                .label(span, "read here")
                .label(self.spans[first], "a constant here")
                .label(self.spans[other], "but this may give it another value")
        });
    }

    fn definitions_reaching(&self, merge: NodeId) -> Vec<(Position, Fact)> {
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![merge], FxHashSet::default());
        while let Some(node) = pending.pop() {
            match &self.flow.nodes[node] {
                _ if self.facts[node] == Fact::Unreached || !seen.insert(node) => {}
                Node::Merge(inputs) => pending.extend(inputs),
                Node::Edge { value, .. } => pending.push(*value),
                Node::Definition { at, .. } => found.push((*at, self.facts[node])),
                _ => {}
            }
        }
        found.sort_by_key(|definition| definition.0);
        found
    }
}

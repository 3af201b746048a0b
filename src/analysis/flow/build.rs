//! Builds the graph in one walk over the statements.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::joins::Join;
use super::*;
use crate::analysis::changes::Assignments;
use crate::analysis::nest_log::Stretch;
use crate::ir::walk::{PerVar, deeper};
use crate::ir::*;

/// The graph, and whether the budget sufficed. With no budget, the graph is the coarse one.
pub fn flow(function: &Function, budget: Option<usize>) -> (Flow, bool) {
    let flow = Flow { nodes: vec![Node::Merge(Nodes::new()), Node::Given], steps: vec![], is_coarse: budget.is_none() };
    let (current, depths, scopes, loops, assignments) = Default::default();
    let mut builder =
        Builder { ir: &function.ir, flow, here: GIVEN, current, depths, scopes, loops, assignments, budget };
    builder.block(&function.body);
    (builder.flow, builder.budget.is_some())
}

pub struct Builder<'a> {
    ir: &'a Arena,
    pub flow: Flow,
    /// The point of control that the walk has come to.
    pub here: NodeId,
    pub current: PerVar<Option<NodeId>>,
    /// How many scopes were open when each variable was declared.
    pub depths: PerVar<usize>,
    /// For each enclosing branch or loop body, the outer variables that it has assigned, with their old values.
    pub scopes: Vec<FxHashMap<VarId, Option<NodeId>>>,
    loops: Vec<Exits>,
    assignments: Assignments,
    pub budget: Option<usize>,
}

/// Where `continue` and `break` lead.
struct Exits {
    next: Join,
    end: Join,
}

impl Builder<'_> {
    pub fn add(&mut self, node: Node) -> NodeId {
        self.flow.nodes.push(node);
        self.flow.nodes.len() - 1
    }

    pub fn value_of(&self, var: VarId) -> NodeId {
        self.current[var].unwrap_or(GIVEN)
    }

    fn branch(&mut self, from: NodeId, value: NodeId, test: Test) -> NodeId {
        if from == NEVER { NEVER } else { self.add(Node::Branch { from, value, test }) }
    }

    fn add_input(&mut self, merge: NodeId, from: NodeId, value: NodeId) {
        let edge = self.add(Node::Edge { from, value });
        if let Node::Merge(inputs) = &mut self.flow.nodes[merge] {
            inputs.push(edge);
        }
    }

    fn expr(&mut self, expr: ExprId, at: Position) -> NodeId {
        let args = match self.ir.view(expr) {
            (Op::Var(var), _) => return self.value_of(var),
            (Op::Let(var), &[value, body]) => deeper(|| {
                let value = self.expr(value, at);
                let bound = self.add(Node::Bound(value));
                self.current[var] = Some(bound);
                Nodes::from_buf([bound, self.expr(body, at)])
            }),
            (op, args) => {
                let buffer = op.variable().map(|buffer| self.value_of(buffer));
                deeper(|| args.iter().map(|&arg| self.expr(arg, at)).chain(buffer).collect())
            }
        };
        self.add(Node::Expr { expr, args, at })
    }

    fn block(&mut self, block: &Block) {
        deeper(|| block.iter().for_each(|stmt| self.stmt(stmt)));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        let (at, inside) = (self.flow.steps.len(), self.assignments.of(stmt));
        // The condition of a `while` sees what its body assigns, but the bounds of a `for` do not.
        let carried = matches!(stmt.kind, StmtKind::While { .. }).then(|| self.carry(inside));
        let operands: Nodes = stmt.operands().into_iter().map(|operand| self.expr(operand, at)).collect();
        let target = stmt.target().filter(|_| !matches!(stmt.kind, StmtKind::Assign { .. }));
        let (target, is_reached) = (target.map(|var| self.value_of(var)), self.here != NEVER);
        self.flow.steps.push(Step { operands: operands.clone(), target, is_reached, ..Step::default() });
        match &stmt.kind {
            StmtKind::Let { var, .. } => self.declare(*var, operands[0], at),
            StmtKind::Allocate(allocate) => self.declare(allocate.buffer, GIVEN, at),
            StmtKind::Assign { var, .. } => {
                let definition = self.define(operands[0], at);
                match self.flow.is_coarse {
                    true => self.add_input(self.value_of(*var), self.here, definition),
                    false => self.assign(*var, definition),
                }
            }
            StmtKind::If { arms, otherwise } => self.branches(arms, &operands, otherwise),
            StmtKind::For(header) => {
                let carried = self.carry(inside);
                self.repeat(&header.body, &carried, operands[1], self.here);
            }
            StmtKind::While { condition, body } => {
                let is_endless = self.ir.as_const(*condition) == Some(1);
                let done = if is_endless { NEVER } else { self.branch(self.here, operands[0], Test::Zero) };
                self.repeat(body, &carried.unwrap_or_default(), operands[0], done);
            }
            StmtKind::Block { body, .. } => self.block(body),
            StmtKind::Break | StmtKind::Continue => {
                let mut exits = self.loops.pop().expect("`break` and `continue` are in loops");
                self.arrive(if matches!(stmt.kind, StmtKind::Break) { &mut exits.end } else { &mut exits.next });
                self.loops.push(exits);
            }
            StmtKind::Return(_) => self.here = NEVER,
            _ => {}
        }
        self.flow.steps[at].is_passed = self.here != NEVER;
    }

    fn define(&mut self, value: NodeId, at: Position) -> NodeId {
        let definition = self.add(Node::Definition { value, at });
        self.flow.steps[at].definition = Some(definition);
        definition
    }

    fn declare(&mut self, var: VarId, value: NodeId, at: Position) {
        let mut node = self.define(value, at);
        if self.flow.is_coarse && self.ir[var].kind == VarKind::Mutable {
            node = self.add(Node::Merge(Nodes::from_slice(&[node])));
        }
        (self.current[var], self.depths[var]) = (Some(node), self.scopes.len());
    }

    fn branches(&mut self, arms: &[Arm], conditions: &[NodeId], otherwise: &Block) {
        let (mut end, mut untaken) = (self.join(), self.here);
        let mut follow = |builder: &mut Self, start: NodeId, body: &Block| {
            builder.here = start;
            builder.scoped(|builder| {
                builder.block(body);
                builder.arrive(&mut end);
            });
        };
        for (arm, &condition) in arms.iter().zip(conditions) {
            let taken = self.branch(untaken, condition, Test::Positive);
            follow(self, taken, &arm.body);
            untaken = self.branch(untaken, condition, Test::Zero);
        }
        follow(self, untaken, otherwise);
        self.resume(end);
    }

    /// Gives each outer variable that a loop assigns a merge, to which [`Self::repeat`] adds the later iterations.
    fn carry(&mut self, inside: Stretch) -> BTreeMap<VarId, NodeId> {
        let mut carried = BTreeMap::new();
        if self.budget.is_some() {
            for var in self.assignments.vars(inside) {
                if self.spend(1)
                    && let Some(first) = self.current[var]
                {
                    carried.insert(var, self.add(Node::Merge(Nodes::from_slice(&[first]))));
                }
            }
        }
        carried.iter().for_each(|(&var, &merge)| self.assign(var, merge));
        carried
    }

    /// A loop whose body runs if `test` is positive, and that ends by itself at the point `done`.
    fn repeat(&mut self, body: &Block, carried: &BTreeMap<VarId, NodeId>, test: NodeId, done: NodeId) {
        let start = self.branch(self.here, test, Test::Positive);
        let mut exits = Exits { next: self.join(), end: self.join() };
        self.here = done;
        self.arrive(&mut exits.end);
        self.here = start;
        self.loops.push(exits);
        let Exits { next, end } = self.scoped(|builder| {
            builder.block(body);
            let mut exits = builder.loops.pop().expect("it was pushed above");
            builder.arrive(&mut exits.next);
            exits
        });
        let (again, values) = self.merge(next);
        for (var, value) in values {
            carried.get(&var).into_iter().for_each(|&merge| self.add_input(merge, again, value));
        }
        self.resume(end);
    }
}

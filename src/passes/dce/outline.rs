//! The statements of a function by position: what controls each, and from where each store can be seen.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::analysis::flow::{Flow, Node, NodeId, Position};
use crate::analysis::numbering::{Number, Numbering};
use crate::ir::walk::{PerVar, deeper};
use crate::ir::*;

pub struct Entry<'a> {
    pub stmt: &'a Stmt,
    /// The statement that it is in, and which of that one's blocks.
    pub parent: Option<(Position, usize)>,
    /// For a loop, its `break`s and `continue`s.
    pub jumps: Vec<Position>,
    /// For a store, a later one to the same place that is sure to follow it.
    pub overwritten_by: Option<Position>,
    /// For a store, the first position that can run after it while its buffer lives.
    horizon: Position,
}

pub struct Outline<'a> {
    pub entries: Vec<Entry<'a>>,
    pub declarations: PerVar<Option<Position>>,
}

impl<'a> Outline<'a> {
    pub fn of(function: &'a Function, flow: &Flow) -> Outline<'a> {
        let outline = Outline { entries: Vec::with_capacity(flow.steps.len()), declarations: PerVar::default() };
        let (numbering, loops, last_jump) = Default::default();
        let mut walker = Walker { ir: &function.ir, flow, outline, numbering, loops, last_jump };
        walker.block(&function.body, None);
        walker.outline
    }

    /// The positions from which a read may see what a store wrote.
    pub fn window(&self, store: Position) -> Range<Position> {
        match self.entries[store].overwritten_by {
            Some(later) => store + 1..later + 1,
            None => self.entries[store].horizon..self.entries.len(),
        }
    }
}

struct Walker<'a, 'b> {
    ir: &'a Arena,
    flow: &'b Flow,
    outline: Outline<'a>,
    numbering: Numbering,
    /// The enclosing loops, outermost first.
    loops: Vec<Position>,
    last_jump: Position,
}

impl<'a> Walker<'a, '_> {
    fn block(&mut self, block: &'a Block, parent: Option<(Position, usize)>) {
        let mut latest_stores: FxHashMap<Number, Position> = FxHashMap::default();
        for stmt in block {
            let at = self.outline.entries.len();
            self.outline.entries.push(Entry { stmt, parent, jumps: vec![], overwritten_by: None, horizon: at + 1 });
            stmt.binder().into_iter().for_each(|var| self.outline.declarations[var] = Some(at));
            match &stmt.kind {
                _ if !self.flow.steps[at].is_reached => {}
                StmtKind::Store(store) => {
                    self.outline.entries[at].horizon = self.repeating_loop(store.buffer).unwrap_or(at + 1);
                    let address = self.address(store, at);
                    if store.predicate.is_none()
                        && let Some(&earlier) = latest_stores.get(&address)
                        && earlier >= self.last_jump
                    {
                        self.outline.entries[earlier].overwritten_by = Some(at);
                    }
                    latest_stores.insert(address, at);
                }
                StmtKind::Break | StmtKind::Continue => {
                    self.last_jump = at;
                    self.loops.last().into_iter().for_each(|&owner| self.outline.entries[owner].jumps.push(at));
                }
                StmtKind::Return(_) => self.last_jump = at,
                _ => {}
            }
            self.loops.extend(stmt.is_loop().then_some(at));
            for (index, inner) in stmt.blocks().into_iter().enumerate() {
                deeper(|| self.block(inner, Some((at, index))));
            }
            self.loops.pop_if(|_| stmt.is_loop());
        }
    }

    /// The outermost enclosing loop whose iterations may share the buffer.
    fn repeating_loop(&self, buffer: VarId) -> Option<Position> {
        let is_buffer = matches!(self.ir[buffer].kind, VarKind::Buffer { .. });
        let allocated = self.outline.declarations[buffer].filter(|_| is_buffer).unwrap_or(0);
        self.loops.get(self.loops.partition_point(|&start| start < allocated)).copied()
    }

    /// Two stores of one block that have the same number write the same elements.
    fn address(&mut self, store: &Store, at: Position) -> Number {
        let step = &self.flow.steps[at];
        let nodes = &step.operands[usize::from(store.predicate.is_some())..];
        let mut parts: Vec<Number> = store.indices.iter().zip(nodes).map(|(&e, &node)| self.number(e, node)).collect();
        parts.extend(step.target.map(|node| self.name(store.buffer, node)));
        self.numbering.node(Op::New, Type::UNIT, &parts, parts.len() as u32)
    }

    fn name(&mut self, var: VarId, node: NodeId) -> Number {
        if self.flow.is_coarse && matches!(self.flow.nodes[node], Node::Merge(_)) {
            return self.numbering.unique();
        }
        self.numbering.node(Op::Var(var), self.ir[var].ty, &[], node as u32)
    }

    fn number(&mut self, expr: ExprId, node: NodeId) -> Number {
        match self.ir.view(expr) {
            (Op::Var(var), _) => self.name(var, node),
            (Op::Load { .. } | Op::Call(_) | Op::New | Op::Let(_), _) => self.numbering.unique(),
            (op, args) => {
                let pairs = args.iter().zip(self.flow.args(node));
                let args: Vec<Number> = deeper(|| pairs.map(|(&arg, &node)| self.number(arg, node)).collect());
                self.numbering.node(op, self.ir[expr].ty, &args, 0)
            }
        }
    }
}

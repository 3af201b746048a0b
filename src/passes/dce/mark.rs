//! Finds what is live: first what can be observed, and then whatever something live needs. Each thing is marked once.

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::Outline;
use super::windows::Windows;
use crate::analysis::flow::{Flow, Node, NodeId, Position};
use crate::analysis::points_to::{Graph, ObjectId, Origin, UNKNOWN};
use crate::diagnostic::Span;
use crate::ir::*;

pub struct Live {
    pub nodes: Vec<bool>,
    /// For a `var`, this says that the name is needed; its node says whether the first value is.
    pub statements: Vec<bool>,
    /// For an `if`, how many of its conditions are needed.
    pub conditions: Vec<usize>,
    /// For a store, a later one to the same place that is sure to follow it.
    pub overwritten_by: Vec<Option<Span>>,
    /// For a store, the load or call that makes it live.
    pub read_by: Vec<Option<Span>>,
}

/// Whether an evaluation matters even if its value does not. A new buffer that nothing refers to does not.
pub fn has_effect(effects: Effects) -> bool {
    !(effects - Effects::ALLOCATES).is_pure()
}

/// The parts of an unused value that must still be evaluated, in order: calls, and what decides whether one is made.
pub fn effects_within(ir: &Arena, flow: &Flow, operands: &[NodeId]) -> Vec<(ExprId, NodeId)> {
    let mut found = Vec::new();
    let mut pending: Vec<NodeId> = operands.iter().rev().copied().collect();
    while let Some(node) = pending.pop() {
        if let Node::Expr { expr, ref args, .. } = flow.nodes[node]
            && has_effect(ir[expr].effects)
        {
            let op = ir[expr].op;
            let decides = ir.is_lazy(expr) && ir.args(expr)[1..].iter().any(|&arg| has_effect(ir[arg].effects));
            if decides || has_effect(ir.own_effects(op)) || matches!(op, Op::Let(_)) {
                found.push((expr, node));
            } else {
                pending.extend(args.iter().rev());
            }
        }
    }
    found
}

pub fn live(function: &Function, flow: &Flow, graph: &Graph) -> Live {
    let (outline, count) = (Outline::of(function, flow), flow.steps.len());
    let span_of = |at: Position| outline.entries[at].stmt.span;
    let live = Live {
        nodes: vec![false; flow.nodes.len()],
        statements: vec![false; count],
        conditions: vec![0; count],
        read_by: vec![None; count],
        overwritten_by: outline.entries.iter().map(|entry| entry.overwritten_by.map(span_of)).collect(),
    };
    let (escaping, stores) = (graph.escapes().into_keys().collect(), Windows::new(count));
    let (frees, pending) = Default::default();
    let mut marker =
        Marker { ir: &function.ir, flow, graph, outline: &outline, escaping, stores, frees, pending, live };
    (0..count).filter(|&at| flow.steps[at].is_reached).for_each(|at| marker.seed(at));
    while let Some(need) = marker.pending.pop() {
        match need {
            Need::Node(node) if !std::mem::replace(&mut marker.live.nodes[node], true) => marker.node(node),
            Need::Stmt(at) if !std::mem::replace(&mut marker.live.statements[at], true) => marker.stmt(at),
            _ => {}
        }
    }
    marker.live
}

enum Need {
    Node(NodeId),
    Stmt(Position),
}

/// What creates a buffer.
#[derive(PartialEq, Eq, Hash)]
enum Site {
    Allocate(VarId),
    Expr(ExprId),
}

struct Marker<'a> {
    ir: &'a Arena,
    flow: &'a Flow,
    graph: &'a Graph,
    outline: &'a Outline<'a>,
    escaping: FxHashSet<ObjectId>,
    stores: Windows,
    /// A buffer that stays keeps all its `free`s, so stack order holds and no more memory is live than before.
    frees: FxHashMap<Site, Vec<Position>>,
    pending: Vec<Need>,
    live: Live,
}

impl Marker<'_> {
    fn need_nodes(&mut self, nodes: &[NodeId]) {
        self.pending.extend(nodes.iter().map(|&node| Need::Node(node)));
    }

    /// Whether an access through this name may concern anyone but this function.
    fn is_shared(&self, name: VarId) -> bool {
        let is_shared =
            |&object: &ObjectId| object == UNKNOWN || self.graph.is_lost(object) || self.escaping.contains(&object);
        self.graph.targets(name).is_empty() || self.graph.targets(name).iter().any(is_shared)
    }

    /// Marks a statement that is live in its own right, or files it under what would make it so.
    fn seed(&mut self, at: Position) {
        let (ir, entry, step) = (self.ir, &self.outline.entries[at], &self.flow.steps[at]);
        let last_effect = entry.stmt.operands().iter().rposition(|&operand| has_effect(ir[operand].effects));
        let is_live = match &entry.stmt.kind {
            StmtKind::Print(_) | StmtKind::Assert { .. } | StmtKind::Return(_) => true,
            StmtKind::Call(call) => has_effect(ir.own_effects(ir[*call].op)),
            StmtKind::While { .. } => last_effect.is_some() || !step.is_passed,
            StmtKind::If { .. } => return last_effect.into_iter().for_each(|arm| self.need_block(at, arm)),
            StmtKind::Store(store) if entry.overwritten_by.is_none() && self.is_shared(store.buffer) => true,
            StmtKind::Store(store) => {
                let regions = self.graph.writes_through(store.buffer).into_iter();
                regions.for_each(|region| self.stores.insert(region, self.outline.window(at), at));
                false
            }
            StmtKind::Free(name) => {
                for &object in self.graph.targets(*name) {
                    let site = match self.graph[object].origin {
                        Origin::Allocate(buffer) => Site::Allocate(buffer),
                        Origin::New(expr) | Origin::Call(expr) => Site::Expr(expr),
                        Origin::Unknown | Origin::Outside { .. } => continue,
                    };
                    self.frees.entry(site).or_default().push(at);
                }
                self.is_shared(*name)
            }
            _ => false,
        };
        self.pending.extend(is_live.then_some(Need::Stmt(at)));
        for (expr, node) in effects_within(ir, self.flow, &step.operands) {
            self.need_parent(at);
            self.need_nodes(&[node]);
            // Only a call can be a statement. Anything else needs a `let`, so it may as well keep the one it has.
            if matches!(entry.stmt.kind, StmtKind::Let { value, .. } if value == expr)
                && !matches!(ir[expr].op, Op::Call(_))
            {
                self.need_nodes(step.definition.as_slice());
            }
        }
    }

    fn need_parent(&mut self, at: Position) {
        self.outline.entries[at].parent.into_iter().for_each(|(parent, block)| self.need_block(parent, block));
    }

    /// A block of an `if` needs its own condition and those before it.
    fn need_block(&mut self, at: Position, block: usize) {
        self.pending.push(Need::Stmt(at));
        if let StmtKind::If { arms, .. } = &self.outline.entries[at].stmt.kind {
            let (had, wanted) = (self.live.conditions[at], arms.len().min(block + 1));
            if had < wanted {
                self.live.conditions[at] = wanted;
                self.need_nodes(&self.flow.steps[at].operands[had..wanted]);
            }
        }
    }

    fn need_frees(&mut self, site: Site) {
        self.pending.extend(self.frees.remove(&site).into_iter().flatten().map(Need::Stmt));
    }

    fn stmt(&mut self, at: Position) {
        let (entry, step) = (&self.outline.entries[at], &self.flow.steps[at]);
        self.need_parent(at);
        self.pending.extend(entry.jumps.iter().map(|&jump| Need::Stmt(jump)));
        match &entry.stmt.kind {
            StmtKind::Let { .. } | StmtKind::If { .. } => return,
            StmtKind::Allocate(allocate) => self.need_frees(Site::Allocate(allocate.buffer)),
            _ => {}
        }
        self.need_nodes(&step.operands);
        match entry.stmt.target() {
            // An assignment or an `attr` needs the name to exist, but not its value.
            Some(var) if matches!(entry.stmt.kind, StmtKind::Assign { .. } | StmtKind::Block { .. }) => {
                self.pending.extend(self.outline.declarations[var].map(Need::Stmt));
                if self.ir[var].kind != VarKind::Mutable {
                    self.need_nodes(step.target.as_slice());
                }
            }
            _ => self.need_nodes(step.target.as_slice()),
        }
    }

    fn node(&mut self, node: NodeId) {
        match self.flow.nodes[node] {
            Node::Given | Node::Branch { .. } => {}
            Node::Bound(value) | Node::Edge { value, .. } => self.need_nodes(&[value]),
            Node::Merge(ref inputs) => self.need_nodes(inputs),
            Node::Definition { value, at, .. } if self.flow.steps[at].is_reached => {
                self.pending.extend([Need::Node(value), Need::Stmt(at)])
            }
            Node::Definition { .. } => {}
            Node::Expr { expr, ref args, at } => match self.ir.view(expr) {
                (Op::Let(_), &[value, _]) if !has_effect(self.ir[value].effects) => self.need_nodes(&args[1..]),
                (op, _) => {
                    self.need_nodes(args);
                    if matches!(op, Op::Load { .. } | Op::Call(_) | Op::New) {
                        self.need_frees(Site::Expr(expr));
                        self.need_stores_seen_by(expr, at);
                    }
                }
            },
        }
    }

    fn need_stores_seen_by(&mut self, reader: ExprId, at: Position) {
        for region in self.graph.reads(self.ir, reader) {
            for store in self.stores.wake(region, at) {
                self.pending.push(Need::Stmt(store));
                self.live.read_by[store].get_or_insert(self.ir[reader].span);
            }
        }
    }
}

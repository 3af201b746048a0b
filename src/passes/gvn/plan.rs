//! Numbers the values of a function, and decides which nodes get a name and which are replaced.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::memory::{Element, Memory};
use crate::analysis::changes::Changes;
use crate::analysis::points_to::Graph;
use crate::analysis::versions::Versions;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::walk::{PerVar, deeper};
use crate::ir::*;
use crate::passes::remarks::{Remarks, Verdict};

/// Equal values have equal numbers.
type Number = u32;

/// How to get a value again.
#[derive(Clone, Copy)]
pub enum Source {
    Leaf(ExprId),
    Name(VarId),
    /// By naming the node at this position. Nodes are counted in the order of the text, each before its arguments,
    /// since one `ExprId` may stand in several places.
    Node(u32),
}

pub struct Origin {
    pub source: Source,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Edit {
    Name { origin: usize },
    Reuse { origin: usize, nodes: u32 },
}

pub struct Plan {
    pub origins: Vec<Origin>,
    /// By position.
    pub edits: Vec<(u32, Edit)>,
    /// Whether some value could not be offered. A `let` that is put above its statement may now have it.
    pub left_some: bool,
}

impl Plan {
    pub fn of(function: &Function, aliases: &Graph, remarks: &mut Remarks) -> Plan {
        let mut planner = Planner { ir: &function.ir, aliases, remarks, state: State::default() };
        planner.block(&function.body);
        let State { origins, mut edits, left_some, .. } = planner.state;
        let mut is_reused = vec![false; origins.len()];
        for (_, edit) in &edits {
            if let Edit::Reuse { origin, .. } = *edit {
                is_reused[origin] = true;
            }
        }
        for origin in (0..origins.len()).filter(|&origin| is_reused[origin]) {
            if let Source::Node(position) = origins[origin].source {
                edits.push((position, Edit::Name { origin }));
            }
        }
        edits.sort_by_key(|edit| edit.0);
        Plan { origins, edits, left_some }
    }
}

/// That of the `var`, and that of the memory, that a node reads.
type Version = (u32, u32);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    op: Op,
    ty: Type,
    args: SmallVec<[Number; 3]>,
    version: Version,
}

#[derive(Clone, Copy)]
struct Value {
    number: Number,
    /// Where it can be had from, if anywhere.
    origin: Option<u32>,
    /// The same value, as that of another number plus a literal.
    offset: (Number, i32),
}

/// What a node may do as the first of its kind.
#[derive(Clone, Copy, PartialEq)]
enum MayMove {
    Anything,
    Arithmetic,
    Nothing,
}

#[derive(Default)]
struct State {
    origins: Vec<Origin>,
    edits: Vec<(u32, Edit)>,
    /// The values whose first occurrence dominates this place.
    available: FxHashMap<Key, Value>,
    added: Vec<Key>,
    variables: PerVar<Option<Value>>,
    versions: Versions,
    memory: Memory,
    position: u32,
    left_some: bool,
    /// For remarks: the last node that was written in each way, at whatever version.
    lookalikes: FxHashMap<Key, (Span, Version)>,
}

struct Planner<'a> {
    ir: &'a Arena,
    aliases: &'a Graph,
    remarks: &'a mut Remarks,
    state: State,
}

impl Planner<'_> {
    fn block(&mut self, block: &Block) {
        let mark = self.state.added.len();
        deeper(|| block.iter().for_each(|stmt| self.stmt(stmt)));
        self.state.added.drain(mark..).for_each(|key| _ = self.state.available.remove(&key));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        let ir = self.ir;
        let operands = stmt.operands();
        let has_effects = operands.iter().any(|&operand| !ir[operand].effects.is_pure());
        if has_effects {
            operands.iter().for_each(|&operand| self.note_calls(operand));
        }
        let is_while = matches!(stmt.kind, StmtKind::While { .. });
        if is_while {
            self.enter_loop(stmt);
        }
        let operands = if let StmtKind::Call(call) = stmt.kind { ir.args(call) } else { &operands[..] };
        let may_move = |position: usize| match stmt.kind {
            StmtKind::While { .. } => MayMove::Nothing,
            StmtKind::If { .. } if position > 0 => MayMove::Nothing,
            _ if has_effects => MayMove::Arithmetic,
            _ => MayMove::Anything,
        };
        let mut last = 0;
        let mut value = |(position, &operand): (usize, &ExprId)| {
            last = self.state.position;
            self.expr(operand, may_move(position))
        };
        let values: SmallVec<[Value; 4]> = operands.iter().enumerate().map(&mut value).collect();
        match &stmt.kind {
            &StmtKind::Let { var, .. } if ir[var].kind == VarKind::Let => self.define(var, values[0], last),
            StmtKind::Store(store) => self.store(store, &values, (!has_effects).then_some(last)),
            StmtKind::Free(buffer) => self.state.memory.write(self.aliases.writes_through(*buffer), None, stmt.span),
            StmtKind::For(_) => self.enter_loop(stmt),
            _ => self.state.versions.leave(stmt),
        }
        stmt.blocks().into_iter().for_each(|block| self.block(block));
    }

    /// What a loop changes has changed by its second iteration.
    fn enter_loop(&mut self, stmt: &Stmt) {
        self.state.versions.enter(stmt);
        let mut written: Vec<_> = Changes::of(self.ir, self.aliases, stmt).written.into_iter().collect();
        written.sort_by_key(|(_, writes)| writes[0].span);
        written.into_iter().for_each(|(region, writes)| self.state.memory.write([region], None, writes[0].span));
    }

    /// The calls of a statement count as having written before any of its loads.
    fn note_calls(&mut self, operand: ExprId) {
        self.ir.for_each_with(Traits::CALLS, operand, |expr| {
            if let Op::Call(_) = self.ir[expr].op {
                self.state.memory.write(self.aliases.writes(self.ir, expr), None, self.ir[expr].span);
            }
        });
    }

    /// If the value is first computed here, the `let` is its name.
    fn define(&mut self, var: VarId, value: Value, position: u32) {
        match value.origin.map(|origin| &mut self.state.origins[origin as usize].source) {
            Some(source) if matches!(*source, Source::Node(at) if at == position) => *source = Source::Name(var),
            _ => {}
        }
        self.state.variables[var] = Some(value);
    }

    /// `position` is that of the stored value, if it may be named.
    fn store(&mut self, store: &Store, values: &[Value], position: Option<u32>) {
        let (ir, mut value) = (self.ir, values[values.len() - 1]);
        let indices = &values[usize::from(store.predicate.is_some())..values.len() - 1];
        let element = self.element(store.buffer, &store.indices, indices);
        self.state.memory.write(self.aliases.writes_through(store.buffer), Some(element.clone()), store.target);
        // Of two lanes with one index, only the later can be read back.
        let is_spread =
            |&index: &ExprId| matches!(ir.view(index), (Op::Ramp, &[_, stride]) if ir.as_const(stride) == Some(1));
        let is_one_to_one = !ir[store.value].ty.is_vector() || store.indices.iter().any(is_spread);
        let (None, Some(position), true) = (store.predicate, position, is_one_to_one) else { return };
        if ir.is_leaf(store.value) || value.origin.is_none() {
            let is_fixed = ir.is_leaf(store.value) && !ir[store.value].traits.contains(Traits::MUTABLES);
            let source = if is_fixed { Source::Leaf(store.value) } else { Source::Node(position) };
            value.origin = Some(self.origin(source, ir[store.value].span));
        }
        let (version, _) = self.state.memory.last_write(&self.aliases.reads_through(store.buffer), Some(&element));
        let op = Op::Load { buffer: store.buffer, predicated: false };
        self.offer(self.key(op, ir[store.value].ty, indices, version), value);
    }

    fn key(&self, op: Op, ty: Type, args: &[Value], memory: u32) -> Key {
        let variable = op.variable().map_or(0, |var| self.state.versions.of(var));
        Key { op, ty, args: args.iter().map(|arg| arg.number).collect(), version: (variable, memory) }
    }

    fn element(&self, buffer: VarId, exprs: &[ExprId], values: &[Value]) -> Element {
        let index = |(&expr, value): (&ExprId, &Value)| (!self.ir[expr].ty.is_vector()).then_some(value.offset);
        Element { buffer, indices: exprs.iter().zip(values).map(index).collect() }
    }

    fn origin(&mut self, source: Source, span: Span) -> u32 {
        self.state.origins.push(Origin { source, span });
        self.state.origins.len() as u32 - 1
    }

    /// A value that equals no other. Numbers start at 1, so that 0 can be the base of a literal.
    fn unique(&mut self, expr: ExprId, position: u32) -> Value {
        let number = self.origin(Source::Node(position), self.ir[expr].span) + 1;
        Value { number, origin: None, offset: (number, 0) }
    }

    fn offer(&mut self, key: Key, value: Value) {
        self.state.available.insert(key.clone(), value);
        self.state.added.push(key);
    }

    fn expr(&mut self, expr: ExprId, may_move: MayMove) -> Value {
        let (ir, position, edits_before) = (self.ir, self.state.position, self.state.edits.len());
        self.state.position += 1;
        let (Expr { ty, effects, .. }, (op, args)) = (ir[expr], ir.view(expr));
        if let Op::Var(var) = op
            && ir[var].kind != VarKind::Mutable
        {
            let value = self.state.variables[var].unwrap_or_else(|| self.unique(expr, position));
            return *self.state.variables[var].insert(value);
        }
        let values = self.operands(expr, may_move);
        if !effects.is_pure() || matches!(op, Op::Let(_)) {
            return self.unique(expr, position);
        }
        let (version, changed_at) = match op {
            Op::Load { buffer, .. } => {
                let element = self.element(buffer, ir.load_parts(expr).0, &values);
                self.state.memory.last_write(&self.aliases.reads_through(buffer), Some(&element))
            }
            Op::Call(_) => self.state.memory.last_write(&self.aliases.reads(ir, expr), None),
            _ => (0, Span::NONE),
        };
        let mut key = self.key(op, ty, &values, version);
        if let (Op::Binary(op), &[a, b]) = (op, &key.args[..])
            && let Some(swapped) = op.swapped_at(ir[args[0]].ty).filter(|_| a > b)
        {
            key.op = Op::Binary(swapped);
            key.args.reverse();
        }
        if let Some(&known) = self.state.available.get(&key) {
            if let (Some(origin), false) = (known.origin, ir.is_leaf(expr)) {
                let edit = Edit::Reuse { origin: origin as usize, nodes: self.state.position - position };
                self.state.edits.truncate(edits_before);
                self.state.edits.push((position, edit));
            }
            return known;
        }
        if self.remarks.are_wanted() && !ir.is_leaf(expr) {
            self.explain_miss(expr, &key, changed_at);
        }
        let mut value = self.unique(expr, position);
        value.offset = offset(ir, expr, &values).unwrap_or(value.offset);
        if ir.is_leaf(expr) {
            self.offer(key, value);
        } else if may_move == MayMove::Anything || may_move == MayMove::Arithmetic && effects.is_empty() {
            value.origin = Some(value.number - 1);
            self.offer(key, value);
        } else {
            self.state.left_some = true;
        }
        value
    }

    fn operands(&mut self, expr: ExprId, may_move: MayMove) -> SmallVec<[Value; 3]> {
        let (op, args) = self.ir.view(expr);
        let rest = if matches!(op, Op::Let(_)) || self.ir.is_lazy(expr) { MayMove::Nothing } else { may_move };
        let mut values = SmallVec::new();
        for &arg in args {
            let may_move = if values.is_empty() { may_move } else { rest };
            values.push(if self.ir.is_leaf(arg) {
                self.expr(arg, may_move)
            } else {
                deeper(|| self.expr(arg, may_move))
            });
            if let (Op::Let(var), &[value]) = (op, &values[..]) {
                self.state.variables[var] = Some(value);
            }
        }
        values
    }

    fn explain_miss(&mut self, expr: ExprId, key: &Key, changed_at: Span) {
        let (ir, span) = (self.ir, self.ir[expr].span);
        let lookalike = self.state.lookalikes.insert(Key { version: (0, 0), ..key.clone() }, (span, key.version));
        let Some((earlier, version)) = lookalike else { return };
        let (verdict, reason, first) = match version == key.version {
            true => (Verdict::Declined, "is not at hand from its earlier use", "this one does not always come first"),
            false => (Verdict::Unproved, "may have changed since it was read", "read here"),
        };
        self.remarks.add(verdict, |printer| {
            Diagnostic::remark(format!("{} {reason}", printer.quote(ir, expr)))
                .label(span, "needed again here")
                .label(earlier, first)
                .label(if version == key.version { Span::NONE } else { changed_at }, "this may write it")
        });
    }
}

/// An int32 literal, or a sum with one, as a base and an offset.
fn offset(ir: &Arena, expr: ExprId, values: &[Value]) -> Option<(Number, i32)> {
    match (ir[expr].op, values) {
        _ if ir[expr].ty != Type::INT32 => None,
        (Op::Const(bits), _) => Some((0, bits.get() as i32)),
        (Op::Binary(BinaryOp::Add), [a, b]) if a.offset.0 == 0 || b.offset.0 == 0 => {
            Some((a.offset.0.max(b.offset.0), a.offset.1.wrapping_add(b.offset.1)))
        }
        (Op::Binary(BinaryOp::Sub), [a, b]) if b.offset.0 == 0 => {
            Some((a.offset.0, a.offset.1.wrapping_sub(b.offset.1)))
        }
        _ => None,
    }
}

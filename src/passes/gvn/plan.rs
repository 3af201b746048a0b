//! Numbers the values of a function, and decides which nodes get a name and which are replaced.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::key::{Forms, Key, Number, Packed, Version};
use super::memory::{Element, Memory};
use crate::analysis::changes::Writes;
use crate::analysis::numbering;
use crate::analysis::points_to::Graph;
use crate::analysis::versions::Versions;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::walk::{PerVar, deeper};
use crate::ir::*;
use crate::passes::remarks::{Remarks, Verdict};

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
    Name { origin: u32 },
    Reuse { origin: u32, nodes: u32 },
}

pub struct Plan {
    pub origins: Vec<Origin>,
    /// By position.
    pub edits: Vec<(u32, Edit)>,
    /// Whether some value could not be offered. A `let` that is put above its statement may now have it.
    pub left_some: bool,
    /// Whether the edits remove over a quarter of the nodes.
    pub drops_much: bool,
}

impl Plan {
    pub fn of(function: &Function, aliases: &Graph, remarks: &mut Remarks) -> Plan {
        let mut planner = Planner { ir: &function.ir, aliases, remarks, state: State::default() };
        planner.block(&function.body);
        let State { origins, mut edits, left_some, position: all_nodes, .. } = planner.state;
        let (mut is_reused, mut dropped) = (vec![false; origins.len()], 0);
        for (_, edit) in &edits {
            if let Edit::Reuse { origin, nodes } = *edit {
                dropped += nodes;
                is_reused[origin as usize] = true;
            }
        }
        for origin in (0..origins.len()).filter(|&origin| is_reused[origin]) {
            if let Source::Node(position) = origins[origin].source {
                edits.push((position, Edit::Name { origin: origin as u32 }));
            }
        }
        edits.sort_by_key(|edit| edit.0);
        Plan { origins, edits, left_some, drops_much: dropped > all_nodes / 4 }
    }
}

#[derive(Clone, Copy)]
struct Value {
    number: Number,
    /// Where it can be had from, if anywhere.
    origin: Option<u32>,
    /// The same value, as that of another number plus a literal.
    offset: (Number, i32),
}

/// Where the plan stood just before a node.
#[derive(Clone, Copy)]
struct Start {
    position: u32,
    edits: u32,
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
    available: FxHashMap<Packed, Value>,
    added: Vec<Packed>,
    forms: Forms,
    long_lists: FxHashMap<SmallVec<[Number; 4]>, Number>,
    /// The value of each name but a `var`, once it is known.
    variables: PerVar<Option<Value>>,
    versions: Versions,
    writes: Writes,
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
            self.enter(stmt);
        }
        let operands = if let StmtKind::Call(call) = stmt.kind { ir.args(call) } else { &operands[..] };
        let may_move = |position: usize| match stmt.kind {
            StmtKind::While { .. } => MayMove::Nothing,
            StmtKind::If { .. } if position > 0 => MayMove::Nothing,
            _ if has_effects => MayMove::Arithmetic,
            _ => MayMove::Anything,
        };
        let mut last = 0;
        let mut values = SmallVec::<[Value; 4]>::new();
        for (position, &operand) in operands.iter().enumerate() {
            last = self.state.position;
            values.push(self.expr(operand, may_move(position)));
        }
        match &stmt.kind {
            &StmtKind::Let { var, .. } if ir[var].kind == VarKind::Let => self.define(var, values[0], last),
            StmtKind::Store(store) => self.store(store, &values, (!has_effects).then_some(last)),
            StmtKind::Free(buffer) => self.state.memory.write(&self.aliases.writes_through(*buffer), None, stmt.span),
            StmtKind::For(_) | StmtKind::If { .. } | StmtKind::Block { .. } => self.enter(stmt),
            _ => self.state.versions.leave(stmt),
        }
        if stmt.has_blocks() {
            stmt.blocks().iter().for_each(|block| self.block(block));
        }
    }

    /// What a loop changes has changed by its second iteration.
    fn enter(&mut self, stmt: &Stmt) {
        let State { versions, writes, memory, .. } = &mut self.state;
        versions.enter(stmt);
        let inside = writes.of(self.ir, self.aliases, stmt);
        if stmt.is_loop() {
            writes.firsts(inside).for_each(|(region, write)| memory.write(&[*region], None, write.span));
        }
    }

    /// The calls of a statement count as having written before any of its loads.
    fn note_calls(&mut self, operand: ExprId) {
        self.ir.for_each_with(Traits::CALLS, operand, |expr| {
            if let Op::Call(_) = self.ir[expr].op {
                self.state.memory.write(&self.aliases.writes(self.ir, expr), None, self.ir[expr].span);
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
        self.state.memory.write(&self.aliases.writes_through(store.buffer), Some(&element), store.target);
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
        let key = self.key(op, ir[store.value].ty, indices, version);
        let packed = self.state.forms.pack(key);
        self.offer(packed, value);
    }

    #[inline(always)]
    fn key(&mut self, op: Op, ty: Type, args: &[Value], memory: u32) -> Key {
        let variable = op.variable().map_or(0, |var| self.state.versions.of(var));
        let args = match args {
            [] => [0, 0],
            [a] => [a.number, 0],
            [a, b] => [a.number, b.number],
            _ => {
                let next = self.state.long_lists.len() as Number + 1;
                [0, *self.state.long_lists.entry(args.iter().map(|arg| arg.number).collect()).or_insert(next)]
            }
        };
        Key { op, ty, args, version: (variable, memory) }
    }

    fn element(&self, buffer: VarId, exprs: &[ExprId], values: &[Value]) -> Element {
        let index = |(&expr, value): (&ExprId, &Value)| (!self.ir[expr].ty.is_vector()).then_some(value.offset);
        let mut indices = SmallVec::new();
        exprs.iter().zip(values).map(index).for_each(|index| indices.push(index));
        Element { buffer, indices }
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

    fn offer(&mut self, key: Packed, value: Value) {
        self.state.available.insert(key, value);
        self.state.added.push(key);
    }

    #[inline(always)]
    fn expr(&mut self, expr: ExprId, may_move: MayMove) -> Value {
        let start = Start { position: self.state.position, edits: self.state.edits.len() as u32 };
        self.state.position += 1;
        match self.ir[expr].op {
            Op::Var(var) if let Some(value) = self.state.variables[var] => value,
            op @ Op::Const(bits) if let Some(number) = numbering::of_small_literal(op, self.ir[expr].ty) => {
                Value { number, origin: None, offset: (0, bits.get() as i32) }
            }
            _ => self.node(expr, start, may_move),
        }
    }

    fn node(&mut self, expr: ExprId, start: Start, may_move: MayMove) -> Value {
        let ir = self.ir;
        match ir.view(expr) {
            (Op::Var(var), _) if ir[var].kind != VarKind::Mutable => {
                let value = self.unique(expr, start.position);
                *self.state.variables[var].insert(value)
            }
            // The commonest cases need no list.
            (op @ Op::Load { .. }, &[index]) => {
                let value = deeper(|| self.expr(index, may_move));
                self.look_up(expr, op, &[value], start, may_move)
            }
            (Op::Binary(op), &[a, b]) if !ir.is_lazy(expr) => {
                let values = deeper(
                    #[inline(always)]
                    || [self.expr(a, may_move), self.expr(b, may_move)],
                );
                self.look_up(expr, Op::Binary(op), &values, start, may_move)
            }
            (op, _) => {
                let values = deeper(|| self.operands(expr, may_move));
                self.look_up(expr, op, &values, start, may_move)
            }
        }
    }

    /// The value of a node whose arguments have these values. Inlining gives each kind of node its own short version.
    #[inline(always)]
    fn look_up(&mut self, expr: ExprId, op: Op, values: &[Value], start: Start, may_move: MayMove) -> Value {
        let (ir, is_leaf) = (self.ir, matches!(op, Op::Const(_) | Op::Var(_)));
        let Expr { ty, effects, .. } = ir[expr];
        if !effects.is_pure() || matches!(op, Op::Let(_)) {
            return self.unique(expr, start.position);
        }
        let (version, changed_at) = match op {
            Op::Load { buffer, .. } => {
                let element = self.element(buffer, ir.load_parts(expr).0, values);
                self.state.memory.last_write(&self.aliases.reads_through(buffer), Some(&element))
            }
            Op::Call(_) => self.state.memory.last_write(&self.aliases.reads(ir, expr), None),
            _ => (0, Span::NONE),
        };
        let mut key = self.key(op, ty, values, version);
        if let (Op::Binary(op), [a, b]) = (op, key.args)
            && a > b
            && let Some(swapped) = op.swapped_at(ir[ir.args(expr)[0]].ty)
        {
            (key.op, key.args) = (Op::Binary(swapped), [b, a]);
        }
        let packed = self.state.forms.pack(key);
        if let Some(&known) = self.state.available.get(&packed) {
            if let (Some(origin), false) = (known.origin, is_leaf) {
                let edit = Edit::Reuse { origin, nodes: self.state.position - start.position };
                self.state.edits.truncate(start.edits as usize);
                self.state.edits.push((start.position, edit));
            }
            return known;
        }
        if self.remarks.are_wanted() && !is_leaf {
            self.explain_miss(expr, key, changed_at);
        }
        let mut value = self.unique(expr, start.position);
        value.offset = offset(ir, expr, values).unwrap_or(value.offset);
        if is_leaf {
            self.offer(packed, value);
        } else if may_move == MayMove::Anything || may_move == MayMove::Arithmetic && effects.is_empty() {
            value.origin = Some(value.number - 1);
            self.offer(packed, value);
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
            values.push(self.expr(arg, may_move));
            if let (Op::Let(var), &[value]) = (op, &values[..]) {
                self.state.variables[var] = Some(value);
            }
        }
        values
    }

    #[cold]
    fn explain_miss(&mut self, expr: ExprId, key: Key, changed_at: Span) {
        let (ir, span) = (self.ir, self.ir[expr].span);
        let lookalike = self.state.lookalikes.insert(Key { version: (0, 0), ..key }, (span, key.version));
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

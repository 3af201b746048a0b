//! Expressions and variables, and the arena that owns those of one function.
//!
//! An expression is an [`Op`] applied to a list of arguments, so one walker serves every kind. Nodes never change:
//! a rewrite adds nodes, and what it leaves alone keeps its id.

use std::ops::Index;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{BinaryOp, Builtin, FuncId, Id, Reduction, Scalar, Shuffle, Type, UnaryOp};
use crate::diagnostic::Span;
use crate::memory::push_sparingly;

/// A spelling, a string or a comment. A short one is kept in place, and a long one is shared by its copies.
pub type Text = lean_string::LeanString;
/// A short list of expressions.
pub type Exprs = SmallVec<[ExprId; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExprId(u32);

impl Id for ExprId {
    fn index(self) -> usize {
        self.0 as usize
    }
}

/// One binder. Two variables that are spelled alike have different ids, so a rewrite cannot capture a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VarId(u32);

impl Id for VarId {
    fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VarKind {
    /// A parameter that is not a buffer, or the size name of one that is.
    Param,
    Let,
    Mutable,
    Loop,
    /// An `allocate`, or a buffer parameter. Its type is that of a reference to it.
    Buffer {
        rank: u16,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Var {
    /// Only a hint: see [`super::names`].
    pub name: Text,
    pub ty: Type,
    pub kind: VarKind,
    pub span: Span,
}

/// The bits of a literal, in two halves so that a node needs only 4-byte alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bits([u32; 2]);

impl Bits {
    pub fn new(bits: u64) -> Bits {
        Bits([bits as u32, (bits >> 32) as u32])
    }

    pub fn get(self) -> u64 {
        u64::from(self.0[0]) | u64::from(self.0[1]) << 32
    }
}

/// What a node does. The comments give its arguments, which are evaluated in that order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A literal, the same in every lane. `null` is 0.
    Const(Bits),
    Var(VarId),
    /// `[a]`
    Unary(UnaryOp),
    /// `[a, b]`
    Binary(BinaryOp),
    /// `[a]`, to the node's type.
    Convert,
    /// `[a]`, as the node's type.
    Reinterpret,
    /// `[condition, a, b]`
    Select,
    /// `[condition, a, b]`
    IfThenElse,
    /// `[base, stride]`
    Ramp,
    /// `[base, stride]`, both vectors: `base`, `base + stride` and so on, laid end to end.
    NestedRamp,
    /// `[a]`, a scalar.
    Broadcast,
    /// `[operands...]`, lane by lane.
    Builtin(Builtin),
    /// `[vectors..., literals...]`
    Shuffle(Shuffle),
    /// `[a]`, to the node's lanes.
    Reduce(Reduction),
    /// `[indices...]`, then the predicate if there is one.
    Load {
        buffer: VarId,
        predicated: bool,
    },
    /// `[arguments...]`
    Call(FuncId),
    /// `[extent]`
    New,
    /// `[value, body]`
    Let(VarId),
}

impl Op {
    /// The variable that the node itself reads.
    pub fn variable(self) -> Option<VarId> {
        match self {
            Op::Var(var) | Op::Load { buffer: var, .. } => Some(var),
            _ => None,
        }
    }

    /// The same operation on another variable.
    #[inline]
    pub fn map_variable(self, replace: impl FnOnce(VarId) -> VarId) -> Op {
        match self {
            Op::Var(var) => Op::Var(replace(var)),
            Op::Load { buffer, predicated } => Op::Load { buffer: replace(buffer), predicated },
            other => other,
        }
    }
}

bitflags::bitflags! {
    /// What evaluating something may do besides giving a value.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Effects: u8 {
        const READS = 1;
        /// It stores or frees.
        const WRITES = 1 << 1;
        const PRINTS = 1 << 2;
        /// It may stop the run with an assertion, which, unlike a fault, is behaviour.
        const ASSERTS = 1 << 5;
        /// Each evaluation gives another buffer.
        const ALLOCATES = 1 << 3;
        /// It may fault, race or take any time. A pass may drop that, but never add it.
        const FAULTS = 1 << 4;
    }

    /// What an expression contains, so that a walk can skip those that do not concern it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Traits: u8 {
        const BINDERS = 1;
        const CALLS = 1 << 1;
        const REFERENCES = 1 << 2;
        const MUTABLES = 1 << 3;
        /// Of the node alone: a literal, or a `select` between such, whose type depends on where it is written.
        const BARE = 1 << 4;
        /// Of the node alone: a literal that was written in hexadecimal.
        const HEX = 1 << 5;
    }
}

impl Effects {
    /// Whether the evaluation may be dropped if its value is not needed. It may still read memory.
    pub fn is_pure(self) -> bool {
        !self.intersects(Effects::WRITES | Effects::PRINTS | Effects::ASSERTS | Effects::ALLOCATES)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Expr {
    pub op: Op,
    pub ty: Type,
    pub span: Span,
    /// Those of the node and of all below it.
    pub effects: Effects,
    pub traits: Traits,
    first_arg: u32,
    arg_count: u16,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arena {
    pub(super) exprs: Vec<Expr>,
    pub(super) args: Vec<ExprId>,
    pub(super) vars: Vec<Var>,
    /// What a call of each function does. One that is not listed may do anything.
    pub(super) callee_effects: Arc<[Effects]>,
    /// The `var`s that a loop with independent iterations assigns and does not declare, in order. Reading one may
    /// race with another iteration's assignment.
    pub(super) shared_vars: Vec<VarId>,
    /// Those of all the nodes together.
    pub(super) traits: Traits,
}

impl Index<ExprId> for Arena {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0 as usize]
    }
}

impl Index<VarId> for Arena {
    type Output = Var;

    fn index(&self, id: VarId) -> &Var {
        &self.vars[id.index()]
    }
}

impl Arena {
    pub fn declare(&mut self, name: impl Into<Text>, ty: Type, kind: VarKind, span: Span) -> VarId {
        self.vars.push(Var { name: name.into(), ty, kind, span });
        VarId(self.vars.len() as u32 - 1)
    }

    pub fn rename(&mut self, var: VarId, name: Text) {
        self.vars[var.index()].name = name;
    }

    /// For a pass that gives a variable another kind of binder. No node may have read it as a `var`.
    pub fn set_kind(&mut self, var: VarId, kind: VarKind) {
        self.vars[var.index()].kind = kind;
    }

    /// How many variables were ever declared: the length of a table with a row for each.
    pub fn var_count(&self) -> usize {
        self.vars.len()
    }

    /// Every variable that was ever declared.
    pub fn vars(&self) -> &[Var] {
        &self.vars
    }

    /// Every node that was ever added, in use or not.
    pub fn nodes(&self) -> &[Expr] {
        &self.exprs
    }

    /// The ids of those nodes, oldest first.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = ExprId> + use<> {
        (0..self.exprs.len() as u32).map(ExprId)
    }

    /// Whether any node has one of `traits`. If none does, there is no need to search the function for them.
    pub fn has_any(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }

    pub(super) fn spans_mut(&mut self) -> impl Iterator<Item = &mut Span> {
        self.exprs.iter_mut().map(|node| &mut node.span).chain(self.vars.iter_mut().map(|var| &mut var.span))
    }

    #[inline(always)]
    pub fn add(&mut self, op: Op, args: &[ExprId], ty: Type, span: Span) -> ExprId {
        let (effects, traits) = self.summarise(op, args, ty);
        let (first_arg, arg_count) = (self.args.len() as u32, args.len() as u16);
        self.traits |= traits;
        // For two or three ids, this is quicker than a call that copies them all.
        for &arg in args {
            self.args.push(arg);
        }
        push_sparingly(&mut self.exprs, Expr { op, ty, span, effects, traits, first_arg, arg_count });
        ExprId(self.exprs.len() as u32 - 1)
    }

    #[inline(always)]
    fn summarise(&self, op: Op, args: &[ExprId], ty: Type) -> (Effects, Traits) {
        let mut effects = self.own_effects(op);
        let mut traits = match op {
            Op::Let(_) => Traits::BINDERS,
            Op::Call(_) => Traits::CALLS,
            _ if op.variable().is_some_and(|var| self[var].kind == VarKind::Mutable) => Traits::MUTABLES,
            _ => Traits::empty(),
        };
        traits.set(Traits::REFERENCES, ty.is_ref());
        for &arg in args {
            effects |= self[arg].effects;
            traits |= self[arg].traits - Traits::BARE - Traits::HEX;
        }
        let between_literals = || args[1..].iter().all(|&arg| self[arg].traits.contains(Traits::BARE));
        traits.set(Traits::BARE, matches!(op, Op::Const(_)) || op == Op::Select && between_literals());
        (effects, traits)
    }

    /// What a node does once its arguments have been evaluated.
    #[inline]
    pub fn own_effects(&self, op: Op) -> Effects {
        match op {
            Op::Load { .. } => Effects::READS | Effects::FAULTS,
            Op::New => Effects::ALLOCATES | Effects::FAULTS,
            Op::Call(callee) => self.callee_effects.get(callee.index()).copied().unwrap_or(Effects::all()),
            Op::Var(var) if self.is_shared(var) => Effects::FAULTS,
            _ => Effects::empty(),
        }
    }

    /// Whether a `var` is assigned within a loop that promises independent iterations, and declared outside it.
    #[inline]
    pub fn is_shared(&self, var: VarId) -> bool {
        !self.shared_vars.is_empty() && self.shared_vars.binary_search(&var).is_ok()
    }

    /// Records which `var`s are [shared](Arena::is_shared), and brings the nodes that read one up to date.
    pub fn set_shared_vars(&mut self, mut vars: Vec<VarId>) {
        vars.sort_unstable();
        vars.dedup();
        if vars != self.shared_vars {
            self.shared_vars = vars;
            self.refresh_effects(Traits::MUTABLES);
        }
    }

    pub fn callee_effects(&self) -> &Arc<[Effects]> {
        &self.callee_effects
    }

    /// Records what each function does, and brings the nodes that call one up to date.
    pub fn set_callee_effects(&mut self, effects: Arc<[Effects]>) {
        self.callee_effects = effects;
        self.refresh_effects(Traits::CALLS);
    }

    /// Works out again the effects of the nodes that have one of `traits`.
    fn refresh_effects(&mut self, traits: Traits) {
        // Arguments come before the nodes that use them, so one sweep is enough.
        for index in 0..self.exprs.len() {
            let node = self.exprs[index];
            if node.traits.intersects(traits) {
                self.exprs[index].effects = self.summarise(node.op, self.args(ExprId(index as u32)), node.ty).0;
            }
        }
    }

    #[inline]
    pub fn args(&self, expr: ExprId) -> &[ExprId] {
        let node = &self[expr];
        &self.args[node.first_arg as usize..][..node.arg_count.into()]
    }

    /// The node's operation and arguments, for matching on.
    #[inline]
    pub fn view(&self, expr: ExprId) -> (Op, &[ExprId]) {
        (self[expr].op, self.args(expr))
    }

    /// A node like `expr` with this operation and these arguments: `expr` itself if they are its own.
    pub fn rebuild(&mut self, expr: ExprId, op: Op, args: &[ExprId]) -> ExprId {
        if self.view(expr) == (op, args) { expr } else { self.add(op, args, self[expr].ty, self[expr].span) }
    }

    /// A new node like this one, as if it were written at another place. It has the same arguments.
    pub fn at(&mut self, expr: ExprId, span: Span) -> ExprId {
        let node = Expr { span, ..self[expr] };
        push_sparingly(&mut self.exprs, node);
        ExprId(self.exprs.len() as u32 - 1)
    }

    /// Whether the arguments after the first are evaluated only when they are needed.
    #[inline(always)]
    pub fn is_lazy(&self, expr: ExprId) -> bool {
        matches!(self[expr].op, Op::IfThenElse | Op::Binary(BinaryOp::And | BinaryOp::Or))
            && !self[self.args(expr)[0]].ty.is_vector()
    }

    /// Whether it is a literal or a name.
    pub fn is_leaf(&self, expr: ExprId) -> bool {
        matches!(self[expr].op, Op::Const(_) | Op::Var(_))
    }

    /// Whether it is a literal or a name that cannot be assigned, and so has one value wherever it is in scope.
    pub fn is_fixed_leaf(&self, expr: ExprId) -> bool {
        self.is_leaf(expr) && !self[expr].traits.contains(Traits::MUTABLES)
    }

    pub fn as_const(&self, expr: ExprId) -> Option<u64> {
        if let Op::Const(bits) = self[expr].op { Some(bits.get()) } else { None }
    }

    /// The value of an integer or `bool` literal.
    pub fn as_integer(&self, expr: ExprId) -> Option<i128> {
        let ty = self[expr].ty;
        self.as_const(expr).filter(|_| ty.is_integer() || ty.is_bool()).map(|bits| ty.scalar.integer(bits))
    }

    pub fn as_var(&self, expr: ExprId) -> Option<VarId> {
        if let Op::Var(var) = self[expr].op { Some(var) } else { None }
    }

    /// The indices and the predicate of a load.
    pub fn load_parts(&self, load: ExprId) -> (&[ExprId], Option<ExprId>) {
        match self.view(load) {
            (Op::Load { predicated: true, .. }, [indices @ .., predicate]) => (indices, Some(*predicate)),
            (_, indices) => (indices, None),
        }
    }

    pub fn constant(&mut self, ty: Type, bits: u64, span: Span) -> ExprId {
        self.add(Op::Const(Bits::new(ty.storage().canonical(bits))), &[], ty, span)
    }

    pub fn hex_constant(&mut self, ty: Type, bits: u64, span: Span) -> ExprId {
        let expr = self.constant(ty, bits, span);
        self.exprs[expr.0 as usize].traits |= Traits::HEX;
        expr
    }

    /// An integer literal, wrapped to `ty`.
    pub fn integer(&mut self, ty: Type, value: i128, span: Span) -> ExprId {
        self.constant(ty, ty.scalar.wrap(value as u64), span)
    }

    #[inline]
    pub fn read(&mut self, var: VarId, span: Span) -> ExprId {
        self.add(Op::Var(var), &[], self[var].ty, span)
    }

    pub fn binary(&mut self, op: BinaryOp, a: ExprId, b: ExprId, span: Span) -> ExprId {
        self.add(Op::Binary(op), &[a, b], op.result(self[a].ty), span)
    }

    pub fn load(&mut self, buffer: VarId, indices: &[ExprId], predicate: Option<ExprId>, span: Span) -> ExprId {
        let mut args = Exprs::from_slice(indices);
        args.extend(predicate);
        let ty = self[buffer].ty.element().with_lanes(self.widest(indices));
        self.add(Op::Load { buffer, predicated: predicate.is_some() }, &args, ty, span)
    }

    /// A `bool` that says whether the two agree in every lane. Floats agree by their bits, so 0.0 is not -0.0.
    pub fn same_bits(&mut self, a: ExprId, b: ExprId, span: Span) -> ExprId {
        let ty = self[a].ty;
        let bits = Type::of(if ty.scalar == Scalar::F32 { Scalar::U32 } else { Scalar::U64 }).with_lanes(ty.lanes);
        let [a, b] =
            [a, b].map(|side| if ty.is_float() { self.add(Op::Reinterpret, &[side], bits, span) } else { side });
        let lanes = self.binary(BinaryOp::Eq, a, b, span);
        if ty.is_vector() {
            self.add(Op::Reduce(Reduction::By(BinaryOp::And)), &[lanes], Type::BOOL, span)
        } else {
            lanes
        }
    }

    /// The opposite of a condition, without a `!` where another comparison will do.
    pub fn negated(&mut self, condition: ExprId) -> ExprId {
        let Expr { ty, span, .. } = self[condition];
        match self.view(condition) {
            (Op::Unary(UnaryOp::Not), &[inner]) => inner,
            (Op::Binary(op), &[a, b]) if let Some(opposite) = op.opposite().filter(|_| !self[a].ty.is_float()) => {
                self.binary(opposite, a, b, span)
            }
            _ => self.add(Op::Unary(UnaryOp::Not), &[condition], ty, span),
        }
    }

    /// Zero, `false` or `null`.
    pub fn zero(&mut self, ty: Type, span: Span) -> ExprId {
        self.constant(ty, 0, span)
    }

    /// `let var = value in body`.
    pub fn bind(&mut self, var: VarId, value: ExprId, body: ExprId) -> ExprId {
        self.add(Op::Let(var), &[value, body], self[body].ty, self[body].span)
    }

    /// The most lanes that any of these has.
    pub fn widest(&self, exprs: &[ExprId]) -> u16 {
        exprs.iter().map(|&expr| self[expr].ty.lanes).max().unwrap_or(1)
    }
}

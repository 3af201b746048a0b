//! Statements. A block is a flat list, and a binder's scope is the rest of it.

use smallvec::SmallVec;

use super::note::detach_from_braces;
use super::walk::deeper;
use super::{Arena, Effects, ExprId, Exprs, Form, Incoming, Note, StmtId, Text, VarId, VarKind};
use crate::diagnostic::Span;
use crate::graph::BlockId;

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    /// It means something only while the function is as it was when it was analysed: see [`super::ids`].
    pub id: StmtId,
    pub kind: StmtKind,
    /// For a statement with blocks, only its header.
    pub span: Span,
    /// The comment at the end of its first line.
    pub comment: Option<Text>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    /// `let` or `var`, as the variable's kind says.
    Let {
        var: VarId,
        value: ExprId,
    },
    Assign {
        var: VarId,
        value: ExprId,
    },
    Store(Store),
    Allocate(Allocate),
    Free(VarId),
    For(Loop),
    While {
        condition: ExprId,
        body: Block,
    },
    /// `if`, its `else if`s, and the `else`.
    If {
        arms: Vec<Arm>,
        otherwise: Block,
    },
    Block {
        annotation: Option<Box<Annotation>>,
        body: Block,
    },
    Break,
    Continue,
    Return(Option<ExprId>),
    Assert {
        condition: ExprId,
        message: Text,
    },
    Print(Vec<Printed>),
    /// A call for its effects. The expression is always an [`Op::Call`](super::Op::Call).
    Call(ExprId),
    Note(Note),

    // The rest belong to block form, which in turn has no `for`, `while`, `if`, braces, `break` or `continue`.
    Phi {
        var: VarId,
        incoming: Vec<Incoming>,
    },
    Goto(BlockId),
    Branch {
        condition: ExprId,
        then: BlockId,
        otherwise: BlockId,
    },
    /// Ends the buffer of an `allocate`, if it is still live.
    Release(VarId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Store {
    pub predicate: Option<ExprId>,
    pub buffer: VarId,
    pub indices: Exprs,
    pub value: ExprId,
    /// Where `buffer[indices]` is written.
    pub target: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Allocate {
    pub buffer: VarId,
    pub extents: Exprs,
    pub memory: Option<Memory>,
    pub condition: Option<ExprId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Heap,
    Stack,
    Register,
    GpuShared,
}

impl Memory {
    pub const ALL: [Memory; 4] = [Memory::Heap, Memory::Stack, Memory::Register, Memory::GpuShared];

    pub fn name(self) -> &'static str {
        ["Heap", "Stack", "Register", "GPUShared"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub kind: LoopKind,
    pub device: Option<Text>,
    pub var: VarId,
    pub min: ExprId,
    pub extent: ExprId,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    Serial,
    Parallel,
    Vectorized,
    Unrolled,
    GpuBlock,
    GpuThread,
    GpuLane,
}

impl LoopKind {
    /// Whether the loop promises that its iterations are independent.
    pub fn is_independent(self) -> bool {
        !matches!(self, LoopKind::Serial | LoopKind::Unrolled)
    }

    pub fn keyword(self) -> &'static str {
        ["for", "parallel", "vectorized", "unrolled", "gpu_block", "gpu_thread", "gpu_lane"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Arm {
    pub condition: ExprId,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Annotation {
    Produce(Text),
    Consume(Text),
    Attr { target: VarId, key: Text, value: Printed },
}

/// A string or a value, where either may stand.
#[derive(Clone, Debug, PartialEq)]
pub enum Printed {
    Text(Text),
    Value(ExprId),
}

/// The shared body of [`Stmt::operands`] and [`Stmt::map_operands`], for `&` and `&mut`.
macro_rules! visit_operands {
    ($kind:expr, $visit:expr) => {{
        let mut visit = $visit;
        match $kind {
            StmtKind::Let { value, .. } | StmtKind::Assign { value, .. } | StmtKind::Call(value) => visit(value),
            StmtKind::While { condition, .. } | StmtKind::Assert { condition, .. } => visit(condition),
            StmtKind::Branch { condition, .. } => visit(condition),
            StmtKind::Phi { incoming, .. } => incoming.into_iter().for_each(|Incoming { value, .. }| visit(value)),
            StmtKind::Goto(_) | StmtKind::Release(_) => {}
            StmtKind::Store(Store { predicate, indices, value, .. }) => {
                predicate.into_iter().chain(indices).chain([value]).for_each(visit)
            }
            StmtKind::Allocate(Allocate { extents, condition, .. }) => {
                extents.into_iter().chain(condition).for_each(visit)
            }
            StmtKind::For(Loop { min, extent, .. }) => [min, extent].into_iter().for_each(visit),
            StmtKind::If { arms, .. } => arms.into_iter().for_each(|Arm { condition, .. }| visit(condition)),
            StmtKind::Return(value) => value.into_iter().for_each(visit),
            StmtKind::Print(items) => items
                .into_iter()
                .filter_map(|item| if let Printed::Value(value) = item { Some(value) } else { None })
                .for_each(visit),
            StmtKind::Free(_) | StmtKind::Block { .. } | StmtKind::Break | StmtKind::Continue | StmtKind::Note(_) => {}
        }
    }};
}

/// The shared body of [`Stmt::blocks`] and [`Stmt::blocks_mut`].
macro_rules! blocks_of {
    ($kind:expr) => {{
        let mut blocks = SmallVec::new();
        match $kind {
            StmtKind::For(Loop { body, .. }) | StmtKind::While { body, .. } | StmtKind::Block { body, .. } => {
                blocks.push(body)
            }
            StmtKind::If { arms, otherwise } => {
                blocks.extend(arms.into_iter().map(|Arm { body, .. }| body).chain([otherwise]))
            }
            _ => {}
        }
        blocks
    }};
}

impl Stmt {
    pub fn new(kind: StmtKind, span: Span) -> Stmt {
        Stmt { id: StmtId::default(), kind, span, comment: None }
    }

    /// `let var = value`, at the value's place.
    pub fn define(ir: &Arena, var: VarId, value: ExprId) -> Stmt {
        Stmt::new(StmtKind::Let { var, value }, ir[value].span)
    }

    pub fn assign(var: VarId, value: ExprId, span: Span) -> Stmt {
        Stmt::new(StmtKind::Assign { var, value }, span)
    }

    /// `if (condition) { body } else { otherwise }`.
    pub fn guarded(condition: ExprId, body: Block, otherwise: Block, span: Span) -> Stmt {
        Stmt::new(StmtKind::If { arms: vec![Arm { condition, body }], otherwise }, span)
    }

    pub fn is_note(&self) -> bool {
        matches!(self.kind, StmtKind::Note(_))
    }

    pub fn is_loop(&self) -> bool {
        matches!(self.kind, StmtKind::For(_) | StmtKind::While { .. })
    }

    /// Whether it is a loop whose iterations may run at once, or on another device.
    pub fn is_concurrent(&self) -> bool {
        matches!(&self.kind, StmtKind::For(header) if header.device.is_some() || header.kind.is_independent())
    }

    /// The name and the value of a `let`. A `var` has none, since its value does not last.
    pub fn as_let(&self, ir: &Arena) -> Option<(VarId, ExprId)> {
        match self.kind {
            StmtKind::Let { var, value } if ir[var].kind == VarKind::Let => Some((var, value)),
            _ => None,
        }
    }

    /// What evaluating its operands may do.
    pub fn effects(&self, ir: &Arena) -> Effects {
        self.operands().iter().fold(Effects::empty(), |all, &operand| all | ir[operand].effects)
    }

    /// The operands that [`Stmt::map_operands`] replaces: for a call statement, the call's arguments.
    pub fn replaceable_operands(&self, ir: &Arena) -> Exprs {
        if let StmtKind::Call(call) = self.kind { Exprs::from_slice(ir.args(call)) } else { self.operands() }
    }

    /// Its own expressions, not those of its blocks, in the order of evaluation.
    pub fn operands(&self) -> Exprs {
        let mut operands = Exprs::new();
        visit_operands!(&self.kind, |operand: &ExprId| operands.push(*operand));
        operands
    }

    /// Replaces each operand. A call statement must stay a call, so there the operands are its arguments.
    pub fn map_operands(&mut self, ir: &mut Arena, mut replace: impl FnMut(&mut Arena, ExprId) -> ExprId) {
        if let StmtKind::Call(call) = &mut self.kind {
            *call = ir.map_args(*call, replace);
            return;
        }
        visit_operands!(&mut self.kind, |operand: &mut ExprId| *operand = replace(ir, *operand));
    }

    /// The form of function that it belongs to, unless it may stand in either.
    pub fn form(&self) -> Option<Form> {
        use StmtKind::*;
        match self.kind {
            For(_) | While { .. } | If { .. } | Block { .. } | Break | Continue => Some(Form::Structured),
            Phi { .. } | Goto(_) | Branch { .. } | Release(_) => Some(Form::Blocks),
            _ => None,
        }
    }

    pub fn has_blocks(&self) -> bool {
        self.is_loop() || matches!(self.kind, StmtKind::If { .. } | StmtKind::Block { .. })
    }

    #[inline]
    pub fn blocks(&self) -> SmallVec<[&Block; 2]> {
        blocks_of!(&self.kind)
    }

    #[inline]
    pub fn blocks_mut(&mut self) -> SmallVec<[&mut Block; 2]> {
        blocks_of!(&mut self.kind)
    }

    /// The variable or buffer that it brings into scope: for a loop, in its body; otherwise, after itself.
    pub fn binder(&self) -> Option<VarId> {
        match &self.kind {
            StmtKind::Let { var, .. } | StmtKind::Phi { var, .. } | StmtKind::For(Loop { var, .. }) => Some(*var),
            StmtKind::Allocate(allocate) => Some(allocate.buffer),
            _ => None,
        }
    }

    /// The name that it gives a value: its binder, or the `var` that it assigns.
    pub fn defined(&self) -> Option<VarId> {
        if let StmtKind::Assign { var, .. } = self.kind { Some(var) } else { self.binder() }
    }

    /// The name and the value of a `let`, a `var` or an assignment.
    pub fn as_definition(&self) -> Option<(VarId, ExprId)> {
        match self.kind {
            StmtKind::Let { var, value } | StmtKind::Assign { var, value } => Some((var, value)),
            _ => None,
        }
    }

    /// The buffer that it stores to, frees or releases.
    pub fn written_buffer(&self) -> Option<VarId> {
        match self.kind {
            StmtKind::Store(Store { buffer, .. }) | StmtKind::Free(buffer) | StmtKind::Release(buffer) => Some(buffer),
            _ => None,
        }
    }

    /// The name that it uses outside its expressions: what it assigns, stores to, frees or annotates.
    pub fn target(&self) -> Option<VarId> {
        match &self.kind {
            StmtKind::Assign { var, .. } | StmtKind::Store(Store { buffer: var, .. }) => Some(*var),
            StmtKind::Free(var) | StmtKind::Release(var) => Some(*var),
            StmtKind::Block { annotation: Some(annotation), .. } => match **annotation {
                Annotation::Attr { target, .. } => Some(target),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn target_mut(&mut self) -> Option<&mut VarId> {
        match &mut self.kind {
            StmtKind::Assign { var, .. } | StmtKind::Store(Store { buffer: var, .. }) => Some(var),
            StmtKind::Free(var) | StmtKind::Release(var) => Some(var),
            StmtKind::Block { annotation: Some(annotation), .. } => match &mut **annotation {
                Annotation::Attr { target, .. } => Some(target),
                _ => None,
            },
            _ => None,
        }
    }

    /// Puts `body` in the statement's place: in braces only if it allocates, since its buffers must end with it.
    pub fn replace_with(self, mut body: Block, out: &mut Block) {
        if body.iter().any(|stmt| matches!(stmt.kind, StmtKind::Allocate(_))) {
            return out.push(Stmt { kind: StmtKind::Block { annotation: None, body }, ..self });
        }
        self.discard(out);
        detach_from_braces(&mut body);
        out.append(&mut body);
    }

    /// Drops the statement, but not its comments, which take its place in `out`.
    pub fn discard(mut self, out: &mut Block) {
        match &self.kind {
            StmtKind::Note(note) if !note.is_empty() => {
                out.push(Stmt::new(StmtKind::Note(note.text.clone().into()), self.span))
            }
            _ => {
                out.extend(self.comment.take().map(Stmt::note));
                for inner in self.blocks_mut() {
                    deeper(|| inner.drain(..).for_each(|stmt| stmt.discard(out)));
                }
            }
        }
    }
}

//! The instructions of the register machine, and the tables that go with them.
//!
//! A register holds one lane, as [`Scalar::wrap`] leaves it, and a vector takes consecutive registers. A named buffer
//! takes one for the reference and then one for each extent, so its shape outlives a `free`.

use std::ops::Range;

use smallvec::SmallVec;

use crate::diagnostic::Span;
use crate::engine::{OnRace, Part, Profiling};
use crate::ir::builtin::Signature;
use crate::ir::{
    BinaryOp, Builtin, FuncId, Function, LoopKind, Memory, Op, Program, Reduction, Scalar, Type, UnaryOp, VarId,
};

/// A register, counted from the start of the current frame.
pub type Reg = u32;
/// The position of an instruction.
pub type Pc = u32;

/// What the dispatch loop does by itself. Arithmetic that names no type is on int32.
#[derive(Clone, Copy, Debug)]
#[rustfmt::skip]
pub enum Instr {
    /// Only carries a cost.
    Nop,
    Const { dst: Reg, value: u64 },
    Move { dst: Reg, src: Reg },

    Add { dst: Reg, a: Reg, b: Reg },
    Sub { dst: Reg, a: Reg, b: Reg },
    Mul { dst: Reg, a: Reg, b: Reg },
    /// `a*b + c`
    MulAdd { dst: Reg, a: Reg, b: Reg, c: Reg },
    AddConst { dst: Reg, a: Reg, b: u64 },
    MulConst { dst: Reg, a: Reg, b: u64 },
    Int { op: BinaryOp, dst: Reg, a: Reg, b: Reg },
    IntConst { op: BinaryOp, dst: Reg, a: Reg, b: u64 },
    AddF32 { dst: Reg, a: Reg, b: Reg },
    MulF32 { dst: Reg, a: Reg, b: Reg },
    AddF64 { dst: Reg, a: Reg, b: Reg },
    MulF64 { dst: Reg, a: Reg, b: Reg },
    Binary { op: BinaryOp, ty: Scalar, dst: Reg, a: Reg, b: Reg },
    BinaryConst { op: BinaryOp, ty: Scalar, dst: Reg, a: Reg, b: u64 },
    Unary { op: UnaryOp, ty: Scalar, dst: Reg, a: Reg },
    Convert { from: Scalar, to: Scalar, dst: Reg, a: Reg },
    Select { dst: Reg, condition: Reg, a: Reg, b: Reg },
    /// The operands are consecutive from `args`.
    Builtin { builtin: Builtin, signature: Signature, dst: Reg, args: Reg },

    // Each of these has an `Access` too, which takes over when it would fault.
    LoadByte { dst: Reg, buffer: Reg, index: Reg },
    LoadInt { dst: Reg, buffer: Reg, index: Reg },
    Load { ty: Scalar, dst: Reg, buffer: Reg, index: Reg },
    Load2d { ty: Scalar, dst: Reg, buffer: Reg, x: Reg, y: Reg },
    StoreByte { src: Reg, buffer: Reg, index: Reg },
    StoreInt { src: Reg, buffer: Reg, index: Reg },
    Store { ty: Scalar, src: Reg, buffer: Reg, index: Reg },
    Store2d { ty: Scalar, src: Reg, buffer: Reg, x: Reg, y: Reg },

    // Comparisons are of int64. The code is laid out so that each backward jump is exactly one iteration.
    Jump { to: Pc },
    JumpEq { a: Reg, b: Reg, to: Pc },
    JumpNe { a: Reg, b: Reg, to: Pc },
    JumpLt { a: Reg, b: Reg, to: Pc },
    JumpLe { a: Reg, b: Reg, to: Pc },
    JumpEqConst { a: Reg, b: u64, to: Pc },
    JumpNeConst { a: Reg, b: u64, to: Pc },
    JumpLtConst { a: Reg, b: u64, to: Pc },
    JumpLeConst { a: Reg, b: u64, to: Pc },
    JumpGtConst { a: Reg, b: u64, to: Pc },
    JumpGeConst { a: Reg, b: u64, to: Pc },
    /// Turns the minimum in `var` and the extent in `last` into the value before the first and the last value, and
    /// jumps to the loop's `ForNext`.
    ForStart { var: Reg, last: Reg, to: Pc },
    /// Unless `var` has reached `last`, steps it and jumps to the body.
    ForNext { var: Reg, last: Reg, to: Pc },

    /// The callee's frame starts at `window`, where the arguments already are and where the result will be.
    Call { window: Reg, frame_size: u32, to: Pc },
    Return { src: Reg },
    /// Goes on if the condition holds.
    Assert { condition: Reg, message: u32 },
    Vector { op: VectorOp, lanes: u16, dst: Reg },
    /// `sources` is a position in [`Bytecode::shuffles`].
    Shuffle { sources: u32, dst: Reg },
    Service(Service),
}

/// An operation that fills several registers.
#[derive(Clone, Copy, Debug)]
#[rustfmt::skip]
pub enum VectorOp {
    Move { src: Reg },
    Broadcast { src: Reg },
    Ramp { ty: Scalar, base: Reg, stride: Reg },
    Unary { op: UnaryOp, ty: Scalar, a: Reg },
    Binary { op: BinaryOp, ty: Scalar, a: Reg, b: Reg },
    Convert { from: Scalar, to: Scalar, a: Reg },
    Reinterpret { from: Type, to: Scalar, a: Reg },
    Select { per_lane: bool, condition: Reg, a: Reg, b: Reg },
    /// The operands are consecutive from `args`.
    Builtin { builtin: Builtin, signature: Signature, args: Reg },
    NestedRamp { ty: Scalar, width: u16, base: Reg, stride: Reg },
    /// Each lane comes from `run` lanes of `a`.
    Reduce { reduction: Reduction, ty: Scalar, run: u16, a: Reg },
}

/// What the dispatch loop leaves to the rest of the machine, because it is slow anyway or may fault.
#[derive(Clone, Copy, Debug)]
#[rustfmt::skip]
pub enum Service {
    /// The load or store in the site's [`Access`].
    Access,
    New { element: Scalar, dst: Reg, extent: Reg },
    /// The extents follow `buffer`.
    Allocate { element: Scalar, memory: Memory, rank: u16, buffer: Reg, condition: Option<Reg> },
    Free { buffer: Reg },
    /// Ends the blocks of the latest `count` allocates.
    Release { count: u32 },
    /// Takes the latest allocate out of that count: in block form, no block of statements ends it.
    Detach,
    /// Ends a buffer, unless it has ended already or the register is null.
    End { buffer: Reg },
    CheckShape { dimension: u16, actual: Reg, expected: Reg },
    Print { line: u32 },
    /// A `print` of a reference, which ends the run: see [`super::inspect`]. The extents follow `buffer`.
    Inspect { element: Type, rank: u16, buffer: Reg },
    Mark(Marker),
    /// The start of a `produce` block. `part` is a position in [`Bytecode::parts`].
    Produce { part: u32 },
    /// Follows the origins of values through the next instruction.
    Trace,
}

/// What the race detector is told besides the accesses. It concerns only loops that promise independence.
#[derive(Clone, Copy, Debug)]
#[rustfmt::skip]
pub enum Marker {
    /// `position` is one in [`Bytecode::loops`].
    EnterLoop { position: u32 },
    BeginIteration { var: Reg },
    LeaveLoops { count: u32 },
    /// A use of a `var` that was declared outside the innermost `loops`.
    Variable { home: Reg, loops: u32, is_write: bool },
}

impl Instr {
    /// Where a jump or call leads.
    pub fn target_mut(&mut self) -> Option<&mut Pc> {
        use Instr::*;
        match self {
            Jump { to } | ForStart { to, .. } | ForNext { to, .. } | Call { to, .. } => Some(to),
            JumpEq { to, .. } | JumpNe { to, .. } | JumpLt { to, .. } | JumpLe { to, .. } => Some(to),
            JumpEqConst { to, .. } | JumpNeConst { to, .. } | JumpLtConst { to, .. } => Some(to),
            JumpLeConst { to, .. } | JumpGtConst { to, .. } | JumpGeConst { to, .. } => Some(to),
            _ => None,
        }
    }

    pub fn target(mut self) -> Option<Pc> {
        self.target_mut().copied()
    }
}

/// A vector, or a scalar that stands for every lane.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub first: Reg,
    pub is_vector: bool,
}

impl Operand {
    pub fn lane(self, registers: &[u64], lane: usize) -> u64 {
        registers[self.first as usize + if self.is_vector { lane } else { 0 }]
    }
}

/// A load or store in its most general form.
#[derive(Clone, Debug)]
pub struct Access {
    pub is_store: bool,
    pub element: Scalar,
    pub lanes: u16,
    /// Where the value comes from or goes.
    pub value: Reg,
    pub buffer: Reg,
    /// How many extents follow `buffer`. A `ref` has none.
    pub rank: u16,
    pub indices: SmallVec<[Operand; 2]>,
    pub predicate: Option<Operand>,
}

/// What one execution of an instruction adds to the counters of these names.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub ops: u32,
    pub instructions: u32,
    pub branches: u16,
    pub multiplies: u16,
}

impl Cost {
    pub const FREE: Cost = Cost { ops: 0, instructions: 0, branches: 0, multiplies: 0 };
    pub const OP: Cost = Cost { ops: 1, ..Cost::FREE };
    pub const MULTIPLY: Cost = Cost { multiplies: 1, ..Cost::OP };
    pub const BRANCH: Cost = Cost { branches: 1, ..Cost::FREE };

    /// That of one operation.
    pub fn of(op: Op) -> Cost {
        if matches!(op, Op::Binary(BinaryOp::Mul | BinaryOp::Div | BinaryOp::Mod)) { Cost::MULTIPLY } else { Cost::OP }
    }

    pub fn plus_op(self) -> Cost {
        Cost { ops: self.ops + 1, ..self }
    }
}

/// What counters and diagnostics need to know of an instruction. It is kept apart so that the code stays dense.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub span: Span,
    pub cost: Cost,
    /// The buffer or reference that it names.
    pub subject: Option<VarId>,
    /// A position in [`Bytecode::accesses`].
    pub access: Option<u32>,
    /// A position in [`Bytecode::loops`].
    pub innermost_loop: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct LoopVariable {
    pub var: VarId,
    pub home: Reg,
    pub outer: Option<u32>,
    pub kind: LoopKind,
    /// The loop's header, and its first instruction.
    pub span: Span,
    pub start: Pc,
}

#[derive(Clone, Copy, Debug)]
pub enum PrintItem<'p> {
    Text(&'p str),
    Value(Type, Reg),
}

/// The code of one function.
#[derive(Clone, Copy, Debug)]
pub struct Routine {
    pub start: Pc,
    /// In registers. `u32::MAX` stands for more than can be addressed.
    pub frame_size: u32,
}

pub struct Bytecode<'p> {
    pub program: &'p Program,
    /// `None` unless it was compiled to look for races, and has a loop that could have one.
    pub on_race: Option<OnRace>,
    pub profiling: Option<Profiling>,
    /// With `profiling`: the parts, and for each instruction the position of its own.
    pub parts: Vec<Part>,
    pub part_of: Vec<u32>,
    pub instrs: Vec<Instr>,
    /// One for each instruction.
    pub sites: Vec<Site>,
    /// One for each function, in the program's order.
    pub routines: Vec<Routine>,
    pub accesses: Vec<Access>,
    /// For each shuffle, the register that each lane comes from.
    pub shuffles: Vec<Vec<Reg>>,
    pub loops: Vec<LoopVariable>,
    pub print_lines: Vec<Vec<PrintItem<'p>>>,
    pub assert_messages: Vec<&'p str>,
    /// The first instruction of each statement and `else if`, in the order of the text. Comments are left out.
    pub statements: Vec<Option<Pc>>,
}

impl<'p> Bytecode<'p> {
    pub fn id_at(&self, pc: usize) -> FuncId {
        FuncId(self.routines.partition_point(|routine| routine.start as usize <= pc) as u32 - 1)
    }

    pub fn function_at(&self, pc: usize) -> &'p Function {
        &self.program[self.id_at(pc)]
    }

    /// The positions of a function's instructions.
    pub fn range_of(&self, function: FuncId) -> Range<usize> {
        let next = self.routines.get(function.index() + 1);
        self.routines[function.index()].start as usize..next.map_or(self.instrs.len(), |next| next.start as usize)
    }

    pub fn access_at(&self, pc: usize) -> Option<&Access> {
        self.sites[pc].access.map(|access| &self.accesses[access as usize])
    }
}

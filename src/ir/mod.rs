//! The typed intermediate representation that every pass reads and writes.

pub mod arith;
pub mod blocks;
pub mod builtin;
pub mod copy;
pub mod equal;
pub mod eval;
mod expr;
mod guess;
mod ids;
pub mod intrinsic;
mod lanes;
pub mod names;
mod note;
mod operator;
pub mod patch;
pub mod print;
mod program;
mod spans;
mod stmt;
mod types;
pub mod verify;
pub mod walk;

pub use blocks::{BasicBlock, Blocks, Incoming};
pub use builtin::Builtin;
pub use expr::{Arena, Bits, Effects, Expr, ExprId, Exprs, Op, Text, Traits, Var, VarId, VarKind};
pub use guess::Guess;
pub use ids::{Id, PerExpr, PerStmt, PerVar, Site, StmtId, Table};
pub use lanes::{Reduction, Shuffle, Source};
pub use note::{Brace, Note};
pub use operator::{BinaryOp, Class, Precedence, UnaryOp};
pub use program::{Body, Extent, Form, FuncId, Function, Param, Program};
pub use stmt::{Allocate, Annotation, Arm, Block, Loop, LoopKind, Memory, Printed, Stmt, StmtKind, Store};
pub use types::{Scalar, Type, read_integer};

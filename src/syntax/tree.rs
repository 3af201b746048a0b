//! The syntax tree. Names and literals are just spans of the source.

use std::convert::Infallible;
use std::ops::Index;

use super::remains::Remains;
use super::token::{Literal, Token};
use crate::diagnostic::Span;
use crate::ir::{BinaryOp, LoopKind, Type, UnaryOp};

pub type ParseError = lalrpop_util::ParseError<u32, Token, Infallible>;

#[derive(Debug, Default)]
pub struct Tree {
    pub statements: Vec<Stmt>,
    pub comments: Vec<Span>,
    pub(super) exprs: Vec<Expr>,
    pub(super) lists: Vec<ExprId>,
    pub bindings: Vec<Binding>,
    /// The text of the broken statements, without their blocks.
    pub skipped: Vec<Span>,
}

#[derive(Clone, Copy, Debug)]
pub struct ExprId(pub(super) u32);

#[derive(Clone, Copy, Debug)]
pub struct List {
    pub(super) start: u32,
    pub(super) len: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    Literal(Literal),
    /// A number with its minus sign.
    Negative(ExprId),
    Name,
    Parens(ExprId),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    /// `(T)e`
    Stated(Type, ExprId),
    Convert(Type, ExprId),
    Reinterpret(Type, ExprId),
    New(Type, ExprId),
    /// The buffer, then the indices.
    Index(List),
    /// The function's name, then the arguments.
    Call(List),
    /// `phi(label: value, ...)`: the word before the bracket, then each label, as a name, and its value.
    Phi(List),
    /// `(load if predicate)`
    Predicated(ExprId, ExprId),
    /// An index into [`Tree::bindings`], and the body.
    Let(u32, ExprId),
}

#[derive(Clone, Copy, Debug)]
pub struct TypeName {
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub name: Span,
    pub ty: Option<TypeName>,
    pub value: ExprId,
}

#[derive(Debug)]
pub struct Block {
    pub statements: Vec<Stmt>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StmtKind {
    Let {
        binding: Binding,
        mutable: bool,
    },
    Assign {
        predicate: Option<ExprId>,
        target: ExprId,
        value: ExprId,
    },
    Allocate {
        name: Span,
        element: TypeName,
        extents: Vec<ExprId>,
        memory: Option<Span>,
        condition: Option<ExprId>,
    },
    Free(ExprId),
    For {
        kind: LoopKind,
        device: Option<Span>,
        var: Span,
        min: ExprId,
        extent: ExprId,
        body: Block,
    },
    While {
        condition: ExprId,
        body: Block,
    },
    If {
        arms: Vec<(ExprId, Block)>,
        otherwise: Option<Block>,
    },
    Block(Option<Annotation>, Block),
    Break,
    Continue,
    Return(Option<ExprId>),
    /// The statement's span is the word before the colon.
    Label,
    Goto(Span),
    Branch {
        condition: ExprId,
        then: Span,
        otherwise: Option<Span>,
    },
    Release(ExprId),
    Func(Box<Func>),
    /// In a file this must be a call, `print` or `assert`. The REPL shows the value of any other.
    Expr(ExprId),
    /// What the parser skipped after an error.
    Broken(Box<Remains>),
}

#[derive(Clone, Copy, Debug)]
pub enum Annotation {
    Produce(Span),
    Consume(Span),
    Attr { target: Span, key: ExprId, value: ExprId },
}

#[derive(Debug)]
pub struct Func {
    pub name: Span,
    pub params: Vec<Param>,
    pub returns: Option<TypeName>,
    pub body: Block,
}

#[derive(Debug)]
pub struct Param {
    pub name: Span,
    pub is_out: bool,
    pub ty: TypeName,
    pub shape: Option<Vec<ExprId>>,
    pub default: Option<ExprId>,
}

impl Index<ExprId> for Tree {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0 as usize]
    }
}

impl Tree {
    /// The head of an index or a call, and what follows it in brackets.
    pub fn split(&self, list: List) -> (ExprId, &[ExprId]) {
        let items = &self.lists[list.start as usize..][..list.len as usize];
        (items[0], &items[1..])
    }

    /// Every expression, each after those within it.
    pub fn expressions(&self) -> &[Expr] {
        &self.exprs
    }

    pub fn without_parens(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Parens(inner) = self[expr].kind {
            expr = inner;
        }
        expr
    }
}

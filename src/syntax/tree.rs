//! The syntax tree. Names and literals are just spans of the source.

use std::cell::Cell;
use std::convert::Infallible;
use std::ops::Index;

use super::token::{Literal, Token};
use crate::diagnostic::Span;
use crate::ir::{BinaryOp, LoopKind, Type, UnaryOp};

pub type ParseError = lalrpop_util::ParseError<u32, Token, Infallible>;

#[derive(Debug, Default)]
pub struct Tree {
    pub statements: Vec<Stmt>,
    pub comments: Vec<Span>,
    exprs: Vec<Expr>,
    lists: Vec<ExprId>,
    pub bindings: Vec<Binding>,
}

#[derive(Clone, Copy, Debug)]
pub struct ExprId(u32);

#[derive(Clone, Copy, Debug)]
pub struct List {
    start: u32,
    len: u32,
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
    Func(Box<Func>),
    /// In a file this must be a call, `print` or `assert`. The REPL shows the value of any other.
    Expr(ExprId),
    /// What the parser skipped after an error.
    Broken,
}

#[derive(Debug)]
pub enum Annotation {
    Produce(Span),
    Consume(Span),
    Attr { target: Span, key: ExprId, value: ExprId },
}

#[derive(Debug)]
pub struct Func {
    pub name: Span,
    #[expect(clippy::vec_box, reason = "every slot of the parser's stack is as large as its largest value")]
    pub params: Vec<Box<Param>>,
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

/// What the grammar's actions build the tree with.
pub struct Builder<'a> {
    pub tree: Tree,
    pub errors: Vec<ParseError>,
    /// Shared with the token source, which dries up after too many.
    error_count: &'a Cell<usize>,
}

impl<'a> Builder<'a> {
    pub fn new(error_count: &'a Cell<usize>) -> Self {
        Builder { tree: Tree::default(), errors: vec![], error_count }
    }

    pub fn report(&mut self, error: ParseError) {
        self.errors.push(error);
        self.error_count.set(self.errors.len());
    }

    #[inline]
    pub fn add(&mut self, kind: ExprKind, start: u32, end: u32) -> ExprId {
        self.tree.exprs.push(Expr { kind, span: Span::new(start, end) });
        ExprId(self.tree.exprs.len() as u32 - 1)
    }

    fn list(&mut self, head: ExprId, rest: &[ExprId]) -> List {
        let start = self.tree.lists.len() as u32;
        self.tree.lists.push(head);
        self.tree.lists.extend(rest);
        List { start, len: rest.len() as u32 + 1 }
    }

    pub fn index(&mut self, base: ExprId, indices: &[ExprId], start: u32, end: u32) -> ExprId {
        let list = self.list(base, indices);
        self.add(ExprKind::Index(list), start, end)
    }

    pub fn call(&mut self, name: Span, args: &[ExprId], end: u32) -> ExprId {
        let head = self.add(ExprKind::Name, name.start, name.end);
        let list = self.list(head, args);
        self.add(ExprKind::Call(list), name.start, end)
    }

    pub fn let_in(&mut self, binding: Binding, body: ExprId, start: u32, end: u32) -> ExprId {
        self.tree.bindings.push(binding);
        self.add(ExprKind::Let(self.tree.bindings.len() as u32 - 1, body), start, end)
    }

    pub fn negate(&mut self, operand: ExprId, start: u32, end: u32) -> ExprId {
        let kind = match self.tree[operand].kind {
            ExprKind::Literal(Literal::Integer | Literal::Float | Literal::Float32) => ExprKind::Negative(operand),
            _ => ExprKind::Unary(UnaryOp::Neg, operand),
        };
        self.add(kind, start, end)
    }

    pub fn reference(&self, element: TypeName, span: Span) -> TypeName {
        TypeName { ty: element.ty.reference(), span }
    }

    /// `chain op operand`. The new operator takes the chain's last operand from any operator that binds more loosely.
    pub fn append(&mut self, chain: ExprId, op: BinaryOp, operand: ExprId) -> ExprId {
        let span = self.tree[chain].span.to(self.tree[operand].span);
        match self.tree[chain].kind {
            ExprKind::Binary(looser, left, right) if looser.precedence() < op.precedence() => {
                let kind = ExprKind::Binary(looser, left, self.append(right, op, operand));
                self.tree.exprs[chain.0 as usize] = Expr { kind, span };
                chain
            }
            _ => self.add(ExprKind::Binary(op, chain, operand), span.start, span.end),
        }
    }
}

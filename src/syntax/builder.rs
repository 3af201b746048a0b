//! What the grammar's actions build the tree with.
//!
//! Parts that own memory wait on stacks here until the rule around them takes them. The parser's own stack then holds
//! plain values, which it moves much faster.

use std::cell::Cell;

use super::remains::Remains;
use super::token::{Literal, spelled_type};
use super::tree::*;
use crate::diagnostic::{Code, Diagnostic, Source, Span, words};
use crate::ir::{BinaryOp, Scalar, UnaryOp};
use crate::limits;
use crate::memory::push_sparingly;

/// How many parts a rule has left on one of the stacks.
pub type Count = u32;

/// The weight of a blank line, of a comment, and of a statement that defines a name or has a block.
const BLANK_LINE: usize = 2;
const COMMENT: usize = 3;
const DEFINITION: usize = 8;

pub struct Builder<'a> {
    source: &'a Source,
    /// Its statements are the stack of statements.
    tree: Tree,
    errors: Vec<ParseError>,
    /// Shared with the token source, which dries up after too many, or when the program is too large.
    error_count: &'a Cell<usize>,
    blocks: Vec<Block>,
    items: Vec<ExprId>,
    bindings: Vec<Binding>,
    params: Vec<Param>,
    /// What all but the expressions add to the program's size.
    weight: usize,
    too_large_at: Option<Span>,
}

/// The memory that a statement takes here and in the IR, in expression nodes.
fn weight(kind: &StmtKind) -> usize {
    match kind {
        StmtKind::Func(func) => 24 + DEFINITION * func.params.len(),
        StmtKind::If { arms, .. } => DEFINITION * arms.len(),
        StmtKind::Let { .. } | StmtKind::Allocate { .. } | StmtKind::Label => DEFINITION,
        StmtKind::For { .. } | StmtKind::While { .. } | StmtKind::Block(..) => DEFINITION,
        _ => 2,
    }
}

fn last<T>(stack: &mut Vec<T>, count: Count) -> impl Iterator<Item = T> {
    stack.drain(stack.len() - count as usize..)
}

impl<'a> Builder<'a> {
    pub fn new(source: &'a Source, error_count: &'a Cell<usize>) -> Self {
        let (tree, errors, blocks, items, bindings, params) = Default::default();
        Builder { source, tree, errors, error_count, blocks, items, bindings, params, weight: 0, too_large_at: None }
    }

    /// The tree and the syntax errors, unless the program is past the limit.
    pub fn finish(mut self, comments: Vec<Span>) -> Result<(Tree, Vec<ParseError>), Diagnostic> {
        comments.iter().for_each(|&comment| self.weigh(COMMENT, comment));
        if let Some(span) = self.too_large_at {
            let limit = words::grouped(limits::PROGRAM_SIZE as u64);
            let error =
                Diagnostic::error(Code::Limit, format!("the program is larger than the limit of {limit} nodes"));
            return Err(error.label(span, "too large from here on"));
        }
        // Spare room in a large tree may be the room that the IR needs.
        self.tree.exprs.shrink_to_fit();
        self.tree.statements.shrink_to_fit();
        Ok((Tree { comments, ..self.tree }, self.errors))
    }

    fn weigh(&mut self, weight: usize, span: Span) {
        self.weight += weight;
        if self.weight + self.tree.exprs.len() + self.tree.lists.len() / 2 > limits::PROGRAM_SIZE {
            self.too_large_at.get_or_insert(span);
            self.error_count.set(usize::MAX);
        }
    }

    pub fn report(&mut self, error: ParseError) {
        self.errors.push(error);
        self.error_count.set(self.errors.len());
    }

    pub fn statement(&mut self, kind: StmtKind) {
        push_sparingly(&mut self.tree.statements, Stmt { kind, span: Span::NONE });
    }

    /// A statement that did not parse. Its finished parts leave the stacks, lest they be taken for another's.
    pub fn broken(&mut self, start: u32, end: u32) {
        let span = self.clamped(Span::new(start, end));
        while self.items.pop_if(|item| self.tree[*item].span.start >= span.start).is_some() {}
        while self.bindings.pop_if(|binding| binding.name.start >= span.start).is_some() {}
        while self.params.pop_if(|param| param.name.start >= span.start).is_some() {}
        let count = self.blocks.iter().rev().take_while(|block| block.span.start >= span.start).count();
        let blocks: Vec<Block> = last(&mut self.blocks, count as Count).collect();

        let (first, mut from) = (self.tree.skipped.len(), span.start);
        for block in &blocks {
            self.tree.skipped.push(Span::new(from, block.span.start));
            from = block.span.end;
        }
        self.tree.skipped.push(Span::new(from, span.end.max(from)));
        let remains = Remains::of(self.source, self.tree.skipped[first], blocks);
        self.statement(StmtKind::Broken(Box::new(remains)));
    }

    /// Before its first token the parser is at offset 0, and what it skips there seems to start outside the text.
    fn clamped(&self, span: Span) -> Span {
        let start = span.start.max(self.source.base);
        Span::new(start, span.end.max(start))
    }

    /// Gives the latest statement its place.
    pub fn place_statement(&mut self, span: Span) {
        let span = self.clamped(span);
        let stmt = self.tree.statements.last_mut().expect("the rule has a statement");
        stmt.span = span;
        let after = self.source.text.as_bytes()[(span.end - self.source.base) as usize..].iter();
        let line_ends = after.take_while(|byte| byte.is_ascii_whitespace()).filter(|&&byte| byte == b'\n');
        let weight = weight(&stmt.kind) + if line_ends.count() > 1 { BLANK_LINE } else { 0 };
        self.weigh(weight, span);
    }

    pub fn block(&mut self, statements: Count, span: Span) {
        self.blocks.push(Block { statements: last(&mut self.tree.statements, statements).collect(), span });
    }

    /// A statement that ends with the latest block.
    pub fn around_block(&mut self, kind: impl FnOnce(Block) -> StmtKind) {
        let body = self.blocks.pop().expect("the rule has a block");
        self.statement(kind(body));
    }

    pub fn branch(&mut self, arms: Count, has_else: bool) {
        let otherwise = self.blocks.pop_if(|_| has_else);
        let arms = last(&mut self.items, arms).zip(last(&mut self.blocks, arms)).collect();
        self.statement(StmtKind::If { arms, otherwise });
    }

    pub fn label(&mut self, name: Span) {
        self.statement(StmtKind::Label);
        self.place_statement(name);
    }

    /// `if (...) goto`, on the latest item.
    pub fn jump_if(&mut self, then: Span, otherwise: Option<Span>) {
        let condition = self.items.pop().expect("the rule has a condition");
        self.statement(StmtKind::Branch { condition, then, otherwise });
    }

    pub fn incoming(&mut self, label: Span, value: ExprId) {
        let label = self.add(ExprKind::Name, label.start, label.end);
        self.items.extend([label, value]);
    }

    pub fn phi(&mut self, name: Span, operands: Count, end: u32) -> ExprId {
        let head = self.add(ExprKind::Name, name.start, name.end);
        let list = self.list(head, 2 * operands);
        self.add(ExprKind::Phi(list), name.start, end)
    }

    pub fn allocate(
        &mut self,
        name: Span,
        element: TypeName,
        extents: Count,
        memory: Option<Span>,
        condition: Option<ExprId>,
    ) {
        let extents = last(&mut self.items, extents).collect();
        self.statement(StmtKind::Allocate { name, element, extents, memory, condition });
    }

    pub fn param(&mut self, name: Span, is_out: bool, ty: TypeName, shape: Option<Count>, default: Option<ExprId>) {
        let shape = shape.map(|rank| last(&mut self.items, rank).collect());
        self.params.push(Param { name, is_out, ty, shape, default });
    }

    pub fn function(&mut self, name: Span, params: Count, returns: Option<TypeName>) {
        let params = last(&mut self.params, params).collect();
        self.around_block(|body| StmtKind::Func(Box::new(Func { name, params, returns, body })));
    }

    #[inline]
    pub fn add(&mut self, kind: ExprKind, start: u32, end: u32) -> ExprId {
        push_sparingly(&mut self.tree.exprs, Expr { kind, span: Span::new(start, end) });
        ExprId(self.tree.exprs.len() as u32 - 1)
    }

    pub fn item(&mut self, expr: ExprId) {
        self.items.push(expr);
    }

    fn list(&mut self, head: ExprId, rest: Count) -> List {
        let start = self.tree.lists.len() as u32;
        self.tree.lists.push(head);
        self.tree.lists.extend(last(&mut self.items, rest));
        List { start, len: rest + 1 }
    }

    pub fn index(&mut self, base: ExprId, indices: Count, start: u32, end: u32) -> ExprId {
        let list = self.list(base, indices);
        self.add(ExprKind::Index(list), start, end)
    }

    pub fn call(&mut self, name: Span, args: Count, end: u32) -> ExprId {
        let head = self.add(ExprKind::Name, name.start, name.end);
        let list = self.list(head, args);
        self.add(ExprKind::Call(list), name.start, end)
    }

    pub fn binding(&mut self, binding: Binding) {
        self.bindings.push(binding);
    }

    /// A `let` or `var` statement of the latest binding.
    pub fn definition(&mut self, mutable: bool) {
        let binding = self.bindings.pop().expect("the rule has a binding");
        self.statement(StmtKind::Let { binding, mutable });
    }

    pub fn let_in(&mut self, body: ExprId, start: u32, end: u32) -> ExprId {
        self.tree.bindings.extend(self.bindings.pop());
        self.add(ExprKind::Let(self.tree.bindings.len() as u32 - 1, body), start, end)
    }

    pub fn negate(&mut self, operand: ExprId, start: u32, end: u32) -> ExprId {
        let kind = match self.tree[operand].kind {
            ExprKind::Literal(Literal::Integer | Literal::Float | Literal::Float32) => ExprKind::Negative(operand),
            _ => ExprKind::Unary(UnaryOp::Neg, operand),
        };
        self.add(kind, start, end)
    }

    pub fn type_name(&self, scalar: Scalar, span: Span) -> TypeName {
        TypeName { ty: spelled_type(scalar, self.source.slice(span)), span }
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

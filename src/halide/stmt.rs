//! Statements.

use super::{LoopBounds, Lowered, Lowering, Value, malformed, spelling, unsupported};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::*;
use crate::syntax::tree::{self, ExprKind};

/// A `Stack` buffer that may be live.
pub struct Stacked {
    buffer: VarId,
    /// The loops and branches around its allocation.
    depth: usize,
    /// A `free` that has to wait for the buffers above this one.
    postponed: Option<Span>,
}

impl<'a> Lowering<'a> {
    pub(super) fn block(&mut self, statements: &'a [tree::Stmt]) -> Lowered<Block> {
        let (outer, first) = (std::mem::take(&mut self.state.out), self.ir.var_count());
        let result = self.scoped(|this| {
            statements.iter().try_for_each(|stmt| this.stmt(stmt).or_else(|error| this.pass_over(stmt, error)))
        });
        while self.state.stack.pop_if(|top| top.buffer.index() >= first).is_some() {}
        let mut block = std::mem::replace(&mut self.state.out, outer);
        // Braces that end with their block say nothing.
        if let Some(StmtKind::Block { annotation: None, body }) = block.last_mut().map(|last| &mut last.kind) {
            let body = std::mem::take(body);
            block.splice(block.len() - 1.., body);
        }
        result.map(|()| block)
    }

    /// A block that may run any number of times.
    pub(super) fn nested(&mut self, block: &'a tree::Block) -> Lowered<Block> {
        self.state.depth += 1;
        let block = self.block(&block.statements);
        self.state.depth -= 1;
        block
    }

    fn push(&mut self, kind: StmtKind, span: Span) {
        self.state.out.push(Stmt::new(kind, span));
    }

    fn stmt(&mut self, stmt: &'a tree::Stmt) -> Lowered<()> {
        let span = stmt.span;
        let header = |body: &tree::Block| Span::new(span.start, body.span.start.max(span.start + 1) - 1);
        match &stmt.kind {
            tree::StmtKind::Let { binding, .. } => {
                self.define(*binding)?
                    .into_iter()
                    .for_each(|(var, value)| self.push(StmtKind::Let { var, value }, span));
            }
            &tree::StmtKind::Assign { predicate, target, value } => {
                let store = self.store(predicate, target, value)?;
                self.push(store, span);
            }
            tree::StmtKind::Allocate { name, element, .. } if element.span.start == element.span.end => {
                // Only a mutex array has pointers for elements.
                self.bind(self.source.slice(*name), Value::Nothing);
            }
            tree::StmtKind::Allocate { name, element, extents, memory, condition } => {
                self.allocate(*name, element.ty, extents, *memory, *condition, span)?;
            }
            tree::StmtKind::Free(name) => self.free(*name, span)?,
            tree::StmtKind::For { kind, var, min, extent, body, .. } => {
                let min = self.number(*min)?;
                let extent = self.extent(min, *extent)?;
                self.scoped(|this| this.for_loop(*kind, *var, [min, extent], body, header(body)))?;
            }
            tree::StmtKind::If { arms, otherwise } => self.branches(arms, otherwise.as_ref(), header(&arms[0].1))?,
            tree::StmtKind::Block(annotation, body) => self.annotated(annotation.as_ref(), body, header(body))?,
            tree::StmtKind::Expr(expr) => self.effect(*expr, span)?,
            _ => return Err(malformed(span, "Halide does not print this")),
        }
        self.free_postponed();
        Ok(())
    }

    fn effect(&mut self, expr: tree::ExprId, span: Span) -> Lowered<()> {
        if let ExprKind::Call(list) = self.tree[expr].kind
            && let (function, &[condition, error]) = self.tree.split(list)
            && self.text(function) == "assert"
        {
            let condition = if self.is_boilerplate(error) { return Ok(()) } else { self.number(condition)? };
            if self.ir.as_const(condition) != Some(1) {
                let message = self.message(error).into();
                self.push(StmtKind::Assert { condition, message }, span);
            }
        } else if let Value::Number(value) = self.value(expr, None)? {
            let var = self.ir.declare("unused", self.ir[value].ty, VarKind::Let, span);
            self.push(StmtKind::Let { var, value }, span);
        }
        Ok(())
    }

    fn annotated(&mut self, annotation: Option<&tree::Annotation>, body: &'a tree::Block, span: Span) -> Lowered<()> {
        let label = |name: &Span| spelling(self.source.slice(*name));
        let is_atomic = matches!(annotation, Some(tree::Annotation::Attr { .. }));
        let annotation = match annotation {
            Some(tree::Annotation::Produce(name)) => Some(Box::new(Annotation::Produce(label(name)))),
            Some(tree::Annotation::Consume(name)) => Some(Box::new(Annotation::Consume(label(name)))),
            _ => None,
        };
        self.state.atomics_seen += usize::from(is_atomic);
        let outer = self.state.in_atomic;
        self.state.in_atomic |= is_atomic;
        let body = self.block(&body.statements)?;
        self.state.in_atomic = outer;
        self.push(StmtKind::Block { annotation, body }, span);
        Ok(())
    }

    /// A branch that is never taken is looked at only for its types: the bounds queries are in such.
    fn branches(
        &mut self,
        written: &'a [(tree::ExprId, tree::Block)],
        mut last: Option<&'a tree::Block>,
        span: Span,
    ) -> Lowered<()> {
        let mut arms = Vec::new();
        for (condition, body) in written {
            let condition = self.number(*condition)?;
            match self.ir.as_const(condition) {
                None => arms.push(Arm { condition, body: self.nested(body)? }),
                Some(0) if self.definitions.is_some() => _ = self.nested(body)?,
                Some(0) => {}
                Some(_) => {
                    last = Some(body);
                    break;
                }
            }
        }
        let kind = match last {
            None if arms.is_empty() => return Ok(()),
            Some(body) if arms.is_empty() => StmtKind::Block { annotation: None, body: self.block(&body.statements)? },
            _ => StmtKind::If { arms, otherwise: last.map_or(Ok(vec![]), |body| self.nested(body))? },
        };
        self.push(kind, span);
        Ok(())
    }

    fn extent(&mut self, min: ExprId, written: tree::ExprId) -> Lowered<ExprId> {
        let (bound, span) = (self.number(written)?, self.tree[written].span);
        match (self.loop_bounds, self.ir.view(bound)) {
            (Some(LoopBounds::Extent), _) => Ok(bound),
            (Some(LoopBounds::Max), (Op::Binary(BinaryOp::Add), &[end, by])) if self.ir.as_integer(by) == Some(-1) => {
                let min = self.ir.duplicate(min);
                self.binary(BinaryOp::Sub, end, min, span)
            }
            (Some(LoopBounds::Max), _) => {
                let (min, one) = (self.ir.duplicate(min), self.ir.integer(Type::INT32, 1, span));
                let steps = self.binary(BinaryOp::Sub, bound, min, span)?;
                self.binary(BinaryOp::Add, steps, one, span)
            }
            (None, _) => Err(Diagnostic::error(Code::BadDump, "the dump does not show which form its loops have")
                .label(span, "this is a count up to Halide 21, and the last value after it")
                .help("pass `--loop-bounds extent` or `--loop-bounds max`")),
        }
    }

    fn for_loop(
        &mut self,
        kind: LoopKind,
        name: Span,
        [min, extent]: [ExprId; 2],
        body: &'a tree::Block,
        span: Span,
    ) -> Lowered<()> {
        let var = self.ir.declare(spelling(self.source.slice(name)), Type::INT32, VarKind::Loop, name);
        let (read, atomics_before) = (self.ir.read(var, name), self.state.atomics_seen);
        self.bind(self.source.slice(name), Value::Number(read));
        if self.state.depth > crate::limits::BLOCK_DEPTH {
            return Err(malformed(span, format!("loops are nested past the limit of {}", crate::limits::BLOCK_DEPTH)));
        }
        let body = self.nested(body)?;
        // Atomic updates make iterations depend on each other.
        let kind = if self.state.atomics_seen > atomics_before { LoopKind::Serial } else { kind };
        self.push(StmtKind::For(Loop { kind, device: None, var, min, extent, body }), span);
        Ok(())
    }

    /// `halide_do_par_for`, which takes an extent in every version.
    pub(super) fn parallel_loop(
        &mut self,
        function: tree::ExprId,
        [min, extent]: [tree::ExprId; 2],
        closure: tree::ExprId,
        span: Span,
    ) -> Lowered<()> {
        let (bounds, closure) = ([self.number(min)?, self.number(extent)?], self.value(closure, None)?);
        let Value::Function(tree::Func { params, body, .. }) = self.value(function, None)? else {
            return Err(malformed(span, "this does not name a loop body of the dump"));
        };
        let [_, var, members] = &params[..] else { return Err(malformed(span, "a loop body has three parameters")) };
        self.scoped(|this| {
            this.bind(this.source.slice(members.name), closure);
            this.for_loop(LoopKind::Parallel, var.name, bounds, body, span)
        })
    }

    fn allocate(
        &mut self,
        name: Span,
        element: Type,
        extents: &[tree::ExprId],
        memory: Option<Span>,
        condition: Option<tree::ExprId>,
        span: Span,
    ) -> Lowered<()> {
        let known = |place: Span| {
            let word = self.source.slice(place);
            let memory = [Memory::Heap, Memory::Stack, Memory::Register].into_iter().find(|kind| kind.name() == word);
            memory.ok_or_else(|| unsupported::refusal(&format!("`{word}` memory"), place))
        };
        let memory = memory.map(known).transpose()?;
        if element.is_vector() || extents.len() > crate::limits::LIST_LENGTH {
            return Err(malformed(span, "a buffer must hold scalars, and have a sensible number of dimensions"));
        }
        let extents: Exprs = extents.iter().map(|&extent| self.number(extent)).collect::<Lowered<_>>()?;
        let condition = condition.map(|condition| self.number(condition)).transpose()?;
        let kind = VarKind::Buffer { rank: extents.len() as u16 };
        let buffer = self.ir.declare(spelling(self.source.slice(name)), element.reference(), kind, name);
        let pointer = self.buffers.allocated(buffer);
        self.bind(self.source.slice(name), pointer);
        if memory == Some(Memory::Stack) {
            self.state.stack.push(Stacked { buffer, depth: self.state.depth, postponed: None });
        }
        self.push(StmtKind::Allocate(Allocate { buffer, extents, memory, condition }), span);
        Ok(())
    }

    /// Halide frees `Stack` buffers in any order. One that is not on top waits, if need be for the end of its block.
    fn free(&mut self, name: tree::ExprId, span: Span) -> Lowered<()> {
        let Value::Pointer(buffer) = self.value(name, None)? else { return Ok(()) };
        let (buffer, depth) = (self.buffer_var(buffer, None, span)?, self.state.depth);
        match self.state.stack.iter_mut().rfind(|stacked| stacked.buffer == buffer) {
            Some(stacked) => stacked.postponed = (stacked.depth == depth).then_some(span),
            None => self.push(StmtKind::Free(buffer), span),
        }
        Ok(())
    }

    fn free_postponed(&mut self) {
        let depth = self.state.depth;
        while let Some(Stacked { buffer, postponed: Some(span), .. }) =
            self.state.stack.pop_if(|top| top.postponed.is_some() && top.depth == depth)
        {
            self.push(StmtKind::Free(buffer), span);
        }
    }
}

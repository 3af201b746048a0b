//! Statements.

use super::{LoopBounds, Lowered, Lowering, Value, malformed, spelling};
use crate::check::DEVICES;
use crate::diagnostic::Span;
use crate::ir::*;
use crate::syntax::tree::{self, ExprKind};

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
                self.store(predicate, target, value)?.into_iter().for_each(|store| self.push(store, span));
            }
            tree::StmtKind::Allocate { name, element, .. } if element.span.start == element.span.end => {
                // Only a mutex array has pointers for elements.
                self.bind(self.source.slice(*name), Value::Nothing);
            }
            tree::StmtKind::Allocate { name, element, extents, memory, condition } => {
                self.allocate(*name, element.ty, extents, *memory, *condition, span)?;
            }
            tree::StmtKind::Free(name) => self.free(*name, span),
            tree::StmtKind::For { kind, device, var, min, extent, body } => {
                self.state.first_printed_bound.get_or_insert(self.tree[*extent].span);
                let min = self.number(*min)?;
                let extent = self.extent(min, *extent)?;
                let mut each = self.scoped(|this| this.for_loop(*kind, *var, [min, extent], body, header(body)))?;
                each.device = device.map(|it| self.source.slice(it)).filter(|it| DEVICES.contains(it)).map(Text::from);
                self.state.printed_loops.insert(each.var);
                self.push(StmtKind::For(each), header(body));
            }
            tree::StmtKind::If { arms, otherwise } => self.branches(arms, otherwise.as_ref(), header(&arms[0].1))?,
            &tree::StmtKind::Block(Some(tree::Annotation::Attr { target, key, value }), ref body)
                if let ExprKind::Call(bounds) = self.tree[key].kind =>
            {
                self.realize(target, self.tree.split(bounds).1, value, body, header(body))?;
            }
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
            // What is asserted of an address or a descriptor holds for every buffer that irlang makes.
            if !self.is_boilerplate(error)
                && let Value::Number(test) = self.value(condition, None)?
                && self.ir.as_const(test) != Some(1)
            {
                let message = self.message(error, condition).into();
                self.push(StmtKind::Assert { condition: test, message }, span);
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
            (LoopBounds::Extent, _) => Ok(bound),
            (LoopBounds::Max, (Op::Binary(BinaryOp::Add), &[end, by])) if self.ir.as_integer(by) == Some(-1) => {
                let min = self.ir.duplicate(min);
                self.binary(BinaryOp::Sub, end, min, span)
            }
            (LoopBounds::Max, _) => {
                let (min, one) = (self.ir.duplicate(min), self.ir.integer(Type::INT32, 1, span));
                let steps = self.binary(BinaryOp::Sub, bound, min, span)?;
                self.binary(BinaryOp::Add, steps, one, span)
            }
        }
    }

    fn for_loop(
        &mut self,
        kind: LoopKind,
        name: Span,
        [min, extent]: [ExprId; 2],
        body: &'a tree::Block,
        span: Span,
    ) -> Lowered<Loop> {
        let var = self.ir.declare(spelling(self.source.slice(name)), Type::INT32, VarKind::Loop, name);
        let (read, atomics_before) = (self.ir.read(var, name), self.state.atomics_seen);
        self.bind(self.source.slice(name), Value::Number(read));
        if self.state.depth > crate::limits::BLOCK_DEPTH {
            return Err(malformed(span, format!("loops are nested past the limit of {}", crate::limits::BLOCK_DEPTH)));
        }
        let body = self.nested(body)?;
        // Atomic updates make iterations depend on each other.
        let kind = if self.state.atomics_seen > atomics_before { LoopKind::Serial } else { kind };
        Ok(Loop { kind, device: None, var, min, extent, body })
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
        let each = self.scoped(|this| {
            this.bind(this.source.slice(members.name), closure);
            this.for_loop(LoopKind::Parallel, var.name, bounds, body, span)
        })?;
        self.push(StmtKind::For(each), span);
        Ok(())
    }
}

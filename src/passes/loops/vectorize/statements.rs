//! Statements that run for the lanes of a mask.

use super::values::{Lanes, Mask, Obstacle, SHARED_VAR, Widener, is_uniform, obstacle};
use crate::analysis::dependence::accumulator;
use crate::diagnostic::Span;
use crate::ir::walk::deeper;
use crate::ir::*;

impl Widener<'_> {
    pub fn statements(&mut self, block: Block, mask: Mask, out: &mut Block) -> Result<(), Obstacle> {
        deeper(|| block.into_iter().try_for_each(|stmt| self.stmt(stmt, mask, out)))
    }

    fn block(&mut self, block: Block, mask: Mask) -> Result<Block, Obstacle> {
        let mut out = Block::new();
        self.statements(block, mask, &mut out).map(|()| out)
    }

    fn stmt(&mut self, stmt: Stmt, mask: Mask, out: &mut Block) -> Result<(), Obstacle> {
        let accumulator = accumulator(self.ir, &stmt);
        let Stmt { id, kind, span, comment } = stmt;
        let kind = match kind {
            StmtKind::Phi { .. } | StmtKind::Goto(_) | StmtKind::Branch { .. } | StmtKind::Release(_) => {
                unreachable!("a `for` is structured code")
            }
            StmtKind::Assign { var, .. } | StmtKind::Store(Store { buffer: var, .. }) if self.ir.is_shared(var) => {
                return obstacle(span, SHARED_VAR);
            }
            StmtKind::Let { var, value } => {
                let mut value = self.expr(value, mask)?;
                if self.ir[var].kind == VarKind::Mutable {
                    value = Lanes::Vector(self.vector(value)?);
                }
                let (var, value) = self.bind(var, value);
                StmtKind::Let { var, value }
            }
            StmtKind::Assign { var, value } => {
                self.wide(self.ir[var].ty, span)?;
                let (var, value) = (self.ir.read(var, span), self.expr(value, mask)?);
                let old = self.expr(var, mask).and_then(|old| self.vector(old))?;
                let value = self.vector(value)?;
                let value = self.masked(mask, value, old);
                StmtKind::Assign { var: self.ir.as_var(old).expect("every assigned `var` is a vector"), value }
            }
            StmtKind::Store(store) => {
                return self.store(store, accumulator, mask).map(|kind| out.push(Stmt { id, kind, span, comment }));
            }
            StmtKind::If { arms, otherwise } => {
                out.extend(comment.map(|text| Stmt::new(StmtKind::Note(text.into()), Span::NONE)));
                return self.branch(&mut arms.into_iter(), otherwise, span, mask, out);
            }
            StmtKind::For(header) => self.inner_loop(header, span, mask)?,
            StmtKind::Block { annotation, body } => {
                let is_on_a_name = matches!(annotation.as_deref(), Some(Annotation::Attr { .. }));
                StmtKind::Block { annotation: annotation.filter(|_| !is_on_a_name), body: self.block(body, mask)? }
            }
            StmtKind::Note(_) => kind,
            StmtKind::Allocate(_) | StmtKind::Free(_) => return obstacle(span, "an `allocate` or a `free`"),
            StmtKind::While { .. } => return obstacle(span, "a `while`"),
            StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) => return obstacle(span, "an early exit"),
            StmtKind::Assert { .. } => return obstacle(span, "an assertion"),
            StmtKind::Print(_) => return obstacle(span, "a `print`"),
            StmtKind::Call(_) => return obstacle(span, "a call"),
        };
        out.push(Stmt { id, kind, span, comment });
        Ok(())
    }

    /// `value` in the lanes of the mask, and `otherwise` in the rest.
    pub fn masked(&mut self, mask: Mask, value: ExprId, otherwise: ExprId) -> ExprId {
        let Expr { ty, span, .. } = self.ir[value];
        mask.map_or(value, |mask| {
            let args = [self.ir.read(mask, span), value, otherwise];
            self.ir.add(Op::Select, &args, ty, span)
        })
    }

    /// Runs the statement only if some lane is on.
    pub fn guarded(&mut self, mask: Mask, kind: StmtKind, span: Span) -> StmtKind {
        let Some(mask) = mask else { return kind };
        let lanes = self.ir.read(mask, span);
        let condition = self.ir.add(Op::Reduce(Reduction::By(BinaryOp::Or)), &[lanes], Type::BOOL, span);
        StmtKind::If { arms: vec![Arm { condition, body: vec![Stmt::new(kind, span)] }], otherwise: vec![] }
    }

    fn store(
        &mut self,
        store: Store,
        accumulator: Option<(ExprId, BinaryOp)>,
        mask: Mask,
    ) -> Result<StmtKind, Obstacle> {
        self.wide(self.ir[store.value].ty, store.target)?;
        if let Some((read, op)) = accumulator {
            let differs =
                |ir: &Arena, expr: ExprId| ir[expr].op.variable().is_some_and(|var| self.values.contains_key(&var));
            let is_one_place = self.ir.find(read, |expr| differs(self.ir, expr)).is_none();
            let may_regroup = self.regroups_floats || !self.ir[read].ty.is_float();
            if is_one_place && may_regroup && store.predicate.is_none() {
                return self.accumulate(store, read, op, mask);
            }
            self.scattered.extend([store.target, self.ir[read].span]);
        }
        let predicate = store.predicate.map(|predicate| self.expr(predicate, mask)).transpose()?;
        let indices: Vec<Lanes> =
            store.indices.iter().map(|&index| self.expr(index, mask)).collect::<Result<_, _>>()?;
        let value = self.expr(store.value, mask)?;
        let (indices, predicate) = self.address((&indices, predicate), mask, !is_uniform(&value))?;
        let value = if self.ir.widest(&indices) > 1 { self.vector(value)? } else { self.scalar_or_vector(value)? };
        Ok(StmtKind::Store(Store { predicate, indices, value, ..store }))
    }

    fn branch(
        &mut self,
        arms: &mut std::vec::IntoIter<Arm>,
        otherwise: Block,
        span: Span,
        mask: Mask,
        out: &mut Block,
    ) -> Result<(), Obstacle> {
        let Some(Arm { condition, body }) = arms.next() else { return self.statements(otherwise, mask, out) };
        let condition = self.expr(condition, mask)?;
        if let Lanes::Uniform(condition) = condition {
            let (body, mut rest) = (self.block(body, mask)?, Block::new());
            deeper(|| self.branch(arms, otherwise, span, mask, &mut rest))?;
            out.push(Stmt::guarded(condition, body, rest, span));
            return Ok(());
        }
        let condition = self.vector(condition)?;
        let taken = self.define_mask(mask, condition, out);
        self.statements(body, Some(taken), out)?;
        if arms.len() == 0 && otherwise.is_empty() {
            return Ok(());
        }
        let others = self.negated(taken, span);
        let others = self.define_mask(mask, others, out);
        deeper(|| self.branch(arms, otherwise, span, Some(others), out))
    }

    fn define_mask(&mut self, mask: Mask, condition: ExprId, out: &mut Block) -> VarId {
        let value = self.narrowed(mask, condition);
        let name = self.name_for(value);
        out.push(Stmt::define(self.ir, name, value));
        name
    }

    fn inner_loop(&mut self, header: Loop, span: Span, mask: Mask) -> Result<StmtKind, Obstacle> {
        // The guard below makes sure that some lane would have evaluated the bounds.
        let (Lanes::Uniform(min), Lanes::Uniform(extent)) =
            (self.expr(header.min, None)?, self.expr(header.extent, None)?)
        else {
            return obstacle(span, "an inner loop whose bounds differ between iterations");
        };
        let kind = if self.lanes_meet && header.kind.is_independent() { LoopKind::Serial } else { header.kind };
        let inner = Loop { kind, min, extent, body: self.block(header.body, mask)?, ..header };
        Ok(self.guarded(mask, StmtKind::For(inner), span))
    }
}

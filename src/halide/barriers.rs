//! Makes the threads of a GPU kernel fit to run one after another.
//!
//! No thread passes a barrier until all have reached it. So the loops over the threads are distributed over the parts
//! between the barriers: all threads do the first part, and then all do the next.

use rustc_hash::FxHashSet;

use super::{Lowered, unsupported};
use crate::diagnostic::Span;
use crate::ir::copy::Copier;
use crate::ir::walk::{self, deeper};
use crate::ir::*;

/// Until [`remove`] has run, a barrier is a comment, of which an imported body has no others.
pub fn barrier(span: Span) -> Stmt {
    Stmt { span, ..Stmt::note("// barrier".into()) }
}

pub fn remove(ir: &mut Arena, body: Block) -> Lowered<Block> {
    Splitter { ir, context: vec![], per_thread: FxHashSet::default(), lost: FxHashSet::default() }.block(body)
}

struct Splitter<'a> {
    ir: &'a mut Arena,
    /// What each part needs around it, outermost first: thread loops and annotations without their bodies, and `let`s.
    context: Vec<Stmt>,
    /// The names whose values differ between threads.
    per_thread: FxHashSet<VarId>,
    /// The names that an earlier part defined, and that cannot be computed again.
    lost: FxHashSet<VarId>,
}

impl Splitter<'_> {
    fn block(&mut self, block: Block) -> Lowered<Block> {
        let (outer, mut done, mut part) = (self.context.len(), Block::new(), Block::new());
        for stmt in block {
            match stmt.kind {
                StmtKind::Note(_) => self.finish(&mut part, &mut done),
                _ if has_barrier(&stmt) => {
                    self.finish(&mut part, &mut done);
                    deeper(|| self.around_barrier(stmt, &mut done))?;
                }
                _ if self.context.is_empty() => done.push(stmt),
                StmtKind::Let { var, value } if self.can_be_repeated(value) => {
                    if self.uses(value, &self.per_thread) {
                        self.per_thread.insert(var);
                        self.context.push(stmt);
                    } else {
                        done.push(stmt);
                    }
                }
                _ => {
                    self.check_nothing_is_lost(&stmt, &part)?;
                    part.push(stmt);
                }
            }
        }
        self.finish(&mut part, &mut done);
        self.context.truncate(outer);
        Ok(done)
    }

    fn around_barrier(&mut self, mut stmt: Stmt, done: &mut Block) -> Lowered<()> {
        let is_repeated = match &stmt.kind {
            StmtKind::For(each) if matches!(each.kind, LoopKind::GpuThread | LoopKind::GpuLane) => {
                self.per_thread.insert(each.var);
                true
            }
            StmtKind::Block { .. } => !self.context.is_empty(),
            _ => false,
        };
        if is_repeated {
            let body = std::mem::take(stmt.blocks_mut().remove(0));
            self.context.push(stmt);
            done.extend(self.block(body)?);
            self.context.pop();
            return Ok(());
        }
        // A loop or a branch stays outside the thread loops, so all threads must agree on its course.
        let differs = |operand| self.uses(operand, &self.per_thread) || !self.can_be_repeated(operand);
        if !self.context.is_empty() && stmt.operands().into_iter().any(differs) {
            return Err(unsupported::refusal("a barrier that only some threads may reach", stmt.span));
        }
        for body in stmt.blocks_mut() {
            *body = self.block(std::mem::take(body))?;
        }
        done.push(stmt);
        Ok(())
    }

    /// Puts a copy of the context around the statements since the last barrier.
    fn finish(&mut self, part: &mut Block, done: &mut Block) {
        let mut code = std::mem::take(part);
        if code.is_empty() {
            return;
        }
        for mut frame in self.context.iter().rev().cloned() {
            if let Some(body) = frame.blocks_mut().pop() {
                *body = std::mem::take(&mut code);
            }
            code.insert(0, frame);
        }
        done.extend(Copier::default().block(self.ir, &code));
    }

    fn check_nothing_is_lost(&mut self, stmt: &Stmt, part: &[Stmt]) -> Lowered<()> {
        let mut needed = Vec::new();
        walk::for_each_stmt(std::slice::from_ref(stmt), &mut |inner| {
            if let StmtKind::Store(Store { buffer, .. }) | StmtKind::Free(buffer) = &inner.kind {
                needed.push(*buffer);
            }
            inner.operands().into_iter().for_each(|operand| self.ir.for_each_use(operand, |var, _| needed.push(var)));
        });
        let is_in_part = |var: &VarId| part.iter().any(|earlier| defined_by(earlier) == Some(*var));
        if let Some(&var) = needed.iter().find(|var| self.lost.contains(var) && !is_in_part(var)) {
            let feature = format!("a value that each thread keeps across a barrier, `{}`", self.ir[var].name);
            return Err(unsupported::refusal(&feature, stmt.span));
        }
        self.lost.extend(defined_by(stmt));
        Ok(())
    }

    fn can_be_repeated(&self, value: ExprId) -> bool {
        self.ir[value].effects.is_empty() && !self.uses(value, &self.lost)
    }

    fn uses(&self, expr: ExprId, names: &FxHashSet<VarId>) -> bool {
        self.ir.find(expr, |node| self.ir[node].op.variable().is_some_and(|var| names.contains(&var))).is_some()
    }
}

fn has_barrier(stmt: &Stmt) -> bool {
    let mut is_found = false;
    walk::for_each_stmt(std::slice::from_ref(stmt), &mut |inner| is_found |= inner.is_note());
    is_found
}

fn defined_by(stmt: &Stmt) -> Option<VarId> {
    match &stmt.kind {
        StmtKind::Let { var, .. } => Some(*var),
        StmtKind::Allocate(allocate) => Some(allocate.buffer),
        _ => None,
    }
}

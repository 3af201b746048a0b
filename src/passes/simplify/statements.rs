//! Statements whose conditions have been settled.

use super::Simplify;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::*;

impl Simplify<'_> {
    /// Pushes what is left of a statement whose parts have been simplified.
    pub(super) fn finish(&mut self, ir: &Arena, mut stmt: Stmt, out: &mut Block) {
        let is_pure = |stmt: &Stmt| stmt.operands().iter().all(|&operand| ir[operand].effects.is_pure());
        let literal = |condition: Option<ExprId>| ir.as_const(condition?);
        let removed = match &stmt.kind {
            StmtKind::If { arms, .. } if arms.iter().any(|arm| ir.as_const(arm.condition).is_some()) => {
                return self.decide_branches(ir, stmt, out);
            }
            &StmtKind::Let { var, value } if self.replace_if_leaf(ir, var, value) => return stmt.discard(out),
            StmtKind::Assert { condition, .. } if literal(Some(*condition)) == Some(1) => "this assertion always holds",
            StmtKind::While { condition, .. } if literal(Some(*condition)) == Some(0) => "this loop never runs",
            &StmtKind::For(Loop { extent, .. })
                if ir.as_integer(extent).is_some_and(|extent| extent <= 0) && is_pure(&stmt) =>
            {
                "this loop never runs"
            }
            &StmtKind::Store(Store { predicate, .. }) if literal(predicate) == Some(0) && is_pure(&stmt) => {
                "this store never happens"
            }
            _ => {
                if let StmtKind::Store(Store { predicate: condition, .. })
                | StmtKind::Allocate(Allocate { condition, .. }) = &mut stmt.kind
                    && literal(*condition) == Some(1)
                {
                    *condition = None;
                    self.note_decided(stmt.span, "removed a condition", "it always holds");
                }
                return out.push(stmt);
            }
        };
        self.note_decided(stmt.span, "removed a statement", removed);
        stmt.discard(out);
    }

    fn decide_branches(&mut self, ir: &Arena, mut stmt: Stmt, out: &mut Block) {
        let StmtKind::If { arms, otherwise } = &mut stmt.kind else { return };
        let (mut undecided, mut dead, mut taken) = (Vec::new(), Block::new(), None);
        for mut arm in arms.drain(..) {
            let span = ir[arm.condition].span;
            match ir.as_const(arm.condition) {
                _ if taken.is_some() => dead.append(&mut arm.body),
                None => undecided.push(arm),
                Some(0) => {
                    self.note_decided(span, "removed a branch", "this is always false");
                    dead.append(&mut arm.body);
                }
                Some(_) => {
                    self.note_decided(span, "removed a test", "this is always true");
                    taken = Some(arm.body);
                }
            }
        }
        if let Some(taken) = taken {
            dead.append(&mut std::mem::replace(otherwise, taken));
        }
        dead.into_iter().for_each(|stmt| stmt.discard(out));
        if undecided.is_empty() {
            let body = std::mem::take(otherwise);
            stmt.replace_with(body, out);
        } else {
            *arms = undecided;
            out.push(stmt);
        }
    }

    fn note_decided(&mut self, span: Span, what: &str, why: &str) {
        self.context.again = true;
        self.context.remarks.done(|_| Diagnostic::remark(format!("{what} (rule decided)")).label(span, why));
    }
}

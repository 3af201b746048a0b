//! When a load or a call may leave its loop, and the guard that it needs there.

use super::Licm;
use super::nest::Entry;
use crate::analysis::changes::WriteKind;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::equal::Matcher;
use crate::ir::*;
use crate::passes::Verdict;

/// Why something whose operands are invariant stays in its loop.
#[derive(Clone, Copy)]
pub enum Refusal {
    HasEffect { header: Span },
    Written { by: Span, what: &'static str, surely: bool },
    Conditional { test: Span },
    AfterExit { exit: Span },
    NoGuard { header: Span },
}

impl Refusal {
    pub fn verdict(self) -> Verdict {
        match self {
            Refusal::HasEffect { .. } | Refusal::Written { surely: true, .. } => Verdict::Unsafe,
            _ => Verdict::Unproved,
        }
    }

    pub fn describe(self, ir: &Arena, printer: &print::Context, expr: ExprId) -> Diagnostic {
        let may_fault = "might fault above the loop";
        let (reason, own, blocker, blocking) = match self {
            Refusal::HasEffect { header } => {
                ("has an effect each time", "its operands are invariant", header, "it must happen on each iteration")
            }
            Refusal::Written { by, what, surely: true } => {
                ("is written in the loop", "so this is not invariant", by, what)
            }
            Refusal::Written { by, what, .. } => {
                ("may be written in the loop", "so this may not be invariant", by, what)
            }
            Refusal::Conditional { test } => {
                (may_fault, "invariant, but not always evaluated", test, "this test may be what makes it safe")
            }
            Refusal::AfterExit { exit } => {
                (may_fault, "invariant, but not always reached", exit, "the iteration may end here first")
            }
            Refusal::NoGuard { header } => {
                (may_fault, "invariant", header, "this may run no iterations, and its test cannot be repeated")
            }
        };
        Diagnostic::remark(format!("{} {reason}", printer.quote(ir, expr)))
            .label(ir[expr].span, own)
            .label(blocker, blocking)
    }
}

impl Licm<'_> {
    /// Whether a node with effects may leave the innermost loop and, if it may, whether it needs a guard.
    pub(super) fn may_leave(&self, ir: &Arena, expr: ExprId, branch: Option<Span>) -> Result<bool, Refusal> {
        let frame = &self.frames[self.frames.len() - 1];
        if !ir.own_effects(ir[expr].op).is_pure() {
            return Err(Refusal::HasEffect { header: frame.header });
        }
        if let Some(write) = self.writes.seen_by(frame.written, ir, self.aliases, expr) {
            let (what, surely) = match &write.kind {
                WriteKind::Store { buffer, .. } if ir[expr].op.variable() != Some(*buffer) => {
                    ("this may be the same buffer", false)
                }
                WriteKind::Store { indices, .. } if Matcher::new(ir, ir).exprs(indices, ir.load_parts(expr).0) => {
                    ("this store writes it", true)
                }
                WriteKind::Store { .. } => ("this store may hit the same element", false),
                WriteKind::Free => ("this may free it", false),
                WriteKind::Call => ("this call may write it", false),
            };
            return Err(Refusal::Written { by: write.span, what, surely });
        }
        match (branch, frame.way_out, frame.entry) {
            _ if self.safe_loads.contains(&expr) => Ok(false),
            (Some(test), ..) => Err(Refusal::Conditional { test }),
            (_, Some(exit), _) => Err(Refusal::AfterExit { exit }),
            (.., Entry::Unknown) => Err(Refusal::NoGuard { header: frame.header }),
            (.., entry) => Ok(!matches!(entry, Entry::Always)),
        }
    }

    /// `value`, evaluated only if the innermost loop runs.
    pub(super) fn guard(&mut self, ir: &mut Arena, value: ExprId) -> ExprId {
        let Expr { op, ty, span, .. } = ir[value];
        let runs = match self.frames[self.frames.len() - 1].entry {
            Entry::IfTrue(condition) => condition,
            Entry::IfPositive(extent) => {
                let zero = ir.zero(Type::INT32, span);
                ir.binary(BinaryOp::Gt, extent, zero, span)
            }
            Entry::Always | Entry::Unknown => return value,
        };
        let (indices, own) = ir.load_parts(value);
        match op {
            Op::Load { buffer, .. } if own.is_none_or(|own| ir[own].ty == Type::BOOL) => {
                let indices = Exprs::from_slice(indices);
                let predicate = own.map_or(runs, |own| ir.binary(BinaryOp::And, runs, own, span));
                ir.load(buffer, &indices, Some(predicate), span)
            }
            _ => {
                let unused = ir.zero(ty, span);
                ir.add(Op::IfThenElse, &[runs, value, unused], ty, span)
            }
        }
    }
}

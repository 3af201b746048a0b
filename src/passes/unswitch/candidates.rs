//! The tests in a loop that look invariant, and whether each may be made above it.

use std::cell::LazyCell;

use super::Unswitch;
use crate::analysis::changes::{Assignments, Writes};
use crate::analysis::loops::{self, Varying, is_shader};
use crate::analysis::nest_log::Stretch;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::walk::deeper;
use crate::ir::*;
use crate::limits::UNSWITCH_SIZE;
use crate::passes::Verdict;

pub struct Candidate {
    pub test: ExprId,
    /// Whether this is the innermost loop around it.
    pub is_own: bool,
    pub needs_guard: Result<bool, Refusal>,
}

#[derive(Clone, Copy)]
pub enum Refusal {
    Assigned { by: Span },
    HasEffect,
    Written { by: Span },
    NotAlwaysReached { because: Span },
    NoGuard,
    Device,
    TooLarge,
    TooManyCopies,
}

impl Refusal {
    pub fn verdict(self) -> Verdict {
        match self {
            Refusal::HasEffect => Verdict::Unsafe,
            Refusal::Device | Refusal::TooLarge | Refusal::TooManyCopies => Verdict::Declined,
            _ => Verdict::Unproved,
        }
    }

    pub fn describe(self, ir: &Arena, printer: &print::Context, test: ExprId, header: Span) -> Diagnostic {
        let may_fault = "might fault above the loop";
        let too_large = format!("its copies would exceed {UNSWITCH_SIZE} statements and nodes, or nest too deep");
        let (reason, blocker, blocking) = match self {
            Refusal::Assigned { by } => ("may change in the loop", by, "this assigns what it reads"),
            Refusal::HasEffect => ("has an effect each time", header, "it must happen on each iteration"),
            Refusal::Written { by } => ("may change in the loop", by, "this may write what it reads"),
            Refusal::NotAlwaysReached { because } => (may_fault, because, "this may keep it from being reached"),
            Refusal::NoGuard => (may_fault, header, "this may run no iterations, and its test cannot be repeated"),
            Refusal::Device => ("has no place to go on this device", header, "nothing may stand just above this loop"),
            Refusal::TooLarge => ("is invariant, but the loop is too large to copy", header, too_large.as_str()),
            Refusal::TooManyCopies => ("is invariant", header, "the copies of other loops have reached the limit"),
        };
        Diagnostic::remark(format!("the test {} {reason}", printer.quote(ir, test)))
            .label(ir[test].span, "still made on each iteration")
            .label(blocker, blocking.to_string())
    }
}

/// Lists the tests of a loop's body, outer ones first.
struct Tests<'a> {
    ir: &'a Arena,
    enters_loops: bool,
    /// The first place so far at which an iteration may end early.
    way_out: Option<Span>,
    /// Each test, whether it is outside the inner loops, and what may keep an iteration from it.
    found: Vec<(ExprId, bool, Option<Span>)>,
}

impl Tests<'_> {
    fn block(&mut self, block: &Block, is_own: bool, branch: Option<Span>) {
        for stmt in block {
            if let StmtKind::If { arms, .. } = &stmt.kind {
                let mut obstacle = branch.or(self.way_out);
                for arm in arms {
                    self.found.push((arm.condition, is_own, obstacle));
                    obstacle = Some(self.ir[arm.condition].span);
                }
            }
            self.way_out = self.way_out.or(loops::may_leave(self.ir, stmt).then_some(stmt.span));
            let branch = if matches!(stmt.kind, StmtKind::Block { .. }) { branch } else { Some(stmt.span) };
            if stmt.is_loop() && (is_shader(stmt) || !self.enters_loops) {
                walk::for_each_stmt(stmt.blocks()[0], &mut |inner| {
                    self.way_out = self.way_out.or(loops::may_leave(self.ir, inner).then_some(inner.span));
                });
                continue;
            }
            for inner in stmt.blocks() {
                deeper(|| self.block(inner, is_own && !stmt.is_loop(), branch));
            }
        }
    }
}

impl Unswitch<'_> {
    /// Leaves out the tests that read what the loop defines, and literals, which `simplify` decides.
    pub(super) fn candidates(&self, ir: &Arena, stmt: &Stmt, enters_loops: bool) -> Vec<Candidate> {
        let mut tests = Tests { ir, enters_loops, way_out: None, found: vec![] };
        tests.block(stmt.blocks()[0], true, None);
        let varying = LazyCell::new(|| Varying::of(stmt));
        let assigned = LazyCell::new(|| {
            let mut log = Assignments::default();
            (log.of(stmt), log)
        });
        let written = LazyCell::new(|| {
            let mut log = Writes::default();
            (log.of(ir, self.aliases, stmt), log)
        });
        let judge = |(test, is_own, obstacle): (ExprId, bool, Option<Span>)| {
            let needs_guard = match varying.read_by(ir, test) {
                _ if ir.as_const(test).is_some() => return None,
                Some((var, _)) => Err(Refusal::Assigned { by: *assigned.1.under(assigned.0, var).next()? }),
                None if ir[test].effects.is_empty() => Ok(false),
                None => self.may_speculate(ir, stmt, &written, test, is_own, obstacle),
            };
            Some(Candidate { test, is_own, needs_guard })
        };
        tests.found.into_iter().filter_map(judge).collect()
    }

    /// Whether a test with effects may be made above the loop and, if it may, whether it needs a guard.
    fn may_speculate(
        &self,
        ir: &Arena,
        stmt: &Stmt,
        (inside, writes): &(Stretch, Writes),
        test: ExprId,
        is_own: bool,
        obstacle: Option<Span>,
    ) -> Result<bool, Refusal> {
        if !ir[test].effects.is_pure() {
            return Err(Refusal::HasEffect);
        }
        let (mut writer, mut is_safe) = (None, is_own);
        ir.search(test, |node| {
            if !ir.own_effects(ir[node].op).is_empty() {
                writer = writer.or_else(|| writes.seen_by(*inside, ir, self.aliases, node));
                is_safe &= self.safe_loads.contains(&node);
            }
            true
        });
        match (writer, obstacle) {
            (Some(write), _) => Err(Refusal::Written { by: write.span }),
            _ if is_safe => Ok(false),
            (_, Some(because)) => Err(Refusal::NotAlwaysReached { because }),
            _ if loops::has_pure_header(ir, stmt) => Ok(true),
            _ => Err(Refusal::NoGuard),
        }
    }
}

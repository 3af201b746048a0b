//! The loops around the current statement, and the places between them that code may move to.

use rustc_hash::FxHashMap;

use super::Licm;
use crate::analysis::loops::{self, is_gpu_loop, is_shader};
use crate::analysis::nest_log::Stretch;
use crate::analysis::numbering::Number;
use crate::diagnostic::Span;
use crate::ir::*;

/// A place, as the number of loops around it. Code at level `n` goes just above the loop `frames[n]`.
pub type Level = usize;

/// What tells whether a loop's body runs at all.
#[derive(Clone, Copy)]
pub enum Entry {
    Always,
    IfPositive(ExprId),
    IfTrue(ExprId),
    /// The test cannot be evaluated a second time.
    Unknown,
}

pub struct Frame {
    pub header: Span,
    /// Its part of the log of writes.
    pub written: Stretch,
    pub entry: Entry,
    /// The first place so far at which an iteration may end early.
    pub way_out: Option<Span>,
    /// The statements that go above the loop.
    pub hoisted: Block,
    pub bindings: FxHashMap<Number, VarId>,
    /// Those of the bindings whose values are still right after the loop.
    pub lasting: Vec<(Number, VarId)>,
    pub explained_to: u32,
    /// Nothing may go further out than this.
    floor: Level,
    level: Level,
    in_gpu_loop: bool,
    /// Whether its body lies between two GPU loops.
    is_gap: bool,
}

impl Frame {
    pub fn new(ir: &Arena, stmt: &Stmt, written: Stretch, outer: Option<&Frame>) -> Frame {
        let level = outer.map_or(1, |outer| outer.level + 1);
        let in_gpu_loop = is_gpu_loop(stmt) || outer.is_some_and(|outer| outer.in_gpu_loop);
        let mut is_gap = false;
        if in_gpu_loop {
            walk::for_each_stmt(stmt.blocks()[0], &mut |inner| is_gap |= is_gpu_loop(inner));
        }
        // A `for`'s bounds are evaluated after what moves above it, so an assertion in them comes first no longer.
        let bounds = if matches!(stmt.kind, StmtKind::For(_)) { stmt.operands() } else { Exprs::new() };
        let asserting = bounds.into_iter().find(|&bound| ir[bound].effects.contains(Effects::ASSERTS));
        Frame {
            header: stmt.span,
            written,
            // A `while`'s condition is evaluated at least once.
            entry: Entry::Always,
            way_out: asserting.map(|bound| ir[bound].span),
            hoisted: vec![],
            bindings: FxHashMap::default(),
            lasting: vec![],
            explained_to: 0,
            floor: if is_shader(stmt) { level } else { outer.map_or(0, |outer| outer.floor) },
            level,
            in_gpu_loop,
            is_gap,
        }
    }

    pub fn enter_body(&mut self, ir: &Arena, stmt: &Stmt) {
        let operands = stmt.operands();
        let test = operands[operands.len() - 1];
        let repeatable = ir[test].effects.is_pure() && !ir[test].traits.contains(Traits::BINDERS);
        let is_stable = !ir[test].effects.contains(Effects::READS) || ir[operands[0]].effects.is_pure();
        self.entry = match stmt.kind {
            _ if loops::always_runs(ir, stmt) => Entry::Always,
            _ if !repeatable || !is_stable => Entry::Unknown,
            StmtKind::For(_) => Entry::IfPositive(test),
            _ => Entry::IfTrue(test),
        };
    }

    pub fn add(&mut self, number: Number, var: VarId, lasts: bool, stmt: Stmt) {
        self.bindings.entry(number).or_insert(var);
        self.lasting.extend(lasts.then_some((number, var)));
        self.hoisted.push(stmt);
    }
}

impl Licm<'_> {
    /// Call this on entering a loop and on leaving it: a loop assigns whatever the loops in it do.
    pub(super) fn pin_assigned(&mut self, assigned: Stretch) {
        self.assignments.firsts(assigned).for_each(|&(var, _)| self.levels[var] = self.frames.len());
    }

    /// The first level, from `level` inwards, at which the devices allow code.
    pub(super) fn nearest_allowed(&self, level: Level) -> Level {
        let here = self.frames.len();
        let floor = self.frames.last().map_or(0, |frame| frame.floor);
        (level.max(floor)..here).find(|&level| level == 0 || !self.frames[level - 1].is_gap).unwrap_or(here)
    }

    /// Records that what follows may not be reached: in every loop around, or only in the innermost.
    pub(super) fn note_way_out(&mut self, span: Span, leaves_all: bool) {
        for frame in self.frames.iter_mut().rev().take(if leaves_all { usize::MAX } else { 1 }) {
            frame.way_out.get_or_insert(span);
        }
    }
}

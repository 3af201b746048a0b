//! Steps through a nest without its data, to find the points, their order and what each touches.

mod accesses;

use super::history::History;
use super::planes::Plane;
use super::values::{StandIns, Values};
use super::window::Window;
use super::{Point, Position};
use crate::analysis::Facts;
use crate::diagnostic::words;
use crate::ir::walk::deeper;
use crate::ir::{Arm, Block, Loop, PerVar, Stmt, StmtId, StmtKind, VarId};

/// The most statements and expressions that one trace looks at.
const MOST_WORK: usize = 300_000;
/// The most iterations that are followed of a loop that is not drawn.
const MOST_ITERATIONS: i64 = 12;

pub struct Trace<'a> {
    facts: &'a Facts<'a>,
    plane: &'a Plane,
    pub values: Values<'a>,
    pub window: Window,
    pub history: History,
    pub points: Vec<Point>,
    pub notes: Vec<String>,
    /// Why there is nothing to draw.
    pub failure: Option<String>,
    /// The point that is running, and whether it has done anything yet.
    current: Option<Position>,
    is_busy: bool,
    step: usize,
    tile: Option<usize>,
    /// The least [excess](Window::excess) among the points of the current iteration of a drawn loop.
    least_excess: Option<i64>,
    /// How many indices each buffer was first given.
    ranks: PerVar<Option<usize>>,
}

/// Where control goes after a statement.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Onward,
    Continue,
    Break,
    Stop,
}

impl<'a> Trace<'a> {
    pub fn of(facts: &'a Facts<'a>, plane: &'a Plane, stand_ins: StandIns, window: Window) -> Trace<'a> {
        let mut trace = Trace {
            facts,
            plane,
            values: Values::new(facts, plane, stand_ins),
            window,
            history: History::default(),
            points: vec![],
            notes: vec![],
            failure: None,
            current: None,
            is_busy: false,
            step: 0,
            tile: None,
            least_excess: None,
            ranks: PerVar::default(),
        };
        // The title says which iteration of the loops around is meant, even if nothing reads their variables.
        for var in facts.outline().enclosing(plane.loops[0]).filter_map(|outer| facts[outer].binder()) {
            trace.values.integer_named(var);
        }
        trace.stmt(&facts[plane.loops[0]]);
        trace
    }

    fn note(&mut self, text: String) {
        const MOST_NOTES: usize = 6;
        if self.notes.len() < MOST_NOTES && !self.notes.contains(&text) {
            self.notes.push(text);
        }
    }

    fn fail(&mut self, reason: &str) -> Exit {
        self.failure.get_or_insert_with(|| format!("They are not drawn, since {reason}."));
        Exit::Stop
    }

    fn name(&self, var: VarId) -> String {
        format!("`{}`", words::excerpt(&self.facts.ir[var].name))
    }

    fn block(&mut self, block: &Block) -> Exit {
        self.values.work += 1 + block.len();
        if self.values.work > MOST_WORK || self.failure.is_some() {
            return self.fail("they take too long to follow");
        }
        deeper(|| block.iter().map(|stmt| self.stmt(stmt)).find(|&exit| exit != Exit::Onward).unwrap_or(Exit::Onward))
    }

    fn stmt(&mut self, stmt: &Stmt) -> Exit {
        if let StmtKind::If { arms, otherwise } = &stmt.kind {
            return self.branch(arms, otherwise);
        }
        self.accesses(stmt);
        match &stmt.kind {
            StmtKind::For(header) => return self.counted_loop(stmt.id, header),
            // Only data can differ between the iterations of a `while`, so one stands for all.
            StmtKind::While { condition, body } if self.test(*condition) != Some(false) => _ = self.block(body),
            StmtKind::Block { body, .. } => return self.block(body),
            StmtKind::Break => return Exit::Break,
            StmtKind::Continue => return Exit::Continue,
            StmtKind::Return(_) => return Exit::Stop,
            _ => {}
        }
        Exit::Onward
    }

    /// Follows every arm that may be taken. A jump counts only if it is sure to happen.
    fn branch(&mut self, arms: &[Arm], otherwise: &Block) -> Exit {
        let (mut is_sure, mut last) = (true, otherwise);
        for arm in arms {
            self.reads(arm.condition);
            match self.test(arm.condition) {
                Some(false) => {}
                Some(true) => {
                    last = &arm.body;
                    break;
                }
                None => {
                    is_sure = false;
                    self.block(&arm.body);
                }
            }
        }
        let exit = self.block(last);
        if is_sure { exit } else { Exit::Onward }
    }

    fn counted_loop(&mut self, id: StmtId, header: &Loop) -> Exit {
        let is_drawn = self.plane.loops.contains(&id);
        let exit = match self.values.integer(header.min).zip(self.values.integer(header.extent)) {
            Some((min, extent)) if is_drawn => self.drawn_loop(id, header, min, extent),
            Some((min, extent)) => self.other_loop(id, header, min, extent),
            None if is_drawn => self.fail(&format!("the bounds of {} depend on data", self.name(header.var))),
            None => {
                self.note(format!("The bounds of {} depend on data: it is taken to run.", self.name(header.var)));
                self.block(&header.body);
                Exit::Onward
            }
        };
        self.values.set_loop(header.var, None);
        if exit == Exit::Stop { Exit::Stop } else { Exit::Onward }
    }

    /// A loop within a point or beside the inner loop; or one between the drawn loops, of which one slice is drawn.
    fn other_loop(&mut self, id: StmtId, header: &Loop, min: i64, extent: i64) -> Exit {
        let is_between = self.plane.loops.iter().any(|inner| self.facts.outline().extent(id).contains(inner));
        let most = if is_between { 1 } else { MOST_ITERATIONS };
        if extent > most {
            let (name, count) = (self.name(header.var), words::count(most as usize, "iteration"));
            self.note(format!("The loop {name} is followed for only {count}."));
        }
        for value in min..min + extent.min(most) {
            self.values.set_loop(header.var, Some(value));
            if let exit @ (Exit::Break | Exit::Stop) = self.block(&header.body) {
                return exit;
            }
        }
        Exit::Onward
    }

    fn drawn_loop(&mut self, id: StmtId, header: &Loop, min: i64, extent: i64) -> Exit {
        let (first_step, mut last_step) = (self.step, self.step);
        let (mut least_excess, mut previous_excess, mut exit) = (self.least_excess, None, Exit::Onward);
        for value in min..min + extent {
            self.values.set_loop(header.var, Some(value));
            self.least_excess = None;
            if header.kind.is_independent() {
                self.step = first_step;
            }
            if self.plane.tile_loop == Some(id) {
                self.tile = Some(self.tile.map_or(0, |tile| tile + 1));
            }
            exit =
                if self.plane.loops.last() == Some(&id) { self.point(&header.body) } else { self.block(&header.body) };
            last_step = last_step.max(self.step);
            least_excess = least_excess.into_iter().chain(self.least_excess).min();
            // A loop that is outside the window, and is getting no nearer, is left: it may be very long.
            let is_leaving = previous_excess.zip(self.least_excess).is_some_and(|(old, new)| 1 < old && old <= new);
            if is_leaving || matches!(exit, Exit::Break | Exit::Stop) {
                break;
            }
            previous_excess = self.least_excess;
        }
        (self.step, self.least_excess) = (last_step, least_excess);
        exit
    }

    fn point(&mut self, body: &Block) -> Exit {
        let [Some(row), Some(column)] = self.plane.axes.map(|axis| self.values.integer_named(axis)) else {
            return self.fail("their variables depend on data");
        };
        let at = [row, column];
        self.least_excess = Some(self.window.excess(at));
        if self.least_excess != Some(0) {
            self.window.is_cropped = true;
            return self.block(&Block::new());
        }
        (self.current, self.is_busy) = (Some(at), false);
        let exit = self.block(body);
        self.current = None;
        if self.is_busy && self.points.iter().any(|point| point.at == at) {
            self.note("A point that runs more than once has the number of its first time.".into());
        } else if self.is_busy {
            self.step += 1;
            self.window.include(at);
            self.points.push(Point { at, step: self.step, tile: self.tile });
        }
        exit
    }
}

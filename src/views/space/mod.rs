//! The iteration space of two loops, as plain data: its points, their order, and the dependences between them.
//!
//! [`planes`] picks the loops. [`trace`] steps through them with small [`values`] for the sizes, as far as a [`window`]
//! allows, and [`history`] joins the points that touch one place. So an arrow is something that happens at those sizes,
//! whereas the dependence test speaks of all sizes, and of what it cannot rule out.

mod history;
mod planes;
#[cfg(test)]
mod tests;
mod trace;
mod values;
mod window;

use serde::Serialize;

use self::planes::Plane;
use self::trace::Trace;
use self::values::StandIns;
use self::window::Window;
use super::subject::Subject;
use crate::diagnostic::words;
use crate::ir::VarId;

/// The sizes to try. The first serves most nests, so that a program has the same one before and after a pass.
const SIZES: [i64; 3] = [6, 5, 4];
const MOST_ARROWS: usize = 300;

/// The values of the two variables: the outer one, which is the row, and the inner one, which is the column.
pub type Position = [i64; 2];

#[derive(Serialize)]
pub struct Space {
    /// It names the variables, and the values that stand in for what is not known.
    pub title: String,
    pub axes: [String; 2],
    /// In the order in which one thread would run them.
    pub points: Vec<Point>,
    pub arrows: Vec<Arrow>,
    /// Sentences on what is left out.
    pub notes: Vec<String>,
    /// How many lines of the view's text come before it.
    pub line: usize,
}

#[derive(Clone, Copy, Serialize)]
pub struct Point {
    pub at: Position,
    /// Its place in the order, from 1. The iterations of a parallel loop all start at the same step.
    pub step: usize,
    /// The number of its tile, if the nest is tiled.
    pub tile: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct Arrow {
    pub from: Position,
    pub to: Position,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Flow,
    Anti,
    Output,
}

impl Kind {
    pub const ALL: [Kind; 3] = [Kind::Flow, Kind::Anti, Kind::Output];

    pub fn name(self) -> &'static str {
        ["flow", "anti", "output"][self as usize]
    }
}

impl Arrow {
    pub fn distance(&self) -> [i64; 2] {
        [self.to[0] - self.from[0], self.to[1] - self.from[1]]
    }
}

/// The least and the greatest corner of a box round some points, of which there must be one.
pub fn corners(points: &[Point]) -> [Position; 2] {
    points.iter().fold([points[0].at; 2], |corners, point| window::widened(corners, point.at))
}

/// The first `most` spaces of the nest whose outermost loop is `root`, and whether it has more. A space that cannot be
/// drawn has no points, and a note.
pub fn of_nest(subject: &Subject, root: VarId, most: usize) -> (Vec<Space>, bool) {
    let planes = planes::of_nest(&subject.facts, root, most + 1);
    let spaces = planes.iter().take(most).map(|plane| describe(subject, plane, best_trace(subject, plane)));
    (spaces.collect(), planes.len() > most)
}

/// Looks for values with which the nest has some points, and then for a size at which all of them fit.
fn best_trace<'a>(subject: &'a Subject, plane: &'a Plane) -> Trace<'a> {
    let run = |stand_ins: StandIns, window: Window| Trace::of(&subject.facts, plane, stand_ins, window);
    let usual = StandIns { size: SIZES[0], is_last_iteration: false, has_low_starts: false };
    for stand_ins in [usual, StandIns { is_last_iteration: true, ..usual }, StandIns { has_low_starts: true, ..usual }]
    {
        let trace = run(stand_ins, Window::WHOLE);
        if trace.window.is_cropped {
            for &size in &SIZES[1..] {
                let smaller = run(StandIns { size, ..stand_ins }, Window::WHOLE);
                if !smaller.window.is_cropped && smaller.points.len() > 1 {
                    return smaller;
                }
            }
            return run(stand_ins, Window::CORNER);
        }
        if trace.points.len() > 1 || trace.failure.is_some() {
            return trace;
        }
    }
    run(usual, Window::WHOLE)
}

fn describe(subject: &Subject, plane: &Plane, trace: Trace) -> Space {
    let name = |var: VarId| words::excerpt(&subject.facts.ir[var].name);
    let axes = plane.axes.map(name);
    let mut title = format!("iterations of ({}, {})", axes[0], axes[1]);
    let Trace { mut points, mut notes, history, values, window, failure, .. } = trace;
    if let Some(reason) = failure {
        return Space { title, axes, points: vec![], arrows: vec![], notes: vec![reason], line: 0 };
    }
    for (position, &(var, value)) in values.assumed.iter().enumerate() {
        title += &format!("{} {} = {value}", if position == 0 { ", with" } else { "," }, name(var));
    }
    let mut arrows = history.arrows;
    let mut note = |applies: bool, text: &str| notes.extend(applies.then(|| text.to_string()));
    note(points.is_empty(), "None of them does anything.");
    note(window.is_cropped, "The nest goes on beyond these points.");
    note(history.has_outside_ends, "Dependences on statements outside the inner loop are not drawn.");
    note(arrows.len() > MOST_ARROWS, &format!("Only the first {MOST_ARROWS} arrows are drawn."));
    note(points.windows(2).any(|pair| pair[0].step >= pair[1].step), "Points with one number may run at once.");
    if plane.tile_loop.is_some() && points.iter().all(|point| point.tile == points[0].tile) {
        note(!points.is_empty(), "These points are all in one tile. Smaller tiles would show.");
        points.iter_mut().for_each(|point| point.tile = None);
    }
    arrows.truncate(MOST_ARROWS);
    Space { title, axes, points, arrows, notes, line: 0 }
}

//! Where the parts of an iteration space go in a picture. The unit is a pixel, and y grows downwards.

use crate::diagnostic::words;
use crate::views::space::{Arrow, Kind, Point, Position, Space, corners};

pub type Spot = [i64; 2];

pub const RADIUS: i64 = 14;
pub const FONT_SIZE: i64 = 13;
/// The length of an arrow's head.
pub const HEAD: i64 = 8;
const PITCH: i64 = 58;
const CHARACTER_WIDTH: i64 = 8;
const LINE_HEIGHT: i64 = 18;
/// The room for a caption under a narrow grid.
const LEAST_WIDTH: i64 = 400;

pub const INK: &str = "#171a21";
pub const FRAME: &str = "#e4e8ef";

/// The colour of a kind, and its line as Graphviz names it. The lines differ so that print needs no colour.
pub fn pen(kind: Kind) -> [&'static str; 2] {
    [["#0b5cbd", "solid"], ["#c2610c", "dashed"], ["#7423a8", "dotted"]][kind as usize]
}

#[derive(Default)]
pub struct Scene {
    pub size: Spot,
    /// Two corners of each box: round a tile, or round a row or a column that runs at once.
    pub frames: Vec<[Spot; 2]>,
    pub curves: Vec<Curve>,
    /// The centre and the number of each point.
    pub discs: Vec<(Spot, usize)>,
    /// Plain text, by its centre.
    pub labels: Vec<(Spot, String)>,
}

pub struct Curve {
    pub kind: Kind,
    /// A cubic Bézier curve, which ends where the head starts.
    pub controls: [Spot; 4],
    pub tip: Spot,
}

impl Scene {
    /// The space must have some point.
    pub fn of(space: &Space) -> Scene {
        let [least, greatest] = corners(&space.points);
        let length = |text: &str| text.chars().count() as i64 * CHARACTER_WIDTH;
        let value_width = length(&least[0].to_string()).max(length(&greatest[0].to_string()));
        let margin = length(&space.axes[0]) + value_width + PITCH;
        let span = (greatest[1] - least[1]) * PITCH;
        let width = (margin + span + PITCH * 3 / 4).max(LEAST_WIDTH).max(length(&space.axes[1]) + 2 * margin);
        let left = margin + (width - margin - span - PITCH * 3 / 4) / 2;
        let mut scene = Scene { size: [width, LINE_HEIGHT], ..Scene::default() };
        scene.paragraph(&space.title);

        let top = scene.size[1] + PITCH;
        let spot = |at: Position| [left + (at[1] - least[1]) * PITCH, top + (at[0] - least[0]) * PITCH];
        let bottom = spot(greatest)[1];
        scene.labels.push(([left + span / 2, top - PITCH + 4], space.axes[1].clone()));
        scene
            .labels
            .push(([left - margin + 8 + length(&space.axes[0]) / 2, (top + bottom) / 2], space.axes[0].clone()));
        for column in least[1]..=greatest[1] {
            scene.labels.push(([spot([least[0], column])[0], top - 35], column.to_string()));
        }
        for row in least[0]..=greatest[0] {
            scene.labels.push(([left - 33 - value_width / 2, spot([row, least[1]])[1]], row.to_string()));
        }
        for [first, last] in groups(&space.points) {
            scene.frames.push([spot(first).map(|at| at - RADIUS - 6), spot(last).map(|at| at + RADIUS + 6)]);
        }
        for arrow in &space.arrows {
            scene.curves.push(Curve::new(arrow.kind, spot(arrow.from), spot(arrow.to), bend(space, arrow), RADIUS));
        }
        scene.discs.extend(space.points.iter().map(|point| (spot(point.at), point.step)));

        scene.size[1] = bottom + PITCH * 3 / 4;
        scene.legend(&super::kinds(space));
        for note in &space.notes {
            scene.paragraph(note);
        }
        scene
    }

    fn legend(&mut self, kinds: &[Kind]) {
        const ENTRY_WIDTH: i64 = 110;
        let [mut x, y] = [(self.size[0] - ENTRY_WIDTH * kinds.len() as i64) / 2 + 10, self.size[1]];
        for &kind in kinds {
            self.curves.push(Curve::new(kind, [x, y], [x + 36, y], 0, 0));
            self.labels.push(([x + 44 + kind.name().len() as i64 * CHARACTER_WIDTH / 2, y], kind.name().into()));
            x += ENTRY_WIDTH;
        }
        self.size[1] += if kinds.is_empty() { 0 } else { LINE_HEIGHT + 4 };
    }

    /// Adds centred lines at the bottom.
    fn paragraph(&mut self, text: &str) {
        let room = (self.size[0] / CHARACTER_WIDTH) as usize - 2;
        for line in crate::report::view::fit_to(room, &words::joined(text.split('`'), "")) {
            self.labels.push(([self.size[0] / 2, self.size[1]], line.trim_start().into()));
            self.size[1] += LINE_HEIGHT;
        }
    }
}

/// The corners of each tile, or else of each set of points that share a step and a row or a column.
fn groups(points: &[Point]) -> Vec<[Position; 2]> {
    let key = |point: &Point| point.tile.unwrap_or(point.step);
    let mut groups = Vec::new();
    for point in points {
        let members = Vec::from_iter(points.iter().copied().filter(|other| key(other) == key(point)));
        let [first, last] = corners(&members);
        let is_band = members.len() > 1 && (first[0] == last[0] || first[1] == last[1]);
        if (point.tile.is_some() || is_band) && members[0].at == point.at {
            groups.push([first, last]);
        }
    }
    groups
}

/// How far to one side an arrow is pulled: clear of any points in its way, and of other kinds between the same two.
fn bend(space: &Space, arrow: &Arrow) -> i64 {
    let [down, right] = arrow.distance();
    let meets_a_point = (2..=down.abs().max(right.abs())).any(|parts| down % parts == 0 && right % parts == 0);
    let has = |kind: &Kind| space.arrows.contains(&Arrow { kind: *kind, ..*arrow });
    let rivals = Kind::ALL[..arrow.kind as usize].iter().filter(|kind| has(kind)).count();
    if meets_a_point { [46, -46, 60][rivals] } else { [0, 22, -22][rivals] }
}

impl Curve {
    /// An arc that starts and ends `gap` short of two spots.
    fn new(kind: Kind, from: Spot, to: Spot, bend: i64, gap: i64) -> Curve {
        let aside = towards([0, 0], [to[1] - from[1], from[0] - to[0]], bend);
        let pull = [0, 1].map(|axis| (from[axis] + to[axis]) / 2 + aside[axis]);
        let (start, end) = (towards(from, pull, gap), towards(to, pull, gap + HEAD));
        let control = |end: Spot| [0, 1].map(|axis| (end[axis] + 2 * pull[axis]) / 3);
        Curve { kind, controls: [start, control(start), control(end), end], tip: towards(to, pull, gap) }
    }
}

/// The spot at some distance from `from`, on the way to `to`.
fn towards(from: Spot, to: Spot, distance: i64) -> Spot {
    let way = [0, 1].map(|axis| (to[axis] - from[axis]) as f64);
    let length = (way[0] * way[0] + way[1] * way[1]).sqrt();
    [0, 1].map(|axis| from[axis] + (way[axis] * distance as f64 / length).round() as i64)
}

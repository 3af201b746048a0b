//! An iteration space as text: a grid of numbers for each kind of dependence, with arrows between neighbours.

use crate::diagnostic::words;
use crate::views::WIDTH;
use crate::views::space::{Arrow, Kind, Position, Space, corners};

/// By the change of row, and then of column, each from -1 to 1.
const ARROWS: [[char; 3]; 3] = [['↖', '↑', '↗'], ['←', ' ', '→'], ['↙', '↓', '↘']];
const CROSSING: char = '╳';
const INDENT: &str = "    ";
/// How many distances of one kind are listed, of the arrows that are too long for the grid.
const MOST_DISTANCES: usize = 4;

/// The grids fit the screen. The other lines may be of any length.
pub fn lines(space: &Space) -> Vec<String> {
    let mut lines = vec![format!("  {}", space.title)];
    if !space.points.is_empty() {
        let is_drawn = |kind: &Kind| space.arrows.iter().any(|arrow| arrow.kind == *kind && is_short(arrow));
        let mut grids = Vec::from_iter(Kind::ALL.into_iter().filter(is_drawn).map(|kind| grid(space, Some(kind))));
        if grids.is_empty() {
            grids.push(grid(space, None));
        }
        let width = grids[0].iter().map(|line| line.chars().count()).max().unwrap_or(0).max("output".len());
        for abreast in grids.chunks((WIDTH / (width + INDENT.len())).max(1)) {
            for row in 0..abreast[0].len() {
                let line = words::joined(abreast.iter().map(|grid| format!("{INDENT}{:width$}", grid[row])), "");
                lines.push(line.trim_end().into());
            }
        }
        lines.extend(super::kinds(space).into_iter().filter_map(|kind| long_arrows(space, kind)));
    }
    lines.extend(space.notes.iter().map(|note| format!("{INDENT}{note}")));
    lines
}

fn is_short(arrow: &Arrow) -> bool {
    arrow.distance().iter().all(|change| change.abs() <= 1)
}

/// A heading, the values of the columns, and then the rows, with a line between them if there are arrows.
fn grid(space: &Space, kind: Option<Kind>) -> Vec<String> {
    let [least, greatest] = corners(&space.points);
    let widest = |axis: usize| least[axis].to_string().len().max(greatest[axis].to_string().len());
    // Values that are too wide for a column are shown as offsets from the first.
    let base = if widest(1) > 3 { least[1] } else { 0 };
    let (pitch, spacing) = if kind.is_some() { (5, 2) } else { (4, 1) };
    let place = |at: Position| [(at[0] - least[0]) as usize * spacing, (at[1] - least[1]) as usize * pitch + 2];
    let [last_line, last_column] = place(greatest);
    let mut cells = vec![vec![' '; last_column + 1]; last_line + 1];
    for point in &space.points {
        let [line, column] = place(point.at);
        for (back, digit) in point.step.to_string().chars().rev().enumerate() {
            cells[line][column - back] = digit;
        }
    }
    for arrow in space.arrows.iter().filter(|arrow| Some(arrow.kind) == kind && is_short(arrow)) {
        let ([down, right], from, to) = (arrow.distance(), place(arrow.from), place(arrow.to));
        let cell = &mut cells[from[0].midpoint(to[0])][from[1].midpoint(to[1])];
        *cell = if *cell == ' ' { ARROWS[(down + 1) as usize][(right + 1) as usize] } else { CROSSING };
    }

    let short = |name: &String| if name.chars().count() > 8 { "…".into() } else { name.clone() };
    let corner = format!("{}\\{}", short(&space.axes[0]), short(&space.axes[1]));
    let margin = corner.chars().count().max(widest(0));
    let values =
        words::joined((least[1]..=greatest[1]).map(|value| format!("{:>3}", value - base)), &" ".repeat(pitch - 3));
    let mut lines = vec![kind.map_or("order", Kind::name).to_string(), format!("{corner:>margin$} │{values}")];
    if base != 0 {
        lines[0] += &format!(" (columns from {base})");
    }
    for (line, cells) in cells.iter().enumerate() {
        let value = if line % spacing == 0 { (least[0] + (line / spacing) as i64).to_string() } else { String::new() };
        lines.push(format!("{value:>margin$} │{}", String::from_iter(cells)));
    }
    lines
}

/// One line on the arrows of a kind that join points that are not neighbours.
fn long_arrows(space: &Space, kind: Kind) -> Option<String> {
    let long = Vec::from_iter(space.arrows.iter().filter(|arrow| arrow.kind == kind && !is_short(arrow)));
    let mut distances = Vec::new();
    for arrow in &long {
        if !distances.contains(&arrow.distance()) {
            distances.push(arrow.distance());
        }
    }
    let pair = |[row, column]: Position| format!("({row}, {column})");
    let (from, to) = long.first().map(|first| (pair(first.from), pair(first.to)))?;
    let mut listed = Vec::from_iter(distances.iter().take(MOST_DISTANCES).map(|&distance| pair(distance)));
    if distances.len() > MOST_DISTANCES {
        listed.push(words::count(distances.len() - MOST_DISTANCES, "other"));
    }
    let (count, listed) =
        (words::count(long.len(), &format!("longer {} arrow", kind.name())), words::list(listed, "and"));
    Some(format!("{INDENT}{count}, of distance {listed}, such as {from} → {to}"))
}

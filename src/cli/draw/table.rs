//! A buffer's elements, in aligned columns that fit a small terminal.

use anstyle::Style;

use super::LINE_WIDTH;
use crate::diagnostic::words;
use crate::session::{Plane, Table};

const FAINT: Style = Style::new().dimmed();
const GAP: &str = "…";
const SPACING: usize = 2;

/// A heading, and then a cell for each line.
type Column = Vec<String>;

pub fn draw(table: &Table) -> String {
    let mut text = format!("{}: {}[{}]\n", table.name, table.element, words::joined(&table.extents, ", "));
    if table.planes.is_empty() {
        text += "(no elements)\n";
    }
    for plane in with_gaps(&table.planes, |plane| plane.number) {
        match plane {
            None => text += &format!("{GAP}\n"),
            Some(plane) if table.extents.len() == 1 => text += &list(&table.columns, &plane.rows[0].cells),
            Some(plane) if plane.indices.is_empty() => text += &grid(&table.columns, plane),
            Some(plane) => {
                text += &format!("[x, y, {}]\n{}", words::joined(&plane.indices, ", "), grid(&table.columns, plane));
            }
        }
    }
    text
}

/// The items, with a `None` wherever their numbers jump.
fn with_gaps<T>(items: &[T], number: impl Fn(&T) -> usize) -> Vec<Option<&T>> {
    let mut all = Vec::new();
    for (at, item) in items.iter().enumerate() {
        if at > 0 && number(item) != number(&items[at - 1]) + 1 {
            all.push(None);
        }
        all.push(Some(item));
    }
    all
}

/// Each element below its index, over as many pairs of lines as that takes.
fn list(indices: &[usize], cells: &[String]) -> String {
    let elements: Vec<_> = indices.iter().zip(cells).collect();
    let column = |element: Option<&(&usize, &String)>| match element {
        Some((index, cell)) => vec![format!("[{index}]"), cell.to_string()],
        None => vec![String::new(), GAP.into()],
    };
    let columns: Vec<Column> = with_gaps(&elements, |element| *element.0).into_iter().map(column).collect();
    let widest = columns.iter().map(width).max().unwrap_or(0);
    let mut text = String::new();
    for band in columns.chunks((LINE_WIDTH / (widest + SPACING)).max(1)) {
        let widths = vec![widest; band.len()];
        text += &format!("{FAINT}{}{FAINT:#}\n{}\n", line(band, &widths, 0), line(band, &widths, 1));
    }
    text
}

/// A line for each row. Columns go from the middle until the rest fit.
fn grid(indices: &[usize], plane: &Plane) -> String {
    let rows = with_gaps(&plane.rows, |row| row.number);
    let mut labels = vec![String::from("y\\x")];
    labels.extend(rows.iter().map(|row| row.map_or(GAP.into(), |row| row.number.to_string())));
    let margin = width(&labels);
    let column = |position: Option<&usize>| -> Column {
        let Some(&at) = position else { return vec![GAP.into(); labels.len()] };
        let cells = rows.iter().map(|row| row.map_or(GAP.into(), |row| row.cells[at].clone()));
        std::iter::once(indices[at].to_string()).chain(cells).collect()
    };
    let mut positions: Vec<usize> = (0..indices.len()).collect();
    loop {
        let columns: Vec<Column> = with_gaps(&positions, |&at| indices[at]).into_iter().map(column).collect();
        let widths: Vec<usize> = columns.iter().map(width).collect();
        let heading = line(&columns, &widths, 0);
        let length = heading.chars().count();
        if margin + " │".chars().count() + length > LINE_WIDTH && positions.len() > 2 {
            positions.remove(positions.len() / 2);
            continue;
        }
        let rule = format!("{}─┼{}", "─".repeat(margin), "─".repeat(length));
        let mut text = format!("{FAINT}{:>margin$} │{heading}{FAINT:#}\n{FAINT}{rule}{FAINT:#}\n", labels[0]);
        for (at, label) in labels.iter().enumerate().skip(1) {
            text += &format!("{FAINT}{label:>margin$} │{FAINT:#}{}\n", line(&columns, &widths, at));
        }
        return text;
    }
}

fn width(column: &Column) -> usize {
    column.iter().map(|cell| cell.chars().count()).max().unwrap_or(0)
}

fn line(columns: &[Column], widths: &[usize], at: usize) -> String {
    columns.iter().zip(widths).map(|(column, width)| format!("{:>1$}", column[at], width + SPACING)).collect()
}

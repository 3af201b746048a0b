//! A buffer's elements as a table. Of a long dimension, only the two ends are kept.

use serde::Serialize;

use crate::engine::Buffer;

/// The most positions that are shown whole, and how many are kept at each end if there are more.
struct Room(usize, usize);

const LIST: Room = Room(64, 10);
const COLUMNS: Room = Room(16, 5);
const ROWS: Room = Room(16, 4);
const ROWS_OF_A_PLANE: Room = Room(8, 2);
const PLANES: Room = Room(4, 1);

/// Elements have been left out wherever the number of a column, a row or a plane jumps.
#[derive(Serialize)]
pub struct Table {
    /// The buffer's name, or the expression that refers to it.
    pub name: String,
    pub element: String,
    /// Innermost first. There is at least one.
    pub extents: Vec<usize>,
    /// The first index of each cell in a row.
    pub columns: Vec<usize>,
    /// One for up to two dimensions, and none if the buffer is empty.
    pub planes: Vec<Plane>,
}

#[derive(Serialize)]
pub struct Plane {
    pub number: usize,
    /// The third and later indices of its cells.
    pub indices: Vec<usize>,
    pub rows: Vec<Row>,
}

#[derive(Serialize)]
pub struct Row {
    /// The second index of its cells.
    pub number: usize,
    pub cells: Vec<String>,
}

impl Table {
    /// `show` gives the element at a flat index.
    pub fn new(name: &str, element: String, extents: Vec<usize>, show: impl Fn(usize) -> String) -> Table {
        let extents = if extents.is_empty() { vec![1] } else { extents };
        let mut table = Table { name: name.into(), element, extents: extents.clone(), columns: vec![], planes: vec![] };
        if extents.contains(&0) {
            return table;
        }
        let (width, height, outer) = (extents[0], *extents.get(1).unwrap_or(&1), extents.get(2..).unwrap_or_default());
        let planes: usize = outer.iter().product();
        table.columns = kept(width, if extents.len() == 1 { LIST } else { COLUMNS });
        for plane in kept(planes, PLANES) {
            let mut rows = Vec::new();
            for y in kept(height, if planes == 1 { ROWS } else { ROWS_OF_A_PLANE }) {
                let cells = table.columns.iter().map(|x| show(x + width * (y + height * plane))).collect();
                rows.push(Row { number: y, cells });
            }
            let (mut indices, mut rest) = (Vec::new(), plane);
            for extent in outer {
                indices.push(rest % extent);
                rest /= extent;
            }
            table.planes.push(Plane { number: plane, indices, rows });
        }
        table
    }

    pub fn of(name: &str, buffer: &Buffer) -> Table {
        let extents = buffer.extents.iter().map(|&extent| extent as usize).collect();
        Table::new(name, buffer.element.to_string(), extents, |index| buffer.element.show(buffer.value(index)))
    }
}

fn kept(extent: usize, Room(most, at_each_end): Room) -> Vec<usize> {
    if extent <= most { (0..extent).collect() } else { (0..at_each_end).chain(extent - at_each_end..extent).collect() }
}

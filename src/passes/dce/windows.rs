//! Stores that wait for a read. Each can be seen only from a window of positions, and a read wakes those that it is in.
//!
//! This is a segment tree for each region, with only the cells in use stored. A window is cut into a few aligned
//! cells, and a position lies in one cell of each size, so both operations take logarithmic time.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::flow::Position;
use crate::analysis::points_to::Region;

pub struct Windows {
    /// The number of the first leaf. Cell `n` covers cells `2n` and `2n + 1`.
    leaves: usize,
    cells: FxHashMap<(Region, usize), SmallVec<[Position; 2]>>,
}

impl Windows {
    pub fn new(positions: usize) -> Windows {
        Windows { leaves: positions.next_power_of_two(), cells: FxHashMap::default() }
    }

    pub fn insert(&mut self, region: Region, window: Range<Position>, store: Position) {
        let (mut start, mut end) = (self.leaves + window.start, self.leaves + window.end);
        while start < end {
            if start % 2 == 1 {
                self.cells.entry((region, start)).or_default().push(store);
            }
            if end % 2 == 1 {
                self.cells.entry((region, end - 1)).or_default().push(store);
            }
            (start, end) = (start.div_ceil(2), end / 2);
        }
    }

    /// Takes out the stores that a read at this position may see.
    pub fn wake(&mut self, region: Region, read: Position) -> Vec<Position> {
        let cells = std::iter::successors(Some(self.leaves + read), |&cell| (cell > 1).then_some(cell / 2));
        cells.filter_map(|cell| self.cells.remove(&(region, cell))).flatten().collect()
    }
}

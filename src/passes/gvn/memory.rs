//! The writes so far, to tell which of them a load may see.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::points_to::{Region, Regions};
use crate::diagnostic::Span;
use crate::ir::VarId;

/// How many stores that miss a load it can see past.
const STORES_SKIPPED: usize = 16;

/// A scalar index: the number of a value, plus a literal.
type Index = Option<(u32, i32)>;

pub struct Element {
    pub buffer: VarId,
    pub indices: SmallVec<[Index; 2]>,
}

impl Element {
    fn is_apart_from(&self, other: &Element) -> bool {
        let differ = |(a, b): (&Index, &Index)| {
            a.zip(*b).is_some_and(|((a, a_offset), (b, b_offset))| a == b && a_offset != b_offset)
        };
        (self.buffer, self.indices.len()) == (other.buffer, other.indices.len())
            && self.indices.iter().zip(&other.indices).any(differ)
    }
}

struct Write {
    /// Later writes have larger versions.
    version: u32,
    span: Span,
    element: Option<Element>,
}

#[derive(Default)]
pub struct Memory {
    writes: FxHashMap<Region, Vec<Write>>,
    clock: u32,
}

impl Memory {
    /// Without an element, anything in the regions may have been written.
    pub fn write(&mut self, regions: &[Region], element: Option<&Element>, span: Span) {
        self.clock += 1;
        for &region in regions {
            let writes = self.writes.entry(region).or_default();
            if element.is_none() {
                writes.clear();
            }
            let element =
                element.map(|element| Element { indices: SmallVec::from_slice(&element.indices), ..*element });
            writes.push(Write { version: self.clock, span, element });
        }
    }

    /// The version and place of the last write that a read may see. Two reads that see the same one are equal.
    pub fn last_write(&self, regions: &Regions, element: Option<&Element>) -> (u32, Span) {
        let misses = |write: &Write| element.zip(write.element.as_ref()).is_some_and(|(a, b)| a.is_apart_from(b));
        let last = |region: &Region| {
            let mut latest_first = self.writes.get(region)?.iter().rev().enumerate();
            let (_, write) = latest_first.find(|(skipped, write)| *skipped == STORES_SKIPPED || !misses(write))?;
            Some((write.version, write.span))
        };
        regions.iter().filter_map(last).max().unwrap_or_default()
    }
}

//! Tells which elements of different productions of a Func are the same element.
//!
//! Lowering leaves no coordinates behind: each tile's buffer starts at 0. But a Func is pure, so whenever an element is
//! computed it gets the same value from the same input elements. Elements that agree in both *look alike*, and are
//! taken to be one. That is in doubt if they read no input, or if two that look alike are ever seen side by side, as
//! happens beyond a clamped edge. Such elements give a lower and an upper bound instead of a count.

use rustc_hash::{FxHashMap, FxHashSet};

/// An element as one production left it.
#[derive(Clone, Copy)]
pub struct Record {
    pub value: u64,
    /// A hash of the input elements that it was computed from, or 0 if there are none.
    pub origin: u64,
    pub address: u32,
    pub production: u64,
}

/// The elements that have one look.
#[derive(Default)]
struct Look {
    /// The last group that had any, and how many it had. Within a group, each address is another element.
    group: u64,
    in_group: u32,
    most_in_a_group: u32,
    in_all_groups: u64,
    has_origin: bool,
}

#[derive(Default)]
pub struct Lookalikes {
    /// By the buffer's row, the value and the origin.
    looks: FxHashMap<(usize, u64, u64), Look>,
    groups: u64,
    pub records: u64,
}

/// What a look takes, with its key and the table's spare room.
const LOOK_BYTES: u64 = 96;

impl Lookalikes {
    /// Takes in the records of one buffer's life, and gives the bytes that this needed. Each production is a group,
    /// unless the buffer is a sliding window, in which an element keeps its address from one to the next.
    pub fn add(&mut self, row: usize, records: &[Record], slides: bool) -> u64 {
        let (known, mut in_window) = (self.looks.len(), FxHashSet::default());
        self.records += records.len() as u64;
        for group in records.chunk_by(|a, b| slides || a.production == b.production) {
            self.groups += 1;
            for &Record { value, origin, address, .. } in group {
                let look = self.looks.entry((row, value, origin)).or_default();
                if look.group != self.groups {
                    (look.group, look.in_group, look.has_origin) = (self.groups, 0, origin != 0);
                }
                let is_new = !slides || in_window.insert((address, value, origin));
                look.in_group += u32::from(is_new);
                look.most_in_a_group = look.most_in_a_group.max(look.in_group);
                look.in_all_groups += u64::from(is_new || !look.has_origin);
            }
        }
        (self.looks.len() - known) as u64 * LOOK_BYTES
    }

    /// The least and the most distinct elements that the records can be of.
    pub fn distinct(&self) -> [u64; 2] {
        let (mut least, mut most) = (0, 0);
        for look in self.looks.values() {
            least += u64::from(look.most_in_a_group);
            most += if look.has_origin && look.most_in_a_group == 1 { 1 } else { look.in_all_groups };
        }
        [least, most]
    }
}

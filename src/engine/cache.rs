//! A model of one level of data cache, which makes the locality of a run countable.
//!
//! Memory is cut into lines, and line `n` can sit only in set `n % sets`. A set holds its most recently used lines.
//! An access to any other line is a miss, whether it loads or stores.

use std::fmt;
use std::str::FromStr;

use rustc_hash::FxHashMap;

use super::{Argument, Event};
use crate::diagnostic::words;

/// A set is searched way by way.
const MAX_WAYS: u64 = 1024;
/// The model keeps a word for each line.
const MAX_LINES: u64 = 1 << 22;
/// The widest element, so that none lies across two lines.
const MIN_LINE: u64 = 8;
const NO_LINE: u64 = u64::MAX;

/// The geometry of a cache, written `SIZE,WAYS,LINE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheShape {
    size: u64,
    ways: u64,
    line: u64,
}

impl Default for CacheShape {
    fn default() -> CacheShape {
        CacheShape { size: 32 << 10, ways: 8, line: 64 }
    }
}

impl FromStr for CacheShape {
    type Err = String;

    fn from_str(text: &str) -> Result<CacheShape, String> {
        let [size, ways, line] = text.split(',').map(str::trim).collect::<Vec<_>>()[..] else {
            return Err("expected SIZE,WAYS,LINE, such as 32K,8,64".into());
        };
        let size = words::read_bytes(size).ok_or("the size must be a number of bytes, such as 32K")?;
        let ways = ways.parse().ok().filter(|ways| (1..=MAX_WAYS).contains(ways));
        let ways = ways.ok_or(format!("the number of ways must be from 1 to {MAX_WAYS}"))?;
        let line = words::read_bytes(line).filter(|&line| line >= MIN_LINE && line.is_power_of_two());
        let line = line.ok_or(format!("the line must be a power of two, and at least {MIN_LINE} bytes"))?;
        if size == 0 || line.checked_mul(ways).is_none_or(|set| size % set != 0) {
            return Err(format!("the size must be one or more whole sets, each of {ways} x {line} bytes"));
        }
        if size / line > MAX_LINES {
            return Err(format!("the cache may have at most {} lines", words::grouped(MAX_LINES)));
        }
        Ok(CacheShape { size, ways, line })
    }
}

impl fmt::Display for CacheShape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} bytes, {}-way, {}-byte lines", words::grouped(self.size), self.ways, self.line)
    }
}

pub struct Cache {
    shape: CacheShape,
    sets: u64,
    /// The lines of each set in turn, the most recently used first.
    held: Vec<u64>,
    /// The first line of each buffer, by its number.
    starts: Vec<u64>,
    /// The first line that no buffer has had.
    unused: u64,
    /// Where released buffers started, by their number of lines.
    released: FxHashMap<u64, Vec<u64>>,
    pub misses: u64,
}

impl Cache {
    /// An empty cache, for a run on these arguments.
    pub fn new(shape: CacheShape, arguments: &[Argument]) -> Cache {
        let lines = shape.size / shape.line;
        let (starts, unused, released, misses) = Default::default();
        let held = vec![NO_LINE; lines as usize];
        let mut cache = Cache { shape, sets: lines / shape.ways, held, starts, unused, released, misses };
        for argument in arguments {
            if let Argument::Buffer(buffer) = argument {
                cache.place(cache.starts.len(), buffer.bytes.len() as u64);
            }
        }
        cache
    }

    pub fn observe(&mut self, event: Event) {
        match event {
            Event::Access { buffer, index, element_bytes, .. } => {
                let line = (index * u64::from(element_bytes)) >> self.shape.line.trailing_zeros();
                self.touch(self.starts[buffer as usize].wrapping_add(line));
            }
            Event::Allocate { buffer, bytes, .. } => self.place(buffer as usize, bytes),
            Event::Release { buffer, bytes, .. } => {
                self.released.entry(bytes.div_ceil(self.shape.line)).or_default().push(self.starts[buffer as usize]);
            }
            Event::Miss { .. } | Event::Produce { .. } | Event::Print { .. } => {}
        }
    }

    /// Like a real allocator, this reuses memory, so a scratch buffer in a loop stays in the cache.
    fn place(&mut self, buffer: usize, bytes: u64) {
        let lines = bytes.div_ceil(self.shape.line);
        let start = self.released.get_mut(&lines).and_then(Vec::pop).unwrap_or_else(|| {
            let end = self.unused.wrapping_add(lines);
            std::mem::replace(&mut self.unused, end)
        });
        self.starts.resize(self.starts.len().max(buffer + 1), 0);
        self.starts[buffer] = start;
    }

    fn touch(&mut self, line: u64) {
        let ways = self.shape.ways as usize;
        // Each line moves back a place, up to the gap that this one leaves. If it leaves none, the oldest drops out.
        let mut moving = line;
        for way in &mut self.held[(line % self.sets) as usize * ways..][..ways] {
            moving = std::mem::replace(way, moving);
            if moving == line {
                return;
            }
        }
        self.misses += 1;
    }
}

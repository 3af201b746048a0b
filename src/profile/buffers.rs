//! Turns the numbers by which a run's events know its buffers into names, and says whose memory each buffer is.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Subject;
use crate::engine::{Argument, Executable, PartKind, SiteWork, is_buffer_of};
use crate::ir::{FuncId, Text};

#[derive(Clone, Copy, Default, Serialize)]
pub struct Gauge {
    #[serde(skip)]
    live_bytes: u64,
    pub peak_bytes: u64,
}

impl Gauge {
    pub fn grow(&mut self, bytes: u64) {
        self.live_bytes += bytes;
        self.peak_bytes = self.peak_bytes.max(self.live_bytes);
    }

    pub fn shrink(&mut self, bytes: u64) {
        self.live_bytes -= bytes;
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Maker {
    Caller,
    Allocate,
    New,
}

/// One of the entry's buffers, or all those that one function makes under one name.
#[derive(Serialize)]
pub struct BufferRow {
    pub name: String,
    pub made_by: Maker,
    pub allocations: u64,
    #[serde(flatten)]
    pub memory: Gauge,
    pub cache_misses: Option<u64>,
}

impl BufferRow {
    fn new(name: String, made_by: Maker) -> BufferRow {
        BufferRow { name, made_by, allocations: 0, memory: Gauge::default(), cache_misses: None }
    }
}

/// A position in [`Buffers::rows`], and the part whose memory the buffer is.
#[derive(Clone, Copy, Default)]
struct Place {
    row: usize,
    owner: usize,
}

pub struct Buffers {
    /// The entry's, and then the others as they first appear, so every run on one input has the same list.
    pub rows: Vec<BufferRow>,
    pub sites: Vec<SiteWork>,
    /// For each part, its function with that one's name, and its own name if it is a Func.
    parts: Vec<(FuncId, Text, Option<Text>)>,
    by_name: FxHashMap<(FuncId, String), usize>,
    by_site: Vec<Option<Place>>,
    by_number: Vec<Place>,
}

impl Buffers {
    pub fn new(subject: Subject, executable: &Executable) -> Buffers {
        let (entry, sites) = (&subject.program[subject.entry], executable.sites(None));
        let mut rows = Vec::new();
        for (param, argument) in entry.params.iter().zip(subject.arguments) {
            if let Argument::Buffer(_) = argument {
                rows.push(BufferRow::new(entry.ir[param.var].name.to_string(), Maker::Caller));
            }
        }
        let mut parts = Vec::new();
        for part in executable.parts() {
            let func = (part.kind == PartKind::Func).then(|| part.name.clone());
            parts.push((part.function, subject.program[part.function].name.clone(), func));
        }
        let by_number = (0..rows.len()).map(|row| Place { row, owner: 0 }).collect();
        Buffers { rows, by_site: vec![None; sites.len()], sites, parts, by_name: FxHashMap::default(), by_number }
    }

    pub fn allocate(&mut self, site: u32, buffer: u32) {
        let (site, buffer) = (site as usize, buffer as usize);
        let place = self.by_site[site].unwrap_or_else(|| self.place_for(site));
        self.by_site[site] = Some(place);
        self.by_number.resize(self.by_number.len().max(buffer + 1), Place::default());
        self.by_number[buffer] = place;
        self.rows[place.row].allocations += 1;
    }

    /// A Func's buffer is allocated outside its `produce` block, so only the name ties the two together.
    fn place_for(&mut self, site: usize) -> Place {
        let SiteWork { part, ref subject, .. } = self.sites[site];
        let (function, function_name, _) = &self.parts[part];
        let (name, made_by) = match subject {
            Some(name) => (name.to_string(), Maker::Allocate),
            None => (format!("new in {function_name}"), Maker::New),
        };
        let find = |wanted: &dyn Fn(&str) -> bool| {
            self.parts.iter().position(|other| other.0 == *function && other.2.as_deref().is_some_and(wanted))
        };
        let owner = find(&|func| func == name).or_else(|| find(&|func| is_buffer_of(&name, func))).unwrap_or(part);
        let row = *self.by_name.entry((*function, name.clone())).or_insert(self.rows.len());
        if row == self.rows.len() {
            self.rows.push(BufferRow::new(name, made_by));
        }
        Place { row, owner }
    }

    pub fn row(&self, buffer: u32) -> usize {
        self.by_number[buffer as usize].row
    }

    pub fn row_mut(&mut self, buffer: u32) -> &mut BufferRow {
        &mut self.rows[self.by_number[buffer as usize].row]
    }

    pub fn owner(&self, buffer: u32) -> usize {
        self.by_number[buffer as usize].owner
    }
}

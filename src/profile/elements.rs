//! Counts how often each part computes each of its elements.
//!
//! Within one `produce` block and one buffer, an address is an element. So a first store there computes an element,
//! and a later one either computes it again, as a split's tail does, or updates it. From one `produce` block to the
//! next an address means nothing, since the buffer may be new or folded, and [`super::lookalikes`] takes over.

use std::io;

use serde::Serialize;

use super::buffers::{Buffers, Maker};
use super::lookalikes::{Lookalikes, Record};
use super::{Profile, Subject};
use crate::diagnostic::Diagnostic;
use crate::engine::{Event, Executable, Profiling, SiteWork};

/// Bounds that are further apart than this factor say too little to be worth giving.
const WIDEST_RANGE: f64 = 1.5;

/// What a part stored, in lanes. Each member of a Tuple counts.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Elements {
    /// The stores that are not updates.
    pub computed: u64,
    pub updates: u64,
    /// The elements of each production, added up.
    pub produced: u64,
    /// The least and the most distinct elements that those stores can have been to.
    pub distinct: [u64; 2],
    /// Whether some elements were taken to be the same because they look alike.
    pub is_inferred: bool,
    /// The least and the most that `computed / distinct` can be, unless those are far apart.
    pub recompute: Option<[f64; 2]>,
}

/// What one part has stored in one live buffer.
#[derive(Default)]
struct Written {
    part: usize,
    records: Vec<Record>,
    /// For each address, the position of its latest record plus one, or 0.
    latest: Vec<u32>,
    /// The last production in which the part itself read the buffer.
    read_in: Option<u64>,
    /// The loads of these elements, and those that came after a later production.
    loads: u64,
    late_loads: u64,
}

impl Written {
    fn latest(&self, index: u64) -> Option<usize> {
        (*self.latest.get(index as usize)? as usize).checked_sub(1)
    }

    fn bytes(&self) -> u64 {
        (self.records.len() * size_of::<Record>() + self.latest.len() * size_of::<u32>()) as u64
    }

    /// Whether the buffer carries elements from one production to the next. A few late loads prove nothing, since a
    /// vector may reach past what it needs.
    fn slides(&self) -> bool {
        self.late_loads * 4 > self.loads
    }
}

#[derive(Default)]
struct Tally {
    elements: Elements,
    productions: u64,
    /// Whether it has several productions in the whole run.
    is_repeated: bool,
    lookalikes: Lookalikes,
}

struct Counter<'a> {
    /// That of the first run, which says what is allocated or produced more than once.
    profile: &'a Profile,
    buffers: Buffers,
    /// For each site, whether it is in a loop of an update stage.
    is_update_stage: Vec<bool>,
    tallies: Vec<Tally>,
    /// By the buffer's number.
    written: Vec<Vec<Written>>,
    /// Roughly what all the tables take. Once that is more than `room`, nothing more is counted.
    bytes: u64,
    room: u64,
}

/// Gives each row its [`Elements`], or the profile a reason why not.
pub fn count(subject: Subject, profile: &mut Profile) -> Result<(), Diagnostic> {
    let repeats = profile.parts.iter().any(|row| row.productions > 1)
        || profile.buffers.iter().any(|buffer| buffer.made_by == Maker::Allocate && buffer.allocations > 1);
    let profiling = if repeats { Profiling::Origins } else { Profiling::Accesses };
    let executable = Executable::profiled(subject.program, None, profiling);
    let (buffers, parts) = (Buffers::new(subject, &executable), executable.parts());
    let is_update_stage = buffers.sites.iter().map(|site| is_update_stage(site, &parts[site.part].name)).collect();
    let mut tallies: Vec<Tally> = parts.iter().map(|_| Tally::default()).collect();
    for row in &profile.parts {
        tallies[row.part].is_repeated = row.productions > 1;
    }
    let room = subject.limits.max_memory;
    let mut counter = Counter { profile, buffers, is_update_stage, tallies, written: vec![], bytes: 0, room };
    let watcher = &mut |event| {
        if counter.bytes <= room {
            counter.observe(event);
        }
    };
    executable.watch(subject.entry, subject.arguments.to_vec(), subject.limits, &mut io::sink(), watcher).result?;
    if counter.bytes > room {
        profile.uncounted = Some("counting it needs more memory: give smaller inputs, or raise `--max-memory`");
        return Ok(());
    }
    for buffer in 0..counter.written.len() {
        counter.release(buffer as u32);
    }
    let tallies = counter.tallies;
    for row in &mut profile.parts {
        row.elements = tallies[row.part].finish();
    }
    profile.uncounted = None;
    Ok(())
}

/// Halide names the loops of a Func `f` `f.s0.x` in its pure definition, and `f.s1.x` and so on in its updates.
fn is_update_stage(site: &SiteWork, func: &str) -> bool {
    let stage = site.loop_name.as_deref().and_then(|name| name.strip_prefix(func)?.strip_prefix(".s")?.split_once('.'));
    stage.is_some_and(|(number, _)| number.parse::<u32>().is_ok_and(|number| number > 0))
}

impl Counter<'_> {
    fn observe(&mut self, event: Event) {
        match event {
            Event::Produce { part } => self.tallies[part as usize].productions += 1,
            Event::Allocate { site, buffer, .. } => self.buffers.allocate(site, buffer),
            Event::Release { buffer, .. } => self.release(buffer),
            Event::Access { site, buffer, index, is_store: true, value, origin, .. } => {
                self.store(site as usize, buffer, index, value, origin);
            }
            Event::Access { site, buffer, index, .. } => self.load(site as usize, buffer, index),
            Event::Miss { .. } | Event::Print { .. } => {}
        }
    }

    /// The number of the part's current production. In the entry's buffers an address is an element throughout.
    fn production(&self, part: usize, buffer: u32) -> u64 {
        let is_callers = self.buffers.rows[self.buffers.row(buffer)].made_by == Maker::Caller;
        if is_callers { 0 } else { self.tallies[part].productions }
    }

    fn load(&mut self, site: usize, buffer: u32, index: u64) {
        let reader = self.buffers.sites[site].part;
        let production = self.production(reader, buffer);
        for written in self.written.get_mut(buffer as usize).into_iter().flatten() {
            if written.part == reader {
                written.read_in = Some(production);
            } else if let Some(record) = written.latest(index) {
                written.loads += 1;
                let is_late = written.records[record].production < self.tallies[written.part].productions;
                written.late_loads += u64::from(is_late);
            }
        }
    }

    fn store(&mut self, site: usize, buffer: u32, index: u64, value: u64, origin: u64) {
        let part = self.buffers.sites[site].part;
        let record = Record { value, origin, address: index as u32, production: self.production(part, buffer) };
        if self.written.len() <= buffer as usize {
            self.written.resize_with(buffer as usize + 1, Vec::new);
        }
        let writers = &mut self.written[buffer as usize];
        let position = writers.iter().position(|written| written.part == part).unwrap_or(writers.len());
        if position == writers.len() {
            writers.push(Written { part, ..Written::default() });
        }
        let (written, elements) = (&mut writers[position], &mut self.tallies[part].elements);

        if let Some(earlier) = written.latest(index).filter(|&at| written.records[at].production == record.production) {
            let is_changed = std::mem::replace(&mut written.records[earlier], record).value != value;
            if is_changed || self.is_update_stage[site] || written.read_in == Some(record.production) {
                elements.updates += 1;
            } else {
                elements.computed += 1;
            }
            return;
        }
        elements.computed += 1;
        elements.produced += 1;
        let new_addresses = (index + 1).saturating_sub(written.latest.len() as u64);
        self.bytes += size_of::<Record>() as u64 + new_addresses * size_of::<u32>() as u64;
        if self.bytes <= self.room {
            written.records.push(record);
            written.latest.resize(written.latest.len() + new_addresses as usize, 0);
            written.latest[index as usize] = written.records.len() as u32;
        }
    }

    fn release(&mut self, buffer: u32) {
        let Some(writers) = self.written.get_mut(buffer as usize) else { return };
        let row = self.buffers.row(buffer);
        let whole = &self.profile.buffers[row];
        for written in writers.drain(..) {
            self.bytes -= written.bytes();
            let tally = &mut self.tallies[written.part];
            if whole.made_by == Maker::Allocate && (whole.allocations > 1 || tally.is_repeated) {
                self.bytes += tally.lookalikes.add(row, &written.records, written.slides());
            } else {
                tally.elements.distinct = tally.elements.distinct.map(|count| count + written.records.len() as u64);
            }
        }
    }
}

impl Tally {
    fn finish(&self) -> Option<Elements> {
        let Elements { computed, distinct, .. } = self.elements;
        let [least, most] = self.lookalikes.distinct();
        let distinct = [distinct[0] + least, distinct[1] + most];
        let [low, high] = [distinct[1], distinct[0]].map(|count| computed as f64 / count as f64);
        let recompute = (high <= low * WIDEST_RANGE).then_some([low, high]);
        let is_inferred = least < self.lookalikes.records;
        (computed > 0).then_some(Elements { distinct, is_inferred, recompute, ..self.elements })
    }
}

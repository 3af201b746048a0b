//! Where a run's work goes, as data: by Halide Func, or else by function and loop nest.
//!
//! A profile takes two runs. The first is nearly as quick as any other, and a [`Profiler`] watches it for the work and
//! the memory of each part. The second is much slower: [`elements`] watches each store, to find what is recomputed.

mod buffers;
mod elements;
mod lookalikes;
#[cfg(feature = "cli")]
pub mod outputs;
#[cfg(feature = "cli")]
pub mod pairing;

use std::io;

use serde::Serialize;

use self::buffers::{BufferRow, Buffers, Gauge};
pub use self::elements::Elements;
use crate::diagnostic::{Diagnostic, Sources};
use crate::engine::{Argument, CacheShape, Event, Executable, Limits, PartKind, Profiling, Run, SiteWork};
use crate::ir::{FuncId, Program};

#[derive(Serialize)]
pub struct Profile {
    /// Those that did anything, from the busiest.
    pub parts: Vec<Row>,
    pub buffers: Vec<BufferRow>,
    pub total: Work,
    /// The run's counters, as `--stats` has them.
    #[serde(serialize_with = "as_object")]
    pub counters: Vec<(&'static str, u64)>,
    /// Why no part has its [`Row::elements`], if none has.
    pub uncounted: Option<&'static str>,
}

fn as_object<S: serde::Serializer>(counters: &[(&'static str, u64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(counters.iter().copied())
}

#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub kind: PartKind,
    pub function: String,
    pub line: Option<usize>,
    #[serde(flatten)]
    pub work: Work,
    /// How often one of its `produce` blocks began.
    pub productions: u64,
    /// `None` if it stores nothing.
    pub elements: Option<Elements>,
    /// For a function, whether loop nests or Funcs have been cut out of it.
    #[serde(skip)]
    pub is_rest: bool,
    /// Its position among the executable's parts.
    #[serde(skip)]
    part: usize,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Work {
    pub ops: u64,
    pub loads: u64,
    pub stores: u64,
    /// The lanes of all three together, and those of them that were in vectors.
    pub lanes: u64,
    pub vector_lanes: u64,
    pub peak_bytes: u64,
    pub cache_misses: Option<u64>,
}

impl Work {
    pub fn sum(&self) -> u64 {
        self.ops + self.loads + self.stores
    }

    fn add(&mut self, site: &SiteWork) {
        self.ops += site.ops;
        self.loads += site.loads;
        self.stores += site.stores;
        let lanes = (site.ops + site.loads + site.stores) * u64::from(site.lanes);
        self.lanes += lanes;
        self.vector_lanes += if site.lanes > 1 { lanes } else { 0 };
    }
}

/// A run to be profiled.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub program: &'a Program,
    pub entry: FuncId,
    pub arguments: &'a [Argument],
    pub limits: &'a Limits,
    pub sources: &'a Sources,
}

impl Subject<'_> {
    /// The whole profile, and the run. A run that stops has none.
    pub fn profile(self, cache: Option<CacheShape>, output: &mut dyn io::Write) -> Result<(Profile, Run), Diagnostic> {
        let executable = Executable::profiled(self.program, cache, Profiling::Work);
        let mut profiler = Profiler::new(self, &executable);
        let watcher = &mut |event| profiler.observe(event);
        let run = executable.watch(self.entry, self.arguments.to_vec(), self.limits, output, watcher);
        run.result.clone()?;
        let mut profile = profiler.finish(&run);
        self.count_elements(&mut profile)?;
        Ok((profile, run))
    }

    /// Fills in what [`Profiler::finish`] leaves out, by running the program again.
    pub fn count_elements(self, profile: &mut Profile) -> Result<(), Diagnostic> {
        elements::count(self, profile)
    }
}

/// Watches a run of an [`Executable::profiled`].
pub struct Profiler<'a> {
    subject: Subject<'a>,
    executable: &'a Executable<'a>,
    buffers: Buffers,
    /// These three have an entry for each part.
    memory: Vec<Gauge>,
    misses: Vec<u64>,
    productions: Vec<u64>,
}

impl<'a> Profiler<'a> {
    pub fn new(subject: Subject<'a>, executable: &'a Executable<'a>) -> Profiler<'a> {
        let (buffers, parts) = (Buffers::new(subject, executable), executable.parts().len());
        let (memory, misses, productions) = (vec![Gauge::default(); parts], vec![0; parts], vec![0; parts]);
        Profiler { subject, executable, buffers, memory, misses, productions }
    }

    pub fn observe(&mut self, event: Event) {
        match event {
            Event::Allocate { site, buffer, bytes, .. } => {
                self.buffers.allocate(site, buffer);
                self.buffers.row_mut(buffer).memory.grow(bytes);
                self.memory[self.buffers.owner(buffer)].grow(bytes);
            }
            Event::Release { buffer, bytes, .. } => {
                self.buffers.row_mut(buffer).memory.shrink(bytes);
                self.memory[self.buffers.owner(buffer)].shrink(bytes);
            }
            Event::Miss { site, buffer } => {
                *self.buffers.row_mut(buffer).cache_misses.get_or_insert(0) += 1;
                self.misses[self.buffers.sites[site as usize].part] += 1;
            }
            Event::Produce { part } => self.productions[part as usize] += 1,
            Event::Access { .. } | Event::Print { .. } => {}
        }
    }

    /// The profile of a run that ended well, without its [`Elements`].
    pub fn finish(self, run: &Run) -> Profile {
        let Subject { program, sources, .. } = self.subject;
        let (parts, mut rows) = (self.executable.parts(), Vec::new());
        for (position, part) in parts.iter().enumerate() {
            let cache_misses = run.cache_misses.map(|_| self.misses[position]);
            rows.push(Row {
                name: part.name.to_string(),
                kind: part.kind,
                function: program[part.function].name.to_string(),
                line: sources.containing(part.span).map(|source| source.line_of(part.span.start)),
                work: Work { peak_bytes: self.memory[position].peak_bytes, cache_misses, ..Work::default() },
                productions: self.productions[position],
                elements: None,
                is_rest: parts.get(position + 1).is_some_and(|next| next.function == part.function),
                part: position,
            });
        }
        let mut total = Work { peak_bytes: run.counters.peak_bytes, cache_misses: run.cache_misses, ..Work::default() };
        for site in self.executable.sites(Some(run)) {
            rows[site.part].work.add(&site);
            total.add(&site);
        }
        rows.retain(|row| row.work.sum() + row.work.peak_bytes > 0);
        rows.sort_by_key(|row| std::cmp::Reverse(row.work.sum()));
        let mut buffers = self.buffers.rows;
        for buffer in &mut buffers {
            buffer.cache_misses = run.cache_misses.map(|_| buffer.cache_misses.unwrap_or(0));
        }
        let uncounted = Some("the run is too long to count it here, but `irlang profile` does");
        Profile { parts: rows, buffers, total, counters: run.named_counters(), uncounted }
    }
}

//! Running programs: what a run is given, and what it gives back.

mod buffer;
mod cache;
mod counters;
mod faults;
mod formats;
mod inputs;
mod interp;
pub mod native;
mod parts;
mod skipping;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use buffer::Buffer;
pub use cache::CacheShape;
pub use counters::Counters;
pub use formats::npy::encode as to_npy;
pub use inputs::{Inputs, Notation};
pub use interp::Executable;
pub use parts::{Part, PartKind, Profiling, SiteWork, is_buffer_of};
pub use skipping::Skipping;

use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{FuncId, Text};
use crate::limits;

/// What one parameter of the entry is given.
#[derive(Clone, Debug)]
pub enum Argument {
    /// The bits of each lane. For a reference it is 0, which is null.
    Value(Vec<u64>),
    /// The run may free one that a reference is given, and then leaves it with no elements.
    Buffer(Buffer),
    /// The buffer that the parameter at this position is given.
    SameAs(usize),
}

/// When to give up on a run.
#[derive(Clone, Debug)]
pub struct Limits {
    /// A step is a loop iteration or a call. A run of exactly this many succeeds.
    pub max_steps: u64,
    /// Bytes of buffers, the entry's included, and of call frames.
    pub max_memory: u64,
    /// Setting it stops the run within a few thousand steps.
    pub interrupt: Arc<AtomicBool>,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { max_steps: u64::MAX, max_memory: limits::DEFAULT_MEMORY, interrupt: Arc::default() }
    }
}

/// Something that a watched run does. A `site` is the position of an instruction: see [`Executable::sites`].
#[derive(Clone, Copy, Debug)]
pub enum Event {
    /// One lane of a load or store. The entry's buffers are numbered from 0, and a freed buffer's number is used again.
    Access {
        site: u32,
        span: Span,
        buffer: u32,
        index: u64,
        element_bytes: u8,
        is_store: bool,
        /// What a store writes and, with [`Profiling::Origins`], a hash of the input elements that it came from.
        value: u64,
        origin: u64,
    },
    /// The access just before was not in the cache.
    Miss {
        site: u32,
        buffer: u32,
    },
    /// In a profiled run, the start of a `produce` block. `part` is a position in [`Executable::parts`].
    Produce {
        part: u32,
    },
    /// A `new` or an `allocate`, after `steps` loop iterations and calls. The entry's buffers have none.
    Allocate {
        site: u32,
        buffer: u32,
        bytes: u64,
        steps: u64,
    },
    /// A `free`, or the end of an `allocate`'s block. A buffer that is live when the run ends may have none.
    Release {
        buffer: u32,
        bytes: u64,
        steps: u64,
    },
    Print {
        span: Span,
        bytes: usize,
    },
}

/// What a run that looks for races does when it finds one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OnRace {
    /// The race is the run's error.
    Stop,
    /// The race joins [`Run::races`].
    Continue,
}

/// Two iterations of a loop that promised independence touched one place, and one of them wrote.
#[derive(Clone, Debug)]
pub struct Race {
    /// Shows both accesses, both iterations and the place.
    pub error: Diagnostic,
    /// The loop's position among all the program's `for` loops of any kind, in the order of the text.
    pub loop_number: u32,
    pub loop_name: Text,
    pub loop_span: Span,
    /// The name of the `var` or the buffer.
    pub place: Text,
    /// Which of the entry's buffers it is, if it is one.
    pub argument: Option<u32>,
}

/// How a run went.
#[derive(Debug)]
pub struct Run {
    /// What was done up to the end, or up to the fault.
    pub counters: Counters,
    /// Only if the run had a cache: see [`Executable::with_cache`].
    pub cache_misses: Option<u64>,
    /// How often each instruction began, for [`Executable::executions`].
    begun: Vec<u64>,
    /// The functions that ran, in the order of the text.
    pub entered: Vec<FuncId>,
    /// The arguments, with the buffers as the run left them.
    pub arguments: Vec<Argument>,
    /// With [`OnRace::Continue`], the first race of each loop at each access.
    pub races: Vec<Race>,
    pub result: Result<(), Diagnostic>,
}

impl Run {
    /// Each counter with its name, and last the cache's misses if they were counted.
    pub fn named_counters(&self) -> Vec<(&'static str, u64)> {
        self.counters.named().into_iter().chain(self.cache_misses.map(|misses| ("cache_misses", misses))).collect()
    }
}

//! The parts into which a profile cuts a program. Every instruction belongs to exactly one.

use serde::Serialize;

use crate::diagnostic::Span;
use crate::ir::{FuncId, Text};

/// How much a profiled run tells its watcher. Each is slower than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profiling {
    /// Allocations and `produce` blocks. The work of each part follows from the run's counts.
    Work,
    /// Each load and store too.
    Accesses,
    /// With each store, which input elements its value was computed from.
    Origins,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PartKind {
    /// All the `produce` blocks of one name, without the `produce` blocks in them.
    Func,
    /// An outermost loop that is in no `produce` block, and has none in it.
    Nest,
    /// The rest of a function.
    Function,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub kind: PartKind,
    /// For a nest, its header: `for y`, `while`, or in block form a label.
    pub name: Text,
    pub function: FuncId,
    pub span: Span,
}

/// What an instruction belongs to, and what it did in one run.
pub struct SiteWork {
    /// A position among the program's parts.
    pub part: usize,
    pub ops: u64,
    pub loads: u64,
    pub stores: u64,
    pub lanes: u16,
    /// The buffer or reference that it names. A `new` has none.
    pub subject: Option<Text>,
    /// The variable of the innermost `for` around it.
    pub loop_name: Option<Text>,
}

/// Whether a buffer holds the Func of this name. A Tuple `f` is kept in `f.0`, `f.1` and so on.
pub fn is_buffer_of(buffer: &str, func: &str) -> bool {
    let Some(rest) = buffer.strip_prefix(func) else { return false };
    // The import adds `_` to a name that is reserved.
    let rest = rest.strip_prefix('_').unwrap_or(rest);
    rest.is_empty() || rest.starts_with('.') && rest.chars().all(|c| c == '.' || c.is_ascii_digit())
}

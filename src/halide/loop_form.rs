//! Tells whether the last number in a loop's header is a count, as up to Halide 21, or the last value, as after it.
//!
//! A dump has no version, but a pipeline fills its outputs. So the loops are tried both ways, on made-up extents: the
//! right reading is the one under which the last iterations store an output's last row or column.

use rustc_hash::FxHashSet;

use super::hints::LoopBounds;
use super::probe::{Access, Probe};
use super::words::suffixed;
use crate::ir::{ExprId, Function, VarId};
use crate::syntax::token::{Token, tokens};

/// Spellings that Halide had given up by the time that its loops changed.
const OLDER: [&str; 8] = [
    "(halide_buffer_t *)",
    "reinterpret(",
    "vector_reduce(",
    "bitwise_and(",
    "bitwise_or(",
    "bitwise_xor(",
    "bitwise_not(",
    ".loop_extent) {",
];

/// Literals such as `3_u8` came after the loops changed.
pub fn has_newer_spelling(text: &str) -> bool {
    text.contains(".loop_max) {")
        || tokens(text).any(|(token, range)| token == Token::Invalid && suffixed(&text[range]).is_some())
}

pub fn has_older_spelling(text: &str) -> bool {
    OLDER.iter().any(|spelling| text.contains(spelling))
}

/// `a & b` came after Halide 21 and shortly before the loops changed, so neither form is the likelier.
pub fn has_spelling_in_between(text: &str) -> bool {
    [" & ", " | ", " ^ ", "~("].iter().any(|spelling| text.contains(spelling))
}

/// The form that the bounds show. `pipeline` was lowered with counts, and `printed` has the loops that are in doubt.
pub fn by_bounds(pipeline: &Function, printed: &FxHashSet<VarId>) -> Option<LoopBounds> {
    let mut probe = Probe::new(pipeline, printed);
    let outputs: Vec<VarId> = pipeline.params.iter().filter(|param| param.is_out).map(|param| param.var).collect();
    // The first walk also fits the extents to the assertions, so it is made twice.
    let [_, at_start, by_count, by_max] =
        [None, None, Some(LoopBounds::Extent), Some(LoopBounds::Max)].map(|at| probe.walk(at));

    let ends = |accesses: &[Access]| -> FxHashSet<(ExprId, VarId, usize)> {
        let stores = accesses.iter().filter(|access| access.is_store && outputs.contains(&access.buffer));
        stores
            .flat_map(|store| store.dimensions_at_end().map(|dimension| (store.site, store.buffer, dimension)))
            .collect()
    };
    let (fixed, reached_by_count) = (ends(&at_start), ends(&by_count));
    let suggests_count = !reached_by_count.is_subset(&fixed);
    // An update need not cover its Func, and an end that is stored outside any loop leaves the loops in doubt.
    let definitions: Vec<Access> = by_max.iter().filter(|access| !access.in_update).cloned().collect();
    let is_missed = |buffer, dimension| !reached_by_count.iter().any(|end| (end.1, end.2) == (buffer, dimension));
    let suggests_max = ends(&definitions).iter().any(|&(_, buffer, dimension)| is_missed(buffer, dimension));
    // An end that both readings reach, as a clamp can arrange, does not speak against last values.
    let needs_count = !reached_by_count.is_subset(&(&fixed | &ends(&by_max)));
    if suggests_max {
        return (!needs_count).then_some(LoopBounds::Max);
    } else if suggests_count {
        return Some(LoopBounds::Extent);
    }
    // Failing that, a count takes some other access to the last element of its buffer, and one more would be a fault.
    let at_end: FxHashSet<ExprId> = by_count.iter().filter(|it| it.index + 1 == it.size()).map(|it| it.site).collect();
    by_max.iter().any(|it| it.index >= it.size() && at_end.contains(&it.site)).then_some(LoopBounds::Extent)
}

//! The wording of the faults that both engines describe.

use crate::diagnostic::words::{count, excerpt, joined};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::Text;

/// How many of a function's loop variables are shown, from the innermost.
pub const SHOWN_LOOPS: usize = 8;

/// What was being done to a buffer, worded to go before its name.
pub const LOAD: &str = "load from";
pub const STORE: &str = "store to";
pub const FREE: &str = "free of";

pub fn name(buffer: Option<&Text>) -> String {
    buffer.map_or("a new buffer".into(), |name| format!("`{}`", excerpt(name)))
}

/// `dimension` is `None` for a flat index, and `lane` for a scalar one.
pub fn out_of_bounds(
    name: &str,
    span: Span,
    lane: Option<usize>,
    indices: &[i32],
    extents: &[i32],
    dimension: Option<usize>,
    length: usize,
) -> Diagnostic {
    let index = if let [index] = indices { index.to_string() } else { format!("[{}]", joined(indices, ", ")) };
    let size = match extents {
        [_, _, ..] => format!("extents [{}]", joined(extents, ", ")),
        _ => count(length, "element"),
    };
    let lane = lane.map(|lane| format!(" in lane {lane}")).unwrap_or_default();
    let label = match dimension {
        _ if length == 0 => "the buffer is empty, so no index is valid".into(),
        Some(dimension) => format!(
            "the index in dimension {dimension} is {}, but must be from 0 to {}",
            indices[dimension],
            extents[dimension] - 1
        ),
        None => format!("the index is {index}, but must be from 0 to {}", length - 1),
    };
    let message = format!("index {index}{lane} is out of bounds for {name}, which has {size}");
    Diagnostic::error(Code::OutOfBounds, message).label(span, label)
}

pub fn after_free(name: &str, span: Span, action: &str) -> Diagnostic {
    Diagnostic::error(Code::AfterFree, format!("{action} {name} after free")).label(span, "the buffer no longer exists")
}

pub fn double_free(name: &str, span: Span) -> Diagnostic {
    Diagnostic::error(Code::DoubleFree, format!("double free of {name}")).label(span, "freed again here")
}

pub fn null(name: &str, span: Span, action: &str) -> Diagnostic {
    Diagnostic::error(Code::Null, format!("{action} {name}, which is null")).label(span, "this refers to no buffer")
}

pub fn negative_extent(name: &str, span: Span, extent: i32) -> Diagnostic {
    Diagnostic::error(Code::NegativeExtent, format!("negative extent {extent} for {name}"))
        .label(span, "each extent must be 0 or more")
}

pub fn assertion(span: Span, message: &str) -> Diagnostic {
    Diagnostic::error(Code::Assertion, format!("assertion failed: {message}")).label(span, "this is false")
}

/// Adds the values of a function's loop variables, outermost first.
pub fn with_loops<'a>(error: Diagnostic, function: &str, loops: impl Iterator<Item = (&'a Text, i32)>) -> Diagnostic {
    let values = joined(loops.map(|(name, value)| format!("{} = {value}", excerpt(name))), ", ");
    if values.is_empty() { error } else { error.note(format!("in `{}`, with {values}", excerpt(function))) }
}

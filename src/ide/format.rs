//! The canonical layout, and any other new text, as edits to the lines that differ.

use imara_diff::Algorithm;

use super::{Document, Edit};
use crate::compare::diff;
use crate::diagnostic::Span;

/// What `irlang fmt` would change. A text with errors has no layout, and a dump's is Halide's.
pub fn format(document: &Document) -> Option<Vec<Edit>> {
    let is_formattable = document.errors.is_empty() && !document.is_dump();
    is_formattable.then(|| replace(document, document.whole(), &document.program.to_string()))
}

/// The edits that put `printed` in the place of `span`, with the document's own line ends and byte-order mark.
pub fn replace(document: &Document, mut span: Span, printed: &str) -> Vec<Edit> {
    if document.text(span).starts_with('\u{feff}') {
        span.start += '\u{feff}'.len_utf8() as u32;
    }
    let printed = document.with_line_ends(printed);
    let [old, new] = [document.text(span), &printed].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let mut starts = vec![span.start];
    for line in &old {
        starts.push(starts[starts.len() - 1] + line.len() as u32);
    }
    let edit = |change: diff::Replacement| {
        document.edit(Span::new(starts[change.removed.start], starts[change.removed.end]), &new[change.added].concat())
    };
    diff::changes(Algorithm::Histogram, &old, &new).into_iter().map(edit).collect()
}

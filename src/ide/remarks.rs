//! What `--opt --why` says, as a hint at the end of each line that it says something about.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::problems::in_words;
use super::{Document, Position};
use crate::host::MemoryHost;
use crate::passes::{Options, Pipeline, Remark, RemarkKind};

#[derive(Clone, Debug, Serialize)]
pub struct Hint {
    pub position: Position,
    /// The line's first remark, and how many more it has.
    pub label: String,
    /// All of them, with their reasons.
    pub details: String,
}

/// This runs the whole pipeline, and so takes much longer than the other services. A text with errors has no remarks.
pub fn remarks(document: &Document) -> Vec<Hint> {
    if !document.errors.is_empty() {
        return vec![];
    }
    let mut by_line: BTreeMap<u32, Vec<(String, Remark)>> = BTreeMap::new();
    let (mut said, options) = (FxHashSet::default(), Options { remarks: true, ..Options::default() });
    // If a pass cannot go on, the remarks of those before it still hold.
    let _ =
        Pipeline::standard().run(&MemoryHost::default(), &mut document.program.clone(), options, |pass, _, outcome| {
            for remark in outcome.remarks.into_iter().filter(|remark| !remark.diagnostic.labels.is_empty()) {
                let line = document.position(remark.diagnostic.span().start).line;
                if said.insert((line, remark.diagnostic.message.clone())) {
                    by_line.entry(line).or_default().push((pass.into(), remark));
                }
            }
        });
    by_line.into_iter().map(|(line, remarks)| hint(document, line, remarks)).collect()
}

fn hint(document: &Document, line: u32, mut remarks: Vec<(String, Remark)>) -> Hint {
    remarks.sort_by_key(|(_, remark)| remark.kind != RemarkKind::Done);
    let (pass, first) = &remarks[0];
    let more = if remarks.len() > 1 { format!(" (and {} more)", remarks.len() - 1) } else { String::new() };
    let details = remarks.iter().map(|(pass, remark)| format!("{pass}: {}", in_words(document, &remark.diagnostic)));
    Hint {
        position: document.position(document.offset(Position { line, character: u32::MAX })),
        label: format!("{pass}: {}{more}", first.diagnostic),
        details: Vec::from_iter(details).join("\n\n"),
    }
}

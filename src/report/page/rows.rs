//! Lines up two versions side by side.

use std::ops::Range;
use std::time::Duration;

use serde_json::{Value, json};
use similar::{Algorithm, DiffTag, TextDiff, capture_diff_slices};

use super::listing::Entry;
use crate::diagnostic::Span;
use crate::report::diff::{self, Marks};

/// The share of their words in which two statements from different places may differ, and still be put side by side.
const MOST_CHANGED: f32 = 0.35;

pub struct Row {
    /// The entry on each side.
    pub sides: [Option<usize>; 2],
    /// The changed words on each side, if the row differs at all.
    pub marks: Option<[Marks; 2]>,
}

pub fn align(old: &[Entry], new: &[Entry]) -> Vec<Row> {
    let texts = [old, new].map(|entries| Vec::from_iter(entries.iter().map(|entry| entry.text.as_str())));
    // A `let` at another depth is no match yet, or a hoisted one would seem to stay while its loop moved past it.
    let key =
        |entry: &Entry| format!("{} {}", if entry.text.starts_with("let ") { entry.indent } else { 0 }, entry.text);
    let keys = [old, new].map(|entries| Vec::from_iter(entries.iter().map(key)));
    let keys = keys.each_ref().map(|keys| Vec::from_iter(keys.iter().map(String::as_str)));
    // After the timeout the diff is still right, only longer than it need be.
    let mut settings = TextDiff::configure();
    let diff = settings.algorithm(Algorithm::Patience).timeout(Duration::from_secs(2)).diff_slices(&keys[0], &keys[1]);
    let mut aligner = Aligner { entries: [old, new], texts: &texts, rows: vec![] };
    for (tag, removed, added) in diff.ops().iter().map(|op| op.as_tag_tuple()) {
        match tag {
            DiffTag::Equal => removed.zip(added).for_each(|(old, new)| aligner.pair(old, new)),
            _ => aligner.by_origin(removed, added),
        }
    }
    aligner.rows
}

struct Aligner<'a> {
    entries: [&'a [Entry]; 2],
    texts: &'a [Vec<&'a str>; 2],
    rows: Vec<Row>,
}

impl Aligner<'_> {
    /// Statements that come from the same place in the source go together, however much they have changed.
    fn by_origin(&mut self, removed: Range<usize>, added: Range<usize>) {
        let keys = [(0, removed.clone()), (1, added.clone())].map(|(side, range)| {
            let key = |entry: &Entry| (entry.origin, (entry.origin == Span::NONE).then_some(side));
            Vec::from_iter(self.entries[side][range].iter().map(key))
        });
        let from = |start: usize, range: Range<usize>| start + range.start..start + range.end;
        for op in capture_diff_slices(Algorithm::Patience, &keys[0], &keys[1]) {
            let (tag, old, new) = op.as_tag_tuple();
            let (old, new) = (from(removed.start, old), from(added.start, new));
            match tag {
                DiffTag::Equal => old.zip(new).for_each(|(old, new)| self.pair(old, new)),
                _ => self.by_likeness(old, new),
            }
        }
    }

    fn by_likeness(&mut self, removed: Range<usize>, added: Range<usize>) {
        let mut next = [removed.start, added.start];
        for (old, new, _) in diff::counterparts(&self.texts[0][removed.clone()], &self.texts[1][added.clone()]) {
            let (old, new) = (removed.start + old, added.start + new);
            if !self.are_related(old, new) {
                continue;
            }
            self.unpaired(next[0]..old, next[1]..new);
            self.pair(old, new);
            next = [old + 1, new + 1];
        }
        self.unpaired(next[0]..removed.end, next[1]..added.end);
    }

    /// Starting alike is not enough here, as most lines start with `let`.
    fn are_related(&self, old: usize, new: usize) -> bool {
        let (old, new) = (&self.entries[0][old], &self.entries[1][new]);
        let overlap = old.origin.start < new.origin.end && new.origin.start < old.origin.end;
        overlap || diff::changed_words(&old.text, &new.text).is_some_and(|(_, share)| share < MOST_CHANGED)
    }

    fn pair(&mut self, old: usize, new: usize) {
        let (before, after) = (self.texts[0][old], self.texts[1][new]);
        let marks = (before != after).then(|| diff::changed_words(before, after).unwrap_or_default().0);
        self.rows.push(Row { sides: [Some(old), Some(new)], marks });
    }

    fn unpaired(&mut self, removed: Range<usize>, added: Range<usize>) {
        let sides = removed.map(|old| [Some(old), None]).chain(added.map(|new| [None, Some(new)]));
        self.rows.extend(sides.map(|sides| Row { sides, marks: Some(Default::default()) }));
    }
}

/// The length of each stretch of rows that are the same, and `[old, new, old marks, new marks]` for each other row.
pub fn to_json(rows: &[Row]) -> Vec<Value> {
    let ranges = |marks: &Marks| Vec::from_iter(marks.iter().map(|mark| [mark.start, mark.end]));
    let describe = |stretch: &[Row]| match &stretch[0] {
        Row { sides: [old, new], marks: Some(marks) } => json!([old, new, ranges(&marks[0]), ranges(&marks[1])]),
        Row { marks: None, .. } => json!(stretch.len()),
    };
    rows.chunk_by(|a, b| a.marks.is_none() && b.marks.is_none()).map(describe).collect()
}

//! What the statements of a nest do, listed once for all the loops and branches in it.
//!
//! A pass needs to know what a loop will do before it goes in. Looking through the loop at each level would cost the
//! nest's statements times its depth. But in a list in the order of the text, each loop's part is one stretch.

use std::collections::VecDeque;

use crate::diagnostic::Span;
use crate::ir::Stmt;
use crate::ir::walk::deeper;

/// The entries of one statement and of those in it. It is good until the walk leaves the outermost one.
#[derive(Clone, Copy, Default)]
pub struct Stretch {
    start: u32,
    end: u32,
}

pub struct NestLog<K, V> {
    entries: Vec<(K, V)>,
    /// The positions of the entries, by key and then in order.
    by_key: Vec<u32>,
    /// For each entry, the position just after the previous one with its key, or 0.
    after_previous: Vec<u32>,
    /// For each entry, the next one for which that is lower. If this one repeats a key, so do all those in between.
    next_lower: Vec<u32>,
    /// The statements with blocks that the walk has yet to come to.
    ahead: VecDeque<(Span, Stretch)>,
}

impl<K, V> Default for NestLog<K, V> {
    fn default() -> Self {
        let (entries, by_key, after_previous, next_lower, ahead) = Default::default();
        NestLog { entries, by_key, after_previous, next_lower, ahead }
    }
}

impl<K: Copy + Ord, V> NestLog<K, V> {
    /// A walk calls this at every statement that has blocks, before it goes into them.
    ///
    /// `record` adds what one statement does, its blocks aside.
    pub fn enter(&mut self, stmt: &Stmt, mut record: impl FnMut(&Stmt, &mut Vec<(K, V)>)) -> Stretch {
        if !stmt.has_blocks() {
            return Stretch::default();
        }
        if self.ahead.is_empty() {
            self.entries.clear();
            self.list(stmt, &mut record);
            self.index();
        }
        let (span, stretch) = self.ahead.pop_front().expect("the statement was listed");
        assert_eq!(span, stmt.span, "the walk has skipped a statement");
        stretch
    }

    fn list(&mut self, stmt: &Stmt, record: &mut impl FnMut(&Stmt, &mut Vec<(K, V)>)) {
        let (slot, start) = (self.ahead.len(), self.entries.len() as u32);
        self.ahead.push_back((stmt.span, Stretch::default()));
        record(stmt, &mut self.entries);
        for inner in stmt.blocks().into_iter().flatten() {
            if inner.has_blocks() { deeper(|| self.list(inner, record)) } else { record(inner, &mut self.entries) }
        }
        self.ahead[slot].1 = Stretch { start, end: self.entries.len() as u32 };
    }

    fn index(&mut self) {
        let NestLog { entries, by_key, after_previous, next_lower, .. } = self;
        let key = |position: u32| entries[position as usize].0;
        by_key.clear();
        by_key.extend(0..entries.len() as u32);
        by_key.sort_by_key(|&position| key(position));
        after_previous.clear();
        after_previous.resize(entries.len(), 0);
        for pair in by_key.windows(2).filter(|pair| key(pair[0]) == key(pair[1])) {
            after_previous[pair[1] as usize] = pair[0] + 1;
        }
        next_lower.resize(entries.len(), 0);
        for position in (0..entries.len()).rev() {
            let mut next = position + 1;
            while after_previous.get(next).is_some_and(|&later| later >= after_previous[position]) {
                next = next_lower[next] as usize;
            }
            next_lower[position] = next as u32;
        }
    }

    /// The first entry in the stretch with each key.
    pub fn firsts(&self, stretch: Stretch) -> impl Iterator<Item = &(K, V)> {
        let mut position = stretch.start as usize;
        std::iter::from_fn(move || {
            while *self.after_previous[..stretch.end as usize].get(position)? > stretch.start {
                position = self.next_lower[position] as usize;
            }
            position += 1;
            Some(&self.entries[position - 1])
        })
    }

    /// The entries in the stretch that have this key, in order.
    pub fn under(&self, stretch: Stretch, key: K) -> impl Iterator<Item = &V> {
        let rank = |position: u32| {
            self.by_key.partition_point(|&other| (self.entries[other as usize].0, other) < (key, position))
        };
        self.by_key[rank(stretch.start)..rank(stretch.end)].iter().map(|&position| &self.entries[position as usize].1)
    }
}

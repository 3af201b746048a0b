//! Where an analysis's answer differs from the right one.

use std::collections::{BTreeMap, BTreeSet};

use super::reply::{Reply, Sets};
use crate::views::answer::{Answer, Field, Table};

/// How many mistakes in one answer are kept. One slip usually spreads to many blocks.
const MOST_KEPT: usize = 4;

#[derive(Default)]
pub struct Mistakes {
    /// The first few, in the order of the text. There is at least one.
    pub first: Vec<Mistake>,
    pub count: usize,
    /// What the command wrote to standard error.
    pub log: String,
}

pub struct Mistake {
    pub function: String,
    pub block: Option<String>,
    pub field: Option<&'static Field>,
    pub kind: Kind,
}

pub enum Kind {
    /// The answer has nothing for the function, the block or the field.
    LeftOut,
    /// The program has no such function or block.
    Unexpected,
    Differs {
        expected: Vec<String>,
        missing: Vec<String>,
        extra: Vec<String>,
    },
}

impl Mistakes {
    /// `None` if the answer is right.
    pub fn of(expected: &Answer, given: &Reply) -> Option<Mistakes> {
        let mut mistakes = Mistakes::default();
        for table in &expected.functions {
            match given.functions.get(&table.function) {
                Some(rows) => mistakes.compare(table, rows, expected.fields, &given.fields),
                None => mistakes.add(&table.function, None, None, Kind::LeftOut),
            }
        }
        let known = BTreeSet::from_iter(expected.functions.iter().map(|table| &table.function));
        for function in given.functions.keys().filter(|function| !known.contains(function)) {
            mistakes.add(function, None, None, Kind::Unexpected);
        }
        (mistakes.count > 0).then_some(mistakes)
    }

    fn compare(
        &mut self,
        table: &Table,
        given: &BTreeMap<String, Sets>,
        fields: &'static [Field],
        chosen: &BTreeSet<usize>,
    ) {
        for row in &table.rows {
            let Some(sets) = given.get(&row.label) else {
                self.add(&table.function, Some(&row.label), None, Kind::LeftOut);
                continue;
            };
            for &field in chosen {
                let optional = row.optional.get(field).map_or(&[][..], Vec::as_slice);
                let kind =
                    sets.get(&field).map_or(Some(Kind::LeftOut), |set| difference(&row.sets[field], optional, set));
                if let Some(kind) = kind {
                    self.add(&table.function, Some(&row.label), Some(&fields[field]), kind);
                }
            }
        }
        // Books differ on the sets of a block that nothing reaches, so whatever is said of one passes.
        let settled = BTreeSet::from_iter(table.rows.iter().map(|row| &row.label).chain(&table.unreached));
        let reached = BTreeSet::from_iter(&table.reached);
        for (label, sets) in given.iter().filter(|(label, _)| !settled.contains(label)) {
            if !reached.contains(label) {
                self.add(&table.function, Some(label), None, Kind::Unexpected);
                continue;
            }
            // The view has nothing to say of this block, as `loops` has of one that is no header.
            for (&field, set) in sets {
                if let Some(kind) = difference(&[], &[], set) {
                    self.add(&table.function, Some(label), Some(&fields[field]), kind);
                }
            }
        }
    }

    fn add(&mut self, function: &str, block: Option<&String>, field: Option<&'static Field>, kind: Kind) {
        self.count += 1;
        if self.first.len() < MOST_KEPT {
            self.first.push(Mistake { function: function.into(), block: block.cloned(), field, kind });
        }
    }
}

/// Spaces do not count, so `a * b` passes for `a*b`.
fn difference(expected: &[String], optional: &[String], given: &BTreeSet<String>) -> Option<Kind> {
    let key = |member: &String| member.replace(' ', "");
    let allowed = BTreeSet::from_iter(expected.iter().map(key));
    let covered = BTreeSet::from_iter(given.iter().chain(optional).map(key));
    let missing = Vec::from_iter(expected.iter().filter(|member| !covered.contains(&key(member))).cloned());
    let extra = Vec::from_iter(given.iter().filter(|member| !allowed.contains(&key(member))).cloned());
    (!missing.is_empty() || !extra.is_empty()).then(|| Kind::Differs { expected: expected.to_vec(), missing, extra })
}

//! A profile as tables of text, which the terminal and the viewer both show.

use serde::Serialize;

use crate::diagnostic::words::{excerpt, grouped};
use crate::engine::PartKind;
use crate::profile::{Elements, Profile, Row, Work};

/// The first row is the heading, and the first column has names.
#[derive(Serialize)]
pub struct Grid(pub Vec<Vec<String>>);

impl Grid {
    /// The first `names` columns are set to the left, and the rest to the right.
    pub fn text(&self, names: usize) -> String {
        let width = |column: usize| self.0.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..self.0[0].len()).map(width).collect();
        let mut text = String::new();
        for row in &self.0 {
            let mut line = String::new();
            for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
                line += &if column < names { format!("{cell:<width$}  ") } else { format!("{cell:>width$}  ") };
            }
            text += line.trim_end();
            text.push('\n');
        }
        text
    }
}

/// Which of the columns that are often empty some profiles need.
pub struct Columns {
    has_updates: bool,
    has_misses: bool,
}

impl Columns {
    pub fn of(profiles: &[&Profile]) -> Columns {
        let has_updates = counted(profiles).any(|elements| elements.updates > 0);
        Columns { has_updates, has_misses: profiles.iter().any(|profile| profile.total.cache_misses.is_some()) }
    }

    pub fn heading(&self) -> Vec<String> {
        let always = ["ops", "loads", "stores", "in vectors", "peak_bytes", "recompute"].into_iter();
        let all = always.chain(self.has_updates.then_some("updates")).chain(self.has_misses.then_some("misses"));
        all.map(String::from).collect()
    }

    pub fn cells(&self, work: &Work, elements: Option<&Elements>, total: &Work) -> Vec<String> {
        let mut cells = vec![
            with_share(work.ops, total.ops),
            with_share(work.loads, total.loads),
            with_share(work.stores, total.stores),
            share(work.vector_lanes, work.lanes),
            grouped(work.peak_bytes),
            elements.map_or("-".into(), recompute),
        ];
        if self.has_updates {
            let updated = elements.filter(|elements| elements.updates > 0);
            cells.push(updated.map_or("-".into(), |it| format!("{:.2}", it.updates as f64 / it.produced as f64)));
        }
        cells.extend(work.cache_misses.zip(total.cache_misses).map(|(own, all)| with_share(own, all)));
        cells
    }
}

fn counted<'a>(profiles: &'a [&'a Profile]) -> impl Iterator<Item = &'a Elements> {
    profiles.iter().flat_map(|profile| &profile.parts).filter_map(|row| row.elements.as_ref())
}

/// Rounding never gives "0%" or "100%", which would claim too much.
fn share(part: u64, whole: u64) -> String {
    match (100.0 * part as f64 / whole as f64).round() {
        _ if part == 0 => "0%".into(),
        0.0 => "<1%".into(),
        100.0 if part < whole => ">99%".into(),
        percent => format!("{percent}%"),
    }
}

pub fn with_share(part: u64, whole: u64) -> String {
    format!("{} {:>4}", grouped(part), share(part, whole))
}

fn recompute(elements: &Elements) -> String {
    let Some(bounds) = elements.recompute else { return "unknown".into() };
    let ([low, high], mark) = (bounds.map(|bound| format!("{bound:.2}")), if elements.is_inferred { "~" } else { "" });
    if low == high { format!("{mark}{low}") } else { format!("{mark}{low}-{high}") }
}

/// A part's name, which does not depend on where it is written.
pub fn name(row: &Row) -> String {
    excerpt(&match row.kind {
        PartKind::Func => row.name.clone(),
        PartKind::Nest => format!("{}: {}", row.function, row.name),
        PartKind::Function if row.is_rest => format!("{}: the rest", row.function),
        PartKind::Function => row.name.clone(),
    })
}

/// A row for each of the `most` busiest parts, and one for the whole run.
pub fn parts(profile: &Profile, most: usize) -> Grid {
    let (columns, total) = (Columns::of(&[profile]), &profile.total);
    let mut rows = vec![[vec![String::new()], columns.heading()].concat()];
    for row in profile.parts.iter().take(most) {
        let line = row.line.filter(|_| row.kind == PartKind::Nest).map(|line| format!(", line {line}"));
        let name = name(row) + &line.unwrap_or_default();
        rows.push([vec![name], columns.cells(&row.work, row.elements.as_ref(), total)].concat());
    }
    let name = if profile.parts.len() > most { "total, with rows that are left out" } else { "total" };
    rows.push([vec![name.into()], columns.cells(total, None, total)].concat());
    Grid(rows)
}

/// The misses of each buffer, if the run had a cache.
pub fn misses(profile: &Profile) -> Option<Grid> {
    let total = profile.total.cache_misses?;
    let mut rows = vec![vec!["buffer".into(), "misses".into()]];
    for buffer in &profile.buffers {
        rows.push(vec![excerpt(&buffer.name), with_share(buffer.cache_misses?, total)]);
    }
    Some(Grid(rows))
}

/// What the marks in the `recompute` column mean, if there are any.
pub fn notes(profiles: &[&Profile]) -> Vec<String> {
    let mut notes = Vec::new();
    if counted(profiles).any(|elements| elements.is_inferred && elements.recompute.is_some()) {
        notes.push("`~` takes elements with the same value, from the same input elements, to be the same".into());
    }
    if counted(profiles).any(|elements| elements.recompute.is_none()) {
        notes.push("`unknown`: computed in pieces, and too many of its elements look alike to match them up".into());
    }
    notes.extend(profiles.iter().find_map(|profile| profile.uncounted).map(|why| format!("no `recompute`: {why}")));
    notes
}

pub fn text(profile: &Profile) -> String {
    let misses = misses(profile).map(|grid| format!("\n{}", grid.text(1))).unwrap_or_default();
    let notes: String = notes(&[profile]).iter().map(|note| format!("note: {note}\n")).collect();
    parts(profile, usize::MAX).text(1) + &misses + &notes
}

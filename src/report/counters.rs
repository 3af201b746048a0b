//! The counters of a run, alone or against those of another.

use crate::diagnostic::words::grouped;
use crate::engine::{Counters, Run};

/// One run, or the sum of several.
pub trait Counted {
    fn rows(&self) -> Vec<(&'static str, u64)>;
}

impl Counted for Run {
    fn rows(&self) -> Vec<(&'static str, u64)> {
        self.named_counters()
    }
}

impl Counted for Counters {
    fn rows(&self) -> Vec<(&'static str, u64)> {
        self.named()
    }
}

/// A row for each counter, with a column for `before` if there is one.
pub fn table<C: Counted>(before: Option<&C>, after: &C) -> String {
    let Some(before) = before else {
        return after.rows().iter().map(|&(name, count)| format!("{name:<13}{:>15}\n", grouped(count))).collect();
    };
    let row = |((name, old), (_, new)): ((&str, u64), (&str, u64))| {
        let row = format!("{name:<13}{:>15}{:>15}  {}", grouped(old), grouped(new), percentage(old, new));
        format!("{}\n", row.trim_end())
    };
    let rows: String = before.rows().into_iter().zip(after.rows()).map(row).collect();
    format!("{:<13}{:>15}{:>15}\n{rows}", "", "before", "after")
}

/// "ops 3,000 -> 2,001 (-33%)" for each counter that differs.
pub fn changes<C: Counted>(before: &C, after: &C) -> Vec<String> {
    let differing = before.rows().into_iter().zip(after.rows()).filter(|(old, new)| old != new);
    let describe =
        |((name, old), (_, new))| format!("{name} {} -> {} {}", grouped(old), grouped(new), percentage(old, new));
    differing.map(|pair| describe(pair).trim_end().into()).collect()
}

pub fn percentage(old: u64, new: u64) -> String {
    let change = (new as f64 / old as f64 - 1.0) * 100.0;
    match change.abs() {
        _ if old == new || old == 0 => String::new(),
        // Neither "0%" nor "-100%" unless it is so.
        ..0.1 => format!("({}<0.1%)", if new < old { "-" } else { "+" }),
        ..1.0 => format!("({change:+.1}%)"),
        _ if new > 0 && change < -99.0 => "(-99%)".into(),
        _ => format!("({change:+.0}%)"),
    }
}

pub fn duration(time: std::time::Duration) -> String {
    format!("{time:.2?}")
}

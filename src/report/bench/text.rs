//! The results of `irlang bench` for the terminal: the failures, a table of ratios, and what its means cover.

use super::{SUITE_FOLDER, coverage, decimal};
use crate::diagnostic::{Code, Sources, render, words};
use crate::host::shell::shell_word;
use crate::report::heading;
use crate::suite::geometric_mean;
use crate::suite::results::{Contender, Failure, Outcome, Results, Row};
use crate::suite::score::ratio;

pub fn text(results: &Results, sources: &Sources) -> String {
    format!("{}{}\n{}", failures(results, sources), table(results), words::joined(notes(results), "\n")) + "\n"
}

/// Each program that does not run, and for each pipeline its first failure of each kind.
fn failures(results: &Results, sources: &Sources) -> String {
    let mut text = String::new();
    for row in &results.rows {
        if let Err(error) = &row.runs {
            text += &format!("{}{}\n", heading(&format!("{} does not run", row.name)), render(error, sources));
            if error.code == Some(Code::Assertion) {
                text += "`--arg`, `--in` and `--size` give it an input, as they do for `irlang run`.\n\n";
            }
        }
    }
    for (column, contender) in results.contenders.iter().enumerate() {
        let mut explained = vec![Failure::NotRun];
        for row in &results.rows {
            if let Some(Outcome::Failed { failure, error, flags }) = row.outcome(column)
                && !explained.contains(failure)
            {
                explained.push(*failure);
                text += &heading(&format!("{} on {}: {}", contender.name, row.name, failure.name()));
                text += &render(error, sources);
                text += &format!("{}\n", reproduction(row, contender, *failure, flags));
            }
        }
    }
    text
}

fn reproduction(row: &Row, contender: &Contender, failure: Failure, flags: &str) -> String {
    let (file, passes) = (&row.file, shell_word(&contender.passes));
    let mut text = String::from("to reproduce:\n");
    if row.group.is_some() {
        text += &format!("  irlang bench --write {SUITE_FOLDER} --only {}\n", row.name);
    }
    if failure != Failure::Wrong {
        return text + &format!("  irlang opt {file} -p {passes}\n");
    }
    let run = format!("irlang run {file}{flags}");
    text + &format!("  {run}\n  {run} -p {passes}\nto shrink the program:\n  irlang test {file} -p {passes}\n")
}

fn table(results: &Results) -> String {
    let (measure, columns) = (&results.measure, 0..results.contenders.len());
    let mut lines = vec![vec!["program".to_string(), measure.name.clone()]];
    lines[0].extend(results.contenders.iter().map(|contender| contender.name.clone()));
    let mut group = None;
    for row in &results.rows {
        if row.group != group {
            group = row.group;
            lines.extend(group.map(|name| vec![name.into()]));
        }
        let mut cells = vec![format!("{}{}", if group.is_some() { "  " } else { "" }, row.name)];
        match &row.runs {
            Ok(runs) => {
                cells.push(words::grouped(measure.of(&runs.counters)));
                for outcome in &runs.outcomes {
                    let without_ratio = outcome.failure().map_or("-", Failure::name);
                    cells.push(outcome.ratio(measure).map_or(without_ratio.into(), decimal));
                }
            }
            Err(_) => cells.push("does not run".into()),
        }
        lines.push(cells);
    }
    let mut means = vec!["geometric mean".to_string(), String::new()];
    for mean in columns.map(|column| results.mean(column)) {
        let mark = if mean.left_out.is_empty() { "" } else { "*" };
        let none = if mean.has_failed { "failed" } else { "-" };
        means.push(format!("{mark}{}", mean.value.map_or(none.into(), decimal)));
    }
    lines.push(means);
    aligned(&lines)
}

/// The first column is set to the left and the others to the right. The first line and the last are bold.
fn aligned(lines: &[Vec<String>]) -> String {
    let width = |column: usize| lines.iter().filter_map(|cells| Some(cells.get(column)?.chars().count())).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let mut text = String::new();
    for (number, cells) in lines.iter().enumerate() {
        let mut line = format!("{:<1$}", cells[0], widths[0]);
        for (cell, width) in cells.iter().zip(&widths).skip(1) {
            line += &format!("  {cell:>width$}");
        }
        let is_bold = number == 0 || number == lines.len() - 1;
        let style = if is_bold { anstyle::Style::new().bold() } else { anstyle::Style::new() };
        text += &format!("{style}{}{style:#}\n", line.trim_end());
    }
    text
}

fn notes(results: &Results) -> Vec<String> {
    let measure = &results.measure;
    let mut notes = vec![format!("Each ratio is {} after/before, so less is better.", measure.name)];
    let standard = results.contenders.iter().position(Contender::is_standard);
    for (column, Contender { name, .. }) in results.contenders.iter().enumerate() {
        let mean = results.mean(column);
        notes.extend(coverage(&mean).map(|coverage| format!("* {name}: {coverage}.")));
        if results.is_lowered(column) {
            notes.push(format!("{name} changes the form, so it is counted in block form, before and after."));
        }
        if let Some(standard) = standard.filter(|&standard| standard != column) {
            notes.extend(against_standard(results, column, standard));
        }
    }
    let counts = || (0..results.contenders.len()).flat_map(|at| results.column(at)).filter_map(|it| it.counts(measure));
    if counts().any(|[before, after]| (before == 0) != (after == 0)) {
        notes.push("Where a count goes to or from 0, the ratio has 1 added above and below.".into());
    }
    if measure.includes("instructions") && counts().any(|counts| counts == [0, 0]) {
        notes.push("Only block form counts `instructions`: put `lower` among the passes.".into());
    }
    notes
}

/// How a pipeline compares with `--opt`, if it has a result for every program that `--opt` has one for.
fn against_standard(results: &Results, column: usize, standard: usize) -> Option<String> {
    let [name, best] = [column, standard].map(|at| &results.contenders[at].name);
    if results.is_lowered(column) {
        return Some(format!("To compare {name} with {best} in that form, add `--with opt,lower`."));
    }
    let mut ratios = Vec::new();
    for (own, other) in results.column(column).zip(results.column(standard)) {
        ratios.extend(ratio(other.counts(&results.measure)?[1], own.counts(&results.measure)?[1]));
    }
    let [less, more] = [f64::lt, f64::gt].map(|is| ratios.iter().filter(|ratio| is(ratio, &1.0)).count());
    let (mean, programs) = (decimal(geometric_mean(ratios)?), words::count(less, "program"));
    Some(format!("{name} is {mean} times {best}, the score to beat: better on {programs}, and worse on {more}."))
}

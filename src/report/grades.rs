//! The results of `irlang test`, for people and as JSON.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::highlight::highlight;
use super::{counters, heading, verdict};
use crate::diagnostic::{Sources, render, to_json, words};
use crate::engine::Counters;
use crate::ir::{Function, Program};
use crate::validate::trial::{Case, Grade, Graded};

/// How many failures other than miscompiles are explained in full.
const EXPLAINED: usize = 2;

pub struct Row {
    pub name: String,
    pub is_generated: bool,
    pub graded: Graded,
    pub saved: Option<Saved>,
}

pub struct Saved {
    pub case: Case,
    pub files: [String; 2],
}

fn entry(program: &Program) -> Option<&Function> {
    Some(&program[program.default_entry()?])
}

fn totals(rows: &[Row]) -> [Counters; 2] {
    let passed = || rows.iter().filter(|row| row.graded.grade == Grade::Ok);
    [0, 1].map(|side| passed().fold(Counters::default(), |sum, row| sum.plus(&row.graded.counters[side])))
}

/// The positions of the failures, other than miscompiles, that are shown in full. Each has another message.
pub fn explained(rows: &[Row]) -> Vec<usize> {
    let mut messages = FxHashSet::default();
    let is_news = |&position: &usize| {
        let Graded { grade, problem, .. } = &rows[position].graded;
        !matches!(grade, Grade::Ok | Grade::Miscompiled)
            && problem.iter().any(|problem| messages.insert(&problem.message))
    };
    (0..rows.len()).filter(is_news).take(EXPLAINED).collect()
}

/// A generated program gets a line only if it fails.
pub fn text(rows: &[Row], sources: &Sources) -> String {
    let mut text = String::new();
    for Row { name, graded, .. } in rows.iter().filter(|row| !row.is_generated || row.graded.grade != Grade::Ok) {
        let changes = counters::changes(&graded.counters[0], &graded.counters[1]);
        let detail = match (&graded.culprit, &graded.problem) {
            (Some((pass, _)), _) => format!("by {pass}"),
            (None, Some(problem)) => problem.message.clone(),
            (None, None) => changes.into_iter().next().unwrap_or("same counters".into()),
        };
        text += &format!("{:<12} {name}  {detail}\n", graded.grade.name());
    }
    for Row { name, graded, .. } in explained(rows).into_iter().map(|position| &rows[position]) {
        text += &format!("\n{}", heading(&format!("{name}: {}", graded.grade.name())));
        text.extend(graded.problem.iter().map(|problem| render(problem, sources)));
    }
    for row in rows {
        let (Some(Saved { case, files }), Some((pass, _))) = (&row.saved, &row.graded.culprit) else { continue };
        let (Some(before), Some(after)) = (entry(&case.before), entry(&case.after)) else { continue };
        text += &format!("\n{}", heading(&format!("{}, shrunk", row.name)));
        text += &highlight(&case.before.to_string());
        text += &heading(&format!("after {pass}"));
        text += &highlight(&case.after.to_string());
        text += &verdict::difference(&case.difference, [before, after], Some([&files[0], &files[1]]), &case.sources);
    }
    let [before, after] = totals(rows);
    let count = |grade: Grade| rows.iter().filter(|row| row.graded.grade == grade).count();
    if count(Grade::Ok) > 0 {
        text += &format!("\n{}", counters::table(Some(&before), &after));
    }
    let tallies = Grade::ALL
        .into_iter()
        .filter(|&grade| count(grade) > 0)
        .map(|grade| format!("{} {}", count(grade), grade.name()));
    let untested = rows.iter().filter(|row| row.graded.grade == Grade::Ok && row.graded.inputs == 0).count();
    let caveat = if untested == 0 { String::new() } else { format!(" ({untested} had too few inputs that finish)") };
    text + &format!("\n{}: {}{caveat}\n", words::count(rows.len(), "program"), words::joined(tallies, ", "))
}

pub fn json(rows: &[Row], passes: &str, seed: u64, sources: &Sources) -> String {
    let named = |counters: &Counters| Value::from_iter(counters.named());
    let case = |Saved { case, files }: &Saved| {
        let input = entry(&case.before).map(|entry| case.difference.input.flags(entry).join(" "));
        json!({"before": case.before.to_string(), "after": case.after.to_string(), "input": input, "files": files})
    };
    let row = |Row { name, graded, saved, .. }: &Row| {
        // A pass that failed gave no result to count.
        let [before, after] = graded.counters.each_ref().map(|side| (graded.grade == Grade::Ok).then(|| named(side)));
        let error = graded.problem.as_ref().filter(|problem| problem.code.is_some());
        json!({
            "program": name,
            "verdict": graded.grade.name(),
            "inputs": graded.inputs,
            "before": before,
            "after": after,
            "pass": graded.culprit.as_ref().map(|culprit| &culprit.0),
            "message": graded.problem.as_ref().map(|problem| &problem.message),
            "error": error.map(|error| to_json(error, sources)),
            "case": saved.as_ref().map(case),
        })
    };
    let ([before, after], programs) = (totals(rows), Value::from_iter(rows.iter().map(row)));
    format!(
        "{:#}\n",
        json!({"passes": passes, "seed": seed, "programs": programs, "before": named(&before), "after": named(&after)})
    )
}

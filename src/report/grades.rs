//! The results of `irlang test`, for people and as JSON.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::highlight::highlight;
use super::{counters, heading, verdict};
use crate::compare;
use crate::diagnostic::{Sources, render, to_json, words};
use crate::engine::Counters;
use crate::host::shell::shell_word;
use crate::validate::equivalence::some_of;
use crate::validate::replay::Replay;
use crate::validate::trial::{Case, Grade, Graded, Symptom};

/// How many failures other than miscompiles are explained in full.
pub const EXPLAINED: usize = 2;

pub struct GradeRow {
    pub name: String,
    /// The command that runs it. A generated program has none, since it is in no file.
    pub command: Option<String>,
    pub graded: Graded,
    pub saved: Option<Saved>,
}

pub struct Saved {
    pub case: Case,
    pub files: [String; 2],
}

impl GradeRow {
    pub fn is_generated(&self) -> bool {
        self.command.is_none()
    }

    /// It is no fault of a pass that a generated program could not be tested, so that is only counted.
    pub fn is_failure(&self) -> bool {
        self.graded.grade != Grade::Ok && !(self.graded.grade == Grade::Untested && self.is_generated())
    }

    /// The commands that run it without and with the passes, on an input where the two part.
    fn reproduction(&self) -> Option<[String; 2]> {
        let (command, (passes, replays)) = (self.command.as_ref()?, self.graded.replays.as_ref()?);
        let [before, after] = replays.each_ref().map(|replay| replay.flags());
        Some([format!("{command}{before}"), format!("{command} -p {}{after}", shell_word(passes))])
    }
}

impl Saved {
    fn commands(&self) -> [String; 2] {
        self.files.each_ref().map(|file| format!("irlang run {}", shell_word(file)))
    }
}

/// A shrunk case in the file `before`: the program, and what `pass` made of it. `commands` run it without and with that.
pub fn case(case: &Case, pass: &str, before: &str, commands: &[String; 2]) -> String {
    let symptom = match &case.symptom {
        Symptom::Differs(after, difference) => {
            heading(&format!("after {pass}"))
                + &highlight(&after.to_string())
                + &verdict::difference(difference, Some(commands))
        }
        Symptom::Stops(error) => format!("{}to reproduce:\n  {}\n", error.render(), opt_command(before, pass)),
    };
    let program = case.before.to_string();
    highlight(if program.is_empty() { "// an empty program\n" } else { &program }) + &symptom
}

fn opt_command(file: &str, pass: &str) -> String {
    format!("irlang opt {} -p {}", shell_word(file), shell_word(pass))
}

fn totals(rows: &[GradeRow]) -> [Counters; 2] {
    let passed = || rows.iter().filter(|row| row.graded.grade == Grade::Ok);
    [0, 1].map(|side| passed().fold(Counters::default(), |sum, row| sum.plus(&row.graded.counters[side])))
}

/// The totals without the `instructions` of a program that ran some on only one side, which would tilt the sum.
fn comparable_totals(rows: &[GradeRow]) -> [Counters; 2] {
    let [mut before, mut after] = totals(rows);
    for row in rows.iter().filter(|row| row.graded.grade == Grade::Ok) {
        let [old, new] = row.graded.counters.map(|side| side.instructions);
        if old == 0 || new == 0 {
            before.instructions -= old;
            after.instructions -= new;
        }
    }
    [before, after]
}

/// The positions of the failures, other than miscompiles, that are shown in full. Each has another message.
pub fn explained(rows: &[GradeRow]) -> Vec<usize> {
    let mut messages = FxHashSet::default();
    let is_news = |&position: &usize| {
        let Graded { grade, problem, .. } = &rows[position].graded;
        !matches!(grade, Grade::Ok | Grade::Miscompiled | Grade::Untested)
            && problem.iter().any(|problem| messages.insert(&problem.message))
    };
    (0..rows.len()).filter(is_news).take(EXPLAINED).collect()
}

/// A generated program gets a line only if it fails.
pub fn text(rows: &[GradeRow], sources: &Sources) -> String {
    let mut text = String::new();
    for row in rows.iter().filter(|row| !row.is_generated() || row.is_failure()) {
        let GradeRow { name, graded, .. } = row;
        let changes = compare::changed_counters(&graded.counters[0].named(), &graded.counters[1].named());
        let detail = match (&graded.culprit, &graded.problem) {
            (Some((pass, _)), _) => format!("by {pass}"),
            (None, Some(problem)) => problem.message.clone(),
            (None, None) => changes.first().map_or("same counters".into(), counters::change),
        };
        text += &format!("{:<12} {name}  {detail}\n", graded.grade.name());
        if !graded.left_out.is_empty() {
            text += &format!("{:<12} left out: {}\n", "", some_of(&graded.left_out));
        }
        // A shrunk case has commands of its own.
        if let (Some([before, after]), Some(problem), None) = (row.reproduction(), &graded.problem, &row.saved) {
            text += &format!("  {problem}; to reproduce:\n  {before}\n  {after}\n");
        }
    }
    for position in explained(rows) {
        let GradeRow { name, graded, saved: None, .. } = &rows[position] else { continue };
        text += &format!("\n{}", heading(&format!("{name}: {}", graded.grade.name())));
        text.extend(graded.problem.iter().map(|problem| render(problem, sources)));
    }
    for row in rows {
        let (Some(saved), Some((pass, _))) = (&row.saved, &row.graded.culprit) else { continue };
        text += &format!("\n{}", heading(&format!("{}, shrunk", row.name)));
        text += &case(&saved.case, pass, &saved.files[0], &saved.commands());
    }
    let miscompiled = rows.iter().filter(|row| row.graded.grade == Grade::Miscompiled);
    if miscompiled.clone().any(GradeRow::is_generated) && miscompiled.clone().all(|row| row.saved.is_none()) {
        text += &format!("\n`--shrink {}` saves each of these, with commands that reproduce it\n", miscompiled.count());
    }
    let [before, after] = comparable_totals(rows);
    let count = |grade: Grade| rows.iter().filter(|row| row.graded.grade == grade).count();
    if count(Grade::Ok) > 0 {
        text += &format!("\n{}", counters::table(&compare::counters(Some(&before.named()), &after.named())));
    }
    let tallies = Grade::ALL
        .into_iter()
        .filter(|&grade| count(grade) > 0)
        .map(|grade| format!("{} {}", count(grade), grade.name()));
    let with_gaps = rows.iter().filter(|row| !row.graded.left_out.is_empty()).count();
    let caveat = if with_gaps == 0 { String::new() } else { format!(" ({with_gaps} with something left out)") };
    text + &format!("\n{}: {}{caveat}\n", words::count(rows.len(), "program"), words::joined(tallies, ", "))
}

pub fn json(rows: &[GradeRow], passes: &str, seed: u64, sources: &Sources) -> String {
    let named = |counters: &Counters| Value::from_iter(counters.named());
    let case = |saved @ Saved { case, files }: &Saved, pass: &str| match &case.symptom {
        Symptom::Differs(after, difference) => {
            let [first, second] = difference.replays.each_ref().map(|replay| replay.flags());
            let [run_before, run_after] = saved.commands();
            let input = Replay { saved: None, ..difference.replays[0].clone() }.flags();
            json!({
                "before": case.before.to_string(),
                "after": after.to_string(),
                "input": input.trim_start(),
                "files": files,
                "commands": [run_before + &first, run_after + &second],
            })
        }
        Symptom::Stops(error) => json!({
            "before": case.before.to_string(),
            "message": error.diagnostic.message,
            "files": [files[0]],
            "commands": [opt_command(&files[0], pass)],
        }),
    };
    let row = |row @ GradeRow { name, graded, saved, .. }: &GradeRow| {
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
            "left_out": graded.left_out,
            "commands": row.reproduction(),
            "case": saved.as_ref().zip(graded.culprit.as_ref()).map(|(saved, culprit)| case(saved, &culprit.0)),
        })
    };
    let ([before, after], programs) = (totals(rows), Value::from_iter(rows.iter().map(row)));
    format!(
        "{:#}\n",
        json!({"passes": passes, "seed": seed, "programs": programs, "before": named(&before), "after": named(&after)})
    )
}

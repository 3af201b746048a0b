//! The results of `irlang test --analysis`, for people and as JSON.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::grades::EXPLAINED;
use super::heading;
use super::highlight::highlight;
use crate::diagnostic::{Sources, render, to_json, words};
use crate::host::shell::shell_word;
use crate::ir::Program;
use crate::marking::mistakes::{Kind, Mistake, Mistakes};
use crate::marking::{Mark, Marker};

/// How many members of a set are listed.
const MOST_MEMBERS: usize = 20;

pub struct MarkRow {
    pub name: String,
    pub is_generated: bool,
    /// As the command was given it.
    pub program: Program,
    pub mark: Mark,
    /// The file that holds the shrunk program, if there is one, or else the whole.
    pub file: Option<String>,
    pub shrunk: Option<(Program, Mark)>,
}

impl MarkRow {
    pub fn is_failure(&self) -> bool {
        !matches!(self.mark, Mark::Ok)
    }

    fn commands(&self, marker: &Marker) -> Option<[String; 2]> {
        Some(commands(marker.view.name, &marker.command.text, self.file.as_ref()?))
    }

    fn message(&self) -> Option<String> {
        match &self.mark {
            Mark::Wrong(mistakes) => Some(summary(&mistakes.first[0])),
            other => other.error().map(|error| error.message.clone()),
        }
    }
}

/// The commands that print the right answer and check the student's, for the program in a file.
pub fn commands(view: &str, command: &str, file: &str) -> [String; 2] {
    let (file, command) = (shell_word(file), shell_word(command));
    [format!("irlang show {view} {file} --json"), format!("irlang test --analysis {view} --with {command} {file}")]
}

/// What is wrong with the answer for the program in `file`, and how to see that.
pub fn explanation(mark: &Mark, view: &str, command: &str, file: &str) -> String {
    let problem = match mark {
        Mark::Wrong(mistakes) => details(mistakes),
        other => String::from_iter(other.error().map(|error| render(error, &Sources::default()))),
    };
    let [ours, theirs] = commands(view, command, file);
    format!("{problem}to reproduce:\n  {ours}\n  {theirs}\n")
}

/// The positions of the failures, other than wrong answers, that are shown in full. Each has another message.
pub fn explained(rows: &[MarkRow]) -> Vec<usize> {
    let mut messages = FxHashSet::default();
    let is_news = |&position: &usize| match &rows[position].mark {
        Mark::Untested(_) => false,
        mark => mark.error().is_some_and(|error| messages.insert(&error.message)),
    };
    (0..rows.len()).filter(is_news).take(EXPLAINED).collect()
}

/// A generated program gets a line only if it fails.
pub fn text(rows: &[MarkRow], marker: &Marker) -> String {
    let mut text = String::new();
    for row in rows.iter().filter(|row| !row.is_generated || row.is_failure()) {
        text += format!("{:<12} {}  {}", row.mark.name(), row.name, row.message().unwrap_or_default()).trim_end();
        text += "\n";
    }
    let (view, command) = (marker.view.name, &marker.command.text);
    for row in rows {
        let Some(file) = &row.file else { continue };
        if let Some((program, mark)) = &row.shrunk {
            text += &format!("\n{}", heading(&format!("{}, shrunk", row.name)));
            text += &(highlight(&program.to_string()) + &explanation(mark, view, command, file));
        } else {
            text += &format!("\n{}", heading(&format!("{}: {}", row.name, row.mark.name())));
            text += &explanation(&row.mark, view, command, file);
        }
    }
    let count = |name: &str| rows.iter().filter(|row| row.mark.name() == name).count();
    let tallies = Mark::NAMES.into_iter().filter(|name| count(name) > 0).map(|name| format!("{} {name}", count(name)));
    let gap = if text.is_empty() { "" } else { "\n" };
    format!("{text}{gap}{}: {}\n", words::count(rows.len(), "program"), words::joined(tallies, ", "))
}

/// "`main`, block `head`, field `in`".
fn place(mistake: &Mistake) -> String {
    let mut place = format!("function `{}`", plain(&mistake.function));
    place.extend(mistake.block.iter().map(|label| format!(", block `{}`", plain(label))));
    place.extend(mistake.field.map(|field| format!(", field `{}`", field.name)));
    place
}

fn summary(mistake: &Mistake) -> String {
    let what = match &mistake.kind {
        Kind::LeftOut => "left out of the answer".into(),
        Kind::Unexpected => "not in the program".into(),
        Kind::Differs { missing, extra, .. } => {
            let parts = [("missing", missing), ("extra", extra)].into_iter().filter(|(_, set)| !set.is_empty());
            words::joined(parts.map(|(word, set)| format!("{word} {}", members(set, 3))), "; ")
        }
    };
    format!("{}: {what}", place(mistake))
}

fn details(mistakes: &Mistakes) -> String {
    let (mut text, mut fields) = (String::new(), Vec::new());
    for mistake in &mistakes.first {
        let Kind::Differs { expected, missing, extra } = &mistake.kind else {
            text += &format!("{}\n", summary(mistake));
            continue;
        };
        text += &format!("{}:\n  expected  {}\n", place(mistake), members(expected, MOST_MEMBERS));
        for (word, set) in [("missing", missing), ("extra", extra)].into_iter().filter(|(_, set)| !set.is_empty()) {
            text += &format!("  {word:<8}  {}\n", members(set, MOST_MEMBERS));
        }
        let meaning = mistake.field.map(|field| format!("`{}` holds {}\n", field.name, field.meaning));
        fields.extend(meaning.filter(|meaning| !fields.contains(meaning)));
    }
    if mistakes.count > mistakes.first.len() {
        text += &format!("... and {} more\n", mistakes.count - mistakes.first.len());
    }
    text += &fields.concat();
    if mistakes.log.is_empty() { text } else { format!("{text}its standard error:\n{}\n", mistakes.log) }
}

fn members(set: &[String], most: usize) -> String {
    let listed = words::joined(set.iter().take(most).map(|member| format!("`{}`", plain(member))), ", ");
    match set.len() {
        0 => "nothing".into(),
        count if count > most => format!("{listed} and {} more", count - most),
        _ => listed,
    }
}

/// A string from the command, cut short and with nothing in it that a terminal would act on.
fn plain(text: &str) -> String {
    words::excerpt(&text.replace(char::is_control, "\u{fffd}"))
}

pub fn json(rows: &[MarkRow], marker: &Marker, seed: u64, sources: &Sources) -> String {
    let mistake = |mistake: &Mistake| {
        let (problem, sets) = match &mistake.kind {
            Kind::LeftOut => ("left out", None),
            Kind::Unexpected => ("not in the program", None),
            Kind::Differs { expected, missing, extra } => ("differs", Some([expected, missing, extra])),
        };
        json!({
            "function": mistake.function,
            "block": mistake.block,
            "field": mistake.field.map(|field| field.name),
            "problem": problem,
            "expected": sets.map(|sets| sets[0]),
            "missing": sets.map(|sets| sets[1]),
            "extra": sets.map(|sets| sets[2]),
        })
    };
    let listed = |mark: &Mark| match mark {
        Mark::Wrong(mistakes) => Value::from_iter(mistakes.first.iter().map(mistake)),
        _ => json!([]),
    };
    let row = |row: &MarkRow| {
        let case = |(program, mark): &(Program, Mark)| json!({"program": program.to_string(), "file": row.file, "mistakes": listed(mark)});
        json!({
            "program": row.name,
            "verdict": row.mark.name(),
            "message": row.message(),
            "error": row.mark.error().map(|error| to_json(error, sources)),
            "mistakes": listed(&row.mark),
            "commands": row.commands(marker),
            "case": row.shrunk.as_ref().map(case),
        })
    };
    let programs = Value::from_iter(rows.iter().map(row));
    format!(
        "{:#}\n",
        json!({"analysis": marker.view.name, "with": marker.command.text, "seed": seed, "programs": programs})
    )
}

//! The session's replies as coloured text, for the terminal and for the playground's console.

mod table;

use crate::compare::RemarkCounts;
use crate::manual::Brief;
use crate::report::counters::{self, duration};
use crate::report::highlight::highlight;
use crate::report::{self, diff, heading, lesson, manual, verdict, view};
use crate::session::{HistoryRow, Reply, Savings, Suggestion, Timing};
use crate::validate::equivalence::Verdict;

const LINE_WIDTH: usize = 79;

/// The text has colour codes. It is empty for a reply that asks the REPL to do something.
pub fn reply(reply: &Reply) -> String {
    match reply {
        Reply::Message(line) => format!("{line}\n"),
        Reply::Note(line) => format!("note: {line}\n"),
        Reply::Errors(errors) | Reply::Diagnostics(errors) => report::located_errors(errors),
        Reply::Printed(text) => text.clone(),

        Reply::Code(code) => highlight(code),
        Reply::Value { text, ty } => format!("{text}: {ty}\n"),
        Reply::Buffer(elements) => table::draw(elements),
        Reply::Diff { pass, hunks } => pass.as_deref().map(heading).unwrap_or_default() + &diff::text(hunks),
        Reply::Applied { savings, verdict, remarks } => applied(savings, verdict, remarks),
        Reply::Unchanged(remarks) => format!("no change · {}\n", tally(remarks)),
        Reply::Advice { looks_for, instead } => advice(*looks_for, instead.as_ref()),
        Reply::Edited(found) => verdict::brief(found) + "\n",
        Reply::Remarks(remarks) => report::remarks(remarks),
        Reply::Counters(rows) => counters::table(rows),
        Reply::Profile(profile) => report::profile::text(profile),
        Reply::Times { parent, current } => times(parent.as_ref(), current),
        Reply::Verdict(conclusion) => verdict::full(conclusion, None),
        Reply::Compared { old, new, has_assumptions } => {
            format!("(version {new} against version {old}{})\n", if *has_assumptions { verdict::PROVISO } else { "" })
        }
        Reply::View(shown) => view::draw(shown),
        Reply::History(rows) => rows.iter().map(history_row).collect(),

        Reply::Help { commands, views } => manual::commands(commands) + &manual::views(views),
        Reply::Passes(passes) => manual::passes(passes),
        Reply::Explanation(explanation) => manual::explanation(explanation),
        Reply::Brief(found) => brief(found),
        Reply::Words(words) => fill(words, " ") + &paragraph("`:help WORD` explains each."),
        Reply::Lessons(lessons) => manual::lessons(lessons, ":learn"),

        Reply::Prose(text) => lesson::prose(text),
        Reply::Page { number, pages, is_exercise, heading: title, prose } => {
            let kind = if *is_exercise { "Exercise: " } else { "" };
            format!("\n{}{}", heading(&format!("{number}/{pages} {kind}{title}")), lesson::prose(prose))
        }
        Reply::LessonCode(code) => format!("\n{}", lesson::code(code)),
        Reply::Guidance { remark, cue } => format!("\n{}{}", lesson::prose(remark), lesson::cue(cue)),
        Reply::Cue(cue) => lesson::cue(cue),
        Reply::Score { goal, count } => lesson::score(goal, *count),
        Reply::Solved => lesson::outcome(true, ""),
        Reply::NotYet(reason) => lesson::outcome(false, reason),

        Reply::Edit { .. } | Reply::Dropped { .. } | Reply::Quit => String::new(),
    }
}

/// The line under a diff, and where the two versions part if they do.
fn applied(savings: &Savings, found: &Verdict, remarks: &RemarkCounts) -> String {
    let mut parts: Vec<String> = match savings {
        Savings::Counted { changed, .. } if changed.is_empty() => vec!["same counters".into()],
        Savings::Counted { changed, .. } => changed.iter().map(counters::change).collect(),
        Savings::TooLong => vec!["a long run: `:stats` counts it".into()],
        Savings::NeedsInputs => vec!["no counters: give it inputs with `:arg` and `:in`".into()],
        Savings::RunFails => vec!["no counters: `:run` says why".into()],
    };
    if let Savings::Counted { on_samples: true, .. } = savings {
        parts.push("on sample inputs".into());
    }
    parts.extend([verdict::brief(found), tally(remarks)]);
    match found {
        Verdict::Different(difference) => fill(&parts, " · ") + &verdict::difference(difference, None),
        _ => fill(&parts, " · "),
    }
}

fn tally(remarks: &RemarkCounts) -> String {
    report::tally(remarks) + if remarks.done + remarks.left_alone == 0 { "" } else { " (:why)" }
}

fn advice(looks_for: Option<(&str, &str)>, instead: Option<&Suggestion>) -> String {
    let target = looks_for.map(|(pass, target)| paragraph(&format!("`{pass}` looks for {target}.")));
    let next = match instead {
        Some(Suggestion { pass, summary }) => {
            let (first, rest) = summary.split_once(' ').unwrap_or((summary, ""));
            format!("`:{pass}` would change this program: it {} {rest}", first.to_lowercase())
        }
        None => "A short search found no pass that would change it. `:passes` lists them all.".into(),
    };
    target.unwrap_or_default() + &paragraph(&next)
}

fn brief(Brief { usage, meaning, example, .. }: &Brief) -> String {
    let example = example.as_ref().map(|it| format!("\n    > {}\n    {}\n", highlight(it.input), it.output));
    format!("{}\n{}{}", highlight(usage), paragraph(meaning), example.unwrap_or_default())
}

/// Prose in lines that fit a small terminal. Code between backticks stays on one line.
fn paragraph(text: &str) -> String {
    let mut is_code = false;
    let ends_word = |c| {
        is_code ^= c == '`';
        c == ' ' && !is_code
    };
    lesson::prose(&fill(&Vec::from_iter(text.split(ends_word)), " "))
}

/// Joins the parts, in lines that fit a small terminal.
fn fill(parts: &[impl AsRef<str>], separator: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for part in parts.iter().map(AsRef::as_ref) {
        match lines.last_mut() {
            Some(line) if [line.as_str(), separator, part].concat().chars().count() <= LINE_WIDTH => {
                line.extend([separator, part])
            }
            _ => lines.push(part.into()),
        }
    }
    lines.join("\n") + "\n"
}

fn times(parent: Option<&Timing>, current: &Timing) -> String {
    let row = |Timing { number, title, time }: &Timing| match time {
        Ok(time) => format!("[{number}] {:>10}  {title}", duration(*time)),
        Err(reason) => format!("[{number}] {reason}"),
    };
    let Some(parent) = parent else { return row(current) + "\n" };
    let mut text = format!("{}\n{}", row(parent), row(current));
    if let (Ok(before), Ok(now)) = (&parent.time, &current.time) {
        let ratio = before.as_secs_f64() / now.as_secs_f64().max(1e-9);
        text += &match ratio {
            ..0.95 => format!("  ({:.2}x as slow)", ratio.recip()),
            1.05.. => format!("  ({ratio:.2}x as fast)"),
            _ => "  (about as fast)".into(),
        };
    }
    text + "\n"
}

fn history_row(HistoryRow { number, title, parent, is_current }: &HistoryRow) -> String {
    let mark = if *is_current { '*' } else { ' ' };
    match parent {
        Some(parent) if parent + 1 != *number => format!("{mark} [{number}] {title}  (builds on [{parent}])\n"),
        _ => format!("{mark} [{number}] {title}\n"),
    }
}

//! The pages of a lesson, as text.

use anstyle::AnsiColor;

use super::heading;
use super::highlight::highlight;
use crate::diagnostic::words::grouped;
use crate::engine::Run;
use crate::lesson::{Exercise, Goal, Lesson, Method, Page};

/// The text, with what is between backticks picked out.
pub fn prose(text: &str) -> String {
    let style = AnsiColor::Cyan.on_default();
    let parts: Vec<&str> = text.split('`').collect();
    let styled = |pair: &[&str]| match pair {
        [plain, code] => format!("{plain}`{style}{code}{style:#}`"),
        _ => pair.concat(),
    };
    if parts.len().is_multiple_of(2) { text.into() } else { parts.chunks(2).map(styled).collect() }
}

/// What the student should do now. It always stands last, and looks the same, so that it is easy to find.
pub fn cue(text: &str) -> String {
    let style = AnsiColor::Green.on_default().bold();
    let lines = text.lines().map(|line| format!("{style}»{style:#} {}\n", prose(line)));
    lines.collect()
}

/// The blocks that are not empty, each after a blank line.
pub fn spaced<const N: usize>(blocks: [String; N]) -> String {
    blocks.iter().filter(|block| !block.is_empty()).map(|block| format!("\n{block}")).collect()
}

pub fn code(text: &str) -> String {
    let indent = |line: &str| if line.is_empty() { "\n".into() } else { format!("    {line}\n") };
    highlight(text).lines().map(indent).collect()
}

pub fn page(lesson: &Lesson, number: usize) -> String {
    let page = &lesson.pages[number];
    let kind = if page.exercise.is_some() { "Exercise: " } else { "" };
    let title = heading(&format!("{}/{} {kind}{}", number + 1, lesson.pages.len(), page.heading));
    let listing = page.listing.as_ref().filter(|listing| listing.example.is_none());
    spaced([
        title + &prose(&page.prose),
        listing.map(|listing| code(&listing.text)).unwrap_or_default(),
        what_next(page, 0),
    ])
}

/// The cue once `typed` of the page's prompts have been followed.
pub fn what_next(page: &Page, typed: usize) -> String {
    match (&page.exercise, page.prompts.get(typed)) {
        (Some(exercise), _) => task(exercise),
        (None, Some(prompt)) => cue(&format!("Type `{}`", prompt.input)),
        (None, None) => cue("Try anything you like. `:next` goes on."),
    }
}

fn task(exercise: &Exercise) -> String {
    let goal = |&Goal { counter, most, start }: &Goal| {
        let or_less = if most == 0 { "" } else { " or less" };
        format!("Goal: bring `{counter}` from {} to {}{or_less}.\n", grouped(start), grouped(most))
    };
    let goals: String = exercise.goals.iter().map(goal).collect();
    let how = match exercise.method {
        Some(Method::Hand) => "By hand: `:edit` the program, or type the whole `func` again.",
        Some(Method::Passes) => "Pick the passes yourself, without `:opt`. `:passes` lists them.",
        None => "Use passes, or `:edit` the program, or type the whole `func` again.",
    };
    cue(&format!("{goals}{how}\nThen `:check`. There are also `:hint`, `:solution`, `:again` and `:next`."))
}

/// A row for each goal, with what the run reached.
pub fn scores(goals: &[Goal], run: &Run) -> String {
    let row = |goal: &Goal| {
        let (count, most) = (goal.count(run), grouped(goal.most));
        let outcome = if count <= goal.most { "meets" } else { "misses" };
        format!("{} {} -> {}, which {outcome} the goal of {most}\n", goal.counter, grouped(goal.start), grouped(count))
    };
    goals.iter().map(row).collect()
}

/// "Solved." or "Not yet:", to stand out from the lines around it.
pub fn outcome(is_solved: bool, text: &str) -> String {
    let (colour, words) = if is_solved { (AnsiColor::Green, "Solved.") } else { (AnsiColor::Yellow, "Not yet:") };
    let style = colour.on_default().bold();
    format!("{style}{words}{style:#}{}{}\n", if text.is_empty() { "" } else { " " }, prose(text))
}

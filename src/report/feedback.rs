//! The page that tells a student what a submission scored, why, and how to see each failure.

use super::{grades, heading, located_errors, marks};
use crate::destination::FEEDBACK_MARK;
use crate::diagnostic::{Sources, render, words};
use crate::grading::assignment::Assignment;
use crate::grading::candidate::Verdict;
use crate::grading::failures::{CASE_FILES, Exhibit, Failure};
use crate::grading::score::Score;
use crate::grading::{Marked, Outcome, Trial};
use crate::host::shell::shell_word;
use crate::report::uncoloured;

/// Plain text, with no colour.
pub fn page(assignment: &Assignment, marked: &Marked) -> String {
    let body = match &marked.outcome {
        Outcome::Tried(trial) => results(assignment, trial),
        Outcome::Rejected(errors) => {
            format!("Score: 0 of 100, since it could not be run.\n\n{}", located_errors(errors))
        }
        Outcome::Unmarked(reason) => format!("It has no score, through no fault of its own: {reason}.\n"),
    };
    let text = format!("{FEEDBACK_MARK} on {}\n{}\n\n{body}", marked.name, assignment.title);
    uncoloured(&text)
}

fn results(assignment: &Assignment, trial: &Trial) -> String {
    let mut text = score(&trial.score) + &format!("\n{}.\n", tally(trial));
    if trial.attempts.iter().any(|attempt| attempt.verdict == Verdict::Right) {
        text += "Right means that testing found no mistake, which is no proof that there is none.\n";
    }
    if !trial.wrong_rules.is_empty() {
        text += &format!("\n{}{}", heading("wrong rules"), trial.wrong_rules.concat());
    }
    for failure in &trial.failures {
        text += &format!("\n{}", exhibit(assignment, &trial.invocation, failure));
    }
    text
}

fn score(score: &Score) -> String {
    let mut text = format!("Score: {} of 100\n", score.total());
    for part in &score.parts {
        text += &format!("  {:<8}{:>5.1} of {:<4}{}\n", part.name, part.earned, part.weight, part.basis);
    }
    if let Some(cap) = score.cap.as_ref().filter(|_| score.total() > 0) {
        text += &format!("It keeps {}% of these marks, since {}.\n", cap.percent, cap.reason);
    }
    text
}

/// "264 programs: 260 right, 4 wrong".
pub fn tally(trial: &Trial) -> String {
    let mut counts = Vec::new();
    for verdict in Verdict::ALL {
        let count = trial.attempts.iter().filter(|attempt| attempt.verdict == verdict).count();
        counts.extend((count > 0).then(|| format!("{count} {}", verdict.name())));
    }
    let stop = trial.stop.map(|stop| format!("; stopped there, since {}", stop.reason())).unwrap_or_default();
    format!("{}: {}{stop}", words::count(trial.attempts.len(), "program"), words::joined(counts, ", "))
}

fn exhibit(assignment: &Assignment, invocation: &str, Failure { test, verdict, exhibit }: &Failure) -> String {
    let file = CASE_FILES[0];
    let (shown, how) = match exhibit {
        Exhibit::ShrunkForPass(case) => {
            let commands = [format!("irlang run {file}"), format!("irlang run {file} -p {}", shell_word(invocation))];
            (grades::case(case, invocation, file, &commands), "shrunk from")
        }
        Exhibit::ShrunkForAnalysis(program, mark) => {
            let view = assignment.analysis.as_ref().map_or("", |analysis| analysis.view.get_ref());
            (program.to_string() + &marks::explanation(mark, view, invocation, file), "shrunk from")
        }
        Exhibit::Whole(program, problem) => {
            let mut problem = problem.clone();
            // The labels point into a text that the student does not have.
            problem.iter_mut().for_each(|problem| problem.labels.clear());
            let problem = problem.map(|problem| render(&problem, &Sources::default())).unwrap_or_default();
            let command = match &assignment.analysis {
                Some(analysis) => marks::commands(analysis.view.get_ref(), invocation, file)[1].clone(),
                None => format!("irlang test {file} -p {}", shell_word(invocation)),
            };
            (format!("{problem}to try it: {command}\n\n{program}"), "on")
        }
    };
    heading(&format!("{}, {how} {test} (save it as {file})", verdict.name())) + &shown
}

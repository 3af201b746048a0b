//! What the session says. A reply is data with no colour or layout, which each front end draws in its own way.

use std::time::Duration;

use serde::Serialize;

use super::Table;
use crate::compare::diff::Hunk;
use crate::compare::{Counter, RemarkCounts, RemarkList};
use crate::diagnostic::Located;
use crate::lesson::{Cue, Goal};
use crate::manual::{Brief, Explanation, Item};
use crate::profile::Profile;
use crate::validate::equivalence::{Conclusion, Verdict};
use crate::views::Shown;

/// One part of the answer to an input. As JSON it is `{"kind": "diff", "data": ...}`.
#[derive(Serialize)]
#[serde(tag = "kind", content = "data", rename_all = "snake_case")]
pub enum Reply {
    /// One line, such as "defined f".
    Message(String),
    /// An aside on what the input did to the history or the settings.
    Note(String),
    /// The input failed, and has left no trace.
    Errors(Vec<Located>),
    /// Warnings, or errors that are no failure because a lesson expects them.
    Diagnostics(Vec<Located>),
    /// What the program printed.
    Printed(String),

    Code(String),
    Value {
        text: String,
        ty: String,
    },
    Buffer(Table),
    /// It names its pass if it is one of several.
    Diff {
        pass: Option<String>,
        hunks: Vec<Hunk>,
    },
    /// Passes have made a new version.
    Applied {
        savings: Savings,
        verdict: Verdict,
        remarks: RemarkCounts,
    },
    /// Passes have left the program as it was.
    Unchanged(RemarkCounts),
    /// What follows that: the pass's name and what it looks for, if there was one pass, and another that has been seen
    /// to change this program, if one was found in time.
    Advice {
        looks_for: Option<(&'static str, &'static str)>,
        instead: Option<Suggestion>,
    },
    /// Whether an edit kept the program's behaviour.
    Edited(Verdict),
    Remarks(RemarkList),
    Counters(Vec<Counter>),
    // The page's console shows its text, so the playground need not carry the code that would serialise it.
    Profile(#[serde(skip)] Profile),
    /// The current version as machine code, beside its parent.
    Times {
        parent: Option<Timing>,
        current: Timing,
    },
    Verdict(Conclusion),
    /// The versions that a verdict is about, and whether it counts only the inputs that `substitute` assumed.
    Compared {
        old: usize,
        new: usize,
        has_assumptions: bool,
    },
    View(Shown),
    History(Vec<HistoryRow>),

    Help {
        commands: Vec<Item>,
        views: Vec<Item>,
    },
    Passes(Vec<Item>),
    Explanation(Explanation),
    Brief(Brief),
    /// Words that each have a [`Brief`].
    Words(Vec<&'static str>),
    Lessons(Vec<Item>),

    /// Lines of a lesson's text, with code between backticks.
    Prose(String),
    /// `number` counts from 1.
    Page {
        number: usize,
        pages: usize,
        is_exercise: bool,
        heading: String,
        prose: String,
    },
    /// The program that a page starts from, or an exercise's solution.
    LessonCode(String),
    /// A new paragraph: the lesson's remark, which may be empty, and what to do next.
    Guidance {
        remark: String,
        cue: Cue,
    },
    Cue(Cue),
    Score {
        goal: Goal,
        count: u64,
    },
    Solved,
    /// Why the answer to an exercise is not accepted. That is no error, but it fails a script.
    NotYet(String),

    /// Let the user edit the text of this version, and hand the result to [`Session::edited`](super::Session::edited).
    Edit {
        number: usize,
        text: String,
    },
    /// The session has let go of a text that is in no file. Keep it, and tell the user why and where.
    Dropped {
        reason: String,
        text: String,
    },
    Quit,
}

impl Reply {
    /// Whether the input is left undone, so that it neither joins the script nor moves a lesson on.
    pub(super) fn leaves_input_undone(&self) -> bool {
        matches!(self, Reply::Edit { .. } | Reply::NotYet(_) | Reply::Quit)
    }
}

/// What passes did to the counters, or why that is not known.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Savings {
    Counted {
        changed: Vec<Counter>,
        on_samples: bool,
    },
    /// The run would keep the user waiting.
    TooLong,
    /// The program stops on inputs that were made up.
    NeedsInputs,
    /// The program stops on the user's own inputs.
    RunFails,
}

#[derive(Serialize)]
pub struct Suggestion {
    /// As it is typed after the colon: `gvn`, or `unroll(i, 2)`.
    pub pass: String,
    pub summary: &'static str,
}

#[derive(Serialize)]
pub struct Timing {
    pub number: usize,
    pub title: String,
    /// The best time, or why the version did not run.
    pub time: Result<Duration, String>,
}

#[derive(Serialize)]
pub struct HistoryRow {
    pub number: usize,
    pub title: String,
    pub parent: Option<usize>,
    pub is_current: bool,
}

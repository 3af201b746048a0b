//! Draws diffs, counters, verdicts, remarks, views and lessons as text, or as a web [`page`].
//!
//! The text has colour codes, which whoever writes it strips if they are not wanted.

pub mod bench;
#[cfg(feature = "cli")]
pub mod comparison;
pub mod counters;
pub mod diff;
pub mod feedback;
pub mod figure;
pub mod gradebook;
pub mod grades;
pub mod highlight;
pub mod lesson;
pub mod manual;
pub mod marks;
pub mod page;
pub mod profile;
pub mod rules;
pub mod space;
pub mod spreadsheet;
pub mod verdict;
pub mod view;

use std::fmt::Write;

use crate::compare::{RemarkCounts, RemarkList};
use crate::diagnostic::{Diagnostic, Located, Sources, words};
use crate::limits;

/// The text without its colour codes.
pub fn uncoloured(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

pub fn errors(errors: &[Diagnostic], sources: &Sources) -> String {
    located_errors(&Located::all(errors, sources))
}

pub fn located_errors(errors: &[Located]) -> String {
    let mut text = words::joined(errors.iter().take(limits::ERRORS).map(Located::render), "\n");
    if errors.len() > limits::ERRORS {
        let _ = writeln!(text, "\nThere are more errors than the limit of {} that are shown.", limits::ERRORS);
    }
    text
}

pub fn remarks(remarks: &RemarkList) -> String {
    let mut text: String = remarks.listed.iter().map(|(_, remark)| remark.render()).collect();
    if remarks.more > 0 {
        let more = words::grouped(remarks.more as u64);
        let _ = writeln!(text, "... and {more} more; in the REPL, `:why LINE` shows those of one line");
    }
    text
}

/// "2 done, 1 left alone".
pub fn tally(counts: &RemarkCounts) -> String {
    match (counts.done, counts.left_alone) {
        (0, 0) => "no remarks".into(),
        (done, 0) => format!("{done} done"),
        (0, left) => format!("{left} left alone"),
        (done, left) => format!("{done} done, {left} left alone"),
    }
}

pub fn heading(text: &str) -> String {
    let bold = anstyle::Style::new().bold();
    format!("{bold}== {text}{bold:#}\n")
}

/// The text as XML or HTML spells it, in an element or an attribute. XML has no way to write most control characters.
fn escape_xml(text: &str) -> String {
    let mut markup = String::new();
    for character in text.chars() {
        match character {
            '&' | '<' | '>' | '"' | '\'' => markup += &format!("&#{};", u32::from(character)),
            _ if character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}') => markup.push(' '),
            _ => markup.push(character),
        }
    }
    markup
}

//! Scripts: cutting one into inputs, and saving the session as one.
//!
//! An edit is saved with its result, as a shell's here-document would be, so that replaying it needs no editor.

use std::iter::Peekable;
use std::path::Path;

use super::{Answer, Session, refuse, say};
use crate::destination::{Destination, Kind};
use crate::diagnostic::words;
use crate::syntax::{self, token::opening_label};

fn is_command(line: &str) -> bool {
    line.trim_start().starts_with(':')
}

/// The `N`, which may be empty, and the `END` of a line `:edit N <<END`.
fn edit_header(line: &str) -> Option<(&str, &str)> {
    let (number, marker) = line.trim().strip_prefix(":edit")?.split_once("<<")?;
    (!marker.is_empty()).then_some((number.trim(), marker.trim()))
}

fn end_marker(line: &str) -> Option<&str> {
    edit_header(line).map(|header| header.1)
}

/// If the input is an `:edit <<END`: its marker, and its text if the marker has come.
fn here_document(input: &str) -> Option<(&str, Option<String>)> {
    let mut lines = input.trim_start().lines();
    let marker = end_marker(lines.next()?)?;
    let length = lines.clone().position(|line| line.trim() == marker);
    Some((marker, length.map(|length| lines.take(length).flat_map(|line| [line, "\n"]).collect())))
}

/// Whether the text is blocks that no empty line has ended yet. Nothing else tells where they end.
pub fn is_open_listing(text: &str) -> bool {
    opening_label(text).is_some() && !text.trim_end_matches([' ', '\t', '\r']).ends_with('\n')
}

/// Takes the rest of the blocks that `entry` starts. As in a file, a single empty line may stand above an indented
/// line or a label, but not above the first label again.
fn read_listing<'a>(entry: &mut String, lines: &mut Peekable<impl Iterator<Item = &'a str> + Clone>) {
    let first = opening_label(entry).map(String::from);
    while let Some(line) = lines.next_if(|line| !is_command(line)) {
        if line.trim().is_empty() {
            let next = lines.clone().find(|line| !line.trim_start().starts_with("//"));
            let carries_on = |next: &str| match opening_label(next) {
                Some(label) => Some(label) != first.as_deref(),
                None => next.starts_with([' ', '\t']) && !next.trim().is_empty() && !is_command(next),
            };
            if !next.is_some_and(carries_on) {
                break;
            }
        }
        entry.extend(["\n", line]);
    }
    entry.push('\n');
}

/// Whether more lines must follow before the text is one input.
pub fn is_incomplete(text: &str) -> bool {
    match here_document(text) {
        Some((_, body)) => body.is_none(),
        None => !is_command(text) && (is_open_listing(text) || syntax::is_incomplete(text)),
    }
}

/// The inputs of a script. An `else` may start the line after its `}`, as in a file.
pub fn inputs(script: &str) -> impl Iterator<Item = String> {
    let starts_with_else = |line: &str| line.trim_start().split([' ', '{', '\r']).next() == Some("else");
    let mut lines = script.lines().peekable();
    std::iter::from_fn(move || {
        let first = lines.next()?;
        let mut entry = String::from(first);
        if let Some(marker) = end_marker(first) {
            for line in lines.by_ref() {
                entry.extend(["\n", line]);
                if line.trim() == marker {
                    break;
                }
            }
            return Some(entry);
        }
        if opening_label(first).is_some() {
            read_listing(&mut entry, &mut lines);
            return Some(entry);
        }
        // An open block is looked at again only when a line may have closed it.
        let mut is_open = is_incomplete(&entry);
        while let Some(line) = lines.next_if(|line| is_open && !is_command(line) || starts_with_else(line)) {
            let opened_block = entry.len() > 1_000 && !line.contains(['}', ')', ']']);
            entry.extend(["\n", line]);
            is_open = opened_block || is_incomplete(&entry);
        }
        Some(entry)
    })
}

/// The input that makes `text` the program, as an edit of the version with this `number` if one is given.
pub(super) fn edit_to(number: Option<usize>, text: &str) -> String {
    let mut marker = String::from("END");
    while text.lines().any(|line| line.trim() == marker) {
        marker.push('_');
    }
    let number = number.map(|number| format!("{number} ")).unwrap_or_default();
    format!(":edit {number}<<{marker}\n{}\n{marker}", text.trim_end())
}

/// The input that gives a command this path.
pub fn command_on(name: &str, path: &Path) -> String {
    format!(":{name} {}", crate::host::shell::shell_word(&path.display().to_string()))
}

impl Session {
    /// Carries out the input, if it is an `:edit <<END`.
    pub(super) fn edit_in_place(&mut self, input: &str) -> Option<Answer> {
        let (number, _) = edit_header(input.trim_start().lines().next()?)?;
        Some(match here_document(input)? {
            (_, Some(text)) => {
                self.version_to_edit(number).and_then(|number| self.replace_program(number, text, self.is_interactive))
            }
            (marker, None) => refuse(
                "the text of this `:edit` has no end",
                format!("end it with a line `{}`", words::excerpt(marker)),
            ),
        })
    }

    /// Keeps an input that succeeded, unless it has no place in a replay.
    pub(super) fn record(&mut self, input: &str) {
        let command = input.trim().strip_prefix(':').and_then(|rest| rest.split_whitespace().next());
        let is_idle = input.trim().is_empty() || command == Some("reset") && self.progress.is_none();
        if !is_idle && command != Some("script") {
            // Two empty lines end blocks, whatever follows.
            let end = if opening_label(input).is_some() { "\n\n" } else { "" };
            self.transcript.push(format!("{}{end}", input.trim()));
        }
    }

    pub(super) fn save_script(&mut self, path: &Path) -> Answer {
        if self.transcript.is_empty() {
            return refuse("there are no inputs to save", "`:script` writes what has been typed so far");
        }
        Destination::new(&*self.host, path, Kind::Script, &self.input_files())?
            .write(&(self.transcript.join("\n") + "\n"))?;
        for number in 0..self.history.count() {
            self.history.mark_saved(number);
        }
        let count = words::count(self.transcript.len(), "input");
        say(format!("saved {count}; `irlang replay {}` steps through them", path.display()))
    }
}

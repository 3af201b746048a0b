//! A program as a list of entries: a statement's header, however many lines it takes, or any other line.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::diagnostic::{Source, Sources, Span};
use crate::ir::{Program, print};

pub struct ListingEntry {
    /// Without its indentation, so that a statement which only moves into or out of a block reads the same.
    pub text: String,
    pub indent: usize,
    pub origin: Span,
    /// Its position in [`Executable::executions`](crate::engine::Executable::executions).
    statement: Option<usize>,
}

pub fn of(program: &Program) -> Vec<ListingEntry> {
    let (printer, mut entries, mut statements) = (print::Context::of(program), Vec::new(), 0..);
    for function in &program.functions {
        let (text, headers) = printer.function_with_headers(function);
        let (mut headers, mut start) = (headers.iter().peekable(), 0);
        if !entries.is_empty() {
            entries.push(ListingEntry { text: String::new(), indent: 0, origin: Span::NONE, statement: None });
        }
        while start < text.len() {
            let line_end = |from: usize| text[from..].find('\n').map_or(text.len(), |length| from + length);
            let header = headers.next_if(|header| header.printed.start <= line_end(start));
            let end = line_end(header.map_or(start, |header| header.printed.end));
            let code = text[start..end].trim_start_matches(' ');
            let indent = end - start - code.len();
            let other = if code.starts_with("func ") { function.span } else { Span::NONE };
            entries.push(ListingEntry {
                text: unbroken(code),
                indent,
                origin: header.map_or(other, |header| header.span),
                statement: header.and_then(|_| statements.next()),
            });
            start = end + 1;
        }
    }
    entries
}

/// The page breaks long lines to its own width. Only the links of a `let` chain keep their lines.
fn unbroken(code: &str) -> String {
    let mut lines = code.split('\n');
    let first = lines.next().unwrap_or_default().to_owned();
    lines.fold(first, |text, line| {
        let gap = if text.ends_with(" in") { "\n" } else { " " };
        text + gap + line.trim_start()
    })
}

pub fn read_alike(a: &[ListingEntry], b: &[ListingEntry]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.indent == b.indent && a.text == b.text)
}

/// `[text, indent, start of origin, end of origin, times run]` for each.
pub fn to_json(entries: &[ListingEntry], executions: &[Option<u64>], texts: &mut Texts) -> Vec<Value> {
    let describe = |entry: &ListingEntry| {
        let count = entry.statement.and_then(|position| *executions.get(position)?);
        json!([texts.number(&entry.text), entry.indent, entry.origin.start, entry.origin.end, count])
    };
    entries.iter().map(describe).collect()
}

/// Each piece of code once, since most of it is the same in every version.
#[derive(Default)]
pub struct Texts<'a> {
    numbers: FxHashMap<String, usize>,
    list: Vec<String>,
    /// The sources that anything points into, by their first offset.
    sources: BTreeMap<u32, &'a Source>,
}

impl<'a> Texts<'a> {
    fn number(&mut self, text: &str) -> usize {
        if let Some(&number) = self.numbers.get(text) {
            return number;
        }
        self.numbers.insert(text.into(), self.list.len());
        self.list.push(text.into());
        self.list.len() - 1
    }

    pub fn include_source(&mut self, sources: &'a Sources, span: Span) {
        self.sources.extend(sources.containing(span).map(|source| (source.base, source)));
    }

    /// The name of each source, and `[text, offset]` for each of its lines.
    pub fn source_lines(&mut self) -> Vec<Value> {
        let sources = std::mem::take(&mut self.sources);
        let describe = |source: &Source| {
            let mut offset = source.base as usize;
            let line = |line: &str| {
                offset += line.len();
                json!([self.number(line.trim_end()), offset - line.len()])
            };
            json!({ "name": super::privacy::file_name(&source.name), "lines": Vec::from_iter(source.text.split_inclusive('\n').map(line)) })
        };
        sources.into_values().map(describe).collect()
    }

    pub fn into_list(self) -> Vec<String> {
        self.list
    }
}

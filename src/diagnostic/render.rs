//! Draws any [`miette::Diagnostic`] with ariadne, or writes it as JSON.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use ariadne::{Color, Config, Label, Report, ReportKind};
use serde_json::json;

use super::{Source, Sources, Span};
use crate::limits;

/// A label, in the source that it points into.
struct Placed<'a> {
    source: &'a Source,
    span: Span,
    text: String,
}

fn labels<'a>(diagnostic: &dyn miette::Diagnostic, sources: &'a Sources) -> Vec<Placed<'a>> {
    let place = |label: miette::LabeledSpan| {
        let span = Span::new(label.offset() as u32, (label.offset() + label.len()) as u32);
        Some(Placed { source: sources.containing(span)?, span, text: label.label()?.into() })
    };
    diagnostic.labels().into_iter().flatten().filter_map(place).collect()
}

fn notes(diagnostic: &dyn miette::Diagnostic) -> Vec<String> {
    diagnostic.related().into_iter().flatten().map(|note| note.to_string()).collect()
}

/// The diagnostic as text, with colour codes. Whoever writes it strips those if they are not wanted.
pub fn render(diagnostic: &dyn miette::Diagnostic, sources: &Sources) -> String {
    let bold = Style::new().bold();
    let mut text = String::new();
    if let Some(code) = diagnostic.code() {
        let red = AnsiColor::Red.on_default().bold();
        let _ = write!(text, "{red}error[{code}]{red:#}: ");
    }
    let _ = writeln!(text, "{bold}{diagnostic}{bold:#}");

    let mut remaining = labels(diagnostic, sources);
    let mut first_colour = if diagnostic.code().is_some() { Color::Red } else { Color::Green };
    while let Some(source) = remaining.first().map(|label| label.source) {
        let (here, elsewhere): (Vec<_>, _) = remaining.into_iter().partition(|label| label.source.base == source.base);
        text += &snippet(source, &here, first_colour);
        (remaining, first_colour) = (elsewhere, Color::Cyan);
    }
    for note in notes(diagnostic) {
        let _ = writeln!(text, "  {bold}note{bold:#}: {}", note.replace('\n', "\n        "));
    }
    if let Some(help) = diagnostic.help() {
        let _ = writeln!(text, "  {bold}help{bold:#}: {}", help.to_string().replace('\n', "\n        "));
    }
    text
}

/// The labelled lines of one source.
///
/// ariadne is given those lines cut to a readable length, and the others empty, so that a huge line costs little.
fn snippet(source: &Source, labels: &[Placed], first_colour: Color) -> String {
    let positions: Vec<_> = labels.iter().map(|label| source.position(label.span.start)).collect();
    let mut in_order: Vec<usize> = (0..labels.len()).collect();
    in_order.sort_by_key(|&index| positions[index]);

    let mut excerpt = String::new();
    let (mut line_number, mut line_offset, mut shown) = (1, 0, Window::default());
    let mut drawn = Vec::new();
    for index in in_order {
        let (line, column) = positions[index];
        if drawn.is_empty() || line != line_number {
            line_offset += shown.length + (line - line_number);
            excerpt.extend(std::iter::repeat_n('\n', line - line_number));
            let focus = positions.iter().find(|position| position.0 == line).map_or(column, |position| position.1);
            shown = Window::push(&mut excerpt, source.slice(source.line_span(line)), focus);
            line_number = line;
        }
        let width = source.slice(labels[index].span).chars().take_while(|&c| c != '\n' && c != '\r').count();
        let start = (column - 1).saturating_sub(shown.skipped).min(shown.length - 1);
        let range = line_offset + start..line_offset + (start + width.max(1)).min(shown.length);
        let colour = if index == 0 { first_colour } else { Color::Cyan };
        let label = Label::new(range).with_message(&labels[index].text).with_color(colour);
        drawn.push(label.with_order(line as i32));
    }

    let report = Report::build(ReportKind::Error, 0..0).with_config(Config::new().with_tab_width(4)).with_labels(drawn);
    let mut bytes = Vec::new();
    let _ = report.finish().write(ariadne::Source::from(excerpt), &mut bytes);

    // ariadne's heading and place describe the excerpt, so ours replace them.
    let (line, column) = positions[0];
    let drawing = String::from_utf8_lossy(&bytes);
    let mut rows = drawing.lines().skip(1);
    let frame = rows.next().and_then(|row| row.split_once("<unknown>")).map_or("", |parts| parts.0);
    let grey = AnsiColor::BrightBlack.on_default();
    let mut text = format!("{frame}{}:{line}:{column} {grey}]{grey:#}\n", source.name);
    for row in rows.skip(1) {
        text += row.trim_end();
        text.push('\n');
    }
    text
}

/// The part of a source line that is shown, in characters.
#[derive(Default)]
struct Window {
    skipped: usize,
    length: usize,
}

impl Window {
    /// Appends the part of `line` around `column`, and a space for a label on the line's end to point at.
    fn push(excerpt: &mut String, line: &str, column: usize) -> Window {
        let skipped = if column > limits::SHOWN_LINE * 3 / 4 { column - limits::SHOWN_LINE / 4 } else { 0 };
        // ariadne takes some control characters for line breaks, and a terminal would obey others.
        let is_unsafe = |c: char| c != '\t' && c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
        let mut rest = line.trim_end_matches('\r').chars().skip(skipped).map(|c| if is_unsafe(c) { '�' } else { c });
        let mut shown: Vec<char> = rest.by_ref().take(limits::SHOWN_LINE).collect();
        if let (1.., Some(first)) = (skipped, shown.first_mut()) {
            *first = '…';
        }
        shown.push(if rest.next().is_some() { '…' } else { ' ' });
        excerpt.extend(&shown);
        Window { skipped, length: shown.len() }
    }
}

/// The diagnostic as one JSON object, for tools.
pub fn to_json(diagnostic: &dyn miette::Diagnostic, sources: &Sources) -> serde_json::Value {
    let label = |label: Placed| {
        let (line, column) = label.source.position(label.span.start);
        let (end_line, end_column) = label.source.position(label.span.end);
        json!({
            "file": label.source.name, "line": line, "column": column,
            "end_line": end_line, "end_column": end_column, "message": label.text,
        })
    };
    json!({
        "severity": if diagnostic.code().is_some() { "error" } else { "remark" },
        "code": diagnostic.code().map(|code| code.to_string()),
        "message": diagnostic.to_string(),
        "labels": labels(diagnostic, sources).into_iter().map(label).collect::<Vec<_>>(),
        "notes": notes(diagnostic),
        "help": diagnostic.help().map(|help| help.to_string()),
    })
}

//! Errors and warnings, with their places as an editor counts them.

use serde::Serialize;

use super::{Document, Edit, Range};
use crate::diagnostic::{Diagnostic, Fix, Span, words};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Debug, Serialize)]
pub struct Problem {
    pub range: Range,
    pub severity: Severity,
    pub code: Option<String>,
    pub message: String,
    /// What the command line writes under the range.
    pub label: String,
    pub notes: Vec<String>,
    pub help: Option<String>,
    pub related: Vec<Related>,
    pub fix: Option<QuickFix>,
}

#[derive(Debug, Serialize)]
pub struct Related {
    pub range: Range,
    pub message: String,
}

#[derive(Debug, Serialize)]
pub struct QuickFix {
    pub title: String,
    pub edit: Edit,
}

pub fn diagnostics(document: &Document) -> Vec<Problem> {
    document.errors.iter().chain(&document.warnings).map(|diagnostic| problem(document, diagnostic)).collect()
}

fn problem(document: &Document, diagnostic: &Diagnostic) -> Problem {
    let related = |(span, message): &(Span, String)| Related { range: document.range(*span), message: message.clone() };
    Problem {
        range: document.range(diagnostic.span()),
        severity: if diagnostic.code.is_some() { Severity::Error } else { Severity::Warning },
        code: diagnostic.code.map(|code| code.to_string()),
        message: diagnostic.message.trim_start_matches("warning: ").into(),
        label: diagnostic.labels.first().map(|label| label.1.clone()).unwrap_or_default(),
        notes: diagnostic.notes().map(String::from).collect(),
        help: diagnostic.help_text().map(String::from),
        related: diagnostic.labels.iter().skip(1).map(related).collect(),
        fix: diagnostic.fix.as_deref().map(|fix| quick_fix(document, fix)),
    }
}

fn quick_fix(document: &Document, Fix { span, text }: &Fix) -> QuickFix {
    let (old, new) = (words::excerpt(document.text(*span)), words::excerpt(text.trim()));
    let title = if old.is_empty() { format!("Insert `{new}`") } else { format!("Change `{old}` to `{new}`") };
    QuickFix { title, edit: document.edit(*span, text) }
}

/// A refusal or a remark as plain lines, for where nothing can be underlined.
pub fn in_words(document: &Document, diagnostic: &Diagnostic) -> String {
    let mut lines = vec![diagnostic.message.clone()];
    for (span, label) in diagnostic.labels.iter().filter(|label| label.0.end <= document.whole().end) {
        lines.push(format!(
            "line {}, `{}`: {label}",
            document.line_number(*span),
            words::excerpt(document.text(*span))
        ));
    }
    lines.extend(diagnostic.notes().map(|note| format!("note: {note}")));
    lines.join("\n")
}

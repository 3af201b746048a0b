//! Errors and remarks: what they say, where they point, and how they are drawn.

mod code;
mod located;
mod render;
mod source;
pub mod words;

use std::fmt;

pub use code::{Code, explanations};
pub use located::Located;
pub use render::{render, to_json};
pub use source::{Source, Sources, Span, too_large};

/// A message about a program. Its first label is the place that it is about.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// Errors have a code; remarks and notes have none.
    pub code: Option<Code>,
    pub message: String,
    pub labels: Vec<(Span, String)>,
    help: Option<String>,
    notes: Vec<Diagnostic>,
    pub fix: Option<Box<Fix>>,
}

/// The edit that a diagnostic's help describes, for an editor to make.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub span: Span,
    pub text: String,
}

/// What to do about an error, in words and perhaps as an edit.
pub struct Help {
    text: String,
    fix: Option<Fix>,
}

impl Help {
    pub fn new(text: impl Into<String>) -> Help {
        Help { text: text.into(), fix: None }
    }

    pub fn fix(self, span: Span, text: impl Into<String>) -> Help {
        Help { fix: Some(Fix { span, text: text.into() }), ..self }
    }

    /// "write `text`", in the place of what is at `span`.
    pub fn write(span: Span, text: &str) -> Help {
        Help::new(format!("write `{text}`")).fix(span, text)
    }

    /// "did you mean ...?", if a candidate is near enough to the `word` at `span`.
    pub fn respelling<'a>(span: Span, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<Help> {
        let nearest = words::nearest(word, candidates)?;
        Some(Help::new(format!("did you mean `{nearest}`?")).fix(span, nearest))
    }
}

impl Diagnostic {
    pub fn error(code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic { code: Some(code), ..Diagnostic::remark(message) }
    }

    pub fn remark(message: impl Into<String>) -> Diagnostic {
        Diagnostic { code: None, message: message.into(), labels: vec![], help: None, notes: vec![], fix: None }
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Diagnostic {
        if span != Span::NONE {
            self.labels.push((span, text.into()));
        }
        self
    }

    pub fn help(self, text: impl Into<String>) -> Diagnostic {
        self.maybe_help(Some(text.into()))
    }

    pub fn maybe_help(mut self, text: Option<String>) -> Diagnostic {
        self.help = text.or(self.help);
        self
    }

    pub fn advise(self, help: Option<Help>) -> Diagnostic {
        let Some(Help { text, fix }) = help else { return self };
        Diagnostic { help: Some(text), fix: fix.map(Box::new), ..self }
    }

    pub fn fix(self, span: Span, text: impl Into<String>) -> Diagnostic {
        Diagnostic { fix: Some(Box::new(Fix { span, text: text.into() })), ..self }
    }

    pub fn help_text(&self) -> Option<&str> {
        self.help.as_deref()
    }

    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.notes.iter().map(|note| note.message.as_str())
    }

    pub fn note(mut self, text: impl Into<String>) -> Diagnostic {
        self.notes.push(Diagnostic::remark(text));
        self
    }

    pub fn has_advice(&self) -> bool {
        self.help.is_some() || !self.notes.is_empty()
    }

    pub fn span(&self) -> Span {
        self.labels.first().map_or(Span::NONE, |label| label.0)
    }
}

impl From<Diagnostic> for Vec<Diagnostic> {
    fn from(diagnostic: Diagnostic) -> Self {
        vec![diagnostic]
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

impl miette::Diagnostic for Diagnostic {
    fn code(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(self.code?))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(if self.code.is_some() { miette::Severity::Error } else { miette::Severity::Advice })
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(self.help.as_ref()?))
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = miette::LabeledSpan> + '_>> {
        let labels = self.labels.iter();
        Some(Box::new(labels.map(|(span, text)| miette::LabeledSpan::at(span.start as usize..span.end as usize, text))))
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn miette::Diagnostic> + '_>> {
        Some(Box::new(self.notes.iter().map(|note| note as &dyn miette::Diagnostic)))
    }
}

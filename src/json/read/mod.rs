//! Turns JSON into .hir text, has that checked, and traces each span back to the JSON value that it came from.
//!
//! No string reaches the text unless it is one token of the right kind (`fields.rs`), so none can add syntax.

mod blocks;
mod expr;
mod fields;
mod stmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{Document, Id, Value};
use super::{Origins, PassRemark};
use crate::check;
use crate::diagnostic::{Code, Diagnostic, Source, Sources, Span};
use crate::ir::{Function, Program, Type};

/// The offset that [`Sources`] gives to the start of its first text.
const BASE: u32 = 1;

/// What is wrong with a value.
struct Problem(Id, String);

type Read<T = ()> = Result<T, Problem>;

struct Reader<'a> {
    document: &'a Document<'a>,
    origins: Option<&'a Origins>,
    functions: FxHashSet<&'a str>,
    /// For each value, whether it was looked at. One that was not is a misspelt field, or a second of one name.
    is_read: Vec<bool>,
    text: String,
    /// The value that each part of the text stands for.
    marks: FxHashMap<Span, Id>,
    /// The parts that are expressions with a `type` field.
    claims: FxHashMap<Span, Type>,
    remarks: Vec<PassRemark>,
}

pub fn read(source: &Source, origins: Option<&Origins>) -> Result<(Program, Vec<PassRemark>), Vec<Diagnostic>> {
    let document = Document::parse(source).map_err(|error| match origins {
        None => error,
        Some(_) => without_source(error, source),
    })?;
    let (functions, text, marks, claims, remarks) = Default::default();
    let is_read = vec![false; document.value_count()];
    let mut reader = Reader { document: &document, origins, functions, is_read, text, marks, claims, remarks };
    let bare = reader.program().map_err(|problem| reader.report(Code::Json, problem))?;

    let text = Sources::default().add(&source.name, std::mem::take(&mut reader.text))?;
    let mut program = check::compile(&text)
        .map_err(|errors| errors.into_iter().map(|error| reader.trace(error)).collect::<Vec<_>>())?;
    for function in &mut program.functions {
        reader.check_claims(function).map_err(|problem| reader.report(Code::StatedType, problem))?;
        function.map_spans(|span| reader.marks.get(&span).map_or(Span::NONE, |&id| reader.place(id)));
        // Only such a function can be written as bare statements.
        function.is_bare |=
            bare && &*function.name == "main" && function.params.is_empty() && function.returns == Type::UNIT;
    }
    Ok((program, reader.remarks))
}

/// For a text that nobody can open: its place and a few characters, in words.
fn without_source(mut error: Diagnostic, source: &Source) -> Diagnostic {
    let start = error.span().start;
    let (line, column) = source.position(start);
    let rest = source.slice(Span::new(start, source.line_span(line).end));
    error.labels.clear();
    let is_stray_text = error.code == Some(Code::Json);
    error
        .note(format!("at line {line}, column {column} of the output: `{}`", crate::diagnostic::words::excerpt(rest)))
        .maybe_help(is_stray_text.then(|| "standard output is for the program alone; log to standard error".into()))
}

impl Reader<'_> {
    fn put(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.text.push_str(text.as_ref());
        self
    }

    /// Records that what `write` adds to the text stands for `id`.
    fn marked(&mut self, id: Id, write: impl FnOnce(&mut Self) -> Read) -> Read<Span> {
        let start = BASE + self.text.len() as u32;
        write(self)?;
        let span = Span::new(start, BASE + self.text.len() as u32);
        self.marks.entry(span).or_insert(id);
        Ok(span)
    }

    /// Where a value is to be shown: in the JSON file, or where the pass's input had it.
    fn place(&self, id: Id) -> Span {
        let Some(origins) = self.origins else { return self.document.span(id) };
        let object = self.document.ancestors(id).find(|&id| matches!(self.document.value(id), Value::Object(_)));
        match object.and_then(|object| self.document.member(object, "at")).map(|at| self.document.value(at)) {
            Some(Value::Number(at)) => at.parse().ok().and_then(|at: usize| origins.get(at).copied()),
            _ => None,
        }
        .unwrap_or(Span::NONE)
    }

    fn remark(&mut self, id: Id) -> Read {
        self.object(id, |reader| {
            // A terminal would obey control characters.
            let message = reader.string(id, "message")?.1.replace(|c: char| c.is_control() && c != '\n', " ");
            let is_left_alone = reader.flag(id, "left_alone")?;
            reader.remarks.push(PassRemark { message, span: reader.place(id), is_left_alone });
            Ok(())
        })
    }

    fn report(&self, code: Code, Problem(id, message): Problem) -> Diagnostic {
        Diagnostic::error(code, message).label(self.place(id), "here").note(format!("at {}", self.document.path(id)))
    }

    /// An error in the text, as one in the JSON.
    fn trace(&self, mut error: Diagnostic) -> Diagnostic {
        let value_at = |span: Span| {
            let around = self.marks.iter().filter(|(mark, _)| mark.start <= span.start && span.end <= mark.end);
            around.min_by_key(|(mark, _)| (mark.end - mark.start, mark.start)).map_or(Document::ROOT, |(_, &id)| id)
        };
        let path = self.document.path(value_at(error.span()));
        for (span, text) in std::mem::take(&mut error.labels) {
            error = error.label(self.place(value_at(span)), text);
        }
        error.note(format!("at {path}"))
    }

    fn check_claims(&self, function: &Function) -> Read {
        for node in function.ir.nodes() {
            if let Some(claimed) = self.claims.get(&node.span).filter(|&&claimed| claimed != node.ty) {
                let message = format!("`type` says {claimed}, but this expression is {}", node.ty);
                return Err(Problem(self.marks[&node.span], message));
            }
        }
        Ok(())
    }
}

//! Reads a list of passes, such as `cse(lift-all), licm`.

use std::rc::Rc;
use std::sync::Arc;

use super::{Action, Forms, Pass, Work, find, names};
use crate::diagnostic::{Code, Diagnostic, Source, Span, words};
use crate::host::shell;

/// A pass with its arguments, ready to run.
#[derive(Clone)]
pub struct Invocation {
    /// As it was written.
    pub text: String,
    pub(super) forms: Forms,
    pub(super) work: Work,
}

/// A pass as it was asked for.
pub struct Request {
    pub pass: &'static Pass,
    pub source: Arc<Source>,
    pub span: Span,
    pub args: Vec<Span>,
}

impl Request {
    pub fn arg_texts(&self) -> Vec<&str> {
        self.args.iter().map(|&arg| self.source.slice(arg)).collect()
    }

    pub fn bad_arguments(&self) -> Diagnostic {
        Diagnostic::error(Code::PassList, format!("`{}` does not take these arguments", self.pass.name))
            .label(self.span, "not understood")
            .help(format!("write {}", words::list(self.pass.usage.iter().map(|usage| format!("`{usage}`")), "or")))
    }

    /// For a pass that has no arguments and cannot fail.
    pub fn plain(&self, run: fn(&mut crate::ir::Program, &mut super::Context)) -> Result<Action, Diagnostic> {
        if self.args.is_empty() { Ok(infallible(run)) } else { Err(self.bad_arguments()) }
    }
}

pub fn infallible(run: impl Fn(&mut crate::ir::Program, &mut super::Context) + 'static) -> Action {
    Rc::new(move |program, context| {
        run(program, context);
        Ok(())
    })
}

pub fn parse(source: &Arc<Source>) -> Result<Vec<Invocation>, Diagnostic> {
    items(source)?.into_iter().map(|item| step(source, item)).collect()
}

/// Where each pass of the list is written, with its arguments.
pub fn items(source: &Source) -> Result<Vec<Span>, Diagnostic> {
    split(source, source.span(0..source.text.len()))
}

pub fn step(source: &Arc<Source>, span: Span) -> Result<Invocation, Diagnostic> {
    let text = source.slice(span);
    let (name, args) = match text.split_once('(') {
        Some((name, rest)) if rest.ends_with(')') => {
            (name.trim_end(), split(source, Span::new(span.start + name.len() as u32 + 1, span.end - 1))?)
        }
        _ => (text, vec![]),
    };
    let Some(pass) = find(name) else {
        let script =
            name.ends_with(".py").then(|| format!("write `exec(python3 {})`", name.trim_start_matches("python3 ")));
        let help = script.or_else(|| words::did_you_mean(name, names()));
        let error = Diagnostic::error(Code::PassList, format!("there is no pass `{}`", words::excerpt(name)));
        return Err(error
            .label(span, "not a pass")
            .help(help.unwrap_or("`irlang passes` lists them; commas separate them".into())));
    };
    let work = (pass.configure)(&Request { pass, source: source.clone(), span, args })?;
    Ok(Invocation { text: text.into(), forms: pass.forms, work })
}

/// The parts between the commas that are not in parentheses or quotes, trimmed. Empty ones are dropped.
fn split(source: &Source, span: Span) -> Result<Vec<Span>, Diagnostic> {
    let unbalanced = |at: u32| {
        Diagnostic::error(Code::PassList, "the parentheses in this list do not pair up")
            .label(Span::new(at, at + 1), "this has no partner")
    };
    let (mut parts, mut open, mut start) = (Vec::new(), Vec::new(), span.start);
    for (at, byte) in unquoted(source, span)?.into_iter().chain([(span.end, b',')]) {
        match byte {
            b'(' => open.push(at),
            b')' => _ = open.pop().ok_or_else(|| unbalanced(at))?,
            b',' if open.is_empty() => {
                let part = source.slice(Span::new(start, at));
                let first = at - part.trim_start().len() as u32;
                parts.extend((first < at).then(|| Span::new(first, first + part.trim().len() as u32)));
                start = at + 1;
            }
            _ => {}
        }
    }
    open.pop().map_or(Ok(parts), |at| Err(unbalanced(at)))
}

/// The bytes that a shell would take as neither quoted nor escaped, with their offsets.
fn unquoted(source: &Source, span: Span) -> Result<Vec<(u32, u8)>, Diagnostic> {
    let (mut plain, mut quote) = (Vec::new(), None);
    let mut bytes = (span.start..).zip(source.slice(span).bytes());
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (None | Some((_, b'"')), b'\\') if shell::BACKSLASH_ESCAPES => _ = bytes.next(),
            (None, b'"' | b'\'') => quote = Some((at, byte)),
            (None, _) => plain.push((at, byte)),
            (Some((_, opener)), _) if opener == byte => quote = None,
            (Some(_), _) => {}
        }
    }
    let Some((at, _)) = quote else { return Ok(plain) };
    Err(Diagnostic::error(Code::PassList, "a quote in this list is not closed")
        .label(Span::new(at, at + 1), "this has no partner"))
}

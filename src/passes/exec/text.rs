//! Runs a pass of your own, in any language, on .hir text.
//!
//! `exec-text(sed 's/x\*2/x + x/')` is like `exec`, but the command reads and
//! writes the text that `irlang fmt` prints. Text does not say where its parts
//! came from, so in a function that the command changes, later faults and
//! remarks have no place in the source.

use crate::check;
use crate::diagnostic::{Diagnostic, Source, Sources, Span, words};
use crate::ir::{Program, print};
use crate::passes::Request;

pub fn configure(request: &Request) -> Result<super::ExternalPass, Diagnostic> {
    super::configure_with(request, |program| {
        Ok((program.to_string(), Box::new(move |reply| Ok((read(program, reply)?, vec![])))))
    })
}

fn read(old: &Program, reply: String) -> Result<Program, Vec<Diagnostic>> {
    let source = Sources::default().add("the output", reply)?;
    let mut new = check::compile(&source).map_err(|mut errors| with_line(errors.swap_remove(0), &source))?;
    let (old_printer, new_printer) = (print::Context::of(old), print::Context::of(&new));
    for (index, function) in new.functions.iter_mut().enumerate() {
        match old.functions.get(index).filter(|old| old_printer.function(old) == new_printer.function(function)) {
            Some(untouched) => *function = untouched.clone(),
            None => function.map_spans(|_| Span::NONE),
        }
    }
    Ok(new)
}

/// The output is not among the sources that errors are drawn from, so a note quotes it instead.
fn with_line(mut error: Diagnostic, source: &Source) -> Diagnostic {
    let Some((span, label)) = std::mem::take(&mut error.labels).into_iter().next() else { return error };
    let (line, column) = source.position(span.start);
    let text = words::excerpt(source.slice(source.line_span(line)).trim());
    error.note(format!("at line {line}, column {column} of the output, in `{text}`: {label}"))
}

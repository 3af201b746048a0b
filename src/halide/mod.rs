//! Reads the lowered IR that Halide prints: a whole dump, a stage of a log, or a pasted loop nest.
//!
//! 1. [`log`] cuts out a stage, and [`lookalikes`] and [`unsupported`] refuse what cannot be read.
//! 2. [`words`] and [`tokens`] respell the text for the grammar of .hir.
//! 3. [`survey`] finds the pipeline's buffers, and [`inference`] and [`types`] their elements.
//! 4. [`lowering`] makes the program, with [`constants`] for the digits that printing lost.
//! 5. [`loop_form`] finds out whether the loops were read in the right way. If not, step 4 is done again.

mod accesses;
mod barriers;
mod buffers;
mod constants;
mod expr;
mod hints;
mod inference;
mod intrinsics;
mod log;
mod lookalikes;
mod loop_form;
mod lowering;
mod messages;
pub mod names;
mod probe;
mod runtime;
mod simple_values;
mod stmt;
mod storage;
mod survey;
#[cfg(test)]
mod tests;
mod tidy;
mod tokens;
mod types;
mod unsupported;
mod words;

pub use self::hints::Hints;
use self::hints::LoopBounds;
use self::lowering::{Imported, Lowering, Value, spelling};
use crate::diagnostic::{Code, Diagnostic, Source, Span};
use crate::ir::{Guess, Program, Scalar};
use crate::syntax::{self, tree::Tree};

/// What the user gives beside the dump.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub hints: &'a Hints,
    /// The element type of the input file for a buffer, by the buffer's name.
    pub element_in_file: &'a dyn Fn(&str) -> Option<Scalar>,
}

impl Hints {
    /// For a dump that is read with no input files.
    pub fn alone(&self) -> Given<'_> {
        Given { hints: self, element_in_file: &|_| None }
    }
}

type Lowered<T> = Result<T, Diagnostic>;

fn malformed(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::BadDump, message).label(span, "here")
}

/// For text that has no file name to go by.
pub fn looks_like_a_dump(text: &str) -> bool {
    text.starts_with("module name=") || text.contains("_halide_buffer_get_host(") || log::is_log(text)
}

/// The program, and the notes and warnings about it.
pub fn import(source: &Source, given: Given) -> Result<(Program, Vec<Diagnostic>), Vec<Diagnostic>> {
    let stage = log::is_log(&source.text).then(|| log::stage(source, given.hints.stage.as_deref())).transpose()?;
    let (code, mut notes) = stage.as_ref().map_or((source, vec![]), |(code, note)| (code, vec![note.clone()]));
    lookalikes::check(code)?;
    unsupported::check(code)?;
    let misfit = |span| {
        malformed(span, "this is not something that Halide is known to print")
            .help("if it is part of a name, such as `blur-x` or `let`, rename that and dump the pipeline again")
    };
    let tree = syntax::parse_tokens(code, tokens::respell(code)?, misfit)?;

    let mut imported = with_right_loops(code, &tree, given).map_err(|error| blame_flags(error, code, &tree, given))?;
    let pipeline = imported.program.functions.last_mut().expect("the pipeline is the last function");
    for guess in &imported.guesses {
        pipeline.rest_on(guess);
    }
    notes.extend(imported.notes.into_iter().chain(imported.guesses.iter().map(Guess::warning)));
    Ok((imported.program, notes))
}

fn with_right_loops(source: &Source, tree: &Tree, given: Given) -> Lowered<Imported> {
    let lower = |form| Lowering::new(source, tree, given, form)?.finish();
    let is_newer = || loop_form::has_newer_spelling(&source.text).then_some(LoopBounds::Max);
    if let Some(form) = given.hints.loop_bounds.or_else(is_newer) {
        return lower(form);
    }
    let mut imported = lower(LoopBounds::Extent)?;
    let Some(span) = imported.first_printed_bound else { return Ok(imported) };
    let pipeline = imported.program.functions.last().expect("the pipeline is the last function");
    match loop_form::by_bounds(pipeline, &imported.printed_loops) {
        Some(LoopBounds::Max) => return lower(LoopBounds::Max),
        Some(LoopBounds::Extent) => return Ok(imported),
        None if loop_form::has_older_spelling(&source.text) => return Ok(imported),
        None => {}
    }
    let doubt = "the dump does not show whether a loop's last number is a count, as up to Halide 21, or the last value";
    let way_out = "read the dump with `--loop-bounds extent` for a count, or `--loop-bounds max`";
    if loop_form::has_spelling_in_between(&source.text) {
        return Err(malformed(span, doubt).help(way_out));
    }
    imported.guesses.push(Guess { span, doubt: doubt.into(), way_out: way_out.into() });
    Ok(imported)
}

/// If the dump can be read without the `--type` flags, one of those is the cause of the error.
fn blame_flags(error: Diagnostic, source: &Source, tree: &Tree, given: Given) -> Diagnostic {
    let mut without = given.hints.clone();
    let flags = std::mem::take(&mut without.types).into_iter().map(|(name, ty)| format!("--type {name}={ty}"));
    let flags: Vec<String> = flags.collect();
    if flags.is_empty() || error.code == Some(Code::Input) || with_right_loops(source, tree, without.alone()).is_err() {
        return error;
    }
    Diagnostic::error(Code::Input, format!("`{}` does not fit this dump", flags.join(" ")))
        .label(error.span(), error.message)
        .help("correct the type, or leave the flag out")
}

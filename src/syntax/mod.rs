//! From text to a syntax tree.

mod builder;
mod errors;
pub mod habits;
mod stream;
pub mod token;
pub mod tree;
mod unclosed;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, missing_docs)]
    grammar,
    "/hir.rs"
);

use std::cell::Cell;

use self::builder::Builder;
pub use stream::Spanned;
pub use unclosed::is_incomplete;

use crate::diagnostic::{Code, Diagnostic, Source, Span};
use crate::limits;

/// The tree, or every syntax error, in the order of the text.
pub fn parse(source: &Source) -> Result<tree::Tree, Vec<Diagnostic>> {
    let mut stream = stream::Stream::new(source);
    let error_count = Cell::new(0);
    let mut builder = Builder::new(&error_count);
    let tokens = stream.by_ref().take_while(|_| error_count.get() <= limits::ERRORS * 4);
    let result = grammar::FileParser::new().parse(&mut builder, tokens);
    let (tree, mut errors) = builder.finish(stream.comments)?;
    errors.extend(result.err().filter(|_| !stream.gave_up));
    if errors.is_empty() && stream.errors.is_empty() {
        return Ok(tree);
    }

    // One error a line: a second is usually an echo of the first. An open bracket explains most of what follows it.
    let mut all = stream.errors;
    all.extend(errors.into_iter().map(|error| errors::describe(source, error)));
    let rank = |error: &Diagnostic| match error.code {
        Some(Code::Limit) => 0,
        Some(Code::Syntax) => 3,
        Some(Code::Unclosed) if error.labels.len() > 1 => 2,
        _ => 1,
    };
    let line = |error: &Diagnostic| source.line_of(error.span().start.max(source.base));
    all.sort_by_key(|error| (line(error), rank(error)));
    all.dedup_by_key(|error| line(error));
    Err(all)
}

/// The tree of tokens that another reader has prepared. `misfit` words the error for the first that does not fit.
pub fn parse_tokens(tokens: Vec<Spanned>, misfit: impl FnOnce(Span) -> Diagnostic) -> Result<tree::Tree, Diagnostic> {
    let error_count = Cell::new(0);
    let mut builder = Builder::new(&error_count);
    let result =
        grammar::FileParser::new().parse(&mut builder, tokens.into_iter().take_while(|_| error_count.get() == 0));
    let (tree, errors) = builder.finish(vec![])?;
    match (errors.into_iter().next(), result) {
        (None, Ok(())) => Ok(tree),
        (Some(error), _) | (None, Err(error)) => Err(misfit(errors::place(&error))),
    }
}

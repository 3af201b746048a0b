//! From text to a syntax tree.

mod builder;
mod errors;
pub mod habits;
mod mends;
mod recovery;
pub mod remains;
mod stream;
pub mod token;
pub mod tree;
mod unclosed;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, missing_docs)]
    strict,
    "/strict/hir.rs"
);
lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, missing_docs)]
    recovering,
    "/recovering/hir.rs"
);

use std::cell::Cell;

use self::builder::Builder;
use self::stream::Stream;
pub use errors::too_deep;
pub use mends::indentation;
pub use recovery::{Recovered, recover, recover_tokens};
pub use stream::Spanned;
pub use unclosed::is_incomplete;

use crate::diagnostic::{Code, Diagnostic, Source, Span};
use crate::limits;

/// The tree, or every syntax error, in the order of the text.
///
/// Being able to recover makes each entry on a parser's stack several times as large. So the parser that can is used
/// only once the other has found an error.
pub fn parse(source: &Source) -> Result<tree::Tree, Vec<Diagnostic>> {
    let (mut stream, error_count) = (Stream::new(source), Cell::new(0));
    let mut builder = Builder::new(source, &error_count);
    let tokens = std::iter::from_fn(|| if error_count.get() == 0 { stream.next() } else { None });
    let result = strict::FileParser::new().parse(&mut builder, tokens);
    let (tree, _) = builder.finish(stream.comments)?;
    if result.is_ok() && stream.errors.is_empty() {
        return Ok(tree);
    }
    drop(tree);
    Err(all_errors(source).unwrap_or_else(|too_large| vec![too_large]))
}

fn all_errors(source: &Source) -> Result<Vec<Diagnostic>, Diagnostic> {
    let (mut stream, error_count) = (Stream::new(source), Cell::new(0));
    let mut builder = Builder::new(source, &error_count);
    let tokens = stream.by_ref().take_while(|_| error_count.get() <= limits::ERRORS * 4);
    let result = recovering::FileParser::new().parse(&mut builder, tokens);
    let (_, mut errors) = builder.finish(stream.comments)?;
    errors.extend(result.err().filter(|_| !stream.gave_up));
    Ok(one_a_line(source, stream.errors, errors))
}

/// One error a line: a second is usually an echo of the first. An open bracket explains most of what follows it.
fn one_a_line(source: &Source, mut all: Vec<Diagnostic>, errors: Vec<tree::ParseError>) -> Vec<Diagnostic> {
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
    all
}

/// The tree of tokens that another reader has prepared. `misfit` words the error for the first that does not fit.
pub fn parse_tokens(
    source: &Source,
    tokens: Vec<Spanned>,
    misfit: impl FnOnce(Span) -> Diagnostic,
) -> Result<tree::Tree, Diagnostic> {
    let error_count = Cell::new(0);
    let mut builder = Builder::new(source, &error_count);
    let result =
        strict::FileParser::new().parse(&mut builder, tokens.into_iter().take_while(|_| error_count.get() == 0));
    let (tree, _) = builder.finish(vec![])?;
    result.map(|()| tree).map_err(|error| misfit(errors::place(source, &error)))
}

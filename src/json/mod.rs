//! The JSON form of a program. `docs/json.md` describes it, and `docs/program.schema.json` is its schema.
//!
//! People store it, so a field never changes its meaning within a [`VERSION`], and every version stays readable.
//!
//! Reading goes by way of .hir text, so that one checker decides what a program means.

mod document;
mod read;
mod write;

pub use self::write::write;
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::ir::Program;

const FORMAT: &str = "irlang";
const VERSION: u32 = 1;

/// The places that the `at` fields stand for. Those are positions in this list, so a pass cannot make up a span.
pub type Origins = Vec<Span>;

/// What a pass says about its work, in the `remarks` of its reply.
pub struct PassRemark {
    pub message: String,
    pub span: Span,
    pub is_left_alone: bool,
}

/// A program whose spans point into the JSON text.
pub fn read_file(source: &Source) -> Result<Program, Vec<Diagnostic>> {
    Ok(read::read(source, None)?.0)
}

/// A program that a pass gave back. Its spans, and those of errors, are what its `at` fields stand for.
pub fn read_reply(source: &Source, origins: &Origins) -> Result<(Program, Vec<PassRemark>), Vec<Diagnostic>> {
    read::read(source, Some(origins))
}

/// A program from JSON that nobody will look at, so that an error has a path and no place.
pub fn read_unplaced(source: &Source) -> Result<Program, Vec<Diagnostic>> {
    Ok(read_reply(source, &Origins::new())?.0)
}

/// The same JSON in ASCII alone, since a command may take its input to be in the system's code page.
pub fn in_ascii(json: String) -> String {
    if json.is_ascii() {
        return json;
    }
    let mut ascii = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit).ok().filter(u8::is_ascii) {
            Some(byte) => ascii.push(byte.into()),
            None => ascii += &format!("\\u{unit:04x}"),
        }
    }
    ascii
}

/// No .hir text opens with a brace and then a string.
pub fn looks_like_json(text: &str) -> bool {
    let rest = text.trim_start_matches('\u{feff}').trim_start().strip_prefix('{');
    rest.is_some_and(|rest| rest.trim_start().starts_with('"'))
}

/// Whether JSON text says that it is a program, and not some other tool's data.
pub fn names_our_format(text: &str) -> bool {
    text.contains(&format!("\"{FORMAT}\"")) && text.contains("\"functions\"")
}

#[cfg(test)]
mod tests;

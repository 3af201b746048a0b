//! From a file, in any of the forms, to a program.

use std::path::Path;

use crate::destination::Kind;
use crate::diagnostic::{Diagnostic, Sources};
use crate::halide::{self, Given, Hints};
use crate::host::Host;
use crate::ir::Program;
use crate::{check, files, json};

/// The form of a program, by the file's extension or, if that says nothing, by its text.
pub fn form_of(name: &str, text: &str) -> Kind {
    match Kind::named_by(Path::new(name)) {
        Some(form @ (Kind::Hir | Kind::HalideDump | Kind::Json)) => form,
        _ if json::looks_like_json(text) => Kind::Json,
        _ if halide::looks_like_a_dump(text) => Kind::HalideDump,
        _ => Kind::Hir,
    }
}

pub struct Loaded {
    pub program: Program,
    pub form: Kind,
    pub warnings: Vec<Diagnostic>,
}

/// Reads and checks the file, or standard input for `-`. Its text joins `sources`.
pub fn file(host: &dyn Host, path: &Path, given: Given, sources: &mut Sources) -> Result<Loaded, Vec<Diagnostic>> {
    let name = if path == Path::new("-") { "<stdin>".into() } else { path.display().to_string() };
    text(&name, files::read_text(host, path)?, given, sources)
}

pub fn text(name: &str, text: String, given: Given, sources: &mut Sources) -> Result<Loaded, Vec<Diagnostic>> {
    let form = form_of(name, &text);
    // A log that was copied from a terminal has Halide's colour codes.
    let is_coloured = form == Kind::HalideDump && text.contains('\x1b');
    let text = if is_coloured { anstream::adapter::strip_str(&text).to_string() } else { text };
    let source = sources.add(name, text)?;
    let (program, warnings) = match form {
        Kind::Json => (json::read_file(&source)?, vec![]),
        Kind::HalideDump => halide::import(&source, given)?,
        _ => (check::compile(&source)?, vec![]),
    };
    Ok(Loaded { program, form, warnings })
}

pub fn from_text(name: &str, source: String, sources: &mut Sources) -> Result<Program, Vec<Diagnostic>> {
    Ok(text(name, source, Hints::default().alone(), sources)?.program)
}

//! From a file to a program.

use std::path::Path;

use crate::diagnostic::{Diagnostic, Sources};
use crate::ir::Program;
use crate::{check, files};

/// Reads and checks the file, or standard input for `-`. Its text joins `sources`.
pub fn program(path: &Path, sources: &mut Sources) -> Result<Program, Vec<Diagnostic>> {
    let name = if path == Path::new("-") { "<stdin>".into() } else { path.display().to_string() };
    from_text(&name, files::read_text(path)?, sources)
}

pub fn from_text(name: &str, text: String, sources: &mut Sources) -> Result<Program, Vec<Diagnostic>> {
    let source = sources.add(name, text)?;
    check::compile(&source)
}

//! Buffers as files. The extension chooses the format.

mod cell;
mod csv;
mod image;
pub mod npy;
#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::path::Path;

use super::buffer::{self, Buffer};
use crate::destination::Kind;
use crate::diagnostic::{Code, Diagnostic, words};
use crate::host::Host;
use crate::ir::Scalar;
use crate::{files, limits};

enum Format {
    Npy,
    Csv,
    Image(image::Kind),
}

impl Format {
    fn of(path: &Path) -> Result<Format, Diagnostic> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "npy" => Ok(Format::Npy),
            "csv" => Ok(Format::Csv),
            other => image::Kind::with_extension(other).map(Format::Image).ok_or_else(|| {
                bad_data("the extension is not that of a buffer file")
                    .help("use .npy, .csv, .png, .jpg, .pgm, .ppm, .pnm or .pam")
            }),
        }
    }
}

/// The buffer that `spec` stands for: a path, `random:64x64`, `random:64x64:SEED` or `values:2x2:1,2,3,4`.
pub fn read(host: &dyn Host, spec: &str, element: Scalar, rank: usize) -> Result<Buffer, Diagnostic> {
    let buffer = match spec.split_once(':') {
        Some(("random", recipe)) => random(recipe, element),
        Some(("values", recipe)) => listed(recipe, element),
        _ => read_file(host, Path::new(spec), element, rank),
    };
    buffer.and_then(|buffer| check_type(&buffer, element, rank).map(|()| buffer)).map_err(about(spec))
}

/// The element type that a file states. CSV and seeded data have none.
pub fn element_of(host: &dyn Host, path: &Path) -> Option<Scalar> {
    let is_typed = !matches!(Format::of(path).ok()?, Format::Csv);
    Some(is_typed.then(|| read_file(host, path, Scalar::U8, 2).ok())??.element)
}

/// Fails unless the buffer is of this type and rank. Data is never converted, as that could change it.
fn check_type(buffer: &Buffer, element: Scalar, rank: usize) -> Result<(), Diagnostic> {
    if (buffer.element, buffer.extents.len()) == (element, rank) {
        return Ok(());
    }
    let found = buffer::describe(buffer.element, &buffer.extents);
    let [has, needs] = [buffer.extents.len(), rank].map(|rank| words::count(rank, "dimension"));
    Err(bad_data(format!("the data is {found}, with {has}, but the parameter is {element} with {needs}")))
}

fn random(recipe: &str, element: Scalar) -> Result<Buffer, Diagnostic> {
    let (extents, seed) = recipe.split_once(':').unwrap_or((recipe, "0"));
    match (buffer::read_extents(extents), seed.parse()) {
        (Some(extents), Ok(seed)) => Buffer::random(element, extents, seed),
        _ => Err(bad_data("this is not a size").help("write `random:64x64`, or `random:64x64:7` to choose the seed")),
    }
}

/// The values are repeated to fill the buffer.
fn listed(recipe: &str, element: Scalar) -> Result<Buffer, Diagnostic> {
    let (extents, values) = recipe.split_once(':').unwrap_or((recipe, ""));
    let extents = buffer::read_extents(extents)
        .ok_or_else(|| bad_data("this is not a size").help("write `values:2x2:1,2,3,4`"))?;
    let value = |text: &str| {
        element
            .read(text.trim())
            .ok_or_else(|| bad_data(format!("`{}` is not a valid {element}", words::excerpt(text))))
    };
    let values: Vec<u64> = values.split(',').filter(|_| !values.is_empty()).map(value).collect::<Result<_, _>>()?;
    let buffer = Buffer::from_values(element, extents, values.iter().copied().cycle())?;
    if values.len() > buffer.count() { Err(bad_data("there are more values than elements")) } else { Ok(buffer) }
}

fn read_file(host: &dyn Host, path: &Path, element: Scalar, rank: usize) -> Result<Buffer, Diagnostic> {
    /// What a file may hold besides its elements.
    const HEADER_BYTES: u64 = 1 << 16;
    let format = Format::of(path)?;
    let bytes = files::read_bytes(host, path, limits::DATA_BYTES + HEADER_BYTES)?.ok_or_else(too_large)?;
    match format {
        Format::Npy => npy::decode(&bytes),
        Format::Csv => csv::decode(&files::decode(&path.display().to_string(), bytes)?, element, rank),
        Format::Image(_) => image::decode(&bytes, rank),
    }
}

/// Fails if a buffer like this could not be saved at `path`, so that no run is wasted.
pub fn check_writable(path: &Path, element: Scalar, extents: &[i32]) -> Result<(), Diagnostic> {
    let fits = Format::of(path).and_then(|format| match format {
        Format::Npy => Ok(()),
        Format::Csv => csv::check_rank(extents.len()),
        Format::Image(kind) => kind.layout(element, extents).map(drop),
    });
    fits.map_err(about(path.display()))
}

/// The kind of buffer file that the extension asks for.
pub fn kind_of(path: &Path) -> Result<Kind, Diagnostic> {
    Ok(match Format::of(path).map_err(about(path.display()))? {
        Format::Npy => Kind::Array,
        Format::Csv => Kind::Table,
        Format::Image(_) => Kind::Picture,
    })
}

/// The contents of the file `path` that holds `buffer`. All NaNs are written alike, so that engines agree.
pub fn encode(path: &Path, buffer: &Buffer) -> Result<Vec<u8>, Diagnostic> {
    let bytes = Format::of(path).and_then(|format| match format {
        Format::Npy => Ok(npy::encode(buffer)),
        Format::Csv => csv::encode(buffer),
        Format::Image(kind) => image::encode(kind, buffer),
    });
    bytes.map_err(about(path.display()))
}

fn bad_data(problem: impl Display) -> Diagnostic {
    Diagnostic::error(Code::Data, problem.to_string())
}

fn too_large() -> Diagnostic {
    Diagnostic::error(Code::Limit, format!("the file {}", buffer::past_the_limit()))
}

/// Puts the file's name before a message. Errors from [`files`] have it already.
fn about(name: impl Display) -> impl FnOnce(Diagnostic) -> Diagnostic {
    move |mut error| {
        if error.code != Some(Code::File) {
            error.message = format!("{name}: {}", error.message);
        }
        error
    }
}

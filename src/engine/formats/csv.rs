//! Comma-separated values, a row for each `y`. Whatever could be read in two ways is refused.

use super::{bad_data, too_large};
use crate::diagnostic::{Diagnostic, words};
use crate::engine::buffer::Buffer;
use crate::ir::Scalar;
use crate::limits;

pub fn check_rank(rank: usize) -> Result<(), Diagnostic> {
    match rank {
        ..=2 => Ok(()),
        _ => {
            Err(bad_data(format!("a CSV file has at most 2 dimensions, but the buffer has {rank}"))
                .help("use a .npy file"))
        }
    }
}

pub fn decode(text: &str, element: Scalar, rank: usize) -> Result<Buffer, Diagnostic> {
    check_rank(rank)?;
    // A spreadsheet saves the empty rows below a table as lines of commas.
    let is_filler = |c: char| c.is_whitespace() || c == ',';
    let last_value = text.trim_end_matches(is_filler).len();
    let text = &text[..text[last_value..].find(['\r', '\n']).map_or(text.len(), |rest| last_value + rest)];
    if last_value == 0 {
        return Err(bad_data("the file holds no values").help("for a buffer with no elements, use a .npy file"));
    }
    check_lines(text)?;

    let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.trim().as_bytes());
    let (mut values, mut width, mut height) = (Vec::new(), 0, 0);
    for row in reader.records() {
        let row = row.map_err(bad_data)?;
        height += 1;
        if height == 1 {
            width = row.len();
        } else if row.len() != width {
            let found = words::count(row.len(), "value");
            return Err(bad_data(format!("line {height} has {found}, but line 1 has {width}"))
                .help("give every row the same length"));
        }
        if ((values.len() + width) * element.bytes()) as u64 > limits::DATA_BYTES {
            return Err(too_large());
        }
        let is_header = height == 1 && row.iter().all(|cell| element.read(cell.trim()).is_none());
        for (column, cell) in (1..).zip(row.iter().map(str::trim)) {
            values.push(element.read(cell).ok_or_else(|| bad_cell(cell, element, height, column, is_header))?);
        }
    }
    let extents = match rank {
        0 if values.len() == 1 => vec![],
        1 if width <= 1 || height == 1 => vec![values.len() as i32],
        _ => vec![width as i32, height],
    };
    Buffer::from_values(element, extents, values)
}

/// Makes sure that each line is one row. The reader would skip a blank line, which may be a missing value.
fn check_lines(text: &str) -> Result<(), Diagnostic> {
    for (number, line) in (1..).zip(text.replace("\r\n", "\n").split_terminator(['\r', '\n'])) {
        if line.trim().is_empty() {
            return Err(bad_data(format!("line {number} is blank")).help("remove the line, or fill in its values"));
        }
        if line.matches('"').count() % 2 == 1 {
            return Err(bad_data(format!("line {number} has a quote that is not closed")).help("remove the quote"));
        }
    }
    Ok(())
}

fn bad_cell(cell: &str, element: Scalar, line: i32, column: usize, is_header: bool) -> Diagnostic {
    let place = format!("line {line}, column {column}");
    if cell.is_empty() {
        return bad_data(format!("{place} is empty")).help("write a value there, or remove the extra comma");
    }
    let is_number = cell.parse::<f64>().is_ok();
    let respelling = cell.chars().find_map(|c| Some(format!("type `{}` instead of `{c}`", words::plain_spelling(c)?)));
    let fix = match element {
        _ if cell.contains([';', '\t']) => "separate the values with commas".into(),
        _ if cell.contains(',') => "write numbers with a decimal point and no thousands separator".into(),
        _ if is_header && !is_number => "if this line is a header, remove it".into(),
        Scalar::Bool => "write true, false, 1 or 0".into(),
        _ if element.is_float() => format!("write a number such as 1.5 or 2e-3, within the range of {element}"),
        _ => format!("write a whole number from {} to {}, or change the type", element.range().0, element.range().1),
    };
    bad_data(format!("{place}: `{}` is not a valid {element}", words::excerpt(cell))).help(respelling.unwrap_or(fix))
}

/// A buffer of one dimension becomes a column.
pub fn encode(buffer: &Buffer) -> Result<Vec<u8>, Diagnostic> {
    check_rank(buffer.extents.len())?;
    let width = if let [width, _] = buffer.extents[..] { width as usize } else { 1 };
    // No value needs quotes.
    let mut text = String::new();
    for (written, bits) in (1..).zip(buffer.values()) {
        text += &buffer.element.show(bits);
        text.push(if written % width == 0 { '\n' } else { ',' });
    }
    Ok(text.into_bytes())
}

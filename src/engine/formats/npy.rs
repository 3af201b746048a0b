//! NumPy's `.npy`. Its shape lists the outermost extent first.

use npyz::{DType, Endianness, NpyHeader, Order, TypeStr, WriteOptions, WriterBuilder};

use super::{bad_data, too_large};
use crate::diagnostic::{Diagnostic, words};
use crate::engine::buffer::{Buffer, little_endian};
use crate::ir::Scalar;

pub fn decode(mut bytes: &[u8]) -> Result<Buffer, Diagnostic> {
    screen_header(bytes)?;
    let header = NpyHeader::from_reader(&mut bytes).map_err(|error| damaged(&error.to_string()))?;
    let (element, endianness) = element_of(&header.dtype())?;
    let width = element.bytes();
    let claimed = header.len().saturating_mul(width as u64);
    if claimed != bytes.len() as u64 {
        return Err(damaged(&format!("its header promises {claimed} bytes of data, but {} follow", bytes.len())));
    }
    let extents = header.shape().iter().rev().map(|&extent| i32::try_from(extent).map_err(|_| too_large()));
    let value = |flat: u64| {
        let at = if header.order() == Order::C { flat } else { position_in_file(&header, flat) };
        let bits = little_endian(&bytes[at as usize * width..][..width]);
        match endianness {
            _ if element == Scalar::Bool => (bits != 0).into(),
            Endianness::Big => bits.swap_bytes() >> (64 - element.bits()),
            _ => bits,
        }
    };
    Buffer::from_values(element, extents.collect::<Result<_, _>>()?, (0..header.len()).map(value))
}

/// Refuses the headers that `npyz` cannot be trusted with: it allocates whatever length is claimed, parses nested
/// brackets in exponential time, and multiplies the extents unchecked.
fn screen_header(bytes: &[u8]) -> Result<(), Diagnostic> {
    /// NumPy's own limit.
    const LONGEST: u64 = 10_000;
    let split = match bytes.strip_prefix(b"\x93NUMPY") {
        Some([major, _minor, rest @ ..]) => rest.split_at_checked(if *major == 1 { 2 } else { 4 }),
        _ => return Err(bad_data("this is not a .npy file").help("write it with `numpy.save`")),
    };
    let header = split.and_then(|(length, rest)| match little_endian(length) {
        length @ ..=LONGEST => rest.get(..length as usize),
        _ => None,
    });
    let header = String::from_utf8_lossy(header.ok_or_else(|| damaged("its header has the wrong length"))?);
    if header.matches(['{', '[', '(']).count() > 2 || header.contains(['+', '-']) {
        return Err(bad_data("this is not a plain array of numbers"));
    }
    let is_number = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit());
    let mut extents = header.split(|c: char| !c.is_alphanumeric() && c != '_').filter(is_number);
    let count = extents.try_fold(1u64, |count, extent| count.checked_mul(extent.parse::<u64>().ok()?.max(1)));
    count.map(drop).ok_or_else(|| damaged("its shape is impossible"))
}

/// Where the element with this C-order index is stored.
fn position_in_file(header: &NpyHeader, mut flat: u64) -> u64 {
    let mut position = 0;
    for (extent, stride) in header.shape().iter().zip(header.strides()).rev() {
        position += flat % extent * stride;
        flat /= extent;
    }
    position
}

/// NumPy's name for a type, such as `f4`.
fn type_code(element: Scalar) -> String {
    let family = match element {
        Scalar::Bool => 'b',
        _ if element.is_float() => 'f',
        _ if element.is_signed() => 'i',
        _ => 'u',
    };
    format!("{family}{}", element.bytes())
}

fn element_of(dtype: &DType) -> Result<(Scalar, Endianness), Diagnostic> {
    if let DType::Plain(ty) = dtype {
        let code = format!("{}{}", ty.type_char().to_str(), ty.size_field());
        if let Some(element) = Scalar::ALL.into_iter().find(|&element| type_code(element) == code) {
            return Ok((element, ty.endianness()));
        }
    }
    Err(bad_data(format!("the language has no type for the dtype {}", dtype.descr()))
        .help("convert the array with `astype` before saving it"))
}

fn damaged(how: &str) -> Diagnostic {
    bad_data(format!("the file is damaged: {}", words::excerpt(how)))
}

pub fn encode(buffer: &Buffer) -> Result<Vec<u8>, Diagnostic> {
    let element = buffer.element;
    let order = if element.bytes() == 1 { '|' } else { '<' };
    let ty: TypeStr = format!("{order}{}", type_code(element)).parse().map_err(bad_data)?;
    let shape: Vec<u64> = buffer.extents.iter().rev().map(|&extent| extent as u64).collect();
    let options = WriteOptions::new_header_only().dtype(DType::Plain(ty)).shape(&shape);
    let mut bytes = options.writer(Vec::new()).write_header_only().map_err(bad_data)?;
    for bits in buffer.values() {
        bytes.extend(&element.canonical(bits).to_le_bytes()[..element.bytes()]);
    }
    Ok(bytes)
}

//! PNG, JPEG and PNM. A file keeps the channels of a pixel together; a buffer keeps each in a plane of its own.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::codecs::pnm::{GraymapHeader, PixmapHeader, PnmEncoder, SampleEncoding};
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageError, ImageFormat, ImageReader};

use super::{bad_data, too_large};
use crate::diagnostic::Diagnostic;
use crate::engine::buffer::{self, Buffer};
use crate::ir::Scalar;
use crate::limits;

const JPEG_QUALITY: u8 = 90;

/// The kind of file to write. One that is read is known by its contents.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Png,
    Jpeg,
    Pgm,
    Ppm,
    /// PGM or PPM, whichever fits.
    Pnm,
    Pam,
    Pbm,
}

impl Kind {
    pub fn with_extension(extension: &str) -> Option<Kind> {
        Some(match extension {
            "png" => Kind::Png,
            "jpg" | "jpeg" => Kind::Jpeg,
            "pgm" => Kind::Pgm,
            "ppm" => Kind::Ppm,
            "pnm" => Kind::Pnm,
            "pam" => Kind::Pam,
            "pbm" => Kind::Pbm,
            _ => return None,
        })
    }

    /// The width, height and channels of the picture, if this kind of file can hold it.
    pub fn layout(self, element: Scalar, extents: &[i32]) -> Result<[u32; 3], Diagnostic> {
        let refusal = |needs: &str| {
            bad_data(format!("{} cannot be saved in this format, which {needs}", buffer::describe(element, extents)))
                .help("a .npy file can hold any buffer")
        };
        let layout @ [width, height, channels] = match *extents {
            [width, height] => [width, height, 1],
            [width, height, channels] => [width, height, channels],
            _ => return Err(refusal("needs the shape [w, h] or [w, h, channels]")),
        };
        Err(refusal(match self {
            Kind::Pbm => "can only be read",
            Kind::Jpeg if element != Scalar::U8 => "needs uint8",
            _ if !matches!(element, Scalar::U8 | Scalar::U16) => "needs uint8 or uint16",
            _ if width < 1 || height < 1 => "needs at least one pixel",
            Kind::Jpeg if width.max(height) > u16::MAX.into() => "allows at most 65,535 pixels a side",
            Kind::Pgm if channels != 1 => "needs 1 channel",
            Kind::Ppm if channels != 3 => "needs 3 channels",
            Kind::Jpeg | Kind::Pnm if !matches!(channels, 1 | 3) => "needs 1 or 3 channels",
            Kind::Ppm | Kind::Pnm if channels == 3 && element != Scalar::U8 => "needs uint8 for colour",
            _ if !(1..=4).contains(&channels) => "needs 1 to 4 channels",
            _ => return Ok(layout.map(i32::unsigned_abs)),
        }))
    }
}

/// A grey picture has two dimensions, unless `rank` asks for three.
pub fn decode(bytes: &[u8], rank: usize) -> Result<Buffer, Diagnostic> {
    let picture = read_picture(bytes)?;
    let (samples, channels) = (picture.as_bytes(), picture.color().channel_count());
    let element = if picture.color().bytes_per_pixel() == channels { Scalar::U8 } else { Scalar::U16 };
    // Each is at most the size of the data, which is within the limit.
    let mut extents = vec![picture.width() as i32, picture.height() as i32];
    extents.extend((channels > 1 || rank == 3).then_some(i32::from(channels)));
    let plane = |channel| samples.chunks_exact(element.bytes()).skip(channel).step_by(channels.into());
    let value = |sample: &[u8]| match *sample {
        [first, second] => u16::from_ne_bytes([first, second]).into(),
        _ => sample[0].into(),
    };
    Buffer::from_values(element, extents, (0..channels.into()).flat_map(plane).map(value))
}

fn read_picture(bytes: &[u8]) -> Result<DynamicImage, Diagnostic> {
    let unreadable = |error: ImageError| bad_data(format!("the image cannot be read: {error}"));
    let format = image::guess_format(bytes).map_err(|_| bad_data("this is not a PNG, JPEG or PNM image"))?;
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(unreadable)?;
    let (width, height) = decoder.dimensions();
    if decoder.total_bytes() > limits::DATA_BYTES || u64::from(width.max(height)) > limits::DATA_BYTES {
        return Err(too_large());
    }
    // The best that each format's compression can do.
    let pixels_per_byte = match format {
        ImageFormat::Png => 8 * 1032,
        ImageFormat::Jpeg => 8 * 64,
        _ => 8,
    };
    let too_short = u64::from(width) * u64::from(height) > bytes.len() as u64 * pixels_per_byte;
    if too_short || format == ImageFormat::Jpeg && !jpeg_is_complete(bytes) {
        return Err(bad_data(format!("the file ends before its {width}x{height} pixels do")));
    }
    // Cameras store a photo sideways and note which way is up.
    let orientation = decoder.orientation().map_err(unreadable)?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// Whether an end marker follows the pixels. The decoder would silently make up any that are missing.
fn jpeg_is_complete(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: u8 = 0xd9;
    // The segments before the pixels are skipped whole, as one may hold a thumbnail with an end marker of its own.
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let [0xff, marker @ ..=0xfe, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == [0xff, END_OF_IMAGE])
}

pub fn encode(kind: Kind, buffer: &Buffer) -> Result<Vec<u8>, Diagnostic> {
    use ExtendedColorType::*;
    let [width, height, channels] = kind.layout(buffer.element, &buffer.extents)?;
    let is_deep = buffer.element == Scalar::U16;
    let colours = if is_deep { [L16, La16, Rgb16, Rgba16] } else { [L8, La8, Rgb8, Rgba8] };
    let colour = colours[channels as usize - 1];
    let samples = interleave(buffer, channels as usize);

    let mut bytes = Vec::new();
    let written = match kind {
        Kind::Png => PngEncoder::new(&mut bytes).write_image(&samples, width, height, colour),
        Kind::Jpeg => JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY).encode(&samples, width, height, colour),
        Kind::Pam => PnmEncoder::new(&mut bytes).write_image(&samples, width, height, colour),
        _ => {
            let (encoding, maxval) = (SampleEncoding::Binary, buffer.element.range().1 as u32);
            let header = match channels {
                1 => GraymapHeader { encoding, width, height, maxwhite: maxval }.into(),
                _ => PixmapHeader { encoding, width, height, maxval }.into(),
            };
            PnmEncoder::new(&mut bytes).with_header(header).write_image(&samples, width, height, colour)
        }
    };
    written.map(|()| bytes).map_err(bad_data)
}

/// The samples pixel by pixel, in the machine's byte order, as the encoders take them.
fn interleave(buffer: &Buffer, channels: usize) -> Vec<u8> {
    let pixels = buffer.count() / channels;
    let order = (0..pixels).flat_map(|pixel| (0..channels).map(move |channel| channel * pixels + pixel));
    let bytes = &buffer.bytes;
    match buffer.element {
        Scalar::U8 => order.map(|at| bytes[at]).collect(),
        _ => order.flat_map(|at| u16::from_le_bytes([bytes[2 * at], bytes[2 * at + 1]]).to_ne_bytes()).collect(),
    }
}

//! The entry's buffers that look like pictures, as PNGs inside the page.

use std::hash::BuildHasher;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, Rgba, RgbaImage, imageops};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::{Value, json};

use crate::engine::{Argument, Buffer};
use crate::ir::{Function, Scalar};

/// A larger picture is shrunk to this many pixels a side.
pub const LONGEST_SIDE: u32 = 800;

/// Each picture once, since right passes all give the same ones.
#[derive(Default)]
pub struct Gallery {
    numbers: FxHashMap<u64, Option<usize>>,
    pictures: Vec<Value>,
}

impl Gallery {
    /// The pictures that went into a run, and those that came out of it.
    pub fn add(&mut self, function: &Function, before: &[Argument], after: &[Argument]) -> Vec<Value> {
        let mut shown = Vec::new();
        for (param, pair) in function.params.iter().zip(before.iter().zip(after)) {
            let (Argument::Buffer(before), Argument::Buffer(after)) = pair else { continue };
            let sides = [(!param.is_out, before, false), (param.is_out || before != after, after, true)];
            for (_, buffer, is_output) in sides.into_iter().filter(|side| side.0) {
                let name = &*function.ir[param.var].name;
                shown.extend(self.number(buffer).map(|at| json!({ "name": name, "isOutput": is_output, "image": at })));
            }
        }
        shown
    }

    fn number(&mut self, buffer: &Buffer) -> Option<usize> {
        let key = FxBuildHasher.hash_one((buffer.element, &buffer.extents, &buffer.bytes));
        *self.numbers.entry(key).or_insert_with(|| {
            self.pictures.push(picture(buffer)?);
            Some(self.pictures.len() - 1)
        })
    }

    pub fn into_json(self) -> Vec<Value> {
        self.pictures
    }
}

fn picture(buffer: &Buffer) -> Option<Value> {
    let [width, height, channels] = match buffer.extents[..] {
        [width @ (2..), height @ (2..)] => [width, height, 1],
        [width @ (2..), height @ (2..), channels @ 1..=4] => [width, height, channels],
        _ => return None,
    }
    .map(i32::unsigned_abs);
    let mut caption = format!("{width} × {height}, {}", buffer.element);
    let levels = match buffer.element {
        Scalar::U8 => buffer.bytes.clone(),
        element if element == Scalar::U16 || element.is_float() => stretched(buffer, &mut caption),
        _ => return None,
    };
    let pixel = |x: u32, y: u32| {
        let level = |channel: u32| levels[((channel * height + y) * width + x) as usize];
        let [red, green, blue] = if channels < 3 { [0; 3] } else { [0, 1, 2] }.map(level);
        Rgba([red, green, blue, if channels % 2 == 0 { level(channels - 1) } else { u8::MAX }])
    };
    let mut picture = RgbaImage::from_fn(width, height, pixel);
    if width.max(height) > LONGEST_SIDE {
        let scale = f64::from(LONGEST_SIDE) / f64::from(width.max(height));
        let [width, height] = [width, height].map(|side| (f64::from(side) * scale).round().max(1.0) as u32);
        picture = imageops::thumbnail(&picture, width, height);
        caption += ", shrunk";
    }
    let mut png = Vec::new();
    PngEncoder::new(&mut png)
        .write_image(&picture, picture.width(), picture.height(), ExtendedColorType::Rgba8)
        .ok()?;
    let url = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png));
    Some(json!({ "url": url, "caption": caption }))
}

/// Levels from black for the least value to white for the greatest, as wider types seldom use their whole range.
fn stretched(buffer: &Buffer, caption: &mut String) -> Vec<u8> {
    let number = |bits: u64| if buffer.element.is_float() { buffer.element.float(bits) } else { bits as f64 };
    let finite = || buffer.values().map(number).filter(|value| value.is_finite());
    let [least, greatest] = [finite().reduce(f64::min), finite().reduce(f64::max)].map(Option::unwrap_or_default);
    let short = |value: f64| (value * 1e3).round() / 1e3;
    *caption += &format!(", from {} (black) to {} (white)", short(least), short(greatest));
    buffer.values().map(|bits| ((number(bits) - least) / (greatest - least) * 255.0).round() as u8).collect()
}

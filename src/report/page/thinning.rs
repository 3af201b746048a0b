//! Makes a large photograph small enough to run every version on, by keeping every few pixels each way.
//!
//! The interpreter takes tens of seconds to blur twelve megapixels, once for each version. The page could not show that
//! many anyway, and a blur that is made at full size vanishes when it is shrunk.

use super::images::LONGEST_SIDE;
use crate::engine::{Argument, Buffer};

/// A stencil's output may be this many pixels smaller or larger than its input. It keeps that margin.
const WIDEST_MARGIN: i32 = 64;

fn buffers(arguments: &[Argument]) -> impl Iterator<Item = &Buffer> {
    arguments.iter().filter_map(|argument| if let Argument::Buffer(buffer) = argument { Some(buffer) } else { None })
}

/// The width and height, if the buffer has the shape of a picture. A matrix of numbers is no picture.
fn picture_size(buffer: &Buffer) -> Option<[i32; 2]> {
    let holds_pixels = buffer.element.bytes() <= 2;
    match buffer.extents[..] {
        [width, height] | [width, height, 1..=4] if holds_pixels => Some([width, height]),
        _ => None,
    }
}

pub fn has_picture_larger_than(elements: usize, arguments: &[Argument]) -> bool {
    buffers(arguments).any(|buffer| picture_size(buffer).is_some() && buffer.count() > elements)
}

/// The arguments with the largest picture thinned, and likewise the buffers of about its size; and a phrase that says so.
pub fn thinned(arguments: &[Argument]) -> Option<(Vec<Argument>, String)> {
    let old = buffers(arguments).filter_map(picture_size).max_by_key(|size| i64::from(size[0]) * i64::from(size[1]))?;
    let stride = old[0].max(old[1]).unsigned_abs().div_ceil(LONGEST_SIDE) as i32;
    if stride < 2 {
        return None;
    }
    let new = old.map(|side| (side + stride - 1) / stride);
    let mut smaller = Vec::new();
    for argument in arguments {
        smaller.push(match argument {
            Argument::Buffer(buffer) if is_about(old, buffer) => {
                let size = [0, 1].map(|side| (new[side] + buffer.extents[side] - old[side]).max(1));
                Argument::Buffer(resampled(buffer, size)?)
            }
            other => other.clone(),
        });
    }
    Some((smaller, format!("the {} × {} picture shrunk to {} × {}", old[0], old[1], new[0], new[1])))
}

fn is_about(size: [i32; 2], buffer: &Buffer) -> bool {
    let is_near = |side: usize| (buffer.extents[side] - size[side]).abs() <= WIDEST_MARGIN;
    buffer.extents.len() >= 2 && buffer.count() > 0 && is_near(0) && is_near(1)
}

fn resampled(buffer: &Buffer, size: [i32; 2]) -> Option<Buffer> {
    let mut small = Buffer::zeroed(buffer.element, [&size, &buffer.extents[2..]].concat()).ok()?;
    let [old_width, old_height, width, height] =
        [buffer.extents[0], buffer.extents[1], size[0], size[1]].map(|side| side as u64);
    let bytes = buffer.element.bytes();
    for (at, element) in (0..).zip(small.bytes.chunks_exact_mut(bytes)) {
        let (x, y, plane): (u64, u64, u64) = (at % width, at / width % height, at / width / height);
        let from = ((plane * old_height + y * old_height / height) * old_width + x * old_width / width) as usize;
        element.copy_from_slice(&buffer.bytes[from * bytes..][..bytes]);
    }
    Some(small)
}

#[test]
fn a_stencils_output_keeps_its_margin_and_a_table_its_size() {
    let buffer = |extents: &[i32]| {
        let columns = (0..extents[0] as u64).cycle();
        Argument::Buffer(Buffer::from_values(crate::ir::Scalar::U16, extents.into(), columns).unwrap())
    };
    let (smaller, how) = thinned(&[buffer(&[1600, 100, 2]), buffer(&[1598, 98]), buffer(&[3, 3])]).unwrap();
    let smaller = Vec::from_iter(buffers(&smaller));
    assert_eq!(how, "the 1600 × 100 picture shrunk to 800 × 50");
    assert_eq!(Vec::from_iter(smaller.iter().map(|it| &it.extents[..])), [&[800, 50, 2][..], &[798, 48], &[3, 3]]);
    assert!(smaller[0].values().eq((0..1600).step_by(2).cycle().take(80_000)));
}

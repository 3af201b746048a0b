//! Where the results of two runs differ, and by how much.

use serde::Serialize;

use super::pairing::Pairing;
use crate::diagnostic::words;
use crate::engine::{Argument, Buffer};
use crate::ir::Scalar;
use crate::validate::behaviour::differing_elements;

#[derive(Serialize)]
pub struct Outputs {
    /// The `out` buffers, and any other that the two runs left unlike.
    pub buffers: Vec<ComparedBuffer>,
    pub printed_lines: usize,
    pub printed_difference: Option<PrintedDifference>,
}

#[derive(Serialize)]
pub struct ComparedBuffer {
    pub name: String,
    pub elements: usize,
    pub differing: usize,
    pub first: Option<Difference>,
    pub largest: Option<Difference>,
    /// Only for floats.
    pub largest_relative: Option<Difference>,
    /// Whether just one of the runs freed it.
    pub is_lost: bool,
}

#[derive(Serialize)]
pub struct Difference {
    /// Innermost first.
    pub at: Vec<usize>,
    /// As `print` writes them, since JSON has no NaN and rounds large integers.
    pub values: [String; 2],
    /// `|a - b|`, and that over the larger of `|a|` and `|b|`. Both are infinite, in JSON null, if a value is not finite.
    pub absolute: f64,
    pub relative: f64,
}

#[derive(Serialize)]
pub struct PrintedDifference {
    pub line: usize,
    /// `None` for a run that printed fewer lines.
    pub texts: [Option<String>; 2],
}

impl Outputs {
    /// `arguments` are as the runs left them.
    pub fn of(pairing: &Pairing, arguments: [&[Argument]; 2], printed: [&[u8]; 2]) -> Outputs {
        let mut buffers = Vec::new();
        for &pair in &pairing.pairs {
            if let (Argument::Buffer(a), Argument::Buffer(b)) = (&arguments[0][pair[0]], &arguments[1][pair[1]]) {
                let compared = ComparedBuffer::of(pairing.names(pair)[0], a, b);
                if pairing.functions[0].params[pair[0]].is_out || !compared.is_same() {
                    buffers.push(compared);
                }
            }
        }
        let printed = printed.map(String::from_utf8_lossy);
        let lines = [0, 1].map(|side| Vec::from_iter(printed[side].split_terminator('\n')));
        let printed_lines = lines[0].len().max(lines[1].len());
        let printed_difference = (0..printed_lines).find(|&at| lines[0].get(at) != lines[1].get(at)).map(|at| {
            let texts = [0, 1].map(|side| lines[side].get(at).map(|line| words::excerpt(line)));
            PrintedDifference { line: at + 1, texts }
        });
        Outputs { buffers, printed_lines, printed_difference }
    }

    pub fn are_same(&self) -> bool {
        self.printed_difference.is_none() && self.buffers.iter().all(ComparedBuffer::is_same)
    }
}

/// An element's flat index, and its bits in each run.
type Element = (usize, u64, u64);

impl ComparedBuffer {
    fn of(name: &str, a: &Buffer, b: &Buffer) -> ComparedBuffer {
        let gap = |(_, x, y): Element| gap(a.element, x, y);
        let describe = |element: Element| {
            let (mut rest, mut at) = (element.0, Vec::new());
            for &extent in &a.extents {
                at.push(rest % extent as usize);
                rest /= extent as usize;
            }
            let [absolute, relative] = gap(element);
            Difference { at, values: [element.1, element.2].map(|bits| a.element.show(bits)), absolute, relative }
        };
        // Of several that are as large, the first is given.
        let largest = |measure: usize| {
            differing_elements(a, b)
                .reduce(|best, next| if gap(next)[measure] > gap(best)[measure] { next } else { best })
        };
        ComparedBuffer {
            name: name.into(),
            elements: a.count().max(b.count()),
            differing: differing_elements(a, b).count(),
            first: differing_elements(a, b).next().map(describe),
            largest: largest(0).map(describe),
            largest_relative: if a.element.is_float() { largest(1).map(describe) } else { None },
            is_lost: a.count() != b.count(),
        }
    }

    pub fn is_same(&self) -> bool {
        self.differing == 0 && !self.is_lost
    }
}

/// The absolute and the relative difference.
fn gap(element: Scalar, a: u64, b: u64) -> [f64; 2] {
    let (absolute, a, b) = if element.is_float() {
        let (a, b) = (element.float(a), element.float(b));
        ((a - b).abs(), a, b)
    } else {
        let (a, b) = (element.integer(a), element.integer(b));
        (a.abs_diff(b) as f64, a as f64, b as f64)
    };
    match absolute {
        // Only the two zeros of a float differ by nothing.
        0.0 => [0.0, 0.0],
        _ if absolute.is_finite() => [absolute, absolute / a.abs().max(b.abs())],
        _ => [f64::INFINITY; 2],
    }
}

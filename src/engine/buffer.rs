//! The arrays that go into a run and come out of it.

use crate::diagnostic::{Code, Diagnostic, words};
use crate::ir::Scalar;
use crate::limits;

/// A dense array of scalars.
#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    pub element: Scalar,
    /// Innermost first.
    pub extents: Vec<i32>,
    /// Little-endian, with a `bool` as 0 or 1.
    pub bytes: Vec<u8>,
}

impl Buffer {
    /// Fails, before it allocates, if an extent is negative or the size is past the limits.
    pub fn zeroed(element: Scalar, extents: Vec<i32>) -> Result<Buffer, Diagnostic> {
        let refusal = |code, why: &str| Diagnostic::error(code, format!("{} {why}", describe(element, &extents)));
        if extents.iter().any(|&extent| extent < 0) {
            return Err(refusal(Code::Shape, "has a negative extent"));
        }
        let count = extents.iter().fold(1u64, |count, &extent| count.saturating_mul(extent as u64));
        let size = count.saturating_mul(element.bytes() as u64);
        if count > limits::BUFFER_ELEMENTS || size > limits::DATA_BYTES {
            return Err(refusal(Code::Limit, &past_the_limit()));
        }
        let bytes = bytemuck::try_zeroed_vec(size as usize);
        let bytes = bytes.map_err(|()| refusal(Code::OutOfMemory, "does not fit in this machine's memory"))?;
        Ok(Buffer { element, extents, bytes })
    }

    /// A buffer whose elements, in flat order, are `values`.
    pub fn from_values(
        element: Scalar,
        extents: Vec<i32>,
        values: impl IntoIterator<Item = u64>,
    ) -> Result<Buffer, Diagnostic> {
        let mut buffer = Buffer::zeroed(element, extents)?;
        buffer.fill(values);
        Ok(buffer)
    }

    /// The same seed always gives the same data: floats from 0 to 1, and integers over their whole range.
    pub fn random(element: Scalar, extents: Vec<i32>, seed: u64) -> Result<Buffer, Diagnostic> {
        let mut rng = fastrand::Rng::with_seed(seed);
        let next = || if element.is_float() { element.float_bits(rng.f32().into()) } else { rng.u64(..) };
        Buffer::from_values(element, extents, std::iter::repeat_with(next))
    }

    /// The number of elements.
    pub fn count(&self) -> usize {
        self.bytes.len() / self.element.bytes()
    }

    /// The elements in flat order, as [`Scalar::wrap`] leaves them.
    pub fn values(&self) -> impl Iterator<Item = u64> {
        self.bytes.chunks_exact(self.element.bytes()).map(|bytes| self.element.wrap(little_endian(bytes)))
    }

    /// The element at a flat index.
    pub fn value(&self, index: usize) -> u64 {
        let width = self.element.bytes();
        self.element.wrap(little_endian(&self.bytes[index * width..][..width]))
    }

    fn fill(&mut self, values: impl IntoIterator<Item = u64>) {
        let width = self.element.bytes();
        for (slot, value) in self.bytes.chunks_exact_mut(width).zip(values) {
            slot.copy_from_slice(&self.element.wrap(value).to_le_bytes()[..width]);
        }
    }
}

/// The number that up to eight bytes spell, lowest first.
pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// A buffer's type as a parameter spells it: `uint8[640, 480]`.
pub fn describe(element: Scalar, extents: &[i32]) -> String {
    format!("{element}[{}]", words::joined(extents, ", "))
}

/// The end of a sentence about something larger than [`limits::DATA_BYTES`].
pub fn past_the_limit() -> String {
    format!("is larger than the limit of {} MiB of data", limits::DATA_BYTES >> 20)
}

/// Reads `640x480`. A buffer with no dimensions has the empty text.
pub fn read_extents(text: &str) -> Option<Vec<i32>> {
    text.split(['x', 'X'])
        .filter(|_| !text.is_empty())
        .map(|extent| extent.trim().parse().ok().filter(|&extent| extent >= 0))
        .collect()
}

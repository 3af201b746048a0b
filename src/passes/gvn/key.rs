//! What a value is looked up by.

use rustc_hash::FxHashMap;

use crate::ir::{Op, Type};

/// Equal values have equal numbers.
pub type Number = u32;

/// That of the `var`, and that of the memory, that a node reads.
pub type Version = (u32, u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub op: Op,
    pub ty: Type,
    /// The numbers of up to two arguments, with 0 for none. Of more, 0 and the number of their list.
    pub args: [Number; 2],
    pub version: Version,
}

/// A key in two words, which is much quicker to look up.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Packed {
    form: u64,
    args: u64,
}

/// Numbers the forms of keys: all but their arguments.
#[derive(Default)]
pub struct Forms(FxHashMap<(Op, Type, Version), u64>);

impl Forms {
    /// The operators have the numbers below this one. Their arguments decide their type.
    const FIRST: u64 = 1 << 8;

    #[inline(always)]
    pub fn pack(&mut self, key: Key) -> Packed {
        let args = u64::from(key.args[0]) << 32 | u64::from(key.args[1]);
        match key.op {
            Op::Binary(op) => Packed { form: (op as u8).into(), args },
            op => {
                let next = Self::FIRST + self.0.len() as u64;
                Packed { form: *self.0.entry((op, key.ty, key.version)).or_insert(next), args }
            }
        }
    }
}

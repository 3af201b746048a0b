//! What a value is looked up by.

use std::hash::{Hash, Hasher};

use crate::ir::{Op, Type};

/// Equal values have equal numbers.
pub type Number = u32;

/// That of the `var`, and that of the memory, that a node reads.
pub type Version = (u32, u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key {
    pub op: Op,
    pub ty: Type,
    /// The numbers of up to two arguments, with 0 for none. Of more, 0 and the number of their list.
    pub args: [Number; 2],
    pub version: Version,
}

/// Most keys are of operators and literals, which a word or two tell apart.
impl Hash for Key {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let [a, b] = self.args;
        match self.op {
            Op::Binary(op) => (op as u8, a, b).hash(state),
            Op::Const(bits) => (bits.get(), self.ty.lanes).hash(state),
            op => hash_fully(op, self, state),
        }
    }
}

#[inline(never)]
fn hash_fully(op: Op, key: &Key, state: &mut impl Hasher) {
    (op, key.ty, key.args[0], key.args[1], key.version).hash(state);
}

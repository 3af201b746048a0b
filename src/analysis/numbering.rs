//! Value numbering: equal numbers for expressions that are sure to have equal values.

use rustc_hash::FxHashMap;

use crate::ir::walk::deeper;
use crate::ir::{Arena, ExprId, Op, Type};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Number(u32);

/// Most nodes are names and small literals. They need no table, since these ranges of numbers are kept for them.
const FIRST_VARIABLE: u32 = 1 << 31;
const FIRST_LITERAL: u32 = 3 << 30;

/// The number that is kept for an int32 literal, if there is one.
#[inline]
pub fn of_small_literal(op: Op, ty: Type) -> Option<u32> {
    let (Op::Const(bits), Type::INT32) = (op, ty) else { return None };
    FIRST_LITERAL.checked_add(bits.get().try_into().ok()?)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Node {
        op: Op,
        ty: Type,
        args: [Number; 2],
        version: u32,
    },
    /// Two arguments taken as one, so that a key has a fixed size.
    Pair(Number, Number),
}

#[derive(Default)]
pub struct Numbering {
    table: FxHashMap<Key, Number>,
    count: u32,
}

impl Numbering {
    /// A number that nothing else has.
    pub fn unique(&mut self) -> Number {
        self.count += 1;
        Number(self.count)
    }

    #[inline]
    fn intern(&mut self, key: Key) -> Number {
        *self.table.entry(key).or_insert_with(|| {
            self.count += 1;
            Number(self.count)
        })
    }

    /// The number of `op` on these arguments. `version` tells apart reads of what has changed in between.
    #[inline]
    pub fn node(&mut self, op: Op, ty: Type, args: &[Number], version: u32) -> Number {
        let args = match *args {
            [] if let (Op::Var(var), 0) = (op, version) => return Number(FIRST_VARIABLE + var.index() as u32),
            [] if let Some(number) = of_small_literal(op, ty) => return Number(number),
            [] => [Number(0); 2],
            [only] => [only, Number(0)],
            [first, second, ref rest @ ..] => [first, rest.iter().fold(second, |a, &b| self.intern(Key::Pair(a, b)))],
        };
        self.intern(Key::Node { op, ty, args, version })
    }

    /// The number of a whole expression, by its structure alone.
    pub fn expr(&mut self, ir: &Arena, expr: ExprId) -> Number {
        let mut args = smallvec::SmallVec::<[Number; 4]>::new();
        ir.args(expr).iter().for_each(|&arg| args.push(deeper(|| self.expr(ir, arg))));
        self.node(ir[expr].op, ir[expr].ty, &args, 0)
    }
}

//! Shuffles. The machine's own takes two vectors of one type, so any other is put together from several.

use super::helpers::{Helpers, parameter};
use super::spelling::{self, call};
use super::vectors::{lane_of, vector};
use super::widths::integers;
use crate::diagnostic::words;
use crate::ir::{Source, Type};

const SMALLEST_REGISTER: usize = 16;

/// The lanes of a type in C.
fn padded(ty: Type) -> usize {
    usize::from(ty.lanes).next_power_of_two()
}

impl Helpers {
    /// The vector or scalar whose lanes are at these `sources` among the `args`, whose types are `operands`.
    pub fn shuffle(&mut self, operands: &[Type], args: &[String], sources: &[Source]) -> String {
        let result = operands[0].with_lanes(sources.len() as u16);
        let lane = |source: &Source, name: &str| lane_of(name, operands[source.operand], &source.lane.to_string());
        if let [source] = sources {
            return lane(source, &format!("({})", args[source.operand]));
        }
        let count = self.shuffles.len();
        let pattern = sources.iter().map(|source| (source.operand, source.lane)).collect();
        let number = *self.shuffles.entry(pattern).or_insert(count);
        self.apply(&format!("shuffle{number}"), (operands, result), args, |helpers| {
            let lanes = sources.iter().map(|source| lane(source, &parameter(source.operand)));
            let by_lanes = format!("return {};", vector(&helpers.ty(result), lanes));
            if !operands.iter().all(|ty| ty.is_vector()) {
                return by_lanes;
            }
            let operands =
                Vec::from_iter(operands.iter().enumerate().map(|(at, &ty)| helpers.in_register(ty, parameter(at))));
            format!("#if HAS_SHUFFLES\nreturn {};\n#else\n{by_lanes}\n#endif", from_pairs(&operands, sources, result))
        })
    }

    /// A vector of at least the smallest register's size that starts with these lanes. GCC lengthens less through memory.
    fn in_register(&mut self, ty: Type, value: String) -> (Type, String) {
        let bytes = spelling::bytes(ty);
        if bytes >= SMALLEST_REGISTER {
            return (ty, value);
        }
        let words = integers(ty, bytes, false).with_lanes((SMALLEST_REGISTER / bytes) as u16);
        let longer = ty.with_lanes((SMALLEST_REGISTER / ty.scalar.bytes()) as u16);
        (longer, format!("({})({}){{({}){value}}}", self.ty(longer), self.ty(words), self.ty(words.lane())))
    }
}

/// Each operand, or pair of like operands, is shuffled into its places, and then merged with what is there so far.
fn from_pairs(operands: &[(Type, String)], sources: &[Source], result: Type) -> String {
    let shuffled = |a: &str, b: &str, position: &dyn Fn(usize, Source) -> Option<usize>| {
        let positions = (0..padded(result)).map(|lane| sources.get(lane).and_then(|&source| position(lane, source)));
        // The compiler may put anything in a lane whose position is -1.
        let positions = words::joined(positions.map(|position| position.map_or(-1, |at| at as i64)), ", ");
        call("__builtin_shufflevector", &[a, b, &positions])
    };
    let (mut so_far, mut first) = (None::<String>, 0);
    while first < operands.len() {
        let last =
            if operands.get(first + 1).is_some_and(|next| next.0 == operands[first].0) { first + 1 } else { first };
        let placed = shuffled(&operands[first].1, &operands[last].1, &|_, Source { operand, lane }| {
            (first..=last).contains(&operand).then(|| (operand - first) * padded(operands[first].0) + lane)
        });
        so_far = Some(match so_far {
            None => placed,
            Some(earlier) => shuffled(&earlier, &placed, &|lane, Source { operand, .. }| {
                (operand <= last).then_some(if operand < first { lane } else { padded(result) + lane })
            }),
        });
        first = last + 1;
    }
    so_far.unwrap_or_default()
}

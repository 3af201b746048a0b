//! Shuffles. The machine's own takes two vectors of one type, so any other is put together from several.

use super::helpers::{Helpers, parameter};
use super::instructions;
use super::spelling::{self, call};
use super::vectors::{lane_of, vector};
use super::widths::integers;
use crate::diagnostic::words;
use crate::ir::{Source, Type};

const SMALLEST_REGISTER: usize = 16;
const LARGEST_REGISTER: usize = 64;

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
            let part = operands[0];
            let are_alike = part.lanes.is_power_of_two() && operands.iter().all(|&ty| ty == part);
            if are_alike && spelling::bytes(result) == LARGEST_REGISTER && spelling::bytes(part) <= SMALLEST_REGISTER {
                return format!("return {};", helpers.by_doubling(part, operands.len(), sources));
            }
            let lengthened =
                Vec::from_iter(operands.iter().enumerate().map(|(at, &ty)| helpers.in_register(ty, parameter(at))));
            let by_pairs = from_pairs(&lengthened, sources, result);
            let in_c = format!("#if HAS_SHUFFLES\nreturn {by_pairs};\n#else\n{by_lanes}\n#endif");
            match instructions::for_joining(part) {
                Some(instruction) if are_alike && operands.len() == 2 && is_end_to_end(sources, part) => {
                    helpers.written_out(instruction, (operands, result), &in_c)
                }
                _ => in_c,
            }
        })
    }

    /// A shuffle of a helper's `count` parameters, which are joined in pairs first. GCC can double a vector's length in
    /// registers, but goes through memory for more, and a wide load must wait long for the narrow stores before it.
    fn by_doubling(&mut self, part: Type, count: usize, sources: &[Source]) -> String {
        let mut pairs = Vec::new();
        for low in (0..count).step_by(2) {
            let pair = [low, (low + 1).min(count - 1)].map(parameter);
            pairs.push(self.shuffle(&[part, part], &pair, &end_to_end(part)));
        }
        let in_pair = |&Source { operand, lane }: &Source| Source {
            operand: operand / 2,
            lane: operand % 2 * usize::from(part.lanes) + lane,
        };
        self.shuffle(
            &vec![part.with_lanes(2 * part.lanes); pairs.len()],
            &pairs,
            &Vec::from_iter(sources.iter().map(in_pair)),
        )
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

/// The lanes of two vectors of this type, in order.
fn end_to_end(part: Type) -> Vec<Source> {
    (0..2).flat_map(|operand| (0..part.lanes.into()).map(move |lane| Source { operand, lane })).collect()
}

fn is_end_to_end(sources: &[Source], part: Type) -> bool {
    let place = |source: &Source| source.operand * usize::from(part.lanes) + source.lane;
    sources.iter().map(place).eq(0..2 * usize::from(part.lanes))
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

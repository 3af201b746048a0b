//! The values on which a rule is tested: all of them if they are few, or else the edges of the type and random ones.
//!
//! Simple values come first, so that a counterexample is easy to read.

use fastrand::Rng;

use crate::ir::{BinaryOp, Scalar, arith};
use crate::passes::rules::Rule;
use crate::passes::rules::condition::{Amount, Condition};
use crate::passes::rules::pattern::{Literal, Node, Values, hole_type};
use crate::validate::random::Portable;

/// At most `most` cases, and whether they are all that there are.
pub fn cases(rule: &Rule, subject: Scalar, most: usize) -> (impl Iterator<Item = Values>, bool) {
    let holes: Vec<(usize, Scalar)> = rule.holes().into_iter().map(|hole| (hole, hole_type(hole, subject))).collect();
    let is_exhaustive = holes.iter().map(|(_, ty)| ty.bits()).sum::<u32>() <= most.ilog2();
    let literals = literals(rule);
    let listed = |ty: Scalar| if is_exhaustive || ty == Scalar::Bool { every_value(ty) } else { edges(ty, &literals) };
    let lists: Vec<Vec<u64>> = holes.iter().map(|&(_, ty)| listed(ty)).collect();
    let combinations = lists.iter().fold(1, |count: usize, list| count.saturating_mul(list.len()));
    let (in_order, total) =
        if is_exhaustive { (combinations, combinations) } else { (combinations.min(most / 2), most) };

    let mut random = Rng::with_seed(subject as u64);
    let case = move |number: usize| {
        let (mut values, mut digits, mut previous) = (Values::default(), number, 0);
        for (&(hole, ty), list) in holes.iter().zip(&lists) {
            values[hole] =
                if number < in_order { list[digits % list.len()] } else { draw(ty, list, previous, &mut random) };
            digits /= list.len();
            previous = values[hole];
        }
        values
    };
    ((0..total).map(case), is_exhaustive)
}

/// A rule is often wrong only at a number that it names, or next to one.
fn literals(rule: &Rule) -> Vec<Literal> {
    let mut found = Vec::new();
    for part in rule.pattern.all().chain(rule.result.all()) {
        if let Node::Literal(literal) = part.node {
            found.push(literal);
        }
    }
    for leaf in rule.condition.iter().flat_map(Condition::leaves) {
        if let Amount::Literal(value) = *leaf {
            found.push(Literal::Integer(value));
        }
    }
    found
}

fn every_value(ty: Scalar) -> Vec<u64> {
    let (least, greatest) = ty.range();
    let mut all: Vec<u64> = (least..=greatest).map(|value| value as u64).collect();
    all.sort_by_key(|&bits| (ty.integer(bits).abs(), ty.integer(bits) < 0));
    all
}

fn edges(ty: Scalar, literals: &[Literal]) -> Vec<u64> {
    let mut values = Vec::new();
    if ty.is_float() {
        let special = [0.0, 1.0, -1.0, -0.0, 2.0, 3.0, 0.1, 0.5, -2.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
        values.extend(special.map(|value| ty.float_bits(value)));
        // The float nearest to zero, and the greatest.
        values.extend([1, ty.float_bits(f64::INFINITY) - 1]);
    } else {
        let ((least, greatest), width) = (ty.range(), i128::from(ty.bits()));
        values.extend([0, 1, 2, -1, 3, -2, 4, 6].map(|value: i128| value as u64));
        values.extend([greatest, least, greatest - 1, least + 1, greatest / 2 + 1, width - 1, width].map(|v| v as u64));
    }
    for literal in literals {
        let bits = literal.bits(ty);
        values.extend([bits, bits.wrapping_add(1), bits.wrapping_sub(1)]);
    }
    let mut distinct = Vec::new();
    for value in values {
        if !distinct.contains(&ty.wrap(value)) {
            distinct.push(ty.wrap(value));
        }
    }
    distinct
}

/// A random value. Some are made from the `previous` hole's, so that conditions such as `d % c == 0` are often met.
fn draw(ty: Scalar, edges: &[u64], previous: u64, random: &mut Rng) -> u64 {
    let (edge, small) = (edges[random.below(edges.len())], random.i64(-8..=16));
    let small = arith::convert(Scalar::I64, if ty.is_float() { ty } else { Scalar::I64 }, small as u64);
    let bits = match random.u8(..8) {
        _ if ty == Scalar::Bool => edge,
        0 | 1 => edge,
        2 => small,
        3 => arith::binary(if random.bool() { BinaryOp::Add } else { BinaryOp::Mul }, ty, previous, small),
        4 => random.u64(..),
        _ if ty.is_float() => ty.float_bits((random.f64() - 0.5) * f64::from(1 << random.u32(..30))),
        5 => (1u64 << random.u32(..ty.bits())).wrapping_add_signed(random.i64(-1..=1)),
        6 => 1 << random.u32(..ty.bits()),
        _ => (random.i64(..) >> random.u32(64 - ty.bits()..64)) as u64,
    };
    ty.wrap(bits)
}

//! The dependence test for two accesses.

use std::collections::BTreeMap;

use super::system::{Row, System, gcd, negated, offset};
use super::unknowns::{Affine, Unknown};
use super::{Access, Details, Direction, Layout, MOST_LOOPS, Place, Subscript};
use crate::analysis::ranges::Interval;

/// Indices are int32, so two are equal when their forms differ by any multiple of this.
const WRAP: i128 = 1 << 32;

pub struct Pair<'a> {
    sides: [&'a Access; 2],
    /// The column of each side's unknowns. Symbols count as the first side's.
    columns: BTreeMap<(Unknown, usize), usize>,
    /// After those columns, one for a distance, and then the constant.
    system: System,
    /// Whether the system says all that there is to say of the two subscripts.
    is_exact: bool,
    common_loops: usize,
}

fn key(unknown: Unknown, side: usize) -> (Unknown, usize) {
    (unknown, if matches!(unknown, Unknown::Symbol(_)) { 0 } else { side })
}

impl<'a> Pair<'a> {
    /// `None` if they never touch one place, or both only read it.
    pub fn new(first: &'a Access, second: &'a Access) -> Option<Pair<'a>> {
        let (is_one_name, may_meet) = match (&first.place, &second.place) {
            (Place::Memory(a, these), Place::Memory(b, those)) => {
                (a.is_some() && a == b, these.iter().any(|region| those.contains(region)))
            }
            (a, b) => (a == b, a == b),
        };
        if !may_meet || !(first.writes || second.writes) {
            return None;
        }
        let sides = [first, second];
        let keys =
            (0..2).flat_map(|side| sides[side].knowns.intervals.iter().map(move |known| (key(known.0, side), 0)));
        let mut columns: BTreeMap<_, _> = keys.collect();
        columns.values_mut().enumerate().for_each(|(number, column)| *column = number);
        let common_loops = first.loops.iter().zip(&second.loops).take_while(|(a, b)| a == b).count();
        // Two names for one buffer may give it two shapes, but a flat index means the same in both.
        let is_flat = matches!(first.layout, Layout::Dimensions(1) | Layout::Rows(_));
        let are_comparable =
            first.has_subscripts && second.has_subscripts && first.layout == second.layout && (is_one_name || is_flat);
        let system = System::new(columns.len() + 1);
        let mut pair = Pair { sides, columns, system, is_exact: is_one_name && are_comparable, common_loops };
        (0..2).for_each(|side| pair.add_knowns(side));
        for depth in (0..first.private_to.min(common_loops)).filter(|_| is_one_name) {
            pair.system.zero(pair.distance(depth));
        }
        let mut subscripts = first.subscripts.iter().zip(&second.subscripts).filter(|_| are_comparable);
        subscripts.all(|(a, b)| pair.add_equality(a, b)).then_some(pair)
    }

    fn row(&self, affine: &Affine, side: usize) -> Row {
        let mut row = vec![0; self.columns.len() + 2];
        affine.terms.iter().for_each(|&(unknown, factor)| row[self.columns[&key(unknown, side)]] += factor);
        offset(row, affine.constant)
    }

    fn single(&self, unknown: Unknown, side: usize) -> Row {
        self.row(&Affine { terms: vec![(unknown, 1)], constant: 0 }, side)
    }

    /// The second side's iteration of a loop, less the first's.
    fn distance(&self, depth: usize) -> Row {
        let [first, second] = [0, 1].map(|side| self.single(Unknown::Count(depth), side));
        second.iter().zip(first).map(|(b, a)| b - a).collect()
    }

    fn add_knowns(&mut self, side: usize) {
        let knowns = &self.sides[side].knowns;
        for &(unknown, Interval { least, greatest }) in &knowns.intervals {
            self.system.at_least_zero(offset(self.single(unknown, side), -least));
            self.system.at_least_zero(offset(negated(&self.single(unknown, side)), greatest));
        }
        knowns.facts.iter().for_each(|fact| self.system.at_least_zero(self.row(fact, side)));
    }

    /// Says whether the two subscripts may be equal.
    fn add_equality(&mut self, a: &Subscript, b: &Subscript) -> bool {
        let (Subscript::Affine(a), Subscript::Affine(b)) = (a, b) else {
            self.is_exact = false;
            return true;
        };
        let gap: Row = self.row(a, 0).iter().zip(self.row(b, 1)).map(|(a, b)| a - b).collect();
        let (terms, constant) = (&gap[..gap.len() - 1], gap[gap.len() - 1]);
        // An access that every iteration makes cannot wrap on the way: it would step out of its buffer first.
        let is_steady = self.sides.iter().all(|side| !side.is_conditional) && !a.is_opaque() && !b.is_opaque();
        let is_rows = matches!(self.sides[0].layout, Layout::Rows(_));
        let can_wrap = match is_rows {
            true => !is_steady || self.reach(&gap, true) > 1 || terms.iter().any(|factor| factor.abs() > 1 << 10),
            false => self.reach(&gap, false) >= WRAP && !(is_steady && self.reach(&gap, true) <= WRAP / 2),
        };
        self.is_exact &= !can_wrap && !a.is_opaque() && !b.is_opaque();
        if !can_wrap {
            self.system.zero(gap.clone());
        }
        can_wrap && is_rows
            || constant % terms.iter().fold(if can_wrap { WRAP } else { 0 }, |factor, &term| gcd(factor, term)).max(1)
                == 0
    }

    /// How far from 0 the row may be. With `at_start`, only in the first iterations, and only if no step is long.
    fn reach(&self, row: &Row, at_start: bool) -> i128 {
        let mut bounds = Interval::new(row[row.len() - 1], row[row.len() - 1]);
        for (&(unknown, side), &column) in self.columns.iter().filter(|column| row[*column.1] != 0) {
            let mut intervals = self.sides[side].knowns.intervals.iter().chain(&self.sides[1 - side].knowns.intervals);
            let interval =
                intervals.find(|known| known.0 == unknown).map_or(Interval::new(-WRAP, WRAP), |known| known.1);
            let is_step = at_start && matches!(unknown, Unknown::Count(_)) && row[column].abs() < WRAP / 4;
            let part =
                if is_step { Interval::new(0, 0) } else { interval.times(Interval::new(row[column], row[column])) };
            bounds = Interval::new(bounds.least + part.least, bounds.greatest + part.greatest);
        }
        bounds.greatest.max(-bounds.least)
    }

    fn directed(&self, system: &System, depth: usize, direction: Direction) -> System {
        let (mut system, distance) = (system.clone(), self.distance(depth));
        match direction {
            Direction::Less => system.at_least_zero(offset(distance, -1)),
            Direction::Equal => system.zero(distance),
            Direction::Greater => system.at_least_zero(offset(negated(&distance), -1)),
        }
        system
    }

    /// Each way in which the first side's iteration may compare with the second's, a loop at a time.
    pub fn directions(&self, depth: usize) -> Vec<Vec<Direction>> {
        let mut possible: Vec<(Vec<Direction>, System)> =
            self.system.may_hold().then(|| (vec![], self.system.clone())).into_iter().collect();
        for depth in 0..depth.min(self.common_loops).min(MOST_LOOPS) {
            let refine = |(outer, system): &(Vec<Direction>, System)| {
                [Direction::Less, Direction::Equal, Direction::Greater]
                    .map(|next| ([&outer[..], &[next]].concat(), self.directed(system, depth, next)))
            };
            possible = possible.iter().flat_map(refine).filter(|(_, system)| system.may_hold()).collect();
        }
        possible.into_iter().map(|(directions, _)| directions).collect()
    }

    pub fn details(&self, directions: &[Direction]) -> Details {
        let directed =
            |system: System, (depth, &direction): (usize, &Direction)| self.directed(&system, depth, direction);
        let (system, spare) = (directions.iter().enumerate().fold(self.system.clone(), directed), self.columns.len());
        let distance = |depth: usize| {
            let (mut system, mut definition) = (system.clone(), self.distance(depth));
            definition[spare] = -1;
            system.zero(definition);
            let (least, greatest) = system.bounds(spare)?;
            least.filter(|_| least == greatest)
        };
        let solution = self.is_exact.then(|| system.example(0..spare)).flatten();
        let position = |values: &[i128], side: usize, depth: usize| {
            let affine = &self.sides[side].positions[depth];
            let is_known = affine.terms.iter().all(|term| matches!(term.0, Unknown::Count(_)));
            is_known
                .then(|| self.row(affine, side).iter().zip(values).map(|(a, b)| a * b).sum::<i128>() + affine.constant)
        };
        let example = solution.as_ref().and_then(|values| {
            let iteration =
                |side| (0..directions.len()).map(|depth| position(values, side, depth)).collect::<Option<_>>();
            Some([iteration(0)?, iteration(1)?])
        });
        let is_certain = solution.is_some() && self.sides.iter().all(|side| !side.is_conditional);
        Details { distances: (0..directions.len()).map(distance).collect(), is_certain, example }
    }
}

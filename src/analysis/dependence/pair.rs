//! The dependence test for two accesses.

use std::collections::BTreeMap;

use super::system::{Effort, Row, System};
use super::unknowns::{Affine, Unknown};
use super::wrapping::WRAP;
use super::{Access, Details, Direction, Layout, MOST_LOOPS, Subscript};
use crate::analysis::ranges::Interval;

/// Each loop can triple the number of direction vectors. Once there are more than this, the inner loops get `*`.
const MOST_VECTORS: usize = 81;

pub struct Pair<'a> {
    sides: [&'a Access; 2],
    /// The number in the system of each side's unknowns. Symbols count as the first side's.
    columns: BTreeMap<(Unknown, usize), usize>,
    /// It has one more unknown than `columns`, which stands for a distance when one is asked for.
    system: System,
    /// Whether the system says all that there is to say of the two subscripts.
    is_exact: bool,
    /// Whether it leaves out a subscript because that might wrap.
    may_wrap: bool,
    common_loops: usize,
    effort: Effort,
}

fn key(unknown: Unknown, side: usize) -> (Unknown, usize) {
    (unknown, if matches!(unknown, Unknown::Symbol(_)) { 0 } else { side })
}

impl<'a> Pair<'a> {
    /// States "both touch one element", for two accesses that [conflict](Access::conflicts_with).
    pub fn new(first: &'a Access, second: &'a Access, effort: Effort) -> Pair<'a> {
        let sides = [first, second];
        let mut columns = BTreeMap::new();
        for (side, access) in sides.iter().enumerate() {
            columns.extend(access.knowns.intervals.iter().map(|known| (key(known.0, side), 0)));
        }
        for (number, column) in columns.values_mut().enumerate() {
            *column = number;
        }
        let common_loops = first.loops.iter().zip(&second.loops).take_while(|(a, b)| a == b).count();
        let is_one_name = first.place.has_name_of(&second.place);
        // Two names for one buffer may give it two shapes, but a flat index means the same in both.
        let is_flat = matches!(first.layout, Layout::Dimensions(1) | Layout::Rows(_));
        let are_comparable =
            first.has_subscripts && second.has_subscripts && first.layout == second.layout && (is_one_name || is_flat);
        let system = System::new(columns.len() + 1);
        let mut pair = Pair {
            sides,
            columns,
            system,
            is_exact: is_one_name && are_comparable,
            may_wrap: false,
            common_loops,
            effort,
        };
        pair.add_knowns(0);
        pair.add_knowns(1);
        if is_one_name {
            for depth in 0..first.private_to.min(common_loops) {
                pair.system.zero(pair.count_gap(depth));
            }
        }
        if are_comparable {
            pair.equate_subscripts();
        }
        pair
    }

    fn row(&self, affine: &Affine, side: usize) -> Row {
        let column = |&(unknown, factor): &(Unknown, i64)| (self.columns[&key(unknown, side)], factor);
        let mut row = Row { terms: affine.terms.iter().map(column).collect(), constant: affine.constant };
        row.terms.sort_unstable();
        row
    }

    fn single(&self, unknown: Unknown, side: usize) -> Row {
        Row::unknown(self.columns[&key(unknown, side)])
    }

    /// The second side's iteration of the loop at `depth`, counted from 0, less the first's.
    fn count_gap(&self, depth: usize) -> Row {
        self.single(Unknown::Count(depth), 1).minus(&self.single(Unknown::Count(depth), 0))
    }

    /// The second side's value of that loop's variable, less the first's.
    fn distance(&self, depth: usize) -> Row {
        self.row(&self.sides[1].positions[depth], 1).minus(&self.row(&self.sides[0].positions[depth], 0))
    }

    fn add_knowns(&mut self, side: usize) {
        let knowns = &self.sides[side].knowns;
        for &(unknown, Interval { least, greatest }) in &knowns.intervals {
            self.system.at_least_zero(self.single(unknown, side).offset(-least));
            self.system.at_least_zero(self.single(unknown, side).negated().offset(greatest));
        }
        for fact in &knowns.facts {
            self.system.at_least_zero(self.row(fact, side));
        }
    }

    /// Adds that each subscript of the first side equals that of the second, wherever wrapping cannot upset that.
    fn equate_subscripts(&mut self) {
        let [first, second] = self.sides;
        let is_rows = matches!(first.layout, Layout::Rows(_));
        if is_rows && self.rows_may_wrap() {
            (self.is_exact, self.may_wrap) = (false, true);
            return;
        }
        for subscripts in first.subscripts.iter().zip(&second.subscripts) {
            let (Subscript::Affine(a), Subscript::Affine(b)) = subscripts else {
                self.is_exact = false;
                continue;
            };
            let gap = self.row(a, 0).minus(&self.row(b, 1));
            let is_opaque = a.is_opaque() || b.is_opaque();
            self.is_exact &= !is_opaque;
            if is_rows || !self.gap_may_wrap(&gap, is_opaque) {
                self.system.zero(gap);
                continue;
            }
            // All that is left is the GCD test: the gap must be able to be a multiple of 2^32.
            self.is_exact = false;
            self.may_wrap |= !is_opaque;
            if gap.constant % i128::from(gap.common_factor(WRAP as i64)) != 0 {
                self.system.rule_out();
            }
        }
    }

    /// Whether two subscripts can be equal as int32s although the gap between their forms is not 0.
    fn gap_may_wrap(&mut self, gap: &Row, is_opaque: bool) -> bool {
        // Two steady indices keep the gap that they start with. Both start in the buffer, less than 2^31 apart, so a
        // gap between the forms that starts within 2^31 is the real one.
        let is_steady = !is_opaque && self.sides.iter().all(|side| side.wrapping.is_steady);
        if self.reach(&gap.without_odd_factor(), false) < WRAP || is_steady && self.reach(gap, true) <= WRAP / 2 {
            return false;
        }
        [gap.offset(-WRAP), gap.negated().offset(-WRAP)].into_iter().any(|a_whole_wrap| {
            let mut system = self.system.clone();
            system.at_least_zero(a_whole_wrap);
            system.may_hold(&mut self.effort)
        })
    }

    /// Whether two indices `row*length + column` can be equal although their rows or their columns differ.
    fn rows_may_wrap(&self) -> bool {
        let [first, second] = self.sides.map(|side| &side.wrapping);
        let [Subscript::Affine(a), Subscript::Affine(b)] = self.sides.map(|side| &side.subscripts[1]) else {
            return true;
        };
        let gap = self.row(a, 0).minus(&self.row(b, 1));
        let are_one_row = gap.terms.is_empty() && gap.constant == 0;
        let start_close = self.reach(&gap, true) <= first.safe_rows.min(second.safe_rows).into();
        !(are_one_row
            || first.is_in_bounds && second.is_in_bounds
            || first.is_steady && second.is_steady && start_close)
    }

    /// How far from 0 the row may be. With `at_start`, only in the first iteration of each loop whose step is short.
    ///
    /// A step is short if it is below 2^30. From an index below 2^31, such a step cannot wrap to another valid index.
    fn reach(&self, row: &Row, at_start: bool) -> i128 {
        let mut bounds = Interval::new(row.constant, row.constant);
        for (&(unknown, side), column) in &self.columns {
            let Some(&(_, factor)) = row.terms.iter().find(|term| term.0 == *column) else { continue };
            let factor = i128::from(factor);
            if at_start && matches!(unknown, Unknown::Count(_)) && factor.abs() < WRAP / 4 {
                continue;
            }
            let mut intervals = self.sides[side].knowns.intervals.iter().chain(&self.sides[1 - side].knowns.intervals);
            let interval = intervals.find(|known| known.0 == unknown).expect("each column has an interval").1;
            let part = interval.times(Interval::new(factor, factor));
            bounds = Interval::new(bounds.least + part.least, bounds.greatest + part.greatest);
        }
        bounds.greatest.max(-bounds.least)
    }

    /// The system with a direction for one more loop. `outer` has those of the loops around it.
    fn directed(&self, system: &System, outer: &[Direction], direction: Direction) -> System {
        let (mut system, mut distance) = (system.clone(), self.distance(outer.len()));
        if outer.iter().all(|&direction| direction == Direction::Equal) {
            // Within one run of the loop both sides count from the same min, even if nothing else is known of it.
            let count_gap = self.count_gap(outer.len());
            system.zero(distance.minus(&count_gap));
            distance = count_gap;
        }
        match direction {
            Direction::Less => system.at_least_zero(distance.offset(-1)),
            Direction::Equal => system.zero(distance),
            Direction::Greater => system.at_least_zero(distance.negated().offset(-1)),
            Direction::Any => {}
        }
        system
    }

    /// Each way in which the first side's iteration may compare with the second's, refined a loop at a time.
    ///
    /// A vector's first direction that is not `=` is never `*`, since it says which side is the source.
    pub fn directions(mut self, loops: usize) -> Vec<Vec<Direction>> {
        if !self.system.may_hold(&mut self.effort) {
            return vec![];
        }
        let mut possible = vec![(Vec::<Direction>::new(), self.system.clone())];
        for _ in 0..loops.min(self.common_loops).min(MOST_LOOPS) {
            let is_crowded = possible.len() > MOST_VECTORS;
            for (outer, system) in std::mem::take(&mut possible) {
                let is_carried = outer.iter().any(|&direction| direction != Direction::Equal);
                if is_carried && (is_crowded || self.effort.is_spent()) {
                    possible.push(([&outer[..], &[Direction::Any]].concat(), system));
                    continue;
                }
                for direction in [Direction::Less, Direction::Equal, Direction::Greater] {
                    let refined = self.directed(&system, &outer, direction);
                    if refined.may_hold(&mut self.effort) {
                        possible.push(([&outer[..], &[direction]].concat(), refined));
                    }
                }
            }
        }
        possible.into_iter().map(|(directions, _)| directions).collect()
    }

    pub fn details(mut self, directions: &[Direction]) -> Details {
        let mut system = self.system.clone();
        for (depth, &direction) in directions.iter().enumerate() {
            system = self.directed(&system, &directions[..depth], direction);
        }
        let mut distances = Vec::new();
        for (depth, direction) in directions.iter().enumerate() {
            distances.push(match direction {
                Direction::Equal => Some(0),
                Direction::Any => None,
                Direction::Less | Direction::Greater => self.only_distance(&system, depth),
            });
        }
        let solution = if self.is_exact { system.example(&mut self.effort) } else { None };
        let example = solution.as_ref().and_then(|values| {
            Some([self.iteration(values, 0, directions.len())?, self.iteration(values, 1, directions.len())?])
        });
        let is_certain = solution.is_some() && self.sides.iter().all(|side| !side.is_conditional);
        Details { distances, is_certain, may_wrap: self.may_wrap, example }
    }

    /// The distance in the loop at `depth`, if the system leaves it one value.
    fn only_distance(&mut self, system: &System, depth: usize) -> Option<i128> {
        let (mut system, spare) = (system.clone(), self.columns.len());
        system.zero(self.distance(depth).minus(&Row::unknown(spare)));
        let (least, greatest) = system.bounds(spare, &mut self.effort)?;
        least.filter(|_| least == greatest)
    }

    /// The values of one side's outermost `loops` loop variables in a solution, unless they depend on symbols.
    fn iteration(&self, solution: &[i128], side: usize, loops: usize) -> Option<Vec<i128>> {
        let value = |position: &Affine| {
            let is_known = position.terms.iter().all(|term| matches!(term.0, Unknown::Count(_)));
            self.row(position, side).value(solution).filter(|_| is_known)
        };
        self.sides[side].positions[..loops].iter().map(value).collect()
    }
}

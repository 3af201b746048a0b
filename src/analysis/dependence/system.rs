//! Systems of linear inequalities over the integers, solved by Fourier-Motzkin elimination.
//!
//! "No solution" is always right. "Maybe" can be wrong, since the method is exact only for fractions, and since it gives
//! up when its [`Effort`] is spent.

use std::collections::BTreeMap;

use smallvec::SmallVec;

/// Elimination can square the number of rows. Rows past this many are dropped, which only loses precision.
const MOST_ROWS: usize = 400;

/// An unknown, by its number, and its coefficient.
type Terms = SmallVec<[(usize, i64); 4]>;

/// A sum of terms and a constant. As a constraint, it says that the sum is at least 0.
#[derive(Clone, Default, PartialEq)]
pub struct Row {
    /// In the order of the unknowns, and none with the coefficient 0.
    pub terms: Terms,
    pub constant: i128,
}

impl Row {
    pub fn unknown(unknown: usize) -> Row {
        Row { terms: SmallVec::from_slice(&[(unknown, 1)]), constant: 0 }
    }

    pub fn offset(&self, by: i128) -> Row {
        Row { terms: self.terms.clone(), constant: self.constant + by }
    }

    pub fn negated(&self) -> Row {
        Row {
            terms: self.terms.iter().map(|&(unknown, factor)| (unknown, -factor)).collect(),
            constant: -self.constant,
        }
    }

    pub fn minus(&self, other: &Row) -> Row {
        self.combined(1, other, -1).expect("the forms of subscripts are far from overflowing")
    }

    /// `self*own_factor + other*other_factor`, unless that overflows.
    pub fn combined(&self, own_factor: i64, other: &Row, other_factor: i64) -> Option<Row> {
        let mut sum = Row::default();
        for (row, factor) in [(self, own_factor), (other, other_factor)] {
            sum.constant = row.constant.checked_mul(factor.into())?.checked_add(sum.constant)?;
            for &(unknown, coefficient) in &row.terms {
                let added = coefficient.checked_mul(factor)?;
                match sum.terms.binary_search_by_key(&unknown, |term| term.0) {
                    Ok(slot) => sum.terms[slot].1 = sum.terms[slot].1.checked_add(added)?,
                    Err(slot) => sum.terms.insert(slot, (unknown, added)),
                }
            }
        }
        sum.terms.retain(|term| term.1 != 0);
        // The least i64 has no negation.
        sum.terms.iter().all(|term| term.1 != i64::MIN).then_some(sum)
    }

    pub fn times(&self, factor: i64) -> Option<Row> {
        self.combined(factor, &Row::default(), 0)
    }

    pub fn coefficient(&self, unknown: usize) -> i64 {
        coefficient(&self.terms, unknown)
    }

    /// The row with `value` in place of an unknown, unless that overflows.
    pub fn substituted(&self, unknown: usize, value: &Row) -> Option<Row> {
        let factor = self.coefficient(unknown);
        self.combined(1, &Row::unknown(unknown), -factor)?.combined(1, value, factor)
    }

    /// The row divided by the largest odd number that divides it. It is a multiple of 2^32 just when this row is.
    pub fn without_odd_factor(&self) -> Row {
        let factor = self.common_factor(0).max(1);
        let odd = factor >> factor.trailing_zeros();
        let odd = gcd(odd, (self.constant % i128::from(odd)) as i64);
        let terms = self.terms.iter().map(|&(unknown, coefficient)| (unknown, coefficient / odd)).collect();
        Row { terms, constant: self.constant / i128::from(odd) }
    }

    /// The sum, with these values for the unknowns.
    pub fn value(&self, values: &[i128]) -> Option<i128> {
        let mut sum = self.constant;
        for &(unknown, coefficient) in &self.terms {
            sum = sum.checked_add(values[unknown].checked_mul(coefficient.into())?)?;
        }
        Some(sum)
    }

    /// The greatest common divisor of `start` and the coefficients.
    pub fn common_factor(&self, start: i64) -> i64 {
        self.terms.iter().fold(start, |factor, term| gcd(factor, term.1))
    }
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

fn coefficient(terms: &Terms, unknown: usize) -> i64 {
    terms.iter().find(|term| term.0 == unknown).map_or(0, |term| term.1)
}

/// How many more rows may be looked at. It is counted in rows and not in time, so that every machine gives one answer.
pub struct Effort(pub usize);

impl Effort {
    pub fn is_spent(&self) -> bool {
        self.0 == 0
    }

    fn spend(&mut self, rows: usize) {
        self.0 = self.0.saturating_sub(rows);
    }
}

/// The least and the greatest value of an unknown. Either end may be open.
pub type Bounds = (Option<i128>, Option<i128>);

#[derive(Clone)]
pub struct System {
    unknowns: usize,
    /// The terms of each row, with its constant. Of rows with the same terms only the strongest is kept.
    rows: BTreeMap<Terms, i128>,
    is_contradictory: bool,
}

impl System {
    pub fn new(unknowns: usize) -> System {
        System { unknowns, rows: BTreeMap::new(), is_contradictory: false }
    }

    /// Adds the constraint, divided by its common factor and rounded as integers allow.
    pub fn at_least_zero(&mut self, mut row: Row) {
        let factor = row.common_factor(0);
        if factor == 0 {
            self.is_contradictory |= row.constant < 0;
            return;
        }
        for term in &mut row.terms {
            term.1 /= factor;
        }
        let strongest = self.rows.entry(row.terms).or_insert(i128::MAX);
        *strongest = row.constant.div_euclid(factor.into()).min(*strongest);
    }

    pub fn zero(&mut self, row: Row) {
        self.at_least_zero(row.negated());
        self.at_least_zero(row);
    }

    pub fn rows(&self) -> impl Iterator<Item = Row> {
        self.rows.iter().map(|(terms, &constant)| Row { terms: terms.clone(), constant })
    }

    /// Records that there is no solution, for a reason that the rows do not show.
    pub fn rule_out(&mut self) {
        self.is_contradictory = true;
    }

    pub fn may_hold(&self, effort: &mut Effort) -> bool {
        !self.projected(None, effort).is_contradictory
    }

    /// The values that one unknown may have. `None` if there is no solution.
    pub fn bounds(&self, unknown: usize, effort: &mut Effort) -> Option<Bounds> {
        let system = self.projected(Some(unknown), effort);
        let constant = |sign: i64| system.rows.get(&[(unknown, sign)][..]).copied();
        match (constant(1).map(|constant| -constant), constant(-1)) {
            _ if system.is_contradictory => None,
            (Some(least), Some(greatest)) if least > greatest => None,
            bounds => Some(bounds),
        }
    }

    /// A solution, with each unknown in turn as near 0 as it can be. It may miss one that exists.
    pub fn example(&self, effort: &mut Effort) -> Option<Vec<i128>> {
        let (mut system, mut values) = (self.clone(), Vec::new());
        for unknown in 0..self.unknowns {
            let (least, greatest) = system.bounds(unknown, effort)?;
            values.push(least.unwrap_or(0).max(0).min(greatest.unwrap_or(i128::MAX)));
            system.zero(Row::unknown(unknown).offset(-values[unknown]));
        }
        let is_solution = self.rows().all(|row| row.value(&values).is_some_and(|sum| sum >= 0));
        is_solution.then_some(values)
    }

    /// The system with every unknown but `kept` eliminated, or as many as the effort allows.
    fn projected(&self, kept: Option<usize>, effort: &mut Effort) -> System {
        let mut system = self.clone();
        while !system.is_contradictory && !effort.is_spent() {
            system.drop_slack_rows();
            if system.substitute_an_equation(kept, effort) {
                continue;
            }
            let Some(unknown) = system.cheapest_unknown(kept) else { break };
            _ = system.eliminate(unknown, effort);
        }
        system
    }

    /// Drops each row that holds wherever its unknowns lie between their own constant bounds. Every unknown has such
    /// bounds, from its type if from nothing else, and without this most new rows would only repeat them.
    fn drop_slack_rows(&mut self) {
        // For each unknown, how far it can go below 0 and how far above.
        let mut reach = vec![[None, None]; self.unknowns];
        for (terms, &constant) in &self.rows {
            if let [(unknown, sign)] = terms[..] {
                reach[unknown][usize::from(sign < 0)] = Some(constant);
            }
        }
        let least = |terms: &Terms, constant: i128| {
            terms.iter().try_fold(constant, |sum, &(unknown, factor)| {
                sum.checked_sub(reach[unknown][usize::from(factor < 0)]?.checked_mul(factor.abs().into())?)
            })
        };
        self.rows
            .retain(|terms, &mut constant| terms.len() == 1 || least(terms, constant).is_none_or(|least| least < 0));
    }

    /// Solves an equation, if there is one, for an unknown whose coefficient is 1. That is exact, and adds no row.
    fn substitute_an_equation(&mut self, kept: Option<usize>, effort: &mut Effort) -> bool {
        let solved = self.rows.iter().find_map(|(terms, &constant)| {
            let &(unknown, _) = terms.iter().rfind(|term| term.1 == 1 && Some(term.0) != kept)?;
            let opposite = Row { terms: terms.clone(), constant }.negated();
            let is_equation = self.rows.get(&opposite.terms) == Some(&opposite.constant);
            is_equation.then(|| (unknown, opposite.minus(&Row::unknown(unknown).negated())))
        });
        let Some((unknown, value)) = solved else { return false };
        effort.spend(self.rows.len());
        for row in self.take_bounds(unknown) {
            if let Some(row) = row.substituted(unknown, &value) {
                self.at_least_zero(row);
            }
        }
        true
    }

    fn take_bounds(&mut self, unknown: usize) -> Vec<Row> {
        let bounds = self.rows.extract_if(.., |terms, _| coefficient(terms, unknown) != 0);
        bounds.map(|(terms, constant)| Row { terms, constant }).collect()
    }

    /// The unknown to eliminate next: one for which that is exact over the integers, and that makes the fewest rows.
    fn cheapest_unknown(&self, kept: Option<usize>) -> Option<usize> {
        #[derive(Clone, Default)]
        struct Side {
            rows: usize,
            has_large_coefficient: bool,
        }
        let mut sides = vec![[Side::default(), Side::default()]; self.unknowns];
        for &(unknown, coefficient) in self.rows.keys().flatten() {
            let side = &mut sides[unknown][usize::from(coefficient > 0)];
            side.rows += 1;
            side.has_large_coefficient |= coefficient.abs() > 1;
        }
        let is_left = |&unknown: &usize| Some(unknown) != kept && sides[unknown].iter().any(|side| side.rows > 0);
        (0..self.unknowns).filter(is_left).min_by_key(|&unknown| {
            let [upper, lower] = &sides[unknown];
            (upper.has_large_coefficient && lower.has_large_coefficient, upper.rows * lower.rows)
        })
    }

    /// Replaces the rows that bound the unknown by "each lower bound is at most each upper bound", and returns them.
    pub fn eliminate(&mut self, unknown: usize, effort: &mut Effort) -> Vec<Row> {
        effort.spend(self.rows.len());
        let bounds = self.take_bounds(unknown);
        let (lower, upper): (Vec<&Row>, Vec<&Row>) = bounds.iter().partition(|row| row.coefficient(unknown) > 0);
        for lower in &lower {
            for upper in &upper {
                if self.rows.len() >= MOST_ROWS {
                    return bounds;
                }
                // Making a row costs several times what looking at one does.
                effort.spend(8);
                if let Some(row) = lower.combined(-upper.coefficient(unknown), upper, lower.coefficient(unknown)) {
                    self.at_least_zero(row);
                }
            }
        }
        bounds
    }
}

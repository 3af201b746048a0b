//! Systems of linear inequalities over the integers, by Fourier-Motzkin elimination.
//!
//! "No solution" is always right. "Maybe" can be wrong, since the method is exact only for fractions, and gives up when
//! it grows too large.

use std::collections::BTreeMap;

const MOST_ROWS: usize = 400;

/// The coefficient of each unknown, and then a constant. As a constraint, it says that the sum is at least 0.
pub type Row = Vec<i128>;

#[derive(Clone)]
pub struct System {
    unknowns: usize,
    rows: Vec<Row>,
}

/// Either end may be open.
pub type Bounds = (Option<i128>, Option<i128>);

pub fn negated(row: &Row) -> Row {
    row.iter().map(|term| -term).collect()
}

pub fn offset(mut row: Row, by: i128) -> Row {
    row.last_mut().into_iter().for_each(|constant| *constant += by);
    row
}

pub fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

impl System {
    pub fn new(unknowns: usize) -> System {
        System { unknowns, rows: vec![] }
    }

    pub fn at_least_zero(&mut self, row: Row) {
        self.rows.push(row);
    }

    pub fn zero(&mut self, row: Row) {
        self.rows.extend([negated(&row), row]);
    }

    pub fn may_hold(&self) -> bool {
        self.project(None).is_some()
    }

    /// The least and greatest value that one unknown may have. `None` if there is no solution.
    pub fn bounds(&self, unknown: usize) -> Option<Bounds> {
        let rows = self.project(Some(unknown))?;
        let ends =
            |sign: i128| rows.iter().filter(move |row| row[unknown] == sign).map(move |row| -sign * row[self.unknowns]);
        let (least, greatest) = (ends(1).max(), ends(-1).min());
        least.zip(greatest).is_none_or(|(least, greatest)| least <= greatest).then_some((least, greatest))
    }

    /// A solution, with the unknowns as near 0 as they can be, in the given order. It may miss one that exists.
    pub fn example(&self, order: impl Iterator<Item = usize>) -> Option<Vec<i128>> {
        let (mut system, mut values) = (self.clone(), vec![0; self.unknowns]);
        for unknown in order {
            let (least, greatest) = system.bounds(unknown)?;
            values[unknown] = least.unwrap_or(0).max(0).min(greatest.unwrap_or(i128::MAX));
            let mut fixed = vec![0; self.unknowns + 1];
            (fixed[unknown], fixed[self.unknowns]) = (1, -values[unknown]);
            system.zero(fixed);
        }
        let sum = |row: &Row| {
            values.iter().zip(row).try_fold(row[self.unknowns], |sum, (a, b)| sum.checked_add(a.checked_mul(*b)?))
        };
        self.rows.iter().all(|row| sum(row).is_some_and(|sum| sum >= 0)).then_some(values)
    }

    /// Eliminates every unknown but `kept`. To drop a row is always safe, so that is what overflow and growth do.
    fn project(&self, kept: Option<usize>) -> Option<Vec<Row>> {
        let mut rows = tightened(self.rows.clone())?;
        loop {
            let count = |unknown: usize, sign: i128| rows.iter().filter(|row| row[unknown].signum() == sign).count();
            let cost = |unknown: usize| {
                let is_exact = |sign: i128| rows.iter().all(|row| row[unknown] * sign <= 1);
                let (above, below) = (count(unknown, 1), count(unknown, -1));
                (Some(unknown) != kept && above + below > 0)
                    .then(|| (!is_exact(1) && !is_exact(-1), above * below, unknown))
            };
            let Some((.., unknown)) = (0..self.unknowns).filter_map(cost).min() else { return Some(rows) };
            let (with, mut next): (Vec<Row>, Vec<Row>) = rows.into_iter().partition(|row| row[unknown] != 0);
            for above in with.iter().filter(|row| row[unknown] > 0) {
                for below in with.iter().filter(|row| row[unknown] < 0) {
                    let combine = |(a, b): (&i128, &i128)| {
                        a.checked_mul(-below[unknown])?.checked_add(b.checked_mul(above[unknown])?)
                    };
                    next.extend(above.iter().zip(below).map(combine).collect::<Option<Row>>());
                }
            }
            rows = tightened(next)?;
            rows.truncate(MOST_ROWS);
        }
    }
}

/// Divides each row by its common factor, rounding as integers allow, and keeps the strongest of rows that are alike.
fn tightened(rows: Vec<Row>) -> Option<Vec<Row>> {
    let mut strongest: BTreeMap<Row, i128> = BTreeMap::new();
    for mut row in rows {
        let (constant, factor) = (row.pop()?, row.iter().fold(0, |factor, &term| gcd(factor, term)));
        if factor == 0 && constant < 0 {
            return None;
        } else if factor != 0 {
            row.iter_mut().for_each(|term| *term /= factor);
            let known = strongest.entry(row).or_insert(i128::MAX);
            *known = constant.div_euclid(factor).min(*known);
        }
    }
    Some(strongest.into_iter().map(|(row, constant)| [row, vec![constant]].concat()).collect())
}

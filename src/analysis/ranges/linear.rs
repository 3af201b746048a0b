//! Intervals and linear forms, over the mathematical integers.

use smallvec::{SmallVec, smallvec};

use crate::ir::Type;

/// These keep every sum of products within an `i128`, and every form quick to work on.
const MOST_TERMS: usize = 8;
const LARGEST_COEFFICIENT: i128 = 1 << 40;
const LARGEST_CONSTANT: i128 = 1 << 110;

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub least: i128,
    pub greatest: i128,
}

impl std::fmt::Display for Interval {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.single() {
            Some(only) => write!(f, "{only}"),
            None => write!(f, "{} to {}", self.least, self.greatest),
        }
    }
}

impl Interval {
    pub fn new(least: i128, greatest: i128) -> Interval {
        Interval { least, greatest }
    }

    pub fn of(ty: Type) -> Interval {
        let (least, greatest) = ty.storage().range();
        Interval { least, greatest }
    }

    pub fn single(self) -> Option<i128> {
        (self.least == self.greatest).then_some(self.least)
    }

    pub fn contains(self, other: Interval) -> bool {
        self.least <= other.least && other.greatest <= self.greatest
    }

    pub fn hull(self, other: Interval) -> Interval {
        Interval::new(self.least.min(other.least), self.greatest.max(other.greatest))
    }

    pub fn intersection(self, other: Interval) -> Option<Interval> {
        Some(Interval::new(self.least.max(other.least), self.greatest.min(other.greatest)))
            .filter(|both| both.least <= both.greatest)
    }

    pub fn times(self, other: Interval) -> Interval {
        let corners = [self.least, self.greatest].map(|a| [other.least, other.greatest].map(|b| a.saturating_mul(b)));
        let first = Interval::new(corners[0][0], corners[0][0]);
        corners.as_flattened().iter().fold(first, |all, &corner| all.hull(Interval::new(corner, corner)))
    }
}

/// An unknown that the analysis does not look into: a parameter, a load, a product. Later ones have larger numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Atom(pub(super) u32);

impl Atom {
    pub fn number(self) -> u32 {
        self.0
    }
}

/// `constant + coefficient*atom + ...`, with the atoms in order and no coefficient zero.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    pub terms: SmallVec<[(Atom, i64); 2]>,
    pub constant: i128,
}

/// The derived one would copy the terms one by one.
impl Clone for Linear {
    #[inline]
    fn clone(&self) -> Linear {
        self.offset(0)
    }
}

impl From<i128> for Linear {
    fn from(constant: i128) -> Linear {
        Linear { terms: SmallVec::new(), constant }
    }
}

impl From<Atom> for Linear {
    fn from(atom: Atom) -> Linear {
        Linear { terms: smallvec![(atom, 1)], constant: 0 }
    }
}

impl Linear {
    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// `self + factor*other`, unless that is too large to track.
    #[inline]
    pub fn plus_times(&self, factor: i128, other: &Linear) -> Option<Linear> {
        let mut sum = self.clone();
        sum.constant = other.constant.checked_mul(factor)?.checked_add(self.constant)?;
        for &(atom, coefficient) in &other.terms {
            let slot = sum.terms.binary_search_by_key(&atom, |term| term.0);
            let earlier = slot.map_or(0, |slot| sum.terms[slot].1);
            let total = factor.checked_mul(coefficient.into())?.checked_add(earlier.into())?;
            match slot {
                _ if !(-LARGEST_COEFFICIENT..=LARGEST_COEFFICIENT).contains(&total) => return None,
                Ok(slot) if total == 0 => _ = sum.terms.remove(slot),
                Ok(slot) => sum.terms[slot].1 = total as i64,
                Err(slot) if total != 0 => sum.terms.insert(slot, (atom, total as i64)),
                Err(_) => {}
            }
        }
        (sum.terms.len() <= MOST_TERMS && (-LARGEST_CONSTANT..=LARGEST_CONSTANT).contains(&sum.constant)).then_some(sum)
    }

    pub fn plus(&self, other: &Linear) -> Option<Linear> {
        self.plus_times(1, other)
    }

    pub fn minus(&self, other: &Linear) -> Option<Linear> {
        self.plus_times(-1, other)
    }

    pub fn times(&self, factor: i128) -> Option<Linear> {
        Linear::default().plus_times(factor, self)
    }

    /// The product, if one of the two is a constant.
    pub fn product(&self, other: &Linear) -> Option<Linear> {
        other.as_constant().map_or_else(|| other.times(self.as_constant()?), |factor| self.times(factor))
    }

    #[inline]
    pub fn offset(&self, by: i128) -> Linear {
        Linear { terms: SmallVec::from_slice(&self.terms), constant: self.constant + by }
    }

    /// `from - self`
    pub fn taken_from(&self, from: i128) -> Linear {
        let terms = self.terms.iter().map(|&(atom, coefficient)| (atom, -coefficient)).collect();
        Linear { terms, constant: from - self.constant }
    }
}

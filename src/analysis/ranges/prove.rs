//! Proofs of inequalities.
//!
//! To show `form >= 0`, cancel its last atom against a known fact, and go on with what is left. That is
//! Fourier-Motzkin elimination, steered by the goal and cut off after a fixed effort.

use super::{Interval, Linear, Meaning, Ranges};
use crate::ir::Type;

/// The latest facts about an atom come from the nearest tests, and are the likeliest to matter.
pub(super) const FACTS_TRIED: usize = 8;
const STEPS_PER_PROOF: u32 = 48;

impl Ranges {
    /// The bounds that follow from those of the atoms, each on its own.
    pub fn interval(&self, form: &Linear) -> Interval {
        form.terms.iter().fold(Interval::new(form.constant, form.constant), |sum, &(atom, coefficient)| {
            let Interval { least, greatest } = self.known(atom).interval;
            let (a, b) = (least * i128::from(coefficient), greatest * i128::from(coefficient));
            Interval::new(sum.least + a.min(b), sum.greatest + a.max(b))
        })
    }

    /// The best constant bounds that can be proved of an exact form. This takes many proofs.
    pub fn tight_interval(&self, form: &Linear, ty: Type) -> Interval {
        let greatest_lower_bound = |form: &Linear, mut proved: i128, mut limit: i128| {
            while proved < limit {
                let middle = limit - (limit - proved) / 2;
                if self.is_non_negative(&form.offset(-middle)) { proved = middle } else { limit = middle - 1 }
            }
            proved
        };
        let Interval { least, greatest } = self.exact_interval(form, ty);
        let least = greatest_lower_bound(form, least, greatest);
        Interval::new(least, -greatest_lower_bound(&form.taken_from(0), -greatest, -least))
    }

    pub(super) fn exact_interval(&self, form: &Linear, ty: Type) -> Interval {
        self.interval(form).intersection(Interval::of(ty)).unwrap_or(Interval::of(ty))
    }

    pub fn is_non_negative(&self, form: &Linear) -> bool {
        self.prove(form, &mut { STEPS_PER_PROOF })
    }

    pub fn is_at_most(&self, a: &Linear, b: &Linear) -> bool {
        b.minus(a).is_some_and(|gap| self.is_non_negative(&gap))
    }

    /// Whether the form's value is one that the type has, so that computing it does not wrap.
    pub fn fits(&self, form: &Linear, ty: Type) -> bool {
        let Interval { least, greatest } = Interval::of(ty);
        self.is_non_negative(&form.taken_from(greatest)) && self.is_non_negative(&form.offset(-least))
    }

    fn prove(&self, goal: &Linear, steps: &mut u32) -> bool {
        let bounds = self.interval(goal);
        let Some(&(atom, coefficient)) = goal.terms.last().filter(|_| bounds.least < 0 && bounds.greatest >= 0) else {
            return bounds.least >= 0;
        };
        if *steps == 0 {
            return false;
        }
        *steps -= 1;
        let (known, coefficient) = (self.known(atom), i128::from(coefficient));
        let mut holds = |goal: Option<Linear>| goal.is_some_and(|goal| self.prove(&goal, steps));
        for fact in known.facts.iter().rev().take(FACTS_TRIED) {
            let weight = i128::from(fact.terms[fact.terms.len() - 1].1);
            // An integer multiple of `weight` that is above `-weight` is at least 0.
            let cancelled = || goal.times(weight.abs())?.offset(weight.abs() - 1).plus_times(-coefficient.abs(), fact);
            if weight.signum() == coefficient.signum() && holds(cancelled()) {
                return true;
            }
        }
        let mut rest = goal.clone();
        rest.terms.pop();
        let mut holds_with = |value: &Linear| holds(rest.plus_times(coefficient, value));
        let by_cases = match (known.meaning.as_deref(), coefficient > 0) {
            (Some(Meaning::Min(a, b)), false) | (Some(Meaning::Max(a, b)), true) => holds_with(a) || holds_with(b),
            (Some(Meaning::Min(a, b) | Meaning::Max(a, b) | Meaning::Choice(_, a, b)), _) => {
                holds_with(a) && holds_with(b)
            }
            _ => false,
        };
        by_cases || holds_with(&if coefficient > 0 { known.interval.least } else { known.interval.greatest }.into())
    }
}

//! Chooses what each program of a test is like: its form, its kind, and its features.

use super::features::Features;
use super::{Generator, graphs, traps};
use crate::diagnostic::Sources;
use crate::ir::Form;
use crate::load;
use crate::passes::lower;

#[derive(Clone, Copy, PartialEq)]
pub enum Forms {
    Structured,
    Blocks,
    /// Every second program is in block form.
    Both,
}

/// An endless series of programs. The same recipe always gives the same series.
#[derive(Clone, Copy)]
pub struct Recipe {
    pub seed: u64,
    pub form: Forms,
    pub features: Features,
}

impl Recipe {
    /// The text of the program with this number. It ends quickly whatever its arguments are.
    pub fn text(&self, number: usize) -> String {
        let seed = self.seed_of(number);
        let mut rng = fastrand::Rng::with_seed(seed);
        let is_in_blocks = self.form == Forms::Blocks || self.form == Forms::Both && number % 2 == 1;
        let features = self.swarm(&mut rng);
        if rng.u32(..100) < 20 {
            return if is_in_blocks { graphs::graph(seed, features) } else { super::program_with(seed, features) };
        }
        // Students meet block form both as `lower` leaves it, and as graphs that no structured code gives.
        let form = if is_in_blocks && rng.bool() { Form::Blocks } else { Form::Structured };
        let text = traps::program(&mut Generator::new(rng, features), form);
        let program = load::from_text("generated.hir", text.clone(), &mut Sources::default());
        let program =
            program.unwrap_or_else(|errors| panic!("a generated program does not check: {}\n{text}", errors[0]));
        if is_in_blocks { lower::lowered(program) } else { program }.to_string()
    }

    pub fn seed_of(&self, number: usize) -> u64 {
        self.seed.wrapping_mul(1 << 32).wrapping_add(number as u64)
    }

    /// Some of the features, as in swarm testing (Groce et al., 2012). A careful pass gives up where it meets a call or
    /// a store, and so hides its other mistakes unless some programs have none.
    fn swarm(&self, rng: &mut fastrand::Rng) -> Features {
        let mut features = self.features;
        match rng.u32(..100) {
            0..45 => {}
            // What the passes of a course's first weeks can handle.
            45..80 => {
                features &= Features::BRANCHES | Features::LOOPS | Features::BUFFERS | Features::CALLS;
                features.set(Features::CALLS, features.contains(Features::CALLS) && rng.u32(..3) > 0);
            }
            _ => self.features.iter().for_each(|feature| features.set(feature, rng.u32(..4) > 0)),
        }
        features.with_prerequisites_met()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn features(names: &str) -> Features {
        Features::parse(&Vec::from_iter(names.split(',').map(String::from))).unwrap()
    }

    #[test]
    fn programs_use_the_features_that_are_allowed_and_no_others() {
        let all_but_one = Features::all().names().into_iter().map(|name| format!("no-{name}"));
        for names in all_but_one.chain(["none", "integers,loops", "references", "all"].map(String::from)) {
            let (recipe, mut seen) =
                (Recipe { seed: 0, form: Forms::Both, features: features(&names) }, Features::empty());
            for number in 0..crate::tests::properties::seeds().count().min(120) {
                let text = recipe.text(number);
                let used = Features::used_by(&crate::tests::properties::compile(&text).unwrap());
                assert!(recipe.features.contains(used), "{names} gave {:?} in\n{text}", used - recipe.features);
                seen |= used;
            }
            assert_eq!(seen, recipe.features, "{names}");
        }
    }

    #[test]
    fn a_feature_brings_its_prerequisite_and_goes_with_it() {
        assert_eq!(features("loops"), Features::LOOPS | Features::BRANCHES);
        assert_eq!(features("no-buffers"), Features::all() - Features::BUFFERS - Features::REFERENCES);
        assert_eq!(features("floats, no-calls"), Features::FLOATS);
        assert!(Features::parse(&["loop".into()]).unwrap_err().contains("`loop`"));
    }
}

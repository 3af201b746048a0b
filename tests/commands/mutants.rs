//! The generated programs against the classic bugs of `tests/solutions/mutants.toml`.
//!
//! Trying all takes several minutes, so only every fourth is tried unless `IRLANG_ALL_MUTANTS` is set.

use serde::Deserialize;
use serde_json::Value;

use crate::common::{Scratch, has_program};

#[derive(Deserialize)]
struct Catalogue {
    mutant: Vec<Mutant>,
}

#[derive(Deserialize)]
struct Mutant {
    name: String,
    solution: String,
    /// The passes that put a program in the form that the solution takes.
    before: Option<String>,
    old: String,
    new: String,
    witness: String,
}

impl Mutant {
    fn passes(&self, file: &str) -> String {
        format!("{}exec(python3 {file})", self.before.as_ref().map_or(String::new(), |passes| format!("{passes},")))
    }
}

fn mutants() -> Vec<Mutant> {
    toml::from_str::<Catalogue>(include_str!("../solutions/mutants.toml")).unwrap().mutant
}

fn verdicts(scratch: &Scratch, passes: &str, programs: &[&str]) -> Vec<String> {
    let said = scratch.irlang(&[&["test", "--json", "--shrink", "0", "-p", passes], programs].concat()).stdout;
    let results: Value = serde_json::from_str(&said).unwrap();
    results["programs"].as_array().unwrap().iter().map(|row| row["verdict"].as_str().unwrap().into()).collect()
}

/// In a long program, a bug may make the result invalid before it can make it behave differently.
fn is_failure(verdict: &str) -> bool {
    verdict != "ok" && verdict != "untested"
}

#[test]
#[ignore = "slow"]
fn each_mutant_is_wrong_and_is_caught_within_200_programs() {
    if !has_program("python3") {
        return;
    }
    let (scratch, mut missed) = (Scratch::with_solutions(), Vec::new());
    let step = if std::env::var_os("IRLANG_ALL_MUTANTS").is_some() { 1 } else { 4 };
    for mutant in mutants().into_iter().step_by(step) {
        let solution = String::from_utf8(scratch.read(&mutant.solution)).unwrap();
        assert_eq!(solution.matches(&mutant.old).count(), 1, "{}", mutant.name);
        let passes = mutant.passes(scratch.write("mutant.py", solution.replace(&mutant.old, &mutant.new)));
        let witness = scratch.write("witness.hir", &mutant.witness);
        assert_eq!(verdicts(&scratch, &passes, &[witness]), ["miscompiled"], "{}", mutant.name);
        // A shorter run has the first programs of a longer one, and nearly always suffices.
        let is_caught =
            |count| verdicts(&scratch, &passes, &["--random", count]).iter().any(|verdict| is_failure(verdict));
        if !["4", "16", "60", "200"].into_iter().any(is_caught) {
            missed.push(mutant.name);
        }
    }
    assert!(missed.is_empty(), "{missed:?}");
}

#[test]
#[ignore = "slow"]
fn the_correct_twins_raise_no_alarm() {
    if !has_program("python3") {
        return;
    }
    let scratch = Scratch::with_solutions();
    for passes in std::collections::BTreeSet::from_iter(mutants().iter().map(|mutant| mutant.passes(&mutant.solution)))
    {
        assert_eq!(verdicts(&scratch, &passes, &["--random", "20"]), ["ok"; 20], "{passes}");
    }
}

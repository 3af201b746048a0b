//! `irlang test`, on the built-in passes and on those of `examples/passes/`.

mod common;

use common::{Scratch, assert_mentions, has_program};
use serde_json::Value;

fn results(scratch: &Scratch, status: i32, words: &[&str]) -> Value {
    serde_json::from_str(&scratch.expect(status, &[&["test", "--json"], words].concat()).stdout).unwrap()
}

/// The pass comes between two correct ones, and must take the blame.
fn is_caught_and_shrunk(name: &str) {
    if !has_program("python3") {
        return;
    }
    let (scratch, pass) = (Scratch::with_examples(), format!("exec(python3 examples/passes/{name}.py)"));
    let results = results(&scratch, 1, &["-p", &format!("early-free,{pass},cse"), "--random", "50", "--shrink", "1"]);
    let shrunk = results["programs"].as_array().unwrap().iter().find(|row| !row["case"].is_null()).unwrap();
    assert!(shrunk["verdict"] == "miscompiled" && shrunk["pass"] == *pass, "{shrunk:#}");
    let [before, after] = [0, 1].map(|side| shrunk["case"]["files"][side].as_str().unwrap());
    assert!(String::from_utf8(scratch.read(before)).unwrap().lines().count() <= 10, "{shrunk:#}");
    assert_eq!(scratch.expect(0, &["opt", before, "-p", &pass]).stdout.as_bytes(), scratch.read(after));
    assert!(scratch.expect(1, &["equiv", before, after]).stdout.starts_with("different:"));
}

#[test]
fn a_load_hoisted_from_an_empty_loop_is_caught() {
    is_caught_and_shrunk("bad_licm");
}

#[test]
fn a_load_reused_across_a_store_is_caught() {
    is_caught_and_shrunk("bad_loads");
}

#[test]
fn a_captured_name_is_caught() {
    is_caught_and_shrunk("bad_inline");
}

#[test]
fn the_correct_example_is_ok_and_gains() {
    if has_program("python3") {
        let words = ["-p", "exec(python3 examples/passes/fold.py)", "--random", "30"];
        let results = results(&Scratch::with_examples(), 0, &words);
        assert!(results["after"]["ops"].as_u64() < results["before"]["ops"].as_u64());
    }
}

#[test]
fn the_built_in_passes_are_graded_ok_and_alike_each_time() {
    let scratch = Scratch::with_examples();
    let words = ["test", "examples/reuse.hir", "--random", "10", "--json"];
    let said = scratch.expect(0, &words).stdout;
    let results: serde_json::Value = serde_json::from_str(&said).unwrap();
    assert_eq!(results["programs"].as_array().unwrap().len(), 11);
    assert!(results["after"]["ops"].as_u64() < results["before"]["ops"].as_u64());
    assert_eq!(scratch.expect(0, &words).stdout, said);
}

#[test]
#[cfg(unix)]
fn a_program_that_stops_a_pass_is_explained_once_and_saved() {
    for (pass, seconds, verdict, words) in [
        ("exec(sh -c 'expr 6000 + 1 >&2; exit 3')", "600", "crashed", "6001"),
        ("exec(echo hello)", "600", "invalid IR", "not JSON"),
        ("exec(sleep 600)", "0.01", "timed out", "did not finish"),
    ] {
        let (scratch, flags) = (Scratch::new(), ["-p", pass, "--random", "3", "--timeout", seconds]);
        let said = scratch.expect(1, &[&["test"], &flags[..]].concat()).stdout;
        assert_mentions(&said, &[&format!("3 programs: 3 {verdict}"), "irlang opt irlang-cases/random-0-0.hir -p "]);
        assert_eq!(said.matches(words).count(), 1, "{said}");
        scratch.expect(0, &["check", "irlang-cases/random-0-0.hir"]);
        let row = &results(&scratch, 1, &flags)["programs"][2];
        assert!(row["verdict"] == verdict && row["after"].is_null() && row["error"].to_string().contains(words));
    }
}

#[test]
fn checking_nothing_is_no_success() {
    assert_mentions(&Scratch::new().expect(1, &["test", "--random", "0"]).stderr, &["no programs"]);
}

#[test]
fn the_grading_set_passes_the_built_in_passes_and_rewards_them() {
    let scratch = Scratch::with_examples();
    let gains = [
        ("licm", "ops"),
        ("cse", "ops"),
        ("gvn", "loads"),
        ("dce", "stores"),
        ("simplify", "ops"),
        ("inline", "calls"),
    ];
    for (pass, counter) in gains {
        let results = results(&scratch, 0, &["-p", pass, "examples/grading"]);
        assert!(results["programs"].as_array().unwrap().len() >= 25);
        assert!(results["after"][counter].as_u64() < results["before"][counter].as_u64(), "{pass}");
    }
    scratch.expect(0, &["test", "examples/grading"]);
}

#[test]
fn the_grading_set_fails_the_buggy_examples_and_only_those() {
    if !has_program("python3") {
        return;
    }
    let scratch = Scratch::with_examples();
    for (name, status) in [("bad_licm", 1), ("bad_loads", 1), ("bad_inline", 1), ("fold", 0)] {
        let pass = format!("exec(python3 examples/passes/{name}.py)");
        let results =
            results(&scratch, status, &["-p", &pass, "examples/grading", "--shrink", "0", "--timeout", "600"]);
        let mut rows = results["programs"].as_array().unwrap().iter();
        assert!(rows.all(|row| row["verdict"] == "ok" || row["verdict"] == "miscompiled"), "{results:#}");
    }
}

#[test]
#[cfg(unix)]
fn each_trap_in_the_grading_set_catches_its_mistake() {
    let mistakes: std::collections::BTreeMap<String, Vec<[String; 2]>> =
        toml::from_str(include_str!("teaching/mistakes.toml")).unwrap();
    let scratch = Scratch::with_examples();
    for (name, changes) in mistakes {
        let path = format!("examples/grading/{name}.hir");
        let text = String::from_utf8(scratch.read(&path)).unwrap();
        scratch.write("wrong.hir", changes.iter().fold(text, |text, [old, new]| text.replace(old, new)));
        let results = results(&scratch, 1, &["-p", "exec-text(cat wrong.hir)", &path, "--shrink", "0"]);
        assert_eq!(results["programs"][0]["verdict"], "miscompiled", "{results:#}");
    }
}

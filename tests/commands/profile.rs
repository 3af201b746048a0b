//! `irlang profile` and `irlang compare`.

use serde::Deserialize;
use serde_json::Value;

use crate::common::{self, Scratch, assert_mentions};

#[derive(Deserialize)]
struct Cases {
    case: Vec<Case>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Case {
    name: String,
    /// The program to profile or, if there is a `b`, to compare with that.
    a: String,
    b: Option<String>,
    flags: String,
    exit: i32,
    /// Whole lines of the output, with one space between words.
    rows: Vec<String>,
    says: Vec<String>,
}

#[test]
fn each_case_gives_its_figures() {
    let text = std::fs::read_to_string(common::root().join("tests/profile/cases.toml")).unwrap();
    for case in toml::from_str::<Cases>(&text).unwrap().case {
        let scratch = Scratch::new();
        let mut args = vec![if case.b.is_some() { "compare" } else { "profile" }, scratch.write("a.hir", &case.a)];
        args.extend(case.b.as_ref().map(|b| scratch.write("b.hir", b)));
        args.extend(case.flags.split_whitespace());
        let done = scratch.irlang(&args);
        let said = done.stdout + &done.stderr;
        assert_eq!(done.code, case.exit, "{}\n{said}", case.name);
        for row in &case.rows {
            let is_there = said.lines().any(|line| line.split_whitespace().eq(row.split(' ')));
            assert!(is_there, "{}: no row {row:?} in\n{said}", case.name);
        }
        assert_mentions(&said, &case.says);
    }
}

#[test]
fn the_parts_add_up_to_the_counters_of_a_run() {
    let scratch = Scratch::with_examples();
    let blur = "examples/blur.stmt --in input=random:66x66 --size blur_y=64x64";
    for flags in [blur, &format!("{blur} --opt"), &format!("{blur} -p to-ssa"), "examples/quicksort.hir"] {
        let flags = Vec::from_iter(flags.split(' ').chain(["--cache=1K,2,64"]));
        let run = scratch.expect(0, &[&["run", "--stats=json"], &flags[..]].concat()).stderr;
        let run: Value = serde_json::from_str(run.lines().last().unwrap()).unwrap();
        let profile = scratch.expect(0, &[&["profile", "--json"], &flags[..]].concat()).stdout;
        let profile: Value = serde_json::from_str(&profile).unwrap();
        let sum = |list: &str, name: &str| -> u64 {
            profile[list].as_array().unwrap().iter().map(|row| row[name].as_u64().unwrap()).sum()
        };
        for name in ["ops", "loads", "stores", "cache_misses"] {
            assert_eq!(run[name], sum("parts", name), "{name} of {flags:?}");
        }
        assert_eq!(run["cache_misses"], sum("buffers", "cache_misses"));
        for (name, count) in profile["counters"].as_object().unwrap() {
            assert_eq!(run[name], *count, "{name} of {flags:?}");
        }
    }
}

#[test]
fn a_comparison_as_json_has_the_difference_and_both_profiles() {
    let scratch = Scratch::new();
    let a = scratch.write("a.hir", "func f(f: out int64[2]) { f[1] = 3 }");
    let b = scratch.write("b.hir", "func f(f: out int64[2]) { f[1] = 3; f[1] = -4 }");
    let all: Value = serde_json::from_str(&scratch.expect(1, &["compare", a, b, "--json"]).stdout).unwrap();
    assert_eq!(all["same"], false);
    assert_eq!(all["outputs"]["buffers"][0]["largest"]["absolute"], 7.0);
    assert_eq!([0, 1].map(|side| all["profiles"][side]["total"]["stores"].clone()), [1, 2]);
}

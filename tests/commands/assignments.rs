//! `irlang assignment` and `irlang grade`, with good, wrong, idle, crashing and hanging submissions.

#![cfg(unix)]

use std::process::Command;

use serde_json::Value;

use crate::common::{Scratch, assert_mentions, has_program};

fn text(scratch: &Scratch, file: &str) -> String {
    String::from_utf8(scratch.read(file)).unwrap()
}

/// Writes the assignment to `hw`, with some of its settings changed.
fn set(name: &str, changes: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with_solutions();
    scratch.expect(0, &["assignment", name, "hw"]);
    let mut settings = text(&scratch, "hw/assignment.toml");
    for (old, new) in changes {
        assert_mentions(&settings, &[old]);
        settings = settings.replace(old, new);
    }
    scratch.write("hw/assignment.toml", settings);
    scratch
}

/// `licm` on its visible tests alone, which is quick to mark.
fn small_licm() -> Scratch {
    set(
        "licm",
        &[("random = 200", "random = 0"), ("on = \"suite\"", "on = \"tests\""), ("seconds = 3", "seconds = 0.5")],
    )
}

fn scores(scratch: &Scratch, submissions: &[&str]) -> Vec<u64> {
    let said = scratch.expect(0, &[&["grade", "--json", "hw/assignment.toml"], submissions].concat()).stdout;
    let marks: Value = serde_json::from_str(&said).unwrap();
    marks["submissions"].as_array().unwrap().iter().map(|row| row["score"].as_u64().unwrap()).collect()
}

#[test]
#[ignore = "slow"]
fn each_assignment_rewards_its_solution_and_not_its_starter() {
    if !has_program("python3") {
        return;
    }
    let listing = Scratch::new().expect(0, &["assignment"]).stdout;
    let names = Vec::from_iter(listing.lines().map_while(|line| line.split_once(' ')).map(|(name, _)| name));
    assert_eq!(names.len(), 7);
    for name in names {
        let file = if name == "rules" { "peephole.rules".into() } else { format!("{name}.py") };
        let found = scores(&set(name, &[("random = 200", "random = 12")]), &[&file, &format!("hw/{file}")]);
        assert!(found[0] >= 85 && found[1] <= 30, "{name}: {found:?}");
    }
}

#[test]
#[ignore = "slow"]
fn a_pass_that_miscompiles_gets_half_at_most_and_is_shown_why() {
    if has_program("python3") {
        let scratch = small_licm();
        let wrong = text(&scratch, "licm.py").replace("or isinstance(loop, While)", "or True");
        let found = scores(&scratch, &["licm.py", scratch.write("wrong.py", wrong)]);
        assert!(found[0] >= 85 && (20..=50).contains(&found[1]), "{found:?}");
        assert_mentions(&text(&scratch, "irlang-feedback/wrong.py.txt"), &["wrong, shrunk from", "out of bounds"]);
    }
}

#[test]
fn doing_nothing_gets_30_and_giving_nothing_gets_0() {
    let scratch = small_licm();
    let scripts = [
        ("idle.sh", "cat", 30, "improves 0 programs"),
        ("crash.sh", "echo oops >&2; exit 3", 0, "oops"),
        ("sleep.sh", "sleep 600", 0, "did not finish"),
        ("spin.sh", "while :; do :; done", 0, "kept running past a limit"),
        ("garbage.sh", "echo hello", 0, "not JSON"),
        ("notes.docx", "", 0, "no way to run"),
    ];
    let names = scripts.map(|(name, script, ..)| scratch.write(name, script));
    assert_eq!(scores(&scratch, &names), scripts.map(|script| script.2));
    for (name, _, _, words) in scripts {
        assert_mentions(&text(&scratch, &format!("irlang-feedback/{name}.txt")), &[words]);
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "slow"]
fn a_flood_and_stray_children_cost_the_others_nothing() {
    let scratch = small_licm();
    let record = scratch.path("children");
    let parent = format!("setsid sleep 60 & echo $! >> '{}'; cat", record.display());
    let names = [scratch.write("flood.sh", "yes"), scratch.write("parent.sh", parent), scratch.write("idle.sh", "cat")];
    assert_eq!(scores(&scratch, &names), [0, 30, 30]);
    for child in text(&scratch, "children").lines() {
        let state = std::fs::read_to_string(format!("/proc/{child}/stat")).unwrap_or_default();
        assert!(!state.contains("(sleep) S"), "{state}");
    }
}

#[test]
fn a_wrong_rule_caps_the_marks_even_where_no_program_shows_it() {
    let scratch = set("rules", &[("random = 200", "random = 0")]);
    let wrong = text(&scratch, "peephole.rules") + "\nrare int (a ^ 77)*2/2 => a ^ 77\n";
    let found = scores(&scratch, &[scratch.write("wrong.rules", wrong), scratch.write("typo.rules", "r int a + => a")]);
    assert_eq!(found, [50, 0]);
    assert_mentions(&text(&scratch, "irlang-feedback/wrong.rules.txt"), &["rare: wrong for"]);
    assert_mentions(&text(&scratch, "irlang-feedback/typo.rules.txt"), &["typo.rules:1"]);
}

#[test]
fn a_folder_is_a_submission_and_names_stay_text() {
    let scratch = small_licm();
    std::fs::create_dir_all(scratch.path("=1+1/upload")).unwrap();
    scratch.write("=1+1/upload/run", "#!/bin/sh\nexec sh helper.sh");
    scratch.write("=1+1/upload/helper.sh", "cat");
    let awkward = scratch.write("o'brien (2).sh", "cat");
    for _ in 0..2 {
        scratch.expect(0, &["grade", "hw", "=1+1", awkward, "--csv", "marks.csv"]);
    }
    assert_mentions(&text(&scratch, "marks.csv"), &["name,score,", "\n'=1+1,30,30,0,0,", "\no'brien (2).sh,30,"]);
    let roster = scratch.write("roster.csv", "student,email\n");
    assert_mentions(&scratch.expect(1, &["grade", "hw", awkward, "--csv", roster]).stderr, &["would replace"]);
}

#[test]
fn scratch_files_and_windows_line_ends_cost_no_marks() {
    let scratch = small_licm();
    std::fs::create_dir_all(scratch.path("ann/src")).unwrap();
    scratch.write("ann/README.md", "");
    scratch.write("ann/src/run", "\u{feff}#!/bin/sh\r\ncat > program.json\r\nsleep 0.05\r\ncat program.json\r\n");
    scratch.write("empty.txt", "\n");
    assert_eq!(scores(&scratch, &["ann", scratch.write("bob.sh", "cat - empty.txt")]), [30, 30]);
}

#[test]
fn a_submission_may_use_plain_json_and_the_files_that_are_provided() {
    if !has_program("python3") {
        return;
    }
    let scratch = small_licm();
    let settings = text(&scratch, "hw/assignment.toml").replace("seconds = 0.5", "seconds = 3");
    scratch.write("hw/assignment.toml", format!("provided = [\"course.py\"]\n{settings}"));
    scratch.write("hw/course.py", "import json, sys\ndef read(): return json.load(sys.stdin)\n");
    let plain = "import course, json\nprint(json.dumps(course.read()))\n";
    // A submission's own file takes the place of one that is provided.
    std::fs::create_dir(scratch.path("own")).unwrap();
    scratch.write("own/licm.py", plain);
    scratch.write("own/course.py", "raise SystemExit(1)\n");
    assert_eq!(scores(&scratch, &[scratch.write("plain.py", plain), "own"]), [30, 0]);
}

#[test]
fn a_missing_interpreter_is_no_fault_of_the_student() {
    let scratch = small_licm();
    scratch.write("hw/assignment.toml", text(&scratch, "hw/assignment.toml").replace("\"ruby ", "\"no-such-ruby "));
    let done = scratch.expect(1, &["grade", "hw", scratch.write("a.rb", ""), "--json"]);
    assert_mentions(&done.stdout, &["\"score\": null"]);
    assert_mentions(&done.stderr, &["`no-such-ruby`, which is not installed"]);
}

#[test]
fn a_mistake_in_the_settings_is_shown_in_its_place() {
    for (old, new, words) in [
        ("works = 40", "works = 45", "add up to 105"),
        ("no-vectors", "no-vector", "no feature `vector`"),
        ("seed =", "sead =", "unknown field `sead`"),
        ("\"licm\"\nworks", "\"lcim\"\nworks", "lcim"),
        ("python3 {file}", "python3", "must name the submission"),
        ("seconds = 3", "seconds = -3", "a number from"),
    ] {
        let said = set("licm", &[(old, new)]).expect(1, &["grade", "hw", "licm.py"]).stderr;
        assert_mentions(&said, &["E0330", "assignment.toml:", words]);
    }
}

#[test]
fn writing_an_assignment_replaces_nothing() {
    let scratch = small_licm();
    scratch.write("hw/licm.py", "mine");
    scratch.expect(0, &["assignment", "licm", "hw"]);
    assert_mentions(&scratch.expect(1, &["assignment", "dce", "hw"]).stderr, &["holds the assignment `licm`"]);
    assert_mentions(&scratch.expect(1, &["assignment", "licm", "."]).stderr, &["would replace"]);
    assert_eq!(text(&scratch, "hw/licm.py"), "mine");
}

/// Gradescope unpacks the zip in `source`, runs `setup.sh` once, and then `run_autograder` beside `submission`.
#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[ignore = "slow"]
fn the_autograder_gives_gradescope_its_results() {
    if !has_program("python3") {
        return;
    }
    let scratch = small_licm();
    for _ in 0..2 {
        scratch.expect(0, &["assignment", "licm", "hw", "--gradescope"]);
    }
    let script = "mkdir submission && cp licm.py common.py submission && python3 -m zipfile -e hw/autograder.zip source \
        && rm -r hw && bash source/setup.sh && cp source/run_autograder . && bash run_autograder";
    let done = Command::new("sh").args(["-c", script]).current_dir(scratch.path("")).output().unwrap();
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    let results: Value = serde_json::from_str(&text(&scratch, "results/results.json")).unwrap();
    let tests = results["tests"].as_array().unwrap();
    assert!(results["score"].as_u64().unwrap() >= 85, "{results:#}");
    assert_eq!(tests.iter().map(|test| test["max_score"].as_u64().unwrap()).sum::<u64>(), 100);
    assert_mentions(results["output"].as_str().unwrap(), &["Score: "]);
}

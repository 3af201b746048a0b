//! Runs the examples, and those in the README and `docs/`. `UPDATE=1 cargo test` rewrites the outputs shown there.
//!
//! A `hir` block must compile, or, in `errors.md`, fail with its section's code. A `console` block is commands with
//! their output, and a `repl` block a session.

use crate::common::{self, Scratch, assert_mentions};

fn console(block: &str) -> String {
    let scratch = Scratch::with_examples();
    let run = |command: &str| {
        let words = shlex::split(command).unwrap();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        format!("$ irlang {command}\n{}", scratch.screen(&words, ""))
    };
    block.lines().filter_map(|line| line.strip_prefix("$ irlang ")).map(run).collect()
}

/// A pass must get through `irlang test`, and any other script must end well.
fn python(block: &str) {
    let scratch = Scratch::with_examples();
    scratch.write("script.py", block);
    if block.contains(".main()") {
        scratch.expect(0, &["test", "-p", "exec(python3 script.py)", "examples/halve.hir", "--random", "3"]);
    } else {
        let done = common::Done::of(common::python().arg(scratch.path("script.py")));
        assert_eq!(done.code, 0, "{}", done.stderr);
    }
}

/// Each input's reply is what a script up to that input prints beyond the script before it.
fn session(block: &str) -> String {
    let scratch = Scratch::with_examples();
    let (mut script, mut shown, mut transcript) = (String::new(), 0, String::new());
    for (_, input) in block.lines().filter_map(|line| line.strip_prefix('[')?.split_once("]> ")) {
        let history = scratch.screen(&[], &format!("{script}:history\n"));
        let version = history[shown..].split("* [").nth(1).unwrap().split(']').next().unwrap();
        script += &format!("{input}\n");
        let screen = scratch.screen(&[], &script);
        transcript += &format!("[{version}]> {input}\n{}", &screen[shown..]);
        shown = screen.len();
    }
    transcript
}

#[test]
fn the_manual_shows_what_really_happens() {
    for path in common::files("docs", "md").into_iter().chain([common::root().join("README.md")]) {
        let text = std::fs::read_to_string(&path).unwrap();
        let mut parts: Vec<String> = text.split("```").map(String::from).collect();
        let mut section = String::new();
        for (index, part) in parts.iter_mut().enumerate() {
            let scratch = Scratch::new();
            match part.split_once('\n').filter(|_| index % 2 == 1) {
                Some(("console", block)) if block.contains("python3") && !common::has_program("python3") => {}
                Some(("console", block)) => *part = format!("console\n{}", console(block)),
                Some(("repl", block)) => *part = format!("repl\n{}", session(block)),
                Some(("hir", block)) if path.ends_with("errors.md") => {
                    let done = scratch.expect(1, &["run", scratch.write("example.hir", block)]);
                    assert_mentions(&done.stderr, &[format!("error[{section}]")]);
                }
                Some(("hir", block)) => _ = scratch.expect(0, &["check", scratch.write("example.hir", block)]),
                Some(("python", block)) if path.ends_with("python.md") && common::has_program("python3") => {
                    python(block)
                }
                Some(_) => {}
                None => {
                    section =
                        part.rsplit_once("\n## ").map_or(section, |(_, heading)| heading.chars().take(5).collect())
                }
            }
        }
        let wanted = parts.join("```");
        if std::env::var_os("UPDATE").is_none() {
            assert!(text == wanted, "{} is out of date: run `UPDATE=1 cargo test`", path.display());
        } else if text != wanted {
            std::fs::write(&path, wanted).unwrap();
        }
    }
}

#[test]
fn every_error_code_is_explained_with_an_example() {
    let codes = std::fs::read_to_string(common::root().join("src/diagnostic/code.rs")).unwrap();
    let numbers: Vec<&str> = codes.lines().filter_map(|line| line.split_once(" = ")?.1.strip_suffix(',')).collect();
    assert!(numbers.len() > 30);
    for number in numbers {
        assert_mentions(&Scratch::new().expect(0, &["explain", &format!("E{number:0>4}")]).stdout, &["\n    "]);
    }
}

#[test]
fn each_example_runs_the_same_and_costs_no_more_when_optimised() {
    const SHOWN: [&str; 5] = ["ops", "loads", "stores", "branches", "peak_bytes"];
    let mut table = format!("| Example | {} |\n|{}\n", SHOWN.join(" | "), " --- |".repeat(SHOWN.len() + 1));
    for path in common::files("examples", "hir") {
        let text = std::fs::read_to_string(&path).unwrap();
        let plain = format!("run examples/{}", path.file_name().unwrap().display());
        let command = text
            .lines()
            .next()
            .unwrap()
            .strip_prefix("// irlang ")
            .filter(|line| line.starts_with("run"))
            .unwrap_or(&plain);
        let mut words: Vec<&str> =
            command.split(' ').filter(|word| !["--opt", "--stats", "--diff", "--why"].contains(word)).collect();
        if let Some(at) = words.iter().position(|&word| word == "-p") {
            words.drain(at..at + 2);
        }
        words.push("--stats=json");
        let [before, after] = [&[][..], &["--opt"]].map(|flag| {
            let scratch = Scratch::with_examples();
            let done = scratch.expect(0, &[&words, flag].concat());
            let written = words
                .windows(2)
                .filter(|pair| pair[0] == "--out")
                .map(|pair| scratch.read(pair[1].split_once('=').unwrap().1));
            let counters: serde_json::Value = serde_json::from_str(done.stderr.lines().last().unwrap()).unwrap();
            ((done.stdout, written.collect::<Vec<_>>()), counters)
        });
        assert!(!before.0.0.is_empty() || !before.0.1.is_empty(), "`{command}` shows nothing");
        assert!(before.0 == after.0, "--opt changes the result of `{command}`");
        for name in ["ops", "loads", "peak_bytes"] {
            assert!(
                after.1[name].as_u64().unwrap() <= before.1[name].as_u64().unwrap(),
                "--opt raises {name} in `{command}`"
            );
        }
        let cell = |name: &str| match (&before.1[name], &after.1[name]) {
            (old, new) if old == new => old.to_string(),
            (old, new) => format!("{old} → {new}"),
        };
        table += &format!("| {} | {} |\n", path.file_stem().unwrap().display(), SHOWN.map(cell).join(" | "));
    }
    let path = common::root().join("docs/examples.md");
    let text = std::fs::read_to_string(&path).unwrap();
    let wanted = format!("{}{table}", text.split("| Example |").next().unwrap());
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(path, wanted).unwrap();
    } else {
        assert!(text == wanted, "docs/examples.md is out of date: run `UPDATE=1 cargo test`");
    }
}

//! Holds the passes' explanations true, and `docs/passes.md` equal to them.
//!
//! `redundant_assert` is the pass that `docs/architecture.md` builds. It is tested here, but is not one of irlang's own.

mod redundant_assert;

use super::*;
use crate::diagnostic::{Code, Sources};
use crate::host::MemoryHost;
use crate::load;

const GUIDE: Pass = pass!("redundant-assert"; "redundant_assert.rs"; redundant_assert::run).on(Forms::Both);

/// Runs a pass, which need not be in [`PASSES`], as `request` asks. Gives the result and the remarks.
fn apply(pass: &'static Pass, request: &str, code: &str) -> Result<(String, Vec<Remark>), Diagnostic> {
    let mut sources = Sources::default();
    let mut program = load::from_text(pass.name, code.into(), &mut sources).unwrap();
    let source = sources.add("passes", request.into()).unwrap();
    let step = match find(pass.name) {
        Some(_) => list::parse(&source).unwrap().remove(0),
        None => {
            let request = Request { pass, span: source.span(0..request.len()), source, args: vec![] };
            Invocation { text: pass.name.into(), forms: pass.forms, work: (pass.configure)(&request).unwrap() }
        }
    };
    let options = Options { remarks: true, verify: true, ..Options::default() };
    let outcome = runner::run(&MemoryHost::default(), &step, &mut program, &mut Default::default(), options, false)?;
    Ok((program.to_string(), outcome.remarks))
}

/// An explanation shows a program, then "becomes" or "with `REQUEST` becomes", then the result.
#[test]
fn the_example_of_each_pass_is_true() {
    // What a command does is up to the command. `tests/commands/exec.rs` runs some.
    for pass in PASSES.iter().chain([&GUIDE]).filter(|pass| !pass.name.starts_with("exec")) {
        let explanation = pass.explanation();
        let parts: Vec<&str> = explanation.split("```").collect();
        let code = |part: usize| parts[part].strip_prefix("hir\n").unwrap();
        if !parts[2].contains("becomes") {
            let refusal = apply(pass, pass.name, code(1)).err().and_then(|error| error.code);
            assert_eq!(refusal, Some(Code::NotSsa), "{} should refuse its example", pass.name);
            continue;
        }
        let request = parts[2].split('`').nth(1).unwrap_or(pass.name);
        let (result, remarks) = apply(pass, request, code(1)).unwrap();
        assert_eq!(result, code(3), "{}", pass.name);
        assert!(remarks.iter().any(|remark| remark.kind == RemarkKind::Done), "{} did not say what it did", pass.name);
    }
}

#[test]
fn the_guide_quotes_the_whole_of_its_pass_and_its_row() {
    let guide = include_str!("../../../docs/architecture.md");
    let mut blocks: Vec<&str> = guide.split("```").filter_map(|part| part.strip_prefix("rust\n")).collect();
    let row = blocks.pop().unwrap().trim_end();
    assert!(include_str!("mod.rs").contains(&format!("const GUIDE: Pass = {row};")));
    assert_eq!(blocks.join("\n"), include_str!("redundant_assert.rs").split_once("\n\n").unwrap().1);
}

#[test]
fn the_pass_of_the_guide_keeps_an_assert_that_may_fail() {
    for between in ["v = v - 1", "a[i] = 0"] {
        let check = "assert(v + a[0] > 0, \"positive\")";
        let code =
            format!("func f(a: out int32[4], i: int32) {{\n  var v = i\n  {check}\n  {between}\n  {check}\n}}\n");
        assert_eq!(apply(&GUIDE, GUIDE.name, &code).unwrap().0, code);
    }
    let code =
        "func f(i: int32) {\n  if (i < 9) {\n    assert(i > 0, \"first\")\n  }\n  assert(i > 0, \"second\")\n}\n";
    assert_eq!(apply(&GUIDE, GUIDE.name, code).unwrap().0, code);
}

#[test]
fn the_manual_has_each_explanation() {
    const MARK: &str = "<!-- The rest is copied from the passes' sources by `UPDATE=1 cargo test`. -->\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/passes.md");
    let manual = std::fs::read_to_string(path).unwrap();
    let sections: String = PASSES.iter().map(|pass| format!("\n## {}\n\n{}", pass.name, pass.explanation())).collect();
    let wanted = format!("{}{MARK}{sections}", manual.split(MARK).next().unwrap());
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(path, wanted).unwrap();
    } else {
        assert!(manual == wanted, "docs/passes.md is out of date: run `UPDATE=1 cargo test`");
    }
}

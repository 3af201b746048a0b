//! Halide dumps compute what Halide computed, or are refused. `tests/halide/make.py` made the cases.

use crate::common::{self, Scratch, assert_mentions};

fn dump(case: &str) -> String {
    std::fs::read_to_string(common::root().join("tests/halide").join(case).join("pipeline.stmt")).unwrap()
}

/// Runs `text` on the inputs of a case, and compares the elements of each output with Halide's.
#[track_caller]
fn agrees(case: &str, file: &str, text: &str, flags: &[&str]) {
    let (folder, scratch) = (common::root().join("tests/halide").join(case), Scratch::new());
    let case: serde_json::Value = serde_json::from_slice(&std::fs::read(folder.join("case.json")).unwrap()).unwrap();
    let each = |key: &str| case[key].as_object().unwrap().iter();
    let mut words = vec!["run".to_string(), scratch.write(file, text).into()];
    words.extend(each("args").map(|(name, value)| format!("--arg={name}={}", value.as_str().unwrap())));
    words.extend(each("inputs").map(|(name, _)| format!("--in={name}={}/{name}.npy", folder.display())));
    for (name, output) in each("outputs") {
        let extents = output["extents"].to_string().trim_matches(['[', ']']).replace(',', "x");
        words.extend([format!("--out={name}={name}.npy"), format!("--size={name}={extents}")]);
    }
    scratch.expect(0, &words.iter().map(String::as_str).chain(flags.iter().copied()).collect::<Vec<_>>());
    let elements = |bytes: Vec<u8>| bytes[10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]]))..].to_vec();
    for name in each("outputs").map(|(name, _)| format!("{name}.npy")) {
        assert!(
            elements(scratch.read(&name)) == elements(std::fs::read(folder.join(&name)).unwrap()),
            "{name} differs"
        );
    }
}

fn import(text: &str, code: i32, flags: &[&str]) -> common::Done {
    let scratch = Scratch::new();
    scratch.expect(code, &[&["import", scratch.write("p.stmt", text)], flags].concat())
}

#[test]
fn each_dump_agrees_with_halide_as_it_is_and_imported_and_optimised() {
    for case in ["blur", "masks", "stack_stages", "no_asserts", "strided_tuple"] {
        for path in common::files(&format!("tests/halide/{case}"), "stmt") {
            let text = std::fs::read_to_string(path).unwrap();
            agrees(case, "p.stmt", &text, &[]);
            agrees(case, "P.STMT", &format!("\u{feff}{}", text.replace('\n', "\r\n")), &[]);
            let types: &[&str] = if case == "no_asserts" { &["--type", "input=int16"] } else { &[] };
            agrees(case, "p.hir", &import(&text, 0, types).stdout, &["--opt"]);
        }
    }
}

#[test]
fn the_boilerplate_is_gone_and_the_checks_that_matter_stay() {
    let text = import(&dump("blur"), 0, &[]).stdout;
    assert_mentions(&text, &["input: uint8[input.extent.0, input.extent.1]", "blur_y: out uint8[", "parallel ("]);
    assert!(!["halide_", "closure", ".stride.", ".min."].iter().any(|word| text.contains(word)), "{text}");
    let words = ["run", "examples/blur.stmt", "--in", "input=random:16x16", "--size", "blur_y=16x14"];
    let errors = Scratch::with_examples().expect(1, &words).stderr;
    assert_mentions(&errors, &["Input buffer input is too small in dimension 0", "blur.stmt:"]);
}

/// Loops that give their last value, as they do after Halide 21.
fn with_last_values(text: &str) -> String {
    let is_loop = |line: &str| ["for (", "parallel ("].iter().any(|start| line.trim_start().starts_with(start));
    let line = |line: &str| if is_loop(line) { line.replace(") {", " + -1) {") } else { line.into() };
    text.lines().map(|each| line(each) + "\n").collect()
}

#[test]
fn loops_that_give_their_last_value_are_known_by_the_literals_or_by_the_bounds() {
    let suffixed = dump("blur").replace("(uint64)0", "0_u64").replace("(uint16)3", "3_u16");
    agrees("blur", "p.stmt", &with_last_values(&suffixed.replace("(uint32)67585", "2049_u32")), &[]);
    for case in ["blur", "masks", "stack_stages", "no_asserts", "strided_tuple"] {
        for path in common::files(&format!("tests/halide/{case}"), "stmt") {
            agrees(case, "p.stmt", &with_last_values(&std::fs::read_to_string(path).unwrap()), &[]);
        }
    }
}

#[test]
fn a_guess_stays_with_the_program_until_its_comment_is_deleted() {
    let rounded = dump("no_asserts").replace("0.250000f", "0.000017f");
    let (scratch, imported) = (Scratch::new(), import(&rounded, 0, &["--type", "input=int16"]));
    assert_mentions(&imported.stderr, &["warning: `0.000017f` has lost too many digits"]);
    scratch.expect(0, &["opt", scratch.write("p.hir", &imported.stdout), "--emit", "json", "-o", "p.json"]);
    assert_mentions(&scratch.expect(1, &["run", "p.json"]).stderr, &["does not run on a guess", "--constants"]);
    assert_eq!(import(&dump("no_asserts"), 0, &["--type", "input=int16"]).stderr, "");
}

/// A case of `tests/halide/forms.toml`.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Form {
    name: String,
    dump: String,
    /// The text of `p.cpp`.
    #[serde(default)]
    c: String,
    #[serde(default)]
    flags: String,
    /// The elements of `f`. If there are none, the run must be refused.
    gives: Option<String>,
    #[serde(default)]
    says: Vec<String>,
}

#[test]
fn each_form_gives_its_numbers_or_is_refused_for_its_reason() {
    let text = std::fs::read_to_string(common::root().join("tests/halide/forms.toml")).unwrap();
    let mut file: std::collections::HashMap<String, Vec<Form>> = toml::from_str(&text).unwrap();
    for form in file.remove("form").unwrap() {
        println!("{}", form.name);
        let scratch = Scratch::new();
        scratch.write("p.cpp", &form.c);
        let mut words = vec!["run", scratch.write("p.stmt", &form.dump), "--out", "f=f.csv"];
        words.extend(form.flags.split_whitespace());
        let done = scratch.expect(form.gives.is_none().into(), &words);
        assert_mentions(&done.stderr, &form.says.iter().map(String::as_str).collect::<Vec<_>>());
        if let Some(expected) = form.gives {
            let written = String::from_utf8(scratch.read("f.csv")).unwrap().replace(',', " ");
            assert_eq!(Vec::from_iter(written.split_whitespace()), Vec::from_iter(expected.split_whitespace()));
        }
    }
}

#[test]
fn what_cannot_run_is_refused_at_its_line() {
    for (line, feature) in [
        ("fork {\n} {\n}", "async"),
        ("let r = halide_memoization_cache_lookup(0)", "memoize"),
        ("let h = float16(1)", "float16"),
        ("let h = 2.500000h", "float16"),
        ("let r = halide_cuda_run(0)", "conceptual_stmt"),
        ("let r = my_stage(1)", "extern function or stage `my_stage`"),
        ("buffer lut = {...}", "embedded buffer"),
        ("f(0) = {1, 2}", "--stage destructuring"),
        ("...", "left out"),
    ] {
        assert_mentions(&import(&format!("let a = 1\n{line}\n"), 1, &[]).stderr, &[feature, "p.stmt:2:"]);
    }
}

#[test]
fn a_damaged_dump_gets_an_error() {
    let text = dump("blur");
    for end in (text.len() / 8..text.len() - 8).step_by(499) {
        assert_mentions(&import(&text[..end], 1, &[]).stderr, &["error["]);
    }
    let scratch = Scratch::new();
    scratch.expect(1, &["fmt", "--write", scratch.write("p.stmt", &text)]);
    assert_eq!(scratch.read("p.stmt"), text.as_bytes());
}

#[test]
fn a_message_does_not_name_a_buffer() {
    let text = dump("stack_stages").replace("bad_type(\"Input buffer signal", "bad_type(\"Input buffer 1 [signal");
    agrees("stack_stages", "p.stmt", &text, &[]);
}

#[test]
fn a_signature_that_could_not_be_read_back_is_mended_or_refused() {
    for name in ["−", "print", "assert", "attr", "min"] {
        let renamed = import(&dump("blur").replace("func blur (", &format!("func {name} (")), 0, &[]).stdout;
        agrees("blur", "p.hir", &renamed, &[]);
    }
    let clash = dump("strided_tuple").replace("tuple (samples, ", "tuple (parts.0.extent.0, ");
    assert_mentions(&import(&clash, 1, &[]).stderr, &["`parts.0.extent.0`"]);
}

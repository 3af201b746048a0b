//! The JSON form, and passes that run in other processes.

use crate::common::{Scratch, assert_mentions, files, has_program, root};

const PROGRAM: &str = "func main(n: int32 = 3) {\n  allocate a[int32 * 2]\n  print(a[n] + 1) // past the end\n}\n";

/// Version 1 as it was first written. It must always open.
const STORED: &str = include_str!("../json/version1.json");
const BLOCKS: &str = include_str!("../json/blocks.hir");

#[test]
fn a_stored_file_opens_and_is_written_the_same() {
    let scratch = Scratch::new();
    assert_eq!(scratch.with_input(&["fmt", "-"], STORED).stdout, include_str!("../json/version1.hir"));
    let file = scratch.write("p.json", STORED);
    assert_eq!(scratch.expect(0, &["opt", file, "-p", ",", "--emit", "json"]).stdout, STORED);
}

#[test]
fn examples_and_dumps_round_trip() {
    let scratch = Scratch::new();
    for path in [files("examples", "hir"), files("examples", "stmt"), files("tests/halide/masks", "stmt")].concat() {
        let path = path.to_str().unwrap();
        scratch.expect(0, &["opt", path, "-p", ",", "--emit", "json", "-o", "p.json"]);
        assert_eq!(scratch.expect(0, &["fmt", "p.json"]).stdout, scratch.expect(0, &["fmt", path]).stdout);
    }
}

#[test]
fn errors_in_json_have_a_place_and_a_path() {
    let scratch = Scratch::new();
    let print = |arg: &str| format!(r#"{{"kind": "print", "args": [{arg}]}}"#);
    for (statement, words) in [
        (r#"{"kind": "lett"}"#.into(), ["not a kind of statement", "body[0].kind"]),
        (r#"{"kind": "return", "valeu": 1}"#.into(), ["not a field", "body[0].valeu"]),
        (r#"{"kind": "break", "kind": "break"}"#.into(), ["given twice", "body[0].kind"]),
        (r#"{"kind": "free"}"#.into(), ["needs the field \"buffer\"", "body[0]"]),
        (r#"{"kind": "comment", "text": "// a\nprint(1)"}"#.into(), ["not one comment", "body[0].text"]),
        (r#"{"kind" é}"#.into(), ["not JSON", "`:`"]),
        (print("1"), ["expected an object", "args[0]"]),
        (print(r#"{"kind": "name", "name": "x"}"#), ["E0101", "$.functions[0].body[0].args[0]"]),
        (print(r#"{"kind": "name", "name": "1 + 1"}"#), ["not a valid name", "args[0].name"]),
        (print(r#"{"kind": "name", "name": "n", "type": "uint8"}"#), ["says uint8", "args[0]"]),
        (print(r#"{"kind": "const", "value": 256, "type": "uint8"}"#), ["does not fit", "args[0]"]),
        (print(r#"{"kind": "const", "value": "1, 2"}"#), ["not a number", "args[0].value"]),
        (print(r#"{"kind": "call", "function": "abs", "args": []}"#), ["not a function", "args[0].function"]),
        ("[".repeat(600_000), ["E0006", "limit"]),
    ] {
        let head = r#"{"format": "irlang", "version": 1, "functions": [{"name": "main", "_mine": 1,"#;
        let text =
            format!("{head} \"params\": [{{\"name\": \"n\", \"type\": \"int32\"}}], \"body\": [\n{statement}]}}]}}");
        let done = scratch.expect(1, &["check", scratch.write("p.json", text)]);
        assert_mentions(&done.stderr, &["p.json:2:", words[0], words[1]]);
    }
    let later = STORED.replacen("\"version\": 1", "\"version\": 2", 1);
    assert_mentions(&scratch.with_input(&["check", "-"], &later).stderr, &["version 2"]);
}

#[test]
fn a_stored_file_in_block_form_opens_and_is_written_the_same() {
    let (scratch, stored) = (Scratch::new(), include_str!("../json/blocks.json"));
    assert_eq!(scratch.with_input(&["fmt", "-"], stored).stdout, BLOCKS);
    let file = scratch.write("p.hir", BLOCKS);
    assert_eq!(scratch.expect(0, &["opt", file, "-p", ",", "--emit", "json"]).stdout, stored);
}

#[test]
fn errors_in_blocks_have_a_place_and_a_path() {
    let scratch = Scratch::new();
    let block = |label: &str, body: &str| format!(r#"{{"label": "{label}", "body": [{body}]}}"#);
    let goto = |label: &str| format!(r#"{{"kind": "goto", "target": "{label}"}}"#);
    let (end, print) = (r#"{"kind": "return"}"#, r#"{"kind": "print", "args": [{"kind": "name", "name": "x"}]}"#);
    let phi = |incoming: &str| {
        let phi = format!(r#"{{"kind": "phi", "name": "x", "type": "int32", "incoming": [{incoming}]}}"#);
        format!("{}, {}", block("a", &goto("b")), block("b", &format!("{phi}, {end}")))
    };
    let assign = r#"{"kind": "assign", "name": "x", "value": {"kind": "const", "value": 1}}"#;
    for (blocks, words) in [
        (String::new(), ["at least one block", "$.functions[0].blocks"]),
        (block("a", ""), ["must end in", "blocks[0]"]),
        (block("a", &format!("{end}, {end}")), ["follows its block's ending", "blocks[0].body[1]"]),
        (block("", end), ["not a valid label", "blocks[0].label"]),
        (block("1", end), ["not a valid label", "blocks[0].label"]),
        (block("a: b", end), ["not a valid label", "blocks[0].label"]),
        (block("a", &goto(r"a\nprint(1)")), ["not a valid label", "blocks[0].body[0].target"]),
        (block("done", &goto("dome")), ["`done`", "blocks[0].body[0].target"]),
        (format!("{0}, {0}", block("a", end)), ["twice", "blocks[1].label"]),
        (block("a", &format!(r#"{{"kind": "break"}}, {end}"#)), ["do not mix", "blocks[0].body[0]"]),
        (block("a", &format!("{print}, {assign}, {end}")), ["before it is assigned", "blocks[0].body[0].args[0]"]),
        (phi(""), ["at least one", "blocks[1].body[0]"]),
        (phi(r#"{"label": "a"}"#), ["needs the field \"value\"", "incoming[0]"]),
        (phi(r#"{"label": "b", "value": {"kind": "const", "value": 1}}"#), ["predecessor", "incoming[0].label"]),
        (block("a", end) + r#"], "body": ["#, ["not both", "$.functions[0].body"]),
    ] {
        let head = r#"{"format": "irlang", "version": 1, "functions": [{"name": "main","#;
        let done =
            scratch.expect(1, &["check", scratch.write("p.json", format!("{head}\n\"blocks\": [{blocks}]}}]}}"))]);
        assert_mentions(&done.stderr, &["p.json:2:", words[0], words[1]]);
    }
}

#[test]
#[cfg(unix)]
fn a_pass_may_keep_or_change_the_form() {
    let scratch = Scratch::new();
    let file = scratch.write("p.hir", BLOCKS);
    for pass in ["exec(cat)", "exec-text(cat)"] {
        assert_eq!(scratch.expect(0, &["opt", file, "-p", pass]).stdout, BLOCKS);
        assert_mentions(&scratch.expect(1, &["run", file, "-p", pass]).stderr, &["out of bounds", "p.hir:18:9"]);
    }
    let (structured, blocks) = ("func main() {\n  print(1)\n}\n", "func main() {\nentry:\n  print(2)\n  return\n}\n");
    for (before, after) in [(structured, blocks), (blocks, structured)] {
        let (file, reply) = (scratch.write("before.hir", before), scratch.write("reply.hir", after));
        scratch.write("reply.json", scratch.expect(0, &["opt", reply, "-p", ",", "--emit", "json"]).stdout);
        for pass in ["exec(cat reply.json)", "exec-text(cat reply.hir)"] {
            assert_eq!(scratch.expect(0, &["opt", file, "-p", pass]).stdout, after);
        }
    }
}

#[test]
#[cfg(unix)]
fn faults_keep_their_place_or_have_none() {
    let scratch = Scratch::new();
    let file = scratch.write("p.hir", PROGRAM);
    for pass in ["exec(cat)", "exec-text(cat)"] {
        assert_mentions(&scratch.expect(1, &["run", file, "-p", pass]).stderr, &["out of bounds", "p.hir:3:9"]);
    }
    for pass in ["exec-text(sed 's/print(/print(0, /'),cse", r#"exec(sed 's/"at": /&999/g')"#] {
        let error = scratch.expect(1, &["run", file, "-p", pass]).stderr;
        assert!(error.contains("out of bounds") && !error.contains("╭"), "{error}");
    }
}

#[test]
#[cfg(unix)]
fn a_bad_command_is_explained() {
    let scratch = Scratch::new();
    let file = scratch.write("p.hir", PROGRAM);
    for (pass, words) in [
        ("exec()", ["E0401", "exec(CMD)"]),
        ("exec(echo 'a)", ["E0401", "quote"]),
        ("exec(./missing)", ["E0404", "cannot run"]),
        ("exec(sh -c 'echo oo\"\"ps >&2; exit 3')", ["exit status 3", "oops"]),
        ("exec(yes)", ["E0405", "128 MiB"]),
        ("exec(true)", ["E0406", "wrote nothing"]),
        ("exec(echo hello)", ["E0406", "line 1, column 1"]),
        ("exec(sh -c 'cat; echo done')", ["E0406", "log to standard error"]),
        (r#"exec(sed 's/"buffer": "a"/"buffer": "n"/')"#, ["p.hir:3:", "before the pass"]),
        (r#"exec(sed 's/"buffer": "a"/"buffer": "b"/')"#, ["E0406", "$.functions[0].body[1].args[0].args[0]"]),
        ("exec-text(sed s/print/prnt/)", ["E0406", "line 3"]),
        ("exec-text(sed s/main/other/)", ["E0406", "dropped"]),
        ("exec-text(sed 's/= 3/= 4/')", ["E0406", "signature of `main`"]),
    ] {
        assert_mentions(&scratch.expect(1, &["opt", file, "-p", pass]).stderr, &words);
    }
}

#[test]
#[cfg(unix)]
fn standard_error_is_a_remark_and_input_may_go_unread() {
    let scratch = Scratch::new();
    let file = scratch.write("p.hir", "print(1)\n".repeat(20_000));
    let done =
        scratch.expect(0, &["opt", file, "--why", "-p", r#"exec-text(sh -c 'echo "print(2)"; expr 6000 + 1 >&2')"#]);
    assert_eq!(done.stdout, "print(2)\n");
    assert_mentions(&done.stderr, &["6001"]);
}

/// Each process holds a named pipe open, so reading it ends only when they all have.
#[test]
#[cfg(unix)]
fn no_process_outlives_an_interruption() {
    use std::io::Read;
    use std::process::{Command, Stdio};

    let pass = "exec(sh -c 'exec 3>alive; sleep 600 & kill -INT $PPID; wait')";
    for args in [&["opt", "p.hir", "-p", pass][..], &["repl", "p.hir"]] {
        let scratch = Scratch::new();
        scratch.write("p.hir", PROGRAM);
        assert!(Command::new("mkfifo").arg(scratch.path("alive")).status().unwrap().success());
        let script = std::fs::File::open(scratch.path(scratch.write("script", format!(":{pass}\n")))).unwrap();
        let mut irlang =
            scratch.command(args).stdin(script).stderr(Stdio::null()).stdout(Stdio::null()).spawn().unwrap();
        std::fs::File::open(scratch.path("alive")).unwrap().read_to_end(&mut Vec::new()).unwrap();
        assert!(!irlang.wait().unwrap().success());
    }
}

#[test]
fn each_example_pass_does_what_it_says() {
    if !has_program("python3") {
        return;
    }
    let scratch = Scratch::with_examples();
    for (name, before, after) in [
        ("starter", "print(n + 1)", "print(n + 1)"),
        ("fold", "print(n*1 + (2147483647 + 1), 0 - n)", "print(n + -2147483648, 0 - n)"),
        ("dead_lets", "let x = n*n; let y = x + 1; print(n)", "{\n  print(n)\n}"),
        ("bad_licm", "for (i, 0, n) { print(a[n]) }", "let hoisted0 = a[n]\n  for"),
        ("bad_loads", "let x = a[0]; a[0] = n; print(a[0])", "print(x)"),
        ("bad_inline", "let y = n + 1; let n = 5; print(y)", "let n = 5\n  print(n + 1)"),
    ] {
        let file = scratch.write("p.hir", format!("func main(n: int32, a: int32[w]) {{ {before} }}"));
        let pass = format!("exec(python3 examples/passes/{name}.py)");
        assert_mentions(&scratch.expect(0, &["opt", file, "-p", &pass]).stdout, &[after]);
    }
    let path = root().join("tests/json/version1.hir");
    let done = scratch.expect(0, &["opt", path.to_str().unwrap(), "-p", "exec(python3 examples/passes/starter.py)"]);
    assert_eq!(done.stdout, include_str!("../json/version1.hir"));
}

//! The Python library, and passes that use it and so serve many programs from one process.

use std::collections::BTreeSet;

use crate::common::{Done, Scratch, assert_mentions, has_program, is_thorough, python, root};

const PROGRAM: &str = "func main(x: int32) {\n  print(x*1) // café\n}\n";

/// A pass whose file has `top`, and which does `body` for each function.
fn write_pass(scratch: &Scratch, top: &str, body: &str) -> &'static str {
    let head = "import os, sys, time\nimport irlang as ir";
    scratch.write("p.py", format!("{head}\n{top}\n@ir.function_pass\ndef p(function):\n    {body}\np.main()\n"));
    scratch.write("p.hir", PROGRAM);
    "exec(python3 p.py)"
}

/// Runs `irlang test` on one thread, so that the programs come in order.
fn test_in_order(scratch: &Scratch, args: &[&str]) -> Done {
    Done::of(scratch.command(&[&["test"], args].concat()).env("RAYON_NUM_THREADS", "1"))
}

/// A folder with a small program for each name, whose one function has that name.
fn write_programs(scratch: &Scratch, names: &[&str]) {
    std::fs::create_dir(scratch.path("programs")).unwrap();
    for name in names {
        scratch.write(&format!("programs/{name}.hir"), format!("func {name}(x: int32) {{ print(x) }}"));
    }
}

#[test]
fn the_librarys_own_tests_pass() {
    if !has_program("python3") {
        return;
    }
    let done = Done::of(python().args(["-m", "unittest", "discover", "-v"]).current_dir(root().join("python/tests")));
    assert_eq!(done.code, 0, "{}", done.stderr);
    if done.stderr.contains("skipped") {
        crate::common::say_skipped("NumPy");
    }
}

#[test]
fn generated_programs_survive_the_printer_and_substitution() {
    if !has_program("python3") {
        return;
    }
    let scratch = Scratch::new();
    scratch.write("round_trip.py", include_str!("../../python/tests/round_trip.py"));
    let count = if is_thorough() { "100" } else { "8" };
    let done = scratch.irlang(&["test", "-p", "exec(python3 round_trip.py)", "--form", "both", "--random", count]);
    assert_mentions(&done.stdout, &[format!("{count} programs: {count} ok")]);
}

#[test]
fn one_process_serves_all_but_the_first_and_keeps_no_state() {
    if !has_program("python3") {
        return;
    }
    let scratch = Scratch::new();
    // A folder without `__init__.py` is a package too.
    std::fs::create_dir(scratch.path("utils")).unwrap();
    scratch.write("utils/helper.py", "seen = []\n");
    let body = "seen.append(1); helper.seen.append(1); assert seen == helper.seen == [1]\n    \
                with open('pids', 'a') as log: print(os.getpid(), file=log)";
    let pass = write_pass(&scratch, "from utils import helper\nseen = []\nassert sys.argv.pop() == 'p.py'", body);
    write_programs(&scratch, &["a", "b", "c", "d", "e"]);
    assert_mentions(&test_in_order(&scratch, &["-p", pass, "programs"]).stdout, &["5 programs: 5 ok"]);
    let pids = String::from_utf8(scratch.read("pids")).unwrap();
    assert_eq!((pids.lines().count(), BTreeSet::from_iter(pids.lines()).len()), (5, 2));
}

#[test]
fn a_failure_on_one_program_costs_the_others_nothing() {
    if !has_program("python3") {
        return;
    }
    let scratch = Scratch::new();
    let body = "{'b': lambda: 1/0, 'd': lambda: os._exit(7), 'f': lambda: time.sleep(600), 'h': input, 'j': sys.exit}\
                .get(function.name, int)()";
    let pass = write_pass(&scratch, "", body);
    write_programs(&scratch, &["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k"]);
    let done = test_in_order(&scratch, &["-p", pass, "programs", "--timeout", "3", "--shrink", "0", "--json"]);
    let results: serde_json::Value = serde_json::from_str(&done.stdout).unwrap();
    let verdicts = Vec::from_iter(results["programs"].as_array().unwrap().iter().map(|row| &row["verdict"]));
    let wanted = ["ok", "crashed", "ok", "crashed", "ok", "timed out", "ok", "crashed", "ok", "crashed", "ok"];
    assert_eq!(verdicts, wanted);
}

#[test]
#[cfg(unix)]
fn a_wrapper_that_cannot_serve_is_run_once_for_each_program() {
    if !has_program("python3") {
        return;
    }
    let scratch = Scratch::new();
    write_pass(&scratch, "", "pass");
    write_programs(&scratch, &["a", "b", "c"]);
    for wrapper in ["cat >in.json; python3 p.py <in.json", "python3 p.py | python3 p.py"] {
        let done = test_in_order(&scratch, &["-p", &format!("exec(sh -c '{wrapper}')"), "programs", "--timeout", "3"]);
        assert_mentions(&done.stdout, &["3 programs: 3 ok"]);
    }
}

#[test]
fn prints_and_remarks_reach_why() {
    if !has_program("python3") {
        return;
    }
    let scratch = Scratch::new();
    let body = "print('during'); os.write(1, b'raw\\n'); ir.remark('saw it é', function.body[0].args[0]); \
                ir.left_alone('no place')";
    let pass = write_pass(&scratch, "print('early', end='', flush=True)", body);
    let done = scratch.expect(0, &["opt", "p.hir", "-p", pass, "--why"]);
    assert_eq!(done.stdout, PROGRAM);
    assert_mentions(&done.stderr, &["early", "during", "raw", "saw it é", "p.hir:2:9", "left alone: no place"]);
    assert_mentions(&scratch.screen(&["repl", "p.hir"], &format!(":{pass}\n:why\n")), &["saw it é"]);
}

#[test]
fn an_exception_shows_the_students_line_and_none_of_the_librarys() {
    if !has_program("python3") {
        return;
    }
    let scratch = Scratch::new();
    for (body, words) in [
        ("ir.rewrite(function, lambda node: node.nope)", ["line 6", "node.nope", "AttributeError"]),
        ("ir.rewrite(function, lambda node: 3)", ["line 6", "TypeError", "3 cannot take its place"]),
        ("ir.Binary('+', ir.Name('x'), 1)", ["line 6", "the `right` of Binary", "Const(1)"]),
        ("ir.Let(ir.Name('x'), ir.Const(1))", ["line 6", "the `name` of Let", "a string"]),
        ("function.body = filter(None, function.body)", ["TypeError", "filter", "only nodes and lists"]),
        ("return function.body", ["E0404", "TypeError", "must return a Function or None"]),
    ] {
        let error = scratch.expect(1, &["opt", "p.hir", "-p", write_pass(&scratch, "", body)]).stderr;
        assert_mentions(&error, &words);
        assert!(!error.contains("walkers.py") && !error.contains("serving.py"), "{error}");
    }
    assert_mentions(&scratch.expect(1, &["opt", "p.hir", "-p", "exec-text(python3 p.py)"]).stderr, &["with `exec`"]);
}

#[test]
fn a_pass_may_be_named_like_a_module_of_pythons() {
    if has_program("python3") {
        let scratch = Scratch::new();
        write_pass(&scratch, "", "pass");
        std::fs::rename(scratch.path("p.py"), scratch.path("copy.py")).unwrap();
        assert_eq!(scratch.expect(0, &["opt", "p.hir", "-p", "exec(python3 copy.py)"]).stdout, PROGRAM);
        for slip in ["copy.py", "exec(copy.py)"] {
            assert_mentions(&scratch.expect(1, &["opt", "p.hir", "-p", slip]).stderr, &["python3 copy.py"]);
        }
    }
}

#[test]
fn a_pass_without_the_library_survives_a_code_page_and_crlf() {
    if !has_program("python3") {
        return;
    }
    let scratch = Scratch::new();
    scratch.write("p.hir", PROGRAM);
    let windows = "import io, json, sys\nprogram = json.load(io.TextIOWrapper(sys.stdin.buffer, 'cp1252'))\n\
                   sys.stdout.buffer.write(json.dumps(program, indent=1).replace('\\n', '\\r\\n').encode('utf-8-sig'))";
    scratch.write("as_json.py", windows);
    scratch
        .write("as_text.py", "import sys\nsys.stdout.reconfigure(newline='\\r\\n')\nprint(sys.stdin.read(), end='')");
    for pass in ["exec(python3 as_json.py)", "exec-text(python3 as_text.py)"] {
        let done = Done::of(scratch.command(&["opt", "p.hir", "-p", pass]).env("PYTHONIOENCODING", "ascii"));
        assert_eq!(done.stdout, PROGRAM, "{}", done.stderr);
    }
}

#[test]
fn the_dead_code_pass_is_short_and_right() {
    assert!(include_str!("../../examples/passes/dead_lets.py").lines().count() <= 30);
    if has_program("python3") {
        let count = if is_thorough() { "100" } else { "8" };
        let pass = "exec(python3 examples/passes/dead_lets.py)";
        Scratch::with_examples()
            .expect(0, &["test", "-p", pass, "examples/grading", "--form", "both", "--random", count]);
    }
}

#[test]
fn every_example_is_built_in_and_a_changed_one_is_kept() {
    let scratch = Scratch::with_examples();
    for (folder, extensions) in [("", "hir stmt repl rules ipynb png"), ("passes", "py"), ("grading", "hir")] {
        for extension in extensions.split(' ') {
            for path in crate::common::files(&format!("examples/{folder}"), extension) {
                let copy = scratch.path("examples").join(folder).join(path.file_name().unwrap());
                assert!(std::fs::read(copy).ok() == std::fs::read(&path).ok(), "touch build.rs for {}", path.display());
            }
        }
    }
    scratch.write("examples/blur.hir", "// mine\n");
    std::fs::remove_file(scratch.path("examples/sort.hir")).unwrap();
    assert_mentions(&scratch.expect(0, &["examples", "."]).stdout, &["wrote 1 file", "kept your own blur.hir"]);
    assert_eq!(scratch.read("examples/blur.hir"), b"// mine\n");
}

//! The REPL, as a script and on a pseudo-terminal.

mod common;

use common::{Scratch, assert_mentions};

fn script(text: &str) -> common::Done {
    Scratch::with_examples().with_input(&[], text)
}

#[test]
fn statements_show_only_their_own_output() {
    let done = script(
        "var n = 1\nprint(n)\nif (n > 5) {\n  print(\"big\")\n}\nelse {\n  n = n +\n    1\n}\nn*10\n:type n > 0\n",
    );
    assert_eq!((done.code, done.stdout.as_str()), (0, "1\n20: int32\nbool\n"));
}

#[test]
fn an_input_ends_at_its_last_brace_whatever_is_nested_in_it() {
    for inner in ["for (i, 0, 2) { }", "while (false) { }", "if (true) { } else { }", "predicate (true) a[0] = 1"] {
        let done = script(&format!("func f(a: int32[1]) {{\n  {inner}\n}}\n6*7\n"));
        assert_eq!(done.stdout, "defined f\n42: int32\n", "{done:?}");
    }
}

#[test]
fn an_input_with_a_wrong_bracket_is_not_waited_on() {
    assert_mentions(&script("print(a[0 > 1)\n").stderr, &["this `[` is never closed"]);
    for mistake in ["print(a[0 > 1)", "print(a[min(0, 1])", "if (true) {\nprint(1\n}", "{\nprint(1))\nprint(7)\n}"] {
        let done = script(&format!("allocate a[int32]\n{mistake}\nprint(42)\n"));
        assert_eq!((done.stdout.as_str(), done.stderr.matches("error").count()), ("42\n", 1), "{mistake}");
    }
}

#[test]
fn a_failed_input_leaves_no_trace() {
    let done =
        script("allocate a[int32 * 2]\na[5] = 1\nlet x = nope\n:frob\n:cse(x)\n:load gone.hir\n:show\n:history\n");
    assert_eq!(done.code, 1);
    assert_eq!(done.stdout, "allocate a[int32 * 2]\n  [0] empty\n* [1] allocate a[int32 * 2]\n");
    assert_eq!(done.stderr.matches("error[").count(), 5);
}

#[test]
fn a_function_is_replaced_unless_its_callers_would_break() {
    let done = script(
        "func f() -> int32 { return 1 }\nlet a = f()\nfunc f() -> int32 { return 22 }\na\nfunc f(n: int32) { }\nf()\n",
    );
    assert_eq!(done.stdout, "defined f\nreplaced f\n22: int32\n22: int32\n");
    assert_mentions(&done.stderr, &["does not fit a call"]);
}

#[test]
fn what_a_call_stores_is_kept() {
    let done = script(
        "func next(c: ref<int32>) -> int32 { c[0] = c[0] + 1; return c[0] }\nallocate c[int32]\nnext(c)\nnext(c)\nc[0]\n",
    );
    assert_eq!(done.stdout, "defined next\n1: int32\n2: int32\n2: int32\n");
}

#[test]
fn versions_can_be_undone_compared_and_saved() {
    let scratch = Scratch::new();
    let done = scratch.with_input(
        &[],
        "x*y + x*y\n:cse\n:undo\n:save a.hir\n:redo\n:save b.hir\n:diff 2 1\n:arg x=3 y=4\n:run\n:stats\n",
    );
    assert_eq!(done.code, 0, "{}", done.stderr);
    assert_mentions(&done.stdout, &["ops 3 -> 2 (-33%)", "1 done (:why)", "-   let t0 = x*y", "\n24\n"]);
    assert!(!scratch.read("a.hir").windows(2).any(|pair| pair == b"t0"));
    assert_eq!(
        scratch.read("b.hir"),
        b"func main(x: int32, y: int32) -> int32 {\n  let t0 = x*y\n  return t0 + t0\n}\n"
    );
}

#[test]
fn a_missing_input_names_the_command_that_gives_it() {
    let done = script(":load examples/blur.hir\n:run\n:in inptu=random:4x4x3\n:lcim\n");
    assert_mentions(&done.stderr, &["`:in input=FILE`", "did you mean `input`", "did you mean `:licm`"]);
}

#[cfg(unix)]
mod terminal {
    use rexpect::session::{PtySession, spawn_command};

    use super::*;

    fn start(scratch: &Scratch) -> PtySession {
        let mut command = scratch.command(&[]);
        command.env("TERM", "xterm").env("NO_COLOR", "1").env("EDITOR", "cp edited.hir");
        let mut session = spawn_command(command, Some(30_000)).unwrap();
        session.exp_string("[0]> ").unwrap();
        session
    }

    /// Types the keys, and waits for the reply and then for the next prompt.
    fn converse(session: &mut PtySession, keys: &str, reply: &str) {
        session.send(keys).unwrap();
        session.flush().unwrap();
        session.exp_string(reply).unwrap();
        session.exp_string("]> ").unwrap();
    }

    #[test]
    fn completion_multiple_lines_and_editing() {
        let scratch = Scratch::with_examples();
        scratch.write("edited.hir", "print(40 + 2)\n");
        let mut session = start(&scratch);
        converse(&mut session, ":loa\t examples/blur.h\t\r", "func blur(");
        converse(&mut session, ":lic\t\r", "(:why)");
        converse(&mut session, ":type chan\t\r", "int32");
        converse(&mut session, "for (i, 1000, 1) {\rprint(i + 1)\r}\r", "1001");
        converse(&mut session, ":edit\r", "+ print(40 + 2)");
        converse(&mut session, ":run\r", "42");
        session.send_control('d').unwrap();
        assert!(!session.exp_eof().unwrap().contains("error"));
    }

    #[test]
    fn loops_are_completed_in_the_parentheses_of_a_pass() {
        let scratch = Scratch::new();
        let mut session = start(&scratch);
        converse(
            &mut session,
            "let rows = 2; for (row, 0, rows) { for (col, 0, 2) { } }; for (col, 40, 3) { print(col) }\r",
            "42",
        );
        converse(&mut session, ":split(ro\t, 2)\r", "row.o");
        converse(&mut session, ":apply cse, unroll(co\t2)\r", "(:why)");
        session.send_control('d').unwrap();
        assert!(!session.exp_eof().unwrap().contains("error"));
    }

    #[test]
    fn ctrl_c_stops_a_pass_that_hangs() {
        let scratch = Scratch::new();
        let mut session = start(&scratch);
        converse(&mut session, "let kept = 6*7; print(kept)\r", "42");
        // The pass sends the signal itself, so that it is sure to be running by then.
        converse(&mut session, ":exec(sh -c 'kill -INT $PPID; sleep 600')\r", "was interrupted");
        converse(&mut session, "kept\r", "42: int32");
    }

    #[test]
    fn ctrl_c_stops_machine_code() {
        if !common::has_program("cc") {
            return;
        }
        let scratch = Scratch::new();
        let mut session = start(&scratch);
        scratch.write("spin.hir", "parallel (i, 0, 4) { while (true) { } }");
        converse(&mut session, ":load spin.hir\r", "loaded");
        session.send_line(":time").unwrap();
        // Sooner, and it would be the compiler that is interrupted, which must end the same way.
        std::thread::sleep(std::time::Duration::from_secs(2));
        converse(&mut session, "\x03", "interrupted");
        converse(&mut session, ":show\r", "while (true)");
    }

    #[test]
    fn ctrl_c_stops_a_run_and_history_outlives_the_session() {
        let scratch = Scratch::new();
        let mut session = start(&scratch);
        converse(&mut session, "let kept = 6*7; print(kept)\r", "42");
        session.send_line("print(kept + 1); while (true) { }").unwrap();
        session.exp_string("43").unwrap();
        converse(&mut session, "\x03", "interrupted");
        converse(&mut session, "kept\r", "42: int32");
        session.send_line(":quit").unwrap();
        session.exp_eof().unwrap();
        converse(&mut start(&scratch), "\x1b[A\x1b[A\x1b[A\x1b[A\r", "42");
    }
}

#[test]
fn a_formula_keeps_the_statements_typed_before_it() {
    let done = Scratch::new().with_input(&[], "let x = 2\nx + y\na*b\nprint(x*21)\n");
    assert!(done.stdout.ends_with("\n42\n"), "{done:?}");
}

#[test]
fn the_cache_setting_reaches_both_kinds_of_counters() {
    let done = script(":cache 1K,2,8\nallocate a[int64 * 3]\na[2] = 1\n:stats\n:dce\n:cache 7\n:cache off\n:stats\n");
    assert_mentions(&done.stdout, &["1,024 bytes, 2-way, 8-byte lines", "cache_misses 1 -> 0"]);
    assert_eq!(done.stdout.matches("cache_misses").count(), 2);
    assert_mentions(&done.stderr, &["SIZE,WAYS,LINE"]);
}

#[test]
fn the_matrix_product_script_keeps_the_result_and_saves_work() {
    let done = script(include_str!("../examples/matmul.repl"));
    assert_eq!((done.code, done.stdout.matches("same behaviour").count()), (0, 4), "{}", done.stdout);
    let gain = |counter: &str| {
        let row = done.stdout.lines().rfind(|line| line.starts_with(counter)).unwrap().replace(',', "");
        let counts: Vec<f64> = row.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        counts[0] / counts[1]
    };
    assert!(gain("cache_misses") >= 5.0 && gain("ops") >= 4.0, "{}", done.stdout);
}

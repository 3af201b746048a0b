//! The REPL, as a script and on a pseudo-terminal.

use crate::common::{self, Scratch, assert_mentions};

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

const COUNT_TO_THREE: &str =
    "entry:\n  i = 0\n\n// the loop\nloop:\n  i = i + 1\n\n  print(i)\n  if (i < 3) goto loop\n\n";

#[test]
fn blocks_go_on_to_an_empty_line_and_take_later_statements() {
    let done = script(&format!("{COUNT_TO_THREE}j = i*2\nlet k = j + 1\nprint(k)\ni + j\n:undo\n:undo\nj\n"));
    assert_eq!(
        done.stdout, "1\n2\n3\n7\n9: int32\nnow at [3] let k = j + 1\nnow at [2] j = i*2\n6: int32\n",
        "{done:?}"
    );
}

#[test]
fn what_cannot_join_blocks_is_refused() {
    let blocks = "entry:\n  let a = 1\n  if (a > 0) goto done\nskipped:\n  b = 2\ndone:\n\n";
    for (input, error) in [
        ("for (k, 0, 2) { }", "`main` is in block form"),
        ("if (a > 0) goto entry", "`main` is in block form"),
        ("let a = 2", "`a` is declared twice"),
        ("var b = 2", "`b` is declared twice"),
        ("print(b)", "there is no `b` here"),
    ] {
        let done = script(&format!("{blocks}{input}\na\n"));
        assert_eq!(done.stdout, "1: int32\n", "{done:?}");
        assert_mentions(&done.stderr, &[error]);
    }
}

#[test]
fn blocks_take_the_place_of_main_and_replay_one_by_one() {
    let scratch = Scratch::new();
    let typed = "let n = 1\nfirst:\n  print(n)\n\n\nfirst:\n  print(2)\n:undo\n:redo\nsecond:\n  print(3)\n\n\nthird:\n  print(4)\n";
    let done = scratch.with_input(&[], &format!("{typed}:script s.txt\n:save p.hir\n"));
    assert_mentions(&done.stderr, &["do not see its names", "takes the place of `main`, which stays in [1]"]);
    assert_eq!(scratch.read("p.hir"), b"third:\n  print(4)\n  return\n");
    assert_mentions(&scratch.expect(0, &["replay", "s.txt"]).stdout, &["[2]> second:", "[3]> third:"]);
}

#[test]
fn the_lowering_that_a_pass_needs_is_a_version_of_its_own() {
    let done = script(
        "var x = 3\nprint(x*x + x*x, 1 + 1)\n:simplify,lvn\n:history\n:undo\n:why\nfor (i, 0, 1) { print(x) }\n",
    );
    assert_eq!(done.code, 0, "{done:?}");
    let history = "  [3] :simplify\n  [4] :lower\n* [5] :lvn\nnow at [4] :lower\n";
    assert_mentions(&done.stdout, &["`lower` ran first, as [4]", history, "lowered `main`"]);
    assert!(done.stdout.ends_with("\n3\n"), "{done:?}");
}

#[test]
fn a_table_has_instructions_only_if_both_runs_do() {
    let lowered = script("var x = 3\nprint(x + 1)\n:lower\n").stdout;
    assert!(lowered.contains("same counters"), "{lowered}");
    let stats = script(&format!("{COUNT_TO_THREE}:stats\n")).stdout;
    assert!(stats.contains("\ninstructions ") && !stats.contains("multiplies"), "{stats}");
}

#[test]
fn a_failed_input_leaves_no_trace() {
    let done =
        script("allocate a[int32 * 2]\na[5] = 1\nlet x = nope()\n:frob\n:cse(x)\n:load gone.hir\n:show\n:history\n");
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
    fn lines_that_arrive_together_are_all_read_and_kept_at_the_end() {
        let scratch = Scratch::new();
        let mut session = start(&scratch);
        converse(&mut session, "var n = 40\rif (true) {\r\tn = n + 1\r}\rn + 1\r", "42: int32");
        session.send_control('d').unwrap();
        let farewell = session.exp_eof().unwrap();
        let [(path, text)] = &scratch.drafts()[..] else { panic!("{farewell}") };
        assert_eq!(text, "var n = 40\nif (true) {\n  n = n + 1\n}\n");
        assert_mentions(&farewell, &["[2] was not saved", path]);
    }

    #[test]
    fn a_bad_byte_in_the_history_costs_no_line() {
        let scratch = Scratch::new();
        scratch.write("history", b"#V2\n// caf\xe9\n6*7\n");
        let mut session = start(&scratch);
        converse(&mut session, "\x1b[A\r", "42: int32");
        converse(&mut session, "8*9\r", "72: int32");
        assert_eq!(String::from_utf8(scratch.read("history")).unwrap(), "#V2\n// caf\u{fffd}\n6*7\n8*9\n");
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
    fn an_unfinished_input_has_its_own_prompt_and_outlives_ctrl_c() {
        let scratch = Scratch::new();
        let mut session = start(&scratch);
        session.send_line("for (i, 1000, 1) {").unwrap();
        session.exp_string("...> ").unwrap();
        converse(&mut session, "print(i +\x03", "Up brings it back");
        converse(&mut session, "\x1b[A 1)\r}\r", "1001");
        converse(&mut session, "print(1\r:type 1.5\r", "float64");
    }

    #[test]
    #[ignore = "slow"]
    fn ctrl_c_stops_the_passes_on_one_huge_function() {
        let scratch = Scratch::new();
        let line = |n| format!("  for (i, 0, n) {{ s = s + (x*{n} + i)*(x*{n} + i) }}\n");
        let body = String::from_iter((0..30_000).map(line));
        scratch
            .write("huge.hir", format!("func f(x: int32, n: int32) -> int32 {{\n  var s = 0\n{body}  return s\n}}\n"));
        let mut session = start(&scratch);
        converse(&mut session, ":load huge.hir\r", "loaded");
        session.send_line(":opt").unwrap();
        std::thread::sleep(std::time::Duration::from_millis(500));
        let pressed = std::time::Instant::now();
        session.send_control('c').unwrap();
        session.exp_string("`:opt` was interrupted").unwrap();
        assert!(pressed.elapsed().as_secs_f64() < 1.0, "{:?}", pressed.elapsed());
        converse(&mut session, ":history\r", "* [0] load");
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
    #[ignore = "slow"]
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
    let done = script("func f() -> int32 { return 1 }\nlet x = f()\na*b\nfunc f() -> int32 { return 2 }\nx*21\n");
    assert!(done.stdout.ends_with("\n42: int32\n"), "{done:?}");
}

#[test]
fn the_cache_setting_reaches_both_kinds_of_counters() {
    let done = script(":cache 1K,2,8\nallocate a[int64 * 3]\na[2] = 1\n:stats\n:dce\n:cache 7\n:cache off\n:stats\n");
    assert_mentions(&done.stdout, &["1,024 bytes, 2-way, 8-byte lines", "cache_misses 1 -> 0"]);
    assert_eq!(done.stdout.matches("cache_misses").count(), 2);
    assert_mentions(&done.stderr, &["SIZE,WAYS,LINE"]);
}

#[test]
#[ignore = "slow"]
fn the_matrix_product_script_keeps_the_result_and_saves_work() {
    let done = script(include_str!("../../examples/matmul.repl"));
    assert_eq!((done.code, done.stdout.matches("same behaviour").count()), (0, 4), "{}", done.stdout);
    let gain = |counter: &str| {
        let row = done.stdout.lines().rfind(|line| line.starts_with(counter)).unwrap().replace(',', "");
        let counts: Vec<f64> = row.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        counts[0] / counts[1]
    };
    assert!(gain("cache_misses") >= 5.0 && gain("ops") >= 4.0, "{}", done.stdout);
}

#[test]
fn new_code_builds_on_the_program_as_written_and_the_optimised_one_stays() {
    let done = script("var x = 1\nprint(x)\nx = 20\n:dce\nx*111\nprint(x + 1)\n:history\n:diff\n:goto 4\n:show\n");
    assert_mentions(&done.stdout, &["2220: int32\n21\n", "  [4] :dce\n* [5] print(x + 1)  (builds on [3])\n"]);
    assert!(!done.stdout.contains("+ x = 20") && done.stdout.ends_with("x = 1\nprint(x)\n"), "{done:?}");
    assert_mentions(&done.stderr, &["its value in [3]", "builds on [3]", "what `:dce` made stays as [4]"]);
}

#[test]
#[cfg(unix)]
fn a_wrong_pass_changes_what_runs_and_not_what_is_typed_next() {
    let done = script("let n = 5 + 3\nprint(n)\n:exec-text(sed s/+/-/)\n:run\nn\n");
    assert!(done.stdout.ends_with("\n2\n8: int32\n"), "{done:?}");
}

#[test]
fn a_function_that_was_inlined_can_be_replaced() {
    let done =
        script("func f() -> int32 { return 1 }\nlet a = f()\nprint(a)\n:opt\nfunc f() -> int32 { return 22 }\na\n");
    assert!(done.stdout.ends_with("replaced f\n22: int32\n"), "{done:?}");
}

#[test]
fn a_forgotten_colon_leaves_the_program_alone() {
    let program = "func main(x: int32 = 3) {\n  print(x*x)\n}\n";
    let slips =
        ["licm", "const-prop", "split(x, 8)", "cse,licm", "show cfg", "load a.hir", "q", "opt", "opt -p", "goto -1"];
    let advice = slips.map(|slip| (slip, format!("`:{slip}`")));
    let others = [
        ("lcim", "`:licm`"),
        ("const-porp", "`:const-prop`"),
        ("frob", "no `frob`"),
        ("inline - lets", "`:inline-lets`"),
    ];
    for (slip, words) in advice.into_iter().chain(others.map(|(slip, words)| (slip, words.into()))) {
        let done = script(&format!("{program}{slip}\n:show\n"));
        assert_eq!(done.stdout, format!("defined main\n{program}"));
        assert_mentions(&done.stderr, &[words]);
    }
    let done = script("func tile(n: int32) -> int32 { return n }\nlet time = 4\ntime\ntile(u)\nsize - 1\n");
    assert_eq!((done.code, done.stderr.as_str()), (0, ""));
}

#[test]
#[cfg(unix)]
fn saving_keeps_a_text_that_the_program_does_not_build_on() {
    // The pass stands in for another editor.
    let outside = ":exec(sh -c 'echo // theirs >> p.hir; cat')";
    for (input, kept) in [("y*y", Some("print(1)\n")), (outside, Some("print(1)\n// theirs\n")), (":cse", None)] {
        let scratch = Scratch::new();
        scratch.write("p.hir", "print(1)\n");
        let done = scratch.with_input(&[], &format!(":load p.hir\n{input}\n:save p.hir\n:save p.hir\n"));
        let drafts = scratch.drafts();
        assert_eq!(Vec::from_iter(drafts.iter().map(|draft| draft.1.as_str())), kept.as_slice(), "{done:?}");
        assert!(done.code == 0 && drafts.iter().all(|(path, _)| done.stderr.contains(path)), "{done:?}");
        assert_eq!(done.stderr.contains("takes the place of `main`"), input == "y*y");
    }
}

#[test]
fn an_output_does_not_pass_to_the_next_program() {
    let scratch = Scratch::new();
    scratch.write("one.hir", "func f(r: out int32[1]) { r[0] = 1 }");
    scratch.write("two.hir", "func f(r: out int32[1]) { r[0] = 2 }");
    let done = scratch.with_input(&[], ":load one.hir\n:out r=r.csv\n:reload\n:run\n:load two.hir\n:run\n");
    assert_eq!(scratch.read("r.csv"), b"1\n");
    assert_mentions(&done.stderr, &["`:out r=r.csv` was for the last program"]);
}

#[test]
fn a_script_holds_the_flags_of_the_command_line() {
    let scratch = Scratch::new();
    let flags = ["repl", "--max-steps", "5", "--max-memory", "1M", "--type", "a=uint8", "--loop-bounds", "max"];
    scratch.with_input(&flags, "1\n:reset\n2\n:script s.repl\n");
    let saved = ":set type a=uint8\n:set loop-bounds max\n:set max-steps 5\n:set max-memory 1048576\n";
    assert_eq!(String::from_utf8(scratch.read("s.repl")).unwrap(), format!("{saved}2\n"));
    let done = scratch.with_input(&[], &format!("{saved}:set\nfor (i, 0, 9) {{ }}\n:set max-steps many\n"));
    assert_eq!(done.stdout, saved);
    assert_mentions(&done.stderr, &["its limit of 5", "not a flag and its value"]);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "slow"]
fn a_long_session_needs_little_memory() {
    let scratch = Scratch::new();
    let lines = format!("var s = 0\n{}:undo\ns\n", format!("s = s{}\n", " + 1".repeat(40)).repeat(600));
    // A whole program for each version would take 600 MB.
    let command = format!("ulimit -d 200000; exec '{}' < {}", env!("CARGO_BIN_EXE_irlang"), scratch.write("s", lines));
    let output =
        std::process::Command::new("sh").args(["-c", &command]).current_dir(scratch.path("")).output().unwrap();
    assert!(output.stdout.ends_with(b"\n23960: int32\n"), "{output:?}");
}

#[cfg(unix)]
mod editor {
    use super::*;

    /// Runs the inputs with this shell script as the editor. It finds the file in `$1`.
    fn session(scratch: &Scratch, editor: &str, inputs: &str) -> (String, String) {
        scratch.write("editor.sh", editor);
        let stdin = std::fs::File::open(scratch.path(scratch.write("typed", inputs))).unwrap();
        let output = scratch.command(&[]).env("EDITOR", "sh editor.sh").stdin(stdin).output().unwrap();
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    }

    #[test]
    fn it_opens_the_program_as_written_unless_a_version_is_named() {
        let typed = "var x = 1\nprint(x)\nx = 20\n:dce\n:edit\nx\n:edit 4\nx\n:script s.repl\n";
        let scratch = Scratch::new();
        let (shown, notes) = session(&scratch, "echo 'x = x*3' >> $1", typed);
        assert_mentions(&shown, &["\n60: int32\n", "\n3: int32\n"]);
        assert_mentions(&notes, &["`:edit 4` opens what they made"]);
        assert_mentions(&scratch.expect(0, &["replay", "s.repl"]).stdout, &["\n60: int32\n", "\n3: int32\n"]);
    }

    #[test]
    fn a_draft_outlives_any_failure() {
        for failure in ["exit 1", "printf '// \\351' >> $1", "echo 'print(' >> $1"] {
            let scratch = Scratch::new();
            let editor = format!("echo '// precious' >> $1; {failure}");
            let (_, notes) = session(&scratch, &editor, "let a = 1\n:edit\na\n:edit\nlet b = 2\n:edit\n");
            let drafts = scratch.drafts();
            assert!(drafts.iter().all(|(path, _)| notes.contains(path)), "{notes}");
            // The second edit resumed the first draft. The third began anew, since the program had changed.
            let mut times: Vec<usize> = drafts.iter().map(|(_, text)| text.matches("precious").count()).collect();
            times.sort();
            assert_eq!(times, [1, 2], "{failure}");
        }
    }

    #[test]
    fn what_is_written_after_the_editor_returned_is_kept() {
        let scratch = Scratch::new();
        // The pass stands in for an editor's window, which saves the file later.
        let editor = "echo \"echo '// precious' >> '$1'; cat\" > later.sh";
        let (_, notes) = session(&scratch, editor, "print(1)\n:edit\n:exec(sh later.sh)\n");
        let [(path, text)] = &scratch.drafts()[..] else { panic!("{notes}") };
        assert!(notes.contains(path) && text.contains("precious"), "{notes}");
    }

    #[test]
    fn an_edit_is_kept_unless_it_was_saved() {
        let kept_after = |inputs: &str| {
            let scratch = Scratch::new();
            let start = format!(":load {}\n:edit\n", scratch.write("p.hir", "print(1 + 1)\n"));
            let (_, notes) = session(&scratch, "echo '// precious' >> $1", &(start + inputs));
            let drafts = scratch.drafts();
            assert!(drafts.iter().all(|(path, _)| notes.contains(path)), "{notes}");
            drafts.iter().filter(|(_, text)| text.contains("precious")).count()
        };
        let leaving = ["", ":quit", ":load p.hir", ":reload", ":reset", ":learn ir", ":undo", ":undo\nprint(2)"];
        for inputs in leaving.into_iter().chain([":opt", "a*b", "a*b\n:edit <<END\nprint(3)\nEND", ":save p.c"]) {
            assert!(kept_after(inputs) > 0, "{inputs}");
        }
        for inputs in [":save p.hir", ":save p.json\n:reset", ":script s.repl"] {
            assert_eq!(kept_after(inputs), 0, "{inputs}");
        }
    }
}

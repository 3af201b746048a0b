//! Looking at data and finding the way in the REPL: the inputs of `tests/beginners.txt`, and buffers as tables.

use crate::common::{Scratch, assert_mentions};

#[test]
fn each_input_gets_an_answer_that_leads_somewhere() {
    let (scratch, mut dead_ends, mut count) = (Scratch::new(), Vec::new(), 0);
    let text = include_str!("../beginners.txt").replace('\r', "");
    for case in text.split("\n\n").filter(|case| case.starts_with("> ")) {
        let inputs: Vec<&str> = case.lines().filter_map(|line| line.strip_prefix("> ")).collect();
        let phrases: Vec<&str> = case.lines().skip(inputs.len()).collect();
        let before =
            if inputs.len() > 1 { scratch.screen(&[], &inputs[..inputs.len() - 1].join("\n")) } else { "".into() };
        let screen = scratch.screen(&[], &inputs.join("\n"));
        // The lines with a bar only quote the input.
        let lines = screen[before.len()..].lines().filter(|line| !line.trim_start().starts_with("1 │"));
        let answer = Vec::from_iter(lines).join(" ");
        let is_stuck = answer.contains("error[") && !answer.contains("help:") && !answer.contains("note:");
        if is_stuck || before.contains("error[") || phrases.is_empty() || !phrases.iter().all(|it| answer.contains(it))
        {
            dead_ends.push(format!("{case}\n{screen}"));
        }
        count += 1;
    }
    assert!(count >= 50 && dead_ends.is_empty(), "{}", dead_ends.join("\n"));
}

fn screen(inputs: &str) -> String {
    Scratch::new().screen(&[], inputs)
}

#[test]
fn a_large_buffer_keeps_its_ends_and_fits_the_terminal() {
    let list = screen("allocate a[int32 * 1000]; for (i, 0, 1000) { a[i] = 5000 + i }\na\n");
    assert_mentions(&list, &["a: int32[1000]", "[9]", "5009", "…", "[990]", "5999"]);
    let fill = "for (y, 0, 50) { for (x, 0, 16) { m[x, y] = float64(x + 100*y) + 1.0/3.0 } }";
    let grid = screen(&format!("allocate m[float64 * 16 * 50]; {fill}\nm\n"));
    assert_mentions(&grid, &["m: float64[16, 50]", "\n 49 │", " 4900.33", " 4915.33", "\n  … │"]);
    for text in [list, grid] {
        assert!(text.lines().count() < 15 && text.lines().all(|line| line.chars().count() < 80), "{text}");
    }
}

#[test]
fn more_dimensions_are_shown_a_plane_at_a_time() {
    let shown = screen("allocate c[uint8 * 2 * 1 * 3 * 2]; c[1, 0, 2, 1] = 7\nc\n");
    let plane = |indices, last| format!("[x, y, {indices}]\ny\\x │  0  1\n────┼──────\n  0 │  0  {last}\n");
    assert_eq!(shown, format!("c: uint8[2, 1, 3, 2]\n{}…\n{}", plane("0, 0", 0), plane("2, 1", 7)));
}

#[test]
fn a_reference_shows_what_it_leads_to() {
    let setup = "let p = new bool[2]; p[1] = true; let q = new bool[1]; let all = new ref<bool>[3]\n\
                 all[0] = p; all[1] = q; free q\n";
    for (input, wanted) in [
        ("all[0]", "all[0]: bool[2]\n    [0]    [1]\n  false   true\n"),
        ("all", "all: ref<bool>[3]\n         [0]         [1]         [2]\n  -> bool[2]       freed        null\n"),
        ("q", "freed: ref<bool>\n"),
        ("all[2]", "null: ref<bool>\n"),
        ("allocate e[int8 * 3 * 0]\ne", "e: int8[3, 0]\n(no elements)\n"),
        ("allocate e[int8] if false\ne", "e: int8[0]\n(no elements)\n"),
        ("print(1)\n:lower\n:undo\nentry: allocate b[int8 * 1 * 1]; b[0] = -5\n\nb", "  0 │  -5\n"),
    ] {
        let shown = screen(&format!("{setup}{input}\n"));
        assert!(shown.ends_with(wanted), "{shown}");
    }
}

#[test]
fn a_run_shows_the_buffers_that_it_wrote_and_their_names_do_too() {
    let setup = "func f(a: int32[n], b: int32[n], d: out int32[n]) { for (i, 0, n) { d[i] = a[i]*111; b[i] = -b[i] } }\n\
                 :in a=1,2 b=8, 9\n";
    let run = screen(&format!("{setup}:run\n"));
    assert_mentions(&run, &["b: int32[2]\n  [0]  [1]\n   -8   -9\n", "d: int32[2]\n  [0]  [1]\n  111  222\n"]);
    assert!(!run.contains("a: int32"), "{run}");
    let asked = screen(&format!("{setup}d\nd[n - 1] + 1\nn\n:history\n"));
    assert_mentions(&asked, &["  111  222\n", "\n223: int32\n", "\n2: int32\n", "after a run of `f`", "* [1] func f"]);
}

#[test]
fn a_list_takes_the_shape_of_its_buffer_or_is_refused() {
    let function = "func f(a: uint8[w, h], b: float32[2, 2], c: int32[x, y, z], p: ref<bool>) { }";
    for (given, answer) in [
        ("a=[[1, 2, 3], [4, 5, 6]]", ":in a=values:3x2:1,2,3,4,5,6"),
        ("a=1 2 3", ":in a=values:3x1:1,2,3"),
        ("b=.5,-1,2,3e2", ":in b=values:2x2:.5,-1,2,3e2"),
        ("p=true", ":in p=values:1:true"),
        ("a=1,2;3", "rows of different lengths"),
        ("a=1,,2", "an empty place"),
        ("a=1,300", "`300` is not a valid uint8"),
        ("b=1;2;3;4", "has 4 rows of 1, but `b` is 2x2"),
        ("c=1,2", "values:2x1x1:"),
    ] {
        assert_mentions(&screen(&format!("{function}\n:in {given}\n:arg\n")), &[answer]);
    }
}

#[test]
fn parameters_from_a_statement_outlast_a_formula_and_can_be_saved() {
    let scratch = Scratch::new();
    let typed = "let s = k*2\nm[0, 1] = s\nu*u\nprint(s + m[0, 1])\n:save p.hir\n";
    assert_eq!(scratch.with_input(&[], typed).stderr, "");
    assert_eq!(scratch.expect(0, &["run", "p.hir", "--arg", "k=5", "--in", "m=values:2x2:0"]).stdout, "20\n");
    for input in ["func g() { print(v) }", "free v", "v = 1", "print(0)\nfunc g() { main() }\nprint(v)"] {
        assert_mentions(&screen(input), &["there is no `v` here"]);
    }
}

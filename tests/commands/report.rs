//! `irlang report` and `:report`: what the page holds. `web/tests/report.spec.ts` tries it in a browser.

use serde_json::{Value, json};

use crate::common::{self, Scratch, assert_mentions};

fn json_in(page: &[u8], id: &str) -> Value {
    let page = std::str::from_utf8(page).unwrap();
    let (_, rest) = page.split_once(&format!(r#"<script id="{id}" type="application/json">"#)).expect(page);
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn data(scratch: &Scratch, args: &[&str]) -> Value {
    json_in(scratch.expect(0, &[&["report", "-o", "-"], args].concat()).stdout.as_bytes(), "data")
}

fn each(list: &Value, pointer: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).cloned().unwrap_or_default()).collect()
}

#[test]
fn no_text_of_a_program_can_end_the_data() {
    let scratch = Scratch::new();
    let file = scratch.write("a&b.hir", include_str!("../report/page.hir"));
    let page = scratch.expect(0, &["report", file, "-p", "licm", "-o", "-"]).stdout;
    assert!(!page.contains("window.ran = true</script>") && page.contains("<title>a&#38;b.hir"));
    assert_eq!(json_in(page.as_bytes(), "data")["texts"][0], "// </script><script>window.ran = true</script><!--");
}

#[test]
fn a_large_picture_is_shrunk_for_the_runs_and_the_reader_is_told() {
    let scratch = Scratch::new();
    let program = "func main(a: uint8[w, h]) {\n  for (x, 0, w) {\n    print(a[x, 0] + a[x, 0])\n  }\n}\n";
    scratch.write("a.pgm", [&b"P5 3200 2100 255\n"[..], &vec![7; 3200 * 2100]].concat());
    let args = [scratch.write("a.hir", program), "-p", "cse", "--in", "a=a.pgm"];
    let done = scratch.expect(0, &[&["report", "-o", "a.html"], &args[..]].concat());
    assert_mentions(&done.stderr, &["the 3200 × 2100 picture shrunk to 800 × 525", "--max-steps"]);
    let data = json_in(&scratch.read("a.html"), "data");
    assert_eq!(each(&data["steps"][1]["savings"], "/old"), json!([1600]));
    assert_eq!(data["images"][0]["caption"], "800 × 525, uint8");
}

#[test]
fn a_dataflow_view_has_the_sets_of_each_round() {
    let scratch = Scratch::new();
    let program = "func f(n: int32) -> int32 {\nentry:\n  goto head\nhead:\n  if (n > 0) goto body else goto done\n\
                   body:\n  goto head\ndone:\n  return 0\n}\n";
    let data = data(&scratch, &[scratch.write("a.hir", program), "-p", "inline"]);
    let rounds = &data["versions"][0]["views"]["live-steps"]["graphs"][0]["rounds"];
    let body = rounds["order"].as_array().unwrap().iter().position(|block| block == 2).unwrap();
    let sets = json!([["nothing", "nothing"], ["nothing", "nothing"], ["n", "n"], ["n", "n"]]);
    assert_eq!(each(&rounds["sets"], &format!("/{body}")), sets);
}

#[test]
fn each_statement_has_its_own_count() {
    let scratch = Scratch::new();
    let program = "// Counted.\nfor (i, 0, 9) {\n  if (i < 2) {\n    continue\n  } else if (i < 5) {\n    print(i)\n  \
                   } else {\n    break\n  }\n}\n";
    let data = data(&scratch, &[scratch.write("a.hir", program), "-p", "inline"]);
    assert_eq!(each(&data["versions"][0]["entries"], "/4"), json!([null, 1, 6, 2, 4, 3, null, 1, null, null]));
}

#[test]
fn hoisted_statements_move_and_their_loop_stays() {
    let scratch = Scratch::new();
    let program =
        "func main(a: int32) {\n  for (i, 0, 9) {\n    let b = a*a\n    let c = b*a\n    print(c + i)\n  }\n}\n";
    let data = data(&scratch, &[scratch.write("a.hir", program), "-p", "licm"]);
    let text = |version: usize, entry: &Value| {
        let number = &data["versions"][version]["entries"][entry.as_u64()? as usize][0];
        data["texts"][number.as_u64()? as usize].as_str()
    };
    let changed = data["steps"][1]["rows"].as_array().unwrap().iter().filter(|row| row.is_array());
    let changed: Vec<&str> = changed.flat_map(|row| [text(0, &row[0]), text(1, &row[1])]).flatten().collect();
    assert_eq!(changed, ["let b = a*a", "let c = b*a"].repeat(2));
}

#[test]
fn a_wrong_pass_is_named() {
    if !common::has_program("python3") {
        return;
    }
    let scratch = Scratch::new();
    // No random input would find this one, but the report's own does.
    let program = scratch.write("a.hir", "func main(n: int32) {\n  print(n*n == 1522756)\n}\n");
    scratch.write("wrong.py", "print('func main(n: int32) {\\n  print(false)\\n}')");
    let passes = "exec-text(python3 wrong.py)";
    let done = scratch.expect(1, &["report", program, "-p", passes, "--arg", "n=1234", "-o", "a.html"]);
    assert_mentions(&done.stderr, &["step 1", "the behaviour is different"]);
    let data = json_in(&scratch.read("a.html"), "data");
    assert_eq!(data["whole"]["check"]["kind"], "different");
    assert_mentions(data["steps"][1]["check"]["details"].as_str().unwrap(), &["--arg n=1234"]);
}

#[test]
fn the_repl_reports_its_history() {
    let scratch = Scratch::new();
    let screen =
        scratch.screen(&[], ":report a.html\n(x*x + 1)*(x*x + y)\n:cse\n:inline-lets\n:undo\n:report a.html\n");
    assert_mentions(&screen, &["there is no program yet", "wrote a.html"]);
    let steps = &json_in(&scratch.read("a.html"), "data")["steps"];
    assert_eq!(each(steps, "/id"), json!(["1", "2"]));
    assert_eq!(each(steps, "/check/kind"), json!([null, "tested"]));
    assert_eq!(steps[1]["savings"][0], json!({ "name": "ops", "old": 5, "new": 4, "change": "−20%" }));
    assert_eq!(each(&steps[1]["savings"], "/name"), json!(["ops", "multiplies"]));
}

#[test]
fn what_is_too_large_is_left_out_and_the_page_says_so() {
    let scratch = Scratch::new();
    let program = format!("var n = 0\nwhile (true) {{\n{}}}\n", "if (n > 0) { n = n - 1 }\n".repeat(1100));
    let data = data(&scratch, &[scratch.write("a.hir", program), "-p", "inline", "--max-steps", "1000"]);
    assert_mentions(data["versions"][0]["noRun"].as_str().unwrap(), &["more than 1,000 steps"]);
    assert_mentions(data["versions"][0]["views"]["cfg"]["note"].as_str().unwrap(), &["at most 2,000 blocks are drawn"]);
    assert_mentions(data["versions"][0]["views"]["live"]["note"].as_str().unwrap(), &["`irlang show live`"]);
}

#[test]
fn a_dump_runs_on_sample_inputs_and_a_slip_in_an_input_is_an_error() {
    let scratch = Scratch::with_examples();
    let run = &data(&scratch, &["examples/blur.stmt", "-p", "inline", "--cache"])["versions"][0]["run"];
    assert_eq!(run["isMadeUp"], true);
    assert_eq!(run["counters"][11][0], "cache_misses");
    for (flag, value, complaint) in [("--arg", "m=3", "no such"), ("--out", "a=a.npy", "takes no `--out`")] {
        let done = scratch.expect(1, &["report", "examples/stages.hir", flag, value, "-o", "a.html"]);
        assert_mentions(&done.stderr, &[complaint]);
        assert!(!scratch.path("a.html").exists());
    }
}

#[test]
fn blocks_are_listed_with_the_count_of_each_statement() {
    let scratch = Scratch::new();
    let file = scratch.write("loop.hir", "for (i, 0, 3) {\n  // twice\n  print(i*i + i*i)\n}\n");
    let data = data(&scratch, &[file, "-p", "lvn"]);
    assert_eq!(each(&data["steps"], "/label"), json!(["input", "lower", "lvn"]));
    let count_of = |text: &str| {
        let reads_so = |entry: &&Value| data["texts"][entry[0].as_u64().unwrap() as usize] == text;
        data["versions"][2]["entries"].as_array().unwrap().iter().find(reads_so).expect(text)[4].clone()
    };
    let lines = ["i.head:", "if (t0) goto i.body else goto i.done", "// twice", "i = i + 1", "return"];
    assert_eq!(json!(lines.map(count_of)), json!([null, 4, null, 3, 1]));
}

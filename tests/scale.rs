//! Very long and very deep programs get an answer, and those past a limit a refusal.

mod common;

use common::{Scratch, assert_mentions};

const LONG: usize = 100_000;

fn in_main(body: &str) -> String {
    format!("func main(x: int32 = 1) {{\n{body}\n}}\n")
}

#[track_caller]
fn prints(source: &str, wanted: &str) {
    let scratch = Scratch::new();
    scratch.write("p.hir", source);
    assert_eq!(scratch.expect(0, &["run", "p.hir"]).stdout, wanted);
    scratch.expect(0, &["opt", "p.hir", "-o", "after.hir"]);
    assert_eq!(scratch.expect(0, &["run", "after.hir"]).stdout, wanted);
}

#[test]
fn a_long_sum() {
    prints(&in_main(&format!("print(x{})", " + x".repeat(LONG))), "100001\n");
}

#[test]
fn a_long_chain_of_lets() {
    prints(&in_main(&format!("print(let e = x in {}e)", "let e = x + (e ^ 0) in ".repeat(LONG))), "100001\n");
}

#[test]
fn a_long_chain_of_branches() {
    let arms: String = (0..LONG).rev().map(|k| format!("if (x == {k}) {{ print({k}) }} else ")).collect();
    prints(&in_main(&format!("{arms}{{ }}")), "1\n");
}

#[test]
fn deep_loops_and_brackets() {
    let sum = format!("{}x{}", "(i + ".repeat(1000), ")".repeat(1000));
    prints(&in_main(&format!("{}print({sum}){}", "for (i, x, x) {\n".repeat(1000), "}".repeat(1000))), "1001\n");
}

#[test]
fn many_buffers_in_one_container() {
    let store = |k| {
        format!("allocate b{k}[int32]\nb{k}[0] = x\nbox[{k}] = b{k}\nlet p{k} = box[{}]\nsum = sum + p{k}[0]\n", k / 2)
    };
    let stores: String = (0..LONG / 5).map(store).collect();
    prints(&in_main(&format!("var sum = 0\nallocate box[ref<int32> * {LONG}]\n{stores}print(sum)")), "20000\n");
}

#[test]
fn more_buffers_than_the_alias_analysis_follows() {
    let fill: String = (0..100).map(|k| format!("let p{k} = new int32[1]\np{k}[0] = {k}\nbox[{k}] = p{k}\n")).collect();
    let own: String = (0..100).map(|k| format!("allocate b{k}[int32]\nb{k}[0] = 1\nbox[{k}] = b{k}\n")).collect();
    let pick =
        format!("func pick(x: int32) -> ref<int32> {{\nallocate box[ref<int32> * 100]\n{fill}return box[x]\n}}\n");
    let main = format!(
        "allocate box[ref<int32> * 100]\n{own}print(x)\nlet q = box[x]\nlet r = pick(x + 6)\nprint(q[0], r[0])"
    );
    prints(&(pick + &in_main(&main)), "1\n1 7\n");
}

#[test]
fn calls_within_arguments() {
    let main = in_main(&format!("print({}x{})", "f(".repeat(LONG), ")".repeat(LONG)));
    prints(&format!("func f(x: int32) -> int32 {{ return x + 1 }}\n{main}"), "100001\n");
}

#[test]
fn deep_calls() {
    prints("func f(n: int32) -> int32 { return if_then_else(n > 0, f(n - 1) + 1, 0) }\nprint(f(100000))", "100000\n");
}

#[test]
fn past_a_limit() {
    let scratch = Scratch::new();
    let sum = format!("print(1{})", "+1".repeat(300_000));
    for source in ["{".repeat(5000), "(".repeat(300_000), "-".repeat(300_000), sum, "print(a) $\n".repeat(LONG)] {
        let errors = scratch.expect(1, &["check", scratch.write("p.hir", source)]).stderr;
        assert_mentions(&errors, &["the limit of"]);
        assert!(errors.len() < 20_000, "{} bytes of errors", errors.len());
    }
}

#[test]
fn a_file_that_is_too_dense_for_memory() {
    let scratch = Scratch::new();
    let zeros = format!("[{}0]", "0,".repeat(16_000_000));
    for (name, source, limit) in [
        ("p.hir", "func f(){}\n".repeat(2_200_000), "52,000,000 nodes"),
        ("p.stmt", "\n".repeat(30_000_001), "30,000,000"),
        ("p.json", zeros, "16,000,000"),
    ] {
        assert_mentions(&scratch.expect(1, &["check", scratch.write(name, source)]).stderr, &["the limit of", limit]);
    }
}

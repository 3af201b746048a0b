//! The native engine's limits and guards. That it computes what the interpreter does is tested with each case.

use std::process::Command;

use crate::common::{self, Scratch, assert_mentions, has_program};

/// Runs the text on both engines, which must say and print the same, and gives what they said.
fn same_on_both(text: &str, code: i32, flags: &[&str]) -> Option<String> {
    let scratch = Scratch::new();
    let on =
        |engine| scratch.expect(code, &[&["run", scratch.write("p.hir", text), "--engine", engine], flags].concat());
    let (interpreted, compiled) = has_program("cc").then(|| (on("interp"), on("native")))?;
    assert_eq!((&compiled.stdout, &compiled.stderr), (&interpreted.stdout, &interpreted.stderr));
    Some(compiled.stdout + &compiled.stderr)
}

fn fails_alike(text: &str, flags: &[&str], words: &str) {
    same_on_both(text, 1, flags).into_iter().for_each(|said| assert_mentions(&said, &[words]));
}

#[test]
#[ignore = "slow"]
fn endless_recursion_meets_the_limit() {
    fails_alike("func f(n: int32) -> int32 { return f(n + 1)*3 + n }\nprint(1)\nprint(f(0))", &[], "E0212");
    let large_frames = "func f(n: int32) { allocate a[int64 * 2000]; a[n % 7] = 1; f(n + 1); print(a[n % 5]) }\nf(0)";
    fails_alike(large_frames, &["--max-memory", "400000000"], "E0211");
}

#[test]
fn steps_and_memory_are_limited() {
    fails_alike("while (true) { }", &["--max-steps", "1000"], "E0210");
    fails_alike("parallel (i, 0, 11) { }", &["--max-steps", "10"], "E0210");
    same_on_both("parallel (i, 0, 10) { }", 0, &["--max-steps", "10"]);
    fails_alike("while (true) { let p = new int64[1000] }", &["--max-memory", "1000000"], "E0211");
    fails_alike("var n = 65536\nallocate a[int8 * n * n]", &[], "error[");
}

#[test]
fn a_jump_that_closes_a_cycle_is_a_step() {
    fails_alike("top: goto top", &["--max-steps", "1000"], "E0210");
    // The cycle has two ways in, so which of its jumps closes it depends on the order of the blocks.
    let text = "func main(n: int32 = 0) {\nentry: i = 0; if (n > 0) goto right\nleft: i = i + 1\n\
                right: print(i); if (i < 6) goto left\n}";
    let counted = Scratch::new().with_input(&["run", "-", "--stats=json"], text).stderr;
    let steps = serde_json::from_str::<serde_json::Value>(&counted).unwrap()["iterations"].as_u64().unwrap();
    same_on_both(text, 0, &["--max-steps", &steps.to_string()]);
    fails_alike(text, &["--max-steps", &(steps - 1).to_string()], "E0210");
}

#[test]
fn phis_read_before_they_write_on_every_thread() {
    let text = "func swapped(n: int32) -> int32 {
                entry: allocate scratch[int32 * (n + 1)]
                if: let a: int32x2 = phi(entry: 1, if: b); let b: int32x2 = phi(entry: 2, if: a)
                  let i: int32 = phi(entry: 0, if: next); let next = i + 1
                  scratch[i] = extract_element(a, 1)
                  if (i < n) goto if else goto return
                return: return scratch[n]*10 + i % 10
                }
                allocate results[int32 * 500]
                parallel (i, 0, 500) { results[i] = swapped(i) }
                print(results[0], results[1], results[498], results[499])";
    if let Some(said) = same_on_both(text, 0, &["--threads", "4"]) {
        assert_eq!(said, "10 21 18 29\n");
    }
}

#[test]
fn a_fault_on_another_thread_is_reported_in_order() {
    let text = "allocate a[int32 * 100]\nprint(1)\nparallel (i, 0, 5000) { allocate b[int8 * i]; a[i] = i }";
    fails_alike(text, &["--threads", "4"], "i = 100");
}

#[test]
fn an_index_that_wraps_into_bounds_is_no_fault() {
    let text = "allocate a[int32 * 8]\nvar top = 2147483647\nfor (i, top, 4) { a[i - top] = i }\n\
                for (i, 0, 4) { a[i + top + top + 6] = 7 }\nprint(a[ramp(0, 1, 8)])";
    same_on_both(text, 0, &[]);
    same_on_both("allocate a[int32 * 8]\nlet i = ramp(4, 2147483647, 3)\nprint((a[i] if i >= 0 && i < 8))", 0, &[]);
    fails_alike("allocate a[int32 * 8]\nfor (i, 0, 5) { a[i*1073741824] = 1 }", &[], "out of bounds");
}

#[test]
fn a_parallel_loop_that_prints_assigns_or_allocates_runs_in_order() {
    let text = "var sum = 0\nallocate refs[ref<int32> * 500]\n\
                parallel (i, 0, 500) { sum = sum*3 + i }\nparallel (i, 0, 500) { print(i) }\n\
                parallel (i, 0, 500) { refs[i] = new int32[i] }\nparallel (i, 0, 500) { let p = refs[i]; free p }\nprint(sum)";
    same_on_both(text, 0, &["--threads", "4"]);
}

#[test]
fn a_broken_promise_corrupts_nothing() {
    let text = "allocate at[int32]\nallocate a[int32 * 4]\n\
                parallel (i, 0, 2000000) {\n  at[0] = select(i % 2 == 0, 1, 2000000000)\n  \
                let index = at[0]\n  if (index < 4) { a[index] = i }\n  a[min(at[0], 3)] = i\n}\nprint(a[0])";
    same_on_both(text, 0, &["--threads", "4"]);
}

#[test]
fn names_strings_and_comments_stay_text() {
    let text = "// */ #error ??/\nfunc int(__LINE__: int32) -> int32 { let run = __LINE__; let a.b$c = run; return a.b$c }\n\
                let lane = int(3) // \\\nlet t1 = lane\nprint(\"*/ \\\" %n é ??/\", t1)\nassert(t1 < 0, \"*/ \\\\\")";
    fails_alike(text, &[], "%n é");
}

#[test]
fn the_c_compiler_keeps_signed_zeros_and_roundings() {
    let zero = "func main(n: int32 = 0) { print(0.0f - float32(n), 1.0/(0.0 - abs(float64(n)))) }";
    let pairs = "func main(a: float64[2], b: float64[2], c: out float64[4]) {
                   let ar = a[0]; let ai = a[1]; let br = b[0]; let bi = b[1]
                   c[0] = ar*br - ai*bi; c[1] = ar*bi + ai*br
                   c[2] = float64(float32(ar)); c[3] = float64(float32(ai))
                   print(c[ramp(0, 1, 4)])
                 }";
    let inputs = ["--in", "a=values:2:0.1,0.7", "--in", "b=values:2:0.7,0.1"];
    if let (Some(zero), Some(pairs)) = (same_on_both(zero, 0, &[]), same_on_both(pairs, 0, &inputs)) {
        assert_eq!(zero, "0.0 inf\n");
        assert_mentions(&pairs, &["0.0, 0.49999999999999994, 0.10000000149011612, 0.699999988079071"]);
    }
}

#[test]
fn maths_rounds_as_in_the_interpreter() {
    if let Some(said) = same_on_both(include_str!("../maths.hir"), 0, &[]) {
        let [_, on_vectors, on_lanes] = Vec::from_iter(said.lines())[..] else { panic!("{said}") };
        assert_eq!(on_vectors, on_lanes);
    }
}

#[test]
fn a_missing_compiler_is_named() {
    let scratch = Scratch::new();
    for (compiler, words) in [("no-such-compiler", "no C compiler"), ("false", "failed")] {
        let mut command = scratch.command(&[]);
        let file = scratch.write("p.hir", "print(1)");
        let done = command.args(["run", "--engine", "native"]).arg(file).env("CC", compiler).output().unwrap();
        assert_eq!(done.status.code(), Some(1));
        assert_mentions(&String::from_utf8_lossy(&done.stderr), &[words, "--engine interp"]);
    }
}

#[test]
#[cfg(unix)]
fn a_compiler_may_refuse_to_tune_and_have_a_space_in_its_path() {
    use std::os::unix::fs::PermissionsExt;

    if !has_program("cc") {
        return;
    }
    let scratch = Scratch::new();
    let script = "#!/bin/sh\ncase \"$*\" in *-march=native*) exit 1 ;; esac\nexec cc \"$@\"\n";
    let compiler = scratch.path(scratch.write("my cc", script));
    std::fs::set_permissions(&compiler, std::fs::Permissions::from_mode(0o700)).unwrap();
    let mut command = scratch.command(&["run", "--engine", "native", scratch.write("p.hir", "print(6*7)")]);
    assert_eq!(common::Done::of(command.env("CC", compiler)).stdout, "42\n");
}

#[test]
#[ignore = "slow"]
fn the_c_of_each_example_compiles_on_its_own() {
    let scratch = Scratch::with_examples();
    for example in common::files("examples", "hir").into_iter().filter(|_| has_program("cc")) {
        scratch.expect(0, &["opt", example.to_str().unwrap(), "--emit", "c", "-o", "p.c"]);
        let done =
            Command::new("cc").args(["-c", "-Werror"]).arg("p.c").current_dir(scratch.path("")).output().unwrap();
        assert!(done.status.success(), "{example:?}: {}", String::from_utf8_lossy(&done.stderr));
    }
}

#[cfg(target_arch = "x86_64")]
#[test]
fn the_c_needs_no_flag_to_stay_unfused() {
    if has_program("cc") {
        let scratch = Scratch::new();
        let file = scratch.write("p.hir", "func main(a: float32x4, b: float32x4) { print(a*b + a) }");
        scratch.expect(0, &["opt", file, "--emit", "c", "-o", "p.c"]);
        let done = Command::new("cc").args(["-O3", "-mfma", "-S", "p.c"]).current_dir(scratch.path("")).status();
        assert!(done.unwrap().success());
        let assembly = String::from_utf8(scratch.read("p.s")).unwrap();
        assert!(assembly.contains("vmulps") && !assembly.contains("vfmadd"), "{assembly}");
    }
}

#[test]
fn the_repl_times_two_versions() {
    if has_program("cc") {
        let done = Scratch::with_examples().with_input(&[], ":load examples/accumulate.hir\n:licm\n:time\n");
        let rows = Vec::from_iter(done.stdout.lines().rev().take(2));
        assert!(done.code == 0 && rows[1].starts_with("[0]") && rows[0].starts_with("[1]"), "{}", done.stdout);
        assert_mentions(rows[0], &["s  :licm", " as "]);
    }
}

#[test]
fn a_deep_nest_does_not_stall_the_compiler() {
    let nest = "for (i, 0, x) {\na[i] = a[i] + x\n".repeat(1000) + &"}".repeat(1000);
    same_on_both(&format!("func main(x: int32 = 1) {{\nallocate a[int32 * 2]\n{nest}\nprint(a[0])\n}}"), 0, &[]);
}

#[test]
fn a_tangle_of_jumps_does_not_stall_the_compiler() {
    let block =
        |at| format!("b{at}: x = x*3 + {at}; i = i + 1; if (x % 7 == 0 && i < 9999) goto b{}\n", at * 7919 % 3000);
    same_on_both(&format!("entry: x = 3; i = 0\n{}print(x)", String::from_iter((0..3000).map(block))), 0, &[]);
}

/// Each fault is a hundred million iterations in, which is further than the interpreter is asked to go.
#[test]
fn a_late_fault_is_described_by_the_machine_code() {
    let faults = [
        ("a[1, i - 99999996] = 1", "index [1, 3] is out of bounds for `a`, which has extents [2, 3]"),
        ("print((a[ramp(4, 1, 4)] if ramp(0, 1, 4) != x4(2)))", "index 7 in lane 3 is out of bounds for `a`"),
        ("assert(i < 5, \"late\")", "assertion failed: late"),
        ("let p = new int8[1]; free p; p[0] = 1", "store to `p` after free"),
        ("allocate b[int8 * (5 - i)]", "negative extent -99999994 for `b`"),
    ];
    for (statement, message) in faults.into_iter().filter(|_| has_program("cc")) {
        let text = format!(
            "allocate a[int32 * 2 * 3]\nprint(7)\nfor (i, 0, 100000000) {{ if (i == 99999999) {{\n{statement}\n}} }}"
        );
        let scratch = Scratch::new();
        let done = scratch.expect(1, &["run", scratch.write("p.hir", &text), "--engine", "native"]);
        common::assert_mentions(&done.stderr, &[message, "p.hir:4:", "with i = 99999999"]);
        assert_eq!(done.stdout, "7\n");
        // Only the interpreter would say where a freed buffer came from.
        assert!(!done.stderr.contains("allocated here"), "{}", done.stderr);
    }
}

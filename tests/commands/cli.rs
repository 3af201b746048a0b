//! The commands, their files and their exit statuses.

use std::io::Read;
use std::process::Stdio;

use crate::common::{Scratch, assert_mentions};

const DOUBLE: &str = "func double(a: int32[w, h], b: out int32[w, h], k: int32 = 0) {
  for (i, 0, w*h) {
    b[i] = a[i + k]*2
  }
}
";

#[test]
fn a_buffer_goes_from_csv_through_npy_and_back() {
    let scratch = Scratch::new();
    scratch.write("double.hir", DOUBLE);
    scratch.write("a.csv", "1,2,3\n4,5,-6\n");
    scratch.expect(0, &["run", "double.hir", "--in", "a=a.csv", "--out", "b=b.npy"]);
    scratch.expect(0, &["run", "double.hir", "--in", "a=b.npy", "--out", "b=c.csv", "--opt"]);
    assert_eq!(scratch.read("c.csv"), b"4,8,12\n16,20,-24\n");
}

#[test]
fn a_failed_run_leaves_its_output_file_alone() {
    let scratch = Scratch::new();
    scratch.write("double.hir", DOUBLE);
    scratch.write("b.csv", "precious");
    let done = scratch.expect(1, &["run", "double.hir", "--in", "a=random:2x2", "--arg", "k=1", "--out", "b=b.csv"]);
    assert_mentions(&done.stderr, &["out of bounds", "double.hir:3:12", "i = 3"]);
    assert_eq!(scratch.read("b.csv"), b"precious");
}

#[test]
fn exit_statuses_tell_a_bad_command_line_from_a_bad_input() {
    let scratch = Scratch::new();
    scratch.write("ok.hir", "print(1)");
    scratch.expect(2, &["run", "ok.hir", "--arg", "n"]);
    scratch.expect(2, &["frobnicate"]);
    assert_mentions(&scratch.expect(1, &["run", "gone.hir"]).stderr, &["gone.hir"]);
    assert_mentions(&scratch.expect(1, &["opt", "ok.hir", "-p", "cse,lcim"]).stderr, &["did you mean `licm`"]);
    assert_mentions(&scratch.expect(1, &["opt", "ok.hir", "-p", "cse(all)"]).stderr, &["cse(lift-all)"]);
    assert_mentions(&scratch.expect(1, &["opt", "ok.hir", "-p", "cse("]).stderr, &["parentheses"]);
}

#[test]
fn runs_stop_at_their_limits() {
    let scratch = Scratch::new();
    scratch.write("p.hir", "for (i, 0, 10) {\n  let p = new uint8[100000]\n}");
    scratch.expect(0, &["run", "p.hir", "--max-steps", "10", "--max-memory", "2M"]);
    assert_mentions(&scratch.expect(1, &["run", "p.hir", "--max-steps", "9"]).stderr, &["--max-steps"]);
    assert_mentions(&scratch.expect(1, &["run", "p.hir", "--max-memory", "500K"]).stderr, &["--max-memory"]);
}

#[test]
fn fmt_checks_and_rewrites() {
    let scratch = Scratch::new();
    scratch.write("p.hir", "print( (1+2) )");
    scratch.expect(1, &["fmt", "--check", "p.hir"]);
    scratch.expect(0, &["fmt", "--write", "p.hir"]);
    scratch.expect(0, &["fmt", "--check", "p.hir"]);
    assert_eq!(scratch.read("p.hir"), b"print(1 + 2)\n");
}

#[test]
fn errors_are_available_as_json() {
    let done = Scratch::new().with_input(&["check", "-", "--message-format", "json"], "let a = 1\nprint(b)\n");
    let error: serde_json::Value = serde_json::from_str(&done.stdout).unwrap();
    assert_eq!((done.code, error["code"].as_str(), error["labels"][0]["line"].as_u64()), (1, Some("E0101"), Some(2)));
}

#[test]
fn a_file_as_windows_saves_it_reads_like_a_clean_one() {
    let scratch = Scratch::new();
    let clean = "// größe\nlet a = 1 // one\n\nprint(a +\n  2)\n";
    let wanted = scratch.expect(0, &["fmt", scratch.write("clean.hir", clean)]).stdout;
    let text = format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n").replace(" = ", "\u{a0}=\t"));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        assert_eq!(scratch.expect(0, &["fmt", scratch.write("SAVED.HIR", bytes)]).stdout, wanted);
    }
}

#[test]
fn colour_is_off_in_a_pipe_unless_forced() {
    let scratch = Scratch::with_examples();
    let args = ["opt", "examples/blur.hir", "-p", "cse", "--diff", "--why"];
    let plain = scratch.expect(0, &args).stderr;
    assert_mentions(&plain, &["@@ blur", "+         let t0 = max(x - 1, 0)", "now computed once"]);
    assert!(!plain.contains('\x1b'));
    assert!(scratch.command(&args).env("CLICOLOR_FORCE", "1").output().unwrap().stderr.contains(&0x1b));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let scratch = Scratch::new();
    let mut command = scratch.command(&["run", scratch.write("p.hir", "while (true) { print(1) }")]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 2]).unwrap();
    let done = child.wait_with_output().unwrap();
    assert_eq!((done.status.code(), &done.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn a_view_is_the_same_in_the_repl_and_a_wrong_name_gets_a_suggestion() {
    let scratch = Scratch::new();
    scratch.write("double.hir", DOUBLE);
    let graph = scratch.expect(0, &["show", "dom", "double.hir", "--dot"]).stdout;
    assert!(
        graph.starts_with("digraph") && scratch.screen(&[], ":load double.hir\n:show dom --dot\n").ends_with(&graph)
    );
    assert_mentions(&scratch.expect(1, &["show", "cgf", "double.hir"]).stderr, &["did you mean `cfg`?"]);
    assert_mentions(&scratch.expect(1, &["show", "liveness", "double.hir"]).stderr, &["did you mean `live`?"]);
    assert_mentions(&scratch.expect(1, &["show", "cfg", "double.hir", "--entry", "doubel"]).stderr, &["`double`"]);
}

#[test]
fn equiv_does_not_vouch_for_what_it_could_not_run() {
    let scratch = Scratch::new();
    let faults = scratch.write("faults.hir", "func main(x: int32) { allocate a[int32 * 0]; print(a[x]) }");
    let ends = scratch.write("ends.hir", "func main(x: int32) { print(x) }");
    let hangs = scratch.write("hangs.hir", "func main(x: int32) { while (x == 2) { }; print(x) }");
    let wider = scratch.write("wider.hir", "func main(x: int64) { print(x) }");
    assert!(scratch.expect(1, &["equiv", faults, ends]).stdout.starts_with("unknown: the first program finished on 0"));
    assert_mentions(&scratch.expect(1, &["equiv", ends, hangs]).stdout, &["unknown: ", "--arg x=2"]);
    assert_mentions(&scratch.expect(1, &["equiv", ends, wider]).stdout, &["different: ", "signature"]);
}

#[test]
fn checks_assume_what_substitute_does() {
    let script = "func twice(k: int32) -> int32 { return k*2 }\nfunc main(n: int32, m: int32) { print(twice(n) + m) }\n\
        :substitute(m=n + 1)\n:substitute(k=3)\n:equiv\n";
    let said = Scratch::new().screen(&[], script);
    assert_mentions(&said, &["same behaviour on", "where what `substitute` assumed holds"]);
    assert!(!said.to_lowercase().contains("different"), "{said}");
}

#[test]
fn the_cache_adds_a_counter_only_when_asked() {
    let scratch = Scratch::new();
    scratch.write("double.hir", DOUBLE);
    let run = |status, flags: &[&str]| {
        scratch.expect(status, &[&["run", "double.hir", "--in", "a=random:16x16"], flags].concat()).stderr
    };
    assert!(!run(0, &["--stats"]).contains("cache_misses"));
    assert!(run(0, &["--cache"]).ends_with("cache_misses              32\n"));
    // The two buffers are a whole cache apart, so with one way each access evicts the other's line.
    assert_mentions(&run(0, &["--cache=1K,1,64", "--stats=json"]), &["\"cache_misses\":512"]);
    assert_mentions(&run(2, &["--cache=1K,1,60"]), &["power of two"]);
}

#[test]
fn completions_know_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert_mentions(&Scratch::new().expect(0, &["completions", shell]).stdout, &["equiv", "time-passes"]);
    }
}

/// A folder with a file of each kind that an output could destroy, and the names of those.
fn precious_files() -> (Scratch, [&'static str; 8]) {
    let scratch = Scratch::with_examples();
    let program = "func f(a: uint8[w, h], r: out uint8[w, h], s: out uint8[w, h]) { r[0, 0] = a[0, 0] + 1 }";
    scratch.expect(0, &["run", scratch.write("p.hir", program), "--in", "a=random:2x2", "--out", "r=in.png"]);
    scratch.write("plain", program);
    scratch.write("notes.txt", "Dear reader,");
    scratch.write("data.json", "{\"marks\": [1, 2]}");
    scratch.write("talk.repl", ":load p.hir\n:script talk.repl\n");
    scratch.write("t.csv", "1,2\n");
    scratch.write("dump", scratch.read("examples/blur.stmt"));
    (scratch, ["p.hir", "in.png", "plain", "notes.txt", "data.json", "talk.repl", "t.csv", "dump"])
}

#[test]
#[cfg(unix)]
fn an_output_replaces_no_input_and_no_file_of_another_kind() {
    let (scratch, names) = precious_files();
    std::os::unix::fs::symlink("in.png", scratch.path("soft.png")).unwrap();
    std::os::unix::fs::symlink("plain", scratch.path("soft.html")).unwrap();
    std::os::unix::fs::symlink("t.csv", scratch.path("soft.npy")).unwrap();
    std::fs::hard_link(scratch.path("in.png"), scratch.path("hard.png")).unwrap();
    let before = names.map(|name| scratch.read(name));
    let commands = [
        "report p.hir -o p.hir",
        "report p.hir -o new.hir",
        "report p.hir -o soft.html",
        "report plain -o examples/../plain",
        "report p.hir --in a=in.png -o in.png",
        "opt p.hir --emit c -o p.hir",
        "opt plain --emit c -o plain",
        "opt p.hir --emit json -o p.hir",
        "opt p.hir -o notes.txt",
        "opt p.hir -o data.json",
        "opt p.hir -o in.png",
        "import dump -o dump",
        "import examples/blur.stmt -o examples/blur.stmt",
        "run p.hir --in a=in.png --out r=./in.png",
        "run p.hir --in a=in.png --out a=soft.png",
        "run p.hir --in a=in.png --out r=hard.png",
        "run p.hir --in a=in.png --out r=soft.npy",
        "run p.hir --in a=in.png --out r=new.png --out s=./new.png",
        "replay talk.repl",
    ];
    for command in commands {
        let done = scratch.expect(1, &Vec::from_iter(command.split(' ')));
        assert!(done.stderr.contains("cannot write") || done.stderr.contains("two buffers"), "{command}: {done:?}");
    }
    for input in [":report p.hir", ":script plain", ":save talk.repl", ":save notes.txt", ":out r=soft.png"] {
        let done = scratch.with_input(&[], &format!(":load p.hir\n:in a=in.png\n{input}\n"));
        assert_mentions(&done.stderr, &["cannot write"]);
    }
    let done = scratch.with_input(&[], ":load p.hir\n:out r=in.png\n:in a=in.png\n:run\n:reset\n:save p.hir\n");
    assert_mentions(&done.stderr, &["would replace the input", "no program yet"]);
    assert_eq!(names.map(|name| scratch.read(name)), before);
}

#[test]
fn an_output_replaces_nothing_that_only_looks_like_it() {
    let (scratch, page) = (Scratch::new(), "<!doctype html>\n<title>Mine</title>\n");
    scratch.write("p.hir", "print(2)\n");
    for (command, name, text) in [
        ("opt", "notes.txt", "// my notes\n"),
        ("opt", "hello.py", "print(1)\n"),
        ("opt", "mine.c", "int main(void) {}\n"),
        ("report", "page.php", page),
        ("report", "index.html", page),
    ] {
        assert_mentions(
            &scratch.expect(1, &[command, "p.hir", "-o", scratch.write(name, text)]).stderr,
            &["would replace"],
        );
        assert_eq!(scratch.read(name), text.as_bytes());
    }
    scratch.expect(0, &["opt", "hello.py", "-o", "hello.py"]);
    assert_eq!(scratch.with_input(&[], "print(1)\n:save bare\n:save bare\n").code, 0);
}

#[test]
fn an_output_takes_the_form_of_its_extension_and_may_replace_its_like() {
    let (scratch, _) = precious_files();
    let commands = ["opt p.hir -o a.json", "opt p.hir -o a.c", "import dump -o b.JSON", "opt p.hir -o p.hir"];
    let unnamed = ["opt p.hir -o a.txt", "opt p.hir --emit c -o a.h", "report p.hir -o page", "opt plain -o plain"];
    for command in [commands, unnamed, commands, unnamed].concat() {
        scratch.expect(0, &Vec::from_iter(command.split(' ')));
    }
    let done = scratch.with_input(&[], ":load p.hir\n:save c.json\n:load c.json\n:save c.json\n:script s\n:script s\n");
    assert_eq!(done.code, 0, "{done:?}");
    for (name, start) in [("a.json", "{"), ("b.JSON", "{"), ("c.json", "{"), ("a.c", "/*"), ("a.txt", "func")] {
        assert!(scratch.read(name).starts_with(start.as_bytes()), "{name}");
    }
}

#[test]
#[cfg(unix)]
fn a_saved_case_does_not_replace_a_program_that_is_being_checked() {
    let scratch = Scratch::new();
    let files = [scratch.write("p.hir", "print(2 + 1)\n"), scratch.write("p-hir.before.hir", "print(7)\n")];
    scratch.expect(1, &["test", "-p", "exec-text(sed s/+/-/)", files[0], files[1], "--save", "."]);
    assert_eq!(scratch.read(files[1]), b"print(7)\n");
    assert!(scratch.path("p-hir-again.before.hir").exists());
}

#[test]
fn fmt_gives_the_json_form_with_no_pass_applied() {
    let scratch = Scratch::new();
    let json = scratch.expect(0, &["fmt", scratch.write("p.hir", "print(1 + 2)\n"), "--emit", "json"]).stdout;
    assert_eq!(scratch.expect(0, &["fmt", scratch.write("p.json", json)]).stdout, "print(1 + 2)\n");
    scratch.expect(2, &["fmt", "p.hir", "--emit", "json", "--write"]);
}

#[test]
#[cfg(unix)]
fn a_report_does_not_say_where_its_files_are() {
    let (scratch, elsewhere) = (Scratch::new(), Scratch::new());
    std::fs::create_dir(elsewhere.path("secret place")).unwrap();
    let write = |name: &str, text: &str| elsewhere.path(elsewhere.write(name, text)).display().to_string();
    let program = write("secret place/p.hir", "func f(a: int32[n]) { print(a[0] + 1) }");
    let table = format!("a={}", write("secret place/t.csv", "1,2\n"));
    let pass = format!("exec-text(sh '{}')", write("secret place/pass.sh", "echo $0 $PWD/log >&2; sed s/+/-/"));
    scratch.irlang(&["report", &program, "--in", &table, "-p", &pass, "-o", "a.html"]);
    scratch.with_input(&["repl", &program], &format!(":in {table}\n:{pass}\n:report b.html\n"));
    for name in ["a.html", "b.html"] {
        let page = String::from_utf8(scratch.read(name)).unwrap();
        assert_mentions(&page, &["p.hir", "pass.sh"]);
        assert!(!page.contains("secret") && !page.contains(".tmp"), "{name}");
    }
}

#[test]
fn a_forced_reorder_does_not_claim_to_be_safe() {
    let scratch = Scratch::new();
    let nest = "func main(a: int32[8, 8]) { for (y, 1, 7) { for (x, 0, 7) { a[x, y] = a[x + 1, y - 1] } } }";
    let said = scratch.expect(0, &["opt", scratch.write("p.hir", nest), "-p", "reorder(y, x, force)", "--why"]).stderr;
    assert!(said.contains("forced") && !said.contains("no dependence is reversed"), "{said}");
}

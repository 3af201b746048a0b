//! A session as a language server or a web page drives it: with no terminal, no disk, and replies as JSON.

use std::path::Path;
use std::rc::Rc;

use serde_json::{Value, json};

use crate::engine::Limits;
use crate::files;
use crate::host::{Host, MemoryHost};
use crate::session::Session;

const SQUARES: &str = "func main(x: int32) {\n  print(x*x + x*x)\n}\n";

/// A session whose host holds these files.
fn session_with(files: &[(&str, &str)]) -> (Session, Rc<MemoryHost>) {
    let host = Rc::new(MemoryHost::default());
    for (name, text) in files {
        host.write(&[(Path::new(name), text.as_bytes())]).unwrap();
    }
    (Session::new(host.clone(), Limits::default(), Default::default()), host)
}

fn ask(session: &mut Session, input: &str) -> Value {
    let replies = serde_json::to_value(session.input(input)).unwrap();
    assert!(!replies.to_string().contains("\\u001b"), "a colour code is in {replies}");
    replies
}

#[test]
fn a_pass_gives_a_diff_counters_a_verdict_and_remarks() {
    let (mut session, _) = session_with(&[("a.hir", SQUARES)]);
    ask(&mut session, ":load a.hir");
    assert_eq!(ask(&mut session, ":arg x=3"), json!([]));
    assert_eq!(ask(&mut session, ":run"), json!([{"kind": "printed", "data": "18\n"}]));

    let replies = ask(&mut session, ":cse");
    let removed = &replies[0]["data"]["hunks"][0]["lines"][1];
    assert_eq!((&removed["kind"], &removed["text"]), (&json!("removed"), &json!("  print(x*x + x*x)")));
    let applied = &replies[1]["data"];
    let changed = json!([{"name": "ops", "before": 3, "after": 2}, {"name": "multiplies", "before": 2, "after": 1}]);
    assert_eq!(applied["savings"]["counted"]["changed"], changed);
    assert!(applied["verdict"]["tested"]["inputs"].as_u64().unwrap() > 10);
    assert_eq!(applied["remarks"], json!({"done": 1, "left_alone": 0}));

    let remark = &ask(&mut session, ":why")[0]["data"]["listed"][0];
    assert_eq!((&remark[0], &remark[1]["labels"][0]["line"]), (&json!("done"), &json!(2)));
    let graph = &ask(&mut session, ":show cfg")[0]["data"]["pictures"][0]["graphs"][0];
    assert_eq!((&graph["nodes"][0]["lines"][0], &graph["edges"][0]["to"]), (&json!("B0 (entry)"), &json!(1)));
}

#[test]
fn errors_and_differences_name_their_places() {
    let (mut session, _) = session_with(&[("a.hir", SQUARES), ("bad.hir", "print(1)\nprint(y)\n")]);
    let error = &ask(&mut session, ":load bad.hir")[0]["data"][0];
    let label = &error["labels"][0];
    assert_eq!(
        json!([error["code"], label["file"], label["line"], label["column"]]),
        json!(["E0101", "bad.hir", 2, 7])
    );

    ask(&mut session, ":load a.hir");
    let replies = serde_json::to_value(session.edited(0, SQUARES.replace('+', "-"))).unwrap();
    let labels = &replies[1]["data"]["different"]["parting"]["labels"];
    assert_eq!(json!([labels[0]["file"], labels[1]["file"]]), json!(["a.hir", "<edit 1>"]));
}

#[test]
fn files_and_processes_are_those_of_the_host() {
    let doubler = "func f(a: int32[n], b: out int32[n]) { for (i, 0, n) { b[i] = a[i]*2 } }";
    let (mut session, host) = session_with(&[("f.hir", doubler), ("a.csv", "1\n2\n")]);
    for input in [":load f.hir", ":in a=a.csv", ":out b=b.csv", ":run", ":save g.hir", ":report r.html"] {
        let replies = ask(&mut session, input);
        assert_ne!(replies[0]["kind"], "errors", "{replies}");
    }
    let read = |name: &str| files::read_text(&*host, Path::new(name)).unwrap();
    assert_eq!(read("b.csv"), "2\n4\n");
    assert!(read("g.hir").contains("b[i] = a[i]*2") && read("r.html").starts_with("<!doctype html>"));

    ask(&mut session, ":split(i, 2)");
    for (input, code) in [(":exec(cat)", "E0404"), (":equiv --prove", "E0501"), (":time", "E0502")] {
        assert_eq!(ask(&mut session, input)[0]["data"][0]["code"], code, "{input}");
    }
}

#[test]
fn a_lesson_gives_its_page_and_its_cue() {
    let (mut session, _) = session_with(&[]);
    let replies = ask(&mut session, ":learn cse");
    assert_eq!((&replies[1]["kind"], &replies[1]["data"]["number"]), (&json!("page"), &json!(1)));
    let cue = &replies.as_array().unwrap().last().unwrap()["data"]["cue"];
    let answer = ask(&mut session, cue["type"].as_str().unwrap());
    assert_eq!(answer.as_array().unwrap().last().unwrap()["kind"], "guidance");
}

#[test]
fn an_error_names_the_command_and_leaves_the_users_words_alone() {
    let (mut session, _) = session_with(&[("a.hir", SQUARES)]);
    ask(&mut session, ":load a.hir");
    assert_eq!(ask(&mut session, ":arg x=--in")[0]["data"][0]["message"], "`:arg x=--in` is not a valid int32");
}

//! Every lesson as a student would go through it, lessons from files, and saved sessions.

use std::collections::BTreeMap;

use crate::common::{self, Done, Scratch, assert_mentions};

/// Each directive's name, the rest of its line, and its text.
fn directives(lesson: &str) -> Vec<(&str, &str, &str)> {
    let parts = lesson.split("\n@").skip(1).map(|part| part.split_once('\n').unwrap_or((part, "")));
    parts.map(|(line, text)| line.split_once(' ').map_or((line, "", text), |(name, rest)| (name, rest, text))).collect()
}

fn built_in() -> Vec<(String, String)> {
    let read = |path: std::path::PathBuf| {
        (path.file_stem().unwrap().display().to_string(), std::fs::read_to_string(path).unwrap())
    };
    common::files("src/lesson/course", "lesson").into_iter().map(read).collect()
}

/// The inputs of a student who does as they are told.
fn obedient(lesson: &str) -> String {
    let input = |(name, rest, text): (&str, &str, &str)| match name {
        "step" | "exercise" => ":next\n".into(),
        "try" | "try-error" => format!("{rest}\n"),
        "hint" => ":hint\n".into(),
        "solution" => format!(":solution\n{text}\n:check\n"),
        _ => String::new(),
    };
    directives(lesson).into_iter().map(input).collect::<String>().replacen(":next\n", "", 1) + ":next\n"
}

fn own_lesson(text: &str, input: &str) -> Done {
    let scratch = Scratch::new();
    scratch.with_input(&["learn", scratch.write("own.lesson", text)], input)
}

#[test]
fn every_lesson_can_be_followed_to_its_end() {
    let list = Scratch::new().expect(0, &["learn"]).stdout;
    for (name, lesson) in built_in() {
        assert_mentions(&list, &[format!("  {name} ")]);
        assert!(lesson.lines().all(|line| line.chars().count() <= 79), "{name} is too wide for a terminal");
        let done = Scratch::new().with_input(&["learn", &name], &obedient(&lesson));
        assert_eq!(done.code, 0, "{name}\n{}{}", done.stdout, done.stderr);
        assert_mentions(&done.stdout, &["tested: no difference", "You solved 1 of 1 exercise."]);
        assert!(!done.stdout.contains("proved"));
        let is_prose = |kind: &str| ["step", "exercise", "try", "try-error", "hint", "solved"].contains(&kind);
        let prose: Vec<&str> =
            directives(&lesson).iter().filter(|found| is_prose(found.0)).map(|found| found.2.trim()).collect();
        assert_mentions(&done.stdout, &prose);

        // What a remark quotes must be on the screen for some other reason than that the prose has it.
        let printed = prose.iter().fold(done.stdout.clone(), |screen, text| screen.replace(text, ""));
        let printed = printed.lines().filter(|line| !line.starts_with('»')).collect::<String>();
        for (_, _, remark) in directives(&lesson).into_iter().filter(|found| found.0.starts_with("try")) {
            let quoted = remark.split('`').skip(1).step_by(2).filter(|code| !code.starts_with(':') && *code != "-");
            let figures = remark
                .split_whitespace()
                .map(|word| word.trim_end_matches(['.', ',']))
                .filter(|word| word.contains(",0"));
            assert_mentions(&printed, &quoted.chain(figures).collect::<Vec<_>>());
        }
    }
}

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct WrongAnswer {
    change: Option<[String; 2]>,
    input: Option<String>,
    says: String,
}

#[test]
fn every_exercise_refuses_wrong_answers_and_no_answer() {
    let answers: BTreeMap<String, Vec<WrongAnswer>> =
        toml::from_str(include_str!("../teaching/wrong_answers.toml")).unwrap();
    for (name, lesson) in built_in() {
        let directives = directives(&lesson);
        let way_there = ":next\n".repeat(directives.iter().filter(|found| found.0 == "step").count());
        let solution = directives.iter().find(|found| found.0 == "solution").unwrap().2;
        let nothing = WrongAnswer { change: None, input: Some(String::new()), says: "misses the goal".into() };
        for WrongAnswer { change, input, says } in answers[&name].iter().chain([&nothing]) {
            let answer = input.clone().or(change.as_ref().map(|[old, new]| solution.replace(old, new))).unwrap();
            let done = Scratch::new().with_input(&["learn", &name], &format!("{way_there}{answer}\n:check\n:next\n"));
            assert_eq!((done.code, done.stderr.as_str()), (1, ""), "{name}: {answer}\n{}", done.stdout);
            assert_mentions(&done.stdout, &["Not yet:", says, "You solved 0 of 1"]);
        }
    }
}

#[test]
fn the_lesson_in_the_manual_works() {
    let lesson =
        include_str!("../../docs/lessons.md").split("```lesson\n").nth(1).unwrap().split("```").next().unwrap();
    let done = own_lesson(lesson, &obedient(lesson));
    assert_eq!(done.code, 0, "{done:?}");
    assert_mentions(&done.stdout, &["Now it has a name.", "Solved."]);
}

#[test]
fn a_student_who_strays_is_brought_back() {
    let done = Scratch::new().with_input(&[], ":learn licm\n:opt\n:licm\n:reset\n:again\n: licm\n:next\n:back\n");
    assert_eq!(done.code, 0, "{done:?}");
    assert_mentions(&done.stdout, &["expects another program", "brings back the lesson's page"]);
    assert_eq!(done.stdout.matches("is called speculation").count(), 1);
    let done = Scratch::new().with_input(&[], ":check\n:learn lcim\n:learn licm\n:back\n:hint\n");
    assert_mentions(&done.stderr, &["no lesson is open", "did you mean `licm`", "first page", "not an exercise"]);
}

#[test]
fn an_edit_in_an_exercise_is_judged_against_the_original() {
    let lesson = "@title T\n@exercise E\n@program\nprint(1 + 1)\n@by hand\n@goal ops <= 0";
    let done = own_lesson(lesson, ":edit <<END\nprint(3)\nEND\n:edit <<END\nprint(2)\nEND\n:check\n");
    assert!(done.stdout.contains("Solved.") && !done.stdout.contains("DIFFERENT"), "{done:?}");
}

#[test]
fn a_pass_is_not_work_by_hand_however_its_result_comes_back() {
    let lesson = "@title T\n@exercise E\n@program\nprint(1 + 1)\n@by hand\n@goal ops <= 0";
    for detour in [
        "",
        ":save a.hir\n:load a.hir",
        ":save a.json\n:again\n:load ./a.json\n:reload",
        ":save a.hir\n:reset\n:load a.hir\n:save b.hir\n:learn own.lesson\n:load b.hir",
        ":edit 1 <<END\nprint(2) // mine\nEND",
    ] {
        let done = own_lesson(lesson, &format!(":simplify\n{detour}\n:check\n"));
        assert_mentions(&done.stdout, &["to be done by hand"]);
    }
    let honest = ":simplify\n:save a.hir\n:again\n:edit <<END\nprint(2)\nEND\n:save a.hir\n:load a.hir\n:check\n";
    assert_mentions(&own_lesson(lesson, honest).stdout, &["Solved."]);
}

#[test]
fn structured_code_does_not_meet_a_goal_for_instructions() {
    let lesson = "@title T\n@exercise E\n@program\nentry:\n  x = 2\n  print(x)\n@goal instructions <= 2\n";
    let refused = own_lesson(lesson, "func main() { print(2) }\n:check\n");
    assert_mentions(&refused.stdout, &["counts only block form, and `main` is structured"]);
    let solved = own_lesson(lesson, "entry:\n  print(2)\n\n:check\n");
    assert_eq!((refused.code, solved.code), (1, 0), "{solved:?}");
}

#[test]
fn an_error_in_a_lesson_names_its_line() {
    let exercise = "@title T\n@exercise E\n@program\nfunc f(a: int32[n]) { print(a[2]) }\n";
    for (text, place, words) in [
        ("".into(), ":1:", "starts with `@title"),
        ("hello".into(), ":1:", "starts with `@title"),
        ("@title T".into(), ":1:", "no `@step`"),
        ("@title T\n\nprose".into(), ":3:", "takes no text"),
        ("@title T\n@stpe S".into(), ":2:", "did you mean `@step`"),
        ("@title T\r\n@step\r\n".into(), ":2:", "`@step HEADING`"),
        ("@title T\n@try 1".into(), ":2:", "belongs in a `@step` or"),
        ("@title T\n@step S\n@hint\nx".into(), ":3:", "belongs in an `@exercise`"),
        ("@title T\n@step S\n@program\n\nprint(1)\nprint(nope)".into(), ":6:7", "nope"),
        ("@title T\n@step S\n@example ../secret".into(), ":3:", "no example"),
        ("@title T\n@step S\n@try :cse\x1b[8m".into(), "line 3", "control character"),
        (exercise.to_string(), ":2:", "needs a `@goal`"),
        (format!("{exercise}@goal opps <= 1"), ":5:", "no counter `opps`"),
        (format!("{exercise}@goal ops < 1"), ":5:", "COUNTER <= NUMBER"),
        (format!("{exercise}@goal cache_misses <= 1"), ":2:", "needs a `@cache`"),
        (format!("{exercise}@goal ops <= 1"), ":4:", "`@in a=random:64`"),
        (format!("{exercise}@goal ops <= 1\n@in b=random:4"), ":2:", "no such input buffer"),
        (format!("{exercise}@goal ops <= 1\n@in a=random:1"), ":4:", "out of bounds"),
        (format!("{exercise}@in a=data.csv"), ":5:", "cannot read a file"),
    ] {
        let done = own_lesson(&text, "");
        assert_eq!((done.code, done.stdout.as_str()), (1, ""), "{text}");
        assert_mentions(&done.stderr, &["own.lesson", place, words]);
        assert!(!done.stderr.contains("=FILE"), "{}", done.stderr);
    }
}

#[test]
fn a_lesson_runs_none_of_its_commands() {
    let commands = ":save made\n:exec(touch made)\n:edit\n";
    let lesson = format!(
        "@title T\n@step S\n{commands}@program\nprint(1)\n@try :save made\n@try :exec(touch made)\n\
         @exercise E\n@program\nprint(1)\n@goal ops <= 0\n@hint\n{commands}@solution\n{commands}@solved\n{commands}"
    );
    let scratch = Scratch::new();
    let done = scratch.with_input(
        &["learn", scratch.write("own.lesson", lesson)],
        "\n:again\n:next\n:hint\n:solution\n:check\n:next\n",
    );
    assert_eq!((done.code, done.stderr.as_str()), (0, ""));
    assert!(done.stdout.contains("Solved.") && !scratch.path("made").exists());
}

#[test]
#[cfg(unix)]
fn a_saved_session_replays_without_its_failures_or_its_editor() {
    let scratch = Scratch::new();
    scratch.write("my start.hir", "func f(x: int32) {\n  print(x*x + x*x)\n}\n");
    scratch.write("edited.hir", "/*\nEND\n:quit\n*/\nfunc f(x: int32) {\n  print(x*x*2)\n}\n");
    let typed =
        "// Share it.\n:cse\n:frob\nlet y = nope()\n:edit\n:arg x=3\n:script talk.repl\n:run\n:script talk.repl\n";
    let stdin = std::fs::File::open(scratch.path(scratch.write("typed", typed))).unwrap();
    scratch.command(&["repl", "my start.hir"]).env("EDITOR", "cp edited.hir").stdin(stdin).output().unwrap();
    let script = String::from_utf8(scratch.read("talk.repl")).unwrap();
    let edit = format!(":edit <<END_\n{}END_", String::from_utf8(scratch.read("edited.hir")).unwrap());
    assert_eq!(script, format!(":load 'my start.hir'\n// Share it.\n:cse\n{edit}\n:arg x=3\n:run\n"));
    let shown = scratch.expect(0, &["replay", "talk.repl"]).stdout;
    assert_mentions(&shown, &["// Share it.\n[0]> :cse\n", "+   print(x*x*2)", "[2]> :run\n18\n"]);
    assert!(scratch.with_input(&[], &script).stdout.ends_with("\n18\n"));
    assert_mentions(&scratch.with_input(&[], ":edit <<END\nprint(1)\n").stderr, &["has no end"]);
}

#[test]
#[cfg(unix)]
fn a_replay_waits_for_enter_and_can_be_paused() {
    let scratch = Scratch::new();
    let mut command =
        scratch.command(&["replay", scratch.write("talk.repl", "let n = 40\n// Aside\nn + 2\n:save skipped\nn + 3\n")]);
    command.env("TERM", "xterm").env("NO_COLOR", "1");
    let mut session = rexpect::session::spawn_command(command, Some(30_000)).unwrap();
    let conversation = [
        ("", &["]> let n = 40"][..]),
        ("\r", &["// Aside", "]> n + 2"]),
        ("\x03", &["paused", "]> "]),
        ("n*5\r", &["200: int32", "]> "]),
        ("\r", &["]> n + 2"]),
        ("\r", &["42: int32", "]> :save skipped"]),
        ("\x15\r", &["]> n + 3"]),
        ("\r", &["43: int32", "the end of the script", "]> "]),
    ];
    for (keys, replies) in conversation {
        session.send(keys).unwrap();
        session.flush().unwrap();
        replies.iter().for_each(|reply| _ = session.exp_string(reply).unwrap());
    }
    assert!(!scratch.path("skipped").exists());
}

//! Generated sessions, which must give the same answers with passes between their inputs as without.
//!
//! `IRLANG_SEEDS=0..4000 cargo test --lib session` tries more of them than the default.

use fastrand::Rng;

use crate::engine::Limits;
use crate::host::MemoryHost;
use crate::ir::Program;
use crate::session::history::Origin;
use crate::session::{Reply, Session, inputs};
use crate::tests::properties::seeds;
use crate::validate::generate;
use std::rc::Rc;

const OPENING: [&str; 6] = [
    "var x = 1",
    "var y = 2",
    "let k = 3",
    "allocate a[int32 * 8]; allocate b[int32 * 8]",
    "func f(p: int32[8], q: int32[8], n: int32) -> int32 { p[0] = n; q[0] = n + 1; return p[0] }",
    "func g(n: int32) -> int32 { return n*n }",
];

/// Each `V` becomes a variable, each `B` a buffer and each `N` a digit.
const INPUTS: &[&str] = &[
    "V = V*N + k",
    "V = N",
    "let k = V + N",
    "B[N] = V",
    "for (i, 0, 8) { B[i] = B[i] + i*V }",
    "for (j, 1, 7) { B[j] = B[j - 1] + N }",
    "if (V > N) { V = g(k) } else { B[N] = N }",
    "print(V, B[N], k)",
    "print(f(B, B, N))",
    "let r = new<int32>(2); r[1] = V",
    "r[1] + k",
    "V + k",
    "B[N]",
    "g(V)",
    "f(B, B, V)",
    "V*u + V*u",
    "(u + N)*(u + N)",
    ":type V + k",
    ":type t0",
    "func g(n: int32) -> int32 { return n + N }",
    "func g(n: int32) -> int32 { print(n); return N }",
    "func f(p: int32[8], q: int32[8], n: int32) -> int32 { q[N] = p[N] + g(n); return q[N] }",
    ":edit",
];

/// Some of these change behaviour, which must make no difference either.
const PASSES: &[&str] = &[
    ":opt",
    ":opt",
    ":dce",
    ":inline",
    ":apply const-prop,simplify,dce",
    ":apply cse,gvn,licm",
    ":apply mem2reg,inline-lets",
    ":early-free",
    ":ssa",
    ":lower",
    ":apply simplify,to-ssa,lvn",
    ":substitute(n=N)",
    ":split(i, 4)",
    ":unroll(i)",
    ":vectorize(j, 4, force)",
];

fn filled(template: &str, random: &mut Rng) -> String {
    let fill = |letter: char| match letter {
        'V' => random.choice(['x', 'y']).unwrap(),
        'B' => random.choice(['a', 'b']).unwrap(),
        'N' => random.char('0'..='7'),
        other => other,
    };
    template.chars().map(fill).collect()
}

/// One session in four is a generated program, typed a statement at a time.
fn typed_inputs(seed: u64, random: &mut Rng) -> Vec<String> {
    if seed.is_multiple_of(4) {
        let mut programs = (seed << 16..).map(generate::program);
        let bare = programs.find(|text| !text.contains("func main(")).unwrap();
        let (functions, statements): (Vec<_>, Vec<_>) = inputs(&bare).partition(|input| input.starts_with("func "));
        return [vec![functions.join("\n")], statements].concat();
    }
    let more = (0..12).map(|_| filled(random.choice(INPUTS).unwrap(), random));
    OPENING.map(String::from).into_iter().chain(more).collect()
}

/// What the input prints and replies, or its errors. The editor of an `:edit` adds a line.
fn answer(session: &mut Session, input: &str) -> String {
    let mut replies = session.input(input);
    if let Some(Reply::Edit { number, text }) = replies.last() {
        replies = session.edited(*number, format!("{text}// edited\n"));
    }
    let mut said = String::new();
    for reply in replies {
        match reply {
            // A note may say that passes have run.
            Reply::Note(_) => {}
            Reply::Errors(errors) => said.extend(errors.iter().map(|error| format!("error: {}\n", error.diagnostic))),
            _ => said += &serde_json::to_string(&reply).unwrap(),
        }
    }
    said
}

fn new_session() -> Session {
    Session::new(Rc::new(MemoryHost::default()), Limits::default(), Default::default())
}

/// Some passes, and perhaps a step back over one of them.
fn apply_passes(session: &mut Session, random: &mut Rng, log: &mut String) {
    for _ in 0..random.u8(1..=2) {
        let pass = filled(random.choice(PASSES).unwrap(), random);
        let said = answer(session, &pass);
        *log += &format!("{pass}\n");
        assert!(!said.contains("invalid IR"), "{log}{said}");
        if session.history.current().origin == Origin::Pass && random.u8(..6) == 0 {
            answer(session, ":undo");
            *log += ":undo\n";
        }
    }
}

#[test]
fn passes_between_inputs_change_no_answer() {
    let mut rewrites = 0;
    // A session is as much work as several programs, so by default there are fewer of them.
    let is_default = std::env::var_os("IRLANG_SEEDS").is_none();
    for seed in if is_default { 0..seeds().end / 10 } else { seeds() } {
        let mut random = Rng::with_seed(seed);
        let (mut plain, mut optimised, mut log) = (new_session(), new_session(), String::new());
        for input in typed_inputs(seed, &mut random) {
            log += &format!("{input}\n");
            assert_eq!(answer(&mut optimised, &input), answer(&mut plain, &input), "seed {seed}:\n{log}");
            if random.u8(..3) == 0 {
                apply_passes(&mut optimised, &mut random, &mut log);
            }
        }
        assert_eq!(optimised.written().to_string(), plain.program().to_string(), "seed {seed}:\n{log}");
        let history = &optimised.history;
        rewrites += (0..history.count()).filter(|&number| history.get(number).origin == Origin::Pass).count();
    }
    assert!(rewrites > 0, "no pass changed anything");
}

#[test]
fn every_version_is_rebuilt_as_it_was() {
    for seed in 0..12 {
        let mut random = Rng::with_seed(seed);
        let (mut session, mut programs) = (new_session(), vec![Program::default()]);
        for input in typed_inputs(seed, &mut random) {
            let pass = filled(random.choice(PASSES).unwrap(), &mut random);
            for input in [&input, random.choice(["", "", &pass, ":undo"]).unwrap()] {
                let start = session.version_number();
                answer(&mut session, input);
                if !input.is_empty() && input != ":undo" {
                    programs.truncate(session.version_number().min(start + 1));
                    // Passes that had to lower first have made several versions.
                    for number in programs.len()..session.version_number() {
                        programs.push(Program::clone(&session.history.program(number)));
                    }
                    programs.push(session.program().clone());
                }
            }
        }
        for (number, program) in programs.iter().enumerate() {
            assert!(session.history.program(number).functions == program.functions, "seed {seed}, version {number}");
        }
    }
}

//! Feeds each reader damaged copies of good input. It may refuse them, but must not panic, and what it accepts must
//! survive the passes.
//!
//! `IRLANG_SEEDS=0..10000000 cargo test --release --lib fuzz` goes on for longer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::properties::{apply, compile, inputs, keeps, observe, reads_back, seeds};
use crate::diagnostic::{Code, Diagnostic, Located, Sources};
use crate::engine::Limits;
use crate::host::{Host, MemoryHost};
use crate::ir::{Form, Program, verify};
use crate::passes::rules::RuleSet;
use crate::passes::{Options, PASSES, Pipeline};
use crate::session::{COMMANDS, Reply, Session};
use crate::validate::{generate, rule};
use crate::{json, load, report};
use std::rc::Rc;

#[rustfmt::skip]
const SPICE: &[&str] = &[
    "0", "1", "-1", "2147483647", "-2147483648", "4294967296", "99999999999999999999", "1e999", "1024", "65536", "0.5f",
    "(", ")", "[", "]", "{", "}", ",", "\n", ";", "\"", "\\", "/*", "//", "=", "#", "#2", "é", "\u{1f600}", "\0", "“", "−",
    "null", "true", "x4", "ramp", "force", "free", "break", "return", "let", "in", "ref<", "uint8", "int64x3", "float32",
];
const LOOPS: &str = include_str!("../../examples/matmul.hir");

/// Words, and the characters between them.
fn pieces(text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '$');
    let mut found: Vec<&str> = Vec::new();
    for piece in text.split_inclusive(|c| !is_word(c)) {
        let (word, rest) = piece.split_at(piece.trim_end_matches(|c| !is_word(c)).len());
        found.extend([word, rest].into_iter().filter(|part| !part.is_empty()));
    }
    found
}

/// Half of the changes put a word in the place of a similar one, so that the text often still parses.
pub fn damaged(text: &str, random: &mut fastrand::Rng) -> String {
    let by_line = random.u8(..4) == 0;
    let mut parts = if by_line { text.split_inclusive('\n').collect() } else { pieces(text) };
    let kind = |part: &str| part.chars().next().map(|c| (c.is_numeric(), c.is_alphabetic(), "+-*/%<>&|^".contains(c)));
    for _ in 0..random.u8(1..4) {
        let (Some(at), Some(other)) = (random.choice(0..parts.len()), random.choice(0..parts.len())) else { break };
        match random.u8(..12) {
            0 => _ = parts.remove(at),
            1 => parts.insert(at, parts[other]),
            2 => parts.swap(at, other),
            3 => parts.insert(at, SPICE[random.usize(..SPICE.len())]),
            4 if random.u8(..4) == 0 => parts.truncate(at),
            4 | 5 => parts[at] = SPICE[random.usize(..SPICE.len())],
            _ => {
                let Some(at) = (at..parts.len()).find(|&at| kind(parts[at]) != kind(" ")) else { continue };
                let pool = if random.bool() { &parts[other..] } else { &SPICE[random.usize(..SPICE.len())..] };
                parts[at] = pool.iter().find(|part| kind(part) == kind(parts[at])).unwrap_or(&parts[at]);
            }
        }
    }
    parts.concat()
}

/// `try_it` says whether the text was accepted. Some must be, and some not, or the damage is of no use.
fn fuzz(sample: impl Fn(&mut fastrand::Rng) -> String, try_it: impl Fn(&str) -> Result<bool, String>) {
    let mut accepted = 0;
    for seed in seeds() {
        let mut random = fastrand::Rng::with_seed(seed);
        let text = damaged(&sample(&mut random), &mut random);
        accepted += usize::from(is_accepted(seed, &text, &try_it));
    }
    assert!(accepted > 0 && accepted < seeds().count(), "{accepted} were accepted");
}

fn is_accepted(seed: u64, text: &str, try_it: impl Fn(&str) -> Result<bool, String>) -> bool {
    let outcome = catch_unwind(AssertUnwindSafe(|| try_it(text))).unwrap_or(Err("a panic".into()));
    outcome.unwrap_or_else(|why| panic!("seed {seed}:\n{text}\n{why}"))
}

fn survives_passes(program: &Program) -> Result<(), String> {
    verify::verify(program).map_err(|error| error.message)?;
    reads_back(program)?;
    let mut results = vec![reads_back(&apply(program, "--opt")?)?];
    if !program.ids_in(Form::Blocks).is_empty() {
        for passes in ["raise", "gcse,pre,to-ssa,strength-reduce,from-ssa,lvn"] {
            results.push(reads_back(&apply(program, passes)?)?);
        }
    }
    for arguments in program.default_entry().map(|_| inputs(program, 0)).into_iter().flatten().take(2) {
        let wanted = observe(program, &arguments, 2_000);
        if wanted.is_binding() {
            results.iter().try_for_each(|after| keeps(&wanted, after, &arguments))?;
        }
    }
    Ok(())
}

/// The outcome for a text that was refused. The user must be told why, and it must not be for a fault of our own.
fn refusal(errors: &[Diagnostic], sources: &Sources) -> Result<bool, String> {
    located_refusal(&Located::all(errors, sources))
}

fn located_refusal(errors: &[Located]) -> Result<bool, String> {
    let shown = report::located_errors(errors);
    if errors.is_empty() || errors.iter().any(|error| error.diagnostic.message.is_empty()) || shown.is_empty() {
        return Err("a refusal with no error".into());
    }
    if errors.iter().any(|error| error.diagnostic.code == Some(Code::InvalidIr)) { Err(shown) } else { Ok(false) }
}

fn read(name: &str, text: &str) -> Result<bool, String> {
    let mut sources = Sources::default();
    match load::from_text(name, text.into(), &mut sources) {
        Ok(program) => survives_passes(&program).map(|()| true),
        Err(errors) => refusal(&errors, &sources),
    }
}

#[test]
fn hir() {
    fuzz(|random| generate::program(random.u64(..)), |text| read("p.hir", text));
}

#[test]
fn block_form() {
    fuzz(|random| generate::graph(random.u64(..)), |text| read("p.hir", text));
}

/// Damage that the text often survives: jumps lead elsewhere, and lines go or change places.
#[test]
fn tangled_block_form() {
    let mut accepted = 0;
    for seed in seeds() {
        let (text, mut random) = (generate::graph(seed), fastrand::Rng::with_seed(seed));
        let labels = Vec::from_iter(text.lines().filter_map(|line| line.strip_suffix(':')).chain(["entry"]));
        let mut lines = Vec::from_iter(text.lines().map(String::from));
        for _ in 0..random.u8(1..3) {
            let (at, label) = (random.usize(1..lines.len()), random.choice(&labels).unwrap());
            match (random.u8(..6), lines[at].rsplit_once("goto ")) {
                (_, Some((start, _))) => lines[at] = format!("{start}goto {label}"),
                (0, _) => _ = lines.remove(at),
                (1, _) => lines.swap(at - 1, at),
                (2, _) => lines.insert(at, format!("goto {label}")),
                _ => lines.insert(at, format!("if (buf[1] > buf[{}]) goto {label}", random.u8(..8))),
            }
        }
        accepted += usize::from(is_accepted(seed, &lines.join("\n"), |text| read("p.hir", text)));
    }
    assert!(accepted > 0 && accepted < seeds().count(), "{accepted} were accepted");
}

#[test]
fn dumps() {
    let dumps = [
        include_str!("../../examples/blur.stmt"),
        include_str!("../../tests/halide/masks/pipeline.stmt"),
        include_str!("../../tests/halide/stack_stages/pipeline.stmt"),
        include_str!("../../tests/halide/strided_tuple/pipeline.stmt"),
    ];
    fuzz(|random| dumps[random.usize(..dumps.len())].into(), |text| read("p.stmt", text));
}

#[test]
fn json_form() {
    for generate in [generate::program, generate::graph] {
        let sample = |random: &mut fastrand::Rng| json::write(&compile(&generate(random.u64(..))).unwrap(), None);
        fuzz(|random| sample(random).unwrap(), |text| read("p.json", text));
    }
}

/// Damaged rules may be wrong, or loop. Those that pass their tests must keep what a program does.
#[test]
fn rules() {
    let lines =
        [include_str!("../../examples/bits.rules"), include_str!("../passes/simplify/rules.txt")].map(str::lines);
    let lines =
        Vec::from_iter(lines.into_iter().flatten().filter(|line| line.contains("=>") && !line.starts_with('#')));
    let try_it = |text: &str| {
        let mut sources = Sources::default();
        let set = match RuleSet::parse(&sources.add("p.rules", text.into()).unwrap()) {
            Ok(set) => set,
            Err(errors) => return refusal(&errors, &sources),
        };
        let is_right = set.rules.iter().all(|each| matches!(rule::check(each, None), Ok(rule::Verdict::Tested(_))));
        let before = load::from_text("p.hir", generate::program(text.len() as u64), &mut sources).unwrap();
        let (mut after, options) = (before.clone(), Options { remarks: true, verify: true, ..Options::default() });
        let host = MemoryHost::default();
        host.write(&[("p.rules".as_ref(), text.as_bytes())]).unwrap();
        match Pipeline::parse("rules(p.rules)", &mut sources).unwrap().run(&host, &mut after, options, |_, _, _| {}) {
            Ok(()) => _ = reads_back(&after)?,
            Err(error) => return refusal(&[error], &sources),
        }
        for arguments in inputs(&before, 0).into_iter().filter(|_| is_right).take(2) {
            let wanted = observe(&before, &arguments, 2_000);
            if wanted.is_binding() {
                keeps(&wanted, &after, &arguments)?;
            }
        }
        Ok(true)
    };
    fuzz(|random| random.choice(&lines).unwrap().to_string(), try_it);
}

/// Any pass but those that run a command.
fn request(random: &mut fastrand::Rng) -> String {
    let usages = Vec::from_iter(PASSES.iter().flat_map(|pass| pass.usage).filter(|usage| !usage.contains("CMD")));
    let usage = usages[random.usize(..usages.len())];
    let word = |piece: &str| match piece {
        "LOOP" => random.choice(["i#1", "i#2", "j", "k", "j.o", "k.i"]).unwrap().to_string(),
        "FACTOR" | "LANES" | "BYTES" => random.u8(1..9).to_string(),
        "NAME" => "rows".into(),
        "EXPR" => "depth + 1".into(),
        _ => piece.into(),
    };
    pieces(usage).into_iter().map(word).collect()
}

#[test]
fn pass_lists() {
    let try_it = |text: &str| {
        let mut sources = Sources::default();
        let mut after = load::from_text("p.hir", LOOPS.into(), &mut sources).unwrap();
        let options = Options { remarks: true, verify: true, ..Options::default() };
        match Pipeline::parse(text, &mut sources)
            .and_then(|passes| passes.run(&MemoryHost::default(), &mut after, options, |_, _, _| {}))
        {
            Ok(()) => reads_back(&after).map(|_| true),
            Err(error) => refusal(&[error], &sources),
        }
    };
    fuzz(|random| Vec::from_iter((0..random.u8(1..5)).map(|_| request(random))).join(","), try_it);
}

#[test]
fn repl_inputs() {
    // These write files, or start other programs.
    let is_harmless = |line: &str| {
        let words = ["save", "out", "report", "script", "exec", "time", "prove", "load"];
        !line.trim_start().starts_with(':') || !words.iter().any(|word| line.contains(word))
    };
    let arguments =
        ["", "", "0", "1 2", "cfg", "deps --dot", "a=random:3x3", "rows=2", "c=2x2", "on", "licm", "E0201", "x + 1"];
    let code = [
        "let x = 3",
        "var y = x*x + 1",
        "x*x + z",
        "allocate t[int32 * 2]",
        "t[1] = y",
        "func f() { print(1) }",
        "f()",
    ];
    let line = |random: &mut fastrand::Rng| match random.u8(..4) {
        0 => format!(":{}", request(random)),
        1 => random.choice(code).unwrap().into(),
        _ => format!(":{} {}", random.choice(COMMANDS).unwrap().name(), random.choice(arguments).unwrap()),
    };
    let try_it = |script: &str| {
        let limits = Limits { max_steps: 10_000, max_memory: 1 << 20, ..Limits::default() };
        let mut session = Session::new(Rc::new(MemoryHost::default()), limits, Default::default());
        if script.len().is_multiple_of(2) {
            session.edited(0, LOOPS.into());
            assert_eq!(session.version_number(), 1);
        }
        let mut all_are_accepted = true;
        for line in script.lines().filter(|line| is_harmless(line)) {
            let before = session.version_number();
            if let Some(Reply::Errors(errors)) = session.input(line).last() {
                all_are_accepted = located_refusal(errors).map_err(|why| format!("`{line}`: {why}"))?;
                if session.version_number() != before {
                    return Err(format!("`{line}` failed, but left a trace"));
                }
            }
        }
        Ok(all_are_accepted)
    };
    fuzz(|random| Vec::from_iter((0..random.u8(1..7)).map(|_| line(random))).join("\n"), try_it);
}

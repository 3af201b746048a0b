//! Properties of the printer and the passes, on generated programs.
//!
//! `IRLANG_SEEDS=0..100000 cargo test --release --lib properties` tries more programs than the default.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

use super::is_thorough;
use crate::diagnostic::{Code, Sources};
use crate::engine::{Argument, Executable, Inputs, Limits};
use crate::host::MemoryHost;
use crate::ir::equal::Matcher;
use crate::ir::{Program, VarKind, print, walk};
use crate::passes::{Forms, Options, PASSES, Pipeline};
use crate::validate::behaviour::{Behaviour, Observed};
use crate::validate::generate;
use crate::{load, passes, report};

/// The seeds that `IRLANG_SEEDS` names, or else 60 of them, or 400 in a thorough run.
pub fn seeds() -> Range<u64> {
    let Ok(setting) = std::env::var("IRLANG_SEEDS") else { return if is_thorough() { 0..400 } else { 0..60 } };
    let (start, end) = setting.split_once("..").expect("IRLANG_SEEDS is a range, such as 0..1000");
    start.parse().unwrap()..end.parse().unwrap()
}

/// Every way to ask for a pass that needs no knowledge of the program.
pub fn automatic_passes() -> Vec<&'static str> {
    let usages = PASSES.iter().flat_map(|pass| pass.usage).copied();
    usages.filter(|usage| !usage.contains(char::is_uppercase) && !usage.starts_with("verify")).collect()
}

/// Those that leave structured code structured, and the way to blocks and back. `tests::blocks` tries the others.
fn structured_passes() -> Vec<&'static str> {
    let mut kept = automatic_passes();
    kept.retain(|usage| {
        let forms = usage.split('(').next().and_then(passes::find).unwrap().forms;
        matches!(forms, Forms::Structured | Forms::Both)
    });
    kept.push("lower,raise");
    kept
}

pub fn compile(text: &str) -> Result<Program, String> {
    let mut sources = Sources::default();
    load::from_text("generated.hir", text.into(), &mut sources)
        .map_err(|errors| report::errors(&errors, &sources) + text)
}

pub fn apply(program: &Program, passes: &str) -> Result<Program, String> {
    run_passes(program, passes).map_err(|(_, description)| description)
}

/// `None` if a loop transformation refuses, or does not find its loop. Any other error is a fault in a pass.
pub fn apply_if_legal(program: &Program, passes: &str) -> Result<Option<Program>, String> {
    match run_passes(program, passes) {
        Ok(after) => Ok(Some(after)),
        Err((Some(Code::Refused | Code::LoopName), _)) => Ok(None),
        Err((_, description)) => Err(description),
    }
}

/// The result of the passes, or the code and a description of their error.
fn run_passes(program: &Program, passes: &str) -> Result<Program, (Option<Code>, String)> {
    let pipeline = if passes == "--opt" {
        Pipeline::standard()
    } else {
        Pipeline::parse(passes, &mut Sources::default()).unwrap()
    };
    let mut result = program.clone();
    let options = Options { remarks: true, verify: true, skips_remedies: true, ..Options::default() };
    match pipeline.run(&MemoryHost::default(), &mut result, options, |_, _, _| {}) {
        Ok(()) => Ok(result),
        Err(error) => Err((error.code, format!("{error} at {:?} in\n{result}", error.span()))),
    }
}

/// Checks that the text of `program` means `program`, and is its own canonical text.
pub fn reads_back(program: &Program) -> Result<Program, String> {
    reads_back_from(&program.to_string(), program)
}

fn reads_back_from(text: &str, program: &Program) -> Result<Program, String> {
    let again = compile(text)?;
    if same_code(program, &again) && again.to_string() == text {
        Ok(again)
    } else {
        Err(format!("this reads back differently:\n{text}\nas\n{again}"))
    }
}

fn same_code(a: &Program, b: &Program) -> bool {
    a.functions.len() == b.functions.len()
        && a.functions.iter().zip(&b.functions).all(|(a, b)| {
            let mut matcher = Matcher::new(&a.ir, &b.ir);
            a.inputs().zip(b.inputs()).all(|(a, b)| matcher.bind(a, b)) && matcher.body(&a.body, &b.body)
        })
}

/// The defaults, and then other values for the scalar parameters.
pub fn inputs(program: &Program, seed: u64) -> Vec<Vec<Argument>> {
    let entry = &program[program.default_entry().unwrap()];
    let mut random = fastrand::Rng::with_seed(seed);
    let scalars: Vec<_> =
        entry.params.iter().map(|param| &entry.ir[param.var]).filter(|var| var.kind == VarKind::Param).collect();
    let mut all = vec![Inputs::default()];
    for _ in 0..if scalars.is_empty() { 0 } else { 4 } {
        let mut value = |scalar: crate::ir::Scalar| match scalar.is_float() {
            true => random.choice(["0.0", "-0.0", "1.5", "-2.0", "inf", "nan"]).unwrap().to_string(),
            false => {
                let (least, greatest) = scalar.range();
                random.choice([0, 1, 2, 3, 5, 9, -1, -3, least, greatest]).unwrap().clamp(least, greatest).to_string()
            }
        };
        all.push(Inputs {
            args: scalars.iter().map(|var| (var.name.to_string(), value(var.ty.scalar))).collect(),
            ..Inputs::default()
        });
    }
    all.iter()
        .filter_map(|inputs| inputs.bind_with_samples(&MemoryHost::default(), entry).ok())
        .map(|bound| bound.0)
        .collect()
}

/// The elements of each buffer among the arguments.
pub fn contents(arguments: &[Argument]) -> Vec<Vec<u64>> {
    let values = |argument: &Argument| match argument {
        Argument::Buffer(buffer) => buffer.values().map(|bits| buffer.element.canonical(bits)).collect(),
        Argument::Value(_) | Argument::SameAs(_) => vec![],
    };
    arguments.iter().map(values).collect()
}

/// What a pass must preserve, or the fault that stopped the run.
pub fn behaviour(program: &Program, arguments: &[Argument], max_steps: u64) -> Result<String, String> {
    let mut printed = Vec::new();
    let limits = Limits { max_steps, ..Limits::default() };
    let run = Executable::new(program).run(program.default_entry().unwrap(), arguments.to_vec(), &limits, &mut printed);
    let printed = String::from_utf8(printed).unwrap();
    match run.result {
        Ok(()) => Ok(format!("{printed}{:?}", contents(&run.arguments))),
        Err(error) if error.code == Some(Code::Assertion) => Ok(format!("{printed}{error}")),
        Err(fault) => Err(fault.message),
    }
}

/// A run of the entry, with its races.
pub fn observe(program: &Program, arguments: &[Argument], max_steps: u64) -> Behaviour {
    let limits = Limits { max_steps, ..Limits::default() };
    Behaviour::of(&Observed::new(program), program.default_entry().unwrap(), arguments.to_vec(), &limits)
}

/// Checks that `after` does on `arguments` what was `wanted`, and has no new race.
pub fn keeps(wanted: &Behaviour, after: &Program, arguments: &[Argument]) -> Result<(), String> {
    let seen = observe(after, arguments, 1_000_000);
    if wanted.is_kept_by(&seen) == Some(true) {
        return Ok(());
    }
    if let Some(race) = wanted.new_race(&seen) {
        return Err(format!(
            "on {arguments:?}, this has a new {} in the loop over `{}`:\n{after}",
            race.error, race.loop_name
        ));
    }
    let [wanted, seen] =
        [wanted, &seen].map(|run| format!("{}{:?}", String::from_utf8_lossy(&run.printed), run.ending));
    Err(format!("on {arguments:?}, this:\n{after}\ndoes\n{seen}\nand not\n{wanted}"))
}

/// A generated program, and how it behaves on each input on which it does not fault.
pub struct Subject {
    pub program: Program,
    text: String,
    pub runs: Vec<(Vec<Argument>, Behaviour)>,
}

impl Subject {
    pub fn new(program: Program, inputs: Vec<Vec<Argument>>) -> Subject {
        let mut runs = Vec::new();
        for arguments in inputs {
            let seen = observe(&program, &arguments, 100_000);
            if seen.is_binding() {
                runs.push((arguments, seen));
            }
        }
        Subject { runs, text: program.to_string(), program }
    }

    /// The result of `passes`, read back from its text, unless that is the subject itself.
    pub fn survives(&self, passes: &str) -> Result<Option<Program>, String> {
        let after = apply(&self.program, passes).map_err(|error| format!("{passes}: {error}"))?;
        let text = after.to_string();
        if text == self.text && same_code(&self.program, &after) {
            return Ok(None);
        }
        for (arguments, wanted) in &self.runs {
            keeps(wanted, &after, arguments).map_err(|error| format!("{passes}: {error}"))?;
        }
        let is_lost = |(_, comment): (&str, &str)| !text.contains(comment);
        if text.matches("//").count() < self.text.matches("//").count()
            || self.text.lines().filter_map(|line| line.split_once("// ")).any(is_lost)
        {
            return Err(format!("{passes} lost a comment:\n{after}"));
        }
        reads_back_from(&text, &after).map(Some).map_err(|error| format!("{passes}: {error}"))
    }
}

fn for_each_subject(check: impl Fn(&Subject, u64) -> Result<(), String>) {
    let mut compared = 0;
    for seed in seeds() {
        let program = compile(&generate::program_or_traps(seed)).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let inputs = inputs(&program, seed);
        let subject = Subject::new(program, inputs);
        compared += usize::from(!subject.runs.is_empty());
        if let Err(failure) = check(&subject, seed) {
            panic!("seed {seed}:\n{}\n{failure}", subject.program);
        }
    }
    assert!(compared * 10 >= seeds().count() * 9, "too many programs fault for the comparison to mean much");
}

#[test]
fn printed_text_reads_back() {
    for_each_subject(|subject, _| {
        let again = reads_back(&subject.program)?;
        subject.runs.iter().try_for_each(|(arguments, wanted)| keeps(wanted, &again, arguments))
    });
}

#[test]
fn each_pass_keeps_behaviour_and_is_idempotent() {
    for_each_subject(|subject, _| {
        structured_passes().into_iter().filter(|passes| !passes.contains(',')).try_for_each(|pass| {
            let Some(once) = subject.survives(pass)? else { return Ok(()) };
            let (once, twice) = (once.to_string(), apply(&once, pass)?.to_string());
            if once == twice { Ok(()) } else { Err(format!("a second {pass} changes\n{once}\nto\n{twice}")) }
        })
    });
}

#[test]
fn substituting_its_own_default_for_a_parameter_keeps_behaviour() {
    for_each_subject(|subject, _| {
        let (program, printer) = (&subject.program, print::Context::of(&subject.program));
        let entry = &program[program.default_entry().unwrap()];
        let Some((var, default)) = entry.params.iter().find_map(|param| Some((param.var, param.default?))) else {
            return Ok(());
        };
        let defaults = inputs(program, 0).remove(0);
        let request =
            format!("substitute({}={})", entry.ir[var].name, printer.quote(&entry.ir, default).trim_matches('`'));
        Subject::new(program.clone(), vec![defaults]).survives(&request).map(drop)
    });
}

#[test]
fn sequences_of_passes_keep_behaviour() {
    let passes = structured_passes();
    for_each_subject(|subject, seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let sequence: Vec<&str> = (0..random.usize(2..10)).map(|_| passes[random.usize(..passes.len())]).collect();
        subject.survives(&sequence.join(","))?;
        subject.survives("ssa,verify-ssa")?;
        subject.survives("--opt").map(drop)
    });
}

/// The program's loops or `var`s, as a request names them: `x#1`, `x#2`.
fn numbered_names(program: &Program, kind: VarKind) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for function in &program.functions {
        walk::for_each_stmt(&function.body, &mut |stmt| {
            if let Some(var) = stmt.binder().filter(|&var| function.ir[var].kind == kind) {
                let stem = format!("{}#", function.ir[var].name);
                names.push(format!("{stem}{}", names.iter().filter(|name| name.starts_with(&stem)).count() + 1));
            }
        });
    }
    names
}

/// A random request for each loop transformation, about the loops that the program has.
pub fn loop_requests(program: &Program, random: &mut fastrand::Rng) -> Vec<String> {
    let (names, vars) = (numbered_names(program, VarKind::Loop), numbered_names(program, VarKind::Mutable));
    let Some(at) = random.choice(0..names.len()) else { return vec![] };
    let (this, next, factor) = (&names[at], &names[(at + 1) % names.len()], random.u8(2..5));
    let mut requests = vec![
        format!("split({this}, {factor})"),
        format!("reorder({this}, {next})"),
        format!("tile({this}, {next}, 2, {factor})"),
        format!("unroll({this})"),
        format!("unroll({this}, {factor})"),
        format!("fuse({this}, {next})"),
        format!("distribute({this})"),
        format!("vectorize({this}, {factor})"),
        format!("parallelize({this})"),
        format!("skew({next}, {this}, {})", random.choice([1, 1, 2, -1]).unwrap()),
        format!("peel({this}, {})", random.choice([1, 2, -1, -3]).unwrap()),
    ];
    requests.extend(random.choice(vars).map(|var| format!("privatize({var})")));
    random.shuffle(&mut requests);
    requests
}

/// Each step is an automatic pass, or else tries every loop transformation and goes on from one that was met.
#[test]
fn pipelines_with_loop_transformations_keep_behaviour() {
    let (passes, met) = (structured_passes(), RefCell::new(BTreeMap::<String, usize>::new()));
    for_each_subject(|subject, seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut current, mut history) = (subject.program.clone(), String::new());
        for _ in 0..random.usize(3..7) {
            let is_automatic = random.u8(..5) < 2;
            let requests = match is_automatic {
                true => vec![passes[random.usize(..passes.len())].to_string()],
                false => loop_requests(&current, &mut random),
            };
            let mut next = None;
            for request in requests {
                let Some(after) = apply_if_legal(&current, &request)? else { continue };
                let blame = |error| format!("after {history}\n{current}\n{request}: {error}");
                subject
                    .runs
                    .iter()
                    .try_for_each(|(arguments, wanted)| keeps(wanted, &after, arguments))
                    .map_err(blame)?;
                *met.borrow_mut().entry(request.split('(').next().unwrap().into()).or_default() += 1;
                next = Some((after, request));
            }
            if let Some((after, request)) = next {
                current = reads_back(&after)?;
                history += &format!("{request},");
            }
        }
        Ok(())
    });
    let met = met.into_inner();
    for name in ["split", "reorder", "tile", "unroll", "fuse", "distribute", "vectorize", "parallelize", "skew", "peel"]
    {
        assert!(met.get(name).copied().unwrap_or(0) >= seeds().count() / 100, "too few were met: {met:?}");
    }
}

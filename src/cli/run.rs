//! `irlang run`.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use super::Status;
use super::args::{DumpArgs, Engine, OutputFormat, RunArgs, WhichRaces};
use super::system::System;
use super::terminal::{Output, inform};
use crate::analysis::room;
use crate::compare;
use crate::diagnostic::{Code, Diagnostic, Sources};
use crate::engine::native::Native;
use crate::engine::{Argument, Executable, Inputs, Limits, OnRace, Run};
use crate::ir::{FuncId, Program};
use crate::limits;
use crate::report::{self, counters};

/// One run, on either engine.
struct Ended {
    time: Duration,
    result: Result<Vec<Argument>, Diagnostic>,
    /// Only the interpreter counts.
    counted: Option<Run>,
}

enum Runner<'a> {
    Interp(Box<Executable<'a>>, FuncId, &'a Limits),
    Native(Box<Native<'a>>),
}

impl Runner<'_> {
    fn run(&mut self, mut arguments: Vec<Argument>, output: &mut dyn Write) -> Ended {
        match self {
            Runner::Interp(executable, entry, limits) => {
                let started = Instant::now();
                let mut run = executable.run(*entry, arguments, limits, output);
                let (time, arguments) = (started.elapsed(), std::mem::take(&mut run.arguments));
                Ended { time, result: run.result.clone().map(|()| arguments), counted: Some(run) }
            }
            Runner::Native(native) => {
                let result = native.run(&mut arguments, output);
                if result.as_ref().is_ok_and(|timed| timed.was_interpreted) {
                    inform("note: the machine code ran short of stack or memory, so the interpreter took over\n");
                }
                let time = result.as_ref().map_or(Duration::ZERO, |timed| timed.time);
                Ended { time, result: result.map(|_| arguments), counted: None }
            }
        }
    }

    fn best_of(&mut self, runs: usize, arguments: &[Argument]) -> Option<Duration> {
        match self {
            Runner::Interp(..) => (0..runs).map(|_| self.run(arguments.to_vec(), &mut io::sink()).time).min(),
            Runner::Native(native) => native.repeat(arguments).take(runs).min(),
        }
    }
}

pub fn run(args: RunArgs, dumps: &DumpArgs, sources: &mut Sources, output: &mut Output) -> Status {
    let inputs = Inputs { also_read: vec![args.file.clone()], ..args.inputs.into() };
    let limits = Limits::from(args.limits);
    let pipeline = args.passes.pipeline(sources)?;
    let mut program = dumps.load_for(&args.file, &inputs, sources)?.program;
    let entry = inputs.entry(&program)?;
    let arguments = inputs.bind(&System, &program[entry])?;
    let (cache, is_native) = (args.cache.map(Option::unwrap_or_default), matches!(args.engine, Engine::Native));
    if is_native && args.check_races.is_some() {
        let error = Diagnostic::error(Code::Input, "only the interpreter can look for races");
        return Err(error.help("leave out `--engine native` or `--check-races`").into());
    }
    let on_race = args.check_races.map(|which| match which {
        WhichRaces::First => OnRace::Stop,
        WhichRaces::All => OnRace::Continue,
    });
    let stats = args.stats.or(cache.map(|_| OutputFormat::Human));
    let compares = stats == Some(OutputFormat::Human) && !pipeline.is_empty();
    if compares || is_native {
        room::for_analyses(&program)?;
    }
    let original = compares.then(|| program.clone());
    args.passes.apply(&pipeline, &mut program, sources)?;

    // Only the first run prints. The others, for timing and for counters, need the same inputs.
    let runs_again = args.repeat > 1 || original.is_some() || is_native && stats.is_some();
    let spare = if runs_again { arguments.clone() } else { vec![] };
    let mut runner = match args.engine {
        Engine::Interp => Runner::Interp(Box::new(Executable::instrumented(&program, cache, on_race)), entry, &limits),
        Engine::Native => {
            Runner::Native(Box::new(Native::compile(&program, entry, &arguments, &limits, args.threads)?))
        }
    };
    output.outlives_reader = !inputs.outputs.is_empty();
    let Ended { mut time, result, counted } = runner.run(arguments, output);
    output.plain("")?;
    if output.is_closed && !output.outlives_reader {
        return Ok(());
    }
    if args.repeat > 1 && result.is_ok() {
        time = runner.best_of(args.repeat as usize - 1, &spare).map_or(time, |best| best.min(time));
    }

    let result = result.and_then(|arguments| inputs.write_outputs(&System, &program[entry], &arguments));
    let races: Vec<Diagnostic> = counted.iter().flat_map(|run| &run.races).map(|race| race.error.clone()).collect();
    inform(&report::errors(&races, sources));
    inform(&report::errors(result.as_ref().err().map_or(&[], std::slice::from_ref), sources));
    let elements = |argument: &Argument| {
        if let Argument::Buffer(buffer) = argument { buffer.bytes.len() / buffer.element.bytes() } else { 0 }
    };
    let is_too_large =
        is_native && cache.is_none() && spare.iter().map(elements).sum::<usize>() > limits::COUNTED_ELEMENTS;
    let count = |program: &Program| {
        if is_too_large {
            return None;
        }
        let max_steps = if is_native { limits.max_steps.min(limits::COUNTED_STEPS) } else { limits.max_steps };
        let budget = Limits { max_steps, ..limits.clone() };
        let run = Executable::with_cache(program, cache).run(entry, spare.clone(), &budget, &mut io::sink());
        let is_cut_short = run.result.as_ref().is_err_and(|error| error.code == Some(Code::OutOfSteps));
        (!is_cut_short || max_steps == limits.max_steps).then_some(run)
    };
    match stats.map(|format| (format, counted.or_else(|| count(&program)))) {
        None => {}
        Some((OutputFormat::Human, after)) => {
            if let Some(after) = after {
                let before = original.as_ref().and_then(count).map(|run| run.named_counters());
                inform(&counters::table(&compare::counters(before.as_deref(), &after.named_counters())));
            } else {
                inform("no counters: the run is large, so counting it is left to `--engine interp`\n");
            }
            if is_native {
                inform(&format!("{:<13}{:>15}\n", "time", counters::duration(time)));
            }
        }
        Some((OutputFormat::Json, run)) => {
            let counters = run.iter().flat_map(Run::named_counters).map(|(name, count)| (name.into(), count.into()));
            let object = counters.chain([("run_seconds".into(), time.as_secs_f64().into())]).collect();
            inform(&format!("{}\n", serde_json::Value::Object(object)));
        }
    }
    if result.is_ok() && races.is_empty() { Ok(()) } else { Err(vec![]) }
}

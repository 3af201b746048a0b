//! `irlang run`.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use super::Status;
use super::args::{DumpArgs, Engine, Format, RunArgs};
use super::terminal::{Output, inform};
use crate::diagnostic::{Code, Diagnostic, Sources};
use crate::engine::native::Native;
use crate::engine::{Argument, Executable, Inputs, Limits, Run};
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

type Runner<'a> = Box<dyn FnMut(Vec<Argument>, &mut dyn Write) -> Ended + 'a>;

fn interpreted<'a>(executable: Executable<'a>, entry: FuncId, limits: &'a Limits) -> Runner<'a> {
    Box::new(move |arguments, output| {
        let started = Instant::now();
        let mut run = executable.run(entry, arguments, limits, output);
        let (time, arguments) = (started.elapsed(), std::mem::take(&mut run.arguments));
        Ended { time, result: run.result.clone().map(|()| arguments), counted: Some(run) }
    })
}

fn compiled(mut native: Native<'_>) -> Runner<'_> {
    let mut notice = Some("note: the machine code ran short of stack or memory, so the interpreter took over\n");
    Box::new(move |mut arguments, output| {
        let result = native.run(&mut arguments, output);
        notice.take_if(|_| result.as_ref().is_ok_and(|timed| timed.was_interpreted)).into_iter().for_each(inform);
        let time = result.as_ref().map_or(Duration::ZERO, |timed| timed.time);
        Ended { time, result: result.map(|_| arguments), counted: None }
    })
}

pub fn run(args: RunArgs, dumps: &DumpArgs, sources: &mut Sources, output: &mut Output) -> Status {
    let (inputs, limits) = (Inputs::from(args.inputs), Limits::from(args.limits));
    let pipeline = args.passes.pipeline(sources)?;
    let mut program = dumps.load_for(&args.file, &inputs, sources)?.program;
    let entry = inputs.entry(&program)?;
    let arguments = inputs.bind(&program[entry])?;
    let (cache, is_native) = (args.cache.map(Option::unwrap_or_default), matches!(args.engine, Engine::Native));
    let stats = args.stats.or(cache.map(|_| Format::Human));
    let original = (stats == Some(Format::Human) && !pipeline.is_empty()).then(|| program.clone());
    args.passes.apply(&pipeline, &mut program, sources)?;

    // Only the first run prints. The others, for timing and for counters, need the same inputs.
    let runs_again = args.repeat > 1 || original.is_some() || is_native && stats.is_some();
    let spare = if runs_again { arguments.clone() } else { vec![] };
    let mut runner = match args.engine {
        Engine::Interp => interpreted(Executable::with_cache(&program, cache), entry, &limits),
        Engine::Native => compiled(Native::compile(&program, entry, &limits, args.threads)?),
    };
    output.outlives_reader = !inputs.outputs.is_empty();
    let Ended { mut time, result, counted } = runner(arguments, output);
    output.plain("")?;
    if output.is_closed && !output.outlives_reader {
        return Ok(());
    }
    for _ in (1..args.repeat).filter(|_| result.is_ok()) {
        time = time.min(runner(spare.clone(), &mut io::sink()).time);
    }

    let result = result.and_then(|arguments| inputs.write_outputs(&program[entry], &arguments));
    inform(&report::errors(result.as_ref().err().map_or(&[], std::slice::from_ref), sources));
    let count = |program: &Program| {
        let max_steps = if is_native { limits.max_steps.min(limits::COUNTED_STEPS) } else { limits.max_steps };
        let budget = Limits { max_steps, ..limits.clone() };
        let run = Executable::with_cache(program, cache).run(entry, spare.clone(), &budget, &mut io::sink());
        let is_cut_short = run.result.as_ref().is_err_and(|error| error.code == Some(Code::OutOfSteps));
        (!is_cut_short || max_steps == limits.max_steps).then_some(run)
    };
    match stats.map(|format| (format, counted.or_else(|| count(&program)))) {
        None => {}
        Some((Format::Human, after)) => {
            let table = after.map(|after| counters::table(original.as_ref().and_then(count).as_ref(), &after));
            inform(&table.unwrap_or("no counters: the run is too long for the interpreter to count\n".into()));
            is_native.then(|| inform(&format!("{:<13}{:>15}\n", "time", counters::duration(time))));
        }
        Some((Format::Json, run)) => {
            let counters = run.iter().flat_map(Run::named_counters).map(|(name, count)| (name.into(), count.into()));
            let object = counters.chain([("run_seconds".into(), time.as_secs_f64().into())]).collect();
            inform(&format!("{}\n", serde_json::Value::Object(object)));
        }
    }
    result.map_err(|_| vec![])
}

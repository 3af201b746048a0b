//! `irlang run`.

use std::io;
use std::time::Instant;

use super::Status;
use super::args::{DumpArgs, Engine, Format, RunArgs};
use super::terminal::{Output, inform};
use crate::diagnostic::Sources;
use crate::engine::{Executable, Inputs, Limits};
use crate::report::{self, counters};

pub fn run(args: RunArgs, dumps: &DumpArgs, sources: &mut Sources, output: &mut Output) -> Status {
    let (inputs, limits, Engine::Interp) = (Inputs::from(args.inputs), Limits::from(args.limits), args.engine);
    let pipeline = args.passes.pipeline(sources)?;
    let mut program = dumps.load_for(&args.file, &inputs, sources)?.program;
    let entry = inputs.entry(&program)?;
    let arguments = inputs.bind(&program[entry])?;
    let cache = args.cache.map(Option::unwrap_or_default);
    let stats = args.stats.or(cache.map(|_| Format::Human));
    let original = (stats == Some(Format::Human) && !pipeline.is_empty()).then(|| program.clone());
    args.passes.apply(&pipeline, &mut program, sources)?;

    // Only the first run prints. The others, for timing and for the counters before the passes, need the same inputs.
    let spare = if args.repeat > 1 || original.is_some() { arguments.clone() } else { vec![] };
    let executable = Executable::with_cache(&program, cache);
    output.outlives_reader = !inputs.outputs.is_empty();
    let started = Instant::now();
    let run = executable.run(entry, arguments, &limits, output);
    let mut best = started.elapsed();
    output.plain("")?;
    if output.is_closed && !output.outlives_reader {
        return Ok(());
    }
    for arguments in (1..args.repeat).filter(|_| run.result.is_ok()).map(|_| spare.clone()) {
        let started = Instant::now();
        executable.run(entry, arguments, &limits, &mut io::sink());
        best = best.min(started.elapsed());
    }

    let result = run.result.clone().and_then(|()| inputs.write_outputs(&program[entry], &run.arguments));
    inform(&report::errors(result.as_ref().err().map_or(&[], std::slice::from_ref), sources));
    match stats {
        None => {}
        Some(Format::Human) => {
            let before = original
                .map(|original| Executable::with_cache(&original, cache).run(entry, spare, &limits, &mut io::sink()));
            inform(&counters::table(before.as_ref(), &run));
        }
        Some(Format::Json) => {
            let counters = run.named_counters().into_iter().map(|(name, count)| (name.into(), count.into()));
            let object = counters.chain([("run_seconds".into(), best.as_secs_f64().into())]).collect();
            inform(&format!("{}\n", serde_json::Value::Object(object)));
        }
    }
    result.map_err(|_| vec![])
}

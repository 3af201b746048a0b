//! `irlang bench`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use indicatif::ParallelProgressIterator;
use rayon::prelude::*;

use super::Status;
use super::args::{BenchArgs, DumpArgs};
use super::system::batch::Batch;
use super::system::{System, disk};
use super::terminal::{Output, inform, named_file};
use super::test::program_files;
use crate::destination::{Destination, Kind};
use crate::diagnostic::{Code, Diagnostic, Sources, words};
use crate::engine::Inputs;
use crate::host::shell::shell_word;
use crate::ir::Program;
use crate::passes::Pipeline;
use crate::report::bench::{SUITE_FOLDER, chart, csv, text};
use crate::suite::measure::Baseline;
use crate::suite::results::{Contender, Failure, Outcome, Results, Row, Runs};
use crate::suite::score::Measure;
use crate::suite::{Benchmark, PROGRAMS};
use crate::validate::input::Input;

/// A pipeline that has timed out this often is not tried again, or one that always hangs would take many minutes.
const MOST_TIMEOUTS: usize = 3;

/// A program to score the pipelines on.
struct Subject {
    name: String,
    group: Option<&'static str>,
    /// Its file, and any flags that are needed to read it, as words of a command.
    file: String,
    program: Result<Program, Diagnostic>,
}

pub fn bench(args: BenchArgs, dumps: &DumpArgs, sources: &mut Sources, output: &mut Output) -> Status {
    if let Some(folder) = &args.write {
        return Ok(write_suite(&chosen(&args.only)?, folder)?);
    }
    let measure = args.counter.as_deref().map_or(Ok(Measure::work()), Measure::parse)?;
    let (contenders, files) = (contenders(&args, sources)?, program_files(&args.paths)?);
    let inputs = Inputs::from(args.inputs);
    if !inputs.outputs.is_empty() {
        let error = Diagnostic::error(Code::Input, "`bench` writes no buffers, so it takes no `--out`");
        return Err(error.help("`--csv FILE` and `--plot FILE.svg` save the results").into());
    }
    let read = Vec::from_iter(inputs.paths().chain(files.iter().cloned()));
    let destination = |path: &Option<PathBuf>, kind| {
        named_file(path.as_deref()).map(|path| Destination::new(&System, path, kind, &read))
    };
    let table = destination(&args.csv, Kind::Results).transpose()?;
    let plot = destination(&args.plot, Kind::Chart).transpose()?;
    if let (Some(table), Some(plot)) = (&args.csv, &args.plot)
        && (table == plot || disk::is_same_file(table, plot))
    {
        let message = format!("both the table and the chart would be written to {}", table.display());
        return Err(Diagnostic::error(Code::File, message).into());
    }

    let subjects =
        if files.is_empty() { from_suite(&args.only, sources)? } else { from_files(&files, &inputs, dumps, sources)? };
    let rows = score(subjects, &inputs, &contenders, Duration::from_secs_f64(args.timeout));
    let results = Results { measure, contenders, rows };

    let (mut outputs, mut printed) = (Vec::new(), None);
    for (path, file, text) in [(&args.csv, table, csv::csv(&results)), (&args.plot, plot, chart::svg(&results))] {
        match file {
            Some(file) => outputs.push((file, text.into_bytes())),
            None if path.is_some() => printed = Some(text),
            None => {}
        }
    }
    // A file named `-` takes the summary's place on standard output.
    let summary = text::text(&results, sources);
    match printed {
        Some(text) => {
            inform(&summary);
            output.plain(&text)?;
        }
        None => output.styled(&summary)?,
    }
    Destination::write_all(&System, &outputs)?;
    if results.has_failure() { Err(vec![]) } else { Ok(()) }
}

fn contenders(args: &BenchArgs, sources: &mut Sources) -> Result<Vec<Contender>, Diagnostic> {
    let mut contenders = args.with.clone();
    if contenders.is_empty() || args.opt && !contenders.iter().any(Contender::is_standard) {
        contenders.push(Contender { name: Contender::STANDARD.into(), passes: Contender::STANDARD.into() });
    }
    for (position, Contender { name, passes }) in contenders.iter().enumerate() {
        Pipeline::parse(passes, sources)?;
        if contenders[..position].iter().any(|earlier| earlier.name == *name) {
            let error = Diagnostic::error(Code::Input, format!("two pipelines are named `{name}`"));
            return Err(error.help("give each a name of its own, as in `--with first=gvn --with second=licm`"));
        }
    }
    Ok(contenders)
}

/// The programs of the suite that `--only` names, or all of them.
fn chosen(names: &[String]) -> Result<Vec<&'static Benchmark>, Diagnostic> {
    let known = || PROGRAMS.iter().flat_map(|program| [program.name, program.group]);
    if let Some(name) = names.iter().find(|name| !known().any(|known| known == *name)) {
        let mut groups: Vec<&str> = PROGRAMS.iter().map(|program| program.group).collect();
        groups.dedup();
        let help =
            words::did_you_mean(name, known()).unwrap_or(format!("its groups are {}", words::list(groups, "and")));
        return Err(Diagnostic::error(Code::Input, format!("the suite has no program or group `{name}`")).help(help));
    }
    let is_named = |program: &&Benchmark| names.iter().any(|name| name == program.name || name == program.group);
    Ok(PROGRAMS.iter().filter(|program| names.is_empty() || is_named(program)).collect())
}

fn write_suite(programs: &[&Benchmark], folder: &Path) -> Result<(), Diagnostic> {
    let mut outputs = Vec::new();
    for program in programs {
        disk::create_folder(&folder.join(program.group))?;
        outputs.push((Destination::new(&System, &folder.join(program.path()), Kind::Hir, &[])?, program.text.into()));
    }
    Destination::write_all(&System, &outputs)?;
    inform(&format!("wrote {} to {}\n", words::count(outputs.len(), "program"), folder.display()));
    Ok(())
}

fn from_suite(names: &[String], sources: &mut Sources) -> Result<Vec<Subject>, Vec<Diagnostic>> {
    let mut subjects = Vec::new();
    for benchmark in chosen(names)? {
        subjects.push(Subject {
            name: benchmark.name.into(),
            group: Some(benchmark.group),
            file: format!("{SUITE_FOLDER}/{}", benchmark.path()),
            program: Ok(benchmark.load(sources)?),
        });
    }
    Ok(subjects)
}

/// A file that is not a valid program gets a row that says so. A path that cannot be read stops the command.
fn from_files(
    files: &[PathBuf],
    inputs: &Inputs,
    dumps: &DumpArgs,
    sources: &mut Sources,
) -> Result<Vec<Subject>, Diagnostic> {
    let mut subjects = Vec::new();
    for path in files {
        let name = path.display().to_string();
        let program = match dumps.load_for(path, inputs, sources).map_err(|mut errors| errors.swap_remove(0)) {
            Err(error) if error.code == Some(Code::File) => return Err(error),
            loaded => loaded.map(|loaded| loaded.program),
        };
        subjects.push(Subject { file: shell_word(&name) + &dumps.flags(), name, group: None, program });
    }
    Ok(subjects)
}

fn baseline(program: &Program, inputs: &Inputs) -> Result<Baseline, Diagnostic> {
    if !inputs.gives_anything() && inputs.entry.is_none() {
        return Baseline::of(program);
    }
    let (entry, mut given) = (inputs.entry(program)?, None);
    if inputs.gives_anything() {
        let (arguments, _) = inputs.bind_with_samples(&System, &program[entry])?;
        given = Some(Input::of_users(&program[entry], &arguments, inputs));
    }
    Baseline::on(program, entry, given)
}

fn score(subjects: Vec<Subject>, inputs: &Inputs, contenders: &[Contender], time_limit: Duration) -> Vec<Row> {
    let timeouts: Vec<AtomicUsize> = contenders.iter().map(|_| AtomicUsize::new(0)).collect();
    let host = Batch::new();
    let try_all = |program: &Program, baseline: &Baseline| {
        let mut outcomes = Vec::new();
        for (contender, timeouts) in contenders.iter().zip(&timeouts) {
            let outcome = if timeouts.load(Ordering::Relaxed) < MOST_TIMEOUTS {
                contender.try_on(&host, program, baseline, time_limit)
            } else {
                let error = Diagnostic::remark(format!("it had timed out {MOST_TIMEOUTS} times"));
                Outcome::Failed { failure: Failure::NotRun, error, flags: String::new() }
            };
            if outcome.failure() == Some(Failure::TimedOut) {
                timeouts.fetch_add(1, Ordering::Relaxed);
            }
            outcomes.push(outcome);
        }
        outcomes
    };
    let row = |Subject { name, group, file, program }: Subject| {
        let runs = program.and_then(|program| {
            let baseline = baseline(&program, inputs)?;
            Ok(Runs { counters: baseline.counters, outcomes: try_all(&program, &baseline) })
        });
        Row { name, group, file, runs }
    };
    let total = subjects.len() as u64;
    subjects.into_par_iter().map(row).progress_count(total).collect()
}

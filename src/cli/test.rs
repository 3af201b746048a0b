//! `irlang test`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ParallelProgressIterator, ProgressBar};
use rayon::prelude::*;

use super::Status;
use super::args::{DumpArgs, TestArgs};
use super::system::batch::Batch;
use super::system::{System, disk};
use super::terminal::Output;
use crate::destination::{Destination, Kind};
use crate::diagnostic::{Code, Diagnostic, Sources};
use crate::host::shell::shell_word;
use crate::ir::Program;
use crate::passes::Pipeline;
use crate::report::grades::{self, GradeRow, Saved};
use crate::validate::generate::Forms;
use crate::validate::trial::{Examiner, Grade, Symptom};
use crate::{limits, load};

/// How often a generated program that never finishes may be replaced by another.
const REPLACEMENTS: usize = 4;
/// What a replacement adds to the program's number. It is more than `--random` allows, so no program comes twice.
const SPARE_NUMBERS: usize = 1 << 20;

pub fn test(args: TestArgs, dumps: &DumpArgs, sources: &mut Sources, output: &mut Output) -> Status {
    let passes = args.passes.join(",");
    let parse = |sources: &mut Sources| {
        if args.passes.is_empty() { Ok(Pipeline::standard()) } else { Pipeline::parse(&passes, sources) }
    };
    parse(sources)?.read_files(&System, sources)?;
    let pipeline = || parse(&mut Sources::default()).unwrap_or_default();
    let examiner = Examiner {
        host: &Batch::new(),
        pipeline: &pipeline,
        seed: args.seed,
        time_limit: Duration::from_secs_f64(args.timeout),
        shrinking_time: limits::SHRINKING_TIME,
    };

    let inputs = program_files(&args.paths)?;
    let recipe = args.recipe(if pipeline().takes_blocks() { Forms::Both } else { Forms::Structured });
    let generated = |number: usize| recipe.text(number);
    let (programs, own) = (programs(&args, &inputs, generated, dumps, sources)?, inputs.len());
    let grade = |(position, (name, program)): (usize, (String, Program))| GradeRow {
        command: (position < own).then(|| dumps.run_command(Path::new(&name))),
        name,
        graded: examiner.grade(&program),
        saved: None,
    };
    let total = programs.len() as u64;
    let mut rows: Vec<GradeRow> = programs.into_par_iter().enumerate().map(grade).progress_count(total).collect();

    // A generated program that never finishes says nothing about a pass, so another takes its place.
    let mut numbers: Vec<usize> = (0..args.random as usize).collect();
    for (row, number) in rows[own..].iter_mut().zip(&mut numbers) {
        for _ in 0..REPLACEMENTS {
            if row.graded.grade != Grade::Untested
                || examiner.can_test(&load::from_text(&row.name, generated(*number), sources)?)
            {
                break;
            }
            *number += SPARE_NUMBERS;
            row.graded = examiner.grade(&load::from_text(&row.name, generated(*number), sources)?);
        }
    }

    let (chosen, explained) = (to_shrink(&rows, args.shrink), grades::explained(&rows));
    let spinner = ProgressBar::new_spinner().with_message("shrinking");
    spinner.enable_steady_tick(Duration::from_millis(100));
    let wrong = rows.par_iter_mut().enumerate().filter(|(position, _)| chosen.contains(position));
    wrong.try_for_each(|(_, row)| save_shrunk(&examiner, row, &args.save, &inputs))?;
    drop(spinner);

    for position in explained {
        if position >= own && rows[position].saved.is_none() {
            save_whole(&mut rows[position], &generated(numbers[position - own]), &args, &inputs)?;
        }
    }

    output.styled(&if args.json {
        grades::json(&rows, &passes, args.seed, sources)
    } else {
        grades::text(&rows, sources)
    })?;
    let is_any_ok = rows.iter().any(|row| row.graded.grade == Grade::Ok);
    if is_any_ok && !rows.iter().any(GradeRow::is_failure) { Ok(()) } else { Err(vec![]) }
}

/// The positions of up to `most` miscompiled programs, and of as many of the other failures that are explained.
fn to_shrink(rows: &[GradeRow], most: usize) -> Vec<usize> {
    let mut wrong =
        Vec::from_iter((0..rows.len()).filter(|&position| rows[position].graded.grade == Grade::Miscompiled));
    // The shortest are the quickest to shrink, and the user's own the most telling.
    wrong.sort_by_cached_key(|&position| {
        let row = &rows[position];
        (row.is_generated(), row.graded.culprit.as_ref().map(|culprit| culprit.1.to_string().len()))
    });
    wrong.truncate(most);
    wrong.extend(grades::explained(rows).into_iter().take(most));
    wrong
}

/// The programs in the files, and then the generated ones, each with its name.
pub fn programs(
    args: &TestArgs,
    files: &[PathBuf],
    generated: impl Fn(usize) -> String,
    dumps: &DumpArgs,
    sources: &mut Sources,
) -> Result<Vec<(String, Program)>, Vec<Diagnostic>> {
    let mut programs = Vec::new();
    for path in files {
        programs.push((path.display().to_string(), dumps.load(path, sources)?));
    }
    for number in 0..args.random as usize {
        let name = format!("random-{}-{number}", args.seed);
        let program = load::from_text(&name, generated(number), sources)?;
        programs.push((name, program));
    }
    if programs.is_empty() {
        let error = Diagnostic::error(Code::Input, "there are no programs to check");
        return Err(error.help("name some files, or add `--random 200`").into());
    }
    Ok(programs)
}

/// A program's name, as the start of a file's.
pub fn stem(name: &str) -> String {
    let stem: String = name.chars().map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' }).collect();
    stem.trim_matches('-').into()
}

/// A generated program is nowhere else to be seen, so one that stops a pass and is not shrunk is saved as it is.
fn save_whole(row: &mut GradeRow, text: &str, args: &TestArgs, inputs: &[PathBuf]) -> Result<(), Diagnostic> {
    let [path] = case_files(&args.save, &row.name, [".hir"], inputs);
    disk::create_folder(&args.save)?;
    Destination::new(&System, &path, Kind::Hir, inputs)?.write(text)?;
    let passes: String = args.passes.iter().map(|list| format!(" -p {}", shell_word(list))).collect();
    let note = format!("to try it alone: irlang opt {}{passes}", shell_word(&path.display().to_string()));
    row.graded.problem = row.graded.problem.take().map(|problem| problem.note(note));
    Ok(())
}

fn save_shrunk(examiner: &Examiner, row: &mut GradeRow, folder: &Path, inputs: &[PathBuf]) -> Result<(), Diagnostic> {
    let first = if row.graded.grade == Grade::Miscompiled { ".before.hir" } else { ".hir" };
    let paths = case_files(folder, &stem(&row.name), [first, ".after.hir"], inputs);
    let names = paths.clone().map(|path| path.display().to_string());
    let Some(case) = examiner.shrink(&row.graded, [&names[0], &names[1]]) else { return Ok(()) };
    let mut programs = vec![&case.before];
    if let Symptom::Differs(after, _) = &case.symptom {
        programs.push(after);
    }
    disk::create_folder(folder)?;
    let mut outputs = Vec::new();
    for (path, program) in paths.iter().zip(programs) {
        outputs.push((Destination::new(&System, path, Kind::Hir, inputs)?, program.to_string().into_bytes()));
    }
    Destination::write_all(&System, &outputs)?;
    row.saved = Some(Saved { case, files: names });
    Ok(())
}

/// Where to save a case. Its name is made longer if it would replace an input, as when saved cases are checked again.
pub fn case_files<const N: usize>(folder: &Path, stem: &str, endings: [&str; N], inputs: &[PathBuf]) -> [PathBuf; N] {
    let paths = endings.map(|ending| folder.join(format!("{stem}{ending}")));
    let is_input = |path: &PathBuf| inputs.iter().any(|input| disk::is_same_file(input, path));
    if paths.iter().any(is_input) { case_files(folder, &format!("{stem}-again"), endings, inputs) } else { paths }
}

fn unreadable(path: &Path, error: &dyn std::fmt::Display) -> Diagnostic {
    Diagnostic::error(Code::File, format!("cannot use {}: {error}", path.display()))
}

/// The files themselves, and the `.hir` and `.stmt` files within the folders, in order.
pub fn program_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Diagnostic> {
    let is_program = |path: &Path| {
        path.extension()
            .is_some_and(|extension| ["hir", "stmt"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
    };
    let mut found = Vec::new();
    for path in paths {
        let before = found.len();
        if !path.is_dir() {
            found.push(path.clone());
            continue;
        }
        for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
            let entry = entry.map_err(|error| unreadable(path, &error))?.into_path();
            found.extend((entry.is_file() && is_program(&entry)).then_some(entry));
        }
        if found.len() == before {
            return Err(unreadable(path, &"it holds no .hir or .stmt file"));
        }
    }
    Ok(found)
}

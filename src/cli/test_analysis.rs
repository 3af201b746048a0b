//! `irlang test --analysis`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ParallelProgressIterator, ProgressBar};
use rayon::prelude::*;

use super::args::{DumpArgs, TestArgs};
use super::system::batch::Batch;
use super::system::{System, disk};
use super::terminal::Output;
use super::{Status, test};
use crate::destination::{Destination, Kind};
use crate::diagnostic::{Code, Diagnostic, Sources};
use crate::ir::Program;
use crate::marking::{self, Mark, Marker};
use crate::passes::exec::command::Command;
use crate::passes::lower;
use crate::report::marks::{self, MarkRow};
use crate::validate::generate::Forms;
use crate::{limits, views};

pub fn test(args: &TestArgs, dumps: &DumpArgs, sources: &mut Sources, output: &mut Output) -> Status {
    let view = views::find(args.analysis.as_deref().unwrap_or_default())?;
    view.fields()?;
    let command = Command::parse(args.with.as_deref().unwrap_or_default()).ok_or_else(|| {
        Diagnostic::error(Code::Command, "the command after `--with` is empty, or leaves a quote open")
            .help("write `--with 'python3 my_analysis.py'`")
    })?;
    let (time_limit, shrinking_time) = (Duration::from_secs_f64(args.timeout), limits::SHRINKING_TIME);
    let marker = Marker { host: &Batch::new(), view, command, required: &[], time_limit, shrinking_time };

    let inputs = test::program_files(&args.paths)?;
    let recipe = args.recipe(Forms::Both);
    let generated = |number: usize| match args.form {
        Some(_) => recipe.text(number),
        None => marking::generated_text(view, &recipe, number),
    };
    let programs = test::programs(args, &inputs, generated, dumps, sources)?;
    let mark = |(position, (name, program)): (usize, (String, Program))| {
        let program = lower::lowered(program);
        let mark = marker.mark(&program);
        MarkRow { name, is_generated: position >= inputs.len(), program, mark, file: None, shrunk: None }
    };
    let total = programs.len() as u64;
    let mut rows: Vec<MarkRow> = programs.into_par_iter().enumerate().map(mark).progress_count(total).collect();

    // The shortest are the quickest to shrink, and the user's own the most telling.
    let mut chosen = Vec::from_iter((0..rows.len()).filter(|&position| matches!(rows[position].mark, Mark::Wrong(_))));
    chosen.sort_by_cached_key(|&position| (rows[position].is_generated, rows[position].program.to_string().len()));
    chosen.truncate(args.shrink);
    chosen.extend(marks::explained(&rows));
    let spinner = ProgressBar::new_spinner().with_message("shrinking");
    spinner.enable_steady_tick(Duration::from_millis(100));
    rows.par_iter_mut().enumerate().filter(|(position, _)| chosen.contains(position)).try_for_each(|(_, row)| {
        if args.shrink > 0 {
            row.shrunk = marker.shrink(&row.program, &row.mark);
        }
        save(row, &args.save, &inputs)
    })?;
    drop(spinner);

    output.styled(&if args.json {
        marks::json(&rows, &marker, args.seed, sources)
    } else {
        marks::text(&rows, &marker)
    })?;
    if rows.iter().any(MarkRow::is_failure) { Err(vec![]) } else { Ok(()) }
}

/// Saves the shrunk program, or else the whole as the command was given it.
fn save(row: &mut MarkRow, folder: &Path, inputs: &[PathBuf]) -> Result<(), Diagnostic> {
    let [path] = test::case_files(folder, &test::stem(&row.name), [".hir"], inputs);
    let program = row.shrunk.as_ref().map_or(&row.program, |(small, _)| small);
    disk::create_folder(folder)?;
    Destination::new(&System, &path, Kind::Hir, inputs)?.write(&program.to_string())?;
    row.file = Some(path.display().to_string());
    Ok(())
}

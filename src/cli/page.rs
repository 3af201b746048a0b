//! `irlang report`.

use super::Status;
use super::args::{DumpArgs, PassArgs, ReportArgs};
use super::system::System;
use super::terminal::{Output, inform, named_file};
use crate::analysis::room;
use crate::destination::{Destination, Kind};
use crate::diagnostic::{Code, Diagnostic, Sources};
use crate::engine::{Inputs, Limits};
use crate::host::shell::shell_word;
use crate::passes::Options;
use crate::report::page::{self, ReportRequest, ReportStep};

pub fn report(args: ReportArgs, dumps: &DumpArgs, sources: &mut Sources, output: &mut Output) -> Status {
    let (inputs, limits) = (Inputs::from(args.inputs), Limits::from(args.limits));
    if !inputs.outputs.is_empty() {
        let error = Diagnostic::error(Code::Input, "a report writes no buffers, so it takes no `--out`");
        return Err(error.help("name the page with `-o FILE`; `irlang run` writes buffers").into());
    }
    let read = Vec::from_iter(inputs.paths().chain([args.file.clone()]));
    let file =
        named_file(Some(&args.output)).map(|path| Destination::new(&System, path, Kind::Report, &read)).transpose()?;
    let passes = PassArgs { opt: args.opt || args.passes.is_empty(), passes: args.passes, ..PassArgs::default() };
    let pipeline = passes.pipeline(sources)?;
    let mut program = dumps.load_for(&args.file, &inputs, sources)?.program;
    // The page makes up what is missing, but a slip in what is given is an error.
    let entry = &program[inputs.entry(&program)?];
    if inputs.gives_anything() {
        inputs.bind_with_samples(&System, entry)?;
    }

    room::for_report(&program)?;
    let mut steps = vec![ReportStep { label: "input".into(), program: program.clone(), ..ReportStep::default() }];
    let options = Options { remarks: true, verify: true, ..Options::default() };
    pipeline.run(&System, &mut program, options, |pass, program, outcome| {
        let (remarks, assumptions) = (outcome.remarks, outcome.assumptions);
        let number = steps.len();
        steps.push(ReportStep {
            number,
            label: pass.into(),
            program: program.clone(),
            remarks,
            assumptions,
            is_rewrite: true,
        });
    })?;
    let page = page::write(&ReportRequest {
        host: &System,
        title: &args.file.file_name().unwrap_or_default().to_string_lossy(),
        steps: &steps,
        entry: inputs.entry.as_deref(),
        loading_flags: Some(&dumps.flags()),
        inputs_for: &|_| inputs.clone(),
        cache: args.cache.map(Option::unwrap_or_default),
        limits: &limits,
        sources,
    })?;
    output.or_file(file, &page.html)?;
    for warning in &page.warnings {
        inform(&format!("{warning}\n"));
    }
    if let Some([before, after]) = &page.reproduction {
        let file = shell_word(&args.file.to_string_lossy());
        inform(&format!("to reproduce:\n  irlang run {file}{before}\n  irlang run {file}{after}\n"));
    }
    if page.has_difference { Err(vec![]) } else { Ok(()) }
}

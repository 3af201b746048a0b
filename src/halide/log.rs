//! Finds one stage of lowering in the log that Halide writes when `HL_DEBUG_CODEGEN` is set.

use crate::diagnostic::{Code, Diagnostic, Source, Span, words};

const HEADING: &str = "Lowering after ";
/// How a stage starts a parallel loop or a kernel whose body it no longer shows.
const CALLS_OF_MISSING_CODE: [&str; 3] = ["halide_do_par_for(", "halide_do_parallel_tasks(", "_run("];

struct Stage<'a> {
    name: &'a str,
    heading: Span,
    code: Span,
}

pub fn is_log(text: &str) -> bool {
    text.lines().any(|line| line.starts_with(HEADING))
}

/// The code of the stage that is `wanted`, or else of the last that is whole, and a note that says which that is.
pub fn stage(source: &Source, wanted: Option<&str>) -> Result<(Source, Diagnostic), Diagnostic> {
    let stages = stages(source);
    let is_whole = |stage: &Stage| !CALLS_OF_MISSING_CODE.iter().any(|call| source.slice(stage.code).contains(call));
    let position = match wanted {
        None => stages.iter().rposition(is_whole),
        Some(wanted) => find(&stages, wanted),
    };
    let Some(position) = position else {
        let message = match wanted {
            Some(wanted) => format!("the log has no stage `{}`", words::excerpt(wanted)),
            None => "no stage of the log has the whole pipeline".into(),
        };
        let names = stages.iter().enumerate().map(|(position, stage)| format!("\n{:3} {}", position + 1, stage.name));
        let help = format!("`--stage` takes a number or some words from this list:{}", words::joined(names, ""));
        return Err(Diagnostic::error(Code::BadDump, message).help(help));
    };
    let stage = &stages[position];
    if !is_whole(stage) {
        return Err(Diagnostic::error(
            Code::BadDump,
            "by this stage, Halide has moved the bodies of some loops elsewhere",
        )
        .label(stage.heading, "this stage")
        .help("choose an earlier one with `--stage`"));
    }
    let which = format!("note: irlang reads stage {} of the {} in this log", position + 1, stages.len());
    let note = Diagnostic::remark(which).label(stage.heading, "`--stage` chooses another, by its number or its words");
    let way_on = "its bounds are still free names: to run it, choose `--stage \"allocation bounds\"` or a later one";
    Ok((source.part(stage.code), note.maybe_help(lacks_bounds(&stages[..=position]).then(|| way_on.to_string()))))
}

/// Whether the last of these stages comes before its compilation has worked out the size of each Func.
fn lacks_bounds(stages: &[Stage]) -> bool {
    let last_of = |words: &str| stages.iter().rposition(|stage| stage.name.contains(words));
    last_of("initial loop nests") > last_of("allocation bounds")
}

/// A log may hold several compilations, so of the stages that fit, the last is taken.
fn find(stages: &[Stage], wanted: &str) -> Option<usize> {
    if let Ok(number) = wanted.parse::<usize>() {
        return number.checked_sub(1).filter(|&position| position < stages.len());
    }
    let wanted = wanted.trim_start_matches(HEADING).trim_end_matches(':').to_lowercase();
    let exact = stages.iter().rposition(|stage| stage.name.to_lowercase() == wanted);
    exact.or_else(|| stages.iter().rposition(|stage| stage.name.to_lowercase().contains(&wanted)))
}

fn stages(source: &Source) -> Vec<Stage<'_>> {
    let mut stages: Vec<Stage> = Vec::new();
    let (mut start, mut is_in_code) = (0, false);
    for line in source.text.split_inclusive('\n') {
        let (text, end) = (line.trim_end(), start + line.len());
        if let Some(rest) = text.strip_prefix(HEADING) {
            let (name, is_unchanged) = rest.strip_suffix(" (unchanged)").map_or((rest, false), |name| (name, true));
            let earlier = stages.last().filter(|_| is_unchanged).map(|earlier| earlier.code);
            let (heading, code) = (source.span(start..start + text.len()), earlier.unwrap_or(source.span(end..end)));
            stages.push(Stage { name: name.trim_end_matches(':'), heading, code });
            is_in_code = !is_unchanged;
        } else if is_in_code && let Some(stage) = stages.last_mut() {
            is_in_code = !is_prose(text, source.slice(stage.code));
            if is_in_code {
                stage.code = stage.code.to(source.span(start..end));
            }
        }
        start = end;
    }
    stages
}

/// Whether a line is the log's own again. A blank line ends the code, unless the next one is still inside a block.
fn is_prose(line: &str, code_so_far: &str) -> bool {
    let follows_blank = code_so_far.lines().next_back().is_some_and(|last| last.trim().is_empty());
    let is_in_block = line.is_empty() || line.starts_with([' ', '\t', '}']);
    !is_in_block && (follows_blank || line.ends_with("..."))
}

//! The features that cannot run here. Most are found by name before anything is parsed, so that none is misread.

use crate::diagnostic::{Code, Diagnostic, Source, Span};
use crate::syntax::token::{Token, tokens};

pub const HALF_FLOATS: &str = "float16 and bfloat16";
pub const EXTERN_STAGES: &str = "extern stages";
const ASYNC: &str = "async producers";
const OFFLOAD: &str = "kernels that are already compiled for a GPU or another device";

/// The starts of the names of runtime functions.
const CALLS: [(&str, &str); 11] = [
    ("halide_semaphore_", ASYNC),
    ("halide_do_parallel_tasks", ASYNC),
    ("halide_memoization_", "memoize"),
    ("halide_error_extern_stage_failed", EXTERN_STAGES),
    ("halide_error_bounds_inference_call_failed", EXTERN_STAGES),
    ("halide_buffer_copy", EXTERN_STAGES),
    ("halide_trace", "tracing"),
    ("halide_profiler_", "the profiler"),
    ("halide_print", "Halide's `print`"),
    ("halide_debug_to_file", "`debug_to_file`"),
    ("halide_can_use_target_features", "multi-target dispatch"),
];

pub fn refusal(feature: &str, span: Span) -> Diagnostic {
    let help = match feature {
        HALF_FLOATS => "compute in float32, and dump the pipeline again",
        OFFLOAD => "use the dump of `-e conceptual_stmt`, or a log: those still have the kernels' loops",
        _ => "take it out of the pipeline or its schedule, and dump that again",
    };
    let message = format!("this dump uses {feature}, which irlang cannot run");
    Diagnostic::error(Code::Unsupported, message).label(span, "first used here").help(help)
}

/// For an early stage of a log, in which a read of a Tuple does not say which of its values it takes.
pub fn whole_tuple(span: Span) -> Diagnostic {
    Diagnostic::error(Code::Unsupported, "this stage does not show which value of a Tuple is read")
        .label(span, "a Tuple is stored here")
        .help("choose `--stage destructuring`, or a later one")
}

pub fn check(source: &Source) -> Result<(), Diagnostic> {
    let mut starts_line = true;
    for (token, range) in tokens(&source.text) {
        let (word, rest) = (&source.text[range.clone()], &source.text[range.end..]);
        let is_half = || {
            let ty = word.trim_start_matches('b').strip_prefix("float16");
            ty.is_some_and(|lanes| lanes.trim_start_matches('x').bytes().all(|digit| digit.is_ascii_digit()))
        };
        let feature = match token {
            Token::Name if is_half() => Some(HALF_FLOATS),
            Token::Name if word.ends_with("_gpu_source_kernels") => Some(OFFLOAD),
            Token::Name if rest.starts_with('(') && word.starts_with("halide_") && word.ends_with("_run") => {
                Some(OFFLOAD)
            }
            Token::Name if rest.starts_with('(') => {
                CALLS.iter().find(|(start, _)| word.starts_with(start)).map(|call| call.1)
            }
            Token::Name if starts_line && rest.starts_with(' ') => match word {
                "fork" | "acquire" => Some(ASYNC),
                "extern" => Some(EXTERN_STAGES),
                "buffer" if source.text.contains("_initialize_kernels(") => Some(OFFLOAD),
                "buffer" => Some("an embedded buffer, whose data is not printed"),
                _ => None,
            },
            Token::Invalid
                if word.contains('.') && word.strip_suffix('h').is_some_and(|it| it.parse::<f32>().is_ok()) =>
            {
                Some(HALF_FLOATS)
            }
            _ => None,
        };
        if let Some(feature) = feature {
            return Err(refusal(feature, source.span(range)));
        }
        starts_line = token == Token::Newline;
    }
    Ok(())
}

//! The features that cannot run here. They are found by name before anything is parsed, so none is ever misread.

use crate::diagnostic::{Code, Diagnostic, Source, Span};
use crate::ir::LoopKind;
use crate::syntax::token::{Token, tokens};

pub const HALF_FLOATS: &str = "float16 and bfloat16";
const ASYNC: &str = "async producers";
const GPU: &str = "GPU offload";

/// The starts of the names of runtime functions.
const CALLS: [(&str, &str); 13] = [
    ("halide_semaphore_", ASYNC),
    ("halide_do_parallel_tasks", ASYNC),
    ("halide_memoization_", "memoize"),
    ("halide_error_extern_stage_failed", "extern stages"),
    ("halide_error_bounds_inference_call_failed", "extern stages"),
    ("halide_copy_to_", GPU),
    ("halide_device_", GPU),
    ("halide_buffer_copy", GPU),
    ("halide_trace", "tracing"),
    ("halide_profiler_", "the profiler"),
    ("halide_print", "Halide's `print`"),
    ("halide_debug_to_file", "`debug_to_file`"),
    ("halide_can_use_target_features", "multi-target dispatch"),
];

pub fn refusal(feature: &str, span: Span) -> Diagnostic {
    let help = match feature {
        HALF_FLOATS => "compute in float32, and dump the pipeline again",
        _ => "take it out of the pipeline or its schedule, and dump that again",
    };
    let message = format!("this dump uses {feature}, which irlang cannot run");
    Diagnostic::error(Code::Unsupported, message).label(span, "first used here").help(help)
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
            Token::Loop(LoopKind::GpuBlock | LoopKind::GpuThread | LoopKind::GpuLane) => Some(GPU),
            Token::Loop(_) if starts_line && rest.starts_with('<') => Some("offload to a device"),
            Token::Name if is_half() => Some(HALF_FLOATS),
            Token::Name if rest.starts_with('(') => {
                CALLS.iter().find(|(start, _)| word.starts_with(start)).map(|call| call.1)
            }
            Token::Name if starts_line && rest.starts_with(' ') => match word {
                "fork" | "acquire" => Some(ASYNC),
                "buffer" => Some("an embedded buffer, whose data is not printed"),
                _ => None,
            },
            Token::Invalid if word.starts_with(|c: char| c.is_ascii_digit()) && word.ends_with('h') => {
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

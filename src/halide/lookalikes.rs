//! Texts that people take for a dump, each named for what it is, with what to do instead.

use crate::diagnostic::{Code, Diagnostic, Source};

const GET_A_DUMP: &str = "for a dump, use `-e stmt` on a generator, or `compile_to_lowered_stmt` on a Func";

struct Lookalike {
    /// Any of these gives it away.
    marks: &'static [&'static str],
    what: &'static str,
    instead: &'static str,
}

const LOOKALIKES: [Lookalike; 7] = [
    Lookalike {
        marks: &["(...) = ..."],
        what: "the output of `print_loop_nest`, which leaves out the bounds and the arithmetic",
        instead: GET_A_DUMP,
    },
    Lookalike {
        marks: &["tvm_", "// attr [", "primfn(", ".prim_func", "@tir."],
        what: "TVM's text, which looks like Halide's but has other loads, loops and arithmetic",
        instead: "write the loops as .hir, whose syntax is close: see docs/language.md",
    },
    Lookalike {
        marks: &[".host_and_dev_are_null", "halide_error_bad_elem_size", "} update ", " buffer_t *)"],
        what: "a dump from the days of `buffer_t`, which `halide_buffer_t` replaced in 2017",
        instead: "dump the pipeline again with Halide 10 or later",
    },
    Lookalike { marks: &["<html", "<!DOCTYPE"], what: "Halide's HTML view of a dump", instead: GET_A_DUMP },
    Lookalike {
        marks: &["#include <"],
        what: "C, and not a dump",
        instead: "give the `.stmt` file; the C that Halide writes can go with it, as `--constants FILE.cpp`",
    },
    Lookalike { marks: &["; ModuleID = ", "\t.text\n"], what: "LLVM's IR or assembly", instead: GET_A_DUMP },
    Lookalike {
        marks: &["Creating initial loop nests..."],
        what: "a log that ends before its first whole stage",
        instead: "keep all that Halide prints with `HL_DEBUG_CODEGEN=1`, or with 2 for every stage",
    },
];

pub fn check(source: &Source) -> Result<(), Diagnostic> {
    for lookalike in &LOOKALIKES {
        for mark in lookalike.marks {
            if let Some(start) = source.text.find(mark).filter(|&start| !is_inside_name(&source.text, start, mark)) {
                return Err(Diagnostic::error(Code::BadDump, format!("this is {}", lookalike.what))
                    .label(source.span(start..start + mark.trim_end().len()), "this shows it")
                    .help(lookalike.instead));
            }
        }
    }
    Ok(())
}

/// A Func may be called `my_tvm_test` or `tvm_blur`. What TVM has are calls of functions that start so.
fn is_inside_name(text: &str, start: usize, mark: &str) -> bool {
    let after_name = text[start..].trim_start_matches(super::words::is_name_character);
    mark.ends_with('_') && (text[..start].ends_with(super::words::is_name_character) || !after_name.starts_with('('))
}

//! The passes, and the table that drives the command line, the REPL, the manual and the tests.
//!
//! A pass's file opens with its explanation, which is also what `irlang explain` and `docs/passes.md` show.

mod const_prop;
mod copy_prop;
mod cse;
mod dce;
mod decided;
mod early_free;
pub mod exec;
mod flatten;
mod from_ssa;
mod gcse;
mod gvn;
mod inline;
mod inline_lets;
mod licm;
mod list;
mod live_ranges;
mod loops;
pub mod lower;
mod lvn;
mod mem2reg;
mod obstacles;
mod pipeline;
mod pre;
pub mod raise;
mod remarks;
mod rename;
mod reuse;
pub mod rules;
mod runner;
pub mod simplify;
mod simplify_cfg;
mod ssa;
mod stack_promote;
mod strength_reduce;
mod substitute;
mod to_ssa;
mod unify_lets;
mod unswitch;
mod verify_ssa;

use std::rc::Rc;

use self::list::{Invocation, Request};
pub use self::pipeline::Pipeline;
pub use self::remarks::{Remark, RemarkKind, Remarks};
use self::runner::Context;
pub use self::runner::{Assumption, Options, Outcome};
use crate::diagnostic::Diagnostic;
use crate::ir::Program;

type Action = Rc<dyn Fn(&mut Program, &mut Context) -> Result<(), Diagnostic>>;

/// What carries out a pass whose arguments have been read.
#[derive(Clone)]
enum Work {
    BuiltIn(Action),
    Rules(rules::RuleFile),
    /// Only these passes start other programs.
    External(exec::ExternalPass),
}

/// The functions that a pass works on.
#[derive(Clone, Copy, PartialEq)]
pub enum Forms {
    /// It leaves a function in block form alone, and says so.
    Structured,
    /// A pipeline lowers the structured functions first.
    Blocks,
    Both,
    /// It is given every function just as it is, and decides for itself.
    AsGiven,
}

pub struct Pass {
    pub name: &'static str,
    /// What the textbooks also call it.
    pub alias: Option<&'static str>,
    pub forms: Forms,
    /// The ways to ask for it.
    pub usage: &'static [&'static str],
    /// The `//!` lines with which its file opens.
    source: &'static str,
    configure: fn(&Request) -> Result<Work, Diagnostic>,
}

/// The `//!` lines at the top of a file. They are copied out of it, so that the code below is not built in as text.
macro_rules! opening_comment {
    ($file:literal) => {{
        const FILE: &[u8] = include_bytes!($file);
        const COMMENT: [u8; opening_comment_length(FILE)] = *FILE.first_chunk().unwrap();
        match str::from_utf8(&COMMENT) {
            Ok(text) => text,
            Err(_) => panic!("a source file is UTF-8"),
        }
    }};
}

const fn opening_comment_length(file: &[u8]) -> usize {
    let mut end = 1;
    while end < file.len() && (file[end - 1] != b'\n' || file[end] == b'/') {
        end += 1;
    }
    end
}

/// A row of [`PASSES`]: the ways to ask for a pass, its file, and what reads its arguments.
macro_rules! pass {
    ($name:literal, $($usage:literal),+; $file:literal; $configure:expr) => {
        pass!($name, $($usage),+; $file; $configure; Work::BuiltIn)
    };
    ($name:literal, $($usage:literal),+; $file:literal; $configure:expr; $work:path) => {
        Pass {
            name: $name,
            alias: None,
            forms: Forms::Structured,
            usage: &[$($usage),+],
            source: opening_comment!($file),
            configure: |request| $configure(request).map($work),
        }
    };
    ($name:literal; $file:literal; $run:path) => {
        pass!($name, $name; $file; |request: &Request| request.plain($run))
    };
}

pub const PASSES: &[Pass] = &[
    pass!("cse", "cse", "cse(lift-all)"; "cse/mod.rs"; cse::configure).on(Forms::Both),
    pass!("licm"; "licm/mod.rs"; licm::run).on(Forms::Both),
    pass!("early-free"; "early_free.rs"; early_free::run),
    pass!("stack-promote", "stack-promote", "stack-promote(max=BYTES)"; "stack_promote/mod.rs"; stack_promote::configure),
    pass!("unify-lets"; "unify_lets.rs"; unify_lets::run),
    pass!("inline-lets"; "inline_lets.rs"; inline_lets::run),
    pass!("substitute", "substitute(NAME=EXPR)"; "substitute.rs"; substitute::configure).on(Forms::Both),
    pass!("ssa"; "ssa.rs"; ssa::run),
    pass!("verify-ssa", "verify-ssa"; "verify_ssa.rs"; verify_ssa::configure),
    pass!("simplify"; "simplify/mod.rs"; simplify::run).on(Forms::Both),
    pass!("const-prop"; "const_prop.rs"; const_prop::run).on(Forms::Both).or("sccp"),
    pass!("gvn"; "gvn/mod.rs"; gvn::run).on(Forms::Both),
    pass!("inline"; "inline/mod.rs"; inline::run).on(Forms::Both),
    pass!("unswitch"; "unswitch.rs"; unswitch::run),
    pass!("mem2reg"; "mem2reg/mod.rs"; mem2reg::run),
    pass!("dce"; "dce/mod.rs"; dce::run).on(Forms::Both).or("adce"),
    pass!("flatten"; "flatten.rs"; flatten::run).on(Forms::Both),
    pass!("lower"; "lower/mod.rs"; lower::run).on(Forms::AsGiven),
    pass!("raise"; "raise/mod.rs"; raise::run).on(Forms::Both),
    pass!("to-ssa", "to-ssa", "to-ssa(minimal)"; "to_ssa.rs"; to_ssa::configure).on(Forms::Blocks),
    pass!("from-ssa", "from-ssa", "from-ssa(copies)"; "from_ssa/mod.rs"; from_ssa::configure).on(Forms::Blocks),
    pass!("lvn"; "lvn.rs"; lvn::run).on(Forms::Blocks),
    pass!("gcse"; "gcse/mod.rs"; gcse::run).on(Forms::Blocks),
    pass!("copy-prop"; "copy_prop/mod.rs"; copy_prop::run).on(Forms::Blocks),
    pass!("simplify-cfg"; "simplify_cfg.rs"; simplify_cfg::run).on(Forms::Blocks),
    pass!("pre"; "pre.rs"; pre::run).on(Forms::Blocks),
    pass!("strength-reduce"; "strength_reduce/mod.rs"; strength_reduce::run).on(Forms::Blocks),
    pass!("split", "split(LOOP, FACTOR)"; "loops/split.rs"; loops::split::configure).on(Forms::AsGiven),
    pass!("reorder", "reorder(LOOP, LOOP)"; "loops/reorder.rs"; loops::reorder::configure).on(Forms::AsGiven),
    pass!("tile", "tile(LOOP, LOOP, FACTOR, FACTOR)"; "loops/tile.rs"; loops::tile::configure).on(Forms::AsGiven),
    pass!("skew", "skew(LOOP, LOOP, FACTOR)"; "loops/skew.rs"; loops::skew::configure).on(Forms::AsGiven),
    pass!("peel", "peel(LOOP, COUNT)"; "loops/peel.rs"; loops::peel::configure).on(Forms::AsGiven),
    pass!("privatize", "privatize(VAR)"; "loops/privatize.rs"; loops::privatize::configure).on(Forms::AsGiven),
    pass!("unroll", "unroll(LOOP)", "unroll(LOOP, FACTOR)"; "loops/unroll.rs"; loops::unroll::configure)
        .on(Forms::AsGiven),
    pass!("fuse", "fuse(LOOP, LOOP)"; "loops/fuse.rs"; loops::fuse::configure).on(Forms::AsGiven),
    pass!("distribute", "distribute(LOOP)"; "loops/distribute.rs"; loops::distribute::configure).on(Forms::AsGiven),
    pass!("vectorize", "vectorize(LOOP, LANES)"; "loops/vectorize/mod.rs"; loops::vectorize::configure)
        .on(Forms::AsGiven),
    pass!("parallelize", "parallelize(LOOP)"; "loops/parallelize.rs"; loops::parallelize::configure).on(Forms::AsGiven),
    pass!("rules", "rules(FILE)", "rules(RULE, ...)"; "rules/mod.rs"; rules::configure; Work::from).on(Forms::Both),
    pass!("exec", "exec(CMD)"; "exec/mod.rs"; exec::configure; Work::External).on(Forms::AsGiven),
    pass!("exec-text", "exec-text(CMD)"; "exec/text.rs"; exec::text::configure; Work::External).on(Forms::AsGiven),
];

pub fn find(name: &str) -> Option<&'static Pass> {
    PASSES.iter().find(|pass| pass.name == name || pass.alias == Some(name))
}

/// Every name that [`find`] knows.
pub fn names() -> impl Iterator<Item = &'static str> {
    PASSES.iter().flat_map(|pass| [Some(pass.name), pass.alias]).flatten()
}

impl Pass {
    const fn on(self, forms: Forms) -> Pass {
        Pass { forms, ..self }
    }

    const fn or(self, alias: &'static str) -> Pass {
        Pass { alias: Some(alias), ..self }
    }

    fn explanation_lines(&self) -> impl Iterator<Item = &'static str> {
        self.source
            .lines()
            .map_while(|line| line.strip_prefix("//!"))
            .map(|line| line.strip_prefix(' ').unwrap_or(line))
    }

    pub fn summary(&self) -> &'static str {
        self.explanation_lines().next().unwrap_or_default()
    }

    pub fn explanation(&self) -> String {
        self.explanation_lines().flat_map(|line| [line, "\n"]).collect()
    }
}

#[cfg(test)]
mod tests;

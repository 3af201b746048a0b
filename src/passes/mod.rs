//! The passes, and the table that drives the command line, the REPL, the manual and the tests.
//!
//! A pass's file opens with its explanation, which is also what `irlang explain` and `docs/passes.md` show.

mod cse;
mod licm;
mod list;
mod pipeline;
mod remarks;
mod runner;

use std::rc::Rc;

use self::list::{Request, Step};
pub use self::pipeline::Pipeline;
pub use self::remarks::{Remark, Verdict};
use self::runner::Context;
pub use self::runner::Options;
use crate::diagnostic::Diagnostic;
use crate::ir::Program;

type Action = Rc<dyn Fn(&mut Program, &mut Context) -> Result<(), Diagnostic>>;

pub struct Pass {
    pub name: &'static str,
    /// The ways to ask for it.
    pub usage: &'static [&'static str],
    source: &'static str,
    configure: fn(&Request) -> Result<Action, Diagnostic>,
}

pub const PASSES: &[Pass] = &[
    Pass {
        name: "cse",
        usage: &["cse", "cse(lift-all)"],
        source: include_str!("cse/mod.rs"),
        configure: cse::configure,
    },
    Pass { name: "licm", usage: &["licm"], source: include_str!("licm/mod.rs"), configure: |it| it.plain(licm::run) },
];

pub fn find(name: &str) -> Option<&'static Pass> {
    PASSES.iter().find(|pass| pass.name == name)
}

impl Pass {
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

//! Applies rewrite rules of your own.
//!
//! ```hir
//! func f(x: int32, y: int32) -> int32 {
//!   return ((x | y) + (x & y))*3
//! }
//! ```
//!
//! with `rules(or-and int (a | b) + (a & b) => a + b)` becomes
//!
//! ```hir
//! func f(x: int32, y: int32) -> int32 {
//!   return (x + y)*3
//! }
//! ```
//!
//! `rules(FILE)` takes them from a file, one a line. The pass rewrites each
//! expression from the bottom up, by the first rule that applies, until none
//! does. If the rules loop, it stops with an error that names the cycle.
//!
//! The pass takes it on trust that both sides have one value: `irlang prove`
//! checks that. But it never lets a rule drop, repeat or reorder an effect, or
//! add a fault. docs/rules.md has the notation.

pub mod condition;
mod effects;
mod judge;
pub mod matching;
mod notation;
pub mod pattern;
mod read;
mod rewrite;
mod rule;
mod shape;
mod types;
mod typing;
mod watch;

use std::cell::OnceCell;
use std::path::PathBuf;
use std::rc::Rc;

pub use self::rule::{Rule, RuleSet};
pub use self::types::TypeSet;
use super::{Action, Request, Work};
use crate::diagnostic::{Diagnostic, Sources};
use crate::host::Host;
use crate::host::shell;

/// The file that `rules(FILE)` names. It is read once, when there is a host to read it from.
#[derive(Clone)]
pub struct RuleFile {
    path: PathBuf,
    set: OnceCell<Rc<RuleSet>>,
}

pub(super) fn configure(request: &Request) -> Result<Work, Diagnostic> {
    match request.arg_texts()[..] {
        [first, ..] if first.contains("=>") => {
            let set = RuleSet::of_lines(&request.source, &request.args).map_err(|mut errors| errors.swap_remove(0))?;
            Ok(Work::BuiltIn(action(Rc::new(set))))
        }
        // Each program of `irlang test` reads the file again, which standard input does not allow.
        [text] if text != "-" => {
            // Quotes are read as a shell reads them. A name without any is taken whole, spaces and all.
            let path = match shell::split(text).as_deref() {
                Some([word]) if text.contains(['"', '\'']) => word.into(),
                _ => text.into(),
            };
            Ok(Work::Rules(RuleFile { path, set: OnceCell::new() }))
        }
        _ => Err(request.bad_arguments()),
    }
}

impl RuleFile {
    /// The errors point into `sources`.
    pub fn read(&self, host: &dyn Host, sources: &mut Sources) -> Result<Rc<RuleSet>, Vec<Diagnostic>> {
        if let Some(set) = self.set.get() {
            return Ok(set.clone());
        }
        // No shell expands a `~` within a list of passes.
        let from_home = self.path.strip_prefix("~").ok().and_then(|rest| Some(host.home_folder()?.join(rest)));
        let set = RuleSet::read(host, from_home.as_ref().unwrap_or(&self.path), sources)?;
        Ok(self.set.get_or_init(|| Rc::new(set)).clone())
    }

    /// The pass itself. A running pipeline has no sources, so an error in the file gives its place in words.
    pub(super) fn action(&self, host: &dyn Host) -> Result<Action, Diagnostic> {
        let mut sources = Sources::default();
        self.read(host, &mut sources).map(action).map_err(|mut errors| {
            let mut error = errors.swap_remove(0);
            if let Some(source) = sources.containing(error.span()) {
                let (line, column) = source.position(error.span().start);
                error.message = format!("{}:{line}:{column}: {}", source.name, error.message);
            }
            error.labels.clear();
            error
        })
    }
}

fn action(set: Rc<RuleSet>) -> Action {
    Rc::new(move |program, context| rewrite::run(&set, program, context))
}

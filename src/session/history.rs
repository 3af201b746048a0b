//! The versions of the program.
//!
//! A pass rewrites a program in the belief that nothing will be added to it. So new code never joins what a pass made:
//! it builds on the last version that was written, and each version records its parent.
//!
//! Only the current program is held whole. Each version is a patch to an earlier one, so that a session's memory grows
//! with what was typed, and not with its square.

use std::sync::Arc;

use super::HistoryRow;
use crate::diagnostic::{Code, Diagnostic, words};
use crate::ir::Program;
use crate::ir::patch::Patch;
use crate::passes::{Assumption, Remark};

/// What made a version.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Origin {
    /// A file, a lesson's page or the empty session.
    #[default]
    Start,
    Typed,
    Edited,
    Pass,
}

#[derive(Default)]
pub struct Version {
    pub origin: Origin,
    /// The input that made it.
    pub label: String,
    /// The version that it was made from.
    pub parent: Option<usize>,
    pub remarks: Vec<Remark>,
    /// What the passes that made it took for granted.
    pub assumptions: Vec<Assumption>,
    /// Whether `main` was made from an expression with unknown names.
    pub is_formula: bool,
    /// Whether it holds work of the user's that is in no file.
    pub is_unsaved: bool,
}

impl Version {
    pub fn title(&self) -> String {
        words::excerpt(&self.label)
    }
}

struct Stored {
    version: Version,
    /// The version whose program the patch applies to. With none, that is the empty program. It is chosen only to
    /// keep the patch small, and need not be the `parent`, which is what the user sees.
    base: Option<usize>,
    patch: Patch,
}

/// The versions in the order that they were made. There is always a version 0.
pub struct History {
    versions: Vec<Stored>,
    position: usize,
    current: Arc<Program>,
}

impl History {
    pub fn starting_with(program: Program, label: &str) -> History {
        let version = Version { label: label.into(), ..Version::default() };
        let first = Stored { version, base: None, patch: Patch::between(&Program::default(), &program) };
        History { versions: vec![first], position: 0, current: Arc::new(program) }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn count(&self) -> usize {
        self.versions.len()
    }

    pub fn get(&self, number: usize) -> &Version {
        &self.versions[number].version
    }

    pub fn current(&self) -> &Version {
        self.get(self.position)
    }

    pub fn current_program(&self) -> &Program {
        &self.current
    }

    pub fn program(&self, number: usize) -> Arc<Program> {
        if number == self.position {
            return self.current.clone();
        }
        let chain: Vec<usize> = std::iter::successors(Some(number), |&number| self.versions[number].base).collect();
        let mut program = Program::default();
        for &number in chain.iter().rev() {
            self.versions[number].patch.apply(&mut program);
        }
        Arc::new(program)
    }

    /// Adds a version after the current one, in place of those that were undone.
    pub fn push(&mut self, mut program: Program, version: Version) {
        if version.origin != Origin::Pass {
            // What is known of a call's effects would be wrong once the next input has replaced the function.
            for function in program.functions.iter_mut().filter(|function| !function.ir.callee_effects().is_empty()) {
                function.ir.set_callee_effects(Arc::default());
            }
        }
        // A formula has a `main` of its own, so it has most in common with another formula.
        let base = self.last(|old| old.origin != Origin::Pass && old.is_formula == version.is_formula);
        let base = base.unwrap_or(self.as_written());
        let patch = Patch::between(&self.program(base), &program);
        self.position += 1;
        self.versions.truncate(self.position);
        self.versions.push(Stored { version, base: Some(base), patch });
        self.current = Arc::new(program);
    }

    /// Makes this version the current one, and says whether it exists.
    pub fn go_to(&mut self, number: usize) -> bool {
        let exists = number < self.versions.len();
        if exists {
            self.current = self.program(number);
            self.position = number;
        }
        exists
    }

    pub fn mark_saved(&mut self, number: usize) {
        self.versions[number].version.is_unsaved = false;
    }

    /// The number of the version that the user named.
    pub fn number(&self, text: &str) -> Result<usize, Diagnostic> {
        text.parse().ok().filter(|&number| number < self.versions.len()).ok_or_else(|| {
            Diagnostic::error(Code::Command, format!("there is no version `{text}`"))
                .help(format!("the versions are 0 to {}; `:history` lists them", self.versions.len() - 1))
        })
    }

    /// The two versions that a command names. The second is by default the current one, and the first `usual`.
    /// `None` if it names more than two.
    pub fn pair(&self, words: &[&str], usual: usize) -> Result<Option<(usize, usize)>, Diagnostic> {
        let numbers: Vec<usize> = words.iter().map(|word| self.number(word)).collect::<Result<_, _>>()?;
        Ok(match numbers[..] {
            [] => Some((usual, self.position)),
            [old] => Some((old, self.position)),
            [old, new] => Some((old, new)),
            _ => None,
        })
    }

    /// The version, its parent, and so on back to version 0.
    pub fn lineage(&self, number: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(number), |&number| self.get(number).parent)
    }

    /// The latest version of the current one's lineage that is `wanted`.
    pub fn last(&self, wanted: impl Fn(&Version) -> bool) -> Option<usize> {
        self.lineage(self.position).find(|&number| wanted(self.get(number)))
    }

    /// The version that new input builds on: the current one as it was before any passes.
    pub fn as_written(&self) -> usize {
        self.last(|version| version.origin != Origin::Pass).unwrap_or(0)
    }

    /// The last version that was typed or, if there is none, version 0, which is the one that was loaded.
    pub fn start_of_rewrites(&self) -> usize {
        self.last(|version| version.origin == Origin::Typed).unwrap_or(0)
    }

    /// What was taken for granted by the passes that led to one of these versions and not to the other.
    pub fn assumptions_between(&self, mut one: usize, mut other: usize) -> Vec<Assumption> {
        let mut steps = Vec::new();
        while one != other {
            let later = if one > other { &mut one } else { &mut other };
            steps.push(*later);
            *later = self.get(*later).parent.unwrap_or(0);
        }
        steps.into_iter().rev().flat_map(|number| self.get(number).assumptions.clone()).collect()
    }

    pub fn rows(&self) -> Vec<HistoryRow> {
        let row = |number: usize| {
            let version = self.get(number);
            HistoryRow { number, title: version.title(), parent: version.parent, is_current: number == self.position }
        };
        (0..self.count()).map(row).collect()
    }
}

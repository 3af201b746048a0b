//! Sequences of passes, and the one that `--opt` stands for.

use super::runner::{self, Options, Outcome};
use super::{Step, list};
use crate::diagnostic::{Diagnostic, Sources};
use crate::ir::Program;

/// The passes of `--opt`. `docs/passes.md` gives the reason for the order.
const STANDARD: &str = "unify-lets,cse,licm,stack-promote,early-free";

#[derive(Clone, Default)]
pub struct Pipeline {
    steps: Vec<Step>,
}

impl Pipeline {
    /// The text joins `sources`, so that errors can point into it.
    pub fn parse(text: &str, sources: &mut Sources) -> Result<Pipeline, Diagnostic> {
        Ok(Pipeline { steps: list::parse(&sources.add("passes", text.into())?)? })
    }

    pub fn standard() -> Pipeline {
        Pipeline::parse(STANDARD, &mut Sources::default()).expect("the standard passes exist")
    }

    pub fn append(&mut self, other: Pipeline) {
        self.steps.extend(other.steps);
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn is_single(&self) -> bool {
        self.steps.len() == 1
    }

    /// Runs each pass, and shows `observe` the program after it.
    pub fn run(
        &self,
        program: &mut Program,
        options: Options,
        mut observe: impl FnMut(&str, &Program, Outcome),
    ) -> Result<(), Diagnostic> {
        for step in &self.steps {
            let outcome = runner::run(step, program, options)?;
            observe(&step.text, program, outcome);
        }
        Ok(())
    }
}

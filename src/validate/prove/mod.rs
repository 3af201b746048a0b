//! Asks an SMT solver whether two programs can differ.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::input::Input;
use crate::diagnostic::Diagnostic;
use crate::ir::{FuncId, Program};

pub struct Settings {
    pub unroll: u32,
    pub time_limit: Duration,
    pub interrupt: Arc<AtomicBool>,
}

pub enum Proof {
    Proved,
    Counterexample(Input),
    /// How far the solver got.
    Partial(String),
}

pub fn prove(_: [&Program; 2], _: [FuncId; 2], _: &Settings) -> Result<Proof, Diagnostic> {
    Ok(Proof::Partial("the solver does not model these programs".into()))
}

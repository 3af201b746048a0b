//! Loads the programs that a command names, with what the flags say about Halide dumps.

use std::path::Path;

use super::args::{DumpArgs, LoopForm};
use super::system::System;
use super::terminal::inform;
use crate::diagnostic::{Diagnostic, Sources};
use crate::engine::Inputs;
use crate::halide::{Given, Hints};
use crate::host::shell::shell_word;
use crate::ir::Program;
use crate::load::{self, Loaded};
use crate::report;

impl DumpArgs {
    /// Each flag that was given, without its dashes, and its value.
    fn given(&self) -> Vec<(&str, String)> {
        let mut given: Vec<_> =
            self.types.iter().map(|(name, element)| ("type", format!("{name}={element}"))).collect();
        given.extend(self.mins.iter().map(|min| ("min", min.clone())));
        let form_name = |form| if form == LoopForm::Max { "max" } else { "extent" };
        given.extend(self.loop_bounds.map(|form| ("loop-bounds", form_name(form).into())));
        given.extend(self.constants.clone().map(|source| ("constants", source)));
        given.extend(self.stage.clone().map(|stage| ("stage", stage)));
        given
    }

    pub fn hints(&self) -> Result<Hints, Diagnostic> {
        let mut hints = Hints::default();
        self.given().iter().try_for_each(|(flag, value)| hints.set(&System, flag, value))?;
        Ok(hints)
    }

    /// The flags as they were given, each after a space.
    pub fn flags(&self) -> String {
        Hints::command_line(&self.given())
    }

    /// The command that runs a file as it is loaded here, up to its inputs.
    pub fn run_command(&self, path: &Path) -> String {
        format!("irlang run {}{}", shell_word(&path.to_string_lossy()), self.flags())
    }

    /// A type that no flag gives is taken from the file that `inputs` has for the buffer.
    pub fn load_for(&self, path: &Path, inputs: &Inputs, sources: &mut Sources) -> Result<Loaded, Vec<Diagnostic>> {
        let given = Given { hints: &self.hints()?, element_in_file: &|name| inputs.element_in_file(&System, name) };
        let loaded = load::file(&System, path, given, sources)?;
        inform(&report::errors(&loaded.warnings, sources));
        Ok(loaded)
    }

    pub fn load(&self, path: &Path, sources: &mut Sources) -> Result<Program, Vec<Diagnostic>> {
        Ok(self.load_for(path, &Inputs::default(), sources)?.program)
    }
}

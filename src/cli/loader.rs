//! Loads the programs that a command names, with what the flags say about Halide dumps.

use std::path::Path;

use super::args::{DumpArgs, LoopForm};
use super::system::System;
use super::terminal::inform;
use crate::diagnostic::{Diagnostic, Sources};
use crate::engine::Inputs;
use crate::halide::{Hints, LoopBounds};
use crate::host::shell::shell_word;
use crate::ir::Program;
use crate::load::{self, Loaded};
use crate::report;

impl DumpArgs {
    pub fn loop_bounds(&self) -> Option<LoopBounds> {
        self.loop_bounds.map(|form| if form == LoopForm::Max { LoopBounds::Max } else { LoopBounds::Extent })
    }

    /// The flags as they were given, each after a space.
    pub fn flags(&self) -> String {
        let mut text = String::new();
        for (name, element) in &self.types {
            text += &format!(" --type {}", shell_word(&format!("{name}={element}")));
        }
        text + match self.loop_bounds {
            None => "",
            Some(LoopForm::Extent) => " --loop-bounds extent",
            Some(LoopForm::Max) => " --loop-bounds max",
        }
    }

    /// The command that runs a file as it is loaded here, up to its inputs.
    pub fn run_command(&self, path: &Path) -> String {
        format!("irlang run {}{}", shell_word(&path.to_string_lossy()), self.flags())
    }

    /// A type that no flag gives is taken from the file that `inputs` has for the buffer.
    pub fn load_for(&self, path: &Path, inputs: &Inputs, sources: &mut Sources) -> Result<Loaded, Vec<Diagnostic>> {
        let given = |name: &str| self.types.iter().rfind(|pair| pair.0 == name).map(|pair| pair.1);
        let element = |name: &str| given(name).or_else(|| inputs.element_in_file(&System, name));
        let loaded = load::file(&System, path, &Hints { loop_bounds: self.loop_bounds(), element: &element }, sources)?;
        inform(&report::errors(&loaded.warnings, sources));
        Ok(loaded)
    }

    pub fn load(&self, path: &Path, sources: &mut Sources) -> Result<Program, Vec<Diagnostic>> {
        Ok(self.load_for(path, &Inputs::default(), sources)?.program)
    }
}

//! What a dump may leave unsaid, as the user's flags supply it.

use std::path::Path;

use super::constants::Constants;
use crate::diagnostic::{Code, Diagnostic, words};
use crate::files;
use crate::host::{Host, shell::shell_word};
use crate::ir::Scalar;

/// What the last number of a loop's header is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LoopBounds {
    /// The number of iterations, up to Halide 21.
    Extent,
    /// The last value.
    Max,
}

#[derive(Clone, Default)]
pub struct Hints {
    pub(super) types: Vec<(String, Scalar)>,
    pub(super) mins: Vec<(String, Vec<i32>)>,
    pub(super) loop_bounds: Option<LoopBounds>,
    pub(super) constants: Constants,
    /// The number of a stage in a log, or words from its heading.
    pub(super) stage: Option<String>,
    /// Each flag that was set, with its value as it was written.
    given: Vec<(&'static str, String)>,
}

impl Hints {
    /// Each flag, without its dashes, and the form of its value.
    pub const FLAGS: [(&str, &str); 5] = [
        ("type", "NAME=TYPE"),
        ("min", "NAME=X,Y"),
        ("loop-bounds", "extent|max"),
        ("constants", "FILE.cpp|printed"),
        ("stage", "STAGE"),
    ];

    pub fn is_flag(flag: &str) -> bool {
        Hints::FLAGS.iter().any(|known| known.0 == flag)
    }

    /// Of two values for one flag, or for one buffer, the later counts.
    pub fn set(&mut self, host: &dyn Host, flag: &str, value: &str) -> Result<(), Diagnostic> {
        let Some(&(flag, form)) = Hints::FLAGS.iter().find(|known| known.0 == flag) else {
            return Err(Diagnostic::error(Code::Input, format!("`{flag}` is not a flag for Halide dumps")));
        };
        let misfit = || {
            let message = format!("`{flag}` takes {form}, and `{}` is not of that form", words::excerpt(value));
            Diagnostic::error(Code::Input, message)
        };
        let pair = value.split_once('=').map(|(name, rest)| (String::from(name.trim()), rest.trim()));
        match (flag, value, pair) {
            ("type", _, Some((name, element))) => {
                let element = Scalar::named(element).ok_or_else(|| misfit().help("a type is such as uint8"))?;
                self.types.retain(|earlier| earlier.0 != name);
                self.types.push((name, element));
            }
            ("min", _, Some((name, list))) => {
                let mins: Result<Vec<i32>, _> = list.split(',').map(|min| min.trim().parse()).collect();
                let mins = mins.map_err(|_| misfit())?;
                self.mins.retain(|earlier| earlier.0 != name);
                self.mins.push((name, mins));
            }
            ("loop-bounds", "extent", _) => self.loop_bounds = Some(LoopBounds::Extent),
            ("loop-bounds", "max", _) => self.loop_bounds = Some(LoopBounds::Max),
            (_, "", _) => return Err(misfit()),
            ("constants", "printed", _) => self.constants = Constants::Printed,
            ("constants", path, _) => {
                self.constants = Constants::in_c(path, &files::read_text(host, Path::new(path))?)?
            }
            ("stage", _, _) => self.stage = Some(value.into()),
            _ => return Err(misfit()),
        }
        self.given.push((flag, value.into()));
        Ok(())
    }

    /// The flags and values that would give these hints again.
    pub fn given(&self) -> &[(&'static str, String)] {
        &self.given
    }

    /// Flags and their values as part of a command line, each after a space.
    pub fn command_line(given: &[(&str, String)]) -> String {
        given.iter().map(|(flag, value)| format!(" --{flag} {}", shell_word(value))).collect()
    }
}

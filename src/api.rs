//! The library's public face: a thin layer over the modules, which stay free to change.

use std::fmt;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Sources};
use crate::engine::{self, Counters, Executable, Limits};
use crate::halide::Hints;
use crate::host::Host;
use crate::passes::{Options, Pipeline};
use crate::report::uncoloured;
use crate::{ir, load, report};

#[cfg(feature = "cli")]
fn host() -> impl Host {
    crate::cli::System
}

/// Without the `cli` feature, there are no files to load and no processes to run.
#[cfg(not(feature = "cli"))]
fn host() -> impl Host {
    crate::host::MemoryHost::default()
}

/// A well-typed program. It displays as `.hir` text.
#[derive(Clone, Debug)]
pub struct Program {
    ir: ir::Program,
    sources: Sources,
}

impl Program {
    /// Reads and checks `.hir` text. Errors call it `name`.
    pub fn parse(name: &str, text: &str) -> Result<Program, Error> {
        Program::read(|sources| load::from_text(name, text.into(), sources))
    }

    /// Reads and checks a file: `.hir`, a Halide `.stmt`, or the JSON form. The path `-` is standard input.
    pub fn load(path: impl AsRef<Path>) -> Result<Program, Error> {
        Program::read(|sources| Ok(load::file(&host(), path.as_ref(), Hints::default().alone(), sources)?.program))
    }

    fn read(read: impl FnOnce(&mut Sources) -> Result<ir::Program, Vec<Diagnostic>>) -> Result<Program, Error> {
        let mut sources = Sources::default();
        let ir = read(&mut sources).map_err(|errors| Error::new(&errors, &sources))?;
        Ok(Program { ir, sources })
    }

    /// The program after a list of passes, such as `"cse,licm"`.
    pub fn apply(&self, passes: &str) -> Result<Program, Error> {
        let mut result = self.clone();
        let pipeline = Pipeline::parse(passes, &mut result.sources).map_err(|error| result.error(error))?;
        result.transformed(&pipeline)
    }

    /// The program after the pipeline of `--opt`.
    pub fn optimise(&self) -> Result<Program, Error> {
        self.clone().transformed(&Pipeline::standard())
    }

    fn transformed(mut self, pipeline: &Pipeline) -> Result<Program, Error> {
        let options = Options { remarks: false, verify: true, ..Options::default() };
        pipeline.run(&host(), &mut self.ir, options, |_, _, _| {}).map_err(|error| self.error(error))?;
        Ok(self)
    }

    /// Runs the program in the interpreter. A fault or a failed assertion is an error.
    pub fn run(&self, inputs: &Inputs) -> Result<Run, Error> {
        let attempt = || {
            let entry = inputs.given.entry(&self.ir)?;
            let limits = Limits { max_steps: inputs.max_steps.unwrap_or(u64::MAX), ..Limits::default() };
            let mut printed = Vec::new();
            let run = Executable::new(&self.ir).run(
                entry,
                inputs.given.bind(&host(), &self.ir[entry])?,
                &limits,
                &mut printed,
            );
            run.result?;
            inputs.given.write_outputs(&host(), &self.ir[entry], &run.arguments)?;
            Ok(Run { output: String::from_utf8_lossy(&printed).into_owned(), counters: run.counters })
        };
        attempt().map_err(|error| self.error(error))
    }

    fn error(&self, error: Diagnostic) -> Error {
        Error::new(&[error], &self.sources)
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.ir.fmt(f)
    }
}

/// What a run is given. Each method does what the flag of `irlang run` with its name does.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    given: engine::Inputs,
    max_steps: Option<u64>,
}

impl Inputs {
    /// `--arg name=value`
    pub fn arg(mut self, name: &str, value: impl fmt::Display) -> Inputs {
        self.given.args.push((name.into(), value.to_string()));
        self
    }

    /// `--in name=file`
    pub fn input(mut self, name: &str, file: &str) -> Inputs {
        self.given.files.push((name.into(), file.into()));
        self
    }

    /// `--out name=file`
    pub fn output(mut self, name: &str, file: impl AsRef<Path>) -> Inputs {
        self.given.outputs.push((name.into(), file.as_ref().into()));
        self
    }

    /// `--entry name`
    pub fn entry(mut self, name: &str) -> Inputs {
        self.given.entry = Some(name.into());
        self
    }

    /// `--max-steps steps`
    pub fn max_steps(self, steps: u64) -> Inputs {
        Inputs { max_steps: Some(steps), ..self }
    }
}

/// A run that ended well.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// What it printed.
    pub output: String,
    /// What it cost.
    pub counters: Counters,
}

/// One or more diagnostics. It displays as the command line would show them, without colour.
#[derive(Clone)]
pub struct Error {
    text: String,
}

impl Error {
    fn new(errors: &[Diagnostic], sources: &Sources) -> Error {
        Error { text: uncoloured(&report::errors(errors, sources)) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.text.trim_end())
    }
}

/// The same as `Display`, so that `?` in `main` shows the source lines.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

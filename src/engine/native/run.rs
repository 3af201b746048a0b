//! Compiles a program and runs it. A run that stops is repeated, to find out why.

use std::io::Write;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::emit::{self, Mode, Shown, Unit};
use super::loader::Library;
use super::workspace::Workspace;
use super::{patience, prepare, toolchain};
use crate::diagnostic::{Code, Diagnostic, words};
use crate::engine::{Argument, Executable, Limits, Skipping, interp};
use crate::ir::{FuncId, Program};

/// A program that has been compiled for one entry.
pub struct Native<'p> {
    program: &'p Program,
    entry: FuncId,
    limits: &'p Limits,
    unit: Unit,
    library: Library,
}

/// A run that ended well.
pub struct Timed {
    pub time: Duration,
    /// Whether the compiled code met a limit that the interpreter does not have, so that the run was that one's.
    pub was_interpreted: bool,
}

impl<'p> Native<'p> {
    /// The code is for buffers with the extents of those among `arguments`, or with none given, for any.
    /// Without a number of `threads`, there is one for each core.
    pub fn compile(
        program: &'p Program,
        entry: FuncId,
        arguments: &[Argument],
        limits: &'p Limits,
        threads: Option<u16>,
    ) -> Result<Native<'p>, Diagnostic> {
        let mode = if limits.max_steps < u64::MAX { Mode::Counting } else { Mode::Quick };
        let unit = emit::unit(&prepare::for_this_machine(program, entry, arguments), entry, mode)?;
        Native::load(program, entry, limits, unit, threads)
    }

    fn load(
        program: &'p Program,
        entry: FuncId,
        limits: &'p Limits,
        unit: Unit,
        threads: Option<u16>,
    ) -> Result<Native<'p>, Diagnostic> {
        let built =
            toolchain::compile(&unit, &limits.interrupt).map_err(|error| interrupted(limits).unwrap_or(error))?;
        let library = Library::load(built, &unit, threads)?;
        Ok(Native { program, entry, limits, unit, library })
    }

    /// Writes what the program prints, and leaves its results in the buffers among `arguments`.
    pub fn run(&mut self, arguments: &mut Vec<Argument>, output: &mut dyn Write) -> Result<Timed, Diagnostic> {
        interp::check_arguments(&self.program[self.entry], arguments)?;
        let mut first = Skipping::new(0, output);
        if let Some(time) = self.attempt(arguments, &mut first)? {
            return Ok(Timed { time, was_interpreted: false });
        }
        // The run has stopped. Each repeat skips what the earlier ones have printed.
        let mut printed = first.seen;
        if self.limits.max_steps == u64::MAX {
            let (mut copies, mut rest) = (arguments.clone(), Skipping::new(printed, output));
            let brief = Limits { max_steps: patience::steps(self.program), ..self.limits.clone() };
            let early = self.interpret(&mut copies, &brief, &mut rest);
            if !early.as_ref().is_err_and(|error| error.code == Some(Code::OutOfSteps)) {
                *arguments = copies;
                return early;
            }
            printed = printed.max(rest.seen);
            let mut rest = Skipping::new(printed, output);
            if let Some(time) = self.describe_late_fault(arguments, &mut rest)? {
                return Ok(Timed { time, was_interpreted: false });
            }
            printed = printed.max(rest.seen);
        }
        self.interpret(arguments, self.limits, &mut Skipping::new(printed, output))
    }

    /// Repeats the run as machine code that reports its fault. It can describe all but the limits and the rarest faults.
    fn describe_late_fault(
        &self,
        arguments: &mut [Argument],
        output: &mut dyn Write,
    ) -> Result<Option<Duration>, Diagnostic> {
        let Ok(unit) = emit::unit(self.program, self.entry, Mode::Describing) else { return Ok(None) };
        Native::load(self.program, self.entry, self.limits, unit, Some(1))?.attempt(arguments, output)
    }

    /// The time of the run, or `None` if it stopped without saying why. Then the `arguments` are as they were.
    fn attempt(&mut self, arguments: &mut [Argument], output: &mut dyn Write) -> Result<Option<Duration>, Diagnostic> {
        let mut failure = None;
        let mut print = |line: usize, words: &[u64]| {
            failure = match &self.unit.lines[line][..] {
                [Shown::Fault(suspect)] => Some(suspect.describe(words)),
                items => output
                    .write_all(show(items, words).as_bytes())
                    .err()
                    .map(|error| Diagnostic::error(Code::File, format!("cannot write the program's output: {error}"))),
            };
            failure.is_none()
        };
        if let Some(mut workspace) = Workspace::of(arguments)
            && let Some(time) = self.library.run((arguments, &mut workspace), self.limits, &mut print)
        {
            workspace.copy_back(arguments, &self.unit.written);
            return Ok(Some(time));
        }
        failure.or_else(|| interrupted(self.limits)).map_or(Ok(None), Err)
    }

    fn interpret(
        &self,
        arguments: &mut Vec<Argument>,
        limits: &Limits,
        output: &mut dyn Write,
    ) -> Result<Timed, Diagnostic> {
        let started = std::time::Instant::now();
        let run = Executable::new(self.program).run(self.entry, std::mem::take(arguments), limits, output);
        *arguments = run.arguments;
        run.result.map(|()| Timed { time: started.elapsed(), was_interpreted: true })
    }

    /// The times of more and more runs on the same arguments, which print nothing. They end with one that fails.
    pub fn repeat<'a>(&'a mut self, arguments: &'a [Argument]) -> impl Iterator<Item = Duration> {
        let fit = interp::check_arguments(&self.program[self.entry], arguments).is_ok();
        let mut workspace = Workspace::of(arguments).filter(|_| fit);
        std::iter::from_fn(move || {
            let workspace = workspace.as_mut()?;
            workspace.reset(arguments, &self.unit.written);
            self.library.run((arguments, workspace), self.limits, &mut |_, _| true)
        })
    }
}

fn interrupted(limits: &Limits) -> Option<Diagnostic> {
    limits.interrupt.load(Ordering::Relaxed).then(|| Diagnostic::error(Code::Interrupted, "interrupted"))
}

fn show(line: &[Shown], mut lanes: &[u64]) -> String {
    let items = line.iter().map(|item| match item {
        Shown::Text(text) => text.to_string(),
        Shown::Fault(_) => unreachable!("a fault has a line to itself"),
        Shown::Value(ty) => ty.show(lanes.split_off(..usize::from(ty.lanes)).unwrap_or_default()),
    });
    words::joined(items, " ") + "\n"
}

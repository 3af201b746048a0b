//! Compiles a program, runs it, and has the interpreter repeat a run that stops.

use std::io::Write;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::emit::{self, Shown, Unit};
use super::loader::Library;
use super::toolchain;
use super::workspace::Workspace;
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
    /// Without a number of `threads`, there is one for each core.
    pub fn compile(
        program: &'p Program,
        entry: FuncId,
        limits: &'p Limits,
        threads: Option<u16>,
    ) -> Result<Native<'p>, Diagnostic> {
        let unit = emit::unit(&emit::joined(program), entry, limits.max_steps < u64::MAX)?;
        let built =
            toolchain::compile(&unit, &limits.interrupt).map_err(|error| interrupted(limits).unwrap_or(error))?;
        let library = Library::load(built, &unit, threads)?;
        Ok(Native { program, entry, limits, unit, library })
    }

    /// Writes what the program prints, and leaves its results in the buffers among `arguments`.
    pub fn run(&mut self, arguments: &mut Vec<Argument>, output: &mut dyn Write) -> Result<Timed, Diagnostic> {
        let function = &self.program[self.entry];
        interp::check_arguments(function, arguments)?;
        let (mut printed, mut failure) = (0, None);
        let mut print = |line: usize, lanes: &[u64]| {
            let text = show(&self.unit.lines[line], lanes);
            printed += text.len();
            failure = output.write_all(text.as_bytes()).err();
            failure.is_none()
        };
        if let Some(mut workspace) = Workspace::of(arguments)
            && let Some(time) = self.library.run((arguments, &mut workspace), self.limits, &mut print)
        {
            workspace.copy_back(arguments);
            return Ok(Timed { time, was_interpreted: false });
        }
        if let Some(error) = failure {
            return Err(Diagnostic::error(Code::File, format!("cannot write the program's output: {error}")));
        }
        interrupted(self.limits).map_or(Ok(()), Err)?;
        let (started, mut rest) = (std::time::Instant::now(), Skipping::new(printed, output));
        let run = Executable::new(self.program).run(self.entry, std::mem::take(arguments), self.limits, &mut rest);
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
        Shown::Value(ty) => ty.show(lanes.split_off(..usize::from(ty.lanes)).unwrap_or_default()),
    });
    words::joined(items, " ") + "\n"
}

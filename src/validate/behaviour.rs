//! What a run shows of a program, and whether two runs show the same.

use std::io;
use std::sync::Arc;

use super::blame::{self, NamedLoop};
use crate::diagnostic::{Code, Diagnostic};
use crate::engine::{Argument, Buffer, Counters, Executable, Limits, Race, Run};
use crate::ir::{FuncId, Program, StmtKind, walk};

/// A run that prints more is given up on.
const MOST_PRINTED: usize = 16 << 20;

#[derive(Clone, Debug)]
pub enum Ending {
    /// The arguments, with the buffers as the run left them.
    Finished(Vec<Argument>),
    Asserted(Diagnostic),
    Faulted(Diagnostic),
    /// It met a limit, which says nothing about the program.
    GaveUp(Diagnostic),
}

#[derive(Clone, Debug)]
pub struct Behaviour {
    pub printed: Vec<u8>,
    pub ending: Ending,
    pub counters: Counters,
    pub races: Vec<Race>,
    /// The functions that ran, and a number for each instruction that did.
    pub entered: Vec<FuncId>,
    pub reached: Vec<u32>,
    /// The program's loops, by which races are matched.
    loops: Arc<[NamedLoop]>,
    input_bytes: u64,
}

/// A program that is ready to show its behaviour, races included.
pub struct Observed<'p> {
    executable: Executable<'p>,
    loops: Arc<[NamedLoop]>,
}

impl<'p> Observed<'p> {
    pub fn new(program: &'p Program) -> Observed<'p> {
        let mut loops = Vec::new();
        for function in &program.functions {
            walk::for_each_stmt(&function.body, &mut |stmt| {
                if let StmtKind::For(header) = &stmt.kind {
                    let name = function.ir[header.var].name.clone();
                    loops.push(NamedLoop { name, is_sequential: !header.kind.is_independent() });
                }
            });
        }
        Observed { executable: Executable::listing_races(program), loops: loops.into() }
    }
}

/// Keeps what a run prints, and stops the run if that is too much.
pub struct Capped(pub Vec<u8>);

impl io::Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() > MOST_PRINTED { Err(io::Error::other("too much output")) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Behaviour {
    pub fn of(program: &Observed, entry: FuncId, arguments: Vec<Argument>, limits: &Limits) -> Behaviour {
        let input_bytes = buffers(&arguments).map(|buffer| buffer.bytes.len() as u64).sum();
        let mut printed = Capped(vec![]);
        let run = program.executable.run(entry, arguments, limits, &mut printed);
        let reached = program.executable.reached(&run);
        let Run { counters, entered, arguments, races, result, .. } = run;
        let ending = match result {
            Ok(()) => Ending::Finished(arguments),
            Err(error) => match error.code {
                Some(Code::Assertion) => Ending::Asserted(error),
                Some(
                    Code::OutOfSteps
                    | Code::OutOfMemory
                    | Code::CallDepth
                    | Code::Limit
                    | Code::Interrupted
                    | Code::File,
                ) => Ending::GaveUp(error),
                _ => Ending::Faulted(error),
            },
        };
        Behaviour {
            printed: printed.0,
            ending,
            counters,
            races,
            entered,
            reached,
            loops: program.loops.clone(),
            input_bytes,
        }
    }

    /// Whether a rewrite has to keep this behaviour. A run that faulted or met a limit promises nothing.
    pub fn is_binding(&self) -> bool {
        matches!(self.ending, Ending::Finished(_) | Ending::Asserted(_))
    }

    pub fn steps(&self) -> u64 {
        self.counters.iterations + self.counters.calls
    }

    /// A measure of the time that it took, which is the same on every machine.
    pub fn work(&self) -> u64 {
        let Counters { ops, loads, stores, heap_allocs, stack_allocs, peak_bytes, .. } = self.counters;
        let slow = heap_allocs + stack_allocs + self.printed.len() as u64;
        self.steps() + ops + loads + stores + 8 * slow + peak_bytes / 256 + self.input_bytes
    }

    /// Whether `later` keeps this behaviour. If it gave up, only what it did until then can tell.
    pub fn is_kept_by(&self, later: &Behaviour) -> Option<bool> {
        if self.new_race(later).is_some() { Some(false) } else { self.has_results_of(later) }
    }

    /// A race of `later` that this run did not have.
    pub fn new_race<'b>(&self, later: &'b Behaviour) -> Option<&'b Race> {
        if later.races.is_empty() {
            return None;
        }
        blame::new_race(&self.races, &later.races, [&self.loops, &later.loops])
    }

    /// A new race of `later`, if that is all that differs.
    pub fn only_new_race<'b>(&self, later: &'b Behaviour) -> Option<&'b Race> {
        self.new_race(later).filter(|_| self.has_results_of(later) != Some(false))
    }

    /// As [`Behaviour::is_kept_by`], but races aside.
    fn has_results_of(&self, later: &Behaviour) -> Option<bool> {
        let same_ending = match (&self.ending, &later.ending) {
            (_, Ending::GaveUp(_)) => return (!self.printed.starts_with(&later.printed)).then_some(false),
            (Ending::Finished(a), Ending::Finished(b)) => {
                buffers(a).zip(buffers(b)).all(|(a, b)| !is_lost(a, b) && differing_elements(a, b).next().is_none())
            }
            (Ending::Asserted(a), Ending::Asserted(b)) => a.message == b.message,
            _ => false,
        };
        Some(same_ending && self.printed == later.printed)
    }
}

fn buffers(arguments: &[Argument]) -> impl Iterator<Item = &Buffer> {
    arguments.iter().filter_map(|argument| if let Argument::Buffer(buffer) = argument { Some(buffer) } else { None })
}

/// Whether only the second run freed a buffer that it was lent. What the first has freed no longer matters.
pub fn is_lost(first: &Buffer, second: &Buffer) -> bool {
    second.bytes.len() < first.bytes.len()
}

/// The flat index and the two values of each element that differs. All NaNs are equal.
pub fn differing_elements<'a>(a: &'a Buffer, b: &'a Buffer) -> impl Iterator<Item = (usize, u64, u64)> + 'a {
    let pairs = (a.bytes != b.bytes).then(|| a.values().zip(b.values()).enumerate()).into_iter().flatten();
    pairs.map(|(at, (x, y))| (at, a.element.canonical(x), b.element.canonical(y))).filter(|(_, x, y)| x != y)
}

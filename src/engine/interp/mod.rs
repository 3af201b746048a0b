//! The interpreter, which defines what a program does and counts what it costs.
//!
//! [`compile`] turns the IR into register [`bytecode`], and a [`machine`] runs that over a [`heap`]. Once it stops,
//! [`flow`] works out the counters, and [`report`] explains the [`fault`] if there was one. On request, the
//! machine also looks for [`races`].

mod arguments;
mod bytecode;
mod compile;
mod fault;
mod flow;
mod heap;
mod inspect;
mod machine;
mod profiled;
mod races;
mod report;

use std::io;
use std::sync::OnceLock;

use super::cache::Cache;
use super::{Argument, CacheShape, Event, Limits, OnRace, Run};
use crate::analysis::calls::CallGraph;
use crate::diagnostic::Diagnostic;
use crate::ir::{FuncId, Program};
pub(super) use arguments::check_for_native as check_arguments;
use bytecode::{Bytecode, Instr, Service};
use machine::Machine;

/// A program that is ready to run, any number of times.
pub struct Executable<'p> {
    /// If there was no memory for it, each run fails with that error.
    code: Result<Bytecode<'p>, Diagnostic>,
    cache: Option<CacheShape>,
    /// Only a run that is given one buffer twice needs it.
    calls: OnceLock<CallGraph>,
}

impl<'p> Executable<'p> {
    pub fn new(program: &'p Program) -> Executable<'p> {
        Executable::instrumented(program, None, None)
    }

    /// For [`Executable::watch`].
    pub fn watched(program: &'p Program) -> Executable<'p> {
        Executable::new(program).announcing_accesses()
    }

    /// One whose runs also count the misses of `cache`, if there is one.
    pub fn with_cache(program: &'p Program, cache: Option<CacheShape>) -> Executable<'p> {
        Executable::instrumented(program, cache, None)
    }

    /// One whose runs list their races, and are otherwise as usual.
    pub fn listing_races(program: &'p Program) -> Executable<'p> {
        Executable::instrumented(program, None, Some(OnRace::Continue))
    }

    /// One that counts the misses of `cache` if there is one, and looks for races if told what to do about them.
    pub fn instrumented(program: &'p Program, cache: Option<CacheShape>, on_race: Option<OnRace>) -> Executable<'p> {
        let executable = Executable { code: compile::compile(program, on_race, None), cache, calls: OnceLock::new() };
        if cache.is_some() { executable.announcing_accesses() } else { executable }
    }

    /// Sends every load and store down the slow, general path.
    fn announcing_accesses(mut self) -> Executable<'p> {
        for (instr, site) in self.code.iter_mut().flat_map(|code| code.instrs.iter_mut().zip(&code.sites)) {
            if site.access.is_some() {
                *instr = Instr::Service(Service::Access);
            }
        }
        self
    }

    /// Calls `entry` with an argument for each parameter. Writes what it prints, then the value that it returns.
    pub fn run(&self, entry: FuncId, arguments: Vec<Argument>, limits: &Limits, output: &mut dyn io::Write) -> Run {
        match self.cache {
            Some(_) => self.watch(entry, arguments, limits, output, &mut |_| {}),
            None => self.execute(entry, arguments, limits, output, None),
        }
    }

    /// As [`Executable::run`], and tells `watcher` what happens.
    pub fn watch(
        &self,
        entry: FuncId,
        arguments: Vec<Argument>,
        limits: &Limits,
        output: &mut dyn io::Write,
        watcher: &mut dyn FnMut(Event),
    ) -> Run {
        let Some(shape) = self.cache else { return self.execute(entry, arguments, limits, output, Some(watcher)) };
        let mut cache = Cache::new(shape, &arguments);
        let mut both = |event| {
            let misses = cache.misses;
            cache.observe(event);
            watcher(event);
            if let Event::Access { site, buffer, .. } = event
                && cache.misses > misses
            {
                watcher(Event::Miss { site, buffer });
            }
        };
        let run = self.execute(entry, arguments, limits, output, Some(&mut both));
        Run { cache_misses: Some(cache.misses), ..run }
    }

    /// How often each statement and `else if` began in one of this program's runs, in the order of the text.
    /// Comments are left out, and a statement that needs no code has no count.
    pub fn executions(&self, run: &Run) -> Vec<Option<u64>> {
        self.code
            .iter()
            .flat_map(|code| &code.statements)
            .map(|&start| run.begun.get(start? as usize).copied())
            .collect()
    }

    /// A number for each instruction that one of this program's runs began.
    pub fn reached(&self, run: &Run) -> Vec<u32> {
        let Ok(code) = &self.code else { return vec![] };
        let instructions = run.entered.iter().flat_map(|&function| code.range_of(function));
        instructions.filter(|&pc| run.begun[pc] > 0).map(|pc| pc as u32).collect()
    }

    fn ready_for(&self, entry: FuncId, arguments: &[Argument]) -> Result<&Bytecode<'p>, Diagnostic> {
        let code = self.code.as_ref().map_err(Diagnostic::clone)?;
        let is_called = || self.calls.get_or_init(|| CallGraph::of(code.program)).is_called(entry);
        arguments::check(&code.program[entry], arguments, is_called)?;
        Ok(code)
    }

    fn execute(
        &self,
        entry: FuncId,
        mut arguments: Vec<Argument>,
        limits: &Limits,
        output: &mut dyn io::Write,
        watcher: Option<&mut dyn FnMut(Event)>,
    ) -> Run {
        let code = match self.ready_for(entry, &arguments) {
            Ok(code) => code,
            Err(error) => {
                let (counters, cache_misses, begun, entered, races) = Default::default();
                return Run { counters, cache_misses, begun, entered, arguments, races, result: Err(error) };
            }
        };
        let mut machine = Machine::new(code, limits, output);
        machine.heap.journal = watcher.is_some().then(Default::default);
        machine.watcher = watcher.map(|watcher| watcher as &mut dyn FnMut(Event));
        let ((counters, begun), entered, outcome) = match machine.enter(entry, &mut arguments) {
            Ok(()) => {
                let outcome = machine.run(code.program[entry].returns);
                let entered = flow::entered(&machine, entry);
                (flow::count(&machine, entry, &entered, outcome.is_err()), entered, outcome)
            }
            Err(fault) => (Default::default(), vec![], Err(fault)),
        };
        let result = outcome.map_err(|fault| report::explain(&machine, fault));
        let races = std::mem::take(&mut machine.races);
        machine.give_back(&mut arguments);
        Run { counters, cache_misses: None, begun, entered, arguments, races, result }
    }
}

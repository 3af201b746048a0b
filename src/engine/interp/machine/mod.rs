//! The state of a run, and the outer loop that drives it.
//!
//! [`dispatch`] runs instructions for as long as nothing unusual happens, and then pauses. All that allocates, prints
//! or faults is done out here, which keeps that loop small.

mod dispatch;
mod origins;
mod racing;
mod service;
mod vector;
mod watch;

use std::io;
use std::sync::atomic::Ordering;

use self::origins::Origins;
use super::bytecode::{Bytecode, Service};
use super::fault::Fault;
use super::heap::{Heap, NULL, Owner};
use super::races::Detector;
use crate::engine::{Argument, Event, Limits, Race};
use crate::ir::{FuncId, Type};
use crate::limits;

/// How many steps are taken between looks at the interrupt flag.
const STEPS_PER_POLL: u64 = 2048;
/// What a call in progress is charged besides its registers. It is fixed, so that every machine stops at one point.
const CALL_BYTES: u64 = 16;

/// A place in a function that is in progress.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub pc: usize,
    /// Where its registers start.
    pub base: usize,
}

/// Why the dispatch loop stopped, before its current instruction had any effect.
enum Pause {
    Service(Service),
    OutOfFuel,
    /// A call goes deeper than any before it, or its frame does not fit.
    Grow {
        base: usize,
        frame_size: u32,
    },
    AssertionFailed {
        message: u32,
    },
    /// The entry has returned.
    Finished,
}

pub struct Machine<'r> {
    pub code: &'r Bytecode<'r>,
    pub limits: &'r Limits,
    output: &'r mut dyn io::Write,
    pub watcher: Option<&'r mut dyn FnMut(Event)>,
    detector: Option<Detector>,
    origins: Origins,
    pub races: Vec<Race>,
    pub heap: Heap,
    /// The frames of all calls in progress. A callee's overlaps its caller's where the arguments are.
    pub registers: Vec<u64>,
    /// The call that each suspended function is in, from the entry.
    pub callers: Vec<Frame>,
    /// The most callers that there have been, and so have been charged for.
    deepest: usize,
    pub pc: usize,
    pub base: usize,
    /// How often each jump or call was taken.
    pub taken: Vec<u64>,
    /// The steps that may be taken before the limits are looked at again.
    fuel: u64,
    fuel_granted: u64,
}

impl<'r> Machine<'r> {
    pub fn new(code: &'r Bytecode<'r>, limits: &'r Limits, output: &'r mut dyn io::Write) -> Machine<'r> {
        Machine {
            code,
            limits,
            output,
            watcher: None,
            detector: code.on_race.map(|_| Detector::new(limits.max_memory.max(limits::DEFAULT_MEMORY))),
            origins: Origins::default(),
            races: Vec::new(),
            heap: Heap::new(limits.max_memory),
            registers: vec![],
            callers: vec![],
            deepest: 0,
            pc: 0,
            base: 0,
            taken: vec![0; code.instrs.len()],
            fuel: 0,
            fuel_granted: 0,
        }
    }

    /// Sets up the entry's frame. The buffers' bytes move to the heap until [`Machine::give_back`].
    pub fn enter(&mut self, entry: FuncId, arguments: &mut [Argument]) -> Result<(), Fault> {
        let (routine, function) = (self.code.routines[entry.index()], &self.code.program[entry]);
        self.pc = routine.start as usize;
        let (mut references, mut buffer_bytes) = (vec![NULL; arguments.len()], 0);
        for (position, argument) in arguments.iter_mut().enumerate() {
            if let Argument::Buffer(buffer) = argument {
                let owner = if function.params[position].shape.is_some() { Owner::Caller } else { Owner::Lent };
                buffer_bytes += buffer.bytes.len() as u64;
                references[position] = self.heap.adopt(std::mem::take(&mut buffer.bytes), owner);
            }
        }
        let mut inputs = Vec::new();
        for (position, param) in function.params.iter().enumerate() {
            let holder = if let Argument::SameAs(other) = arguments[position] { other } else { position };
            match &arguments[holder] {
                Argument::Value(lanes) => {
                    inputs.extend(lanes.iter().map(|&lane| function.ir[param.var].ty.storage().wrap(lane)));
                }
                Argument::Buffer(buffer) => {
                    inputs.push(references[holder]);
                    inputs.extend(buffer.extents.iter().take(param.extents().len()).map(|&extent| extent as u64));
                }
                Argument::SameAs(_) => unreachable!("the arguments have been checked"),
            }
        }
        self.heap.charge(buffer_bytes)?;
        self.grow_registers(0, routine.frame_size)?;
        self.registers[..inputs.len()].copy_from_slice(&inputs);
        Ok(())
    }

    pub fn give_back(mut self, arguments: &mut [Argument]) {
        let mut earlier = 0;
        for argument in arguments {
            let Argument::Buffer(buffer) = argument else { continue };
            match self.heap.disown(earlier) {
                Some(bytes) => buffer.bytes = bytes,
                None => buffer.extents = vec![0],
            }
            earlier += 1;
        }
    }

    /// Runs until the entry returns, and writes its value. After a fault, `pc` is the instruction at fault.
    pub fn run(&mut self, returns: Type) -> Result<(), Fault> {
        loop {
            match self.dispatch() {
                Pause::Service(Service::Inspect { .. }) => return Ok(()),
                Pause::Service(Service::Trace) => {
                    self.trace();
                    self.pc += 1;
                }
                Pause::Service(service) => {
                    if self.detector.is_some() {
                        self.look_for_races(service)?;
                    }
                    self.announce_access();
                    self.serve(service)?;
                    self.announce_lifetimes();
                    self.pc += 1;
                }
                Pause::OutOfFuel => self.refuel()?,
                Pause::Grow { base, frame_size } => {
                    self.grow_callers()?;
                    self.grow_registers(base, frame_size)?;
                }
                Pause::AssertionFailed { message } => return Err(Fault::Assertion { message }),
                Pause::Finished if returns == Type::UNIT => return Ok(()),
                Pause::Finished => return self.write_line(self.show(returns, 0)),
            }
        }
    }

    /// How many loop iterations and calls there have been.
    pub fn steps(&self) -> u64 {
        self.fuel_granted - self.fuel
    }

    fn refuel(&mut self) -> Result<(), Fault> {
        if self.limits.interrupt.load(Ordering::Relaxed) {
            return Err(Fault::Interrupted);
        }
        self.fuel = STEPS_PER_POLL.min(self.limits.max_steps - self.fuel_granted);
        self.fuel_granted += self.fuel;
        if self.fuel == 0 { Err(Fault::OutOfSteps) } else { Ok(()) }
    }

    fn grow_callers(&mut self) -> Result<(), Fault> {
        if self.callers.len() == limits::CALL_DEPTH {
            return Err(Fault::CallDepth);
        }
        if self.callers.len() == self.deepest {
            self.heap.charge(CALL_BYTES)?;
            self.callers.try_reserve(1).map_err(|_| Fault::MemoryRefused { wanted: CALL_BYTES })?;
            self.deepest += 1;
        }
        Ok(())
    }

    /// Registers are never given back, so the limit is charged for the most that were ever needed.
    fn grow_registers(&mut self, base: usize, frame_size: u32) -> Result<(), Fault> {
        let more = base.saturating_add(frame_size as usize).saturating_sub(self.registers.len());
        let wanted = more as u64 * size_of::<u64>() as u64;
        self.heap.charge(wanted)?;
        if frame_size == u32::MAX || self.registers.try_reserve(more).is_err() {
            return Err(Fault::MemoryRefused { wanted });
        }
        self.registers.resize(self.registers.len() + more, 0);
        Ok(())
    }

    /// The value in the current frame's registers from `first`, as it is printed.
    fn show(&self, ty: Type, first: usize) -> String {
        match &self.registers[self.base + first..][..ty.lanes.into()] {
            [NULL] if ty.is_ref() => "null".into(),
            _ if ty.is_ref() => ty.to_string(),
            lanes => ty.show(lanes),
        }
    }

    fn write_line(&mut self, mut line: String) -> Result<(), Fault> {
        line.push('\n');
        self.announce_print(line.len());
        self.output.write_all(line.as_bytes()).map_err(Fault::Output)
    }
}

//! Looking into a buffer in the middle of a run, for the REPL.
//!
//! No checked program prints a reference. So the REPL adds a `print` of one to say where to stop, and what to look at.

use std::io;

use super::bytecode::{Instr, Service};
use super::fault::Fault;
use super::heap::Heap;
use super::machine::Machine;
use super::{Executable, report};
use crate::diagnostic::Diagnostic;
use crate::engine::{Argument, Limits};
use crate::ir::{FuncId, Type};

/// A reference, with the heap as it was when the run stopped.
pub struct Inspected {
    heap: Heap,
    reference: u64,
    pub element: Type,
    /// Innermost first. Only a buffer's name has any: a reference is flat.
    shape: Vec<usize>,
}

impl Executable<'_> {
    /// Runs as far as the first `print` of a reference. `None` if the run ends without one.
    pub fn inspect(
        &self,
        entry: FuncId,
        mut arguments: Vec<Argument>,
        limits: &Limits,
        output: &mut dyn io::Write,
    ) -> Result<Option<Inspected>, Diagnostic> {
        let code = self.ready_for(entry, &arguments)?;
        let mut machine = Machine::new(code, limits, output);
        let outcome = machine.enter(entry, &mut arguments).and_then(|()| machine.run(code.program[entry].returns));
        outcome.map_err(|fault| report::explain(&machine, fault))?;
        let Instr::Service(Service::Inspect { element, rank, buffer }) = code.instrs[machine.pc] else {
            return Ok(None);
        };
        let registers = &machine.registers[machine.base + buffer as usize..];
        let shape = registers[1..][..rank.into()].iter().map(|&extent| extent as usize).collect();
        Ok(Some(Inspected { reference: registers[0], heap: machine.heap, element, shape }))
    }
}

impl Inspected {
    /// The buffer's extents or, if there is no buffer, "null" or "freed".
    pub fn extents(&self) -> Result<Vec<usize>, &'static str> {
        let length = self.length(self.reference, self.element)?;
        Ok(if self.shape.is_empty() { vec![length] } else { self.shape.clone() })
    }

    /// The element at a flat index within the extents. A reference is shown by what it leads to: `-> int32[4]`.
    pub fn show(&self, index: usize) -> String {
        let bits =
            self.heap.load(self.reference, self.element.storage(), index as u64).expect("the index is in bounds");
        if !self.element.is_ref() {
            return self.element.scalar.show(bits);
        }
        let target = self.element.element();
        self.length(bits, target).map_or_else(String::from, |length| format!("-> {target}[{length}]"))
    }

    fn length(&self, reference: u64, element: Type) -> Result<usize, &'static str> {
        let why_not = |fault| if matches!(fault, Fault::Null) { "null" } else { "freed" };
        self.heap.length(reference, element.storage()).map_err(why_not)
    }
}

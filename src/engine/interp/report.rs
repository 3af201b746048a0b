//! Turns a fault into a diagnostic: what went wrong, where, and how the run got there.

use super::bytecode::{Instr, Marker, Pc, Service, Site};
use super::fault::{Fault, Life};
use super::heap::number;
use super::machine::{Frame, Machine};
use super::races::{Conflict, Place};
use crate::diagnostic::words::{count, excerpt, grouped, joined};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::engine::{Race, faults};
use crate::ir::{Text, Var};
use crate::limits;

/// How many of the nearest calls are labelled, and have their loop variables shown.
const NEAREST_CALLS: usize = 3;
/// How many functions are named at each end of a long call stack.
const STACK_ENDS: usize = 4;

pub fn explain(machine: &Machine, fault: Fault) -> Diagnostic {
    let function = machine.code.function_at(machine.pc);
    let site = machine.code.sites[machine.pc];
    // Without registers, the run never got as far as its first instruction.
    if machine.registers.is_empty() {
        return Scene { machine, span: function.span, subject: None }.describe(fault);
    }
    let scene = Scene { machine, span: site.span, subject: site.subject.map(|var| &function.ir[var]) };
    scene.add_calls(scene.add_loops(scene.describe(fault)))
}

/// The machine is about to make the later of the two touches, in `lane`.
pub fn race(machine: &Machine, conflict: Conflict, place: Place, lane: usize) -> Race {
    let code = machine.code;
    let name_at = |pc: Pc| -> Option<Text> {
        Some(code.function_at(pc as usize).ir[code.sites[pc as usize].subject?].name.clone())
    };
    let broken = code.loops[conflict.broken_loop as usize];
    let loop_name = code.function_at(broken.start as usize).ir[broken.var].name.clone();
    let name = name_at(machine.pc as Pc).unwrap_or_default();
    let shown = match code.access_at(machine.pc) {
        Some(access) => {
            let frame = &machine.registers[machine.base..];
            let indices = access.indices.iter().map(|index| index.lane(frame, lane) as i32);
            format!("{}[{}]", excerpt(&name), joined(indices, ", "))
        }
        None => excerpt(&name),
    };
    let [earlier, later] = [0, 1].map(|side| {
        let pc = conflict.touched_at[side] as usize;
        let verb = match (code.instrs[pc], code.access_at(pc)) {
            (_, Some(access)) if access.is_store => "writes",
            (Instr::Service(Service::Mark(Marker::Variable { is_write: true, .. })), _) => "writes",
            (Instr::Service(Service::Free { .. }), _) => "frees",
            _ => "reads",
        };
        (code.sites[pc].span, format!("iteration {} = {} {verb} it", excerpt(&loop_name), conflict.iterations[side]))
    });
    let mut labels = if earlier.0 == later.0 {
        vec![(later.0, format!("{}, and {}", earlier.1, later.1))]
    } else {
        vec![later, earlier]
    };
    let promise = format!("`{}` promises that the iterations are independent", broken.kind.keyword());
    labels.push((broken.span, promise));
    let mut error = Diagnostic::error(Code::Race, format!("race on `{shown}`"));
    for (span, text) in labels {
        // What an external pass wrote has no place in any file.
        error = if span == Span::NONE { error.note(text) } else { error.label(span, text) };
    }
    let (place, argument) = match place {
        Place::Variable { .. } => (name, None),
        Place::Element { reference, .. } | Place::Buffer { reference } => match machine.heap.made_at(reference) {
            Some(made_at) => (name_at(made_at).unwrap_or(name), None),
            None => (name, Some(number(reference))),
        },
    };
    Race { error, loop_number: conflict.broken_loop, loop_name, loop_span: broken.span, place, argument }
}

/// The machine as the fault left it.
struct Scene<'m, 'r> {
    machine: &'m Machine<'r>,
    span: Span,
    /// The buffer or reference that the instruction at fault names.
    subject: Option<&'m Var>,
}

impl Scene<'_, '_> {
    fn describe(&self, fault: Fault) -> Diagnostic {
        let (name, limits) = (self.name(), self.machine.limits);
        match fault {
            Fault::OutOfBounds { lane, indices, extents, dimension, length } => {
                let is_vector = self.machine.code.access_at(self.machine.pc).is_some_and(|access| access.lanes > 1);
                faults::out_of_bounds(
                    &name,
                    self.span,
                    is_vector.then_some(lane),
                    &indices,
                    &extents,
                    dimension,
                    length,
                )
            }
            Fault::AfterFree(life) => self.add_life(faults::after_free(&name, self.span, self.action()), life),
            Fault::DoubleFree(life) => self.add_life(faults::double_free(&name, self.span), life),
            Fault::Null => faults::null(&name, self.span, self.action()),
            Fault::NegativeExtent(extent) => faults::negative_extent(&name, self.span, extent),
            Fault::StackOrder { later_made_at } => self.stack_order(later_made_at),
            Fault::Shape { dimension, actual, expected } => {
                let message = format!(
                    "wrong shape for {name}: its extent in dimension {dimension} is {actual}, but must be {expected}"
                );
                self.error(Code::Shape, message, format!("this is {expected}, but the buffer has {actual}"))
            }
            Fault::FreedArgument => {
                let message = format!("cannot free {name}: it is one of the entry's buffers");
                self.error(Code::FreedArgument, message, "freed here")
                    .help("the entry's buffers outlive the run; free only what `allocate` or `new` made")
            }
            Fault::Assertion { message } => {
                faults::assertion(self.span, self.machine.code.assert_messages[message as usize])
            }
            Fault::OutOfSteps => {
                let message = format!("out of steps: the run reached its limit of {}", grouped(limits.max_steps));
                self.error(Code::OutOfSteps, message, "stopped here")
                    .help("a step is a loop iteration or a call; if the program does end, raise `--max-steps`")
            }
            Fault::TooManyElements { extents } => {
                let message = format!("out of memory: {name} would have {} elements", joined(extents, " * "));
                self.error(Code::OutOfMemory, message, "allocated here")
                    .note(format!("the limit for one buffer is {} elements", grouped(limits::BUFFER_ELEMENTS)))
            }
            Fault::OverMemoryLimit { wanted, in_use } => {
                let message = format!("out of memory: the run would pass its limit of {}", bytes(limits.max_memory));
                let label = format!("this needs {}, with {} already in use", bytes(wanted), bytes(in_use));
                self.error(Code::OutOfMemory, message, label)
                    .help("buffers and calls in progress both count; to allow more, raise `--max-memory`")
            }
            Fault::MemoryRefused { wanted } => {
                let message = format!("out of memory: the system refused {}", bytes(wanted));
                self.error(Code::OutOfMemory, message, "needed here").note(format!(
                    "`--max-memory` allows {}, which is more than is available",
                    bytes(limits.max_memory)
                ))
            }
            Fault::Race(error) => *error,
            Fault::NoRoomForRaces => {
                let message = "out of memory: there is no room to look for races".into();
                self.error(Code::OutOfMemory, message, "stopped here")
                    .help("each element that an independent loop reaches takes 32 bytes; raise `--max-memory`")
            }
            Fault::CallDepth => {
                let message = format!("call depth reached its limit of {}", grouped(limits::CALL_DEPTH as u64));
                self.error(Code::CallDepth, message, "this call is one too deep")
                    .help("check that the recursion reaches its base case")
            }
            Fault::Interrupted => self.error(Code::Interrupted, "interrupted".into(), "the run was here"),
            Fault::Output(error) => Diagnostic::error(Code::File, format!("cannot write the output: {error}")),
        }
    }

    fn error(&self, code: Code, message: String, label: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, message).label(self.span, label)
    }

    fn name(&self) -> String {
        faults::name(self.subject.map(|var| &var.name))
    }

    fn action(&self) -> &'static str {
        match self.machine.code.access_at(self.machine.pc) {
            Some(access) if access.is_store => faults::STORE,
            Some(_) => faults::LOAD,
            None => faults::FREE,
        }
    }

    fn site(&self, pc: Pc) -> Site {
        self.machine.code.sites[pc as usize]
    }

    fn stack_order(&self, later_made_at: Pc) -> Diagnostic {
        let (site, function) = (self.site(later_made_at), self.machine.code.function_at(later_made_at as usize));
        let later = site.subject.map(|var| excerpt(&function.ir[var].name)).unwrap_or_default();
        let message = format!("freeing {} breaks stack order: `{later}` is still live", self.name());
        self.error(Code::StackOrder, message, "freed here")
            .label(site.span, format!("`{later}` was allocated later"))
            .help(format!("`Stack` buffers are freed last in, first out: free `{later}` first, or use `in Heap`"))
    }

    fn add_life(&self, error: Diagnostic, life: Option<Life>) -> Diagnostic {
        let Some(Life { made_at, freed_at }) = life else {
            return error.note("the buffer ended too long ago to say where");
        };
        let made = made_at.map_or(Span::NONE, |pc| self.site(pc).span);
        match freed_at.map(|pc| self.site(pc).span) {
            Some(freed) if freed == self.span => {
                error.label(made, "allocated here").note("the same `free` has already freed it")
            }
            Some(freed) => error.label(freed, "freed here").label(made, "allocated here"),
            None => error
                .label(made, "allocated here, in a block that has ended")
                .help("a buffer from `new` lives until it is freed"),
        }
    }

    /// The functions in progress, from the innermost.
    fn frames(&self) -> impl Iterator<Item = Frame> {
        let Machine { pc, base, ref callers, .. } = *self.machine;
        std::iter::once(Frame { pc, base }).chain(callers.iter().rev().copied())
    }

    fn add_loops(&self, mut error: Diagnostic) -> Diagnostic {
        let code = self.machine.code;
        for frame in self.frames().take(1 + NEAREST_CALLS) {
            let function = code.function_at(frame.pc);
            let lookup = |position: Option<u32>| position.map(|position| code.loops[position as usize]);
            let loops = std::iter::successors(lookup(code.sites[frame.pc].innermost_loop), |inner| lookup(inner.outer));
            let mut values = Vec::new();
            for variable in loops.take(faults::SHOWN_LOOPS) {
                let value = self.machine.registers[frame.base + variable.home as usize] as i32;
                values.insert(0, (&function.ir[variable.var].name, value));
            }
            error = faults::with_loops(error, &function.name, values.into_iter());
        }
        error
    }

    fn add_calls(&self, mut error: Diagnostic) -> Diagnostic {
        let code = self.machine.code;
        // An error with no place of its own must not seem to be about a call.
        if self.machine.callers.is_empty() || error.labels.is_empty() {
            return error;
        }
        for (callee, caller) in self.frames().zip(self.frames().skip(1)).take(NEAREST_CALLS) {
            let span = code.sites[caller.pc].span;
            if error.labels.iter().all(|(labelled, _)| *labelled != span) {
                error = error.label(span, format!("in this call of `{}`", excerpt(&code.function_at(callee.pc).name)));
            }
        }
        error.note(format!("call stack, innermost first: {}", self.call_stack()))
    }

    /// The functions' names, with direct recursion counted and the middle of a long stack left out.
    fn call_stack(&self) -> String {
        let names: Vec<&str> = self.frames().map(|frame| &*self.machine.code.function_at(frame.pc).name).collect();
        let runs: Vec<&[&str]> = names.chunk_by(|a, b| a == b).collect();
        let show = |runs: &[&[&str]]| {
            let shown = runs.iter().map(|run| match run.len() {
                1 => format!("`{}`", excerpt(run[0])),
                calls => format!("`{}` ({})", excerpt(run[0]), count(calls, "call")),
            });
            joined(shown, ", ")
        };
        if runs.len() <= 2 * STACK_ENDS {
            return show(&runs);
        }
        let (inner, rest) = runs.split_at(STACK_ENDS);
        let (middle, outer) = rest.split_at(rest.len() - STACK_ENDS);
        let omitted = count(middle.iter().map(|run| run.len()).sum(), "more call");
        format!("{}, … {omitted} …, {}", show(inner), show(outer))
    }
}

fn bytes(number: u64) -> String {
    format!("{} {}", grouped(number), if number == 1 { "byte" } else { "bytes" })
}

//! Translates the IR to bytecode, in one pass.
//!
//! Registers are handed out like a stack: variables as they come into scope, and temporaries above them.

mod access;
mod blocks;
mod condition;
mod expr;
mod markers;
mod parts;
mod stmt;

use rustc_hash::FxHashMap;

use super::bytecode::{Bytecode, Cost, Instr, Pc, Reg, Routine, Service, Site, VectorOp};
use crate::analysis::calls::CallGraph;
use crate::diagnostic::{Diagnostic, Span};
use crate::engine::{OnRace, PartKind, Profiling};
use crate::ir::{Arena, Body, Extent, Function, PerVar, Program, Text, VarId, VarKind};
use crate::memory::{self, push_sparingly};

/// What an instruction may add to all the tables together, and what a run needs to count it.
const TABLE_BYTES: usize = 192;
const COUNTER_BYTES: usize = 16;

/// It fails only for want of memory.
pub fn compile(
    program: &Program,
    on_race: Option<OnRace>,
    profiling: Option<Profiling>,
) -> Result<Bytecode<'_>, Diagnostic> {
    let on_race = on_race.filter(|_| program.functions.iter().any(Function::has_independent_loop));
    let calls = on_race.map(|_| CallGraph::of(program));
    let mut code = Bytecode {
        program,
        on_race,
        profiling,
        parts: vec![],
        part_of: vec![],
        instrs: vec![],
        sites: vec![],
        routines: vec![],
        accesses: vec![],
        shuffles: vec![],
        loops: vec![],
        print_lines: vec![],
        assert_messages: vec![],
        statements: vec![],
    };
    for id in program.ids() {
        let mut compiler = Compiler::new(&mut code, &program[id].ir);
        compiler.may_be_called_in_loop = calls.as_ref().is_some_and(|calls| calls.is_called(id));
        let routine = compiler.function(&program[id])?;
        code.routines.push(routine);
    }
    // Until now a call has named its function, which may not have been compiled yet.
    for instr in &mut code.instrs {
        if let Instr::Call { frame_size, to, .. } = instr {
            let callee = code.routines[*to as usize];
            (*frame_size, *to) = (callee.frame_size, callee.start);
        }
    }
    Ok(code)
}

/// What a jump names until its function is complete: a position in [`Compiler::labels`].
type Label = u32;

/// Where `break` and `continue` lead.
#[derive(Clone, Copy)]
struct LoopExits {
    next: Label,
    end: Label,
    /// How many allocates were in scope outside the loop.
    allocates: u32,
}

/// Compiles one function.
struct Compiler<'c, 'p> {
    code: &'c mut Bytecode<'p>,
    ir: &'p Arena,
    /// The first register of each variable in scope.
    homes: PerVar<Reg>,
    /// The first register that is not in use.
    top: Reg,
    frame_size: u32,
    labels: Vec<Pc>,
    exits: Vec<LoopExits>,
    /// How many allocates are in scope.
    allocates: u32,
    innermost_loop: Option<u32>,
    /// When looking for races: how many independent loops are open, and how many were when each `var` was declared.
    independent_loops: u32,
    loops_around: PerVar<u32>,
    may_be_called_in_loop: bool,
    /// When profiling: the current part, the function's Funcs by name, and those whose `produce` blocks are open.
    part: u32,
    funcs: FxHashMap<Text, u32>,
    open_funcs: Vec<u32>,
    /// In block form, the statements that have begun since the last instruction. The next one counts them.
    uncounted: u32,
    /// Once this is an error, nothing more is compiled.
    room: Result<(), Diagnostic>,
}

impl<'c, 'p> Compiler<'c, 'p> {
    fn new(code: &'c mut Bytecode<'p>, ir: &'p Arena) -> Self {
        // Even a function that returns nothing writes its first register.
        Compiler {
            code,
            ir,
            homes: PerVar::default(),
            top: 0,
            frame_size: 1,
            labels: vec![],
            exits: vec![],
            allocates: 0,
            innermost_loop: None,
            independent_loops: 0,
            loops_around: PerVar::default(),
            may_be_called_in_loop: false,
            part: 0,
            funcs: FxHashMap::default(),
            open_funcs: vec![],
            uncounted: 0,
            room: Ok(()),
        }
    }

    fn function(mut self, function: &'p Function) -> Result<Routine, Diagnostic> {
        let start = self.code.instrs.len();
        self.part = self.add_part(PartKind::Function, function.name.clone(), function.span);
        self.bind_parameters(function);
        self.check_shapes(function);
        match &function.body {
            Body::Structured(body) => self.block(body),
            Body::Blocks(blocks) => self.basic_blocks(blocks, function.returns),
        }
        self.emit(Instr::Return { src: 0 }, Cost::FREE, function.span);
        self.room?;

        let jumps = self.code.instrs[start..].iter_mut().filter(|instr| !matches!(instr, Instr::Call { .. }));
        for target in jumps.filter_map(Instr::target_mut) {
            *target = self.labels[*target as usize];
        }
        Ok(Routine { start: start as Pc, frame_size: self.frame_size.max(function.returns.lanes.into()) })
    }

    /// A size name needs no code: it is the register in which the buffer's extent arrives.
    fn bind_parameters(&mut self, function: &Function) {
        for param in &function.params {
            let home = self.reserve(self.width(param.var));
            self.homes[param.var] = home;
            for (extent, register) in param.extents().iter().zip(home + 1..) {
                if let Extent::Binds(size) = *extent {
                    self.homes[size] = register;
                }
            }
        }
    }

    fn check_shapes(&mut self, function: &Function) {
        let (start, top) = (self.code.sites.len(), self.top);
        for param in &function.params {
            for (extent, dimension) in param.extents().iter().zip(0u16..) {
                if let Extent::Equals(extent) = *extent {
                    let actual = self.homes[param.var] + 1 + Reg::from(dimension);
                    let expected = self.operand(extent);
                    self.serve(Service::CheckShape { dimension, actual, expected }, self.ir[extent].span).subject =
                        Some(param.var);
                    self.top = top;
                }
            }
        }
        // The checks are part of the signature, not of the program's work.
        self.code.sites[start..].iter_mut().for_each(|site| site.cost = Cost::FREE);
    }

    /// How many registers a variable takes.
    fn width(&self, var: VarId) -> u16 {
        self.ir[var].ty.lanes + self.rank(var)
    }

    fn rank(&self, var: VarId) -> u16 {
        if let VarKind::Buffer { rank } = self.ir[var].kind { rank } else { 0 }
    }

    fn reserve(&mut self, count: u16) -> Reg {
        let first = self.top;
        self.top = first.saturating_add(count.into());
        self.frame_size = self.frame_size.max(self.top);
        first
    }

    fn emit(&mut self, instr: Instr, cost: Cost, span: Span) -> &mut Site {
        if self.is_traced(instr) {
            self.serve(Service::Trace, span);
        }
        let pc = self.code.instrs.len();
        if pc > 0 && pc.is_multiple_of(memory::STEP) && self.room.is_ok() {
            let wanted = memory::STEP * TABLE_BYTES + (pc + memory::STEP) * COUNTER_BYTES;
            self.room = memory::check_room(wanted, "running this program");
        }
        if self.room.is_err() {
            return &mut self.code.sites[pc - 1];
        }
        push_sparingly(&mut self.code.instrs, instr);
        if self.code.profiling.is_some() {
            push_sparingly(&mut self.code.part_of, self.part);
        }
        let cost = Cost { instructions: std::mem::take(&mut self.uncounted), ..cost };
        let site = Site { span, cost, subject: None, access: None, innermost_loop: self.innermost_loop };
        push_sparingly(&mut self.code.sites, site);
        &mut self.code.sites[pc]
    }

    /// Emits an instruction that costs nothing and cannot stop the run.
    fn emit_free(&mut self, instr: Instr) {
        self.emit(instr, Cost::FREE, Span::NONE);
    }

    fn serve(&mut self, service: Service, span: Span) -> &mut Site {
        self.emit(Instr::Service(service), Cost::FREE, span)
    }

    fn copy(&mut self, dst: Reg, src: Reg, lanes: u16) {
        match lanes {
            _ if dst == src => {}
            0 => {}
            1 => self.emit_free(Instr::Move { dst, src }),
            _ => self.emit_free(Instr::Vector { op: VectorOp::Move { src }, lanes, dst }),
        }
    }

    fn label(&mut self) -> Label {
        self.labels.push(0);
        self.labels.len() as Label - 1
    }

    /// Makes `label` stand for the next instruction.
    fn place(&mut self, label: Label) {
        self.labels[label as usize] = self.code.instrs.len() as Pc;
    }
}

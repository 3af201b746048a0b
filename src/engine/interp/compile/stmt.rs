//! Compiles statements.

use super::{Compiler, Label, LoopExits};
use crate::diagnostic::Span;
use crate::engine::interp::bytecode::{Cost, Instr, LoopVariable, Marker, Pc, PrintItem, Reg, Service};
use crate::ir::walk::deeper;
use crate::ir::{Allocate, Arm, Block, ExprId, Loop, Memory, Printed, Stmt, StmtKind};
use crate::memory::push_sparingly;

impl<'p> Compiler<'_, 'p> {
    pub(super) fn block(&mut self, block: &'p Block) {
        let (top, allocates) = (self.top, self.allocates);
        for stmt in block.iter().filter(|stmt| !stmt.is_note()) {
            if self.room.is_err() {
                return;
            }
            deeper(|| self.counted(|this| this.stmt_in_its_part(stmt)));
        }
        self.release_down_to(allocates);
        (self.top, self.allocates) = (top, allocates);
    }

    /// Notes where the code that `compile` emits begins, if it emits any.
    fn counted(&mut self, compile: impl FnOnce(&mut Self)) {
        let (position, start) = (self.code.statements.len(), self.code.instrs.len());
        push_sparingly(&mut self.code.statements, None);
        compile(self);
        self.code.statements[position] = (self.code.instrs.len() > start).then_some(start as Pc);
    }

    pub(super) fn stmt(&mut self, stmt: &'p Stmt) {
        let (top, span) = (self.top, stmt.span);
        match &stmt.kind {
            // These two keep their registers until the block ends.
            StmtKind::Let { var, value } => {
                if self.independent_loops > 0 {
                    self.loops_around[*var] = self.independent_loops;
                }
                return self.homes[*var] = self.push(*value);
            }
            StmtKind::Allocate(allocate) => return self.allocate(allocate, span),

            StmtKind::Assign { var, value } => {
                self.evaluate(*value, self.homes[*var]);
                self.mark_variable(*var, true, span);
            }
            StmtKind::Store(store) => self.store(store),
            StmtKind::Free(var) => {
                self.mark_variable(*var, false, span);
                self.serve(Service::Free { buffer: self.homes[*var] }, span).subject = Some(*var);
            }
            StmtKind::For(header) => self.for_loop(header, span),
            StmtKind::While { condition, body } => self.while_loop(*condition, body),
            StmtKind::If { arms, otherwise } => self.if_chain(arms, otherwise),
            StmtKind::Block { body, .. } => self.block(body),
            StmtKind::Break => self.leave_body(|exits| exits.end),
            StmtKind::Continue => self.leave_body(|exits| exits.next),
            StmtKind::Return(value) => self.return_value(*value, span),
            StmtKind::Assert { condition, message } => self.assert(*condition, message),
            StmtKind::Print(items) => self.print(items, span),
            StmtKind::Call(call) => self.evaluate(*call, top),
            StmtKind::Note(_) => {}
            StmtKind::Phi { .. } | StmtKind::Goto(_) | StmtKind::Branch { .. } | StmtKind::Release(_) => {
                unreachable!("`basic_blocks` compiles these itself")
            }
        }
        self.top = top;
    }

    fn allocate(&mut self, allocate: &Allocate, span: Span) {
        let buffer = self.reserve(1);
        for &extent in &allocate.extents {
            self.push(extent);
        }
        let top = self.top;
        let condition = allocate.condition.map(|condition| self.operand(condition));
        self.create(allocate, buffer, condition, span);
        self.homes[allocate.buffer] = buffer;
        self.allocates += 1;
        self.top = top;
    }

    /// Makes the buffer of an allocate, whose extents are in the registers after `buffer`.
    pub(super) fn create(&mut self, allocate: &Allocate, buffer: Reg, condition: Option<Reg>, span: Span) {
        let element = self.ir[allocate.buffer].ty.element().storage();
        let (memory, rank) = (allocate.memory.unwrap_or(Memory::Heap), self.rank(allocate.buffer));
        self.serve(Service::Allocate { element, memory, rank, buffer, condition }, span).subject =
            Some(allocate.buffer);
    }

    /// Ends all but the outermost `kept` of the allocates in scope.
    fn release_down_to(&mut self, kept: u32) {
        if self.allocates > kept {
            self.serve(Service::Release { count: self.allocates - kept }, Span::NONE);
        }
    }

    fn for_loop(&mut self, header: &'p Loop, span: Span) {
        let (var, last) = (self.push(header.min), self.push(header.extent));
        self.homes[header.var] = var;
        let (body, next, end) = (self.label(), self.label(), self.label());
        let (position, start) = (self.code.loops.len() as u32, self.code.instrs.len() as Pc);
        let is_checked = self.code.on_race.is_some() && header.kind.is_independent();
        if is_checked {
            self.mark(Marker::EnterLoop { position }, span);
        }
        self.emit_free(Instr::ForStart { var, last, to: next });

        let outer = self.innermost_loop.replace(position);
        self.code.loops.push(LoopVariable { var: header.var, home: var, outer, kind: header.kind, span, start });
        self.place(body);
        if is_checked {
            self.independent_loops += 1;
            self.mark(Marker::BeginIteration { var }, span);
        }
        self.loop_body(&header.body, next, end);
        self.emit(Instr::ForNext { var, last, to: body }, Cost::FREE, span);
        self.innermost_loop = outer;
        self.place(end);
        if is_checked {
            self.independent_loops -= 1;
            self.mark(Marker::LeaveLoops { count: 1 }, span);
        }
    }

    fn while_loop(&mut self, condition: ExprId, body: &'p Block) {
        let (next, end) = (self.label(), self.label());
        self.emit_free(Instr::Jump { to: next });
        let start = self.label();
        self.place(start);
        self.loop_body(body, next, end);
        self.jump_if(condition, true, start, Cost::BRANCH);
        self.place(end);
    }

    /// Places `next` after the body.
    fn loop_body(&mut self, body: &'p Block, next: Label, end: Label) {
        self.exits.push(LoopExits { next, end, allocates: self.allocates });
        self.block(body);
        self.exits.pop();
        self.place(next);
    }

    fn leave_body(&mut self, choose: fn(LoopExits) -> Label) {
        if let Some(&exits) = self.exits.last() {
            self.release_down_to(exits.allocates);
            self.emit_free(Instr::Jump { to: choose(exits) });
        }
    }

    fn if_chain(&mut self, arms: &'p [Arm], otherwise: &'p Block) {
        let end = self.label();
        for (position, arm) in arms.iter().enumerate() {
            let next_arm = self.label();
            let test = |this: &mut Self| this.jump_if(arm.condition, false, next_arm, Cost::BRANCH);
            if position == 0 {
                test(self)
            } else {
                self.counted(test)
            }
            self.block(&arm.body);
            if position + 1 < arms.len() || !otherwise.is_empty() {
                self.emit_free(Instr::Jump { to: end });
            }
            self.place(next_arm);
        }
        self.block(otherwise);
        self.place(end);
    }

    pub(super) fn return_value(&mut self, value: Option<ExprId>, span: Span) {
        let mut src = value.map_or(0, |value| self.operand(value));
        self.release_down_to(0);
        if self.independent_loops > 0 {
            self.mark(Marker::LeaveLoops { count: self.independent_loops }, span);
        }
        // `Return` itself moves only one lane.
        if let Some(ty) = value.map(|value| self.ir[value].ty).filter(|ty| ty.is_vector()) {
            self.copy(0, src, ty.lanes);
            src = 0;
        }
        self.emit(Instr::Return { src }, Cost::FREE, span);
    }

    fn assert(&mut self, condition: ExprId, message: &'p str) {
        let instr =
            Instr::Assert { condition: self.operand(condition), message: self.code.assert_messages.len() as u32 };
        self.code.assert_messages.push(message);
        self.emit(instr, Cost::FREE, self.ir[condition].span);
    }

    fn print(&mut self, items: &'p [Printed], span: Span) {
        if let [Printed::Value(value)] = *items
            && self.ir[value].ty.is_ref()
        {
            let (rank, buffer) = (self.ir.as_var(value).map_or(0, |var| self.rank(var)), self.operand(value));
            self.serve(Service::Inspect { element: self.ir[value].ty.element(), rank, buffer }, span);
            return;
        }
        let evaluated = items.iter().map(|item| match item {
            Printed::Text(text) => PrintItem::Text(text),
            Printed::Value(value) => PrintItem::Value(self.ir[*value].ty, self.operand(*value)),
        });
        let line = evaluated.collect();
        self.serve(Service::Print { line: self.code.print_lines.len() as u32 }, span);
        push_sparingly(&mut self.code.print_lines, line);
    }
}

//! Compiles a function in block form.
//!
//! The blocks are laid out in reverse postorder, so only a jump that closes a cycle leads backwards. Every name keeps
//! its registers for the whole function. A phi has a second set, its *inbox*, which each predecessor fills before its
//! ending and the phi then reads: that is how a block's phis all read before any of them writes.

use super::{Compiler, Label};
use crate::diagnostic::Span;
use crate::engine::interp::bytecode::{Cost, Instr, Pc, Reg, Service};
use crate::engine::interp::heap::NULL;
use crate::graph::BlockId;
use crate::ir::*;

struct Frame {
    labels: Vec<Label>,
    inboxes: PerVar<Reg>,
    /// For each block, the phis that it supplies, with its operands.
    supplies: Vec<Vec<(VarId, ExprId)>>,
    /// In a function with buffers, each `return` leaves its value here, and jumps to code that ends them all.
    epilogue: Option<(Reg, Label)>,
}

impl<'p> Compiler<'_, 'p> {
    pub(super) fn basic_blocks(&mut self, blocks: &'p Blocks, returns: Type) {
        let (frame, buffers) = self.set_up_frame(blocks, returns);
        // The table of statements is in the order of the text.
        let mut first_statements = Vec::new();
        for block in &blocks.list {
            first_statements.push(self.code.statements.len());
            self.code.statements.extend(block.body.iter().filter(|stmt| !stmt.is_note()).map(|_| None));
        }
        let order: Vec<BlockId> = blocks.among(blocks.graph().reverse_postorder()).collect();
        let (outside, parts) = (self.part, self.parts_of_blocks(blocks));
        for (position, &id) in order.iter().enumerate() {
            self.part = parts[id];
            self.place(frame.labels[id]);
            for (stmt, row) in blocks[id].body.iter().filter(|stmt| !stmt.is_note()).zip(first_statements[id]..) {
                self.code.statements[row] = Some(self.code.instrs.len() as Pc);
                self.uncounted += 1;
                let top = self.top;
                match stmt.is_ending() {
                    true => self.ending(&frame, id, stmt, order.get(position + 1).copied()),
                    false => self.simple_statement(&frame, stmt),
                }
                self.top = top;
            }
        }
        self.part = outside;
        if let Some((result, label)) = frame.epilogue {
            self.place(label);
            for &buffer in buffers.iter().rev() {
                self.serve(Service::End { buffer: self.homes[buffer] }, Span::NONE);
            }
            self.copy(0, result, returns.lanes);
        }
    }

    /// Gives every name its registers, and marks every buffer as not yet made. Gives the buffers too.
    fn set_up_frame(&mut self, blocks: &Blocks, returns: Type) -> (Frame, Vec<VarId>) {
        let mut buffers = Vec::new();
        for var in blocks.names() {
            self.homes[var] = self.reserve(self.width(var));
            if let VarKind::Buffer { .. } = self.ir[var].kind {
                self.emit_free(Instr::Const { dst: self.homes[var], value: NULL });
                buffers.push(var);
            }
        }
        let mut frame = Frame {
            labels: blocks.ids().map(|_| self.label()).collect(),
            inboxes: PerVar::default(),
            supplies: vec![vec![]; blocks.list.len()],
            epilogue: (!buffers.is_empty()).then(|| (self.reserve(returns.lanes), self.label())),
        };
        for (_, var, incoming) in blocks.list.iter().flat_map(BasicBlock::phis) {
            frame.inboxes[var] = self.reserve(self.width(var));
            for operand in incoming {
                frame.supplies[operand.from].push((var, operand.value));
            }
        }
        (frame, buffers)
    }

    fn simple_statement(&mut self, frame: &Frame, stmt: &'p Stmt) {
        match &stmt.kind {
            StmtKind::Let { var, value } => self.evaluate(*value, self.homes[*var]),
            StmtKind::Phi { var, .. } => self.copy(self.homes[*var], frame.inboxes[*var], self.width(*var)),
            StmtKind::Release(buffer) => _ = self.serve(Service::End { buffer: self.homes[*buffer] }, stmt.span),
            StmtKind::Allocate(allocate) => {
                let buffer = self.homes[allocate.buffer];
                for (&extent, register) in allocate.extents.iter().zip(buffer + 1..) {
                    self.evaluate(extent, register);
                }
                let condition = allocate.condition.map(|condition| self.operand(condition));
                self.serve(Service::End { buffer }, stmt.span);
                self.create(allocate, buffer, condition, stmt.span);
                self.serve(Service::Detach, stmt.span);
            }
            _ => self.stmt(stmt),
        }
    }

    /// `next` is the block that follows in the layout, which needs no jump.
    fn ending(&mut self, frame: &Frame, block: BlockId, stmt: &Stmt, next: Option<BlockId>) {
        for &(var, value) in &frame.supplies[block] {
            self.evaluate(value, frame.inboxes[var]);
        }
        match (&stmt.kind, frame.epilogue) {
            (&StmtKind::Branch { condition, then, otherwise }, _) => {
                let (wanted, taken, other) =
                    if Some(then) == next { (false, otherwise, then) } else { (true, then, otherwise) };
                self.jump_if(condition, wanted, frame.labels[taken], Cost::BRANCH);
                self.go_to(frame, other, next, stmt.span);
            }
            (&StmtKind::Goto(target), _) => self.go_to(frame, target, next, stmt.span),
            (&StmtKind::Return(value), Some((result, label))) => {
                if let Some(value) = value {
                    self.evaluate(value, result);
                }
                self.emit_free(Instr::Jump { to: label });
            }
            _ => self.return_value(stmt.operands().first().copied(), stmt.span),
        }
    }

    fn go_to(&mut self, frame: &Frame, target: BlockId, next: Option<BlockId>, span: Span) {
        if Some(target) != next {
            self.emit(Instr::Jump { to: frame.labels[target] }, Cost::FREE, span);
        } else if self.uncounted > 0 {
            self.emit_free(Instr::Nop);
        }
    }
}

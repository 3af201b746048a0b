//! Notes which [`Part`] each instruction belongs to. Unless the run is to be profiled, none of this does anything.

use super::Compiler;
use crate::diagnostic::Span;
use crate::engine::interp::bytecode::{Instr, Service};
use crate::engine::{Part, PartKind, Profiling, is_buffer_of};
use crate::graph::{Direction, Dominators, LoopForest};
use crate::ir::{Annotation, Blocks, FuncId, Stmt, StmtKind, Text, walk};

impl<'p> Compiler<'_, 'p> {
    pub(super) fn add_part(&mut self, kind: PartKind, name: Text, span: Span) -> u32 {
        if self.code.profiling.is_none() {
            return 0;
        }
        let function = FuncId(self.code.routines.len() as u32);
        self.code.parts.push(Part { kind, name, function, span });
        self.code.parts.len() as u32 - 1
    }

    /// Compiles a statement of structured code, as a part of its own if it starts one.
    pub(super) fn stmt_in_its_part(&mut self, stmt: &'p Stmt) {
        if self.code.profiling.is_none() {
            return self.stmt(stmt);
        }
        let (outer, open) = (self.part, self.open_funcs.len());
        if let Some(name) = produced_by(stmt) {
            let known = self.funcs.get(name).copied();
            self.part = known.unwrap_or_else(|| self.add_part(PartKind::Func, name.clone(), stmt.span));
            self.funcs.insert(name.clone(), self.part);
            self.open_funcs.push(self.part);
            self.serve(Service::Produce { part: self.part }, stmt.span);
        } else if let StmtKind::Store(store) = &stmt.kind {
            // `compute_with` puts the stores of several Funcs in the innermost of their `produce` blocks.
            let buffer = &self.ir[store.buffer].name;
            let owner =
                self.open_funcs.iter().rfind(|&&part| is_buffer_of(buffer, &self.code.parts[part as usize].name));
            self.part = owner.copied().unwrap_or(outer);
        } else if stmt.is_loop() && self.code.parts[outer as usize].kind == PartKind::Function && !holds_func(stmt) {
            let header = match &stmt.kind {
                StmtKind::For(header) => format!("{} {}", header.kind.keyword(), self.ir[header.var].name),
                _ => "while".into(),
            };
            self.part = self.add_part(PartKind::Nest, header.into(), stmt.span);
        }
        self.stmt(stmt);
        self.part = outer;
        self.open_funcs.truncate(open);
    }

    /// The part of each basic block: its outermost natural loop, or else its function.
    pub(super) fn parts_of_blocks(&mut self, blocks: &Blocks) -> Vec<u32> {
        let mut parts = vec![self.part; blocks.list.len()];
        if self.code.profiling.is_none() {
            return parts;
        }
        let graph = blocks.graph();
        let loops = LoopForest::of(&graph, &Dominators::of(&graph, Direction::Forward));
        for id in loops.ids().filter(|&id| loops[id].parent.is_none()) {
            let header = &blocks[loops[id].header];
            let part = self.add_part(PartKind::Nest, header.label.clone(), header.span);
            for &block in loops.body(id) {
                parts[block] = part;
            }
        }
        parts
    }

    /// Whether a [`Service::Trace`] must come before this instruction, because it moves or makes a value.
    pub(super) fn is_traced(&self, instr: Instr) -> bool {
        self.code.profiling == Some(Profiling::Origins)
            && match instr {
                Instr::Service(service) => matches!(service, Service::Access),
                _ => instr.target().is_none(),
            }
    }
}

fn produced_by(stmt: &Stmt) -> Option<&Text> {
    let StmtKind::Block { annotation: Some(annotation), .. } = &stmt.kind else { return None };
    if let Annotation::Produce(name) = &**annotation { Some(name) } else { None }
}

fn holds_func(stmt: &Stmt) -> bool {
    let mut found = false;
    for block in stmt.blocks() {
        walk::for_each_stmt(block, &mut |inner| found |= produced_by(inner).is_some());
    }
    found
}

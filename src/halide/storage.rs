//! The buffers that a pipeline makes for itself: `allocate` and `free`, and until storage is flattened, `realize`.

use super::{Lowered, Lowering, malformed, spelling};
use crate::diagnostic::Span;
use crate::ir::*;
use crate::syntax::tree;

/// The kinds of memory that .hir lacks. On a CPU each is just memory.
const DEVICE_MEMORY: [&str; 6] = ["Auto", "GPUTexture", "GPUSharedAsync", "LockedCache", "VTCM", "AMXTile"];

/// A `Stack` buffer that may be live.
pub struct Stacked {
    pub buffer: VarId,
    /// The loops and branches around its allocation.
    depth: usize,
    /// A `free` that has to wait for the buffers above this one.
    postponed: Option<Span>,
}

impl<'a> Lowering<'a> {
    pub(super) fn allocate(
        &mut self,
        name: Span,
        element: Type,
        extents: &[tree::ExprId],
        memory: Option<Span>,
        condition: Option<tree::ExprId>,
        span: Span,
    ) -> Lowered<()> {
        let memory = match memory.map(|place| (place, self.source.slice(place))) {
            Some((place, word)) if !DEVICE_MEMORY.contains(&word) => {
                let memory = Memory::ALL.into_iter().find(|kind| kind.name() == word);
                Some(memory.ok_or_else(|| malformed(place, "Halide has no such memory"))?)
            }
            _ => None,
        };
        let extents: Exprs = extents.iter().map(|&extent| self.number(extent)).collect::<Lowered<_>>()?;
        // Halide leaves out the host's memory for a buffer that only a device uses, but here the host runs all the loops.
        let condition = condition.filter(|_| !self.state.uses_device).map(|it| self.number(it)).transpose()?;
        let buffer = self.declare_buffer(name, element, extents.len(), vec![])?;
        if memory == Some(Memory::Stack) {
            self.state.stack.push(Stacked { buffer, depth: self.state.depth, postponed: None });
        }
        self.push(StmtKind::Allocate(Allocate { buffer, extents, memory, condition }), span);
        Ok(())
    }

    /// `bounds` has a minimum and an extent for each dimension.
    pub(super) fn realize(
        &mut self,
        name: Span,
        bounds: &[tree::ExprId],
        condition: tree::ExprId,
        body: &'a tree::Block,
        span: Span,
    ) -> Lowered<()> {
        let (text, (mut mins, mut extents)) = (self.source.slice(name), (Vec::new(), Exprs::new()));
        for (dimension, pair) in bounds.chunks(2).enumerate() {
            let &[min, extent] = pair else { return Err(malformed(span, "a dimension has a minimum and an extent")) };
            let mut min = self.number(min)?;
            if !self.ir.is_leaf(min) {
                let var =
                    self.ir.declare(spelling(&format!("{text}.min.{dimension}")), self.ir[min].ty, VarKind::Let, name);
                self.push(StmtKind::Let { var, value: min }, span);
                min = self.ir.read(var, name);
            }
            mins.push(min);
            extents.push(self.number(extent)?);
        }
        let condition = Some(self.number(condition)?).filter(|&condition| self.ir.as_const(condition) != Some(1));
        self.scoped(|this| {
            let buffer = this.declare_buffer(name, Type::of(this.types.of(text)), extents.len(), mins)?;
            let allocate = Stmt::new(StmtKind::Allocate(Allocate { buffer, extents, memory: None, condition }), span);
            let body = [vec![allocate], this.block(&body.statements)?].concat();
            this.push(StmtKind::Block { annotation: None, body }, span);
            Ok(())
        })
    }

    fn declare_buffer(&mut self, name: Span, element: Type, rank: usize, mins: Vec<ExprId>) -> Lowered<VarId> {
        if element.is_vector() || rank > crate::limits::LIST_LENGTH {
            return Err(malformed(name, "a buffer must hold scalars, and have a sensible number of dimensions"));
        }
        let (text, kind) = (self.source.slice(name), VarKind::Buffer { rank: rank as u16 });
        let buffer = self.ir.declare(spelling(text), element.reference(), kind, name);
        let pointer = self.buffers.allocated(buffer, mins);
        self.bind(text, pointer);
        Ok(buffer)
    }

    /// Halide frees `Stack` buffers in any order. One that is not on top waits, if need be for the end of its block.
    pub(super) fn free(&mut self, name: tree::ExprId, span: Span) {
        // A paste may free what was allocated above its first line, which is now the caller's.
        let name = self.text(name);
        let Some(buffer) = self.buffer_named(name).filter(|&it| self.buffers.parameter(name) != Some(it)) else {
            return;
        };
        let (buffer, depth) = (self.buffer_var(buffer), self.state.depth);
        match self.state.stack.iter_mut().rfind(|stacked| stacked.buffer == buffer) {
            Some(stacked) => stacked.postponed = (stacked.depth == depth).then_some(span),
            None => self.push(StmtKind::Free(buffer), span),
        }
    }

    pub(super) fn free_postponed(&mut self) {
        let depth = self.state.depth;
        while let Some(Stacked { buffer, postponed: Some(span), .. }) =
            self.state.stack.pop_if(|top| top.postponed.is_some() && top.depth == depth)
        {
            self.push(StmtKind::Free(buffer), span);
        }
    }
}

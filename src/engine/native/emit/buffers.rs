//! The C variables that stand for a buffer, and the start and end of its life.
//!
//! Those that are needed to end it are its *handles*. Ending a buffer whose handles are zero, or stale, does nothing.

use super::Emitter;
use super::spelling::call;
use super::survey::{Facts, Home};
use crate::diagnostic::Span;
use crate::engine::faults;
use crate::ir::*;

impl<'p> Emitter<'p> {
    pub(super) fn facts(&self) -> &'p Facts {
        &self.survey.functions[self.id.index()]
    }

    /// A name as a value.
    pub(super) fn reference(&self, var: VarId) -> String {
        if matches!(self.ir[var].kind, VarKind::Buffer { .. }) { self.name(var) + "_ref" } else { self.name(var) }
    }

    pub(super) fn extent(&self, buffer: VarId, dimension: usize) -> String {
        format!("{}_extent{dimension}", self.name(buffer))
    }

    /// The type and the name of each C variable that holds a part of `var`, if it has this home.
    pub(super) fn parts(&mut self, var: VarId, home: Home) -> Vec<(String, String)> {
        let (Var { ty, kind, .. }, name) = (&self.ir[var], self.name(var));
        let VarKind::Buffer { rank } = *kind else {
            let ty = if self.strides.contains_key(&var) { ty.lane() } else { *self.masks.get(&var).unwrap_or(ty) };
            return vec![(self.helpers.ty(ty), name)];
        };
        let mut parts = Vec::new();
        if matches!(home, Home::Pinned | Home::Reference) {
            parts.push(("ref".into(), self.reference(var)));
        }
        if home != Home::Reference {
            let restrict = if self.facts().is_unaliased[var] { "restrict" } else { "" };
            parts.push((format!("{} *{restrict}", self.helpers.ty(ty.element())), name.clone()));
            parts.push(("i64".into(), name + "_length"));
        }
        parts.extend((0..rank.into()).map(|dimension| ("i32".into(), self.extent(var, dimension))));
        parts
    }

    /// The type and the name of the handle of a buffer's memory, unless that is an array.
    fn handle(&self, buffer: VarId) -> Option<(&'static str, String)> {
        match self.facts().homes[buffer] {
            Home::Array(_) => None,
            Home::Block => Some(("struct block *", self.name(buffer) + "_block")),
            Home::Pinned | Home::Reference => Some(("ref ", self.reference(buffer))),
        }
    }

    /// In block form a buffer may be ended on a path that never made it, so its handles come first in the function.
    pub(super) fn declare_handles(&mut self, allocates: &[&Allocate]) {
        for allocate in allocates {
            if let Some((ty, name)) = self.handle(allocate.buffer) {
                self.line(format!("{ty}{name} = 0;"));
            }
            if allocate.memory == Some(Memory::Stack) {
                self.body.ranks.insert(allocate.buffer, format!("ranks[{}]", self.body.ranks.len()));
            }
        }
        if !self.body.ranks.is_empty() {
            self.line(format!("u64 ranks[{}] = {{0}};", self.body.ranks.len()));
        }
    }

    pub(super) fn allocate(&mut self, Allocate { buffer, extents, memory, condition }: &Allocate, span: Span) {
        let (name, home, element) = (self.name(*buffer), self.facts().homes[*buffer], self.ir[*buffer].ty.element());
        let extents = Vec::from_iter(extents.iter().map(|&extent| self.expr_as_atom(extent)));
        let condition = condition.map(|condition| self.expr_as_atom(condition));
        let is_structured = self.program[self.id].body.structured().is_some();
        if is_structured {
            self.body.open_buffers.push(*buffer);
        } else {
            self.release(*buffer);
        }
        let if_wanted =
            |value: &str| condition.as_ref().map_or(value.into(), |wanted| format!("{wanted} ? {value} : 0"));
        self.line(format!("i64 {name}_length = {};", if_wanted("1")));
        for (dimension, value) in extents.iter().enumerate() {
            let extent = self.extent(*buffer, dimension);
            self.line(format!("const i32 {extent} = {};", if_wanted(value)));
            self.suspect_extent(&extent, (span, Some(*buffer)));
            self.line(format!("{name}_length = times(run, {name}_length, {extent});"));
        }
        let (ty, bytes) = (self.helpers.ty(element), element.storage().bytes());
        if *memory == Some(Memory::Stack) {
            let rank = self.body.ranks.entry(*buffer).or_insert(format!("{name}_rank")).clone();
            self.line(format!("{}{rank} = ++run->stacked;", if is_structured { "u64 " } else { "" }));
        }
        if let Some((handle_type, handle)) = self.handle(*buffer) {
            let rank = self.body.ranks.get(buffer).map_or("NULL".into(), |rank| format!("&{rank}"));
            let value = match home {
                Home::Block => format!("acquire(run, {name}_length, {bytes})"),
                _ => format!("create(run, {name}_length, {bytes}, {rank})"),
            };
            self.line(format!("{}{handle} = {value};", if is_structured { handle_type } else { "" }));
        }
        match home {
            Home::Array(count) => {
                self.unit.stack_bytes += count as usize * bytes;
                self.line(format!("_Alignas(64) {ty} {name}[{count}] = {{0}};"));
            }
            Home::Block => self.line(format!("{ty} *restrict {name} = {name}_block->data;")),
            Home::Pinned => self.line(format!("{ty} *{name} = slot_of({name}_ref)->data;")),
            Home::Reference => {}
        }
    }

    pub(super) fn free(&mut self, var: VarId, span: Span) {
        self.suspect_reference("", faults::FREE, var, span);
        if matches!(self.facts().homes[var], Home::Pinned | Home::Reference) {
            self.line(call("free_buffer", &["run", &self.reference(var)]) + ";");
        } else {
            // Its name is never used again, so this is just the end of its block, come early.
            self.end(var);
        }
    }

    /// Ends a buffer in block form, where it need not be the latest on the stack.
    pub(super) fn release(&mut self, buffer: VarId) {
        if let Some(rank) = self.body.ranks.get(&buffer) {
            self.line(format!("put_on_top(run, &{rank}, ranks, {});", self.body.ranks.len()));
        }
        self.end(buffer);
    }

    /// Ends the buffer of an `allocate`, if it is live.
    fn end(&mut self, buffer: VarId) {
        let (name, home) = (self.name(buffer), self.facts().homes[buffer]);
        if matches!(home, Home::Pinned | Home::Reference) {
            return self.line(format!("release(run, {name}_ref);"));
        }
        if let Some(rank) = self.body.ranks.get(&buffer) {
            self.line(format!("unstack(run, &{rank});"));
        }
        if home == Home::Block {
            self.line(format!("discard(run, &{name}_block);"));
        }
    }

    /// Ends all the open buffers but the outermost `kept`.
    pub(super) fn end_down_to(&mut self, kept: usize) {
        for position in (kept..self.body.open_buffers.len()).rev() {
            self.end(self.body.open_buffers[position]);
        }
    }

    /// The C for a buffer's pointer and length. One that is not live has the length 0.
    pub(super) fn view(&mut self, buffer: VarId) -> (String, String) {
        let name = match self.body.plan.views.get(&buffer) {
            Some(name) => name.clone(),
            None if self.facts().homes[buffer] != Home::Reference => self.name(buffer),
            None => {
                let (name, element) = (self.fresh("view"), self.ir[buffer].ty.element());
                let (ty, slot) = (self.helpers.ty(element), call("slot_of", &[self.reference(buffer)]));
                self.line(format!("{ty} *{name} = {slot}->data;"));
                self.line(format!("const i64 {name}_length = {slot}->bytes / sizeof({ty});"));
                name
            }
        };
        (name.clone(), name + "_length")
    }
}

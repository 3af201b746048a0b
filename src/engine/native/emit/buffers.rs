//! The C variables that stand for a buffer, and the start and end of its life.

use super::Emitter;
use super::spelling::call;
use super::survey::{Facts, Home};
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
            return vec![(self.helpers.ty(if self.strides.contains_key(&var) { ty.lane() } else { *ty }), name)];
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

    pub(super) fn allocate(&mut self, Allocate { buffer, extents, memory, condition }: &Allocate) {
        let (name, home, element) = (self.name(*buffer), self.facts().homes[*buffer], self.ir[*buffer].ty.element());
        let extents = Vec::from_iter(extents.iter().map(|&extent| self.expr_as_atom(extent)));
        let condition = condition.map(|condition| self.expr_as_atom(condition));
        let if_wanted =
            |value: &str| condition.as_ref().map_or(value.into(), |wanted| format!("{wanted} ? {value} : 0"));
        self.line(format!("i64 {name}_length = {};", if_wanted("1")));
        for (dimension, value) in extents.iter().enumerate() {
            let extent = self.extent(*buffer, dimension);
            self.line(format!("const i32 {extent} = {};", if_wanted(value)));
            self.line(format!("{name}_length = times(run, {name}_length, {extent});"));
        }
        let (ty, bytes) = (self.helpers.ty(element), element.storage().bytes());
        let rank = if *memory == Some(Memory::Stack) { "++run->stacked" } else { "0" };
        match home {
            Home::Array(count) => {
                self.unit.stack_bytes += count as usize * bytes;
                self.line(format!("_Alignas(64) {ty} {name}[{count}] = {{0}};"));
            }
            Home::Block => {
                self.line(format!("struct block *{name}_block = acquire(run, {name}_length, {bytes});"));
                self.line(format!("{ty} *restrict {name} = {name}_block->data;"));
            }
            Home::Pinned | Home::Reference => {
                self.line(format!("const ref {name}_ref = create(run, {name}_length, {bytes}, {rank});"));
                if home == Home::Pinned {
                    self.line(format!("{ty} *{name} = slot_of({name}_ref)->data;"));
                }
                return self.body.endings.push(format!("release(run, {name}_ref);"));
            }
        }
        if *memory == Some(Memory::Stack) {
            self.line(format!("u64 {name}_rank = {rank};"));
            self.body.endings.push(format!("unstack(run, &{name}_rank);"));
        }
        self.body.endings.extend((home == Home::Block).then(|| format!("discard(run, &{name}_block);")));
    }

    pub(super) fn free(&mut self, var: VarId) {
        if matches!(self.facts().homes[var], Home::Pinned | Home::Reference) {
            return self.line(call("free_buffer", &["run", &self.reference(var)]) + ";");
        }
        // Its name is never used again, so this is just the end of its block, come early.
        let own = format!("&{}_", self.name(var));
        let is_own =
            |ending: &&String| ["block);", "rank);"].iter().any(|part| ending.ends_with(&(own.clone() + part)));
        Vec::from_iter(self.body.endings.iter().filter(is_own).cloned())
            .into_iter()
            .for_each(|ending| self.line(ending));
    }

    /// Ends the lives of all buffers but those of the outermost `kept` endings.
    pub(super) fn end_down_to(&mut self, kept: usize) {
        (kept..self.body.endings.len()).rev().for_each(|ending| self.line(self.body.endings[ending].clone()));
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

//! Tells a watcher what a run does. Only a program that was compiled for that sends all its accesses this way.

use super::Machine;
use super::service::{active_lanes, flat_index};
use crate::engine::Event;
use crate::engine::interp::heap::{Change, number};

impl Machine<'_> {
    /// Before the current instruction, since a load may overwrite its own index.
    pub(super) fn announce_access(&mut self) {
        let (Some(watcher), Some(access)) = (&mut self.watcher, self.code.access_at(self.pc)) else { return };
        let (frame, span) = (&self.registers[self.base..], self.code.sites[self.pc].span);
        let reference = frame[access.buffer as usize];
        let Ok(length) = self.heap.length(reference, access.element) else { return };
        let (buffer, element_bytes) = (number(reference), access.element.bytes() as u8);
        let (site, is_store) = (self.pc as u32, access.is_store);
        for lane in active_lanes(access, frame) {
            // The run is about to fault at a lane that is out of bounds.
            let Some(index) = flat_index(access, frame, lane).filter(|&index| index < length as u64) else { return };
            let register = self.base + access.value as usize + lane;
            let (value, origin) = (self.registers[register], self.origins.registers.get(register).map_or(0, |it| *it));
            watcher(Event::Access { site, span, buffer, index, element_bytes, is_store, value, origin });
        }
    }

    /// After the current instruction: the buffers that it made or released.
    pub(super) fn announce_lifetimes(&mut self) {
        let steps = self.steps();
        let (Some(watcher), Some(journal)) = (&mut self.watcher, &mut self.heap.journal) else { return };
        while let Some(Change { buffer, bytes, is_release }) = journal.pop_front() {
            watcher(match is_release {
                true => Event::Release { buffer, bytes, steps },
                false => Event::Allocate { site: self.pc as u32, buffer, bytes, steps },
            });
        }
    }

    pub(super) fn announce_production(&mut self, part: u32) {
        if let Some(watcher) = &mut self.watcher {
            watcher(Event::Produce { part });
        }
    }

    pub(super) fn announce_print(&mut self, bytes: usize) {
        if let Some(watcher) = &mut self.watcher {
            watcher(Event::Print { span: self.code.sites[self.pc].span, bytes });
        }
    }
}

//! Tells a watcher what a run does. Only a program that was compiled for that sends all its accesses this way.

use super::Machine;
use super::service::{active_lanes, flat_index};
use crate::engine::Event;

impl Machine<'_> {
    /// Before the current instruction, since a load may overwrite its own index.
    pub(super) fn announce_access(&mut self) {
        let (Some(watcher), Some(access)) = (&mut self.watcher, self.code.access_at(self.pc)) else { return };
        let (frame, span) = (&self.registers[self.base..], self.code.sites[self.pc].span);
        // The first slot is null's.
        let buffer = (frame[access.buffer as usize] as u32).wrapping_sub(1);
        for index in active_lanes(access, frame).filter_map(|lane| flat_index(access, frame, lane)) {
            watcher(Event::Access { span, buffer, index, is_store: access.is_store });
        }
    }

    pub(super) fn announce_print(&mut self, bytes: usize) {
        if let Some(watcher) = &mut self.watcher {
            watcher(Event::Print { span: self.code.sites[self.pc].span, bytes });
        }
    }
}

//! The instructions that allocate, free, print or may fault.

use smallvec::SmallVec;

use super::Machine;
use crate::diagnostic::words;
use crate::engine::interp::bytecode::{Access, Pc, PrintItem, Service};
use crate::engine::interp::fault::Fault;
use crate::engine::interp::heap::{Heap, Owner};

impl Machine<'_> {
    pub(super) fn serve(&mut self, service: Service) -> Result<(), Fault> {
        let (frame, heap, pc) = (&mut self.registers[self.base..], &mut self.heap, self.pc as Pc);
        match service {
            Service::Access => match self.code.access_at(self.pc) {
                Some(access) if access.is_store => scatter(access, frame, heap)?,
                Some(access) => gather(access, frame, heap)?,
                None => unreachable!("every load and store is compiled with its access"),
            },
            Service::New { element, dst, extent } => {
                frame[dst as usize] = heap.allocate(element, &[frame[extent as usize]], Owner::New, pc)?;
            }
            Service::Allocate { element, memory, rank, buffer, condition } => {
                let is_wanted = condition.is_none_or(|condition| frame[condition as usize] != 0);
                let extents = &mut frame[buffer as usize + 1..][..rank.into()];
                if !is_wanted {
                    extents.fill(0);
                }
                // With no extents at all there would still be one element.
                let extents = if is_wanted { &*extents } else { &[0] };
                frame[buffer as usize] = heap.allocate(element, extents, Owner::Block(memory), pc)?;
            }
            Service::Free { buffer } => heap.free(frame[buffer as usize], pc)?,
            Service::Release { count } => heap.release(count),
            Service::Detach => heap.detach(),
            Service::End { buffer } => heap.end(frame[buffer as usize]),
            Service::CheckShape { dimension, actual, expected } => {
                let (actual, expected) = (frame[actual as usize] as i32, frame[expected as usize] as i32);
                if actual != expected {
                    return Err(Fault::Shape { dimension, actual, expected });
                }
            }
            Service::Produce { part } => self.announce_production(part),
            Service::Mark(_) | Service::Trace | Service::Inspect { .. } => {}
            Service::Print { line } => {
                let items = self.code.print_lines[line as usize].iter().map(|item| match *item {
                    PrintItem::Text(text) => text.to_string(),
                    PrintItem::Value(ty, first) => self.show(ty, first as usize),
                });
                self.write_line(words::joined(items, " "))?;
            }
        }
        Ok(())
    }
}

fn gather(access: &Access, frame: &mut [u64], heap: &Heap) -> Result<(), Fault> {
    // The result may overlap a scalar index that later lanes still need.
    let mut values: SmallVec<[u64; 32]> = SmallVec::from_elem(0, access.lanes.into());
    for lane in active_lanes(access, frame) {
        let index = flat_index(access, frame, lane);
        let value = index.and_then(|index| heap.load(frame[access.buffer as usize], access.element, index));
        values[lane] = value.ok_or_else(|| diagnose(access, frame, heap, lane))?;
    }
    frame[access.value as usize..][..values.len()].copy_from_slice(&values);
    Ok(())
}

fn scatter(access: &Access, frame: &[u64], heap: &mut Heap) -> Result<(), Fault> {
    for lane in active_lanes(access, frame) {
        let (index, value) = (flat_index(access, frame, lane), frame[access.value as usize + lane]);
        let stored = index.and_then(|index| heap.store(frame[access.buffer as usize], access.element, index, value));
        stored.ok_or_else(|| diagnose(access, frame, heap, lane))?;
    }
    Ok(())
}

pub(super) fn active_lanes(access: &Access, frame: &[u64]) -> impl Iterator<Item = usize> {
    (0..access.lanes.into()).filter(|&lane| access.predicate.is_none_or(|predicate| predicate.lane(frame, lane) != 0))
}

fn extents<'f>(access: &Access, frame: &'f [u64]) -> &'f [u64] {
    &frame[access.buffer as usize + 1..][..access.rank.into()]
}

/// `None` if a coordinate is outside its extent. A single index is flat already, and the heap checks it.
pub(super) fn flat_index(access: &Access, frame: &[u64], lane: usize) -> Option<u64> {
    if let [index] = access.indices[..] {
        return Some(index.lane(frame, lane));
    }
    access.indices.iter().zip(extents(access, frame)).try_rfold(0u64, |outer, (index, &extent)| {
        let index = index.lane(frame, lane);
        // The outer extents of an empty buffer can be of any size.
        (index < extent).then(|| outer.wrapping_mul(extent).wrapping_add(index))
    })
}

/// Why a lane could not be loaded or stored.
#[cold]
fn diagnose(access: &Access, frame: &[u64], heap: &Heap, lane: usize) -> Fault {
    let length = match heap.length(frame[access.buffer as usize], access.element) {
        Ok(length) => length,
        Err(fault) => return fault,
    };
    let indices: Vec<i32> = access.indices.iter().map(|index| index.lane(frame, lane) as i32).collect();
    let extents: Vec<i32> = extents(access, frame).iter().map(|&extent| extent as i32).collect();
    let outside = indices.iter().zip(&extents).position(|(index, &extent)| !(0..extent).contains(index));
    Fault::OutOfBounds { lane, dimension: outside.filter(|_| indices.len() > 1), indices, extents, length }
}

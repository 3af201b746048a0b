//! Follows which input elements each value was computed from: a dynamic taint analysis.
//!
//! Every register and element has a shadow, its *origin*. That of an input element is a hash of its place, that of a
//! result is the sum of its operands' origins, and that of a literal or a loop variable is 0. A sum does not depend on
//! order or grouping, so vector and scalar code for one formula give one origin.

use smallvec::{SmallVec, smallvec};

use super::Machine;
use super::service::{active_lanes, flat_index};
use crate::engine::interp::bytecode::{Access, Instr, Reg, VectorOp};
use crate::engine::interp::heap::number;

type Lanes = SmallVec<[u64; 16]>;

#[derive(Default)]
pub struct Origins {
    pub registers: Vec<u64>,
    /// By a buffer's number: the reference to the last one there that was stored to, and the origins of its elements.
    buffers: Vec<(u64, Vec<u64>)>,
}

/// Adds with an end-around carry, so that doubling an origin again and again never makes it 0.
fn join(a: u64, b: u64) -> u64 {
    let (sum, carry) = a.overflowing_add(b);
    sum + u64::from(carry)
}

impl Machine<'_> {
    /// Does to the origins what the next instruction is about to do to the values.
    pub(super) fn trace(&mut self) {
        self.origins.registers.resize(self.registers.len(), 0);
        let (code, next) = (self.code, self.pc + 1);
        match code.access_at(next) {
            Some(access) => self.trace_access(access),
            None => self.trace_operation(code.instrs[next]),
        }
    }

    fn trace_operation(&mut self, instr: Instr) {
        use Instr::*;
        let (values, origins) = (&self.registers[self.base..], &mut self.origins.registers[self.base..]);
        let of = |register: Reg| origins[register as usize];
        let (dst, origin) = match instr {
            Const { dst, .. } => (dst, 0),
            Return { src } => (0, of(src)),
            Move { dst, src: a } | Unary { dst, a, .. } | Convert { dst, a, .. } => (dst, of(a)),
            AddConst { dst, a, .. } | MulConst { dst, a, .. } => (dst, of(a)),
            IntConst { dst, a, .. } | BinaryConst { dst, a, .. } => (dst, of(a)),
            Add { dst, a, b } | Sub { dst, a, b } | Mul { dst, a, b } => (dst, join(of(a), of(b))),
            AddF32 { dst, a, b } | MulF32 { dst, a, b } => (dst, join(of(a), of(b))),
            AddF64 { dst, a, b } | MulF64 { dst, a, b } => (dst, join(of(a), of(b))),
            Int { dst, a, b, .. } | Binary { dst, a, b, .. } => (dst, join(of(a), of(b))),
            MulAdd { dst, a, b, c } => (dst, join(join(of(a), of(b)), of(c))),
            // Only the chosen side counts, since Halide drops the other wherever it knows the condition.
            Select { dst, condition, a, b } => {
                (dst, join(of(condition), of(if values[condition as usize] != 0 { a } else { b })))
            }
            Builtin { signature, dst, args, .. } => {
                (dst, (args..args + Reg::from(signature.arity)).map(of).fold(0, join))
            }
            Shuffle { sources, dst } => {
                let lanes: Lanes = self.code.shuffles[sources as usize].iter().copied().map(of).collect();
                return origins[dst as usize..][..lanes.len()].copy_from_slice(&lanes);
            }
            Vector { op, lanes, dst } => {
                let count = Reg::from(lanes);
                let lanes: Lanes = (0..count).map(|lane| lane_origin(op, lane, count, values, origins)).collect();
                return origins[dst as usize..][..lanes.len()].copy_from_slice(&lanes);
            }
            _ => return,
        };
        origins[dst as usize] = origin;
    }

    fn trace_access(&mut self, access: &Access) {
        let (values, origins) = (&self.registers[self.base..], &mut self.origins.registers[self.base..]);
        let reference = values[access.buffer as usize];
        let Ok(length) = self.heap.length(reference, access.element) else { return };
        let (buffers, buffer) = (&mut self.origins.buffers, number(reference) as usize);
        if buffers.len() <= buffer {
            buffers.resize(buffer + 1, Default::default());
        }
        if access.is_store && buffers[buffer].0 != reference {
            // Without the memory for them, the elements have no origin.
            buffers[buffer] = (reference, bytemuck::try_zeroed_vec(length).unwrap_or_default());
        }
        let (holder, elements) = &mut buffers[buffer];
        let is_input = self.heap.made_at(reference).is_none();
        let mut loaded: Lanes = smallvec![0; access.lanes.into()];
        for lane in active_lanes(access, values) {
            // The run is about to fault at a lane that is out of bounds.
            let Some(index) = flat_index(access, values, lane).filter(|&index| index < length as u64) else { return };
            let element = elements.get_mut(index as usize).filter(|_| *holder == reference);
            if !access.is_store {
                let own = match element.map_or(0, |origin| *origin) {
                    0 if is_input => fastrand::Rng::with_seed(reference << 32 | index).u64(1..),
                    origin => origin,
                };
                loaded[lane] = access.indices.iter().map(|index| index.lane(origins, lane)).fold(own, join);
            } else if let Some(element) = element {
                *element = origins[access.value as usize + lane];
            }
        }
        if !access.is_store {
            origins[access.value as usize..][..loaded.len()].copy_from_slice(&loaded);
        }
    }
}

/// The origin of one of the `lanes` lanes of a vector operation's result.
fn lane_origin(op: VectorOp, lane: Reg, lanes: Reg, values: &[u64], origins: &[u64]) -> u64 {
    let of = |register: Reg| origins[register as usize];
    match op {
        VectorOp::Move { src: a } | VectorOp::Unary { a, .. } | VectorOp::Convert { a, .. } => of(a + lane),
        VectorOp::Broadcast { src } => of(src),
        VectorOp::Ramp { base, stride, .. } => join(of(base), of(stride)),
        VectorOp::NestedRamp { width, base, stride, .. } => {
            let lane = lane % Reg::from(width);
            join(of(base + lane), of(stride + lane))
        }
        VectorOp::Binary { a, b, .. } => join(of(a + lane), of(b + lane)),
        VectorOp::Select { per_lane, condition, a, b } => {
            let condition = if per_lane { condition + lane } else { condition };
            join(of(condition), of(if values[condition as usize] != 0 { a + lane } else { b + lane }))
        }
        VectorOp::Builtin { signature, args, .. } => {
            (0..Reg::from(signature.arity)).map(|operand| of(args + operand * lanes + lane)).fold(0, join)
        }
        VectorOp::Reinterpret { from, a, .. } => {
            let from = Reg::from(from.lanes);
            (a + lane * from / lanes..a + ((lane + 1) * from).div_ceil(lanes)).map(of).fold(0, join)
        }
        VectorOp::Reduce { run, a, .. } => {
            let run = Reg::from(run);
            (a + lane * run..a + (lane + 1) * run).map(of).fold(0, join)
        }
    }
}

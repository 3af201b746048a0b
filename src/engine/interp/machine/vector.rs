//! Operations on vectors.
//!
//! The result may overlap an operand, but never starts inside one. So it is safe to write the lanes in increasing
//! order, provided that scalar operands are read first.

use smallvec::SmallVec;

use crate::engine::interp::bytecode::{Reg, VectorOp};
use crate::ir::{Type, arith};

#[inline(never)]
pub fn apply(op: &VectorOp, lanes: u16, dst: Reg, frame: &mut [u64]) {
    let at = |frame: &[u64], first: Reg, lane: usize| frame[first as usize + lane];
    let result = Lanes { first: dst as usize, count: lanes.into() };
    match *op {
        VectorOp::Move { src } => result.fill(frame, |frame, lane| at(frame, src, lane)),
        VectorOp::Broadcast { src } => {
            let value = at(frame, src, 0);
            result.fill(frame, |_, _| value);
        }
        VectorOp::Ramp { ty, base, stride } => {
            let (base, stride) = (at(frame, base, 0), at(frame, stride, 0));
            result.fill(frame, |_, lane| arith::ramp_lane(ty, base, stride, lane as u64));
        }
        VectorOp::Unary { op, ty, a } => result.fill(frame, |frame, lane| arith::unary(op, ty, at(frame, a, lane))),
        VectorOp::Binary { op, ty, a, b } => {
            result.fill(frame, |frame, lane| arith::binary(op, ty, at(frame, a, lane), at(frame, b, lane)));
        }
        VectorOp::Convert { from, to, a } => {
            result.fill(frame, |frame, lane| arith::convert(from, to, at(frame, a, lane)));
        }
        VectorOp::Reinterpret { from, to, a } => {
            let to = Type::of(to).with_lanes(lanes);
            let values = arith::reinterpret(from, to, &frame[a as usize..][..from.lanes.into()]);
            result.fill(frame, |_, lane| values[lane]);
        }
        VectorOp::Select { per_lane, condition, a, b } => {
            let for_all = at(frame, condition, 0);
            result.fill(frame, |frame, lane| {
                let holds = if per_lane { at(frame, condition, lane) } else { for_all };
                at(frame, if holds != 0 { a } else { b }, lane)
            });
        }
        VectorOp::Builtin { builtin, signature, args } => result.fill(frame, |frame, lane| {
            let operands =
                (0..signature.arity.into()).map(|operand: usize| at(frame, args, operand * result.count + lane));
            builtin.evaluate(signature, &operands.collect::<SmallVec<[u64; 4]>>())
        }),
        VectorOp::NestedRamp { ty, width, base, stride } => {
            let [base, stride] = [base, stride].map(|first| &frame[first as usize..][..width.into()]);
            let values = arith::nested_ramp(Type::of(ty).with_lanes(lanes), base, stride);
            result.fill(frame, |_, lane| values[lane]);
        }
        VectorOp::Reduce { reduction, ty, run, a } => result.fill(frame, |frame, lane| {
            reduction.evaluate(ty, &frame[a as usize + lane * usize::from(run)..][..run.into()])
        }),
    }
}

/// Reads all the `sources` before it writes, since they may be anywhere in the result.
#[inline(never)]
pub fn shuffle(sources: &[Reg], dst: Reg, frame: &mut [u64]) {
    let values: SmallVec<[u64; 32]> = sources.iter().map(|&source| frame[source as usize]).collect();
    frame[dst as usize..][..values.len()].copy_from_slice(&values);
}

#[derive(Clone, Copy)]
struct Lanes {
    first: usize,
    count: usize,
}

impl Lanes {
    fn fill(self, frame: &mut [u64], value_of: impl Fn(&[u64], usize) -> u64) {
        for lane in 0..self.count {
            frame[self.first + lane] = value_of(frame, lane);
        }
    }
}

//! The inner loop, where a run spends nearly all its time.

use super::{Frame, Machine, Pause, vector};
use crate::engine::interp::bytecode::{Instr, Service};
use crate::ir::BinaryOp::{Add, Eq, Ge, Gt, Le, Lt, Max, Mul, Ne, Sub};
use crate::ir::Scalar::{F32, F64, I32, I64, U8};
use crate::ir::arith::{binary, convert, unary};

impl Machine<'_> {
    /// Runs up to the first instruction that needs help. The busiest state is in locals, to stay in the processor.
    #[inline(never)]
    pub(super) fn dispatch(&mut self) -> Pause {
        let instrs = &self.code.instrs[..];
        let taken = &mut self.taken[..instrs.len()];
        let (mut pc, mut fuel) = (self.pc, self.fuel);
        let mut frame = &mut self.registers[self.base..];

        let pause = 'run: loop {
            macro_rules! reg {
                ($register:expr) => {
                    frame[$register as usize]
                };
            }
            macro_rules! take_step {
                () => {
                    match fuel.checked_sub(1) {
                        Some(left) => fuel = left,
                        None => break 'run Pause::OutOfFuel,
                    }
                };
            }
            macro_rules! go {
                ($to:expr) => {{
                    taken[pc] += 1;
                    pc = $to as usize;
                    continue 'run;
                }};
            }
            macro_rules! jump_if {
                ($condition:expr, $to:expr) => {
                    if $condition {
                        if $to as usize <= pc {
                            take_step!();
                        }
                        go!($to)
                    }
                };
            }
            // An access that fails is done again in its general form, which finds out why.
            macro_rules! checked {
                ($access:expr) => {
                    match $access {
                        Some(value) => value,
                        None => break 'run Pause::Service(Service::Access),
                    }
                };
            }
            macro_rules! flat_index {
                ($buffer:expr, $x:expr, $y:expr) => {
                    checked!(flatten(reg!($x), reg!($y), reg!($buffer + 1)))
                };
            }
            let holds = |op, a, b| binary(op, I64, a, b) != 0;

            match instrs[pc] {
                Instr::Nop => {}
                Instr::Const { dst, value } => reg!(dst) = value,
                Instr::Move { dst, src } => reg!(dst) = reg!(src),

                Instr::Add { dst, a, b } => reg!(dst) = binary(Add, I32, reg!(a), reg!(b)),
                Instr::Sub { dst, a, b } => reg!(dst) = binary(Sub, I32, reg!(a), reg!(b)),
                Instr::Mul { dst, a, b } => reg!(dst) = binary(Mul, I32, reg!(a), reg!(b)),
                Instr::MulAdd { dst, a, b, c } => {
                    reg!(dst) = binary(Add, I32, binary(Mul, I32, reg!(a), reg!(b)), reg!(c));
                }
                Instr::AddConst { dst, a, b } => reg!(dst) = binary(Add, I32, reg!(a), b),
                Instr::MulConst { dst, a, b } => reg!(dst) = binary(Mul, I32, reg!(a), b),
                Instr::Int { op, dst, a, b } => reg!(dst) = binary(op, I32, reg!(a), reg!(b)),
                Instr::IntConst { op, dst, a, b } => reg!(dst) = binary(op, I32, reg!(a), b),
                Instr::AddF32 { dst, a, b } => reg!(dst) = binary(Add, F32, reg!(a), reg!(b)),
                Instr::MulF32 { dst, a, b } => reg!(dst) = binary(Mul, F32, reg!(a), reg!(b)),
                Instr::AddF64 { dst, a, b } => reg!(dst) = binary(Add, F64, reg!(a), reg!(b)),
                Instr::MulF64 { dst, a, b } => reg!(dst) = binary(Mul, F64, reg!(a), reg!(b)),
                Instr::Binary { op, ty, dst, a, b } => reg!(dst) = binary(op, ty, reg!(a), reg!(b)),
                Instr::BinaryConst { op, ty, dst, a, b } => reg!(dst) = binary(op, ty, reg!(a), b),
                Instr::Unary { op, ty, dst, a } => reg!(dst) = unary(op, ty, reg!(a)),
                Instr::Convert { from, to, dst, a } => reg!(dst) = convert(from, to, reg!(a)),
                Instr::Select { dst, condition, a, b } => reg!(dst) = reg!(if reg!(condition) != 0 { a } else { b }),
                Instr::Builtin { builtin, signature, dst, args } => {
                    reg!(dst) = builtin.evaluate(signature, &frame[args as usize..][..signature.arity.into()]);
                }

                Instr::LoadByte { dst, buffer, index } => {
                    reg!(dst) = checked!(self.heap.load(reg!(buffer), U8, reg!(index)));
                }
                Instr::LoadInt { dst, buffer, index } => {
                    reg!(dst) = checked!(self.heap.load(reg!(buffer), I32, reg!(index)));
                }
                Instr::Load { ty, dst, buffer, index } => {
                    reg!(dst) = checked!(self.heap.load(reg!(buffer), ty, reg!(index)));
                }
                Instr::Load2d { ty, dst, buffer, x, y } => {
                    reg!(dst) = checked!(self.heap.load(reg!(buffer), ty, flat_index!(buffer, x, y)));
                }
                Instr::StoreByte { src, buffer, index } => {
                    checked!(self.heap.store(reg!(buffer), U8, reg!(index), reg!(src)));
                }
                Instr::StoreInt { src, buffer, index } => {
                    checked!(self.heap.store(reg!(buffer), I32, reg!(index), reg!(src)));
                }
                Instr::Store { ty, src, buffer, index } => {
                    checked!(self.heap.store(reg!(buffer), ty, reg!(index), reg!(src)));
                }
                Instr::Store2d { ty, src, buffer, x, y } => {
                    checked!(self.heap.store(reg!(buffer), ty, flat_index!(buffer, x, y), reg!(src)));
                }

                Instr::Jump { to } => jump_if!(true, to),
                Instr::JumpEq { a, b, to } => jump_if!(holds(Eq, reg!(a), reg!(b)), to),
                Instr::JumpNe { a, b, to } => jump_if!(holds(Ne, reg!(a), reg!(b)), to),
                Instr::JumpLt { a, b, to } => jump_if!(holds(Lt, reg!(a), reg!(b)), to),
                Instr::JumpLe { a, b, to } => jump_if!(holds(Le, reg!(a), reg!(b)), to),
                Instr::JumpEqConst { a, b, to } => jump_if!(holds(Eq, reg!(a), b), to),
                Instr::JumpNeConst { a, b, to } => jump_if!(holds(Ne, reg!(a), b), to),
                Instr::JumpLtConst { a, b, to } => jump_if!(holds(Lt, reg!(a), b), to),
                Instr::JumpLeConst { a, b, to } => jump_if!(holds(Le, reg!(a), b), to),
                Instr::JumpGtConst { a, b, to } => jump_if!(holds(Gt, reg!(a), b), to),
                Instr::JumpGeConst { a, b, to } => jump_if!(holds(Ge, reg!(a), b), to),
                Instr::ForStart { var, last, to } => {
                    reg!(var) = binary(Sub, I32, reg!(var), 1);
                    reg!(last) = binary(Add, I32, reg!(var), binary(Max, I32, reg!(last), 0));
                    go!(to)
                }
                Instr::ForNext { var, last, to } => {
                    if reg!(var) != reg!(last) {
                        take_step!();
                        reg!(var) = binary(Add, I32, reg!(var), 1);
                        go!(to)
                    }
                }

                Instr::Call { window, frame_size, to } => {
                    let base = self.base + window as usize;
                    if self.callers.len() == self.deepest || frame.len() - (window as usize) < frame_size as usize {
                        break Pause::Grow { base, frame_size };
                    }
                    take_step!();
                    self.callers.push(Frame { pc, base: self.base });
                    self.base = base;
                    frame = &mut frame[window as usize..];
                    go!(to)
                }
                Instr::Return { src } => {
                    frame[0] = reg!(src);
                    let Some(caller) = self.callers.pop() else { break Pause::Finished };
                    (pc, self.base) = (caller.pc, caller.base);
                    frame = &mut self.registers[caller.base..];
                }
                Instr::Assert { condition, message } => {
                    if reg!(condition) == 0 {
                        break Pause::AssertionFailed { message };
                    }
                }
                Instr::Shuffle { sources, dst } => vector::shuffle(&self.code.shuffles[sources as usize], dst, frame),
                Instr::Vector { ref op, lanes, dst } => vector::apply(op, lanes, dst, frame),
                Instr::Service(service) => break Pause::Service(service),
            }
            pc += 1;
        };
        (self.pc, self.fuel) = (pc, fuel);
        pause
    }
}

/// Only `x` needs a check here: once it is in its row, any `y` that is out of bounds leads outside the buffer.
#[inline(always)]
fn flatten(x: u64, y: u64, width: u64) -> Option<u64> {
    (x < width).then(|| y.wrapping_mul(width).wrapping_add(x))
}

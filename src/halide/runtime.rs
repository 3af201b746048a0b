//! The calls of Halide's runtime, which are answered here, at import time.

use super::intrinsics::{WRITTEN_OUT, respelled};
use super::{Lowered, Lowering, Value, barriers, malformed, unsupported};
use crate::diagnostic::Span;
use crate::ir::*;
use crate::syntax::tree::{self, List};

/// The starts of the names of calls that change no element: hints, fences, locks and the markers of early stages.
const WITHOUT_EFFECT: [&str; 14] = [
    "prefetch",
    "stream_store_fence",
    "get_user_context",
    "halide_mutex_array_",
    "register_destructor",
    "declare_box_touched",
    "add_image_checks_marker",
    "skip_stages_marker",
    "sliding_window_marker",
    "profiling_enable_instance_marker",
    "size_of_halide_buffer_t",
    "alloca",
    "_halide_buffer_init",
    "_halide_buffer_set_",
];

/// The starts of the names of calls that keep a device's copy of a buffer. With one memory for all, each just succeeds.
const FOR_DEVICES: [&str; 4] = ["halide_copy_to_", "halide_device_", "halide_qurt_hvx_", "halide_hexagon_power_"];

const OTHERS: [&str; 7] =
    ["assert", "make_struct", "stringify", "require", "return_second", "undef", "gpu_thread_barrier"];

/// Whether a call of this name is to Halide's runtime or an intrinsic of its own, and so is no read of an image.
pub fn is_known(name: &str) -> bool {
    name.is_empty()
        || name.trim_start_matches('_').starts_with("halide_")
        || has_no_effect(name)
        || OTHERS.contains(&name)
        || WRITTEN_OUT.contains(&name)
}

fn has_no_effect(name: &str) -> bool {
    let is_named = |known: &&str| name == *known || known.ends_with('_') && name.starts_with(known);
    WITHOUT_EFFECT.iter().any(is_named) || name.ends_with("_device_interface")
}

impl<'a> Lowering<'a> {
    pub(super) fn call(&mut self, list: List, stated: Option<Type>, span: Span) -> Lowered<Value<'a>> {
        let (function, args) = self.tree.split(list);
        let (name, args) = respelled(self.text(function), args, |first| self.text(first));
        let ty = stated.unwrap_or(Type::INT32);
        Ok(match (name, args) {
            _ if has_no_effect(name) => Value::Nothing,
            _ if FOR_DEVICES.iter().any(|start| name.starts_with(start)) => Value::Number(self.ir.zero(ty, span)),
            (_, [descriptor, rest @ ..]) if let Some(field) = name.strip_prefix("_halide_buffer_") => {
                let buffer = self.text(*descriptor).strip_suffix(".buffer").and_then(|it| self.buffers.parameter(it));
                let buffer = buffer.ok_or_else(|| unsupported::refusal(unsupported::EXTERN_STAGES, span))?;
                let dimension = rest.first().and_then(|&arg| self.text(arg).parse().ok());
                self.field(buffer, field.trim_start_matches("get_"), dimension, span)?
            }
            ("make_struct", _) => Value::Struct(args.iter().map(|&arg| self.value(arg, None)).collect::<Lowered<_>>()?),
            ("load_typed_struct_member", &[closure, _, position]) => {
                let member = match (self.value(closure, None)?, self.text(position).parse::<usize>()) {
                    (Value::Struct(members), Ok(position)) => members.get(position).cloned(),
                    _ => None,
                };
                member.ok_or_else(|| malformed(span, "the closure has no such member"))?
            }
            ("halide_do_par_for", &[body, min, extent, closure]) => {
                self.parallel_loop(body, [min, extent], closure, span)?;
                Value::Number(self.ir.zero(Type::INT32, span))
            }
            ("gpu_thread_barrier", _) => {
                self.state.has_barriers = true;
                self.state.out.push(barriers::barrier(span));
                Value::Nothing
            }
            ("stringify", _) => Value::Text(args.iter().map(|&arg| self.wording(arg)).collect()),
            ("require", &[condition, value, error]) => Value::Number(self.require(condition, value, error, span)?),
            ("return_second", &[first, second]) => self.value(first, None).and_then(|_| self.value(second, None))?,
            ("undef", []) => Value::Undefined,
            ("reinterpret", &[operand]) => self.reinterpreted(operand, stated, span)?,
            _ => {
                let mut numbers = Exprs::new();
                for &arg in args {
                    let Value::Number(number) = self.value(arg, None)? else {
                        let feature = format!("`{name}` on a pointer, a string or an undefined value");
                        return Err(unsupported::refusal(&feature, span));
                    };
                    numbers.push(number);
                }
                Value::Number(self.intrinsic(name, &numbers, ty, span)?)
            }
        })
    }

    /// With no type before it, `reinterpret(e)` gives an int32, or from 64 bits a pointer, whose type has been dropped.
    pub(super) fn reinterpreted(&mut self, operand: tree::ExprId, to: Option<Type>, span: Span) -> Lowered<Value<'a>> {
        let Value::Number(operand) = self.value(operand, None)? else { return Ok(Value::Nothing) };
        let (from, bits) = (self.ir[operand].ty, |ty: Type| ty.scalar.bits() * u32::from(ty.lanes));
        Ok(Value::Number(match to.unwrap_or(Type::INT32) {
            _ if to.is_none() && from.scalar == Scalar::U64 => return Ok(Value::Nothing),
            to if to == from => operand,
            to if bits(to) != bits(from) => return Err(malformed(span, format!("{from} is not as wide as {to}"))),
            to => self.ir.add(Op::Reinterpret, &[operand], to, span),
        }))
    }

    /// What a `halide_buffer_t` would hold for a dense buffer in host memory.
    pub(super) fn field(
        &mut self,
        buffer: usize,
        field: &str,
        dimension: Option<usize>,
        span: Span,
    ) -> Lowered<Value<'a>> {
        let extents = self.extents(buffer).to_vec();
        Ok(Value::Number(match (field, dimension.filter(|&dimension| dimension < extents.len())) {
            ("host", _) => return Ok(Value::Pointer(buffer)),
            ("type" | "type_code" | "type_bits" | "type_lanes" | "device" | "shape", _) => return Ok(Value::Nothing),
            ("is_bounds_query" | "device_dirty" | "host_dirty", _) => self.ir.zero(Type::BOOL, span),
            ("dimensions", _) => self.ir.integer(Type::INT32, extents.len() as i128, span),
            ("min", Some(dimension)) => self.min(buffer, dimension, span),
            ("extent", Some(dimension)) => self.ir.read(extents[dimension], span),
            ("max", Some(dimension)) => {
                let (min, one) = (self.min(buffer, dimension, span), self.ir.integer(Type::INT32, 1, span));
                let extent = self.ir.read(extents[dimension], span);
                let end = self.binary(BinaryOp::Add, extent, min, span)?;
                self.binary(BinaryOp::Sub, end, one, span)?
            }
            ("stride", Some(dimension)) => {
                let one = self.ir.integer(Type::INT32, 1, span);
                extents[..dimension].iter().try_fold(one, |stride, &extent| {
                    let extent = self.ir.read(extent, span);
                    self.binary(BinaryOp::Mul, stride, extent, span)
                })?
            }
            _ => return Err(unsupported::refusal(unsupported::EXTERN_STAGES, span)),
        }))
    }

    /// An assertion within an expression becomes a call of a small function, which `inline` can take apart.
    fn require(
        &mut self,
        written: tree::ExprId,
        value: tree::ExprId,
        error: tree::ExprId,
        span: Span,
    ) -> Lowered<ExprId> {
        let (mut test, value, message) = (self.number(written)?, self.number(value)?, self.message(error, written));
        if self.ir[test].ty.is_vector() {
            test = self.intrinsic("vector_reduce_and", &[test], Type::BOOL, span)?;
        }
        let (ty, checks) = (self.ir[value].ty, &mut self.state.checks);
        let says_so = |stmt: &Stmt| matches!(&stmt.kind, StmtKind::Assert { message: said, .. } if **said == message);
        let position = checks.iter().position(|check| check.returns == ty && says_so(&check.body.opening()[0]));
        let position = position.unwrap_or_else(|| {
            checks.push(check_function(format!("require.{}", checks.len()), ty, &message, span));
            checks.len() - 1
        });
        Ok(self.ir.add(Op::Call(FuncId(position as u32)), &[test, value], ty, span))
    }
}

fn check_function(name: String, ty: Type, message: &str, span: Span) -> Function {
    let mut function = Function { returns: ty, ..Function::new(name.into(), span) };
    let [condition, value] = [("holds", Type::BOOL), ("value", ty)].map(|(name, ty)| {
        let var = function.ir.declare(name, ty, VarKind::Param, span);
        function.params.push(Param { var, default: None, shape: None, is_out: false });
        function.ir.read(var, span)
    });
    let body = [StmtKind::Assert { condition, message: message.into() }, StmtKind::Return(Some(value))];
    function.body = Body::Structured(body.map(|kind| Stmt::new(kind, span)).into());
    function
}

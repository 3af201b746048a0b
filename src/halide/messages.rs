//! Turns the error that an assertion would report into a message, or finds that the assertion is boilerplate.

use super::{Lowering, Value};
use crate::diagnostic::{Span, words};
use crate::syntax::token::Literal;
use crate::syntax::tree::{ExprId, ExprKind};

/// These cannot happen to a typed, shaped buffer that irlang made.
const BOILERPLATE: [&str; 12] = [
    "bad_dimensions",
    "bad_type",
    "buffer_allocation_too_large",
    "buffer_argument_is_null",
    "buffer_extents_negative",
    "buffer_extents_too_large",
    "constraints_make_required_region_smaller",
    "device_dirty_with_no_device_support",
    "host_and_device_dirty",
    "host_is_null",
    "out_of_memory",
    "unaligned_host_ptr",
];

impl<'a> Lowering<'a> {
    /// The name of the error, without `halide_error_`, and its arguments.
    fn error_call(&self, mut error: ExprId) -> (&'a str, &'a [ExprId]) {
        loop {
            match self.tree[error].kind {
                ExprKind::Parens(inner) | ExprKind::Stated(_, inner) | ExprKind::Let(_, inner) => error = inner,
                ExprKind::Call(list) => {
                    let (function, args) = self.tree.split(list);
                    return (self.text(function).trim_start_matches("halide_error_"), args);
                }
                _ => return ("", &[]),
            }
        }
    }

    pub(super) fn is_boilerplate(&self, error: ExprId) -> bool {
        BOILERPLATE.contains(&self.error_call(error).0)
    }

    /// A string's contents, and anything else as it is written.
    pub(super) fn wording(&mut self, expr: ExprId) -> String {
        let is_text = match self.tree[expr].kind {
            ExprKind::Stated(_, inner) | ExprKind::Parens(inner) => return self.wording(inner),
            ExprKind::Call(list) => self.text(self.tree.split(list).0) == "stringify",
            ExprKind::Name => {
                matches!(self.state.scope.get(self.text(expr)).map(|all| &all[..]), Some([.., Value::Text(_)]))
            }
            kind => matches!(kind, ExprKind::Literal(Literal::String)),
        };
        match is_text.then(|| self.value(expr, None)) {
            Some(Ok(Value::Text(text))) => text,
            _ => self.text(expr).into(),
        }
    }

    pub(super) fn message(&mut self, error: ExprId, condition: ExprId) -> String {
        if let ExprKind::Let(binding, body) = self.tree[self.tree.without_parens(error)].kind {
            return self.scoped(|this| {
                // A name that cannot be defined is only missed in the wording.
                let _ = this.define(this.tree.bindings[binding as usize]);
                this.message(body, condition)
            });
        }
        let (name, args) = self.error_call(error);
        let words: Vec<String> = args.iter().map(|&arg| self.wording(arg)).collect();
        match (name, &words[..]) {
            // With `no_asserts`, a constraint is still checked but has no message.
            ("", _) => format!("the pipeline needs {}", self.text(condition)),
            ("access_out_of_bounds", [buffer, dimension, _, _, _, _])
                if let Some(flag) = self.flag_to_reach(buffer, dimension, args[2]) =>
            {
                format!(
                    "{buffer} must start lower in dimension {dimension}: pass {flag}, or move the other buffers with --min"
                )
            }
            ("access_out_of_bounds", [buffer, dimension, ..]) if buffer.starts_with("Input") => {
                format!(
                    "{buffer} is too small in dimension {dimension}: give a larger one, or ask for a smaller output"
                )
            }
            ("access_out_of_bounds", [buffer, dimension, ..]) => {
                format!("{buffer} has a size in dimension {dimension} that this schedule cannot fill: try a larger one")
            }
            ("constraint_violated", [field, _, wanted, _]) if field.contains(".extent.") => {
                format!("{field} must be {wanted}")
            }
            ("constraint_violated", [field, _, wanted, _]) if field.contains(".min.") => {
                format!("{field} must be {wanted}: say where the buffer starts with --min")
            }
            ("constraint_violated", [field, _, wanted, _]) => {
                format!("{field} must be {wanted}, and irlang's buffers are dense and planar")
            }
            ("explicit_bounds_too_small", [variable, func, min, max, ..]) if min != "0" => {
                format!(
                    "the schedule bounds {variable} of {func} to [{min}, {max}]: keep within that, with --min and --size"
                )
            }
            ("explicit_bounds_too_small", [variable, func, min, max, ..]) => {
                format!("the schedule bounds {variable} of {func} to [{min}, {max}]: ask for a smaller output")
            }
            (_, [param, _, limit]) if name.starts_with("param_too_small") => {
                format!("{param} must be at least {limit}")
            }
            (_, [param, _, limit]) if name.starts_with("param_too_large") => format!("{param} must be at most {limit}"),
            ("requirement_failed", [.., message]) => format!("requirement failed: {}", message.trim()),
            ("specialize_fail", [message]) => format!("no specialisation applies: {message}"),
            (_, []) => name.replace('_', " "),
            _ => format!("{}: {}", name.replace('_', " "), words.join(", ")),
        }
    }

    /// The `--min` that puts the coordinate `needed` in a buffer, if that is known to lie before the buffer's start.
    fn flag_to_reach(&mut self, described: &str, dimension: &str, needed: ExprId) -> Option<String> {
        let (name, dimension) = (described.split_once(" buffer ")?.1, dimension.parse::<usize>().ok()?);
        let buffer = self.buffers.parameter(name)?;
        let needed = self.number(needed).ok().and_then(|needed| self.ir.as_integer(needed))?;
        let mut mins = Vec::new();
        for each in 0..self.buffers[buffer].rank {
            let min = self.min(buffer, each, Span::NONE);
            mins.push(self.ir.as_integer(min)?);
        }
        *mins.get_mut(dimension).filter(|min| needed < **min)? = needed;
        Some(format!("--min {name}={}", words::joined(mins, ",")))
    }
}

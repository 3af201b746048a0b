//! Turns the error that an assertion would report into a message, or finds that the assertion is boilerplate.

use super::{Lowering, Value};
use crate::syntax::token::Literal;
use crate::syntax::tree::{ExprId, ExprKind};

/// These cannot happen to a typed, shaped buffer that irlang made.
const BOILERPLATE: [&str; 11] = [
    "bad_dimensions",
    "bad_type",
    "buffer_allocation_too_large",
    "buffer_argument_is_null",
    "buffer_extents_negative",
    "buffer_extents_too_large",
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
                _ => return ("a check of the pipeline failed", &[]),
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

    pub(super) fn message(&mut self, error: ExprId) -> String {
        let (name, args) = self.error_call(error);
        let words: Vec<String> = args.iter().map(|&arg| self.wording(arg)).collect();
        match (name, &words[..]) {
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
            ("constraint_violated", [field, _, wanted, _]) => {
                format!("{field} must be {wanted}, and irlang's buffers are dense, planar and start at 0")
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
}

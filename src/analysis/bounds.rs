//! What literal indices say about an access.

use crate::ir::{Arena, ExprId};

/// Whether two index lists for one buffer are sure to name different elements.
pub fn are_apart(ir: &Arena, a: &[ExprId], b: &[ExprId]) -> bool {
    let differ = |(&a, &b): (&ExprId, &ExprId)| ir.as_const(a).zip(ir.as_const(b)).is_some_and(|(a, b)| a != b);
    a.len() == b.len() && a.iter().zip(b).any(differ)
}

//! What literal indices say about an access.

use crate::ir::{Arena, ExprId};

/// Whether two index lists for one buffer are sure to name different elements.
pub fn are_apart(ir: &Arena, a: &[ExprId], b: &[ExprId]) -> bool {
    let differ = |(&a, &b): (&ExprId, &ExprId)| ir.as_const(a).zip(ir.as_const(b)).is_some_and(|(a, b)| a != b);
    a.len() == b.len() && a.iter().zip(b).any(differ)
}

/// The number of elements, if the extents are all literals and none is negative.
pub fn constant_size(ir: &Arena, extents: &[ExprId]) -> Option<i128> {
    let extent = |&extent: &ExprId| ir.as_integer(extent).filter(|&extent| extent >= 0);
    extents.iter().try_fold(1i128, |size, each| Some(size.saturating_mul(extent(each)?)))
}

/// Whether the indices are sure to lie within the extents.
pub fn are_within(ir: &Arena, indices: &[ExprId], extents: &[ExprId]) -> bool {
    let below = |index: ExprId, end: Option<i128>| {
        ir.as_integer(index).zip(end).is_some_and(|(at, end)| (0..end).contains(&at))
    };
    match *indices {
        [flat] => below(flat, constant_size(ir, extents)),
        _ => indices.iter().zip(extents).all(|(&index, &extent)| below(index, ir.as_integer(extent))),
    }
}

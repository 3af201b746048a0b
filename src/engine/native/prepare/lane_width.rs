//! Other ways to write a vector operation, which show [`super::split`] how wide its lanes really have to be.

use crate::ir::BinaryOp::*;
use crate::ir::builtin::Meaning;
use crate::ir::*;

/// A fixed-point product as the steps that it stands for, whose wider lanes can then be split too.
pub fn in_wider_lanes(ir: &mut Arena, expr: ExprId) -> Option<ExprId> {
    let (Op::Builtin(builtin), &[a, b, amount]) = ir.view(expr) else { return None };
    let Meaning::MulShiftRight { rounds } = builtin.row().meaning else { return None };
    let Expr { ty, span, .. } = ir[expr];
    let amount = ir
        .as_integer(amount)
        .filter(|amount| ty.is_vector() && (0..2 * i128::from(ty.scalar.bits())).contains(amount))?;
    let product = intrinsic::call(ir, "widening_mul", &[a, b], None, span)?.ok()?;
    let amount = ir.integer(ir[product].ty, amount, span);
    let shift = if rounds { "rounding_shift_right" } else { "shift_right" };
    let shifted = intrinsic::call(ir, shift, &[product, amount], None, span)?.ok()?;
    intrinsic::call(ir, "saturating_cast", &[shifted], Some(ty), span)?.ok()
}

/// A conversion of a widening operation, without the widening. Lanes of half the width need half the registers.
pub fn in_narrower_lanes(ir: &mut Arena, expr: ExprId) -> Option<ExprId> {
    let Expr { ty, span, .. } = ir[expr];
    let (outer, &[wide]) = ir.view(expr) else { return None };
    let (Op::Builtin(inner), &[a, b]) = ir.view(wide) else { return None };
    let narrow = ir[a].ty;
    if !ty.is_vector() || !ty.is_integer() || !narrow.is_integer() || ir[wide].ty.scalar.bits() <= narrow.scalar.bits()
    {
        return None;
    }
    let value = match (outer, inner.row().meaning) {
        // The low bits of these results depend only on the low bits of the operands.
        (Op::Convert, Meaning::Wrapping(op @ (Add | Sub | Mul)))
            if ir[b].ty == narrow && ty.scalar.bits() <= narrow.scalar.bits() =>
        {
            ir.binary(op, a, b, span)
        }
        // What is shifted to the right still fits its own type.
        (_, Meaning::Wrapping(Shr)) if converts(outer) && ir.as_integer(b).is_some_and(|amount| amount >= 0) => {
            intrinsic::call(ir, "shift_right", &[a, b], None, span)?.ok()?
        }
        _ => return None,
    };
    Some(if ty == narrow { value } else { ir.rebuild(expr, outer, &[value]) })
}

fn converts(op: Op) -> bool {
    match op {
        Op::Builtin(builtin) => matches!(builtin.row().meaning, Meaning::SaturatingCast),
        _ => op == Op::Convert,
    }
}

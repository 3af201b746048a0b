//! Joins two stores of neighbouring vectors into one of twice the width.
//!
//! An unrolled schedule for narrower registers would otherwise leave half of each idle, since C compilers do not widen
//! what is a vector already. The joined store faults if either half does.

use crate::engine::native::emit::survey::{Facts, Survey};
use crate::ir::equal::Matcher;
use crate::ir::walk::{Rewriter, deeper};
use crate::ir::*;

pub fn join(program: &mut Program, register_bytes: usize) {
    let survey = Survey::without_bounds(program);
    for (function, facts) in program.functions.iter_mut().zip(&survey.functions) {
        Join { facts, register_bytes }.function(function);
    }
}

struct Join<'a> {
    facts: &'a Facts,
    register_bytes: usize,
}

impl Rewriter for Join<'_> {
    fn stmt(&mut self, ir: &mut Arena, mut stmt: Stmt, out: &mut Block) {
        stmt.blocks_mut().into_iter().for_each(|block| self.block(ir, block));
        while let (Some(Stmt { kind: StmtKind::Store(low), .. }), StmtKind::Store(high)) = (out.last(), &stmt.kind)
            && let Some(both) = self.stores(ir, low, high)
        {
            out.pop();
            stmt.kind = StmtKind::Store(both);
        }
        out.push(stmt);
    }
}

impl Join<'_> {
    fn stores(&self, ir: &mut Arena, low: &Store, high: &Store) -> Option<Store> {
        let (&[first], &[second], None, None) = (&low.indices[..], &high.indices[..], low.predicate, high.predicate)
        else {
            return None;
        };
        // The second value is now computed before the first is stored, so it must not read that.
        let may_see_the_first = |expr: ExprId| match ir.view(expr) {
            (Op::Load { buffer, .. }, indices) => {
                buffer == low.buffer && !Matcher::new(ir, ir).exprs(indices, &[second])
            }
            _ => false,
        };
        let is_independent = low.buffer == high.buffer
            && self.facts.is_unaliased[low.buffer]
            && ir.find(high.value, may_see_the_first).is_none();
        let index = is_independent.then(|| ramps(ir, first, second))??;
        Some(Store {
            indices: Exprs::from_slice(&[index]),
            value: values(ir, low.value, high.value, self.register_bytes)?,
            ..low.clone()
        })
    }
}

/// One vector with the lanes of `low` and then those of `high`, if they are computed alike.
fn values(ir: &mut Arena, low: ExprId, high: ExprId, register_bytes: usize) -> Option<ExprId> {
    let Expr { op, ty, span, traits, .. } = ir[low];
    let fits = ty.is_number() && ty.is_vector() && 2 * usize::from(ty.lanes) * ty.scalar.bytes() <= register_bytes;
    if !fits || (op, ty) != (ir[high].op, ir[high].ty) || traits.intersects(Traits::CALLS | Traits::REFERENCES) {
        return None;
    }
    let pairs = Vec::from_iter(ir.args(low).iter().copied().zip(ir.args(high).iter().copied()));
    let args: Exprs = match (op, &pairs[..]) {
        (Op::Broadcast, &[(a, b)]) if Matcher::new(ir, ir).expr(a, b) => Exprs::from_slice(&[a]),
        (Op::Load { predicated: false, .. }, &[(a, b)]) if ir.args(high).len() == 1 => {
            Exprs::from_slice(&[ramps(ir, a, b)?])
        }
        (Op::Const(_) | Op::Unary(_) | Op::Binary(_) | Op::Convert, _) => {
            deeper(|| pairs.iter().map(|&(a, b)| values(ir, a, b, register_bytes)).collect::<Option<_>>())?
        }
        _ => return None,
    };
    Some(ir.add(op, &args, ty.with_lanes(2 * ty.lanes), span))
}

/// One dense ramp, if `high` goes on from where `low` ends.
fn ramps(ir: &mut Arena, low: ExprId, high: ExprId) -> Option<ExprId> {
    let Expr { ty, span, .. } = ir[low];
    let ((base, start), (other_base, next)) = (dense_start(ir, low)?, dense_start(ir, high)?);
    let follows = ty == ir[high].ty
        && next - start == ty.lanes.into()
        && Matcher::new(ir, ir).exprs(base.as_slice(), other_base.as_slice());
    let args = Exprs::from_slice(ir.args(low));
    follows.then(|| ir.add(Op::Ramp, &args, ty.with_lanes(2 * ty.lanes), span))
}

/// Where a ramp of stride 1 starts, as an expression without effects, if it has one, plus a literal.
fn dense_start(ir: &Arena, ramp: ExprId) -> Option<(Option<ExprId>, i128)> {
    let (Op::Ramp, &[start, stride]) = ir.view(ramp) else { return None };
    let is_plain = ir[ramp].effects.is_empty() && ir.as_integer(stride) == Some(1);
    is_plain.then(|| match ir.view(start) {
        _ if let Some(offset) = ir.as_integer(start) => (None, offset),
        (Op::Binary(BinaryOp::Add), &[base, offset]) if let Some(offset) = ir.as_integer(offset) => {
            (Some(base), offset)
        }
        _ => (Some(start), 0),
    })
}

#[cfg(test)]
mod tests {
    use crate::diagnostic::Sources;

    fn stores_after_joining(body: &str) -> usize {
        let text = format!("func main(a: out uint8[64], b: uint8[64], i: int32) {{\n{body}\n}}");
        let mut program = crate::load::from_text("p.hir", text, &mut Sources::default()).unwrap();
        super::join(&mut program, 16);
        program.functions[0].body.structured().unwrap().iter().filter(|stmt| !stmt.is_note()).count()
    }

    #[test]
    fn a_run_of_neighbours_becomes_one_store() {
        let store = |at| format!("a[ramp(i + {at}, 1, 4)] = a[ramp(i + {at}, 1, 4)] + b[ramp({at}, 1, 4)]*x4(b[i])\n");
        assert_eq!(stores_after_joining(&[0, 4, 8, 12].map(store).concat()), 1);
        assert_eq!(stores_after_joining(&[0, 5, 10, 15].map(store).concat()), 4);
    }
}

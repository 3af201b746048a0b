//! Makes up the extents and the scalar arguments on which a pipeline is probed.
//!
//! No two are alike unless an assertion asks for that. Otherwise a loop over one buffer could reach the end of another by
//! chance, and be taken for evidence.

use rustc_hash::FxHashMap;

use super::{Probe, extent_variables};
use crate::ir::walk::{self, deeper};
use crate::ir::*;

/// Keeps the size of a buffer of five dimensions within an `i128`.
const LARGEST_UNIT: i128 = 1 << 19;

pub fn made_up(pipeline: &Function) -> FxHashMap<VarId, Vec<i128>> {
    let (unit, mut values) = (common_multiple_of_splits(pipeline), FxHashMap::default());
    for param in &pipeline.params {
        if pipeline.ir[param.var].ty == Type::INT32 {
            values.insert(param.var, vec![1009 + 100 * values.len() as i128]);
        }
        for extent in extent_variables(param) {
            values.insert(extent, vec![unit * (17 + 2 * values.len() as i128)]);
        }
    }
    values
}

/// The last iteration of a split loop ends at the end of its buffer only if the split's factor divides the extent.
fn common_multiple_of_splits(pipeline: &Function) -> i128 {
    let (ir, mut unit) = (&pipeline.ir, 1024);
    walk::for_each_stmt(pipeline.body.opening(), &mut |stmt| {
        for operand in stmt.operands() {
            ir.search(operand, |expr| {
                if let (Op::Binary(BinaryOp::Div), &[_, divisor]) = ir.view(expr)
                    && ir[expr].ty == Type::INT32
                    && let Some(factor @ 1..=1024) = ir.as_integer(divisor)
                {
                    let mut multiples = (1..=LARGEST_UNIT / unit).map(|times| times * unit);
                    unit = multiples.find(|multiple| multiple % factor == 0).unwrap_or(unit);
                }
                true
            });
        }
    });
    unit
}

impl Probe<'_> {
    /// Gives an extent the value that an assertion asks of it, or the most that it allows, or for an input the least.
    pub(super) fn satisfy(&mut self, condition: ExprId) {
        let ir = &self.pipeline.ir;
        deeper(|| match ir.view(condition) {
            (Op::Binary(BinaryOp::And), &[a, b]) => {
                self.satisfy(a);
                self.satisfy(b);
            }
            (Op::Let(var), &[value, body]) => {
                let value = self.value(value);
                self.set(var, value.map(|value| vec![value]));
                self.satisfy(body);
            }
            (Op::Binary(BinaryOp::Eq), &[extent, wanted]) => _ = self.fix(extent, wanted),
            (Op::Binary(BinaryOp::Le), &[extent, most]) if ir.as_const(most).is_some() => _ = self.fix(extent, most),
            (Op::Binary(BinaryOp::Le), &[least, extent]) => _ = self.fit_input(extent, least, 0),
            (Op::Binary(BinaryOp::Lt), &[last, extent]) => _ = self.fit_input(extent, last, 1),
            _ => {}
        })
    }

    fn fix(&mut self, extent: ExprId, wanted: ExprId) -> Option<()> {
        let (extent, _) = self.as_extent(extent)?;
        let wanted = self.value(wanted).filter(|&wanted| wanted > 0)?;
        self.values.insert(extent, vec![wanted]);
        Some(())
    }

    /// Makes an input just large enough for `bound + margin`, and for every such assertion before.
    fn fit_input(&mut self, extent: ExprId, bound: ExprId, margin: i128) -> Option<()> {
        let (extent, _) = self.as_extent(extent).filter(|&(_, is_output)| !is_output)?;
        let least = self.value(bound)?.checked_add(margin).filter(|&least| least > 0)?;
        if self.fitted.insert(extent) || least > self.values[&extent][0] {
            self.values.insert(extent, vec![least]);
        }
        Some(())
    }

    /// The variable, if it is an extent of a parameter, and whether that is an output.
    fn as_extent(&self, expr: ExprId) -> Option<(VarId, bool)> {
        let var = self.pipeline.ir.as_var(expr)?;
        let owner = self.pipeline.params.iter().find(|param| extent_variables(param).any(|it| it == var))?;
        Some((var, owner.is_out))
    }
}

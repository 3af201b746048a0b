//! Follows one iteration of each of a pipeline's loops, on made-up [`sizes`], to see which elements it touches.
//!
//! Only the integers that depend on no data are worked out. [`super::loop_form`] draws the conclusions.

mod sizes;

use rustc_hash::{FxHashMap, FxHashSet};

use super::hints::LoopBounds;
use crate::ir::builtin::Meaning;
use crate::ir::walk::deeper;
use crate::ir::*;

/// A load or store, in the last lane of one iteration.
#[derive(Clone)]
pub struct Access {
    /// Its first index, which tells it from the others.
    pub site: ExprId,
    pub buffer: VarId,
    extents: Vec<i128>,
    /// The flat index.
    pub index: i128,
    pub is_store: bool,
    pub in_update: bool,
}

impl Access {
    pub fn size(&self) -> i128 {
        self.extents.iter().fold(1, |size, &extent| size.saturating_mul(extent))
    }

    pub fn dimensions_at_end(&self) -> impl Iterator<Item = usize> {
        let mut rest = self.index;
        (0..self.extents.len()).filter(move |&dimension| {
            let (extent, here) = (self.extents[dimension], rest);
            rest = rest.div_euclid(extent);
            here.rem_euclid(extent) == extent - 1
        })
    }
}

pub struct Probe<'a> {
    pipeline: &'a Function,
    printed: &'a FxHashSet<VarId>,
    /// How the last iteration is found. With `None`, the printed loops are at their first.
    at: Option<LoopBounds>,
    /// The value of a scalar, or the extents of a buffer that the pipeline allocates.
    values: FxHashMap<VarId, Vec<i128>>,
    /// The extents of inputs that an assertion has set to the least that it allows.
    fitted: FxHashSet<VarId>,
    accesses: Vec<Access>,
    in_update: bool,
}

impl<'a> Probe<'a> {
    pub fn new(pipeline: &'a Function, printed: &'a FxHashSet<VarId>) -> Probe<'a> {
        let (values, fitted) = (sizes::made_up(pipeline), FxHashSet::default());
        Probe { pipeline, printed, at: None, values, fitted, accesses: vec![], in_update: false }
    }

    pub fn walk(&mut self, at: Option<LoopBounds>) -> Vec<Access> {
        self.at = at;
        self.block(self.pipeline.body.opening());
        std::mem::take(&mut self.accesses)
    }

    fn set(&mut self, var: VarId, values: Option<Vec<i128>>) {
        self.values.remove(&var);
        self.values.extend(values.map(|values| (var, values)));
    }

    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            stmt.operands().into_iter().for_each(|operand| self.loads(operand));
            deeper(|| self.stmt(stmt));
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Let { var, value } => {
                let value = self.value(*value);
                self.set(*var, value.map(|value| vec![value]));
            }
            StmtKind::Allocate(allocate) => {
                let extents = allocate.extents.iter().map(|&extent| self.value(extent)).collect();
                self.set(allocate.buffer, extents);
            }
            StmtKind::Assert { condition, .. } if self.at.is_none() => self.satisfy(*condition),
            StmtKind::Store(store) if store.predicate.is_none_or(|predicate| self.may_hold(predicate)) => {
                self.access(store.buffer, &store.indices, true);
            }
            StmtKind::For(each) => self.iteration(each),
            StmtKind::If { arms, otherwise } => {
                for arm in arms {
                    if self.may_hold(arm.condition) {
                        self.block(&arm.body);
                    }
                    if self.at.is_some() && self.value(arm.condition) == Some(1) {
                        return;
                    }
                }
                self.block(otherwise);
            }
            StmtKind::Block { body, .. } => self.block(body),
            _ => {}
        }
    }

    fn may_hold(&mut self, condition: ExprId) -> bool {
        self.at.is_none() || self.value(condition) != Some(0)
    }

    fn iteration(&mut self, each: &Loop) {
        let bounds = self.value(each.min).zip(self.value(each.extent));
        let value = bounds.map(|(min, bound)| match self.at {
            None if self.printed.contains(&each.var) => min,
            Some(LoopBounds::Max) if self.printed.contains(&each.var) => bound,
            _ => min.saturating_add(bound).saturating_sub(1),
        });
        if bounds.zip(value).is_some_and(|((min, _), value)| value < min) {
            return;
        }
        self.set(each.var, value.map(|value| vec![value]));
        // Halide's name for a loop has the number of its stage, as in `f.s1.x`.
        let is_update =
            |part: &str| part.strip_prefix('s').and_then(|it| it.parse::<u32>().ok()).is_some_and(|it| it > 0);
        let outer = self.in_update;
        self.in_update = self.pipeline.ir[each.var].name.split('.').skip(1).any(is_update);
        self.block(&each.body);
        self.in_update = outer;
    }

    fn loads(&mut self, root: ExprId) {
        let ir = &self.pipeline.ir;
        ir.search(root, |expr| {
            match ir.view(expr) {
                (Op::Let(var), &[value, _]) => {
                    let value = self.value(value);
                    self.set(var, value.map(|value| vec![value]));
                }
                (Op::Load { buffer, predicated: false }, indices) => _ = self.access(buffer, indices, false),
                _ => {}
            }
            ir[expr].effects.contains(Effects::READS)
        });
    }

    fn access(&mut self, buffer: VarId, indices: &[ExprId], is_store: bool) -> Option<()> {
        let extents: Vec<i128> = match self.pipeline.params.iter().find(|param| param.var == buffer) {
            Some(param) => extent_variables(param).map(|extent| self.values[&extent][0]).collect(),
            None => self.values.get(&buffer)?.clone(),
        };
        let (mut index, mut stride) = (0_i128, 1_i128);
        for (dimension, &coordinate) in indices.iter().enumerate() {
            index = index.checked_add(self.value(coordinate)?.checked_mul(stride)?)?;
            stride = stride.checked_mul(extents.get(dimension).copied().unwrap_or(1))?;
        }
        if extents.iter().all(|&extent| extent > 0) && index < i128::MAX {
            self.accesses.push(Access {
                site: indices[0],
                buffer,
                extents,
                index,
                is_store,
                in_update: self.in_update,
            });
        }
        Some(())
    }

    /// The last lane of an integer or a bool. A made-up buffer may be too large for an int32, so nothing wraps here.
    fn value(&mut self, expr: ExprId) -> Option<i128> {
        let ir = &self.pipeline.ir;
        deeper(|| match ir.view(expr) {
            _ if ir[expr].ty.is_float() => None,
            (Op::Const(_), _) => ir.as_integer(expr),
            (Op::Var(var), _) => self.values.get(&var)?.first().copied(),
            (Op::Convert | Op::Broadcast | Op::Shuffle(Shuffle::Concat | Shuffle::Interleave), &[.., last]) => {
                self.value(last)
            }
            (Op::Builtin(builtin), &[first, ..]) if matches!(builtin.row().meaning, Meaning::First) => {
                self.value(first)
            }
            (Op::Unary(UnaryOp::Not), &[operand]) => Some((self.value(operand)? == 0).into()),
            (Op::Select, &[condition, a, b]) => {
                self.value(condition).and_then(|it| self.value(if it != 0 { a } else { b }))
            }
            (Op::Ramp, &[base, stride]) => {
                self.value(stride)?.checked_mul(i128::from(ir[expr].ty.lanes) - 1)?.checked_add(self.value(base)?)
            }
            (Op::Let(var), &[value, body]) => {
                let value = self.value(value);
                self.set(var, value.map(|value| vec![value]));
                self.value(body)
            }
            (Op::Binary(op), &[a, b]) => unbounded(op, self.value(a)?, self.value(b)?),
            _ => None,
        })
    }
}

fn extent_variables(param: &Param) -> impl Iterator<Item = VarId> {
    param.shape.iter().flatten().filter_map(|extent| if let Extent::Binds(var) = extent { Some(*var) } else { None })
}

fn unbounded(op: BinaryOp, a: i128, b: i128) -> Option<i128> {
    use BinaryOp::*;
    match op {
        Add => a.checked_add(b),
        Sub => a.checked_sub(b),
        Mul => a.checked_mul(b),
        Div => a.checked_div_euclid(b),
        Mod => a.checked_rem_euclid(b),
        Min | And => Some(a.min(b)),
        Max | Or => Some(a.max(b)),
        Eq | Ne => Some(((a == b) == (op == Eq)).into()),
        Lt | Ge => Some(((a < b) == (op == Lt)).into()),
        Gt | Le => Some(((a > b) == (op == Gt)).into()),
        _ => None,
    }
}

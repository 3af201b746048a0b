//! The values of bounds, tests and subscripts at one iteration.
//!
//! A name is worked out only when it is needed, so that a drawing states no more stand-ins than it rests on. What is
//! loaded, returned by a call or assigned within the nest is data, and has no value here.

use std::ops::Range;

use super::planes::Plane;
use crate::analysis::Facts;
use crate::ir::walk::deeper;
use crate::ir::{ExprId, Id, Op, PerVar, StmtId, StmtKind, Traits, VarId, eval};

/// How to choose a value for an integer that comes from outside the nest.
#[derive(Clone, Copy)]
pub struct StandIns {
    /// The usual value. A parameter whose default is smaller has that.
    pub size: i64,
    /// Whether the loops around the nest are at their last iteration, and not their first.
    pub is_last_iteration: bool,
    /// Whether a name in a loop's first value is 1, so that `for (i, low, high - low)` is not empty.
    pub has_low_starts: bool,
}

/// A word for each lane, or `None` for data.
type Value = Option<Vec<u64>>;

pub struct Values<'a> {
    facts: &'a Facts<'a>,
    plane: &'a Plane,
    stand_ins: StandIns,
    /// The statements of the plane's outermost loop.
    nest: Range<StmtId>,
    /// The `var`s that the nest assigns, and the buffers that it stores to.
    pub is_written: PerVar<bool>,
    is_ever_assigned: PerVar<bool>,
    /// What has been worked out, and at which `moment`.
    known: PerVar<Option<(usize, Value)>>,
    /// Counts the changes to the nest's loop variables.
    moment: usize,
    loop_values: PerVar<Option<i64>>,
    /// The stand-ins that have been used.
    pub assumed: Vec<(VarId, i64)>,
    /// How many statements and expressions have been looked at.
    pub work: usize,
}

impl<'a> Values<'a> {
    pub fn new(facts: &'a Facts<'a>, plane: &'a Plane, stand_ins: StandIns) -> Values<'a> {
        let nest = facts.outline().extent(plane.loops[0]);
        let (mut is_written, mut is_ever_assigned) = (PerVar::default(), PerVar::default());
        for stmt in &facts.statements {
            if let (StmtKind::Assign { .. } | StmtKind::Store(_), Some(var)) = (&stmt.kind, stmt.target()) {
                is_written[var] |= nest.contains(&stmt.id);
                is_ever_assigned[var] |= matches!(stmt.kind, StmtKind::Assign { .. });
            }
        }
        let (known, loop_values, assumed) = Default::default();
        Values {
            facts,
            plane,
            stand_ins,
            nest,
            is_written,
            is_ever_assigned,
            known,
            moment: 0,
            loop_values,
            assumed,
            work: 0,
        }
    }

    pub fn set_loop(&mut self, var: VarId, value: Option<i64>) {
        self.loop_values[var] = value;
        self.moment += 1;
    }

    pub fn is_inside(&self, var: VarId) -> bool {
        self.facts.outline().declaration(var).is_some_and(|stmt| self.nest.contains(&stmt))
    }

    /// Whether a name is the same buffer whenever it is used, which a reference need not be.
    pub fn is_fixed(&self, var: VarId) -> bool {
        !self.is_inside(var) && !self.is_ever_assigned[var]
    }

    /// The value of a scalar int32 or `bool`.
    pub fn integer(&mut self, expr: ExprId) -> Option<i64> {
        self.lanes(expr).map(|lanes| i64::from(lanes[0] as i32))
    }

    pub fn integer_named(&mut self, var: VarId) -> Option<i64> {
        self.named(var).map(|lanes| i64::from(lanes[0] as i32))
    }

    pub fn lanes(&mut self, expr: ExprId) -> Value {
        self.work += 1;
        let ir = self.facts.ir;
        deeper(|| match ir.view(expr) {
            (Op::Var(var), _) => self.named(var),
            (Op::Let(_), &[_, body]) => self.lanes(body),
            (Op::Load { .. } | Op::Call(_) | Op::New, _) => None,
            (_, args) => {
                let values: Vec<Vec<u64>> = args.iter().map(|&arg| self.lanes(arg)).collect::<Option<_>>()?;
                eval::apply(ir, expr, &values.iter().map(Vec::as_slice).collect::<Vec<_>>())
            }
        })
    }

    fn named(&mut self, var: VarId) -> Value {
        let is_inside = self.is_inside(var);
        if let Some((_, value)) = self.known[var].as_ref().filter(|known| !is_inside || known.0 == self.moment) {
            return value.clone();
        }
        let value = match self.definition(var) {
            Some(value) if is_inside => self.lanes(value),
            None if is_inside => self.loop_values[var].map(|value| self.word(var, value)),
            // A `var` may have changed between a definition outside the nest and the nest.
            Some(value) if !self.facts.ir[value].traits.contains(Traits::MUTABLES) => {
                self.lanes(value).or_else(|| self.stand_in(var))
            }
            _ => self.stand_in(var),
        };
        self.known[var] = Some((self.moment, value.clone()));
        value
    }

    /// The value of a `let`, or of a `var` that is never assigned.
    fn definition(&self, var: VarId) -> Option<ExprId> {
        let outline = self.facts.outline();
        let initial = || self.facts[outline.declaration(var)?].as_definition().filter(|_| !self.is_ever_assigned[var]);
        outline.value(var).or_else(|| Some(initial()?.1))
    }

    fn word(&self, var: VarId, value: i64) -> Vec<u64> {
        vec![self.facts.ir[var].ty.scalar.wrap(value as u64)]
    }

    fn stand_in(&mut self, var: VarId) -> Value {
        let ty = self.facts.ir[var].ty;
        if !ty.is_integer() || ty.is_vector() || ty.is_ref() || self.is_written[var] {
            return None;
        }
        let value = self.iteration(var).or_else(|| self.small_default(var)).unwrap_or_else(|| {
            if self.stand_ins.has_low_starts && self.is_in_a_start(var) { 1 } else { self.stand_ins.size }
        });
        let position = self.assumed.partition_point(|other| other.0.index() < var.index());
        self.assumed.insert(position, (var, value));
        Some(self.word(var, value))
    }

    /// The value of the variable of a loop around the nest.
    fn iteration(&mut self, var: VarId) -> Option<i64> {
        let facts = self.facts;
        let StmtKind::For(header) = &facts[facts.outline().declaration(var)?].kind else { return None };
        let before = if self.stand_ins.is_last_iteration { self.integer(header.extent)?.max(1) - 1 } else { 0 };
        Some(i64::from((self.integer(header.min)? + before) as i32))
    }

    fn small_default(&mut self, var: VarId) -> Option<i64> {
        let default = self.facts.function.params.iter().find(|param| param.var == var)?.default?;
        let value = self.facts.ir[var].ty.scalar.integer(self.lanes(default)?[0]);
        (value.abs() <= self.stand_ins.size.into()).then_some(value as i64)
    }

    fn is_in_a_start(&self, var: VarId) -> bool {
        let ir = self.facts.ir;
        let reads_it = |start: ExprId| ir.find(start, |expr| ir.as_var(expr) == Some(var)).is_some();
        self.plane.loops.iter().any(|&id| matches!(&self.facts[id].kind, StmtKind::For(header) if reads_it(header.min)))
    }
}

//! The test before an innermost loop, which lets its quick version do without checks.
//!
//! Most indices go up by the same step in each iteration, so the first and the last settle all. The quick version also
//! counts them in 64 bits. Nothing can wrap there, so the C compiler is free to vectorise it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Emitter;
use super::access::offset_index;
use super::affine::Affine;
use super::expr::int32;
use super::survey::{Home, Subscript, subscripts};
use crate::analysis::loops::may_leave;
use crate::ir::BinaryOp::*;
use crate::ir::*;

/// The quick version never looks for Ctrl-C, so a longer loop does not use it.
const MOST_ITERATIONS: i32 = 1 << 26;
/// An index that is only known to be below this, such as a byte, probably has a table that long.
const LARGEST_TABLE: i128 = 1 << 16;
/// A step of more elements than this leaves the cache line far behind.
const LONG_STEP: u32 = 128;
/// How far into an index, and the `let`s that it names, the search for its step goes.
const MOST_NODES: u32 = 200;

/// What the quick version of a loop may rely on.
#[derive(Default)]
pub struct Plan {
    /// The C for the first lane of each index that moves evenly, and the stride of its lanes.
    pub indices: FxHashMap<Subscript, (String, i32)>,
    /// The other indices that are in bounds.
    pub bounded: FxHashSet<Subscript>,
    /// The references that were looked up before the loop.
    pub views: FxHashMap<VarId, String>,
    pub tests: Vec<String>,
    /// Whether the loop is sure to fault if a test fails. It then needs no version with checks.
    pub is_decisive: bool,
    /// Whether an index takes long steps, as it does down a column.
    pub crosses_rows: bool,
}

impl Emitter<'_> {
    /// Writes what the tests need. `range` has the C names of the iteration's number and of the loop's extent.
    pub(super) fn plan(&mut self, stmt: &Stmt, header: &Loop, min: &str, range: (&str, &str)) -> Option<Plan> {
        let mut planner = Planner {
            varying: varying_names(stmt),
            buffers_may_end: buffers_may_end(self.ir, &header.body),
            emitter: self,
            loop_var: (header.var, min),
            range,
            values: FxHashMap::default(),
            names: FxHashMap::default(),
            plan: Plan { is_decisive: true, ..Plan::default() },
            is_guarded: has_jump(&header.body),
            is_short: range.1.parse().is_ok_and(|extent: i32| extent <= MOST_ITERATIONS),
            keeps_checks: false,
            fuel: 0,
        };
        planner.block(&header.body);
        let Planner { mut plan, keeps_checks, is_short, .. } = planner;
        if !is_short {
            plan.tests.push(format!("{} <= {MOST_ITERATIONS}", range.1));
            plan.is_decisive = false;
        }
        // With all its checks left in, a second version would only keep the C compiler busy.
        (!keeps_checks || !plan.indices.is_empty() || !plan.bounded.is_empty()).then_some(plan)
    }

    /// `a op b` on int32, without what is plainly needless.
    pub(super) fn arithmetic(&mut self, op: BinaryOp, a: &str, b: &str) -> String {
        match (op, a, b) {
            (Add | Sub, other, "0") | (Add, "0", other) | (Mul, other, "1") | (Mul, "1", other) => other.into(),
            (Mul, "0", _) | (Mul, _, "0") => "0".into(),
            (Min, "INT32_MAX", other) | (Max, "INT32_MIN", other) | (Min, other @ "INT32_MIN", _) => other.into(),
            (Add, ..) if let (Ok(a), Ok(b)) = (a.parse::<i32>(), b.parse()) => int32(a.wrapping_add(b)),
            (Mul, ..) if let (Ok(a), Ok(b)) = (a.parse::<i32>(), b.parse()) => int32(a.wrapping_mul(b)),
            _ => self.helpers.binary(op, Scalar::I32, a, b),
        }
    }
}

fn buffers_may_end(ir: &Arena, block: &Block) -> bool {
    let mut may_end = false;
    walk::for_each_stmt(block, &mut |stmt| {
        let calls = stmt.operands().iter().any(|&operand| ir[operand].traits.contains(Traits::CALLS));
        may_end |= calls || matches!(stmt.kind, StmtKind::Free(_));
    });
    may_end
}

pub struct Planner<'a, 'p> {
    pub emitter: &'a mut Emitter<'p>,
    /// The names that the loop defines or assigns.
    pub varying: FxHashSet<VarId>,
    buffers_may_end: bool,
    /// The loop's variable, and its first value.
    pub loop_var: (VarId, &'a str),
    /// The C names of the iteration's number and of the loop's extent.
    range: (&'a str, &'a str),
    /// The values of the `let`s in the body.
    pub values: FxHashMap<VarId, ExprId>,
    /// The name that each piece of C has been given before the loop.
    pub names: FxHashMap<String, String>,
    plan: Plan,
    /// Whether some access needs its own check even in the quick version.
    keeps_checks: bool,
    /// Whether some iterations may skip the place that is being looked at.
    is_guarded: bool,
    /// Whether the loop is known to end soon: by its extent, or because it walks through a buffer.
    is_short: bool,
    /// How many more nodes of the current index may be looked at.
    pub fuel: u32,
}

impl Planner<'_, '_> {
    /// Plans the accesses in a block, and gives whether those after it may be planned too.
    ///
    /// An access behind a test of the position, as at an edge, would fail the loop's test. So it keeps its own check, and
    /// so does all that follows such a test if that may leave the iteration.
    fn block(&mut self, block: &Block) -> bool {
        let ir = self.emitter.ir;
        block.iter().all(|stmt| {
            if let StmtKind::If { arms, otherwise } = &stmt.kind {
                let outer = std::mem::replace(&mut self.is_guarded, true);
                let goes_on = arms.iter().all(|Arm { condition, body }| {
                    self.expr(*condition);
                    self.depends_on_data(*condition) && walk::deeper(|| self.block(body))
                }) && walk::deeper(|| self.block(otherwise))
                    || !has_exit(ir, stmt);
                self.is_guarded = outer;
                return goes_on;
            }
            stmt.operands().into_iter().for_each(|operand| self.expr(operand));
            match &stmt.kind {
                &StmtKind::Let { var, value } if ir[var].kind == VarKind::Let => _ = self.values.insert(var, value),
                StmtKind::Store(store) => self.access(store.buffer, &store.indices, store.predicate),
                StmtKind::Block { body, .. } => return walk::deeper(|| self.block(body)),
                StmtKind::Break | StmtKind::Return(_) => return false,
                _ => {}
            }
            true
        })
    }

    fn expr(&mut self, root: ExprId) {
        let (ir, outer) = (self.emitter.ir, self.is_guarded);
        ir.search(root, |expr| {
            match ir.view(expr) {
                (Op::Let(var), &[value, _]) => _ = self.values.insert(var, value),
                (Op::Load { buffer, .. }, _) => self.access(buffer, ir.load_parts(expr).0, ir.load_parts(expr).1),
                (_, &[condition, ..]) if ir.is_lazy(expr) => {
                    self.is_guarded = true;
                    return self.depends_on_data(condition);
                }
                _ => {}
            }
            true
        });
        self.is_guarded = outer;
    }

    fn depends_on_data(&self, condition: ExprId) -> bool {
        let (ir, mut pending, mut fuel) = (self.emitter.ir, vec![condition], MOST_NODES);
        while let Some(expr) = pending.pop().filter(|_| fuel > 0) {
            if ir[expr].effects.contains(Effects::READS) {
                return true;
            }
            pending.extend(ir.args(expr).iter().chain(ir.as_var(expr).and_then(|var| self.values.get(&var))));
            fuel -= 1;
        }
        false
    }

    fn access(&mut self, buffer: VarId, indices: &[ExprId], predicate: Option<ExprId>) {
        let (ir, facts) = (self.emitter.ir, self.emitter.facts());
        let is_looked_up = facts.homes[buffer] == Home::Reference;
        if self.varying.contains(&buffer)
            || self.values.contains_key(&buffer)
            || is_looked_up && self.buffers_may_end
            || predicate.is_some_and(|predicate| !self.depends_on_data(predicate))
        {
            return;
        }
        let view = self.plan.views.entry(buffer).or_insert_with(|| self.emitter.view(buffer).0).clone();
        for subscript @ (_, dimension, index) in subscripts(buffer, indices) {
            let limit = dimension.map_or(view.clone() + "_length", |dimension| self.emitter.extent(buffer, dimension));
            self.fuel = MOST_NODES;
            let is_proved = self.emitter.is_proved(subscript);
            let interval = facts.bounds.get(&subscript).map(|bounds| bounds.interval);
            let test = match (self.affine(index), interval) {
                (Some(Affine { base, offset, step, stride }), _) => {
                    let (base, step, (count, extent)) = (self.named(base), self.named(step), self.range);
                    let first = offset_index(&base, offset);
                    let moved = match step.as_str() {
                        "0" => String::new(),
                        "1" => format!(" + {count}"),
                        _ => format!(" + (i64){count} * {step}"),
                    };
                    self.plan.indices.insert(subscript, (format!("({first}{moved})"), stride));
                    let (literal_step, is_certain) =
                        (step.parse::<i32>().ok(), !self.is_guarded && predicate.is_none());
                    self.plan.crosses_rows |= literal_step.is_none_or(|step| step.unsigned_abs() > LONG_STEP);
                    self.is_short |= is_certain && literal_step.is_some_and(|step| step != 0);
                    if is_certain && is_proved {
                        continue;
                    }
                    self.plan.is_decisive &= is_certain;
                    let reach = i64::from(stride) * i64::from(ir[index].ty.lanes - 1);
                    format!("fits({first}, ({extent} - 1ll) * {step}, {reach}, {limit})")
                }
                (None, Some(interval))
                    if !is_proved
                        && !ir[index].ty.is_vector()
                        && interval.least >= 0
                        && interval.greatest < LARGEST_TABLE =>
                {
                    self.plan.bounded.insert(subscript);
                    self.plan.is_decisive = false;
                    format!("{} < {limit}", interval.greatest)
                }
                _ => {
                    self.keeps_checks |= !is_proved;
                    continue;
                }
            };
            if self.names.insert(test.clone(), String::new()).is_none() {
                self.plan.tests.push(test);
            }
        }
    }
}

fn has_jump(block: &Block) -> bool {
    let mut found = false;
    walk::for_each_stmt(block, &mut |stmt| {
        found |= matches!(stmt.kind, StmtKind::Break | StmtKind::Continue | StmtKind::Return(_));
    });
    found
}

fn has_exit(ir: &Arena, stmt: &Stmt) -> bool {
    let mut found = false;
    walk::for_each_stmt(std::slice::from_ref(stmt), &mut |inner| found |= may_leave(ir, inner));
    found
}

/// The names that a loop defines or assigns.
fn varying_names(stmt: &Stmt) -> FxHashSet<VarId> {
    let mut names = walk::declared_names(std::slice::from_ref(stmt));
    names.extend(walk::assigned_vars(std::slice::from_ref(stmt)));
    names
}

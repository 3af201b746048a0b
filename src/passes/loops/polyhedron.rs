//! The iterations of a nest with affine bounds, as the integer points that satisfy some inequalities.
//!
//! Seen in this way a nest has no order, and [`scan`](super::scan) can write loops that go through it in another.

use rustc_hash::FxHashMap;

use crate::analysis::dependence::{Effort, Row, System};
use crate::ir::BinaryOp::*;
use crate::ir::equal::Matcher;
use crate::ir::*;

/// Bounds with more parts are refused.
const MOST_UNKNOWNS: usize = 64;
/// The same for the `min`s and `max`es in one bound, since each doubles the cases that there are to go through.
const MOST_EXTREMES: usize = 12;
const DEEPEST_BOUND: usize = 32;
/// The [`Effort`] for one question about a system.
const EFFORT: usize = 100_000;

/// What the number of an unknown in a [`Row`] stands for.
#[derive(Clone, PartialEq)]
pub enum Unknown {
    Loop(VarId),
    /// An expression that has one value for the whole nest.
    Symbol(ExprId),
    /// A `min` or a `max`.
    Extreme(BinaryOp, Row, Row),
    /// It is rounded down, and the divisor is positive.
    Quotient(Row, i32),
}

/// A value that the nest's bounds compute. The inequalities are true of the program only if none of these wraps.
struct Computed {
    value: Row,
    /// How many of the constraints hold where it is computed.
    constraints: usize,
}

#[derive(Default)]
pub struct Polyhedron {
    pub unknowns: Vec<Unknown>,
    /// Each is at least 0, and speaks only of loops and symbols.
    pub constraints: Vec<Row>,
    computed: Vec<Computed>,
    /// The value of each `let` between the loops.
    lets: FxHashMap<VarId, ExprId>,
}

pub fn may_hold(system: &System) -> bool {
    system.may_hold(&mut Effort(EFFORT))
}

/// Takes a loop out of the system, and returns the inequalities that bounded it.
pub fn eliminate(system: &mut System, unknown: usize) -> Vec<Row> {
    system.eliminate(unknown, &mut Effort(EFFORT))
}

pub fn system_of<'a>(rows: impl IntoIterator<Item = &'a Row>) -> System {
    let mut system = System::new(MOST_UNKNOWNS);
    for row in rows {
        system.at_least_zero(row.clone());
    }
    system
}

impl Polyhedron {
    /// Reads the loops, outermost first. The error is a bound that is not affine.
    pub fn of<'a>(ir: &Arena, loops: impl Iterator<Item = &'a Loop>, between: &[Stmt]) -> Result<Polyhedron, ExprId> {
        let lets = between.iter().filter_map(|stmt| stmt.as_let(ir)).collect();
        let mut polyhedron = Polyhedron { lets, ..Polyhedron::default() };
        for header in loops {
            let first = polyhedron.read(ir, header.min, DEEPEST_BOUND).ok_or(header.min)?;
            let extent = polyhedron.read(ir, header.extent, DEEPEST_BOUND).ok_or(header.extent)?;
            polyhedron.add_loop(header.var, &first, &extent).ok_or(header.extent)?;
        }
        Ok(polyhedron)
    }

    /// A start for another nest, in which the same unknowns have the same numbers.
    pub fn with_no_loops(&self) -> Polyhedron {
        Polyhedron { unknowns: self.unknowns.clone(), ..Polyhedron::default() }
    }

    /// Adds `first <= var <= first + extent - 1`.
    pub fn add_loop(&mut self, var: VarId, first: &Row, extent: &Row) -> Option<()> {
        self.compute(extent);
        let (var, last) = (self.unknown(Unknown::Loop(var))?, first.combined(1, extent, 1)?.offset(-1));
        for inequality in [var.combined(1, first, -1)?, last.combined(1, &var, -1)?] {
            let rows = self.expanded(inequality, MOST_EXTREMES)?;
            self.constraints.extend(rows);
        }
        self.compute(&var);
        Some(())
    }

    pub fn extreme(&mut self, op: BinaryOp, a: Row, b: Row) -> Option<Row> {
        self.compute(&a);
        self.compute(&b);
        self.unknown(Unknown::Extreme(op, a, b))
    }

    pub fn quotient(&mut self, dividend: Row, divisor: i64) -> Option<Row> {
        if divisor == 1 {
            return Some(dividend);
        }
        self.compute(&dividend);
        self.unknown(Unknown::Quotient(dividend, divisor.try_into().ok()?))
    }

    fn compute(&mut self, value: &Row) {
        self.computed.push(Computed { value: value.clone(), constraints: self.constraints.len() });
    }

    pub fn unknown(&mut self, unknown: Unknown) -> Option<Row> {
        let number = self.unknowns.iter().position(|known| *known == unknown).unwrap_or(self.unknowns.len());
        if number == self.unknowns.len() {
            self.unknowns.push(unknown);
        }
        (number < MOST_UNKNOWNS).then(|| Row::unknown(number))
    }

    pub fn number_of(&self, var: VarId) -> Option<usize> {
        self.unknowns.iter().position(|known| *known == Unknown::Loop(var))
    }

    /// The expression as a sum of unknowns, if it is one.
    fn read(&mut self, ir: &Arena, expr: ExprId, depth: usize) -> Option<Row> {
        let depth = depth.checked_sub(1)?;
        if let Some(constant) = ir.as_integer(expr) {
            return Some(Row::default().offset(constant));
        }
        let literal = |expr: ExprId| ir.as_integer(expr).map(|value| value as i64);
        match ir.view(expr) {
            (Op::Var(var), _) if let Some(&value) = self.lets.get(&var) => self.read(ir, value, depth),
            (Op::Var(var), _) if let Some(number) = self.number_of(var) => Some(Row::unknown(number)),
            (Op::Unary(UnaryOp::Neg), &[a]) => Some(self.read(ir, a, depth)?.negated()),
            (Op::Binary(Add), &[a, b]) => self.read(ir, a, depth)?.combined(1, &self.read(ir, b, depth)?, 1),
            (Op::Binary(Sub), &[a, b]) => self.read(ir, a, depth)?.combined(1, &self.read(ir, b, depth)?, -1),
            (Op::Binary(Mul), &[a, b]) if let Some(factor) = literal(b) => self.read(ir, a, depth)?.times(factor),
            (Op::Binary(Mul), &[a, b]) if let Some(factor) = literal(a) => self.read(ir, b, depth)?.times(factor),
            _ if self.is_invariant(ir, expr) => self.symbol(ir, expr),
            (Op::Binary(op @ (Min | Max)), &[a, b]) => {
                let (a, b) = (self.read(ir, a, depth)?, self.read(ir, b, depth)?);
                self.extreme(op, a, b)
            }
            (Op::Binary(Div), &[a, b]) if let Some(divisor @ 1..) = literal(b) => {
                let dividend = self.read(ir, a, depth)?;
                self.quotient(dividend, divisor)
            }
            _ => None,
        }
    }

    fn is_invariant(&self, ir: &Arena, expr: ExprId) -> bool {
        let is_of_the_nest = |var: VarId| self.lets.contains_key(&var) || self.number_of(var).is_some();
        ir.find(expr, |part| ir[part].op.variable().is_some_and(is_of_the_nest)).is_none()
    }

    fn symbol(&mut self, ir: &Arena, expr: ExprId) -> Option<Row> {
        let twin = self.symbols().find(|&(_, known)| Matcher::new(ir, ir).expr(known, expr));
        self.unknown(Unknown::Symbol(twin.map_or(expr, |(_, known)| known)))
    }

    /// The number and the expression of each symbol.
    pub fn symbols(&self) -> impl Iterator<Item = (usize, ExprId)> {
        let numbered = self.unknowns.iter().enumerate();
        numbered.filter_map(|(number, it)| if let &Unknown::Symbol(expr) = it { Some((number, expr)) } else { None })
    }

    /// The last `min`, `max` or quotient of a row. The operands of one hold only earlier ones.
    fn last_compound(&self, row: &Row) -> Option<(usize, i64)> {
        row.terms.iter().copied().rfind(|term| !matches!(self.unknowns[term.0], Unknown::Loop(_) | Unknown::Symbol(_)))
    }

    /// `row >= 0` as inequalities over loops and symbols, which must all hold. `None` if it would take an "or".
    fn expanded(&self, row: Row, extremes: usize) -> Option<Vec<Row>> {
        let Some((number, factor)) = self.last_compound(&row) else { return Some(vec![row]) };
        match &self.unknowns[number] {
            Unknown::Extreme(op, a, b) => {
                let with = |operand: &Row| self.expanded(row.substituted(number, operand)?, extremes.checked_sub(1)?);
                let (a, b) = (with(a)?, with(b)?);
                // A value is at most `min(a, b)` just if it is at most both.
                if (*op == Min) == (factor > 0) {
                    return Some([a, b].concat()).filter(|both| both.len() <= MOST_UNKNOWNS);
                }
                // It is at most `max(a, b)` if it is at most either, which is no choice when one is impossible.
                let is_possible = |rows: &[Row]| may_hold(&system_of(self.constraints.iter().chain(rows)));
                if is_possible(&a) { (!is_possible(&b)).then_some(a) } else { Some(b) }
            }
            Unknown::Quotient(dividend, divisor) if factor.abs() == 1 => {
                self.expanded(multiplied_out(&row, number, dividend, *divisor)?, extremes)
            }
            _ => None,
        }
    }

    /// Whether the bounds are sure to compute in int32 what they say in ordinary integers, where the inequalities of
    /// the `context` hold. A sum that wraps on the way is right in the end if it fits, so only whole values count.
    pub fn never_wraps(&self, context: &[Row]) -> bool {
        self.computed.iter().all(|Computed { value, constraints }| {
            let known = system_of(context.iter().chain(&self.constraints[..*constraints]));
            let too_large = value.offset(-i128::from(i32::MAX) - 1);
            let too_small = value.negated().offset(i128::from(i32::MIN) - 1);
            [too_large, too_small].into_iter().all(|wraps| !self.may_be_non_negative(&known, &wraps, MOST_EXTREMES))
        })
    }

    /// Whether `row >= 0` may hold. A `min` or a `max` is taken to be either of its operands, one in each case.
    fn may_be_non_negative(&self, known: &System, row: &Row, extremes: usize) -> bool {
        let may_be =
            |case: Option<Row>, extremes| case.is_none_or(|case| self.may_be_non_negative(known, &case, extremes));
        match self.last_compound(row).map(|(number, _)| (number, &self.unknowns[number])) {
            Some((number, Unknown::Extreme(_, a, b))) => {
                extremes == 0
                    || [a, b].into_iter().any(|operand| may_be(row.substituted(number, operand), extremes - 1))
            }
            Some((number, Unknown::Quotient(dividend, divisor))) => {
                may_be(multiplied_out(row, number, dividend, *divisor), extremes)
            }
            _ => {
                let mut system = known.clone();
                system.at_least_zero(row.clone());
                may_hold(&system)
            }
        }
    }
}

/// What follows from `row >= 0` without the quotient that is its unknown `number`, given that `divisor*quotient` lies
/// between `dividend - divisor + 1` and `dividend`. If the quotient's factor is 1 or -1, the two say the same.
fn multiplied_out(row: &Row, number: usize, dividend: &Row, divisor: i32) -> Option<Row> {
    let factor = row.coefficient(number);
    let product = if factor > 0 { dividend.clone() } else { dividend.offset(1 - i128::from(divisor)) };
    row.substituted(number, &Row::default())?.combined(divisor.into(), &product, factor)
}

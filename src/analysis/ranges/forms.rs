//! From an expression to its linear form.

use super::{Interval, Linear, Meaning, Ranges};
use crate::ir::BinaryOp::*;
use crate::ir::*;

/// How far down an expression a question looks, so that asking at every node takes linear time.
pub(super) const DEPTH: u32 = 24;

const TRUTH: Interval = Interval { least: 0, greatest: 1 };

/// Whether it is an `&&` or `||` of more operands than a question looks at. Such a chain is asked about at each link.
pub(super) fn is_long_chain(ir: &Arena, expr: ExprId) -> bool {
    let left = |&link: &ExprId| matches!(ir[link].op, Op::Binary(And | Or)).then(|| ir.args(link)[0]);
    std::iter::successors(Some(expr), left).nth(DEPTH as usize + 1).is_some()
}

impl Ranges {
    /// A form that equals the expression's value.
    pub fn exact(&mut self, ir: &Arena, expr: ExprId) -> Linear {
        self.exact_to(ir, expr, DEPTH)
    }

    /// A form that equals the expression's value once it is wrapped to the type.
    pub fn form(&mut self, ir: &Arena, expr: ExprId) -> Linear {
        self.form_to(ir, expr, DEPTH)
    }

    fn exact_to(&mut self, ir: &Arena, expr: ExprId, depth: u32) -> Linear {
        let form = self.form_to(ir, expr, depth);
        self.make_exact(form, ir[expr].ty)
    }

    pub(super) fn make_exact(&mut self, form: Linear, ty: Type) -> Linear {
        let (bounds, all) = (self.interval(&form), Interval::of(ty));
        if all.contains(bounds) {
            return form;
        }
        let bits = ty.storage().bits();
        let [first, last] = [bounds.least, bounds.greatest].map(|end| (end - all.least) >> bits);
        if first == last {
            // It wraps equally often whatever the atoms are.
            form.offset(-(first << bits))
        } else if self.fits(&form, ty) {
            form
        } else {
            self.atom(Meaning::Wrapped(form, ty.storage()), all)
        }
    }

    fn form_to(&mut self, ir: &Arena, expr: ExprId, depth: u32) -> Linear {
        let (ty, (op, args)) = (ir[expr].ty, ir.view(expr));
        let is_integral = |ty: Type| ty.is_integer() || ty.is_bool();
        let mut arg = |position: usize| self.form_to(ir, args[position], depth - 1);
        let form = match op {
            Op::Const(bits) if is_integral(ty) => Some(ty.scalar.integer(bits.get()).into()),
            Op::Var(var) => Some(self.current(var).unwrap_or_else(|| self.forget(ir, var))),
            Op::Load { .. } | Op::Call(_) | Op::New => None,
            _ if depth == 0 => None,
            Op::Let(var) => {
                let value = arg(0);
                self.set(var, value);
                Some(self.form_to(ir, args[1], depth - 1))
            }
            Op::Unary(UnaryOp::Not) => Some(arg(0).taken_from(1)),
            Op::Unary(UnaryOp::Neg) if ty.is_integer() => Some(arg(0).taken_from(0)),
            Op::Unary(UnaryOp::BitNot) => Some(arg(0).taken_from(-1)),
            Op::Binary(Add) if ty.is_integer() => arg(0).plus(&arg(1)),
            Op::Binary(Sub) if ty.is_integer() => arg(0).minus(&arg(1)),
            // A form describes one lane, and says nothing of the others.
            Op::Shuffle(_) | Op::Reduce(_) | Op::NestedRamp => None,
            // An atom records only the first operand's type.
            Op::Builtin(_) if args.iter().any(|&arg| ir[arg].ty != ir[args[0]].ty) => None,
            Op::Binary(Mul) if let Some(at) = args.iter().position(|&arg| ir.as_integer(arg).is_some()) => {
                arg(1 - at).product(&arg(at))
            }
            _ => {
                let operands: Vec<Linear> = args.iter().map(|&arg| self.exact_to(ir, arg, depth - 1)).collect();
                let operand = args.first().map_or(ty, |&first| ir[first].ty);
                let understood = is_integral(ty) && is_integral(operand);
                let form = understood.then(|| self.operation(op, ty, operand, &operands)).flatten();
                Some(form.unwrap_or_else(|| {
                    let bounds = understood.then(|| self.rough_bounds(op, operand, &operands)).flatten();
                    let bounds = bounds.filter(|&bounds| Interval::of(ty).contains(bounds));
                    self.atom(Meaning::Operation(op, ty, operand, operands), bounds.unwrap_or(Interval::of(ty)))
                }))
            }
        };
        form.unwrap_or_else(|| self.fresh(Interval::of(ty)).into())
    }

    /// The form of an operation on exact integers, if it has one that relates it to them.
    fn operation(&mut self, op: Op, ty: Type, operand: Type, operands: &[Linear]) -> Option<Linear> {
        let not = |form: &Linear| form.taken_from(1);
        let power_of_two = |amount: &Linear| amount.as_constant().filter(|bits| (0..40).contains(bits)).map(|n| 1 << n);
        Some(match (op, operands) {
            (Op::Convert | Op::Broadcast, [a]) => a.clone(),
            (Op::Ramp, [base, stride]) => {
                let lane = self.atom(Meaning::Lane(ty.lanes), Interval::new(0, i128::from(ty.lanes) - 1));
                base.plus(&lane.product(stride)?)?
            }
            (Op::Select | Op::IfThenElse, [condition, a, b]) => match self.interval(condition).single() {
                Some(truth) => if truth == 1 { a } else { b }.clone(),
                None => {
                    let bounds = self.exact_interval(a, ty).hull(self.exact_interval(b, ty));
                    self.atom(Meaning::Choice(condition.clone(), a.clone(), b.clone()), bounds)
                }
            },
            (Op::Binary(op), [a, b]) => match op {
                Mul => a.product(b)?,
                Shl => a.times(power_of_two(b)?)?,
                Shr => self.quotient(a, power_of_two(b)?, ty),
                Div => self.quotient(a, b.as_constant().filter(|&divisor| divisor > 0)?, ty),
                Mod => self.remainder(a, b, ty)?,
                Min | Max => self.extreme(op, a, b, ty),
                Lt => self.test(b.minus(a)?.offset(-1)),
                Le => self.test(b.minus(a)?),
                Gt => self.test(a.minus(b)?.offset(-1)),
                Ge => self.test(a.minus(b)?),
                Eq => self.test_zero(a.minus(b)?),
                Ne => not(&self.test_zero(a.minus(b)?)),
                And | BitAnd if operand.is_bool() => self.both(a, b),
                Or | BitOr if operand.is_bool() => not(&self.both(&not(a), &not(b))),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// Constant bounds for an operation that has no form. They count only if they are within the type.
    fn rough_bounds(&self, op: Op, ty: Type, operands: &[Linear]) -> Option<Interval> {
        let bounds = |position: usize| self.exact_interval(&operands[position], ty);
        let (a, b) = (bounds(0), bounds(operands.len() - 1));
        let magnitude = |of: Interval| of.greatest.max(-of.least);
        Some(match op {
            Op::Binary(Mul) => a.times(b),
            Op::Binary(Div | Shr) if a.least >= 0 && b.least >= 0 => Interval::new(0, a.greatest),
            Op::Binary(Mod) => Interval::new(0, (magnitude(b) - 1).max(0)),
            Op::Binary(BitAnd) => {
                Interval::new(0, [a, b].iter().filter(|of| of.least >= 0).map(|of| of.greatest).min()?)
            }
            Op::Binary(BitOr | BitXor) if a.least >= 0 && b.least >= 0 => {
                Interval::new(0, (a.greatest.max(b.greatest) as u128 + 1).next_power_of_two() as i128 - 1)
            }
            Op::Builtin(builtin) if builtin.row().name == "abs" => Interval::new(0, magnitude(a)),
            _ => return None,
        })
    }

    fn quotient(&mut self, a: &Linear, divisor: i128, ty: Type) -> Linear {
        let Interval { least, greatest } = self.exact_interval(a, ty);
        let bounds = Interval::new(least.div_euclid(divisor), greatest.div_euclid(divisor));
        let quotient = self.atom(Meaning::Quotient(a.clone(), divisor), bounds);
        let remainder = a.plus_times(-divisor, &quotient);
        self.add_fact(remainder.as_ref().map(|remainder| remainder.taken_from(divisor - 1)));
        self.add_fact(remainder);
        quotient
    }

    fn remainder(&mut self, a: &Linear, b: &Linear, ty: Type) -> Option<Linear> {
        let divisor = Some(self.exact_interval(b, ty)).filter(|divisor| divisor.least > 0)?;
        let meaning = Meaning::Operation(Op::Binary(Mod), ty, ty, vec![a.clone(), b.clone()]);
        let remainder = self.atom(meaning, Interval::new(0, divisor.greatest - 1));
        self.add_fact(b.offset(-1).minus(&remainder));
        Some(remainder)
    }

    fn extreme(&mut self, op: BinaryOp, a: &Linear, b: &Linear, ty: Type) -> Linear {
        let (x, y) = (self.exact_interval(a, ty), self.exact_interval(b, ty));
        let (meaning, pick): (_, fn(i128, i128) -> i128) = match op {
            Min => (Meaning::Min(a.clone(), b.clone()), i128::min),
            _ => (Meaning::Max(a.clone(), b.clone()), i128::max),
        };
        self.atom(meaning, Interval::new(pick(x.least, y.least), pick(x.greatest, y.greatest)))
    }

    /// Whether `form >= 0`. A test and its opposite share an atom.
    fn test(&mut self, form: Linear) -> Linear {
        let opposite = form.taken_from(-1);
        match form.terms.last() {
            _ if self.is_non_negative(&form) => 1.into(),
            _ if self.is_non_negative(&opposite) => 0.into(),
            Some((_, ..0)) => self.atom(Meaning::NonNegative(opposite), TRUTH).taken_from(1),
            _ => self.atom(Meaning::NonNegative(form), TRUTH),
        }
    }

    fn test_zero(&mut self, form: Linear) -> Linear {
        let negated = form.taken_from(0);
        match form.terms.last() {
            _ if self.is_non_negative(&form.offset(-1)) || self.is_non_negative(&negated.offset(-1)) => 0.into(),
            _ if self.is_non_negative(&form) && self.is_non_negative(&negated) => 1.into(),
            Some((_, ..0)) => self.atom(Meaning::Zero(negated), TRUTH),
            _ => self.atom(Meaning::Zero(form), TRUTH),
        }
    }

    fn both(&mut self, a: &Linear, b: &Linear) -> Linear {
        match (self.interval(a).single(), self.interval(b).single()) {
            (Some(0), _) | (_, Some(0)) => 0.into(),
            (Some(_), _) => b.clone(),
            (_, Some(_)) => a.clone(),
            _ => self.atom(Meaning::Both(a.clone(), b.clone()), TRUTH),
        }
    }
}

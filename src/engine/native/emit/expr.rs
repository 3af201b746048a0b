//! Expressions. Most become one C expression; what needs statements writes them first.

use super::Emitter;
use super::spelling::{self, call, literal};
use crate::ir::BinaryOp::*;
use crate::ir::walk::deeper;
use crate::ir::*;

/// A longer expression gets a name, which keeps lines short and the C compiler's recursion shallow.
const LONGEST_TEXT: usize = 100;

#[derive(Clone)]
pub struct Value {
    /// With a stride, only the first lane.
    pub text: String,
    /// For a vector whose lanes are evenly spaced. Unless it is 0, they are int32.
    pub stride: Option<i32>,
    /// For a vector of `bool` that is held as a [mask](super::masks), the mask's type.
    pub mask: Option<Type>,
}

impl Value {
    fn strided(text: String, stride: Option<i32>) -> Value {
        Value { text, stride, mask: None }
    }

    /// The type of its text, if its own is `ty`.
    fn held_as(&self, ty: Type) -> Type {
        if self.stride.is_some() { ty.lane() } else { self.mask.unwrap_or(ty) }
    }
}

impl From<String> for Value {
    fn from(text: String) -> Value {
        Value::strided(text, None)
    }
}

impl Emitter<'_> {
    pub(super) fn expr(&mut self, expr: ExprId) -> String {
        let value = self.value(expr);
        self.whole(value, self.ir[expr].ty)
    }

    /// The text for all the lanes.
    pub(super) fn whole(&mut self, Value { text, stride, mask }: Value, ty: Type) -> String {
        match stride {
            None if let Some(mask) = mask => format!("({} & 1)", self.helpers.resized(mask, ty, &text)),
            None => text,
            Some(0) => self.helpers.broadcast(ty, &text),
            Some(stride) => self.helpers.ramp(ty.lane(), ty, &[text, int32(stride)]),
        }
    }

    pub(super) fn expr_as_atom(&mut self, expr: ExprId) -> String {
        let text = self.expr(expr);
        self.atom(self.ir[expr].ty, text)
    }

    pub(super) fn value(&mut self, expr: ExprId) -> Value {
        let (mut value, ty) = (deeper(|| self.evaluate(expr)), self.ir[expr].ty);
        self.unit.stack_bytes += spelling::bytes(ty);
        let must_happen_now = self.body.is_ordered && !self.ir.own_effects(self.ir[expr].op).is_empty();
        if value.text.len() > LONGEST_TEXT || must_happen_now || matches!(self.ir[expr].op, Op::Call(_) | Op::New) {
            value.text = self.atom(value.held_as(ty), value.text);
        }
        value
    }

    /// `let` or `var`.
    pub(super) fn bind(&mut self, var: VarId, value: ExprId) {
        let Var { ty, kind, .. } = self.ir[var];
        let (constant, value) = match kind {
            VarKind::Mutable => ("", self.expr(value).into()),
            _ => ("const ", self.value(value)),
        };
        self.strides.extend(value.stride.map(|stride| (var, stride)));
        self.masks.extend(value.mask.map(|mask| (var, mask)));
        let ty = self.helpers.ty(value.held_as(ty));
        self.line(format!("{constant}{ty} {} = {};", self.name(var), spelling::bare(&value.text)));
    }

    fn evaluate(&mut self, expr: ExprId) -> Value {
        let (ir, ty) = (self.ir, self.ir[expr].ty);
        let text = match ir.view(expr) {
            (Op::Const(bits), _) => {
                return Value::strided(literal(ty.storage(), bits.get()), ty.is_vector().then_some(0));
            }
            (Op::Var(var), _) => {
                let (stride, mask) = (self.strides.get(&var).copied(), self.masks.get(&var).copied());
                return Value { text: self.reference(var), stride, mask };
            }
            (Op::Let(var), &[value, body]) => {
                self.bind(var, value);
                return self.value(body);
            }
            (Op::Broadcast, &[lane]) => return Value::strided(self.expr(lane), Some(0)),
            (Op::Ramp, &[base, stride]) if ty.scalar == Scalar::I32 && ir.as_const(stride).is_some() => {
                return Value::strided(self.expr(base), ir.as_const(stride).map(|stride| stride as i32));
            }
            (Op::Ramp | Op::NestedRamp, &[base, stride]) => {
                let args = [self.expr(base), self.expr(stride)];
                self.helpers.ramp(ir[base].ty, ty, &args)
            }
            (Op::Load { buffer, .. }, _) => self.load(expr, buffer),
            (Op::Call(_), _) => self.call(expr),
            (Op::New, &[extent]) => {
                let extent = self.expr_as_atom(extent);
                self.suspect_extent(&extent, (ir[expr].span, None));
                let count = call("times", &["run", "1", &extent]);
                format!("create(run, {count}, {}, NULL)", ty.element().storage().bytes())
            }
            (Op::Reinterpret, &[a]) => {
                let value = self.expr(a);
                self.helpers.reinterpret(ir[a].ty, ty, &value)
            }
            (Op::Reduce(reduction), &[a]) => {
                let value = self.expr(a);
                self.helpers.reduce(reduction, ir[a].ty, ty, &value)
            }
            (Op::Shuffle(shuffle), args) => self.shuffle(shuffle, args),
            (op, args) if ir.is_lazy(expr) => self.lazy(op, args, ty),
            (op, args) => return self.operation(op, args, ty),
        };
        text.into()
    }

    fn operation(&mut self, op: Op, args: &[ExprId], ty: Type) -> Value {
        let (ir, values) = (self.ir, Vec::from_iter(args.iter().map(|&arg| self.value(arg))));
        if let (Op::Binary(op), [a, b], Scalar::I32) = (op, &values[..], ty.scalar)
            && let Some(strides) = a.stride.zip(b.stride)
            && let Some(stride) = combined_stride(ir, op, args, strides)
        {
            return Value::strided(self.helpers.binary(op, ty.scalar, &a.text, &b.text), Some(stride));
        }
        if ty.is_vector() && values.iter().all(|value| value.stride == Some(0)) {
            let types = Vec::from_iter(args.iter().map(|&arg| ir[arg].ty.lane()));
            let texts = Vec::from_iter(values.into_iter().map(|value| value.text));
            return Value::strided(self.helpers.lanewise(op, &types, ty.lane(), &texts), Some(0));
        }
        if ty.is_vector()
            && let Some(value) = self.with_masks(op, args, &values, ty)
        {
            return value;
        }
        // A scalar operand lets the C compiler see a constant divisor or shift.
        let (types, texts): (Vec<Type>, Vec<String>) = (args.iter().zip(values))
            .map(|(&arg, value)| match value.stride {
                Some(0) => (ir[arg].ty.lane(), value.text),
                _ => (ir[arg].ty, self.whole(value, ir[arg].ty)),
            })
            .unzip();
        self.helpers.lanewise(op, &types, ty, &texts).into()
    }

    fn shuffle(&mut self, shuffle: Shuffle, args: &[ExprId]) -> String {
        let (ir, vectors) = (self.ir, shuffle.split(self.ir, args).0);
        let texts = Vec::from_iter(vectors.iter().map(|&vector| self.expr_as_atom(vector)));
        let types = Vec::from_iter(vectors.iter().map(|&vector| ir[vector].ty));
        self.helpers.shuffle(&types, &texts, &shuffle.lane_map(ir, args).unwrap_or_default())
    }

    fn lazy(&mut self, op: Op, args: &[ExprId], ty: Type) -> String {
        let condition = self.expr(args[0]);
        let mut branches = Vec::from_iter(args[1..].iter().map(|&arg| self.nested(|this| this.expr(arg))));
        let are_expressions = branches.iter().all(|branch| branch.0.is_empty());
        match op {
            Op::Binary(op) if are_expressions => return format!("({condition} {} {})", op.symbol(), branches[0].1),
            _ if are_expressions => return format!("({condition} ? {} : {})", branches[0].1, branches[1].1),
            Op::Binary(And) => branches.push((String::new(), "0".into())),
            Op::Binary(_) => branches.insert(0, (String::new(), "1".into())),
            _ => {}
        }
        let (result, ty) = (self.fresh("t"), self.helpers.ty(ty));
        self.line(format!("{ty} {result};"));
        let openings = [format!("if ({}) {{", spelling::bare(&condition)), "} else {".into()];
        for (opening, (lines, value)) in openings.into_iter().zip(branches) {
            self.under(opening, |this| {
                this.body.text += &lines;
                this.line(format!("{result} = {};", spelling::bare(&value)));
            });
        }
        self.line("}");
        result
    }
}

pub fn int32(value: i32) -> String {
    literal(Scalar::I32, i64::from(value) as u64)
}

/// The spacing of `a op b` from those of `a` and `b`, if it is even. That holds where the values wrap, too.
pub fn combined_stride(ir: &Arena, op: BinaryOp, args: &[ExprId], (a, b): (i32, i32)) -> Option<i32> {
    let constant = |position: usize| ir.as_const(args[position]).map(|bits| bits as i32);
    match op {
        Add => Some(a.wrapping_add(b)),
        Sub => Some(a.wrapping_sub(b)),
        _ if a == 0 && b == 0 => Some(0),
        Mul => constant(1).map(|factor| a.wrapping_mul(factor)).or(constant(0).map(|factor| b.wrapping_mul(factor))),
        _ => None,
    }
}

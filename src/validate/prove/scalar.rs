//! [`arith`] over terms. Constants are folded by `arith` itself.

use super::term::{Sort, Term, Terms, float_format};
use crate::ir::BinaryOp::{self, *};
use crate::ir::{Scalar, UnaryOp, arith};

impl Terms {
    /// The values as [`arith`] takes them, if all are constant.
    pub fn constants<const N: usize>(&self, ty: Scalar, terms: [Term; N]) -> Option<[u64; N]> {
        let values = terms.map(|term| self.value(term));
        values.iter().all(Option::is_some).then(|| values.map(|bits| ty.wrap(bits.unwrap_or(0))))
    }

    pub fn width(&self, term: Term) -> u32 {
        let Sort::Bits(width) = self.sort(term) else { unreachable!("only a bit-vector has a width") };
        width
    }

    pub fn unary(&mut self, op: UnaryOp, ty: Scalar, a: Term) -> Term {
        if let Some([a]) = self.constants(ty, [a]) {
            return self.constant(ty, arith::unary(op, ty, a));
        }
        match op {
            UnaryOp::Neg => self.operate(if ty.is_float() { "fp.neg" } else { "bvneg" }, &[a]),
            _ if ty == Scalar::Bool => self.not(a),
            _ => self.operate("bvnot", &[a]),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, ty: Scalar, a: Term, b: Term) -> Term {
        if let Some([a, b]) = self.constants(ty, [a, b]) {
            return self.constant(if op.is_comparison() { Scalar::Bool } else { ty }, arith::binary(op, ty, a, b));
        }
        match op {
            Gt => self.binary(Lt, ty, b, a),
            Ge => self.binary(Le, ty, b, a),
            // The solver is slow to see that a product commutes.
            Add | Mul if b < a => self.binary(op, ty, b, a),
            Ne => {
                let equal = self.binary(Eq, ty, a, b);
                self.not(equal)
            }
            Min | Max => {
                let is_first = self.binary(if op == Min { Lt } else { Gt }, ty, a, b);
                self.ite(is_first, a, b)
            }
            _ if ty.is_float() => self.float(op, ty, a, b),
            Eq => self.same(a, b),
            And | BitAnd if ty == Scalar::Bool => self.and(a, b),
            Or | BitOr if ty == Scalar::Bool => self.or(a, b),
            BitXor if ty == Scalar::Bool => self.differ(a, b),
            _ => self.integer(op, ty.is_signed(), a, b),
        }
    }

    fn float(&mut self, op: BinaryOp, ty: Scalar, a: Term, b: Term) -> Term {
        match op {
            Add => self.operate("fp.add RNE", &[a, b]),
            Sub => self.operate("fp.sub RNE", &[a, b]),
            Mul => self.operate("fp.mul RNE", &[a, b]),
            Div => self.operate("fp.div RNE", &[a, b]),
            Mod => {
                let quotient = self.binary(Div, ty, a, b);
                let floor = self.operate("fp.roundToIntegral RTN", &[quotient]);
                let multiple = self.binary(Mul, ty, b, floor);
                self.binary(Sub, ty, a, multiple)
            }
            Eq => self.test("fp.eq", &[a, b]),
            Lt => self.test("fp.lt", &[a, b]),
            Le => self.test("fp.leq", &[a, b]),
            _ => unreachable!("`{}` is not primitive on floats", op.symbol()),
        }
    }

    /// On bit-vectors of any one width.
    pub fn integer(&mut self, op: BinaryOp, is_signed: bool, a: Term, b: Term) -> Term {
        match op {
            Add => self.operate("bvadd", &[a, b]),
            Sub => self.operate("bvsub", &[a, b]),
            Mul => self.operate("bvmul", &[a, b]),
            BitAnd => self.operate("bvand", &[a, b]),
            BitOr => self.operate("bvor", &[a, b]),
            BitXor => self.operate("bvxor", &[a, b]),
            Lt => self.test(if is_signed { "bvslt" } else { "bvult" }, &[a, b]),
            Le => self.test(if is_signed { "bvsle" } else { "bvule" }, &[a, b]),
            Div | Mod => {
                let result = match is_signed {
                    true => self.euclidean(op, a, b),
                    false => self.operate(if op == Div { "bvudiv" } else { "bvurem" }, &[a, b]),
                };
                self.unless_by_zero(result, b)
            }
            Shl | Shr if is_signed => {
                let [forward, backward] = if op == Shl { ["bvshl", "bvashr"] } else { ["bvashr", "bvshl"] };
                let (is_backward, distance) = (self.is_negative(b), self.operate("bvneg", &[b]));
                let (forward, backward) = (self.operate(forward, &[a, b]), self.operate(backward, &[a, distance]));
                self.ite(is_backward, backward, forward)
            }
            Shl => self.operate("bvshl", &[a, b]),
            Shr => self.operate("bvlshr", &[a, b]),
            _ => unreachable!("`{}` is not primitive on integers", op.symbol()),
        }
    }

    /// The solver's division rounds towards zero, which is one step off where it leaves a negative remainder.
    fn euclidean(&mut self, op: BinaryOp, a: Term, b: Term) -> Term {
        let remainder = self.operate("bvsrem", &[a, b]);
        let (truncated, step) = match op {
            Div => (self.operate("bvsdiv", &[a, b]), self.number(self.width(a), 1)),
            _ => (remainder, self.operate("bvneg", &[b])),
        };
        let (up, down) = (self.operate("bvadd", &[truncated, step]), self.operate("bvsub", &[truncated, step]));
        let (is_off, goes_up) = (self.is_negative(remainder), self.is_negative(b));
        let corrected = self.ite(goes_up, up, down);
        self.ite(is_off, corrected, truncated)
    }

    pub fn unless_by_zero(&mut self, result: Term, divisor: Term) -> Term {
        let zero = self.number(self.width(divisor), 0);
        let is_zero = self.same(divisor, zero);
        self.ite(is_zero, zero, result)
    }

    pub fn is_negative(&mut self, a: Term) -> Term {
        let zero = self.number(self.width(a), 0);
        self.test("bvslt", &[a, zero])
    }

    pub fn convert(&mut self, from: Scalar, to: Scalar, a: Term) -> Term {
        if from == to {
            return a;
        } else if let Some([a]) = self.constants(from, [a]) {
            return self.constant(to, arith::convert(from, to, a));
        } else if from == Scalar::Bool {
            let [zero, one] = [0, 1].map(|bit| self.constant(to, arith::convert(from, to, bit)));
            return self.ite(a, one, zero);
        }
        if to.is_float() {
            let operator = if from.is_float() || from.is_signed() { "to_fp" } else { "to_fp_unsigned" };
            self.apply(&format!("(_ {operator} {}) RNE", float_format(to)), &[a], Sort::Float(to))
        } else {
            let bits = if from.is_float() { self.truncate(from, to, a) } else { self.resize(from, a, to.bits()) };
            self.decode(to, bits)
        }
    }

    /// A float as an integer. The solver leaves the result open where it does not fit.
    fn truncate(&mut self, from: Scalar, to: Scalar, a: Term) -> Term {
        let ((least, greatest), width) = (to.range(), to.bits());
        let operator = if to.is_signed() { "fp.to_sbv" } else { "fp.to_ubv" };
        let mut result = self.apply(&format!("(_ {operator} {width}) RTZ"), &[a], Sort::Bits(width));
        // Each edge is zero or a power of two, so a float holds it exactly.
        for (beyond, edge, saturated) in [(Le, least, least), (Ge, greatest + 1, greatest)] {
            let edge = self.constant(from, from.float_bits(edge as f64));
            let saturated = self.number(width, to.unsigned().wrap(saturated as u64));
            let is_beyond = self.binary(beyond, from, a, edge);
            result = self.ite(is_beyond, saturated, result);
        }
        let (is_nan, zero) = (self.test("fp.isNaN", &[a]), self.number(width, 0));
        self.ite(is_nan, zero, result)
    }

    /// Cuts a bit-vector to `width`, or extends it as a value of type `ty` is extended.
    pub fn resize(&mut self, ty: Scalar, a: Term, width: u32) -> Term {
        let operator = if ty.is_signed() { "sign_extend" } else { "zero_extend" };
        match width.checked_sub(self.width(a)) {
            Some(0) => a,
            Some(more) => self.apply(&format!("(_ {operator} {more})"), &[a], Sort::Bits(width)),
            None => self.extract(a, 0, width),
        }
    }

    pub fn extract(&mut self, a: Term, lowest: u32, width: u32) -> Term {
        self.apply(&format!("(_ extract {} {lowest})", lowest + width - 1), &[a], Sort::Bits(width))
    }

    /// The bits of all the parts, those of the first lowest.
    pub fn concatenate(&mut self, parts: &[Term]) -> Term {
        let join = |low, &high| self.apply("concat", &[high, low], Sort::Bits(self.width(high) + self.width(low)));
        parts[1..].iter().fold(parts[0], join)
    }

    /// The bits of a value. Every NaN gives those of the positive quiet one.
    pub fn encode(&mut self, ty: Scalar, a: Term) -> Term {
        match ty {
            Scalar::Bool => {
                let [zero, one] = [0, 1].map(|bit| self.number(1, bit));
                self.ite(a, one, zero)
            }
            Scalar::F32 | Scalar::F64 => {
                let quiet = self.number(ty.bits(), ty.canonical(ty.float_bits(f64::NAN)));
                let (is_nan, bits) = (self.test("fp.isNaN", &[a]), self.apply("fp.to_ieee_bv", &[a], self.sort(quiet)));
                self.ite(is_nan, quiet, bits)
            }
            _ => a,
        }
    }

    /// The value that has these bits.
    pub fn decode(&mut self, ty: Scalar, bits: Term) -> Term {
        match ty {
            Scalar::Bool => {
                let one = self.number(1, 1);
                self.same(bits, one)
            }
            Scalar::F32 | Scalar::F64 => self.apply(&format!("(_ to_fp {})", float_format(ty)), &[bits], Sort::of(ty)),
            _ => bits,
        }
    }

    pub fn ramp_lane(&mut self, ty: Scalar, base: Term, stride: Term, index: usize) -> Term {
        let index = self.constant(ty, arith::convert(Scalar::U64, ty, index as u64));
        let offset = self.binary(Mul, ty, index, stride);
        self.binary(Add, ty, base, offset)
    }
}

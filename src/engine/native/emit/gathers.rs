//! Vector loads and stores with one flat index whose lanes are not neighbours, or are not all on.
//!
//! Those that pipelines do often get a quick path: a short stride, a predicate that holds in every lane, and an index
//! that is clamped to the picture and is nowhere near its edge.

use super::Emitter;
use super::expr::{Value, int32};
use super::instructions::{on_x86, register};
use super::masks::mask_for;
use super::spelling::call;
use crate::ir::BinaryOp::*;
use crate::ir::*;

/// `struct lanes` of `runtime.h`: lane `i` is `max(min(first + i*stride, high), low) + offset`.
struct Lanes {
    first: String,
    stride: i32,
    low: String,
    high: String,
    offset: String,
}

impl Lanes {
    fn unclamped(first: String, stride: i32) -> Lanes {
        Lanes { first, stride, low: "INT32_MIN".into(), high: "INT32_MAX".into(), offset: "0".into() }
    }

    fn text(&self) -> String {
        let Lanes { first, stride, low, high, offset } = self;
        format!("(struct lanes){{{first}, {}, {low}, {high}, {offset}}}", int32(*stride))
    }
}

impl Emitter<'_> {
    /// Whether an access has one flat index, whose lanes are a power of two, as the quick paths need.
    pub(super) fn is_flat_vector(&self, indices: &[ExprId], predicate: Option<ExprId>) -> bool {
        let is_vector = |expr: ExprId| self.ir[expr].ty.is_vector() && self.ir[expr].ty.lanes.is_power_of_two();
        matches!(*indices, [index] if is_vector(index)) && predicate.is_none_or(is_vector) && !self.describes_faults()
    }

    /// The C for the load, unless it must be left to a loop over the lanes.
    pub(super) fn gather(
        &mut self,
        buffer: VarId,
        index: ExprId,
        predicate: Option<ExprId>,
        ty: Type,
    ) -> Option<String> {
        let subscript = (buffer, None, index);
        if predicate.is_none()
            && let Some(lanes) = self.clamped_lanes(index)
        {
            let ((pointer, length), is_proved) = (self.view(buffer), u8::from(self.is_proved(subscript)).to_string());
            let function = self.helpers.load_clamped(ty, lanes.stride);
            return Some(call(&function, &["run", &pointer, &length, &lanes.text(), &is_proved]));
        }
        if predicate.is_some() && !self.is_evenly_spaced(index) {
            return None;
        }
        let coordinate = self.coordinate(subscript, predicate.is_some());
        let predicate = predicate.map(|predicate| self.lanes_on(predicate));
        let (pointer, length) = self.view(buffer);
        let limit = coordinate.limit.as_ref().map(|_| &length);
        let Some(stride) = coordinate.stride else {
            let indices = self.checked_lanes(coordinate.text, self.ir[index].ty, limit);
            return Some(self.helpers.gather(ty, &pointer, &indices));
        };
        let all =
            self.helpers.load_strided(ty, stride, &format!("&{pointer}[{}]", coordinate.checked(ty.lanes, limit)));
        let Some((are_all_on, on)) = predicate else { return Some(all) };
        let lanes = Lanes::unclamped(coordinate.text, stride).text();
        let some = call(&self.helpers.load_some(ty), &["run", &pointer, &length, &lanes, &on]);
        Some(format!("(LIKELY({are_all_on}) ? {all} : {some})"))
    }

    /// Gives whether it has written the store.
    pub(super) fn scatter(&mut self, store: &Store) -> bool {
        let (index, ty) = (store.indices[0], self.ir[store.value].ty);
        if !self.is_evenly_spaced(index) {
            return false;
        }
        let predicate = store.predicate.map(|predicate| self.lanes_on(predicate));
        let coordinate = self.coordinate((store.buffer, None, index), predicate.is_some());
        let (value, stride) = (self.expr_as_atom(store.value), coordinate.stride.expect("the lanes are evenly spaced"));
        let (pointer, length) = self.view(store.buffer);
        let first = coordinate.checked(ty.lanes, coordinate.limit.as_ref().map(|_| &length));
        let all = self.helpers.store_strided(ty, stride, &format!("&{pointer}[{first}]"), &value);
        let Some((are_all_on, on)) = predicate else {
            self.line(all + ";");
            return true;
        };
        let lanes = Lanes::unclamped(coordinate.text, stride).text();
        let some = call(&self.helpers.store_some(ty), &["run", &pointer, &length, &lanes, &on, &value]);
        self.line(format!("if (LIKELY({are_all_on})) {all};"));
        self.line(format!("else {some};"));
        true
    }

    /// Whether the index is sure to get a [`Value`] with a stride.
    fn is_evenly_spaced(&self, index: ExprId) -> bool {
        walk::deeper(|| match self.ir.view(index) {
            (Op::Const(_) | Op::Broadcast, _) => true,
            (Op::Var(var), _) => self.strides.contains_key(&var),
            (Op::Ramp, &[_, stride]) => self.ir.as_const(stride).is_some(),
            (Op::Binary(Add | Sub), &[a, b]) => self.is_evenly_spaced(a) && self.is_evenly_spaced(b),
            _ => false,
        })
    }

    /// The C for whether all lanes of a predicate are on, and for a pointer to its lanes as bytes.
    fn lanes_on(&mut self, predicate: ExprId) -> (String, String) {
        let (value, ty) = (self.value(predicate), self.ir[predicate].ty);
        let mask = value.mask.unwrap_or(mask_for(ty));
        let text = self.as_mask(value, mask);
        let text = self.atom(mask, text);
        let any_off = self.helpers.any(mask, &format!("~{text}"));
        let bytes = self.whole(Value { text, stride: None, mask: Some(mask) }, ty);
        (format!("!{any_off}"), format!("(const u1 *)({}[]){{{bytes}}}", self.helpers.ty(ty)))
    }

    /// One comparison checks all the lanes of an index.
    fn checked_lanes(&mut self, indices: String, ty: Type, limit: Option<&String>) -> String {
        let Some(limit) = limit else { return indices };
        let (name, unsigned) = (self.helpers.ty(ty), self.helpers.ty(Type { scalar: Scalar::U32, ..ty }));
        let function = format!("checked_{name}");
        self.helpers.define(&function, &["struct run *".into(), name.clone(), "u32".into()], &name, |helpers| {
            // As in `checked` of `runtime.h`, this keeps the C compiler from loading the indices again after the check.
            let [in_register, in_memory] =
                [register(ty), "m"].map(|place| format!("if (HAS_THREADS) __asm__(\"\" : \"+{place}\"(b));"));
            let is_outside = helpers.any(ty, &format!("({name})(({unsigned})b >= c)"));
            format!("{}\nrequire(a, !{is_outside});\nreturn b;", on_x86(ty, &in_register, &in_memory))
        });
        call(&function, &["run", &indices, limit])
    }

    /// The parts of an index such as `max(min(ramp(x, 1, 8), x8(w - 1)), x8(0)) + x8(row)`.
    fn clamped_lanes(&mut self, index: ExprId) -> Option<Lanes> {
        let (ir, mut steps, mut inner) = (self.ir, Vec::new(), index);
        while let (Op::Binary(op @ (Add | Sub | Min | Max)), &[a, b]) = ir.view(inner) {
            let (rest, uniform) = match op {
                _ if is_uniform(ir, b) => (a, b),
                Add | Min | Max if is_uniform(ir, a) => (b, a),
                _ => break,
            };
            steps.push((op, uniform));
            inner = rest;
        }
        // The steps are listed from last to first. Sums before the clamps move the ramp, and those after them make the
        // offset. `Lanes` has no place for a sum between two clamps.
        let first_clamp = steps.iter().rposition(|step| matches!(step.0, Min | Max))?;
        let last_clamp = steps.iter().position(|step| matches!(step.0, Min | Max))?;
        let is_plain = steps[last_clamp..=first_clamp].iter().all(|step| matches!(step.0, Min | Max));
        if !is_plain || !ir[index].effects.is_empty() || !self.is_evenly_spaced(inner) {
            return None;
        }
        let Value { text, stride, .. } = self.value(inner);
        let mut lanes = Lanes::unclamped(text, stride?);
        for (position, &(op, uniform)) in steps.iter().enumerate().rev() {
            let operand = self.value(uniform).text;
            let changed = match op {
                Min => vec![&mut lanes.low, &mut lanes.high],
                Max => vec![&mut lanes.low],
                _ if position > first_clamp => vec![&mut lanes.first],
                _ => vec![&mut lanes.offset],
            };
            changed.into_iter().for_each(|text| *text = self.arithmetic(op, text, &operand));
        }
        Some(lanes)
    }
}

fn is_uniform(ir: &Arena, vector: ExprId) -> bool {
    match ir.view(vector) {
        (Op::Const(_) | Op::Broadcast, _) => true,
        (Op::Binary(_), operands) => walk::deeper(|| operands.iter().all(|&operand| is_uniform(ir, operand))),
        _ => false,
    }
}

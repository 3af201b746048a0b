//! Vector loads and stores with one flat index whose lanes are not neighbours, or are not all on.
//!
//! Those that pipelines do often get a quick path: a short stride, a predicate that holds in every lane, and an index
//! that is clamped to the picture and is nowhere near its edge.

use super::Emitter;
use super::expr::{Value, int32};
use super::helpers::Helpers;
use super::instructions::on_x86;
use super::masks::mask_for;
use super::spelling::{self, call, scalar};
use super::vectors::vector;
use crate::ir::BinaryOp::*;
use crate::ir::*;

/// Up to this stride, it is quicker to load all the elements in between and shuffle.
const SHORT_STRIDE: u32 = 4;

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
    /// Whether an access is one for this file.
    pub(super) fn is_flat_vector(&self, indices: &[ExprId], predicate: Option<ExprId>) -> bool {
        let is_vector = |expr: ExprId| self.ir[expr].ty.is_vector() && self.ir[expr].ty.lanes.is_power_of_two();
        matches!(*indices, [index] if is_vector(index)) && predicate.is_none_or(is_vector) && !self.describes_faults()
    }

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
            format!("require(a, !{});\nreturn b;", helpers.any(ty, &format!("({name})(({unsigned})b >= c)")))
        });
        call(&function, &["run", &indices, limit])
    }

    /// The parts of an index such as `max(min(ramp(x, 1, 8), x8(w - 1)), x8(0)) + x8(row)`.
    fn clamped_lanes(&mut self, index: ExprId) -> Option<Lanes> {
        let (ir, mut steps, mut inner) = (self.ir, Vec::new(), index);
        while let (Op::Binary(op @ (Add | Sub | Min | Max)), &[a, b]) = ir.view(inner) {
            let (rest, uniform) = if op != Sub && is_uniform(ir, a) { (b, a) } else { (a, b) };
            if !is_uniform(ir, uniform) {
                break;
            }
            steps.push((op, uniform));
            inner = rest;
        }
        // What is added before the first clamp belongs to the ramp. What is added after it must come after the last.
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

/// The end of the name of a helper for this stride.
fn suffix(stride: i32) -> String {
    format!("{}{}", if stride < 0 { "back" } else { "by" }, stride.unsigned_abs())
}

impl Helpers {
    fn gather(&mut self, ty: Type, pointer: &str, indices: &str) -> String {
        let (name, index_type) = (self.ty(ty), self.ty(Type { scalar: Scalar::I32, ..ty }));
        let function = format!("gather_{name}");
        self.define(&function, &[format!("const {} *", scalar(ty.scalar)), index_type], &name, |_| {
            format!("return {};", vector(&name, (0..ty.lanes).map(|lane| format!("a[(u32)b[{lane}]]"))))
        });
        call(&function, &[pointer, indices])
    }

    /// `address` is that of the first lane. Nothing is read beyond the last.
    fn load_strided(&mut self, ty: Type, stride: i32, address: &str) -> String {
        if stride == 1 {
            return self.dense(ty, address, None);
        }
        let (name, lanes) = (self.ty(ty), i64::from(ty.lanes));
        let offsets = Vec::from_iter((0..lanes).map(|lane| lane * i64::from(stride)));
        let function = format!("load_{name}_{}", suffix(stride));
        self.define(&function, &[format!("const {} *", scalar(ty.scalar))], &name, |helpers| {
            if !(1..=SHORT_STRIDE).contains(&stride.unsigned_abs()) {
                return format!("return {};", vector(&name, offsets.iter().map(|offset| format!("a[{offset}ll]"))));
            }
            let (lowest, highest) = (offsets[offsets.len() - 1].min(0), offsets[offsets.len() - 1].max(0));
            let starts =
                Vec::from_iter((lowest..=highest).step_by(lanes as usize).map(|at| at.min(highest + 1 - lanes)));
            let loads = Vec::from_iter(starts.iter().map(|start| helpers.dense(ty, &format!("a + {start}"), None)));
            let source = |&offset: &i64| {
                let operand = ((offset - lowest) / lanes) as usize;
                Source { operand, lane: (offset - starts[operand]) as usize }
            };
            let sources = Vec::from_iter(offsets.iter().map(source));
            format!("return {};", helpers.shuffle(&vec![ty; loads.len()], &loads, &sources))
        });
        call(&function, &[address])
    }

    fn store_strided(&mut self, ty: Type, stride: i32, address: &str, value: &str) -> String {
        if stride == 1 {
            return self.dense(ty, address, Some(value));
        }
        let (name, lanes) = (self.ty(ty), usize::from(ty.lanes));
        let function = format!("store_{name}_{}", suffix(stride));
        self.define(&function, &[format!("{} *", scalar(ty.scalar)), name.clone()], "void", |helpers| {
            let each = Vec::from_iter((0..lanes).map(|lane| format!("a[{}ll] = b[{lane}];", lane as i64 * i64::from(stride))));
            if spelling::bytes(ty) != 64 || !(2..=SHORT_STRIDE as i32).contains(&stride) {
                return each.join("\n");
            }
            // AVX-512 can store some lanes of a register, and leave the elements under the others alone.
            let (stride, mut masked) = (stride as usize, Vec::new());
            for start in (0..stride).map(|register| register * lanes) {
                let sources = Vec::from_iter((start..start + lanes).map(|at| Source { operand: 0, lane: at / stride }));
                let on = (0..lanes).filter(|lane| (start + lane) % stride == 0).fold(0_u64, |on, lane| on | 1 << lane);
                let (spread, bits) = (helpers.shuffle(&[ty], &["b".into()], &sources), ty.scalar.bytes() * 8);
                masked.push(format!(
                    "__asm__(\"vmovdqu{bits} %1, %0%{{%2%}}\" : \"+m\"(*({name}_anywhere *)(a + {start})) : \"v\"({spread}), \"Yk\"({on:#x}ull));"
                ));
            }
            on_x86(ty, &masked.join("\n"), &each.join("\n"))
        });
        call(&function, &[address, value])
    }

    /// The name of a function of the run, the buffer and its length, a `struct lanes`, and whether those are proved safe.
    fn load_clamped(&mut self, ty: Type, stride: i32) -> String {
        let (name, reach) = (self.ty(ty), i64::from(stride) * i64::from(ty.lanes - 1));
        let (function, some) = (format!("load_clamped_{name}_{}", suffix(stride)), self.load_some(ty));
        let all = self.load_strided(ty, stride, &format!("&b[p4 ? first : checked(a, first, {reach}, c)]"));
        self.define(&function, &[&lane_parameters(ty, "const ")[..], &["int".into()]].concat(), &name, |_| {
            format!(
                "const i32 first = (u32)p3.first + (u32)p3.offset;\n\
                 return LIKELY(is_unclamped(p3, {reach})) ? {all} : {some}(a, b, c, p3, NULL);"
            )
        });
        function
    }

    /// The name of the function that loads the lanes that are on, one at a time. With no flags, all are on.
    fn load_some(&mut self, ty: Type) -> String {
        let (name, function) = (self.ty(ty), format!("load_some_{}", self.ty(ty)));
        let parameters = [&lane_parameters(ty, "const ")[..], &["const u1 *".into()]].concat();
        self.define_apart(&function, &parameters, &name, |_| {
            format!(
                "{name} result = {{0}};\n{} result[lane] = b[lane_index(a, p3, lane, c)];\nreturn result;",
                lanes_that_are_on(ty)
            )
        });
        function
    }

    fn store_some(&mut self, ty: Type) -> String {
        let (name, function) = (self.ty(ty), format!("store_some_{}", self.ty(ty)));
        let parameters = [&lane_parameters(ty, "")[..], &["const u1 *".into(), name]].concat();
        self.define_apart(&function, &parameters, "void", |_| {
            format!("{} b[lane_index(a, p3, lane, c)] = p5[lane];", lanes_that_are_on(ty))
        });
        function
    }
}

fn lane_parameters(ty: Type, qualifier: &str) -> [String; 4] {
    ["struct run *".into(), format!("{qualifier}{} *", scalar(ty.scalar)), "i64".into(), "struct lanes".into()]
}

fn lanes_that_are_on(ty: Type) -> String {
    format!("for (int lane = 0; lane < {}; lane++) if (!p4 || p4[lane])", ty.lanes)
}

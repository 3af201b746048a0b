//! Loads and stores, each with the checks that nothing has made needless.

use super::Emitter;
use super::expr::Value;
use super::spelling::{bare, call};
use super::survey::{Home, Subscript, subscripts};
use super::suspects::Charge;
use super::vectors::{lane_loop, lane_of};
use crate::diagnostic::Span;
use crate::engine::faults;
use crate::ir::*;

/// One index, ready to be used.
pub struct Coordinate {
    /// With a stride, the first lane. Otherwise a vector.
    pub text: String,
    pub stride: Option<i32>,
    /// What it must be checked against, unless it is known to be in bounds.
    pub limit: Option<String>,
    /// Whether the test before the loop has shown that no lane wraps.
    is_planned: bool,
}

struct Address {
    buffer: VarId,
    pointer: String,
    coordinates: Vec<Coordinate>,
    /// A buffer that has ended still has its extents, so then the flat index is checked against this.
    length_if_live: Option<String>,
    lanes: u16,
}

impl Coordinate {
    /// How far its last lane is from its first.
    fn reach(&self, lanes: u16) -> i64 {
        i64::from(self.stride.unwrap_or(0)) * i64::from(lanes - 1)
    }

    /// The first lane, after a check of all of them against the `limit`, if there is one.
    pub fn checked(&self, lanes: u16, limit: Option<&String>) -> String {
        checked(self.text.clone(), self.reach(lanes), limit)
    }

    /// Where only some lanes are on, one that has wrapped may be in bounds again.
    fn in_lane(&self, may_wrap: bool) -> String {
        match self.stride {
            Some(0) => self.text.clone(),
            Some(stride) => format!("{}({} + lane * {stride}ll)", if may_wrap { "(i32)" } else { "" }, self.text),
            None => format!("{}[lane]", self.text),
        }
    }
}

fn checked(index: String, reach: i64, limit: Option<&String>) -> String {
    limit.map_or(index.clone(), |limit| call("checked", &["run", &index, &reach.to_string(), limit]))
}

/// `base + offset` in 64 bits, which lets neighbouring accesses share a register. If either this or the int32 sum is an
/// index of some buffer, the two are equal.
pub fn offset_index(base: &str, offset: i32) -> String {
    match offset {
        0 => format!("(i64){base}"),
        1.. => format!("((i64){base} + {offset})"),
        _ => format!("((i64)(u32){base} - {}ll)", offset.unsigned_abs()),
    }
}

impl Emitter<'_> {
    pub(super) fn load(&mut self, load: ExprId, buffer: VarId) -> String {
        let ((indices, predicate), ty) = (self.ir.load_parts(load), self.ir[load].ty);
        if self.is_flat_vector(indices, predicate)
            && let Some(text) = self.gather(buffer, indices[0], predicate, ty)
        {
            return text;
        }
        let coordinates = self.coordinates(buffer, indices, predicate.is_some());
        let predicate = predicate.map(|predicate| self.predicate(predicate));
        let address = self.address(buffer, coordinates, ty.lanes);
        self.suspect_access(&address, predicate.as_ref(), faults::LOAD, self.ir[load].span);
        if predicate.is_none()
            && let Some(first) = self.neighbours(&address)
        {
            return if ty.is_vector() { self.helpers.dense(ty, &format!("&{first}"), None) } else { first };
        }
        let (result, name) = (self.fresh("t"), self.helpers.ty(ty));
        self.line(format!("{name} {result} = {{0}};"));
        self.each_lane(address, predicate, |element| format!("{} = {element};", lane_of(&result, ty, "lane")));
        result
    }

    pub(super) fn store(&mut self, store: &Store) {
        if self.is_flat_vector(&store.indices, store.predicate) && self.scatter(store) {
            return;
        }
        let predicate = store.predicate.map(|predicate| self.predicate(predicate));
        let coordinates = self.coordinates(store.buffer, &store.indices, predicate.is_some());
        let (ty, value) = (self.ir[store.value].ty, self.expr(store.value));
        let address = self.address(store.buffer, coordinates, ty.lanes);
        self.suspect_access(&address, predicate.as_ref(), faults::STORE, store.target);
        match self.neighbours(&address).filter(|_| predicate.is_none()) {
            Some(first) if ty.is_vector() => {
                let store = self.helpers.dense(ty, &format!("&{first}"), Some(&value));
                self.line(store + ";");
            }
            Some(element) => self.line(format!("{element} = {};", bare(&value))),
            None => {
                let value = self.atom(ty, value);
                self.each_lane(address, predicate, |element| format!("{element} = {};", lane_of(&value, ty, "lane")));
            }
        }
    }

    /// The predicate in one `lane`.
    fn predicate(&mut self, predicate: ExprId) -> String {
        lane_of(&self.expr_as_atom(predicate), self.ir[predicate].ty, "lane")
    }

    /// Evaluates the indices. A flat one gets its limit later, when the buffer is looked up.
    fn coordinates(&mut self, buffer: VarId, indices: &[ExprId], is_predicated: bool) -> Vec<Coordinate> {
        let is_repeated = self.describes_faults() || is_predicated || self.ir.widest(indices) > 1;
        subscripts(buffer, indices).map(|subscript| self.coordinate(subscript, is_repeated)).collect()
    }

    pub(super) fn coordinate(&mut self, subscript: Subscript, is_repeated: bool) -> Coordinate {
        let ((buffer, dimension, index), ty) = (subscript, self.ir[subscript.2].ty);
        if let Some((text, stride)) = self.body.plan.indices.get(&subscript).cloned() {
            return Coordinate { text, stride: Some(stride), limit: None, is_planned: true };
        }
        let value = self.index(index);
        let stride = value.stride.or((!ty.is_vector()).then_some(0));
        let text = if is_repeated { self.atom(stride.map_or(ty, |_| Type::INT32), value.text) } else { value.text };
        let is_safe = self.is_proved(subscript) || self.body.plan.bounded.contains(&subscript);
        let limit = dimension.map(|dimension| self.extent(buffer, dimension)).unwrap_or_default();
        Coordinate { text, stride, limit: (!is_safe).then_some(limit), is_planned: false }
    }

    /// The value of an index, with any literal that is added last kept apart.
    fn index(&mut self, index: ExprId) -> Value {
        let (ir, mut offset) = (self.ir, 0_i32);
        let (mut base, stride) = match ir.view(index) {
            (Op::Ramp, &[base, stride]) if let Some(stride) = ir.as_const(stride) => (base, Some(stride as i32)),
            _ if ir[index].ty.is_vector() => return self.value(index),
            _ => (index, None),
        };
        while let (Op::Binary(BinaryOp::Add), &[rest, literal]) = ir.view(base)
            && let Some(literal) = ir.as_const(literal)
        {
            (base, offset) = (rest, offset.wrapping_add(literal as i32));
        }
        let text = self.expr(base);
        Value { text: if offset == 0 { text } else { offset_index(&text, offset) }, stride, mask: None }
    }

    fn suspect_access(&mut self, address: &Address, predicate: Option<&String>, action: &'static str, span: Span) {
        if !self.describes_faults() {
            return;
        }
        let &Address { buffer, lanes, ref coordinates, .. } = address;
        let opening = format!("{} if ({})", lane_loop(lanes), predicate.map_or("1", String::as_str));
        self.suspect_reference(&opening, action, buffer, span);
        let is_outside =
            |each: &Coordinate| Some(format!("(u32){} >= (i64){}", each.in_lane(true), each.limit.as_ref()?));
        let tests = Vec::from_iter(coordinates.iter().filter_map(is_outside));
        if !tests.is_empty() {
            let rank = if let VarKind::Buffer { rank } = self.ir[buffer].kind { rank.into() } else { 0 };
            let mut values = vec!["lane".into(), self.view(buffer).1];
            values.extend(coordinates.iter().map(|each| each.in_lane(true)));
            values.extend((0..rank).map(|dimension| self.extent(buffer, dimension)));
            let charge = Charge::OutOfBounds { is_vector: lanes > 1, indices: coordinates.len(), extents: rank };
            self.suspect(&format!("{opening} if ({})", tests.join(" || ")), charge, (span, Some(buffer)), &values);
        }
    }

    pub(super) fn is_proved(&self, subscript: Subscript) -> bool {
        self.facts().homes[subscript.0] != Home::Reference
            && self.facts().bounds.get(&subscript).is_some_and(|bounds| bounds.is_proved)
    }

    fn address(&mut self, buffer: VarId, mut coordinates: Vec<Coordinate>, lanes: u16) -> Address {
        let (pointer, length) = self.view(buffer);
        if let [Coordinate { limit: Some(limit), .. }] = &mut coordinates[..] {
            limit.clone_from(&length);
        }
        let may_have_ended = self.facts().homes[buffer] == Home::Reference && coordinates.len() > 1;
        Address { buffer, pointer, coordinates, length_if_live: may_have_ended.then_some(length), lanes }
    }

    /// The element at these indices. `reach` is the distance to the last lane that is accessed with it.
    fn element(&self, address: &Address, indices: impl DoubleEndedIterator<Item = String>, reach: i64) -> String {
        let mut indices = indices.rev().zip((0..address.coordinates.len()).rev());
        let outermost = indices.next().map(|outermost| outermost.0).unwrap_or_default();
        let flat = indices.fold(outermost, |outer, (index, dimension)| {
            format!("({index} + (u64){} * {outer})", self.extent(address.buffer, dimension))
        });
        format!("{}[{}]", address.pointer, bare(&checked(flat, reach, address.length_if_live.as_ref())))
    }

    /// The first lane's element, if the others follow it.
    fn neighbours(&self, address: &Address) -> Option<String> {
        let Address { coordinates, lanes, .. } = address;
        let wanted = |dimension: usize| Some(i32::from(dimension == 0 && *lanes > 1));
        coordinates.iter().enumerate().all(|(dimension, each)| each.stride == wanted(dimension)).then(|| {
            let indices = coordinates.iter().map(|each| each.checked(*lanes, each.limit.as_ref()));
            self.element(address, indices, (lanes - 1).into())
        })
    }

    /// Writes a loop over the lanes that are on. If one test can settle all their checks, it is tried first.
    fn each_lane(&mut self, address: Address, predicate: Option<String>, action: impl Fn(String) -> String) {
        let guard = predicate.map(|predicate| format!(" if ({predicate})")).unwrap_or_default();
        let version = |this: &Self, has_checks: bool| {
            let limit = |each: &Coordinate| each.limit.clone().filter(|_| has_checks);
            let indices = address
                .coordinates
                .iter()
                .map(|each| checked(each.in_lane(has_checks && !each.is_planned), 0, limit(each).as_ref()));
            format!("{}{guard} {}", lane_loop(address.lanes), action(this.element(&address, indices, 0)))
        };
        let tests =
            address.coordinates.iter().filter_map(|each| Some((each, each.limit.as_ref()?))).map(|(each, limit)| {
                each.stride.map(|_| format!("fits({}, 0, {}, {limit})", each.text, each.reach(address.lanes)))
            });
        match tests.collect::<Option<Vec<String>>>().filter(|tests| !tests.is_empty() && address.lanes > 1) {
            None => self.line(version(self, true)),
            Some(tests) => {
                self.under(format!("if ({}) {{", tests.join(" && ")), |this| this.line(version(this, false)));
                self.braced("} else", |this| this.line(version(this, true)));
            }
        }
    }
}

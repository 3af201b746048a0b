//! Works out the entry's arguments. Scalars and sizes are settled first, since any shape may mention any of them.

use rustc_hash::FxHashMap;

use super::{Inputs, Notation, SAME, bad_input, last, rank_of};
use crate::diagnostic::{Code, Diagnostic, words};
use crate::engine::buffer::{self, Buffer};
use crate::engine::{Argument, formats};
use crate::host::Host;
use crate::ir::{Arena, ExprId, Extent, Function, Id, Param, Scalar, Type, VarId, arith, eval};

/// Every size that is made up is the same, so that shapes agree.
const SAMPLE_SIZE: u64 = 16;
/// Any other scalar is small enough to be an index.
const SAMPLE_SCALAR: u64 = 3;

pub struct Binder<'a> {
    host: &'a dyn Host,
    inputs: &'a Inputs,
    function: &'a Function,
    ir: &'a Arena,
    /// The lanes of each scalar parameter and size name, and where they came from.
    values: FxHashMap<VarId, (Vec<u64>, String)>,
    may_make_up: bool,
    made_up: bool,
}

/// What the user said about one buffer.
struct Given {
    extents: Vec<i32>,
    /// `--size` gives none.
    data: Option<Buffer>,
    origin: String,
}

impl<'a> Binder<'a> {
    pub fn new(host: &'a dyn Host, inputs: &'a Inputs, function: &'a Function, may_make_up: bool) -> Self {
        Binder { host, inputs, function, ir: &function.ir, values: Default::default(), may_make_up, made_up: false }
    }

    /// The arguments, and whether any of them was made up.
    pub fn bind(mut self) -> Result<(Vec<Argument>, bool), Diagnostic> {
        let params = &self.function.params;
        self.read_scalars()?;
        let given: Vec<Option<Given>> = params.iter().map(|param| self.given(param)).collect::<Result<_, _>>()?;
        for (param, given) in params.iter().zip(&given) {
            if let Some(given) = given {
                self.learn_sizes(param, given);
            }
        }
        self.settle_the_rest()?;
        let arguments = params.iter().zip(given).map(|(param, given)| self.argument(param, given));
        Ok((arguments.collect::<Result<_, _>>()?, self.made_up))
    }

    pub fn read_scalars(&mut self) -> Result<(), Diagnostic> {
        for param in &self.function.params {
            if let Some(lanes) = param.default.and_then(|default| eval::evaluate(self.ir, default, &|_| None)) {
                self.values.insert(param.var, (lanes, "its default".into()));
            }
        }
        for var in self.function.inputs() {
            let (name, ty) = (&self.ir[var].name, self.ir[var].ty);
            if let Some(text) = last(&self.inputs.args, name) {
                let prefix = self.inputs.notation.prefix();
                let flag = format!("`{prefix}arg {name}={}`", words::excerpt(text));
                let error = || self.at(var, bad_input(format!("{flag} is not a valid {ty}")).help(how_to_write(ty)));
                self.values.insert(var, (read_lanes(ty, text).ok_or_else(error)?, flag));
            }
        }
        Ok(())
    }

    fn given(&mut self, param: &Param) -> Result<Option<Given>, Diagnostic> {
        let (name, rank) = (&self.ir[param.var].name, rank_of(param));
        let element = self.ir[param.var].ty.scalar;
        let prefix = self.inputs.notation.prefix();
        let with_data = |data: Buffer, origin| Given { extents: data.extents.clone(), data: Some(data), origin };
        let given = if let Some(other) = self.same_as(param)? {
            let given = self.given(&self.function.params[other])?;
            return Ok(given.map(|given| Given { data: None, ..given }));
        } else if param.shape.is_none() && !self.has_data(param) {
            return Ok(None);
        } else if self.ir[param.var].ty.element().is_ref() {
            Err(bad_input(format!("`{name}` holds references, so `{}` cannot be the entry", self.function.name)))
        } else if let Some(spec) = last(&self.inputs.files, name) {
            let data = formats::read(self.host, &self.seeded(param, spec), element, rank);
            data.map(|data| with_data(data, format!("`{prefix}in {name}={spec}`")))
        } else if let Some(text) = last(&self.inputs.sizes, name) {
            let origin = format!("`{prefix}size {name}={text}`");
            match buffer::read_extents(text).filter(|extents| extents.len() == rank) {
                Some(extents) => Ok(Given { extents, data: None, origin }),
                None => Err(bad_input(format!("{origin} is not a shape with {}", words::count(rank, "extent")))
                    .help(format!("write it as `{prefix}size {name}={}`", example_size(param)))),
            }
        } else if param.is_out {
            return Ok(None);
        } else {
            let random = format!("`{prefix}in {name}=random:{}`", example_size(param));
            let help = match self.inputs.notation {
                Notation::Directive => format!("pass {random}"),
                Notation::Command if rank == 1 => format!("pass `:in {name}=1,2,3`, `:in {name}=FILE` or {random}"),
                _ => format!("pass `{prefix}in {name}=FILE`, or {random}"),
            };
            return self.make_up(param.var, help).map(|()| None);
        };
        given.map(Some).map_err(|error| self.at(param.var, error))
    }

    fn has_data(&self, param: &Param) -> bool {
        last(&self.inputs.files, &self.ir[param.var].name).is_some()
    }

    /// The position of the parameter whose buffer this one is to share, if any.
    fn same_as(&self, param: &Param) -> Result<Option<usize>, Diagnostic> {
        let shared_by = |param: &Param| last(&self.inputs.files, &self.ir[param.var].name)?.strip_prefix(SAME);
        let Some(name) = shared_by(param) else { return Ok(None) };
        let refusal = |why: &str| {
            let prefix = self.inputs.notation.prefix();
            let flag = format!("`{prefix}in {}={SAME}{}`", self.ir[param.var].name, words::excerpt(name));
            Err(self.at(param.var, bad_input(format!("{flag} names {why}"))))
        };
        let params = &self.function.params;
        let Some(position) = params.iter().position(|other| *self.ir[other.var].name == *name) else {
            return refusal("no buffer or reference");
        };
        let other = &params[position];
        let has_its_rank = param.shape.is_none() || other.shape.is_some() && rank_of(other) == rank_of(param);
        if self.ir[other.var].ty != self.ir[param.var].ty || !has_its_rank {
            return refusal("a parameter of another type");
        }
        if shared_by(other).is_some() || other.shape.is_none() && !self.has_data(other) {
            return refusal("a parameter that has no buffer of its own");
        }
        Ok(Some(position))
    }

    /// Gives each input a seed of its own, or `a - b` on two random buffers would be all zeros.
    fn seeded(&self, param: &Param, spec: &str) -> String {
        let earlier = self.function.params.iter().take_while(|other| other.var != param.var);
        match (spec.strip_prefix("random:").and_then(buffer::read_extents), earlier.count()) {
            (Some(_), position @ 1..) => format!("{spec}:{position}"),
            _ => spec.into(),
        }
    }

    /// A name takes its value from any buffer that has it as a whole extent, not only from the first that mentions it.
    fn learn_sizes(&mut self, param: &Param, given: &Given) {
        for (&extent, &actual) in param.extents().iter().zip(&given.extents) {
            let var = match extent {
                Extent::Binds(var) => Some(var),
                Extent::Equals(expr) => self.ir.as_var(expr),
            };
            if let Some(var) = var {
                self.values.entry(var).or_insert_with(|| (vec![actual as u64], given.origin.clone()));
            }
        }
    }

    fn settle_the_rest(&mut self) -> Result<(), Diagnostic> {
        for var in self.function.inputs() {
            let (name, ty) = (&self.ir[var].name, self.ir[var].ty);
            if ty.is_ref() || self.values.contains_key(&var) {
                continue;
            }
            let prefix = self.inputs.notation.prefix();
            let mut help = format!("pass `{prefix}arg {name}=VALUE`");
            let sized = self.function.params.iter().find(|param| self.shape_uses(param, var));
            if let Some(param) = sized.filter(|param| param.is_out) {
                help += &format!(", or `{prefix}size {}={}`", self.ir[param.var].name, example_size(param));
            }
            self.make_up(var, help)?;
            let sample = from_count(ty.scalar, if sized.is_some() { SAMPLE_SIZE } else { SAMPLE_SCALAR });
            self.values.insert(var, (vec![sample; ty.lanes.into()], "a sample".into()));
        }
        Ok(())
    }

    fn shape_uses(&self, param: &Param, var: VarId) -> bool {
        param.extents().iter().any(|&extent| match extent {
            Extent::Binds(size) => size == var,
            Extent::Equals(expr) => self.names_in(expr).contains(&var),
        })
    }

    fn names_in(&self, expr: ExprId) -> Vec<VarId> {
        let (mut names, mut pending) = (Vec::new(), vec![expr]);
        while let Some(expr) = pending.pop() {
            names.extend(self.ir.as_var(expr));
            pending.extend(self.ir.args(expr));
        }
        names.sort();
        names.dedup();
        names
    }

    /// Notes that `var` needs a sample, or fails if samples are not wanted.
    fn make_up(&mut self, var: VarId, help: String) -> Result<(), Diagnostic> {
        self.made_up = true;
        let missing = || bad_input(format!("`{}` needs a value for `{}`", self.function.name, self.ir[var].name));
        if self.may_make_up { Ok(()) } else { Err(missing().label(self.ir[var].span, "this is missing").help(help)) }
    }

    fn argument(&self, param: &Param, given: Option<Given>) -> Result<Argument, Diagnostic> {
        if let Some(other) = self.same_as(param)? {
            self.extents(param, given.as_ref()).map_err(|error| self.at(param.var, error))?;
            return Ok(Argument::SameAs(other));
        }
        if param.shape.is_none() {
            return Ok(match given.and_then(|given| given.data) {
                Some(data) => Argument::Buffer(data),
                // Only a reference has no value by now, and it is null.
                None => Argument::Value(self.value(param.var).unwrap_or(vec![0])),
            });
        }
        let element = self.ir[param.var].ty.scalar;
        let buffer = self.extents(param, given.as_ref()).and_then(|extents| match given.and_then(|given| given.data) {
            Some(data) => Ok(data),
            None if param.is_out => Buffer::zeroed(element, extents),
            None => {
                let mut rng = fastrand::Rng::with_seed(param.var.index() as u64);
                let samples = std::iter::repeat_with(|| from_count(element, rng.u64(..SAMPLE_SIZE)));
                Buffer::from_values(element, extents, samples)
            }
        });
        buffer.map(Argument::Buffer).map_err(|error| self.at(param.var, error))
    }

    /// The extents that the parameter's shape comes to, which must be those that were given.
    fn extents(&self, param: &Param, given: Option<&Given>) -> Result<Vec<i32>, Diagnostic> {
        let name = &self.ir[param.var].name;
        let settle = |(dimension, &extent): (usize, &Extent)| {
            let (lanes, names) = match extent {
                Extent::Binds(var) => (self.value(var), vec![var]),
                Extent::Equals(expr) => (eval::evaluate(self.ir, expr, &|var| self.value(var)), self.names_in(expr)),
            };
            let needed = lanes.and_then(|lanes| lanes.first().map(|&bits| bits as i32));
            let problem = match (needed, given) {
                (None, _) => "cannot be worked out before the run".into(),
                (Some(needed), Some(Given { extents, origin, .. })) if extents[dimension] != needed => {
                    format!("must be {needed}, but {origin} makes it {}", extents[dimension])
                }
                (Some(needed @ ..0), _) => format!("would be {needed}, a negative extent"),
                (Some(needed), _) => return Ok(needed),
            };
            let message = format!("extent {} in the shape of `{name}` {problem}", dimension + 1);
            let reasons = names.into_iter().filter_map(|var| self.provenance(var));
            Err(reasons.fold(Diagnostic::error(Code::Shape, message), Diagnostic::note))
        };
        param.extents().iter().enumerate().map(settle).collect()
    }

    fn value(&self, var: VarId) -> Option<Vec<u64>> {
        self.values.get(&var).map(|(lanes, _)| lanes.clone())
    }

    fn provenance(&self, var: VarId) -> Option<String> {
        let (lanes, origin) = self.values.get(&var)?;
        Some(format!("`{}` is {}, from {origin}", self.ir[var].name, self.ir[var].ty.show(lanes)))
    }

    fn at(&self, var: VarId, error: Diagnostic) -> Diagnostic {
        error.label(self.ir[var].span, "declared here")
    }
}

/// One value for all the lanes, or a value for each.
fn read_lanes(ty: Type, text: &str) -> Option<Vec<u64>> {
    let lanes: Vec<u64> = text.split(',').map(|lane| ty.scalar.read(lane.trim())).collect::<Option<_>>()?;
    match lanes[..] {
        [all] => Some(vec![all; ty.lanes.into()]),
        _ => (lanes.len() == usize::from(ty.lanes)).then_some(lanes),
    }
}

fn how_to_write(ty: Type) -> String {
    let lane = match ty.scalar {
        Scalar::Bool => "true or false".into(),
        scalar if scalar.is_float() => "a number such as 1.5 or 2e-3".into(),
        scalar => format!("a whole number from {} to {}", scalar.range().0, scalar.range().1),
    };
    match ty.lanes {
        1 => format!("write {lane}"),
        lanes => format!("write {lane}, either once or {lanes} times with commas between"),
    }
}

/// A small number as a value of any type. As a `bool` it is whether the number is odd.
fn from_count(scalar: Scalar, count: u64) -> u64 {
    arith::convert(Scalar::U64, scalar, count)
}

/// Extents of the right rank to show in a hint: a square, with any further dimension as deep as a colour image.
fn example_size(param: &Param) -> String {
    words::joined((0..param.extents().len()).map(|dimension| if dimension < 2 { 64 } else { 3 }), "x")
}

//! Seeded inputs for a function, with those that most often find a bug first.

use super::input::{Input, Referent};
use crate::ir::*;
use crate::validate::random::Portable;

/// How many of the programs' literals are tried, with their neighbours.
const MOST_LITERALS: usize = 48;
const SMALL: [i128; 8] = [0, 1, 2, 3, -1, 5, 9, -4];
/// Sizes stay small, but reach past a vector's width, and leave room for an input that is larger than an output.
const SIZES: [i128; 14] = [0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 16, 17, 24, 35];

/// The lengths of the buffers that references get. Nothing says how long one must be, so most are roomy.
const LENGTHS: [i32; 8] = [1, 2, 5, 16, 64, 64, 64, 64];
/// The sizes that inputs grow through when small ones do not finish.
const LARGER_SIZES: [i128; 10] = [48, 128, 256, 512, 1024, 2048, 1 << 13, 1 << 16, 1 << 20, 1 << 22];
/// An extent whose last indices do not fit in 8 bits.
const LONG: i32 = 272;

pub struct Sampler<'a> {
    function: &'a Function,
    random: fastrand::Rng,
    /// Each of the function's inputs, with whether a shape depends on it and whether it belongs to an `out` buffer.
    inputs: Vec<(&'a Var, bool, bool)>,
    literals: Vec<(Scalar, u64)>,
    /// Whether to try what only a caller can pass: one buffer twice, and an `out` buffer that is not zeros.
    is_called: bool,
}

fn from_integer(scalar: Scalar, value: i128) -> u64 {
    if scalar.is_float() { scalar.float_bits(value as f64) } else { scalar.wrap(value as u64) }
}

fn edges(scalar: Scalar) -> Vec<u64> {
    if scalar.is_float() {
        let (largest, smallest) = if scalar == Scalar::F32 { (f32::MAX.into(), 1e-45) } else { (f64::MAX, 5e-324) };
        let values = [-0.0, 0.1, -2.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, largest, -largest, smallest];
        return values.map(|value| scalar.canonical(scalar.float_bits(value))).into();
    }
    let (least, greatest) = scalar.range();
    [greatest, least, greatest - 1, least + 1, greatest / 2 + 1].map(|value| value as u64).into()
}

impl<'a> Sampler<'a> {
    pub fn new(function: &'a Function, programs: [&Program; 2], seed: u64) -> Sampler<'a> {
        Sampler::among(function, programs.iter().flat_map(|program| &program.functions), false, seed)
    }

    /// The literals that it tries are those of `others`.
    pub fn among<'o>(
        function: &'a Function,
        others: impl Iterator<Item = &'o Function>,
        is_called: bool,
        seed: u64,
    ) -> Sampler<'a> {
        let ir = &function.ir;
        let (mut in_shape, mut of_output) = (PerVar::<bool>::default(), PerVar::<bool>::default());
        for param in &function.params {
            of_output[param.var] = param.is_out;
            for extent in param.extents() {
                match *extent {
                    Extent::Binds(var) => (in_shape[var], of_output[var]) = (true, param.is_out),
                    Extent::Equals(expr) => ir.for_each_use(expr, |var, _| in_shape[var] = true),
                }
            }
        }
        let inputs = function.inputs().map(|var| (&ir[var], in_shape[var], of_output[var])).collect();
        let mut literals = std::collections::BTreeSet::new();
        for Function { ir, body, .. } in others {
            walk::for_each_operand(body, |operand| {
                ir.search(operand, |expr| {
                    literals.extend(ir.as_const(expr).map(|bits| (ir[expr].ty.scalar, bits)));
                    true
                });
            });
        }
        let (mut random, mut literals) = (fastrand::Rng::with_seed(seed), Vec::from_iter(literals));
        random.mix(&mut literals);
        literals.truncate(MOST_LITERALS);
        Sampler { function, random, inputs, literals, is_called }
    }

    /// The literals as values of this type, each with its neighbours.
    fn mentioned(&self, scalar: Scalar) -> Vec<u64> {
        let near = |&(from, bits): &(Scalar, u64)| {
            let bits = if scalar == Scalar::Bool { bits } else { arith::convert(from, scalar, bits) };
            [bits, bits.wrapping_add(1), bits.wrapping_sub(1)].map(|bits| scalar.canonical(scalar.wrap(bits)))
        };
        self.literals.iter().flat_map(near).collect()
    }

    fn value(&mut self, scalar: Scalar, style: u8) -> u64 {
        let pool = match style {
            0 => return from_integer(scalar, self.random.i128(0..8)),
            1 => return from_integer(scalar, self.random.i128(-20..40)),
            2 => edges(scalar),
            3 => self.mentioned(scalar),
            _ => vec![],
        };
        self.random.one_of(pool).unwrap_or_else(|| match scalar.is_float() {
            true => scalar.float_bits((self.random.f64() - 0.5) * 10f64.powi(self.random.i32(-2..6))),
            false => scalar.wrap(self.random.u64(..)),
        })
    }

    /// Every scalar is `value`, and so is every size; the buffers count up in small numbers.
    fn uniform(&self, value: i128) -> Input {
        let entry = |(position, &(var, is_size, is_output)): (usize, &(&Var, bool, bool))| match var.kind {
            VarKind::Buffer { .. } if is_output => vec![],
            _ if var.ty.is_ref() => (1..8).map(|at| from_integer(var.ty.scalar, (at + position as i128) % 7)).collect(),
            _ => vec![from_integer(var.ty.scalar, if is_size { value.abs() } else { value }); var.ty.lanes.into()],
        };
        Input { entries: self.inputs.iter().enumerate().map(entry).collect(), ..Input::default() }
    }

    /// The parameters' own defaults, where they have them.
    pub fn typical(&self) -> Input {
        let (mut input, ir) = (self.uniform(3), &self.function.ir);
        for ((var, entry), &(_, is_size, is_output)) in self.function.inputs().zip(&mut input.entries).zip(&self.inputs)
        {
            let default = self.function.params.iter().find(|param| param.var == var).and_then(|param| param.default);
            match default.and_then(|default| eval::evaluate(ir, default, &|_| None)) {
                Some(lanes) => *entry = lanes,
                None if is_size && ir[var].ty == Type::INT32 => *entry = vec![if is_output { 16 } else { 24 }],
                None => {}
            }
        }
        input
    }

    fn random(&mut self) -> Input {
        let (size, mut input) = (self.random.one_of(SIZES).unwrap_or(0), self.uniform(0));
        let (are_related, margin) = (self.random.bool(), self.random.one_of([0, 2, 8]).unwrap_or(0));
        for (position, entry) in input.entries.iter_mut().enumerate() {
            let (var, is_size, is_output) = self.inputs[position];
            let (scalar, style) = (var.ty.scalar, self.random.u8(..7) % 5);
            *entry = match var.kind {
                VarKind::Buffer { .. } if is_output && !(self.is_called && self.random.bool()) => continue,
                _ if var.ty.is_ref() => (0..61).map(|_| self.value(scalar, style)).collect(),
                _ if is_size && are_related => {
                    vec![from_integer(scalar, size + if is_output { 0 } else { margin }); entry.len()]
                }
                _ if is_size => vec![from_integer(scalar, self.random.one_of(SIZES).unwrap_or(0)); entry.len()],
                _ => (0..entry.len()).map(|_| self.value(scalar, style)).collect(),
            };
        }
        input
    }

    /// A small input with one of its entries changed, for each entry and each value that `values` gives for it.
    fn one_at_a_time(&mut self, most: usize, values: impl Fn(&Self, Scalar) -> Vec<u64>) -> Vec<Input> {
        let mut changes = Vec::new();
        for (position, &(var, is_size, is_output)) in self.inputs.iter().enumerate() {
            let can_vary = !(var.ty.is_ref() && is_output);
            let is_sensible = |&bits: &u64| can_vary && (!is_size || bits <= 300);
            changes.extend(values(self, var.ty.scalar).into_iter().filter(is_sensible).map(|bits| (position, bits)));
        }
        if changes.len() > most {
            self.random.mix(&mut changes);
            // So many wrong rewrites show only on a NaN that it is never left to chance.
            changes.sort_by_key(|&(position, bits)| {
                let scalar = self.inputs[position].0.ty.scalar;
                !(scalar.is_float() && scalar.float(bits).is_nan())
            });
        }
        let changed = |(position, bits): (usize, u64)| {
            let mut input = self.uniform(3);
            input.entries[position] = vec![bits; self.inputs[position].0.ty.lanes.into()];
            input
        };
        changes.into_iter().take(most).map(changed).collect()
    }

    /// Gives each reference a buffer of its own with `length` elements.
    fn with_own_buffers(&self, mut input: Input, length: i32) -> Input {
        for (position, param) in self.function.params.iter().enumerate() {
            if param.shape.is_none() && self.function.ir[param.var].ty.refs == 1 {
                input.referents.insert(position, Referent::Own(length));
            }
        }
        input
    }

    /// Chooses what each reference refers to, and which parameters share a buffer.
    fn with_random_referents(&mut self, mut input: Input) -> Input {
        let (params, ir) = (&self.function.params, &self.function.ir);
        if !self.is_called && !params.iter().any(|param| param.shape.is_none() && ir[param.var].ty.is_ref()) {
            return input;
        }
        // Buffers come first, since a reference may share that of a later parameter.
        let mut order: Vec<usize> = (0..params.len()).filter(|&at| ir[params[at].var].ty.refs == 1).collect();
        order.sort_by_key(|&at| params[at].shape.is_none());
        let (mut holders, may_share) = (Vec::<usize>::new(), self.random.bool());
        for position in order {
            let param = &params[position];
            let can_share = |&&other: &&usize| {
                let has_its_rank = self.is_called && params[other].extents().len() == param.extents().len();
                ir[params[other].var].ty == ir[param.var].ty && (param.shape.is_none() || has_its_rank)
            };
            let candidates: Vec<usize> = holders.iter().filter(can_share).copied().collect();
            if let Some(other) = self.random.one_of(candidates).filter(|_| may_share && self.random.u8(..3) > 0) {
                input.referents.insert(position, Referent::SameAs(other));
            } else if param.shape.is_some() {
                holders.push(position);
            } else if self.random.u8(..8) > 0 {
                input.referents.insert(position, Referent::Own(LENGTHS[self.random.below(LENGTHS.len())]));
                holders.push(position);
            }
        }
        input
    }

    /// [`Sampler::typical`], with a roomy buffer for each reference.
    pub fn typical_with_buffers(&self) -> Input {
        self.with_own_buffers(self.typical(), LENGTHS[LENGTHS.len() - 1])
    }

    /// Small and empty inputs, the edges of the types, the programs' literals, and then random ones.
    pub fn inputs(&mut self, count: usize) -> impl Iterator<Item = Input> {
        let mut first = vec![self.uniform(0)];
        first.extend([1, 2, 3].map(|value| self.with_own_buffers(self.uniform(value), value as i32)));
        first.push(self.typical_with_buffers());
        let small = |scalar| SMALL.map(|value| from_integer(scalar, value)).into();
        let mut planned = self.one_at_a_time(count / 5, |_, scalar| small(scalar));
        planned.extend(self.one_at_a_time(count / 6, |_, scalar| edges(scalar)));
        planned.extend(self.one_at_a_time(count / 4, |this, scalar| this.mentioned(scalar)));
        let mut planned = planned.into_iter();
        let later = std::iter::repeat_with(move || {
            let input = planned.next().unwrap_or_else(|| self.random());
            self.with_random_referents(input)
        });
        first.into_iter().chain(later).take(count)
    }

    /// Inputs that are [`LONG`] in one dimension at a time, with and without a margin around the output.
    pub fn long(&self) -> Vec<Input> {
        let (params, ir) = (&self.function.params, &self.function.ir);
        let mut inputs = Vec::new();
        for dimension in 0..params.iter().map(|param| param.extents().len()).fold(1, usize::max) {
            let mut is_long = PerVar::<bool>::default();
            for extent in params.iter().filter_map(|param| param.extents().get(dimension)) {
                match *extent {
                    Extent::Binds(var) => is_long[var] = true,
                    Extent::Equals(expr) => ir.for_each_use(expr, |var, _| is_long[var] = true),
                }
            }
            for margin in [0, 8] {
                let mut input = self.with_own_buffers(self.typical(), LONG);
                for (at, var) in self.function.inputs().enumerate().filter(|&(at, _)| self.inputs[at].1) {
                    let size = if is_long[var] { LONG } else { 4 };
                    self.set(&mut input, at, (size + if self.inputs[at].2 { 0 } else { margin }).into());
                }
                inputs.push(input);
            }
        }
        inputs.dedup();
        inputs.retain(|input| *input != self.typical());
        inputs
    }

    /// Inputs for a function that the usual ones are too small for, from the smallest.
    pub fn grown(&mut self) -> Vec<Input> {
        let is_size = |&at: &usize| self.inputs[at].1 && !self.inputs[at].0.ty.is_ref();
        let sizes: Vec<usize> = (0..self.inputs.len()).filter(is_size).collect();
        let mut grown = self.with_literal_sizes(&sizes);
        for size in LARGER_SIZES {
            // All the sizes, those of the inputs alone, each by itself, and all but each, which may count channels.
            let mut choices = vec![sizes.clone(), sizes.iter().copied().filter(|&at| !self.inputs[at].2).collect()];
            for &one in &sizes {
                choices.push(vec![one]);
                choices.push(sizes.iter().copied().filter(|&at| at != one).collect());
            }
            for large in choices {
                let mut input = self.with_own_buffers(self.typical(), size as i32);
                for &at in &sizes {
                    self.set(&mut input, at, if large.contains(&at) { size } else { 4 });
                }
                grown.push(input);
            }
            grown.push(self.with_own_buffers(self.uniform(size), size as i32));
        }
        grown
    }

    /// For a function that insists on its sizes, as in `assert(w == 640 && h == 480, ...)`.
    fn with_literal_sizes(&mut self, sizes: &[usize]) -> Vec<Input> {
        let whole = self.literals.iter().filter(|(scalar, _)| *scalar == Scalar::I32);
        let literals: Vec<i128> = whole.map(|&(_, bits)| Scalar::I32.integer(bits)).filter(|&size| size > 2).collect();
        let mut inputs = Vec::new();
        for _ in 0..if literals.is_empty() { 0 } else { 12 * sizes.len() } {
            let mut input = self.typical_with_buffers();
            for &at in sizes {
                let size = literals[self.random.below(literals.len())];
                self.set(&mut input, at, size);
            }
            inputs.push(input);
        }
        let volume = |input: &Input| sizes.iter().fold(1, |all: u64, &at| all.saturating_mul(input.entries[at][0]));
        inputs.retain(|input| volume(input) <= 1 << 20);
        inputs.sort_by_key(volume);
        inputs
    }

    fn set(&self, input: &mut Input, at: usize, value: i128) {
        input.entries[at].fill(from_integer(self.inputs[at].0.ty.scalar, value));
    }

    /// An input of the same shape, with other elements and scalars.
    pub fn refilled(&mut self, model: &Input) -> Input {
        let mut input = Input { referents: model.referents.clone(), ..self.random() };
        for (at, &(_, is_size, _)) in self.inputs.iter().enumerate() {
            if is_size {
                input.entries[at] = model.entries[at].clone();
            }
        }
        input
    }
}

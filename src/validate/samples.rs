//! Seeded inputs for a function, with those that most often find a bug first.

use super::input::Input;
use crate::ir::*;

/// How many of the programs' literals are tried, with their neighbours.
const MOST_LITERALS: usize = 48;
const SMALL: [i128; 8] = [0, 1, 2, 3, -1, 5, 9, -4];
/// Sizes stay small, but reach past a vector's width, and leave room for an input that is larger than an output.
const SIZES: [i128; 14] = [0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 16, 17, 24, 35];

pub struct Sampler<'a> {
    function: &'a Function,
    random: fastrand::Rng,
    /// Each of the function's inputs, with whether a shape depends on it and whether it belongs to an `out` buffer.
    inputs: Vec<(&'a Var, bool, bool)>,
    literals: Vec<(Scalar, u64)>,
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
        let ir = &function.ir;
        let (mut in_shape, mut of_output) = (walk::PerVar::<bool>::default(), walk::PerVar::<bool>::default());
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
        for Function { ir, body, .. } in programs.iter().flat_map(|program| &program.functions) {
            walk::for_each_operand(body, |operand| {
                ir.search(operand, |expr| {
                    literals.extend(ir.as_const(expr).map(|bits| (ir[expr].ty.scalar, bits)));
                    true
                });
            });
        }
        let (mut random, mut literals) = (fastrand::Rng::with_seed(seed), Vec::from_iter(literals));
        random.shuffle(&mut literals);
        literals.truncate(MOST_LITERALS);
        Sampler { function, random, inputs, literals }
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
        self.random.choice(pool).unwrap_or_else(|| match scalar.is_float() {
            true => scalar.float_bits((self.random.f64() - 0.5) * 10f64.powi(self.random.i32(-2..6))),
            false => scalar.wrap(self.random.u64(..)),
        })
    }

    /// Every scalar is `value`, and so is every size; the buffers count up in small numbers.
    fn uniform(&self, value: i128) -> Input {
        let entry = |(position, &(var, is_size, is_output)): (usize, &(&Var, bool, bool))| match var.kind {
            VarKind::Buffer { .. } if is_output => vec![],
            VarKind::Buffer { .. } => {
                (1..8).map(|at| from_integer(var.ty.scalar, (at + position as i128) % 7)).collect()
            }
            _ if var.ty.is_ref() => vec![0],
            _ => vec![from_integer(var.ty.scalar, if is_size { value.abs() } else { value }); var.ty.lanes.into()],
        };
        Input(self.inputs.iter().enumerate().map(entry).collect())
    }

    /// The parameters' own defaults, where they have them.
    pub fn typical(&self) -> Input {
        let (mut input, ir) = (self.uniform(3), &self.function.ir);
        for ((var, entry), &(_, is_size, is_output)) in self.function.inputs().zip(&mut input.0).zip(&self.inputs) {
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
        let (size, mut input) = (self.random.choice(SIZES).unwrap_or(0), self.uniform(0));
        let (are_related, margin) = (self.random.bool(), self.random.choice([0, 2, 8]).unwrap_or(0));
        for (position, entry) in input.0.iter_mut().enumerate() {
            let (var, is_size, is_output) = self.inputs[position];
            let (scalar, style) = (var.ty.scalar, self.random.u8(..7) % 5);
            *entry = match var.kind {
                VarKind::Buffer { .. } if !is_output => (0..61).map(|_| self.value(scalar, style)).collect(),
                _ if var.ty.is_ref() => continue,
                _ if is_size && are_related => {
                    vec![from_integer(scalar, size + if is_output { 0 } else { margin }); entry.len()]
                }
                _ if is_size => vec![from_integer(scalar, self.random.choice(SIZES).unwrap_or(0)); entry.len()],
                _ => (0..entry.len()).map(|_| self.value(scalar, style)).collect(),
            };
        }
        input
    }

    /// A small input with one of its entries changed, for each entry and each value that `values` gives for it.
    fn one_at_a_time(&mut self, most: usize, values: impl Fn(&Self, Scalar) -> Vec<u64>) -> Vec<Input> {
        let mut changes = Vec::new();
        for (position, &(var, is_size, is_output)) in self.inputs.iter().enumerate() {
            let can_vary = if matches!(var.kind, VarKind::Buffer { .. }) { !is_output } else { !var.ty.is_ref() };
            let is_sensible = |&bits: &u64| can_vary && (!is_size || bits <= 300);
            changes.extend(values(self, var.ty.scalar).into_iter().filter(is_sensible).map(|bits| (position, bits)));
        }
        if changes.len() > most {
            self.random.shuffle(&mut changes);
        }
        let changed = |(position, bits): (usize, u64)| {
            let mut input = self.uniform(3);
            input.0[position] = vec![bits; self.inputs[position].0.ty.lanes.into()];
            input
        };
        changes.into_iter().take(most).map(changed).collect()
    }

    /// Small and empty inputs, the edges of the types, the programs' literals, and then random ones.
    pub fn inputs(mut self, count: usize) -> impl Iterator<Item = Input> + 'a {
        let mut planned: Vec<Input> = [0, 1, 2, 3].map(|value| self.uniform(value)).into();
        planned.push(self.typical());
        let small = |scalar| SMALL.map(|value| from_integer(scalar, value)).into();
        planned.extend(self.one_at_a_time(count / 5, |_, scalar| small(scalar)));
        planned.extend(self.one_at_a_time(count / 6, |_, scalar| edges(scalar)));
        planned.extend(self.one_at_a_time(count / 4, |this, scalar| this.mentioned(scalar)));
        planned.into_iter().chain(std::iter::repeat_with(move || self.random())).take(count)
    }
}

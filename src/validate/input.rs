//! One input of a function, in a form that is easy to make, to shrink and to write as flags.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::diagnostic::words;
use crate::engine::{Argument, Buffer, Inputs};
use crate::ir::{Extent, Function, Param, VarId, eval};

/// No buffer that is made up has more elements.
pub const MOST_ELEMENTS: i64 = 1 << 22;
/// A buffer with more elements is spelled out in a command only if no file has them.
const MOST_SPELLED: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Input {
    /// An entry for each of [`Function::inputs`]: the lanes of a scalar or a size, or the elements of a buffer. Those
    /// are repeated to fill whatever shape the sizes give, and none at all means zeros.
    pub entries: Vec<Vec<u64>>,
    /// By the position of the parameter. A reference that is not here is null, and a buffer is one of its own.
    pub referents: BTreeMap<usize, Referent>,
    /// What `--in` gave each buffer, by the position of the parameter, if this input is the user's.
    pub files: BTreeMap<usize, String>,
}

/// The buffer that a parameter stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    /// For a reference, one of its own with this many elements.
    Own(i32),
    /// That of the parameter at this position, which has one of its own.
    SameAs(usize),
}

impl Input {
    pub fn of(function: &Function, arguments: &[Argument]) -> Input {
        let mut input = Input::default();
        for (position, (param, argument)) in function.params.iter().zip(arguments).enumerate() {
            let holder = if let Argument::SameAs(other) = argument { &arguments[*other] } else { argument };
            input.entries.push(match argument {
                Argument::Value(_) if function.ir[param.var].ty.is_ref() => vec![],
                Argument::Value(lanes) => lanes.clone(),
                Argument::Buffer(buffer) if buffer.bytes.iter().any(|&byte| byte != 0) => buffer.values().collect(),
                Argument::Buffer(_) | Argument::SameAs(_) => vec![],
            });
            match argument {
                Argument::SameAs(other) => _ = input.referents.insert(position, Referent::SameAs(*other)),
                Argument::Buffer(buffer) if param.shape.is_none() => {
                    input.referents.insert(position, Referent::Own(buffer.count() as i32));
                }
                _ => {}
            }
            let Argument::Buffer(buffer) = holder else { continue };
            for (extent, &size) in param.extents().iter().zip(&buffer.extents) {
                if let Extent::Binds(_) = extent {
                    input.entries.push(vec![size as u64]);
                }
            }
        }
        input
    }

    /// As [`Input::of`], for the arguments that `given` led to.
    pub fn of_users(function: &Function, arguments: &[Argument], given: &Inputs) -> Input {
        let mut input = Input::of(function, arguments);
        for (name, spec) in &given.files {
            if let Some(position) = function.params.iter().position(|param| *function.ir[param.var].name == **name) {
                input.files.insert(position, spec.clone());
            }
        }
        input
    }

    pub fn entry(&self, function: &Function, var: VarId) -> Option<&Vec<u64>> {
        self.entries.get(function.inputs().position(|input| input == var)?)
    }

    /// `None` if a shape comes out negative or too large.
    pub fn arguments(&self, function: &Function) -> Option<Vec<Argument>> {
        // A parameter that shares a buffer has that buffer's sizes, whatever its entries say.
        let mut shared_sizes = FxHashMap::default();
        for (&position, referent) in &self.referents {
            let Referent::SameAs(other) = *referent else { continue };
            let extents = self.extents(function, &function.params[other], &shared_sizes)?;
            for (extent, size) in function.params[position].extents().iter().zip(extents) {
                if let Extent::Binds(var) = *extent {
                    shared_sizes.insert(var, size);
                }
            }
        }
        let mut arguments = Vec::new();
        for (position, param) in function.params.iter().enumerate() {
            let (ty, entry) = (function.ir[param.var].ty, self.entry(function, param.var)?);
            let buffer = |extents: Vec<i32>| {
                let count = extents.iter().fold(1i64, |count, &extent| count.saturating_mul(extent.max(1).into()));
                if count > MOST_ELEMENTS || ty.element().is_ref() {
                    return None;
                }
                Buffer::from_values(ty.scalar, extents, entry.iter().copied().cycle()).ok().map(Argument::Buffer)
            };
            arguments.push(match self.referents.get(&position) {
                Some(&Referent::SameAs(other)) => Argument::SameAs(other),
                Some(&Referent::Own(length)) => buffer(vec![length])?,
                None if param.shape.is_some() => buffer(self.extents(function, param, &shared_sizes)?)?,
                None if ty.is_ref() => Argument::Value(vec![0]),
                None => Argument::Value(entry.clone()),
            });
        }
        Some(arguments)
    }

    fn extents(&self, function: &Function, param: &Param, shared: &FxHashMap<VarId, i32>) -> Option<Vec<i32>> {
        let value = |var: VarId| match shared.get(&var) {
            Some(&size) => Some(vec![size as u64]),
            None => self.entry(function, var).cloned(),
        };
        let size = |extent: &Extent| {
            let lanes = match *extent {
                Extent::Binds(var) => value(var),
                Extent::Equals(expr) => eval::evaluate(&function.ir, expr, &value),
            };
            Some(*lanes?.first()? as i32)
        };
        param.extents().iter().map(size).collect()
    }

    /// Whether its buffers are short enough to write in a command.
    pub fn is_short(&self) -> bool {
        self.entries.iter().all(|entry| entry.len() <= MOST_SPELLED)
    }

    /// Each flag that gives this input to `irlang run`, without its dashes, and with its value.
    pub fn flags(&self, function: &Function) -> Vec<(&'static str, String)> {
        let mut flags = Vec::new();
        let arguments = self.arguments(function).unwrap_or_default();
        for (position, (param, argument)) in function.params.iter().zip(arguments).enumerate() {
            let var = &function.ir[param.var];
            let show = |values: Vec<u64>| words::joined(values.into_iter().map(|bits| var.ty.scalar.show(bits)), ",");
            let period = self.entry(function, param.var).map_or(0, Vec::len);
            let (flag, value) = match argument {
                Argument::Value(_) if var.ty.is_ref() => continue,
                Argument::Value(lanes) => ("arg", show(lanes)),
                Argument::SameAs(other) => ("in", format!("same:{}", function.ir[function.params[other].var].name)),
                Argument::Buffer(buffer) if param.is_out && period == 0 => {
                    ("size", words::joined(&buffer.extents, "x"))
                }
                Argument::Buffer(_) if period > MOST_SPELLED && self.files.contains_key(&position) => {
                    ("in", self.files[&position].clone())
                }
                Argument::Buffer(buffer) => {
                    let values = show(buffer.values().take(period.max(1)).collect());
                    ("in", format!("values:{}:{values}", words::joined(&buffer.extents, "x")))
                }
            };
            flags.push((flag, format!("{}={value}", var.name)));
        }
        flags
    }
}

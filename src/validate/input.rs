//! One input of a function, in a form that is easy to make, to shrink and to write as flags.

use crate::diagnostic::words;
use crate::engine::{Argument, Buffer};
use crate::ir::{Extent, Function, VarId, VarKind, eval};

/// No buffer that is made up has more elements.
const MOST_ELEMENTS: i64 = 1 << 22;
/// A buffer with more elements is not spelled out in a command.
const MOST_SHOWN: usize = 4096;

/// An entry for each of [`Function::inputs`]: the lanes of a scalar or a size, or the elements of a buffer. Those are
/// repeated to fill whatever shape the sizes give, and none at all means zeros.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Input(pub Vec<Vec<u64>>);

impl Input {
    pub fn of(function: &Function, arguments: &[Argument]) -> Input {
        let mut entries = Vec::new();
        for (param, argument) in function.params.iter().zip(arguments) {
            match argument {
                Argument::Value(lanes) => entries.push(lanes.clone()),
                Argument::Buffer(buffer) => {
                    entries.push(if param.is_out { vec![] } else { buffer.values().collect() });
                    let sizes = param.extents().iter().zip(&buffer.extents);
                    entries.extend(
                        sizes.filter(|size| matches!(size.0, Extent::Binds(_))).map(|size| vec![*size.1 as u64]),
                    );
                }
            }
        }
        Input(entries)
    }

    pub fn entry(&self, function: &Function, var: VarId) -> Option<&Vec<u64>> {
        self.0.get(function.inputs().position(|input| input == var)?)
    }

    /// `None` if a shape comes out negative or too large.
    pub fn arguments(&self, function: &Function) -> Option<Vec<Argument>> {
        let value = |var: VarId| self.entry(function, var).cloned();
        let extent = |extent: &Extent| {
            let lanes = match *extent {
                Extent::Binds(var) => value(var),
                Extent::Equals(expr) => eval::evaluate(&function.ir, expr, &value),
            };
            Some(*lanes?.first()? as i32)
        };
        let argument = |param: &crate::ir::Param| {
            let (Some(shape), ty) = (&param.shape, function.ir[param.var].ty) else {
                return value(param.var).map(Argument::Value);
            };
            let extents: Vec<i32> = shape.iter().map(extent).collect::<Option<_>>()?;
            let count = extents.iter().fold(1i64, |count, &extent| count.saturating_mul(extent.max(1).into()));
            let elements = self.entry(function, param.var)?.iter().copied().cycle();
            let is_possible = count <= MOST_ELEMENTS && !ty.element().is_ref();
            is_possible.then(|| Buffer::from_values(ty.scalar, extents, elements).ok())?.map(Argument::Buffer)
        };
        function.params.iter().map(argument).collect()
    }

    /// The flags that give this input to `irlang run`, each quoted for a shell.
    pub fn flags(&self, function: &Function) -> Vec<String> {
        let mut flags = Vec::new();
        for (param, argument) in function.params.iter().zip(self.arguments(function).unwrap_or_default()) {
            let var = &function.ir[param.var];
            let show =
                |values: &mut dyn Iterator<Item = u64>| words::joined(values.map(|bits| var.ty.scalar.show(bits)), ",");
            let (flag, value) = match argument {
                Argument::Value(_) if var.ty.is_ref() && var.kind == VarKind::Param => continue,
                Argument::Value(lanes) => ("arg", show(&mut lanes.into_iter())),
                Argument::Buffer(buffer) if param.is_out => ("size", words::joined(&buffer.extents, "x")),
                Argument::Buffer(buffer) => {
                    let period = self.entry(function, param.var).map_or(1, |elements| elements.len().max(1));
                    let values = if period.min(buffer.count()) > MOST_SHOWN {
                        "...".into()
                    } else {
                        show(&mut buffer.values().take(period))
                    };
                    ("in", format!("values:{}:{values}", words::joined(&buffer.extents, "x")))
                }
            };
            flags.push(format!("--{flag} {}", shell_word(&format!("{}={value}", var.name))));
        }
        flags
    }
}

/// The word as it must be typed.
pub fn shell_word(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "=,:._/-".contains(c));
    if is_plain { word.into() } else { shlex::try_quote(word).map_or(String::new(), Into::into) }
}

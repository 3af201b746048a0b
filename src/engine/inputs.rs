//! What the user gives a run and wants saved from it, as the flags spell it.

mod binder;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use self::binder::Binder;
use super::buffer::Buffer;
use super::{Argument, formats};
use crate::destination::Destination;
use crate::diagnostic::{Code, Diagnostic, words};
use crate::host::Host;
use crate::ir::{FuncId, Function, Param, Program, Scalar, VarKind};

/// What comes before the name in `--in q=same:p`.
const SAME: &str = "same:";

/// Each list pairs a name with what it is given. The last of a repeated name wins.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// `--entry blur`
    pub entry: Option<String>,
    /// `--arg n=3`
    pub args: Vec<(String, String)>,
    /// `--in image=photo.png`, or `--in q=same:p` for the buffer of another parameter.
    pub files: Vec<(String, String)>,
    /// `--out result=out.npy`
    pub outputs: Vec<(String, PathBuf)>,
    /// `--size result=640x480`
    pub sizes: Vec<(String, String)>,
    /// The job's other inputs, such as the program's file. No output may replace them.
    pub also_read: Vec<PathBuf>,
    pub notation: Notation,
}

/// How the user writes inputs, and so how an error must name them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Notation {
    /// `--arg`, on the command line.
    #[default]
    Flag,
    /// `:arg`, in the REPL.
    Command,
    /// `@arg`, in a lesson, which cannot name a file.
    Directive,
}

impl Notation {
    fn prefix(self) -> &'static str {
        match self {
            Notation::Flag => "--",
            Notation::Command => ":",
            Notation::Directive => "@",
        }
    }
}

impl Inputs {
    /// The function that the run starts in.
    pub fn entry(&self, program: &Program) -> Result<FuncId, Diagnostic> {
        let Some(name) = &self.entry else {
            return program.default_entry().ok_or_else(|| bad_input("the program has nothing to run".into()));
        };
        program.find(name).ok_or_else(|| {
            let names: Vec<&str> = program.functions.iter().map(|function| &*function.name).collect();
            bad_input(format!("there is no function `{name}`")).maybe_help(suggest(name, &names))
        })
    }

    /// Whether any parameter is given a value, data or a size.
    pub fn gives_anything(&self) -> bool {
        !(self.args.is_empty() && self.files.is_empty() && self.sizes.is_empty())
    }

    /// The element type of the file that `--in` gives for this buffer.
    pub fn element_in_file(&self, host: &dyn Host, name: &str) -> Option<Scalar> {
        formats::element_of(host, last(&self.files, name)?.as_ref())
    }

    /// The files that the job reads.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let is_recipe = |spec: &str| spec.starts_with("random:") || spec.starts_with("values:");
        let buffers = self.files.iter().filter(move |(_, spec)| !is_recipe(spec)).map(|(_, path)| path.into());
        buffers.chain(self.also_read.iter().cloned())
    }

    /// Fails if a file that `--out` names must not or cannot be written.
    pub fn check_outputs(&self, host: &dyn Host) -> Result<(), Diagnostic> {
        self.outputs.iter().try_for_each(|(_, path)| self.destination(host, path).map(drop))
    }

    fn destination<'h>(&self, host: &'h dyn Host, path: &Path) -> Result<Destination<'h>, Diagnostic> {
        Destination::new(host, path, formats::kind_of(path)?, &Vec::from_iter(self.paths()))
    }

    /// An argument for each parameter of `function`, for a run whose results the user will rely on.
    pub fn bind(&self, host: &dyn Host, function: &Function) -> Result<Vec<Argument>, Diagnostic> {
        function.check_certain().map_err(|error| match self.notation {
            Notation::Command => error.note("in the REPL, write `:set FLAG VALUE` for such a flag, and `:load` again"),
            _ => error,
        })?;
        Ok(self.bind_all(host, function, false)?.0)
    }

    /// Like [`Inputs::bind`], but makes up whatever is missing, and says whether anything was.
    pub fn bind_with_samples(&self, host: &dyn Host, function: &Function) -> Result<(Vec<Argument>, bool), Diagnostic> {
        self.bind_all(host, function, true)
    }

    /// Refuses what is wrong with these inputs whatever others join them: a name, a value or a file.
    pub fn check(&self, host: &dyn Host, function: &Function) -> Result<(), Diagnostic> {
        self.check_names(function)?;
        Binder::new(host, self, function, false).read_scalars()?;
        for param in &function.params {
            let var = &function.ir[param.var];
            if let Some(spec) = last(&self.files, &var.name).filter(|spec| !spec.starts_with(SAME)) {
                formats::read(host, spec, var.ty.scalar, rank_of(param))?;
            }
        }
        Ok(())
    }

    /// Saves every buffer that `--out` names, or none of them.
    pub fn write_outputs(
        &self,
        host: &dyn Host,
        function: &Function,
        arguments: &[Argument],
    ) -> Result<(), Diagnostic> {
        let encode =
            |(path, buffer): (&PathBuf, &Buffer)| Ok((self.destination(host, path)?, formats::encode(path, buffer)?));
        let encoded: Result<Vec<_>, Diagnostic> =
            self.saved(host, function, arguments)?.into_iter().map(encode).collect();
        Destination::write_all(host, &encoded?)
    }

    fn bind_all(
        &self,
        host: &dyn Host,
        function: &Function,
        may_make_up: bool,
    ) -> Result<(Vec<Argument>, bool), Diagnostic> {
        self.check_names(function)?;
        let (arguments, made_up) = Binder::new(host, self, function, may_make_up).bind()?;
        for (path, buffer) in self.saved(host, function, &arguments)? {
            let writable = formats::check_writable(path, buffer.element, &buffer.extents)
                .and_then(|()| self.destination(host, path));
            // The flag is at fault, as there is no data yet.
            writable.map_err(|mut error| {
                error.code = Some(Code::Input);
                error
            })?;
        }
        Ok((arguments, made_up))
    }

    /// The buffer that goes to each file.
    fn saved<'a>(
        &'a self,
        host: &dyn Host,
        function: &Function,
        arguments: &'a [Argument],
    ) -> Result<BTreeMap<&'a PathBuf, &'a Buffer>, Diagnostic> {
        let mut saved: BTreeMap<&PathBuf, &Buffer> = BTreeMap::new();
        for (param, argument) in function.params.iter().zip(arguments) {
            let name = &function.ir[param.var].name;
            let Some(path) = last(&self.outputs, name) else { continue };
            let holder = if let Argument::SameAs(other) = argument { &arguments[*other] } else { argument };
            let Argument::Buffer(buffer) = holder else {
                let prefix = self.notation.prefix();
                let error = bad_input(format!("{prefix}out names `{name}`, which is null"));
                return Err(error.help(format!("give it a buffer with `{prefix}in {name}=FILE`")));
            };
            if saved.keys().any(|&other| other == path || host.is_same_file(other, path)) {
                return Err(bad_input(format!("two buffers would be written to {}", path.display())));
            }
            saved.insert(path, buffer);
        }
        Ok(saved)
    }

    /// Refuses a name that its flag cannot apply to, since ignoring it would hide a slip.
    fn check_names(&self, function: &Function) -> Result<(), Diagnostic> {
        let (ir, prefix) = (&function.ir, self.notation.prefix());
        let buffers = |wanted: &dyn Fn(&Param) -> bool| -> Vec<&str> {
            let can_have_one = |param: &Param| param.shape.is_some() || ir[param.var].ty.refs == 1;
            let params = function.params.iter().filter(|param| can_have_one(param) && wanted(param));
            params.map(|param| &*ir[param.var].name).collect()
        };
        // A file for an `out` buffer is surely a slip for `--out`. These two stand for what a caller might pass.
        let is_as_in_a_call = |param: &Param| {
            last(&self.files, &ir[param.var].name)
                .is_some_and(|spec| spec.starts_with(SAME) || spec.starts_with("values:"))
        };
        let scalars = function.inputs().filter(|&var| !ir[var].ty.is_ref()).map(|var| &*ir[var].name).collect();
        for (flag, given, noun, allowed) in [
            ("arg", names(&self.args), "scalar parameter or size", scalars),
            ("in", names(&self.files), "input buffer", buffers(&|param| !param.is_out || is_as_in_a_call(param))),
            ("size", names(&self.sizes), "`out` buffer", buffers(&|param| param.is_out)),
            ("out", names(&self.outputs), "buffer", buffers(&|_| true)),
        ] {
            if let Some(name) = given.into_iter().find(|name| !allowed.contains(name)) {
                let error =
                    bad_input(format!("{prefix}{flag} names `{name}`, but `{}` has no such {noun}", function.name));
                return Err(error.maybe_help(right_flag(function, name, prefix).or_else(|| suggest(name, &allowed))));
            }
        }
        Ok(())
    }
}

/// How to set `name`, if the function has it after all.
fn right_flag(function: &Function, name: &str, prefix: &str) -> Option<String> {
    let var = function.inputs().find(|&var| *function.ir[var].name == *name)?;
    let is_out = function.params.iter().any(|param| param.var == var && param.is_out);
    Some(match function.ir[var].kind {
        VarKind::Buffer { .. } if is_out => format!("`{name}` starts as zeros; save it with `{prefix}out {name}=FILE`"),
        VarKind::Buffer { .. } => format!("`{name}` is an input buffer: use `{prefix}in {name}=FILE`"),
        _ if function.ir[var].ty.refs > 1 => {
            format!("`{name}` refers to references, so in the entry it is always null")
        }
        _ if function.ir[var].ty.is_ref() => {
            format!("`{name}` is a reference: give it a buffer with `{prefix}in {name}=FILE`")
        }
        _ => format!("`{name}` is not a buffer: use `{prefix}arg {name}=VALUE`"),
    })
}

/// A reference is indexed flat, so its buffer has one dimension.
fn rank_of(param: &Param) -> usize {
    param.shape.as_ref().map_or(1, Vec::len)
}

fn suggest(name: &str, choices: &[&str]) -> Option<String> {
    let all = || format!("choose {}", words::list(choices.iter().map(|choice| format!("`{choice}`")), "or"));
    words::did_you_mean(name, choices.iter().copied()).or_else(|| (1..=12).contains(&choices.len()).then(all))
}

fn names<T>(pairs: &[(String, T)]) -> Vec<&str> {
    pairs.iter().map(|(name, _)| name.as_str()).collect()
}

fn last<'a, T>(pairs: &'a [(String, T)], name: &str) -> Option<&'a T> {
    pairs.iter().rfind(|pair| pair.0 == name).map(|pair| &pair.1)
}

fn bad_input(message: String) -> Diagnostic {
    Diagnostic::error(Code::Input, message)
}

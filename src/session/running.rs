//! Inputs, and running the program on them.

use std::io::{self, Write};

use super::{Answer, Reply, Session, refuse, reply, say, say_each};
use crate::compare;
use crate::diagnostic::{Code, Diagnostic, words};
use crate::engine::{CacheShape, Executable, Inputs, Notation, Run};
use crate::host::shell;
use crate::ir::{FuncId, Function, Program};

impl Session {
    pub(super) fn entry<'p>(&self, program: &'p Program) -> Result<(FuncId, &'p Function), Diagnostic> {
        let chosen = self.inputs.entry.as_ref().and_then(|name| program.find(name));
        let none =
            || Diagnostic::error(Code::Command, "there is no program yet").help("`:load` a file, or type a statement");
        chosen.or(program.default_entry()).map(|id| (id, &program[id])).ok_or_else(none)
    }

    /// The inputs that name a parameter of this function. The others stay set, for versions that have those names.
    pub(super) fn inputs_for(&self, function: &Function) -> Inputs {
        Inputs { outputs: vec![], ..self.inputs_and_outputs_for(function) }
    }

    fn inputs_and_outputs_for(&self, function: &Function) -> Inputs {
        let has = |name: &String| function.inputs().any(|var| *function.ir[var].name == **name);
        let mut inputs = Inputs { also_read: self.input_files(), notation: Notation::Command, ..self.inputs.clone() };
        for pairs in [&mut inputs.args, &mut inputs.files, &mut inputs.sizes] {
            pairs.retain(|(name, _)| has(name));
        }
        inputs.outputs.retain(|(name, _)| has(name));
        inputs
    }

    pub(super) fn execute(&self, program: &Program, entry: FuncId, output: &mut dyn Write) -> Result<Run, Diagnostic> {
        self.execute_with(None, program, entry, output)
    }

    fn execute_with(
        &self,
        cache: Option<CacheShape>,
        program: &Program,
        entry: FuncId,
        output: &mut dyn Write,
    ) -> Result<Run, Diagnostic> {
        let arguments = self.inputs_for(&program[entry]).bind(&*self.host, &program[entry])?;
        let run = Executable::with_cache(program, cache).run(entry, arguments, &self.limits, output);
        run.result.clone().map(|()| run)
    }

    pub(super) fn run(&mut self, output: &mut dyn Write) -> Answer {
        let (id, entry) = self.entry(self.program())?;
        let inputs = self.inputs_and_outputs_for(entry);
        let arguments = inputs.bind(&*self.host, entry)?;
        let run = Executable::new(self.program()).run(id, arguments, &self.limits, output);
        run.result.clone()?;
        inputs.write_outputs(&*self.host, entry, &run.arguments)?;
        let mut lines = Vec::from_iter(inputs.outputs.iter().map(|(_, path)| format!("wrote {}", path.display())));
        if let Some(param) = entry.params.iter().find(|param| param.is_out && inputs.outputs.is_empty()) {
            lines.push(format!("done; to keep the result, write `:out {}=FILE`", entry.ir[param.var].name));
        }
        say_each(lines)
    }

    pub(super) fn stats(&mut self) -> Answer {
        let (id, entry) = self.entry(self.program())?;
        let now = self.execute_with(self.cache, self.program(), id, &mut io::sink())?;
        let first = &*self.history.program(0);
        let comparable = first.find(&entry.name).filter(|_| self.history.position() > 0);
        let before = comparable.and_then(|id| self.execute_with(self.cache, first, id, &mut io::sink()).ok());
        let before = before.map(|run| run.named_counters());
        reply(Reply::Counters(compare::counters(before.as_deref(), &now.named_counters())))
    }

    /// `:cache` alone only shows the setting.
    pub(super) fn set_cache(&mut self, setting: &str) -> Answer {
        self.cache = match setting {
            "" => self.cache,
            "on" => Some(CacheShape::default()),
            "off" => None,
            shape => match shape.parse() {
                Ok(shape) => Some(shape),
                Err(cause) => return refuse(cause, "write `:cache on`, `:cache off` or `:cache 32K,8,64`"),
            },
        };
        say(self.cache.map_or("cache: off".into(), |shape| format!("cache: {shape}")))
    }

    pub(super) fn set_entry(&mut self, name: &str) -> Answer {
        let inputs = Inputs { entry: Some(name.into()), ..self.inputs.clone() };
        inputs.entry(self.program())?;
        self.inputs = inputs;
        Ok(vec![])
    }

    /// `:arg`, `:in`, `:out` or `:size`. `NAME=` alone takes a setting back.
    pub(super) fn set(&mut self, command: &str, pairs: &str) -> Answer {
        if pairs.is_empty() {
            return self.list_inputs();
        }
        let (_, entry) = self.entry(self.program())?;
        let several = shell::split(pairs)
            .filter(|words| words.len() > 1 && words.iter().all(|word| word.find('=').is_some_and(|at| at > 0)));
        let (mut inputs, mut added) = (self.inputs.clone(), Inputs::default());
        for pair in several.unwrap_or(vec![pairs.into()]) {
            let Some((name, value)) = pair.split_once('=').map(|(name, value)| (name.trim(), value.trim())) else {
                return refuse(
                    format!("`{}` has no `=`", words::excerpt(&pair)),
                    format!("write `:{command} NAME=VALUE`"),
                );
            };
            for inputs in [&mut inputs, &mut added] {
                match command {
                    "arg" => replace(&mut inputs.args, name, value, String::from),
                    "size" => replace(&mut inputs.sizes, name, value, String::from),
                    "in" => replace(&mut inputs.files, name, value, |path| self.as_path(path).display().to_string()),
                    _ => replace(&mut inputs.outputs, name, value, |path| self.as_path(path)),
                }
            }
        }
        (added.also_read, added.notation) = (self.input_files(), Notation::Command);
        added.check(&*self.host, entry)?;
        added.check_outputs(&*self.host)?;
        self.inputs = inputs;
        Ok(vec![])
    }

    fn list_inputs(&self) -> Answer {
        let Inputs { args, files, sizes, outputs, .. } = &self.inputs;
        let mut lines = Vec::new();
        for (command, pairs) in [("arg", args), ("in", files), ("size", sizes)] {
            lines.extend(pairs.iter().map(|(name, value)| format!(":{command} {name}={value}")));
        }
        lines.extend(outputs.iter().map(|(name, path)| format!(":out {name}={}", path.display())));
        if lines.is_empty() { say("no inputs are set") } else { say_each(lines) }
    }
}

fn replace<'a, T>(pairs: &mut Vec<(String, T)>, name: &str, value: &'a str, convert: impl Fn(&'a str) -> T) {
    pairs.retain(|pair| pair.0 != name);
    pairs.extend((!value.is_empty()).then(|| (name.into(), convert(value))));
}

//! Inputs, and running the program on them.

use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};

use super::{Answer, Reply, Session, Table, listed, refuse, reply, say, say_each};
use crate::compare;
use crate::diagnostic::{Code, Diagnostic, words};
use crate::engine::{Argument, CacheShape, Executable, Inputs, Notation, Run, Skipping};
use crate::host::shell;
use crate::ir::{Extent, FuncId, Function, Program, Var};
use crate::profile::Subject;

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
        let before: Vec<u64> = arguments.iter().map(fingerprint).collect();
        let mut output = Skipping::new(0, output);
        let run = Executable::new(self.program()).run(id, arguments, &self.limits, &mut output);
        run.result.clone()?;
        inputs.write_outputs(&*self.host, entry, &run.arguments)?;
        let mut replies = Vec::new();
        for ((param, argument), before) in entry.params.iter().zip(&run.arguments).zip(before) {
            let name = &*entry.ir[param.var].name;
            let holder = if let Argument::SameAs(other) = argument { &run.arguments[*other] } else { argument };
            if let Some((_, path)) = inputs.outputs.iter().find(|output| output.0 == name) {
                replies.push(Reply::Message(format!("wrote {}", path.display())));
            } else if let Argument::Buffer(buffer) = holder
                && (param.is_out || fingerprint(argument) != before)
            {
                replies.push(Reply::Buffer(Table::of(name, buffer)));
            }
        }
        if let Some(param) = entry.params.iter().find(|param| param.is_out && inputs.outputs.is_empty()) {
            let name = &entry.ir[param.var].name;
            replies.push(Reply::Message(format!("done; to keep the result, write `:out {name}=FILE`")));
        }
        if replies.is_empty() && output.seen == 0 {
            return say("done, with nothing printed; `:stats` counts what it did");
        }
        Ok(replies)
    }

    /// The commands that would give the function the inputs that it lacks, if simple ones do.
    pub(super) fn commands_for_inputs(&self, function: &Function) -> Option<String> {
        let is_set = |name: &str| self.inputs.args.iter().chain(&self.inputs.files).any(|pair| pair.0 == name);
        let (mut scalars, mut commands) = (String::new(), Vec::new());
        for param in function.params.iter().filter(|param| param.default.is_none()) {
            let Var { name, ty, .. } = &function.ir[param.var];
            match param.shape.as_deref() {
                _ if is_set(name) => {}
                None if ty.is_number() => scalars += &format!(" {name}=2"),
                Some([Extent::Binds(_)]) if !param.is_out => commands.push(format!("`:in {name}=1,2,3`")),
                Some([Extent::Binds(_), Extent::Binds(_)]) if !param.is_out => {
                    commands.push(format!("`:in {name}=1,2,3;4,5,6;7,8,9`"));
                }
                _ => return None,
            }
        }
        commands.extend((!scalars.is_empty()).then(|| format!("`:arg{scalars}`")));
        (!commands.is_empty()).then(|| words::list(commands, "and"))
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

    pub(super) fn profile(&mut self) -> Answer {
        let (program, limits, sources) = (self.program(), &self.limits, &self.sources);
        let (entry, function) = self.entry(program)?;
        let arguments = &self.inputs_for(function).bind(&*self.host, function)?;
        let subject = Subject { program, entry, arguments, limits, sources };
        reply(Reply::Profile(subject.profile(self.cache, &mut io::sink())?.0))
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
        let code_first =
            "inputs go to parameters, so first `:load` a file, or type code that uses them, as in `a[i]*x`";
        let (_, entry) = self.entry(self.program()).map_err(|error| error.help(code_first))?;
        let (mut inputs, mut added) = (self.inputs.clone(), Inputs::default());
        for pair in split_pairs(pairs) {
            let Some((name, value)) = pair.split_once('=').map(|(name, value)| (name.trim(), value.trim())) else {
                return refuse(
                    format!("`{}` has no `=`", words::excerpt(&pair)),
                    format!("write `:{command} NAME=VALUE`"),
                );
            };
            let is_list = command == "in" && listed::is_list(value) && !self.host.exists(&self.as_path(value));
            let recipe = is_list.then(|| listed::recipe(value, entry, name)).transpose()?;
            let value = recipe.as_deref().unwrap_or(value);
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

/// Cuts `x=1 y=2`, `x=1, y=2` or `a=1, 2, 3 b=4` before each `NAME=`.
fn split_pairs(text: &str) -> Vec<String> {
    let mut pairs: Vec<String> = Vec::new();
    for word in shell::split(text).unwrap_or_default() {
        match pairs.last_mut() {
            Some(pair) if word.find('=').is_none_or(|at| at == 0) => *pair += &format!(" {word}"),
            _ => pairs.push(word),
        }
    }
    // A single pair keeps its quotes and spaces, which may be part of a path.
    if pairs.len() < 2 {
        vec![text.into()]
    } else {
        pairs.iter().map(|pair| pair.trim_end_matches(',').into()).collect()
    }
}

/// Tells whether a run has changed a buffer, without a copy of it.
fn fingerprint(argument: &Argument) -> u64 {
    let mut hasher = DefaultHasher::new();
    if let Argument::Buffer(buffer) = argument {
        hasher.write(&buffer.bytes);
    }
    hasher.finish()
}

fn replace<'a, T>(pairs: &mut Vec<(String, T)>, name: &str, value: &'a str, convert: impl Fn(&'a str) -> T) {
    pairs.retain(|pair| pair.0 != name);
    pairs.extend((!value.is_empty()).then(|| (name.into(), convert(value))));
}

//! The request that runs a program.

use std::collections::BTreeMap;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::{Map, json};

use super::{Answer, Job, decoded};
use crate::engine::{self, Argument, Executable, Inputs, Limits};
use crate::host::{Host, MemoryHost};
use crate::validate::behaviour::Capped;

#[derive(Deserialize)]
pub struct RunRequest {
    program: String,
    entry: String,
    /// What `--arg`, `--in` and `--size` would give.
    args: Vec<(String, String)>,
    buffers: Vec<(String, String)>,
    sizes: Vec<(String, String)>,
    /// The bytes of each file that `buffers` names.
    files: BTreeMap<String, String>,
    max_steps: Option<u64>,
}

impl Job<'_> {
    /// The answer has each buffer as a .npy file. One that fails still has what the program printed.
    pub(super) fn run(&mut self, request: RunRequest) -> Answer {
        let RunRequest { program, entry, args, buffers, sizes, files, max_steps } = request;
        let (program, host) = (self.program("program", program)?, MemoryHost::default());
        for (name, bytes) in &files {
            host.write(&[(Path::new(name), &decoded(bytes)?)])?;
        }
        let inputs = Inputs { entry: Some(entry), args, files: buffers, sizes, ..Inputs::default() };
        let entry = inputs.entry(&program)?;
        let (function, mut printed) = (&program[entry], Capped(vec![]));
        let limits = Limits { max_steps: max_steps.unwrap_or(u64::MAX), ..Limits::default() };
        let run = Executable::new(&program).run(entry, inputs.bind(&host, function)?, &limits, &mut printed);
        let output = String::from_utf8_lossy(&printed.0);
        if let Err(error) = run.result {
            return Ok(json!({ "error": self.errors(&[error]), "output": output }));
        }

        let mut buffers = Vec::new();
        for (param, argument) in function.params.iter().zip(&run.arguments) {
            let holder = if let Argument::SameAs(other) = argument { &run.arguments[*other] } else { argument };
            if let Argument::Buffer(buffer) = holder {
                let name = function.ir[param.var].name.to_string();
                buffers.push((name, BASE64_STANDARD.encode(engine::to_npy(buffer))));
            }
        }
        let counters =
            Map::from_iter(run.named_counters().into_iter().map(|(name, count)| (name.into(), count.into())));
        Ok(json!({ "output": output, "counters": counters, "buffers": buffers }))
    }
}

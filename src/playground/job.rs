//! A program and its pipeline, as the page's editor has them.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::flags::Flags;
use super::host::PageHost;
use crate::diagnostic::{Code, Diagnostic, Sources};
use crate::halide::{Given, Hints};
use crate::ir::{FuncId, Program, Scalar};
use crate::passes::{Options, Pipeline};
use crate::report::page::{self, Detail, ReportRequest, ReportStep};
use crate::{load, report};

/// A picture with more elements is shrunk before it is run on, since the visitor waits after each edit.
const LARGEST_PICTURE: usize = 1_000_000;

#[derive(Deserialize)]
pub struct Job {
    name: String,
    text: String,
    passes: Vec<String>,
    flags: String,
}

/// The pass at which a pipeline ended early.
#[derive(Serialize)]
struct Refusal {
    /// Its position in [`Job::passes`].
    pass: usize,
    text: String,
    /// How to have it applied all the same, if it can be.
    forced: Option<String>,
}

/// What came of a job's passes.
pub struct Trace {
    name: String,
    flags: Flags,
    sources: Sources,
    warnings: Vec<Diagnostic>,
    steps: Vec<ReportStep>,
    /// For each pass that was applied, the number of its last step. `opt` has many.
    last_steps: Vec<usize>,
    refusal: Option<Refusal>,
}

impl Job {
    /// Applies the passes until there is a step with the number `last`. A pass that fails is no error, but ends the trace.
    pub fn run(self, last: usize) -> Result<Trace, String> {
        let mut sources = Sources::default();
        let flags = Flags::parse(&self.flags).map_err(|error| report::errors(&[error], &sources))?;
        let given =
            Given { hints: &flags.hints, element_in_file: &|name| flags.inputs.element_in_file(&PageHost, name) };
        let loaded = load::text(&self.name, self.text, given, &mut sources);
        let load::Loaded { program, warnings, .. } = loaded.map_err(|errors| report::errors(&errors, &sources))?;

        let steps = vec![ReportStep::input(&program)];
        let mut trace = Trace { name: self.name, flags, sources, warnings, steps, last_steps: vec![], refusal: None };
        for (position, pass) in self.passes.iter().enumerate() {
            if trace.steps.len() > last {
                break;
            }
            match trace.steps_of(pass) {
                Ok(steps) => trace.steps.extend(steps),
                Err(errors) => {
                    let text = report::errors(&errors, &trace.sources);
                    let is_refused = errors.iter().any(|error| error.code == Some(Code::Refused));
                    let forced = pass.trim().strip_suffix(')').map(|start| format!("{start}, force)"));
                    let forced = forced.filter(|forced| is_refused && trace.steps_of(forced).is_ok());
                    trace.refusal = Some(Refusal { pass: position, text, forced });
                    break;
                }
            }
            trace.last_steps.push(trace.steps.len() - 1);
        }
        Ok(trace)
    }
}

impl Trace {
    fn program(&self) -> &Program {
        &self.steps[self.steps.len() - 1].program
    }

    fn entry(&self, program: &Program) -> Option<FuncId> {
        self.flags.inputs.entry(program).ok()
    }

    /// The steps that these passes would add.
    fn steps_of(&mut self, passes: &str) -> Result<Vec<ReportStep>, Vec<Diagnostic>> {
        let pipeline = Pipeline::parse(passes, &mut self.sources)?;
        pipeline.read_files(&PageHost, &mut self.sources)?;
        let (options, mut steps) = (Options { remarks: true, verify: true, ..Options::default() }, Vec::new());
        pipeline.run(&PageHost, &mut self.program().clone(), options, |pass, program, outcome| {
            steps.push(ReportStep::after_pass(self.steps.len() + steps.len(), pass, program, outcome));
        })?;
        Ok(steps)
    }

    fn with_request<T>(&self, make: impl FnOnce(&ReportRequest) -> Result<T, Diagnostic>) -> Result<T, String> {
        let Flags { inputs, limits, cache, hints } = &self.flags;
        let request = ReportRequest {
            host: &PageHost,
            title: &self.name,
            steps: &self.steps,
            entry: inputs.entry.as_deref(),
            loading_flags: Some(&Hints::command_line(hints.given())),
            inputs_for: &|_| inputs.clone(),
            cache: *cache,
            limits,
            sources: &self.sources,
        };
        // A report would quietly run another function than the one that `--entry` names.
        let entry = if inputs.entry.is_some() { inputs.entry(self.program()).map(drop) } else { Ok(()) };
        entry.and_then(|()| make(&request)).map_err(|error| report::errors(&[error], &self.sources))
    }

    pub fn outcome(&self, has_runs: bool) -> Result<Value, String> {
        let detail = Detail { has_runs, largest_picture: LARGEST_PICTURE, has_graphs: false };
        let report = self.with_request(|request| page::describe(request, detail))?;
        let mut outcome = json!({
            "refusal": self.refusal,
            "lastSteps": self.last_steps,
            "warnings": report::errors(&self.warnings, &self.sources),
            "buffers": self.buffers(),
        });
        outcome["report"] = report.data;
        Ok(outcome)
    }

    /// The entry's buffers, so that the page can tell where a file that is dropped on it belongs.
    fn buffers(&self) -> Vec<Value> {
        let program = &self.steps[0].program;
        let Some(function) = self.entry(program).map(|entry| &program[entry]) else { return vec![] };
        let mut buffers = Vec::new();
        for param in function.params.iter().filter(|param| param.shape.is_some()) {
            let (var, rank) = (&function.ir[param.var], param.extents().len());
            let holds_pixels = matches!(var.ty.scalar, Scalar::U8 | Scalar::U16);
            buffers
                .push(json!({ "name": &*var.name, "rank": rank, "isOut": param.is_out, "holdsPixels": holds_pixels }));
        }
        buffers
    }

    pub fn view(&self, step: usize, name: &str) -> Value {
        let program = self.steps.get(step).map_or(self.program(), |step| &step.program);
        page::graphs::describe(name, program, self.entry(program), &self.sources)
    }

    fn check_finished(&self) -> Result<(), String> {
        self.refusal.as_ref().map_or(Ok(()), |refusal| Err(refusal.text.clone()))
    }

    pub fn result_text(&self) -> Result<String, String> {
        self.check_finished()?;
        Ok(self.program().to_string())
    }

    pub fn page(&self) -> Result<String, String> {
        self.check_finished()?;
        Ok(self.with_request(page::write)?.1)
    }
}

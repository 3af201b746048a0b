//! Runs each version once, for its counters, its profile, its memory and its images.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::rc::Rc;

use serde_json::{Value, json};

use super::images::Gallery;
use super::thinning;
use super::timeline::Timeline;
use super::{ReportRequest, ReportStep};
use crate::diagnostic::{Code, render, words};
use crate::engine::{Argument, Executable, Limits, Profiling, Run};
use crate::ir::{FuncId, Function, Program, print};
use crate::limits;
use crate::profile::{Profile, Profiler, Subject};
use crate::report::{profile, uncoloured};
use crate::validate::samples::Sampler;

/// How much of what a run prints is shown.
const PRINTED_BYTES: usize = 8 << 10;
/// How many parts of a profile are shown.
const PROFILE_ROWS: usize = 500;

/// What the versions with one signature are run on.
pub struct MeasuredInputs {
    signature: String,
    pub arguments: Vec<Argument>,
    is_made_up: bool,
    /// Made-up pixels are not worth a look.
    shows_images: bool,
    /// If the pictures have been [thinned](thinning), a phrase that says how.
    pub thinned: Option<String>,
}

impl MeasuredInputs {
    /// The same with smaller pictures, if they are large.
    fn thinned(&self) -> Option<MeasuredInputs> {
        let (arguments, how) = thinning::thinned(&self.arguments)?;
        Some(MeasuredInputs { signature: self.signature.clone(), arguments, thinned: Some(how), ..*self })
    }
}

/// Why a version has no [`Measurement`].
pub struct NoRun {
    pub reason: String,
    /// What the run printed, and its error.
    pub output: String,
}

impl From<String> for NoRun {
    fn from(reason: String) -> NoRun {
        NoRun { reason, output: String::new() }
    }
}

pub struct Measurement {
    pub given: Rc<MeasuredInputs>,
    pub counters: Vec<(&'static str, u64)>,
    pub executions: Vec<Option<u64>>,
    /// A hash of what the run printed and left in its buffers.
    pub fingerprint: u64,
    /// Its operations, accesses and steps together.
    pub work: u64,
    steps: u64,
    timeline: Timeline,
    profile: Profile,
    inputs: String,
    images: Vec<Value>,
    pub output: String,
}

impl Measurement {
    pub fn to_json(&self) -> Value {
        json!({
            "counters": self.counters, "steps": self.steps, "memory": self.timeline.points(),
            "inputs": self.inputs, "isMadeUp": self.given.is_made_up, "images": self.images,
            "thinned": self.given.thinned,
            "profile": {
                "parts": profile::parts(&self.profile, PROFILE_ROWS), "misses": profile::misses(&self.profile),
                "notes": profile::notes(&[&self.profile]),
            },
        })
    }
}

pub struct Meter<'a> {
    request: &'a ReportRequest<'a>,
    limits: Limits,
    given: Option<Rc<MeasuredInputs>>,
    /// A picture with more elements than this is thinned before it is tried. With `None`, no picture ever is.
    largest_picture: Option<usize>,
    /// Once a run is too long, its rewrites are not tried.
    is_too_long: bool,
    /// How much more work may be done again, slowly, to find what is recomputed.
    recount_budget: u64,
}

impl<'a> Meter<'a> {
    pub fn new(request: &'a ReportRequest, largest_picture: usize) -> Meter<'a> {
        let max_steps = Some(request.limits.max_steps).filter(|&steps| steps != Limits::default().max_steps);
        let limits = Limits { max_steps: max_steps.unwrap_or(limits::REPORTED_STEPS), ..request.limits.clone() };
        // Whoever sets the steps has chosen how long to wait.
        let largest_picture = max_steps.is_none().then_some(largest_picture);
        Meter {
            request,
            limits,
            given: None,
            largest_picture,
            is_too_long: false,
            recount_budget: limits::RECOUNTED_WORK,
        }
    }

    pub fn measure(&mut self, step: &ReportStep, gallery: &mut Gallery) -> Result<Measurement, NoRun> {
        self.is_too_long &= step.is_rewrite;
        if self.is_too_long {
            return Err(self.too_long().into());
        }
        let program = &step.program;
        let entry = self.request.entry(program).ok_or(String::from("there is nothing to run"))?;
        let executable = Executable::profiled(program, self.request.cache, Profiling::Work);
        let given = self.given(program, entry, &executable)?;
        let measured = self.run(program, entry, &executable, given.clone(), gallery);
        // A rewrite must be run on the same input as the version before it.
        if self.is_too_long
            && !step.is_rewrite
            && self.largest_picture.is_some()
            && let Some(smaller) = given.thinned()
        {
            let smaller = self.given.insert(Rc::new(smaller)).clone();
            return self.run(program, entry, &executable, smaller, gallery);
        }
        measured
    }

    fn too_long(&self) -> String {
        let steps = words::grouped(self.limits.max_steps);
        format!("the run takes more than {steps} steps; give it smaller inputs, or raise `--max-steps`")
    }

    fn run(
        &mut self,
        program: &Program,
        entry: FuncId,
        executable: &Executable,
        given: Rc<MeasuredInputs>,
        gallery: &mut Gallery,
    ) -> Result<Measurement, NoRun> {
        let (mut timeline, mut printed) = (Timeline::default(), Printed::default());
        let (function, sources) = (&program[entry], self.request.sources);
        let subject = Subject { program, entry, arguments: &given.arguments, limits: &self.limits, sources };
        let mut profiler = Profiler::new(subject, executable);
        let watcher = &mut |event| {
            timeline.observe(event);
            profiler.observe(event);
        };
        let run = executable.watch(entry, given.arguments.clone(), &self.limits, &mut printed, watcher);
        self.is_too_long = run.result.as_ref().is_err_and(|error| error.code == Some(Code::OutOfSteps));
        if let Err(error) = &run.result {
            let reason = match (self.is_too_long, given.is_made_up) {
                (true, _) => self.too_long(),
                (_, true) => format!("on sample inputs the run stops ({error}); give it inputs of your own"),
                (_, false) => format!("the run stops ({error})"),
            };
            let error = uncoloured(&render(error, self.request.sources));
            return Err(NoRun { reason, output: printed.text() + &error });
        }
        let counters = run.counters;
        let steps = counters.iterations + counters.calls;
        let mut profile = profiler.finish(&run);
        if let Some(left) = self.recount_budget.checked_sub(profile.total.lanes + steps + counters.instructions) {
            self.recount_budget = left;
            subject.count_elements(&mut profile).map_err(|error| error.message)?;
        }
        Ok(Measurement {
            counters: run.named_counters(),
            executions: executable.executions(&run),
            output: printed.text(),
            fingerprint: printed.hash_with_buffers(&run),
            work: steps + counters.instructions + counters.ops + counters.loads + counters.stores,
            steps,
            timeline,
            profile,
            inputs: describe(function, &given.arguments),
            images: if given.shows_images { gallery.add(function, &given.arguments, &run.arguments) } else { vec![] },
            given,
        })
    }

    fn given(
        &mut self,
        program: &Program,
        entry: FuncId,
        executable: &Executable,
    ) -> Result<Rc<MeasuredInputs>, String> {
        let function = &program[entry];
        let signature = print::Context::of(program).signature(function);
        if let Some(given) = self.given.as_ref().filter(|given| given.signature == signature) {
            return Ok(given.clone());
        }
        let inputs = (self.request.inputs_for)(function);
        let mut bound = inputs.bind_with_samples(self.request.host, function);
        let fails = |arguments: &[Argument]| {
            let result = executable.run(entry, arguments.to_vec(), &self.limits, &mut io::sink()).result;
            result.is_err_and(|error| error.code != Some(Code::OutOfSteps))
        };
        // The usual samples are all of one size, but a stencil wants its input larger than its output.
        if !inputs.gives_anything() && bound.as_ref().map_or(true, |(arguments, made_up)| *made_up && fails(arguments))
        {
            let roomy = Sampler::new(function, [program; 2], 0).typical().arguments(function);
            bound = roomy.map_or(bound, |arguments| Ok((arguments, true)));
        }
        let (arguments, is_made_up) = bound.map_err(|error| error.message)?;
        let reads_buffers = function.params.iter().any(|param| param.shape.is_some() && !param.is_out);
        let shows_images = (!reads_buffers || !inputs.files.is_empty()) && function.check_certain().is_ok();
        let mut given = MeasuredInputs { signature, arguments, is_made_up, shows_images, thinned: None };
        if self.largest_picture.is_some_and(|most| thinning::has_picture_larger_than(most, &given.arguments)) {
            given = given.thinned().unwrap_or(given);
        }
        Ok(self.given.insert(Rc::new(given)).clone())
    }
}

/// "n = 3, input: uint8[640, 480]".
fn describe(function: &Function, arguments: &[Argument]) -> String {
    let each = function.params.iter().zip(arguments).map(|(param, argument)| {
        let var = &function.ir[param.var];
        match argument {
            Argument::Value(_) if var.ty.is_ref() => format!("{} = null", var.name),
            Argument::SameAs(other) => format!("{} = {}", var.name, function.ir[function.params[*other].var].name),
            Argument::Value(lanes) => format!("{} = {}", var.name, var.ty.show(lanes)),
            Argument::Buffer(buffer) => {
                format!("{}: {}[{}]", var.name, buffer.element, words::joined(&buffer.extents, ", "))
            }
        }
    });
    words::joined(each, ", ")
}

/// The start of what a run prints, and a hash of it all.
#[derive(Default)]
struct Printed {
    start: Vec<u8>,
    length: u64,
    hasher: DefaultHasher,
}

impl Printed {
    fn text(&self) -> String {
        let text = String::from_utf8_lossy(&self.start);
        match self.length - self.start.len() as u64 {
            0 => text.into(),
            more => format!("{text}\n... and {} more bytes\n", words::grouped(more)),
        }
    }

    fn hash_with_buffers(mut self, run: &Run) -> u64 {
        for argument in &run.arguments {
            if let Argument::Buffer(buffer) = argument {
                buffer.bytes.hash(&mut self.hasher);
            }
        }
        self.hasher.finish()
    }
}

impl io::Write for Printed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.start.extend(bytes.iter().take(PRINTED_BYTES - self.start.len()));
        self.length += bytes.len() as u64;
        self.hasher.write(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

//! A pipeline as data for the viewer, and as one web page that fetches nothing.
//!
//! These files work out what the viewer says, and hand it over as JSON, whose form is in `web/src/viewer/data.ts`. The
//! playground asks for the same data, and draws it with the same components.

mod checks;
pub mod graphs;
mod html;
mod images;
mod listing;
mod measure;
mod privacy;
mod remarks;
mod rows;
mod thinning;
mod timeline;

use std::sync::atomic::Ordering;

use serde_json::{Value, json};

use self::checks::Badge;
use self::images::Gallery;
use self::listing::{ListingEntry, Texts};
use self::measure::{Measurement, Meter, NoRun};
use self::privacy::Folders;
use crate::compare::{self, Counter, RemarkCounts};
use crate::diagnostic::{Code, Diagnostic, Sources, words};
use crate::engine::{CacheShape, Inputs, Limits};
use crate::host::Host;
use crate::ir::{FuncId, Function, Program};
use crate::limits;
use crate::passes::{self, Assumption, Outcome, Remark};
use crate::report::{counters, tally};

/// A program, and what made it.
#[derive(Default)]
pub struct ReportStep {
    pub number: usize,
    pub label: String,
    pub program: Program,
    pub remarks: Vec<Remark>,
    pub assumptions: Vec<Assumption>,
    /// Whether it is meant to behave as the step before it does. New code is not.
    pub is_rewrite: bool,
}

impl ReportStep {
    pub fn input(program: &Program) -> ReportStep {
        ReportStep { label: "input".into(), program: program.clone(), ..ReportStep::default() }
    }

    pub fn after_pass(number: usize, pass: &str, program: &Program, outcome: Outcome) -> ReportStep {
        let Outcome { remarks, assumptions, .. } = outcome;
        ReportStep { number, label: pass.into(), program: program.clone(), remarks, assumptions, is_rewrite: true }
    }
}

/// How much of a report to work out.
#[derive(Clone, Copy)]
pub struct Detail {
    /// Whether to run the programs, for counters, pictures and verdicts. The diffs and remarks take far less time.
    pub has_runs: bool,
    /// A picture with more elements than this is [thinned](thinning).
    pub largest_picture: usize,
    pub has_graphs: bool,
}

pub struct ReportRequest<'a> {
    pub host: &'a dyn Host,
    pub title: &'a str,
    /// At least one.
    pub steps: &'a [ReportStep],
    pub entry: Option<&'a str>,
    /// If the steps are a file and then passes on it: any flags that `irlang run` needs to load that file.
    pub loading_flags: Option<&'a str>,
    pub inputs_for: &'a dyn Fn(&Function) -> Inputs,
    pub cache: Option<CacheShape>,
    pub limits: &'a Limits,
    pub sources: &'a Sources,
}

pub struct Report {
    pub data: Value,
    /// What the user should hear without opening it, a line each.
    pub warnings: Vec<String>,
    /// Whether some step changed the behaviour.
    pub has_difference: bool,
    /// The flags after `irlang run FILE` that show the first such change, before and after the step.
    pub reproduction: Option<[String; 2]>,
}

/// One text of the program. Steps that change nothing share it.
struct ReportedVersion<'a> {
    /// The position of the step that made it.
    step: usize,
    program: &'a Program,
    entries: Vec<ListingEntry>,
    /// `None` if runs were not asked for.
    run: Option<Result<Measurement, NoRun>>,
}

impl ReportedVersion<'_> {
    fn measurement(&self) -> Option<&Measurement> {
        self.run.as_ref()?.as_ref().ok()
    }

    fn no_run(&self) -> Option<&NoRun> {
        self.run.as_ref()?.as_ref().err()
    }

    fn to_json(&self, texts: &mut Texts) -> Value {
        let (measurement, no_run) = (self.measurement(), self.no_run());
        json!({
            "step": self.step,
            "entries": listing::to_json(&self.entries, measurement.map_or(&[], |run| &run.executions), texts),
            "run": measurement.map(Measurement::to_json),
            "noRun": no_run.map(|no_run| &no_run.reason),
            "output": measurement.map(|run| &run.output).or(no_run.map(|no_run| &no_run.output)),
        })
    }
}

impl ReportRequest<'_> {
    fn entry(&self, program: &Program) -> Option<FuncId> {
        self.entry.and_then(|name| program.find(name)).or(program.default_entry())
    }

    fn stop_if_interrupted(&self) -> Result<(), Diagnostic> {
        let is_interrupted = self.limits.interrupt.load(Ordering::Relaxed);
        if is_interrupted { Err(Diagnostic::error(Code::Interrupted, "interrupted")) } else { Ok(()) }
    }
}

/// The whole report, and its web page.
pub fn write(request: &ReportRequest) -> Result<(Report, String), Diagnostic> {
    let report =
        describe(request, Detail { has_runs: true, largest_picture: limits::REPORTED_PICTURE, has_graphs: true })?;
    let page = html::page(request.host, request.title, &report.data)?;
    Ok((report, page))
}

pub fn describe(request: &ReportRequest, detail: Detail) -> Result<Report, Diagnostic> {
    let mut builder = ReportBuilder {
        request,
        folders: Folders::of(request),
        texts: Texts::default(),
        versions: vec![],
        warnings: vec![],
        has_difference: false,
        reproduction: None,
    };
    let (mut meter, mut gallery, mut steps) = (Meter::new(request, detail.largest_picture), Gallery::default(), vec![]);
    // The last step that was no rewrite, and its version.
    let mut start = (0, 0);
    for (position, step) in request.steps.iter().enumerate() {
        let before = builder.versions.len().checked_sub(1);
        let entries = listing::of(&step.program);
        if builder.versions.last().is_none_or(|last| !listing::read_alike(&last.entries, &entries)) {
            let run = detail.has_runs.then(|| meter.measure(step, &mut gallery));
            builder.versions.push(ReportedVersion { step: position, program: &step.program, entries, run });
        }
        let after = builder.versions.len() - 1;
        start = if step.is_rewrite { start } else { (position, after) };
        let (id, positions) = (step.number.to_string(), [position.saturating_sub(1), position]);
        steps.push(builder.step(&id, step, [before.unwrap_or(after), after], positions));
        request.stop_if_interrupted()?;
    }
    let assumptions = request.steps[start.0..].iter().flat_map(|step| step.assumptions.clone()).collect();
    let all = ReportStep { label: "all passes".into(), assumptions, is_rewrite: true, ..ReportStep::default() };
    // A step that is at fault has been named already.
    let mut warnings = std::mem::take(&mut builder.warnings);
    let whole = builder.step("all", &all, [start.1, builder.versions.len() - 1], [start.0, request.steps.len() - 1]);
    if warnings.is_empty() {
        warnings = std::mem::take(&mut builder.warnings);
    }
    request.stop_if_interrupted()?;

    let ReportBuilder { mut texts, versions, folders, has_difference, reproduction, .. } = builder;
    if let Some(NoRun { reason, .. }) = versions[start.1].no_run() {
        warnings.push(format!("note: the report has no counters: {reason}"));
    }
    if let Some(how) = versions[start.1].measurement().and_then(|run| run.given.thinned.as_ref()) {
        warnings.push(format!("note: the report ran on {how}; with `--max-steps N` it runs on all of it"));
    }
    let mut described = Vec::from_iter(versions.iter().map(|version| version.to_json(&mut texts)));
    for (value, version) in described.iter_mut().zip(&versions).filter(|_| detail.has_graphs) {
        let entry = request.entry(version.program);
        value["views"] = graphs::for_report(version.program, entry, version.entries.len(), request.sources);
        request.stop_if_interrupted()?;
    }
    let mut data = json!({ "title": request.title, "whole": whole, "source": texts.source_lines() });
    (data["steps"], data["versions"]) = (steps.into(), described.into());
    folders.hide_throughout(&mut data);
    // The code and the pictures are shown as they are.
    data["texts"] = texts.into_list().into();
    data["images"] = gallery.into_json().into();
    Ok(Report { data, warnings, has_difference, reproduction })
}

struct ReportBuilder<'a> {
    request: &'a ReportRequest<'a>,
    folders: Folders,
    texts: Texts<'a>,
    versions: Vec<ReportedVersion<'a>>,
    warnings: Vec<String>,
    has_difference: bool,
    reproduction: Option<[String; 2]>,
}

impl ReportBuilder<'_> {
    /// `before` and `after` are positions in `versions`, and `steps` those of the steps that made them.
    fn step(&mut self, id: &str, step: &ReportStep, [before, after]: [usize; 2], steps: [usize; 2]) -> Value {
        let (old, new) = (&self.versions[before], &self.versions[after]);
        let rows = rows::align(&old.entries, &new.entries);
        let is_checked = step.is_rewrite && before != after && new.run.is_some();
        let check = is_checked.then(|| checks::check(self.request, [old, new], step, steps));
        if let Some(check) = check.as_ref().filter(|check| check.kind == Badge::Different) {
            self.warnings.push(format!("warning: step {id}, `{}`: {}", step.label, check.headline));
            self.has_difference = true;
            self.reproduction = self.reproduction.take().or(check.flags.clone());
        }
        let labels = step.remarks.iter().flat_map(|remark| &remark.diagnostic.labels).map(|label| label.0);
        for span in new.entries.iter().map(|entry| entry.origin).chain(labels) {
            self.texts.include_source(self.request.sources, span);
        }
        let pass = passes::find(step.label.split('(').next().unwrap_or_default().trim()).filter(|_| step.is_rewrite);
        let runs = old.measurement().zip(new.measurement()).filter(|_| step.is_rewrite);
        json!({
            "id": id,
            "label": words::excerpt(&self.folders.hidden_in(&step.label)),
            "summary": pass.map(|pass| pass.summary()),
            "isRewrite": step.is_rewrite,
            "before": before,
            "after": after,
            "check": check,
            "savings": runs.map(|(old, new)| savings(old, new)),
            "tally": (!step.remarks.is_empty()).then(|| tally(&RemarkCounts::of(&step.remarks))),
            "remarks": remarks::place(&step.remarks, &rows, [&old.entries, &new.entries]),
            "remarksLeftOut": step.remarks.len().saturating_sub(remarks::MOST),
            "rows": rows::to_json(&rows),
        })
    }
}

/// The counters that differ.
fn savings(old: &Measurement, new: &Measurement) -> Vec<Value> {
    let describe = |counter: &Counter| {
        let (old, new) = (counter.before.unwrap_or(0), counter.after);
        let is_visible = counter.growth().is_some_and(|growth| growth.abs() >= counters::LEAST_PERCENT);
        let change = match counters::percentage(counter) {
            Some(share) if is_visible => share.replace('-', "−"),
            _ => format!("{}{}", if new < old { '−' } else { '+' }, words::grouped(old.abs_diff(new))),
        };
        json!({ "name": counter.name, "old": old, "new": new, "change": change })
    };
    compare::changed_counters(&old.counters, &new.counters).iter().map(describe).collect()
}

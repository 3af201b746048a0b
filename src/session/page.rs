//! `:report`, which writes the history as a web page.

use super::history::Origin;
use super::{Answer, Session, say_each};
use crate::analysis::room;
use crate::destination::{Destination, Kind};
use crate::ir::Program;
use crate::report::page::{self, ReportRequest, ReportStep};

/// Of a run of typed inputs, only this many at its end are steps, since each step holds a whole program.
const MOST_TYPED_STEPS: usize = 20;

impl Session {
    pub(super) fn report(&mut self, path: &str) -> Answer {
        let path = self.as_path(path);
        // This refuses an empty session.
        self.entry(self.program())?;
        let destination = Destination::new(&*self.host, &path, Kind::Report, &self.input_files())?;
        room::for_report(self.program())?;
        let name = self.file.as_ref().and_then(|file| file.file_name());
        let (report, html) = page::write(&ReportRequest {
            host: &*self.host,
            title: &name.map_or("REPL session".into(), |name| name.to_string_lossy()),
            steps: &self.steps(),
            entry: self.inputs.entry.as_deref(),
            loading_flags: None,
            inputs_for: &|function| self.inputs_for(function),
            cache: self.cache,
            limits: &self.limits,
            sources: &self.sources,
        })?;
        destination.write(&html)?;
        say_each(report.warnings.into_iter().chain([format!("wrote {}", path.display())]))
    }

    fn steps(&self) -> Vec<ReportStep> {
        let last = self.history.position();
        let is_typed = |number: usize| number <= last && self.history.get(number).origin == Origin::Typed;
        let mut steps: Vec<ReportStep> = Vec::new();
        for number in 0..=last {
            if (number..=number + MOST_TYPED_STEPS).all(is_typed) {
                continue;
            }
            let (version, program) = (self.history.get(number), self.history.program(number));
            if program.functions.is_empty() {
                continue;
            }
            let follows_its_parent = steps.last().is_some_and(|step| Some(step.number) == version.parent);
            steps.push(ReportStep {
                number,
                label: version.label.trim_start_matches(':').into(),
                is_rewrite: follows_its_parent && version.origin != Origin::Typed,
                program: Program::clone(&program),
                remarks: version.remarks.clone(),
                assumptions: version.assumptions.clone(),
            });
        }
        steps
    }
}

//! Applying passes, and saying what they changed and saved.

use std::io;

use super::{Answer, Session, refuse, say};
use crate::diagnostic::{Code, Diagnostic};
use crate::engine::{Executable, Limits};
use crate::ir::Program;
use crate::passes::{Options, Pipeline};
use crate::report::diff::Listing;
use crate::report::{self, counters};

/// The steps that a run for the line of counters may take, so that the reply stays quick.
const QUICK_STEPS: u64 = 5_000_000;
const LINE_WIDTH: usize = 79;

impl Session {
    pub(super) fn apply(&mut self, list: &str) -> Answer {
        let pipeline = Pipeline::parse(list, &mut self.sources)?;
        self.transform(&pipeline, &format!(":{list}"))
    }

    pub(super) fn transform(&mut self, pipeline: &Pipeline, label: &str) -> Answer {
        if self.program().functions.is_empty() {
            return refuse(
                "there is no program yet",
                "`:load` a file, or type an expression such as `(x*x + 1)*(x*x + y)`",
            );
        }
        let mut program = self.program().clone();
        let mut listing = Listing::of(&program);
        let (mut text, mut remarks, mut assumptions) = (String::new(), Vec::new(), Vec::new());
        pipeline.run(
            &mut program,
            Options { remarks: true, verify: true, ..Options::default() },
            |pass, program, mut outcome| {
                assumptions.append(&mut outcome.assumptions);
                let diff = std::mem::replace(&mut listing, Listing::of(program)).diff(&listing);
                if !diff.is_empty() && !pipeline.is_single() {
                    text += &report::heading(pass);
                }
                text += &diff;
                outcome.add_remarks_to(&mut remarks);
            },
        )?;

        let tally = report::tally(&remarks) + if remarks.is_empty() { "" } else { " (:why)" };
        if text.is_empty() {
            self.remarks = remarks;
            return say(format!("no change · {tally}\n"));
        }
        let mut parts = self.savings(&program)?;
        let (verdict, parting) = self.quick_check(&program, &assumptions);
        parts.extend([verdict, tally]);
        self.commit(program, label, remarks, self.history.current().is_formula);
        self.history.current_mut().assumptions = assumptions;
        say(text + &fill(&parts) + &parting)
    }

    /// How the counters of `after` differ from those of the current program. Only an interruption is an error.
    fn savings(&self, after: &Program) -> Result<Vec<String>, Diagnostic> {
        let bound =
            self.entry(after).and_then(|(id, entry)| Ok((id, self.inputs_for(entry).bind_with_samples(entry)?)));
        let Ok((entry, (arguments, made_up))) = bound else { return Ok(vec!["no counters: `:run` says why".into()]) };
        let limits = Limits { max_steps: QUICK_STEPS.min(self.limits.max_steps), ..self.limits.clone() };
        let mut counted = Vec::new();
        for program in [self.program(), after] {
            let run = Executable::new(program).run(entry, arguments.clone(), &limits, &mut io::sink());
            match run.result {
                Err(error) if error.code == Some(Code::Interrupted) => return Err(error),
                Err(error) if error.code == Some(Code::OutOfSteps) => {
                    return Ok(vec!["a long run: `:stats` counts it".into()]);
                }
                Err(_) if made_up => return Ok(vec!["no counters: give it inputs with `:arg` and `:in`".into()]),
                Err(_) => return Ok(vec!["no counters: `:run` says why".into()]),
                Ok(()) => counted.push(run.counters),
            }
        }
        let mut parts = counters::changes(&counted[0], &counted[1]);
        parts.extend(parts.is_empty().then(|| "same counters".into()));
        parts.extend(made_up.then(|| "on sample inputs".into()));
        Ok(parts)
    }
}

/// Joins the parts with dots, in lines that fit a small terminal.
fn fill(parts: &[String]) -> String {
    let mut lines: Vec<String> = Vec::new();
    for part in parts {
        match lines.last_mut() {
            Some(line) if line.chars().count() + 3 + part.chars().count() <= LINE_WIDTH => {
                *line += &format!(" · {part}")
            }
            _ => lines.push(part.clone()),
        }
    }
    lines.join("\n") + "\n"
}

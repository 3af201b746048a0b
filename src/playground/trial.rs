//! One program of `irlang test`. The page asks for each in turn, so that it can show how far it has got.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::host::PageHost;
use crate::diagnostic::{Diagnostic, Sources};
use crate::halide::Hints;
use crate::passes::Pipeline;
use crate::validate::generate::{Features, Forms, Recipe};
use crate::validate::replay::Replay;
use crate::validate::trial::{Case, Examiner, Symptom};
use crate::{limits, load, report};

const SHRINKING_TIME: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
#[serde(untagged)]
enum Subject {
    File(String),
    /// The generated program with this number.
    Generated(usize),
}

#[derive(Deserialize)]
pub struct Trial {
    passes: String,
    subject: Subject,
    /// Whether to shrink the program if it goes wrong.
    shrinks: bool,
}

impl Trial {
    pub fn run(&self) -> Result<Value, String> {
        let mut sources = Sources::default();
        self.grade(&mut sources).map_err(|errors| report::errors(&errors, &sources))
    }

    fn grade(&self, sources: &mut Sources) -> Result<Value, Vec<Diagnostic>> {
        let form = if Pipeline::parse(&self.passes, sources)?.takes_blocks() { Forms::Both } else { Forms::Structured };
        let program = match &self.subject {
            Subject::File(path) => load::file(&PageHost, path.as_ref(), Hints::default().alone(), sources)?.program,
            &Subject::Generated(number) => {
                let text = Recipe { seed: 0, form, features: Features::all() }.text(number);
                load::from_text(&format!("random-0-{number}"), text, sources)?
            }
        };
        let examiner = Examiner {
            host: &PageHost,
            pipeline: &|| Pipeline::parse(&self.passes, &mut Sources::default()).unwrap_or_default(),
            seed: 0,
            time_limit: limits::PASS_TIME,
            shrinking_time: SHRINKING_TIME,
        };
        let (graded, result) = examiner.grade_with_result(&program);
        let case = if self.shrinks { examiner.shrink(&graded, ["before.hir", "after.hir"]) } else { None };
        Ok(json!({
            "grade": graded.grade.name(),
            "isChanged": result.is_some_and(|result| result.to_string() != program.to_string()),
            "problem": report::errors(graded.problem.as_slice(), sources),
            "shrunk": case.as_ref().map(describe),
        }))
    }
}

fn describe(case: &Case) -> Value {
    let (symptom, flags) = match &case.symptom {
        Symptom::Differs(_, difference) => {
            let input = Replay { saved: None, races: None, ..difference.replays[0].clone() };
            (difference.parting.render(), input.flags())
        }
        Symptom::Stops(error) => (error.render(), String::new()),
    };
    json!({ "text": case.before.to_string(), "symptom": symptom, "flags": flags.trim() })
}

//! Whether a step kept the program's behaviour, as far as testing can tell.

use serde_json::{Value, json};

use super::{Request, Step, Version};
use crate::diagnostic::{render, words};
use crate::validate::equivalence::{Check, Effort, Verdict};
use crate::validate::input::Input;

/// The report's own input joins a quick check only if it leaves time for others.
const LIGHT_WORK: u64 = 500_000;

pub struct Outcome {
    /// `tested`, `different` or `unknown`.
    pub kind: &'static str,
    pub headline: String,
    /// Text to show as it is.
    details: String,
}

impl Outcome {
    fn unknown(reason: &str) -> Outcome {
        Outcome { kind: "unknown", headline: format!("not checked: {reason}"), details: String::new() }
    }

    pub fn into_json(self) -> Value {
        json!({ "kind": self.kind, "headline": self.headline, "details": self.details })
    }
}

pub fn check(request: &Request, [old, new]: [&Version; 2], step: &Step) -> Outcome {
    let Some(entry) = request.entry(old.program) else { return Outcome::unknown("there is nothing to run") };
    let mut check = match Check::new([old.program, new.program], entry, Effort::QUICK) {
        Ok(check) => Check { assumptions: &step.assumptions, interrupt: request.limits.interrupt.clone(), ..check },
        Err(error) => return Outcome::unknown(&error.message),
    };
    // If the runs that the page shows disagree, the check must look there, whatever it costs.
    let before = old.measurement.as_ref().ok();
    let disagree =
        before.is_some_and(|old| !new.measurement.as_ref().is_ok_and(|new| new.fingerprint == old.fingerprint));
    if let Some(before) = before.filter(|before| disagree || before.work < LIGHT_WORK) {
        check.given = Some(Input::of(check.function(), &before.given.arguments));
        check.effort = if disagree { Effort::GRADING } else { Effort::QUICK };
    }
    let on_input = |input: &Input| match words::joined(input.flags(check.function()), " ") {
        flags if flags.is_empty() => flags,
        flags => format!("with {flags}"),
    };
    let (kind, headline, details) = match check.run().0 {
        Verdict::Different(found) => {
            let parting = anstream::adapter::strip_str(&render(&found.parting, request.sources)).to_string();
            ("different", "the behaviour is different".into(), parting + &on_input(&found.input))
        }
        Verdict::Stalled(input) => ("unknown", "it now runs on long after it used to end".into(), on_input(&input)),
        Verdict::Unknown(reason) => return Outcome::unknown(&reason),
        Verdict::Tested { inputs, stopped } if stopped == inputs => {
            return Outcome::unknown("every input that was tried fails an assertion, the same before and after");
        }
        Verdict::Tested { .. } if disagree && step.assumptions.is_empty() => {
            return Outcome::unknown("the two runs shown here end differently, but the check could not repeat that");
        }
        Verdict::Tested { inputs, stopped } => {
            let stops = if stopped == 0 { String::new() } else { format!(", {stopped} of which fail an assertion") };
            let proviso = if step.assumptions.is_empty() { "" } else { ", where what `substitute` assumed holds" };
            let headline = format!("tested: no difference on {}{stops}{proviso}", words::count(inputs, "input"));
            ("tested", headline, String::new())
        }
    };
    Outcome { kind, headline, details }
}

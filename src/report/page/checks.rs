//! Whether a step kept the program's behaviour, as far as testing can tell.

use serde::Serialize;

use super::{ReportRequest, ReportStep, ReportedVersion};
use crate::host::shell::shell_word;
use crate::report::uncoloured;
use crate::report::verdict;
use crate::validate::equivalence::{Check, Effort, Verdict};
use crate::validate::input::Input;
use crate::validate::replay::Replay;

/// The report's own input joins a quick check only if it leaves time for others.
const LIGHT_WORK: u64 = 500_000;

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Badge {
    Tested,
    Different,
    Unknown,
}

/// A verdict in the words of the page.
#[derive(Serialize)]
pub struct StepCheck {
    pub kind: Badge,
    pub headline: String,
    /// Text to show as it is.
    details: String,
    /// For a difference: the flags after `irlang run FILE` that show it, before and after the step.
    #[serde(skip)]
    pub flags: Option<[String; 2]>,
}

impl StepCheck {
    fn unknown(reason: &str) -> StepCheck {
        StepCheck {
            kind: Badge::Unknown,
            headline: format!("not checked: {reason}"),
            details: String::new(),
            flags: None,
        }
    }
}

/// `positions` are those in `request.steps` of the steps that made the two versions.
pub fn check(
    request: &ReportRequest,
    [old, new]: [&ReportedVersion; 2],
    step: &ReportStep,
    positions: [usize; 2],
) -> StepCheck {
    let Some(entry) = request.entry(old.program) else { return StepCheck::unknown("there is nothing to run") };
    let mut check = match Check::new([old.program, new.program], entry, Effort::QUICK) {
        Ok(check) => Check {
            assumptions: &step.assumptions,
            interrupt: request.limits.interrupt.clone(),
            sources: request.sources.clone(),
            ..check
        },
        Err(error) => return StepCheck::unknown(&error.message),
    };
    // If the runs that the page shows disagree, the check must look there, whatever it costs.
    let before = old.measurement();
    let disagree = before.is_some_and(|old| new.measurement().is_none_or(|new| new.fingerprint != old.fingerprint));
    if let Some(before) = before.filter(|before| disagree || before.work < LIGHT_WORK) {
        let inputs = (request.inputs_for)(check.function());
        check.given = Some(Input::of_users(check.function(), &before.given.arguments, &inputs));
        check.effort = if disagree { Effort::GRADING } else { Effort::QUICK };
    }
    match check.run().0 {
        Verdict::Different(found) => {
            let parting = uncoloured(&found.parting.render());
            let (commands, flags) = reproduction(request, &found.replays, positions);
            StepCheck {
                kind: Badge::Different,
                headline: "the behaviour is different".into(),
                details: parting + &commands,
                flags,
            }
        }
        Verdict::Stalled(replays) => {
            let (headline, details) =
                ("it now runs on long after it used to end".into(), reproduction(request, &replays, positions).0);
            StepCheck { kind: Badge::Unknown, headline, details, flags: None }
        }
        Verdict::Unknown(reason) => StepCheck::unknown(&reason),
        Verdict::Tested(evidence) if evidence.stopped == evidence.inputs => {
            StepCheck::unknown("every input that was tried fails an assertion, the same before and after")
        }
        Verdict::Tested(_) if disagree && step.assumptions.is_empty() => {
            StepCheck::unknown("the two runs shown here end differently, but the check could not repeat that")
        }
        Verdict::Tested(evidence) => {
            let proviso = if step.assumptions.is_empty() { "" } else { verdict::PROVISO };
            let headline = verdict::tested(&evidence) + proviso;
            StepCheck { kind: Badge::Tested, headline, details: verdict::scope(&evidence), flags: None }
        }
    }
}

/// What the page says about how to repeat two runs, and the flags of its commands.
fn reproduction(
    request: &ReportRequest,
    replays: &[Replay; 2],
    positions: [usize; 2],
) -> (String, Option<[String; 2]>) {
    let Some(loading) = request.loading_flags else { return (verdict::reproduce(replays, None), None) };
    let passes = positions.map(|last| {
        let labels: Vec<&str> = request.steps[1..=last].iter().map(|step| &*step.label).collect();
        if labels.is_empty() { loading.into() } else { format!("{loading} -p {}", shell_word(&labels.join(","))) }
    });
    // The page may be mailed, so it names the file without its folder.
    let commands = passes.each_ref().map(|passes| format!("irlang run {}{passes}", shell_word(request.title)));
    let flags = [0, 1].map(|side| passes[side].clone() + &replays[side].flags());
    (verdict::reproduce(replays, Some(&commands)), Some(flags))
}

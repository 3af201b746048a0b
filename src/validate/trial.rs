//! One program through a list of passes, for `irlang test`.

use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

use super::equivalence::{Check, Difference, Effort, Verdict};
use super::reduce::reduce;
use crate::diagnostic::{Code, Diagnostic, Sources};
use crate::engine::Counters;
use crate::ir::Program;
use crate::load;
use crate::passes::{Assumption, Options, Pipeline};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grade {
    Ok,
    Miscompiled,
    InvalidIr,
    Crashed,
    TimedOut,
}

impl Grade {
    pub const ALL: [Grade; 5] = [Grade::Ok, Grade::Miscompiled, Grade::InvalidIr, Grade::Crashed, Grade::TimedOut];

    pub fn name(self) -> &'static str {
        ["ok", "miscompiled", "invalid IR", "crashed", "timed out"][self as usize]
    }
}

pub struct Graded {
    pub grade: Grade,
    /// How many inputs showed no difference, and the counters before and after, summed over those.
    pub inputs: usize,
    pub counters: [Counters; 2],
    /// The first pass at fault, and the program that it was given.
    pub culprit: Option<(String, Program)>,
    /// What went wrong or, if the grade is ok, why that means little.
    pub problem: Option<Diagnostic>,
}

/// A small program that one pass gets wrong.
pub struct Case {
    pub before: Program,
    pub after: Program,
    pub difference: Difference,
    pub sources: Sources,
}

pub struct Examiner<'a> {
    /// Each thread has its own passes, so they are made on demand.
    pub pipeline: &'a (dyn Fn() -> Pipeline + Sync),
    pub seed: u64,
    pub time_limit: Duration,
}

/// The program after a pass, and all that was assumed on the way to it.
struct Stage {
    pass: String,
    program: Program,
    assumptions: Vec<Assumption>,
}

impl Examiner<'_> {
    /// The stages that were reached, and what stopped the next.
    fn apply(&self, pipeline: &Pipeline, program: &Program) -> (Vec<Stage>, Option<Diagnostic>) {
        let (mut stages, mut assumptions) = (Vec::new(), Vec::new());
        let options = Options { verify: true, time_limit: Some(self.time_limit), ..Options::default() };
        let result = panic::catch_unwind(AssertUnwindSafe(|| {
            pipeline.run(&mut program.clone(), options, |pass, program, outcome| {
                assumptions.extend(outcome.assumptions);
                stages.push(Stage { pass: pass.into(), program: program.clone(), assumptions: assumptions.clone() });
            })
        }));
        let panicked = |_| Err(Diagnostic::error(Code::PassCrashed, "the pass panicked, which is a bug in irlang"));
        (stages, result.unwrap_or_else(panicked).err())
    }

    fn compare(&self, before: &Program, after: &Program, assumptions: &[Assumption]) -> (Verdict, [Counters; 2]) {
        match before.default_entry().map(|entry| Check::new([before, after], entry, Effort::GRADING)) {
            Some(Ok(check)) => Check { assumptions, seed: self.seed, ..check }.run(),
            Some(Err(error)) => (Verdict::Unknown(error.message), Default::default()),
            None => (Verdict::Unknown("the program has nothing to run".into()), Default::default()),
        }
    }

    pub fn grade(&self, program: &Program) -> Graded {
        let pipeline = (self.pipeline)();
        let (stages, error) = self.apply(&pipeline, program);
        let given_to =
            |position: usize| position.checked_sub(1).map_or(program, |earlier| &stages[earlier].program).clone();
        let compare = |stage: &Stage| self.compare(program, &stage.program, &stage.assumptions);
        let (verdict, counters) = stages.last().map_or_else(|| self.compare(program, program, &[]), compare);
        let mut graded = Graded { grade: Grade::Ok, inputs: 0, counters, culprit: None, problem: None };
        match (verdict, error) {
            (verdict @ (Verdict::Different(_) | Verdict::Stalled(_)), _) => {
                let is_alike = |other: &Verdict| std::mem::discriminant(other) == std::mem::discriminant(&verdict);
                let last = stages.len() - 1;
                let guilty = stages[..last].iter().position(|stage| is_alike(&compare(stage).0)).unwrap_or(last);
                graded.culprit = Some((stages[guilty].pass.clone(), given_to(guilty)));
                (graded.grade, graded.problem) = match verdict {
                    Verdict::Different(difference) => {
                        (Grade::Miscompiled, Some(Diagnostic::remark(difference.parting.message)))
                    }
                    _ => (Grade::TimedOut, Some(Diagnostic::remark("the result runs on where the original ends"))),
                };
            }
            (_, Some(error)) => {
                graded.grade = match error.code {
                    Some(Code::InvalidIr | Code::PassOutput) => Grade::InvalidIr,
                    Some(Code::PassTimedOut) => Grade::TimedOut,
                    _ => Grade::Crashed,
                };
                let pass = pipeline.step_after(stages.last().map(|stage| &*stage.pass), stages.len());
                (graded.culprit, graded.problem) = (Some((pass, given_to(stages.len()))), Some(error));
            }
            (Verdict::Tested { inputs, .. }, None) => graded.inputs = inputs,
            (Verdict::Unknown(reason), None) => {
                graded.problem = Some(Diagnostic::remark(format!("not tested: {reason}")))
            }
        }
        graded
    }

    /// Shrinks a program that `pass` miscompiles. Both results are read back, so that spans point into their text.
    pub fn shrink(&self, pass: &str, program: &Program, names: [&str; 2]) -> Option<Case> {
        let pipeline = Pipeline::parse(pass, &mut Sources::default()).ok()?;
        let miscompile = |program: &Program| {
            let Stage { program: after, assumptions, .. } = self.apply(&pipeline, program).0.pop()?;
            let is_changed = after.to_string() != program.to_string();
            let is_wrong = is_changed && matches!(self.compare(program, &after, &assumptions).0, Verdict::Different(_));
            is_wrong.then_some((after, assumptions))
        };
        let small = reduce(program, |candidate| miscompile(candidate).is_some());
        let ((after, assumptions), mut sources) = (miscompile(&small)?, Sources::default());
        let before = load::from_text(names[0], small.to_string(), &mut sources).ok()?;
        let after = load::from_text(names[1], after.to_string(), &mut sources).ok()?;
        let Verdict::Different(difference) = self.compare(&before, &after, &assumptions).0 else { return None };
        Some(Case { before, after, difference, sources })
    }
}

//! Applying passes, and saying what they changed and saved.

use std::collections::BTreeMap;
use std::io;

use super::history::{Origin, Version};
use super::{Answer, Reply, Savings, Session};
use crate::analysis::room;
use crate::compare::diff::FunctionTexts;
use crate::compare::{self, RemarkCounts};
use crate::diagnostic::{Code, Diagnostic};
use crate::engine::{Executable, Limits};
use crate::ir::{Loop, Program, StmtKind, Text, names, walk};
use crate::passes::{Assumption, Options, Pipeline, Remark};

/// The steps that a run for the line of counters may take on sample inputs, so that the reply stays quick.
const SAMPLE_STEPS: u64 = 5_000_000;
/// Inputs that the user chose are worth a longer wait: this multiplies matrices that outgrow the cache.
const CHOSEN_STEPS: u64 = 20_000_000;

/// Passes in a row that make one version.
#[derive(Default)]
struct Part {
    /// The passes, as they were asked for.
    passes: Vec<String>,
    label: String,
    /// Whether it is the `lower` that the next part needs.
    is_implied: bool,
    /// Their diffs, and then what they come to.
    replies: Vec<Reply>,
    remarks: Vec<Remark>,
    assumptions: Vec<Assumption>,
    /// The program after them, if they changed it.
    result: Option<Program>,
}

/// What a loop transformation may call each loop: `x`, or `x#1` and `x#2` if there are two.
pub fn loop_names(program: &Program) -> Vec<String> {
    let mut counts: BTreeMap<Text, usize> = BTreeMap::new();
    for function in &program.functions {
        let renamed = BTreeMap::from_iter(names::clashes(function));
        walk::for_each_stmt(&function.body, &mut |stmt| {
            if let StmtKind::For(Loop { var, .. }) = stmt.kind {
                *counts.entry(renamed.get(&var).unwrap_or(&function.ir[var].name).clone()).or_default() += 1;
            }
        });
    }
    let forms = |(name, count): (Text, usize)| {
        (1..=count).map(move |number| if count == 1 { name.to_string() } else { format!("{name}#{number}") })
    };
    counts.into_iter().flat_map(forms).collect()
}

impl Session {
    /// For completion.
    pub fn loop_names(&self) -> Vec<String> {
        loop_names(self.program())
    }

    pub(super) fn apply(&mut self, list: &str) -> Answer {
        let (program, list) = (self.history.program(self.history.position()), list.to_string());
        // Everything that can fail or take long comes before the first version is added.
        let parts = self.aside(&format!(":{list}"), move |session| session.transform(&program, &list))?;
        let mut replies = Vec::new();
        for part in parts {
            replies.extend(part.replies);
            let Some(program) = part.result else {
                self.remarks = part.remarks;
                continue;
            };
            let version = Version {
                origin: Origin::Pass,
                label: part.label,
                parent: Some(self.history.position()),
                remarks: part.remarks,
                assumptions: part.assumptions,
                is_formula: self.history.current().is_formula,
                is_unsaved: false,
            };
            self.commit(program, version);
            if part.is_implied {
                let number = self.history.position();
                replies.push(Reply::Message(format!("what follows needs blocks, so `lower` ran first, as [{number}]")));
            }
        }
        Ok(replies)
    }

    /// What the passes make of the program, with all that there is to say about it.
    fn transform(&mut self, program: &Program, list: &str) -> Result<Vec<Part>, Vec<Diagnostic>> {
        let pipeline = Pipeline::parse(list, &mut self.sources)?;
        pipeline.read_files(&*self.host, &mut self.sources)?;
        if program.functions.is_empty() {
            let help = "`:load` a file, or type an expression such as `(x*x + 1)*(x*x + y)`";
            return Err(Diagnostic::error(Code::Command, "there is no program yet").help(help).into());
        }
        room::for_analyses(program)?;
        let mut parts = self.run_in_parts(program.clone(), &pipeline, &format!(":{list}"))?;
        let mut before = program;
        for part in &mut parts {
            let remarks = RemarkCounts::of(&part.remarks);
            let Some(after) = &part.result else {
                part.replies.push(Reply::Unchanged(remarks));
                part.replies.extend(self.what_else(before, &part.passes));
                continue;
            };
            let (savings, verdict) = (self.savings(before, after)?, self.quick_check(before, after, &part.assumptions));
            part.replies.push(Reply::Applied { savings, verdict, remarks });
            before = after;
        }
        Ok(parts)
    }

    /// Runs the passes. They are one part, unless a `lower` that nobody asked for comes among them.
    fn run_in_parts(&self, mut program: Program, pipeline: &Pipeline, label: &str) -> Result<Vec<Part>, Diagnostic> {
        let (mut texts, mut parts) = (FunctionTexts::of(&program), Vec::<Part>::new());
        let options =
            Options { remarks: true, verify: true, interrupt: Some(&self.limits.interrupt), ..Options::default() };
        pipeline.run(&*self.host, &mut program, options, |pass, program, mut outcome| {
            if outcome.is_implied || parts.last().is_none_or(|last| last.is_implied) {
                parts.push(Part { is_implied: outcome.is_implied, ..Part::default() });
            }
            let is_alone = pipeline.is_single() && parts.len() == 1 && !outcome.is_implied;
            let part = parts.last_mut().expect("there is a part by now");
            part.passes.push(pass.into());
            part.label = format!(":{}", part.passes.join(","));
            part.assumptions.append(&mut outcome.assumptions);
            outcome.add_remarks_to(&mut part.remarks);
            let hunks = texts.advance_to(program);
            if !hunks.is_empty() {
                part.replies.push(Reply::Diff { pass: (!is_alone).then(|| pass.into()), hunks });
                part.result = Some(program.clone());
            }
        })?;
        match &mut parts[..] {
            [] => parts.push(Part::default()),
            [whole] => whole.label = label.trim().into(),
            _ => {}
        }
        Ok(parts)
    }

    /// How the counters of `after` differ from those of `before`. Only an interruption is an error.
    fn savings(&self, before: &Program, after: &Program) -> Result<Savings, Diagnostic> {
        let bound = self
            .entry(after)
            .and_then(|(id, entry)| Ok((id, self.inputs_for(entry).bind_with_samples(&*self.host, entry)?)));
        let Ok((entry, (arguments, made_up))) = bound else { return Ok(Savings::RunFails) };
        let steps = if made_up { SAMPLE_STEPS } else { CHOSEN_STEPS };
        let limits = Limits { max_steps: steps.min(self.limits.max_steps), ..self.limits.clone() };
        let mut counted = Vec::new();
        for program in [before, after] {
            let run =
                Executable::with_cache(program, self.cache).run(entry, arguments.clone(), &limits, &mut io::sink());
            match run.result {
                Err(error) if error.code == Some(Code::Interrupted) => return Err(error),
                Err(error) if error.code == Some(Code::OutOfSteps) => {
                    return Ok(Savings::TooLong);
                }
                Err(_) if made_up => return Ok(Savings::NeedsInputs),
                Err(_) => return Ok(Savings::RunFails),
                Ok(()) => counted.push(run.named_counters()),
            }
        }
        Ok(Savings::Counted { changed: compare::changed_counters(&counted[0], &counted[1]), on_samples: made_up })
    }
}

//! Runs one pass. No pass refreshes analyses, detects change, verifies or times itself: that is done here.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::remarks::{Remark, RemarkKind, Remarks};
use super::{Action, Forms, Invocation, Work};
use crate::analysis::Analyses;
use crate::diagnostic::{Code, Diagnostic};
use crate::host::Host;
use crate::ir::equal::Matcher;
use crate::ir::{Body, ExprId, Form, FuncId, Function, Program, VarId, print, verify};
use crate::limits;

/// How often a pass may ask to see its own result.
const MOST_ROUNDS: usize = 64;

/// What a pass is given besides the program.
pub struct Context {
    pub remarks: Remarks,
    /// They are true of the program as the pass finds it.
    pub analyses: Analyses,
    /// A pass sets this when its work may have made room for more, so that running it twice is running it once.
    pub again: bool,
    /// How many more statements and nodes the pass may add by copying code.
    pub may_copy: usize,
    pub assumptions: Vec<Assumption>,
    pub skips_remedies: bool,
}

impl Context {
    /// For a pass that runs another as one of its own steps, whose remarks are not wanted.
    pub fn silent(analyses: Analyses) -> Context {
        Context {
            remarks: Remarks::new(None),
            analyses,
            again: false,
            may_copy: limits::COPIED,
            assumptions: Vec::new(),
            skips_remedies: true,
        }
    }
}

/// That a parameter equals an expression of the function's inputs. A pass that needs this says so.
#[derive(Clone)]
pub struct Assumption {
    /// Only its signature and its arena.
    pub function: Arc<Function>,
    pub parameter: VarId,
    pub value: ExprId,
}

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    pub remarks: bool,
    pub verify: bool,
    /// Whether a pass just skips the functions that are not in its form. `--opt` sets this for itself.
    pub keeps_forms: bool,
    /// Whether a refusal goes without the search for a remedy, which takes several times as long as the request.
    pub skips_remedies: bool,
    /// The one function that built-in passes may change, if not all.
    pub only: Option<FuncId>,
    /// How long a child process may run, if not [`limits::PASS_TIME`].
    pub time_limit: Option<Duration>,
    /// Setting this flag ends a child process, and keeps the next pass from starting.
    pub interrupt: Option<&'a AtomicBool>,
}

pub struct Outcome {
    /// False only if the runner compared the code, and nothing but spellings changed.
    pub may_have_changed: bool,
    pub remarks: Vec<Remark>,
    pub assumptions: Vec<Assumption>,
    pub time: Duration,
    /// Whether this is the `lower` that a pipeline adds before a pass that needs blocks.
    pub is_implied: bool,
}

impl Outcome {
    /// Adds the remarks to those of earlier passes, without saying anything twice.
    pub fn add_remarks_to(self, all: &mut Vec<Remark>) {
        let key = |remark: &Remark| (remark.diagnostic.span(), remark.diagnostic.message.clone());
        let said: rustc_hash::FxHashSet<_> = all.iter().map(key).collect();
        all.extend(self.remarks.into_iter().filter(|remark| !said.contains(&key(remark))));
    }
}

/// The analyses that one pass leaves for the next.
#[derive(Default)]
pub struct Cache {
    analyses: Option<Analyses>,
    /// For each function, whether it has been rewritten since the analyses were refreshed.
    is_stale: Vec<bool>,
}

impl Cache {
    fn take(&mut self, program: &mut Program) -> Analyses {
        let Some(mut analyses) = self.analyses.take() else { return Analyses::of(program) };
        if self.is_stale.contains(&true) {
            analyses.refresh(program, &self.is_stale);
        }
        analyses
    }

    /// Keeps the analyses, given each function's statements as they were. Says whether anything but spellings changed.
    fn keep(&mut self, analyses: Analyses, before: Option<Vec<Body>>, program: &Program) -> bool {
        let Some(before) = before else { return true };
        self.analyses = Some(analyses);
        self.is_stale = before.iter().zip(&program.functions).map(|(old, new)| *old != new.body).collect();
        let mut rewritten = program.ids().filter(|id| self.is_stale[id.index()]);
        rewritten.any(|id| !Matcher::new(&program[id].ir, &program[id].ir).body(&before[id.index()], &program[id].body))
    }
}

/// After an error the program may be half rewritten: a caller that carries on works on a copy.
///
/// To tell what a pass changed takes a copy of the old code. So unless `compare` is set, a pass's first round is taken to
/// have changed every function.
pub fn run(
    host: &dyn Host,
    step: &Invocation,
    program: &mut Program,
    cache: &mut Cache,
    options: Options,
    compare: bool,
) -> Result<Outcome, Diagnostic> {
    if options.interrupt.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
        return Err(Diagnostic::error(Code::Interrupted, "the passes were interrupted"));
    }
    let started = host.now();
    let remarks = Remarks::new(options.remarks.then(|| print::Context::of(program)));
    let mut context =
        Context { remarks, skips_remedies: options.skips_remedies, ..Context::silent(Analyses::default()) };
    let has_changed = match &step.work {
        Work::BuiltIn(action) if let Some(only) = options.only => {
            run_rounds(&confined(action, only), step.forms, program, &mut context, cache, compare)?
        }
        Work::BuiltIn(action) => {
            let has_changed = run_rounds(action, step.forms, program, &mut context, cache, compare)?;
            if step.forms == Forms::Structured && !options.keeps_forms {
                explain_left_alone(step, program, &mut context.remarks);
            }
            has_changed
        }
        Work::Rules(file) => run_rounds(&file.action(host)?, step.forms, program, &mut context, cache, compare)?,
        Work::External(command) => {
            // The functions come back with new arenas, in which the ids of the old analyses mean nothing.
            *cache = Cache::default();
            command.run(host, program, options, &mut context.remarks)?
        }
    };
    let time = host.now() - started;
    if options.verify {
        let blame = format!("`{}` produced this, which is a bug in irlang", step.text);
        verify::verify(program).map_err(|error| error.note(blame))?;
    }
    Ok(Outcome {
        may_have_changed: has_changed,
        remarks: context.remarks.finish(),
        assumptions: context.assumptions,
        time,
        is_implied: false,
    })
}

/// The action, with its changes to other functions taken back after each round. Taking them back only at the end would
/// be wrong: a later round may rely on them, as when `inline` has removed the call that passes one buffer twice.
fn confined(action: &Action, only: FuncId) -> Action {
    let action = action.clone();
    Rc::new(move |program, context| {
        let mut confined = program.clone();
        action(program, context)?;
        std::mem::swap(&mut confined[only], &mut program[only]);
        *program = confined;
        // The pass may have brought the analyses up to date with what has just been taken back.
        context.analyses = Analyses::of(program);
        Ok(())
    })
}

/// A block that nothing reaches has no dominators, and may use any name. No pass need think of that: such
/// blocks go before it runs, and so do those that it leaves behind.
fn drop_unreachable(program: &mut Program, context: &mut Context) -> bool {
    let mut has_dropped = false;
    for blocks in program.functions.iter_mut().filter_map(|function| function.body.blocks_mut()) {
        for (label, span) in blocks.remove_unreachable() {
            context
                .remarks
                .done(|_| Diagnostic::remark(format!("removed the block `{label}`")).label(span, "no path leads here"));
            has_dropped = true;
        }
    }
    has_dropped
}

fn explain_left_alone(step: &Invocation, program: &Program, remarks: &mut Remarks) {
    for function in program.ids_in(Form::Blocks).into_iter().map(|id| &program[id]) {
        remarks.add(RemarkKind::Declined, |_| {
            Diagnostic::remark(format!("`{}` is in block form, so run `raise` before `{}`", function.name, step.text))
                .label(function.span, "this pass works only on structured code")
        });
    }
}

/// Runs a built-in pass for as long as it asks to see its own result. Says whether it may have changed the program.
fn run_rounds(
    action: &Action,
    forms: Forms,
    program: &mut Program,
    context: &mut Context,
    cache: &mut Cache,
    compare: bool,
) -> Result<bool, Diagnostic> {
    let takes_blocks = matches!(forms, Forms::Blocks | Forms::Both);
    let mut has_changed = takes_blocks && drop_unreachable(program, context);
    if has_changed {
        *cache = Cache::default();
    }
    for round in 0..MOST_ROUNDS {
        context.remarks.forget_what_was_left();
        context.analyses = cache.take(program);
        // Expression nodes never change, so a copy of the statements is a copy of the old code.
        let bodies = program.functions.iter().map(|function| function.body.clone());
        let before = if compare || round > 0 { Some(bodies.collect()) } else { None };
        action(program, context)?;
        if takes_blocks {
            drop_unreachable(program, context);
        }
        let analyses = std::mem::take(&mut context.analyses);
        let changed_now = cache.keep(analyses, before, program);
        has_changed |= changed_now;
        if !(changed_now && std::mem::take(&mut context.again)) {
            break;
        }
    }
    Ok(has_changed)
}

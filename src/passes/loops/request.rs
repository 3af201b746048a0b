//! The arguments of a loop transformation, and the loops that they name.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::names;
use super::remedy::{self, Refused};
use crate::analysis::dependence::{self, MOST_ACCESSES, Nest};
use crate::diagnostic::{Code, Diagnostic, Span, words};
use crate::ir::*;
use crate::passes::{Action, Context, Request};

/// A request whose loops have been found.
pub struct Job<'a> {
    pub program: &'a mut Program,
    pub context: &'a mut Context,
    /// As it was written.
    pub text: &'a str,
    pub function: FuncId,
    /// The variables of the loops.
    pub loops: Vec<VarId>,
    pub factors: &'a [i32],
    pub force: bool,
}

pub type Outcome = Result<(), Diagnostic>;
pub type Run = fn(&mut Job) -> Outcome;

/// Reads the names of `loops` loops, some factors of 1 or more, and perhaps `force`.
pub fn configure(
    request: &Request,
    loops: usize,
    factors: RangeInclusive<usize>,
    run: Run,
) -> Result<Action, Diagnostic> {
    let arguments = Arguments::read(request, loops, factors, Factor::Positive)?;
    Ok(Rc::new(move |program, context| arguments.apply(program, context, run)))
}

/// The same, with one factor that may be negative.
pub fn configure_signed(request: &Request, loops: usize, run: Run) -> Result<Action, Diagnostic> {
    let arguments = Arguments::read(request, loops, 1..=1, Factor::Signed)?;
    Ok(Rc::new(move |program, context| arguments.apply(program, context, run)))
}

/// Reads the name of a `var`, and perhaps `force`.
pub fn configure_var(request: &Request, run: fn(&mut Job, VarId) -> Outcome) -> Result<Action, Diagnostic> {
    let Arguments { text, names, force, .. } = Arguments::read(request, 1, 0..=0, Factor::Positive)?;
    Ok(Rc::new(move |program, context| {
        let (function, var) = names::find(program, VarKind::Mutable, &names[0].0, names[0].1)?;
        run(&mut Job { program, context, text: &text, function, loops: vec![], factors: &[], force }, var)
    }))
}

#[derive(Clone, Copy)]
enum Factor {
    Positive,
    Signed,
}

impl Factor {
    fn read(self, text: &str, span: Span) -> Result<i32, Diagnostic> {
        let (least, noun, wanted) = match self {
            Factor::Positive => (1, "a factor", "a factor is a whole number, 1 or more"),
            Factor::Signed => (-i32::MAX, "a factor or a count", "a whole number other than 0 is wanted"),
        };
        text.parse().ok().filter(|&factor| factor >= least && factor != 0).ok_or_else(|| {
            Diagnostic::error(Code::PassList, format!("`{}` cannot be {noun}", words::excerpt(text)))
                .label(span, wanted)
        })
    }
}

/// A request that has been read, but whose loops have yet to be found.
struct Arguments {
    pass: &'static str,
    text: String,
    names: Vec<(String, Span)>,
    factors: Vec<i32>,
    force: bool,
}

impl Arguments {
    fn read(request: &Request, names: usize, factors: RangeInclusive<usize>, kind: Factor) -> Result<Self, Diagnostic> {
        let mut args: Vec<(String, Span)> =
            request.args.iter().map(|&arg| (request.source.slice(arg).into(), arg)).collect();
        let force = args.len() > names && args.pop_if(|last| last.0 == "force").is_some();
        if !args.len().checked_sub(names).is_some_and(|count| factors.contains(&count)) {
            return Err(request.bad_arguments());
        }
        let factors =
            args.split_off(names).iter().map(|(text, span)| kind.read(text, *span)).collect::<Result<_, _>>()?;
        let text = request.source.slice(request.span).to_string();
        Ok(Arguments { pass: request.pass.name, text, names: args, factors, force })
    }

    fn apply(&self, program: &mut Program, context: &mut Context, run: Run) -> Outcome {
        let Arguments { text, factors, force, .. } = self;
        let find = |(name, span): &(String, Span)| names::find(program, VarKind::Loop, name, *span);
        let found: Vec<(FuncId, VarId)> = self.names.iter().map(find).collect::<Result<_, _>>()?;
        if let [a, b] = found[..]
            && (a.0 != b.0 || a == b)
        {
            let error =
                Diagnostic::error(Code::LoopName, format!("`{text}` needs two different loops of one function"));
            return Err(error.label(self.names[0].1, "this one").label(self.names[1].1, "and this one"));
        }
        context.analyses.prepare(program);
        let (function, loops) = (found[0].0, found.iter().map(|each| each.1).collect::<Vec<_>>());
        // A transformation may have begun to change the function by the time that it is refused.
        let before = program[function].clone();
        let mut job = Job { program, context, text, function, loops: loops.clone(), factors, force: *force };
        let Err(refusal) = run(&mut job) else { return Ok(()) };
        program[function] = before;
        if context.skips_remedies {
            return Err(refusal);
        }
        let remedy = remedy::find(program, function, &Refused { name: self.pass, run, loops: &loops, factors });
        Err(match (remedy, refusal.help_text().map(str::to_string)) {
            (Some(remedy), Some(other_help)) => refusal.help(format!("{remedy}\n{other_help}")),
            (remedy, _) => refusal.maybe_help(remedy),
        })
    }
}

impl Job<'_> {
    pub fn function(&mut self) -> &mut Function {
        &mut self.program[self.function]
    }

    pub fn ir(&self) -> &Arena {
        &self.program[self.function].ir
    }

    /// The accesses of the loop with this variable, as the program now is.
    pub fn nest(&mut self, var: VarId) -> Result<Nest, Diagnostic> {
        let (analyses, id) = (&mut self.context.analyses, self.function);
        analyses.refresh(self.program, &self.program.ids().map(|other| other == id).collect::<Vec<_>>());
        analyses.prepare(self.program);
        let nest = dependence::nests(&mut self.program[id], &analyses.points_to[id], &|root| root == var).pop();
        let mut nest = nest.unwrap_or(Nest { root: var, accesses: vec![] });
        if nest.accesses.len() > MOST_ACCESSES {
            self.unless_forced(
                self.refusal(&format!(
                    "the loop has more accesses than the limit of {MOST_ACCESSES} that are analysed"
                ))
                .label(self.ir()[var].span, "this loop"),
            )?;
            nest.accesses.clear();
        }
        Ok(nest)
    }

    pub fn done(&mut self, message: String, span: Span, label: &str) {
        self.context.remarks.done(|_| Diagnostic::remark(message).label(span, label));
    }
}

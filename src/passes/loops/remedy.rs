//! Finds what would remove the cause of a refusal.
//!
//! Each idea is tried on a copy of the program, followed by the request that was refused. So a remedy that is named
//! is one that works, and no transformation has to know what the others can do for it.

use super::names::written_name;
use super::request::{Job, Outcome, Run};
use super::shape::as_loop;
use super::{distribute, peel, privatize, reorder, skew};
use crate::analysis::Analyses;
use crate::diagnostic::words;
use crate::ir::*;
use crate::passes::Context;

/// Each idea runs the dependence test again, so none is tried for a loop with more statements than this.
const MOST_STATEMENTS: usize = 60;
const LARGEST_SKEW: i32 = 32;
const DEEPEST_SKEW: usize = 3;
/// How many of the loops that `distribute` makes are tried.
const MOST_COPIES: usize = 8;

type Idea = fn(&Trial, &Refused) -> Option<Trial>;

/// The request that was refused.
pub struct Refused<'a> {
    pub name: &'a str,
    pub run: Run,
    pub loops: &'a [VarId],
    pub factors: &'a [i32],
}

/// A sentence that gives a pass list which ends with the request, and can be applied.
pub fn find(program: &Program, function: FuncId, refused: &Refused) -> Option<String> {
    let start = Trial { program: program.clone(), function, passes: vec![] };
    if refused.loops.iter().any(|&var| start.size(var) > MOST_STATEMENTS) {
        return None;
    }
    let ideas: [(&str, Idea); 5] = [
        ("privatise first", by_privatizing),
        ("skew first", by_skewing),
        ("peel first", by_peeling),
        ("distribute first", by_distributing),
        ("let the outer loop carry every dependence", by_wavefront),
    ];
    ideas.iter().find_map(|(advice, idea)| Some(format!("{advice}: `{}`", idea(&start, refused)?.passes.join(","))))
}

fn by_privatizing(start: &Trial, refused: &Refused) -> Option<Trial> {
    let mut trial = start.clone();
    for var in refused.loops.iter().flat_map(|&around| walk::assigned_vars(&start.header(around).body)) {
        let text = format!("privatize({})", written_name(&trial.program, trial.function, var));
        if let Some(next) = trial.after(text, &[], &[], |job| privatize::privatize(job, var)) {
            trial = next;
        }
    }
    trial.then_retry(refused, refused.loops)
}

/// Each loop from the outer of the two to the inner is skewed against all those around it.
fn by_skewing(start: &Trial, refused: &Refused) -> Option<Trial> {
    let &[a, b] = refused.loops else { return None };
    let [outer, inner] = if start.loops_in(a).contains(&b) { [a, b] } else { [b, a] };
    let mut chain = vec![outer];
    chain.extend(start.loops_in(outer).into_iter().filter(|&var| var == inner || start.loops_in(var).contains(&inner)));
    if chain.len() > DEEPEST_SKEW {
        return None;
    }
    least_factor(|factor| {
        let mut trial = start.clone();
        for (depth, &shifted) in chain.iter().enumerate() {
            for &against in chain[..depth].iter().rev() {
                trial = trial.then("skew", skew::run, &[shifted, against], &[factor])?;
            }
        }
        trial.then_retry(refused, refused.loops)
    })
}

/// A larger factor does all that a smaller one does, so if the largest fails, no other is tried.
fn least_factor(attempt: impl Fn(i32) -> Option<Trial>) -> Option<Trial> {
    attempt(LARGEST_SKEW)?;
    (1..=LARGEST_SKEW).find_map(attempt)
}

fn by_peeling(start: &Trial, refused: &Refused) -> Option<Trial> {
    // Peeling the inner loop of two would leave them imperfectly nested.
    let is_inner = |var: VarId| refused.loops.iter().any(|&other| start.loops_in(other).contains(&var));
    let mut ends =
        refused.loops.iter().filter(|&&var| !is_inner(var)).flat_map(|&var| [1, -1, 2, -2].map(|count| (var, count)));
    // A loop of two iterations has no dependence left once one is gone, and no work either.
    ends.find_map(|(var, count)| {
        let trial = start.then("peel", peel::run, &[var], &[count]).filter(|trial| !trial.is_trivial(var))?;
        trial.then_retry(refused, refused.loops)
    })
}

/// The request is then made of any one of the new loops.
fn by_distributing(start: &Trial, refused: &Refused) -> Option<Trial> {
    refused.loops.iter().find_map(|&var| {
        let trial = start.then("distribute", distribute::run, &[var], &[])?;
        let heirs: Vec<Vec<VarId>> = refused.loops.iter().map(|&old| trial.copies_of(old)).collect();
        match &heirs[..] {
            [these] => these.iter().find_map(|&a| trial.then_retry(refused, &[a])),
            [these, those] => {
                let mut pairs = these.iter().flat_map(|&a| those.iter().map(move |&b| [a, b]));
                pairs.find_map(|pair| trial.then_retry(refused, &pair))
            }
            _ => None,
        }
    })
}

/// For a loop of a two-deep nest that is to be parallel: the old outer loop ends up inside, and runs along a diagonal.
fn by_wavefront(start: &Trial, refused: &Refused) -> Option<Trial> {
    let ("parallelize", &[var]) = (refused.name, refused.loops) else { return None };
    let below = start.loops_in(var).first().map(|&inner| [inner, var]);
    let above = start.loop_around(var).map(|outer| [var, outer]);
    above.into_iter().chain(below).find_map(|[inner, outer]| {
        let inside_out =
            |trial: &Trial| trial.then("reorder", reorder::run, &[inner, outer], &[])?.then_retry(refused, &[outer]);
        inside_out(start).or_else(|| {
            least_factor(|factor| inside_out(&start.then("skew", skew::run, &[inner, outer], &[factor])?))
        })
    })
}

/// A copy of the program, and the passes that have been applied to it.
#[derive(Clone)]
struct Trial {
    program: Program,
    function: FuncId,
    passes: Vec<String>,
}

impl Trial {
    /// The trial with one more transformation, unless that is refused.
    fn then(&self, name: &str, run: Run, loops: &[VarId], factors: &[i32]) -> Option<Trial> {
        let names = loops.iter().map(|&var| written_name(&self.program, self.function, var));
        let arguments = words::joined(names.chain(factors.iter().map(i32::to_string)), ", ");
        self.after(format!("{name}({arguments})"), loops, factors, run)
    }

    fn then_retry(&self, refused: &Refused, loops: &[VarId]) -> Option<Trial> {
        if self.passes.is_empty() { None } else { self.then(refused.name, refused.run, loops, refused.factors) }
    }

    fn after(
        &self,
        text: String,
        loops: &[VarId],
        factors: &[i32],
        run: impl Fn(&mut Job) -> Outcome,
    ) -> Option<Trial> {
        let mut next = self.clone();
        let mut context = Context::silent(Analyses::of(&mut next.program));
        let (program, function, loops) = (&mut next.program, self.function, loops.to_vec());
        run(&mut Job { program, context: &mut context, text: &text, function, loops, factors, force: false }).ok()?;
        next.passes.push(text);
        Some(next)
    }

    /// In the order of the text.
    fn loops(&self) -> Vec<&Loop> {
        let mut loops = Vec::new();
        walk::for_each_stmt(&self.program[self.function].body, &mut |stmt| loops.extend(as_loop(stmt)));
        loops
    }

    fn header(&self, var: VarId) -> &Loop {
        self.loops().into_iter().find(|header| header.var == var).expect("the loop is in the function")
    }

    fn size(&self, var: VarId) -> usize {
        let mut statements = 0;
        walk::for_each_stmt(&self.header(var).body, &mut |_| statements += 1);
        statements
    }

    fn is_trivial(&self, var: VarId) -> bool {
        self.program[self.function].ir.as_integer(self.header(var).extent).is_some_and(|extent| extent < 2)
    }

    fn loops_in(&self, var: VarId) -> Vec<VarId> {
        let mut loops = Vec::new();
        walk::for_each_stmt(&self.header(var).body, &mut |stmt| loops.extend(as_loop(stmt).map(|header| header.var)));
        loops
    }

    fn loop_around(&self, var: VarId) -> Option<VarId> {
        let is_it = |stmt: &Stmt| as_loop(stmt).is_some_and(|header| header.var == var);
        self.loops().into_iter().find(|header| header.body.iter().any(is_it)).map(|header| header.var)
    }

    /// The loops that were made from this one. A copy of a variable has the name and the place of the original.
    fn copies_of(&self, old: VarId) -> Vec<VarId> {
        let ir = &self.program[self.function].ir;
        let is_copy = |&var: &VarId| ir[var].span == ir[old].span && ir[var].name == ir[old].name;
        self.loops().into_iter().map(|header| header.var).filter(is_copy).take(MOST_COPIES).collect()
    }
}

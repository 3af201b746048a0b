//! What the views of dataflow problems share: each block's gen, kill, in and out, and the rounds of the solver.

use super::answer::Rows;
use super::graph::Rounds;
use super::subject::Subject;
use super::{Picture, blocks, table};
use crate::diagnostic::Diagnostic;
use crate::graph::dataflow::{self, Problem, Solution, Visit};
use crate::graph::{BlockId, Direction, SharedSet};

/// What a member of the sets is called, and where it comes in a list.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Member {
    pub place: usize,
    pub name: String,
}

/// A problem whose facts are sets, with the words for them.
pub struct Dataflow<'a, P> {
    pub subject: &'a Subject<'a>,
    pub problem: &'a P,
    /// For each number that a set may hold. A member with `None` is left out of lists.
    pub members: Vec<Option<Member>>,
}

impl<'a, P: Problem<Fact = SharedSet>> Dataflow<'a, P> {
    /// The members are listed in the order of their numbers.
    pub fn new(subject: &'a Subject, problem: &'a P, names: impl IntoIterator<Item = Option<String>>) -> Self {
        let members = names.into_iter().enumerate().map(|(place, name)| Some(Member { place, name: name? }));
        Dataflow { subject, problem, members: members.collect() }
    }

    pub fn solve(&self) -> Result<Solution<SharedSet>, Diagnostic> {
        dataflow::solve_watched(self.subject.facts.cfg(), self.problem, |visit| self.pay_for(&visit))
    }

    fn pay_for(&self, visit: &Visit<SharedSet>) -> Result<(), Diagnostic> {
        self.subject.budget.spend(1 + visit.inflow.unshared_nodes() + visit.outflow.unshared_nodes(), "dataflow sets")
    }

    pub fn names(&self, set: &SharedSet) -> Result<Vec<&str>, Diagnostic> {
        let numbers = set.members();
        let mut members: Vec<&Member> = numbers.iter().filter_map(|&number| self.members[number].as_ref()).collect();
        // The others are paid for when they are listed.
        self.subject.budget.spend((numbers.len() - members.len()) / 16, "dataflow sets")?;
        members.sort_unstable();
        Ok(members.into_iter().map(|member| &*member.name).collect())
    }

    pub fn list(&self, set: &SharedSet) -> Result<String, Diagnostic> {
        self.subject.list(self.names(set)?).map(or_nothing)
    }

    /// Each block's code, as `code` gives it, and then its four sets.
    pub fn view(
        &self,
        generated: &[SharedSet],
        killed: &[SharedSet],
        code: impl Fn(BlockId) -> Vec<String>,
    ) -> Result<Picture, Diagnostic> {
        let Solution { at_start, at_end } = self.solve()?;
        blocks::layout(self.subject, |block| {
            let mut lines = code(block);
            if self.subject.is_reached(block) {
                let all = [("gen: ", generated), ("kill:", killed), ("in:  ", &at_start), ("out: ", &at_end)];
                for (heading, of_block) in all {
                    lines.push(format!("{heading} {}", self.list(&of_block[block])?));
                }
            }
            Ok(lines)
        })
    }

    /// Adds the in and the out of each block.
    pub fn rows(&self, rows: &mut Rows) -> Result<(), Diagnostic> {
        let Solution { at_start, at_end } = self.solve()?;
        for block in self.subject.reached() {
            rows.add(block, [self.names(&at_start[block])?, self.names(&at_end[block])?])?;
        }
        Ok(())
    }

    /// A table for each round, under the `equations`, which also say what the solver starts from.
    pub fn steps(&self, equations: &[String]) -> Result<Picture, Diagnostic> {
        let cfg = self.subject.facts.cfg();
        let mut order =
            Vec::from_iter(cfg.reverse_postorder().iter().copied().filter(|&it| self.subject.is_reached(it)));
        if self.problem.direction() == Direction::Backward {
            order.reverse();
        }
        let now = Vec::from_iter(cfg.ids().map(|block| [self.problem.top(), self.problem.first_guess(block)]));
        let lines =
            [&[self.subject.signature()], equations, &["A * marks a set that the round changed.".into()]].concat();
        let start = order.iter().map(|&block| self.in_and_out(&now[block])).collect::<Result<_, _>>()?;
        let mut rounds = Progress { order, before: now.clone(), now, done: 0, lines, sets: vec![start] };
        dataflow::solve_watched(cfg, self.problem, |visit| {
            if visit.round > rounds.done + 1 {
                self.end_round(&mut rounds)?;
            }
            rounds.now[visit.block] = [visit.inflow.clone(), visit.outflow.clone()];
            self.pay_for(&visit)
        })?;
        // The solver skips a round that can change nothing, but by hand that is the one which shows the work is done.
        while self.end_round(&mut rounds)? {}
        let Progress { order, lines, sets, .. } = rounds;
        let rounds = Some(Rounds { rules: equations.into(), order, sets });
        Ok(Picture { lines, rounds, ..blocks::cfg(self.subject)? })
    }

    /// What flows into and out of a block, as the lists at its start and at its end.
    fn in_and_out(&self, [inflow, outflow]: &[SharedSet; 2]) -> Result<[String; 2], Diagnostic> {
        let (inflow, outflow) = (self.list(inflow)?, self.list(outflow)?);
        Ok(if self.problem.direction() == Direction::Forward { [inflow, outflow] } else { [outflow, inflow] })
    }

    /// Writes the table of a round, and says whether the round changed what flows out of any block.
    fn end_round(&self, rounds: &mut Progress) -> Result<bool, Diagnostic> {
        let is_forward = self.problem.direction() == Direction::Forward;
        let mut rows = vec![["block", "in", "out"].map(String::from)];
        let mut sets = Vec::new();
        for (&block, before) in rounds.order.iter().zip(&rounds.sets[rounds.done]) {
            let now = self.in_and_out(&rounds.now[block])?;
            let cell = |side: usize| now[side].clone() + if now[side] == before[side] { "" } else { " *" };
            rows.push([self.subject.labels([block])?, cell(0), cell(1)]);
            sets.push(now);
        }
        rounds.sets.push(sets);
        let has_changed = rounds.order.iter().any(|&block| rounds.now[block][1] != rounds.before[block][1]);
        rounds.done += 1;
        for &block in &rounds.order {
            rounds.before[block] = rounds.now[block].clone();
        }
        let ending = format!(": no {} changes, so this is the answer", if is_forward { "out" } else { "in" });
        rounds
            .lines
            .extend([String::new(), format!("round {}{}", rounds.done, if has_changed { "" } else { &ending })]);
        rounds.lines.extend(table::wrapped(&rows));
        Ok(has_changed)
    }
}

/// The state of the solver, as its visits show it.
struct Progress {
    /// The blocks in the order of their visits.
    order: Vec<BlockId>,
    /// What flows into and out of each node, at present and at the end of the round before.
    now: Vec<[SharedSet; 2]>,
    before: Vec<[SharedSet; 2]>,
    done: usize,
    lines: Vec<String>,
    /// As in [`Rounds`].
    sets: Vec<Vec<[String; 2]>>,
}

pub fn or_nothing(list: String) -> String {
    if list.is_empty() { "nothing".into() } else { list }
}

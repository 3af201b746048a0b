//! The table of views: what the analyses found, as text and as graphs.

pub mod answer;
mod available;
mod blocks;
mod constants;
mod control;
mod dataflow;
mod deps;
mod dominators;
pub mod graph;
mod live;
mod loops;
mod points_to;
mod ranges;
mod reaching;
pub mod space;
mod ssa;
mod subject;
mod table;
#[cfg(test)]
mod tests;

use serde::Serialize;

use self::answer::{Answer, Fields, Rows};
use self::graph::{Graph, Rounds};
use self::space::Space;
use self::subject::Subject;
use crate::analysis::budget::Budget;
use crate::analysis::{Analyses, room};
use crate::diagnostic::{Code, Diagnostic, Sources, words};
use crate::ir::print::Context;
use crate::ir::{Form, FuncId, Program};
use crate::manual::Item;
use crate::passes::raise;

/// The most characters in a line of a view.
pub const WIDTH: usize = 79;

type Build = fn(&Subject) -> Result<Picture, Diagnostic>;

pub struct View {
    pub name: &'static str,
    pub summary: &'static str,
    build: Build,
    /// For a dataflow problem, the rounds of its solver.
    steps: Option<Build>,
    /// For an answer that is some sets at each block, those sets as data.
    fields: Option<Fields>,
    /// Whether it is about `for` loops, which block form has only once it is raised.
    needs_loops: bool,
}

/// What is wanted of a view.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Text,
    Dot,
    Steps,
    Json,
}

/// The flags that ask for a style other than text.
pub const FLAGS: [(&str, Style); 3] = [("--dot", Style::Dot), ("--steps", Style::Steps), ("--json", Style::Json)];

/// A view of a program.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Shown {
    Pictures { name: &'static str, pictures: Vec<Picture>, as_dot: bool },
    Answer { name: &'static str, answer: Answer },
}

/// Why the JSON of a view may have nothing in it.
pub const ONLY_BLOCKS: &str = "`--json` covers only functions in block form";

impl Shown {
    pub fn is_empty_answer(&self) -> bool {
        matches!(self, Shown::Answer { answer, .. } if answer.functions.is_empty())
    }
}

/// One view of one function.
#[derive(Serialize)]
pub struct Picture {
    /// Of any length: they are broken to fit when they are shown.
    pub lines: Vec<String>,
    pub graphs: Vec<Graph>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub spaces: Vec<Space>,
    /// With [`Style::Steps`], the rounds on the first graph.
    #[serde(skip)]
    pub rounds: Option<Rounds>,
}

impl Picture {
    fn new(lines: Vec<String>, graphs: Vec<Graph>) -> Picture {
        Picture { lines, graphs, spaces: vec![], rounds: None }
    }
}

#[rustfmt::skip]
pub const VIEWS: &[View] = &[
    view("cfg", "the basic blocks, and the jumps between them", blocks::cfg).json(blocks::FIELDS),
    view("dom", "dominators, post-dominators and dominance frontiers", dominators::view).steps(dominators::steps).json(dominators::FIELDS),
    view("loops", "the natural loops, with their back edges and exits", loops::view).json(loops::FIELDS),
    view("control", "the branches that decide whether each block runs", control::view),
    view("live", "the variables and buffers that are still needed", live::view).steps(live::steps).json(live::FIELDS),
    view("reaching", "the definitions that may reach each block", reaching::view).steps(reaching::steps).json(reaching::FIELDS),
    view("available", "the expressions that every path has computed", available::view).steps(available::steps).json(available::FIELDS),
    view("ssa", "the blocks with a version of each `var` for each assignment", ssa::view),
    view("constants", "each name's place in the lattice of constant propagation", constants::view),
    view("points-to", "what each reference may point to, and what escapes", points_to::view),
    view("ranges", "the bounds of each integer, and which indices are safe", ranges::view),
    view("deps", "which iterations of each loop must stay in order", |of| Ok(deps::view(of))).of_loops(),
];

const fn view(name: &'static str, summary: &'static str, build: Build) -> View {
    View { name, summary, build, steps: None, fields: None, needs_loops: false }
}

pub fn names() -> impl Iterator<Item = &'static str> {
    VIEWS.iter().map(|view| view.name)
}

pub fn find(name: &str) -> Result<&'static View, Diagnostic> {
    VIEWS.iter().find(|view| view.name == name).ok_or_else(|| {
        // `dominators` and `liveness` are too far from their views to count as slips.
        let shortened = names().find(|view| name.starts_with(view)).unwrap_or(name);
        let all = || format!("the views are {}", words::list(names().map(|name| format!("`{name}`")), "and"));
        Diagnostic::error(Code::Command, format!("there is no view `{}`", words::excerpt(name)))
            .help(words::did_you_mean(shortened, names()).unwrap_or_else(all))
    })
}

/// The views with their summaries, for help texts.
pub fn list() -> Vec<Item> {
    VIEWS.iter().map(|view| Item { name: view.name, summary: view.summary }).collect()
}

impl View {
    const fn steps(self, steps: Build) -> View {
        View { steps: Some(steps), ..self }
    }

    const fn json(self, fields: Fields) -> View {
        View { fields: Some(fields), ..self }
    }

    const fn of_loops(self) -> View {
        View { needs_loops: true, ..self }
    }

    /// The view of each function, or `only` of one.
    pub fn show(
        &self,
        program: &Program,
        only: Option<FuncId>,
        style: Style,
        sources: &Sources,
    ) -> Result<Shown, Diagnostic> {
        let build = match style {
            Style::Text | Style::Dot => self.build,
            Style::Steps => self.steps.ok_or_else(|| self.lacks("rounds to show", |view| view.steps.is_some()))?,
            Style::Json => return Ok(Shown::Answer { name: self.name, answer: self.answer(program, only)? }),
        };
        room::for_view(program)?;
        let functions: Vec<FuncId> = only.map_or(program.ids().collect(), |id| vec![id]);
        let raised = (self.needs_loops && !program.ids_in(Form::Blocks).is_empty()).then(|| raise::raised(program));
        let pictures = of_each(raised.as_ref().unwrap_or(program), &functions, sources, build)
            .into_iter()
            .collect::<Result<_, _>>()?;
        Ok(Shown::Pictures { name: self.name, pictures, as_dot: style == Style::Dot })
    }

    pub fn has_steps(&self) -> bool {
        self.steps.is_some()
    }

    pub fn fields(&self) -> Result<Fields, Diagnostic> {
        self.fields.ok_or_else(|| self.lacks("JSON form", |view| view.fields.is_some()))
    }

    /// The sets of each function that is in block form, or `only` of one.
    pub fn answer(&self, program: &Program, only: Option<FuncId>) -> Result<Answer, Diagnostic> {
        let (fields, mut functions) = (self.fields()?, program.ids_in(Form::Blocks));
        room::for_view(program)?;
        functions.retain(|&id| only.is_none_or(|only| only == id));
        let tables = of_each(program, &functions, &Sources::default(), |subject| Rows::of(subject, fields));
        Ok(Answer { fields: fields.list, functions: tables.into_iter().collect::<Result<_, _>>()? })
    }

    fn lacks(&self, what: &str, has_it: fn(&&View) -> bool) -> Diagnostic {
        let others = words::list(VIEWS.iter().filter(has_it).map(|view| format!("`{}`", view.name)), "or");
        Diagnostic::error(Code::Command, format!("the view `{}` has no {what}", self.name))
            .help(format!("try {others}"))
    }
}

fn of_each<T>(program: &Program, functions: &[FuncId], sources: &Sources, build: impl Fn(&Subject) -> T) -> Vec<T> {
    let mut program = program.clone();
    for &id in functions {
        crate::ir::names::make_distinct(&mut program[id]);
    }
    let mut analyses = Analyses::of(&mut program);
    let (context, budget) = (&Context::of(&program), &Budget::for_view(&program));
    let mut built = Vec::new();
    for &id in functions {
        built.push(build(&Subject::new(analyses.facts(&mut program, id), sources, context, budget)));
    }
    built
}

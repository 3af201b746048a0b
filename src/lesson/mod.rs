//! Lessons: what one holds, and those that are built in. `docs/lessons.md` describes their text.
//!
//! A lesson is data. Its commands are only ever shown, its inputs are never files, and its programs run with their
//! output thrown away.

mod parse;

use std::io;
use std::path::Path;

use serde::Serialize;

use crate::diagnostic::{Code, Diagnostic, Sources, Span, words};
use crate::engine::{CacheShape, Executable, Inputs, Limits, Notation, Run};
use crate::host::Host;
use crate::ir::{FuncId, Program};
use crate::manual::Item;
use crate::{files, load};

macro_rules! built_in {
    ($($name:literal),+) => { &[$(($name, include_str!(concat!("course/", $name, ".lesson")))),+] };
}

/// The name and text of each, in the order of the course.
const BUILT_IN: &[(&str, &str)] = built_in!(
    "ir",
    "fold",
    "cse",
    "ssa",
    "dataflow",
    "licm",
    "lifetimes",
    "escape",
    "tiling",
    "vectors",
    "wavefront",
    "halide",
    "blocks",
    "reaching",
    "dominators",
    "phis",
    "pre",
    "rules"
);

/// What `@example` may name.
const EXAMPLES: &[(&str, &str)] = &[("blur.stmt", include_str!("../../examples/blur.stmt"))];

/// The loop iterations and calls that a run for an exercise's counters may take.
const MOST_STEPS: u64 = 20_000_000;

pub struct Lesson {
    pub title: String,
    /// Never empty.
    pub pages: Vec<Page>,
    /// The built-in lesson that follows this one.
    pub sequel: Option<&'static str>,
}

#[derive(Default)]
pub struct Page {
    pub heading: String,
    pub prose: String,
    pub listing: Option<Listing>,
    pub inputs: Inputs,
    pub cache: Option<CacheShape>,
    pub prompts: Vec<Prompt>,
    pub exercise: Option<Exercise>,
    span: Span,
}

/// The program that a page starts from.
pub struct Listing {
    pub text: String,
    /// Its name, if it is one of [`EXAMPLES`], which are too long to show.
    pub example: Option<&'static str>,
    lines_above: usize,
}

/// Something for the student to type, and what to say once they have.
pub struct Prompt {
    pub input: String,
    pub should_fail: bool,
    pub remark: String,
}

#[derive(Default)]
pub struct Exercise {
    pub goals: Vec<Goal>,
    pub method: Option<Method>,
    pub hints: Vec<String>,
    pub solution: String,
    /// What to say once it is solved.
    pub remark: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    Hand,
    Passes,
}

#[derive(Clone, Serialize)]
pub struct Goal {
    pub counter: &'static str,
    pub most: u64,
    /// The count of the page's own program.
    pub start: u64,
}

impl Goal {
    pub fn count(&self, run: &Run) -> u64 {
        run.named_counters().iter().find(|row| row.0 == self.counter).map_or(0, |row| row.1)
    }
}

/// What the student should do now.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    /// Type this input.
    Type(String),
    Solve {
        goals: Vec<Goal>,
        method: Option<Method>,
    },
    Advice(String),
}

pub fn names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|lesson| lesson.0)
}

/// The name and title of each built-in lesson.
pub fn list() -> Vec<Item> {
    let title = |text: &'static str| text.lines().find_map(|line| line.strip_prefix("@title ")).unwrap_or_default();
    BUILT_IN.iter().map(|&(name, text)| Item { name, summary: title(text) }).collect()
}

/// The built-in lesson of this name, or else the one in this file. Its text joins `sources`.
pub fn open(host: &dyn Host, path: &Path, limits: &Limits, sources: &mut Sources) -> Result<Lesson, Vec<Diagnostic>> {
    let name = path.display().to_string();
    let position = names().position(|known| known == name);
    let text = match position {
        Some(position) => BUILT_IN[position].1.into(),
        None if host.exists(path) => files::read_text(host, path)?,
        None => {
            let help = words::did_you_mean(&name, names())
                .unwrap_or_else(|| format!("the lessons are {}", words::list(names(), "and")));
            let message = format!("there is no lesson or file `{}`", words::excerpt(&name));
            return Err(Diagnostic::error(Code::Lesson, message).help(help).into());
        }
    };
    let mut lesson = parse::lesson(&*sources.add(&name, text)?)?;
    lesson.sequel = position.and_then(|position| names().nth(position + 1));
    lesson.pages.iter_mut().try_for_each(|page| page.prepare(host, &name, limits, sources))?;
    Ok(lesson)
}

impl Page {
    /// The cue once `typed` of the page's prompts have been followed.
    pub fn cue(&self, typed: usize) -> Cue {
        match (&self.exercise, self.prompts.get(typed)) {
            (Some(exercise), _) => Cue::Solve { goals: exercise.goals.clone(), method: exercise.method },
            (None, Some(prompt)) => Cue::Type(prompt.input.clone()),
            (None, None) => Cue::Advice("Try anything you like. `:next` goes on.".into()),
        }
    }

    /// The counters of a program on this page's inputs.
    pub fn measure(
        &self,
        host: &dyn Host,
        program: &Program,
        entry: FuncId,
        limits: &Limits,
    ) -> Result<Run, Diagnostic> {
        let limits = Limits { max_steps: limits.max_steps.min(MOST_STEPS), ..limits.clone() };
        let arguments = self.inputs.bind(host, &program[entry])?;
        let run = Executable::with_cache(program, self.cache).run(entry, arguments, &limits, &mut io::sink());
        run.result.clone().map(|()| run)
    }

    /// Finds now what would otherwise stop a student halfway, and where each goal starts from.
    fn prepare(
        &mut self,
        host: &dyn Host,
        file: &str,
        limits: &Limits,
        sources: &mut Sources,
    ) -> Result<(), Vec<Diagnostic>> {
        let Some(listing) = &self.listing else { return Ok(()) };
        // With the lines above it left blank, an error in the program names its line in the lesson.
        let in_place = "\n".repeat(listing.lines_above) + &listing.text;
        let program = load::from_text(listing.example.unwrap_or(file), in_place, sources)?;
        self.inputs.notation = Notation::Directive;
        let span = self.span;
        let on_this_page = |error: Diagnostic| error.label(span, "on this page");
        let entry = self.inputs.entry(&program).map_err(on_this_page)?;
        self.inputs.check(host, &program[entry]).map_err(on_this_page)?;
        if self.exercise.is_some() {
            let run = self.measure(host, &program, entry, limits).map_err(on_this_page)?;
            for goal in self.exercise.iter_mut().flat_map(|exercise| &mut exercise.goals) {
                goal.start = goal.count(&run);
            }
        }
        Ok(())
    }
}

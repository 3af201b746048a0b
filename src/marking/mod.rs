//! Checks a student's own analysis against a view, for `irlang test --analysis`.

pub mod mistakes;
mod reply;

use std::time::Duration;

use self::mistakes::Mistakes;
use crate::diagnostic::{Code, Diagnostic, Sources};
use crate::host::Host;
use crate::ir::{Form, Program};
use crate::passes::Options;
use crate::passes::exec::command::{Command, with_log};
use crate::validate::generate::{Features, Recipe, plain_graph};
use crate::validate::reduce::reduce;
use crate::views::View;
use crate::{json, load};

pub enum Mark {
    Ok,
    Wrong(Mistakes),
    /// What the command wrote does not have the shape of an answer.
    Invalid(Diagnostic),
    Crashed(Diagnostic),
    TimedOut(Diagnostic),
    /// The program or its answer is past a limit.
    Untested(Diagnostic),
}

impl Mark {
    pub const NAMES: [&str; 6] = ["ok", "wrong", "invalid", "crashed", "timed out", "untested"];

    pub fn name(&self) -> &'static str {
        Mark::NAMES[match self {
            Mark::Ok => 0,
            Mark::Wrong(_) => 1,
            Mark::Invalid(_) => 2,
            Mark::Crashed(_) => 3,
            Mark::TimedOut(_) => 4,
            Mark::Untested(_) => 5,
        }]
    }

    pub fn error(&self) -> Option<&Diagnostic> {
        match self {
            Mark::Ok | Mark::Wrong(_) => None,
            Mark::Invalid(error) | Mark::Crashed(error) | Mark::TimedOut(error) | Mark::Untested(error) => Some(error),
        }
    }
}

pub struct Marker<'a> {
    pub host: &'a (dyn Host + Sync),
    pub view: &'static View,
    pub command: Command,
    /// The fields that an answer must have. It is checked on any others that it gives.
    pub required: &'a [String],
    /// For the command on one program, and for all the shrinking of one.
    pub time_limit: Duration,
    pub shrinking_time: Duration,
}

/// The generated program with this number, of a kind that suits the view.
pub fn generated_text(view: &View, recipe: &Recipe, number: usize) -> String {
    // An expression is known by its text, and nobody should have to print every type and intrinsic to be checked.
    let wants_plain = view.name == "available" || number.is_multiple_of(3);
    if wants_plain && recipe.features.contains(Features::LOOPS | Features::BUFFERS) {
        plain_graph(recipe.seed_of(number))
    } else {
        recipe.text(number)
    }
}

impl Marker<'_> {
    /// Runs the command on a program in block form, and compares what it prints with the view.
    pub fn mark(&self, program: &Program) -> Mark {
        let (input, expected) = match (json::write(program, None), self.view.answer(program, None)) {
            (Ok(input), Ok(expected)) => (json::in_ascii(input), expected),
            (Err(error), _) | (_, Err(error)) => return Mark::Untested(error),
        };
        if expected.functions.is_empty() {
            return Mark::Untested(Diagnostic::error(Code::Input, "the program has no function"));
        }
        let options = Options { time_limit: Some(self.time_limit), ..Options::default() };
        let (output, log) = match self.command.exchange(self.host, &input, options) {
            Ok(written) => written,
            Err(error) if error.code == Some(Code::PassTimedOut) => return Mark::TimedOut(error),
            Err(error) => return Mark::Crashed(error),
        };
        match reply::read(&output, &expected) {
            Ok(mut given) => {
                let position = |name: &String| expected.fields.iter().position(|field| field.name == name);
                given.fields.extend(self.required.iter().filter_map(position));
                Mistakes::of(&expected, &given).map_or(Mark::Ok, |mistakes| Mark::Wrong(Mistakes { log, ..mistakes }))
            }
            Err(problem) => {
                let error = Diagnostic::error(Code::PassOutput, format!("{} {problem}", self.command));
                let help =
                    format!("`irlang show {} FILE --json` shows what standard output should hold", self.view.name);
                Mark::Invalid(with_log(error.help(help), &log))
            }
        }
    }

    /// A small program that gets the same kind of mark as this one, and its mark. A timeout is not shrunk.
    pub fn shrink(&self, program: &Program, mark: &Mark) -> Option<(Program, Mark)> {
        if !matches!(mark, Mark::Wrong(_) | Mark::Invalid(_) | Mark::Crashed(_)) {
            return None;
        }
        let deadline = self.host.now() + self.shrinking_time;
        let small = reduce(program, |candidate| {
            let is_in_blocks = candidate.ids_in(Form::Structured).is_empty();
            is_in_blocks && self.host.now() < deadline && self.mark(candidate).name() == mark.name()
        });
        // The mistakes must be those of the text that is saved.
        let small = load::from_text("case.hir", small.to_string(), &mut Sources::default()).ok()?;
        let again = self.mark(&small);
        (again.name() == mark.name()).then_some((small, again))
    }
}

//! Reads a lesson. A line that starts with `@` is a directive, and the lines up to the next one are its text.

use super::{EXAMPLES, Exercise, Goal, Lesson, Listing, Method, Page, Prompt};
use crate::diagnostic::{Code, Diagnostic, Source, Span, words};
use crate::engine::{CacheShape, Counters};
use crate::limits;

/// Each directive as it is written: its name, what follows on its line, and whether it has text below.
const FORMS: &[(&str, &str, bool)] = &[
    ("title", "TITLE", false),
    ("step", "HEADING", true),
    ("exercise", "HEADING", true),
    ("program", "", true),
    ("example", "NAME", false),
    ("arg", "NAME=VALUE", false),
    ("in", "NAME=random:8x8", false),
    ("size", "NAME=8x8", false),
    ("cache", "SIZE,WAYS,LINE", false),
    ("try", "INPUT", true),
    ("try-error", "INPUT", true),
    ("goal", "COUNTER <= NUMBER", false),
    ("by", "hand|passes", false),
    ("hint", "", true),
    ("solution", "", true),
    ("solved", "", true),
    ("note", "TEXT", true),
];

struct Directive<'a> {
    name: &'a str,
    argument: &'a str,
    /// The way to write it.
    usage: String,
    takes_text: bool,
    lines: Vec<&'a str>,
    line_number: usize,
    span: Span,
}

fn error(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::Lesson, message).label(span, "here")
}

impl<'a> Directive<'a> {
    /// `line` is what follows the `@`.
    fn read(line: &'a str, line_number: usize, span: Span) -> Result<Directive<'a>, Diagnostic> {
        let (name, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let Some(&(_, form, takes_text)) = FORMS.iter().find(|form| form.0 == name) else {
            let known = || FORMS.iter().map(|form| form.0);
            let help = words::did_you_mean(name, known()).map(|help| help.replacen('`', "`@", 1));
            let all = format!("write {}", words::list(known().map(|name| format!("`@{name}`")), "or"));
            return Err(
                error(span, format!("there is no directive `@{}`", words::excerpt(name))).help(help.unwrap_or(all))
            );
        };
        let (argument, usage) = (argument.trim(), format!("@{name} {form}").trim_end().into());
        let directive = Directive { name, argument, usage, takes_text, lines: vec![], line_number, span };
        if argument.is_empty() == form.is_empty() { Ok(directive) } else { Err(directive.malformed()) }
    }

    fn malformed(&self) -> Diagnostic {
        let below = if self.takes_text { ", and its text on the lines below" } else { "" };
        error(self.span, format!("this `@{}` is not understood", self.name))
            .help(format!("write `{}`{below}", self.usage))
    }

    /// Without the blank lines around it. It is empty, or ends in a newline.
    fn text(&self) -> String {
        self.lines.join("\n").trim_matches('\n').lines().flat_map(|line| [line, "\n"]).collect()
    }

    fn required_text(&self) -> Result<String, Diagnostic> {
        let text = self.text();
        if text.is_empty() {
            Err(error(self.span, format!("this `@{}` has no text below it", self.name)))
        } else {
            Ok(text)
        }
    }

    fn pair(&self) -> Result<(String, String), Diagnostic> {
        let (name, value) = self.argument.split_once('=').ok_or_else(|| self.malformed())?;
        Ok((name.trim().into(), value.trim().into()))
    }

    fn goal(&self) -> Result<Goal, Diagnostic> {
        let (name, most) = self.argument.split_once("<=").ok_or_else(|| self.malformed())?;
        let most = most.trim().replace(',', "").parse().map_err(|_| self.malformed())?;
        let counters = || Counters::default().named().into_iter().map(|row| row.0).chain(["cache_misses"]);
        let counter = counters().find(|&counter| counter == name.trim()).ok_or_else(|| {
            error(self.span, format!("there is no counter `{}`", words::excerpt(name.trim())))
                .help(format!("choose {}", words::list(counters(), "or")))
        })?;
        Ok(Goal { counter, most, start: 0 })
    }

    fn listing(&self) -> Result<Listing, Diagnostic> {
        if self.name == "program" {
            let lines_above = self.line_number + self.lines.iter().take_while(|line| line.is_empty()).count();
            return Ok(Listing { text: self.required_text()?, example: None, lines_above });
        }
        let &(name, text) = EXAMPLES.iter().find(|example| example.0 == self.argument).ok_or_else(|| {
            let names = words::list(EXAMPLES.iter().map(|example| example.0), "or");
            error(self.span, "no example of this name is built in")
                .help(format!("name {names}, or put the text under `@program`"))
        })?;
        Ok(Listing { text: text.into(), example: Some(name), lines_above: 0 })
    }
}

fn directives(source: &Source) -> Result<Vec<Directive<'_>>, Diagnostic> {
    let mut found: Vec<Directive> = Vec::new();
    for (number, line) in (1..).zip(source.text.lines().map(str::trim_end)) {
        let span = source.line_span(number);
        // An escape sequence could make a command look like another, so the line is not even quoted.
        if line.contains(|c: char| c.is_control() && c != '\t') {
            let message = format!("line {number} of {} has a control character", source.name);
            return Err(Diagnostic::error(Code::Lesson, message));
        } else if number > limits::LESSON_LINES {
            return Err(error(
                span,
                format!("a lesson has at most {} lines", words::grouped(limits::LESSON_LINES as u64)),
            ));
        }
        match (line.strip_prefix('@'), found.last_mut()) {
            (Some(rest), _) => found.push(Directive::read(rest, number, span)?),
            (None, Some(last)) if last.takes_text => last.lines.push(line),
            _ if line.is_empty() => {}
            (None, Some(last)) => return Err(error(span, format!("`@{}` takes no text below it", last.name))),
            (None, None) => return Err(untitled(span)),
        }
    }
    Ok(found)
}

fn untitled(span: Span) -> Diagnostic {
    error(span, "a lesson starts with `@title TITLE`")
}

pub fn lesson(source: &Source) -> Result<Lesson, Diagnostic> {
    let mut directives = directives(source)?.into_iter().filter(|directive| directive.name != "note");
    let title = match directives.next() {
        Some(first) if first.name == "title" => first,
        other => return Err(untitled(other.map_or(source.line_span(1), |first| first.span))),
    };
    let mut pages: Vec<Page> = Vec::new();
    for directive in directives {
        match (directive.name, pages.last_mut()) {
            ("step" | "exercise", _) => pages.push(Page {
                heading: directive.argument.into(),
                prose: directive.text(),
                exercise: (directive.name == "exercise").then(Exercise::default),
                span: directive.span,
                ..Page::default()
            }),
            ("title", _) => return Err(error(directive.span, "the lesson has a title already")),
            (_, Some(page)) => page.add(&directive)?,
            (name, None) => {
                return Err(error(directive.span, format!("`@{name}` belongs in a `@step` or an `@exercise`")));
            }
        }
    }
    if pages.is_empty() {
        return Err(error(title.span, "this lesson has no `@step` or `@exercise`"));
    }
    pages.iter().try_for_each(Page::check_complete)?;
    Ok(Lesson { title: title.argument.into(), pages, sequel: None })
}

impl Page {
    fn add(&mut self, directive: &Directive) -> Result<(), Diagnostic> {
        let Directive { name, argument, span, .. } = *directive;
        let repeated = |what: &str| Err(error(span, format!("this page has {what} already")));
        match (name, &mut self.exercise) {
            ("program" | "example", _) if self.listing.is_some() => return repeated("a program"),
            ("program" | "example", _) => self.listing = Some(directive.listing()?),
            ("arg" | "size" | "in", _) if self.listing.is_none() => {
                return Err(error(span, format!("`@{name}` belongs after the page's `@program`")));
            }
            ("arg", _) => self.inputs.args.push(directive.pair()?),
            ("size", _) => self.inputs.sizes.push(directive.pair()?),
            ("in", _) => match directive.pair()? {
                pair if pair.1.starts_with("random:") || pair.1.starts_with("values:") => self.inputs.files.push(pair),
                _ => {
                    return Err(
                        error(span, "a lesson cannot read a file").help("write `random:8x8` or `values:3:1,2,3`")
                    );
                }
            },
            ("cache", _) => self.cache = Some(argument.parse::<CacheShape>().map_err(|cause| error(span, cause))?),
            ("try" | "try-error", None) => {
                self.prompts.push(Prompt {
                    input: argument.into(),
                    should_fail: name != "try",
                    remark: directive.text(),
                });
            }
            ("goal", Some(exercise)) => exercise.goals.push(directive.goal()?),
            ("by", Some(Exercise { method: Some(_), .. })) => return repeated("a `@by`"),
            ("by", Some(exercise)) if argument == "hand" => exercise.method = Some(Method::Hand),
            ("by", Some(exercise)) if argument == "passes" => exercise.method = Some(Method::Passes),
            ("by", Some(_)) => return Err(directive.malformed()),
            ("hint", Some(exercise)) => exercise.hints.push(directive.required_text()?),
            ("solution", Some(exercise)) if exercise.solution.is_empty() => {
                exercise.solution = directive.required_text()?
            }
            ("solved", Some(exercise)) if exercise.remark.is_empty() => exercise.remark = directive.required_text()?,
            ("solution" | "solved", Some(_)) => return repeated(&format!("a `@{name}`")),
            (_, Some(_)) => return Err(error(span, format!("`@{name}` belongs in a `@step`"))),
            (_, None) => return Err(error(span, format!("`@{name}` belongs in an `@exercise`"))),
        }
        Ok(())
    }

    fn check_complete(&self) -> Result<(), Diagnostic> {
        let missing = match &self.exercise {
            Some(_) if self.listing.is_none() => "a `@program`",
            Some(exercise) if exercise.goals.is_empty() => "a `@goal`",
            Some(exercise)
                if self.cache.is_none() && exercise.goals.iter().any(|goal| goal.counter == "cache_misses") =>
            {
                "a `@cache`, to count its misses"
            }
            _ => return Ok(()),
        };
        Err(error(self.span, format!("this exercise needs {missing}")))
    }
}

//! Code typed into the REPL. Functions join the program, and statements the end of `main`. Statements that start with
//! a label are a *listing*, which becomes `main`.

mod expression;
mod looking;
mod new_names;
mod placing;
mod slips;

use std::io::Write;
use std::sync::Arc;

use super::history::{Origin, Version};
use super::{Answer, Reply, Session};
use crate::analysis::{calls::CallGraph, effects, room};
use crate::diagnostic::{Code, Diagnostic, Source, Span, words};
use crate::engine::Skipping;
use crate::ir::{Body, Form, FuncId, Function, Program, equal, print, verify};
use crate::syntax::tree::{self, Tree};
use crate::{check, syntax};
use placing::Typed;
pub use slips::lead_on;

impl Session {
    fn parse(&mut self, text: &str) -> Result<(Arc<Source>, Tree), Vec<Diagnostic>> {
        self.entries += 1;
        let source = self.sources.add(&format!("<input {}>", self.entries), text.into())?;
        let tree = syntax::parse(&source)?;
        Ok((source, tree))
    }

    pub(super) fn code(&mut self, text: &str, output: &mut dyn Write) -> Answer {
        if let Some(topic) = self.question(text) {
            return self.help(topic);
        }
        self.check_and_run(text, output).map_err(|mut errors| {
            if let Some(help) = self.misdirected(text).filter(|_| !errors.is_empty()) {
                errors.truncate(1);
                errors[0] = errors[0].clone().help(help);
            }
            errors
        })
    }

    /// Adds the version that typed code has made of the program as it was written.
    fn commit_typed(&mut self, program: Program, source: &Source, is_formula: bool) {
        let parent = self.history.as_written();
        let version = Version {
            origin: Origin::Typed,
            label: source.text.trim().into(),
            parent: Some(parent),
            is_formula,
            is_unsaved: self.is_interactive || self.history.get(parent).is_unsaved,
            ..Version::default()
        };
        self.commit(program, version);
    }

    fn check_and_run(&mut self, text: &str, output: &mut dyn Write) -> Answer {
        let (source, tree) = self.parse(text)?;
        if tree.statements.is_empty() {
            return Ok(vec![]);
        }
        room::for_analyses(self.program())?;
        if slips::seems_to_raise(&source, &tree) {
            self.note("`^` is exclusive or; for a power, multiply, or write `pow(a, b)` on floats".into());
        }
        match Typed::lone(&source, &tree) {
            Some(typed) => self.expression(typed, output),
            None => self.statements(&source, &tree, output),
        }
    }

    fn statements(&mut self, source: &Source, tree: &Tree, output: &mut dyn Write) -> Answer {
        let function_name = |stmt: &tree::Stmt| match &stmt.kind {
            tree::StmtKind::Func(func) => Some(source.slice(func.name)),
            _ => None,
        };
        let functions: Vec<&str> = tree.statements.iter().filter_map(function_name).collect();
        let written = self.written();
        let verb = |name: &str| if written.find(name).is_some() { "replaced" } else { "defined" };
        let mut replies = Vec::from_iter(functions.iter().map(|name| Reply::Message(format!("{} {name}", verb(name)))));

        if functions.len() == tree.statements.len() {
            let program = check::extend(Program::clone(&written), source, tree)?;
            let is_formula = self.history.current().is_formula && !functions.contains(&"main");
            self.commit_typed(program, source, is_formula);
            return Ok(replies);
        }
        let mut start = self.without_formula()?;
        let is_listing = check::starts_with_label(tree.statements.iter().filter(|stmt| function_name(stmt).is_none()));
        let replaced = start.find("main").filter(|&main| is_listing && start[main].body.has_code());
        if let Some(main) = replaced {
            start = with_main(start, main, blank_main())?;
        }
        check_main_is_open(&start)?;
        let old_body = start.find("main").map(|main| start[main].body.clone()).unwrap_or_default();
        let explain = |error: Diagnostic| match error.code {
            Some(Code::UnknownName) if replaced.is_some() => {
                error.note("blocks take the place of `main`, and do not see its names")
            }
            Some(Code::TypeMismatch) if !is_listing && is_in_return(tree, error.span()) => error.help(
                "at the prompt, type the expression without `return`; `:help func` shows a function with a result",
            ),
            _ => error,
        };
        let known = start.find("main").map_or(0, |main| start[main].params.len());
        // In block form, a name that is never declared is a `var`.
        let free_names = !is_listing && old_body.form() == Form::Structured;
        let mut program = check::extend_with(start, source, tree, free_names)
            .map_err(|errors| Vec::from_iter(errors.into_iter().map(explain)))?;
        let main = program.find("main").expect("statements make a `main`");
        if let Some(news) = self.new_parameters(&program, main, known)? {
            replies.push(news);
            let readings = new_names::other_readings(&source.text, &program[main], &program[main].params[known..]);
            replies.extend(readings.into_iter().map(Reply::Message));
        }
        if !self.run_addition(&mut program, old_body, output)? {
            replies.push(Reply::Message(match self.commands_for_inputs(&program[main]) {
                Some(commands) => format!("added, but not run: set inputs such as {commands}, then `:run`"),
                None => "added, but not run: `main` needs inputs, and `:run` says which".into(),
            }));
            // After one slip such as `print(i)`, nothing runs any more.
            let is_held_up = program[main].params.len() == known && is_made_of_statements(&program[main]);
            if is_held_up && slips::prints_from(&program[main], source.base) {
                let way_out = "if an earlier input made a parameter by mistake, go back with `:undo`, or use `:edit`";
                replies.push(Reply::Message(way_out.into()));
            }
        }
        if replaced.is_some() {
            self.note_that_main_gives_way();
        }
        self.commit_typed(program, source, false);
        Ok(replies)
    }

    /// Says which unknown names have joined the `known` parameters of `main`, if any have. Fails if one is a slip.
    fn new_parameters(&self, program: &Program, main: FuncId, known: usize) -> Result<Option<Reply>, Diagnostic> {
        let function = &program[main];
        let added = &function.params[known..];
        let Some(first) = added.first().map(|param| &function.ir[param.var]) else { return Ok(None) };
        new_names::check_spellings(function, added, true)?;
        for param in added {
            self.check_is_no_function(&function.ir[param.var])?;
        }
        if CallGraph::of(program).is_called(main) {
            return Err(slips::unknown_name(&first.name)
                .label(first.span, "not defined")
                .note("it cannot become a parameter of `main`, because a function calls that"));
        }
        let names = words::list(added.iter().map(|param| format!("`{}`", function.ir[param.var].name)), "and");
        let what = if added.len() == 1 { "is new, so it is a parameter" } else { "are new, so they are parameters" };
        Ok(Some(Reply::Message(format!("{names} {what}: {}", print::Context::of(program).signature(function)))))
    }

    fn note_that_main_gives_way(&mut self) {
        self.note(format!("this takes the place of `main`, which stays in [{}]", self.history.as_written()));
    }

    /// The program that new input builds on. A formula gives way to the statements that were typed before it.
    fn without_formula(&self) -> Result<Program, Diagnostic> {
        let program = Arc::unwrap_or_clone(self.written());
        let Some(main) = program.find("main").filter(|_| self.history.current().is_formula) else { return Ok(program) };
        let earlier = self.main_before_formula(&program, main).unwrap_or_else(blank_main);
        with_main(program, main, earlier)
    }

    /// The last `main` that was made of statements, unless a function that it may call has another signature now.
    fn main_before_formula(&self, now: &Program, main: FuncId) -> Option<Function> {
        let earlier =
            self.history.program(self.history.last(|version| version.origin != Origin::Pass && !version.is_formula)?);
        let mut pairs = earlier.functions.iter().zip(&now.functions);
        let is_unchanged = pairs.all(|(old, new)| &*old.name == "main" || equal::same_signature(old, new));
        let function = earlier.functions.get(main.index())?;
        (is_unchanged && is_made_of_statements(function) && is_open(function)).then(|| function.clone())
    }

    /// Runs `main`, and shows what it prints beyond what its `old_body` does. Says whether it had the inputs.
    fn run_addition(&self, program: &mut Program, old_body: Body, output: &mut dyn Write) -> Result<bool, Diagnostic> {
        let Some(main) = program.find("main") else { return Ok(false) };
        // The old statements run with the new functions, since one that was just replaced may print something else.
        let new_body = std::mem::replace(&mut program[main].body, old_body);
        let mut old_output = Skipping::new(usize::MAX, output);
        let old_run = self.execute(program, main, &mut old_output);
        program[main].body = new_body;
        match old_run {
            Err(error) if error.code == Some(Code::Input) => return Ok(false),
            result => result?,
        };
        self.execute(program, main, &mut Skipping::new(old_output.seen, output)).map(|_| true)
    }
}

/// Whether the span is in a `return` that was typed outside any function or block.
fn is_in_return(tree: &Tree, span: Span) -> bool {
    let mut returns = tree.statements.iter().filter(|stmt| matches!(stmt.kind, tree::StmtKind::Return { .. }));
    returns.any(|stmt| (stmt.span.start..stmt.span.end).contains(&span.start))
}

fn blank_main() -> Function {
    Function { is_bare: true, ..Function::new("main".into(), Span::NONE) }
}

/// Whether no `func` declared it. Unlike a bare `main`, it may have gained parameters.
fn is_made_of_statements(main: &Function) -> bool {
    main.span == Span::NONE
}

fn with_main(mut program: Program, id: FuncId, main: Function) -> Result<Program, Diagnostic> {
    program[id] = main;
    refresh_effects(&mut program);
    match verify::verify(&program) {
        Ok(_) => Ok(program),
        Err(_) => Err(Diagnostic::error(Code::Command, "`main` cannot be replaced, because a function calls it")
            .help("change it with `:edit`, or start afresh with `:reset`")),
    }
}

/// Whether a run can get to a statement that is added to the function.
fn is_open(function: &Function) -> bool {
    match &function.body {
        Body::Structured(block) => verify::can_fall_off(&function.ir, block),
        Body::Blocks(blocks) => blocks.last_exit().is_some(),
    }
}

fn refresh_effects(program: &mut Program) {
    let calls = CallGraph::of(program);
    effects::refresh(program, &calls);
}

/// Fails if a statement added to `main` would never be reached.
fn check_main_is_open(program: &Program) -> Result<(), Diagnostic> {
    match program.find("main").map(|main| &program[main]) {
        Some(main) if !is_open(main) => {
            Err(Diagnostic::error(Code::Command, "nothing can be added to `main`, because it never reaches its end")
                .label(main.span, "every path through this returns")
                .help("change it with `:edit`, or start afresh with `:reset`"))
        }
        _ => Ok(()),
    }
}

//! Code typed into the REPL. Functions join the program, and statements the end of `main`.

mod expression;

use std::io::{self, Write};
use std::sync::Arc;

use super::{Answer, Session, say};
use crate::analysis::{calls::CallGraph, effects, room};
use crate::diagnostic::{Code, Diagnostic, Source, Span};
use crate::ir::{FuncId, Function, Program, verify};
use crate::syntax::tree::{self, Tree};
use crate::{check, syntax};
use expression::Typed;

impl Session {
    fn parse(&mut self, text: &str) -> Result<(Arc<Source>, Tree), Vec<Diagnostic>> {
        self.entries += 1;
        let source = self.sources.add(&format!("<input {}>", self.entries), text.into())?;
        let tree = syntax::parse(&source)?;
        Ok((source, tree))
    }

    pub(super) fn code(&mut self, text: &str, output: &mut dyn Write) -> Answer {
        let (source, tree) = self.parse(text)?;
        if tree.statements.is_empty() {
            return say("");
        }
        room::for_analyses(self.program())?;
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
        let verb = |name: &str| if self.program().find(name).is_some() { "replaced" } else { "defined" };
        let mut text: String = functions.iter().map(|name| format!("{} {name}\n", verb(name))).collect();

        if functions.len() == tree.statements.len() {
            let program = check::extend(self.program().clone(), source, tree)?;
            let is_formula = self.history.current().is_formula && !functions.contains(&"main");
            self.commit(program, &source.text, vec![], is_formula);
            return say(text);
        }
        let start = self.without_formula()?;
        check_main_is_open(&start)?;
        let program = check::extend(start.clone(), source, tree)?;
        if !self.run_addition(&start, &program, output)? {
            text += "added, but not run: `main` needs inputs, and `:run` says which\n";
        }
        self.commit(program, &source.text, vec![], false);
        say(text)
    }

    /// The program that new input builds on. A formula gives way to the statements that were typed before it.
    fn without_formula(&self) -> Result<Program, Diagnostic> {
        let mut program = self.program().clone();
        let Some(main) = program.find("main").filter(|_| self.history.current().is_formula) else { return Ok(program) };
        program.functions[main.index()] = self.main_before_formula(main).cloned().unwrap_or_else(blank_main);
        refresh_effects(&mut program);
        match verify::verify(&program) {
            Ok(_) => Ok(program),
            Err(_) => Err(Diagnostic::error(Code::Command, "`main` cannot be replaced, because a function calls it")
                .help("change it with `:edit`, or start afresh with `:reset`")),
        }
    }

    /// The last `main` that was made of statements, unless a function that it may call has been replaced since.
    fn main_before_formula(&self, main: FuncId) -> Option<&Function> {
        let mut versions = (0..self.history.position()).rev().map(|number| self.history.get(number));
        let earlier = &versions.find(|version| !version.is_formula)?.program;
        let mut pairs = earlier.functions.iter().zip(&self.program().functions);
        let is_unchanged = pairs.all(|(old, new)| &*old.name == "main" || old.span == new.span);
        let function = earlier.functions.get(main.index())?;
        (is_unchanged && function.is_bare && verify::can_fall_off(&function.ir, &function.body)).then_some(function)
    }

    /// Runs `after`, and shows what it prints beyond what `before` does. Says whether it had the inputs to run.
    fn run_addition(&self, before: &Program, after: &Program, output: &mut dyn Write) -> Result<bool, Diagnostic> {
        let Some(main) = after.find("main") else { return Ok(false) };
        // The old `main` runs with the new functions, since one that was just replaced may print something else.
        let mut old = after.clone();
        let kept = before.find("main").map_or(0, |main| before[main].body.len());
        old.functions[main.index()].body.truncate(kept);
        let mut skipper = Skipper { printed: 0, skip: u64::MAX, output };
        match self.execute(&old, main, &mut skipper) {
            Err(error) if error.code == Some(Code::Input) => return Ok(false),
            result => result?,
        };
        (skipper.skip, skipper.printed) = (skipper.printed, 0);
        self.execute(after, main, &mut skipper).map(|_| true)
    }
}

fn blank_main() -> Function {
    Function { is_bare: true, ..Function::new("main".into(), Span::NONE) }
}

fn refresh_effects(program: &mut Program) {
    let calls = CallGraph::of(program);
    effects::refresh(program, &calls);
}

/// Fails if a statement added to `main` would never be reached.
fn check_main_is_open(program: &Program) -> Result<(), Diagnostic> {
    match program.find("main").map(|main| &program[main]) {
        Some(main) if !verify::can_fall_off(&main.ir, &main.body) => {
            Err(Diagnostic::error(Code::Command, "nothing can be added to `main`, because it never reaches its end")
                .label(main.span, "every path through this returns")
                .help("change it with `:edit`, or start afresh with `:reset`"))
        }
        _ => Ok(()),
    }
}

/// Passes on what comes after the first `skip` bytes.
struct Skipper<'a> {
    printed: u64,
    skip: u64,
    output: &'a mut dyn Write,
}

impl Write for Skipper<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let skipped = self.skip.saturating_sub(self.printed).min(bytes.len() as u64);
        self.printed += bytes.len() as u64;
        self.output.write_all(&bytes[skipped as usize..]).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

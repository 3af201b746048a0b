//! Code typed into the REPL: functions, statements and expressions.

use std::io::{self, Write};
use std::sync::Arc;

use super::{Answer, Session, refuse, say};
use crate::analysis::{calls::CallGraph, effects};
use crate::diagnostic::{Code, Diagnostic, Source, Span, words};
use crate::ir::names::FreshNames;
use crate::ir::{Effects, ExprId, FuncId, Function, Op, Printed, Program, Stmt, StmtKind, Type, print, verify, walk};
use crate::report::highlight::highlight;
use crate::syntax::tree::{self, Tree};
use crate::{check, syntax};

/// An expression as it was typed.
type Typed<'a> = (&'a Source, &'a Tree, tree::ExprId);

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
        match lone_expression(&source, &tree) {
            Some(typed) => self.expression(typed, output),
            None => self.statements(&source, &tree, output),
        }
    }

    fn statements(&mut self, source: &Source, tree: &Tree, output: &mut dyn Write) -> Answer {
        let names = tree.statements.iter().filter_map(|stmt| match &stmt.kind {
            tree::StmtKind::Func(func) => Some(source.slice(func.name)),
            _ => None,
        });
        let verb = |name: &str| if self.program().find(name).is_some() { "replaced" } else { "defined" };
        let notices: Vec<String> = names.map(|name| format!("{} {name}\n", verb(name))).collect();
        let mut text = notices.concat();
        let has_statements = notices.len() < tree.statements.len();

        let mut start = self.program().clone();
        if has_statements {
            reopen_main(&mut start, self.history.current().is_formula)?;
        }
        let program = check::extend(start.clone(), source, tree)?;
        if has_statements && !self.run_addition(&start, &program, output)? {
            text += "added, but not run: `main` needs inputs, and `:run` says which\n";
        }
        let is_formula = self.history.current().is_formula && !has_statements && !text.contains(" main\n");
        self.commit(program, &source.text, vec![], is_formula);
        say(text)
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

    /// The expression, checked at the end of a copy of `main`. Unknown names become parameters.
    fn in_main(&self, typed: Typed, fresh: bool) -> Result<(Program, FuncId, ExprId), Vec<Diagnostic>> {
        let mut program = self.program().clone();
        let blank = Function { is_bare: true, ..Function::new("main".into(), Span::NONE) };
        let main = program.find("main").unwrap_or(FuncId(program.functions.len() as u32));
        match program.functions.get_mut(main.index()) {
            Some(existing) if fresh => *existing = blank,
            Some(_) => {}
            None => program.functions.push(blank),
        }
        let expr = check::expression(&mut program, main, typed, None, true)?;
        Ok((program, main, expr))
    }

    pub(super) fn type_of(&mut self, text: &str) -> Answer {
        let (source, tree) = self.parse(text)?;
        let Some(typed) = lone_expression(&source, &tree) else {
            return refuse("that is not an expression", "write `:type EXPR`");
        };
        let (program, main, expr) = self.in_main(typed, self.history.current().is_formula)?;
        say(format!("{}\n", program[main].ir[expr].ty))
    }

    fn expression(&mut self, typed: Typed, output: &mut dyn Write) -> Answer {
        let is_formula = self.history.current().is_formula;
        let (mut program, main, expr) = self.in_main(typed, is_formula)?;
        let known =
            self.program().find("main").filter(|_| !is_formula).map_or(0, |main| self.program()[main].params.len());
        if program[main].params.len() > known {
            return self.formula(typed, program, main, expr, known);
        }
        let calls = CallGraph::of(&with_statement(&program, main, StmtKind::Return(Some(expr))));
        effects::refresh(&mut program, &calls);
        let node = program[main].ir[expr];
        if node.ty == Type::UNIT {
            return self.statements(typed.0, typed.1, output);
        }
        if node.ty.is_ref() {
            return say(format!("a reference: {}\n", node.ty));
        }

        // A `main` that returns has no end to evaluate it at, but the expression may need nothing from there.
        let mut uses_names = false;
        program[main].ir.for_each_use(expr, |var, _| uses_names |= program[main].ir[var].span.start < typed.0.base);
        let (mut program, main, expr) = if uses_names { (program, main, expr) } else { self.in_main(typed, true)? };
        reopen_main(&mut program, false)?;
        let mut printed = Vec::new();
        let showing = with_statement(&program, main, StmtKind::Print(vec![Printed::Value(expr)]));
        self.execute(&program, main, &mut io::sink())?;
        let result = self.run_addition(&program, &showing, &mut printed);
        let text = String::from_utf8_lossy(&printed).into_owned();
        result.inspect_err(|_| _ = output.write_all(&printed))?;
        // What a call stores must still be there for the next input.
        if uses_names && node.effects.contains(Effects::WRITES) {
            let kind = match node.op {
                Op::Call(_) => StmtKind::Call(expr),
                _ => {
                    let function = &mut program.functions[main.index()];
                    let var = FreshNames::of(function).temporary(&mut function.ir, node.ty, node.span);
                    StmtKind::Let { var, value: expr }
                }
            };
            self.commit(with_statement(&program, main, kind), &typed.0.text, vec![], false);
        }
        say(format!("{}: {}\n", text.trim_end_matches('\n'), node.ty))
    }

    /// Makes `main` return an expression that has unknown names.
    fn formula(&mut self, typed: Typed, program: Program, main: FuncId, expr: ExprId, known: usize) -> Answer {
        let function = &program[main];
        let mut uses_old_names = false;
        function.ir.for_each_use(expr, |var, _| uses_old_names |= function.ir[var].span.start < typed.0.base);
        let unknown = &function.ir[function.params[known].var];
        let names: Vec<_> = walk::binders(function).into_iter().map(|var| &function.ir[var]).collect();
        let older = names.iter().filter(|var| var.span.start < typed.0.base).map(|var| &*var.name);
        let slip = words::did_you_mean(&unknown.name, older).filter(|_| unknown.name.len() > 2);
        let is_command = super::COMMANDS.iter().any(|command| command.name() == typed.0.text.trim());
        if slip.is_some() || is_command || typed.0.text.trim() == "exit" {
            let help = slip.unwrap_or(format!("commands start with a colon: `:{}`", unknown.name));
            let error = Diagnostic::error(Code::UnknownName, format!("there is no `{}` here", unknown.name));
            return Err(error.label(unknown.span, "not defined").help(help).into());
        }
        let (mut program, main, expr) = if uses_old_names { (program, main, expr) } else { self.in_main(typed, true)? };
        reopen_main(&mut program, false)?;
        let ty = program[main].ir[expr].ty;
        program.functions[main.index()].returns = ty;
        let program = with_statement(
            &program,
            main,
            if ty == Type::UNIT { StmtKind::Call(expr) } else { StmtKind::Return(Some(expr)) },
        );
        // It fails if something calls `main`, or `main` returns early.
        if verify::verify(&program).is_err() {
            return refuse("`main` cannot be made to return this expression", "`:reset` starts afresh");
        }
        let mut text = highlight(&print::Context::of(&program).function(&program[main]));
        let mut value = Vec::new();
        if !uses_old_names && self.execute(&program, main, &mut value).is_ok() {
            text += &format!("{}: {ty}\n", String::from_utf8_lossy(&value).trim_end());
        }
        self.commit(program, &typed.0.text, vec![], true);
        say(text)
    }
}

/// The input's one statement, if that is an expression other than `print(...)` or `assert(...)`.
fn lone_expression<'a>(source: &'a Source, tree: &'a Tree) -> Option<Typed<'a>> {
    let [tree::Stmt { kind: tree::StmtKind::Expr(expr), .. }] = tree.statements[..] else { return None };
    let is_statement = |list| matches!(source.slice(tree[tree.split(list).0].span), "print" | "assert");
    (!matches!(tree[expr].kind, tree::ExprKind::Call(list) if is_statement(list))).then_some((source, tree, expr))
}

fn with_statement(program: &Program, main: FuncId, kind: StmtKind) -> Program {
    let mut program = program.clone();
    program.functions[main.index()].body.push(Stmt::new(kind, Span::NONE));
    program
}

/// Makes sure that a statement added to `main` would be reached. A formula gives way to a new `main`.
fn reopen_main(program: &mut Program, is_formula: bool) -> Result<(), Diagnostic> {
    let Some(main) = program.find("main").map(|main| &mut program.functions[main.index()]) else { return Ok(()) };
    if is_formula {
        *main = Function { is_bare: true, ..Function::new("main".into(), Span::NONE) };
    }
    if verify::can_fall_off(&main.ir, &main.body) {
        return Ok(());
    }
    let error = Diagnostic::error(Code::Command, "nothing can be added to `main`, because it never reaches its end");
    Err(error
        .label(main.span, "every path through this returns")
        .help("change it with `:edit`, or start afresh with `:reset`"))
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

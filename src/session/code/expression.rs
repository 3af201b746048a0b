//! An expression typed into the REPL shows its value. One with unknown names, a formula, becomes `main`.

use std::io::Write;

use super::{blank_main, check_main_is_open, is_made_of_statements, slips};
use crate::analysis::{calls::CallGraph, effects};
use crate::check;
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::engine::Skipping;
use crate::ir::names::FreshNames;
use crate::ir::{Body, Effects, ExprId, FuncId, Op, Param, Printed, Program, Stmt, StmtKind, Type, print, verify};
use crate::session::{Answer, Reply, Session, refuse, say};
use crate::syntax::tree::{self, Tree};

/// An expression as it was typed.
#[derive(Clone, Copy)]
pub struct Typed<'a> {
    source: &'a Source,
    tree: &'a Tree,
    expr: tree::ExprId,
}

impl<'a> Typed<'a> {
    /// The input's one statement, if that is an expression other than `print(...)` or `assert(...)`.
    pub fn lone(source: &'a Source, tree: &'a Tree) -> Option<Self> {
        let [tree::Stmt { kind: tree::StmtKind::Expr(expr), .. }] = tree.statements[..] else { return None };
        let is_statement = |list| matches!(source.slice(tree[tree.split(list).0].span), "print" | "assert");
        let typed = Typed { source, tree, expr };
        (!matches!(tree[expr].kind, tree::ExprKind::Call(list) if is_statement(list))).then_some(typed)
    }

    pub fn text(self) -> &'a str {
        self.source.slice(self.tree[self.expr].span)
    }

    pub fn is_name(self) -> bool {
        matches!(self.tree[self.tree.without_parens(self.expr)].kind, tree::ExprKind::Name)
    }

    /// Whether it ends as Python's `7 // 2` does.
    fn seems_to_divide(self) -> bool {
        let after_slashes = |&comment: &Span| self.source.slice(comment).strip_prefix("//");
        self.tree.comments.last().and_then(after_slashes).is_some_and(|text| text.trim().parse::<u64>().is_ok())
    }

    /// Checks it at the end of `main`.
    fn place_in(self, mut program: Program) -> Result<InMain, Vec<Diagnostic>> {
        let main = program.find("main").unwrap_or_else(|| {
            program.functions.push(blank_main());
            FuncId(program.functions.len() as u32 - 1)
        });
        self.place_at_end_of(program, main, true)
    }

    pub fn place_at_end_of(
        self,
        mut program: Program,
        main: FuncId,
        free_names: bool,
    ) -> Result<InMain, Vec<Diagnostic>> {
        let known = program[main].params.len();
        let expr = check::expression(&mut program, main, (self.source, self.tree, self.expr), None, free_names)?;
        let function = &program[main];
        let mut uses_main = false;
        function.ir.for_each_use(expr, |var, _| uses_main |= function.ir[var].span.start < self.source.base);
        Ok(InMain { program, main, expr, known, uses_main })
    }

    /// Moves it to an empty `main` if it needs nothing from the one that it is in, which may never reach its end.
    fn isolate(self, mut placed: InMain) -> Result<InMain, Vec<Diagnostic>> {
        if placed.uses_main {
            check_main_is_open(&placed.program)?;
            return Ok(placed);
        }
        placed.program.functions[placed.main.index()] = blank_main();
        self.place_in(placed.program)
    }
}

/// A checked expression that belongs to `main`, though no statement holds it yet.
pub struct InMain {
    pub program: Program,
    pub main: FuncId,
    pub expr: ExprId,
    /// How many parameters `main` had before unknown names joined them.
    known: usize,
    /// Whether it uses a name that earlier input bound.
    uses_main: bool,
}

impl InMain {
    fn unknowns(&self) -> &[Param] {
        &self.program[self.main].params[self.known..]
    }

    /// The program that prints it last.
    pub fn showing(&self) -> Program {
        self.ending_with(StmtKind::Print(vec![Printed::Value(self.expr)]))
    }

    pub fn ty(&self) -> Type {
        self.program[self.main].ir[self.expr].ty
    }

    fn ending_with(&self, kind: StmtKind) -> Program {
        let mut program = self.program.clone();
        let stmt = Stmt::new(kind, Span::NONE);
        match &mut program[self.main].body {
            Body::Structured(block) => block.push(stmt),
            Body::Blocks(blocks) => {
                let exit = blocks.last_exit().expect("`main` is open");
                if stmt.is_ending() {
                    *blocks[exit].ending_mut() = stmt;
                } else {
                    blocks[exit].append([stmt]);
                }
            }
        }
        program
    }

    fn may_write(&mut self) -> bool {
        let calls = CallGraph::of(&self.ending_with(StmtKind::Return(Some(self.expr))));
        effects::refresh(&mut self.program, &calls);
        self.program[self.main].ir[self.expr].effects.contains(Effects::WRITES)
    }

    /// The program that evaluates it for its effects.
    fn into_statement(mut self) -> Program {
        let function = &mut self.program.functions[self.main.index()];
        let node = function.ir[self.expr];
        let kind = match node.op {
            Op::Call(_) => StmtKind::Call(self.expr),
            _ => {
                let var = FreshNames::of(function).temporary(&mut function.ir, node.ty, node.span);
                StmtKind::Let { var, value: self.expr }
            }
        };
        self.ending_with(kind)
    }
}

/// The reply for a value that a run has printed.
pub fn shown_value(printed: &[u8], ty: Type) -> Reply {
    Reply::Value { text: String::from_utf8_lossy(printed).trim_end_matches('\n').into(), ty: ty.to_string() }
}

impl Session {
    pub(in crate::session) fn type_of(&mut self, text: &str) -> Answer {
        let (source, tree) = self.parse(text)?;
        let Some(typed) = Typed::lone(&source, &tree) else {
            return refuse("that is not an expression", "write `:type EXPR`");
        };
        say(typed.place_in(self.without_formula()?)?.ty().to_string())
    }

    pub(super) fn expression(&mut self, typed: Typed, output: &mut dyn Write) -> Answer {
        if typed.seems_to_divide() {
            self.note("`//` starts a comment; to divide, write `/`, which rounds integers down".into());
        }
        let placed = typed.place_in(self.without_formula()?);
        if !placed.as_ref().is_ok_and(|placed| placed.unknowns().is_empty())
            && let Some(answer) = self.after_entry(typed, output)
        {
            return answer;
        }
        let placed = placed?;
        if !placed.unknowns().is_empty() {
            self.check_is_no_slip(typed, &placed)?;
            return self.formula(typed, typed.isolate(placed)?);
        }
        match placed.ty() {
            Type::UNIT => self.statements(typed.source, typed.tree, output),
            _ => self.value(typed, typed.isolate(placed)?, output),
        }
    }

    fn value(&mut self, typed: Typed, mut placed: InMain, output: &mut dyn Write) -> Answer {
        let may_write = placed.may_write();
        let main = &placed.program[placed.main];
        // If `main` lacks an input, this says which.
        let mut old_output = Skipping::new(usize::MAX, output);
        self.execute(&placed.program, placed.main, &mut old_output)?;
        let seen = old_output.seen;
        let shown = if placed.ty().is_ref() {
            let arguments = self.inputs_for(main).bind(&*self.host, main)?;
            self.elements(typed, &placed, arguments, &mut Skipping::new(seen, output))?
        } else {
            let mut printed = Vec::new();
            let run = self.execute(&placed.showing(), placed.main, &mut Skipping::new(seen, &mut printed));
            run.inspect_err(|_| _ = output.write_all(&printed))?;
            shown_value(&printed, placed.ty())
        };
        // What a call stores must still be there for the next input.
        if placed.uses_main && may_write {
            self.commit_typed(placed.into_statement(), typed.source, false);
        } else {
            self.note_if_from_before_passes();
        }
        Ok(vec![shown])
    }

    pub(super) fn note_if_from_before_passes(&mut self) {
        let (written, current) = (self.history.as_written(), self.history.position());
        if written != current {
            self.note(format!("this is its value in [{written}], from before the passes; `:run` runs [{current}]"));
        }
    }

    /// Whether `main` came from a file or a `func`, and is more than statements that were typed at the prompt.
    fn has_declared_main(&self) -> bool {
        let written = self.written();
        let is_declared = |main: FuncId| self.file.is_some() || !is_made_of_statements(&written[main]);
        !self.history.current().is_formula && written.find("main").is_some_and(is_declared)
    }

    /// Makes `main` return the expression.
    fn formula(&mut self, typed: Typed, mut placed: InMain) -> Answer {
        let (main, expr, ty) = (placed.main, placed.expr, placed.ty());
        placed.program.functions[main.index()].returns = ty;
        let mut program =
            placed.ending_with(if ty == Type::UNIT { StmtKind::Call(expr) } else { StmtKind::Return(Some(expr)) });
        super::refresh_effects(&mut program);
        // It fails if something calls `main`, or `main` returns early.
        if verify::verify(&program).is_err() {
            return refuse("`main` cannot be made to return this expression", "`:reset` starts afresh");
        }
        let mut replies = vec![Reply::Code(print::Context::of(&program).function(&program[main]))];
        let mut value = Vec::new();
        if !placed.uses_main && self.execute(&program, main, &mut value).is_ok() {
            replies.push(shown_value(&value, ty));
        }
        if typed.is_name() {
            let name = typed.text();
            replies.push(Reply::Message(format!(
                "`{name}` is new, so it is a parameter; `let {name} = 1` would define it"
            )));
        }
        if self.has_declared_main() {
            self.note_that_main_gives_way();
        }
        self.commit_typed(program, typed.source, true);
        Ok(replies)
    }

    /// Fails if the unknown name looks like a misspelt variable, or a command without its colon.
    ///
    /// A name on its own leaves a pass nothing to do, so it is a slip too if it would replace a program.
    fn check_is_no_slip(&self, typed: Typed, placed: &InMain) -> Result<(), Diagnostic> {
        let (function, input) = (&placed.program[placed.main], &typed.source.text);
        let unknown = &function.ir[placed.unknowns()[0].var];
        let error = slips::unknown_name(&unknown.name).label(unknown.span, "not defined");
        if let Some(help) = self.misdirected(input) {
            return Err(error.help(help));
        }
        slips::check_spellings(function, placed.unknowns(), false)?;
        if typed.is_name() {
            self.check_is_no_function(unknown)?;
        }
        let would_replace = !self.history.current().is_formula && !self.program().functions.is_empty();
        match self.lone_word(input) {
            Some(help) => Err(error.help(help)),
            None if would_replace && typed.is_name() => {
                Err(error.help(format!("`let {} = 1` would define it; `:show` prints the program", unknown.name)))
            }
            None => Ok(()),
        }
    }
}

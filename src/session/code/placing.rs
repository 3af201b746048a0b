//! Giving a typed expression a place at the end of `main`, where it can be checked and run.

use super::{blank_main, check_main_is_open};
use crate::analysis::{calls::CallGraph, effects};
use crate::check;
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::ir::names::FreshNames;
use crate::ir::{Body, Effects, ExprId, FuncId, Op, Param, Printed, Program, Stmt, StmtKind, Type};
use crate::syntax::tree::{self, Tree};

/// An expression as it was typed.
#[derive(Clone, Copy)]
pub struct Typed<'a> {
    pub source: &'a Source,
    pub tree: &'a Tree,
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
    pub fn seems_to_divide(self) -> bool {
        let after_slashes = |&comment: &Span| self.source.slice(comment).strip_prefix("//");
        self.tree.comments.last().and_then(after_slashes).is_some_and(|text| text.trim().parse::<u64>().is_ok())
    }

    /// Checks it at the end of `main`.
    pub fn place_in(self, mut program: Program) -> Result<InMain, Vec<Diagnostic>> {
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
    pub fn isolate(self, mut placed: InMain) -> Result<InMain, Vec<Diagnostic>> {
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
    pub uses_main: bool,
}

impl InMain {
    pub fn unknowns(&self) -> &[Param] {
        &self.program[self.main].params[self.known..]
    }

    /// The program that prints it last.
    pub fn showing(&self) -> Program {
        self.ending_with(StmtKind::Print(vec![Printed::Value(self.expr)]))
    }

    pub fn ty(&self) -> Type {
        self.program[self.main].ir[self.expr].ty
    }

    pub fn ending_with(&self, kind: StmtKind) -> Program {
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

    pub fn may_write(&mut self) -> bool {
        let calls = CallGraph::of(&self.ending_with(StmtKind::Return(Some(self.expr))));
        effects::refresh(&mut self.program, &calls);
        self.program[self.main].ir[self.expr].effects.contains(Effects::WRITES)
    }

    /// The program that evaluates it for its effects.
    pub fn into_statement(mut self) -> Program {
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

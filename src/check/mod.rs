//! From a syntax tree to typed IR: resolves names, gives literals their types, and reports what is wrong.
//!
//! A part that has an error gives `None`, and a name whose definition had one stays quiet, so errors do not cascade.

mod access;
mod blocks;
mod broken;
mod call;
mod expr;
mod free_names;
mod intrinsic;
mod literal;
mod notes;
mod scope;
mod signature;
mod stmt;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::blocks::starts_with_label;
use self::blocks::{BlockScope, Layout};
pub use self::broken::as_far_as_possible;
#[cfg(test)]
pub use self::call::built_in_names;
pub use self::call::is_reserved;
use self::free_names::FreeNames;
use self::notes::Notes;
use self::scope::Scope;
pub use self::stmt::DEVICES;
use crate::diagnostic::{Code, Diagnostic, Source, Span};
use crate::ir::{self, Arena, Body, ExprId, FuncId, Function, Program, StmtKind, Text, Type, VarKind, names, verify};
use crate::syntax::{self, tree, tree::Tree};

pub fn compile(source: &Source) -> Result<Program, Vec<Diagnostic>> {
    extend(Program::default(), source, &syntax::parse(source)?)
}

/// Adds the tree's functions to `program`, in place of any of the same name, and appends its statements to `main`.
pub fn extend(program: Program, source: &Source, tree: &Tree) -> Result<Program, Vec<Diagnostic>> {
    extend_with(program, source, tree, false)
}

/// The same. If `free_names` is set, each unknown name in those statements becomes a new parameter of `main`.
pub fn extend_with(
    mut program: Program,
    source: &Source,
    tree: &Tree,
    free_names: bool,
) -> Result<Program, Vec<Diagnostic>> {
    let mut checker = Checker::new(source, tree, &program);
    checker.free_names = free_names.then(|| FreeNames::new(source, tree));
    add_tree(&mut checker, &mut program);
    checker.finish(program)
}

/// What has an error is left out of the program.
fn add_tree(checker: &mut Checker, program: &mut Program) {
    let tree = checker.tree;
    let placed = checker.declare_functions(program);
    let main = checker.function_ids.get("main").copied();
    let bare_statements = tree.statements.iter().filter(|stmt| !matches!(stmt.kind, tree::StmtKind::Func(_)));
    let lacks_label = checker.lacks_first_label(bare_statements.clone());
    let starts_blocks = main.is_some_and(|main| !program[main].body.has_code()) && starts_with_label(bare_statements);
    // Bare statements in block form can be checked only once they have all been seen.
    let mut main_layout = starts_blocks.then(Layout::default);
    let mut main_scope = None;
    for (position, (stmt, id)) in tree.statements.iter().zip(placed).enumerate() {
        let Some(function) = id.map(|id| &mut program.functions[id.index()]) else {
            checker.define_unnamed(stmt);
            continue;
        };
        if let tree::StmtKind::Func(func) = &stmt.kind {
            checker.notes.before(stmt.span.start, &mut function.notes);
            checker.notes.inside(func.body.span.start + 1, &mut function.notes);
            checker.without_free_names(|checker| checker.define_function(func, function));
            continue;
        }
        if let Some(layout) = &mut main_layout {
            checker.lay_out(layout, stmt);
        } else {
            let scope = main_scope.take().unwrap_or_else(|| Scope::at_end_of(function));
            let append = |checker: &mut Checker, body: &mut Body| {
                checker.quietly_if(lacks_label, |checker| checker.append(stmt, body));
            };
            main_scope = Some(checker.within(function, scope, append).1);
        }
        let next = tree.statements.get(position + 1);
        if next.is_none_or(|next| matches!(next.kind, tree::StmtKind::Func(_))) {
            let notes = main_layout.as_mut().map_or(closing_notes(&mut function.body), Layout::pending_notes);
            checker.notes.attached(next.map(|next| next.span.start), notes);
        }
    }
    if let (Some(main), Some(mut layout)) = (main, main_layout) {
        let function = &mut program[main];
        layout.blocks[0].notes.splice(..0, std::mem::take(closing_notes(&mut function.body)));
        let scope = Scope::at_end_of(function);
        checker.within(function, scope, |checker, body| *body = Body::Blocks(checker.check_layout(layout)));
    }
    if let (Some(main), Some(free_names)) = (main, checker.free_names.take()) {
        free_names.add_to(&mut program[main]);
    }
    let closing = match main.filter(|main| main.index() + 1 == program.functions.len() && program[*main].is_bare) {
        Some(main) => closing_notes(&mut program.functions[main.index()].body),
        None => &mut program.closing_notes,
    };
    checker.notes.before(checker.notes.end(), closing);
}

/// Where the comments go that follow a body's last statement.
fn closing_notes(body: &mut Body) -> &mut ir::Block {
    match body {
        Body::Structured(block) => block,
        Body::Blocks(blocks) => &mut blocks.closing_notes,
    }
}

/// Checks one expression in the scope at the end of a function, and adds it to that function's arena.
///
/// If `free_names` is set, each unknown name becomes a new parameter.
pub fn expression(
    program: &mut Program,
    function: FuncId,
    (source, tree, expr): (&Source, &Tree, tree::ExprId),
    wanted: Option<Type>,
    free_names: bool,
) -> Result<ExprId, Vec<Diagnostic>> {
    let mut checker = Checker::new(source, tree, program);
    checker.free_names = free_names.then(|| FreeNames::new(source, tree));
    let function = &mut program.functions[function.index()];
    let scope = Scope::at_end_of(function);
    let (checked, _) = checker.within(function, scope, |checker, _| match wanted {
        Some(ty) => checker.expect(expr, ty, Span::NONE, "the value"),
        None => checker.expr(expr, None),
    });
    if let Some(free_names) = checker.free_names.take() {
        free_names.add_to(function);
    }
    checker.finish(checked)?.ok_or_else(Vec::new)
}

/// What a call needs to know of a function.
struct Signature {
    name: Span,
    params: Vec<(ir::Var, bool)>,
    returns: Type,
}

struct Checker<'a> {
    source: &'a Source,
    tree: &'a Tree,
    errors: Vec<Diagnostic>,
    notes: Notes<'a>,
    function_ids: FxHashMap<Text, FuncId>,
    signatures: Vec<Signature>,
    free_names: Option<FreeNames<'a>>,
    bare_selects: FxHashMap<Span, Option<syntax::token::Literal>>,
    /// The place of the expression after the latest `(T)`, and that type. Some intrinsics take it as their result's.
    stated_call: Option<(Span, ir::Type)>,
    /// The words in statements that did not parse. Any of them may be defined there.
    doubtful: FxHashSet<&'a str>,
    /// The functions that cannot be called, since their signatures are broken or their names taken.
    unnamed: Vec<Function>,

    // The function being checked.
    ir: Arena,
    scope: Scope,
    block_scope: BlockScope<'a>,
    returns: (Type, Span),
    loops: usize,
    depth: usize,
}

impl<'a> Checker<'a> {
    fn new(source: &'a Source, tree: &'a Tree, program: &Program) -> Self {
        Checker {
            source,
            tree,
            errors: vec![],
            notes: Notes::new(source, &tree.comments),
            function_ids: program.ids().map(|id| (program[id].name.clone(), id)).collect(),
            signatures: program.functions.iter().map(Signature::of).collect(),
            free_names: None,
            bare_selects: FxHashMap::default(),
            stated_call: None,
            doubtful: broken::words(source, tree),
            unnamed: vec![],
            ir: Arena::default(),
            scope: Scope::default(),
            block_scope: BlockScope::default(),
            returns: (Type::UNIT, Span::NONE),
            loops: 0,
            depth: 0,
        }
    }

    fn text(&self, span: Span) -> &'a str {
        self.source.slice(span)
    }

    /// Whether more errors would go unseen, so that there is no need to search for suggestions.
    fn has_said_enough(&self) -> bool {
        self.errors.len() > crate::limits::ERRORS
    }

    #[cold]
    fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        if !self.has_said_enough() && self.errors.last().is_none_or(|last| last.span() != error.span()) {
            self.errors.push(error);
        }
        None
    }

    fn finish<T>(mut self, result: T) -> Result<T, Vec<Diagnostic>> {
        self.errors.sort_by_key(Diagnostic::span);
        if self.errors.is_empty() { Ok(result) } else { Err(self.errors) }
    }

    /// Runs `check` with the function's arena and the given scope in place.
    fn within<T>(
        &mut self,
        function: &mut Function,
        scope: Scope,
        check: impl FnOnce(&mut Self, &mut Body) -> T,
    ) -> (T, Scope) {
        (self.scope, self.returns) = (scope, (function.returns, function.span));
        std::mem::swap(&mut self.ir, &mut function.ir);
        let result = check(self, &mut function.body);
        std::mem::swap(&mut self.ir, &mut function.ir);
        (result, std::mem::take(&mut self.scope))
    }

    /// Adds a bare statement to the end of `main`.
    fn append(&mut self, stmt: &tree::Stmt, body: &mut Body) {
        match body {
            Body::Structured(block) => self.stmt(stmt, block),
            Body::Blocks(blocks) => _ = self.append_to_blocks(stmt, blocks),
        }
    }

    fn body(&mut self, block: &'a tree::Block) -> Body {
        if starts_with_label(block.statements.iter()) {
            return Body::Blocks(self.basic_blocks(block));
        }
        let lacks_label = self.lacks_first_label(block.statements.iter());
        Body::Structured(self.quietly_if(lacks_label, |checker| checker.block(block)))
    }

    fn define_function(&mut self, func: &'a tree::Func, function: &mut Function) {
        let errors_before = self.errors.len();
        let (params, _) = self.within(function, Scope::default(), |checker, body| {
            checker.returns.1 = func.returns.map_or(func.name, |returns| returns.span);
            let params = checker.params(&func.params);
            *body = checker.body(&func.body);
            params
        });
        function.params = params;
        if let Some(returns) = func.returns
            && self.errors.len() == errors_before
            && !self.has_said_enough()
            && function.body.structured().is_some_and(|body| verify::can_fall_off(&function.ir, body))
        {
            let end = Span::new(func.body.span.end - 1, func.body.span.end);
            let error =
                Diagnostic::error(Code::MissingReturn, format!("`{}` can end without a `return`", function.name))
                    .label(end, "a path gets here with no value")
                    .label(returns.span, format!("it must return {}", returns.ty));
            self.errors.push(error);
        }
    }
}

impl Signature {
    fn of(function: &Function) -> Signature {
        let params = function.params.iter().map(|param| (function.ir[param.var].clone(), param.default.is_some()));
        Signature { name: function.span, params: params.collect(), returns: function.returns }
    }
}

impl Scope {
    /// The names that a statement appended to the function would see.
    fn at_end_of(function: &mut Function) -> Scope {
        names::settle(function);
        let top_level =
            function.body.structured().into_iter().flatten().filter(|stmt| !matches!(stmt.kind, StmtKind::For(_)));
        let mut scope = Scope::default();
        for var in function.inputs().chain(top_level.filter_map(ir::Stmt::binder)) {
            scope.bind(function.ir[var].name.clone(), Some(var));
        }
        if let Body::Blocks(blocks) = &function.body {
            scope.enter_last_exit(&function.ir, blocks);
        }
        scope
    }
}

/// The type and kind of the variable that a parameter binds.
fn param_var(param: &tree::Param) -> (Type, VarKind) {
    match &param.shape {
        Some(shape) => (param.ty.ty.reference(), VarKind::Buffer { rank: shape.len() as u16 }),
        None => (param.ty.ty, VarKind::Param),
    }
}

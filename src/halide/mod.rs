//! Reads the lowered IR that Halide prints.
//!
//! [`tokens`] respells a dump for the grammar of .hir, and [`survey`] finds out what the dump says about its buffers.
//! The lowering then runs the runtime's boilerplate at import time, with dense, zero-based buffers: what is known is
//! folded away, closures are put back into their loops, and what is left is the pipeline.

mod buffers;
mod expr;
mod messages;
pub mod names;
mod runtime;
mod stmt;
mod survey;
mod tidy;
mod tokens;
mod unsupported;

use rustc_hash::{FxHashMap, FxHashSet};

use self::buffers::Buffers;
use self::stmt::Stacked;
use crate::diagnostic::{Code, Diagnostic, Source, Span};
use crate::ir::*;
use crate::syntax::tree::{self, Tree};
use crate::syntax::{self, token};

/// What the last number of a loop's header is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LoopBounds {
    /// The number of iterations, up to Halide 21.
    Extent,
    /// The last value.
    Max,
}

/// What a dump may leave unsaid.
pub struct Hints<'a> {
    pub loop_bounds: Option<LoopBounds>,
    /// The element type of a buffer, by its name.
    pub element: &'a dyn Fn(&str) -> Option<Scalar>,
}

impl Default for Hints<'_> {
    fn default() -> Self {
        Hints { loop_bounds: None, element: &|_| None }
    }
}

/// For text that has no file name to go by.
pub fn looks_like_a_dump(text: &str) -> bool {
    text.starts_with("module name=") || text.contains("_halide_buffer_get_host((")
}

/// The program, and warnings about it.
pub fn import(source: &Source, hints: &Hints) -> Result<(Program, Vec<Diagnostic>), Vec<Diagnostic>> {
    unsupported::check(source)?;
    let tree = syntax::parse_tokens(source, tokens::respell(source)?, |span| {
        malformed(span, "this is not something that Halide is known to print")
    })?;
    let (mut lowering, Pipeline { name, span, body }) = prepare(source, &tree, hints)?;
    let body = lowering.block(body)?;
    Ok(lowering.finish(function_name(name), span, body)?)
}

/// The dump's function that is no closure.
struct Pipeline<'a> {
    name: &'a str,
    span: Span,
    body: &'a [tree::Stmt],
}

fn prepare<'a>(source: &'a Source, tree: &'a Tree, hints: &'a Hints<'a>) -> Lowered<(Lowering<'a>, Pipeline<'a>)> {
    let mut closures = FxHashMap::default();
    let (mut entry, mut bare) = (None::<&tree::Func>, Vec::new());
    for stmt in &tree.statements {
        match &stmt.kind {
            tree::StmtKind::Func(func) if tokens::is_internal(source, func.name) => {
                closures.insert(source.slice(func.name), &**func);
            }
            tree::StmtKind::Func(func) if entry.is_some() => {
                return Err(malformed(func.name, "the dump has more than one pipeline"));
            }
            tree::StmtKind::Func(func) => entry = Some(func),
            tree::StmtKind::Broken(_) => {}
            _ => bare.push(stmt),
        }
    }
    let (name, span, body) = match (entry, bare.first()) {
        (Some(func), None) => (source.slice(func.name), func.name, &func.body.statements),
        (None, Some(first)) if closures.is_empty() => ("pipeline", first.span, &tree.statements),
        (_, Some(stray)) => return Err(malformed(stray.span, "this is outside the dump's functions")),
        (None, None) => return Err(malformed(source.span(0..0), "the dump has no pipeline")),
    };
    let arguments = entry.map(|func| func.params.iter().map(|param| param.name).collect());
    let lowering = Lowering {
        source,
        tree,
        hints,
        loop_bounds: hints.loop_bounds.or_else(|| survey::loop_bounds(source)),
        closures,
        arguments,
        ir: Arena::default(),
        buffers: Buffers::new(survey::buffers(source, tree)?),
        state: State::default(),
        definitions: None,
    };
    Ok((lowering, Pipeline { name, span, body }))
}

/// What a name of the dump stands for.
#[derive(Clone)]
enum Value<'a> {
    Number(ExprId),
    /// The data of a buffer, by its place in [`Buffers`].
    Pointer(usize),
    /// The members of a closure.
    Struct(std::rc::Rc<[Value<'a>]>),
    Text(String),
    Function(&'a tree::Func),
    /// Something that only the runtime cares about, such as a mutex.
    Nothing,
}

struct Lowering<'a> {
    source: &'a Source,
    tree: &'a Tree,
    hints: &'a Hints<'a>,
    loop_bounds: Option<LoopBounds>,
    /// The bodies of parallel loops that have not been put back yet.
    closures: FxHashMap<&'a str, &'a tree::Func>,
    /// The names in the signature. A conceptual dump has none.
    arguments: Option<Vec<Span>>,
    ir: Arena,
    buffers: Buffers<'a>,
    state: State<'a>,
    /// What each `let` stands for. Only [`names`] asks for this, and then a statement with an error is passed over.
    definitions: Option<Vec<(Span, Value<'a>)>>,
}

#[derive(Default)]
struct State<'a> {
    /// For each name, its meanings, innermost last.
    scope: FxHashMap<&'a str, Vec<Value<'a>>>,
    bound: Vec<&'a str>,
    scalars: Vec<(&'a str, VarId)>,
    /// The statements of the current block so far.
    out: Block,
    stack: Vec<Stacked>,
    /// The loops and branches around the current statement.
    depth: usize,
    atomics_seen: usize,
    in_atomic: bool,
    /// The functions that stand for `require`.
    checks: Vec<Function>,
    warnings: Vec<Diagnostic>,
    warned_of: FxHashSet<&'a str>,
}

type Lowered<T> = Result<T, Diagnostic>;

fn malformed(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::BadDump, message).label(span, "here")
}

/// Halide allows a few names that .hir reserves.
fn spelling(name: &str) -> Text {
    let is_name = |text: &str| match token::tokens(text).next() {
        Some((token, range)) => range.len() == text.len() && (token == token::Token::Name || token.is_contextual()),
        None => false,
    };
    let plain = || format!("_{}", name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
    [name.into(), format!("{name}_")].into_iter().find(|text| is_name(text)).unwrap_or_else(plain).into()
}

/// A function would hide the built-in of its name.
fn function_name(name: &str) -> Text {
    let is_taken = intrinsic::Intrinsic::named(name).is_some() || crate::check::is_reserved(name);
    if is_taken { format!("{name}_").into() } else { spelling(name) }
}

impl<'a> Lowering<'a> {
    fn text(&self, expr: tree::ExprId) -> &'a str {
        self.source.slice(self.tree[expr].span)
    }

    fn bind(&mut self, name: &'a str, value: Value<'a>) {
        self.state.scope.entry(name).or_default().push(value);
        self.state.bound.push(name);
    }

    /// Runs `inside`, and then forgets the names that it bound.
    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.state.bound.len();
        let result = walk::deeper(|| inside(self));
        for name in self.state.bound.drain(mark..) {
            self.state.scope.get_mut(name).and_then(Vec::pop);
        }
        result
    }

    fn finish(mut self, name: Text, span: Span, mut body: Block) -> Lowered<(Program, Vec<Diagnostic>)> {
        let params = self.signature()?;
        tidy::remove_unused(&self.ir, &mut body);
        let mut functions = self.state.checks;
        let pipeline = functions.push_mut(Function {
            params,
            body: Body::Structured(body),
            ir: self.ir,
            ..Function::new(name, span)
        });
        let mut names = rustc_hash::FxHashSet::default();
        if let Some(again) = pipeline.inputs().map(|var| &pipeline.ir[var]).find(|var| !names.insert(&var.name)) {
            return Err(malformed(again.span, format!("two arguments or extents are called `{}`", again.name)));
        }
        let program = Program { functions, closing_notes: vec![] };
        verify::verify(&program).map_err(|error| malformed(error.span(), format!("the dump has {}", error.message)))?;
        Ok((program, self.state.warnings))
    }
}

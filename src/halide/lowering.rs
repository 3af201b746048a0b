//! From a dump's syntax tree to a program. This file has the state; statements, expressions and calls have their own.
//!
//! The lowering runs the runtime's boilerplate at import time, with dense buffers whose minima are known. What is known
//! is folded away, closures are put back into their loops, and what is left is the pipeline.

use rustc_hash::{FxHashMap, FxHashSet};

use super::buffers::Buffers;
use super::constants::Literals;
use super::storage::Stacked;
use super::survey::Surveyed;
use super::types::Types;
use super::{Given, LoopBounds, Lowered, barriers, inference, intrinsics, malformed, survey, tidy};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::ir::*;
use crate::syntax::token;
use crate::syntax::tree::{self, Tree};

/// What a name of the dump stands for.
#[derive(Clone)]
pub enum Value<'a> {
    Number(ExprId),
    /// The data of a buffer, by its place in [`Buffers`].
    Pointer(usize),
    /// The members of a closure.
    Struct(std::rc::Rc<[Value<'a>]>),
    Text(String),
    Function(&'a tree::Func),
    /// `undef()`
    Undefined,
    /// Something that only the runtime cares about, such as a mutex or an address.
    Nothing,
}

pub struct Lowering<'a> {
    pub(super) source: &'a Source,
    pub(super) tree: &'a Tree,
    pub(super) pipeline: Pipeline<'a>,
    pub(super) loop_bounds: LoopBounds,
    /// Whether elements are still written as `f(x, y)`.
    pub(super) is_unflattened: bool,
    /// The bodies of parallel loops that have not been put back yet.
    pub(super) closures: FxHashMap<&'a str, &'a tree::Func>,
    /// The names in the signature. Only a whole dump has one.
    pub(super) arguments: Option<Vec<Span>>,
    pub(super) ir: Arena,
    pub(super) buffers: Buffers<'a>,
    pub(super) types: Types<'a>,
    pub(super) literals: Literals<'a>,
    pub(super) state: State<'a>,
    /// What each `let` stands for. Only [`super::names`] asks, and then a statement with an error is passed over.
    pub(super) definitions: Option<Vec<(Span, Value<'a>)>>,
}

/// The dump's function that is no closure, or its bare statements.
#[derive(Clone, Copy)]
pub struct Pipeline<'a> {
    name: &'a str,
    span: Span,
    pub body: &'a [tree::Stmt],
}

#[derive(Default)]
pub struct State<'a> {
    /// For each name, its meanings, innermost last.
    pub scope: FxHashMap<&'a str, Vec<Value<'a>>>,
    bound: Vec<&'a str>,
    pub scalars: Vec<(&'a str, VarId)>,
    /// The statements of the current block so far.
    pub out: Block,
    pub stack: Vec<Stacked>,
    /// The loops and branches around the current statement.
    pub depth: usize,
    pub atomics_seen: usize,
    pub in_atomic: bool,
    pub uses_device: bool,
    pub has_barriers: bool,
    /// The functions that stand for `require`.
    pub checks: Vec<Function>,
    pub first_estimate: Option<Span>,
    pub printed_loops: FxHashSet<VarId>,
    pub first_printed_bound: Option<Span>,
    notes: Vec<Diagnostic>,
}

pub struct Imported {
    pub program: Program,
    pub notes: Vec<Diagnostic>,
    pub guesses: Vec<Guess>,
    /// The loops that the dump prints as loops, and not as calls of `halide_do_par_for`, which always takes a count.
    pub printed_loops: FxHashSet<VarId>,
    pub first_printed_bound: Option<Span>,
}

/// Halide allows some names that .hir does not.
pub fn spelling(name: &str) -> Text {
    let is_name = |text: &str| match token::tokens(text).next() {
        Some((token, range)) => range.len() == text.len() && (token == token::Token::Name || token.is_contextual()),
        None => false,
    };
    let plain = || format!("_{}", name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
    let candidates = [name.into(), format!("{name}_"), format!("_{name}")];
    candidates.into_iter().find(|text| is_name(text)).unwrap_or_else(plain).into()
}

/// A function would hide the built-in of its name.
fn function_name(qualified: &str) -> Text {
    let name = qualified.rsplit("::").next().unwrap_or(qualified);
    let is_taken = intrinsic::Intrinsic::named(name).is_some() || crate::check::is_reserved(name);
    if is_taken { format!("{name}_").into() } else { spelling(name) }
}

/// The pipeline, its signature if it has one, and the closures.
type Parts<'a> = (Pipeline<'a>, Option<Vec<Span>>, Vec<&'a tree::Func>);

fn parts<'a>(source: &'a Source, tree: &'a Tree) -> Lowered<Parts<'a>> {
    let (mut closures, mut entries, mut bare) = (Vec::new(), Vec::new(), None);
    let is_closure =
        |func: &tree::Func| func.params.last().is_some_and(|it| source.slice(it.name).starts_with("closure_arg"));
    for stmt in &tree.statements {
        match &stmt.kind {
            tree::StmtKind::Func(func) if is_closure(func) => closures.push(&**func),
            tree::StmtKind::Func(func) => entries.push(&**func),
            tree::StmtKind::Broken(_) => {}
            _ => _ = bare.get_or_insert(stmt.span),
        }
    }
    // Beside the pipeline there may be wrappers, which only call it.
    if entries.len() > 1 {
        entries.retain(|func| source.slice(func.body.span).contains("produce "));
    }
    match (&entries[..], bare) {
        ([entry], None) => {
            let pipeline = Pipeline { name: source.slice(entry.name), span: entry.name, body: &entry.body.statements };
            Ok((pipeline, Some(entry.params.iter().map(|param| param.name).collect()), closures))
        }
        ([_, second, ..], _) => Err(malformed(second.name, "the dump has more than one pipeline")),
        ([], Some(span)) if closures.is_empty() => {
            Ok((Pipeline { name: "pipeline", span, body: &tree.statements }, None, closures))
        }
        (_, Some(stray)) => Err(malformed(stray, "this is outside the dump's functions")),
        ([], None) => Err(malformed(source.span(0..0), "the dump has no pipeline")),
    }
}

impl<'a> Lowering<'a> {
    pub fn new(source: &'a Source, tree: &'a Tree, given: Given<'a>, loop_bounds: LoopBounds) -> Lowered<Lowering<'a>> {
        let (pipeline, arguments, closures) = parts(source, tree)?;
        let Surveyed { mut buffers, is_unflattened } = survey::survey(source, tree, arguments.is_some())?;
        // A closure is printed before the one that starts it.
        let mut bodies = vec![pipeline.body];
        bodies.extend(closures.iter().rev().map(|closure| &closure.body.statements[..]));
        let types = Types::settle(inference::infer(source, tree, &bodies, &buffers), &mut buffers, given)?;

        let (mut ir, mut buffers) = (Arena::default(), Buffers::new(buffers));
        let notes = buffers.place(&mut ir, given.hints)?;
        let uses_device = source.text.contains("_device_interface()");
        Ok(Lowering {
            source,
            tree,
            pipeline,
            loop_bounds,
            is_unflattened,
            closures: closures.into_iter().map(|closure| (source.slice(closure.name), closure)).collect(),
            arguments,
            ir,
            buffers,
            types,
            literals: Literals::new(&given.hints.constants, &source.text),
            state: State { notes, uses_device, ..State::default() },
            definitions: None,
        })
    }

    pub fn finish(mut self) -> Lowered<Imported> {
        let mut body = self.block(self.pipeline.body)?;
        if self.state.has_barriers {
            body = barriers::remove(&mut self.ir, body)?;
        }
        let is_used = tidy::remove_unused(&self.ir, &mut body);
        let params = self.signature(&is_used);
        let State { checks: mut functions, mut notes, printed_loops, first_printed_bound, .. } = self.state;
        let pipeline = functions.push_mut(Function {
            params,
            body: Body::Structured(body),
            ir: self.ir,
            ..Function::new(function_name(self.pipeline.name), self.pipeline.span)
        });
        let mut names = FxHashSet::default();
        if let Some(again) = pipeline.inputs().map(|var| &pipeline.ir[var]).find(|var| !names.insert(&var.name)) {
            return Err(malformed(again.span, format!("two arguments or extents are called `{}`", again.name)));
        }
        // Distributing thread loops copies them, so the copies are known by where their variables are written.
        let places: FxHashSet<Span> = printed_loops.into_iter().map(|var| pipeline.ir[var].span).collect();
        let printed_loops =
            walk::binders(pipeline).into_iter().filter(|&it| places.contains(&pipeline.ir[it].span)).collect();

        let program = Program { functions, closing_notes: vec![] };
        verify::verify(&program).map_err(|error| malformed(error.span(), format!("the dump has {}", error.message)))?;
        notes.extend(self.literals.note());
        notes.extend(self.state.first_estimate.map(intrinsics::note_on_estimates));
        let guesses = self.types.guess().into_iter().chain(self.literals.guess()).collect();
        Ok(Imported { program, notes, guesses, printed_loops, first_printed_bound })
    }

    pub(super) fn text(&self, expr: tree::ExprId) -> &'a str {
        self.source.slice(self.tree[expr].span)
    }

    pub(super) fn push(&mut self, kind: StmtKind, span: Span) {
        self.state.out.push(Stmt::new(kind, span));
    }

    pub(super) fn bind(&mut self, name: &'a str, value: Value<'a>) {
        self.state.scope.entry(name).or_default().push(value);
        self.state.bound.push(name);
    }

    /// Runs `inside`, and then forgets the names that it bound.
    pub(super) fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.state.bound.len();
        let result = walk::deeper(|| inside(self));
        for name in self.state.bound.drain(mark..) {
            self.state.scope.get_mut(name).and_then(Vec::pop);
        }
        result
    }
}

//! Applies a pass to the function at the cursor, or a transformation to the loop there.
//!
//! Only what [`offers`] lists can be applied. No pass that reads a file or starts a process is among those, as each
//! needs an argument, and the host has neither files nor processes.

use serde::Serialize;

use super::format::replace;
use super::names::{Kind, Symbol};
use super::problems::in_words;
use super::{Document, Edit, Position};
use crate::diagnostic::{Diagnostic, Span};
use crate::host::MemoryHost;
use crate::ir::*;
use crate::manual;
use crate::passes::{self, Forms, Options, Outcome, PASSES, Pass, Pipeline, Remark, RemarkKind};

/// The factor of a split or a tile, and the copies in a loop that is partly unrolled.
const FACTOR: i32 = 8;
const COPIES: i32 = 4;
const LANES: [i32; 2] = [4, 8];
/// The most iterations of a loop that is unrolled whole.
const MOST_COPIES: i128 = 16;

#[derive(Debug, Serialize)]
pub struct Offer {
    pub title: String,
    /// As `-p` takes them.
    pub passes: String,
}

#[derive(Debug, Serialize)]
pub struct Refusal {
    pub reason: String,
    /// Whether the pass ran, and just found nothing to do.
    pub is_idle: bool,
}

fn refuse(reason: impl Into<String>) -> Refusal {
    Refusal { reason: reason.into(), is_idle: false }
}

/// What can be tried at a position, the loop's transformations first. It is an error if nothing can until the text is right.
pub fn offers(document: &Document, position: Position) -> Result<Vec<Offer>, Refusal> {
    if document.is_dump() {
        return Ok(vec![]);
    }
    if let Some(error) = document.errors.first() {
        let line = document.line_number(error.span());
        return Err(refuse(format!("a pass needs a program with no errors, and line {line} has one")));
    }
    let offset = document.offset(position);
    let Some(id) = document.function_at(offset) else { return Ok(vec![]) };
    let function = &document.program[id];
    let mut offers = Vec::new();
    for passes in transformations(document, function, offset) {
        offers.push(Offer { title: format!("Apply `{passes}`"), passes });
    }
    let suited = PASSES.iter().filter(|pass| suits(pass, function.body.form())).map(|pass| pass.name);
    for pass in [Pipeline::STANDARD_NAME].into_iter().chain(suited) {
        offers.push(Offer { title: format!("Apply `{pass}` to `{}`", function.name), passes: pass.into() });
    }
    Ok(offers)
}

fn suits(pass: &Pass, form: Form) -> bool {
    match (pass.name, pass.forms) {
        _ if pass.usage[0] != pass.name => false,
        // It only checks.
        ("verify-ssa", _) => false,
        ("raise", _) | (_, Forms::Blocks) => form == Form::Blocks,
        ("lower", _) | (_, Forms::Structured) => form == Form::Structured,
        (_, Forms::Both | Forms::AsGiven) => true,
    }
}

fn loops(block: &[Stmt]) -> impl Iterator<Item = &Loop> {
    block.iter().filter_map(|stmt| if let StmtKind::For(header) = &stmt.kind { Some(header) } else { None })
}

/// The requests about the innermost loop around `offset`, alone and with each loop that is next to it.
fn transformations(document: &Document, function: &Function, offset: u32) -> Vec<String> {
    let is_around = |it: &&Symbol| it.kind == Kind::Loop && (it.extent.start..=it.extent.end).contains(&offset);
    let Some(symbol) = document.names().symbols.iter().rfind(is_around) else { return vec![] };
    let is_chosen = |header: &&Loop| function.ir[header.var].span == symbol.name;
    let mut blocks = vec![(None, function.body.opening())];
    walk::for_each_stmt(&function.body, &mut |stmt| {
        blocks.extend(stmt.blocks().into_iter().map(|block| (loops(std::slice::from_ref(stmt)).next(), block)));
    });
    for (outer, block) in blocks {
        let mut from_chosen = loops(block).skip_while(|header| !is_chosen(header));
        let Some(chosen) = from_chosen.next() else { continue };
        let name = |header: &Loop| loop_name(document, function.ir[header.var].span);
        let this = name(chosen);
        let is_short = function.ir.as_integer(chosen.extent).is_some_and(|extent| extent <= MOST_COPIES);
        let mut all = vec![format!("split({this}, {FACTOR})")];
        all.push(if is_short { format!("unroll({this})") } else { format!("unroll({this}, {COPIES})") });
        all.extend(LANES.map(|lanes| format!("vectorize({this}, {lanes})")));
        all.extend([format!("parallelize({this})"), format!("distribute({this})")]);
        for other in loops(&chosen.body).next().into_iter().chain(outer).map(name) {
            all.extend([format!("reorder({this}, {other})"), format!("tile({this}, {other}, {FACTOR}, {FACTOR})")]);
        }
        all.extend(from_chosen.next().map(|next| format!("fuse({this}, {})", name(next))));
        return all;
    }
    vec![]
}

/// `x`, or `x#2` for the second of several loops with that variable, counted as the transformations count them.
fn loop_name(document: &Document, variable: Span) -> String {
    let (name, mut alike) = (document.text(variable), Vec::new());
    for function in &document.program.functions {
        walk::for_each_stmt(&function.body, &mut |stmt| {
            let vars = loops(std::slice::from_ref(stmt)).map(|header| &function.ir[header.var]);
            alike.extend(vars.filter(|var| *var.name == *name).map(|var| var.span));
        });
    }
    match alike.iter().position(|&span| span == variable) {
        Some(at) if alike.len() > 1 => format!("{name}#{}", at + 1),
        _ => name.into(),
    }
}

/// The edits that one of the [`offers`] at this position makes.
pub fn apply(document: &Document, position: Position, passes: &str) -> Result<Vec<Edit>, Refusal> {
    let is_offered = offers(document, position)?.iter().any(|offer| offer.passes == passes);
    let id = document.function_at(document.offset(position)).filter(|_| is_offered);
    let id = id.ok_or_else(|| refuse("that is not one of the actions here"))?;
    let explained = |error: Diagnostic| refuse(in_words(document, &error));
    let pipeline = Pipeline::parse(passes, &mut document.sources.clone()).map_err(explained)?;

    let (mut program, mut remarks) = (document.program.clone(), Vec::new());
    let options = Options { remarks: true, verify: true, only: Some(id), ..Options::default() };
    let observe = |_: &str, _: &Program, outcome: Outcome| outcome.add_remarks_to(&mut remarks);
    pipeline.run(&MemoryHost::default(), &mut program, options, observe).map_err(explained)?;
    let printer = print::Context::of(&program);
    if printer.function(&program[id]) == printer.function(&document.program[id]) {
        return Err(idle(document, id, passes, &remarks));
    }
    // Bare statements may lie between the functions, so they have no one place.
    let Some(symbol) = document.names().symbols.iter().find(|symbol| symbol.name == program[id].span) else {
        return Ok(replace(document, document.whole(), &program.to_string()));
    };
    // The comments above a function stay as they are. Those in its signature are the last of its notes, and move up.
    let body = document.tokens().iter().find(|token| token.0 >= symbol.declaration.end).map_or(0, |brace| brace.0);
    let moved = document.comments.iter().filter(|comment| (symbol.extent.start..body).contains(&comment.start)).count();
    let notes = &mut program[id].notes;
    notes.drain(..notes.len().saturating_sub(moved));
    Ok(replace(document, with_comments_after(document, symbol.extent), printer.function(&program[id]).trim_end()))
}

/// The printer writes the comments that follow a function's `}` on its line.
fn with_comments_after(document: &Document, mut span: Span) -> Span {
    for &comment in &document.comments[document.comments.partition_point(|comment| comment.start < span.end)..] {
        if !document
            .text(Span::new(span.end, comment.start))
            .chars()
            .all(|c| c == ';' || c != '\n' && c.is_whitespace())
        {
            break;
        }
        span.end = comment.start + document.text(comment).trim_end().len() as u32;
    }
    span
}

fn idle(document: &Document, id: FuncId, passes: &str, remarks: &[Remark]) -> Refusal {
    let mut reason = format!("`{passes}` changes nothing in `{}`.", document.program[id].name);
    let is_here = |remark: &&Remark| document.function_at(remark.diagnostic.span().start) == Some(id);
    if let Some(remark) = remarks.iter().filter(|remark| remark.kind != RemarkKind::Done).find(is_here) {
        reason += &format!("\n{}", in_words(document, &remark.diagnostic));
    } else if let Some(target) = passes::find(passes).and_then(manual::looks_for) {
        reason += &format!(" It looks for {}.", target.trim_end_matches('.'));
    }
    Refusal { reason, is_idle: true }
}

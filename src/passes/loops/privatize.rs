//! Gives each iteration of a loop its own copy of a `var` that is only a temporary.
//!
//! ```hir
//! func swap(a: int32[n], b: int32[n]) {
//!   var t = 0
//!   for (i, 0, n) {
//!     t = a[i]
//!     a[i] = b[i]
//!     b[i] = t
//!   }
//! }
//! ```
//!
//! with `privatize(t)` becomes
//!
//! ```hir
//! func swap(a: int32[n], b: int32[n]) {
//!   for (i, 0, n) {
//!     var t = a[i]
//!     a[i] = b[i]
//!     b[i] = t
//!   }
//! }
//! ```
//!
//! The iterations shared a name, but never a value. With those anti and output
//! dependences gone, the loop may be parallel.
//!
//! The `var` moves into every loop in which each iteration assigns it before
//! reading it, and is refused if there is none. If its last value is read after
//! the loop, the last iteration is peeled, and that one keeps the outer `var`.

use super::peel::peel;
use super::request::{self, Job, Outcome};
use super::shape::{as_loop, for_each_mention, locate};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::walk::{Rewriter, deeper};
use crate::ir::*;
use crate::passes::{Action, Request};

pub fn configure(request: &Request) -> Result<Action, Diagnostic> {
    request::configure_var(request, privatize)
}

pub fn privatize(job: &mut Job, var: VarId) -> Outcome {
    let loops = loops_that_assign(job, var);
    let (mut has_moved, mut refusal) = (false, None);
    // Peeling copies code, so it is for the loops that are left when all else has been done.
    for may_peel in [false, true] {
        for &around in &loops {
            if !walk::assigned_vars(&job.piece(around).header.body).contains(&var) {
                continue;
            }
            match make_ready(job, var, around, may_peel) {
                Ok(()) => {
                    move_into(job, var, around);
                    has_moved = true;
                }
                Err(reason) => refusal = Some((reason, around)),
            }
        }
    }
    if !has_moved {
        let Some((reason, around)) = refusal else {
            let refusal = job.refusal("no `for` loop shares this `var` among its iterations");
            return Err(refusal.label(job.ir()[var].span, "declared here"));
        };
        job.unless_forced(reason)?;
        move_into(job, var, around);
    }
    remove_if_unused(job.function(), var);
    Ok(())
}

/// The loops that assign the `var` and lie within its scope, each before the loop around it.
fn loops_that_assign(job: &mut Job, var: VarId) -> Vec<VarId> {
    let mut loops = Vec::new();
    walk::for_each_stmt(&job.function().body, &mut |stmt| {
        if let Some(header) = as_loop(stmt)
            && walk::assigned_vars(&header.body).contains(&var)
            && !walk::declared_names(&header.body).contains(&var)
        {
            loops.push(header.var);
        }
    });
    loops.reverse();
    loops
}

/// Sees to it that no value of the `var` goes into or comes out of an iteration of the loop `around`, or refuses.
fn make_ready(job: &mut Job, var: VarId, around: VarId, may_peel: bool) -> Outcome {
    let piece = job.piece(around);
    let (function, name) = (&job.program[job.function], job.ir()[var].name.clone());
    let mut inside = Crossing { ir: &function.ir, var, around, may_have_crossed: true };
    if let Some(read) = inside.first_read(&piece.header.body) {
        let refusal = job.refusal(&format!("an iteration may read `{name}` before it assigns it"));
        return Err(refusal.label(read, "this may be the value that an earlier iteration left"));
    }
    let is_always_assigned = !inside.may_have_crossed;
    let mut whole = Crossing { may_have_crossed: false, ..inside };
    let Some(read) = function.body.structured().and_then(|body| whole.first_read(body)) else { return Ok(()) };
    if may_peel && is_always_assigned {
        return peel(job, around, -1);
    }
    let refusal = job.refusal(&format!("`{name}` is read after the loop, and not every iteration assigns it"));
    Err(refusal.label(read, "this value may come from any iteration").label(piece.span, "of this loop"))
}

/// Follows one `var` through the code, to find a read of a value that has crossed the edge of an iteration.
struct Crossing<'a> {
    ir: &'a Arena,
    var: VarId,
    /// The variable of the loop whose iterations are meant.
    around: VarId,
    /// Whether, at the place that the walk has reached, the `var` may hold such a value.
    may_have_crossed: bool,
}

impl Crossing<'_> {
    /// A `break`, `continue` or `return` is taken to fall through. That can only find more reads.
    fn first_read(&mut self, block: &[Stmt]) -> Option<Span> {
        block.iter().find_map(|stmt| deeper(|| self.first_read_in(stmt)))
    }

    fn first_read_in(&mut self, stmt: &Stmt) -> Option<Span> {
        let holds_the_loop = stmt.is_loop() && walk::declared_names(std::slice::from_ref(stmt)).contains(&self.around);
        // The bounds of a `for` are read once, but the condition of a `while` after each iteration.
        self.may_have_crossed |= holds_the_loop && as_loop(stmt).is_none();
        if let Some(read) = own_read(self.ir, stmt, self.var).filter(|_| self.may_have_crossed) {
            return Some(read);
        }
        let at_start = self.may_have_crossed || holds_the_loop;
        // A loop may not run at all, and any other statement runs one of its blocks.
        let mut at_end = at_start && (stmt.is_loop() || !stmt.has_blocks()) && stmt.defined() != Some(self.var);
        for block in stmt.blocks() {
            self.may_have_crossed = at_start;
            if let Some(read) = self.first_read(block) {
                return Some(read);
            }
            at_end |= self.may_have_crossed;
        }
        self.may_have_crossed = at_end;
        None
    }
}

/// Where the statement reads the `var`, its blocks aside.
fn own_read(ir: &Arena, stmt: &Stmt, var: VarId) -> Option<Span> {
    let is_read = |expr: ExprId| ir[expr].op.variable() == Some(var);
    let in_operand = stmt.operands().iter().find_map(|&operand| ir.find(operand, is_read));
    let is_stored_through = stmt.target() == Some(var) && stmt.defined().is_none();
    in_operand.map(|expr| ir[expr].span).or(is_stored_through.then_some(stmt.span))
}

/// Declares a new `var` in the loop's body, which takes the place of the old one there.
fn move_into(job: &mut Job, old: VarId, around: VarId) {
    let mut piece = job.piece(around);
    let (ir, body) = (&mut job.function().ir, &mut piece.header.body);
    let Var { name, ty, kind, span } = ir[old].clone();
    let new = ir.declare(name.clone(), ty, kind, span);
    Rename { old, new }.block(ir, body);
    let first = body.iter().position(|stmt| mentions(ir, stmt, new)).unwrap_or(0);
    if let StmtKind::Assign { var, value } = body[first].kind
        && own_read(ir, &body[first], new).is_none()
    {
        body[first].kind = StmtKind::Let { var, value };
    } else {
        let zero = ir.zero(ty, body[first].span);
        body.insert(first, Stmt::define(ir, new, zero));
    }
    let (message, span) = (format!("`{name}` is now private to `{}`", ir[around].name), piece.span);
    job.replace(around, vec![piece.into_stmt()]);
    job.done(message, span, "each iteration has its own");
}

struct Rename {
    old: VarId,
    new: VarId,
}

impl Rewriter for Rename {
    fn name(&mut self, _: &Arena, var: VarId) -> VarId {
        if var == self.old { self.new } else { var }
    }
}

fn mentions(ir: &Arena, stmt: &Stmt, var: VarId) -> bool {
    let mut found = false;
    for_each_mention(ir, stmt, |mentioned| found |= mentioned == var);
    found
}

fn remove_if_unused(function: &mut Function, var: VarId) {
    let Some((block, position)) = locate(function.body.opening_mut(), var) else { return };
    let is_used = block[position + 1..].iter().any(|stmt| mentions(&function.ir, stmt, var));
    if !is_used && block[position].effects(&function.ir).is_pure() {
        let mut comments = Block::new();
        block.remove(position).discard(&mut comments);
        block.splice(position..position, comments);
    }
}

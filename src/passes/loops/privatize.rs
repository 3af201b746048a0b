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

use rustc_hash::FxHashSet;

use super::peel::peel;
use super::request::{self, Job, Outcome};
use super::shape::{as_loop, for_each_mention, locate};
use crate::analysis::dependence::has_jump;
use crate::analysis::ranges::{self, Event};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::walk::{Rewriter, deeper};
use crate::ir::*;
use crate::passes::{Action, Request};

pub fn configure(request: &Request) -> Result<Action, Diagnostic> {
    request::configure_var(request, privatize)
}

pub fn privatize(job: &mut Job, var: VarId) -> Outcome {
    let mut has_moved = move_where_unshared(job, var);
    let mut refusal = None;
    // Outermost first, so that one peeled iteration does for a whole nest, and the rest of it stays perfect.
    for around in loops_that_assign(job, var) {
        let Some(sharing) = sharing(job, var, around) else { continue };
        match end_sharing(job, var, around, sharing) {
            Ok(()) => {
                let private = move_into(job, var, around);
                move_where_unshared(job, private);
                remove_if_unused(job.function(), private);
                has_moved = true;
            }
            Err(reason) => refusal = Some((reason, around)),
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

/// Moves the `var` into each loop whose iterations keep its values to themselves, the innermost first.
fn move_where_unshared(job: &mut Job, var: VarId) -> bool {
    let mut has_moved = false;
    for around in loops_that_assign(job, var).into_iter().rev() {
        if assigns(&job.piece(around).header, var) && sharing(job, var, around).is_none() {
            move_into(job, var, around);
            has_moved = true;
        }
    }
    has_moved
}

/// Whether the loop assigns a `var` that is declared outside it.
fn assigns(header: &Loop, var: VarId) -> bool {
    walk::assigned_vars(&header.body).contains(&var) && !walk::declared_names(&header.body).contains(&var)
}

/// In the order of the text.
fn loops_that_assign(job: &mut Job, var: VarId) -> Vec<VarId> {
    let mut loops = Vec::new();
    walk::for_each_stmt(&job.function().body, &mut |stmt| {
        loops.extend(as_loop(stmt).filter(|header| assigns(header, var)).map(|header| header.var));
    });
    loops
}

/// How a value of the `var` gets out of the iteration that assigned it, with the read that may see it.
enum Sharing {
    Carried(Span),
    LastValue(Span),
    /// It is read after the loop, and some iterations may not assign it.
    AnyValue(Span),
}

/// `None` if the loop `around` no longer assigns the `var`, or if its iterations share no value of it.
fn sharing(job: &mut Job, var: VarId, around: VarId) -> Option<Sharing> {
    let header = job.piece(around).header;
    if !assigns(&header, var) {
        return None;
    }
    let never_empty = loops_never_empty(job.function());
    let function = &job.program[job.function];
    let mut inside = Crossing { ir: &function.ir, var, around, never_empty: &never_empty, may_have_crossed: true };
    if let Some(read) = inside.first_read(&header.body) {
        return Some(Sharing::Carried(read));
    }
    let is_always_assigned = !inside.may_have_crossed;
    let read = Crossing { may_have_crossed: false, ..inside }.first_read(function.body.structured()?)?;
    Some(if is_always_assigned { Sharing::LastValue(read) } else { Sharing::AnyValue(read) })
}

/// Peels the last iteration if only its value is wanted, and otherwise refuses.
fn end_sharing(job: &mut Job, var: VarId, around: VarId, sharing: Sharing) -> Outcome {
    let Var { name, .. } = job.ir()[var].clone();
    match sharing {
        Sharing::LastValue(read) => peel(job, around, -1).map_err(|refusal| {
            refusal.label(read, "this needs the last iteration's value, so that one must be peeled")
        }),
        Sharing::Carried(read) => Err(job
            .refusal(&format!("an iteration may read `{name}` before it assigns it"))
            .label(read, "this may be the value that an earlier iteration left")),
        Sharing::AnyValue(read) => Err(job
            .refusal(&format!("`{name}` is read after the loop, and not every iteration assigns it"))
            .label(read, "this value may come from any iteration")
            .label(job.ir()[around].span, "of this loop")),
    }
}

/// The loops whose body is sure to run from its start to its end at least once.
fn loops_never_empty(function: &mut Function) -> FxHashSet<VarId> {
    let mut loops = FxHashSet::default();
    ranges::visit(function, |ranges, ir, event| {
        if let Event::Reached(stmt) = event
            && let Some(header) = as_loop(stmt)
        {
            let extent = ranges.exact(ir, header.extent);
            if ranges.is_non_negative(&extent.offset(-1)) && !has_jump(stmt) {
                loops.insert(header.var);
            }
        }
    });
    loops
}

/// Follows one `var` through the code, to find a read of a value that has crossed the edge of an iteration.
struct Crossing<'a> {
    ir: &'a Arena,
    var: VarId,
    /// The variable of the loop whose iterations are meant.
    around: VarId,
    never_empty: &'a FxHashSet<VarId>,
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
        if !stmt.has_blocks() {
            self.may_have_crossed &= stmt.defined() != Some(self.var);
            return None;
        }
        // The value after the statement is the one that some block ends with, or that a loop which does not run leaves.
        let at_start = self.may_have_crossed || holds_the_loop;
        let may_not_run = stmt.is_loop() && !stmt.binder().is_some_and(|var| self.never_empty.contains(&var));
        let mut at_end = holds_the_loop || may_not_run && at_start;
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
fn move_into(job: &mut Job, old: VarId, around: VarId) -> VarId {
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
    new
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

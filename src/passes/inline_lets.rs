//! Replaces each `let` by its value.
//!
//! ```hir
//! func f(x: int32) {
//!   let a = x + 1
//!   print(a*a)
//! }
//! ```
//!
//! becomes
//!
//! ```hir
//! func f(x: int32) {
//!   print((x + 1)*(x + 1))
//! }
//! ```
//!
//! This undoes `cse`. It saves nothing, but shows a whole computation at once.
//! Only a pure value without loads is the same wherever it is evaluated, and
//! one that reads a `var` only until that is assigned.
//!
//! Copies of copies grow exponentially, so a `let` stays if its copies in one
//! expression would have more than 500 nodes. It also stays where only a name
//! can stand: before `[`, and in `free` and `attr`.

use super::{Context, Verdict};
use crate::analysis::versions::Versions;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::walk::{self, PerVar, Rewriter, deeper};
use crate::ir::*;

const MOST_NODES: usize = 500;

pub fn run(program: &mut Program, context: &mut Context) {
    for function in &mut program.functions {
        let (versions, inlinable) = Default::default();
        InlineLets { context, copies: most_copies(function), versions, inlinable }.function(function);
    }
}

/// For each variable, the most uses that it has in any one expression.
fn most_copies(function: &Function) -> PerVar<usize> {
    let (mut most, mut current) = (PerVar::<usize>::default(), PerVar::<(Option<ExprId>, usize)>::default());
    walk::for_each_operand(&function.body, |operand| {
        function.ir.for_each_use(operand, |var, _| {
            current[var] = (Some(operand), if current[var].0 == Some(operand) { current[var].1 + 1 } else { 1 });
            most[var] = most[var].max(current[var].1);
        });
    });
    most
}

struct Inlinable {
    value: ExprId,
    reads: Vec<(VarId, u32)>,
    /// Whether some use had to stay a name.
    is_needed: bool,
}

struct InlineLets<'a> {
    context: &'a mut Context,
    copies: PerVar<usize>,
    versions: Versions,
    inlinable: PerVar<Option<Inlinable>>,
}

impl Rewriter for InlineLets<'_> {
    fn name(&mut self, ir: &Arena, var: VarId) -> VarId {
        let Some(value) = self.value_of(ir, var) else { return var };
        ir.as_var(value).unwrap_or_else(|| {
            self.keep(ir, var, Verdict::Declined, "is used where only a name can stand", Span::NONE);
            var
        })
    }

    fn expr(&mut self, ir: &mut Arena, expr: ExprId) -> ExprId {
        match ir.view(expr) {
            (Op::Var(var), _) => self.value_of(ir, var).map_or(expr, |value| ir.duplicate(value)),
            (Op::Let(var), &[value, body]) => deeper(|| {
                let value = self.expr(ir, value);
                self.consider(ir, var, value);
                let body = self.expr(ir, body);
                if self.can_go(ir, var) { body } else { ir.rebuild(expr, Op::Let(var), &[value, body]) }
            }),
            _ => self.args(ir, expr),
        }
    }

    fn stmt(&mut self, ir: &mut Arena, mut stmt: Stmt, out: &mut Block) {
        self.versions.enter(&stmt);
        self.parts(ir, &mut stmt);
        self.versions.leave(&stmt);
        if let StmtKind::Let { var, value } = stmt.kind
            && ir[var].kind == VarKind::Let
        {
            self.consider(ir, var, value);
        }
        out.push(stmt);
    }

    fn block(&mut self, ir: &mut Arena, block: &mut Block) {
        self.statements(ir, block);
        for stmt in std::mem::take(block) {
            match stmt.kind {
                StmtKind::Let { var, .. } if self.can_go(ir, var) => stmt.discard(block),
                _ => block.push(stmt),
            }
        }
    }
}

impl InlineLets<'_> {
    fn consider(&mut self, ir: &Arena, var: VarId, value: ExprId) {
        let blocker = |unwanted: Effects| {
            ir.find(value, |expr| ir.own_effects(ir[expr].op).intersects(unwanted)).map(|expr| ir[expr].span)
        };
        if !ir[value].effects.is_pure() {
            let effect = blocker(!(Effects::READS | Effects::FAULTS)).unwrap_or(Span::NONE);
            self.keep(ir, var, Verdict::Unsafe, "has an effect, which must happen once and here", effect);
        } else if ir[value].effects.contains(Effects::READS) {
            self.keep(
                ir,
                var,
                Verdict::Unproved,
                "reads memory, which may change before a use",
                blocker(Effects::READS).unwrap_or(Span::NONE),
            );
        } else if !ir.is_leaf(value) && ir.size(value, MOST_NODES + 1) * self.copies[var] > MOST_NODES {
            self.keep(
                ir,
                var,
                Verdict::Declined,
                &format!("would add more than {MOST_NODES} nodes to an expression"),
                Span::NONE,
            );
            self.context.again = true;
        } else {
            self.inlinable[var] = Some(Inlinable { value, reads: self.versions.read_by(ir, value), is_needed: false });
        }
    }

    /// The value to put in place of a use here, if there is one.
    fn value_of(&mut self, ir: &Arena, var: VarId) -> Option<ExprId> {
        let Inlinable { value, ref reads, .. } = *self.inlinable[var].as_ref()?;
        let Some(&(read, _)) = reads.iter().find(|&&(read, version)| self.versions.of(read) != version) else {
            return Some(value);
        };
        let reason = format!("reads `{}`, which may be assigned before a use", ir[read].name);
        self.keep(ir, var, Verdict::Unproved, &reason, self.versions.made_by(read));
        None
    }

    fn keep(&mut self, ir: &Arena, var: VarId, verdict: Verdict, reason: &str, blocker: Span) {
        if let Some(inlinable) = &mut self.inlinable[var] {
            inlinable.is_needed = true;
            // The use may be in a `let` that goes.
            self.context.again = true;
        }
        self.context.remarks.add(verdict, |_| {
            Diagnostic::remark(format!("`{}` {reason}", ir[var].name))
                .label(ir[var].span, "this stays")
                .label(blocker, "because of this")
        });
    }

    fn can_go(&mut self, ir: &Arena, var: VarId) -> bool {
        let can_go = self.inlinable[var].take().is_some_and(|inlinable| !inlinable.is_needed);
        if can_go {
            self.context.remarks.done(|_| {
                Diagnostic::remark(format!("inlined `{}`", ir[var].name))
                    .label(ir[var].span, "its uses now have its value")
            });
        }
        can_go
    }
}

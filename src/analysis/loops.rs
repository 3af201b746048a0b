//! What a pass needs to know before it puts code above a loop: what varies in it, and whether it runs at all.

use rustc_hash::FxHashMap;

use crate::diagnostic::Span;
use crate::ir::*;

/// The variables that a loop defines or assigns, each with the place where it does.
pub struct Varying(FxHashMap<VarId, Span>);

impl Varying {
    pub fn of(stmt: &Stmt) -> Varying {
        let mut places = FxHashMap::default();
        walk::for_each_stmt(std::slice::from_ref(stmt), &mut |inner| {
            let assigned = inner.target().filter(|_| matches!(inner.kind, StmtKind::Assign { .. }));
            if let Some(var) = assigned.or(inner.binder()) {
                places.entry(var).or_insert(inner.span);
            }
        });
        Varying(places)
    }

    pub fn contains(&self, var: VarId) -> bool {
        self.0.contains_key(&var)
    }

    /// The first such variable that the expression reads.
    pub fn read_by(&self, ir: &Arena, expr: ExprId) -> Option<(VarId, Span)> {
        let reader = ir.find(expr, |node| ir[node].op.variable().is_some_and(|var| self.contains(var)))?;
        ir[reader].op.variable().map(|var| (var, self.0[&var]))
    }
}

/// Whether the loop is sure to start an iteration.
pub fn always_runs(ir: &Arena, stmt: &Stmt) -> bool {
    stmt.operands().last().and_then(|&test| ir.as_integer(test)).is_some_and(|value| value > 0)
}

/// Whether [`entry_test`] may be evaluated as well as the loop's header.
pub fn has_pure_header(ir: &Arena, stmt: &Stmt) -> bool {
    stmt.operands().iter().all(|&operand| ir[operand].effects.is_pure())
}

/// What is true just above a loop if it will start an iteration, or `None` if it always will.
pub fn entry_test(ir: &mut Arena, stmt: &Stmt) -> Option<ExprId> {
    match stmt.kind {
        _ if always_runs(ir, stmt) => None,
        StmtKind::For(Loop { extent, .. }) => {
            let span = ir[extent].span;
            let (extent, zero) = (ir.duplicate(extent), ir.zero(Type::INT32, span));
            Some(ir.binary(BinaryOp::Gt, extent, zero, span))
        }
        _ => stmt.operands().first().map(|&condition| ir.duplicate(condition)),
    }
}

/// Whether the statement itself, its blocks aside, may keep what follows from running.
pub fn may_leave(ir: &Arena, stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) | StmtKind::Assert { .. })
        || stmt.operands().iter().any(|&operand| ir[operand].effects.contains(Effects::ASSERTS))
}

/// Whether it is a loop whose iterations may run at once, or on another device, so that they can share no `var`.
pub fn is_concurrent(stmt: &Stmt) -> bool {
    matches!(&stmt.kind, StmtKind::For(header) if header.device.is_some() || header.kind.is_independent())
}

/// Nothing may stand between two of these.
pub fn is_gpu_loop(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::For(Loop { kind: LoopKind::GpuBlock | LoopKind::GpuThread, .. }))
}

/// Nothing may leave one of these.
pub fn is_shader(stmt: &Stmt) -> bool {
    matches!(&stmt.kind, StmtKind::For(header) if matches!(header.device.as_deref(), Some("GLSL" | "OpenGLCompute")))
}

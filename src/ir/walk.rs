//! The walkers that every analysis and pass shares.

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use super::{Arena, Block, ExprId, Exprs, Function, Op, Stmt, Traits, VarId};

/// Runs one level of a recursion, on more stack if little is left.
///
/// Blocks are flat, but `a + b + ...` is as deep as it is long. Every recursion over expressions goes through here.
#[inline]
pub fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 8 << 20, level)
}

impl Arena {
    /// `expr` with each argument replaced, in the order of evaluation.
    #[inline]
    pub fn map_args(&mut self, expr: ExprId, mut replace: impl FnMut(&mut Arena, ExprId) -> ExprId) -> ExprId {
        match *self.args(expr) {
            [] => expr,
            // Most nodes have two, and need no list.
            [a, b] => {
                let (x, y) = deeper(|| (replace(self, a), replace(self, b)));
                if (x, y) == (a, b) { expr } else { self.add(self[expr].op, &[x, y], self[expr].ty, self[expr].span) }
            }
            ref args => {
                let mut args = Exprs::from_slice(args);
                deeper(|| args.iter_mut().for_each(|arg| *arg = replace(self, *arg)));
                self.rebuild(expr, self[expr].op, &args)
            }
        }
    }

    /// Visits `root` and the nodes below it, each before its arguments. `visit` says whether to go into those.
    #[inline]
    pub fn search(&self, root: ExprId, mut visit: impl FnMut(ExprId) -> bool) {
        let mut pending: SmallVec<[ExprId; 32]> = SmallVec::new();
        pending.push(root);
        while let Some(expr) = pending.pop() {
            if visit(expr) {
                self.args(expr).iter().rev().for_each(|&arg| pending.push(arg));
            }
        }
    }

    /// The first node that is `wanted`.
    pub fn find(&self, root: ExprId, mut wanted: impl FnMut(ExprId) -> bool) -> Option<ExprId> {
        let mut found = None;
        self.search(root, |expr| {
            found = found.or_else(|| wanted(expr).then_some(expr));
            found.is_none()
        });
        found
    }

    /// The number of nodes, or about `enough` if there are more.
    pub fn size(&self, root: ExprId, enough: usize) -> usize {
        let mut size = 0;
        self.search(root, |_| {
            size += 1;
            size < enough
        });
        size
    }

    /// Visits the nodes that have one of `traits`, in themselves or below.
    #[inline]
    pub fn for_each_with(&self, traits: Traits, root: ExprId, mut visit: impl FnMut(ExprId)) {
        if !self[root].traits.intersects(traits) {
            return;
        }
        self.search(root, |expr| {
            let wanted = self[expr].traits.intersects(traits);
            if wanted {
                visit(expr);
            }
            wanted
        });
    }

    /// The same, for each operand of a statement.
    #[inline]
    pub fn for_each_in_operands(&self, traits: Traits, stmt: &Stmt, mut visit: impl FnMut(ExprId)) {
        if self.has_any(traits) {
            stmt.operands().iter().for_each(|&operand| self.for_each_with(traits, operand, &mut visit));
        }
    }

    /// Visits each use of a variable or buffer, with the node that uses it.
    pub fn for_each_use(&self, root: ExprId, mut visit: impl FnMut(VarId, ExprId)) {
        self.search(root, |expr| {
            if let Some(var) = self[expr].op.variable() {
                visit(var, expr);
            }
            true
        });
    }
}

/// Visits every statement, each before those in its blocks.
pub fn for_each_stmt<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        if stmt.has_blocks() {
            deeper(|| stmt.blocks().iter().for_each(|inner| for_each_stmt(inner, visit)));
        }
    }
}

/// Visits the operands of every statement.
pub fn for_each_operand(block: &[Stmt], mut visit: impl FnMut(ExprId)) {
    for_each_stmt(block, &mut |stmt| stmt.operands().into_iter().for_each(&mut visit));
}

/// Every variable and buffer that the function defines, in the order of the text.
pub fn binders(function: &Function) -> Vec<VarId> {
    let mut found: Vec<VarId> = function.inputs().collect();
    for_each_stmt(&function.body, &mut |stmt| {
        found.extend(stmt.binder());
        function.ir.for_each_in_operands(Traits::BINDERS, stmt, |expr| {
            if let Op::Let(var) = function.ir[expr].op {
                found.push(var);
            }
        });
    });
    found
}

/// A rewrite of a function's body. Override the hooks that matter; the others just recurse.
pub trait Rewriter: Sized {
    fn expr(&mut self, ir: &mut Arena, expr: ExprId) -> ExprId {
        self.args(ir, expr)
    }

    /// Pushes what replaces `stmt`, which may be nothing or several statements, onto `out`.
    fn stmt(&mut self, ir: &mut Arena, mut stmt: Stmt, out: &mut Block) {
        self.parts(ir, &mut stmt);
        out.push(stmt);
    }

    fn block(&mut self, ir: &mut Arena, block: &mut Block) {
        self.statements(ir, block);
    }

    /// Called for each use of a variable or buffer, wherever only a name can stand or `expr` leaves it.
    fn name(&mut self, _: &Arena, var: VarId) -> VarId {
        var
    }

    /// The default for an expression: rewrites its arguments, and the name that it reads.
    fn args(&mut self, ir: &mut Arena, expr: ExprId) -> ExprId {
        let expr = ir.map_args(expr, |ir, arg| self.expr(ir, arg));
        let Some(old) = ir[expr].op.variable() else { return expr };
        match self.name(ir, old) {
            new if new == old => expr,
            new => ir.rebuild(expr, ir[expr].op.map_variable(|_| new), &Exprs::from_slice(ir.args(expr))),
        }
    }

    /// Rewrites a statement's operands and the name that it uses, but not its blocks.
    fn header(&mut self, ir: &mut Arena, stmt: &mut Stmt) {
        stmt.map_operands(ir, |ir, operand| self.expr(ir, operand));
        if let Some(target) = stmt.target_mut() {
            *target = self.name(ir, *target);
        }
    }

    /// The default for a statement: rewrites its header, then its blocks.
    fn parts(&mut self, ir: &mut Arena, stmt: &mut Stmt) {
        self.header(ir, stmt);
        if stmt.has_blocks() {
            stmt.blocks_mut().into_iter().for_each(|block| self.block(ir, block));
        }
    }

    /// The default for a block: rewrites its statements in order.
    fn statements(&mut self, ir: &mut Arena, block: &mut Block) {
        let old = std::mem::replace(block, Block::with_capacity(block.len()));
        deeper(|| old.into_iter().for_each(|stmt| self.stmt(ir, stmt, block)));
    }

    fn function(&mut self, function: &mut Function) {
        self.block(&mut function.ir, &mut function.body);
    }
}

/// A fact for each variable, which is the default until it is set.
#[derive(Clone, Debug, Default)]
pub struct PerVar<T> {
    facts: Vec<T>,
    default: T,
}

impl<T> Index<VarId> for PerVar<T> {
    type Output = T;

    fn index(&self, var: VarId) -> &T {
        self.facts.get(var.index()).unwrap_or(&self.default)
    }
}

impl<T: Default> IndexMut<VarId> for PerVar<T> {
    #[inline]
    fn index_mut(&mut self, var: VarId) -> &mut T {
        if self.facts.len() <= var.index() {
            self.facts.resize_with(var.index() + 1, T::default);
        }
        &mut self.facts[var.index()]
    }
}

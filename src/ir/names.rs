//! Spellings.
//!
//! Variables are ids, so a pass never thinks about shadowing. But it can leave a use of one `x` within the scope of
//! another, and the text would then mean something else. [`clashes`] finds the binders that need another name.

use rustc_hash::{FxHashMap, FxHashSet};

use super::walk::{self, PerVar, deeper};
use super::{Arena, Block, ExprId, Function, Op, StmtKind, Text, Type, VarId, VarKind};
use crate::diagnostic::Span;

/// Hands out names that nothing in a function has.
pub struct FreshNames {
    taken: FxHashSet<Text>,
    next_temporary: u32,
    next_suffix: FxHashMap<Text, u32>,
}

impl FreshNames {
    pub fn of(function: &Function) -> FreshNames {
        let taken = walk::binders(function).into_iter().map(|var| function.ir[var].name.clone()).collect();
        FreshNames { taken, next_temporary: 0, next_suffix: FxHashMap::default() }
    }

    /// The lowest of `t0`, `t1`, ... that is free.
    pub fn temporary_name(&mut self) -> Text {
        first_free(&self.taken, "t", &mut self.next_temporary)
    }

    pub fn temporary(&mut self, ir: &mut Arena, ty: Type, span: Span) -> VarId {
        ir.declare(self.temporary_name(), ty, VarKind::Let, span)
    }

    /// The lowest of `name.1`, `name.2`, ... that is free.
    pub fn variant(&mut self, name: &Text) -> Text {
        first_free(&self.taken, &format!("{name}."), self.next_suffix.entry(name.clone()).or_insert(1))
    }
}

fn first_free(taken: &FxHashSet<Text>, stem: &str, next: &mut u32) -> Text {
    loop {
        let name = format!("{stem}{next}");
        *next += 1;
        if !taken.contains(name.as_str()) {
            return name.into();
        }
    }
}

/// A new name for each binder that hides a variable which is used within its scope.
pub fn clashes(function: &Function) -> Vec<(VarId, Text)> {
    let mut scopes = Scopes::new(&function.ir);
    function.inputs().for_each(|var| scopes.enter(var));
    scopes.block(&function.body);
    if scopes.hiding.is_empty() {
        return vec![];
    }
    let mut fresh = FreshNames::of(function);
    let in_text_order = walk::binders(function).into_iter().filter(|var| scopes.hiding.contains(var));
    in_text_order.map(|var| (var, fresh.variant(&function.ir[var].name))).collect()
}

/// Gives every variable the name under which it would be printed.
pub fn settle(function: &mut Function) {
    for (var, name) in clashes(function) {
        function.ir.rename(var, name);
    }
}

struct Scopes<'a> {
    ir: &'a Arena,
    /// For each spelling, the variables in scope, innermost last.
    visible: FxHashMap<&'a str, Vec<VarId>>,
    /// Whether a later binder of the same spelling is in scope.
    hidden: PerVar<bool>,
    hidden_count: usize,
    hiding: FxHashSet<VarId>,
}

impl<'a> Scopes<'a> {
    fn new(ir: &'a Arena) -> Self {
        let (visible, hidden, hiding) = Default::default();
        Scopes { ir, visible, hidden, hidden_count: 0, hiding }
    }

    fn enter(&mut self, var: VarId) {
        let stack = self.visible.entry(&self.ir[var].name).or_default();
        if let Some(&outer) = stack.last() {
            self.hidden[outer] = true;
            self.hidden_count += 1;
        }
        stack.push(var);
    }

    fn leave(&mut self, var: VarId) {
        if !self.hiding.contains(&var) {
            self.pop(var);
        }
    }

    /// Takes the innermost variable that is spelled like `var` out of scope.
    fn pop(&mut self, var: VarId) -> Option<VarId> {
        let stack = self.visible.get_mut(&*self.ir[var].name)?;
        let innermost = stack.pop();
        if let Some(&outer) = stack.last() {
            self.hidden[outer] = false;
            self.hidden_count -= 1;
        }
        innermost
    }

    fn mention(&mut self, var: VarId) {
        while self.hidden[var] {
            let innermost = self.pop(var);
            self.hiding.extend(innermost);
        }
    }

    fn expr(&mut self, expr: ExprId) {
        let ir = self.ir;
        if self.hidden_count == 0 && !ir[expr].traits.contains(super::Traits::BINDERS) {
            return;
        }
        deeper(|| match ir.view(expr) {
            (Op::Let(var), &[value, body]) => {
                self.expr(value);
                self.enter(var);
                self.expr(body);
                self.leave(var);
            }
            (op, args) => {
                op.variable().into_iter().for_each(|var| self.mention(var));
                args.iter().for_each(|&arg| self.expr(arg));
            }
        });
    }

    fn block(&mut self, block: &Block) {
        let mut entered = Vec::new();
        for stmt in block {
            stmt.target().into_iter().for_each(|var| self.mention(var));
            stmt.operands().into_iter().for_each(|operand| self.expr(operand));
            stmt.binder().into_iter().for_each(|var| self.enter(var));
            stmt.blocks().into_iter().for_each(|inner| deeper(|| self.block(inner)));
            match &stmt.kind {
                StmtKind::For(header) => self.leave(header.var),
                _ => entered.extend(stmt.binder()),
            }
        }
        entered.into_iter().rev().for_each(|var| self.leave(var));
    }
}

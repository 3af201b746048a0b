//! Replaces each call of a small function by the function's body.
//!
//! ```hir
//! func square(x: int32) -> int32 {
//!   return x*x
//! }
//!
//! func cap(x: int32, most: int32) -> int32 {
//!   if (x > most) {
//!     return most
//!   }
//!   return x
//! }
//!
//! func main(n: int32) {
//!   print(cap(square(n), 100))
//! }
//! ```
//!
//! becomes
//!
//! ```hir
//! func square(x: int32) -> int32 {
//!   return x*x
//! }
//!
//! func cap(x: int32, most: int32) -> int32 {
//!   if (x > most) {
//!     return most
//!   }
//!   return x
//! }
//!
//! func main(n: int32) {
//!   let x = n*n
//!   var t0 = 0
//!   if (x > 100) {
//!     t0 = 100
//!   } else {
//!     t0 = x
//!   }
//!   print(t0)
//! }
//! ```
//!
//! Saving the call matters less than what follows: the other passes now see
//! the body together with its arguments.
//!
//! A function of one expression becomes an expression. Any other becomes
//! statements above the one that called it, so operands that came before the
//! call get a `let` if their order matters, a call under `&&`, `||` or
//! `if_then_else` gets an `if`, and one in a `while`'s test moves into the loop.
//! An early `return` becomes an `else`, or in a loop a `break`. A body that
//! allocates keeps its braces, so that its buffers end where they did.
//!
//! A caller keeps its form. In block form, the callee's blocks go between the two
//! halves of the call's block, and each `return` releases the callee's buffers and
//! jumps to the second half. A structured callee is lowered for that, unless it
//! has a loop whose iterations are independent. Blocks never go into a structured
//! caller, apart from a single `return`.
//!
//! A call stays if the function is recursive, returns from within a parallel,
//! vectorized or GPU loop, or has more than 120 statements and expression nodes
//! once its own calls are inlined. The pass stops when all its copies together
//! reach a million of those. The function itself always stays.

mod callee;
mod expand;
mod order;
mod returns;
mod shapes;
mod splice;
mod template;

use rustc_hash::FxHashMap;

use self::callee::{Callee, Refusal};
use self::shapes::Shapes;
use super::Context;
use crate::diagnostic::Span;
use crate::ir::names::FreshNames;
use crate::ir::walk::Rewriter;
use crate::ir::*;

pub fn run(program: &mut Program, context: &mut Context) {
    let mut callees: Vec<_> = program.functions.iter().map(|function| Err(Refusal::recursive(function))).collect();
    let has_blocks = !program.ids_in(Form::Blocks).is_empty();
    // Callees first: each is measured and copied with its own calls inlined, which is what bounds the growth.
    for id in context.analyses.calls.bottom_up.clone() {
        let function = &mut program[id];
        let (names, shapes) = (FreshNames::of(function), Shapes::of(function, &callees));
        let (form, waiting) = (function.body.form(), FxHashMap::default());
        let mut inliner = Inliner { callees: &callees, context, names, shapes, depth: 0, form, waiting };
        inliner.function(function);
        if let Body::Blocks(blocks) = &mut function.body {
            inliner.splice(&mut function.ir, blocks);
        }
        if context.analyses.calls.is_called(id) && !context.analyses.calls.is_recursive(id) {
            callees[id.index()] = Callee::of(function, has_blocks);
        }
    }
}

struct Inliner<'a> {
    callees: &'a [Result<Callee, Refusal>],
    context: &'a mut Context,
    names: FreshNames,
    shapes: Shapes,
    /// The number of blocks around the code that is being written.
    depth: usize,
    /// That of the caller.
    form: Form,
    /// In block form, the calls that are still to be [spliced](splice). Each is the whole value of its statement.
    waiting: FxHashMap<ExprId, &'a Callee>,
}

impl Rewriter for Inliner<'_> {
    fn stmt(&mut self, ir: &mut Arena, mut stmt: Stmt, out: &mut Block) {
        match &mut stmt.kind {
            StmtKind::If { .. } => return self.branches(ir, stmt, out),
            StmtKind::While { condition, body } => {
                let (mut first, test) = self.lower_apart(ir, *condition);
                self.block(ir, body);
                *condition = test;
                if !first.is_empty() {
                    *condition = ir.constant(Type::BOOL, 1, stmt.span);
                    first.push(when(not(ir, test), vec![Stmt::new(StmtKind::Break, stmt.span)], stmt.span));
                    body.splice(..0, first);
                }
            }
            StmtKind::Let { value, .. } | StmtKind::Assign { value, .. }
                if self.form == Form::Blocks && matches!(ir[*value].op, Op::Call(_)) =>
            {
                *value = self.lower_arguments(ir, *value, out);
                match self.choose(ir, *value) {
                    Some(callee @ Callee { expression: Some(body), .. }) => {
                        *value = self.expand_expression(ir, callee, *value, *body);
                    }
                    chosen => self.waiting.extend(chosen.map(|callee| (*value, callee))),
                }
            }
            StmtKind::Call(call) if self.form == Form::Blocks => {
                *call = self.lower_arguments(ir, *call, out);
                let chosen = self.choose(ir, *call);
                self.waiting.extend(chosen.map(|callee| (*call, callee)));
            }
            StmtKind::Call(call) => {
                *call = self.lower_arguments(ir, *call, out);
                if let Some(callee) = self.choose(ir, *call) {
                    let (call, mut body) = (*call, Block::new());
                    self.expand_statements(ir, callee, call, false, &mut body);
                    return stmt.replace_with(body, out);
                }
            }
            _ => {
                let mut operands = self.lower_in_order(ir, &stmt.operands(), out).into_iter();
                stmt.map_operands(ir, |_, old| operands.next().unwrap_or(old));
                self.record_shape(ir, &mut stmt, out);
                for inner in stmt.blocks_mut() {
                    self.block(ir, inner);
                }
            }
        }
        out.push(stmt);
    }

    fn block(&mut self, ir: &mut Arena, block: &mut Block) {
        self.depth += 1;
        self.statements(ir, block);
        self.depth -= 1;
    }
}

impl Inliner<'_> {
    /// An `else if` whose test needs statements becomes an `else` that holds them and a new `if`.
    fn branches(&mut self, ir: &mut Arena, mut stmt: Stmt, out: &mut Block) {
        let StmtKind::If { arms, otherwise } = &mut stmt.kind else { return };
        let depth = self.depth;
        let mut inner_ifs: Vec<(Block, Vec<Arm>)> = Vec::new();
        for Arm { condition, mut body } in std::mem::take(arms) {
            let (first, condition) = match arms.is_empty() {
                true => (vec![], self.lower(ir, condition, out)),
                false => self.lower_apart(ir, condition),
            };
            if !first.is_empty() {
                inner_ifs.push((first, vec![]));
                self.depth += 1;
            }
            self.block(ir, &mut body);
            inner_ifs.last_mut().map_or(&mut *arms, |(_, arms)| arms).push(Arm { condition, body });
        }
        self.block(ir, otherwise);
        for (mut block, arms) in inner_ifs.into_iter().rev() {
            block.push(Stmt::new(StmtKind::If { arms, otherwise: std::mem::take(otherwise) }, stmt.span));
            *otherwise = block;
        }
        self.depth = depth;
        out.push(stmt);
    }

    /// Pushes `let tN = value`, and gives its name.
    fn name_value(&mut self, ir: &mut Arena, value: ExprId, out: &mut Block) -> ExprId {
        let Expr { ty, span, .. } = ir[value];
        let var = self.names.temporary(ir, ty, span);
        out.push(Stmt::define(ir, var, value));
        ir.read(var, span)
    }

    /// Pushes what keeps the effects of a value that nothing uses.
    fn drop_value(&mut self, ir: &mut Arena, value: ExprId, out: &mut Block) {
        match ir[value].op {
            _ if ir[value].effects.is_pure() => {}
            Op::Call(_) => out.push(Stmt::new(StmtKind::Call(value), ir[value].span)),
            _ => _ = self.name_value(ir, value, out),
        }
    }

    /// Pushes `var tN = value`.
    fn new_var(&mut self, ir: &mut Arena, value: ExprId, out: &mut Block) -> VarId {
        let var = ir.declare(self.names.temporary_name(), ir[value].ty, VarKind::Mutable, ir[value].span);
        out.push(Stmt::define(ir, var, value));
        var
    }
}

fn when(condition: ExprId, body: Block, span: Span) -> Stmt {
    Stmt::guarded(condition, body, vec![], span)
}

fn not(ir: &mut Arena, test: ExprId) -> ExprId {
    match ir.view(test) {
        (Op::Unary(UnaryOp::Not), &[inner]) => inner,
        _ => ir.add(Op::Unary(UnaryOp::Not), &[test], Type::BOOL, ir[test].span),
    }
}

fn assign(ir: &Arena, var: VarId, value: ExprId) -> Stmt {
    Stmt::new(StmtKind::Assign { var, value }, ir[value].span)
}

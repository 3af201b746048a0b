//! Finding a loop in its function, and the pieces that new loops are built from.

use super::request::Job;
use crate::analysis::ranges::{self, Event};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::BinaryOp::*;
use crate::ir::copy::Copier;
use crate::ir::names::FreshNames;
use crate::ir::walk::deeper;
use crate::ir::*;

pub fn as_loop(stmt: &Stmt) -> Option<&Loop> {
    if let StmtKind::For(header) = &stmt.kind { Some(header) } else { None }
}

/// The block that holds the loop with this variable, or any other statement that declares it, and its position there.
pub fn locate(block: &mut Block, var: VarId) -> Option<(&mut Block, usize)> {
    match block.iter().position(|stmt| stmt.binder() == Some(var)) {
        Some(position) => Some((block, position)),
        None => deeper(|| block.iter_mut().flat_map(Stmt::blocks_mut).find_map(|inner| locate(inner, var))),
    }
}

/// A loop that has been copied out of its function, to be rebuilt.
#[derive(Clone)]
pub struct Piece {
    pub header: Loop,
    pub span: Span,
    pub comment: Option<Text>,
}

impl Piece {
    pub fn of(stmt: &Stmt) -> Option<Piece> {
        Some(Piece { header: as_loop(stmt)?.clone(), span: stmt.span, comment: stmt.comment.clone() })
    }

    pub fn into_stmt(self) -> Stmt {
        Stmt { comment: self.comment, ..Stmt::new(StmtKind::For(self.header), self.span) }
    }
}

impl Job<'_> {
    pub fn piece(&mut self, var: VarId) -> Piece {
        let found =
            locate(self.function().body.opening_mut(), var).and_then(|(block, position)| Piece::of(&block[position]));
        found.expect("a job's loops are in its function")
    }

    pub fn replace(&mut self, var: VarId, with: Block) {
        if let Some((block, position)) = locate(self.function().body.opening_mut(), var) {
            block.splice(position..=position, with);
        }
    }

    /// The job's two loops, the outer first.
    pub fn by_depth(&mut self) -> Result<[VarId; 2], Diagnostic> {
        let (a, b) = (self.loops[0], self.loops[1]);
        let mut holds = |outer, inner| locate(&mut self.piece(outer).header.body, inner).is_some();
        [[a, b], [b, a]].into_iter().find(|&[outer, inner]| holds(outer, inner)).ok_or_else(|| {
            self.refusal("neither loop is inside the other")
                .label(self.ir()[a].span, "this loop")
                .label(self.ir()[b].span, "and this")
        })
    }

    /// What the ranges say of the loop's extent: its only value, and whether it is sure not to be negative.
    pub fn extent_facts(&mut self, var: VarId) -> (Option<i128>, bool) {
        let mut facts = (None, false);
        ranges::visit(self.function(), |ranges, ir, event| {
            if let Event::Reached(stmt) = event
                && let Some(header) = as_loop(stmt).filter(|header| header.var == var)
            {
                let form = ranges.exact(ir, header.extent);
                facts = (ranges.interval(&form).single(), ranges.is_non_negative(&form));
            }
        });
        facts
    }

    /// Makes the loop's bounds literals or immutable names, and its extent at least 0. Returns the `let`s for that.
    pub fn settle_bounds(&mut self, header: &mut Loop) -> Block {
        let (constant, is_non_negative) = self.extent_facts(header.var);
        let function = self.function();
        let (mut names, ir, mut lets) = (FreshNames::of(function), &mut function.ir, Block::new());
        let Expr { span, effects, .. } = ir[header.extent];
        header.extent = match constant.filter(|_| effects.is_pure()) {
            Some(constant) => ir.integer(Type::INT32, constant.max(0), span),
            None if is_non_negative => header.extent,
            None => with_literal(ir, Max, header.extent, 0),
        };
        for bound in [&mut header.min, &mut header.extent] {
            if !ir.is_fixed_leaf(*bound) {
                let var = names.temporary(ir, Type::INT32, ir[*bound].span);
                lets.push(Stmt::define(ir, var, *bound));
                *bound = ir.read(var, ir[*bound].span);
            }
        }
        lets
    }
}

/// `a op b` for int32 indices, without what is plainly needless.
pub fn arithmetic(ir: &mut Arena, op: BinaryOp, a: ExprId, b: ExprId) -> ExprId {
    match (op, ir.as_integer(a), ir.as_integer(b)) {
        (Add | Sub, _, Some(0)) | (Mul | Div, _, Some(1)) => a,
        (Add, Some(0), _) => b,
        _ => {
            let result = ir.binary(op, a, b, ir[a].span);
            eval::fold(ir, result).unwrap_or(result)
        }
    }
}

pub fn with_literal(ir: &mut Arena, op: BinaryOp, a: ExprId, value: i32) -> ExprId {
    let b = ir.integer(Type::INT32, value.into(), ir[a].span);
    arithmetic(ir, op, a, b)
}

/// The variable of a new loop, named after an old one: `x.o`.
pub fn derived(ir: &mut Arena, var: VarId, suffix: &str) -> (VarId, ExprId) {
    let new = ir.declare(format!("{}.{suffix}", ir[var].name), Type::INT32, VarKind::Loop, ir[var].span);
    (new, ir.read(new, ir[var].span))
}

/// The iterations that are left after the whole groups of `factor`, as a copy of a loop with settled bounds.
pub fn tail(ir: &mut Arena, piece: &Piece, factor: i32) -> Option<Stmt> {
    let Loop { min, extent, .. } = piece.header;
    let (groups, left) = (with_literal(ir, Div, extent, factor), with_literal(ir, Mod, extent, factor));
    let done = with_literal(ir, Mul, groups, factor);
    let header = Loop { min: arithmetic(ir, Add, min, done), extent: left, ..piece.header.clone() };
    let rest = Stmt::new(StmtKind::For(header), piece.span);
    (factor > 1 && ir.as_const(left) != Some(0)).then(|| Copier::default().block(ir, &[rest]).remove(0))
}

/// One iteration of a loop: a copy of its body, with names of its own, in which its variable has this value.
pub fn iteration(ir: &mut Arena, piece: &Piece, value: ExprId) -> Block {
    let mut copier = Copier::default();
    let var = copier.fresh(ir, piece.header.var);
    ir.set_kind(var, VarKind::Let);
    let (mut body, mut result) = (copier.block(ir, &piece.header.body), Block::new());
    body.insert(0, Stmt::define(ir, var, value));
    Stmt::new(StmtKind::Block { annotation: None, body: vec![] }, piece.span).replace_with(body, &mut result);
    result
}

/// Visits each name that a statement, or one in its blocks, reads or writes.
pub fn for_each_mention(ir: &Arena, stmt: &Stmt, mut visit: impl FnMut(VarId)) {
    walk::for_each_stmt(std::slice::from_ref(stmt), &mut |inner| {
        if let Some(var) = inner.target() {
            visit(var);
        }
        for operand in inner.operands() {
            ir.for_each_use(operand, |var, _| visit(var));
        }
    });
}

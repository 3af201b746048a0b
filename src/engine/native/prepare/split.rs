//! Splits vectors that are wider than the machine's registers. Back ends call this type legalisation.
//!
//! A C compiler keeps such a vector in memory, and compares or shuffles it one lane at a time. So each operation in a
//! `let`, an assignment or a store is made into one for each piece that fits a register. What is left whole, such as a
//! parameter or a statement with a call, is still right, only slower.

use rustc_hash::FxHashMap;

use super::lane_width::{in_narrower_lanes, in_wider_lanes};
use super::pieces::{Namer, Pieces, runs};
use crate::ir::BinaryOp::*;
use crate::ir::walk::{Rewriter, deeper};
use crate::ir::*;

/// A larger expression is not written out again for each piece.
const MOST_REPEATED_NODES: usize = 24;

pub fn split(program: &mut Program, register_bytes: usize) {
    for function in program.functions.iter_mut().filter(|function| function.body.structured().is_some()) {
        Splitter { register_bytes, namer: Namer::default(), names: FxHashMap::default() }.function(function);
    }
}

pub struct Splitter {
    register_bytes: usize,
    pub namer: Namer,
    /// What has become of each `let` that was split.
    names: FxHashMap<VarId, Pieces>,
}

impl Rewriter for Splitter {
    /// For an expression that is left whole.
    fn expr(&mut self, ir: &mut Arena, expr: ExprId) -> ExprId {
        match ir.as_var(expr).and_then(|var| self.names.get(&var)) {
            Some(pieces) => pieces.whole(ir),
            None => self.args(ir, expr),
        }
    }

    fn stmt(&mut self, ir: &mut Arena, mut stmt: Stmt, out: &mut Block) {
        // Splitting changes the order of loads, and puts them before the rest of their statement.
        let can_split = stmt.operands().into_iter().all(|operand| ir[operand].effects.is_pure())
            && stmt.operands().into_iter().all(|operand| !ir[operand].traits.contains(Traits::CALLS));
        let mut replacement = Block::new();
        match &mut stmt.kind {
            &mut StmtKind::Let { var, value } if can_split && ir[var].kind == VarKind::Let => self.bind(ir, var, value),
            StmtKind::Let { value, .. } | StmtKind::Assign { value, .. } if can_split => {
                *value = self.pieces(ir, *value).whole(ir);
                replacement.push(stmt);
            }
            StmtKind::Store(store) if can_split => {
                let stores = self.stores(ir, store);
                replacement.extend(stores.into_iter().map(|store| Stmt::new(StmtKind::Store(store), stmt.span)));
            }
            _ => {
                // An annotation may name a `let` that is gone, and the C has no use for it.
                if let StmtKind::Block { annotation, .. } = &mut stmt.kind {
                    *annotation = None;
                }
                self.parts(ir, &mut stmt);
                replacement.push(stmt);
            }
        }
        out.append(&mut self.namer.lets);
        out.append(&mut replacement);
    }
}

impl Splitter {
    /// How many lanes of this type fit a register.
    pub fn capacity(&self, ty: Type) -> u16 {
        (self.register_bytes / ty.storage().bytes()) as u16
    }

    /// Writes the `let`s for a name's pieces. A formula needs only those of its scalars, which may change later.
    fn bind(&mut self, ir: &mut Arena, var: VarId, value: ExprId) {
        match self.pieces(ir, value) {
            Pieces::Formula(formula) => {
                let formula = self.with_named_scalars(ir, formula);
                self.names.insert(var, Pieces::Formula(formula));
            }
            Pieces::List(list) if list.len() == 1 => {
                self.namer.lets.push(Stmt::new(StmtKind::Let { var, value: list[0] }, ir[value].span));
            }
            Pieces::List(list) => {
                let list = list.into_iter().map(|piece| self.namer.named(ir, piece)).collect();
                self.names.insert(var, Pieces::List(list));
            }
        }
    }

    fn with_named_scalars(&mut self, ir: &mut Arena, formula: ExprId) -> ExprId {
        match ir[formula].ty.is_vector() {
            true => ir.map_args(formula, |ir, arg| self.with_named_scalars(ir, arg)),
            false => self.namer.named(ir, formula),
        }
    }

    /// The later pieces are computed before the first is stored, since they may load what it changes.
    fn stores(&mut self, ir: &mut Arena, store: &Store) -> Vec<Store> {
        let args: Exprs = store.indices.iter().copied().chain(store.predicate).chain([store.value]).collect();
        let operands = args.iter().map(|&arg| self.pieces(ir, arg)).collect();
        let mut all = self.aligned(ir, operands, store.indices.len(), ir[store.value].ty);
        for operand in all.iter_mut().skip(1).flatten() {
            if ir[*operand].effects.contains(Effects::READS) {
                *operand = self.namer.named(ir, *operand);
            }
        }
        let piece = |args: Exprs| Store {
            indices: Exprs::from_slice(&args[..store.indices.len()]),
            predicate: store.predicate.map(|_| args[store.indices.len()]),
            value: args[args.len() - 1],
            ..store.clone()
        };
        all.into_iter().map(piece).collect()
    }

    /// The expression in pieces that fit registers. Any `let`s that they need are left with the namer.
    pub fn pieces(&mut self, ir: &mut Arena, expr: ExprId) -> Pieces {
        let (Expr { op, ty, span, .. }, args) = (ir[expr], Exprs::from_slice(ir.args(expr)));
        let index_count = if matches!(op, Op::Load { .. }) { ir.load_parts(expr).0.len() } else { 0 };
        deeper(|| match op {
            Op::Var(var) if let Some(pieces) = self.names.get(&var) => pieces.clone(),
            Op::Let(var) => {
                self.bind(ir, var, args[0]);
                self.pieces(ir, args[1])
            }
            _ if ir.is_lazy(expr) => Pieces::List(vec![self.expr(ir, expr)]),
            Op::Shuffle(shuffle) => self.shuffle(ir, shuffle, &args, ty),
            Op::Reduce(reduction) => self.reduction(ir, reduction, args[0], ty),
            Op::Const(_) | Op::Broadcast | Op::Ramp if ty.is_vector() && !(op == Op::Ramp && ty.is_float()) => {
                Pieces::Formula(ir.map_args(expr, |ir, scalar| {
                    let scalar = self.pieces(ir, scalar).whole(ir);
                    self.repeatable(ir, scalar)
                }))
            }
            _ if let Some(same) = in_wider_lanes(ir, expr).or_else(|| in_narrower_lanes(ir, expr)) => {
                self.pieces(ir, same)
            }
            _ if ty.is_vector() && is_lanewise(ir, expr) => {
                let operands: Vec<Pieces> = args.iter().map(|&arg| self.pieces(ir, arg)).collect();
                if let (Op::Binary(Add | Sub | Mul | Min | Max), &[Pieces::Formula(a), Pieces::Formula(b)]) =
                    (op, &operands[..])
                    && ty.scalar == Scalar::I32
                    && ir.size(a, MOST_REPEATED_NODES * 2) + ir.size(b, MOST_REPEATED_NODES * 2)
                        < MOST_REPEATED_NODES * 2
                {
                    return Pieces::Formula(ir.rebuild(expr, op, &[a, b]));
                }
                let all = self.aligned(ir, operands, index_count, ty);
                let piece = |args: Exprs| ir.add(eager(op), &args, ty.with_lanes(ir.widest(&args)), span);
                Pieces::List(all.into_iter().map(piece).collect())
            }
            _ => Pieces::List(vec![ir.map_args(expr, |ir, arg| self.pieces(ir, arg).whole(ir))]),
        })
    }

    /// A scalar in a form that every piece may have a copy of.
    fn repeatable(&mut self, ir: &mut Arena, scalar: ExprId) -> ExprId {
        let is_plain = ir[scalar].effects.is_empty() && !ir[scalar].traits.contains(Traits::BINDERS);
        let is_small = ir.size(scalar, MOST_REPEATED_NODES) < MOST_REPEATED_NODES;
        if is_plain && is_small { scalar } else { self.namer.named(ir, scalar) }
    }

    /// The operands for each piece of an operation that gives a `ty`. The first `index_count` of them are indices.
    pub fn aligned(&mut self, ir: &mut Arena, mut operands: Vec<Pieces>, index_count: usize, ty: Type) -> Vec<Exprs> {
        let (mut most, mut scalars) = (self.capacity(ty), Vec::new());
        for (position, operand) in operands.iter().enumerate() {
            let is_index = position < index_count;
            scalars.push(match operand {
                Pieces::List(list) if list.len() == 1 && !ir[list[0]].ty.is_vector() => Some(list[0]),
                _ => None,
            });
            most = most.min(match operand {
                // The C never needs all the lanes of an index that is a formula.
                Pieces::Formula(_) if is_index => most,
                Pieces::Formula(formula) => self.capacity(ir[*formula].ty),
                // Putting these together again would only hide a ramp, or turn a comparison's mask into bytes.
                Pieces::List(list)
                    if ir[list[0]].ty.is_vector()
                        && (ir[list[0]].ty.is_bool() || is_index && ir[list[0]].op == Op::Ramp) =>
                {
                    self.capacity(ir[list[0]].ty).min(ir[list[0]].ty.lanes)
                }
                Pieces::List(list) if scalars[position].is_none() => self.capacity(ir[list[0]].ty),
                Pieces::List(_) => most,
            });
        }
        if ty.lanes > most {
            scalars.iter_mut().flatten().for_each(|scalar| *scalar = self.repeatable(ir, *scalar));
        }
        let mut all = Vec::new();
        for (first, count) in runs(ty.lanes.max(1), most) {
            let each = operands.iter_mut().zip(&scalars);
            all.push(
                each.map(|(operand, scalar)| scalar.unwrap_or_else(|| self.namer.take(ir, operand, first, count)))
                    .collect(),
            );
        }
        all
    }
}

/// The operation that evaluates all its operands, as `op` does on vectors, even if a piece has a single lane.
fn eager(op: Op) -> Op {
    match op {
        Op::IfThenElse => Op::Select,
        Op::Binary(And) => Op::Binary(BitAnd),
        Op::Binary(Or) => Op::Binary(BitOr),
        _ => op,
    }
}

fn is_lanewise(ir: &Arena, expr: ExprId) -> bool {
    match ir.view(expr) {
        (Op::Reinterpret, &[operand]) => ir[operand].ty.lanes == ir[expr].ty.lanes,
        (op, _) => {
            matches!(op, Op::Unary(_) | Op::Binary(_) | Op::Convert | Op::Select | Op::IfThenElse)
                || matches!(op, Op::Builtin(_) | Op::Load { .. })
        }
    }
}

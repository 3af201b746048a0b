//! Lists what a loop reads and writes, with subscripts where they can be had.

use super::unknowns::{Symbols, Translator, Unknown};
use super::wrapping::{Emptiness, Trips, Wrapping};
use super::{Access, Layout, Nest, Place, Subscript};
use crate::analysis::points_to::{self, ObjectId, Origin, PointsToGraph};
use crate::analysis::ranges::{Atom, Informed, Interval, Linear, Meaning, Ranges};
use crate::diagnostic::Span;
use crate::ir::equal::Matcher;
use crate::ir::walk::Rewriter;
use crate::ir::*;

/// The nest of each outermost loop whose variable is `wanted`. The function is not changed.
pub fn nests(function: &mut Function, aliases: &PointsToGraph, wanted: &dyn Fn(VarId) -> bool) -> Vec<Nest> {
    let mut collector = Collector { ranges: Ranges::of(function), aliases, wanted, state: State::default() };
    collector.function(function);
    collector.state.nests
}

#[derive(Default)]
struct State {
    nests: Vec<Nest>,
    symbols: Symbols,
    /// The loops of the nest that are around this place, the atoms that count their iterations, and their extents.
    loops: Vec<VarId>,
    counts: Vec<Atom>,
    trips: Vec<Trips>,
    /// What is known of the loop that is about to be entered. It is found outside, since within the extent is positive.
    emptiness: Emptiness,
    is_on_stack: PerVar<bool>,
    /// Whether this place is in a nest that is wanted.
    is_inside: bool,
    /// How many blocks of the nest are around this place, and the position of the statement in the outermost.
    blocks: usize,
    statement: usize,
    /// Whether some iterations of those loops may not get here.
    is_conditional: bool,
    /// For a `var` or a buffer, how many of the nest's loops are around its declaration.
    depths: PerVar<usize>,
    /// The value of each `let` of arithmetic, so that a named vector index can be seen to be a ramp.
    values: PerVar<Option<ExprId>>,
    /// The node that reads what the current statement accumulates into.
    accumulator: Option<(ExprId, BinaryOp)>,
}

struct Collector<'a> {
    ranges: Ranges,
    aliases: &'a PointsToGraph,
    wanted: &'a dyn Fn(VarId) -> bool,
    state: State,
}

impl Informed for Collector<'_> {
    fn ranges(&mut self) -> &mut Ranges {
        &mut self.ranges
    }

    fn reached(&mut self, ir: &Arena, stmt: &Stmt) {
        let operator = self.state.accumulator.take().map(|accumulator| accumulator.1);
        match &stmt.kind {
            StmtKind::For(header) if self.state.is_inside || (self.wanted)(header.var) => {
                let extent = self.ranges.exact(ir, header.extent);
                let State { symbols, counts, is_inside, .. } = &mut self.state;
                let mut translator =
                    Translator { ranges: &mut self.ranges, symbols, counts, knowns: Default::default() };
                self.state.emptiness = if translator.ranges.is_non_negative(&extent.offset(-1)) {
                    Emptiness::Never
                } else if *is_inside && translator.affine(&extent).varies() {
                    Emptiness::Varies
                } else {
                    Emptiness::AlwaysOrNever
                };
            }
            StmtKind::Allocate(allocate) => {
                self.state.is_on_stack[allocate.buffer] = allocate.memory == Some(Memory::Stack);
            }
            _ => {}
        }
        match &stmt.kind {
            StmtKind::For(header) if !self.state.is_inside && (self.wanted)(header.var) => {
                self.state.nests.push(Nest { root: header.var, accesses: vec![] });
                self.state.is_conditional = false;
            }
            _ if !self.state.is_inside => {}
            &StmtKind::Assign { var, .. } => self.add(ir, stmt.span, Place::Var(var), true, None, operator),
            StmtKind::Store(store) => {
                let place = self.memory(store.buffer);
                self.conditionally(store.predicate.is_some(), |this| {
                    this.add(ir, store.target, place, true, Some(&store.indices), operator);
                });
            }
            &StmtKind::Free(buffer) => {
                self.add(ir, stmt.span, self.memory(buffer), true, None, None);
                self.frees(ir, stmt.span, self.aliases.targets(buffer).iter().copied());
            }
            StmtKind::Print(_) | StmtKind::Assert { .. } => self.add(ir, stmt.span, Place::Output, true, None, None),
            &StmtKind::Call(call) => self.call(ir, call),
            _ => {}
        }
        let may_skip = matches!(stmt.kind, StmtKind::If { .. } | StmtKind::While { .. });
        self.state.is_conditional |= may_skip;
    }

    fn entered(&mut self, ir: &Arena, header: &Loop, count: Atom) {
        if !self.state.is_inside && (self.wanted)(header.var) {
            // The atoms of the bounds were made before the count. So they are symbols: one value for the whole nest.
            self.state.symbols = Symbols::default();
            (self.state.symbols.first_inner, self.state.is_inside) = (count.number(), true);
        } else if self.state.is_inside {
            // Bounds that change in a way that is not understood may make the loop empty at any time.
            let is_smooth = |expr: ExprId| {
                matches!(
                    ir[expr].op,
                    Op::Var(_)
                        | Op::Const(_)
                        | Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Min | BinaryOp::Div)
                )
            };
            self.state.is_conditional |= ir.find(header.extent, |expr| !is_smooth(expr)).is_some();
        }
        if self.state.is_inside {
            self.state.loops.push(header.var);
            self.state.counts.push(count);
            let State { symbols, counts, trips, emptiness, .. } = &mut self.state;
            let mark = self.ranges.mark();
            let extent = self.ranges.exact(ir, header.extent);
            let mut translator = Translator { ranges: &mut self.ranges, symbols, counts, knowns: Default::default() };
            trips.push(Trips::of(&mut translator, &extent, *emptiness));
            self.ranges.restore(mark);
        }
    }
}

impl Rewriter for Collector<'_> {
    fn expr(&mut self, ir: &mut Arena, expr: ExprId) -> ExprId {
        if !self.state.is_inside {
            return expr;
        }
        self.conditionally(ir.is_lazy(expr), |this| _ = this.informed_args(ir, expr));
        let Expr { op, span, .. } = ir[expr];
        let operator =
            self.state.accumulator.filter(|accumulator| accumulator.0 == expr).map(|accumulator| accumulator.1);
        if let Some(var) = op.variable().filter(|&var| ir[var].kind == VarKind::Mutable) {
            self.add(ir, span, Place::Var(var), false, None, operator.filter(|_| op == Op::Var(var)));
        }
        match op {
            Op::Load { buffer, predicated } => self.conditionally(predicated, |this| {
                let place = this.memory(buffer);
                this.add(ir, span, place, false, Some(ir.load_parts(expr).0), operator);
            }),
            Op::Call(_) => self.call(ir, expr),
            _ => {}
        }
        expr
    }

    fn stmt(&mut self, ir: &mut Arena, mut stmt: Stmt, out: &mut Block) {
        let (depth, was_conditional) = (self.state.loops.len(), self.state.is_conditional);
        if self.state.blocks == 1 {
            self.state.statement = out.len();
        }
        self.state.accumulator = if self.state.is_inside { accumulator(ir, &stmt) } else { None };
        if let Some(var) =
            stmt.target().filter(|&var| self.state.is_inside && ir[var].ty.is_ref() && ir[var].kind == VarKind::Mutable)
        {
            self.add(ir, stmt.span, Place::Var(var), false, None, None);
        }
        self.informed_parts(ir, &mut stmt);
        match stmt.kind {
            StmtKind::Let { var, value } if ir[var].kind == VarKind::Let => {
                self.state.values[var] = Some(value)
                    .filter(|&value| ir[value].effects.is_empty() && !ir[value].traits.contains(Traits::MUTABLES));
                self.state.depths[var] = if ir[value].op == Op::New { depth } else { 0 };
            }
            StmtKind::Let { var, .. } | StmtKind::Allocate(Allocate { buffer: var, .. }) => {
                self.state.depths[var] = depth
            }
            _ => {}
        }
        self.state.loops.truncate(depth);
        self.state.counts.truncate(depth);
        self.state.trips.truncate(depth);
        self.state.is_inside = depth > 0;
        self.state.is_conditional = was_conditional || depth > 0 && has_jump(&stmt);
        out.push(stmt);
    }

    fn block(&mut self, ir: &mut Arena, block: &mut Block) {
        let outer = self.state.blocks;
        self.state.blocks += usize::from(self.state.is_inside);
        self.statements(ir, block);
        self.state.blocks = outer;
    }
}

/// Whether the statement is, or holds, a `break` or a `continue`.
pub fn has_jump(stmt: &Stmt) -> bool {
    let mut found = false;
    walk::for_each_stmt(std::slice::from_ref(stmt), &mut |inner| {
        found |= matches!(inner.kind, StmtKind::Break | StmtKind::Continue)
    });
    found
}

/// In `place = place + a + b`, or the like with another operator that can be regrouped, the node that reads `place`.
pub fn accumulator(ir: &Arena, stmt: &Stmt) -> Option<(ExprId, BinaryOp)> {
    use BinaryOp::*;
    let is_place = |expr: ExprId| match (&stmt.kind, ir[expr].op) {
        (StmtKind::Assign { var, .. }, Op::Var(read)) => *var == read,
        (StmtKind::Store(store), Op::Load { buffer, predicated: false }) => {
            // Lanes with one index would lose updates.
            buffer == store.buffer
                && !ir[expr].ty.is_vector()
                && Matcher::new(ir, ir).exprs(&store.indices, ir.args(expr))
        }
        _ => false,
    };
    let operands = stmt.operands();
    let value = *operands.last().filter(|_| operands.iter().all(|&operand| ir[operand].effects.is_pure()))?;
    let operator = match ir[value].op {
        Op::Binary(Sub) => Add,
        Op::Binary(op @ (Add | Mul | Min | Max | BitAnd | BitOr | BitXor)) => op,
        _ => return None,
    };
    let mut pending = vec![value];
    while let Some(expr) = pending.pop() {
        match ir.view(expr) {
            _ if is_place(expr) => return Some((expr, operator)),
            (Op::Binary(Sub), &[a, _]) if operator == Add => pending.push(a),
            (Op::Binary(op), args) if op == operator => pending.extend(args),
            _ => {}
        }
    }
    None
}

impl Collector<'_> {
    fn conditionally(&mut self, is_conditional: bool, inside: impl FnOnce(&mut Self)) {
        let outer = self.state.is_conditional;
        self.state.is_conditional |= is_conditional;
        inside(self);
        self.state.is_conditional = outer;
    }

    fn call(&mut self, ir: &Arena, call: ExprId) {
        let span = ir[call].span;
        if ir.own_effects(ir[call].op).intersects(Effects::PRINTS | Effects::ASSERTS) {
            self.add(ir, span, Place::Output, true, None, None);
        }
        let accesses = self.aliases.accesses(ir, call);
        for writes in [false, true] {
            let touched = accesses.iter().filter(|access| (access.0 != points_to::Access::Read) == writes);
            let objects: Vec<ObjectId> = touched.map(|access| access.1).collect();
            if !objects.is_empty() {
                self.add(ir, span, Place::Memory(None, self.aliases.footprint(&objects)), writes, None, None);
            }
        }
        let freed = accesses.iter().filter(|access| access.0 == points_to::Access::Free);
        self.frees(ir, span, freed.map(|access| access.1));
    }

    fn memory(&self, name: VarId) -> Place {
        Place::Memory(Some(name), self.aliases.footprint(self.aliases.targets(name)))
    }

    /// `Stack` buffers must be freed in order. Those that the nest allocates begin and end within one iteration.
    fn frees(&mut self, ir: &Arena, span: Span, mut objects: impl Iterator<Item = ObjectId>) {
        let may_be_on_stack = |object: ObjectId| match self.aliases[object].origin {
            Origin::Allocate(buffer) => self.state.is_on_stack[buffer] && self.state.depths[buffer] == 0,
            Origin::Outside { .. } | Origin::Unknown => true,
            Origin::New(_) | Origin::Call(_) => false,
        };
        if objects.any(may_be_on_stack) {
            self.add(ir, span, Place::Stack, true, None, None);
        }
    }

    fn add(
        &mut self,
        ir: &Arena,
        span: Span,
        place: Place,
        writes: bool,
        indices: Option<&[ExprId]>,
        reduction: Option<BinaryOp>,
    ) {
        let State { symbols, counts, loops, trips, values, depths, statement, is_conditional, .. } = &mut self.state;
        let mark = self.ranges.mark();
        let mut translator = Translator { ranges: &mut self.ranges, symbols, counts, knowns: Default::default() };
        let mut layout = Layout::Dimensions(indices.map_or(0, <[ExprId]>::len));
        // The root's own iterations all run, from the first.
        let is_steady = !*is_conditional && !trips[1..].iter().any(|trips| trips.may_skip);
        let mut wrapping = Wrapping { is_steady, ..Wrapping::default() };
        let subscripts = match (indices, &place) {
            (Some(&[index]), &Place::Memory(Some(buffer), _)) if let Some(mut forms) = translator.rows(ir, index) => {
                wrapping.is_in_bounds = translator.ranges.has_row(buffer, &forms[1], &forms[2]);
                // Only the row's value modulo 2^32 matters to the index, so it need not be proved to fit.
                if let ([(atom, 1)], 0, false) = (&forms[1].terms[..], forms[1].constant, wrapping.is_in_bounds)
                    && let Some(Meaning::Wrapped(row, Scalar::I32)) = translator.ranges.about(*atom).1
                {
                    forms[1] = row.clone();
                }
                let longest = translator.ranges.interval(&forms[2]).greatest.min(i32::MAX.into());
                let parts = forms.map(|form| translator.affine(&form));
                wrapping.for_rows(&parts, longest, trips);
                let [column, row, length] = parts;
                layout = Layout::Rows(length);
                vec![Subscript::Affine(column), Subscript::Affine(row)]
            }
            _ => indices.unwrap_or_default().iter().map(|&index| translator.subscript(ir, values, index)).collect(),
        };
        let position = |(&var, &count): (&VarId, &Atom)| {
            translator.affine(&count.into());
            let form = translator.ranges.loop_form(var);
            translator.affine(&form)
        };
        let positions = loops.iter().zip(counts.iter()).map(position).collect();
        let (name, ty) = match place {
            Place::Var(var) => (Some(var), Some(ir[var].ty)),
            Place::Memory(buffer, _) => {
                (buffer.filter(|&var| ir[var].kind != VarKind::Mutable), buffer.map(|var| ir[var].ty.element()))
            }
            Place::Output | Place::Stack => (None, None),
        };
        let access = Access {
            span,
            indices: indices.unwrap_or_default().into(),
            writes,
            statement: *statement,
            reduction,
            is_float: ty.is_some_and(Type::is_float),
            loops: loops.clone(),
            private_to: name.map_or(0, |var| depths[var]),
            is_conditional: *is_conditional,
            wrapping,
            has_subscripts: indices.is_some() || !matches!(place, Place::Memory(..)),
            place,
            layout,
            subscripts,
            positions,
            knowns: translator.knowns,
        };
        self.ranges.restore(mark);
        if let Some(nest) = self.state.nests.last_mut() {
            nest.accesses.push(access);
        }
    }
}

impl Translator<'_> {
    fn subscript(&mut self, ir: &Arena, values: &PerVar<Option<ExprId>>, index: ExprId) -> Subscript {
        let index = ir.as_var(index).filter(|_| ir[index].ty.is_vector()).and_then(|var| values[var]).unwrap_or(index);
        let (base, stride) = match ir.view(index) {
            _ if !ir[index].ty.is_vector() => (index, 0),
            (Op::Broadcast, &[base]) => (base, 0),
            (Op::Ramp, &[base, stride]) if let Some(stride) = ir.as_integer(stride) => (base, stride),
            _ => return Subscript::Unknown,
        };
        let form = self.ranges.form(ir, base);
        let mut affine = self.affine(&form);
        if stride != 0 {
            affine.terms.push((Unknown::Lane, stride as i64));
            self.knowns.intervals.push((Unknown::Lane, Interval::new(0, i128::from(ir[index].ty.lanes) - 1)));
        }
        Subscript::Affine(affine)
    }

    /// The column, row and length of a flat index `row*length + column`, if the column is within an invariant length.
    fn rows(&mut self, ir: &Arena, index: ExprId) -> Option<[Linear; 3]> {
        let form = (!ir[index].ty.is_vector()).then(|| self.ranges.form(ir, index))?;
        form.terms.iter().filter(|term| term.1 == 1).find_map(|&(atom, _)| {
            let Some(Meaning::Operation(Op::Binary(BinaryOp::Mul), Type::INT32, _, factors)) =
                self.ranges.about(atom).1.cloned()
            else {
                return None;
            };
            let column = form.minus(&atom.into())?;
            let fits = |length: &Linear| {
                self.ranges.is_non_negative(&column) && self.ranges.is_at_most(&column.offset(1), length)
            };
            let length = factors.iter().position(fits)?;
            let (row, length) = (factors[1 - length].clone(), factors[length].clone());
            (!self.affine(&length).varies()).then_some([column, row, length])
        })
    }
}

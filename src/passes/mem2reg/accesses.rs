//! Everything that one loop does to memory, gathered by element and by region.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::changes;
use crate::analysis::loops::{self, Varying};
use crate::analysis::numbering::{Number, Numbering};
use crate::analysis::points_to::{Graph, Region, Regions};
use crate::diagnostic::Span;
use crate::ir::walk::deeper;
use crate::ir::*;

/// How many elements of one region are compared with a candidate, in the hope that all are apart from it.
const ELEMENTS_COMPARED: usize = 32;

/// Equal for accesses that are written alike.
pub type Key = (VarId, SmallVec<[Number; 2]>);

/// The key of an access whose indices are scalars that can be evaluated again.
pub fn key(numbering: &mut Numbering, ir: &Arena, buffer: VarId, indices: &[ExprId]) -> Option<Key> {
    let is_plain = |Expr { effects, traits, ty, .. }: Expr| {
        effects.is_empty() && !traits.contains(Traits::BINDERS) && !ty.is_vector()
    };
    let number = |&index: &ExprId| is_plain(ir[index]).then(|| numbering.expr(ir, index));
    Some((buffer, indices.iter().map(number).collect::<Option<_>>()?))
}

/// An element whose buffer and indices are the same throughout the loop.
pub struct Element {
    pub key: Key,
    pub indices: Exprs,
    pub load: Option<ExprId>,
    /// A store that can happen more than once.
    pub store: Option<Span>,
    /// What may keep the first iteration from every access, and from every store.
    pub not_accessed: Option<Span>,
    pub not_stored: Option<Span>,
    /// A loop with independent iterations that stores it.
    pub concurrent_loop: Option<Span>,
}

/// An access, a call or a `free`, and its place in [`Accesses::elements`] if it has one.
type Touch = (Span, Option<usize>);

pub struct Accesses<'a> {
    ir: &'a Arena,
    aliases: &'a Graph,
    numbering: &'a mut Numbering,
    varying: Varying,
    pub elements: Vec<Element>,
    pub inner_loops: usize,
    positions: FxHashMap<Key, usize>,
    /// For each region, its writes (`true`) and its reads.
    touches: FxHashMap<(Region, bool), Vec<Touch>>,
    /// The first place so far at which an iteration may end early.
    way_out: Option<Span>,
    concurrent_loop: Option<Span>,
}

impl<'a> Accesses<'a> {
    pub fn of(ir: &'a Arena, aliases: &'a Graph, numbering: &'a mut Numbering, stmt: &Stmt) -> Self {
        let (elements, inner_loops, positions, touches, way_out, concurrent_loop) = Default::default();
        let varying = Varying::of(stmt);
        let mut accesses = Accesses {
            ir,
            aliases,
            numbering,
            varying,
            elements,
            inner_loops,
            positions,
            touches,
            way_out,
            concurrent_loop,
        };
        accesses.stmt(stmt, None, true, false);
        accesses
    }

    /// `branch` is a test that the statement depends on. `is_final` says that its block goes on to return.
    fn stmt(&mut self, stmt: &Stmt, mut branch: Option<Span>, is_root: bool, is_final: bool) {
        let ir = self.ir;
        self.way_out = self.way_out.or(loops::may_leave(ir, stmt).then_some(stmt.span));
        for operand in stmt.operands() {
            self.expr(operand, branch.or(self.way_out));
            if let StmtKind::If { .. } = stmt.kind {
                branch = Some(ir[operand].span);
            }
        }
        match &stmt.kind {
            StmtKind::Store(Store { buffer, indices, predicate, target, .. }) => {
                let (obstacle, concurrent_loop) = (branch.or(self.way_out), self.concurrent_loop);
                let position = predicate.is_none().then(|| self.element(*buffer, indices, obstacle)).flatten();
                self.touch(self.aliases.writes_through(*buffer), true, (*target, position));
                if let Some(element) = position.map(|position| &mut self.elements[position]) {
                    element.store = element.store.or((!is_final).then_some(*target));
                    element.not_stored = element.not_stored.and(obstacle);
                    element.concurrent_loop = element.concurrent_loop.or(concurrent_loop);
                }
            }
            StmtKind::Free(buffer) => self.touch(self.aliases.writes_through(*buffer), true, (stmt.span, None)),
            _ if stmt.is_loop() && !is_root => {
                self.inner_loops += 1;
                branch = branch.or((!loops::always_runs(ir, stmt)).then_some(stmt.span));
            }
            _ => {}
        }
        let outer = self.concurrent_loop;
        self.concurrent_loop = outer.or(loops::is_concurrent(stmt).then_some(stmt.span));
        for block in stmt.blocks() {
            let returns = block.iter().any(|inner| matches!(inner.kind, StmtKind::Return(_)));
            deeper(|| block.iter().for_each(|inner| self.stmt(inner, branch, false, returns)));
        }
        self.concurrent_loop = outer;
    }

    fn expr(&mut self, expr: ExprId, obstacle: Option<Span>) {
        let ir = self.ir;
        if !ir[expr].effects.intersects(Effects::READS | Effects::WRITES) {
            return;
        }
        let ((op, args), span) = (ir.view(expr), ir[expr].span);
        for (position, &arg) in args.iter().enumerate() {
            let test = (position > 0 && ir.is_lazy(expr)).then(|| ir[args[0]].span);
            deeper(|| self.expr(arg, obstacle.or(test)));
        }
        let mut position = None;
        if let Op::Load { buffer, predicated: false } = op {
            position = self.element(buffer, args, obstacle);
            position.into_iter().for_each(|position| _ = self.elements[position].load.get_or_insert(expr));
        }
        self.touch(self.aliases.reads(ir, expr), false, (span, position));
        self.touch(self.aliases.writes(ir, expr), true, (span, None));
    }

    /// Records an access, if it is to an invariant element.
    fn element(&mut self, buffer: VarId, indices: &[ExprId], obstacle: Option<Span>) -> Option<usize> {
        let varies =
            |&index: &ExprId| !self.ir[index].effects.is_empty() || self.varying.read_by(self.ir, index).is_some();
        if self.varying.contains(buffer) || indices.iter().any(varies) {
            return None;
        }
        let key = key(self.numbering, self.ir, buffer, indices)?;
        let position = *self.positions.entry(key.clone()).or_insert(self.elements.len());
        if position == self.elements.len() {
            let (load, store, concurrent_loop) = Default::default();
            let (indices, not_accessed, not_stored) = (indices.into(), obstacle, Some(Span::NONE));
            self.elements.push(Element { key, indices, load, store, not_accessed, not_stored, concurrent_loop });
        }
        let element = &mut self.elements[position];
        element.not_accessed = element.not_accessed.and(obstacle);
        Some(position)
    }

    fn touch(&mut self, regions: Regions, is_write: bool, touch: Touch) {
        for region in regions {
            let touches = self.touches.entry((region, is_write)).or_default();
            if touches.len() <= ELEMENTS_COMPARED && touches.iter().all(|earlier| earlier.1 != touch.1) {
                touches.push(touch);
            }
        }
    }

    /// Something else in the loop that may read, write or free the element.
    pub fn rival_of(&self, element: &Element) -> Option<Span> {
        let buffer = element.key.0;
        let is_harmless = |other: &Element| {
            other.key == element.key
                || other.key.0 == buffer && changes::are_apart(self.ir, &other.indices, &element.indices)
        };
        let writes = self.aliases.reads_through(buffer).into_iter().map(|region| (region, true));
        let reads = self.aliases.writes_through(buffer).into_iter().map(|region| (region, false));
        writes.chain(reads).filter_map(|place| self.touches.get(&place)).find_map(|touches| {
            let rival = touches.iter().find(|touch| !touch.1.is_some_and(|other| is_harmless(&self.elements[other])));
            rival.or(touches.get(ELEMENTS_COMPARED)).map(|touch| touch.0)
        })
    }
}

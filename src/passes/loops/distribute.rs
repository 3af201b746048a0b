//! Gives the statements of a loop's body loops of their own.
//!
//! ```hir
//! func f(a: int32[n], b: out int32[n]) {
//!   for (i, 1, n - 1) {
//!     a[i] = a[i - 1] + 1
//!     b[i] = a[i]*2
//!   }
//! }
//! ```
//!
//! with `distribute(i)` becomes
//!
//! ```hir
//! func f(a: int32[n], b: out int32[n]) {
//!   for (i, 1, n - 1) {
//!     a[i] = a[i - 1] + 1
//!   }
//!   for (i, 1, n - 1) {
//!     b[i] = a[i]*2
//!   }
//! }
//! ```
//!
//! This is the reverse of `fuse`. The second loop, `i#2`, can now be vectorised
//! although the first cannot. It also turns an imperfect nest into perfect ones.
//!
//! As in Allen and Kennedy's algorithm, the statements are the nodes of a graph
//! whose edges are their dependences. Each strongly connected component of it
//! gets a loop. The loops come in an order that keeps every dependence, so a
//! statement may move above one that stood before it.
//!
//! A `var`, a buffer or a loaded value that the body declares stays with its
//! uses. A `let` of arithmetic is copied to each loop that needs it. If all the
//! statements lie on one cycle, the request is refused.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::Direction::Incoming;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::refusal::Exit;
use super::request::{self, Job, Outcome};
use super::shape::{Piece, for_each_mention};
use crate::analysis::dependence::Dependence;
use crate::diagnostic::Diagnostic;
use crate::ir::copy::Copier;
use crate::ir::*;
use crate::passes::{Action, Request};

/// A node is the position of a statement in the body. An edge says that its source must not be in a later loop.
type Graph = DiGraphMap<usize, ()>;

pub fn configure(request: &Request) -> Result<Action, Diagnostic> {
    request::configure(request, 1, 0..=0, run)
}

pub fn run(job: &mut Job) -> Outcome {
    let var = job.loops[0];
    let mut piece = job.piece(var);
    job.check_exits(&piece.header.body, &[Exit::Break, Exit::Continue, Exit::Return, Exit::Assertion])?;
    let parts = parts(job, &piece)?;

    let is_steady =
        |bound: ExprId| job.ir()[bound].effects.is_empty() && !job.ir()[bound].traits.contains(Traits::MUTABLES);
    let mut result = if is_steady(piece.header.min) && is_steady(piece.header.extent) {
        vec![]
    } else {
        job.settle_bounds(&mut piece.header)
    };
    let (ir, body) = (&mut job.function().ir, std::mem::take(&mut piece.header.body));
    for part in &parts {
        let header = Loop { body: with_its_lets(ir, &body, part), ..piece.header.clone() };
        let stmt = Piece { header, span: piece.span, comment: piece.comment.take() }.into_stmt();
        result.append(&mut Copier::default().block(ir, &[stmt]));
    }
    job.replace(var, result);
    let message = format!("`{}` is now {} loops", job.ir()[var].name, parts.len());
    job.done(message, piece.span, "only statements that need each other still share one");
    Ok(())
}

/// The statements of each new loop, with the loops in the order in which they are to run.
fn parts(job: &mut Job, piece: &Piece) -> Result<Vec<Vec<usize>>, Diagnostic> {
    let mut graph = tied_by_names(job.ir(), &piece.header.body);
    let by_names = components_in_order(&graph);
    if by_names.len() < 2 {
        let refusal = job.refusal("the body has no two parts that can stand alone").label(piece.span, "this loop");
        let note = if graph.node_count() < 2 {
            "a loop or an `if` in the body counts as one statement"
        } else {
            "a `var`, a buffer or a loaded value keeps its uses together"
        };
        return Err(refusal.note(note));
    }
    let nest = job.nest(piece.header.var)?;
    let statements = |dependence: &Dependence| nest.ends(dependence).map(|access| access.statement);
    let dependences: Vec<Dependence> = nest.dependences(1).filter(|each| !nest.commutes(each)).collect();
    for [source, sink] in dependences.iter().map(statements) {
        graph.add_edge(source, sink, ());
    }
    let components = components_in_order(&graph);
    if components.len() >= 2 {
        return Ok(components);
    }
    // The cycle is closed by a dependence that leads back to an earlier part.
    let part_of = |statement: usize| by_names.iter().position(|part| part.contains(&statement));
    let leads_back = |dependence: &&Dependence| {
        let [source, sink] = statements(dependence);
        part_of(sink) < part_of(source)
    };
    if let Some(backward) = dependences.iter().find(leads_back) {
        job.forbid(&nest, backward, "change order, since all the statements lie on one cycle")?;
    }
    // Only `force` gets here.
    Ok(by_names)
}

/// Whether each loop that needs the statement can have a copy of it.
fn is_copyable(ir: &Arena, stmt: &Stmt) -> bool {
    let Some((_, value)) = stmt.as_let(ir) else { return false };
    ir[value].effects.is_empty() && !ir[value].traits.intersects(Traits::MUTABLES | Traits::REFERENCES)
}

fn is_work(ir: &Arena, stmt: &Stmt) -> bool {
    !stmt.is_note() && !is_copyable(ir, stmt)
}

/// The statements that do some work, with edges both ways between a declaration and each use of its name.
fn tied_by_names(ir: &Arena, body: &Block) -> Graph {
    let mut graph = Graph::new();
    // For each name, the statements without which it has no value. For a copied `let`, those of its operands.
    let mut declared_by = PerVar::<Vec<usize>>::default();
    let mut last_allocation = None;
    for (position, stmt) in body.iter().enumerate() {
        let mut needs = Vec::new();
        for_each_mention(ir, stmt, |var| needs.extend(&declared_by[var]));
        needs.sort_unstable();
        needs.dedup();
        if is_work(ir, stmt) {
            graph.add_node(position);
            // A reference may reach a buffer until its block ends, so all that follows an `allocate` stays with it.
            for other in std::mem::replace(&mut needs, vec![position]).into_iter().chain(last_allocation) {
                graph.add_edge(other, position, ());
                graph.add_edge(position, other, ());
            }
        }
        if let Some(var) = stmt.binder().filter(|_| !stmt.is_loop()) {
            declared_by[var] = needs;
        }
        if matches!(stmt.kind, StmtKind::Allocate(_)) {
            last_allocation = Some(position);
        }
    }
    graph
}

/// The strongly connected components in a topological order, which is that of the text wherever there is a choice.
fn components_in_order(graph: &Graph) -> Vec<Vec<usize>> {
    let mut components = kosaraju_scc(graph);
    components.iter_mut().for_each(|component| component.sort_unstable());
    components.sort_unstable();
    let mut component_of = vec![0; graph.nodes().max().map_or(0, |last| last + 1)];
    let mut condensed = Graph::new();
    for (number, component) in components.iter().enumerate() {
        condensed.add_node(number);
        component.iter().for_each(|&statement| component_of[statement] = number);
    }
    for (source, sink, ()) in graph.all_edges().filter(|edge| component_of[edge.0] != component_of[edge.1]) {
        condensed.add_edge(component_of[source], component_of[sink], ());
    }

    let mut waits_for: Vec<usize> =
        condensed.nodes().map(|it| condensed.neighbors_directed(it, Incoming).count()).collect();
    let mut ready: BinaryHeap<_> = condensed.nodes().filter(|&it| waits_for[it] == 0).map(Reverse).collect();
    let mut ordered = Vec::new();
    while let Some(Reverse(next)) = ready.pop() {
        ordered.push(std::mem::take(&mut components[next]));
        for later in condensed.neighbors(next) {
            waits_for[later] -= 1;
            if waits_for[later] == 0 {
                ready.push(Reverse(later));
            }
        }
    }
    ordered
}

/// The statements of one part, with the comments above them and the `let`s of arithmetic that they need.
fn with_its_lets(ir: &Arena, body: &Block, part: &[usize]) -> Block {
    let (mut is_needed, mut kept) = (PerVar::<bool>::default(), Block::new());
    // A comment belongs to the next statement that does some work or, at the end of the body, to the last.
    let mut owner = body.iter().rposition(|stmt| is_work(ir, stmt)).unwrap_or(0);
    for (position, stmt) in body.iter().enumerate().rev() {
        if is_work(ir, stmt) {
            owner = position;
        }
        let is_own = part.binary_search(&owner).is_ok();
        let copied = stmt.binder().filter(|_| is_copyable(ir, stmt));
        if copied.map_or(is_own, |var| is_needed[var]) {
            for_each_mention(ir, stmt, |var| is_needed[var] = true);
            kept.push(stmt.clone());
        } else if is_own {
            kept.extend(stmt.comment.clone().map(Stmt::note));
        }
    }
    kept.reverse();
    kept
}

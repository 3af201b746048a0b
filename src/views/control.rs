//! The `control` view: the branches on which each block depends.
//!
//! A block is *control dependent* on an edge if it is sure to run once that edge is taken, but was not sure to before.
//! Those blocks lie on the path up the post-dominator tree from the edge's target to its source's parent. See Ferrante,
//! Ottenstein and Warren, "The program dependence graph and its use in optimization" (1987), section 3.1.

use super::graph::{Edge, Graph, Node};
use super::subject::Subject;
use super::{Picture, blocks, table};
use crate::diagnostic::Diagnostic;
use crate::graph::{BlockId, BlockIds, Direction, Dominators, FlowGraph};

pub fn view(subject: &Subject) -> Result<Picture, Diagnostic> {
    let cfg = subject.facts.cfg();
    let ways_out = ways_out(cfg);
    let mut successors: Vec<BlockIds> = cfg.ids().map(|block| cfg.successors(block).into()).collect();
    for &block in &ways_out {
        successors[block].push(cfg.exit);
    }
    let tree = Dominators::of(&FlowGraph::new(cfg.entry, cfg.exit, successors), Direction::Backward);

    let (mut edges, mut causes) = (Vec::new(), vec![vec![]; cfg.ids().len()]);
    for from in subject.reached() {
        for &(when, target) in &cfg.blocks[from].edges {
            let label = blocks::condition(when);
            let path = std::iter::successors(Some(target), |&block| tree.immediate(block));
            for to in path.take_while(|&block| Some(block) != tree.immediate(from)) {
                let cause = subject.labels([from])?;
                causes[to].push(if label.is_empty() { cause } else { format!("{cause} ({label})") });
                edges.push(Edge { from, to, label });
            }
        }
    }

    let (mut rows, mut nodes) = (vec![["block", "depends on", "starts with"].map(String::from)], vec![]);
    for block in subject.blocks() {
        let is_dashed = !subject.is_reached(block);
        let causes = match causes[block].join(", ") {
            _ if is_dashed => "unreachable".into(),
            none if none.is_empty() => "-".into(),
            some => some,
        };
        rows.push([subject.label(block), causes, blocks::first_line(subject, block)]);
        let code = blocks::indented(blocks::code(subject, block));
        let lines = [blocks::title(subject, block)].into_iter().chain(code).collect();
        nodes.push(Node { lines, is_dashed, spans: blocks::spans(subject, block) });
    }
    let mut lines = [vec![subject.signature()], table::clipped(&rows)].concat();
    for block in ways_out {
        lines.push(format!("{} is in a loop that never ends, and is taken to have a way out.", subject.label(block)));
    }
    Ok(Picture::new(lines, vec![Graph { title: subject.facts.function.name.to_string(), nodes, edges }]))
}

/// Post-dominance needs a path to the exit from every block. These blocks, at the bottom of loops that never end, give
/// them all one if each gets an edge to the exit.
fn ways_out(graph: &FlowGraph) -> Vec<BlockId> {
    let (mut can_leave, mut ways_out) = (vec![false; graph.ids().len()], Vec::new());
    for &start in [graph.exit].iter().chain(graph.reverse_postorder().iter().rev()) {
        if start != graph.exit && !can_leave[start] {
            ways_out.push(start);
        }
        let mut worklist = vec![start];
        while let Some(block) = worklist.pop() {
            if !std::mem::replace(&mut can_leave[block], true) {
                worklist.extend(graph.predecessors(block));
            }
        }
    }
    ways_out
}

//! The `dom` view: a table of both trees and the frontiers, or the two trees as graphs.

use super::answer::{Field, Fields, Rows};
use super::dataflow::Dataflow;
use super::graph::{Edge, Graph, Node};
use super::subject::Subject;
use super::{Picture, blocks, table};
use crate::diagnostic::Diagnostic;
use crate::graph::dataflow::{GenKill, Paths};
use crate::graph::{BlockId, Direction, Dominators, Frontiers};

pub fn view(subject: &Subject) -> Result<Picture, Diagnostic> {
    let cfg = subject.facts.cfg();
    let (forward, backward) = (subject.facts.dominators(), subject.facts.post_dominators());
    let (all, mut frontiers) = (Frontiers::of(cfg, forward), Vec::new());
    let mut rows = vec![["block", "dominator", "post-dominator", "frontier", "starts with"].map(String::from)];
    let or_dash = |labels: String| if labels.is_empty() { "-".into() } else { labels };
    for block in subject.blocks() {
        let parent = |tree: &Dominators, if_absent: &str| match tree.reaches(block) {
            true => subject.labels(tree.immediate(block)).map(or_dash),
            false => Ok(if_absent.into()),
        };
        let (above, below) = (parent(forward, "unreachable")?, parent(backward, "never ends")?);
        frontiers.push(subject.labels(all.of_block(block))?);
        let frontier = or_dash(frontiers[block].clone());
        rows.push([subject.label(block), above, below, frontier, blocks::first_line(subject, block)]);
    }

    let tree = |kind: &str, tree: &Dominators, frontiers: Option<&[String]>| {
        let node = |block: BlockId| {
            let mut lines = vec![blocks::title(subject, block)];
            lines.extend(blocks::indented(blocks::code(subject, block)));
            let frontier = frontiers.map(|all| &all[block]).filter(|frontier| !frontier.is_empty());
            lines.extend(frontier.map(|frontier| format!("frontier: {frontier}")));
            Node { lines, is_dashed: !tree.reaches(block), spans: blocks::spans(subject, block) }
        };
        let parent = |block: BlockId| tree.immediate(block).filter(|parent| subject.blocks().contains(parent));
        Graph {
            title: format!("{}: {kind}", subject.facts.function.name),
            nodes: subject.blocks().map(node).collect(),
            edges: subject.blocks().filter_map(|to| Some(Edge { from: parent(to)?, to, label: "" })).collect(),
        }
    };
    Ok(Picture::new(
        [vec![subject.signature()], table::clipped(&rows)].concat(),
        vec![tree("dominators", forward, Some(&frontiers)), tree("post-dominators", backward, None)],
    ))
}

/// Dominators as the dataflow problem that a course starts with. [`Dominators`] finds the same answer faster.
pub fn steps(subject: &Subject) -> Result<Picture, Diagnostic> {
    let mut problem = GenKill::new(subject.facts.cfg(), Direction::Forward, Paths::All, subject.blocks().len());
    for block in subject.blocks() {
        problem.generate(block, block);
    }
    let names = subject.blocks().map(|block| subject.is_reached(block).then(|| subject.label(block)));
    Dataflow::new(subject, &problem, names).steps(&[
        "in = the intersection of the predecessors' out, or nothing at the entry".into(),
        "out = in + the block itself; in the end, these are its dominators".into(),
        "Every set starts full, and the blocks are taken in reverse postorder.".into(),
    ])
}

pub const FIELDS: Fields = Fields {
    list: &[
        Field { name: "dom", meaning: "the blocks that every path from the entry to this one passes, itself included" },
        Field { name: "idom", meaning: "the nearest other block that dominates this one; the entry has none" },
        Field {
            name: "frontier",
            meaning: "the blocks that this one does not strictly dominate, although it dominates a predecessor of theirs",
        },
    ],
    rows,
};

fn rows(subject: &Subject, rows: &mut Rows) -> Result<(), Diagnostic> {
    let dominators = subject.facts.dominators();
    let frontiers = Frontiers::of(subject.facts.cfg(), dominators);
    for block in subject.reached() {
        let above = Vec::from_iter(std::iter::successors(Some(block), |&below| dominators.immediate(below)));
        rows.add_blocks(block, [&above, dominators.immediate(block).as_slice(), &frontiers.of_block(block)])?;
    }
    Ok(())
}

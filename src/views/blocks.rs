//! The `cfg` view, and the layout that it shares with the other views of basic blocks.

use super::Picture;
use super::answer::{Field, Fields, Rows};
use super::graph::{Edge, Graph, Node};
use super::subject::Subject;
use crate::analysis::cfg::{Step, When};
use crate::diagnostic::{Diagnostic, Span, words};
use crate::graph::BlockId;

pub fn cfg(subject: &Subject) -> Result<Picture, Diagnostic> {
    layout(subject, |block| Ok(code(subject, block)))
}

pub const FIELDS: Fields = Fields {
    list: &[
        Field { name: "succ", meaning: "the blocks that this one may jump to" },
        Field { name: "pred", meaning: "the reached blocks that may jump to this one" },
    ],
    rows,
};

fn rows(subject: &Subject, rows: &mut Rows) -> Result<(), Diagnostic> {
    let cfg = subject.facts.cfg();
    for block in subject.reached() {
        rows.add_blocks(block, [cfg.successors(block), cfg.predecessors(block)])?;
    }
    Ok(())
}

/// "B0 (entry)", "B1", "head".
pub fn title(subject: &Subject, block: BlockId) -> String {
    let (cfg, label) = (subject.facts.cfg(), subject.label(block));
    match block {
        _ if block == cfg.entry => format!("{label} (entry)"),
        _ if block == cfg.exit => format!("{label} (exit)"),
        _ => label,
    }
}

/// The block's steps, as they are written.
pub fn code(subject: &Subject, block: BlockId) -> Vec<String> {
    subject.facts.cfg().blocks[block].steps.iter().filter_map(|&step| subject.step(step, Default::default())).collect()
}

/// The source of the block's steps.
pub fn spans(subject: &Subject, block: BlockId) -> Vec<Span> {
    let facts = &subject.facts;
    let span = |step: &Step| match *step {
        Step::Do(stmt) | Step::Next(stmt) => Some(facts[stmt].span),
        Step::Test(condition) => Some(facts.ir[condition].span),
        Step::Enter | Step::Exit | Step::Supply(..) => None,
    };
    facts.cfg().blocks[block].steps.iter().filter_map(span).collect()
}

/// What a table says of a block so that the reader can find it.
pub fn first_line(subject: &Subject, block: BlockId) -> String {
    let cfg = subject.facts.cfg();
    match cfg.blocks[block].steps.iter().find_map(|&step| subject.step(step, Default::default())) {
        _ if block == cfg.entry => "(entry)".into(),
        _ if block == cfg.exit => "(exit)".into(),
        line => line.unwrap_or("(nothing)".into()),
    }
}

pub fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("  {line}"))
}

/// Each block under its title, with the lines that `contents` gives it, and then its edges.
pub fn layout(
    subject: &Subject,
    contents: impl Fn(BlockId) -> Result<Vec<String>, Diagnostic>,
) -> Result<Picture, Diagnostic> {
    let cfg = subject.facts.cfg();
    let mut lines = vec![subject.signature()];
    let mut graph = Graph { title: subject.facts.function.name.to_string(), nodes: vec![], edges: vec![] };
    for from in subject.blocks() {
        let is_dashed = !cfg.reaches(from);
        let title = title(subject, from) + if is_dashed { " (unreachable)" } else { "" };
        let body: Vec<String> = indented(contents(from)?).collect();
        let predecessors = subject.labels(cfg.predecessors(from).iter().copied())?;
        lines.push(if predecessors.is_empty() { title.clone() } else { format!("{title} <- {predecessors}") });
        lines.extend_from_slice(&body);
        let edges = Vec::from_iter(cfg.blocks[from].edges.iter().filter(|(_, to)| subject.blocks().contains(to)));
        // In block form the ending has already said where the edges lead.
        if subject.is_structured() && !edges.is_empty() {
            let jumps = edges.iter().map(|&&(when, to)| jump(subject, when, to));
            lines.push(format!("  {}", words::joined(jumps, ", ")));
        }
        graph.nodes.push(Node { lines: [vec![title], body].concat(), is_dashed, spans: spans(subject, from) });
        graph.edges.extend(edges.into_iter().map(|&(when, to)| Edge { from, to, label: condition(when) }));
    }
    Ok(Picture::new(lines, vec![graph]))
}

fn jump(subject: &Subject, when: When, to: BlockId) -> String {
    format!("{} -> {}", condition(when), subject.label(to)).trim_start().into()
}

/// The word on an edge.
pub fn condition(when: When) -> &'static str {
    match when {
        When::Always => "",
        When::True => "true",
        When::False => "false",
        When::More => "more",
        When::Done => "done",
        When::Holds => "holds",
        When::Fails => "fails",
    }
}

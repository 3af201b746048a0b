//! The [views](crate::views) of one version, as graphs for the viewer to lay out.

use serde_json::{Map, Value, json};

use crate::analysis::cfg::Cfg;
use crate::diagnostic::{Diagnostic, Sources, Span, words};
use crate::ir::{FuncId, Program};
use crate::views::graph::{Graph, Node, Rounds};
use crate::views::{self, Shown, Style, VIEWS};
use crate::{limits, report};

/// Ends the name of a view when its solver's rounds are meant, as in `live-steps`.
const STEPS: &str = "-steps";
/// A report on a program with more lines than this has only the views in [`ALWAYS`].
const SHORT_PROGRAM: usize = 300;
const ALWAYS: [&str; 3] = ["cfg", "dom", "deps"];
/// A longer text is not shown beside its graphs.
const LONGEST_TEXT: usize = 64 << 10;
/// The lines of a node, and the characters of a line. A graph with more than `FEW_NODES` has less room for each.
const ROOMY: [usize; 2] = [28, 64];
const TIGHT: [usize; 2] = [9, 38];
const FEW_NODES: usize = 60;

/// A report cannot ask for a view later, so it holds them all, by name.
pub(super) fn for_report(program: &Program, entry: Option<FuncId>, lines: usize, sources: &Sources) -> Value {
    let mut all = Map::new();
    for view in VIEWS {
        let steps = view.has_steps().then(|| format!("{}{STEPS}", view.name));
        for name in [view.name.into()].into_iter().chain(steps) {
            let value = if lines <= SHORT_PROGRAM || ALWAYS.contains(&&*name) {
                describe(&name, program, entry, sources)
            } else {
                let (lines, command) = (words::count(SHORT_PROGRAM, "line"), name.replace(STEPS, " --steps"));
                refusal(format!(
                    "A report has this view only for programs of up to {lines}. `irlang show {command}` prints it."
                ))
            };
            all.insert(name, value);
        }
    }
    all.into()
}

/// The view with this name: its graphs, those of the entry first, and its text.
pub fn describe(name: &str, program: &Program, entry: Option<FuncId>, sources: &Sources) -> Value {
    let (name, style) = name.strip_suffix(STEPS).map_or((name, Style::Text), |name| (name, Style::Steps));
    let blocks = |id: FuncId| Cfg::of(&program[id]).blocks.len();
    let only = entry.filter(|_| program.ids().map(blocks).sum::<usize>() > limits::PAGE_BLOCKS);
    let too_many = || {
        format!(
            "at most {} are drawn. `irlang show {name}` lists them all.",
            words::count(limits::PAGE_BLOCKS, "block")
        )
    };
    if let Some(id) = only.filter(|&id| blocks(id) > limits::PAGE_BLOCKS) {
        return refusal(format!(
            "`{}` has {}, and {}",
            program[id].name,
            words::count(blocks(id), "block"),
            too_many()
        ));
    }
    let shown: Result<Shown, Diagnostic> = views::find(name).and_then(|view| view.show(program, only, style, sources));
    match shown {
        Ok(shown) => {
            let first = entry.filter(|_| only.is_none()).and_then(|entry| program.ids().position(|id| id == entry));
            let mut value = of_shown(&shown, first.unwrap_or(0));
            value["note"] = json!(only.map(|id| format!("This is only `{}`, since {}", program[id].name, too_many())));
            value
        }
        Err(error) => refusal(format!("This is not drawn: {}.", error.message)),
    }
}

/// The graphs start with those of the picture at position `first`.
pub fn of_shown(shown: &Shown, first: usize) -> Value {
    let (mut graphs, mut spaces) = (Vec::new(), Vec::new());
    if let Shown::Pictures { pictures, .. } = shown {
        for picture in pictures.iter().cycle().skip(first).take(pictures.len()) {
            let drawn = picture.graphs.iter().filter(|graph| (1..=limits::PAGE_BLOCKS).contains(&graph.nodes.len()));
            graphs.extend(drawn.map(|graph| graph_to_json(graph, picture.rounds.as_ref())));
            for space in &picture.spaces {
                spaces.extend(report::space::svg::draw(space).map(|svg| json!({ "title": space.title, "svg": svg })));
            }
        }
    }
    let text = Some(report::view::draw(shown)).filter(|text| text.len() <= LONGEST_TEXT);
    json!({ "graphs": graphs, "spaces": spaces, "text": text, "note": null })
}

fn refusal(note: String) -> Value {
    json!({ "graphs": [], "spaces": [], "text": null, "note": note })
}

fn graph_to_json(graph: &Graph, rounds: Option<&Rounds>) -> Value {
    let [most_lines, longest_line] = if graph.nodes.len() <= FEW_NODES { ROOMY } else { TIGHT };
    let node = |node: &Node| {
        let spans = node.spans.iter().filter(|&&span| span != Span::NONE).map(|span| [span.start, span.end]);
        json!({ "lines": node.shortened(most_lines, longest_line), "isDashed": node.is_dashed, "spans": Vec::from_iter(spans) })
    };
    json!({
        "title": graph.title,
        "nodes": Vec::from_iter(graph.nodes.iter().map(node)),
        "edges": Vec::from_iter(graph.edges.iter().map(|edge| json!([edge.from, edge.to, edge.label]))),
        "rounds": rounds.map(|Rounds { rules, order, sets }| json!({ "rules": rules, "order": order, "sets": sets })),
    })
}

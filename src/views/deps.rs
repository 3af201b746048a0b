//! The dependences of each loop nest, and its iteration spaces.

use super::Picture;
use super::graph::{Edge, Graph, Node};
use super::space::{self, Space};
use super::subject::Subject;
use crate::analysis::dependence::{self, Access, MOST_ACCESSES, MOST_LOOPS, Nest, Place};
use crate::diagnostic::words;

/// How many dependences of one nest are listed.
const MOST_SHOWN: usize = 200;
/// How many iteration spaces of one function are drawn.
const MOST_SPACES: usize = 12;

pub fn view(subject: &Subject) -> Picture {
    let mut picture = Picture::new(vec![subject.signature()], vec![]);
    for nest in dependence::nests(&mut subject.facts.function.clone(), subject.facts.points_to, &|_| true) {
        let title = format!("loop {}", subject.facts.ir[nest.root].name);
        picture.lines.push(title.clone());
        if nest.accesses.len() > MOST_ACCESSES {
            picture.lines.push(format!("  not analysed: it has more than {MOST_ACCESSES} accesses"));
            continue;
        }
        let nodes = nest.accesses.iter().map(|access| Node {
            lines: vec![describe(subject, access)],
            is_dashed: !access.writes,
            spans: vec![access.span],
        });
        let mut graph = Graph { title, nodes: nodes.collect(), edges: vec![] };
        list(subject, &nest, &mut picture.lines, &mut graph.edges);
        picture.graphs.push(graph);
        let room = MOST_SPACES - picture.spaces.len();
        let (spaces, has_more) = space::of_nest(subject, nest.root, room);
        if has_more {
            picture.lines.push(format!("  only {MOST_SPACES} iteration spaces of a function are drawn"));
        }
        picture.spaces.extend(spaces.into_iter().map(|space| Space { line: picture.lines.len(), ..space }));
    }
    if picture.lines.len() == 1 {
        picture.lines.push("no counted loops".into());
    }
    picture
}

fn describe(subject: &Subject, access: &Access) -> String {
    let Some(source) = subject.sources.containing(access.span) else { return "an access".into() };
    let text = match access.place {
        Place::Var(var) => subject.facts.ir[var].name.to_string(),
        // The subscripts are printed, and not quoted from the source, since a pass may have changed them.
        Place::Memory(Some(buffer), _) if !access.indices.is_empty() => {
            let indices =
                access.indices.iter().map(|&index| subject.context.quote(subject.facts.ir, index).replace('`', ""));
            words::excerpt(&format!("{}[{}]", subject.facts.ir[buffer].name, words::joined(indices, ", ")))
        }
        _ => words::excerpt(source.slice(access.span)),
    };
    format!("{text} (line {})", source.line_of(access.span.start))
}

fn list(subject: &Subject, nest: &Nest, lines: &mut Vec<String>, edges: &mut Vec<Edge>) {
    let mut dependences = nest.dependences(MOST_LOOPS);
    let mut previous = None;
    for dependence in dependences.by_ref().take(MOST_SHOWN) {
        let ([source, sink], details, kind) =
            (nest.ends(&dependence), nest.details(&dependence), nest.kind(&dependence));
        if previous.replace((dependence.source, dependence.sink)) != Some((dependence.source, dependence.sink)) {
            let reduction = if nest.is_reduction(&dependence) { ", a reduction" } else { "" };
            lines.push(format!("  {kind}: {} -> {}{reduction}", describe(subject, source), describe(subject, sink)));
            edges.push(Edge { from: dependence.source, to: dependence.sink, label: kind });
        }
        let name = |depth: usize| &*subject.facts.ir[source.loops[depth]].name;
        let names = words::joined((0..dependence.directions.len()).map(name), ", ");
        let carrier =
            dependence.carrier().map_or("within an iteration".into(), |depth| format!("carried by {}", name(depth)));
        let doubt = if details.is_certain { "" } else { "; could not prove there is none" };
        lines.push(format!("    over ({names}), {}: {carrier}{doubt}", dependence.vector(&details)));
    }
    lines.extend(dependences.next().map(|_| format!("  ... and more than these {MOST_SHOWN}")));
    lines.extend(previous.is_none().then(|| "  no dependences".into()));
}

//! The `points-to` view: references, the buffers that they may point to, and what those may hold.

use rustc_hash::FxHashMap;

use super::graph::{Edge, Graph, Node};
use super::subject::Subject;
use super::{Picture, blocks};
use crate::analysis::points_to::{ObjectId, Origin, UNKNOWN};
use crate::diagnostic::Diagnostic;
use crate::ir::{VarKind, walk};

pub fn view(subject: &Subject) -> Result<Picture, Diagnostic> {
    let (facts, ir, names) = (subject.facts.points_to, subject.facts.ir, subject.buffer_names());
    let list = |objects: &[ObjectId]| {
        let mut objects = objects.to_vec();
        objects.sort_unstable();
        subject.list(objects.iter().map(|object| &names[object.index()]))
    };
    let mut graph = Graph { title: subject.facts.function.name.to_string(), nodes: vec![], edges: vec![] };

    // The unknown object is worth showing only if it stands for something.
    let mut references = walk::binders(subject.facts.function);
    references.retain(|&var| ir[var].ty.is_ref() && !matches!(ir[var].kind, VarKind::Buffer { .. }));
    let has_unknown = facts.ids().any(|object| facts.is_lost(object) || facts.contents(object) == [UNKNOWN])
        || references.iter().any(|&var| facts.targets(var) == [UNKNOWN]);
    let node_of = |object: &ObjectId| object.index() - usize::from(!has_unknown);

    let escapes = facts.escapes();
    let mut buffer_lines = Vec::new();
    for object in has_unknown.then_some(UNKNOWN).into_iter().chain(facts.ids()) {
        let (name, origin) = (&names[object.index()], origin(subject, object));
        let fate = fate(subject, object, &escapes, &names)?;
        let held = if object == UNKNOWN { &[] } else { facts.contents(object) };
        buffer_lines.push(format!("{name}: {origin}"));
        if !held.is_empty() {
            buffer_lines.push(format!("  may hold {}", list(held)?));
        }
        buffer_lines.extend(fate.iter().map(|fate| format!("  {fate}")));
        graph.edges.extend(held.iter().map(|to| Edge { from: node_of(&object), to: node_of(to), label: "holds" }));
        let lines = [name.clone(), origin].into_iter().chain(fate).collect();
        graph.nodes.push(Node { lines, is_dashed: false, spans: vec![facts[object].span] });
    }

    let mut reference_lines = Vec::new();
    for var in references {
        let (name, targets, from) = (&ir[var].name, facts.targets(var), graph.nodes.len());
        reference_lines.push(format!("{name} -> {}", if targets.is_empty() { "null".into() } else { list(targets)? }));
        graph.edges.extend(targets.iter().map(|to| Edge { from, to: node_of(to), label: "" }));
        graph.nodes.push(Node { lines: vec![name.to_string()], is_dashed: true, spans: vec![] });
    }

    let mut lines = vec![subject.signature()];
    for (heading, section) in [("references", reference_lines), ("buffers", buffer_lines)] {
        lines.push(if section.is_empty() { format!("no {heading}") } else { heading.into() });
        lines.extend(blocks::indented(section));
    }
    Ok(Picture::new(lines, vec![graph]))
}

fn origin(subject: &Subject, object: ObjectId) -> String {
    let object = &subject.facts.points_to[object];
    let quote = |expr| subject.context.quote(subject.facts.ir, expr);
    let made = match object.origin {
        Origin::Unknown => return "any buffer that the analysis lost track of".into(),
        Origin::Outside { .. } => return format!("the caller's, of {}", object.element),
        Origin::Allocate(_) => format!("an `allocate` of {}", object.element),
        Origin::New(expr) => quote(expr),
        Origin::Call(expr) => format!("of {}, made by {}", object.element, quote(expr)),
    };
    match subject.sources.containing(object.span) {
        Some(source) => format!("{made}, line {}", source.line_of(object.span.start)),
        None => made,
    }
}

/// How a buffer of the function's own gets out of it, if it can.
fn fate(
    subject: &Subject,
    object: ObjectId,
    escapes: &FxHashMap<ObjectId, Option<ObjectId>>,
    names: &[String],
) -> Result<Option<String>, Diagnostic> {
    let facts = subject.facts.points_to;
    Ok(match escapes.get(&object) {
        _ if object == UNKNOWN => None,
        _ if facts.is_lost(object) => Some("lost: `?` may be this one".into()),
        _ if facts.is_outside(object) => None,
        Some(Some(container)) => Some(format!("escapes inside {}", subject.list([&names[container.index()]])?)),
        Some(None) => Some("escapes: it may be returned".into()),
        None => None,
    })
}

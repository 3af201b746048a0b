//! A view as text, as JSON, or for Graphviz.

use std::fmt::Write;

use serde_json::json;

use super::space;
use crate::diagnostic::words;
use crate::views::answer::{Answer, Row, Table};
use crate::views::graph::{Edge, Graph};
use crate::views::{Picture, Shown, WIDTH};

pub fn draw(shown: &Shown) -> String {
    match shown {
        Shown::Pictures { name, pictures, as_dot: true } => dot(name, pictures),
        Shown::Pictures { pictures, .. } => text(pictures),
        Shown::Answer { answer, .. } => json(answer),
    }
}

/// A line for each block, so that two answers can be compared with `diff`.
fn json(answer: &Answer) -> String {
    let object = |members: Vec<String>, indent: &str| match members.is_empty() {
        true => "{}".into(),
        false => format!("{{\n{indent}  {}\n{indent}}}", members.join(&format!(",\n{indent}  "))),
    };
    let row = |row: &Row| {
        let list = |set: &Vec<String>| words::joined(set.iter().map(|member| json!(member)), ", ");
        let fields =
            answer.fields.iter().zip(&row.sets).map(|(field, set)| format!("\"{}\": [{}]", field.name, list(set)));
        format!("{}: {{{}}}", json!(row.label), words::joined(fields, ", "))
    };
    let function =
        |table: &Table| format!("{}: {}", json!(table.function), object(table.rows.iter().map(row).collect(), "  "));
    object(answer.functions.iter().map(function).collect(), "") + "\n"
}

fn text(pictures: &[Picture]) -> String {
    let text = |picture: &Picture| {
        let mut lines = picture.lines.clone();
        for space in picture.spaces.iter().rev() {
            lines.splice(space.line..space.line, space::text::lines(space));
        }
        lines.iter().flat_map(|line| fit_to(WIDTH, line)).map(|line| line + "\n").collect()
    };
    pictures.iter().map(text).collect::<Vec<String>>().join("\n")
}

/// Breaks text into lines of at most `width`, at spaces where it can. The later lines are indented further.
pub(super) fn fit_to(width: usize, text: &str) -> Vec<String> {
    let hanging = (text.len() - text.trim_start().len() + 4).min(width / 2);
    let mut lines: Vec<String> = Vec::new();
    for mut rest in text.split('\n') {
        loop {
            let indent = if lines.is_empty() { 0 } else { hanging };
            rest = if lines.is_empty() { rest } else { rest.trim_start() };
            let end = rest.char_indices().nth(width - indent).map_or(rest.len(), |(limit, next)| {
                let space = rest[..limit + next.len_utf8()].rfind(' ');
                space.filter(|&at| !rest[..at].trim().is_empty()).unwrap_or(limit)
            });
            lines.push(format!("{:indent$}{}", "", rest[..end].trim_end()));
            rest = &rest[end..];
            if rest.trim_start().is_empty() {
                break;
            }
        }
    }
    lines
}

/// One DOT file: any iteration spaces, and then each graph in a frame.
pub fn dot(name: &str, pictures: &[Picture]) -> String {
    let mut text = format!("digraph \"{}\" {{\n", escape(name));
    text += "  graph [fontname=monospace]\n  node [fontname=monospace, shape=box]\n  edge [fontname=monospace]\n";
    let spaces = pictures.iter().flat_map(|picture| &picture.spaces).filter(|space| !space.points.is_empty());
    // A file has one layout, so once a space has fixed its positions, the graphs must do so too.
    let mut top = None;
    for (number, space) in spaces.enumerate() {
        text += if number == 0 { space::dot::KEEP_POSITIONS } else { "" };
        text += &space::dot::subgraph(space, number, top.get_or_insert(0));
    }
    for (number, graph) in pictures.iter().flat_map(|picture| &picture.graphs).enumerate() {
        let _ = writeln!(text, "  subgraph cluster_{number} {{\n    label=\"{}\"", escape(&graph.title));
        if let Some(top) = &mut top {
            text += &place_in_ring(graph, number, top);
        }
        for (index, node) in graph.nodes.iter().enumerate() {
            // Graphviz limits the length of one string, but not of a sum. `\l` ends a line that is set to the left.
            let lines = node.lines.iter().flat_map(|line| fit_to(WIDTH, line));
            let label: Vec<String> = lines.map(|line| format!("\"{}\\l\"", escape(&line))).collect();
            let style = if node.is_dashed { ", style=dashed" } else { "" };
            let _ = writeln!(text, "    n{number}_{index} [label={}{style}]", label.join("\n      + "));
        }
        for Edge { from, to, label } in &graph.edges {
            let label = if label.is_empty() { String::new() } else { format!(" [label=\" {}\"]", escape(label)) };
            let _ = writeln!(text, "    n{number}_{from} -> n{number}_{to}{label}");
        }
        text += "  }\n";
    }
    text + "}\n"
}

/// Positions for a graph's frame, and for its nodes: down the two sides of a ring, across which the edges run straight.
/// It moves `top` to below the frame.
fn place_in_ring(graph: &Graph, number: usize, top: &mut i64) -> String {
    const ROW: i64 = 56;
    let longest = graph.nodes.iter().flat_map(|node| &node.lines).map(|line| line.len().min(WIDTH)).max();
    let (half_node, count) = (5 * longest.unwrap_or(0) as i64 + 10, graph.nodes.len() as i64);
    let (mut text, mut widest) = (String::new(), 0);
    for index in 0..count {
        let x = half_node + 60 * index.min(count - 1 - index).isqrt();
        widest = widest.max(x);
        let (x, y) = (if index % 2 == 0 { -x } else { x }, -*top - ROW * (index + 1));
        let _ = writeln!(text, "    n{number}_{index} [pos=\"{x},{y}\"]");
    }
    let (side, bottom) = (widest + half_node + 90, *top + ROW * (count + 1));
    let _ = writeln!(text, "    bb=\"-{side},-{bottom},{side},-{top}\"\n    lp=\"0,-{}\"", *top + 14);
    *top = bottom + 30;
    text
}

/// Graphviz reads HTML entities in labels, as well as backslashes.
pub(super) fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

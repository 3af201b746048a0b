//! A view as text, as JSON, or for Graphviz.

use std::fmt::Write;

use serde_json::json;

use crate::diagnostic::words;
use crate::views::answer::{Answer, Row, Table};
use crate::views::graph::{Edge, Graph};
use crate::views::{Picture, Shown, WIDTH};

pub fn draw(shown: &Shown) -> String {
    match shown {
        Shown::Pictures { name, pictures, as_dot: true } => dot(name, pictures.iter().flat_map(|each| &each.graphs)),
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
    let text = |picture: &Picture| picture.lines.iter().flat_map(|line| fit(line)).map(|line| line + "\n").collect();
    pictures.iter().map(text).collect::<Vec<String>>().join("\n")
}

/// Breaks text into lines of at most [`WIDTH`], at spaces where it can. The later lines are indented further.
fn fit(text: &str) -> Vec<String> {
    let hanging = (text.len() - text.trim_start().len() + 4).min(WIDTH / 2);
    let mut lines: Vec<String> = Vec::new();
    for mut rest in text.split('\n') {
        loop {
            let indent = if lines.is_empty() { 0 } else { hanging };
            rest = if lines.is_empty() { rest } else { rest.trim_start() };
            let end = rest.char_indices().nth(WIDTH - indent).map_or(rest.len(), |(limit, next)| {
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

/// One DOT file, with a frame round each graph.
pub fn dot<'a>(name: &str, graphs: impl Iterator<Item = &'a Graph>) -> String {
    let mut text = format!("digraph \"{}\" {{\n", escape(name));
    text += "  graph [fontname=monospace]\n  node [fontname=monospace, shape=box]\n  edge [fontname=monospace]\n";
    for (number, graph) in graphs.enumerate() {
        let _ = writeln!(text, "  subgraph cluster_{number} {{\n    label=\"{}\"", escape(&graph.title));
        for (index, node) in graph.nodes.iter().enumerate() {
            // Graphviz limits the length of one string, but not of a sum. `\l` ends a line that is set to the left.
            let lines = node.lines.iter().flat_map(|line| fit(line));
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

/// Graphviz reads HTML entities in labels, as well as backslashes.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

//! A labelled graph as plain data, and how to write it for Graphviz.

use std::fmt::Write;

use super::fit;

pub struct Graph {
    pub title: String,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

pub struct Node {
    /// Plain text. The first line is the node's name.
    pub lines: Vec<String>,
    /// Whether it is of a lesser kind, such as an unreachable block.
    pub is_dashed: bool,
}

/// Its ends are positions in [`Graph::nodes`].
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub label: &'static str,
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

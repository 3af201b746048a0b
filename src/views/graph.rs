//! A labelled graph as plain data.

use serde::Serialize;

use crate::diagnostic::Span;

#[derive(Serialize)]
pub struct Graph {
    pub title: String,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Serialize)]
pub struct Node {
    /// Plain text. The first line is the node's name.
    pub lines: Vec<String>,
    /// Whether it is of a lesser kind, such as an unreachable block.
    pub is_dashed: bool,
    /// The source that it stands for.
    #[serde(skip)]
    pub spans: Vec<Span>,
}

impl Node {
    /// The lines for a box of limited size: the first ones, and the last, which say where a block leads.
    pub fn shortened(&self, most_lines: usize, longest_line: usize) -> Vec<String> {
        let cut = |line: &String| {
            let kept: String = line.trim_start().chars().take_while(|&c| c != '\n').take(longest_line).collect();
            if kept == line.trim_start() { kept } else { kept + "…" }
        };
        let mut lines: Vec<String> = self.lines.iter().map(cut).collect();
        if lines.len() > most_lines {
            let last = most_lines / 4;
            let middle = most_lines - last - 1..lines.len() - last;
            lines.splice(middle.clone(), [format!("… {} more", middle.len())]);
        }
        lines
    }
}

/// Its ends are positions in [`Graph::nodes`].
#[derive(Serialize)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub label: &'static str,
}

/// A dataflow solver's work on a graph of blocks.
pub struct Rounds {
    /// The equations, and what the solver starts from.
    pub rules: Vec<String>,
    /// The reached blocks in the order of their visits, as positions in [`Graph::nodes`].
    pub order: Vec<usize>,
    /// The in and the out of each of those blocks, at the start and then after each round.
    pub sets: Vec<Vec<[String; 2]>>,
}

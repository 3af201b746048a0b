//! An iteration space for Graphviz, with every position given, since its own layouts do not keep to a grid.

use super::scene::{Curve, FONT_SIZE, FRAME, RADIUS, Scene, Spot, pen};
use crate::diagnostic::words;
use crate::report::view::escape;
use crate::views::space::Space;

/// Asks any of Graphviz's commands, `dot` included, to keep the positions that it is given.
pub const KEEP_POSITIONS: &str = "  graph [layout=nop2, outputorder=nodesfirst]\n";

/// A subgraph whose top is `top` points down the page. It moves `top` to below itself.
pub fn subgraph(space: &Space, number: usize, top: &mut i64) -> String {
    let (scene, offset) = (Scene::of(space), *top);
    *top += scene.size[1] + 30;
    let position = |[x, y]: Spot| format!("{},{}", x - scene.size[0] / 2, -y - offset);
    let inches = |points: i64| format!("{}.{:02}", points / 72, points % 72 * 100 / 72);
    let mut text = format!("  subgraph space_{number} {{\n    node [fontsize={FONT_SIZE}, fixedsize=true]\n");
    let mut count = 0;
    let mut node = |centre: Spot, label: &str, look: &str| {
        text += &format!("    s{number}_{count} [pos=\"{}\", label=\"{}\", {look}]\n", position(centre), escape(label));
        count += 1;
    };
    for &[first, last] in &scene.frames {
        let [width, height] = [0, 1].map(|axis| inches(last[axis] - first[axis]));
        let look = format!("width={width}, height={height}, style=\"filled,rounded\", color=\"{FRAME}\"");
        node([0, 1].map(|axis| (first[axis] + last[axis]) / 2), "", &look);
    }
    let disc = format!("shape=circle, width={}, style=filled, fillcolor=white", inches(2 * RADIUS));
    for (centre, step) in &scene.discs {
        node(*centre, &step.to_string(), &disc);
    }
    for (centre, label) in &scene.labels {
        node(*centre, label, "shape=plain, fixedsize=false");
    }
    // An arrow of the legend joins no points. It has a position of its own, so any node will do for its ends.
    let name = |at| scene.frames.len() + space.points.iter().position(|point| point.at == at).unwrap_or(0);
    for (index, Curve { kind, controls, tip }) in scene.curves.iter().enumerate() {
        let [from, to] = space.arrows.get(index).map_or([0, 0], |arrow| [name(arrow.from), name(arrow.to)]);
        let ([colour, style], path) = (pen(*kind), words::joined(controls.map(position), " "));
        text += &format!(
            "    s{number}_{from} -> s{number}_{to} [pos=\"e,{} {path}\", color=\"{colour}\", style={style}, penwidth=1.5, arrowsize=0.7]\n",
            position(*tip)
        );
    }
    text + "  }\n"
}

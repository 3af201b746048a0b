//! An iteration space as SVG, for notebooks and the viewer.

use super::scene::{FONT_SIZE, FRAME, HEAD, INK, RADIUS, Scene, pen};
use crate::report::escape_xml;
use crate::views::space::Space;

/// The colours for a page with a dark theme.
const DARK: &str = "@media (prefers-color-scheme: dark) { .paper, .points { fill: #14171c } .frames { fill: #2b313b } \
    .points { stroke: #a0a9b8 } .labels { fill: #e6e9ee } \
    .flow { color: #7db8ff } .anti { color: #f0b060 } .output { color: #d5a6ff } }";

/// A space with no points has no picture.
pub fn draw(space: &Space) -> Option<String> {
    let scene = (!space.points.is_empty()).then(|| Scene::of(space))?;
    let [width, height] = scene.size;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' viewBox='0 0 {width} {height}'>\
         <style>{DARK}</style><rect class='paper' width='{width}' height='{height}' fill='#fff'/><g class='frames' fill='{FRAME}'>"
    );
    for [[left, top], [right, bottom]] in &scene.frames {
        svg += &format!("<rect x='{left}' y='{top}' width='{}' height='{}' rx='12'/>", right - left, bottom - top);
    }
    svg += "</g>";
    for kind in super::kinds(space) {
        let (name, colour, dashes) = (kind.name(), pen(kind)[0], ["none", "5 3", "1.5 2.5"][kind as usize]);
        svg += &format!(
            "<g class='{name}' color='{colour}'><marker id='{name}-head' markerUnits='userSpaceOnUse' \
             markerWidth='{HEAD}' markerHeight='8' refY='4' orient='auto'><path d='M0 0L{HEAD} 4L0 8' fill='currentColor'/>\
             </marker><g fill='none' stroke='currentColor' stroke-width='1.6' stroke-dasharray='{dashes}' \
             marker-end='url(#{name}-head)'>"
        );
        for curve in scene.curves.iter().filter(|curve| curve.kind == kind) {
            let [start, first, second, end] = curve.controls.map(|[x, y]| format!("{x} {y}"));
            svg += &format!("<path d='M{start}C{first} {second} {end}'/>");
        }
        svg += "</g></g>";
    }
    svg += &format!("<g class='points' fill='#fff' stroke='{INK}'>");
    for ([x, y], _) in &scene.discs {
        svg += &format!("<circle cx='{x}' cy='{y}' r='{RADIUS}'/>");
    }
    svg += &format!(
        "</g><g class='labels' fill='{INK}' font-family='monospace' font-size='{FONT_SIZE}' text-anchor='middle'>"
    );
    let numbers = scene.discs.iter().map(|&(centre, step)| (centre, step.to_string()));
    for ([x, y], text) in numbers.chain(scene.labels) {
        svg += &format!("<text x='{x}' y='{}'>{}</text>", y + FONT_SIZE / 3, escape_xml(&text));
    }
    Some(svg + "</g></svg>")
}

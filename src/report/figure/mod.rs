//! A graph as a figure of boxes and arrows, for where there is no Graphviz to draw it.

mod placing;

use layout::core::geometry::Point;

use super::escape_xml;
use crate::views::graph::{Graph, Node};

/// A block's text is cut to this many lines, of this many characters.
const MOST_LINES: usize = 24;
const LONGEST_LINE: usize = 72;
/// In pixels, for a 15-pixel monospace.
const CHARACTER_WIDTH: f64 = 9.1;
const LINE_HEIGHT: f64 = 19.0;
const PADDING: f64 = 8.0;
const SVG_DEFINITIONS: &str = r##"<style>
.paper { fill: #fff }
.box { fill: #f4f6fa; stroke: #556 }
.dashed { stroke-dasharray: 5 4 }
.arrow { fill: none; stroke: #556; marker-end: url(#head) }
text { font: 15px monospace; fill: #112; dominant-baseline: central; paint-order: stroke; stroke: #f4f6fa; stroke-width: 4 }
</style>
<marker id="head" markerWidth="9" markerHeight="8" refX="9" refY="4" orient="auto"><path d="M0 0L9 4L0 8" fill="#556"/></marker>"##;

#[derive(Default)]
pub struct Figure {
    title: String,
    blocks: Vec<FigureBlock>,
    /// An SVG path for each edge.
    arrows: Vec<String>,
    labels: Vec<FigureLabel>,
    /// Whether any box has had some of its text cut.
    pub is_abridged: bool,
    /// The least and the greatest coordinates.
    bounds: Option<[Point; 2]>,
}

struct FigureBlock {
    corner: Point,
    size: Point,
    lines: Vec<FigureLabel>,
    is_dashed: bool,
}

struct FigureLabel {
    at: Point,
    text: String,
}

fn size_of_text(characters: usize, lines: usize) -> Point {
    Point::new((characters as f64 * CHARACTER_WIDTH).ceil(), lines as f64 * LINE_HEIGHT)
}

impl Figure {
    pub fn of(title: &str, graph: &Graph) -> Figure {
        let texts: Vec<Vec<String>> = graph.nodes.iter().map(|node| node.shortened(MOST_LINES, LONGEST_LINE)).collect();
        let size = |lines: &Vec<String>| {
            let longest = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
            size_of_text(longest, lines.len()).add(Point::splat(2.0 * PADDING))
        };
        let sizes: Vec<Point> = texts.iter().map(size).collect();
        let label_size = |label: &str| size_of_text(label.len().max(1), 1);
        let (corners, routes) = placing::place(&sizes, &graph.edges, label_size);

        let is_cut = |(node, lines): (&Node, &Vec<String>)| !node.lines.iter().map(|line| line.trim_start()).eq(lines);
        let is_abridged = graph.nodes.iter().zip(&texts).any(is_cut);
        let mut figure = Figure { title: title.into(), is_abridged, ..Figure::default() };
        for (((node, lines), corner), size) in graph.nodes.iter().zip(texts).zip(corners).zip(sizes) {
            let at = |row: usize| corner.add(Point::new(PADDING, PADDING + (row as f64 + 0.5) * LINE_HEIGHT));
            let lines = lines.into_iter().enumerate().map(|(row, text)| FigureLabel { at: at(row), text }).collect();
            figure.blocks.push(FigureBlock { corner, size, lines, is_dashed: node.is_dashed });
            figure.cover(corner);
            figure.cover(corner.add(size));
        }
        for (edge, route) in graph.edges.iter().zip(routes) {
            figure.add_arrow(&route.curve);
            if !edge.label.is_empty() {
                figure.labels.push(FigureLabel { at: route.label, text: edge.label.into() });
                figure.cover(route.label.sub(label_size(edge.label).scale(0.5)));
                figure.cover(route.label.add(label_size(edge.label).scale(0.5)));
            }
        }
        figure
    }

    fn add_arrow(&mut self, curve: &[(Point, Point)]) {
        let mut path = String::new();
        for (position, &(first, second)) in curve.iter().enumerate() {
            let [before, between] = match position {
                0 => ["M", "C"],
                1 => [" ", " "],
                _ => ["S", " "],
            };
            path += &format!("{before}{:.0} {:.0}{between}{:.0} {:.0}", first.x, first.y, second.x, second.y);
            self.cover(first);
            self.cover(second);
        }
        self.arrows.push(path);
    }

    fn cover(&mut self, point: Point) {
        let [least, greatest] = self.bounds.get_or_insert([point; 2]);
        *least = Point::new(least.x.min(point.x), least.y.min(point.y));
        *greatest = Point::new(greatest.x.max(point.x), greatest.y.max(point.y));
    }

    /// Its left, top, width and height.
    fn frame(&self) -> [i64; 4] {
        let [least, greatest] = self.bounds.unwrap_or([Point::zero(); 2]);
        let (corner, size) = (least.sub(Point::splat(PADDING)), greatest.sub(least).add(Point::splat(2.0 * PADDING)));
        [corner.x, corner.y, size.x, size.y].map(|length| length.round() as i64)
    }

    /// An image that stands alone, with its title at the top.
    pub fn svg(&self) -> String {
        let [left, top, width, height] = self.frame();
        let title = size_of_text(self.title.chars().count(), 1).add(Point::splat(2.0 * PADDING));
        let (width, top, height) = (width.max(title.x as i64), top - title.y as i64, height + title.y as i64);
        let text = |at: Point, words: &str, anchor: &str| {
            format!(r#"<text x="{:.0}" y="{:.0}" text-anchor="{anchor}">{}</text>"#, at.x, at.y, escape_xml(words))
        };
        let mut parts = vec![
            format!(
                r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="{left} {top} {width} {height}">"#
            ),
            SVG_DEFINITIONS.into(),
            format!(r#"<rect class="paper" x="{left}" y="{top}" width="{width}" height="{height}"/>"#),
            text(Point::new(left as f64 + PADDING, top as f64 + title.y / 2.0), &self.title, "start"),
        ];
        parts.extend(self.arrows.iter().map(|arrow| format!(r#"<path class="arrow" d="{arrow}"/>"#)));
        parts.extend(self.labels.iter().map(|label| text(label.at, &label.text, "middle")));
        for FigureBlock { corner: Point { x, y }, size, lines, is_dashed } in &self.blocks {
            let (class, Point { x: width, y: height }) = (if *is_dashed { "box dashed" } else { "box" }, size);
            parts.push(format!(
                r#"<rect class="{class}" x="{x:.0}" y="{y:.0}" width="{width}" height="{height}" rx="6"/>"#
            ));
            parts.extend(lines.iter().map(|line| text(line.at, &line.text, "start")));
        }
        parts.join("\n") + "\n</svg>\n"
    }
}

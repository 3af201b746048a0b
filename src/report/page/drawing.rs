//! Lays out the control-flow graph and the dominator tree. layout-rs finds the places, and `graph.html` draws them.

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::Point;
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use serde_json::{Value, json};

use crate::analysis::cfg::Cfg;
use crate::diagnostic::{Sources, words};
use crate::ir::{FuncId, Program};
use crate::limits;
use crate::report::views;
use crate::report::views::graph::{Graph, Node};

const MOST_FUNCTIONS: usize = 12;
/// A block's text is cut to this many lines, of this many characters.
const MOST_LINES: usize = 9;
const LONGEST_LINE: usize = 38;
/// In pixels, for the 15-pixel monospace of `page.css`.
const CHARACTER_WIDTH: f64 = 9.1;
const LINE_HEIGHT: f64 = 19.0;
const PADDING: f64 = 8.0;

#[derive(Default)]
pub struct Figure {
    pub title: String,
    pub blocks: Vec<Block>,
    pub arrows: Vec<Curve>,
    pub labels: Vec<Label>,
    /// The least and the greatest coordinates.
    bounds: Option<[Point; 2]>,
}

pub struct Block {
    pub corner: Point,
    pub size: Point,
    pub lines: Vec<Label>,
    pub is_dashed: bool,
}

pub struct Label {
    pub at: Point,
    pub text: String,
}

pub struct Curve {
    /// An SVG path.
    pub path: String,
    /// Whether it goes up the page, and so has its head at the start.
    pub is_back: bool,
}

/// For each of the two views, the numbers of its figures, and in place of those that are left out, why.
pub fn graphs(program: &Program, entry: Option<FuncId>, sources: &Sources, figures: &mut Vec<Figure>) -> Value {
    let mut shown = [vec![], vec![]];
    for id in entry.into_iter().chain(program.ids().filter(|&id| Some(id) != entry)).take(MOST_FUNCTIONS) {
        let (name, blocks) = (&program[id].name, Cfg::of(&program[id]).blocks.len());
        for (view, shown) in ["cfg", "dom"].into_iter().zip(&mut shown) {
            if blocks > limits::DRAWN_BLOCKS {
                let (blocks, most) = (words::count(blocks, "block"), limits::DRAWN_BLOCKS);
                shown.push(json!(format!(
                    "`{name}` has {blocks}, and at most {most} are drawn. `irlang show {view}` lists them."
                )));
                continue;
            }
            let pictures = views::find(view).expect("the view exists").pictures(program, Some(id), sources);
            shown.push(json!(figures.len()));
            figures.push(Figure::of(name, &pictures[0].graphs[0]));
        }
    }
    if let more @ 1.. = program.functions.len().saturating_sub(MOST_FUNCTIONS) {
        let note = format!("Not drawn: {}.", words::count(more, "more function"));
        shown.iter_mut().for_each(|shown| shown.push(json!(note)));
    }
    json!({ "cfg": shown[0], "dom": shown[1] })
}

/// The title, the first steps and the last one, which says where the block leads.
fn shortened(node: &Node) -> Vec<String> {
    let cut = |line: &String| {
        let kept: String = line.trim_start().chars().take_while(|&c| c != '\n').take(LONGEST_LINE).collect();
        if kept == line.trim_start() { kept } else { kept + "…" }
    };
    let mut lines: Vec<String> = node.lines.iter().map(cut).collect();
    if lines.len() > MOST_LINES {
        let middle = MOST_LINES - 3..lines.len() - 2;
        lines.splice(middle.clone(), [format!("… {} more", middle.len())]);
    }
    lines
}

impl Figure {
    fn of(title: &str, graph: &Graph) -> Figure {
        let texts: Vec<Vec<String>> = graph.nodes.iter().map(shortened).collect();
        let mut layout = VisualGraph::new(Orientation::TopToBottom);
        let add = |lines: &Vec<String>| {
            let longest = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
            let size = Point::new(longest as f64 * CHARACTER_WIDTH, lines.len() as f64 * LINE_HEIGHT);
            let (shape, size) = (ShapeKind::new_box(""), size.add(Point::splat(2.0 * PADDING)));
            layout.add_node(Element::create(shape, StyleAttr::simple(), Orientation::TopToBottom, size))
        };
        let handles: Vec<_> = texts.iter().map(add).collect();
        for edge in &graph.edges {
            layout.add_edge(Arrow::simple(edge.label), handles[edge.from], handles[edge.to]);
        }
        let mut figure = Figure { title: title.into(), ..Figure::default() };
        layout.do_it(false, false, false, &mut figure);
        for ((node, lines), handle) in graph.nodes.iter().zip(texts).zip(handles) {
            let (corner, size) = (layout.pos(handle).bbox(false).0, layout.pos(handle).size(false));
            let line = |(row, text)| Label {
                at: corner.add(Point::new(PADDING, PADDING + (row as f64 + 0.5) * LINE_HEIGHT)),
                text,
            };
            let lines = lines.into_iter().enumerate().map(line).collect();
            figure.blocks.push(Block { corner, size, lines, is_dashed: node.is_dashed });
        }
        figure
    }

    fn cover(&mut self, point: Point) {
        let [least, greatest] = self.bounds.get_or_insert([point; 2]);
        *least = Point::new(least.x.min(point.x), least.y.min(point.y));
        *greatest = Point::new(greatest.x.max(point.x), greatest.y.max(point.y));
    }

    /// Its left, top, width and height.
    pub fn frame(&self) -> [i64; 4] {
        let [least, greatest] = self.bounds.unwrap_or([Point::zero(); 2]);
        let (corner, size) = (least.sub(Point::splat(PADDING)), greatest.sub(least).add(Point::splat(2.0 * PADDING)));
        [corner.x, corner.y, size.x, size.y].map(|length| length.round() as i64)
    }
}

impl RenderBackend for Figure {
    fn draw_rect(&mut self, corner: Point, size: Point, _: &StyleAttr, _: Option<String>, _: Option<ClipHandle>) {
        self.cover(corner);
        self.cover(corner.add(size));
    }

    /// Only edges have text here.
    fn draw_text(&mut self, at: Point, text: &str, _: &StyleAttr) {
        if !text.is_empty() {
            self.cover(at.add(Point::new(text.len() as f64 * CHARACTER_WIDTH / 2.0, 0.0)));
            self.labels.push(Label { at, text: text.into() });
        }
    }

    /// The first pair is the start and its control point. Each later one is a control point and where it leads.
    fn draw_arrow(
        &mut self,
        points: &[(Point, Point)],
        _: bool,
        heads: (bool, bool),
        _: &StyleAttr,
        _: Option<String>,
        _: &str,
    ) {
        let mut path = String::new();
        for (position, &(first, second)) in points.iter().enumerate() {
            let [before, between] = match position {
                0 => ["M", "C"],
                1 => [" ", " "],
                _ => ["S", " "],
            };
            path += &format!("{before}{:.0} {:.0}{between}{:.0} {:.0}", first.x, first.y, second.x, second.y);
            self.cover(first);
            self.cover(second);
        }
        self.arrows.push(Curve { path, is_back: heads.0 });
    }

    // No shape that is used here needs these.
    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}
    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}
    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}

//! Finds places for a graph's boxes and routes for its edges, with layout-rs.
//!
//! Its last stage nudges the bends of edges, and panics when it has pushed two of them too close, as it does on three
//! nested loops. That stage leaves boxes alone, so here every bend is a box until all have their places.

use layout::adt::dag::NodeHandle;
use layout::core::base::Orientation::TopToBottom;
use layout::core::geometry::{Point, Position};
use layout::core::style::StyleAttr;
use layout::std_shapes::render::generate_curve_for_elements;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use layout::topo::optimizer::EdgeCrossOptimizer;
use layout::topo::placer::Placer;

use crate::graph::{BlockIds, FlowGraph};
use crate::views::graph::Edge;

/// The room that is kept clear around a box, in pixels.
const MARGIN: Point = Point { x: 24.0, y: 14.0 };
/// How far a curve keeps its direction.
const STIFFNESS: f64 = 14.0;

pub struct Route {
    pub label: Point,
    /// The start and its control point, then for each stretch a control point and where it leads.
    pub curve: Vec<(Point, Point)>,
}

fn boxed(size: Point) -> Element {
    let pos = Position::new(Point::zero(), size, Point::zero(), MARGIN);
    Element { pos, ..Element::create(ShapeKind::new_box(""), StyleAttr::simple(), TopToBottom, size) }
}

/// What orders the boxes down the page: reverse postorder from the first, after those that it does not reach. Blocks may
/// be written in any order, so their positions would not do.
fn ranks(count: usize, edges: &[Edge]) -> Vec<(Option<usize>, usize)> {
    let mut successors = vec![BlockIds::new(); count + 1];
    for edge in edges {
        successors[edge.from].push(edge.to);
    }
    let flow = FlowGraph::new(0, count, successors);
    (0..count).map(|node| (flow.position(node), node)).collect()
}

/// The corner of each box, and the route of each edge. An edge that closes a cycle runs up the page.
pub fn place(sizes: &[Point], edges: &[Edge], label_size: impl Fn(&str) -> Point) -> (Vec<Point>, Vec<Route>) {
    let mut graph = VisualGraph::new(TopToBottom);
    let boxes: Vec<NodeHandle> = sizes.iter().map(|&size| graph.add_node(boxed(size))).collect();
    let ranks = ranks(sizes.len(), edges);
    let runs_up = |edge: &Edge| ranks[edge.from] > ranks[edge.to];
    let add_label = |edge: &Edge| {
        let (upper, lower) = if runs_up(edge) { (edge.to, edge.from) } else { (edge.from, edge.to) };
        let label = graph.add_node(boxed(label_size(edge.label)));
        graph.add_edge(Arrow::simple(""), boxes[upper], label);
        if edge.from != edge.to {
            graph.add_edge(Arrow::simple(""), label, boxes[lower]);
        }
        label
    };
    let labels: Vec<NodeHandle> = edges.iter().map(add_label).collect();
    graph.to_valid_dag();
    // Without its optimisations, a label stays just under the upper box.
    graph.split_long_edges(true);
    EdgeCrossOptimizer::new(&mut graph.dag).optimize();
    for bend in graph.iter_nodes().skip(boxes.len() + labels.len()) {
        *graph.element_mut(bend) = boxed(Point::splat(2.0));
    }
    Placer::new(&mut graph).layout(false);
    for bend in graph.iter_nodes().skip(boxes.len()) {
        graph.element_mut(bend).shape = ShapeKind::Connector(None);
    }

    let route = |(edge, &label): (&Edge, &NodeHandle)| {
        let chain = |next: fn(&VisualGraph, NodeHandle) -> &Vec<NodeHandle>| {
            let onward = |&node: &NodeHandle| next(&graph, node).first().copied().filter(|_| graph.is_connector(node));
            Vec::from_iter(std::iter::successors(Some(label), onward).skip(1))
        };
        let above = chain(VisualGraph::preds);
        let below = if edge.from == edge.to { above.clone() } else { chain(VisualGraph::succ) };
        let nodes = above.into_iter().rev().chain([label]).chain(below);
        let mut elements: Vec<Element> = nodes.map(|node| graph.element(node).clone()).collect();
        if runs_up(edge) {
            elements.reverse();
        }
        let curve = generate_curve_for_elements(&elements, &Arrow::simple(""), STIFFNESS);
        Route { label: graph.pos(label).center(), curve }
    };
    (boxes.iter().map(|&node| graph.pos(node).bbox(false).0).collect(), edges.iter().zip(&labels).map(route).collect())
}

#[test]
fn any_graph_is_placed_with_no_box_on_another() {
    let mut random = fastrand::Rng::with_seed(0);
    for count in crate::tests::properties::seeds().map(|round| 1 + round as usize % 14) {
        let sizes = Vec::from_iter((0..count).map(|_| Point::new(random.u8(30..).into(), random.u8(30..).into())));
        let edge = |_| Edge { from: random.usize(..count), to: random.usize(..count), label: "" };
        let edges = Vec::from_iter((0..count * 3 / 2).map(edge));
        let (corners, routes) = place(&sizes, &edges, |_| Point::new(36.0, 18.0));
        assert_eq!(routes.len(), edges.len());
        for (a, b) in (0..count).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let before = |a: usize, b: usize| {
                corners[a].x + sizes[a].x <= corners[b].x || corners[a].y + sizes[a].y <= corners[b].y
            };
            assert!(before(a, b) || before(b, a));
        }
    }
}

#[test]
fn a_block_is_drawn_below_the_one_that_leads_to_it_wherever_it_is_written() {
    let edges = [(0, 2), (2, 1)].map(|(from, to)| Edge { from, to, label: "" });
    let (corners, _) = place(&[Point::splat(40.0); 3], &edges, |_| Point::splat(18.0));
    assert!(corners[0].y < corners[2].y && corners[2].y < corners[1].y);
}

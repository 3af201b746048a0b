//! Spaces whose points and arrows are small enough to work out on paper.

use super::{Kind, Position, Space};
use crate::diagnostic::Sources;
use crate::views::{Shown, Style, find};
use crate::{load, report};

fn shown(body: &str, style: Style) -> Shown {
    let mut sources = Sources::default();
    let text = format!("func f(a: int32[w, h], b: int32[n], low: int32, high: int32) {{ {body} }}");
    let program = load::from_text("test.hir", text, &mut sources).unwrap();
    find("deps").unwrap().show(&program, None, style, &sources).unwrap()
}

fn spaces(body: &str) -> Vec<Space> {
    let Shown::Pictures { mut pictures, .. } = shown(body, Style::Text) else { panic!("no pictures") };
    pictures.remove(0).spaces
}

fn space(body: &str) -> Space {
    let mut all = spaces(body);
    assert_eq!(all.len(), 1);
    all.remove(0)
}

/// The numbers, with `/` between rows and `.` where there is no point.
fn order(space: &Space) -> String {
    let [least, greatest] = super::corners(&space.points);
    let cell = |at| space.points.iter().find(|point| point.at == at).map_or(".".into(), |point| point.step.to_string());
    let row = |row| Vec::from_iter((least[1]..=greatest[1]).map(|column| cell([row, column]))).join(" ");
    Vec::from_iter((least[0]..=greatest[0]).map(row)).join(" / ")
}

fn arrows(space: &Space, kind: Kind) -> Vec<[Position; 2]> {
    let mut ends = Vec::from_iter(space.arrows.iter().filter(|it| it.kind == kind).map(|it| [it.from, it.to]));
    ends.sort_unstable();
    ends
}

#[test]
fn each_kind_has_its_own_arrows() {
    let space = space("for (y, 1, 2) { for (x, 0, 2) { a[x, y] = a[x + 1, y - 1] + a[x + 1, y]; b[x] = 0 } }");
    assert_eq!(order(&space), "1 2 / 3 4");
    assert_eq!(arrows(&space, Kind::Flow), [[[1, 1], [2, 0]]]);
    assert_eq!(arrows(&space, Kind::Anti), [[[1, 0], [1, 1]], [[2, 0], [2, 1]]]);
    assert_eq!(arrows(&space, Kind::Output), [[[1, 0], [2, 0]], [[1, 1], [2, 1]]]);
    assert!(space.notes.is_empty());
}

#[test]
fn a_triangle_is_drawn_by_the_values_of_its_variables() {
    let expected = "1 2 3 / . 4 5 / . . 6";
    assert_eq!(order(&space("for (i, 0, 3) { let rest = 3 - i; for (j, i, rest) { a[j, i] = 0 } }")), expected);
    assert_eq!(order(&space("for (i, 0, 3) { for (j, 0, 3) { if (j < i) { continue }; a[j, i] = 0 } }")), expected);
    assert_eq!(order(&space("for (i, 0, 4) { for (j, i/2, 1) { a[j, i] = 0 } }")), "1 . / 2 . / . 3 / . 4");
}

#[test]
fn the_points_of_a_wavefront_share_a_number() {
    let space = space(
        "for (t, 2, 5) { let first = max(1, t - 3); parallel (y, first, min(3, t - 1) - first + 1) {
           let x = t - y; a[x, y] = a[x - 1, y] + a[x, y - 1] } }",
    );
    assert_eq!(order(&space), "1 . . / 2 2 . / 3 3 3 / . 4 4 / . . 5");
    assert_eq!(space.arrows.len(), 12);
    assert!(space.arrows.iter().all(|arrow| matches!(arrow.distance(), [1, 0 | 1]) && arrow.kind == Kind::Flow));
    assert_eq!(space.notes, ["Points with one number may run at once."]);
}

#[test]
fn the_rows_of_a_parallel_outer_loop_start_together() {
    assert_eq!(order(&space("parallel (y, 0, 2) { for (x, 0, 3) { a[x, y] = 0 } }")), "1 2 3 / 1 2 3");
}

#[test]
fn tiles_are_drawn_on_the_plane_that_they_cover() {
    for body in [
        "for (y.o, 0, 2) { for (x.o, 0, 2) { for (y.i, 0, min(2, 3 - y.o*2)) { let y = y.o*2 + y.i
           for (x.i, 0, 2) { let x = x.o*2 + x.i; a[x, y] = 0 } } } }",
        "for (yy, 0, 2) { for (xx, 0, 2) { for (y, yy*2, 2 - yy) { for (x, xx*2, 2) { a[x, y] = 0 } } } }",
    ] {
        let space = space(body);
        assert_eq!(space.title, "iterations of (y, x)");
        assert_eq!(order(&space), "1 2 5 6 / 3 4 7 8 / 9 10 11 12");
        assert_eq!(Vec::from_iter(space.points.iter().flat_map(|it| it.tile)), [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 3]);
    }
}

#[test]
fn a_deeper_nest_has_a_space_for_each_loop_and_the_next() {
    let all = spaces("if (n > 99) { for (t, 3, 2) { for (y, 0, 2) { for (x, 0, 2) { b[y] = b[y] + x } } } }");
    assert_eq!(
        all.iter().map(|it| &it.title).collect::<Vec<_>>(),
        ["iterations of (t, y)", "iterations of (y, x), with t = 3"]
    );
    assert_eq!(arrows(&all[0], Kind::Flow), [[[3, 0], [4, 0]], [[3, 1], [4, 1]]]);
    assert_eq!(arrows(&all[1], Kind::Flow), [[[0, 0], [0, 1]], [[1, 0], [1, 1]]]);
}

#[test]
fn stand_ins_are_stated_and_chosen_so_that_there_is_something_to_see() {
    for (body, values, points) in [
        ("for (y, 0, h) { for (x, 1, w - 1) { a[x, y] = n } }", "w = 6, h = 6", 30),
        ("for (y, 0, n) { for (x, 2*y, n) { b[x] = 0 } }", "n = 4", 16),
        ("for (y, low, high - low) { for (x, 0, 2) { b[x] = 0 } }", "low = 1, high = 6", 10),
        ("let m = b[0]; for (y, 0, m) { for (x, 0, 2) { b[x] = 0 } }", "m = 6", 12),
        ("for (k, 0, 4) { for (y, 0, k) { for (x, 0, k) { b[x] = 0 } } }", "k = 3", 9),
    ] {
        let space = spaces(body).pop().unwrap();
        assert_eq!((space.title, space.points.len()), (format!("iterations of (y, x), with {values}"), points));
    }
}

#[test]
fn only_a_corner_of_a_huge_nest_is_visited() {
    let space = space("for (y, 0, 2000000000) { for (x, -y, 2000000000) { a[x, y] = a[x, y - 1] } }");
    assert_eq!((super::corners(&space.points), space.points.len()), ([[0, 0], [7, 7]], 64));
    assert_eq!((space.arrows.len(), &space.notes[..]), (56, &["The nest goes on beyond these points.".into()][..]));
}

#[test]
fn a_place_that_is_declared_again_is_a_new_place() {
    let space =
        space("for (y, 0, 2) { var sum = 0; for (x, 0, 2) { allocate t[int32 * 1]; t[0] = x; sum = sum + t[0] } }");
    assert_eq!(arrows(&space, Kind::Flow), [[[0, 0], [0, 1]], [[1, 0], [1, 1]]]);
}

#[test]
fn only_the_lanes_and_arms_that_run_make_arrows() {
    let vector =
        space("for (y, 0, 1) { for (x, 0, 3) { predicate (ramp(0, 1, 2) < x2(2 - x)) b[ramp(x, 1, 2)] = x2(0) } }");
    assert_eq!(arrows(&vector, Kind::Output), [[[0, 0], [0, 1]]]);
    let lazy = space("for (y, 0, 1) { for (x, 0, 3) { b[x] = if_then_else(x == 2, b[x - 1], 0) } }");
    assert_eq!(arrows(&lazy, Kind::Flow), [[[0, 1], [0, 2]]]);
}

#[test]
fn what_cannot_be_drawn_is_said() {
    for (inner, note) in [
        ("for (x, 0, 2) { b[a[x, y]] = 0 }", "No arrows are drawn for `b` where a subscript depends on data."),
        ("for (x, 0, b[y]) { a[x, y] = 0 }", "They are not drawn, since the bounds of `x` depend on data."),
        ("for (x, 0, 2) { if (b[x] > 0) { a[x, y] = 0 } }", "A test that depends on data is taken both ways."),
        (
            "b[y] = 0; for (x, 0, 2) { a[x, y] = b[y] }",
            "Dependences on statements outside the inner loop are not drawn.",
        ),
        (
            "for (x, 0, 2000000000) { if (x < 0) { b[x] = 0 } }",
            "They are not drawn, since they take too long to follow.",
        ),
    ] {
        let space = space(&format!("for (y, 0, 2) {{ {inner} }}"));
        assert_eq!((space.arrows.len(), &space.notes[..]), (0, &[note.to_string()][..]));
    }
}

#[test]
fn the_text_has_a_grid_for_each_kind_and_lists_long_arrows() {
    let body = "for (y, 0, 2) { for (x, 0, 3) { a[x, y] = a[x - 1, y - 1] + a[x - 2, y] + a[x, y + 1] } }";
    let expected = "  iterations of (y, x)
    flow                  anti
    y\\x │  0    1    2    y\\x │  0    1    2
      0 │  1    2    3      0 │  1    2    3
        │    ↘    ↘           │  ↓    ↓    ↓
      1 │  4    5    6      1 │  4    5    6
    2 longer flow arrows, of distance (0, 2), such as (0, 0) → (0, 2)
";
    let text = report::view::draw(&shown(body, Style::Text));
    assert!(text.ends_with(expected), "{text}");
}

#[test]
fn the_pictures_have_every_point_and_arrow() {
    let body = "for (y, 0, 2) { parallel (x, 0, 3) { a[x, y] = a[x, y - 1] } }";
    let (dot, svg) = (report::view::draw(&shown(body, Style::Dot)), report::space::svg::draw(&space(body)).unwrap());
    // The legend has an arrow too.
    assert_eq!(["shape=circle", "style=solid", "rounded"].map(|part| dot.matches(part).count()), [6, 4, 2]);
    assert_eq!(["<circle", "C", "rx="].map(|part| svg.replace("currentColor", "").matches(part).count()), [6, 4, 2]);
}

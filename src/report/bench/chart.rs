//! The results of `irlang bench` as an SVG chart: a line for each program, with a mark at each pipeline's ratio.
//!
//! The axis is logarithmic, so that halving and doubling look equally large. Marks differ in shape as well as in colour,
//! so that the chart can be printed in grey.

use super::{coverage, decimal};
use crate::destination::CHART_MARK;
use crate::diagnostic::words;
use crate::report::escape_xml;
use crate::suite::results::{Results, Row};

const MARGIN: f64 = 16.0;
const AXIS_WIDTH: f64 = 440.0;
/// The height of a line of text, and about the width of one of its characters.
const LINE: f64 = 13.0;
const CHARACTER: f64 = 6.3;
/// The height over which the marks of one line are spread.
const STAGGER: f64 = 7.0;
/// Longer names and lists of passes are cut short.
const LONGEST_LABEL: usize = 48;
/// These colours are told apart by most people who are colour-blind.
const COLOURS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
/// As paths from the mark's centre: a circle, a square, a triangle, a diamond, and a triangle upside down.
const SHAPES: [&str; 5] = [
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "m-3-3h6v6h-6z",
    "m0-4l4 7h-8z",
    "m0-4.2l4.2 4.2-4.2 4.2-4.2-4.2z",
    "m0 4l4-7h-8z",
];

pub fn svg(results: &Results) -> String {
    let means: Vec<Option<f64>> = (0..results.contenders.len()).map(|column| results.mean(column).value).collect();
    let longest =
        |length: &dyn Fn(&Row) -> usize| results.rows.iter().map(length).max().unwrap_or(0) as f64 * CHARACTER;
    let groups = longest(&|row| row.group.map_or(0, |group| group.len() + 2));
    let names = longest(&|row| label(&row.name).chars().count().max("geometric mean".len()));
    let all_ratios = results.rows.iter().flat_map(|row| ratios(results, row)).flatten();
    let axis = Axis::covering(all_ratios, MARGIN + groups + names + 16.0);
    let mut chart =
        Chart { width: axis.left + AXIS_WIDTH + MARGIN, axis, y: MARGIN, back: String::new(), front: String::new() };

    chart.legend(results);
    let top = chart.y + 1.6 * LINE;
    chart.y = top + 4.0;
    chart.row("geometric mean", r#"font-weight="bold""#, &means, "");
    chart.y += 4.0;
    let mut group = None;
    for (position, row) in results.rows.iter().enumerate() {
        if position == 0 || row.group != group {
            group = row.group;
            chart.start_group(group.unwrap_or_default());
        }
        chart.row(&label(&row.name), "", &ratios(results, row), &failures(results, row));
    }
    chart.ticks(top, &results.measure.name);

    let (width, height) = (chart.width.ceil(), (chart.y + MARGIN).ceil());
    let size = format!(r#"width="{width}" height="{height}" viewBox="0 0 {width} {height}""#);
    let style = r##"font-family="Helvetica, Arial, sans-serif" font-size="11" fill="#222""##;
    let title = format!("<title>{} after optimisation, for each program</title>", escape_xml(&results.measure.name));
    let paper = r##"<rect width="100%" height="100%" fill="#fff"/>"##;
    let start = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" role="img" {size} {style}>"#);
    format!("{CHART_MARK}\n{start}\n{title}\n{paper}\n{}{}</svg>\n", chart.back, chart.front)
}

fn ratios(results: &Results, row: &Row) -> Vec<Option<f64>> {
    (0..results.contenders.len()).map(|column| row.outcome(column)?.ratio(&results.measure)).collect()
}

/// What stands beside a program's line in place of the marks that failures have left out.
fn failures(results: &Results, row: &Row) -> String {
    let Ok(runs) = &row.runs else { return "does not run".into() };
    let pairs = results.contenders.iter().zip(&runs.outcomes);
    let failed = pairs.filter_map(|(contender, outcome)| Some((label(&contender.name), outcome.failure()?.name())));
    words::joined(failed.map(|(name, failure)| format!("{name}: {failure}")), ", ")
}

/// The end of a path says more than its start.
fn label(text: &str) -> String {
    let excess = text.chars().count().saturating_sub(LONGEST_LABEL);
    if excess == 0 { text.into() } else { format!("…{}", text.chars().skip(excess + 1).collect::<String>()) }
}

struct Axis {
    left: f64,
    /// The ratios at its two ends.
    least: f64,
    greatest: f64,
}

impl Axis {
    /// It always holds 1, and has some room beyond the furthest marks.
    fn covering(ratios: impl Iterator<Item = f64>, left: f64) -> Axis {
        let (least, greatest) = ratios.fold((0.9, 1.0), |(low, high), ratio| (ratio.min(low), ratio.max(high)));
        let room = libm::pow(greatest / least, 0.04);
        Axis { left, least: least / room, greatest: greatest * room }
    }

    fn x(&self, ratio: f64) -> f64 {
        self.left + AXIS_WIDTH * libm::log(ratio / self.least) / libm::log(self.greatest / self.least)
    }

    /// Round ratios, with room for their labels. The roundest have the first choice of place.
    fn ticks(&self) -> Vec<f64> {
        let mut ticks = vec![1.0];
        for hundredths in [100, 500, 200, 300, 700, 400, 600, 800, 900, 150, 950, 110, 120] {
            for power in -12..=9 {
                let tick: f64 = format!("{hundredths}e{power}").parse().expect("it is a number");
                let has_room = ticks.iter().all(|&other| (self.x(tick) - self.x(other)).abs() > 34.0);
                if (self.least..=self.greatest).contains(&tick) && has_room {
                    ticks.push(tick);
                }
            }
        }
        ticks
    }
}

/// A chart that is drawn from the top down.
struct Chart {
    axis: Axis,
    width: f64,
    /// How far down the drawing has got.
    y: f64,
    /// The elements so far: rules and grid lines, and the text and marks that lie over them.
    back: String,
    front: String,
}

impl Chart {
    fn text(&mut self, x: f64, middle: f64, attributes: &str, text: &str) {
        self.front +=
            &format!("<text x=\"{x:.1}\" y=\"{:.1}\" {attributes}>{}</text>\n", middle + 3.8, escape_xml(text));
    }

    /// Text that starts at `x`. The chart grows to hold it.
    fn phrase(&mut self, x: f64, middle: f64, attributes: &str, text: &str) {
        self.width = self.width.max(x + text.chars().count() as f64 * CHARACTER + MARGIN);
        self.text(x, middle, attributes, text);
    }

    fn line(&mut self, [x1, y1]: [f64; 2], [x2, y2]: [f64; 2], colour: &str) {
        self.back += &format!("<path d=\"M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}\" stroke=\"{colour}\"/>\n");
    }

    fn mark(&mut self, column: usize, x: f64, y: f64) {
        let (shape, colour) = (SHAPES[column % SHAPES.len()], COLOURS[column % COLOURS.len()]);
        let paint = format!(r#"fill="{colour}" fill-opacity="0.6" stroke="{colour}""#);
        self.front += &format!("<path d=\"M{x:.1} {y:.1}{shape}\" {paint}/>\n");
    }

    fn legend(&mut self, results: &Results) {
        for (column, contender) in results.contenders.iter().enumerate() {
            let mut title = label(&contender.name);
            if contender.name != contender.passes {
                title += &format!(" ({})", words::excerpt(&contender.passes));
            }
            let mean = results.mean(column);
            if let Some(value) = mean.value {
                title += &format!(": geometric mean {}", decimal(value));
            }
            self.mark(column, MARGIN + 4.0, self.y + LINE / 2.0);
            self.phrase(MARGIN + 14.0, self.y + LINE / 2.0, "", &title);
            let form = results.is_lowered(column).then(|| "counted in block form, before and after".to_string());
            for note in coverage(&mean).into_iter().chain(form) {
                self.y += LINE;
                self.phrase(MARGIN + 14.0, self.y + LINE / 2.0, r#"font-style="italic""#, &note);
            }
            self.y += LINE + 3.0;
        }
    }

    fn start_group(&mut self, name: &str) {
        self.line([MARGIN, self.y + 2.0], [self.axis.left + AXIS_WIDTH, self.y + 2.0], "#bbb");
        self.y += 4.0;
        self.text(MARGIN, self.y + LINE / 2.0, r#"font-weight="bold""#, name);
    }

    fn row(&mut self, name: &str, attributes: &str, ratios: &[Option<f64>], failures: &str) {
        let (middle, left, right) = (self.y + LINE / 2.0, self.axis.left, self.axis.left + AXIS_WIDTH);
        self.text(left - 8.0, middle, &format!(r#"text-anchor="end" {attributes}"#), name);
        self.line([left, middle], [right, middle], "#eee");
        for (column, ratio) in ratios.iter().enumerate() {
            if let Some(ratio) = ratio {
                // Each pipeline has a height of its own, so that one mark does not hide an equal one.
                let offset = STAGGER * ((column as f64 + 0.5) / ratios.len() as f64 - 0.5);
                self.mark(column, self.axis.x(*ratio), middle + offset);
            }
        }
        if !failures.is_empty() {
            self.phrase(right + 6.0, middle, r##"fill="#b00020""##, failures);
        }
        self.y += LINE;
    }

    /// The grid from `top` down, with its numbers at both ends and its caption below.
    fn ticks(&mut self, top: f64, measure: &str) {
        let (bottom, centred) = (self.y + 4.0, r#"text-anchor="middle""#);
        for tick in self.axis.ticks() {
            let x = self.axis.x(tick);
            self.line([x, top], [x, bottom], if tick == 1.0 { "#222" } else { "#ddd" });
            for y in [top - 0.6 * LINE, bottom + 0.6 * LINE] {
                self.text(x, y, centred, &tick.to_string());
            }
        }
        self.y = bottom + 2.0 * LINE;
        let caption = format!("{measure} after / before (logarithmic; less is better)");
        self.text(self.axis.left + AXIS_WIDTH / 2.0, self.y, centred, &caption);
    }
}

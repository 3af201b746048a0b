//! Live bytes over the steps of a run, in bounded space.

use crate::engine::Event;

/// More than a chart can show apart.
const MOST_POINTS: usize = 400;

/// What happened in one stretch of steps. Merging stretches loses the dips between them, but never a peak.
#[derive(Clone, Copy)]
struct Stretch {
    step: u64,
    peak: u64,
    last: u64,
}

#[derive(Default)]
pub struct Timeline {
    points: Vec<Stretch>,
    /// A stretch is two to this power steps long.
    coarseness: u32,
}

impl Timeline {
    pub fn observe(&mut self, event: Event) {
        let live = self.points.last().map_or(0, |point| point.last);
        let (step, live) = match event {
            Event::Allocate { bytes, steps, .. } => (steps, live + bytes),
            Event::Release { bytes, steps, .. } => (steps, live - bytes),
            _ => return,
        };
        self.add(Stretch { step, peak: live, last: live });
        while self.points.len() > MOST_POINTS {
            self.coarseness += 1;
            std::mem::take(&mut self.points).into_iter().for_each(|point| self.add(point));
        }
    }

    fn add(&mut self, point: Stretch) {
        match self.points.last_mut() {
            Some(open) if open.step >> self.coarseness == point.step >> self.coarseness => {
                (open.peak, open.last) = (open.peak.max(point.peak), point.last)
            }
            _ => self.points.push(point),
        }
    }

    /// `[step, the most bytes live around then, the bytes live afterwards]` for each change.
    pub fn points(&self) -> Vec<[u64; 3]> {
        self.points.iter().map(|point| [point.step, point.peak, point.last]).collect()
    }
}

#[test]
fn a_long_run_keeps_its_peak_in_few_points() {
    let mut timeline = Timeline::default();
    for steps in 0..10_000 {
        let bytes = if steps == 7_777 { 900 } else { 4 };
        timeline.observe(Event::Allocate { site: 0, buffer: 0, bytes, steps });
        timeline.observe(Event::Release { buffer: 0, bytes, steps });
    }
    let points = timeline.points();
    assert!(points.len() <= MOST_POINTS);
    assert_eq!(Vec::from_iter(points.into_iter().filter(|point| point[1] != 4)), [[7_776, 900, 0]]);
}

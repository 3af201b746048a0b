//! The part of a plane that is drawn. It grows from the first point, for as long as it is small enough.

use super::Position;

pub struct Window {
    longest_side: i64,
    largest_area: i64,
    corners: Option<[Position; 2]>,
    /// Whether some point did not fit. The window only grows, so that point never will.
    pub is_cropped: bool,
}

impl Window {
    /// Room for a square of 6 by 6 that has been skewed.
    pub const WHOLE: Window = Window { longest_side: 11, largest_area: 66, corners: None, is_cropped: false };
    /// For the start of a nest that is larger.
    pub const CORNER: Window = Window { longest_side: 8, largest_area: 64, ..Window::WHOLE };

    /// Zero if the point fits, and otherwise a number that grows with its distance from the window.
    pub fn excess(&self, at: Position) -> i64 {
        let [least, greatest] = self.with(at);
        let [height, width] = [0, 1].map(|axis| greatest[axis] - least[axis] + 1);
        let too_long = (height - self.longest_side).max(0) + (width - self.longest_side).max(0);
        if too_long > 0 { too_long + 1 } else { i64::from(height * width > self.largest_area) }
    }

    pub fn include(&mut self, at: Position) {
        self.corners = Some(self.with(at));
    }

    fn with(&self, at: Position) -> [Position; 2] {
        widened(self.corners.unwrap_or([at; 2]), at)
    }
}

pub fn widened([least, greatest]: [Position; 2], at: Position) -> [Position; 2] {
    [[least[0].min(at[0]), least[1].min(at[1])], [greatest[0].max(at[0]), greatest[1].max(at[1])]]
}

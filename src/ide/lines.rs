//! Places as editors count them, and their conversion to and from bytes.

use serde::{Deserialize, Serialize};

/// Both count from 0. A character is a UTF-16 unit, so an emoji is two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Edit {
    pub range: Range,
    pub text: String,
}

/// Where the lines of a text start. A line ends in LF, CRLF or CR.
pub struct Lines {
    starts: Vec<usize>,
    /// The end of each character that is not ASCII, with how many more bytes than units the text has up to there.
    wide: Vec<(usize, usize)>,
}

impl Lines {
    pub fn of(text: &str) -> Lines {
        let mut starts = vec![0];
        starts.extend(text.match_indices('\n').map(|(at, _)| at + 1));
        starts.extend(text.match_indices('\r').map(|(at, _)| at + 1).filter(|&at| !text[at..].starts_with('\n')));
        starts.sort_unstable();
        let (mut wide, mut surplus) = (Vec::new(), 0);
        if !text.is_ascii() {
            for (at, c) in text.char_indices().filter(|(_, c)| !c.is_ascii()) {
                surplus += c.len_utf8() - c.len_utf16();
                wide.push((at + c.len_utf8(), surplus));
            }
        }
        Lines { starts, wide }
    }

    fn units_before(&self, offset: usize) -> usize {
        let passed = self.wide.partition_point(|&(end, _)| end <= offset);
        offset - passed.checked_sub(1).map_or(0, |last| self.wide[last].1)
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let character = self.units_before(offset) - self.units_before(self.starts[line]);
        Position { line: line as u32, character: character as u32 }
    }

    /// A position past the end of its line is that end, and one in the middle of a character is its start.
    pub fn offset(&self, text: &str, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line as usize) else { return text.len() };
        let mut units = 0;
        for (at, c) in text[start..].char_indices() {
            units += c.len_utf16();
            if units > position.character as usize || c == '\n' || c == '\r' {
                return start + at;
            }
        }
        text.len()
    }
}

//! The versions of the program.

use crate::diagnostic::{Code, Diagnostic};
use crate::ir::Program;
use crate::passes::{Assumption, Remark};

#[derive(Clone, Default)]
pub struct Version {
    pub program: Program,
    /// What made it.
    pub label: String,
    pub remarks: Vec<Remark>,
    /// What the passes that made it took for granted.
    pub assumptions: Vec<Assumption>,
    /// Whether `main` was made from an expression with unknown names.
    pub is_formula: bool,
}

/// Never empty.
pub struct History {
    versions: Vec<Version>,
    position: usize,
}

impl History {
    pub fn starting_with(first: Version) -> History {
        History { versions: vec![first], position: 0 }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn current(&self) -> &Version {
        &self.versions[self.position]
    }

    /// Drops the versions that were undone.
    pub fn push(&mut self, version: Version) {
        self.position += 1;
        self.versions.truncate(self.position);
        self.versions.push(version);
    }

    /// The number of the version that the user named.
    pub fn number(&self, text: &str) -> Result<usize, Diagnostic> {
        text.parse().ok().filter(|&number| number < self.versions.len()).ok_or_else(|| {
            Diagnostic::error(Code::Command, format!("there is no version `{text}`"))
                .help(format!("the versions are 0 to {}; `:history` lists them", self.versions.len() - 1))
        })
    }

    pub fn get(&self, number: usize) -> &Version {
        &self.versions[number]
    }

    /// The last version that was loaded or typed, rather than made by a command.
    pub fn start_of_rewrites(&self) -> usize {
        self.versions[..=self.position].iter().rposition(|version| !version.label.starts_with(':')).unwrap_or(0)
    }

    pub fn current_mut(&mut self) -> &mut Version {
        &mut self.versions[self.position]
    }

    /// Says whether there is such a version.
    pub fn go_to(&mut self, number: usize) -> bool {
        let exists = number < self.versions.len();
        self.position = if exists { number } else { self.position };
        exists
    }

    pub fn list(&self) -> String {
        let row = |(number, version): (usize, &Version)| {
            format!("{} [{number}] {}\n", if number == self.position { '*' } else { ' ' }, version.label)
        };
        self.versions.iter().enumerate().map(row).collect()
    }
}

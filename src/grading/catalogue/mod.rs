//! The assignments that are built in. Each has a folder here with its handout, settings and starter code.

use super::assignment::{Assignment, Task};
use crate::diagnostic::{Code, Diagnostic, Sources, words};

pub const SETTINGS_FILE: &str = "assignment.toml";

pub struct Template {
    pub name: &'static str,
    handout: &'static str,
    settings: &'static str,
    /// The name and the text of the file that students complete and hand in.
    pub starter: (&'static str, &'static str),
    tests: &'static [(&'static str, &'static str)],
}

macro_rules! template {
    ($name:literal, $starter:literal, $folder:literal: $($test:literal)*) => {
        Template {
            name: $name,
            handout: concat!(include_str!(concat!($name, "/README.md")), include_str!("marks.md")),
            settings: concat!(include_str!(concat!($name, "/assignment.toml")), include_str!("limits.toml")),
            starter: ($starter, include_str!(concat!($name, "/", $starter))),
            tests: &[$((concat!("tests/", $test, ".hir"), include_str!(concat!($folder, "/", $test, ".hir")))),*],
        }
    };
}

/// In the order of a course.
pub static TEMPLATES: [Template; 7] = [
    template!("dce", "dce.py", "../../../examples/grading": "dce_assertion" "dce_next_iteration" "dce_overwritten" "dce_read_through_ref" "dce_unused_call"),
    template!("lvn", "lvn.py", "lvn/tests": "calls" "loads" "lookalikes" "overwritten" "repeated"),
    template!("reaching", "reaching.py", "reaching/tests": "branch" "buffers" "loop" "odd_edges" "straight"),
    template!("dominators", "dominators.py", "dominators/tests": "back_to_entry" "diamond" "loop" "nested" "two_entries" "unreachable"),
    template!("ssa", "ssa.py", "ssa/tests": "diamond" "has_phi" "loop" "nested" "odd_edges" "two_entries"),
    template!("licm", "licm.py", "../../../examples/grading": "licm_call_writes" "licm_changing_var" "licm_early_exit" "licm_empty_loop" "licm_guarded_load" "licm_nest" "licm_store_in_loop" "licm_while"),
    template!("rules", "peephole.rules", "rules/tests": "blur" "checksum" "collatz" "digits" "motion" "scramble" "search" "sieve"),
];

pub fn find(name: &str) -> Result<&'static Template, Diagnostic> {
    TEMPLATES.iter().find(|template| template.name == name).ok_or_else(|| {
        let names = words::list(TEMPLATES.iter().map(|template| template.name), "or");
        let message = format!("there is no assignment `{}`", words::excerpt(name));
        Diagnostic::error(Code::Input, message).help(format!("choose {names}"))
    })
}

impl Template {
    pub fn assignment(&self) -> Assignment {
        let source = Sources::default().add(SETTINGS_FILE, self.settings.into());
        source.and_then(|source| Assignment::read(&source)).expect("the built-in assignments are valid")
    }

    /// The path and the text of each file to hand out.
    pub fn files(&self) -> Vec<(&'static str, String)> {
        let mut files =
            vec![("README.md", self.handout), ("language.md", include_str!("../../../docs/language.md")), self.starter];
        files.extend(self.tests);
        let mut settings = self.settings.to_string();
        if self.assignment().task() != Task::Rules {
            settings += include_str!("languages.toml");
            files.push(("python.md", include_str!("../../../docs/python.md")));
            files.push(("json.md", include_str!("../../../docs/json.md")));
        }
        files.into_iter().map(|(path, text)| (path, text.into())).chain([(SETTINGS_FILE, settings)]).collect()
    }
}

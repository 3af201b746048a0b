//! `:report`, which writes the history as a web page.

use super::commands::as_path;
use super::{Answer, Session, say};
use crate::analysis::room;
use crate::files;
use crate::report::page::{self, Request, Step};

impl Session {
    pub(super) fn report(&mut self, path: &str) -> Answer {
        let path = as_path(path);
        // This refuses an empty session.
        self.entry(self.program())?;
        files::check_destination(&path)?;
        room::for_report(self.program())?;
        let first_number = usize::from(self.history.get(0).program.functions.is_empty());
        let step = |number| {
            let version = self.history.get(number).clone();
            let command = version.label.strip_prefix(':');
            Step {
                label: command.map_or(&*version.label, |command| command.trim_start_matches("apply ")).into(),
                is_rewrite: command.is_some() && number > first_number,
                program: version.program,
                remarks: version.remarks,
                assumptions: version.assumptions,
            }
        };
        let name = self.file.as_ref().and_then(|file| file.file_name());
        let page = page::write(&Request {
            title: &name.map_or("REPL session".into(), |name| name.to_string_lossy()),
            steps: &Vec::from_iter((first_number..=self.history.position()).map(step)),
            first_number,
            entry: self.inputs.entry.as_deref(),
            inputs_for: &|function| self.inputs_for(function),
            cache: self.cache,
            limits: &self.limits,
            sources: &self.sources,
        })?;
        files::write_atomically(&path, page.html.as_bytes())?;
        say(format!("{}wrote {}\n", page.warnings, path.display()))
    }
}

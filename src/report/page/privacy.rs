//! A report is meant to be passed on, so it names files without saying where they are on this machine.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::ReportRequest;
use crate::host::shell;

/// The absolute folders that a label, a remark or a message may mention, each with its closing separator.
pub struct Folders(Vec<String>);

impl Folders {
    pub fn of(request: &ReportRequest) -> Folders {
        let mut files: Vec<PathBuf> = request.sources.names().map(PathBuf::from).collect();
        for step in request.steps {
            // The label of an `exec` pass holds its command, whose words may be paths or `--flag=PATH`.
            for command in step.label.split(['(', ')']) {
                for word in shell::split(command).unwrap_or_default() {
                    files.push(word.rsplit('=').next().unwrap_or_default().into());
                }
            }
            if let Some(entry) = request.entry(&step.program) {
                files.extend((request.inputs_for)(&step.program[entry]).paths());
            }
        }
        let mut folders: Vec<PathBuf> = files.iter().filter_map(|file| file.parent()).map(PathBuf::from).collect();
        // What a pass writes to standard error, such as a Python warning, often has these.
        folders.extend(request.host.current_folder().into_iter().chain(request.host.home_folder()));
        folders.retain(|folder| folder.is_absolute() && folder.parent().is_some());

        let mut prefixes: Vec<String> = folders.iter().map(|folder| folder.join("").display().to_string()).collect();
        prefixes.sort_by_cached_key(|prefix| (Reverse(prefix.len()), prefix.clone()));
        prefixes.dedup();
        Folders(prefixes)
    }

    pub fn hidden_in(&self, text: &str) -> String {
        let mut text = String::from(text);
        for folder in &self.0 {
            let mut kept = String::new();
            for piece in text.split_inclusive(folder.as_str()) {
                // In `a/tmp/2` the slashes are divisions.
                let is_operand = |c: char| c.is_alphanumeric() || matches!(c, '_' | ')' | ']');
                kept +=
                    piece.strip_suffix(folder.as_str()).filter(|before| !before.ends_with(is_operand)).unwrap_or(piece);
            }
            text = kept;
        }
        text
    }

    pub fn hide_throughout(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.hidden_in(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_throughout(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.hide_throughout(field)),
            _ => {}
        }
    }
}

pub fn file_name(path: &str) -> String {
    Path::new(path).file_name().map_or(path.into(), |name| name.to_string_lossy().into())
}

//! From what a student handed in to something that can be run: a copy in a workspace, built if need be.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use walkdir::{DirEntry, WalkDir};

use super::system::workspace::Workspace;
use super::system::{System, disk};
use crate::diagnostic::{Code, Diagnostic, words};
use crate::files::{self, failure};
use crate::grading::assignment::{Assignment, Task};
use crate::host::Host;
use crate::host::shell::shell_word;
use crate::limits;
use crate::passes::Options;
use crate::passes::exec::command::Command;

/// The name of a script that runs a submission in any language.
const RUN_SCRIPT: &str = "run";
/// Folders that tools make, and that are no part of anyone's work.
const CLUTTER: [&str; 4] = ["__MACOSX", "__pycache__", "irlang-cases", "irlang-feedback"];

pub struct Submission {
    /// Its path, without the folders that it has in common with all the others.
    pub name: String,
    pub path: PathBuf,
}

impl Submission {
    pub fn all(paths: &[PathBuf]) -> Result<Vec<Submission>, Diagnostic> {
        let mut whole = Vec::new();
        for path in paths {
            fs::metadata(path).map_err(|error| failure("read", path, error))?;
            let absolute = std::path::absolute(path).map_err(|error| failure("read", path, error))?;
            if whole.contains(&absolute) {
                return Err(Diagnostic::error(Code::Input, format!("{} is named twice", path.display())));
            }
            whole.push(absolute);
        }
        let holds_all = |folder: &&Path| whole.iter().all(|path| path.starts_with(folder) && path != folder);
        let shared = whole[0].ancestors().find(holds_all).map_or(0, |folder| folder.components().count());
        let submission = |path: &PathBuf| {
            let parts = path.components().skip(shared).filter(|part| matches!(part, Component::Normal(_)));
            let name = words::joined(parts.map(|part| part.as_os_str().display()), "/");
            Submission { name: name.replace(char::is_control, "\u{fffd}"), path: path.clone() }
        };
        Ok(whole.iter().map(submission).collect())
    }

    /// Copies the submission into the workspace, and gives the name of the file to run there.
    pub fn unpack(&self, assignment: &Assignment, class: &[Submission], to: &Workspace) -> Result<String, Diagnostic> {
        if self.path.is_dir() {
            let folder = working_folder(assignment, &self.path)?;
            copy_all(&folder, &contents(&folder)?, to)?;
            return main_file(assignment, &folder);
        }
        let folder = self.path.parent().unwrap_or(&self.path);
        copy_all(folder, &self.with_modules(folder, class), to)?;
        Ok(file_name(&self.path))
    }

    /// A lone file, and those beside it that it names, as it would to import or open them. Another student's submission
    /// is never among them, so that a `json.py` breaks nobody else's.
    fn with_modules(&self, folder: &Path, class: &[Submission]) -> Vec<PathBuf> {
        let is_module = |path: &PathBuf| path.is_file() && !class.iter().any(|other| other.path == *path);
        let mut unused: Vec<PathBuf> = entries(folder).into_iter().filter(is_module).collect();
        let (mut worklist, mut used) = (vec![self.path.clone()], Vec::new());
        while let Some(path) = worklist.pop() {
            let text = files::read_text(&System, &path).unwrap_or_default();
            let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
            worklist.extend(unused.extract_if(.., |module| match extension(module) {
                kind if kind == extension(&self.path) => words.iter().any(|word| has_stem(module, word)),
                kind => !kind.is_empty() && text.contains(&file_name(module)),
            }));
            used.push(path);
        }
        used
    }
}

/// Builds the file if its language says so, and gives the command that runs it.
pub fn build(assignment: &Assignment, file: &str, workspace: &Workspace) -> Result<String, Diagnostic> {
    let word = shell_word(&format!("./{file}"));
    let path = workspace.folder.path.join(file);
    let text = files::read_text(&System, &path).unwrap_or_default();
    if text.starts_with("#!") || extension(&path) == "sh" {
        // A shell takes a byte-order mark, or the carriage returns of Windows, for parts of its commands.
        System.write(&[(&path, text.replace("\r\n", "\n").as_bytes())])?;
    }
    let Some(language) = assignment.languages.get(&extension(&path)) else {
        if !text.starts_with("#!") && !disk::is_executable(&path) {
            let error = Diagnostic::error(Code::Input, format!("there is no way to run {file}"));
            return Err(error.help(format!("hand in {}, or a script that starts with `#!`", kinds(assignment))));
        }
        // An upload loses a file's permissions.
        disk::make_executable(&path)?;
        return Ok(word);
    };
    if let Some(command) =
        language.build.as_ref().and_then(|text| Command::parse(&text.get_ref().replace("{file}", &word)))
    {
        let time_limit = Duration::from_secs(limits::BUILD_SECONDS);
        command.exchange(workspace, "", Options { time_limit: Some(time_limit), ..Options::default() })?;
    }
    Ok(language.run.get_ref().replace("{file}", &word))
}

/// The file to run among those in a folder.
fn main_file(assignment: &Assignment, folder: &Path) -> Result<String, Diagnostic> {
    let mut files: Vec<PathBuf> =
        entries(folder).into_iter().filter(|path| path.is_file() && is_runnable(assignment, path)).collect();
    if files.len() > 1 {
        files.retain(|path| !assignment.provided.iter().any(|provided| provided.file_name() == path.file_name()));
    }
    for stem in [RUN_SCRIPT, &assignment.name, "main"] {
        if files.iter().any(|path| has_stem(path, stem)) {
            files.retain(|path| has_stem(path, stem));
        }
    }
    match &files[..] {
        [only] => Ok(file_name(only)),
        [] => {
            let error = Diagnostic::error(Code::Input, "the submission has no file to run");
            Err(error.help(format!("hand in {}", kinds(assignment))))
        }
        several => {
            let names = words::list(several.iter().map(|path| file_name(path)), "or");
            let error = Diagnostic::error(Code::Input, format!("the file to run could be {names}"));
            Err(error.help(format!("name that one, and no other, `{}` with its extension", assignment.name)))
        }
    }
}

fn kinds(assignment: &Assignment) -> String {
    if assignment.task() == Task::Rules {
        return "a file that ends in .rules".into();
    }
    let extensions = assignment.languages.keys().map(|extension| format!(".{extension}"));
    format!("a file that ends in {}", words::list(extensions, "or"))
}

/// The outermost folder that has a file to run. An archive often wraps that in another, or beside a README.
fn working_folder(assignment: &Assignment, top: &Path) -> Result<PathBuf, Diagnostic> {
    let runnable = contents(top)?.into_iter().filter(|path| is_runnable(assignment, path));
    let outermost = runnable.min_by_key(|path| (path.components().count(), !has_stem(path, &assignment.name)));
    Ok(outermost.as_deref().and_then(Path::parent).unwrap_or(top).into())
}

fn is_runnable(assignment: &Assignment, path: &Path) -> bool {
    match assignment.task() {
        Task::Rules => extension(path) == "rules",
        _ => assignment.languages.contains_key(&extension(path)) || file_name(path) == RUN_SCRIPT,
    }
}

fn walk(folder: &Path, depth: usize) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> {
    let is_work = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with('.') && !CLUTTER.contains(&&*name)
    };
    WalkDir::new(folder).min_depth(1).max_depth(depth).sort_by_file_name().into_iter().filter_entry(is_work)
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    walk(folder, 1).flatten().map(DirEntry::into_path).collect()
}

/// The files in a folder, at any depth. Links are left out, since they may lead to anyone's files.
fn contents(folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let mut files = Vec::new();
    for entry in walk(folder, usize::MAX) {
        let entry = entry.map_err(|error| failure("read", folder, error.into()))?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
        if files.len() > limits::SUBMISSION_FILES {
            let message = format!("the submission has more than the limit of {} files", limits::SUBMISSION_FILES);
            return Err(Diagnostic::error(Code::Limit, message));
        }
    }
    Ok(files)
}

fn copy_all(folder: &Path, files: &[PathBuf], workspace: &Workspace) -> Result<(), Diagnostic> {
    let bytes: u64 = files.iter().flat_map(fs::metadata).map(|metadata| metadata.len()).sum();
    if bytes > limits::SUBMISSION_BYTES {
        let message = format!("the submission is larger than the limit of {} MiB", limits::SUBMISSION_BYTES >> 20);
        return Err(Diagnostic::error(Code::Limit, message));
    }
    for file in files {
        let within = file.strip_prefix(folder).unwrap_or(file);
        let copy = workspace.folder.path.join(within);
        disk::create_folder(copy.parent().unwrap_or(&workspace.folder.path))?;
        fs::copy(file, &copy).map_err(|error| failure("read", within, error))?;
    }
    Ok(())
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn has_stem(path: &Path, stem: &str) -> bool {
    path.file_stem().is_some_and(|own| own.eq_ignore_ascii_case(stem))
}

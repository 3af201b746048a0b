//! Finding the program that a user names, on each operating system.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::shell;

/// A command that starts this program.
pub fn command(program: &str) -> Command {
    if !cfg!(windows) {
        return Command::new(program);
    }
    // Windows itself looks only for .exe files, though many commands, such as `code`, are .cmd scripts.
    let find = |name: &Path| which::which(name).ok();
    let python = (program == "python3").then(|| windows_python(&std::env::current_exe().unwrap_or_default(), find));
    Command::new(python.flatten().or_else(|| find(program.as_ref())).unwrap_or(program.into()))
}

/// What `python3` stands for on Windows, where that name is missing or only opens the Store: the Python of the virtual
/// environment that `irlang` is in, else the launcher `py`, else `python`.
fn windows_python(irlang: &Path, find: impl Fn(&Path) -> Option<PathBuf>) -> Option<PathBuf> {
    [&irlang.with_file_name("python.exe"), Path::new("py"), Path::new("python")].into_iter().find_map(find)
}

/// The command that a setting such as `CC` or `EDITOR` spells: a path, which may have spaces, or a program with flags.
pub fn from_setting(setting: &str) -> Option<Command> {
    let words = if Path::new(setting).is_file() { vec![setting.into()] } else { shell::split(setting)? };
    let (program, flags) = words.split_first()?;
    let mut command = command(program);
    command.args(flags);
    Some(command)
}

/// The first of these variables that is set, or else the first of the `usual` programs that is installed.
pub fn setting(variables: &[&str], usual: &[&str]) -> String {
    let given = variables.iter().filter_map(|name| std::env::var(name).ok()).find(|value| !value.trim().is_empty());
    given.unwrap_or_else(|| usual.iter().find(|name| which::which(name).is_ok()).unwrap_or(&usual[0]).to_string())
}

#[test]
fn windows_prefers_the_python_that_irlang_was_installed_with() {
    let among = |installed: &[&str]| {
        windows_python(Path::new("env/irlang.exe"), |name| installed.iter().map(PathBuf::from).find(|it| it == name))
    };
    assert_eq!(among(&["python", "py", "env/python.exe"]), Some("env/python.exe".into()));
    assert_eq!(among(&["python3", "python", "py"]), Some("py".into()));
    assert_eq!(among(&["python3", "python"]), Some("python".into()));
}

//! Runs the `irlang` binary in a scratch folder.

#![allow(dead_code, reason = "each test crate uses a part of this")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The files of a project folder that have this extension, in order.
pub fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let all = fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = all.filter(|path| path.extension().is_some_and(|own| own == extension)).collect();
    paths.sort();
    paths
}

/// Whether the native engine says this depends on how busy the machine is, so it is left out of what tests compare.
pub const COMPILING: &str = "note: compiling to machine code\n";

#[derive(Debug)]
pub struct Done {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Done {
    pub fn of(command: &mut Command) -> Done {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let stderr = text(output.stderr).replace(COMPILING, "");
        Done { code: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr }
    }
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(tempfile::tempdir().unwrap())
    }

    /// With a copy of `examples/`, so that commands from the manual work.
    pub fn with_examples() -> Scratch {
        let scratch = Scratch::new();
        scratch.expect(0, &["examples", "."]);
        scratch
    }

    /// With the solutions of `tests/solutions/`, and the modules that they import.
    pub fn with_solutions() -> Scratch {
        let scratch = Scratch::new();
        for path in [files("tests/solutions", "py"), files("tests/solutions", "rules")].concat() {
            fs::copy(&path, scratch.0.path().join(path.file_name().unwrap())).unwrap();
        }
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write<'a>(&self, name: &'a str, contents: impl AsRef<[u8]>) -> &'a str {
        fs::write(self.path(name), contents).unwrap();
        name
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The path and text of each file in which the REPL has kept unsaved work.
    pub fn drafts(&self) -> Vec<(String, String)> {
        let paths = fs::read_dir(self.path("drafts")).into_iter().flatten().map(|entry| entry.unwrap().path());
        paths
            .map(|path| (path.display().to_string(), String::from_utf8_lossy(&fs::read(path).unwrap()).into()))
            .collect()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_irlang"));
        command.args(args).current_dir(self.0.path()).env("IRLANG_HISTORY", self.path("history"));
        command.env("IRLANG_DRAFTS", self.path("drafts")).env("IRLANG_CACHE", "off");
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR").env_remove("VISUAL");
        command
    }

    pub fn irlang(&self, args: &[&str]) -> Done {
        self.with_input(args, "")
    }

    pub fn with_input(&self, args: &[&str], input: &str) -> Done {
        let stdin = fs::File::open(self.path(self.write(".stdin", input))).unwrap();
        Done::of(self.command(args).stdin(stdin))
    }

    /// Both streams in the order in which a terminal would show them.
    pub fn screen(&self, args: &[&str], input: &str) -> String {
        let stdin = fs::File::open(self.path(self.write(".stdin", input))).unwrap();
        let screen = fs::File::create(self.path(".screen")).unwrap();
        self.command(args).stdin(stdin).stdout(screen.try_clone().unwrap()).stderr(screen).status().unwrap();
        String::from_utf8(self.read(".screen")).unwrap().replace(COMPILING, "")
    }

    /// Runs a command that must exit with `code`.
    #[track_caller]
    pub fn expect(&self, code: i32, args: &[&str]) -> Done {
        let done = self.irlang(args);
        assert_eq!(done.code, code, "irlang {}\n{}", args.join(" "), done.stderr);
        done
    }
}

#[track_caller]
pub fn assert_mentions(text: &str, words: &[impl AsRef<str>]) {
    for word in words {
        assert!(text.contains(word.as_ref()), "{:?} is not in\n{text}", word.as_ref());
    }
}

/// A Python that can import the library, as if irlang were installed.
pub fn python() -> Command {
    let mut python = Command::new("python3");
    python.arg("-B").env("PYTHONPATH", root().join("python")).env("IRLANG", env!("CARGO_BIN_EXE_irlang"));
    python.env("IRLANG_CACHE", "off");
    python
}

/// Whether `IRLANG_THOROUGH` asks for the long runs, as CI does.
pub fn is_thorough() -> bool {
    std::env::var_os("IRLANG_THOROUGH").is_some()
}

/// Whether an optional program is installed. If not, the test says that it skipped, or, in CI, fails.
pub fn has_program(name: &str) -> bool {
    let is_there = Command::new(name).arg("--version").output().is_ok();
    assert!(is_there || std::env::var_os("CI").is_none(), "CI must have {name}");
    if !is_there {
        say_skipped(name);
    }
    is_there
}

pub fn say_skipped(missing: &str) {
    // The test harness hides `eprintln!`, but not this.
    let line = format!("skipped: {missing} is not installed\n");
    std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()).unwrap();
}

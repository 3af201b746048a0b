//! The native engine's cache of compiled code, and what it shows while it compiles.
#![cfg(unix)]

use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::common::{self, Done, Scratch, assert_mentions, has_program};

/// A folder with a program, and a compiler that counts its runs.
struct Desk(Scratch);

impl Desk {
    fn new() -> Option<Desk> {
        let desk = Desk(Scratch::new());
        desk.0.write("p.hir", "print(6*7)");
        desk.install("");
        has_program("cc").then_some(desk)
    }

    /// The compiler does this `first`.
    fn install(&self, first: &str) {
        let script = self.0.write("compiler", format!("#!/bin/sh\necho >> runs\n{first}\nexec cc \"$@\"\n"));
        fs::set_permissions(self.0.path(script), fs::Permissions::from_mode(0o700)).unwrap();
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.0.command(args);
        command.env("CC", "./compiler").env("IRLANG_CACHE", "cache");
        command
    }

    fn run(&self) -> Command {
        self.command(&["run", "p.hir", "--engine", "native"])
    }

    /// Whether the command, which must print 42 and say nothing, starts the compiler.
    fn compiles(&self, command: &mut Command) -> bool {
        self.0.write("runs", "");
        let done = Done::of(command);
        assert_eq!((done.code, done.stdout.as_str(), done.stderr.as_str()), (0, "42\n", ""));
        !self.0.read("runs").is_empty()
    }

    fn entries(&self) -> Vec<PathBuf> {
        fs::read_dir(self.0.path("cache")).unwrap().map(|entry| entry.unwrap().path()).collect()
    }
}

#[test]
fn only_a_new_program_compiler_or_flag_needs_compiling() {
    let Some(desk) = Desk::new() else { return };
    assert!(desk.compiles(&mut desk.run()) && !desk.compiles(&mut desk.run()));
    assert!(desk.compiles(desk.run().env("CC", "./compiler -g")));
    desk.0.write("p.hir", "var n = 40\nprint(n + 2)");
    assert!(desk.compiles(&mut desk.run()) && !desk.compiles(&mut desk.run()));
    desk.install("exit 1");
    assert_mentions(&Done::of(&mut desk.run()).stderr, &["`./compiler` failed"]);
    fs::remove_file(desk.0.path("compiler")).unwrap();
    assert_mentions(&Done::of(&mut desk.run()).stderr, &["no C compiler"]);
    assert_eq!(desk.entries().len(), 3);
}

#[test]
fn processes_share_an_entry_and_replace_a_damaged_one() {
    let Some(desk) = Desk::new() else { return };
    for child in [(); 2].map(|()| desk.run().stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()) {
        assert_eq!(child.wait_with_output().unwrap().stdout, b"42\n");
    }
    let [entry] = &desk.entries()[..] else { panic!("{:?}", desk.entries()) };
    assert!(!desk.compiles(&mut desk.run()));
    fs::write(entry, &fs::read(entry).unwrap()[..4000]).unwrap();
    assert!(desk.compiles(&mut desk.run()) && !desk.compiles(&mut desk.run()));
}

#[test]
fn the_cache_is_in_the_users_folder_unless_it_is_off_or_unusable() {
    let Some(desk) = Desk::new() else { return };
    let with = |setting: &str| {
        let mut command = desk.run();
        desk.compiles(
            command.env("IRLANG_CACHE", setting).env("HOME", desk.0.path("home")).env_remove("XDG_CACHE_HOME"),
        )
    };
    assert!(with("") && !with("") && desk.0.path("home").exists());
    assert!(with("off") && !desk.0.path("off").exists());
    assert!(with("p.hir/cache"));
}

#[test]
fn a_long_wait_gets_one_line_in_a_log() {
    let Some(desk) = Desk::new() else { return };
    desk.install("sleep 1.5");
    assert_eq!(String::from_utf8(desk.run().output().unwrap().stderr).unwrap(), common::COMPILING);
    assert_eq!(desk.run().output().unwrap().stderr, b"");
}

#[test]
fn a_terminal_shows_progress_until_ctrl_c() {
    let Some(desk) = Desk::new() else { return };
    desk.install("exec sleep 100");
    let mut command = desk.command(&[]);
    command.env("TERM", "xterm").env("NO_COLOR", "1");
    let mut session = rexpect::session::spawn_command(command, Some(30_000)).unwrap();
    for line in [":load p.hir", ":time"] {
        session.exp_string("[0]> ").unwrap();
        session.send_line(line).unwrap();
    }
    session.exp_string("compiling to machine code: ").unwrap();
    session.send_control('c').unwrap();
    session.exp_string("interrupted").unwrap();
    session.exp_string("]> ").unwrap();
    assert!(desk.entries().is_empty());
}

#[test]
fn a_run_that_is_killed_leaves_no_temporary_files() {
    let Some(desk) = Desk::new() else { return };
    desk.0.write("p.hir", "while (true) { print(1) }");
    fs::create_dir(desk.0.path("temporary")).unwrap();
    let mut child = desk.run().env("TMPDIR", desk.0.path("temporary")).stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(fs::read_dir(desk.0.path("temporary")).unwrap().count(), 0);
}

//! Compiles C with the system's compiler, in a private temporary folder.

use std::env::consts::DLL_EXTENSION;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;

use tempfile::TempDir;

use super::emit::Unit;
use crate::diagnostic::{Code, Diagnostic, words};
use crate::host::launch;

/// What the C needs to keep its meaning: a fused multiply-add would round once where the language rounds twice.
const ESSENTIAL_FLAGS: &str = "-ffp-contract=off";
const SPEED_FLAGS: &[&str] = &["-ftree-vectorize", "-fno-math-errno", "-fno-trapping-math"];
/// These let the compiler use all of this processor. On Windows, GCC then puts wide vectors at unaligned places in the
/// stack, and the code crashes.
const PROCESSOR_FLAGS: &[&str] = match (cfg!(windows), cfg!(target_arch = "x86_64")) {
    (true, _) => &[],
    (false, true) => &["-march=native", "-mprefer-vector-width=512"],
    (false, false) => &["-march=native"],
};
const LIBRARY_FLAGS: &[&str] = if cfg!(windows) { &["-shared"] } else { &["-shared", "-fPIC", "-lm"] };
/// Past these, full optimisation would take the compiler tens of seconds, or even hours.
const LARGE_SOURCE: usize = 400 << 10;
const DEEP_NEST: usize = 32;
const MANY_BLOCKS: usize = 600;
/// Lines shown of what a failing compiler says.
const LINES_SHOWN: usize = 8;

/// A shared library, which is deleted with this.
pub struct Built(TempDir);

impl Built {
    pub fn path(&self) -> PathBuf {
        self.0.path().join("program").with_extension(DLL_EXTENSION)
    }
}

pub fn failure(message: String) -> Diagnostic {
    Diagnostic::error(Code::Toolchain, message)
        .help("`--engine interp` needs nothing installed; or set `CC` to a GCC or Clang compiler")
}

pub fn compile(unit: &Unit) -> Result<Built, Diagnostic> {
    let setting = launch::setting(&["CC"], &["cc", "gcc", "clang"]);
    let name = words::excerpt(&setting);
    let (built, file) =
        write(&unit.text).map_err(|error| failure(format!("cannot write a temporary file: {error}")))?;
    let level = match (unit.deepest_nest > DEEP_NEST || unit.most_blocks > MANY_BLOCKS, unit.text.len() > LARGE_SOURCE)
    {
        (true, _) => "-O0",
        (_, true) => "-O1",
        _ => "-O3",
    };
    let run = |more_flags: &[&str]| {
        let mut compiler =
            launch::from_setting(&setting).ok_or_else(|| failure(format!("`CC` is no command: `{name}`")))?;
        compiler.arg(level).args(SPEED_FLAGS).args(more_flags).args([ESSENTIAL_FLAGS, "-w", "-o"]);
        compiler.arg(built.path()).arg(&file).args(LIBRARY_FLAGS).env("TMPDIR", built.0.path()).stdin(Stdio::null());
        compiler.output().map_err(|error| failure(format!("there is no C compiler to run as `{name}`: {error}")))
    };
    let mut done = run(PROCESSOR_FLAGS)?;
    // Some compilers, such as Apple's for its own processors, refuse those flags. One that Ctrl-C has ended has no code.
    if done.status.code().is_some_and(|code| code != 0) && !PROCESSOR_FLAGS.is_empty() {
        done = run(&[])?;
    }
    // Clang stops at 256 levels of braces unless it is given a flag, which GCC would refuse.
    if String::from_utf8_lossy(&done.stderr).contains("-fbracket-depth") {
        done = run(&["-fbracket-depth=65536"])?;
    }
    if done.status.success() {
        return Ok(built);
    }
    let said = String::from_utf8_lossy(&done.stderr);
    let error = failure(format!("the C compiler `{name}` failed ({})", done.status));
    Err(said.lines().take(LINES_SHOWN).fold(error, |error, line| error.note(line.to_string())))
}

fn write(source: &str) -> io::Result<(Built, PathBuf)> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.prefix("irlang-").tempdir()?;
    let file = folder.path().join("program.c");
    std::fs::write(&file, source).map(|()| (Built(folder), file))
}

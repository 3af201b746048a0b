//! Gets a library for a program's C: from the [`Cache`], or else from the system's compiler.

use std::env::consts::DLL_EXTENSION;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::{fs, io};

use tempfile::TempDir;

use super::cache::Cache;
use super::compiler::Compiler;
use super::emit::Unit;
use super::fingerprint;
use crate::diagnostic::{Code, Diagnostic};
use crate::host::launch;

/// Past these, full optimisation would take the compiler minutes, or even hours.
const HUGE_SOURCE: usize = 3 << 20;
const DEEP_NEST: usize = 32;
const MANY_BLOCKS: usize = 600;
/// With more files than cores, a core that finishes early finds other work.
const FILES_FOR_EACH_CORE: usize = 2;

/// A shared library in a private temporary folder, which is deleted with this.
pub struct Built(TempDir);

impl Built {
    pub(super) fn empty() -> io::Result<Built> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        builder.prefix("irlang-").tempdir().map(Built)
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().join("program").with_extension(DLL_EXTENSION)
    }
}

pub fn failure(message: String) -> Diagnostic {
    Diagnostic::error(Code::Toolchain, message)
        .help("`--engine interp` needs nothing installed; or set `CC` to a GCC or Clang compiler")
}

pub fn cannot_write(error: io::Error) -> Diagnostic {
    failure(format!("cannot write a temporary file: {error}"))
}

pub fn compile(unit: &Unit, interrupt: &AtomicBool) -> Result<Built, Diagnostic> {
    let setting = launch::setting(&["CC"], &["cc", "gcc", "clang"]);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let compiler = Compiler { setting: &setting, level: level(unit), cores, interrupt };
    let built = Built::empty().map_err(cannot_write)?;
    let cached = Cache::of_user().and_then(|cache| Some((cache, fingerprint::of(&unit.text, &compiler)?)));
    if let Some((cache, key)) = &cached
        && let Some(library) = cache.get(key)
    {
        // Loading a private copy means that nothing can change or evict the bytes that were verified.
        fs::write(built.path(), library).map_err(cannot_write)?;
        return Ok(built);
    }
    compiler.build(&unit.files(FILES_FOR_EACH_CORE * cores), &built.path())?;
    if let Some((cache, key)) = &cached {
        // A full disk only costs the next run some time.
        _ = fs::read(built.path()).and_then(|library| cache.put(key, &library));
    }
    Ok(built)
}

fn level(unit: &Unit) -> &'static str {
    if unit.deepest_nest > DEEP_NEST || unit.most_blocks > MANY_BLOCKS {
        "-O0"
    } else if unit.text.len() > HUGE_SOURCE {
        "-O1"
    } else {
        "-O3"
    }
}

//! The page as a [`Host`]. Its files are those that the visitor has, and its one other program is Python.

use std::io::{self, Cursor, Read};
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::diagnostic::{Code, Diagnostic};
use crate::engine::{Argument, Limits};
use crate::host::{Finished, Host, Process, Termination};
use crate::ir::{FuncId, Program};
use crate::limits;

// The path starts from `web/generated/`, where wasm-bindgen writes the JavaScript side of these functions.
#[wasm_bindgen(raw_module = "../src/worker/host.ts")]
extern "C" {
    #[wasm_bindgen(js_name = readFile)]
    fn read_file(name: &str) -> Option<Vec<u8>>;
    #[wasm_bindgen(js_name = fileSize)]
    fn file_size(name: &str) -> Option<f64>;
    #[wasm_bindgen(js_name = writeFile)]
    fn write_file(name: &str, bytes: &[u8]);
    fn milliseconds() -> f64;
    /// Gives a [`ScriptResult`] as JSON, or nothing if the visitor has not started Python.
    #[wasm_bindgen(js_name = runPython)]
    fn run_python(args: Vec<String>, input: &str) -> Option<String>;
    #[wasm_bindgen(js_name = notePanic)]
    pub fn note_panic(message: &str);
}

#[derive(Deserialize)]
struct ScriptResult {
    /// `None` if the script failed.
    output: Option<String>,
    log: String,
}

const NO_SOLVER: &str = "a browser cannot run it. `:save` the two versions as old.hir and new.hir, download them, \
                         and run `irlang equiv old.hir new.hir --prove`";

pub struct PageHost;

fn name_of(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).display().to_string()
}

impl Host for PageHost {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        let missing = || io::Error::new(io::ErrorKind::NotFound, "the page has no such file; drop it on the page");
        Ok(Box::new(Cursor::new(read_file(&name_of(path)).ok_or_else(missing)?)))
    }

    fn file_size(&self, path: &Path) -> Option<u64> {
        file_size(&name_of(path)).map(|size| size as u64)
    }

    fn write(&self, files: &[(&Path, &[u8])]) -> Result<(), Diagnostic> {
        for (path, bytes) in files {
            write_file(&name_of(path), bytes);
        }
        Ok(())
    }

    fn now(&self) -> Duration {
        Duration::from_secs_f64(milliseconds() / 1e3)
    }

    /// Nothing can interrupt Python from outside, so there is no time limit but the page's Stop button.
    fn run(&self, process: &Process) -> io::Result<Finished> {
        if !process.is_users {
            return Err(io::Error::other(NO_SOLVER));
        }
        if !matches!(process.program, "python" | "python3") || process.args.is_empty() {
            return Err(io::Error::other("a browser can run only Python, as in `exec(python3 starter.py)`"));
        }
        let result = run_python(process.args.into(), process.input);
        let result = result.ok_or_else(|| io::Error::other("Python has not been started"))?;
        let ScriptResult { output, log } = serde_json::from_str(&result)?;
        let start = log.ceil_char_boundary(log.len().saturating_sub(limits::PASS_LOG_BYTES));
        Ok(Finished {
            termination: Termination::Status(if output.is_some() { 0 } else { 1 }),
            output: output.unwrap_or_default().into_bytes(),
            log: log[start..].trim_end().replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), ""),
        })
    }

    fn best_time(&self, _: &Program, _: FuncId, _: &[Argument], _: &Limits) -> Result<Duration, Diagnostic> {
        let error = Diagnostic::error(Code::Toolchain, "timing needs a C compiler, which a browser cannot run");
        Err(error.help("`:save new.hir`, download it, and run `irlang run new.hir --engine native --stats=json`"))
    }
}

//! The key of a library in the cache: a hash of everything that decides its machine code.

use std::env::consts::{ARCH, OS};
use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::process::Command;

use sha2::{Digest, Sha256};

use super::cache::Hash;
use super::compiler::Compiler;

/// The variables that lead GCC or Clang to other headers, libraries or programs.
const VARIABLES: &[&str] =
    &["CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "SDKROOT", "DEVELOPER_DIR"];

/// `None` if the compiler or the processor cannot be identified.
pub fn of(source: &str, compiler: &Compiler) -> Option<Hash> {
    let command = compiler.command()?;
    let program = installed(command.get_program())?;
    // In `ccache gcc`, the real compiler is an argument.
    let wrapped = Vec::from_iter(command.get_args().map(installed));
    let variables = Vec::from_iter(VARIABLES.iter().map(std::env::var_os));
    let machine = (env!("CARGO_PKG_VERSION"), OS, ARCH, processor()?);
    // `Debug` quotes each string, so no two sets of facts read alike.
    let facts = format!("{:?}\n", (compiler.setting, program, wrapped, compiler.flags(), variables, machine));
    Some(Sha256::new().chain_update(facts).chain_update(source).finalize().into())
}

/// The file that a program's name stands for, with its size and time. An upgrade changes those.
fn installed(name: &OsStr) -> Option<String> {
    let path = which::which(name).ok()?.canonicalize().ok()?;
    let file = path.metadata().ok()?;
    Some(format!("{:?}", (path, file.len(), file.modified().ok()?)))
}

/// Machines may share a home folder, and code for one processor can crash on another.
fn processor() -> Option<String> {
    let description = match OS {
        "windows" => std::env::var("PROCESSOR_IDENTIFIER").ok()?,
        "macos" => {
            let output = Command::new("/usr/sbin/sysctl").args(["-n", "machdep.cpu.brand_string"]).output().ok()?;
            String::from_utf8(output.stdout).ok()?
        }
        _ => first_core(BufReader::new(std::fs::File::open("/proc/cpuinfo").ok()?)),
    };
    (!description.is_empty()).then_some(description)
}

/// The first paragraph of Linux's `cpuinfo`, without the speeds, which keep changing.
fn first_core(cpuinfo: impl BufRead) -> String {
    let is_speed =
        |line: &str| ["cpu mhz", "clock", "bogomips"].iter().any(|name| line.to_lowercase().starts_with(name));
    let lines = cpuinfo.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    Vec::from_iter(lines.filter(|line| !is_speed(line))).join("\n")
}

#[test]
fn a_processor_is_known_by_its_features_and_not_by_its_speed() {
    let core =
        |speed, flags| first_core(format!("model\t: 85\ncpu MHz\t: {speed}\nflags\t: {flags}\n\n{speed}").as_bytes());
    assert_eq!(core(800, "sse avx"), core(3100, "sse avx"));
    assert_ne!(core(800, "sse avx"), core(800, "sse"));
}

//! A workbench for compiler optimisations on a small Halide-like IR.
//!
//! ```
//! use irlang::{Inputs, Program};
//!
//! let program = Program::parse("square.hir", "func main(x: int32) { print(x*x + x*x) }")?;
//! let run = program.apply("cse")?.run(&Inputs::default().arg("x", 3))?;
//! assert_eq!((run.output.as_str(), run.counters.ops), ("18\n", 2));
//! # Ok::<(), irlang::Error>(())
//! ```
//!
//! Without its default feature `cli`, the library compiles for WebAssembly, and has no files or processes.
//!
//! To read the source, start with `docs/architecture.md`.

// Without the command line, the library may reach the system only through a `Host`: `clippy.toml` lists what it must not
// call. Much of it is then unused, as nothing else drives a session.
#![cfg_attr(
    not(feature = "cli"),
    deny(clippy::disallowed_methods, clippy::disallowed_types, clippy::disallowed_macros)
)]
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod analysis;
mod api;
mod check;
#[cfg(feature = "cli")]
mod cli;
mod compare;
mod destination;
mod diagnostic;
mod emit;
mod engine;
mod files;
mod grading;
mod graph;
mod halide;
mod host;
mod ide;
mod ir;
mod json;
mod lesson;
mod limits;
mod load;
mod manual;
mod marking;
mod memory;
mod passes;
#[cfg(feature = "web")]
mod playground;
mod profile;
mod report;
mod service;
mod session;
mod suite;
mod syntax;
#[cfg(test)]
mod tests;
mod validate;
mod views;

pub use api::{Error, Inputs, Program, Run};
#[cfg(feature = "cli")]
pub use cli::main as command_line;
pub use engine::Counters;

//! Tests that run the `irlang` binary. They are modules of one crate, which is compiled and linked only once.
//!
//! `cargo test --test commands repl::` runs those of one module.

#[path = "../common/mod.rs"]
mod common;

mod analyses;
mod assignments;
mod beginners;
mod bench;
mod cli;
mod exec;
mod files;
mod grading;
mod halide;
mod lessons;
mod manual;
mod mutants;
mod native;
mod profile;
mod python;
mod repl;
mod report;
mod rules;
mod scale;
mod waiting;

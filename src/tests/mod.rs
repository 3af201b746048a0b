//! Seeded tests that need the crate's insides. Those that only run the binary are in `tests/`, at the top.

mod analyses;
mod blocks;
pub mod engines;
pub mod forms;
pub mod fuzz;
mod graphs;
mod loops;
mod nests;
pub mod properties;
mod races;
pub mod rules;

/// Whether `IRLANG_THOROUGH` asks for the long runs, as CI does.
pub fn is_thorough() -> bool {
    std::env::var_os("IRLANG_THOROUGH").is_some()
}

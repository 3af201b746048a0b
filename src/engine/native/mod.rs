//! The native engine: [`emit`] writes the program as C, [`toolchain`] compiles that, and [`loader`] runs it.
//!
//! The C notices every fault, but does not describe one. It only stops, and the interpreter then repeats the run to
//! say what went wrong. So the two engines cannot disagree about a diagnostic, and a check costs one comparison.
//!
//! Writing C needs nothing from the system, so only that part is built without the `cli` feature.

#[cfg(feature = "cli")]
mod cache;
#[cfg(feature = "cli")]
mod compiler;
mod emit;
#[cfg(feature = "cli")]
mod fingerprint;
#[cfg(feature = "cli")]
mod loader;
#[cfg(feature = "cli")]
mod progress;
#[cfg(feature = "cli")]
mod run;
#[cfg(feature = "cli")]
mod toolchain;
#[cfg(feature = "cli")]
mod workspace;

pub use self::emit::source;
#[cfg(feature = "cli")]
pub use self::run::Native;

//! The native engine, a back end in four steps: [`prepare`] fits the IR to the machine, [`emit`] writes it as C,
//! [`toolchain`] compiles that, and [`loader`] runs it.
//!
//! The C notices every fault, but does not describe one. It only stops, so a check costs one comparison, and may be made
//! early. [`run`] then has the run repeated, to say what went wrong.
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
mod patience;
mod prepare;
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

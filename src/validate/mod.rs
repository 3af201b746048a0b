//! Evidence that the printer and the passes are right.

mod analyses;
pub mod generate;
mod properties;
mod rules;

//! Evidence that the printer and the passes are right.

mod generate;
mod properties;

//! Evidence that a rewrite is right, or the smallest case in which it is not.

mod assumptions;
pub mod behaviour;
mod blame;
pub mod equivalence;
mod findings;
pub mod generate;
pub mod input;
mod pair;
mod parting;
pub mod prove;
mod random;
pub mod reduce;
pub mod replay;
pub mod rule;
pub mod samples;
mod shrink;
mod subjects;
mod testing;
pub mod trial;

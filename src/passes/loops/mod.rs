//! The loop transformations. Each is a request about named loops, so one that cannot be met is an error.

pub mod distribute;
pub mod fuse;
pub mod parallelize;
mod refusal;
pub mod reorder;
mod request;
mod shape;
pub mod split;
pub mod tile;
pub mod unroll;
pub mod vectorize;

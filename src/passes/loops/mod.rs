//! The loop transformations. Each is a request about named loops, so one that cannot be met is an error.

pub mod distribute;
pub mod fuse;
mod names;
mod nest;
pub mod parallelize;
pub mod peel;
mod polyhedron;
pub mod privatize;
mod refusal;
mod remedy;
pub mod reorder;
mod request;
mod scan;
mod shape;
pub mod skew;
pub mod split;
pub mod tile;
pub mod unroll;
pub mod vectorize;

//! irlang.

pub mod check;
pub mod diagnostic;
mod engine;
pub mod ir;
pub mod limits;
pub mod syntax;

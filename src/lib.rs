//! irlang.

mod diagnostic;
mod ir;
mod limits;

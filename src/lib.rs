//! irlang.

pub mod check;
pub mod diagnostic;
pub mod ir;
pub mod limits;
pub mod syntax;

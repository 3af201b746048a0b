//! Questions that any pass can ask about a program. Nothing here changes what a program does.

pub mod bounds;
pub mod calls;
pub mod changes;
pub mod effects;
pub mod lifetimes;
pub mod numbering;
pub mod points_to;
pub mod ranges;
pub mod versions;

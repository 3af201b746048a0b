//! What an editor asks about a text: plain functions from a [`Document`] and a [`Position`] to data.
//!
//! A text that is being typed is nearly always broken, so each works beside errors. None reads or writes a file, or
//! starts a process. `cli/lsp` puts them behind the Language Server Protocol.

mod actions;
mod completion;
mod document;
mod format;
mod hover;
mod lines;
mod names;
mod navigation;
mod problems;
mod remarks;
mod rename;
mod signature;
#[cfg(test)]
mod tests;
mod values;

pub use self::actions::{Offer, apply, offers};
pub use self::completion::{Completion, CompletionKind, completions};
pub use self::document::Document;
pub use self::format::format;
pub use self::hover::{Hover, hover};
pub use self::lines::{Edit, Lines, Position, Range};
pub use self::names::Kind;
pub use self::navigation::{Outline, Reference, definition, outline, references};
pub use self::problems::{Problem, Severity, diagnostics};
pub use self::remarks::{Hint, remarks};
pub use self::rename::{rename, renamed_range};
pub use self::signature::{Signature, signature};

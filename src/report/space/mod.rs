//! Draws an [iteration space](crate::views::space): as text, or by way of a [`scene`] as SVG or for Graphviz.

pub mod dot;
mod scene;
pub mod svg;
pub mod text;

use crate::views::space::{Kind, Space};

/// The kinds of which the space has some arrow.
fn kinds(space: &Space) -> Vec<Kind> {
    Kind::ALL.into_iter().filter(|&kind| space.arrows.iter().any(|arrow| arrow.kind == kind)).collect()
}

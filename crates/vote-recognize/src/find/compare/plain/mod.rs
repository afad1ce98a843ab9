//! Comparing a figure with the photo: edge by edge ([`traced`]), and in its shades and colours ([`shades`]).

mod evidence;
mod shades;
mod traced;

pub use evidence::EdgeEvidence;
pub(crate) use traced::{Traced, TracedEdge};

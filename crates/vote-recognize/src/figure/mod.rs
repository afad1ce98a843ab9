//! Plain objects, which are found by their edges.
//!
//! An index keeps a [`Sketch`] of one. A search makes that a [`Figure`], which has a [`Rendition`] at
//! each size: its edges as a photo of that size would show them.

mod contour;
mod edge_map;
mod hull;
mod ink;
mod pose;
mod prepared;
mod rendition;
mod sketch;
mod symmetry;

pub(crate) use edge_map::{EdgeMap, Sought};
pub(crate) use pose::{FigurePose, Vector, dot};
pub(crate) use prepared::{Figure, cached, size_at};
pub(crate) use rendition::{FigureEdge, FigurePixel, Rendition};
pub(crate) use sketch::Sketch;
pub(crate) use symmetry::ROUND;

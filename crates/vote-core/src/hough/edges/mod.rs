//! Shapes among the edges of a picture.

pub(super) mod arcs;
pub(super) mod centers;
pub(super) mod chains;
mod crowd;
mod fitter;
mod levels;
pub(super) mod line_space;
mod rays;
pub(super) mod segments;
mod shape;
mod sight;
mod spokes;

pub(super) use levels::among_edges_or_points;
pub(super) use shape::{EdgeShape, Edges};
pub(super) use sight::Sight;

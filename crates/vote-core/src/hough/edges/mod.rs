//! Shapes among the edges of a picture.

pub(super) mod arcs;
pub(super) mod centers;
pub(super) mod chains;
mod fitter;
mod levels;
pub(super) mod line_space;
mod rays;
mod shape;
mod spokes;

pub(super) use fitter::{CAP_COSINE, INLIER_COSINE};
pub(super) use levels::among_edges_or_points;
pub(super) use shape::{EdgeShape, Edges};

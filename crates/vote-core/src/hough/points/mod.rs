//! Shapes among points.

mod band;
mod fitter;
mod sample;
mod surfels;

pub(super) use sample::{MAX_SEARCHED, among_entries, among_points};

//! Shapes among points.

mod band;
mod borders;
mod close_up;
mod fitter;
mod local;
mod neighbours;
mod piece;
mod placed;
mod rounding;
mod sample;
mod settle;
mod surfels;

pub(super) use borders::on_borders;
pub(super) use sample::{MAX_SEARCHED, Sizes, among_entries, among_points};

//! A small colour copy of each object, to compare part by part with what a photo shows in its place.
//!
//! Matched points show what an object has in common with a photo. Only its pixels show what it has not.

mod cell;
mod grid;
mod thumbnail;

pub(crate) use cell::CELL;
pub(crate) use grid::{MAX_CORNERS, Portrait};
pub(crate) use thumbnail::Thumbnail;

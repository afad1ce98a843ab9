//! The ways of looking at a photo, and the features that each gives.

mod edges;
mod features;
mod unexplained;
mod viewer;

pub(crate) use edges::EdgeView;
pub(crate) use features::{Fields, LANES, ViewFeatures};
pub(crate) use unexplained::unexplained;
pub(crate) use viewer::{FINEST_PITCH, View, Viewer, pitch_for};

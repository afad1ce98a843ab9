//! tensor-metric: nearest neighbours, where each training point measures distance in its own way.
//!
//! A point's classmates vote for the directions in which the class extends from it: C is the sum of
//! w u u^T, the tangent side of the ball vote, scaled to trace N. The distance from the point to an
//! offset V is the root of V^T (C + rho I)^-1 V, so steps along the class are cheap.

mod axes;
mod classmates;
mod distances;
mod kernel;
mod model;
mod subspace;

pub(super) use model::Arranged;
pub use model::{TensorMetric, TensorMetricParams, Weights};

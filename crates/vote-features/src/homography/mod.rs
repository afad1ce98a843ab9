//! How a plane looks from elsewhere, and fitting that to matched points.

mod map;
mod ransac;
mod refit;

pub use map::Homography;
pub use ransac::{Fit, FitParams};
pub use refit::Sighting;

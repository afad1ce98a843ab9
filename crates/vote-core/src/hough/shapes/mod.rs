//! The built-in shapes, each with its geometry and its tuning, and the wrapper for all others.

mod circle;
mod cylinder;
mod ellipse;
mod flat;
mod line;
mod outline;
mod plane;
mod round;
mod runs;
mod segment;
mod sphere;
mod untuned;

pub use cylinder::Cylinder;
pub use ellipse::Ellipse;
pub use flat::Flat;
pub use line::{Angles, Line};
pub use plane::Plane;
pub use round::{Circle, Radii, Round, Sphere};
pub use segment::Segment;
pub(super) use untuned::detect_untuned;

//! The built-in shapes, each with its geometry and its tuning, and the wrapper for all others.

mod circle;
mod circle3;
mod crease;
mod cylinder;
mod ellipse;
mod flat;
mod line;
mod line3;
mod outline;
mod plane;
mod polygon;
mod round;
mod runs;
mod segment;
mod sphere;
mod untuned;

pub use circle3::Circle3;
pub use cylinder::Cylinder;
pub use ellipse::Ellipse;
pub use flat::Flat;
pub use line::{Angles, Line};
pub use line3::Line3;
pub use plane::{Outline, Plane};
pub use round::{Circle, Radii, Round, Sphere};
pub use segment::Segment;
pub(super) use untuned::detect_untuned;

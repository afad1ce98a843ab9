//! Spheres.

use super::outline::is_wrapped_by;
use super::plane::off_walls;
use super::round::{Radii, Sphere, as_round};
use crate::ParamError;
use crate::hough::points::among_points;
use crate::hough::search::{Extent, Sieve, Tuned};
use crate::hough::shape::detector;
use crate::hough::{Scene, Shape, Token};

impl Shape<3> for Sphere {
    as_round!(Shape<3>);
    detector!(among_points::<Sphere, 3>);
}

impl Tuned<3> for Sphere {
    as_round!(Tuned<3>);
    const SIEVE: Option<Sieve<3>> = Some(off_walls);
}

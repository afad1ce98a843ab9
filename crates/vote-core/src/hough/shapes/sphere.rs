//! Spheres.

use super::crease::is_crease;
use super::cylinder::Cylinder;
use super::outline::{is_wrapped_by, median_distance};
use super::plane::off_walls;
use super::round::{Radii, Sphere, as_round};
use crate::ParamError;
use crate::hough::averages::thinned;
use crate::hough::points::among_points;
use crate::hough::search::{Extent, Sieve, Tuned};
use crate::hough::shape::detector;
use crate::hough::{Scene, Shape, Token};

/// The most inliers that a pipe is fitted to.
const PIPE_SAMPLE: usize = 400;

impl Shape<3> for Sphere {
    as_round!(Shape<3>, unless is_crease_or_pipe);
    detector!(among_points::<Sphere, 3>);
}

impl Tuned<3> for Sphere {
    as_round!(Tuned<3>);
    const SIEVE: Option<Sieve<3>> = Some(off_walls);
}

/// A ball touches a pipe of its own radius all the way round.
fn is_crease_or_pipe(ball: &Sphere, inliers: &[Token<3>]) -> bool {
    let some: Vec<Token<3>> = thinned(inliers, PIPE_SAMPLE).copied().collect();
    let is_closer = |pipe: Cylinder| median_distance(&pipe, &some) < median_distance(ball, &some);
    is_crease(ball, inliers) || Cylinder::fit(&some).is_some_and(is_closer)
}

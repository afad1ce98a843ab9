//! Spheres.

use super::outline::is_wrapped_by;
use super::plane::off_walls;
use super::round::{Radii, Sphere};
use crate::ParamError;
use crate::hough::points::{PointShape, Sieve, among_points};
use crate::hough::request::{Answer, Request};
use crate::hough::search::{Extent, Tuned};
use crate::hough::shape::Detector;
use crate::hough::{Scene, Shape, Token};

impl Shape<3> for Sphere {
    type Limits = Radii;
    const SAMPLE: usize = 4;
    const DETECTOR: Option<Detector<Self, 3>> = Some(spheres);

    fn fit(tokens: &[Token<3>]) -> Option<Self> {
        Self::fit_to(tokens)
    }

    #[inline(always)]
    fn offset(&self, point: [f64; 3]) -> (f64, [f64; 3]) {
        self.offset_of(point)
    }

    fn key(&self, scene: &Scene<3>) -> [f64; 4] {
        self.key_in(scene)
    }

    fn check(limits: &Radii) -> Result<(), ParamError> {
        limits.check()
    }

    fn within(self, limits: &Radii, slack: f64, _: &[Token<3>]) -> Option<Self> {
        Some(Self { radius: limits.admit(self.radius, slack)?, ..self })
    }

    fn is_traced_by_points(&self, inliers: &[Token<3>]) -> bool {
        is_wrapped_by(self, inliers)
    }
}

fn spheres(request: &Request<Radii, 3>) -> Answer<Sphere> {
    among_points(request)
}

impl Tuned<3> for Sphere {
    const EXTENT: Extent = Extent::Closed;

    fn bend(&self) -> f64 {
        self.radius
    }

    fn through_oriented(tokens: &[Token<3>]) -> Option<Self> {
        Self::where_normals_meet(tokens)
    }
}

impl PointShape<3> for Sphere {
    const SIEVE: Option<Sieve<3>> = Some(off_walls);
}

//! Circles in space.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::flat::{Flat, across, pointing_forwards};
use super::outline::seen_share;
use super::round::{Circle, Radii, Sphere};
use crate::ParamError;
use crate::hough::averages::centroid;
use crate::hough::points::{among_points, on_borders};
use crate::hough::search::{Extent, Sieve, Tuned};
use crate::hough::shape::detector;
use crate::hough::{Scene, Shape, Token};
use crate::linear::{dot, length, minus, normalized, plus_scaled, scaled};

/// The share of a circle that must be seen, in the sectors of this radius: so few that sparse points
/// fill them. Some circle passes through any two edges that meet.
const NEEDED: f64 = 0.55;
const COARSE: f64 = 6.0;
/// A polygon's corners and sides put lobes on a circle, so many of them. It is one if they move its
/// points by this share of the radius, and account for this share of how far those are off.
const LOBES: RangeInclusive<u8> = 3..=6;
const LOBE_HEIGHT: f64 = 0.03;
const LOBED: f64 = 0.3;

/// A ring, or the rim of a round hole or pipe, in space.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Circle3 {
    /// The centre.
    pub center: [f64; 3],
    /// A unit vector at right angles to its plane.
    pub normal: [f64; 3],
    /// The radius.
    pub radius: f64,
}

impl Circle3 {
    /// The point on it at `angle`, in radians from a start of its own.
    pub fn point_at(&self, angle: f64) -> [f64; 3] {
        let ([u, v], (sin, cos)) = (across(self.normal), angle.sin_cos());
        plus_scaled(plus_scaled(self.center, u, self.radius * cos), v, self.radius * sin)
    }

    /// The circle that `tokens` form when they are seen along `normal`, at the depth of their middle.
    pub(super) fn seen_along(normal: [f64; 3], tokens: &[Token<3>]) -> Option<Self> {
        let (origin, [u, v]) = (centroid(tokens)?, across(normal));
        let flattened = |token: &Token<3>| Token {
            at: [u, v].map(|side| dot(minus(token.at, origin), side)),
            normal: None,
            weight: token.weight,
        };
        let Circle { center: [x, y], radius } =
            Circle::fit(&tokens.iter().map(flattened).collect::<Vec<_>>())?;
        Some(Self { center: plus_scaled(plus_scaled(origin, u, x), v, y), normal, radius })
    }
}

impl Shape<3> for Circle3 {
    type Limits = Radii;
    const SAMPLE: usize = 3;
    detector!(among_points::<Circle3, 3>);

    fn fit(tokens: &[Token<3>]) -> Option<Self> {
        Self::seen_along(pointing_forwards(Flat::fit_to(tokens)?.normal), tokens)
    }

    /// The distance is negative on the side of the axis.
    #[inline(always)]
    fn offset(&self, point: [f64; 3]) -> (f64, [f64; 3]) {
        let from_center = minus(point, self.center);
        let height = dot(from_center, self.normal);
        let level = plus_scaled(from_center, self.normal, -height);
        let outside = length(level) - self.radius;
        let away = minus(from_center, scaled(normalized(level), self.radius));
        (length([outside, height]).copysign(outside), normalized(away))
    }

    fn key(&self, scene: &Scene<3>) -> [f64; 4] {
        Sphere { center: self.center, radius: self.radius }.key(scene)
    }

    fn check(limits: &Radii) -> Result<(), ParamError> {
        limits.check()
    }

    fn within(self, limits: &Radii, slack: f64, _: &[Token<3>]) -> Option<Self> {
        Some(Self { radius: limits.admit(self.radius, slack)?, ..self })
    }

    fn is_traced_by_points(&self, inliers: &[Token<3>]) -> bool {
        let sides = across(self.normal);
        let place = |token: &Token<3>| sides.map(|side| dot(minus(token.at, self.center), side));
        let places: Vec<[f64; 2]> = inliers.iter().map(place).collect();
        seen_share(places.iter().copied(), COARSE) >= NEEDED && !is_polygon(&places, self.radius)
    }
}

impl Tuned<3> for Circle3 {
    const EXTENT: Extent = Extent::Closed;
    const IS_SURFACE: bool = false;
    const SIEVE: Option<Sieve<3>> = Some(on_borders);

    fn bend(&self) -> f64 {
        self.radius
    }

    fn runs_along(&self, other: &Self, _: [f64; 3], min_cosine: f64) -> bool {
        dot(self.normal, other.normal).abs() > min_cosine
    }
}

/// By the Fourier series of how far `places` are off a circle of `radius` about the origin.
fn is_polygon(places: &[[f64; 2]], radius: f64) -> bool {
    let count = places.len() as f64;
    let polar = |&place: &[f64; 2]| (place[1].atan2(place[0]), length(place) / radius - 1.0);
    let offsets: Vec<(f64, f64)> = places.iter().map(polar).collect();
    let variance = offsets.iter().map(|(_, offset)| offset * offset).sum::<f64>() / count;
    let beyond_chance = |lobes: u8| {
        let add = |sum, &(angle, offset): &(f64, f64)| {
            plus_scaled(sum, (f64::from(lobes) * angle).sin_cos().into(), offset / count)
        };
        let coefficient: [f64; 2] = offsets.iter().fold([0.0; 2], add);
        2.0 * (dot(coefficient, coefficient) - variance / count)
    };
    let of_lobes: f64 = LOBES.map(beyond_chance).sum();
    of_lobes > (LOBED * variance).max(LOBE_HEIGHT * LOBE_HEIGHT)
}

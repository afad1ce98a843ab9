//! Circles.

use super::outline::{TURNING_EDGES, is_wrapped_by, median_distance, seen_share, turns_with};
use super::round::{Circle, Radii, as_round};
use crate::ParamError;
use crate::hough::edges::{EdgeShape, Edges, Sight, among_edges_or_points, centers};
use crate::hough::search::{Extent, Tuned};
use crate::hough::shape::detector;
use crate::hough::{Scene, Shape, Token};
use crate::linear::{dot, length, minus};

/// The least share of a circle that a picture must show. It takes half to tell its size; with that
/// given, less will place it.
const NEEDED: f64 = 0.5;
const NEEDED_IF_SIZED: f64 = 0.3;
/// Corners and letters are roughly round at about this radius, in pixels, so a small circle needs up to
/// this much more. With the size known, few of them have it.
const SMALL: f64 = 4.0;
const SMALL_IF_SIZED: f64 = 2.0;
const MORE_IF_SMALL: f64 = 0.3;
/// Clutter fills much of a wide band, so a circle needs more if its usual edge is off by this share of
/// its radius and by these pixels.
const ROUGH_SHARE: f64 = 0.018;
const ROUGH_PIXELS: f64 = 0.6;
const MORE_IF_ROUGH: f64 = 0.15;
/// Of edges within 9 degrees and these pixels, only a little more is needed, whatever the circle.
const EXACT_COSINE: f64 = 0.988;
const EXACT_PIXELS: f64 = 0.4;
const MORE_IF_EXACT: f64 = 0.05;
/// In radii. Circles that cross are one thing if their centres are this close, or this close and only
/// an end is seen of the later one.
const SAME_CENTER: f64 = 0.1;
const NEARBY_CENTER: f64 = 0.6;
/// An end is less than this share of a circle, in the sectors of this radius: so few that any run
/// fills them.
const END_SHARE: f64 = 0.7;
const COARSE: f64 = 8.0;

impl Shape<2> for Circle {
    as_round!(Shape<2>);
    detector!(among_edges_or_points::<Circle, 2>);

    fn is_traced_by_edges(&self, inliers: &[Token<2>], pixel: f64) -> bool {
        self.is_traced_in(inliers, &Sight::bare(pixel))
    }
}

impl Tuned<2> for Circle {
    as_round!(Tuned<2>);

    /// Each end of a thing that is out of round fits a circle of its own, and so does its shadow.
    fn is_part_of(&self, other: &Self, inliers: &[Token<2>]) -> bool {
        let apart = length(minus(self.center, other.center));
        if apart <= (self.radius - other.radius).abs() {
            return false;
        }
        let shift = apart / self.radius.min(other.radius);
        if shift < SAME_CENTER {
            return true;
        }
        let places = inliers.iter().map(|token| minus(token.at, self.center));
        shift < NEARBY_CENTER && seen_share(places, COARSE) < END_SHARE
    }
}

impl EdgeShape<2> for Circle {
    fn peaks(edges: &Edges<2>, limits: &Radii) -> Option<Vec<(Self, f64)>> {
        let circles = centers::circles(edges, [limits.min, limits.max], needed_arc(&edges.sight));
        let peak = |(center, radius)| (Self { center, radius }, f64::INFINITY);
        Some(circles.into_iter().map(peak).collect())
    }

    fn is_sized_by(limits: &Radii) -> bool {
        limits.is_narrow()
    }

    fn is_traced_in(&self, inliers: &[Token<2>], sight @ &Sight { pixel, .. }: &Sight) -> bool {
        let place = |token: &Token<2>| minus(token.at, self.center);
        let (radius, needed) = (self.radius / pixel, needed_arc(sight));
        let allowance = sight.allowance_for_circle(self.center, self.radius);
        let is_exact = |token: &&Token<2>| {
            let (offset, normal) = self.offset(token.at);
            let agrees = token.normal.is_some_and(|own| dot(own, normal).abs() > EXACT_COSINE);
            agrees && offset.abs() < EXACT_PIXELS * pixel
        };
        let small = if sight.is_sized { SMALL_IF_SIZED } else { SMALL };
        let for_size = (small / radius).powi(2).min(MORE_IF_SMALL);
        let is_rough =
            median_distance(self, inliers) / pixel > (ROUGH_SHARE * radius).max(ROUGH_PIXELS);
        let for_roughness = if is_rough && !sight.is_sized { MORE_IF_ROUGH } else { 0.0 };
        let seen = seen_share(inliers.iter().map(place), radius);
        let is_whole = seen >= allowance * (needed + for_size.max(for_roughness));
        let exact = inliers.iter().filter(is_exact).map(place);
        let is_exact = || seen_share(exact, radius) >= allowance * (needed + MORE_IF_EXACT);
        (is_whole || is_exact()) && turns_with(self, inliers, TURNING_EDGES)
    }
}

fn needed_arc(sight: &Sight) -> f64 {
    sight.needed(NEEDED, NEEDED_IF_SIZED)
}

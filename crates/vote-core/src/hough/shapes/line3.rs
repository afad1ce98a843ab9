//! Lines in space.

use serde::{Deserialize, Serialize};

use super::circle3::Circle3;
use super::flat::{middle, pointing_forwards, principal_axes};
use super::outline::fits_better;
use super::runs::{self, Elongated};
use crate::hough::points::{among_points, on_borders};
use crate::hough::search::{Extent, Pool, Sieve, Tuned};
use crate::hough::shape::detector;
use crate::hough::{Scene, Shape, Token};
use crate::linear::{dot, length, minus, normalized, plus_scaled};

/// The least ratio of the variances along a line and across it: it is 5 times as long as wide.
const LENGTH_TO_WIDTH: f64 = 25.0;
/// A gap of this share of its length is bridged, as where something passes close by.
const GAP_SHARE: f64 = 0.15;
/// In radians: less of an arc, such as a span of a taut wire, is straight enough.
const ARC: f64 = 0.28;
/// A line is a chord if its points go on around so many radians of a circle, at least this share as
/// densely. A wire that sags turns by less. Each fit of the circle can double what it covers.
const RING: f64 = 1.5;
const AS_DENSE: f64 = 0.5;
const RING_FITS: usize = 4;
/// In tolerances: how far from a line the points are that the first fit takes.
const PAST_ENDS: f64 = 4.0;
/// In its lengths: a wider circle is not tried.
const WIDEST_RING: f64 = 30.0;
/// Any direction that few lines have. It parts the space around a line into two sides.
const SIDE: [f64; 3] = [0.48, 0.6, 0.64];

/// A straight wire, crease or border in space, from one end of its points to the other.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Line3 {
    /// A unit vector from the first end to the second.
    pub direction: [f64; 3],
    /// The ends.
    pub ends: [[f64; 3]; 2],
}

impl Line3 {
    /// The distance between its ends.
    pub fn length(&self) -> f64 {
        length(minus(self.ends[1], self.ends[0]))
    }

    /// Whether `inliers` are on an arc that this only grazes.
    fn grazes(&self, inliers: &[Token<3>]) -> bool {
        Circle3::fit(inliers)
            .is_some_and(|arc| self.length() > ARC * arc.radius && fits_better(&arc, self, inliers))
    }
}

impl Elongated<3> for Line3 {
    fn ends(&self) -> [[f64; 3]; 2] {
        self.ends
    }

    fn with_ends(&self, ends: [[f64; 3]; 2]) -> Self {
        Self { ends, ..*self }
    }

    fn least_gap(&self) -> f64 {
        GAP_SHARE * self.length()
    }
}

impl Shape<3> for Line3 {
    type Limits = ();
    const SAMPLE: usize = 2;
    detector!(among_points::<Line3, 3>);

    fn fit(tokens: &[Token<3>]) -> Option<Self> {
        let (center, [.., (spread, along)]) = principal_axes(tokens)?;
        let direction = pointing_forwards(along);
        (spread > 0.0).then(|| Self { direction, ends: runs::extremes(tokens, center, direction) })
    }

    #[inline(always)]
    fn offset(&self, point: [f64; 3]) -> (f64, [f64; 3]) {
        let from_start = minus(point, self.ends[0]);
        let place = dot(from_start, self.direction);
        let outwards = plus_scaled(from_start, self.direction, -place);
        let beyond = (-place).max(dot(minus(point, self.ends[1]), self.direction)).max(0.0);
        let distance = (dot(outwards, outwards) + beyond * beyond).sqrt();
        (distance.copysign(dot(outwards, SIDE)), normalized(outwards))
    }

    /// Its point that is nearest to the middle of the scene, and one number for its direction.
    fn key(&self, scene: &Scene<3>) -> [f64; 4] {
        let start = minus(self.ends[0], scene.center);
        let [x, y, z] = plus_scaled(start, self.direction, -dot(start, self.direction));
        [x, y, z, scene.radius * dot(self.direction, SIDE).abs() / 2.0]
    }

    fn is_traced_by_points(&self, inliers: &[Token<3>]) -> bool {
        let Some((_, [_, (wide, _), (long, _)])) = principal_axes(&middle(inliers)) else {
            return false;
        };
        long > LENGTH_TO_WIDTH * wide && !self.grazes(inliers)
    }
}

impl Tuned<3> for Line3 {
    const EXTENT: Extent = Extent::Ended;
    const IS_SURFACE: bool = false;
    const SIEVE: Option<Sieve<3>> = Some(on_borders);

    fn grown(self, support: impl Fn(&Self) -> Vec<Token<3>>) -> Option<Self> {
        runs::grown(self, support)
    }

    fn is_chord(&self, inliers: &[Token<3>], pool: &Pool<3>, tolerance: f64) -> bool {
        let density = inliers.len() as f64 / self.length();
        // The bend of a short chord is lost in its noise, and shows just past its ends.
        let further = runs::prolonged(self, self.length());
        let mut on_ring = pool.tokens(&pool.near(&further, PAST_ENDS * tolerance));
        for _ in 0..RING_FITS {
            let is_tight = |ring: &Circle3| ring.radius < WIDEST_RING * self.length();
            let Some(ring) = Circle3::fit(&on_ring).filter(is_tight) else { return false };
            on_ring = pool.tokens(&pool.near(&ring, 2.0 * tolerance));
            let needed = (AS_DENSE * density * RING * ring.radius).max(2.0 * inliers.len() as f64);
            if on_ring.len() as f64 > needed {
                return true;
            }
        }
        false
    }

    /// A crease that is blunt or rough has more than one fit.
    fn runs_along(&self, other: &Self, _: [f64; 3], min_cosine: f64) -> bool {
        dot(self.direction, other.direction).abs() > min_cosine
    }
}

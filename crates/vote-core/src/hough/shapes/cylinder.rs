//! Cylinders.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

use super::circle3::Circle3;
use super::crease::is_crease;
use super::flat::{across, pointing_forwards};
use super::outline::{is_wrapped_by, median_distance};
use super::plane::off_walls;
use super::round::{Radii, Sphere};
use super::runs::{self, Elongated};
use crate::ParamError;
use crate::hough::averages::{centroid, mean, thinned};
use crate::hough::points::among_points;
use crate::hough::search::{Extent, Sieve, Tuned};
use crate::hough::shape::detector;
use crate::hough::{Scene, Shape, Token};
use crate::linear::{add_outer, cross, dot, eigen, length, minus, normalized, plus_scaled, solve};
use crate::quantile::sort_key;

/// The most tokens that a fit starts from.
const START_SAMPLE: usize = 200;
/// In radii: a gap that is always bridged. A scanner sees a pole in rings, and a flange interrupts
/// a pipe.
const LEAST_GAP: f64 = 4.0;
/// In radii: anything shorter is a ring.
const SHORTEST: f64 = 0.3;
/// Of four by four parts of the side, so many must each have a fifth of an even share of the inliers.
const PARTS: usize = 4;
const MIN_COVERED: usize = 12;
const COVERED_ONE_IN: usize = 5;
/// Two fits to one pole are within 15 degrees, and their radii within this factor.
const PARALLEL: f64 = 0.966;
const ALIKE: f64 = 4.0;

/// The side of a round pipe, pole or trunk, without its lids.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Cylinder {
    /// A unit vector from the first end to the second.
    pub axis: [f64; 3],
    /// The middles of its ends.
    pub ends: [[f64; 3]; 2],
    /// The distance of its side from its axis.
    pub radius: f64,
}

impl Cylinder {
    /// The distance between its ends.
    pub fn length(&self) -> f64 {
        length(minus(self.ends[1], self.ends[0]))
    }

    fn middle(&self) -> [f64; 3] {
        from_fn(|i| self.ends[0][i].midpoint(self.ends[1][i]))
    }

    /// Whether `inliers` spread both along it and around it. Some cylinder passes through any bent wire.
    fn is_covered_by(&self, inliers: &[Token<3>]) -> bool {
        let outwards = |token: &Token<3>| self.offset(token.at).1;
        let sideways = cross(self.axis, normalized(mean(inliers, outwards)));
        let place = |token: &Token<3>| [dot(token.at, self.axis), dot(outwards(token), sideways)];
        let mut places: Vec<[f64; 2]> = inliers.iter().map(place).collect();
        let part = |rank: usize| rank * PARTS / inliers.len();
        // By rank, so that it does not matter how much of it is seen.
        places.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
        let mut rings: Vec<_> =
            places.iter().enumerate().map(|(rank, place)| (part(rank), place[1])).collect();
        rings.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
        let mut counts = [0; PARTS * PARTS];
        for (rank, (ring, _)) in rings.into_iter().enumerate() {
            counts[ring * PARTS + part(rank)] += 1;
        }
        let sparse = inliers.len() / (COVERED_ONE_IN * counts.len());
        counts.iter().filter(|&&count| count > sparse).count() >= MIN_COVERED
    }

    /// As long as `tokens` reach, with the largest part of its axis positive.
    fn spanning(tokens: &[Token<3>], center: [f64; 3], axis: [f64; 3], radius: f64) -> Self {
        let axis = pointing_forwards(axis);
        Self { axis, ends: runs::extremes(tokens, center, axis), radius }
    }

    /// The best with this `axis`: the circle that `tokens` form when they are seen along it.
    fn along(axis: [f64; 3], tokens: &[Token<3>]) -> Option<Self> {
        let circle = Circle3::seen_along(axis, tokens)?;
        Some(Self::spanning(tokens, circle.center, axis, circle.radius))
    }

    /// One Gauss-Newton step on the distances, in the axis's place and tilt and the radius.
    fn improved(&self, tokens: &[Token<3>]) -> Option<Self> {
        let center = self.middle();
        let ([u, v], span) = (across(self.axis), self.length());
        let (mut matrix, mut right) = ([[0.0; 5]; 5], [0.0; 5]);
        for token in tokens {
            let [x, y, z] = [u, v, self.axis].map(|side| dot(minus(token.at, center), side));
            let [cos, sin] = normalized([x, y]);
            let slopes = [cos, sin, cos * z / span, sin * z / span, 1.0];
            add_outer(&mut matrix, slopes, token.weight);
            right = plus_scaled(right, slopes, token.weight * (length([x, y]) - self.radius));
        }
        let [x, y, tilt_x, tilt_y, wider] = solve(matrix, right)?;
        let moved = |from, x, y| plus_scaled(plus_scaled(from, u, x), v, y);
        let axis = normalized(moved(self.axis, tilt_x / span, tilt_y / span));
        let radius = self.radius + wider;
        (radius > 0.0).then(|| Self::spanning(tokens, moved(center, x, y), axis, radius))
    }
}

impl Elongated<3> for Cylinder {
    fn ends(&self) -> [[f64; 3]; 2] {
        self.ends
    }

    fn with_ends(&self, ends: [[f64; 3]; 2]) -> Self {
        Self { ends, ..*self }
    }

    fn least_gap(&self) -> f64 {
        LEAST_GAP * self.radius
    }
}

impl Shape<3> for Cylinder {
    type Limits = Radii;
    const SAMPLE: usize = 5;
    detector!(among_points::<Cylinder, 3>);

    /// The axis starts across the normals or along the points, whichever fits better.
    fn fit(tokens: &[Token<3>]) -> Option<Self> {
        let some: Vec<Token<3>> = thinned(tokens, START_SAMPLE).copied().collect();
        let middle = centroid(&some)?;
        let (mut normals, mut places) = ([[0.0; 3]; 3], [[0.0; 3]; 3]);
        for token in &some {
            add_outer(&mut normals, token.normal.unwrap_or_default(), token.weight);
            add_outer(&mut places, minus(token.at, middle), token.weight);
        }
        let starts = [eigen(normals)[0].1, eigen(places)[2].1].map(|axis| Self::along(axis, &some));
        let start =
            starts.into_iter().flatten().min_by_key(|one| sort_key(median_distance(one, &some)))?;
        if tokens.len() == Self::SAMPLE {
            return Some(start);
        }
        start.improved(&some)?.improved(tokens)
    }

    #[inline(always)]
    fn offset(&self, point: [f64; 3]) -> (f64, [f64; 3]) {
        let from_start = minus(point, self.ends[0]);
        let place = dot(from_start, self.axis);
        let outwards = plus_scaled(from_start, self.axis, -place);
        let across = length(outwards) - self.radius;
        let beyond = (-place).max(dot(minus(point, self.ends[1]), self.axis)).max(0.0);
        (length([across, beyond]).copysign(across), normalized(outwards))
    }

    /// Its middle and its radius. A few tokens fix those far better than the axis's direction.
    fn key(&self, scene: &Scene<3>) -> [f64; 4] {
        Sphere { center: self.middle(), radius: self.radius }.key(scene)
    }

    fn check(limits: &Radii) -> Result<(), ParamError> {
        limits.check()
    }

    fn within(self, limits: &Radii, slack: f64, _: &[Token<3>]) -> Option<Self> {
        Some(Self { radius: limits.admit(self.radius, slack)?, ..self })
    }

    fn is_traced_by_points(&self, inliers: &[Token<3>]) -> bool {
        let is_ring = self.length() < SHORTEST * self.radius;
        !is_ring
            && is_wrapped_by(self, inliers)
            && self.is_covered_by(inliers)
            && !is_crease(self, inliers)
    }
}

impl Tuned<3> for Cylinder {
    const EXTENT: Extent = Extent::Ended;
    const SIEVE: Option<Sieve<3>> = Some(off_walls);

    fn grown(self, support: impl Fn(&Self) -> Vec<Token<3>>) -> Option<Self> {
        runs::grown(self, support)
    }

    fn bend(&self) -> f64 {
        self.radius
    }

    /// A pole that is rough or tapers has more than one fit.
    fn is_part_of(&self, other: &Self, _: &[Token<3>]) -> bool {
        let [thin, thick] = [self.radius.min(other.radius), self.radius.max(other.radius)];
        let axis = Self { radius: 0.0, ..*other };
        let is_inside = axis.offset(self.middle()).0 < thick + thin / 2.0;
        dot(self.axis, other.axis).abs() > PARALLEL && thick < ALIKE * thin && is_inside
    }
}

//! Circles and spheres.

use serde::{Deserialize, Serialize};

use super::averages::{centroid, mean, share};
use super::centers::{self, needed_arc};
use super::outline::{
    TURNING_EDGES, TURNING_POINTS, median_distance, only_touches, seen_share, turns_with,
};
use super::{Extent, Scene, Shape, Token};
use crate::linear::{add_outer, dot, length, minus, normalized, plus_scaled, solve};
use crate::{ParamError, check_range};

/// The points at one distance from a centre.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Round<const N: usize> {
    /// The centre.
    #[serde(with = "crate::array")]
    pub center: [f64; N],
    /// The distance.
    pub radius: f64,
}

/// A circle in the plane.
pub type Circle = Round<2>;
/// A sphere in space.
pub type Sphere = Round<3>;

/// The radii that are wanted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Radii {
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
}

impl Default for Radii {
    fn default() -> Self {
        Self { min: 0.0, max: f64::INFINITY }
    }
}

impl Radii {
    /// Whether they say how large the shapes are, and do not just rule some out.
    pub(super) fn is_narrow(&self) -> bool {
        self.max <= 3.0 * self.min
    }

    /// `radius` if it is wanted, moved into the range if it misses by less than `slack`.
    pub(super) fn admit(&self, radius: f64, slack: f64) -> Option<f64> {
        Some(radius.clamp(self.min, self.max)).filter(|wanted| (wanted - radius).abs() <= slack)
    }
}

impl<const N: usize> Round<N> {
    /// The first two coordinates of `token`, from the centre.
    fn place(&self, token: &Token<N>) -> [f64; 2] {
        [token.at[0] - self.center[0], token.at[1] - self.center[1]]
    }
}

impl<const N: usize> Shape<N> for Round<N> {
    type Limits = Radii;
    const SAMPLE: usize = N + 1;
    const EXTENT: Extent = Extent::Closed;

    /// Kasa's algebraic fit, and then a Gauss-Newton step on the true distances.
    fn fit(tokens: &[Token<N>]) -> Option<Self> {
        let origin = centroid(tokens)?;
        let (mut matrix, mut right) = ([[0.0; N]; N], [0.0; N]);
        for token in tokens {
            let at = minus(token.at, origin);
            add_outer(&mut matrix, at, token.weight);
            right = plus_scaled(right, at, token.weight * dot(at, at) / 2.0);
        }
        let mut center = plus_scaled(origin, solve(matrix, right)?, 1.0);
        if tokens.len() > Self::SAMPLE {
            center = plus_scaled(center, step_of_center(tokens, center)?, 1.0);
        }
        let round =
            Self { center, radius: mean(tokens, |token| [length(minus(token.at, center))])[0] };
        round.radius.is_normal().then_some(round)
    }

    #[inline(always)]
    fn offset(&self, point: [f64; N]) -> (f64, [f64; N]) {
        let outwards = minus(point, self.center);
        (length(outwards) - self.radius, normalized(outwards))
    }

    fn key(&self, scene: &Scene<N>) -> [f64; 4] {
        let center = minus(self.center, scene.center);
        // A circle far larger than the scene is a line.
        let radius = if self.radius < 4.0 * scene.radius { self.radius } else { f64::NAN };
        [center[0], center[1], center.get(2).copied().unwrap_or_default(), radius]
    }

    /// The centre is where two normals meet.
    fn through_oriented(tokens: &[Token<N>]) -> Option<Self> {
        let center = meeting_point(&tokens[..2])?;
        let [a, b] = [0, 1].map(|i| length(minus(tokens[i].at, center)));
        ((a - b).abs() < 0.2 * a).then_some(Self { center, radius: a.midpoint(b) })
    }

    fn edge_peaks(
        edges: &[Token<N>],
        scene: &Scene<N>,
        pixel: f64,
        limits: &Radii,
    ) -> Option<Vec<(Self, f64)>> {
        let peak = |(center, radius)| (Self { center, radius }, f64::INFINITY);
        let circles = || centers::circles(edges, scene, pixel, limits);
        (N == 2).then(|| circles().into_iter().map(peak).collect())
    }

    fn bend(&self) -> f64 {
        self.radius
    }

    fn is_traced_by_points(&self, inliers: &[Token<N>]) -> bool {
        is_spread_around(self, inliers)
            && turns_with(self, inliers, TURNING_POINTS)
            && !only_touches(self, inliers, 0.0)
    }

    fn is_traced_by_edges(&self, inliers: &[Token<N>], pixel: f64) -> bool {
        self.is_traced_within(inliers, pixel, &Radii::default())
    }

    fn is_traced_within(&self, inliers: &[Token<N>], pixel: f64, limits: &Radii) -> bool {
        /// 9 degrees.
        const EXACT_COSINE: f64 = 0.988;
        const EXACT_PIXELS: f64 = 0.4;
        let place = |token| self.place(token);
        let radius = self.radius / pixel;
        let is_exact = |token: &&Token<N>| {
            let (offset, normal) = self.offset(token.at);
            let agrees = token.normal.is_some_and(|own| dot(own, normal).abs() > EXACT_COSINE);
            agrees && offset.abs() < EXACT_PIXELS * pixel
        };
        // Corners and letters are roughly round at a small radius, so a small circle must be
        // nearly whole, or else exact.
        let needed = needed_arc(limits);
        let for_size = (4.0 / radius).powi(2).min(0.3);
        // Clutter fills much of a wide band, so the same goes for a rough one of any size.
        let is_rough = median_distance(self, inliers) / pixel > (0.018 * radius).max(0.6);
        let for_roughness = if is_rough && !limits.is_narrow() { 0.15 } else { 0.0 };
        let seen = seen_share(inliers.iter().map(place), radius);
        let is_whole = seen >= needed + for_size.max(for_roughness);
        let exact = inliers.iter().filter(is_exact).map(place);
        let is_exact = || seen_share(exact, radius) >= needed + 0.05;
        (is_whole || is_exact()) && turns_with(self, inliers, TURNING_EDGES)
    }

    /// Each end of a thing that is out of round fits a circle of its own, and so does its shadow.
    fn is_part_of(&self, other: &Self, inliers: &[Token<N>]) -> bool {
        /// So few sectors that any run of tokens fills them.
        const COARSE: f64 = 8.0;
        let apart = length(minus(self.center, other.center));
        let crosses = apart > (self.radius - other.radius).abs();
        let shift = apart / self.radius.min(other.radius);
        let is_an_end = || seen_share(inliers.iter().map(|token| self.place(token)), COARSE) < 0.55;
        N == 2 && crosses && (shift < 0.1 || shift < 0.6 && is_an_end())
    }

    fn check(&Radii { min, max }: &Radii) -> Result<(), ParamError> {
        check_range("the least radius", min, 0.0..=1e100)?;
        check_range("the greatest radius", max, min.max(1e-100)..=f64::INFINITY)
    }

    fn within(self, limits: &Radii, slack: f64, _: &[Token<N>]) -> Option<Self> {
        Some(Self { radius: limits.admit(self.radius, slack)?, ..self })
    }
}

/// The Gauss-Newton step from `center`: the regression of the tokens' distances on their directions.
fn step_of_center<const N: usize>(tokens: &[Token<N>], center: [f64; N]) -> Option<[f64; N]> {
    // Summed from the first token's, so that a short arc loses no digits.
    let first = minus(tokens[0].at, center);
    let (mut matrix, mut right) = ([[0.0; N]; N], [0.0; N]);
    let (mut turns, mut excesses, mut total) = ([0.0; N], 0.0, 0.0);
    for token in tokens {
        let outwards = minus(token.at, center);
        let turn = minus(normalized(outwards), normalized(first));
        let excess = token.weight * (length(outwards) - length(first));
        add_outer(&mut matrix, turn, token.weight);
        right = plus_scaled(right, turn, excess);
        turns = plus_scaled(turns, turn, token.weight);
        excesses += excess;
        total += token.weight;
    }
    add_outer(&mut matrix, turns, -1.0 / total);
    solve(matrix, plus_scaled(right, turns, -excesses / total))
}

/// Straight edges and flat ground graze whatever is large and round, so enough of it must be seen.
pub(super) fn is_spread_around<const N: usize>(
    shape: &impl Shape<N>,
    inliers: &[Token<N>],
) -> bool {
    /// Half of the inliers must be more than 25 degrees from their middle.
    const MAX_COSINE: f64 = 0.906;
    let middle = mean(inliers, |token| shape.offset(token.at).1);
    let is_apart =
        |token: &&Token<N>| dot(shape.offset(token.at).1, middle) <= MAX_COSINE * length(middle);
    share(inliers.iter().filter(is_apart).count(), inliers.len()) > 0.5
}

/// The point nearest to the lines along the tokens' normals.
fn meeting_point<const N: usize>(tokens: &[Token<N>]) -> Option<[f64; N]> {
    let origin = tokens.first()?.at;
    let (mut matrix, mut right) = ([[0.0; N]; N], [0.0; N]);
    for token in tokens {
        let (at, normal) = (minus(token.at, origin), token.normal?);
        (0..N).for_each(|i| matrix[i][i] += 1.0);
        add_outer(&mut matrix, normal, -1.0);
        right = plus_scaled(right, plus_scaled(at, normal, -dot(at, normal)), 1.0);
    }
    Some(plus_scaled(origin, solve(matrix, right)?, 1.0))
}

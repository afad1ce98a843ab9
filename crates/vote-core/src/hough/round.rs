//! Circles and spheres.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use super::centers::{self, needed_arc};
use super::linear::{add_outer, centroid, dot, length, mean, minus, plus_scaled, share, solve};
use super::{Scene, Shape, Token};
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

impl<const N: usize> Shape<N> for Round<N> {
    type Limits = Radii;
    const SAMPLE: usize = N + 1;

    /// Kasa's algebraic fit, and then Gauss-Newton steps on the true distances.
    fn fit(tokens: &[Token<N>]) -> Option<Self> {
        let origin = centroid(tokens)?;
        let (mut matrix, mut right) = ([[0.0; N]; N], [0.0; N]);
        for token in tokens {
            let at = minus(token.at, origin);
            add_outer(&mut matrix, at, token.weight);
            right = plus_scaled(right, at, token.weight * dot(at, at) / 2.0);
        }
        let about = |center| Self {
            center,
            radius: mean(tokens, |token| [length(minus(token.at, center))])[0],
        };
        let mut round = about(plus_scaled(origin, solve(matrix, right)?, 1.0));
        if tokens.len() > Self::SAMPLE {
            let usual = mean(tokens, |token| round.offset(token.at).1);
            (matrix, right) = ([[0.0; N]; N], [0.0; N]);
            for token in tokens {
                let (offset, outwards) = round.offset(token.at);
                add_outer(&mut matrix, minus(outwards, usual), token.weight);
                right = plus_scaled(right, minus(outwards, usual), token.weight * offset);
            }
            round = about(plus_scaled(round.center, solve(matrix, right)?, 1.0));
        }
        round.radius.is_normal().then_some(round)
    }

    #[inline]
    fn offset(&self, point: [f64; N]) -> (f64, [f64; N]) {
        let outwards = minus(point, self.center);
        let distance = length(outwards);
        let scale = 1.0 / distance.max(1e-150);
        (distance - self.radius, outwards.map(|part| part * scale))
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
        let circles = || centers::circles(edges, scene, pixel, limits.min..=limits.max);
        (N == 2).then(|| circles().into_iter().map(peak).collect())
    }

    fn bend(&self) -> f64 {
        self.radius
    }

    /// Straight edges and flat ground graze large circles and spheres, so enough must be seen.
    fn is_traced_by_points(&self, inliers: &[Token<N>]) -> bool {
        /// Half of the inliers must be more than 25 degrees from their middle.
        const MAX_COSINE: f64 = 0.906;
        let middle = mean(inliers, |token| self.offset(token.at).1);
        let is_apart =
            |token: &&Token<N>| dot(self.offset(token.at).1, middle) <= MAX_COSINE * length(middle);
        share(inliers.iter().filter(is_apart).count(), inliers.len()) > 0.5
    }

    fn is_traced_by_edges(&self, inliers: &[Token<N>], pixel: f64) -> bool {
        let mut seen =
            vec![false; ((TAU * self.radius / (2.0 * pixel)) as usize).clamp(1, 100_000)];
        let sectors = seen.len();
        for outwards in inliers.iter().map(|token| minus(token.at, self.center)) {
            seen[((outwards[1].atan2(outwards[0]) / TAU + 0.5) * sectors as f64) as usize
                % sectors] = true;
        }
        seen.iter().filter(|&&seen| seen).count() as f64
            >= needed_arc(self.radius / pixel) * sectors as f64
    }

    fn check(&Radii { min, max }: &Radii) -> Result<(), ParamError> {
        check_range("the least radius", min, 0.0..=1e100)?;
        check_range("the greatest radius", max, min.max(1e-100)..=f64::INFINITY)
    }

    fn within(self, limits: &Radii, slack: f64, _: &[Token<N>]) -> Option<Self> {
        let radius = self.radius.clamp(limits.min, limits.max);
        ((radius - self.radius).abs() <= slack).then_some(Self { radius, ..self })
    }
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

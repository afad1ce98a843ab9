//! Circles and spheres.

use std::f64::consts::TAU;

use super::linear::{add_outer, centroid, dot, length, mean, minus, plus_scaled, solve};
use super::pool::Pool;
use super::{Scene, Shape, Token, Tokens};
use crate::accumulator::{Accumulator, Axis, Dense, Peak};
use crate::{ParamError, check_range};

/// The points at one distance from a centre.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Round<const N: usize> {
    /// The centre.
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

/// The least share of a circle that a picture must show.
const MIN_ARC: f64 = 0.5;

/// Any corner is round at a small `radius` (in pixels), so small circles must be more complete.
fn needed_arc(radius: f64) -> f64 {
    MIN_ARC + (4.0 / radius).powi(2).min(0.3)
}

impl<const N: usize> Shape<N> for Round<N> {
    type Limits = Radii;
    const SAMPLE: usize = N + 1;

    /// Kasa's algebraic fit, and then Gauss-Newton steps on the true distances.
    fn fit(tokens: &[Token<N>]) -> Option<Self> {
        let (origin, mut matrix, mut right) = (centroid(tokens)?, [[0.0; N]; N], [0.0; N]);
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

    /// Edges vote for centres along their normals, and those that point at a peak vote for its
    /// radius. A normal's error grows with distance, so each octave of radii has its own cells.
    fn edge_peaks(edges: &Tokens<N>, scene: &Scene<N>, limits: &Radii) -> Option<Vec<(Self, f64)>> {
        const STEPS: usize = 6;
        let pixel = scene.pixel.filter(|_| N == 2)?;
        let pool =
            Pool::new(edges.list.iter().filter(|edge| edge.can_vote()).copied().zip(0..).collect());
        let mut peaks = Vec::new();
        let octaves = (0..)
            .map(|octave| 5.0 * pixel * 2f64.powi(octave))
            .take_while(|&least| least < 1.5 * scene.radius && least < 1.2 * limits.max);
        for least in octaves.filter(|least| 2.4 * least > limits.min) {
            let (cell, reach) = ((least / STEPS as f64).max(1.7 * pixel), 1.5 * scene.radius);
            let axis = Axis::bounded(-reach, reach, (2.0 * reach / cell) as usize + 1).ok()?;
            let (mut centers, per_cell, steps) = (
                Dense::new([axis; 2]).ok()?,
                1.0 / axis.cell_size(),
                (least / cell).ceil() as usize,
            );
            for edge in (0..pool.len()).map(|slot| pool.token(slot)) {
                let (at, normal) = (minus(edge.at, scene.center), edge.normal?);
                for along in (0..=steps)
                    .map(|step| least + step as f64 * cell)
                    .flat_map(|along| [along, -along])
                {
                    centers.add(
                        [0, 1].map(|i| {
                            ((at[i] + normal[i] * along + reach) * per_cell + 1.0) as i32 - 1
                        }),
                        1.0,
                    );
                }
            }
            // A centre on the corner of four cells leaves only a part of its votes in each, and an
            // edge that passes through all four votes about twice.
            let needed = (needed_arc(1.4 * least / pixel) * TAU * least / pixel) as f32;
            let in_four = |[x, y]: [i32; 2], [dx, dy]: [i32; 2]| {
                [[x, y], [x + dx, y], [x, y + dy], [x + dx, y + dy]]
                    .map(|cell| centers.votes(cell))
                    .iter()
                    .sum::<f32>()
            };
            let is_full = |peak: &Peak<2>| {
                [[-1, -1], [-1, 1], [1, -1], [1, 1]]
                    .into_iter()
                    .any(|side| in_four(peak.cell, side) >= 1.2 * needed)
            };
            for peak in centers.peaks(0.3 * needed).into_iter().filter(is_full).take(2000) {
                let center = std::array::from_fn(|i| scene.center[i] + axis.center(peak.cell[i]));
                peaks.extend(radius_peaks(&pool, Self { center, radius: 1.5 * least }, pixel));
            }
        }
        Some(peaks)
    }

    fn bend(&self) -> f64 {
        self.radius
    }

    /// Straight edges and flat ground graze large circles and spheres, so enough must be seen.
    fn is_traced_by(&self, inliers: &[Token<N>], scene: &Scene<N>, _: &Radii) -> bool {
        /// The mean normal of a third of a circle, or of a sphere's cap of 50 degrees, is this long.
        const MAX_BIAS: f64 = 0.83;
        let Some(pixel) = scene.pixel else {
            return length(mean(inliers, |token| self.offset(token.at).1)) < MAX_BIAS;
        };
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
    let (origin, mut matrix, mut right) = (tokens.first()?.at, [[0.0; N]; N], [0.0; N]);
    for token in tokens {
        let (at, normal) = (minus(token.at, origin), token.normal?);
        (0..N).for_each(|i| matrix[i][i] += 1.0);
        add_outer(&mut matrix, normal, -1.0);
        right = plus_scaled(right, plus_scaled(at, normal, -dot(at, normal)), 1.0);
    }
    Some(plus_scaled(origin, solve(matrix, right)?, 1.0))
}

/// The circles about the centre of `rough`, within an octave of its radius, that edges vote for.
fn radius_peaks<const N: usize>(
    pool: &Pool<N>,
    mut rough: Round<N>,
    pixel: f64,
) -> Vec<(Round<N>, f64)> {
    let (middle, reach) = (rough.radius, 0.45 * rough.radius);
    let ring = pool.near(&rough, reach);
    let mut voters: Vec<Token<N>> = ring
        .iter()
        .filter(|near| near.agreement > 0.96)
        .map(|near| *pool.token(near.slot))
        .collect();
    if (voters.len() as f64) < 0.6 * MIN_ARC * TAU * middle / pixel {
        return Vec::new();
    }
    for min_cosine in [0.975, 0.985] {
        rough.center = meeting_point(&voters)
            .filter(|&center| length(minus(center, rough.center)) < 0.25 * middle)
            .unwrap_or(rough.center);
        voters.retain(|token| {
            token
                .normal
                .is_some_and(|normal| dot(normal, rough.offset(token.at).1).abs() > min_cosine)
        });
    }
    let cell = (0.015 * middle).max(pixel);
    let Ok(Ok(mut radii)) = Axis::bounded(0.0, 2.0 * middle, (2.0 * middle / cell) as usize)
        .map(|axis| Dense::new([axis]))
    else {
        return Vec::new();
    };
    voters.iter().for_each(|token| radii.vote_around([length(minus(token.at, rough.center))], 1.0));
    let circles = radii
        .peaks(6.0)
        .into_iter()
        .map(|peak| (Round { radius: radii.center(peak.cell)[0], ..rough }, f64::from(peak.votes)));
    circles
        .filter(|(circle, votes)| *votes > 0.5 * MIN_ARC * TAU * circle.radius / pixel)
        .map(|(circle, _)| (circle, f64::INFINITY))
        .collect()
}

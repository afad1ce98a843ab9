//! Lines and planes.

use std::f64::consts::{PI, TAU};

use serde::{Deserialize, Serialize};

use super::linear::{add_outer, centroid, dot, eigen, length, mean, minus, plus_scaled};
use super::{Round, Scene, Shape, Token};
use crate::accumulator::{Accumulator, Axis, Dense};
use crate::{ParamError, check_range};

/// The points where `normal . x + offset = 0`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Flat<const N: usize> {
    /// A unit vector, towards the origin's side.
    #[serde(with = "crate::array")]
    pub normal: [f64; N],
    /// The distance from the origin, at least 0.
    pub offset: f64,
}

/// x cos(theta) + y sin(theta) + r = 0.
pub type Line = Flat<2>;
/// A plane in space.
pub type Plane = Flat<3>;

/// The directions of line that are wanted, in radians from the x axis towards the y axis. A line
/// also has its direction plus any half turns, so -0.1 to 0.1 means nearly level.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Angles {
    /// The start of the range.
    pub from: f64,
    /// Its end.
    pub to: f64,
}

impl Default for Angles {
    fn default() -> Self {
        Self { from: 0.0, to: PI }
    }
}

impl<const N: usize> Flat<N> {
    fn through(point: [f64; N], normal: [f64; N]) -> Self {
        let offset = -dot(normal, point);
        Self { normal: normal.map(|part| part * 1f64.copysign(offset) + 0.0), offset: offset.abs() }
    }

    /// Total least squares; `None` if the tokens leave it open, as points on a line do a plane.
    fn fit_to(tokens: &[Token<N>]) -> Option<Self> {
        let center = centroid(tokens)?;
        let mut spread = [[0.0; N]; N];
        tokens
            .iter()
            .for_each(|token| add_outer(&mut spread, minus(token.at, center), token.weight));
        let axes = eigen(spread);
        (axes[1].0 > 1e-10 * axes[N - 1].0).then(|| Self::through(center, axes[0].1))
    }

    /// Whether `inliers` lie on a cap or an arc that this only grazes.
    fn grazes(&self, inliers: &[Token<N>]) -> bool {
        /// The angle, in radians, by which the usual inlier must have turned from the middle.
        const CURVED: f64 = 0.07;
        // Strays far along the band would straighten any fit, so the furthest quarter is left out.
        let Some(middle) = centroid(inliers) else { return false };
        let mut inliers = inliers.to_vec();
        let kept = inliers.len() - inliers.len() / 4;
        inliers.select_nth_unstable_by_key(kept - 1, |token| {
            length(minus(token.at, middle)).to_bits()
        });
        let inliers = &inliers[..kept];
        let median = |value: &dyn Fn([f64; N]) -> f64| {
            let mut values: Vec<f64> = inliers.iter().map(|token| value(token.at).abs()).collect();
            *values.select_nth_unstable_by(inliers.len() / 2, f64::total_cmp).1
        };
        let (Some(center), Some(round)) = (centroid(inliers), Round::fit(inliers)) else {
            return false;
        };
        let is_curved = || median(&|at| length(minus(at, center))) > CURVED * round.radius;
        let round_fits_better = || {
            median(&|at| round.offset(at).0)
                < 0.7 * median(&|at| dot(self.normal, at) + self.offset)
        };
        inliers.len() > 4 * N && is_curved() && round_fits_better()
    }

    /// The normal and the offset from the scene's centre, with the sign that makes the normal's last part positive.
    fn facing_up(&self, scene: &Scene<N>) -> ([f64; N], f64) {
        let sign = 1f64.copysign(self.normal[N - 1]);
        (self.normal.map(|part| part * sign), sign * (dot(self.normal, scene.center) + self.offset))
    }
}

impl Line {
    /// The angle of the normal, from 0 to 2 pi.
    pub fn theta(&self) -> f64 {
        (self.normal[1].atan2(self.normal[0]) + TAU) % TAU
    }

    /// The distance from the origin.
    pub fn r(&self) -> f64 {
        self.offset
    }

    /// Where the run of `inliers` along the line begins and ends. A few far beyond it do not count.
    pub fn ends(&self, inliers: impl IntoIterator<Item = [f64; 2]>) -> [[f64; 2]; 2] {
        let along = [self.normal[1], -self.normal[0]];
        let mut places: Vec<f64> = inliers.into_iter().map(|point| dot(along, point)).collect();
        places.sort_unstable_by(f64::total_cmp);
        let (count, last) = (places.len(), places.len().saturating_sub(1));
        let at = |i: usize| places.get(i).copied().unwrap_or_default();
        let wide_gap = 20.0 * (at(last - count / 4) - at(count / 4)) / (count / 2).max(1) as f64;
        let first = (1..=count / 12).rev().find(|&i| at(i) - at(i - 1) > wide_gap).unwrap_or(0);
        let end = (last - count / 12..last).find(|&i| at(i + 1) - at(i) > wide_gap).unwrap_or(last);
        [first, end].map(|i| plus_scaled(self.normal.map(|part| -part * self.offset), along, at(i)))
    }
}

impl Shape<2> for Line {
    type Limits = Angles;
    const SAMPLE: usize = 2;

    fn fit(tokens: &[Token<2>]) -> Option<Self> {
        Self::fit_to(tokens)
    }

    #[inline]
    fn offset(&self, point: [f64; 2]) -> (f64, [f64; 2]) {
        (dot(self.normal, point) + self.offset, self.normal)
    }

    fn key(&self, scene: &Scene<2>) -> [f64; 4] {
        let ([x, y], offset) = self.facing_up(scene);
        [0.7 * y.atan2(x) * scene.radius, offset, 0.0, 0.0]
    }

    fn through_oriented(tokens: &[Token<2>]) -> Option<Self> {
        Some(Self::through(tokens[0].at, tokens[0].normal?))
    }

    /// Each edge votes only for the lines within a few degrees of its own direction.
    fn edge_peaks(
        edges: &[Token<2>],
        scene: &Scene<2>,
        pixel: f64,
        _: &Angles,
    ) -> Option<Vec<(Self, f64)>> {
        const MIN_VOTES: f32 = 18.0;
        let cell = 2.0 * pixel;
        let reach = 2.0 * scene.radius;
        let angles = ((0.8 * PI * scene.radius / cell) as i32).clamp(90, 720);
        let thetas = Axis::bounded(0.0, PI, angles as usize).ok()?;
        let offsets = Axis::bounded(-reach, reach, (2.0 * reach / cell) as usize + 1).ok()?;
        let mut lines = Dense::new([thetas, offsets]).ok()?;
        let normal_at = |angle: i32| [thetas.center(angle).cos(), thetas.center(angle).sin()];
        let normals: Vec<_> = (0..angles).map(normal_at).collect();
        let spread = angles / 60;
        let per_cell = 1.0 / offsets.cell_size();
        let [_, cells] = lines.shape();
        let totals = lines.totals_mut();
        for edge in edges {
            let Some([x, y]) = edge.normal else { continue };
            let at = minus(edge.at, scene.center);
            let own = ((y as f32).atan2(x as f32) * (angles as f32 / PI as f32)
                + 2.0 * angles as f32) as i32;
            let mut angle = (own - spread) % angles;
            for _ in 0..=2 * spread {
                let offset =
                    ((dot(normals[angle as usize], at) + reach) * per_cell) as i32 as usize;
                if offset < cells {
                    totals[angle as usize * cells + offset] += edge.weight as f32;
                }
                angle = if angle + 1 == angles { 0 } else { angle + 1 };
            }
        }
        let peaks = lines.peaks(MIN_VOTES).into_iter().take(2000).map(|peak| {
            let normal = normals[peak.cell[0] as usize];
            // A line's band is two cells wide.
            (
                Self::through(
                    plus_scaled(scene.center, normal, offsets.center(peak.cell[1])),
                    normal,
                ),
                1.5 * f64::from(peak.votes),
            )
        });
        Some(peaks.collect())
    }

    fn is_traced_by_points(&self, inliers: &[Token<2>]) -> bool {
        !self.grazes(inliers)
    }

    /// The edges of an arc turn steadily along it.
    fn is_traced_by_edges(&self, inliers: &[Token<2>], _: f64) -> bool {
        const MAX_TURN: f64 = 0.09;
        let Some(center) = centroid(inliers) else { return false };
        let along = [self.normal[1], -self.normal[0]];
        let [spread, turn] = mean(inliers, |token| {
            let tilt =
                token.normal.map_or(0.0, |normal| dot(normal, along) * dot(normal, self.normal));
            let place = dot(along, minus(token.at, center));
            [place * place, place * tilt]
        });
        turn.abs() <= MAX_TURN * spread.sqrt()
    }

    fn check(&Angles { from, to }: &Angles) -> Result<(), ParamError> {
        check_range("the least angle, in degrees,", from.to_degrees(), -360.0..=360.0)?;
        check_range("the greatest angle, in degrees,", to.to_degrees(), from.to_degrees()..=360.0)
    }

    fn within(
        self,
        &Angles { from, to }: &Angles,
        slack: f64,
        inliers: &[Token<2>],
    ) -> Option<Self> {
        let past_start = (self.theta() + PI / 2.0 - from).rem_euclid(PI);
        if past_start <= to - from {
            return Some(self);
        }
        let (edge, miss) = if past_start - (to - from) < PI - past_start {
            (to, past_start - (to - from))
        } else {
            (from, PI - past_start)
        };
        let [a, b] = self.ends(inliers.iter().map(|token| token.at));
        let middle = [a[0].midpoint(b[0]), a[1].midpoint(b[1])];
        (miss * length(minus(a, b)) <= slack)
            .then(|| Self::through(middle, [-edge.sin(), edge.cos()]))
    }
}

impl Shape<3> for Plane {
    type Limits = ();
    const SAMPLE: usize = 3;

    fn fit(tokens: &[Token<3>]) -> Option<Self> {
        Self::fit_to(tokens)
    }

    #[inline]
    fn offset(&self, point: [f64; 3]) -> (f64, [f64; 3]) {
        (dot(self.normal, point) + self.offset, self.normal)
    }

    /// Lambert's projection of the normal, whose cells have equal areas on the sphere.
    fn key(&self, scene: &Scene<3>) -> [f64; 4] {
        let ([x, y, z], offset) = self.facing_up(scene);
        let stretch = scene.radius / (1.0 + z).sqrt();
        [x * stretch, y * stretch, offset, 0.0]
    }

    fn through_oriented(tokens: &[Token<3>]) -> Option<Self> {
        Some(Self::through(tokens[0].at, tokens[0].normal?))
    }

    /// A rod lies in many planes, and traces none.
    fn is_traced_by_points(&self, inliers: &[Token<3>]) -> bool {
        let Some(center) = centroid(inliers) else { return false };
        let mut spread = [[0.0; 3]; 3];
        inliers.iter().for_each(|token| add_outer(&mut spread, minus(token.at, center), 1.0));
        let [(across, _), (narrow, _), (long, _)] = eigen(spread);
        // These are variances: it is 5 times as wide as thick, and at most 100 times as long as wide.
        let is_sheet = narrow > 25.0 * across && narrow > 1e-4 * long;
        is_sheet && !self.grazes(inliers)
    }
}

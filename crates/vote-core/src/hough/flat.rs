//! Lines and planes.

use std::f64::consts::{PI, TAU};

use serde::{Deserialize, Serialize};

use super::averages::{centroid, mean};
use super::outline::{fits_better, only_touches};
use super::{Round, Scene, Shape, Token, line_space};
use crate::linear::{Eigen, add_outer, dot, eigen, length, minus, plus_scaled, turned};
use crate::quantile::median;
use crate::{ParamError, check_range};

/// In radians. With more of a [`Flat::turn`], tokens are on something curved.
const MAX_TURN: f64 = 0.09;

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
    pub(super) fn through(point: [f64; N], normal: [f64; N]) -> Self {
        let offset = -dot(normal, point);
        Self { normal: normal.map(|part| part * 1f64.copysign(offset) + 0.0), offset: offset.abs() }
    }

    /// Total least squares; `None` if the tokens leave it open, as points on a line do a plane.
    fn fit_to(tokens: &[Token<N>]) -> Option<Self> {
        let (center, axes) = principal_axes(tokens)?;
        (axes[1].0 > 1e-10 * axes[N - 1].0).then(|| Self::through(center, axes[0].1))
    }

    /// Whether `inliers`, the [`middle`] ones, lie on something curved that this only grazes.
    fn grazes(&self, inliers: &[Token<N>]) -> bool
    where
        Self: Shape<N>,
    {
        /// The angle, in radians, by which the usual inlier must have turned from the middle.
        const CURVED: f64 = 0.07;
        let Some((center, axes)) = principal_axes(inliers) else { return false };
        let narrow_side =
            (axes[1].0 / inliers.iter().map(|token| token.weight).sum::<f64>()).sqrt();
        let flat = Self::through(center, axes[0].1);
        let is_turning = axes[1..].iter().any(|&(_, along)| flat.turn(inliers, along) > MAX_TURN);
        if is_turning || only_touches(&flat, inliers, CURVED * narrow_side) {
            return true;
        }
        let Some(round) = Round::fit(inliers) else { return false };
        let mut reaches: Vec<f64> =
            inliers.iter().map(|token| length(minus(token.at, center))).collect();
        let is_curved = median(&mut reaches) > Some(CURVED * round.radius);
        inliers.len() > 4 * N && is_curved && fits_better(&round, self, inliers)
    }

    /// By how much the normals of `inliers` turn steadily in the direction `along`: the angle, in
    /// radians, at one standard deviation from their middle. Those of an arc do.
    fn turn(&self, inliers: &[Token<N>], along: [f64; N]) -> f64 {
        let Some(center) = centroid(inliers) else { return 0.0 };
        let [spread, turn, oriented] = mean(inliers, |token| {
            let Some(normal) = token.normal else { return [0.0; 3] };
            let tilt = dot(normal, along) * dot(normal, self.normal);
            let place = dot(along, minus(token.at, center));
            [place * place, place * tilt, 1.0]
        });
        if oriented < 0.25 { 0.0 } else { turn.abs() / (spread * oriented).sqrt() }
    }

    /// The normal and the offset from the scene's centre, with the sign that makes the normal's last part positive.
    fn facing_up(&self, scene: &Scene<N>) -> ([f64; N], f64) {
        let sign = 1f64.copysign(self.normal[N - 1]);
        (self.normal.map(|part| part * sign), sign * (dot(self.normal, scene.center) + self.offset))
    }
}

/// `inliers` without the furthest quarter. Strays far along a band would make anything look flat and wide.
fn middle<const N: usize>(inliers: &[Token<N>]) -> Vec<Token<N>> {
    let mut inliers = inliers.to_vec();
    if let Some(center) = centroid(&inliers) {
        let kept = inliers.len() - inliers.len() / 4;
        inliers.select_nth_unstable_by_key(kept - 1, |token| {
            length(minus(token.at, center)).to_bits()
        });
        inliers.truncate(kept);
    }
    inliers
}

/// The centroid of `tokens`, and the eigenvalues and eigenvectors of their scatter, the least first.
fn principal_axes<const N: usize>(tokens: &[Token<N>]) -> Option<([f64; N], Eigen<N>)> {
    let center = centroid(tokens)?;
    let mut spread = [[0.0; N]; N];
    for token in tokens {
        add_outer(&mut spread, minus(token.at, center), token.weight);
    }
    Some((center, eigen(spread)))
}

impl Line {
    /// The angle of the normal, from 0 to 2 pi.
    pub fn theta(&self) -> f64 {
        (self.normal[1].atan2(self.normal[0]) + TAU) % TAU
    }

    /// Its direction, from -pi/2 to pi/2, from the x axis towards the y axis.
    pub fn angle(&self) -> f64 {
        (-self.normal[0] / self.normal[1]).atan() + 0.0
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

    #[inline(always)]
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

    fn edge_peaks(
        edges: &[Token<2>],
        scene: &Scene<2>,
        pixel: f64,
        _: &Angles,
    ) -> Option<Vec<(Self, f64)>> {
        line_space::peaks(edges, scene, pixel)
    }

    fn is_traced_by_points(&self, inliers: &[Token<2>]) -> bool {
        !self.grazes(&middle(inliers))
    }

    fn is_traced_by_edges(&self, inliers: &[Token<2>], _: f64) -> bool {
        !inliers.is_empty() && self.turn(inliers, turned(self.normal)) <= MAX_TURN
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

    #[inline(always)]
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
        let inliers = &middle(inliers);
        let Some((_, [(across, _), (narrow, _), (long, _)])) = principal_axes(inliers) else {
            return false;
        };
        // These are variances: it is 5 times as wide as thick, and at most 100 times as long as wide.
        let is_sheet = narrow > 25.0 * across && narrow > 1e-4 * long;
        is_sheet && !self.grazes(inliers)
    }
}

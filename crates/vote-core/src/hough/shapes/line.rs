//! Lines.

use std::f64::consts::{PI, TAU};

use super::flat::{Flat, MAX_TURN, middle};
use crate::hough::chart::Chart;
use crate::hough::edges::{EdgeShape, Edges, among_edges_or_points, line_space};
use crate::hough::search::Tuned;
use crate::hough::shape::detector;
use crate::hough::{Scene, Shape, Token};
use crate::linear::{dot, length, minus, plus_scaled, turned};
use crate::{ParamError, check_range};

/// A line's key moves as the line does at this share of the scene's radius.
const LEVER: f64 = 0.7;
/// At each end of a line, up to one inlier in twelve is a stray, if it is beyond a gap of so many
/// mean steps.
const STRAYS_ONE_IN: usize = 12;
const WIDE_GAP: f64 = 20.0;

/// x cos(theta) + y sin(theta) + r = 0.
pub type Line = Flat<2>;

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
        let wide_gap =
            WIDE_GAP * (at(last - count / 4) - at(count / 4)) / (count / 2).max(1) as f64;
        let strays = count / STRAYS_ONE_IN;
        let first = (1..=strays).rev().find(|&i| at(i) - at(i - 1) > wide_gap).unwrap_or(0);
        let end = (last - strays..last).find(|&i| at(i + 1) - at(i) > wide_gap).unwrap_or(last);
        [first, end].map(|i| plus_scaled(self.normal.map(|part| -part * self.offset), along, at(i)))
    }

    /// Whether `edges` run straight along it.
    pub(super) fn is_followed_by(&self, edges: &[Token<2>]) -> bool {
        !edges.is_empty() && self.turn(edges, turned(self.normal)) <= MAX_TURN
    }
}

impl Shape<2> for Line {
    type Limits = Angles;
    const SAMPLE: usize = 2;
    detector!(among_edges_or_points::<Line, 2>);

    fn fit(tokens: &[Token<2>]) -> Option<Self> {
        Self::fit_to(tokens)
    }

    #[inline(always)]
    fn offset(&self, point: [f64; 2]) -> (f64, [f64; 2]) {
        (dot(self.normal, point) + self.offset, self.normal)
    }

    fn key(&self, scene: &Scene<2>) -> [f64; 4] {
        let ([x, y], offset) = self.facing_up(scene);
        [LEVER * y.atan2(x) * scene.radius, offset, 0.0, 0.0]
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

    fn is_traced_by_points(&self, inliers: &[Token<2>]) -> bool {
        !self.grazes(&middle(inliers))
    }

    fn is_traced_by_edges(&self, inliers: &[Token<2>], _: f64) -> bool {
        self.is_followed_by(inliers)
    }
}

impl Tuned<2> for Line {
    fn through_oriented(tokens: &[Token<2>]) -> Option<Self> {
        Some(Self::through(tokens[0].at, tokens[0].normal?))
    }

    fn show_vote(&self, chart: &Chart<2>, weight: f32) {
        let ([x, y], offset) = self.facing_up(&chart.scene);
        chart.vote([chart.place_of_angle(y.atan2(x)), offset], weight);
    }
}

impl EdgeShape<2> for Line {
    fn peaks(edges: &Edges<2>, _: &Angles) -> Option<Vec<(Self, f64)>> {
        let line = |(point, normal, inliers)| (Self::through(point, normal), inliers);
        Some(line_space::peaks(edges)?.into_iter().map(line).collect())
    }
}

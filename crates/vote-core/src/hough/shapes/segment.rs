//! Line segments.

use serde::{Deserialize, Serialize};

use super::line::{Angles, Line};
use super::runs::{self, Elongated};
use crate::ParamError;
use crate::hough::averages::{centroid, share};
use crate::hough::chart::Chart;
use crate::hough::edges::chains::{chains, corners};
use crate::hough::edges::{EdgeShape, Edges, among_edges_or_points};
use crate::hough::search::{Among, Extent, Tuned};
use crate::hough::shape::detector;
use crate::hough::{Scene, Shape, Token};
use crate::linear::{dot, length, minus, normalized, turned};

/// The direction and the turn of a piece with fewer edges are noise.
const MIN_EDGES: usize = 6;
/// In pixels: a wider gap ends a piece.
const GAP: f64 = 2.5;
/// This share of a segment's steps, of so many pixels, must have an edge. Letters in a row have edges in
/// line too, but with more gaps.
const MIN_SEEN: f64 = 0.65;
const STEP: f64 = 2.0;

/// The part of a line between two ends.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    /// The ends.
    pub ends: [[f64; 2]; 2],
}

impl Segment {
    /// The distance between its ends.
    pub fn length(&self) -> f64 {
        length(minus(self.ends[1], self.ends[0]))
    }

    /// The line that it is a part of.
    pub fn line(&self) -> Line {
        Line::through(self.ends[0], turned(self.along()))
    }

    #[inline(always)]
    fn along(&self) -> [f64; 2] {
        normalized(minus(self.ends[1], self.ends[0]))
    }

    /// Whether most `inliers` are in pieces that each bend, as on a tangent to several round things.
    fn touches_arcs(&self, inliers: &[Token<2>], pixel: f64) -> bool {
        let (line, along) = (self.line(), self.along());
        let place = |edge: &Token<2>| dot(edge.at, along);
        let mut edges = inliers.to_vec();
        edges.sort_by(|a, b| place(a).total_cmp(&place(b)));
        let pieces = edges.chunk_by(|a, b| place(b) - place(a) <= GAP * pixel);
        let is_arc = |piece: &&[Token<2>]| piece.len() >= MIN_EDGES && !line.is_followed_by(piece);
        share(pieces.filter(is_arc).map(<[_]>::len).sum(), edges.len()) > 0.5
    }

    /// The part of `line` that `tokens` lie along, from left to right or, if steep, downwards.
    fn on(line: Line, tokens: &[Token<2>]) -> Option<Self> {
        let middle = centroid(tokens)?;
        let (offset, normal) = line.offset(middle);
        let foot = [middle[0] - offset * normal[0], middle[1] - offset * normal[1]];
        let [x, y] = turned(normal);
        let sign = if x.abs() >= y.abs() { x.signum() } else { y.signum() };
        Some(Self { ends: runs::extremes(tokens, foot, [sign * x, sign * y]) })
    }
}

impl Elongated<2> for Segment {
    fn ends(&self) -> [[f64; 2]; 2] {
        self.ends
    }

    fn with_ends(&self, ends: [[f64; 2]; 2]) -> Self {
        Self { ends }
    }
}

impl Shape<2> for Segment {
    type Limits = Angles;
    const SAMPLE: usize = 2;
    detector!(among_edges_or_points::<Segment, 2>);

    fn fit(tokens: &[Token<2>]) -> Option<Self> {
        Self::on(Line::fit(tokens)?, tokens)
    }

    #[inline(always)]
    fn offset(&self, point: [f64; 2]) -> (f64, [f64; 2]) {
        let (along, from_start) = (self.along(), minus(point, self.ends[0]));
        let across = dot(from_start, turned(along));
        let beyond = (-dot(from_start, along)).max(dot(minus(point, self.ends[1]), along)).max(0.0);
        (length([across, beyond]).copysign(across), turned(along))
    }

    fn key(&self, scene: &Scene<2>) -> [f64; 4] {
        self.line().key(scene)
    }

    fn check(limits: &Angles) -> Result<(), ParamError> {
        Line::check(limits)
    }

    fn within(self, limits: &Angles, slack: f64, inliers: &[Token<2>]) -> Option<Self> {
        let ends = self.ends.map(|at| Token { at, normal: None, weight: 1.0 });
        Self::on(self.line().within(limits, slack, inliers)?, &ends)
    }

    fn is_traced_by_points(&self, inliers: &[Token<2>]) -> bool {
        self.line().is_traced_by_points(inliers)
    }

    fn is_traced_by_edges(&self, inliers: &[Token<2>], pixel: f64) -> bool {
        let step = |edge: &Token<2>| {
            (dot(minus(edge.at, self.ends[0]), self.along()) / (STEP * pixel)) as usize
        };
        let mut seen: Vec<usize> = inliers.iter().map(step).collect();
        seen.sort_unstable();
        seen.dedup();
        let steps = (self.length() / (STEP * pixel)).ceil() as usize;
        share(seen.len(), steps) >= MIN_SEEN
            && self.line().is_followed_by(inliers)
            && !self.touches_arcs(inliers, pixel)
    }
}

impl Tuned<2> for Segment {
    const EXTENT: Extent = Extent::Ended;

    fn grown(self, support: impl Fn(&Self) -> Vec<Token<2>>, among: Among) -> Option<Self> {
        runs::grown(self, support, among)
    }

    fn show_vote(&self, chart: &Chart<2>, weight: f32) {
        self.line().show_vote(chart, weight);
    }
}

impl EdgeShape<2> for Segment {
    /// The edges of each straight piece of a chain vote for it together.
    fn peaks(&Edges { list, pixel, chart, .. }: &Edges<2>, _: &Angles) -> Option<Vec<(Self, f64)>> {
        let mut peaks = Vec::new();
        for chain in chains(list, pixel, MIN_EDGES) {
            for pair in corners(&chain, pixel).windows(2) {
                let piece = &chain[pair[0]..=pair[1]];
                let votes: f64 = piece.iter().map(|edge| edge.weight).sum();
                if piece.len() >= MIN_EDGES
                    && let Some(segment) = Self::fit(piece)
                {
                    chart.inspect(|chart| segment.show_vote(chart, votes as f32));
                    peaks.push((segment, votes));
                }
            }
        }
        Some(peaks)
    }
}

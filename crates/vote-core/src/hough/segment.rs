//! Line segments.

use serde::{Deserialize, Serialize};

use super::averages::{centroid, share};
use super::chains::{chains, corners};
use super::runs::{self, Elongated};
use super::{Angles, Extent, Line, Scene, Shape, Token};
use crate::ParamError;
use crate::linear::{dot, length, minus, normalized, turned};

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
        /// In pixels: a wider gap ends a piece.
        const GAP: f64 = 2.5;
        /// The turn of fewer edges is noise.
        const MIN_EDGES: usize = 6;
        let (line, along) = (self.line(), self.along());
        let place = |edge: &Token<2>| dot(edge.at, along);
        let mut edges = inliers.to_vec();
        edges.sort_by(|a, b| place(a).total_cmp(&place(b)));
        let pieces = edges.chunk_by(|a, b| place(b) - place(a) <= GAP * pixel);
        let is_arc = |piece: &&[Token<2>]| {
            piece.len() >= MIN_EDGES && !line.is_traced_by_edges(piece, pixel)
        };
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
    const EXTENT: Extent = Extent::Ended;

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

    fn grown(self, support: impl Fn(&Self) -> Vec<Token<2>>, pixel: Option<f64>) -> Option<Self> {
        runs::grown(self, support, pixel)
    }

    /// The edges of each straight piece of a chain vote for it together.
    fn edge_peaks(
        edges: &[Token<2>],
        _: &Scene<2>,
        pixel: f64,
        _: &Angles,
    ) -> Option<Vec<(Self, f64)>> {
        const MIN_VOTES: usize = 6;
        let mut peaks = Vec::new();
        for chain in chains(edges, pixel, MIN_VOTES) {
            for pair in corners(&chain, pixel).windows(2) {
                let piece = &chain[pair[0]..=pair[1]];
                let votes = piece.iter().map(|edge| edge.weight).sum();
                let segment = (piece.len() >= MIN_VOTES).then(|| Self::fit(piece)).flatten();
                peaks.extend(segment.map(|segment| (segment, votes)));
            }
        }
        Some(peaks)
    }

    fn is_traced_by_points(&self, inliers: &[Token<2>]) -> bool {
        self.line().is_traced_by_points(inliers)
    }

    /// Letters in a row have edges in line too, but with more gaps.
    fn is_traced_by_edges(&self, inliers: &[Token<2>], pixel: f64) -> bool {
        const MIN_SEEN: f64 = 0.65;
        let step = |edge: &Token<2>| {
            (dot(minus(edge.at, self.ends[0]), self.along()) / (2.0 * pixel)) as usize
        };
        let mut seen: Vec<usize> = inliers.iter().map(step).collect();
        seen.sort_unstable();
        seen.dedup();
        let steps = (self.length() / (2.0 * pixel)).ceil() as usize;
        share(seen.len(), steps) >= MIN_SEEN
            && self.line().is_traced_by_edges(inliers, pixel)
            && !self.touches_arcs(inliers, pixel)
    }

    fn check(limits: &Angles) -> Result<(), ParamError> {
        Line::check(limits)
    }

    fn within(self, limits: &Angles, slack: f64, inliers: &[Token<2>]) -> Option<Self> {
        let ends = self.ends.map(|at| Token { at, normal: None, weight: 1.0 });
        Self::on(self.line().within(limits, slack, inliers)?, &ends)
    }
}

//! Line segments.

use serde::{Deserialize, Serialize};

use super::flat::MAX_TURN;
use super::line::{Angles, Line};
use super::runs::{self, Elongated};
use crate::ParamError;
use crate::hough::averages::centroid;
use crate::hough::chart::Chart;
use crate::hough::edges::segments;
use crate::hough::points::among_points;
use crate::hough::request::{Answer, Request};
use crate::hough::search::{Extent, Tuned};
use crate::hough::shape::Detector;
use crate::hough::{Found, Scene, Shape, Token};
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
    const DETECTOR: Option<Detector<Self, 2>> = Some(walked_or_sampled);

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
}

impl Tuned<2> for Segment {
    const EXTENT: Extent = Extent::Ended;

    fn grown(self, support: impl Fn(&Self) -> Vec<Token<2>>) -> Option<Self> {
        runs::grown(self, support)
    }

    fn show_vote(&self, chart: &Chart<2>, weight: f32) {
        self.line().show_vote(chart, weight);
    }
}

/// Edges are walked along, at the picture's full size only. Points vote with samples.
fn walked_or_sampled(request: &Request<Angles, 2>) -> Answer<Segment> {
    let &Request { levels, params, progress, chart } = request;
    let Some(level) = levels.edges().next().filter(|_| levels.are_edges()) else {
        return among_points(request);
    };
    let stage = progress.stage("voting", level.positions.len())?;
    let wanted = |Found { shape: ends, inliers, votes, tolerance, significance }| {
        let segment = Segment { ends };
        chart.inspect(|chart| segment.show_vote(chart, votes as f32));
        let ends = ends.map(|at| Token { at, normal: None, weight: 1.0 });
        let shape = segment.within(&params.limits, tolerance / 2.0, &ends)?;
        Some(Found { shape, inliers, votes, tolerance, significance })
    };
    let found = segments::find(levels.tokens, level, params, MAX_TURN, &stage)?;
    Ok(found.into_iter().filter_map(wanted).collect())
}

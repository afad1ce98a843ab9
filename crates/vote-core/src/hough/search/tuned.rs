//! What a search can use of a shape beyond its geometry. Only the built-in shapes supply it.

use super::pool::Pool;
use crate::hough::chart::Chart;
use crate::hough::tokens::Entry;
use crate::hough::{Shape, Token};
use crate::linear::dot;
use crate::{Cancelled, Progress};

/// It takes the points and a seed.
pub(crate) type Sieve<const N: usize> =
    fn(Vec<Entry<N>>, u64, Progress) -> Result<Vec<Entry<N>>, Cancelled>;

pub(in crate::hough) trait Tuned<const N: usize>: Shape<N> {
    const EXTENT: Extent = Extent::Endless;
    /// Whether it is a surface in space, whose points get normals from their neighbours.
    const IS_SURFACE: bool = N == 3;
    /// Whether its points are in one place, and connected. Those of a line in the plane need not be.
    const IS_LOCAL: bool = Self::IS_SURFACE || !matches!(Self::EXTENT, Extent::Endless);
    /// The points that are worth searching, if not all are.
    const SIEVE: Option<Sieve<N>> = None;

    /// The radius of its tightest bend, which bounds its tolerance.
    fn bend(&self) -> f64 {
        f64::INFINITY
    }

    /// The shape through a few `tokens`, using their normals to do with fewer.
    fn through_oriented(_tokens: &[Token<N>]) -> Option<Self> {
        None
    }

    /// For a shape with ends: itself, as long as its run of tokens. `support` gives the tokens on a shape.
    fn grown(self, _support: impl Fn(&Self) -> Vec<Token<N>>) -> Option<Self> {
        Some(self)
    }

    /// Whether its `inliers` go on along a bend among the points of `pool`, so that it is only a chord.
    fn is_chord(&self, _inliers: &[Token<N>], _pool: &Pool<N>, _tolerance: f64) -> bool {
        false
    }

    /// Whether this, with its `inliers`, is only another fit to the thing that `other` was found on.
    fn is_part_of(&self, _other: &Self, _inliers: &[Token<N>]) -> bool {
        false
    }

    /// Whether it has the direction of `other` near `point`, to `min_cosine`.
    fn runs_along(&self, other: &Self, point: [f64; N], min_cosine: f64) -> bool {
        dot(self.offset(point).1, other.offset(point).1).abs() > min_cosine
    }

    /// Whether its `inliers` come close enough to those of `other` to be an echo that has this `reach`.
    fn adjoins(&self, _other: &Self, _reach: f64, _inliers: &[Token<N>]) -> bool {
        true
    }

    /// Copies a vote for this shape to `chart`.
    fn show_vote(&self, chart: &Chart<N>, weight: f32) {
        let [first, second, ..] = self.key(&chart.scene);
        chart.vote([first, second], weight);
    }
}

/// How far a kind of shape reaches. A small shape has few edges, and one that is not endless can
/// make up for that in precision.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    /// Through the whole scene, as a line does.
    Endless,
    /// Back to where it began, as a circle does.
    Closed,
    /// From one end to another, as a segment does.
    Ended,
}

//! A shape in its place, so that fitting and judging it does not depend on the rest of a cloud.

use std::rc::Rc;

use super::piece::Piece;
use crate::hough::averages::{share, thinned};
use crate::hough::chart::Chart;
use crate::hough::search::{Near, Pool, Tuned};
use crate::hough::{Scene, Shape, Token};
use crate::linear::{length, minus};

/// A window is so many times as wide as what it is around, which can grow by as much in a round.
const WINDOW: f64 = 2.0;
/// A piece whose own window would be wider by this factor may go on beyond the one it was seen in.
const OUTGROWN: f64 = 1.25;
/// Of so many inliers, this share must be on the piece of another shape for the two to adjoin.
const ADJOINING: f64 = 0.1;
const OVERLAP_SAMPLE: usize = 32;
/// They must come within this share of an echo's reach of it, which a kerb or a platform does not.
const TOUCHING: f64 = 0.22;

#[derive(Clone)]
pub(super) struct Placed<S, const N: usize> {
    pub(super) shape: S,
    /// Only the points in this ball are looked at.
    pub(super) window: Scene<N>,
    /// Its points are on this, once it is known.
    pub(super) piece: Option<Rc<Piece<N>>>,
}

impl<S, const N: usize> Placed<S, N> {
    fn anywhere(shape: S) -> Self {
        Self { shape, window: Scene { center: [0.0; N], radius: f64::INFINITY }, piece: None }
    }

    pub(super) fn around(shape: S, Scene { center, radius }: Scene<N>) -> Self {
        Self { shape, window: Scene { center, radius: WINDOW * radius }, piece: None }
    }

    pub(super) fn on(shape: S, piece: Piece<N>) -> Self {
        let around = Self::around(shape, piece.ball);
        Self { piece: Some(Rc::new(piece)), ..around }
    }

    /// Another shape in the same place.
    pub(super) fn with(&self, shape: S) -> Self {
        Self { shape, window: self.window, piece: self.piece.clone() }
    }

    pub(super) fn has_outgrown(&self, window: &Scene<N>) -> bool {
        self.window.radius > OUTGROWN * window.radius
    }

    /// Drops those of `near` that are within `reach` of the shape, but not on its piece.
    pub(super) fn drop_other_pieces(&self, pool: &Pool<N>, near: &mut Vec<Near>, reach: f64) {
        if let Some(piece) = &self.piece {
            let mut holds = piece.holder(0.0);
            near.retain(|near| near.offset.abs() > reach || holds(pool.place(near.slot)));
        }
    }

    /// Those of `near` that are on its piece.
    pub(super) fn own(&self, pool: &Pool<N>, mut near: Vec<Near>) -> Vec<Near> {
        self.drop_other_pieces(pool, &mut near, f64::INFINITY);
        near
    }
}

impl<S: Shape<N>, const N: usize> Shape<N> for Placed<S, N> {
    type Limits = S::Limits;
    const SAMPLE: usize = S::SAMPLE;

    fn fit(tokens: &[Token<N>]) -> Option<Self> {
        S::fit(tokens).map(Self::anywhere)
    }

    #[inline(always)]
    fn offset(&self, point: [f64; N]) -> (f64, [f64; N]) {
        self.shape.offset(point)
    }

    fn key(&self, scene: &Scene<N>) -> [f64; 4] {
        self.shape.key(scene)
    }

    #[inline(always)]
    fn clearance(&self, point: [f64; N]) -> f64 {
        let outside = length(minus(point, self.window.center)) - self.window.radius;
        let clearance = self.shape.clearance(point);
        if outside > clearance { outside } else { clearance }
    }

    fn within(self, limits: &S::Limits, slack: f64, inliers: &[Token<N>]) -> Option<Self> {
        Some(Self { shape: self.shape.within(limits, slack, inliers)?, ..self })
    }
}

impl<S: Tuned<N>, const N: usize> Tuned<N> for Placed<S, N> {
    fn through_oriented(tokens: &[Token<N>]) -> Option<Self> {
        S::through_oriented(tokens).map(Self::anywhere)
    }

    fn is_part_of(&self, other: &Self, inliers: &[Token<N>]) -> bool {
        self.shape.is_part_of(&other.shape, inliers)
    }

    fn runs_along(&self, other: &Self, point: [f64; N], min_cosine: f64) -> bool {
        self.shape.runs_along(&other.shape, point, min_cosine)
    }

    fn adjoins(&self, other: &Self, reach: f64, inliers: &[Token<N>]) -> bool {
        let Some(piece) = &other.piece else { return true };
        let apart = length(minus(self.window.center, other.window.center));
        if apart > self.window.radius + other.window.radius {
            return false;
        }
        // The next step of a stair is within reach too, but none of it comes so near.
        let (sample, mut holds) = (thinned(inliers, OVERLAP_SAMPLE), piece.holder(reach));
        let touches = |token: &&Token<N>| {
            other.offset(token.at).0.abs() < TOUCHING * reach && holds(token.at)
        };
        share(sample.clone().filter(touches).count(), sample.len()) >= ADJOINING
    }

    fn show_vote(&self, chart: &Chart<N>, weight: f32) {
        self.shape.show_vote(chart, weight);
    }
}

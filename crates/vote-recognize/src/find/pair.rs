//! A match of two interest points, and fitting a pose to many.

use vote_features::{Frame, Homography, Sighting};

use crate::polygon::{Point, gap};

/// How exactly a point is placed: as a share of a pixel of its view, and of its own scale.
const PIXEL_ERROR: f64 = 0.5;
const SCALE_ERROR: f64 = 0.2;
/// What the pairs count for against the fit's preference for an ordinary view.
const TRUST: f64 = 4.0;

/// A feature of a reference, and the token that may be the same point.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pair {
    pub(crate) known: Frame,
    pub(crate) seen: Frame,
    /// The number of that token in its view.
    pub(crate) token: usize,
    pub(crate) weight: f32,
}

impl Pair {
    pub(crate) fn known_at(&self) -> Point {
        [self.known.x.into(), self.known.y.into()]
    }

    pub(crate) fn seen_at(&self) -> Point {
        [self.seen.x.into(), self.seen.y.into()]
    }

    pub(crate) fn scale(&self) -> f64 {
        (self.seen.scale / self.known.scale).into()
    }

    pub(crate) fn angle(&self) -> f64 {
        (self.seen.angle - self.known.angle).into()
    }

    /// The pose that takes the one frame to the other.
    pub(crate) fn pose(&self) -> Homography {
        Homography::similarity(self.known_at(), self.seen_at(), self.scale(), self.angle())
    }

    /// How far the token is from where `pose` puts the feature.
    pub(super) fn miss(&self, pose: &Homography) -> f64 {
        gap(pose.apply(self.known_at()), self.seen_at())
    }

    /// Of the token's place in a view at `pitch`, under a pose that is itself off by `tolerance`.
    pub(super) fn variance(&self, tolerance: f64, pitch: f64) -> f64 {
        let by_scale = SCALE_ERROR * f64::from(self.seen.scale);
        tolerance.powi(2) + (PIXEL_ERROR * pitch).powi(2) + by_scale.powi(2)
    }
}

/// One step of iteratively reweighted least squares, for an object `extent` across. Pairs that miss
/// by much more than `tolerance` lose their say.
pub(super) fn refit(
    pose: &Homography,
    pairs: &[Pair],
    tolerance: f64,
    extent: f64,
    pitch: f64,
) -> Option<Homography> {
    let sighting = |pair: &Pair| {
        let variance = pair.variance(tolerance, pitch);
        let say = 1.0 / (1.0 + pair.miss(pose).powi(2) / (2.0 * variance)).powi(2);
        Sighting { from: pair.known_at(), to: pair.seen_at(), weight: TRUST * say / variance }
    };
    pose.refit(&pairs.iter().map(sighting).collect::<Vec<_>>(), extent)
}

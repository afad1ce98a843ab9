//! What lines and planes have in common.

use serde::{Deserialize, Serialize};

use super::outline::{fits_better, only_touches};
use super::round::Round;
use crate::hough::averages::{centroid, mean};
use crate::hough::{Scene, Shape, Token};
use crate::linear::{Eigen, add_outer, cross, dot, eigen, length, minus, normalized};
use crate::quantile::{median, sort_key};

/// In radians. With more of a [`Flat::turn`], tokens are on something curved.
pub(super) const MAX_TURN: f64 = 0.09;
/// Near a crease the normals of a flat face turn too, so its points must show this share of the turn.
const BORNE_OUT: f64 = 0.5;
/// A turn is measured only if this share of the inliers have normals.
const MIN_ORIENTED: f64 = 0.25;
/// In radians: on something curved, the usual inlier has turned this much from the middle.
const CURVED: f64 = 0.07;
/// Something round fits any few tokens better, so it takes so many for each dimension.
const MIN_TO_COMPARE: usize = 4;
/// The least ratio of the tokens' variances along a flat. Below it, only rounding would fix the fit.
const THINNEST: f64 = 1e-10;
/// The furthest inliers, one in so many, may be strays. They would make anything look flat and wide.
const STRAYS_ONE_IN: usize = 4;

/// The points where `normal . x + offset = 0`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Flat<const N: usize> {
    /// A unit vector, towards the origin's side.
    #[serde(with = "crate::array")]
    pub normal: [f64; N],
    /// The distance from the origin, at least 0.
    pub offset: f64,
}

impl<const N: usize> Flat<N> {
    pub(super) fn through(point: [f64; N], normal: [f64; N]) -> Self {
        let offset = -dot(normal, point);
        Self { normal: normal.map(|part| part * 1f64.copysign(offset) + 0.0), offset: offset.abs() }
    }

    /// Total least squares; `None` if the tokens leave it open, as points on a line do a plane.
    pub(super) fn fit_to(tokens: &[Token<N>]) -> Option<Self> {
        let (center, axes) = principal_axes(tokens)?;
        (axes[1].0 > THINNEST * axes[N - 1].0).then(|| Self::through(center, axes[0].1))
    }

    /// Whether `inliers`, the [`middle`] ones, lie on something curved that this only grazes.
    pub(super) fn grazes(&self, inliers: &[Token<N>]) -> bool
    where
        Self: Shape<N>,
        Round<N>: Shape<N>,
    {
        let Some((center, axes)) = principal_axes(inliers) else { return false };
        let narrow_side =
            (axes[1].0 / inliers.iter().map(|token| token.weight).sum::<f64>()).sqrt();
        let flat = Self::through(center, axes[0].1);
        let turns_along = |&(_, along): &(f64, [f64; N])| {
            let turn = flat.turn(inliers, along);
            turn > MAX_TURN && flat.sag(inliers, center, along) > BORNE_OUT * turn
        };
        let is_turning = axes[1..].iter().any(turns_along);
        if is_turning || only_touches(&flat, inliers, CURVED * narrow_side) {
            return true;
        }
        let Some(round) = Round::fit(inliers) else { return false };
        let mut reaches: Vec<f64> =
            inliers.iter().map(|token| length(minus(token.at, center))).collect();
        let is_curved = median(&mut reaches) > Some(CURVED * round.radius);
        inliers.len() > MIN_TO_COMPARE * N && is_curved && fits_better(&round, self, inliers)
    }

    /// By how much the normals of `inliers` turn steadily in the direction `along`: the angle, in
    /// radians, at one standard deviation from their middle. Those of an arc do.
    pub(super) fn turn(&self, inliers: &[Token<N>], along: [f64; N]) -> f64 {
        let Some(center) = centroid(inliers) else { return 0.0 };
        let [spread, turn, oriented] = mean(inliers, |token| {
            let Some(normal) = token.normal else { return [0.0; 3] };
            let tilt = dot(normal, along) * dot(normal, self.normal);
            let place = dot(along, minus(token.at, center));
            [place * place, place * tilt, 1.0]
        });
        if oriented < MIN_ORIENTED { 0.0 } else { turn.abs() / (spread * oriented).sqrt() }
    }

    /// The [`turn`](Self::turn) that the places of `inliers` show, by a parabola through their offsets.
    fn sag(&self, inliers: &[Token<N>], center: [f64; N], along: [f64; N]) -> f64 {
        let [square, cube, fourth, moment] = mean(inliers, |token| {
            let from_center = minus(token.at, center);
            let (place, offset) = (dot(along, from_center), dot(self.normal, from_center));
            [place.powi(2), place.powi(3), place.powi(4), place.powi(2) * offset]
        });
        let curvature = 2.0 * moment / (fourth - square * square - cube * cube / square);
        curvature.abs() * square.sqrt()
    }

    /// The normal and the offset from the scene's centre, with the sign that makes the normal's last part positive.
    pub(super) fn facing_up(&self, scene: &Scene<N>) -> ([f64; N], f64) {
        let sign = 1f64.copysign(self.normal[N - 1]);
        (self.normal.map(|part| part * sign), sign * (dot(self.normal, scene.center) + self.offset))
    }
}

/// Two unit vectors at right angles to `axis` and to each other.
pub(super) fn across(axis: [f64; 3]) -> [[f64; 3]; 2] {
    let other = if axis[0].abs() < 0.7 { [1.0, 0.0, 0.0] } else { [0.0, 1.0, 0.0] };
    let u = normalized(cross(axis, other));
    [u, cross(axis, u)]
}

/// `direction` or its opposite, whichever has its largest part positive.
pub(super) fn pointing_forwards(direction: [f64; 3]) -> [f64; 3] {
    let largest = direction[crate::classify::winner(&direction.map(f64::abs)) as usize];
    direction.map(|part| part * largest.signum())
}

/// `inliers` without the furthest.
pub(super) fn middle<const N: usize>(inliers: &[Token<N>]) -> Vec<Token<N>> {
    let mut inliers = inliers.to_vec();
    if let Some(center) = centroid(&inliers) {
        let kept = inliers.len() - inliers.len() / STRAYS_ONE_IN;
        inliers.select_nth_unstable_by_key(kept - 1, |token| {
            sort_key(length(minus(token.at, center)))
        });
        inliers.truncate(kept);
    }
    inliers
}

/// The centroid of `tokens`, and the eigenvalues and eigenvectors of their scatter, the least first.
pub(super) fn principal_axes<const N: usize>(tokens: &[Token<N>]) -> Option<([f64; N], Eigen<N>)> {
    let center = centroid(tokens)?;
    let mut spread = [[0.0; N]; N];
    for token in tokens {
        add_outer(&mut spread, minus(token.at, center), token.weight);
    }
    Some((center, eigen(spread)))
}

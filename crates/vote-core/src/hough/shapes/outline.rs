//! Whether tokens trace a curved shape, or only touch it.

use std::array::from_fn;
use std::f64::consts::TAU;

use crate::hough::averages::{mean, share, thinned};
use crate::hough::{Shape, Token};
use crate::linear::{dot, length, minus, turns};
use crate::quantile::median;

/// An outline is divided into sectors of this many pixels, but into no more than so many.
const SECTOR: f64 = 2.0;
const MAX_SECTORS: usize = 100_000;
/// Half of the points on something round must be more than 25 degrees from their middle.
const SPREAD_COSINE: f64 = 0.906;
/// For [`turns_with`]. Outlines in pictures are often dented, and a scanned pipe or ball is not.
pub(super) const TURNING_EDGES: f64 = 0.4;
const TURNING_POINTS: f64 = 0.65;
/// Of so many tokens, two are compared if the shape turns by 6 to 25 degrees between them.
const TURNING_SAMPLE: usize = 96;
const SQUARED_TURNS: std::ops::Range<f64> = 0.011..0.19;
const MIN_PAIRS: usize = 8;
/// [`only_touches`] measures up to so many tokens, and needs so many with normals.
const TOUCHING_SAMPLE: usize = 2000;
const MIN_ORIENTED: usize = 45;
/// 5 degrees. A surface that turns less is only a little warped.
const WARPED: f64 = 0.996;
/// In median deviations. Touching gives about three, and chance up to this over the root of the count.
const TOUCHING: f64 = 1.2;
const TOUCHING_BY_CHANCE: f64 = 13.0;
/// A fit is clearly better than another at this share of its distance.
const CLEARLY_CLOSER: f64 = 0.7;

/// Whether points lie around a round `shape`. Straight edges and flat ground graze whatever is large
/// and round, so enough of it must be seen.
pub(super) fn is_wrapped_by<const N: usize>(shape: &impl Shape<N>, inliers: &[Token<N>]) -> bool {
    let middle = mean(inliers, |token| shape.offset(token.at).1);
    let is_apart =
        |token: &&Token<N>| dot(shape.offset(token.at).1, middle) <= SPREAD_COSINE * length(middle);
    let is_spread = share(inliers.iter().filter(is_apart).count(), inliers.len()) > 0.5;
    is_spread && turns_with(shape, inliers, TURNING_POINTS) && !only_touches(shape, inliers, 0.0)
}

/// The share of a closed outline that has edges. `places` are theirs as seen from its centre, where it
/// is a circle, and its `radius` is in pixels.
pub(super) fn seen_share(places: impl Iterator<Item = [f64; 2]>, radius: f64) -> f64 {
    let sectors = ((TAU * radius / SECTOR) as usize).clamp(1, MAX_SECTORS);
    let mut seen = vec![false; sectors];
    for place in places {
        seen[(turns(place.map(|part| -part)) * sectors as f64) as usize % sectors] = true;
    }
    share(seen.iter().filter(|&&seen| seen).count(), sectors)
}

/// Whether the normals of `inliers` turn as the shape's do, in `least_share` of the close pairs.
/// Those on the sides of a polygon or the faces of a box stay the same where they touch it.
pub(super) fn turns_with<S: Shape<N>, const N: usize>(
    shape: &S,
    inliers: &[Token<N>],
    least_share: f64,
) -> bool {
    let both_normals = |token: &Token<N>| {
        let (own, normal) = (token.normal?, shape.offset(token.at).1);
        Some((own.map(|part| part * dot(own, normal).signum()), normal))
    };
    let normals: Vec<_> = thinned(inliers, TURNING_SAMPLE).filter_map(both_normals).collect();
    let (mut pairs, mut following) = (0, 0);
    for (position, a) in normals.iter().enumerate() {
        for b in &normals[..position] {
            let turn = minus(a.1, b.1);
            if SQUARED_TURNS.contains(&dot(turn, turn)) {
                pairs += 1;
                following += usize::from(dot(minus(a.0, b.0), turn) > 0.5 * dot(turn, turn));
            }
        }
    }
    pairs < MIN_PAIRS || share(following, pairs) > least_share
}

/// Whether `inliers` are on a surface of another shape, as a plane or a ball touches a pipe. Then those
/// whose normals are furthest off have left the shape, all to one side and by more than `slack`.
pub(super) fn only_touches<S: Shape<N>, const N: usize>(
    shape: &S,
    inliers: &[Token<N>],
    slack: f64,
) -> bool {
    let measure = |token: &Token<N>| {
        let (offset, normal) = shape.offset(token.at);
        Some((dot(token.normal?, normal).abs(), offset))
    };
    let mut measured: Vec<(f64, f64)> =
        thinned(inliers, TOUCHING_SAMPLE).filter_map(measure).collect();
    measured.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let third = measured.len() / 3;
    if measured.len() < MIN_ORIENTED || measured[third / 2].0 > WARPED {
        return false;
    }
    let mut offsets: Vec<f64> = measured.into_iter().map(|(_, offset)| offset).collect();
    let [tilted, _, straight] =
        from_fn(|part| median(&mut offsets[part * third..][..third]).unwrap_or(0.0));
    let middle = median(&mut offsets).unwrap_or(0.0);
    offsets.iter_mut().for_each(|offset| *offset = (*offset - middle).abs());
    let clear = (TOUCHING_BY_CHANCE / (offsets.len() as f64).sqrt()).max(TOUCHING);
    (tilted - straight).abs() > slack.max(clear * median(&mut offsets).unwrap_or(0.0))
}

/// Whether `rival` is clearly closer to `inliers` than `shape` is.
pub(super) fn fits_better<const N: usize>(
    rival: &impl Shape<N>,
    shape: &impl Shape<N>,
    inliers: &[Token<N>],
) -> bool {
    median_distance(rival, inliers) < CLEARLY_CLOSER * median_distance(shape, inliers)
}

pub(super) fn median_distance<const N: usize>(shape: &impl Shape<N>, tokens: &[Token<N>]) -> f64 {
    let mut distances: Vec<f64> =
        tokens.iter().map(|token| shape.offset(token.at).0.abs()).collect();
    median(&mut distances).unwrap_or(f64::INFINITY)
}

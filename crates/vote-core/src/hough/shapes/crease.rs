//! Two planes that meet. Normals from neighbours turn smoothly across their crease, as if it were round.

use super::flat::principal_axes;
use super::outline::median_distance;
use super::plane::Plane;
use crate::hough::averages::thinned;
use crate::hough::{Shape, Token};
use crate::linear::{dot, minus};
use crate::quantile::median;

/// The most inliers that are compared, and the fewest: two planes fit any handful.
const SAMPLE: usize = 400;
const MIN_INLIERS: usize = 40;
const REFITS: usize = 3;

/// Whether two planes are closer to `inliers` than the round `shape` is.
pub(super) fn is_crease(shape: &impl Shape<3>, inliers: &[Token<3>]) -> bool {
    let inliers: Vec<Token<3>> = thinned(inliers, SAMPLE).copied().collect();
    let Some(sides) = sides(shape, &inliers).filter(|_| inliers.len() >= MIN_INLIERS) else {
        return false;
    };
    let distance = |token: &Token<3>| sides[nearer(&sides, token)].clearance(token.at);
    let mut distances: Vec<f64> = inliers.iter().map(distance).collect();
    median(&mut distances) < Some(median_distance(shape, &inliers))
}

/// The planes start as the two halves of `inliers`, in the direction that `shape` turns most in.
fn sides(shape: &impl Shape<3>, inliers: &[Token<3>]) -> Option<[Plane; 2]> {
    let outwards = |token: &Token<3>| shape.offset(token.at).1;
    let normals: Vec<_> = inliers.iter().map(|one| Token { at: outwards(one), ..*one }).collect();
    let (middle, [.., (_, turn)]) = principal_axes(&normals)?;
    let mut sides = fit_both(inliers, |token| dot(minus(outwards(token), middle), turn) > 0.0)?;
    for _ in 1..REFITS {
        sides = fit_both(inliers, |token| nearer(&sides, token) == 0)?;
    }
    Some(sides)
}

fn fit_both(inliers: &[Token<3>], is_first: impl Fn(&Token<3>) -> bool) -> Option<[Plane; 2]> {
    let (first, second): (Vec<_>, Vec<_>) = inliers.iter().partition(|token| is_first(token));
    Some([Plane::fit(&first)?, Plane::fit(&second)?])
}

fn nearer([first, second]: &[Plane; 2], token: &Token<3>) -> usize {
    usize::from(second.clearance(token.at) < first.clearance(token.at))
}

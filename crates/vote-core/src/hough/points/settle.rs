//! From shapes that were found in a sample to their points among all.

use super::fitter::{CLAIM_REACH, FIT_REACH, MIN_COSINE, fit};
use super::placed::Placed;
use super::surfels::Surfel;
use crate::Cancelled;
use crate::hough::averages::thinned;
use crate::hough::search::{Near, Pool};
use crate::hough::{Found, Shape, Token};
use crate::progress::Stage;

/// The most inliers that a shape is held to its limits by.
const MAX_MEASURED: usize = 12_000;

/// A sample of the points, and the surfel of each if they have any.
pub(super) struct Sample<'a, const N: usize> {
    pub(super) pool: &'a Pool<N>,
    pub(super) surfels: &'a [Option<Surfel<N>>],
}

/// Fits each of `found` to `all` the points, copies and those outside the sample included, and
/// claims its own. Where shapes meet, a point goes to the nearest.
pub(super) fn settle<S: Shape<N>, const N: usize>(
    found: &[Found<Placed<S, N>>],
    sample: &Sample<N>,
    all: &mut Pool<N>,
    limits: &S::Limits,
    stage: &Stage,
) -> Result<Vec<Found<S>>, Cancelled> {
    let mut nearest = vec![(f32::INFINITY, u32::MAX); all.len()];
    let mut refitted = Vec::with_capacity(found.len());
    for (number, found) in (0..).zip(found) {
        stage.check()?;
        let (shape, mut near) = refit(found, sample, all, |slot| nearest[slot].0.is_finite());
        near.retain(|near| near.offset.abs() <= CLAIM_REACH * found.tolerance);
        for near in near.iter().filter(|near| near.offset.abs() <= found.tolerance) {
            let distance = near.offset.abs() as f32;
            let agrees = near.agreement >= MIN_COSINE;
            if agrees && distance < nearest[near.slot].0 {
                nearest[near.slot] = (distance, number);
            }
        }
        refitted.push((shape, near));
    }
    let mut settled = Vec::with_capacity(found.len());
    for ((number, found), (shape, mut near)) in (0..).zip(found).zip(refitted) {
        all.claim(&near, number as usize);
        near.retain(|near| nearest[near.slot].1 == number);
        let &Found { tolerance, significance, .. } = found;
        let some: Vec<Token<N>> =
            thinned(&near, MAX_MEASURED).map(|near| *all.token(near.slot)).collect();
        let shape = shape.within(limits, tolerance, &some).unwrap_or(found.shape.shape.clone());
        let (inliers, votes) = all.tally(&near);
        if inliers.len() >= S::SAMPLE {
            settled.push(Found { shape, inliers, votes, tolerance, significance });
        }
    }
    Ok(settled)
}

/// The shape that fits all the points on the piece of `found`, and those of them that are near it.
/// One that `is_taken` by an earlier shape is on a crease, and would tilt the fit.
fn refit<S: Shape<N>, const N: usize>(
    found: &Found<Placed<S, N>>,
    sample: &Sample<N>,
    all: &mut Pool<N>,
    is_taken: impl Fn(usize) -> bool,
) -> (S, Vec<Near>) {
    let (placed, reach) = (&found.shape, FIT_REACH * found.tolerance);
    let mut near = placed.own(all, all.near(placed, reach));
    let mut borrowers = Vec::new();
    for near in &mut near {
        if let Some(normal) = sample.normal_for(all.token(near.slot)) {
            all.set_normal(near.slot, Some(normal));
            borrowers.push(near.slot);
            *near = all.measure(placed, near.slot);
        }
    }
    let untaken: Vec<Near> = near.iter().filter(|near| !is_taken(near.slot)).copied().collect();
    let shape = fit(all, &untaken, reach).unwrap_or_else(|| placed.shape.clone());
    near.iter_mut().for_each(|near| *near = all.measure(&shape, near.slot));
    // A denser sample will give them better ones.
    borrowers.into_iter().for_each(|slot| all.set_normal(slot, None));
    (shape, near)
}

impl<const N: usize> Sample<'_, N> {
    /// For a token that has no normal, that of a surfel which it lies on.
    fn normal_for(&self, token: &Token<N>) -> Option<[f64; N]> {
        if token.normal.is_some() || self.surfels.is_empty() {
            return None;
        }
        let surfel = self.surfels[self.pool.slot_beside(token.at)?]?;
        surfel.holds(token.at).then_some(surfel.normal)
    }
}

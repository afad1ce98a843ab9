//! Fitting to the edges of a picture. They come in chains even in noise, so they are judged by their
//! directions and not by how they crowd.

use std::f64::consts::TAU;

use super::centers::LEAST_RADIUS;
use super::crowd::Crowd;
use super::shape::EdgeShape;
use super::sight::Sight;
use crate::chance::log_rarity;
use crate::hough::averages::share;
use crate::hough::search::{Extent, Fitted, Fitter, Near, Pool, Tuned, reweighted_fit};
use crate::hough::{Scene, Token};

/// The share of edges that agree with a shape's direction by chance.
const AGREE_BY_CHANCE: f64 = 0.2;
/// 18 degrees: an edge that is further off a shape's direction is no inlier.
const INLIER_COSINE: f64 = 0.951;
/// Edge tokens this many pixels apart are about independent.
const INDEPENDENT_RUN: f64 = 3.0;
/// Each of these shares narrows both the band and the angle that edges must be within.
const PRECISIONS: [f64; 5] = [1.0, 0.7, 0.5, 0.35, 0.25];
/// Real outlines stray by about this share of their radius, within these pixels.
const WOBBLE: f64 = 0.045;
const TOLERANCES: [f64; 2] = [0.8, 2.0];
/// Cells and seeds stray by more. They are sought in the smaller sizes of a picture, once the true
/// circles have their edges, and in a crowd.
const ROUGH_WOBBLE: f64 = 0.1;
/// In pixels. Shrinking rounds off squares and letters, and what is that small has been sought already.
const LEAST_RADIUS_WHEN_SHRUNK: f64 = 10.0;
/// A rim or a shadow doubles an outline by up to this share of its radius, and these pixels.
const RIM_SHARE: f64 = 0.25;
const RIM_PIXELS: f64 = 7.0;
/// Things of one size do not lie inside each other, and an outline with edges on less than this share
/// of it is likelier to be a relief or a shadow. So those are doubles up to this share of the radius.
const PARTIAL: f64 = 0.5;
const WIDE_RIM_SHARE: f64 = 0.45;
/// A shape that is more than so many times as large as another may be its dish, and not the same thing.
const ALIKE_IN_SIZE: f64 = 2.5;
/// Of two things that overlap, neither has this share of its outline inside the other's rim.
const MOSTLY_INSIDE: f64 = 0.7;
/// Of a long outline, at least so many pixels are looked at while it is fitted. They place it to a few
/// hundredths of one.
const FITTED_PIXELS: f64 = 512.0;
const MAX_THINNING: usize = 16;
/// In tolerances: the reach of the first fits, and of the two that close in.
const FIT_REACHES: [f64; 3] = [2.0, 1.6, 1.3];
/// A closed shape is fitted up to so many times, while its edges grow by more than one in ten.
const MAX_ROUNDS: usize = 5;
const GROWTH_ONE_IN: usize = 10;
/// A peak is clutter if its first band has less than one part in so many of the rarity that it needs.
const HOPELESS: f64 = 3.0;
/// A fit that keeps this share of its edges' weight is not made again.
const INTACT: f64 = 0.98;
/// The test against chance takes a scene to have at least this radius in pixels, and so many edges.
const LEAST_SCENE: f64 = 100.0;
const LEAST_EDGES: usize = 1000;

#[derive(Clone, Copy)]
pub(super) struct EdgeFitter<const N: usize> {
    pub(super) scene: Scene<N>,
    pub(super) sight: Sight,
    /// The caller's tolerance, if it gave one.
    pub(super) tolerance: Option<f64>,
    /// Whether the picture was searched at a larger size before.
    pub(super) is_shrunk: bool,
    /// What was found so far, if only more of that is sought.
    pub(super) crowd: Option<Crowd>,
}

impl<const N: usize> EdgeFitter<N> {
    /// The least and the greatest [`Tuned::bend`] of a shape.
    pub(super) fn bends(&self) -> [f64; 2] {
        let in_pixels = if self.is_shrunk { LEAST_RADIUS_WHEN_SHRUNK } else { LEAST_RADIUS };
        let least = in_pixels * self.sight.pixel;
        self.crowd
            .map_or([least, f64::INFINITY], |crowd| [least.max(crowd.radii[0]), crowd.radii[1]])
    }

    fn tolerance_of<S: Tuned<N>>(&self, shape: &S) -> f64 {
        let [least, most] = TOLERANCES.map(|pixels| pixels * self.sight.pixel);
        let is_rough = self.is_shrunk || self.crowd.is_some();
        let wobble = if is_rough { ROUGH_WOBBLE } else { WOBBLE };
        self.tolerance.unwrap_or((wobble * shape.bend()).clamp(least, most))
    }

    /// How far from `shape` a `later` outline that runs along it is of the same thing.
    fn rim<S: EdgeShape<N>>(&self, shape: &S, later: &Fitted<S>) -> f64 {
        if self.sight.is_sized || is_partial(later) {
            return WIDE_RIM_SHARE * shape.bend();
        }
        (RIM_SHARE * shape.bend()).min(RIM_PIXELS * self.sight.pixel)
    }

    /// One edge in so many is looked at while `shape` is fitted.
    fn thinning_for<S: Tuned<N>>(&self, shape: &S) -> usize {
        let is_closed = S::EXTENT == Extent::Closed;
        let least_length = if is_closed { TAU * shape.bend() / self.sight.pixel } else { 0.0 };
        1 << ((least_length / FITTED_PIXELS) as usize).clamp(1, MAX_THINNING).ilog2()
    }

    /// Fits `shape` to the edges near it, and gives those near the result. A closed one that was voted
    /// for by a part of its outline can find more of that with each fit.
    fn approach<S: Tuned<N>>(
        &self,
        pool: &Pool<N>,
        mut shape: S,
        reach: f64,
        thinning: usize,
    ) -> Option<Vec<Near>> {
        let mut band = pool.some_near(&shape, reach, thinning);
        // Most peaks are clutter, or have lost their edges to a better shape.
        if Self::rarity(&band, reach, 1.0) <= self.log_tests::<S>(pool) / HOPELESS {
            return None;
        }
        for _ in 0..if S::EXTENT == Extent::Closed { MAX_ROUNDS } else { 1 } {
            let before = band.iter().filter(agrees).count();
            shape = reweighted_fit(pool, band.iter().filter(agrees), reach, |_| 1.0)?;
            band = pool.some_near(&shape, reach, thinning);
            if band.iter().filter(agrees).count() <= before + before / GROWTH_ONE_IN {
                break;
            }
        }
        Some(band)
    }

    /// From how many of the edges in a `band` agree with the shape, against how many would by chance.
    fn significance<S: Tuned<N>>(&self, pool: &Pool<N>, band: &[Near], tolerance: f64) -> f64 {
        let precisions = if S::EXTENT == Extent::Endless { &PRECISIONS[..1] } else { &PRECISIONS };
        let rarities = precisions.iter().map(|&precision| Self::rarity(band, tolerance, precision));
        rarities.fold(0.0, f64::max) - self.log_tests::<S>(pool)
    }

    fn rarity(band: &[Near], tolerance: f64, precision: f64) -> f64 {
        let min_cosine = (precision * INLIER_COSINE.acos()).cos();
        let is_hit = |near: &&Near| {
            (near.agreement >= min_cosine) & (near.offset.abs() <= precision * tolerance)
        };
        let hits = band.iter().filter(is_hit).count() as f64 / INDEPENDENT_RUN;
        let trials = band.len() as f64 / INDEPENDENT_RUN;
        log_rarity(hits, trials, AGREE_BY_CHANCE * precision * precision)
    }

    /// The logarithm of the number of shapes that could have been tested.
    fn log_tests<S: Tuned<N>>(&self, pool: &Pool<N>) -> f64 {
        if S::EXTENT == Extent::Endless {
            return S::SAMPLE as f64
                * (self.scene.radius / self.sight.pixel).max(LEAST_SCENE).log10();
        }
        // An edge fixes two of a shape's numbers, and each of the others has some ten values.
        let starts = (pool.len().max(LEAST_EDGES) * PRECISIONS.len()) as f64 / INDEPENDENT_RUN;
        let log_tests = starts.log10() + S::SAMPLE.saturating_sub(2).max(1) as f64;
        // In a crowd the size is one of those less. And false alarms are counted for each shape that was
        // found, as Benjamini and Hochberg count false discoveries.
        log_tests - self.crowd.map_or(0.0, |crowd| 1.0 + (crowd.count as f64).log10())
    }
}

fn is_partial<S: EdgeShape<N>, const N: usize>(fitted: &Fitted<S>) -> bool {
    S::EXTENT == Extent::Closed && fitted.merit < PARTIAL * fitted.shape.girth()
}

#[inline]
fn agrees(near: &&Near) -> bool {
    near.agreement >= INLIER_COSINE
}

impl<S: EdgeShape<N>, const N: usize> Fitter<S, N> for EdgeFitter<N> {
    const MIN_COSINE: f64 = INLIER_COSINE;

    fn refit(&self, pool: &Pool<N>, peak: S) -> Option<Fitted<S>> {
        if self.is_shrunk && peak.bend() < self.bends()[0] {
            return None;
        }
        let tolerance = self.tolerance_of(&peak);
        let [wide, closer, closest] = FIT_REACHES.map(|reach| reach * tolerance);
        let thinning = self.thinning_for(&peak);
        // From there on it moves little, so the band will do for the next fits.
        let mut band = self.approach(pool, peak, wide, thinning)?;
        let better: S = reweighted_fit(pool, band.iter().filter(agrees), closer, |_| 1.0)?;
        band.iter_mut().for_each(|near| *near = pool.measure(&better, near.slot));
        let shape: S = reweighted_fit(pool, band.iter().filter(agrees), closest, |_| 1.0)?;
        if thinning > 1 {
            band = pool.near(&shape, tolerance);
        } else {
            band.iter_mut().for_each(|near| *near = pool.measure(&shape, near.slot));
        }
        let [least, most] = self.bends();
        if !(least..=most).contains(&shape.bend()) {
            return None;
        }
        band.retain(|near| near.offset.abs() <= tolerance);

        let significance = self.significance::<S>(pool, &band, tolerance);
        let merit = pool.weight(band.iter().filter(agrees));
        let slots = band.iter().filter(agrees).map(|near| near.slot).collect();
        Some(Fitted { shape, tolerance, significance, merit, slots })
    }

    /// The merit is a weight of edges, so it is quicker to count them than to fit again.
    fn is_intact(pool: &Pool<N>, fitted: &Fitted<S>) -> bool {
        let left = fitted.slots.iter().filter(|&&slot| pool.is_free(slot));
        left.map(|&slot| pool.token(slot).weight).sum::<f64>() >= INTACT * fitted.merit
    }

    fn support(pool: &Pool<N>, fitted: &Fitted<S>) -> Vec<Near> {
        let mut support = Vec::with_capacity(fitted.slots.len());
        let left = fitted.slots.iter().filter(|&&slot| pool.is_free(slot));
        support.extend(left.map(|&slot| pool.measure(&fitted.shape, slot)));
        support
    }

    fn is_traced(
        &self,
        pool: &Pool<N>,
        fitted: &Fitted<S>,
        support: &[Near],
        _: &S::Limits,
    ) -> bool {
        fitted.shape.is_traced_in(&pool.tokens(support), &self.sight)
    }

    fn beside(&self, pool: &Pool<N>, later: &Fitted<S>, _: usize) -> Vec<usize> {
        let rim = self.rim(&later.shape, later).max(RIM_PIXELS * self.sight.pixel);
        pool.owners_near(&later.shape, rim.max(2.0 * later.tolerance))
    }

    fn echo_reach(&self, earlier: &Fitted<S>, later: &Fitted<S>) -> f64 {
        self.rim(&earlier.shape, later).max(earlier.tolerance + later.tolerance)
    }

    /// A relief on a coin can have all the evidence that is asked of a partly hidden thing.
    fn is_marking(&self, earlier: &Fitted<S>, later: &Fitted<S>, inliers: &[Token<N>]) -> bool {
        let rim = RIM_SHARE * later.shape.bend();
        let is_inside = |token: &&Token<N>| earlier.shape.offset(token.at).0 < rim;
        let is_alike = earlier.shape.bend() < ALIKE_IN_SIZE * later.shape.bend();
        let inside = || share(inliers.iter().filter(is_inside).count(), inliers.len());
        (self.crowd.is_some() || is_partial(later)) && is_alike && inside() > MOSTLY_INSIDE
    }
}

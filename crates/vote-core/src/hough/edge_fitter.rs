//! Fitting to the edges of a picture. They come in chains even in noise, so they are judged by their
//! directions and not by how they crowd.

use super::chance::log_rarity;
use super::fitter::{Fitted, Fitter, reweighted_fit};
use super::pool::{Near, Pool};
use super::{Scene, Shape, Token};

/// The share of edges that agree with a shape's direction by chance.
const AGREE_BY_CHANCE: f64 = 0.2;
/// Edge tokens this many pixels apart are about independent.
const INDEPENDENT_RUN: f64 = 3.0;
/// Real outlines stray by about this share of their radius, within these pixels.
const WOBBLE: f64 = 0.045;
const TOLERANCES: [f64; 2] = [0.8, 2.0];
/// A rim or a shadow doubles an outline by up to this share of its radius, and these pixels.
const RIM_SHARE: f64 = 0.25;
const RIM_PIXELS: f64 = 7.0;

pub(super) struct EdgeFitter<const N: usize> {
    pub(super) scene: Scene<N>,
    pub(super) pixel: f64,
    /// The caller's tolerance, if it gave one.
    pub(super) tolerance: Option<f64>,
}

impl<const N: usize> Fitter<N> for EdgeFitter<N> {
    /// 18 degrees.
    const MIN_COSINE: f64 = 0.951;

    fn refit<S: Shape<N>>(&self, pool: &Pool<N>, peak: S) -> Option<Fitted<S>> {
        let [least, most] = TOLERANCES.map(|pixels| pixels * self.pixel);
        let tolerance = self.tolerance.unwrap_or((WOBBLE * peak.bend()).clamp(least, most));
        let agrees = |near: &&Near| near.agreement >= Self::MIN_COSINE;

        let reach = 2.0 * tolerance;
        let mut shape: S = reweighted_fit(pool, &Self::support(pool, &peak, reach), reach)?;
        // From here on it moves little, so one search of the pool is enough.
        let mut band = pool.near(&shape, reach);
        for reach in [1.6 * tolerance, 1.3 * tolerance] {
            shape = reweighted_fit(pool, band.iter().filter(agrees), reach)?;
            band.iter_mut().for_each(|near| *near = pool.measure(&shape, near.slot));
        }
        band.retain(|near| near.offset.abs() <= tolerance);

        let hits = band.iter().filter(agrees).count() as f64 / INDEPENDENT_RUN;
        let trials = band.len() as f64 / INDEPENDENT_RUN;
        let log_tests = S::SAMPLE as f64 * (self.scene.radius / self.pixel).max(100.0).log10();
        let significance = log_rarity(hits, trials, AGREE_BY_CHANCE) - log_tests;
        let merit = band.iter().filter(agrees).map(|near| pool.token(near.slot).weight).sum();
        Some(Fitted { shape, tolerance, significance, merit })
    }

    fn is_traced<S: Shape<N>>(
        &self,
        _: &Pool<N>,
        fitted: &Fitted<S>,
        _: &[Near],
        inliers: &[Token<N>],
    ) -> bool {
        fitted.shape.is_traced_by_edges(inliers, self.pixel)
    }

    fn echo_reach<S: Shape<N>>(&self, earlier: &Fitted<S>, later: &Fitted<S>) -> f64 {
        let rim = (RIM_SHARE * earlier.shape.bend()).min(RIM_PIXELS * self.pixel);
        rim.max(earlier.tolerance + later.tolerance)
    }

    fn claimed<S: Shape<N>>(&self, _: &Pool<N>, _: &Fitted<S>, support: Vec<Near>) -> Vec<Near> {
        support
    }
}

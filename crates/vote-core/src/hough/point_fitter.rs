//! Fitting to points, which are judged by how they crowd about a shape.

use super::band::Profile;
use super::chance::log_choices;
use super::fitter::{Fitted, Fitter, reweighted_fit};
use super::linear::share;
use super::pool::{Near, Pool};
use super::{Scene, Shape, Token};

/// The widest tolerance and the widest surroundings, as shares of the scene's radius.
const WIDEST: f64 = 0.06;
const SURROUNDINGS: f64 = 0.24;
const MAX_ROUNDS: usize = 12;
/// A fit reaches this many tolerances, since the biweight gives its outer part little say.
pub(super) const FIT_REACH: f64 = 1.6;

pub(super) struct PointFitter<const N: usize> {
    pub(super) scene: Scene<N>,
    /// The caller's tolerance, if it gave one.
    pub(super) tolerance: Option<f64>,
}

impl<const N: usize> Fitter<N> for PointFitter<N> {
    /// 35 degrees: normals estimated from points are rough.
    const MIN_COSINE: f64 = 0.82;

    /// Alternates between the best tolerance and a fit within it.
    fn refit<S: Shape<N>>(&self, pool: &Pool<N>, mut shape: S) -> Option<Fitted<S>> {
        let log_tests = log_choices(pool.len(), S::SAMPLE) + 1.0;
        let mut best: Option<Fitted<S>> = None;
        for round in 0..MAX_ROUNDS {
            let own = (SURROUNDINGS * self.scene.radius).min(shape.bend());
            let reach = self.tolerance.map_or(own, |tolerance| own.max(4.0 * tolerance));
            let near = Self::support(pool, &shape, reach);
            let band = match self.tolerance {
                Some(tolerance) => Profile::of(&near, tolerance, S::SAMPLE).widest_band(),
                None => Profile::of(&near, reach * WIDEST / SURROUNDINGS, S::SAMPLE).best_band(),
            };
            let merit = band.map_or(0.0, |band| band.rarity);
            let has_settled =
                round > 1 && best.as_ref().is_some_and(|best| merit < 1.01 * best.merit);
            let is_hopeless = round > 0 && merit < log_tests / 3.0;
            let is_no_worse = best.as_ref().is_none_or(|best| merit >= 0.99 * best.merit);
            if let Some(band) = band.filter(|_| is_no_worse) {
                let significance = if band.stands_out { merit - log_tests } else { -log_tests };
                best = Some(Fitted {
                    shape: shape.clone(),
                    tolerance: band.tolerance,
                    significance,
                    merit,
                });
            }
            if has_settled || is_hopeless {
                break;
            }
            let tolerance = band.map_or(reach / 4.0, |band| band.tolerance);
            let Some(next) = reweighted_fit(pool, &near, FIT_REACH * tolerance) else { break };
            shape = next;
        }
        best
    }

    fn is_traced<S: Shape<N>>(
        &self,
        pool: &Pool<N>,
        fitted: &Fitted<S>,
        support: &[Near],
        inliers: &[Token<N>],
    ) -> bool {
        fitted.shape.is_traced_by_points(inliers)
            && !self.is_slab_of_clutter(pool, fitted.tolerance, support)
    }

    fn echo_reach<S: Shape<N>>(&self, earlier: &Fitted<S>, later: &Fitted<S>) -> f64 {
        3.0 * (earlier.tolerance + later.tolerance)
    }

    /// The tails of the noise go too, or they would make shapes of their own.
    fn claimed<S: Shape<N>>(&self, pool: &Pool<N>, fitted: &Fitted<S>, _: Vec<Near>) -> Vec<Near> {
        Self::support(pool, &fitted.shape, 1.5 * fitted.tolerance)
    }
}

impl<const N: usize> PointFitter<N> {
    /// A thick band can catch several objects at once. Unless it is a large part of the scene, the
    /// normals must bear it out, if tokens have any.
    fn is_slab_of_clutter(&self, pool: &Pool<N>, tolerance: f64, support: &[Near]) -> bool {
        /// As a share of the scene's radius. The walls of an indoor scan are thinner.
        const THICK: f64 = 0.0075;
        const LARGE_SHARE: f64 = 0.1;
        /// 15 degrees, which this share of the support must be within.
        const CLOSE: f64 = 0.966;
        const CONFIRMING_SHARE: f64 = 0.4;

        let is_thick = self.tolerance.is_none() && tolerance > THICK * self.scene.radius;
        let is_large = share(support.len(), pool.len()) >= LARGE_SHARE;
        if !is_thick || is_large {
            return false;
        }
        let is_oriented = |slot: usize| pool.token(slot).normal.is_some();
        let confirms = |near: &&Near| is_oriented(near.slot) && near.agreement > CLOSE;
        let is_confirmed =
            share(support.iter().filter(confirms).count(), support.len()) >= CONFIRMING_SHARE;
        !is_confirmed && pool.is_mostly_oriented()
    }
}

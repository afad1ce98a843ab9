//! Fitting to points, which are judged by how they crowd about a shape.

use super::band::{OUTERMOST, Profile};
use super::surfels::{Surfel, has_surfaces};
use crate::chance::log_choices;
use crate::hough::averages::share;
use crate::hough::search::{Among, Extent, Fitted, Fitter, Near, Pool, Tuned, reweighted_fit};
use crate::hough::{Scene, Shape, Token};
use crate::linear::dot;

/// The widest tolerance and the widest surroundings, as shares of the scene's radius.
const WIDEST: f64 = 0.06;
const SURROUNDINGS: f64 = 0.24;
/// A band that is wider than this many deviations of its surfaces' noise may hold several of them, as
/// a plane through both sides of a roof does.
const MAX_DEVIATIONS: f64 = 8.0;
/// A cambered road has no band that narrow which stands out from the rest of it.
const MAX_DEVIATIONS_IF_WARPED: f64 = 40.0;
/// Only a large surface is allowed that much: one with so many times the rarity that it needs.
const WARPED_RARITY: f64 = 10.0;
/// The narrowest tolerance, in steps of the grid that coordinates are rounded to.
const NARROWEST: f64 = 0.7;
/// 35 degrees: normals estimated from points are rough.
const MIN_COSINE: f64 = 0.82;
/// A point on a crease keeps this share of its say in a fit.
const LEAST_TRUST: f64 = 0.1;
/// Fitting stops after so many rounds, or when the merit grows by less than this factor.
const MAX_ROUNDS: usize = 12;
const BETTER: f64 = 1.01;
/// A later fit replaces the best one unless its merit is below this share of that one's.
const NO_WORSE: f64 = 0.99;
/// A peak is clutter if it has less than one part in so many of the rarity that it needs.
const HOPELESS: f64 = 3.0;
/// A fit reaches this many tolerances, since the biweight gives its outer part little say.
pub(super) const FIT_REACH: f64 = 1.6;
/// In tolerances: how far a shape claims points, and how far from it another is only its echo.
const CLAIM_REACH: f64 = 1.5;
const ECHO_REACH: f64 = 3.0;
/// A surfel that reaches this share of a pipe's radius wraps too far around it to judge it by.
const WIDEST_SURFEL: f64 = 0.55;
/// 15 degrees: a normal this close to a shape's confirms it.
const CLOSE: f64 = 0.966;
/// Of at least so many inliers with normals, this share must confirm all but a large plane.
const MIN_ORIENTED: usize = 12;
const MIN_CONFIRMING: f64 = 0.6;
const LARGE_PLANE_SHARE: f64 = 0.15;
/// A thick band, as a share of the scene's radius. The walls of an indoor scan are thinner.
const THICK: f64 = 0.0075;
/// Unless it has this share of the points, this share of its inliers must confirm it.
const LARGE_SLAB_SHARE: f64 = 0.1;
const MIN_CONFIRMING_SLAB: f64 = 0.5;

pub(super) struct PointFitter<const N: usize> {
    pub(super) scene: Scene<N>,
    /// The caller's tolerance, if it gave one.
    pub(super) tolerance: Option<f64>,
    /// The step that coordinates are rounded to. Any thinner band would fit a layer of that grid.
    pub(super) grid: f64,
    /// For each slot of the pool. Empty unless the points are in space.
    pub(super) surfels: Vec<Option<Surfel<N>>>,
}

impl<S: Tuned<N>, const N: usize> Fitter<S, N> for PointFitter<N> {
    const MIN_COSINE: f64 = MIN_COSINE;

    fn refit(&self, pool: &Pool<N>, peak: S) -> Option<Fitted<S>> {
        let tight = self.converge(pool, peak.clone(), MAX_DEVIATIONS);
        let stands_out = |fitted: &Fitted<S>| fitted.significance > 0.0;
        let is_plane = has_surfaces(N) && peak.bend().is_infinite();
        let may_be_warped = is_plane && self.tolerance.is_none();
        if tight.as_ref().is_some_and(stands_out) || !may_be_warped {
            return tight;
        }
        let is_large = |fitted: &Fitted<S>| fitted.merit > WARPED_RARITY * log_tests::<S, N>(pool);
        let Some(warped) = self.converge(pool, peak, MAX_DEVIATIONS_IF_WARPED).filter(is_large)
        else {
            return tight;
        };
        let within = self.converge(pool, warped.shape.clone(), MAX_DEVIATIONS);
        // It ranks as its best slice does, so that the true planes within it come first.
        let merit = within.as_ref().map_or(0.0, |slice| slice.merit);
        within.filter(stands_out).or(Some(Fitted { merit, ..warped }))
    }

    fn is_traced(
        &self,
        pool: &Pool<N>,
        fitted: &Fitted<S>,
        support: &[Near],
        _: &S::Limits,
    ) -> bool {
        // A ball is not spared the test of its normals, or a thin pipe would be a string of them.
        let is_pipe = S::EXTENT == Extent::Ended;
        let widest = if is_pipe { WIDEST_SURFEL * fitted.shape.bend() } else { f64::INFINITY };
        let judge = |near: &Near| {
            let (token, surfel) =
                (*pool.token(near.slot), self.surfels.get(near.slot).and_then(Option::as_ref));
            let is_sharp = surfel.is_none_or(|surfel| surfel.radius < widest);
            Token { normal: token.normal.filter(|_| is_sharp), ..token }
        };
        let inliers: Vec<Token<N>> = support.iter().map(judge).collect();
        fitted.shape.is_traced_by_points(&inliers)
            && !self.is_slab_of_clutter(pool, fitted, &inliers)
            && !Self::is_lump(pool, fitted, &inliers)
    }

    fn echo_reach(&self, earlier: &Fitted<S>, later: &Fitted<S>) -> f64 {
        ECHO_REACH * (earlier.tolerance + later.tolerance)
    }

    /// The tails of the noise go too, and the points on creases, whose normals are off. They would
    /// make shapes of their own.
    fn claimed(pool: &Pool<N>, fitted: &Fitted<S>, _: Vec<Near>) -> Vec<Near> {
        pool.near(&fitted.shape, CLAIM_REACH * fitted.tolerance)
    }
}

fn log_tests<S: Shape<N>, const N: usize>(pool: &Pool<N>) -> f64 {
    log_choices(pool.len(), S::SAMPLE) + 1.0
}

impl<const N: usize> PointFitter<N> {
    /// Alternates between the best tolerance, of at most so many `deviations`, and a fit within it.
    fn converge<S: Tuned<N>>(
        &self,
        pool: &Pool<N>,
        mut shape: S,
        deviations: f64,
    ) -> Option<Fitted<S>> {
        let log_tests = log_tests::<S, N>(pool);
        let mut best: Option<Fitted<S>> = None;
        for round in 0..MAX_ROUNDS {
            let own = (SURROUNDINGS * self.scene.radius).min(shape.bend());
            let reach = self.tolerance.map_or(own, |tolerance| own.max(OUTERMOST * tolerance));
            let near = support(pool, &shape, reach);
            let widest = self.tolerance.unwrap_or(reach * WIDEST / SURROUNDINGS);
            let profile = Profile::of(
                &self.surfels,
                &near,
                [NARROWEST * self.grid, widest],
                deviations,
                S::SAMPLE,
            );
            let band = match self.tolerance {
                Some(_) => profile.widest_band(),
                None if deviations > MAX_DEVIATIONS => profile.best_standing_out(),
                None => profile.best_band(),
            };
            let merit = band.map_or(0.0, |band| band.rarity);
            let has_settled =
                round > 1 && best.as_ref().is_some_and(|best| merit < BETTER * best.merit);
            let is_hopeless = round > 0 && merit < log_tests / HOPELESS;
            let is_no_worse = best.as_ref().is_none_or(|best| merit >= NO_WORSE * best.merit);
            if let Some(band) = band.filter(|_| is_no_worse) {
                let significance = if band.stands_out { merit - log_tests } else { -log_tests };
                best = Some(Fitted {
                    shape: shape.clone(),
                    tolerance: band.tolerance,
                    significance,
                    merit,
                    slots: Vec::new(),
                });
            }
            if has_settled || is_hopeless {
                break;
            }
            let tolerance = band.map(|band| band.tolerance).or(self.tolerance);
            let reach = FIT_REACH * tolerance.unwrap_or_else(|| profile.widest_plausible());
            let on = |shape: &S| pool.tokens(&support(pool, shape, reach));
            // Growing is slow, and most peaks are no band at all.
            let grow = |next: S| {
                if merit > log_tests / HOPELESS {
                    next.grown(on, Among::Points)
                } else {
                    Some(next)
                }
            };
            let next = fit(pool, &near, reach).and_then(grow);
            let Some(next) = next else { break };
            shape = next;
        }
        best
    }

    /// Some shape passes close to any rounded things, but few of the normals bear it out. Only a large
    /// plane is believed without them.
    fn is_lump<S: Tuned<N>>(pool: &Pool<N>, fitted: &Fitted<S>, inliers: &[Token<N>]) -> bool {
        let oriented = inliers.iter().filter(|token| token.normal.is_some()).count();
        let is_flat = fitted.shape.bend().is_infinite();
        let is_large_plane = is_flat && share(inliers.len(), pool.len()) > LARGE_PLANE_SHARE;
        let is_contradicted = share(confirming(&fitted.shape, inliers), oriented) < MIN_CONFIRMING;
        !is_large_plane && oriented >= MIN_ORIENTED && is_contradicted
    }

    /// A thick band can catch several objects at once. Unless it is a large part of the scene, the
    /// normals must bear it out, if tokens have any.
    fn is_slab_of_clutter<S: Tuned<N>>(
        &self,
        pool: &Pool<N>,
        fitted: &Fitted<S>,
        inliers: &[Token<N>],
    ) -> bool {
        let is_thick = self.tolerance.is_none() && fitted.tolerance > THICK * self.scene.radius;
        let is_large = share(inliers.len(), pool.len()) >= LARGE_SLAB_SHARE;
        if !is_thick || is_large {
            return false;
        }
        let is_confirmed =
            share(confirming(&fitted.shape, inliers), inliers.len()) >= MIN_CONFIRMING_SLAB;
        !is_confirmed && pool.is_mostly_oriented()
    }
}

/// How many of `inliers` have a normal that is close to the shape's.
fn confirming<const N: usize>(shape: &impl Shape<N>, inliers: &[Token<N>]) -> usize {
    let confirms = |token: &&Token<N>| {
        token.normal.is_some_and(|own| dot(own, shape.offset(token.at).1).abs() > CLOSE)
    };
    inliers.iter().filter(confirms).count()
}

/// The free points within `reach` of `shape` whose normals do not contradict it.
pub(super) fn support<const N: usize>(
    pool: &Pool<N>,
    shape: &impl Shape<N>,
    reach: f64,
) -> Vec<Near> {
    pool.agreeing(shape, reach, MIN_COSINE)
}

/// One step of reweighted least squares. Where two surfaces meet, the points of the other one would
/// tilt the fit. Their normals are off, or they have none, so such points count for less.
pub(super) fn fit<S: Shape<N>, const N: usize>(
    pool: &Pool<N>,
    near: &[Near],
    reach: f64,
) -> Option<S> {
    // Where many have no normal, that is no sign of a crease.
    let close = near.iter().filter(|near| near.offset.abs() < reach);
    let bare = close.clone().filter(|near| pool.token(near.slot).normal.is_none());
    let least = share(bare.count(), close.count()).max(LEAST_TRUST);
    let trust = |near: &Near| {
        let agreement = (near.agreement - MIN_COSINE) / (1.0 - MIN_COSINE);
        pool.token(near.slot).normal.map_or(least, |_| agreement.powi(4).max(least))
    };
    reweighted_fit(pool, near, reach, trust)
}

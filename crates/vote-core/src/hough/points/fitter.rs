//! Fitting to points, which are judged by how they crowd about a shape.

use std::cell::Cell;
use std::f64::consts::SQRT_2;
use std::ops::Range;

use super::band::{Band, OUTERMOST, Profile};
use super::close_up::is_crowd;
use super::piece::{Mark, Piece};
use super::placed::Placed;
use super::surfels::Surfel;
use crate::chance::log_choices;
use crate::hough::averages::share;
use crate::hough::search::{Extent, Fitted, Fitter, Near, Pool, Tuned, reweighted_fit};
use crate::hough::{Scene, Shape, Token};
use crate::linear::dot;

/// The widest tolerance, as a share of the radius of a shape's window.
const WIDEST: f64 = 0.06;
/// However small the window has become, the next tolerance may be so many times the latest.
const WIDENING: f64 = SQRT_2;
/// A band that is wider than this many deviations of its surfaces' noise may hold several of them, as
/// a plane through both sides of a roof does.
const MAX_DEVIATIONS: f64 = 8.0;
/// A cambered road has no band that narrow which stands out from the rest of it.
const MAX_DEVIATIONS_IF_WARPED: f64 = 40.0;
/// Only a large surface is allowed that much: one with so many times the rarity that it needs, in a
/// window of this share of the scene's radius.
const WARPED_RARITY: f64 = 10.0;
const WARPED_WINDOW: f64 = 0.5;
/// The narrowest tolerance, in steps of the grid that coordinates are rounded to.
const NARROWEST: f64 = 0.7;
/// 35 degrees: normals estimated from points are rough.
pub(super) const MIN_COSINE: f64 = 0.82;
/// A point on a crease keeps this share of its say in a fit.
const LEAST_TRUST: f64 = 0.1;
/// Fitting stops after so many rounds, or when the merit grows by less than this factor.
const MAX_ROUNDS: usize = 12;
const BETTER: f64 = 1.01;
/// The piece is not sought again while the rarity of its window changes by less than this share.
const SAME_PIECE: f64 = 0.03;
/// A later fit replaces the best one unless its merit is below this share of that one's.
const NO_WORSE: f64 = 0.99;
/// Any rough ground would lead a fit on and on. So a band that does not stand out may outgrow its
/// window only so often, and a round shape's radius may be at most so many of its window's.
const VAIN_GROWTHS: usize = 1;
const FLATTENED: f64 = 2.0;
/// A peak is clutter if it has less than one part in so many of the rarity that it needs.
const HOPELESS: f64 = 3.0;
/// A fit reaches this many tolerances, since the biweight gives its outer part little say.
pub(super) const FIT_REACH: f64 = 1.6;
/// In tolerances: how far a shape claims points, and how far from it another is only its echo.
pub(super) const CLAIM_REACH: f64 = 1.5;
const ECHO_REACH: f64 = 3.0;
/// In tolerances: the flanks of a band, which are twice as wide as it is.
const FLANKS: Range<f64> = 2.0..4.0;
/// A surfel that reaches this share of a pipe's radius wraps too far around it to judge it by.
const WIDEST_SURFEL: f64 = 0.55;
/// 15 degrees: a normal this close to a shape's confirms it.
const CLOSE: f64 = 0.966;
/// Of at least so many inliers with normals, this share must confirm all but a thin or large plane.
const MIN_ORIENTED: usize = 12;
const MIN_CONFIRMING: f64 = 0.6;
const LARGE_PLANE_SHARE: f64 = 0.15;
/// A thick band, as a share of its window's radius. The walls of an indoor scan are thinner.
const THICK: f64 = 0.0075;
/// Unless it has this share of the points, this share of its inliers must confirm it.
const LARGE_SLAB_SHARE: f64 = 0.1;
const MIN_CONFIRMING_SLAB: f64 = 0.5;
/// A surface waits for a denser sample if it has fewer points, or a smaller share of them confirm it.
const WELL_SAMPLED: usize = 200;
const WELL_CONFIRMED: f64 = 0.3;

pub(super) struct PointFitter<const N: usize> {
    /// The whole cloud, of which the pool of the search is a sample.
    pub(super) all: Pool<N>,
    pub(super) scene: Scene<N>,
    /// The caller's tolerance, if it gave one.
    pub(super) tolerance: Option<f64>,
    /// The step that coordinates are rounded to. Any thinner band would fit a layer of that grid.
    pub(super) grid: f64,
    /// For each slot of the pool. Empty unless the points are in space.
    pub(super) surfels: Vec<Option<Surfel<N>>>,
    /// How many points the whole cloud would have, if it were sampled as densely as the pool.
    pub(super) whole: f64,
    /// Whether the points of a true shape can be expected to have normals.
    pub(super) has_normals: bool,
    /// Whether a denser sample follows, with sharper surfels, to which unclear shapes can be left.
    pub(super) can_wait: bool,
    /// Whether one was left to it for lack of normals.
    pub(super) has_doubts: Cell<bool>,
}

impl<S: Tuned<N>, const N: usize> Fitter<Placed<S, N>, N> for PointFitter<N> {
    const MIN_COSINE: f64 = MIN_COSINE;

    fn refit(&self, pool: &Pool<N>, peak: Placed<S, N>) -> Option<Fitted<Placed<S, N>>> {
        let tight = self.converge(pool, peak.clone(), MAX_DEVIATIONS);
        let stands_out = |fitted: &Fitted<_>| fitted.significance > 0.0;
        let is_plane = S::IS_SURFACE && peak.shape.bend().is_infinite();
        let is_wide = peak.window.radius > WARPED_WINDOW * self.scene.radius;
        let may_be_warped = is_plane && is_wide && self.tolerance.is_none();
        if tight.as_ref().is_some_and(stands_out) || !may_be_warped {
            return tight;
        }
        let is_large = |fitted: &Fitted<_>| fitted.merit > WARPED_RARITY * log_tests::<S, N>(pool);
        let Some(warped) = self.converge(pool, peak, MAX_DEVIATIONS_IF_WARPED).filter(is_large)
        else {
            return tight;
        };
        let within = self.converge(pool, warped.shape.clone(), MAX_DEVIATIONS);
        // It ranks as its best slice does, so that the true planes within it come first.
        let merit = within.as_ref().map_or(0.0, |slice| slice.merit);
        within.filter(stands_out).or(Some(Fitted { merit, ..warped }))
    }

    fn support(pool: &Pool<N>, fitted: &Fitted<Placed<S, N>>) -> Vec<Near> {
        fitted.shape.own(pool, support(pool, &fitted.shape, fitted.tolerance))
    }

    fn is_traced(
        &self,
        pool: &Pool<N>,
        fitted: &Fitted<Placed<S, N>>,
        support: &[Near],
        _: &S::Limits,
    ) -> bool {
        if support.len() < if self.can_wait { WELL_SAMPLED } else { S::SAMPLE } {
            return false;
        }
        let shape = &fitted.shape.shape;
        // A ball is not spared the test of its normals, or a thin pipe would be a string of them.
        let is_pipe = S::EXTENT == Extent::Ended;
        let widest = if is_pipe { WIDEST_SURFEL * shape.bend() } else { f64::INFINITY };
        let judge = |near: &Near| {
            let (token, surfel) =
                (*pool.token(near.slot), self.surfels.get(near.slot).and_then(Option::as_ref));
            let is_sharp = surfel.is_none_or(|surfel| surfel.radius < widest);
            Token { normal: token.normal.filter(|_| is_sharp), ..token }
        };
        let inliers: Vec<Token<N>> = support.iter().map(judge).collect();
        let in_band =
            || pool.tokens(&fitted.shape.own(pool, pool.near(&fitted.shape, fitted.tolerance)));
        let may_be_crowd = N == 2 || (S::IS_SURFACE && pool.len() < self.all.len());
        let is_something_else = || {
            shape.is_chord(&inliers, pool, fitted.tolerance)
                || self.is_clutter(fitted, &inliers)
                || (may_be_crowd && is_crowd(shape, &in_band(), &self.all, MIN_COSINE))
        };
        shape.is_traced_by_points(&inliers)
            && !is_something_else()
            && !self.waits(pool, shape, support)
    }

    fn echo_reach(&self, earlier: &Fitted<Placed<S, N>>, later: &Fitted<Placed<S, N>>) -> f64 {
        ECHO_REACH * (earlier.tolerance + later.tolerance)
    }

    /// The tails of the noise go too, and the points on creases, whose normals are off. They would
    /// make shapes of their own.
    fn claimed(pool: &Pool<N>, fitted: &Fitted<Placed<S, N>>, _: Vec<Near>) -> Vec<Near> {
        fitted.shape.own(pool, pool.near(&fitted.shape, CLAIM_REACH * fitted.tolerance))
    }
}

fn log_tests<S: Shape<N>, const N: usize>(pool: &Pool<N>) -> f64 {
    log_choices(pool.len(), S::SAMPLE) + 1.0
}

impl<const N: usize> PointFitter<N> {
    /// For `all` the points, before any sample is drawn. `None` if they are all in one place.
    pub(super) fn new(all: Pool<N>, tolerance: Option<f64>) -> Option<Self> {
        Some(Self {
            scene: all.scene()?,
            tolerance,
            grid: 0.0,
            surfels: Vec::new(),
            whole: 0.0,
            has_normals: false,
            can_wait: false,
            has_doubts: Cell::new(false),
            all,
        })
    }

    /// Alternates between the best tolerance, of at most so many `deviations`, the piece of the points
    /// within it, and a fit to those. The window follows the piece.
    fn converge<S: Tuned<N>>(
        &self,
        pool: &Pool<N>,
        mut placed: Placed<S, N>,
        deviations: f64,
    ) -> Option<Fitted<Placed<S, N>>> {
        let log_tests = log_tests::<S, N>(pool);
        let is_hopeful = |band: &Band| band.rarity > log_tests / HOPELESS;
        let mut best: Option<Fitted<Placed<S, N>>> = None;
        let (mut rarity_of_piece, mut vain_growths, mut latest) = (0.0, 0, 0.0);
        for round in 0..MAX_ROUNDS {
            let (window, widest) = (placed.window, self.widest(&placed, latest));
            let mut near = support(pool, &placed, OUTERMOST * widest);
            let choose = |near: &[Near]| self.band(near, widest, deviations, S::SAMPLE);
            let (mut band, mut tolerance) = choose(&near);
            if let Some(Band { rarity, .. }) = band.filter(|band| S::IS_LOCAL && is_hopeful(band)) {
                if (rarity / rarity_of_piece - 1.0).abs() > SAME_PIECE {
                    let Some(piece) = self.piece(pool, &placed.shape, &near, tolerance) else {
                        break;
                    };
                    (placed, rarity_of_piece) = (Placed::on(placed.shape, piece), rarity);
                }
                let before = near.len();
                placed.drop_other_pieces(pool, &mut near, FIT_REACH * tolerance);
                if near.len() < before {
                    (band, tolerance) = choose(&near);
                }
            }
            let merit = band.map_or(0.0, |band| band.rarity);
            let is_whole = !placed.has_outgrown(&window);
            let is_no_better = best.as_ref().is_some_and(|best| merit < BETTER * best.merit);
            let has_settled = round > 1 && is_whole && is_no_better;
            let is_hopeless = round > 0 && merit < log_tests / HOPELESS;
            let is_no_worse = best.as_ref().is_none_or(|best| merit >= NO_WORSE * best.merit);
            if let Some(band) = band.filter(|_| is_whole && is_no_worse) {
                let significance = if band.stands_out { merit - log_tests } else { -log_tests };
                let shape = placed.clone();
                best = Some(Fitted { shape, tolerance, significance, merit, slots: Vec::new() });
            }
            vain_growths += usize::from(!is_whole && !band.is_some_and(|band| band.stands_out));
            let bend = placed.shape.bend();
            let has_flattened = bend.is_finite() && bend > FLATTENED * placed.window.radius;
            if has_settled || is_hopeless || has_flattened || vain_growths > VAIN_GROWTHS {
                break;
            }
            latest = tolerance;
            let reach = FIT_REACH * tolerance;
            let on = |shape: &S| pool.tokens(&support(pool, &placed.with(shape.clone()), reach));
            // Growing is slow, and most peaks are no band at all.
            let may_grow = band.as_ref().is_some_and(is_hopeful);
            let grow = |next: S| if may_grow { next.grown(on) } else { Some(next) };
            let Some(next) = fit(pool, &near, reach).and_then(grow) else { break };
            placed.shape = next;
        }
        // A fit that wandered over rolling ground in vain would do so again from each point that it passed.
        let has_wandered = vain_growths > VAIN_GROWTHS;
        let (tolerance, significance) = (latest, -log_tests);
        let vain = Fitted { shape: placed, tolerance, significance, merit: 0.0, slots: Vec::new() };
        best.or(has_wandered.then_some(vain))
    }

    /// The widest band that is tried. It is never so thin that it holds just one layer of the grid.
    /// `latest` is the tolerance of the round before.
    fn widest<S: Tuned<N>>(&self, placed: &Placed<S, N>, latest: f64) -> f64 {
        let radius = placed.window.radius.max(WIDENING * latest / WIDEST).min(self.scene.radius);
        let own = (WIDEST * radius).min(placed.shape.bend() / OUTERMOST);
        self.tolerance.unwrap_or(own).max(NARROWEST * self.grid)
    }

    /// The best band of the points `near` to a shape, if there is one, and the tolerance to go on with.
    fn band(
        &self,
        near: &[Near],
        widest: f64,
        deviations: f64,
        sample: usize,
    ) -> (Option<Band>, f64) {
        let widths = [NARROWEST * self.grid, widest];
        let profile = Profile::of(&self.surfels, near, widths, deviations, sample);
        let band = match self.tolerance {
            Some(_) => profile.widest_band(),
            None if deviations > MAX_DEVIATIONS => profile.best_standing_out(),
            None => profile.best_band(),
        };
        let tolerance = self.tolerance.or(band.map(|band| band.tolerance));
        (band, tolerance.unwrap_or_else(|| profile.widest_plausible()))
    }

    /// The largest piece of the points within `tolerance`. Points that share a surfel are connected.
    /// Strays would lead from piece to piece, so where there are any, only points with normals count.
    fn piece<S: Tuned<N>>(
        &self,
        pool: &Pool<N>,
        shape: &S,
        near: &[Near],
        tolerance: f64,
    ) -> Option<Piece<N>> {
        let inliers = near.iter().filter(|near| near.offset.abs() <= tolerance);
        let is_oriented = |near: &&Near| pool.token(near.slot).normal.is_some();
        let bare = |reach: Range<f64>| {
            let is_within = |near: &&Near| reach.contains(&(near.offset.abs() / tolerance));
            near.iter().filter(is_within).filter(|near| !is_oriented(near)).count()
        };
        let bare_inliers = bare(0.0..1.0);
        let are_as_many_beside = bare_inliers <= bare(FLANKS);
        let are_a_minority = 2 * bare_inliers < inliers.clone().count();
        let bare_are_strays = are_as_many_beside && are_a_minority;
        // A closed shape cannot run on to something else, so a sixth of it may be hidden.
        let least_reach = if S::EXTENT == Extent::Closed { shape.bend() } else { 0.0 };
        let mark = |near: &Near| {
            let surfel = self.surfels.get(near.slot).and_then(Option::as_ref);
            Mark {
                at: pool.place(near.slot),
                reach: surfel.map_or(0.0, |surfel| surfel.radius).max(least_reach),
            }
        };
        let marks = inliers.filter(|near| !bare_are_strays || is_oriented(near)).map(mark);
        Piece::largest(marks.collect())
    }

    /// In a thin sample, a crowd of small things has few true normals, and passes for one large thing.
    fn waits(&self, pool: &Pool<N>, shape: &impl Shape<N>, support: &[Near]) -> bool {
        let confirmed = || share(confirming(shape, &pool.tokens(support)), support.len());
        let waits = self.can_wait && confirmed() < WELL_CONFIRMED;
        self.has_doubts.set(self.has_doubts.get() || waits);
        waits
    }

    /// Some shape passes close to any rounded things, and a thick band can catch several objects at
    /// once, but few of the normals bear it out. A plane that is thin or large is believed without them.
    fn is_clutter<S: Tuned<N>>(&self, fitted: &Fitted<Placed<S, N>>, inliers: &[Token<N>]) -> bool {
        let is_flat = fitted.shape.shape.bend().is_infinite();
        // A round shape's own radius bounds its tolerance, so it is only held to the scene.
        let window = if is_flat { fitted.shape.window.radius } else { f64::INFINITY };
        let is_thin = fitted.tolerance <= THICK * window.min(self.scene.radius);
        let confirming = confirming(&fitted.shape, inliers);
        let oriented = inliers.iter().filter(|token| token.normal.is_some()).count();
        let of_whole = if self.has_normals { oriented } else { inliers.len() } as f64 / self.whole;

        let is_believed = is_flat && (is_thin || of_whole > LARGE_PLANE_SHARE);
        let is_contradicted =
            oriented >= MIN_ORIENTED && share(confirming, oriented) < MIN_CONFIRMING;
        let is_slab = !is_thin && self.tolerance.is_none() && of_whole < LARGE_SLAB_SHARE;
        let is_unconfirmed =
            self.has_normals && share(confirming, inliers.len()) < MIN_CONFIRMING_SLAB;
        (is_contradicted && !is_believed) || (is_slab && is_unconfirmed)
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
    let close =
        near.iter().filter(|near| near.offset.abs() < reach && near.agreement >= MIN_COSINE);
    let bare = close.clone().filter(|near| pool.token(near.slot).normal.is_none());
    let least = share(bare.count(), close.clone().count()).max(LEAST_TRUST);
    let trust = |near: &Near| {
        let agreement = (near.agreement - MIN_COSINE) / (1.0 - MIN_COSINE);
        pool.token(near.slot).normal.map_or(least, |_| agreement.powi(4).max(least))
    };
    reweighted_fit(pool, close, reach, trust)
}

//! Finding shapes among points: a sample is searched, and what it shows is fitted to all.

use std::array::from_fn;

use super::fitter::{FIT_REACH, PointFitter, fit, support};
use super::surfels::{Surfaces, Surfel, has_surfaces, without_copies};
use crate::hough::averages::thinned;
use crate::hough::chart::Chart;
use crate::hough::request::{Answer, Request};
use crate::hough::search::{PeakLoop, Pool, Tuned};
use crate::hough::tokens::Entry;
use crate::hough::{Found, HoughParams, Shape, Token};
use crate::quantile::median;
use crate::{Progress, Stream};

/// The most points in the sample.
pub(crate) const MAX_SEARCHED: usize = 12_000;
/// For more shapes than this, arranging all the points in a tree pays.
const FEW_SHAPES: usize = 20;
/// The points that are given normals between two chances to cancel.
const BATCH: usize = 1 << 16;
/// A coordinate with fewer values than this tells nothing of a grid.
const MIN_VALUES: usize = 8;

pub(in crate::hough) fn among_points<S: Tuned<N>, const N: usize>(
    request: &Request<S::Limits, N>,
) -> Answer<S> {
    among_entries(request.levels.points(), request.params, request.progress, request.chart)
}

pub(in crate::hough) fn among_entries<S: Tuned<N>, const N: usize>(
    mut points: Vec<Entry<N>>,
    params: &HoughParams<S::Limits>,
    progress: Progress,
    chart: Option<&Chart<N>>,
) -> Answer<S> {
    let mut stream = Stream::new(params.seed, 0);
    let objects = S::SIEVE.map(|sieve| sieve(&points, params.seed, progress)).transpose()?;
    let searched = objects.as_ref().unwrap_or(&points);
    let sample =
        stream.sample(searched.len(), MAX_SEARCHED).into_iter().map(|point| searched[point]);
    let mut pool = Pool::new(without_copies(sample).collect());
    let stage = progress.stage("voting", pool.len())?;
    let Some(scene) = pool.scene() else { return Ok(Vec::new()) };
    let mut surfels = Vec::new();
    if has_surfaces(N) {
        let surfaces = Surfaces::of(searched, &mut stream);
        surfels.extend((0..pool.len()).map(|slot| surfaces.surfel_at(pool.token(slot).at)));
        pool.lend_normals(surfels.iter().map(|surfel| surfel.map(|surfel| surfel.normal)));
    }
    drop(objects);
    let grid = if has_surfaces(N) { grid_step(&pool.free()) } else { 0.0 };
    let fitter = PointFitter { scene, tolerance: params.tolerance, grid, surfels };
    let mut search = PeakLoop::new(pool, fitter, params, &stage);
    search.vote_with_samples(&scene, &mut stream, chart)?;

    let stage = progress.stage("fitting", search.found.len())?;
    if has_surfaces(N) && !search.found.is_empty() {
        for points in points.chunks_mut(BATCH) {
            stage.check()?;
            lend_normals(&search.pool, &search.fitter.surfels, points);
        }
    }
    let mut all = if search.found.len() > FEW_SHAPES {
        Pool::new(points)
    } else {
        Pool::in_given_order(points)
    };
    let settle = |(number, found)| {
        let settled = settle_on(&mut all, number, found, &params.limits);
        stage.advance(1).map(|()| settled)
    };
    search.found.into_iter().enumerate().map(settle).collect()
}

/// The least difference in a coordinate, for the middle one of them.
fn grid_step<const N: usize>(tokens: &[Token<N>]) -> f64 {
    let step = |axis: usize| {
        let mut values: Vec<f64> = tokens.iter().map(|token| token.at[axis]).collect();
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        let steps = values.windows(2).map(|pair| pair[1] - pair[0]);
        if values.len() < MIN_VALUES { 0.0 } else { steps.fold(f64::MAX, f64::min) }
    };
    median(&mut from_fn::<_, N, _>(step)).unwrap_or(0.0)
}

/// Gives those of `points` that have no normal that of a surfel in `sample` which they lie on.
fn lend_normals<const N: usize>(
    sample: &Pool<N>,
    surfels: &[Option<Surfel<N>>],
    points: &mut [Entry<N>],
) {
    for (token, _) in points.iter_mut().filter(|(token, _)| token.normal.is_none()) {
        let surfel = sample
            .slot_beside(token.at)
            .and_then(|slot| surfels[slot].as_ref())
            .filter(|surfel| surfel.holds(token.at));
        token.normal = surfel.map(|surfel| surfel.normal);
    }
}

/// Fits a shape to `all` the points, copies and those outside the sample included, and claims its own.
fn settle_on<S: Shape<N>, const N: usize>(
    all: &mut Pool<N>,
    number: usize,
    found: Found<S>,
    limits: &S::Limits,
) -> Found<S> {
    let reach = FIT_REACH * found.tolerance;
    let refitted: Option<S> = fit(all, &support(all, &found.shape, reach), reach);
    let claimed = support(all, refitted.as_ref().unwrap_or(&found.shape), found.tolerance);
    let sample: Vec<Token<N>> =
        thinned(&claimed, MAX_SEARCHED).map(|near| *all.token(near.slot)).collect();
    let wanted = refitted.and_then(|shape| shape.within(limits, found.tolerance, &sample));
    let (inliers, votes) = all.tally(&claimed);
    all.claim(&claimed, number);
    Found { shape: wanted.unwrap_or(found.shape), inliers, votes, ..found }
}

//! Finding shapes: among the edges of a picture, or among points.

use super::edge_fitter::EdgeFitter;
use super::fitter::{Fitter, reweighted_fit};
use super::point_fitter::{FIT_REACH, PointFitter};
use super::pool::{Entry, Pool};
use super::search::Search;
use super::{Found, HoughError, HoughParams, Scene, Shape, Token, Tokens};
use crate::{Cancelled, ParamError, Progress, Stream, check_range};

/// Among more points than this, shapes are sought in a sample, and then fitted to all.
const MAX_SEARCHED: usize = 12_000;

/// The shapes that `tokens` trace, those with the most votes first.
pub fn detect<S: Shape<N>, const N: usize>(
    tokens: &Tokens<N>,
    params: &HoughParams<S::Limits>,
) -> Result<Vec<Found<S>>, ParamError> {
    detect_with(tokens, params, Progress::default()).map_err(|error| match error {
        HoughError::Param(error) => error,
        HoughError::Cancelled(_) => unreachable!("nobody watches"),
    })
}

/// [`detect`], watched by `progress`.
pub fn detect_with<S: Shape<N>, const N: usize>(
    tokens: &Tokens<N>,
    params: &HoughParams<S::Limits>,
    progress: Progress,
) -> Result<Vec<Found<S>>, HoughError> {
    params.check()?;
    tokens.pixel.map_or(Ok(()), |pixel| check_range("pixel", pixel, 1e-100..=1e100))?;
    S::check(&params.limits)?;

    let voters: Vec<Entry<N>> = tokens.voters();
    // Edges are judged by their directions. Without those, they are only points.
    let mut found = match tokens.pixel.filter(|_| Pool::are_mostly_oriented(&voters)) {
        Some(pixel) => among_edges(voters, pixel, params, progress)?,
        None => among_points(voters, params, progress)?,
    };
    found.sort_by(|a, b| b.votes.total_cmp(&a.votes));
    Ok(found)
}

fn among_edges<S: Shape<N>, const N: usize>(
    edges: Vec<Entry<N>>,
    pixel: f64,
    params: &HoughParams<S::Limits>,
    progress: Progress,
) -> Result<Vec<Found<S>>, Cancelled> {
    let stage = progress.stage("voting", edges.len())?;
    let pool = Pool::new(edges);
    let edges = pool.free();
    let Some(scene) = Scene::of(&edges) else { return Ok(Vec::new()) };
    let fitter = EdgeFitter { scene, pixel, tolerance: params.tolerance };
    let mut search = Search::new(pool, fitter, params, &stage);
    match S::edge_peaks(&edges, &scene, pixel, &params.limits) {
        Some(peaks) => search.take_peaks(peaks)?,
        None => search.vote_with_samples(&scene, &mut Stream::new(params.seed, 0))?,
    }
    Ok(search.found)
}

fn among_points<S: Shape<N>, const N: usize>(
    points: Vec<Entry<N>>,
    params: &HoughParams<S::Limits>,
    progress: Progress,
) -> Result<Vec<Found<S>>, Cancelled> {
    let mut stream = Stream::new(params.seed, 0);
    let sample = stream.sample(points.len(), MAX_SEARCHED).into_iter().map(|point| points[point]);
    let pool = Pool::new(without_copies(sample.collect()));
    let stage = progress.stage("voting", pool.len())?;
    let Some(scene) = Scene::of(&pool.free()) else { return Ok(Vec::new()) };
    let fitter = PointFitter { scene, tolerance: params.tolerance };
    let mut search = Search::new(pool, fitter, params, &stage);
    search.vote_with_samples(&scene, &mut stream)?;

    let stage = progress.stage("fitting", search.found.len())?;
    let mut all =
        if search.found.len() > 20 { Pool::new(points) } else { Pool::in_given_order(points) };
    let settle = |found| {
        let settled = settle_on(&mut all, found, &params.limits);
        stage.advance(1).map(|()| settled)
    };
    search.found.into_iter().map(settle).collect()
}

/// A point that is listed twice is no more evidence than once.
fn without_copies<const N: usize>(mut points: Vec<Entry<N>>) -> Vec<Entry<N>> {
    let mut seen = rustc_hash::FxHashSet::default();
    points.retain(|(token, _)| seen.insert(token.at.map(f64::to_bits)));
    points
}

/// Fits a shape to `all` the points, copies and those outside the sample included, and claims its own.
fn settle_on<S: Shape<N>, const N: usize>(
    all: &mut Pool<N>,
    found: Found<S>,
    limits: &S::Limits,
) -> Found<S> {
    let reach = FIT_REACH * found.tolerance;
    let refitted: Option<S> =
        reweighted_fit(all, &PointFitter::support(all, &found.shape, reach), reach);
    let support =
        PointFitter::support(all, refitted.as_ref().unwrap_or(&found.shape), found.tolerance);
    let sample = support.iter().step_by(support.len() / MAX_SEARCHED + 1);
    let sample: Vec<Token<N>> = sample.map(|near| *all.token(near.slot)).collect();
    let wanted = refitted.and_then(|shape| shape.within(limits, found.tolerance, &sample));
    let (inliers, votes) = all.tally(&support);
    support.into_iter().for_each(|near| all.claim(near.slot));
    Found { shape: wanted.unwrap_or(found.shape), inliers, votes, ..found }
}

//! Finding shapes: among the edges of a picture, or among points.

use super::among_points::among_points;
use super::averages::share;
use super::edge_fitter::EdgeFitter;
use super::pool::Pool;
use super::search::Search;
use super::{Found, HoughError, HoughParams, Pyramid, Shape, Tokens};
use crate::progress::Stage;
use crate::{Cancelled, ParamError, Progress, Stream, check_range};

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
    detect_in_levels(tokens, &[], params, progress)
}

/// [`detect_with`] at each size of a picture in turn. A shape is reported once, from the largest size
/// that shows it. Its inliers are positions among [`Pyramid::tokens`].
pub fn detect_in_pyramid<S: Shape<N>, const N: usize>(
    pyramid: &Pyramid<N>,
    params: &HoughParams<S::Limits>,
    progress: Progress,
) -> Result<Vec<Found<S>>, HoughError> {
    detect_in_levels(pyramid.tokens(), pyramid.shrunk(), params, progress)
}

/// `shrunk` has the start and the pixel of each level of `tokens` after the first.
fn detect_in_levels<S: Shape<N>, const N: usize>(
    tokens: &Tokens<N>,
    shrunk: &[(usize, Option<f64>)],
    params: &HoughParams<S::Limits>,
    progress: Progress,
) -> Result<Vec<Found<S>>, HoughError> {
    params.check()?;
    S::check(&params.limits)?;
    let starts = || [(0, tokens.pixel)].into_iter().chain(shrunk.iter().copied());
    for pixel in starts().filter_map(|(_, pixel)| pixel) {
        check_range("pixel", pixel, 1e-100..=1e100)?;
    }
    let ends = shrunk.iter().map(|&(start, _)| start).chain([tokens.list.len()]);
    let mut levels =
        starts().zip(ends).map(|((start, pixel), end)| (tokens.voting(start..end), pixel));
    let (voters, pixel) = levels.next().unwrap_or_default();

    // Edges are judged by their directions. Without those, they are only points.
    let is_oriented = |&&voter: &&usize| tokens.voter(voter).normal.is_some();
    let are_edges = || {
        voters.is_empty() || share(voters.iter().filter(is_oriented).count(), voters.len()) > 0.5
    };
    let mut found = match pixel.filter(|_| are_edges()) {
        Some(pixel) => {
            let shrunk = levels.filter_map(|(edges, pixel)| Some((edges, pixel?)));
            let levels = [(voters, pixel)].into_iter().chain(shrunk);
            let pools = levels.map(|(edges, pixel)| (Pool::among(tokens, &edges), pixel));
            among_edges(pools, params, &progress.stage("voting", tokens.list.len())?)?
        }
        None => {
            let points = voters.into_iter().map(|voter| (tokens.voter(voter), voter));
            among_points(points.collect(), params, progress)?
        }
    };
    found.sort_by(|a, b| b.votes.total_cmp(&a.votes));
    found.truncate(params.max);
    Ok(found)
}

/// `levels` are the edges and the pixel of each size of a picture.
fn among_edges<S: Shape<N>, const N: usize>(
    levels: impl Iterator<Item = (Pool<N>, f64)>,
    params: &HoughParams<S::Limits>,
    stage: &Stage,
) -> Result<Vec<Found<S>>, Cancelled> {
    let mut earlier: Option<Search<S, EdgeFitter<N>, N>> = None;
    for (level, (pool, pixel)) in levels.enumerate() {
        stage.check()?;
        let Some(scene) = pool.scene() else { continue };
        let fitter = EdgeFitter::new(scene, pixel, params.tolerance, level > 0);
        let scene = fitter.scene;
        let search = match &mut earlier {
            Some(search) => {
                search.go_on_among(pool, fitter);
                search
            }
            None => earlier.insert(Search::new(pool, fitter, params, stage)),
        };
        let peaks = S::edge_peaks(&search.pool().free(), &scene, pixel, &params.limits);
        match peaks {
            Some(peaks) => search.take_peaks(peaks)?,
            None => search.vote_with_samples(&scene, &mut Stream::new(params.seed, 0))?,
        }
    }
    Ok(earlier.map_or(Vec::new(), |search| search.found))
}

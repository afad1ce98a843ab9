//! Finding shapes: among the edges of a picture, or among points.

use super::chart::Chart;
use super::pyramid::Levels;
use super::request::Request;
use super::shapes::detect_untuned;
use super::{Found, HoughError, HoughParams, Pyramid, Scene, Shape, Tokens};
use crate::accumulator::Dense;
use crate::{ParamError, Progress};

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
    answer(&Request { levels: Levels::one(tokens), params, progress, chart: None })
}

/// [`detect_with`] at each size of a picture in turn. A shape is reported once, from the largest size
/// that shows it. Its inliers are positions among [`Pyramid::tokens`].
pub fn detect_in_pyramid<S: Shape<N>, const N: usize>(
    pyramid: &Pyramid<N>,
    params: &HoughParams<S::Limits>,
    progress: Progress,
) -> Result<Vec<Found<S>>, HoughError> {
    answer(&Request { levels: pyramid.levels(), params, progress, chart: None })
}

/// [`detect_in_pyramid`], and the votes that it cast, brought down to two axes to be looked at.
///
/// Those are the angle and the offset of a line or a segment, and the first two numbers of any other
/// [`Shape::key`]: centres for round shapes, and directions for planes.
pub fn detect_showing_votes<S: Shape<N>, const N: usize>(
    pyramid: &Pyramid<N>,
    params: &HoughParams<S::Limits>,
    progress: Progress,
) -> Result<(Vec<Found<S>>, Dense<2>), HoughError> {
    let levels = pyramid.levels();
    let chart = Chart::new(Scene::of(levels.points().iter().map(|(token, _)| token)))?;
    let found = answer(&Request { levels, params, progress, chart: Some(&chart) })?;
    Ok((found, chart.into_votes()))
}

fn answer<S: Shape<N>, const N: usize>(
    request: &Request<S::Limits, N>,
) -> Result<Vec<Found<S>>, HoughError> {
    request.params.check()?;
    S::check(&request.params.limits)?;
    request.levels.check()?;
    // Chosen while compiling, so that a crate which calls this has no search of its own to compile.
    let detector = const {
        match S::DETECTOR {
            Some(tuned) => tuned,
            None => detect_untuned,
        }
    };
    let mut found = detector(request)?;
    found.sort_by(|a, b| b.votes.total_cmp(&a.votes));
    found.truncate(request.params.max);
    Ok(found)
}

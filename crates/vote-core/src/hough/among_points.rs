//! Finding shapes among points: a sample is searched, and what it shows is fitted to all.

use std::array::from_fn;

use super::averages::{share, thinned};
use super::fitter::Fitter;
use super::patches::Surfaces;
use super::point_fitter::{FIT_REACH, PointFitter};
use super::pool::{Entry, Pool, without_copies};
use super::search::Search;
use super::{Extent, Found, HoughParams, Plane, Scene, Shape, Token};
use crate::quantile::median;
use crate::{Cancelled, Progress, Stream};

const MAX_SEARCHED: usize = 12_000;

pub(super) fn among_points<S: Shape<N>, const N: usize>(
    mut points: Vec<Entry<N>>,
    params: &HoughParams<S::Limits>,
    progress: Progress,
) -> Result<Vec<Found<S>>, Cancelled> {
    let mut stream = Stream::new(params.seed, 0);
    let has_surfaces = N == 3;
    let objects = (has_surfaces && S::EXTENT != Extent::Endless)
        .then(|| off_large_planes(&points, params.seed, progress))
        .transpose()?;
    let searched = objects.as_ref().unwrap_or(&points);
    let sample =
        stream.sample(searched.len(), MAX_SEARCHED).into_iter().map(|point| searched[point]);
    let mut pool = Pool::new(without_copies(sample).collect());
    let stage = progress.stage("voting", pool.len())?;
    let Some(scene) = pool.scene() else { return Ok(Vec::new()) };
    if has_surfaces {
        let surfaces = Surfaces::of(searched, &mut stream);
        pool.set_patches(
            (0..pool.len()).map(|slot| surfaces.patch_at(pool.token(slot).at)).collect(),
        );
    }
    drop(objects);
    let grid = if has_surfaces { grid_step(&pool.free()) } else { 0.0 };
    let fitter = PointFitter { scene, tolerance: params.tolerance, grid };
    let mut search = Search::new(pool, fitter, params, &stage);
    search.vote_with_samples(&scene, &mut stream)?;

    let stage = progress.stage("fitting", search.found.len())?;
    if has_surfaces && !search.found.is_empty() {
        for points in points.chunks_mut(1 << 16) {
            stage.check()?;
            lend_normals(search.pool(), points);
        }
    }
    let mut all =
        if search.found.len() > 20 { Pool::new(points) } else { Pool::in_given_order(points) };
    let settle = |(number, found)| {
        let settled = settle_on(&mut all, number, found, &params.limits);
        stage.advance(1).map(|()| settled)
    };
    search.found.into_iter().enumerate().map(settle).collect()
}

/// Those of `points`, which are in space, that are on no floor or wall. Most points of a scan are, and
/// would leave balls and pipes too few in the sample.
fn off_large_planes<const N: usize>(
    points: &[Entry<N>],
    seed: u64,
    progress: Progress,
) -> Result<Vec<Entry<N>>, Cancelled> {
    const MAX_PLANES: usize = 12;
    const LARGE_SHARE: f64 = 0.03;
    /// Of the scene's radius. A thicker band can hold a whole pole.
    const THIN_SHARE: f64 = 0.015;
    let in_space = |vector: [f64; N]| from_fn(|axis| vector[axis]);
    let solid = |(position, (Token { at, normal, weight }, _)): (usize, Entry<N>)| {
        (Token { at: in_space(at), normal: normal.map(in_space), weight }, position)
    };
    let sample: Vec<Token<N>> = thinned(points, MAX_SEARCHED).map(|(token, _)| *token).collect();
    let thickest = Scene::of(&sample).map_or(0.0, |scene| THIN_SHARE * scene.radius);
    let solids = points.iter().copied().enumerate().map(solid).collect();
    let params = HoughParams { max: MAX_PLANES, seed, ..HoughParams::default() };
    let mut is_off = vec![true; points.len()];
    for plane in among_points::<Plane, 3>(solids, &params, progress)? {
        if share(plane.inliers.len(), points.len()) >= LARGE_SHARE && plane.tolerance < thickest {
            plane.inliers.into_iter().for_each(|position| is_off[position] = false);
        }
    }
    Ok(points.iter().zip(is_off).filter_map(|(&point, is_off)| is_off.then_some(point)).collect())
}

/// The least difference in a coordinate, for the middle one of them. One with few values has none.
fn grid_step<const N: usize>(tokens: &[Token<N>]) -> f64 {
    const MIN_VALUES: usize = 8;
    let step = |axis: usize| {
        let mut values: Vec<f64> = tokens.iter().map(|token| token.at[axis]).collect();
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        let steps = values.windows(2).map(|pair| pair[1] - pair[0]);
        if values.len() < MIN_VALUES { 0.0 } else { steps.fold(f64::MAX, f64::min) }
    };
    median(&mut from_fn::<_, N, _>(step)).unwrap_or(0.0)
}

/// Gives those of `points` that have no normal that of a patch in `sample` which they lie on.
fn lend_normals<const N: usize>(sample: &Pool<N>, points: &mut [Entry<N>]) {
    for (token, _) in points.iter_mut().filter(|(token, _)| token.normal.is_none()) {
        let patch = sample.patch_beside(token.at).filter(|patch| patch.holds(token.at));
        token.normal = patch.map(|patch| patch.normal);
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
    let refitted: Option<S> =
        PointFitter::fit(all, &PointFitter::support(all, &found.shape, reach), reach);
    let support =
        PointFitter::support(all, refitted.as_ref().unwrap_or(&found.shape), found.tolerance);
    let sample: Vec<Token<N>> =
        thinned(&support, MAX_SEARCHED).map(|near| *all.token(near.slot)).collect();
    let wanted = refitted.and_then(|shape| shape.within(limits, found.tolerance, &sample));
    let (inliers, votes) = all.tally(&support);
    all.claim(&support, number);
    Found { shape: wanted.unwrap_or(found.shape), inliers, votes, ..found }
}

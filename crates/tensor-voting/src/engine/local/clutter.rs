//! Strays so many that they are not far from each other.
//!
//! What gives them away is that they fill the scene evenly, as a Poisson process does. Foliage fills
//! space too, but in clumps. Where there is such a background, a point is real only if its
//! surroundings are denser than chance would make them.

use std::f32::consts::PI;

use fearless_simd::{dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;
use nalgebra::{Matrix3, Vector3};
use rayon::prelude::*;
use vote_core::progress::Stage;
use vote_core::{Cancelled, Rows, Stream};

use super::quantile;
use crate::engine::tuned::lanes::dot;
use crate::engine::tuned::search::Group;
use crate::engine::tuned::{LANES, Site, TASK, Tree};

/// How many points are probed, and the neighbours of each.
const PROBES: usize = 1024;
const PROBED: usize = 64;

/// The least share of the points that must be amid the background, and that must stand out from it.
const MIN_SHARE: f32 = 0.02;
/// The most that its density may vary, as a multiple of what chance does, and the least share of the
/// scene's box that it must fill. Strays around meshes reach 1.3 and 0.2; forests fill under 0.02.
const MAX_UNEVENNESS: f32 = 1.7;
const MIN_FILLED: f32 = 0.1;
/// How far the second moments and the mean of a filled ball may be off, in its radii.
const ROUND: f32 = 0.1;
const CENTRED: f32 = 0.15;
/// A point's mass rises from none to all over this many deviations above the background.
const NO_MASS: f32 = 0.5;
const MASS_RAMP: f32 = 5.0;

/// The spacing, in medians, beyond which few points of a surface lie.
const SPARSE: f32 = 1.4;

/// An even background of strays.
pub(super) struct Clutter {
    /// For each point, how far its surroundings stand out from it, from 0 to 255.
    pub(super) masses: Vec<u8>,
    /// The reach within which its points weigh 1 together.
    pub(super) unit_reach: f32,
}

/// The background, if there is one.
pub(super) fn find(
    points: Rows,
    tree: &Tree,
    spacings: &[f32],
    stage: &Stage,
) -> Result<Option<Clutter>, Cancelled> {
    let Some(reach) =
        background_radius(tree).or_else(|| thin_background_radius(points, tree, spacings))
    else {
        return stage.advance(tree.sites.len()).map(|()| None);
    };
    // The means of the weight (1 - d² / reach²)⁴ over a disc or a ball, and of its square.
    let (mean, mean_square) = if tree.dimension == 2 { (0.2, 0.1111) } else { (0.1108, 0.0473) };
    let expected = PROBED as f32;
    let by_chance = [expected * mean, (expected * mean_square).sqrt()];

    let mut masses = vec![0; tree.sites.len()];
    masses.par_chunks_mut(TASK).enumerate().try_for_each(|(task, out)| {
        dispatch!(vote_core::simd::level(), simd => weigh(simd, tree, task * TASK, reach, by_chance, out));
        stage.advance(out.len())
    })?;
    // With nothing in it, the background is the data.
    let standing_out = masses.iter().filter(|&&mass| mass == u8::MAX).count();
    let unit_reach = reach / by_chance[0].powf(1.0 / tree.dimension as f32);
    Ok((standing_out as f32 > MIN_SHARE * masses.len() as f32)
        .then_some(Clutter { masses, unit_reach }))
}

/// [`background_radius`] among the sparse points alone. Where strays are few, a ball that holds enough
/// of them nearly always holds some surface too.
fn thin_background_radius(points: Rows, tree: &Tree, spacings: &[f32]) -> Option<f32> {
    /// An even background stays even when it is thinned out to this many points.
    const ENOUGH: usize = 8000;
    let least = SPARSE * quantile(spacings.len(), 0.5, |point| Some(spacings[point]))?;
    let sparse: Vec<usize> = (0..spacings.len()).filter(|&point| spacings[point] > least).collect();
    let chosen = Stream::new(0, 1).sample(sparse.len(), ENOUGH).into_iter();
    let rows: Vec<u32> = chosen.map(|at| tree.given[sparse[at]]).collect();
    let radius = background_radius(&Tree::new(points, &rows, tree.frame))?;
    Some(radius * (rows.len() as f32 / sparse.len() as f32).powf(1.0 / tree.dimension as f32))
}

/// The radius that holds [`PROBED`] points of the background.
fn background_radius(tree: &Tree) -> Option<f32> {
    let count = tree.sites.len();
    if count < 8 * PROBED {
        return None;
    }
    let probes = Stream::new(0, 0).sample(count, PROBES);
    let mut radii: Vec<f32> =
        probes.par_iter().filter_map(|&probe| radius_if_filled(tree, &tree.sites[probe])).collect();
    radii.sort_by(f32::total_cmp);
    let share = radii.len() as f32 / probes.len() as f32;
    if share < MIN_SHARE {
        return None;
    }
    let [low, median, high] = [1, 2, 3].map(|quarter| radii[quarter * radii.len() / 4]);
    let power = tree.dimension as i32;
    // By chance alone, the quartiles of the density are 1.35 deviations apart.
    let unevenness = (high / low).powi(power).ln() / (1.35 / (PROBED as f32).sqrt());

    let side = |axis: usize| {
        let mut along: Vec<f32> =
            probes.iter().map(|&probe| tree.sites[probe].minus(&tree.sites[0])[axis]).collect();
        along.sort_by(f32::total_cmp);
        (along[along.len() - 1 - along.len() / 200] - along[along.len() / 200]) / median
    };
    let ball = if tree.dimension == 2 { PI } else { 4.0 / 3.0 * PI };
    let filled = share * count as f32 / PROBED as f32 * ball
        / (0..tree.dimension).map(side).product::<f32>();
    (unevenness < MAX_UNEVENNESS && filled > MIN_FILLED).then_some(median)
}

/// The radius of the neighbours of `site`, if they fill the ball around it.
fn radius_if_filled(tree: &Tree, site: &Site) -> Option<f32> {
    let offset = |point: usize| Vector3::from(tree.sites[point].minus(site));
    let nearest = tree.nearest(site, PROBED + 1);
    let radius = offset(*nearest.last()?).norm();
    let outer = |&point: &usize| (offset(point) / radius) * (offset(point) / radius).transpose();
    let moments = nearest[1..].iter().map(outer).sum::<Matrix3<f32>>() / PROBED as f32;
    let mean = nearest[1..].iter().map(|&point| offset(point) / radius).sum::<Vector3<f32>>()
        / PROBED as f32;
    // In a filled ball, the second moments are these and the mean is at the centre.
    let mut even = Matrix3::zeros();
    (0..tree.dimension).for_each(|axis| even[(axis, axis)] = 1.0 / (tree.dimension + 2) as f32);
    let is_round = (moments - even).norm() < ROUND;
    let is_centred = mean.norm() < CENTRED;
    (is_round && is_centred).then_some(radius)
}

/// Writes the mass of each point from `first` on, given the mean and deviation of the weight around it by chance.
#[simd]
fn weigh<S: Simd>(
    simd: S,
    tree: &Tree,
    first: usize,
    reach: f32,
    [mean, deviation]: [f32; 2],
    out: &mut [u8],
) {
    let mut room = Vec::new();
    let squared_reach = f32x8::splat(simd, reach * reach);
    for (start, out) in (first..).step_by(LANES).zip(out.chunks_mut(LANES)) {
        let group = Group::new(simd, &tree.sites[start..][..out.len()], start / LANES);
        let mut total = f32x8::splat(simd, -1.0);
        for heard in group.listen(tree, squared_reach, squared_reach * 0.03, &mut room) {
            let offset = group.minus(&heard.site);
            let nearness = dot(&offset, &offset).mul_add(-1.0 / (reach * reach), 1.0).max(0.0);
            total += (nearness * nearness) * (nearness * nearness) * heard.count;
        }
        out.iter_mut().zip(total.to_array()).for_each(|(out, total)| {
            *out = (((total - mean) / deviation - NO_MASS) * (255.0 / MASS_RAMP)) as u8
        });
    }
}

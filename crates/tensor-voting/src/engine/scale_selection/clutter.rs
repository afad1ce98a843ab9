//! Strays so many that they are not far from each other.
//!
//! What gives them away is that they fill the scene evenly, as a Poisson process does. Foliage fills
//! space too, but in clumps. Where there is such a background, a point is real only if its
//! surroundings are denser than chance would make them.

use std::f32::consts::PI;

use fearless_simd::{dispatch, f32x8, prelude::*};
use vote_core::linear::{add_outer, length, plus_scaled};
use vote_core::progress::Stage;
use vote_core::quantile::{median, quantile};
use vote_core::{Cancelled, Rows, Stream};

use super::patch::FULL_MASS;
use super::spacing::sample;
use crate::engine::vectorised::{Group, LANES, Site, SiteTree, dot, lanes};
use crate::parallel;

/// How many points are probed, and the neighbours of each.
const PROBES: usize = 1024;
const PROBED: usize = 64;
/// With fewer points, a probe takes in too much of the scene.
const MIN_POINTS: usize = 8 * PROBED;
/// An even background stays even when it is thinned out to this many points.
const ENOUGH: usize = 8000;

/// The least share of the points that must be amid the background, and that must stand out from it.
const MIN_SHARE: f32 = 0.02;
/// The most that its density may vary, as a multiple of what chance does, and the least share of the
/// scene's box that it must fill. Strays around meshes reach 1.3 and 0.2; forests fill under 0.02.
const MAX_UNEVENNESS: f32 = 1.7;
const MIN_FILLED: f32 = 0.1;
/// The share of the points on each side that the box leaves out, lest wild ones stretch it.
const TRIMMED: f64 = 0.005;
/// How far the second moments and the mean of a filled ball may be off, in its radii.
const ROUND: f64 = 0.1;
const CENTRED: f64 = 0.15;
/// A point's mass rises from none to all over this many deviations above the background.
const NO_MASS: f32 = 0.5;
const MASS_RAMP: f32 = 5.0;
/// Points within this squared share of the reach are weighed as one.
const SQUARED_LUMP: f32 = 0.03;

/// The spacing, in medians, beyond which few points of a surface lie.
const SPARSE: f32 = 1.4;

/// An even background of strays.
pub(super) struct Clutter {
    /// For each point, how far its surroundings stand out from it, up to [`FULL_MASS`].
    pub(super) masses: Vec<u8>,
    /// The reach within which its points weigh 1 together.
    pub(super) unit_reach: f32,
}

/// The background, if there is one.
pub(super) fn find(
    points: Rows,
    tree: &SiteTree,
    spacings: &[f32],
    stage: &Stage,
) -> Result<Option<Clutter>, Cancelled> {
    let radius = background_radius(tree).or_else(|| thin_background_radius(points, tree, spacings));
    let Some(reach) = radius else { return stage.advance(tree.sites.len()).map(|()| None) };
    // The means of the weight (1 - d² / reach²)⁴ over a disc or a ball, and of its square.
    let (mean, mean_square) = if tree.dimension == 2 { (0.2, 0.1111) } else { (0.1108, 0.0473) };
    let expected = PROBED as f32;
    let by_chance = [expected * mean, (expected * mean_square).sqrt()];

    let mut masses = vec![0; tree.sites.len()];
    parallel::in_runs(&mut masses, stage, |first, out| {
        dispatch!(vote_core::simd::level(), simd => weigh(simd, tree, first, reach, by_chance, out));
    })?;
    // With nothing in it, the background is the data.
    let standing_out = masses.iter().filter(|&&mass| mass == FULL_MASS).count();
    let unit_reach = reach / by_chance[0].powf(1.0 / tree.dimension as f32);
    let holds_something = standing_out as f32 > MIN_SHARE * masses.len() as f32;
    Ok(holds_something.then_some(Clutter { masses, unit_reach }))
}

/// [`background_radius`] among the sparse points alone. Where strays are few, a ball that holds enough
/// of them nearly always holds some surface too.
fn thin_background_radius(points: Rows, tree: &SiteTree, spacings: &[f32]) -> Option<f32> {
    let least = SPARSE * median(&mut sample(spacings.len(), |point| Some(spacings[point])))?;
    let sparse: Vec<usize> = (0..spacings.len()).filter(|&point| spacings[point] > least).collect();
    let chosen = Stream::new(0, 1).sample(sparse.len(), ENOUGH).into_iter();
    let rows: Vec<u32> = chosen.map(|at| tree.given[sparse[at]]).collect();
    let radius = background_radius(&SiteTree::new(points, &rows, tree.centring))?;
    Some(radius * (rows.len() as f32 / sparse.len() as f32).powf(1.0 / tree.dimension as f32))
}

/// The radius that holds [`PROBED`] points of the background.
fn background_radius(tree: &SiteTree) -> Option<f32> {
    let count = tree.sites.len();
    if count < MIN_POINTS {
        return None;
    }
    let probes = Stream::new(0, 0).sample(count, PROBES);
    let radii = parallel::map(&probes, |&probe| radius_if_filled(tree, &tree.sites[probe]));
    let mut radii: Vec<f32> = radii.into_iter().flatten().collect();
    let share = radii.len() as f32 / probes.len() as f32;
    if share < MIN_SHARE {
        return None;
    }
    let (low, high) = (quantile(&mut radii, 0.25)?, quantile(&mut radii, 0.75)?);
    let median = median(&mut radii)?;
    let power = tree.dimension as i32;
    // By chance alone, the quartiles of the density are 1.35 deviations apart.
    let unevenness = (high / low).powi(power).ln() / (1.35 / (PROBED as f32).sqrt());

    let side = |axis: usize| tree.extent(&probes, axis, TRIMMED) / median;
    let ball = if tree.dimension == 2 { PI } else { 4.0 / 3.0 * PI };
    let filled = share * count as f32 / PROBED as f32 * ball
        / (0..tree.dimension).map(side).product::<f32>();
    (unevenness < MAX_UNEVENNESS && filled > MIN_FILLED).then_some(median)
}

/// The radius of the neighbours of `site`, if they fill the ball around it.
fn radius_if_filled(tree: &SiteTree, site: &Site) -> Option<f32> {
    let nearest = tree.nearest(site, PROBED + 1);
    let furthest = tree.sites[*nearest.last()?].minus(site);
    let radius = dot(furthest, furthest).sqrt();
    let (mut mean, mut moments) = ([0.0; 3], [[0.0; 3]; 3]);
    for &point in &nearest[1..] {
        let offset = tree.sites[point].minus(site).map(|part| f64::from(part / radius));
        mean = plus_scaled(mean, offset, 1.0 / PROBED as f64);
        add_outer(&mut moments, offset, 1.0 / PROBED as f64);
    }
    // In a filled ball, the second moments are these and the mean is at the centre.
    (0..tree.dimension).for_each(|axis| moments[axis][axis] -= 1.0 / (tree.dimension + 2) as f64);
    let (is_round, is_centred) = (length(moments.map(length)) < ROUND, length(mean) < CENTRED);
    (is_round && is_centred).then_some(radius)
}

/// Writes the mass of each point from `first` on, given the mean and deviation of the weight around it by chance.
#[inline(always)]
fn weigh<S: Simd>(
    simd: S,
    tree: &SiteTree,
    first: usize,
    reach: f32,
    [mean, deviation]: [f32; 2],
    out: &mut [u8],
) {
    let (mut room, per_deviation) = (Vec::new(), f32::from(FULL_MASS) / MASS_RAMP);
    let squared_reach = f32x8::splat(simd, reach * reach);
    for (start, out) in (first..).step_by(LANES).zip(out.chunks_mut(LANES)) {
        let group = Group::new(simd, &tree.sites, start);
        let mut total = f32x8::splat(simd, -1.0);
        for heard in group.listen(tree, squared_reach, squared_reach * SQUARED_LUMP, &mut room) {
            let offset = group.minus(&heard.site);
            let nearness =
                lanes::dot(&offset, &offset).mul_add(-1.0 / (reach * reach), 1.0).max(0.0);
            total += (nearness * nearness) * (nearness * nearness) * heard.count;
        }
        out.iter_mut().zip(total.to_array()).for_each(|(out, total)| {
            *out = (((total - mean) / deviation - NO_MASS) * per_deviation) as u8
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::vectorised::plain;

    #[test]
    fn masses_are_those_of_a_plain_sum() {
        for (tree, copies) in plain::sheets() {
            let deviation = (copies as f32).sqrt();
            let (reach, mean) = (4.0, 4.0 * deviation);
            let mut masses = vec![0; tree.sites.len()];
            dispatch!(vote_core::simd::level(), simd => weigh(simd, &tree, 0, reach, [mean, deviation], &mut masses));
            for (point, &mass) in masses.iter().enumerate() {
                let weight = |offset| plain::nearness(offset, reach * reach).powi(4);
                let others = plain::offsets(&tree, point).map(weight).sum::<f64>() as f32 - 1.0;
                let share = (((others - mean) / deviation - NO_MASS) / MASS_RAMP).clamp(0.0, 1.0);
                assert!((f32::from(mass) - (255.0 * share).floor()).abs() <= 1.0, "{mass} {share}");
            }
            assert!(masses.iter().filter(|mass| (1..FULL_MASS).contains(mass)).count() > 300);
        }
    }
}

//! Growing the patches of a whole cloud, a leaf at a time.

use fearless_simd::{dispatch, prelude::*};
use rayon::prelude::*;
use vote_core::Cancelled;
use vote_core::progress::Stage;

use super::growth::Growth;
use super::neighbourhood::Neighbourhood;
use super::patch::{FULL_MASS, Patch};
use super::plan::GrowthPlan;
use crate::engine::vectorised::lanes::each;
use crate::engine::vectorised::{Group, LANES, SiteTree};
use crate::parallel;

/// About how many points show how smooth the cloud is.
const PROBES: usize = 1024;

/// A patch for each point. Those whose `masses` are 0 are in no other's patch.
pub(super) fn fit(
    tree: &SiteTree,
    spacings: &[f32],
    masses: Option<&[u8]>,
    is_sparse: impl Fn(usize) -> bool + Sync,
    probing: GrowthPlan,
    stage: &Stage,
) -> Result<Vec<Patch>, Cancelled> {
    let start = |(point, &spacing): (usize, &f32)| Patch {
        axis: [1.0, 0.0, 0.0],
        sigma: spacing,
        spacing,
        roughness: 1.0,
        weight: 1.0,
        is_sparse: is_sparse(point),
        is_stray: masses.is_some_and(|masses| masses[point] == 0),
        mass: masses.map_or(FULL_MASS, |masses| masses[point]),
        ..Patch::default()
    };
    let mut patches: Vec<Patch> = spacings.par_iter().enumerate().map(start).collect();
    let grow = |plan: &GrowthPlan, first: usize, patches: &mut [Patch]| {
        let level = vote_core::simd::level();
        dispatch!(level, simd => grow_run(simd, tree, masses, plan, first, patches))
    };
    let plan = plan_by_probes(probing, |plan| {
        let leaves = patches.chunks(LANES).enumerate().step_by((patches.len() / PROBES) | 1);
        let probes =
            parallel::map(leaves, |(leaf, own)| grow(plan, leaf * LANES, &mut own.to_vec()));
        probes.into_iter().flatten().collect()
    });
    parallel::in_runs(&mut patches, stage, |first, patches| drop(grow(&plan, first, patches)))?;
    Ok(patches)
}

/// The plan for all points, from how a sample of them grows under each that `probe` is given.
fn plan_by_probes(mut plan: GrowthPlan, probe: impl Fn(&GrowthPlan) -> Vec<Growth>) -> GrowthPlan {
    let shown_at = |probes: &[Growth]| -> Vec<f32> {
        probes.iter().filter(|probe| !probe.best().is_stray).map(|probe| probe.shown_at).collect()
    };
    let mut probes = probe(&plan);
    if let Some(deeper) = plan.deeper(&mut shown_at(&probes)) {
        plan = plan.for_noise(&mut shown_at(&probe(&deeper)));
        probes = probe(&plan);
    }
    plan.after(&probes.iter().map(|probe| probe.changes).collect::<Vec<_>>())
}

/// Grows the `patches` of the points from `first` on. Returns how those of the last leaf grew.
#[inline(always)]
fn grow_run<S: Simd>(
    simd: S,
    tree: &SiteTree,
    masses: Option<&[u8]>,
    plan: &GrowthPlan,
    first: usize,
    patches: &mut [Patch],
) -> Vec<Growth> {
    let (mut room, mut growths) = (Vec::new(), Vec::new());
    for (start, patches) in (first..).step_by(LANES).zip(patches.chunks_mut(LANES)) {
        let group = Group::new(simd, &tree.sites, start);
        growths.clear();
        growths.extend(patches.iter().map(|start| Growth::new(start, plan)));
        while growths.iter().any(|growth| growth.is_growing) {
            let sigma = each(simd, &growths, |growth| growth.sigma);
            let is_growing = each(simd, &growths, |growth| growth.is_growing.into());
            let around = Neighbourhood::measure(&group, tree, masses, sigma, is_growing, &mut room);
            for (growth, around) in growths.iter_mut().zip(&around) {
                if growth.is_growing {
                    growth.see(around, tree.dimension, plan);
                }
            }
        }
        patches.iter_mut().zip(&growths).for_each(|(patch, growth)| *patch = growth.best());
    }
    growths
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::vectorised::{dot, plain};

    #[test]
    fn points_grow_together_as_each_would_alone() {
        let tree = plain::sheet(3);
        let masses = vec![FULL_MASS; tree.sites.len()];
        // Growth stops before anything is lumped, after a number of steps that differs among lanes.
        let plan = GrowthPlan::probing(Some(1.0));
        let start = |point: usize| {
            let spacing = 1.1 + 0.2 * (point % 5) as f32;
            Patch { spacing, roughness: 1.0, weight: 1.0, ..Patch::default() }
        };
        let mut patches: Vec<Patch> = (0..tree.sites.len()).map(start).collect();
        dispatch!(vote_core::simd::level(), simd => grow_run(simd, &tree, None, &plan, 0, &mut patches));
        for (point, fast) in patches.into_iter().enumerate() {
            let mut growth = Growth::new(&start(point), &plan);
            while growth.is_growing {
                growth.see(&Neighbourhood::plain(&tree, &masses, point, growth.sigma), 3, &plan);
            }
            let plain = growth.best();
            assert_eq!((fast.sigma, fast.is_curve), (plain.sigma, plain.is_curve));
            assert!((fast.roughness / plain.roughness - 1.0).abs() < 1e-3, "{fast:?} {plain:?}");
            assert!(dot(fast.axis, plain.axis).abs() > 0.9999);
        }
    }
}

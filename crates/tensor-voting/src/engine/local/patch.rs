//! The surface or curve that each point lies on.
//!
//! The shape of a neighbourhood is its inertia tensor: the sum of ball votes, each weighted by its
//! squared length, at the neighbourhood's mean. Voting at the point itself would take that point's
//! noise for shape.

use fearless_simd::{dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;
use vote_core::Cancelled;
use vote_core::progress::Stage;

use super::clutter::Clutter;
use super::growth::{Growth, Neighbourhood, Plan, ROUGH_SURFACE};
use crate::engine::tuned::eigen::decompose;
use crate::engine::tuned::lanes::{self, add_outer, by_lane, each, scaled};
use crate::engine::tuned::search::{Group, Heard, LUMP};
use crate::engine::tuned::{Decomposed, LANES, TASK, Tree};

/// Weights fall as (1 - d² / reach²)⁴, which is close to exp(-d² / σ²) with this squared reach.
pub(super) const REACH_SQUARED: f32 = 5.0;

/// About how many points show how smooth the cloud is.
const PROBES: usize = 1024;

/// What a point lies on.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Patch {
    /// The tangent of a curve in space; otherwise the normal.
    pub(super) axis: [f32; 3],
    /// The offset to the point from its foot on the patch.
    pub(super) lift: [f32; 3],
    pub(super) sigma: f32,
    pub(super) spacing: f32,
    /// The variance across it, in squared sigmas.
    pub(super) scatter: f32,
    /// The ratio of the variance across it to that along it, allowing for luck and for the lift.
    pub(super) roughness: f32,
    pub(super) is_curve: bool,
    /// The weight of the points in it.
    pub(super) weight: f32,
    /// What it counts for, out of 255: less than all if it may be clutter.
    pub(super) mass: u8,
    pub(super) is_stray: bool,
}

impl Patch {
    /// Whether neither a surface nor a curve showed, as in foliage.
    #[inline]
    pub(super) fn is_formless(&self) -> bool {
        self.roughness >= ROUGH_SURFACE
    }

    /// The square of the angle that its axis may be off by.
    #[inline]
    pub(super) fn doubt(&self) -> f32 {
        self.roughness / self.weight
    }

    /// The variance across it.
    #[inline]
    pub(super) fn noise(&self) -> f32 {
        self.scatter * self.sigma * self.sigma
    }
}

/// A patch for each point. Those that are `clutter` are in no other's patch.
pub(super) fn grow(
    tree: &Tree,
    spacings: &[f32],
    sparse: f32,
    clutter: Option<&Clutter>,
    stage: &Stage,
) -> Result<Vec<Patch>, Cancelled> {
    let probing = Plan::probing(sparse, clutter);
    let clutter = clutter.map(|clutter| &clutter.masses[..]);
    let start = |(point, &spacing): (usize, &f32)| Patch {
        axis: [1.0, 0.0, 0.0],
        sigma: spacing,
        spacing,
        roughness: 1.0,
        weight: 1.0,
        is_stray: clutter.is_some_and(|clutter| clutter[point] == 0),
        mass: clutter.map_or(255, |clutter| clutter[point]),
        ..Patch::default()
    };
    let mut patches: Vec<Patch> = spacings.par_iter().enumerate().map(start).collect();
    let level = vote_core::simd::level();
    let probe = |first: usize| {
        let mut probes = Vec::new();
        let leaf = &mut patches[first..patches.len().min(first + LANES)].to_vec();
        dispatch!(level, simd => grow_run(simd, tree, clutter, &probing, first, leaf, &mut probes));
        probes
    };
    let leaves = (0..patches.len()).into_par_iter().step_by(LANES * ((patches.len() / PROBES) | 1));
    let plan = probing.after(&leaves.flat_map_iter(probe).collect::<Vec<_>>());

    patches.par_chunks_mut(TASK).enumerate().try_for_each(|(task, patches)| {
        dispatch!(level, simd => grow_run(simd, tree, clutter, &plan, task * TASK, patches, &mut Vec::new()));
        stage.advance(patches.len())
    })?;
    Ok(patches)
}

/// Grows the `patches` of the points from `first` on. `growths` is left with those of the last leaf.
#[simd]
fn grow_run<S: Simd>(
    simd: S,
    tree: &Tree,
    masses: Option<&[u8]>,
    plan: &Plan,
    first: usize,
    patches: &mut [Patch],
    growths: &mut Vec<Growth>,
) {
    let mut room = Vec::new();
    for (start, patches) in (first..).step_by(LANES).zip(patches.chunks_mut(LANES)) {
        let group = Group::new(simd, &tree.sites[start..][..patches.len()], start / LANES);
        growths.clear();
        growths.extend(patches.iter().map(|start| Growth::new(start, plan)));
        while growths.iter().any(|growth| growth.is_growing) {
            let sigma = each(simd, growths, |growth| growth.sigma);
            let squared = sigma * sigma * each(simd, growths, |growth| growth.is_growing.into());
            let heard =
                group.listen(tree, squared * REACH_SQUARED, squared * (LUMP * LUMP), &mut room);
            let (tensors, sums) = moments(&group, sigma, heard, masses, tree.dimension == 2);
            for ((growth, tensor), [x, y, z, weight, dimension]) in
                growths.iter_mut().zip(&tensors).zip(sums)
            {
                if growth.is_growing {
                    growth.see(
                        &Neighbourhood { tensor, offset: [x, y, z], weight, dimension },
                        tree.dimension,
                        plan,
                    );
                }
            }
        }
        patches.iter_mut().zip(&*growths).for_each(|(patch, growth)| *patch = growth.best());
    }
}

/// For each lane, the parts of a [`Neighbourhood`].
#[inline(always)]
fn moments<S: Simd>(
    group: &Group<S>,
    sigma: f32x8<S>,
    heard: &[Heard],
    clutter: Option<&[u8]>,
    planar: bool,
) -> ([Decomposed; LANES], [[f32; 5]; LANES]) {
    let zero = f32x8::splat(group.simd, 0.0);
    let per_sigma = (zero + 1.0) / sigma;
    let per_reach = per_sigma * per_sigma * (-1.0 / REACH_SQUARED);
    let (mut total, mut cubes) = (zero, zero);
    let (mut sum, mut products) = ([zero; 3], [zero; 6]);
    for heard in heard {
        let mass = clutter.map_or(heard.count, |clutter| {
            heard.count * f32::from(clutter[heard.voter as usize]) / 255.0
        });
        let offset = group.minus(&heard.site);
        let nearness = lanes::dot(&offset, &offset).mul_add(per_reach, 1.0).max(0.0);
        let cube = nearness * nearness * (nearness * mass);
        let weight = cube * nearness;
        total += weight;
        cubes += cube;
        let offset = scaled(&offset, per_sigma);
        sum = lanes::add_scaled(&sum, &offset, weight);
        add_outer(&mut products, &offset, weight);
    }
    let share = (zero + 1.0) / total.max(1e-6);
    let mean = scaled(&sum, share);
    for product in &mut products {
        *product *= share;
    }
    add_outer(&mut products, &mean, zero - 1.0);
    let dimension = (cubes * share - 1.0) * 8.0;
    (
        by_lane(decompose(group.simd, products, planar)),
        by_lane([mean[0], mean[1], mean[2], total, dimension]),
    )
}

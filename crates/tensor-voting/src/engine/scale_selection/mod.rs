//! Scale selection in two and three dimensions: the patch of surface or curve that each point lies on.

mod background;
mod clumps;
mod clutter;
mod enclosure;
mod fitting;
mod growth;
mod isolation;
mod neighbourhood;
mod patch;
mod plan;
mod sensor;
mod spacing;
mod veils;

use vote_core::progress::Stage;
use vote_core::quantile::median;
use vote_core::{Cancelled, Rows};

use super::vectorised::SiteTree;
pub(super) use patch::{FULL_MASS, Patch, REACH_SQUARED, stands_out};
use sensor::Sensor;
pub(super) use spacing::{Adjacent, sample};

/// A stray listens no further than this many typical sigmas, or it would hear what it has no part in.
const STRAY_SIGMA: f32 = 3.0;

/// What was found for each point, in the order of their tree.
pub(super) struct Scales {
    pub(super) adjacent: Vec<Adjacent>,
    pub(super) patches: Vec<Patch>,
    /// The median sigma.
    pub(super) typical: f32,
    /// If there is clutter, the reach within which its points weigh 1 together.
    pub(super) clutter_reach: Option<f32>,
}

impl Scales {
    /// The steps of progress that each point takes.
    pub(super) const PASSES: usize = 3;

    /// The `viewpoint` is the place of the sensor, if that is known.
    pub(super) fn select(
        points: Rows,
        tree: &SiteTree,
        viewpoint: Option<&[f64]>,
        stage: &Stage,
    ) -> Result<Self, Cancelled> {
        let (spacings, adjacent) = spacing::measure(tree, stage)?;
        let clutter = clutter::find(points, tree, &spacings, stage)?;
        let masses = clutter.as_ref().map(|clutter| &clutter.masses[..]);
        let clutter_reach = clutter.as_ref().map(|clutter| clutter.unit_reach);
        let sparse = isolation::sparse_spacing(&spacings, masses);
        let sensor =
            viewpoint.and_then(|place| Sensor::at(tree.site(place), tree, &spacings, &adjacent));
        let is_sparse = |point: usize| {
            let is_far = spacings[point] > sparse;
            sensor.as_ref().map_or(is_far, |sensor| sensor.finds_sparse(point, is_far))
        };
        let plan = plan::GrowthPlan::probing(clutter_reach);
        let mut patches = fitting::fit(tree, &spacings, masses, is_sparse, plan, stage)?;
        isolation::mark(tree, &adjacent, &mut patches);
        let is_camera = viewpoint.is_some_and(|place| sensor::is_camera(&tree.site(place), tree));
        if let Some(sensor) = sensor {
            veils::mark(tree, &sensor, if is_camera { 1 } else { 2 }, &mut patches);
        }
        // What a camera sees well before its background is its subject.
        if !is_camera {
            clumps::mark(tree, &adjacent, sparse, &mut patches);
        }

        let sigma = |point: usize| (!patches[point].is_stray).then_some(patches[point].sigma);
        let typical = median(&mut sample(patches.len(), sigma)).unwrap_or(1.0);
        for patch in patches.iter_mut().filter(|patch| patch.is_stray) {
            patch.sigma = patch.sigma.min(STRAY_SIGMA * typical);
        }
        Ok(Self { adjacent, patches, typical, clutter_reach })
    }
}

//! The last test for strays: among clutter, a real point has the votes of a surface or a curve.

use vote_core::Cancelled;
use vote_core::progress::Stage;
use vote_core::quantile::median;

use super::patch_voting;
use super::scale_selection::{REACH_SQUARED, Scales, sample, stands_out};
use super::vectorised::{Decomposed, SiteTree};

/// The passes of patch voting that it takes, whatever else is asked for, so that the strays are the same.
pub(super) const PASSES: usize = 2;
/// The support that a real point has within the clutter's unit reach.
const LEAST_SUPPORT: f32 = 0.9;
/// The most that is asked, as a share of the median support of the points that stand out. So the test
/// eases as a surface fades into the clutter.
const MOST_ASKED: f32 = 0.3;

/// Makes strays of the points that `received` too little in [`PASSES`], if there is clutter.
pub(super) fn judge(tree: &SiteTree, scales: &mut Scales, received: &[Decomposed]) {
    let Some(unit_reach) = scales.clutter_reach else { return };
    let unit_areas =
        (REACH_SQUARED.sqrt() * scales.typical / unit_reach).powi(tree.dimension as i32 - 1);
    let support =
        |point: usize| stands_out(scales.patches[point].mass).then_some(received[point].values[0]);
    let usual = median(&mut sample(received.len(), support)).unwrap_or(0.0);
    let least = (LEAST_SUPPORT * unit_areas).min(MOST_ASKED * usual);
    for (patch, tensor) in scales.patches.iter_mut().zip(received) {
        patch.is_stray |= tensor.values[0] < least;
    }
}

/// [`judge`], with votes that are cast for it alone.
pub(super) fn vote_and_judge(
    tree: &SiteTree,
    scales: &mut Scales,
    stage: &Stage,
) -> Result<(), Cancelled> {
    if scales.clutter_reach.is_none() {
        return stage.advance(PASSES * tree.sites.len());
    }
    let received = patch_voting::vote(tree, scales, PASSES, stage)?;
    judge(tree, scales, &received);
    Ok(())
}

//! Strays that are far from the rest.
//!
//! Foliage lies on no surface but is dense, and a wire or the far part of a scan is sparse but lies on
//! something. A stray is neither dense nor on anything.

use vote_core::quantile::quantile;

use super::patch::{CLEAR, Patch, REACH_SQUARED};
use super::spacing::{Adjacent, sample};
use crate::engine::vectorised::{SiteTree, by_axis, dot};
use crate::parallel;

/// A point is sparse at this multiple of the upper quartile of the spacings, times their spread. On
/// four aerial tiles that is about 3.3 medians, and on a street frame 10.
const FENCE: f32 = 2.2;

/// How many deviations from a patch a point may be, and still lie on it.
const DEVIATIONS: f32 = 4.0;
/// On how many of its neighbours' patches it must lie. A few strays are in line by chance.
const HOSTS: usize = 4;

/// Tukey's fence, on logarithms.
pub(super) fn fence(spacings: &mut [f32]) -> Option<f32> {
    let (low, high) = (quantile(spacings, 0.25)?, quantile(spacings, 0.75)?);
    Some(FENCE * high * (high / low))
}

/// The spacing beyond which a point is far from the rest.
pub(super) fn sparse_spacing(spacings: &[f32], masses: Option<&[u8]>) -> f32 {
    let spacing =
        |point: usize| masses.is_none_or(|masses| masses[point] > 0).then_some(spacings[point]);
    fence(&mut sample(spacings.len(), spacing)).unwrap_or(f32::INFINITY)
}

/// Makes strays of the sparse points that lie on nothing.
pub(super) fn mark(tree: &SiteTree, neighbours: &[Adjacent], patches: &mut [Patch]) {
    let is_doubtful = |own: &Patch| !own.is_stray && own.is_sparse && own.roughness >= CLEAR;
    // The end of a wire has too few neighbours to show it, but it lies on their patches.
    let host = |point: usize| {
        let mut hosts = neighbours[point].iter().map(|&other| other as usize).filter_map(|other| {
            let patch = &patches[other];
            let offset = tree.sites[point].minus(&tree.sites[other]);
            let is_clear = !patch.is_stray && patch.roughness < CLEAR;
            (is_clear && is_on(patch, offset)).then_some((patch.axis, patch.is_curve))
        });
        hosts.next().filter(|_| 1 + hosts.count() >= HOSTS)
    };
    let doubtful = (0..patches.len()).filter(|&point| is_doubtful(&patches[point]));
    for (point, host) in parallel::map(doubtful, |point| (point, host(point))) {
        let patch = &mut patches[point];
        match host {
            Some((axis, is_curve)) => *patch = Patch { axis, is_curve, lift: [0.0; 3], ..*patch },
            None => patch.is_stray = true,
        }
    }
}

/// Whether `patch` takes in the place at `offset` from its point.
fn is_on(patch: &Patch, offset: [f32; 3]) -> bool {
    let from_foot = by_axis(|axis| offset[axis] + patch.lift[axis]);
    let (along, squared) = (dot(patch.axis, from_foot), dot(from_foot, from_foot));
    let squared_height = if patch.is_curve { squared - along * along } else { along * along };
    let is_within_reach = squared < REACH_SQUARED * patch.sigma * patch.sigma;
    is_within_reach && squared_height < DEVIATIONS * DEVIATIONS * patch.noise()
}

//! Second looks at what a view has just found.

use vote_core::progress::Stage;

use super::compare::{Candidate, compare};
use super::decide::foremost;
use super::pass::{self, Effort, SCOUTS};
use super::propose::cluster_exhaustively;
use super::scene::Scene;
use super::verify::verify;
use super::view::{View, Viewer};
use crate::error::Error;

/// A pose is rough if it is foreshortened by more than this, and has less than this support.
const STEEP: f64 = 1.7;
const WELL_SUPPORTED: f32 = 60.0;
const FACE_ON_PIXELS: f64 = 250_000.0;
const FACE_ON_FEATURES: usize = 800;
/// A pose with more support is better, if it keeps this share of the merit.
const MIN_MERIT_KEPT: f32 = 0.9;

/// A mirror image counts if it has this many times the support.
const FAR_BETTER: f32 = 2.0;
const IN_A_MIRROR: Effort =
    Effort { leaves: 4 * SCOUTS, scouts: 0, pictures_a_depth: 20_000, patience: 2, insists: false };

/// Few points are matched on an object at a steep slant. So each such candidate, from `first` on, is
/// sought again as its pose would show it face on.
pub(super) fn face_on(viewer: &Viewer, first: usize, scene: &mut Scene) -> Result<(), Error> {
    let new = &mut scene.candidates[first..];
    for position in foremost(new) {
        let old = &mut new[position];
        if old.foreshortening() > STEEP
            && old.points.support < WELL_SUPPORTED
            && let Some(again) = seek_face_on(viewer, old)?
            && again.points.support > old.points.support
            && again.agreement.merit > MIN_MERIT_KEPT * old.agreement.merit
        {
            *old = again;
        }
    }
    Ok(())
}

fn seek_face_on(viewer: &Viewer, old: &Candidate) -> Result<Option<Candidate>, Error> {
    let reference = viewer.index.stored(old.picture)?;
    let object = reference.portrait.outline();
    let view = viewer.face_on(&object, &old.pose, FACE_ON_PIXELS, FACE_ON_FEATURES)?;
    let view = view.encoded(viewer.index);
    let clusters = cluster_exhaustively(old.picture, &reference, &view, &view.tokens())?;
    let Some(proposal) = clusters.first().and_then(|best| best.proposal(&reference, &view)) else {
        return Ok(None);
    };
    Ok(verify(&proposal, &view)?.and_then(|verified| compare(&verified, &viewer.pyramids)))
}

/// An object that only partly agrees may be a mirror image, so its place is searched for one.
pub(super) fn in_a_mirror(
    viewer: &Viewer,
    view: &View,
    scene: &mut Scene,
    stage: &Stage,
) -> Result<(), Error> {
    let places: Vec<_> = scene.partial().map(|candidate| &candidate.outline).collect();
    let view = view.within(&places, SCOUTS).mirrored();
    let first = scene.candidates.len();
    pass::run(viewer, &view, IN_A_MIRROR, scene, stage)?;
    // A symmetrical solid from its other side, such as a cup, has the parts of its own mirror image.
    // Only the points of its print tell the two apart.
    let mut mirrored = scene.candidates.split_off(first);
    mirrored.retain(|candidate| {
        let upright = scene.partial().filter(|upright| upright.outline.is_near(&candidate.outline));
        let support = upright.map(|upright| upright.points.support).fold(0.0, f32::max);
        candidate.points.support > FAR_BETTER * support
    });
    scene.candidates.append(&mut mirrored);
    Ok(())
}

//! Second looks at what a view has just found.

use super::compare::{Candidate, compare};
use super::decide::foremost;
use super::propose::cluster_exhaustively;
use super::scene::Scene;
use super::verify::verify;
use super::view::{View, ViewFeatures, Viewer};
use crate::error::Error;
use crate::index::PictureId;

/// A pose is rough if it is foreshortened by more than this, and has less than this support.
const STEEP: f64 = 1.7;
const WELL_SUPPORTED: f32 = 60.0;
const FACE_ON_PIXELS: f64 = 250_000.0;
const FACE_ON_FEATURES: usize = 800;
/// A pose with more support is better, if it keeps this share of the merit.
const MIN_MERIT_KEPT: f32 = 0.9;

/// A mirror image is sought with so many features, and this share of the object's size around it.
const MIRRORED_FEATURES: usize = 800;
const AROUND: f64 = 0.25;
const PLENTY: usize = 200;
/// It counts if it has more unambiguous points by so many deviations.
const DEVIATIONS: f32 = 3.0;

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
    let object = viewer.index.stored(old.picture)?.portrait.outline();
    let view = viewer.face_on(&object, &old.pose, FACE_ON_PIXELS, FACE_ON_FEATURES)?;
    seek(viewer, old.picture, &view.encoded(viewer.index))
}

/// An object that only partly agrees may be a mirror image, so it is sought as one: in the first of
/// the `views` that has plenty of features there, or else in the one with the most.
pub(super) fn in_a_mirror(viewer: &Viewer, views: &[View], scene: &mut Scene) -> Result<(), Error> {
    let mut mirrored = Vec::new();
    for upright in scene.partial() {
        let around = upright.outline.grown(AROUND * upright.outline.extent());
        let there = views.iter().rev().map(|view| view.within(&around, MIRRORED_FEATURES));
        let Some(view) = there.max_by_key(|view| view.count().min(PLENTY)) else { continue };
        let view = view.mirrored().encoded(viewer.index);
        // A symmetrical solid from its other side, such as a cup, has the parts of its own mirror
        // image. Only its print tells the two apart, so this is a sign test on the points.
        let is_better = |other: &Candidate| {
            let [theirs, own] = [other, upright].map(|one| one.points.unambiguous);
            theirs - own > DEVIATIONS * (theirs + own).sqrt()
        };
        mirrored.extend(seek(viewer, upright.picture, &view)?.filter(is_better));
    }
    scene.candidates.append(&mut mirrored);
    Ok(())
}

/// The likeliest pose of one `picture` in `view`.
fn seek(
    viewer: &Viewer,
    picture: PictureId,
    view: &ViewFeatures,
) -> Result<Option<Candidate>, Error> {
    let reference = viewer.index.stored(picture)?;
    let clusters = cluster_exhaustively(picture, &reference, view, &view.tokens())?;
    let Some(proposal) = clusters.first().and_then(|best| best.proposal(&reference, view)) else {
        return Ok(None);
    };
    Ok(verify(&proposal, view)?.and_then(|verified| compare(&verified, &viewer.pyramids)))
}

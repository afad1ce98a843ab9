//! Second looks at what has been found.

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

/// A mirror image is sought this share of the object's size around it. So many features are plenty for that.
const AROUND: f64 = 0.25;
const PLENTY: usize = 200;
/// A symmetrical solid from its other side, such as a cup, is much like its own mirror image. So one
/// counts only if it has more support by so many deviations, or if this share of it agrees.
const DEVIATIONS: f32 = 4.0;
const WHOLLY: f32 = 0.85;
const IN_A_MIRROR: Effort = Effort {
    leaves: 4 * SCOUTS,
    scouts: SCOUTS,
    pictures_a_depth: 20_000,
    patience: 2,
    insists: false,
};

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

/// An object that only partly agrees may be a mirror image, so its place is searched for one, in the
/// first of the `views` that has plenty of features there.
pub(super) fn in_a_mirror(
    viewer: &Viewer,
    views: &[View],
    scene: &mut Scene,
    stage: &Stage,
) -> Result<(), Error> {
    let partial = scene.partial().map(|upright| (upright.outline.clone(), upright.points.support));
    for (outline, support) in Vec::from_iter(partial) {
        stage.check()?;
        let around = outline.grown(AROUND * outline.extent());
        let there = || views.iter().map(|view| view.within(&around));
        let view =
            there().find(|view| view.count() >= PLENTY).or_else(|| there().max_by_key(View::count));
        let Some(view) = view else { continue };
        let mut mirrored = Scene::default();
        pass::run(viewer, &view.mirrored(), IN_A_MIRROR, &mut mirrored, stage)?;
        let is_better = |other: &Candidate| {
            let theirs = other.points.support;
            theirs - support > DEVIATIONS * (theirs + support).sqrt() || other.share() >= WHOLLY
        };
        scene.candidates.extend(mirrored.candidates.into_iter().filter(is_better));
    }
    Ok(())
}

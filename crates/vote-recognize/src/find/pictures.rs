//! Finding one picture of an index in another, from what the index keeps of both.

use vote_core::store::StoreError;

use super::candidate::Candidate;
use super::photo_features::PhotoFeatures;
use super::runoff;
use super::votes::Owner;
use super::{pose, verify};
use crate::index::Stored;
use crate::parts::{Agreement, Parts};
use crate::portrait::Portrait;
use crate::pyramid::Pyramids;
use crate::{Error, Homography, Index};

/// The best few poses of `sought` in `other`, whose portrait stands for the photo.
pub(crate) fn poses_in(sought: &Stored, other: &Stored) -> Result<Vec<Candidate>, StoreError> {
    const POSES: usize = 3;
    let Some(into_portrait) = other.portrait.onto_reference().inverse() else {
        return Ok(Vec::new());
    };
    let frames: Vec<_> = other.frames.iter().map(|frame| frame.unpack(other.size)).collect();
    let size = other.size.map(|side| side as usize);
    // As a reference is described: at about 700,000 pixels, or doubled.
    let pitch = (size[0] as f64 * size[1] as f64 / 700_000.0).sqrt().max(0.5);
    let view = PhotoFeatures::new(&frames, &other.all_codes()?, size, pitch, into_portrait);
    let picture = other.portrait.picture();
    let photo = Pyramids::of(&picture);

    let votes = runoff::cast(&sought.all_codes()?, &view.codes, &Vec::from_iter(0..frames.len()));
    let owner = Owner { segment: 0, picture: 0 };
    let mut poses = Vec::new();
    for peak in pose::peaks(owner, votes, sought, &view).iter().take(POSES) {
        let verified = verify::verify(&peak.pairs, sought, &view)?;
        poses.extend(verified.and_then(|verified| {
            Candidate::new(owner, &verified, &sought.portrait, &view, &photo)
        }));
    }
    Ok(poses)
}

/// Whether two candidates for one place are of the same picture, even where the photo hides them.
pub(super) fn are_twins_under(
    index: &Index,
    first: &Candidate,
    second: &Candidate,
) -> Result<bool, Error> {
    let Some(into_portrait) = second.parts.to_photo.inverse() else { return Ok(false) };
    let (own, theirs) = (index.stored(first.owner)?, index.stored(second.owner)?);
    Ok(are_twins(&own.portrait, &first.pose.then(&into_portrait), &theirs.portrait))
}

/// Whether `own`, whose reference `pose` puts in `theirs`, is nearly all there, with nothing that differs.
pub(crate) fn are_twins(own: &Portrait, pose: &Homography, theirs: &Portrait) -> bool {
    let picture = theirs.picture();
    let Some(parts) = Parts::compare(own, pose, &Pyramids::of(&picture)) else { return false };
    let agreement = Agreement::of(&parts);
    let inner = agreement.parts.iter().filter(|part| part.is_surrounded);
    let differences: f32 =
        inner.map(|part| part.differs.max(part.discoloured).max(part.other_hue)).sum();
    agreement.agreeing > 0.85 * agreement.whole && differences < 1.5
}

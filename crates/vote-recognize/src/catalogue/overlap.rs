//! Finding one picture of an index in another, from what the index keeps of both.

use vote_core::store::StoreError;

use crate::find::compare::{Candidate, compare};
use crate::find::propose::cluster_exhaustively;
use crate::find::verify::verify;
use crate::find::view::{ViewFeatures, pitch_for};
use crate::index::{PictureId, Stored};
use crate::pyramid::Pyramids;

/// How many poses are tried.
const POSES: usize = 3;
/// About the size at which a reference is described.
const DESCRIBED_PIXELS: f64 = 700_000.0;

/// The best few poses of `sought` in `other`, whose portrait stands for the photo.
pub(super) fn poses_in(sought: &Stored, other: &Stored) -> Result<Vec<Candidate>, StoreError> {
    let Some(into_portrait) = other.portrait.onto_reference().inverse() else {
        return Ok(Vec::new());
    };
    let frames: Vec<_> = other.frames.iter().map(|frame| frame.unpack(other.size)).collect();
    let size = other.size.map(|side| side as usize);
    let pitch = pitch_for(size, DESCRIBED_PIXELS);
    let view = ViewFeatures::new(&frames, &other.all_codes()?, size, pitch, into_portrait);
    let picture = other.portrait.picture();
    let photo = Pyramids::of(&picture);

    // The two may be in no index yet, and nothing here looks them up.
    let clusters = cluster_exhaustively(PictureId::default(), sought, &view, &view.tokens())?;
    let mut poses = Vec::new();
    for proposal in clusters.iter().take(POSES).filter_map(|one| one.proposal(sought, &view)) {
        poses.extend(verify(&proposal, &view)?.and_then(|verified| compare(&verified, &photo)));
    }
    Ok(poses)
}

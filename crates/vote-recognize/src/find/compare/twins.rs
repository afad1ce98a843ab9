//! Whether two portraits are of one picture.

use vote_features::Homography;

use super::agreement::Agreement;
use super::measure::measure;
use crate::portrait::Portrait;
use crate::pyramid::Pyramids;

/// Of twins, this share agrees, and fewer parts than this differ.
const MIN_SHARE: f32 = 0.85;
const MAX_DIFFERENCES: f32 = 1.5;

/// Whether `own`, whose reference `pose` puts in `theirs`, is nearly all there, with nothing that differs.
pub(crate) fn are_twins(own: &Portrait, pose: &Homography, theirs: &Portrait) -> bool {
    let picture = theirs.picture();
    let Some(parts) = measure(own, pose, &Pyramids::of(&picture)) else { return false };
    let agreement = Agreement::of(&parts);
    let inner = agreement.parts.iter().filter(|part| part.is_surrounded);
    let differences: f32 = inner.map(|part| part.contradicts()).sum();
    agreement.agreeing > MIN_SHARE * agreement.whole && differences < MAX_DIFFERENCES
}

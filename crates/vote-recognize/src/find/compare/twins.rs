//! Whether two portraits are of one picture.

use vote_features::Homography;

use super::agreement::Agreement;
use super::colour::{length, shows_colour};
use super::measure::measure;
use crate::portrait::Portrait;
use crate::pyramid::Pyramids;

/// Of twins, this share agrees, and fewer parts than this differ.
const MIN_SHARE: f32 = 0.85;
const MAX_DIFFERENCES: f32 = 1.5;
/// Their Cb and Cr are this close, on average.
const MAX_CHROMA_ERROR: f32 = 6.0;

/// Whether `own`, whose reference `pose` puts in `theirs`, is nearly all there, with nothing that differs.
pub(crate) fn are_twins(own: &Portrait, pose: &Homography, theirs: &Portrait) -> bool {
    let picture = theirs.picture();
    let Some(parts) = measure(own, pose, &[], &Pyramids::of(&picture)) else { return false };
    let agreement = Agreement::of(&parts);
    let inner = agreement.parts.iter().filter(|part| part.is_surrounded);
    let differences: f32 = inner.map(|part| part.contradicts()).sum();
    // No lamp stands between two pictures, so their colours are compared as they are.
    let shown = || parts.list.iter().filter(|part| shows_colour(part));
    let misses = shown()
        .map(|part| length([1, 2].map(|plane| part.colour[plane] - part.seen_colour[plane])));
    let has_its_colours = misses.sum::<f32>() <= MAX_CHROMA_ERROR * shown().count() as f32;
    agreement.agreeing > MIN_SHARE * agreement.whole
        && differences < MAX_DIFFERENCES
        && has_its_colours
}

//! Comparing under a verified pose. A few bunched points fix a pose only near them, so the parts
//! that are found carry it further.

use vote_features::{Homography, Sighting};

use super::agreement::{Agreement, BY_CHANCE};
use super::candidate::Candidate;
use super::measure::measure;
use super::part::{FOUND, Part, PartGrid};
use super::points::Points;
use crate::find::verify::{Verified, outline_under};
use crate::portrait::Portrait;
use crate::pyramid::Pyramids;

const MAX_REFITS: usize = 3;
/// A pose is refitted if one found part in this many is off its place, and the new one is kept if so
/// many times more agrees.
const SHIFTED_ONE_IN: usize = 3;
const MIN_GAIN: f32 = 1.03;
/// The error of a part's place, in pixels of the portrait. Parts overlap, and are placed to whole pixels.
const PART_ERROR: f64 = 2.0;
/// What a straight edge says of the pose, where a corner says about 1.
const EDGE_SAY: f32 = 0.1;

/// Nothing, if no camera could give the pose.
pub(crate) fn compare(verified: &Verified, photo: &Pyramids) -> Option<Candidate> {
    let Verified { picture, portrait, is_mirrored, .. } = *verified;
    let object = portrait.outline();
    let under = |pose: Homography| {
        Some((
            pose,
            outline_under(&pose, &object, is_mirrored)?,
            measure(portrait, &pose, &verified.loose, photo)?,
        ))
    };
    let (mut pose, mut outline, mut parts) = under(verified.pose)?;
    for _ in 0..MAX_REFITS {
        let Some(mut sightings) = shifted_parts(&parts, portrait) else { break };
        sightings.extend(&verified.inliers);
        match pose.refit(&sightings, object.extent()).and_then(under) {
            Some(next) if Agreement::roughly(&next.2) > MIN_GAIN * Agreement::roughly(&parts) => {
                (pose, outline, parts) = next
            }
            _ => break,
        }
    }
    let agreement = Agreement::of(&parts);
    Some(Candidate {
        picture,
        pose,
        is_mirrored,
        outline,
        points: Points::of(verified, &pose, &parts, &agreement.parts),
        scale: parts.scale() as f32,
        coarse_correlation: parts.coarse_correlation(),
        is_coarse: portrait.is_coarse(),
        agreement,
        parts,
    })
}

/// Where the found parts are, if so many are off their places that the pose should move.
fn shifted_parts(parts: &PartGrid, portrait: &Portrait) -> Option<Vec<Sighting>> {
    let is_found = |(_, part): &(usize, &Part)| part.is_object && part.correlation >= FOUND;
    let found = || parts.list.iter().enumerate().filter(is_found);
    let shifted = found().filter(|(_, part)| part.shift != [0; 2]).count();
    if Agreement::roughly(parts) < BY_CHANCE || shifted < found().count() / SHIFTED_ONE_IN {
        return None;
    }
    let to_reference = portrait.onto_reference();
    let weight = 1.0 / (PART_ERROR * parts.scale()).powi(2);
    let sighting = |(at, part): (usize, &Part)| Sighting {
        from: to_reference.apply(parts.center(at)),
        to: part.seen_at,
        weight: weight * f64::from(part.isotropy + EDGE_SAY),
    };
    Some(found().map(sighting).collect())
}

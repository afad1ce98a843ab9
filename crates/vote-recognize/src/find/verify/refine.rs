//! Growing a rough pose into an exact one.

use vote_core::store::StoreError;
use vote_features::{Homography, Sighting};

use super::guided::GuidedMatcher;
use super::plausible::outline_under;
use crate::find::pair::{Pair, refit};
use crate::find::propose::Proposal;
use crate::find::view::ViewFeatures;
use crate::index::PictureId;
use crate::polygon::Polygon;
use crate::portrait::Portrait;

/// The fewest pairs that fix a homography.
const MIN_PAIRS: usize = 4;
/// With less support, no agreement of parts would be believed.
const MIN_SUPPORT: f32 = 3.5;
/// Matching goes on while each round adds more than one pair in this many.
const MIN_GROWTH: usize = 16;
const MAX_ROUNDS: usize = 8;
/// How far from its place a point may be, as a share of the object's size: under the rough pose,
/// under later ones, and to count as an inlier. It is never less than a few pixels of the view.
const ROUGH_TOLERANCE: f64 = 0.04;
const LATER_TOLERANCE: f64 = 0.02;
const INLIER_TOLERANCE: f64 = 0.012;
const MIN_TOLERANCE_PIXELS: f64 = 2.5;
/// An inlier may be off by this share of its own scale as well.
const SCALE_TOLERANCE: f64 = 0.3;
/// The tolerance of each refit in a round, as a share of that of the matching.
const TIGHTENING: [f64; 3] = [0.5, 0.25, 0.1];

/// An exact pose of a picture, and the points that are in their places under it.
pub(crate) struct Verified<'a> {
    pub(crate) picture: PictureId,
    pub(crate) portrait: &'a Portrait,
    /// From the reference to the photo, and to the view.
    pub(crate) pose: Homography,
    pub(crate) pose_in_view: Homography,
    pub(crate) is_mirrored: bool,
    /// From the reference to the photo.
    pub(crate) inliers: Vec<Sighting>,
    /// The inliers, each counted by how alike it looks.
    pub(crate) support: f32,
}

/// Alternates between matching under the pose and refitting it, while the matches keep spreading.
pub(crate) fn verify<'a>(
    proposal: &Proposal<'a>,
    view: &ViewFeatures,
) -> Result<Option<Verified<'a>>, StoreError> {
    let Proposal { picture, reference, mut pose } = *proposal;
    let object = reference.portrait.outline();
    let extent = object.extent();
    let tolerance = |share: f64, outline: &Polygon| {
        (share * outline.area().min(view.area).sqrt()).max(MIN_TOLERANCE_PIXELS * view.pitch)
    };

    let Some(mut outline) = outline_under(&pose, &object, false) else { return Ok(None) };
    let (matcher, mut pairs) = (GuidedMatcher::new(reference), Vec::new());
    for round in 0..MAX_ROUNDS {
        let share = if round == 0 { ROUGH_TOLERANCE } else { LATER_TOLERANCE };
        let (before, tolerance) = (pairs.len(), tolerance(share, &outline));
        pairs = matcher.pairs(&pose, tolerance, view)?;
        if pairs.len() < MIN_PAIRS {
            return Ok(None);
        }
        let tighten = |pose, share| refit(&pose, &pairs, share * tolerance, extent, view.pitch);
        let Some(tighter) = TIGHTENING.into_iter().try_fold(pose, tighten) else { return Ok(None) };
        let Some(moved) = outline_under(&tighter, &object, false) else { return Ok(None) };
        (pose, outline) = (tighter, moved);
        if pairs.len() <= before + before / MIN_GROWTH {
            break;
        }
    }

    let tolerance = tolerance(INLIER_TOLERANCE, &outline);
    pairs
        .retain(|pair| pair.miss(&pose) < tolerance + SCALE_TOLERANCE * f64::from(pair.seen.scale));
    let support = pairs.iter().map(|pair| pair.weight).sum();
    if pairs.len() < MIN_PAIRS || support < MIN_SUPPORT {
        return Ok(None);
    }
    let sighting = |pair: &Pair| Sighting {
        from: pair.known_at(),
        to: view.to_photo.apply(pair.seen_at()),
        weight: 1.0 / pair.variance(0.0, view.pitch),
    };
    Ok(Some(Verified {
        picture,
        portrait: &reference.portrait,
        pose: pose.then(&view.to_photo),
        pose_in_view: pose,
        is_mirrored: view.is_mirrored(),
        inliers: pairs.iter().map(sighting).collect(),
        support,
    }))
}

//! Growing a rough pose into an exact one.

use vote_core::store::StoreError;
use vote_features::{Homography, Sighting};

use super::guided::{GuidedMatcher, LoosePairs};
use super::period::in_phase;
use super::plausible::outline_under;
use crate::find::pair::{Pair, refit};
use crate::find::propose::{Proposal, count_unambiguous};
use crate::find::view::ViewFeatures;
use crate::index::PictureId;
use crate::polygon::{Point, Polygon};
use crate::portrait::Portrait;

/// The fewest pairs that fix a homography.
const MIN_PAIRS: usize = 4;
/// With less support, no agreement of parts would be believed.
const MIN_SUPPORT: f32 = 3.5;
/// Matching goes on while each round adds more than one pair in this many.
const MIN_GROWTH: usize = 16;
const MAX_ROUNDS: usize = 8;
/// How often a pose on a repeating pattern is moved on, by the periods within the loose tolerance.
const MAX_PHASE_STEPS: usize = 3;
/// A pose that has only slipped has more support than this. Most with less are chance, and not worth the time.
const PATTERN_SUPPORT: f32 = 40.0;
/// A pose is made wrong on purpose by this share of the object's size, if it has this much support.
const WRONG_BY: f64 = 0.037;
const WORTH_A_CONTROL: f32 = 8.0;
/// An inlier is exact if the square of its miss is under this many times its variance.
const EXACT: f64 = 4.0;
/// How far from its place a point may be, as a share of the object's size: under the rough pose,
/// under later ones, and to count as an inlier. It is never less than a few pixels of the view.
const ROUGH_TOLERANCE: f64 = 0.04;
const LATER_TOLERANCE: f64 = 0.02;
const INLIER_TOLERANCE: f64 = 0.012;
const MIN_TOLERANCE_PIXELS: f64 = 2.5;
/// How far the depth of a solid object moves its points, from another side.
const LOOSE_TOLERANCE: f64 = 0.08;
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
    /// The support that a wrong pose nearby gets, as it does on text or a pattern.
    pub(crate) chance_support: f32,
    /// The inliers that match nothing else in the reference.
    pub(crate) unambiguous: usize,
    /// The inliers that are within a pixel or two of their places.
    pub(crate) exact: usize,
    /// The points that match near their places, as those of a bent or solid object do.
    pub(crate) loose: Vec<Sighting>,
    pub(crate) matchable: Matchable,
}

/// The points that could have been matched, in pixels of the reference: its own, and the photo's.
#[derive(Default)]
pub(crate) struct Matchable {
    pub(crate) known: Vec<Point>,
    pub(crate) seen: Vec<Point>,
}

/// A pose in the view, and the pairs that bear it out.
struct Fitted {
    pose: Homography,
    inliers: Vec<Pair>,
    support: f32,
    loose: LoosePairs,
}

struct Verifier<'a> {
    matcher: GuidedMatcher<'a>,
    object: Polygon,
    view: &'a ViewFeatures,
    least_support: f32,
}

/// The exact pose that `proposal` is near, if points bear it out.
pub(crate) fn verify<'a>(
    proposal: &Proposal<'a>,
    view: &ViewFeatures,
) -> Result<Option<Verified<'a>>, StoreError> {
    verify_above(proposal, view, MIN_SUPPORT)
}

/// The same, if they give it `least_support`.
pub(crate) fn verify_above<'a>(
    proposal: &Proposal<'a>,
    view: &ViewFeatures,
    least_support: f32,
) -> Result<Option<Verified<'a>>, StoreError> {
    let Proposal { picture, reference, pose, is_exact } = *proposal;
    let verifier = Verifier {
        matcher: GuidedMatcher::new(reference),
        object: reference.portrait.outline(),
        view,
        least_support: least_support.max(MIN_SUPPORT),
    };
    let roughness = if is_exact { INLIER_TOLERANCE } else { ROUGH_TOLERANCE };
    let Some(mut fitted) = verifier.fit(pose, roughness)? else { return Ok(None) };
    let tolerance = MIN_TOLERANCE_PIXELS * view.pitch;
    let steps = if fitted.support > PATTERN_SUPPORT { MAX_PHASE_STEPS } else { 0 };
    for _ in 0..steps {
        let Some(moved) = in_phase(&fitted.pose, &fitted.loose.all, tolerance) else { break };
        match verifier.fit(moved, INLIER_TOLERANCE)? {
            Some(next) if next.support > fitted.support => fitted = next,
            _ => break,
        }
    }

    let Fitted { pose, inliers, support, loose } = fitted;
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
        inliers: inliers.iter().map(sighting).collect(),
        support,
        chance_support: if support < WORTH_A_CONTROL {
            0.0
        } else {
            verifier.chance_support(&pose)?
        },
        unambiguous: count_unambiguous(&inliers, reference, view)?,
        exact: inliers
            .iter()
            .filter(|pair| pair.miss(&pose).powi(2) < EXACT * pair.variance(0.0, view.pitch))
            .count(),
        loose: loose.one_to_one.iter().map(sighting).collect(),
        matchable: matchable(&verifier.matcher, &pose, &verifier.object, view),
    }))
}

impl Verifier<'_> {
    /// The `share` of the size of an `outline` in the view, in its pixels.
    fn tolerance(&self, share: f64, outline: &Polygon) -> f64 {
        (share * self.size_of(outline)).max(MIN_TOLERANCE_PIXELS * self.view.pitch)
    }

    fn size_of(&self, outline: &Polygon) -> f64 {
        outline.area().min(self.view.area).sqrt()
    }

    /// The support of `pose` once it is moved along the reference's rows, or its columns: the more.
    fn chance_support(&self, pose: &Homography) -> Result<f32, StoreError> {
        let outline = self.object.mapped(pose);
        let step = WRONG_BY * self.size_of(&outline) * (self.object.area() / outline.area()).sqrt();
        [[step, 0.0], [0.0, step]].into_iter().try_fold(0.0, |most: f32, shift| {
            let wrong = Homography::similarity([0.0; 2], shift, 1.0, 0.0).then(pose);
            let pairs = self.matcher.pairs(
                &wrong,
                self.tolerance(INLIER_TOLERANCE, &outline),
                self.view,
            )?;
            Ok(most.max(pairs.iter().map(|pair| pair.weight).sum()))
        })
    }

    /// Alternates between matching under the pose and refitting it, while the matches keep spreading.
    /// At first it may be off by the share `roughness` of the object's size.
    fn fit(&self, mut pose: Homography, roughness: f64) -> Result<Option<Fitted>, StoreError> {
        let Self { matcher, object, view, least_support } = self;
        let extent = object.extent();
        let Some(mut outline) = outline_under(&pose, object, false) else { return Ok(None) };
        let mut pairs = Vec::new();
        for round in 0..MAX_ROUNDS {
            let share = if round == 0 { roughness } else { LATER_TOLERANCE };
            let (before, tolerance) = (pairs.len(), self.tolerance(share, &outline));
            pairs = matcher.pairs(&pose, tolerance, view)?;
            if pairs.len() < MIN_PAIRS {
                return Ok(None);
            }
            let tighten = |pose, share| refit(&pose, &pairs, share * tolerance, extent, view.pitch);
            let Some(tighter) = TIGHTENING.into_iter().try_fold(pose, tighten) else {
                return Ok(None);
            };
            let Some(moved) = outline_under(&tighter, object, false) else { return Ok(None) };
            (pose, outline) = (tighter, moved);
            if pairs.len() <= before + before / MIN_GROWTH {
                break;
            }
        }

        let [closely, loosely] =
            [INLIER_TOLERANCE, LOOSE_TOLERANCE].map(|share| self.tolerance(share, &outline));
        pairs.retain(|pair| {
            pair.miss(&pose) < closely + SCALE_TOLERANCE * f64::from(pair.seen.scale)
        });
        let support = pairs.iter().map(|pair| pair.weight).sum();
        if pairs.len() < MIN_PAIRS || support < *least_support {
            return Ok(None);
        }
        Ok(Some(Fitted {
            pose,
            inliers: pairs,
            support,
            loose: matcher.loose_pairs(&pose, loosely, view)?,
        }))
    }
}

/// Of the reference's points and the view's, those on `object` that are not too fine for the other.
fn matchable(
    matcher: &GuidedMatcher,
    pose: &Homography,
    object: &Polygon,
    view: &ViewFeatures,
) -> Matchable {
    let Some(back) = pose.inverse() else { return Default::default() };
    let outline = object.mapped(pose);
    let (scale, [low, high]) = ((outline.area() / object.area()).sqrt() as f32, outline.bounds());
    let finest_known = scale * matcher.frames().map(|[.., scale]| scale).fold(f32::MAX, f32::min);
    let finest_seen = view.finest / scale;
    let known = matcher.frames().filter(|&[.., scale]| scale >= finest_seen);
    let seen = view.frames.iter().filter(|frame| frame.scale >= finest_known);
    let seen = seen.map(|frame| [frame.x, frame.y].map(f64::from));
    let is_near = |at: &Point| (0..2).all(|axis| (low[axis]..high[axis]).contains(&at[axis]));
    Matchable {
        known: known.map(|[x, y, _]| [x.into(), y.into()]).collect(),
        seen: seen.filter(is_near).map(|at| back.apply(at)).collect(),
    }
}

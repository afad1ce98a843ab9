//! Geometric verification: growing a rough pose into an exact one.

use vote_core::store::StoreError;
use vote_features::Sighting;

use super::photo_features::PhotoFeatures;
use super::pose::Pair;
use super::rematch::Rematcher;
use crate::index::Stored;
use crate::polygon::Polygon;
use crate::{Homography, Point};

/// The fewest pairs that fix a homography.
const MIN_PAIRS: usize = 4;
const MAX_ROUNDS: usize = 8;
/// How far from its place a point may be, as a share of the object's size: under the first rough
/// pose, under later ones, and to count as an inlier.
const TOLERANCES: [f64; 3] = [0.04, 0.02, 0.012];

/// A pose, and the features that are matched in their places under it.
pub(super) struct Verified {
    pub(super) pose: Homography,
    pub(super) inliers: Vec<Pair>,
}

/// Starts from the `voters` for one pose, and alternates between matching under the pose and
/// refitting it, while the matches keep spreading.
pub(super) fn verify(
    voters: &[Pair],
    reference: &Stored,
    tokens: &PhotoFeatures,
) -> Result<Option<Verified>, StoreError> {
    let object = reference.portrait.outline();
    let extent = extent_of(&object);
    let plausible =
        |pose: Option<Homography>| Some((pose?, outline_under(&pose?, &object, false)?));
    let tolerance = |stage: usize, outline: &Polygon| {
        (TOLERANCES[stage] * outline.area().min(tokens.area).sqrt()).max(2.5 * tokens.pitch)
    };

    let mut fit = plausible(consensus(voters, extent, tokens.pitch));
    if fit.is_none() {
        return Ok(None);
    }
    let (rematcher, mut pairs) = (Rematcher::of(reference), Vec::new());
    for round in 0..MAX_ROUNDS {
        let Some((pose, outline)) = fit else { break };
        let (before, tolerance) = (pairs.len(), tolerance(round.min(1), &outline));
        pairs = rematcher.pairs(&pose, tolerance, tokens)?;
        if pairs.len() < MIN_PAIRS {
            return Ok(None);
        }
        let tighten = |pose, share| refit(&pose, &pairs, share * tolerance, extent, tokens.pitch);
        fit = plausible([0.5, 0.25, 0.1].into_iter().try_fold(pose, tighten));
        if pairs.len() <= before + before / 16 {
            break;
        }
    }

    let Some((pose, outline)) = fit else { return Ok(None) };
    let tolerance = tolerance(2, &outline);
    pairs.retain(|pair| miss(&pose, pair) < tolerance + 0.3 * f64::from(pair.seen.scale));
    Ok((pairs.len() >= MIN_PAIRS).then_some(Verified { pose, inliers: pairs }))
}

impl Verified {
    /// The inliers, each counted by how alike its codes are.
    pub(super) fn support(&self) -> f32 {
        self.inliers.iter().map(|pair| pair.weight).sum()
    }

    /// Those of `voters` that are far from their places, as on another face of a box.
    pub(super) fn left_out(&self, voters: &[Pair], pitch: f64) -> Vec<Pair> {
        let is_far =
            |pair: &&Pair| miss(&self.pose, pair) > 6.0 * pitch + f64::from(pair.seen.scale);
        voters.iter().filter(is_far).copied().collect()
    }
}

/// The longer side of the box around `object`.
pub(super) fn extent_of(object: &Polygon) -> f64 {
    let [low, high] = object.bounds();
    (high[0] - low[0]).max(high[1] - low[1])
}

/// Where `pose` puts `object`, unless it folds or crushes it as no camera would, or is not as
/// `is_mirrored` says.
pub(super) fn outline_under(
    pose: &Homography,
    object: &Polygon,
    is_mirrored: bool,
) -> Option<Polygon> {
    /// How many times further the far corner may be than the near one.
    const MAX_DEPTH_RATIO: f64 = 4.0;
    /// How many times more one direction may be shrunk than the other: a view at 78 degrees.
    const MAX_SQUASH: f64 = 5.0;

    let depths = || object.0.iter().map(|&corner| pose.depth(corner));
    let furthest = depths().fold(0.0, f64::max);
    let in_front = depths().all(|depth| depth * MAX_DEPTH_RATIO > furthest);
    let [low, high] = object.bounds();
    let [[a, b], [c, d]] = pose.jacobian([0, 1].map(|axis| low[axis].midpoint(high[axis])));
    let area = if is_mirrored { b * c - a * d } else { a * d - b * c };
    let upright = a * a + b * b + c * c + d * d < (MAX_SQUASH + 1.0 / MAX_SQUASH) * area;
    (in_front && upright).then(|| object.mapped(pose))
}

/// The pose that most of a peak's pairs bear out, grown from each of the heaviest in turn.
fn consensus(pairs: &[Pair], extent: f64, pitch: f64) -> Option<Homography> {
    const SEEDS: usize = 12;
    let agreeing = |seed: &Pair| {
        let pose = seed.pose();
        let origin = seed.seen_at();
        // One frame's scale and angle are rough, so its pose errs more with distance from it.
        let agrees =
            move |pair: &&Pair| miss(&pose, pair) < 4.0 * pitch + 0.3 * gap(origin, pair.seen_at());
        pairs.iter().filter(agrees).copied().collect::<Vec<Pair>>()
    };
    let seed = pairs.iter().take(SEEDS).rev().max_by_key(|seed| agreeing(seed).len())?;
    let (support, mut pose) = (agreeing(seed), seed.pose());
    for share in [0.1, 0.04, 0.02, 0.01] {
        pose = refit(&pose, &support, share * extent * seed.scale(), extent, pitch)?;
    }
    Some(pose)
}

/// One robust step: pairs that miss by much more than `tolerance` lose their say.
fn refit(
    pose: &Homography,
    pairs: &[Pair],
    tolerance: f64,
    extent: f64,
    pitch: f64,
) -> Option<Homography> {
    let sighting = |pair: &Pair| {
        // Larger points are placed less exactly.
        let variance =
            tolerance.powi(2) + (0.5 * pitch).powi(2) + (0.2 * f64::from(pair.seen.scale)).powi(2);
        let trust = 1.0 / (1.0 + miss(pose, pair).powi(2) / (2.0 * variance)).powi(2);
        Sighting { from: pair.known_at(), to: pair.seen_at(), weight: 4.0 * trust / variance }
    };
    pose.refit(&pairs.iter().map(sighting).collect::<Vec<_>>(), extent)
}

fn miss(pose: &Homography, pair: &Pair) -> f64 {
    gap(pose.apply(pair.known_at()), pair.seen_at())
}

fn gap(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mirrored_and_folded_outlines_are_refused() {
        let under =
            |rows| outline_under(&Homography(rows), &Polygon::around_pixels([100, 50]), false);
        assert_eq!(
            under([[2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 1.0]]).unwrap().area(),
            20_000.0
        );
        assert!(under([[-1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]).is_none());
        assert!(under([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [-0.015, 0.0, 1.0]]).is_none());
    }
}

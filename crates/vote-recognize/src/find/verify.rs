//! Geometric verification: growing a rough pose into an exact one.

use rustc_hash::FxHashSet;
use vote_core::store::StoreError;
use vote_features::{Frame, Sighting};

use super::photo_features::PhotoFeatures;
use super::pose::Pair;
use crate::code;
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
    let mut pairs = Vec::new();
    for round in 0..MAX_ROUNDS {
        let Some((pose, outline)) = fit else { break };
        let (before, tolerance) = (pairs.len(), tolerance(round.min(1), &outline));
        pairs = rematch(&pose, tolerance, reference, tokens)?;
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

/// Looks for each feature of the reference where `pose` puts it, at the scale and angle that it
/// should have there. So few tokens qualify that a loose likeness of codes is enough. One to one.
fn rematch(
    pose: &Homography,
    tolerance: f64,
    reference: &Stored,
    tokens: &PhotoFeatures,
) -> Result<Vec<Pair>, StoreError> {
    /// Unrelated codes differ in about 64 bits.
    const MAX_DISTANCE: u32 = 42;
    const MAX_SCALE_RATIO: f32 = 1.5;
    const MIN_COSINE: f32 = 0.9;

    // Codes lie all over the index. Fetching them in a loop of their own overlaps the waits.
    let mut placed = Vec::new();
    let object = reference.portrait.has_background().then(|| reference.portrait.outline());
    for (feature, packed) in reference.frames.iter().enumerate() {
        let known = packed.unpack(reference.size);
        let at = [known.x.into(), known.y.into()];
        let [[a, b], [c, d]] = pose.jacobian(at).map(|row| row.map(|entry| entry as f32));
        let scale = known.scale * (a * d - b * c).sqrt();
        let is_background = object.as_ref().is_some_and(|object| !object.contains(at));
        if is_background || scale * MAX_SCALE_RATIO < tokens.finest {
            continue;
        }
        let (known_sin, known_cos) = packed.direction();
        tokens.for_each_near(pose.apply(at), tolerance, |token| {
            // A gradient is carried back into the reference by the transpose.
            let ((sin, cos), seen) = (tokens.directions[token], tokens.frames[token].scale);
            let (x, y) = (a * cos + c * sin, b * cos + d * sin);
            let aligned = x * known_cos + y * known_sin > MIN_COSINE * (x * x + y * y).sqrt();
            if aligned & (seen < scale * MAX_SCALE_RATIO) & (scale < seen * MAX_SCALE_RATIO) {
                placed.push((0, feature, token));
            }
        });
    }
    for (distance, feature, token) in &mut placed {
        *distance = code::distance(&reference.code(*feature)?, &tokens.codes[*token]);
    }
    placed.retain(|&(distance, ..)| distance <= MAX_DISTANCE);
    placed.sort_by_key(|&(distance, ..)| distance);

    // By position, since a point with two directions is still one point.
    let place = |frame: &Frame| [frame.x.to_bits(), frame.y.to_bits()];
    let (mut known_taken, mut seen_taken) = (FxHashSet::default(), FxHashSet::default());
    let pairs = placed.into_iter().filter_map(|(distance, feature, token)| {
        let (known, seen) =
            (reference.frames[feature].unpack(reference.size), tokens.frames[token]);
        let weight = ((MAX_DISTANCE + 1 - distance) as f32 / 16.0).min(1.0);
        let is_free = !known_taken.contains(&place(&known)) && seen_taken.insert(place(&seen));
        (is_free && known_taken.insert(place(&known))).then_some(Pair { known, seen, weight })
    });
    Ok(pairs.collect())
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

//! Verification: grow a rough pose into an exact one, and weigh the evidence for it.

use rustc_hash::FxHashSet;
use vote_core::store::StoreError;
use vote_features::{Frame, Sighting};

use super::candidate::Candidate;
use super::outline::Outline;
use super::photo_features::PhotoFeatures;
use super::pose::{Pair, PosePeak};
use crate::code;
use crate::index::Stored;
use crate::pyramid::Pyramids;
use crate::{Homography, Point};

/// The fewest pairs that fix a homography.
const MIN_PAIRS: usize = 4;
const MAX_ROUNDS: usize = 8;
/// How far from its place a point may be, as a share of the object's size: under the first rough
/// pose, under later ones, and to count as an inlier.
const TOLERANCES: [f64; 3] = [0.04, 0.02, 0.012];

/// Alternates between matching under the pose and refitting it, while the matches keep spreading.
pub(super) fn verify(
    peak: &PosePeak,
    reference: &Stored,
    tokens: &PhotoFeatures,
    photo: &Pyramids,
) -> Result<Option<Candidate>, StoreError> {
    let extent = f64::from(reference.size[0].max(reference.size[1]));
    let plausible =
        |pose: Option<Homography>| Some((pose?, Outline::under(&pose?, reference.size)?));
    let tolerance = |stage: usize, outline: &Outline| {
        (TOLERANCES[stage] * outline.area().min(tokens.area).sqrt()).max(2.5 * tokens.pitch)
    };

    let mut fit = plausible(consensus(&peak.pairs, extent, tokens.pitch));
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
    if pairs.len() < MIN_PAIRS {
        return Ok(None);
    }
    Ok(Some(Candidate {
        owner: peak.owner,
        pose,
        outline,
        votes: peak.votes,
        inliers: pairs.iter().map(Pair::seen_at).collect(),
        support: pairs.iter().map(|pair| pair.weight).sum(),
        cover: cover(&pairs, reference),
        likeness: reference.thumbnail()?.compare(photo, &pose),
    }))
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
    for (feature, packed) in reference.frames.iter().enumerate() {
        let known = packed.unpack(reference.size);
        let at = [known.x.into(), known.y.into()];
        let [[a, b], [c, d]] = pose.jacobian(at).map(|row| row.map(|entry| entry as f32));
        let scale = known.scale * (a * d - b * c).sqrt();
        if scale * MAX_SCALE_RATIO < tokens.finest {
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

/// See [`Candidate::cover`]. Each cell counts by its best pair.
fn cover(pairs: &[Pair], reference: &Stored) -> f32 {
    /// What the best wrong pose usually covers in a photo of an unknown object.
    const BY_CHANCE: f32 = 6.0;
    let cell_of = |frame: &Frame| {
        let cell = |at: f32, side: u32| ((8.0 * at / side as f32) as usize).min(7);
        8 * cell(frame.y, reference.size[1]) + cell(frame.x, reference.size[0])
    };
    let mut cells = [0.0f32; 64];
    for pair in pairs {
        cells[cell_of(&pair.known)] = cells[cell_of(&pair.known)].max(pair.weight);
    }
    // A reference that is mostly blank has few cells for chance to hit.
    let detailed = reference
        .frames
        .iter()
        .fold(0u64, |set, frame| set | 1 << cell_of(&frame.unpack(reference.size)));
    (cells.iter().sum::<f32>() - BY_CHANCE.min(0.4 * detailed.count_ones() as f32)).max(0.0)
}

fn miss(pose: &Homography, pair: &Pair) -> f64 {
    gap(pose.apply(pair.known_at()), pair.seen_at())
}

fn gap(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

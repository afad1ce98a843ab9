//! Voting on centres, scales and angles (chapter 11.3.1 and 11.3.2).

use vote_core::accumulator::PoseGrid;
use vote_features::Frame;

use super::photo_features::PhotoFeatures;
use super::votes::Owner;
use crate::index::Stored;
use crate::{Homography, Point};

/// The least total of a peak, where each vote counts by the root of its weight.
const MIN_VOTES: f32 = 4.0;
/// A cell's side, as a share of the object's longer side.
const CENTER_CELL: f32 = 0.25;

/// A feature of a reference, and the token that may be the same point.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pair {
    pub(crate) known: Frame,
    pub(crate) seen: Frame,
    pub(crate) weight: f32,
}

/// Pairs that agree on where a picture is.
pub(super) struct PosePeak {
    pub(super) owner: Owner,
    /// Heaviest first.
    pub(super) pairs: Vec<Pair>,
    pub(super) votes: f32,
}

impl PosePeak {
    pub(super) fn new(owner: Owner, pairs: Vec<Pair>) -> Self {
        Self { owner, votes: pairs.iter().map(|pair| pair.weight).sum(), pairs }
    }
}

impl Pair {
    pub(crate) fn known_at(&self) -> Point {
        [self.known.x.into(), self.known.y.into()]
    }

    pub(crate) fn seen_at(&self) -> Point {
        [self.seen.x.into(), self.seen.y.into()]
    }

    pub(crate) fn scale(&self) -> f64 {
        (self.seen.scale / self.known.scale).into()
    }

    pub(crate) fn angle(&self) -> f64 {
        (self.seen.angle - self.known.angle).into()
    }

    /// The pose that takes the one frame to the other.
    pub(crate) fn pose(&self) -> Homography {
        Homography::similarity(self.known_at(), self.seen_at(), self.scale(), self.angle())
    }
}

/// The poses that several `votes` for one picture agree on: one for each copy in the photo. A vote is
/// a token, a feature and a weight.
pub(super) fn peaks(
    owner: Owner,
    votes: impl IntoIterator<Item = (usize, usize, f32)>,
    reference: &Stored,
    tokens: &PhotoFeatures,
) -> Vec<PosePeak> {
    let outline = reference.portrait.outline();
    let is_on_object =
        |pair: &Pair| !reference.portrait.has_background() || outline.contains(pair.known_at());
    let pair = |(token, feature, weight): (usize, usize, f32)| {
        let known = reference.frames.get(feature)?.unpack(reference.size);
        Some(Pair { known, seen: tokens.frames[token], weight }).filter(is_on_object)
    };
    agreeing_on_pose(votes.into_iter().filter_map(pair), outline.bounds())
        .into_iter()
        .map(|pairs| PosePeak::new(owner, pairs))
        .collect()
}

/// The groups of `pairs` that agree on the pose of an object within `bounds`, the best first.
pub(crate) fn agreeing_on_pose(
    pairs: impl IntoIterator<Item = Pair>,
    [low, high]: [Point; 2],
) -> Vec<Vec<Pair>> {
    let middle = [0, 1].map(|axis| low[axis].midpoint(high[axis]) as f32);
    let side = (high[0] - low[0]).max(high[1] - low[1]) as f32;
    let mut voters: Vec<Pair> = pairs.into_iter().collect();
    voters.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let mut poses = PoseGrid::new(CENTER_CELL * side, voters.len());
    for &Pair { known, seen, weight } in &voters {
        let (scale, angle) = (seen.scale / known.scale, seen.angle - known.angle);
        let ((sin, cos), dx, dy) = (angle.sin_cos(), middle[0] - known.x, middle[1] - known.y);
        let (x, y) =
            (seen.x + scale * (cos * dx - sin * dy), seen.y + scale * (sin * dx + cos * dy));
        poses.vote_around([x, y], scale, angle, weight.sqrt());
    }
    let pairs_of = |peak: Vec<usize>| peak.into_iter().map(|voter| voters[voter]).collect();
    poses.peaks(MIN_VOTES).into_iter().map(pairs_of).collect()
}

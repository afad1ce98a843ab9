//! Voting on centres, scales and angles (chapter 11.3.1 and 11.3.2).

use std::f64::consts::TAU;

use vote_core::accumulator::{Accumulator, Axis, Sparse};
use vote_features::Frame;

use super::photo_features::PhotoFeatures;
use super::votes::Owner;
use crate::index::Stored;
use crate::{Homography, Point};

/// Fewer votes than this for one pose are censored.
const MIN_VOTERS: usize = 2;
/// The least total of a peak, where each vote counts by the root of its weight.
const MIN_VOTES: f32 = 4.0;
/// A cell's side, as a share of the object's longer side.
const CENTER_CELL: f64 = 0.25;
const ANGLE_CELLS: usize = 12;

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
    let [width, height] = [0, 1].map(|axis| high[axis] - low[axis]);
    let mut voters: Vec<(Pair, [[f64; 4]; 2])> = (pairs.into_iter())
        .map(|pair| {
            let [x, y] = pair.pose().apply([low[0] + width / 2.0, low[1] + height / 2.0]);
            // Cells grow with the object, so each of the two nearest octaves has its own grid.
            // The grids lie two cells apart, so that their peaks do not compete.
            let below = pair.scale().log2().floor();
            let votes = [below, below + 1.0].map(|octave| {
                let cell = CENTER_CELL * width.max(height) * octave.exp2();
                [x / cell, y / cell, 2.0 * octave + 0.5, pair.angle()]
            });
            (pair, votes)
        })
        .collect();
    voters.sort_by(|a, b| b.0.weight.total_cmp(&a.0.weight));

    let mut poses = pose_space();
    for (pair, votes) in &voters {
        votes.iter().for_each(|&vote| poses.vote_around(vote, pair.weight.sqrt()));
    }
    let mut peaks = Vec::new();
    for peak in poses.peaks(MIN_VOTES) {
        let agrees = |(_, votes): &mut (Pair, [[f64; 4]; 2])| {
            votes.iter().any(|&v| poses.reaches(v, peak.cell))
        };
        let pairs: Vec<Pair> = voters.extract_if(.., agrees).map(|(pair, _)| pair).collect();
        if pairs.len() >= MIN_VOTERS {
            peaks.push(pairs);
        }
    }
    peaks
}

fn pose_space() -> Sparse<4> {
    let unit = Axis::unbounded(1.0).expect("1 is a size");
    Sparse::new([
        unit,
        unit,
        unit,
        Axis::wrapping(0.0, TAU, ANGLE_CELLS).expect("a turn has length"),
    ])
}

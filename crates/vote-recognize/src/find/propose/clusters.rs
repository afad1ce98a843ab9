//! Pose clustering: matches vote on centres, scales and angles (chapter 11.3.1 and 11.3.2).

use vote_core::accumulator::PoseGrid;
use vote_features::Homography;

use super::proposal::Proposal;
use crate::find::pair::{Pair, refit};
use crate::find::view::ViewFeatures;
use crate::index::{PictureId, Stored};
use crate::polygon::{Polygon, gap};

/// The least total of a peak, where each vote counts by the root of its weight.
const MIN_VOTES: f32 = 4.0;
/// A cell's side, as a share of the object's longer side.
const CENTER_CELL: f32 = 0.25;
/// How many of a cluster's heaviest pairs are tried as the seed of its pose.
const SEEDS: usize = 12;
/// How far a pair may miss a seed's pose: in pixels of the view, and as a share of the way to the seed,
/// since one frame's scale and angle are rough.
const SEED_PIXELS: f64 = 4.0;
const SEED_DRIFT: f64 = 0.3;
/// The tolerance of each refit of that pose, as a share of the object's size.
const TIGHTENING: [f64; 4] = [0.1, 0.04, 0.02, 0.01];
/// This many pairs that miss an exact pose by this many pixels of the view may have another.
const MIN_LEFT_OUT: usize = 6;
const LEFT_OUT_PIXELS: f64 = 6.0;

/// Pairs that agree on where a picture is.
pub(crate) struct PoseCluster {
    pub(crate) picture: PictureId,
    /// Heaviest first.
    pub(crate) pairs: Vec<Pair>,
    pub(crate) votes: f32,
}

impl PoseCluster {
    /// One for each copy of `picture` in the view. A match is a token, a feature and a weight.
    pub(super) fn all_of(
        picture: PictureId,
        reference: &Stored,
        view: &ViewFeatures,
        matches: impl IntoIterator<Item = (usize, usize, f32)>,
    ) -> Vec<Self> {
        let object = reference.portrait.outline();
        let is_on_object =
            |pair: &Pair| !reference.portrait.has_background() || object.contains(pair.known_at());
        let pair = |(token, feature, weight): (usize, usize, f32)| {
            let known = reference.frames.get(feature)?.unpack(reference.size);
            let pair = Pair { known, seen: view.frames[token], token, weight };
            (is_on_object(&pair) && view.admits(&pair)).then_some(pair)
        };
        let groups = agreeing_on_pose(matches.into_iter().filter_map(pair).collect(), &object);
        groups.into_iter().map(|pairs| Self::new(picture, pairs)).collect()
    }

    fn new(picture: PictureId, pairs: Vec<Pair>) -> Self {
        Self { picture, votes: pairs.iter().map(|pair| pair.weight).sum(), pairs }
    }

    /// The pose that most of its pairs bear out, grown from the best of the heaviest.
    pub(crate) fn proposal<'a>(
        &self,
        reference: &'a Stored<'a>,
        view: &ViewFeatures,
    ) -> Option<Proposal<'a>> {
        let agreeing = |seed: &Pair| -> Vec<Pair> {
            let (pose, origin) = (seed.pose(), seed.seen_at());
            let reach =
                |pair: &Pair| SEED_PIXELS * view.pitch + SEED_DRIFT * gap(origin, pair.seen_at());
            self.pairs.iter().filter(|pair| pair.miss(&pose) < reach(pair)).copied().collect()
        };
        let seed = self.pairs.iter().take(SEEDS).rev().max_by_key(|seed| agreeing(seed).len())?;
        let (support, extent) = (agreeing(seed), reference.portrait.outline().extent());
        let pose = TIGHTENING.into_iter().try_fold(seed.pose(), |pose, share| {
            refit(&pose, &support, share * extent * seed.scale(), extent, view.pitch)
        })?;
        Some(Proposal { picture: self.picture, reference, pose, is_exact: false })
    }

    /// Its pairs that `pose` misses by far. Two faces of a box, or two copies side by side, can vote
    /// for one cell.
    pub(crate) fn left_out_by(&self, pose: &Homography, view: &ViewFeatures) -> Option<Self> {
        let is_far = |pair: &&Pair| {
            pair.miss(pose) > LEFT_OUT_PIXELS * view.pitch + f64::from(pair.seen.scale)
        };
        let rest: Vec<Pair> = self.pairs.iter().filter(is_far).copied().collect();
        (rest.len() >= MIN_LEFT_OUT).then(|| Self::new(self.picture, rest))
    }
}

/// The groups of `pairs` that agree on the pose of `object`, the best first.
pub(crate) fn agreeing_on_pose(mut pairs: Vec<Pair>, object: &Polygon) -> Vec<Vec<Pair>> {
    let middle = object.middle().map(|at| at as f32);
    pairs.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let mut poses = PoseGrid::new(CENTER_CELL * object.extent() as f32, pairs.len());
    for &Pair { known, seen, weight, .. } in &pairs {
        let (scale, angle) = (seen.scale / known.scale, seen.angle - known.angle);
        let ((sin, cos), dx, dy) = (angle.sin_cos(), middle[0] - known.x, middle[1] - known.y);
        let center =
            [seen.x + scale * (cos * dx - sin * dy), seen.y + scale * (sin * dx + cos * dy)];
        poses.vote_around(center, scale, angle, weight.sqrt());
    }
    let pairs_of = |peak: Vec<usize>| peak.into_iter().map(|voter| pairs[voter]).collect();
    poses.peaks(MIN_VOTES).into_iter().map(pairs_of).collect()
}

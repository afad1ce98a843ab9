//! What the interest points say. They see far finer detail than a portrait has, such as small print.

use vote_features::Homography;

use super::part::PartGrid;
use super::standing::Standing;
use crate::find::verify::{Matchable, Verified};
use crate::polygon::{Point, gap};

/// Points are counted in square blocks of this many parts a side.
const BLOCK: usize = 3;
/// A block has missed points if it has fewer than this share of the matches that are due.
const SHORTFALL: f32 = 0.7;

/// Sums over a candidate's interest points.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Points {
    pub(crate) inliers: usize,
    /// The inliers, each counted by how alike it looks.
    pub(crate) support: f32,
    /// The support of a wrong pose nearby.
    pub(crate) chance_support: f32,
    /// The inliers that match nothing else in the reference.
    pub(crate) unambiguous: f32,
    /// The inliers that are within a pixel or two of their places.
    pub(crate) exact: f32,
    /// The root mean square of how far they are from their places, in pixels of the photo.
    pub(crate) error: f64,
    /// The close matches near their places.
    pub(crate) loose: f32,
    /// How many could have matched: block by block, the fewer of the reference's and the photo's.
    pub(crate) matchable: f32,
    /// Of those, the ones in blocks that have a match; and in blocks whose parts agree, but that
    /// have far fewer matches than the rest.
    pub(crate) reached: f32,
    pub(crate) unmatched: f32,
}

#[derive(Clone, Copy, Default)]
struct Block {
    known: f32,
    seen: f32,
    loose: f32,
    inliers: f32,
    /// The parts that have detail, and those of them that agree.
    detail: f32,
    agreeing: f32,
}

impl Points {
    pub(super) fn of(
        verified: &Verified,
        pose: &Homography,
        parts: &PartGrid,
        standings: &[Standing],
    ) -> Self {
        let blocks = blocks(verified, parts, standings);
        let total = |value: &dyn Fn(&Block) -> f32| blocks.iter().map(value).sum::<f32>();
        // The rate at which points match where they do at all.
        let rate = total(&|block| block.inliers * block.inliers / block.matchable().max(1.0))
            / total(&|block| block.inliers).max(1.0);
        let unmatched = |block: &Block| {
            let due = SHORTFALL * rate * block.matchable();
            let shortfall = (due - block.inliers).max(0.0) / (due + 1.0);
            shortfall * block.matchable() * block.agreeing / block.detail.max(1.0)
        };
        let misses = verified.inliers.iter().map(|one| gap(pose.apply(one.from), one.to).powi(2));
        Self {
            inliers: verified.inliers.len(),
            support: verified.support,
            chance_support: verified.chance_support,
            unambiguous: verified.unambiguous as f32,
            exact: verified.exact as f32,
            error: (misses.sum::<f64>() / verified.inliers.len() as f64).sqrt(),
            loose: verified.loose.len() as f32,
            matchable: total(&Block::matchable),
            reached: total(&|block| block.loose.min(1.0) * block.matchable()),
            unmatched: total(&unmatched),
        }
    }

    /// With those of another face of the same object.
    pub(crate) fn add_face(&mut self, face: &Self) {
        let squares = |points: &Self| points.error.powi(2) * points.inliers as f64;
        self.error =
            ((squares(self) + squares(face)) / (self.inliers + face.inliers) as f64).sqrt();
        self.inliers += face.inliers;
        self.support += face.support;
        self.chance_support += face.chance_support;
        self.unambiguous += face.unambiguous;
        self.exact += face.exact;
        self.loose = self.loose.max(face.loose);
        self.reached = (self.reached + face.reached).min(self.matchable);
    }
}

impl Block {
    fn matchable(&self) -> f32 {
        self.known.min(self.seen).max(self.loose).max(self.inliers)
    }
}

fn blocks(verified: &Verified, parts: &PartGrid, standings: &[Standing]) -> Vec<Block> {
    let Some(into_portrait) = verified.portrait.onto_reference().inverse() else {
        return Vec::new();
    };
    let across = parts.columns.div_ceil(BLOCK);
    let mut blocks = vec![Block::default(); across * parts.rows().div_ceil(BLOCK)];
    let block_of = |at: usize| at / parts.columns / BLOCK * across + at % parts.columns / BLOCK;
    for (at, standing) in standings.iter().enumerate() {
        let block = &mut blocks[block_of(at)];
        block.detail += standing.has_detail;
        block.agreeing += standing.has_detail * standing.agrees;
    }
    let holding = |place: Point| {
        let at = parts.at_in_portrait(into_portrait.apply(place))?;
        (parts.list[at].is_object && parts.list[at].is_in_view).then(|| block_of(at))
    };
    let Matchable { known, seen } = &verified.matchable;
    known.iter().filter_map(|&at| holding(at)).for_each(|block| blocks[block].known += 1.0);
    seen.iter().filter_map(|&at| holding(at)).for_each(|block| blocks[block].seen += 1.0);
    let [loose, inliers] = [&verified.loose, &verified.inliers]
        .map(|all| all.iter().filter_map(|one| holding(one.from)));
    loose.for_each(|block| blocks[block].loose += 1.0);
    inliers.for_each(|block| blocks[block].inliers += 1.0);
    blocks
}

//! Weighing verified poses: against chance, and against each other.

use super::outline::Outline;
use super::pose::PosePeak;
use super::votes::Owner;
use crate::thumbnail::Likeness;
use crate::{Homography, Point};

/// The score from which a candidate is believed.
pub(super) const ACCEPTED: f64 = 0.5;

/// A pose of a picture, and the evidence for it.
pub(super) struct Candidate {
    pub(super) owner: Owner,
    pub(super) pose: Homography,
    pub(super) outline: Outline,
    /// The weight of the votes that proposed it.
    pub(super) votes: f32,
    /// Where in the photo the matched points are.
    pub(super) inliers: Vec<Point>,
    /// The inliers, each counted by how alike its codes are.
    pub(super) support: f32,
    /// How many cells of an 8 x 8 grid over the reference hold an inlier, beyond chance.
    pub(super) cover: f32,
    pub(super) likeness: Likeness,
}

impl Candidate {
    /// How sure it is that this object is there. Cover is used, not a count, because a banner or a
    /// logo that two objects share can hold any number of inliers.
    pub(super) fn score(&self) -> f64 {
        /// The evidence at which a candidate is as likely right as wrong.
        const EVEN: f32 = 0.6;
        let Likeness { shape, discoloured } = self.likeness;
        // Lamps and cameras change colours a lot, so colour alone cannot reject. But where the
        // colours differ by more than the shapes agree, this is another print of the same artwork.
        let conflict = (discoloured - shape - 0.1).max(0.0);
        let colour = (1.0 - 0.6 * discoloured.min(1.0) - 2.0 * conflict).max(0.1);
        let evidence = self.cover * shape.max(0.0).powi(2) * colour;
        (evidence / (evidence + EVEN)).into()
    }

    /// How it ranks against rivals for the same place. They are seen in the same light, so here
    /// colour counts in full.
    fn merit(&self) -> f32 {
        let Likeness { shape, discoloured } = self.likeness;
        self.support * (shape.max(0.0) * (1.0 - discoloured.min(0.9))).powi(2)
    }

    /// Whether `peak` is in this object's place with too few votes to be a rival for it.
    pub(super) fn overshadows(&self, peak: &PosePeak) -> bool {
        let needed = if peak.owner == self.owner { 0.5 } else { 0.1 };
        let inside =
            || peak.pairs.iter().filter(|pair| self.outline.contains(pair.seen_at())).count();
        self.score() >= ACCEPTED
            && peak.votes < needed * self.votes
            && 2 * inside() > peak.pairs.len()
    }

    /// Whether `other` rests on points that this accounts for. An object lying on top of this one
    /// is inside its outline too, but hides its points there.
    fn explains(&self, other: &Self) -> bool {
        let inside = |of: &Self, within: &Self| {
            of.inliers.iter().filter(|&&at| within.outline.contains(at)).count()
        };
        let contested = inside(other, self);
        2 * contested > other.inliers.len()
            && 4 * inside(self, other) >= contested.min(self.inliers.len())
    }
}

/// Of candidates that explain the same points, keeps the best. One that is not believed never
/// displaces one that is.
pub(super) fn best_explanations(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    let is_believed = |candidate: &Candidate| candidate.score() >= ACCEPTED;
    candidates
        .sort_by(|a, b| is_believed(b).cmp(&is_believed(a)).then(b.merit().total_cmp(&a.merit())));
    let mut kept: Vec<Candidate> = Vec::new();
    for candidate in candidates {
        if !kept.iter().any(|better| better.explains(&candidate)) {
            kept.push(candidate);
        }
    }
    kept
}

//! What has been found in a photo so far.

use super::compare::Candidate;
use super::decide::{self, Leader};
use crate::error::Error;
use crate::index::Index;

/// The presence from which a leader that is not believed is still plainly a look-alike.
const PLAINLY_PRESENT: f32 = 0.8;
/// A symmetrical motif on a mirrored object agrees in less than this share of what is in view.
const PARTLY: f32 = 0.75;

#[derive(Default)]
pub(super) struct Scene {
    /// Of all views, in the order of finding.
    pub(super) candidates: Vec<Candidate>,
    pub(super) leaders: Vec<Leader>,
    /// How many of the candidates the leaders were chosen from.
    decided: usize,
}

impl Scene {
    /// Brings the leaders up to date.
    pub(super) fn decide(&mut self, index: &Index) -> Result<(), Error> {
        if self.decided < self.candidates.len() {
            self.leaders = decide::leaders(index, &self.candidates)?;
            self.decided = self.candidates.len();
        }
        Ok(())
    }

    pub(super) fn has_present_from(&self, first: usize) -> bool {
        self.candidates[first..].iter().any(Candidate::is_present)
    }

    /// The leaders that another look would not change: those that are believed, and plain look-alikes.
    pub(super) fn answers(&self) -> impl Iterator<Item = &Candidate> {
        let is_answer = |leader: &&Leader| {
            let is_plain = leader.is_believed() || leader.candidate.presence() > PLAINLY_PRESENT;
            is_plain && leader.candidate.is_well_supported()
        };
        self.leaders.iter().filter(is_answer).map(|leader| &leader.candidate)
    }

    pub(super) fn has_answer(&self) -> bool {
        self.answers().next().is_some()
    }

    /// The leaders that are believed, though only a part of each agrees.
    pub(super) fn partial(&self) -> impl Iterator<Item = &Candidate> {
        let believed = self.leaders.iter().filter(|leader| leader.is_believed());
        believed.map(|leader| &leader.candidate).filter(|candidate| candidate.share() < PARTLY)
    }
}

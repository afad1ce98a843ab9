use crate::find::compare::{Candidate, Evidence, Surroundings};
use crate::find::params::ACCEPTED;
use crate::label::Label;

/// The best candidate for one place in the photo.
pub(crate) struct Leader {
    pub(crate) candidate: Candidate,
    pub(super) label: Label,
    pub(crate) evidence: Evidence,
    pub(crate) score: f64,
    pub(super) surroundings: Surroundings,
    /// The best candidate of each other object that lost this place, best first, by its position.
    pub(super) rivals: Vec<usize>,
    /// Other objects whose pictures are the same as this one's.
    pub(super) twins: Vec<String>,
}

impl Leader {
    pub(crate) fn is_believed(&self) -> bool {
        self.score >= ACCEPTED
    }
}

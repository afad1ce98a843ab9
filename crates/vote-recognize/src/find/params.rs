use vote_core::{ParamError, check_range};

/// The score from which a candidate is believed: even odds.
pub(super) const ACCEPTED: f64 = 0.5;

/// How a photo is searched.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FindParams {
    /// The least [`Detection::score`](crate::Detection::score) that is reported.
    pub min_score: f64,
    /// Look closely everywhere, and at a slant, whatever has been found. It takes up to twenty times as long.
    pub thorough: bool,
    /// Also seek mirror images, as a front camera takes them.
    pub mirrored: bool,
}

impl Default for FindParams {
    fn default() -> Self {
        Self { min_score: ACCEPTED, thorough: false, mirrored: false }
    }
}

impl FindParams {
    /// Checks that every setting is in its range.
    pub fn check(&self) -> Result<(), ParamError> {
        check_range("min_score", self.min_score, 0.0..=1.0)
    }
}

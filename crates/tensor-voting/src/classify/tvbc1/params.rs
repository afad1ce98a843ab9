//! What is asked of TVBC1, and what it settles on.

use serde::{Deserialize, Serialize};
use vote_core::classify::Scaling;

use super::pairs::Pairing;

/// The settings of [`Tvbc1`](crate::classify::Tvbc1); those that are `None` are tuned. [`Tvbc1Settings`] explains them.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Tvbc1Params {
    pub scaling: Option<Scaling>,
    pub sigma: Option<f64>,
    pub prune: Option<f64>,
    pub tolerance: Option<f64>,
    pub fit_offsets: Option<bool>,
    /// How points are paired.
    pub pairing: Pairing,
    /// Leave out the absolute value, as Eq. 3 is printed, so that a plane removes a whole half-space.
    pub eq3_as_printed: bool,
    /// Decides the folds of tuning, and ties.
    pub seed: u64,
}

impl Tvbc1Params {
    /// The paper to the letter: pairs in row order, Eq. 3 as printed, and planes on their midpoints.
    pub fn as_written() -> Self {
        Self {
            pairing: Pairing::RowOrder,
            eq3_as_printed: true,
            fit_offsets: Some(false),
            ..Self::default()
        }
    }
}

/// The settings that a [`Tvbc1`](crate::classify::Tvbc1) was trained with.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tvbc1Settings {
    /// How columns are scaled.
    pub scaling: Scaling,
    /// The scale of voting.
    pub sigma: f64,
    /// The share of midpoints, the least salient, that is dropped.
    pub prune: f64,
    /// The threshold of Eq. 3, in the units of `sigma`.
    pub tolerance: f64,
    /// Whether each plane slides to fit its own training rows, which lets it follow unequal classes.
    /// The paper's planes stay on their midpoints.
    pub fit_offsets: bool,
}

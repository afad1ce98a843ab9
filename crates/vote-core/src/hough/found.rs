//! What a transform is asked for, and what it answers.

use serde::{Deserialize, Serialize};

use crate::{Cancelled, ParamError, check_range};

/// The settings of [`detect`](super::detect). None needs tuning.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct HoughParams<Limits> {
    /// The most shapes to find. By default, all are.
    pub max: usize,
    /// How far a token may be from its shape. If not given, each shape gets its own.
    pub tolerance: Option<f64>,
    /// The least [`Found::significance`].
    pub min_significance: f64,
    /// Which shapes are wanted.
    pub limits: Limits,
    /// Decides the samples that vote.
    pub seed: u64,
}

impl<Limits: Default> Default for HoughParams<Limits> {
    fn default() -> Self {
        Self {
            max: usize::MAX,
            tolerance: None,
            min_significance: 1.0,
            limits: Limits::default(),
            seed: 0,
        }
    }
}

impl<Limits> HoughParams<Limits> {
    pub(super) fn check(&self) -> Result<(), ParamError> {
        if self.max == 0 {
            return Err(ParamError::new("max", 0, "at least 1"));
        }
        check_range("min_significance", self.min_significance, -10.0..=1e9)?;
        self.tolerance
            .map_or(Ok(()), |tolerance| check_range("tolerance", tolerance, 1e-100..=1e100))
    }
}

/// A shape, and the evidence for it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Found<S> {
    /// The shape, fitted to its inliers.
    pub shape: S,
    /// The positions of its tokens in the input, ascending. No token belongs to two shapes.
    pub inliers: Vec<usize>,
    /// Their total weight.
    pub votes: f64,
    /// How far from the shape they may be.
    pub tolerance: f64,
    /// Chance would give so good a shape in at most one input in 10 to this power.
    pub significance: f64,
}

/// Why [`detect_with`](super::detect_with) gave no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HoughError {
    /// A setting is out of range.
    #[error(transparent)]
    Param(#[from] ParamError),
    /// The watcher stopped it.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

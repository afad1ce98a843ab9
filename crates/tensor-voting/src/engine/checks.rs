//! What the engine refuses.

use vote_core::{Cancelled, ParamError, Rows, check_range};

/// The most coordinates that a point may have.
pub const MAX_DIMENSION: usize = 256;
/// The most points times their dimension squared: 4 GB of eigenvectors, or 119 million points in 3-D.
pub const MAX_TENSOR_ENTRIES: usize = 1 << 30;

/// Why points could not vote.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum VotingError {
    /// A setting, or the size of the data, is out of range.
    #[error(transparent)]
    Param(#[from] ParamError),
    /// The watcher stopped it.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// There is no distance to take a scale from.
    #[error("there must be at least two different points with finite coordinates")]
    TooFewPoints,
    /// Voters, their tensors and receivers differ in dimension or number.
    #[error("{what}: found {found}, but {expected} are needed")]
    Mismatch {
        /// What differs.
        what: &'static str,
        /// What was given.
        found: usize,
        /// What the voters call for.
        expected: usize,
    },
}

pub(super) fn check_size(points: Rows) -> Result<(), ParamError> {
    check_range("the number of coordinates", points.width(), 2..=MAX_DIMENSION)?;
    let most = MAX_TENSOR_ENTRIES / points.width().pow(2);
    check_range("the number of points", points.len(), 0..=most)
}

pub(super) fn check_sigma(sigma: f64) -> Result<(), ParamError> {
    check_range("sigma", sigma, 1e-100..=1e100)
}

pub(super) fn check_viewpoint(viewpoint: &[f64], size: usize) -> Result<(), ParamError> {
    if viewpoint.len() == size && viewpoint.iter().all(|part| part.is_finite()) {
        return Ok(());
    }
    let given = viewpoint.iter().map(f64::to_string).collect::<Vec<_>>().join(",");
    Err(ParamError::new("the viewpoint", given, format!("{size} finite numbers")))
}

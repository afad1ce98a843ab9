use vote_core::{Cancelled, ParamError};

/// Why a tree could not be built, grown or searched.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum KMeansError {
    /// A setting is out of range.
    #[error(transparent)]
    Param(#[from] ParamError),
    /// The watcher stopped it.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// A point has another length than the tree's.
    #[error("a point has {found} values, but the tree's have {expected}")]
    Width {
        /// The point's length.
        found: usize,
        /// The tree's.
        expected: usize,
    },
    /// Points and ids differ in number.
    #[error("{points} points came with {ids} ids")]
    Ids {
        /// The number of points.
        points: usize,
        /// The number of ids.
        ids: usize,
    },
    /// A point holds NaN or an infinity.
    #[error("row {row} holds NaN or an infinity")]
    NotFinite {
        /// Its position among the rows given.
        row: usize,
    },
    /// The parts given do not form a tree.
    #[error("the arrays do not form a tree")]
    Malformed,
}

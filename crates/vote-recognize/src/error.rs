use vote_core::store::StoreError;
use vote_core::{Cancelled, ParamError};
use vote_trees::ClassifyError;
use vote_trees::kmeans::KMeansError;

/// Why an index could not be built, changed or searched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error(transparent)]
    Param(#[from] ParamError),
    /// The watcher stopped it.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// The saved index could not be read or written.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// A k-means tree could not be built.
    #[error(transparent)]
    Tree(KMeansError),
    /// A recipe's forest could not be trained.
    #[error(transparent)]
    Forest(ClassifyError),
    /// A picture is blank: it has too few edges, and too few interest points.
    #[error(
        "too little detail to recognise: it has no outline, and {found} of the {needed} interest points that would do instead"
    )]
    TooPlain {
        /// The interest points that it has.
        found: usize,
        /// The fewest that would do.
        needed: usize,
    },
    /// An id that is being added is taken.
    #[error("the id \"{id}\" is already in the index")]
    IdTaken {
        /// The id.
        id: String,
    },
    /// Two indexes that are being merged have one id.
    #[error("the id \"{id}\" is in two of the indexes; remove it from one")]
    IdShared {
        /// The id.
        id: String,
        /// Which they are: 0 for the one that takes the others in, 1 for the first of those, and so on.
        indexes: [usize; 2],
    },
    /// An id that is being removed is absent.
    #[error("the id \"{id}\" is not in the index")]
    IdAbsent {
        /// The id.
        id: String,
    },
    /// A reference's codes mean nothing to this index.
    #[error("\"{id}\" was described by an index with other settings; describe it again")]
    OtherSettings {
        /// The id that it was to be added under.
        id: String,
    },
}

impl From<KMeansError> for Error {
    fn from(error: KMeansError) -> Self {
        match error {
            KMeansError::Cancelled(cancelled) => cancelled.into(),
            other => Self::Tree(other),
        }
    }
}

impl From<ClassifyError> for Error {
    fn from(error: ClassifyError) -> Self {
        match error {
            ClassifyError::Cancelled(cancelled) => cancelled.into(),
            other => Self::Forest(other),
        }
    }
}

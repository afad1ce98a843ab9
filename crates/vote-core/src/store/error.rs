use std::path::{Path, PathBuf};

use super::{FORMAT_VERSION, Kind};

/// What messages call bytes that came from no file.
pub(super) const IN_MEMORY: &str = "(in memory)";

/// A saved file that could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct StoreError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: StoreProblem,
}

/// What can be wrong with a saved file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreProblem {
    /// The system refused a read or a write.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// It is some other program's file.
    #[error("not a vote index or model")]
    Foreign,
    /// Writing would destroy some other program's file.
    #[error("exists and is not a vote index or model; remove it or choose another name")]
    Occupied,
    /// It has a format that this release does not know.
    #[error("saved in format {version}, newer than this release's {FORMAT_VERSION}; upgrade vote")]
    Newer {
        /// The file's format version.
        version: u32,
    },
    /// It is an index where a model was wanted, or the reverse.
    #[error("holds a vote {found}, not the {expected} that is needed here")]
    WrongKind {
        /// What it holds.
        found: Kind,
        /// What was wanted.
        expected: Kind,
    },
    /// Another writer has committed since the state that was to be extended was read.
    #[error("changed since it was opened; open it again under the lock")]
    Stale,
    /// Something was copied over it while it was being read.
    #[error(
        "overwritten while in use; open it again, and replace an index by renaming a new one over it"
    )]
    Overwritten,
    /// A later change has erased a part of the state that is being read.
    #[error("a part of it was removed while it was in use; open it again")]
    Erased,
    /// Its permissions say that it is not to be changed.
    #[error("is read-only; make it writable or choose another name")]
    ReadOnly,
    /// Writing would put an index in place of a model, or the reverse.
    #[error("holds a vote {found}, which would be lost; remove it or choose another name")]
    OccupiedByOtherKind {
        /// What it holds.
        found: Kind,
    },
    /// The lock file beside it could not be made or taken.
    #[error("cannot take its lock, {}: {cause}", lock.display())]
    Unlockable {
        /// The lock file.
        lock: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// Its end is missing.
    #[error("cut short at {bytes} bytes; copy it again or rebuild it")]
    Cut {
        /// The length that it has.
        bytes: u64,
    },
    /// Its bytes have changed since they were written.
    #[error("damaged ({what}); restore or rebuild it")]
    Damaged {
        /// The sign of damage.
        what: &'static str,
    },
}

impl StoreProblem {
    /// This problem as an error about the file at `path`.
    pub fn at(self, path: &Path) -> StoreError {
        StoreError { path: path.to_owned(), problem: self }
    }
}

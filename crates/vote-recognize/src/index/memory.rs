//! How an index shares out the memory that it may use.

use std::path::PathBuf;

use bytemuck::Pod;
use vote_core::store::Spool;

/// An array that is being made may hold one part in so many. Four large ones are made at once.
const ARRAY_ONE_IN: usize = 10;
/// One part in so many is left for what grows with an index: its checksums, and deeper searches.
const SPARE_ONE_IN: usize = 16;
/// What building a tree takes for each code.
const BYTES_A_CODE: usize = 24;
/// What a thread needs for itself to describe a picture, and to search a photo of a few megapixels.
const BYTES_A_DESCRIPTION: usize = 48 << 20;
const BYTES_A_SEARCH: usize = 96 << 20;

/// A bound on the memory that an index takes to be built, changed and searched. By default there is none.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Memory {
    /// The bound.
    pub bytes: usize,
    /// Where temporary files hold what does not fit. By default, in the system's folder for them.
    pub folder: Option<PathBuf>,
}

impl Default for Memory {
    fn default() -> Self {
        Self { bytes: usize::MAX, folder: None }
    }
}

impl Memory {
    pub(super) fn spool<T: Pod>(&self) -> Spool<T> {
        match self.bytes {
            // A share of this is within reach on 32 bits, and a browser has no files to spill to.
            usize::MAX => Spool::default(),
            _ => Spool::new(self.for_building() / ARRAY_ONE_IN, self.folder.as_deref()),
        }
    }

    /// The same folder with no room, for what is known not to fit.
    pub(super) fn exhausted(&self) -> Self {
        Self { bytes: 0, ..self.clone() }
    }

    /// For the one step that is under way.
    pub(super) fn working_bytes(&self) -> usize {
        self.for_building() / 2
    }

    /// What the threads leave, but never under a quarter, or a build would be all reading and writing.
    fn for_building(&self) -> usize {
        let threads = BYTES_A_DESCRIPTION * rayon::current_num_threads();
        self.bytes.saturating_sub(threads).max(self.bytes / 4)
    }

    /// The most codes that a tree is built of at once.
    pub(super) fn codes_at_once(&self) -> usize {
        self.working_bytes() / BYTES_A_CODE
    }

    /// For what searches have read of the file.
    pub(super) fn cache_bytes(&self) -> usize {
        let usable = self.bytes - self.bytes / SPARE_ONE_IN;
        usable.saturating_sub(BYTES_A_SEARCH * rayon::current_num_threads())
    }
}

//! Naming and locating known objects in photos.

mod catalogue;
mod error;
mod gallery;
pub mod json;
mod memory;
mod meta;
mod origin;
mod sync;
mod tally;
mod testing;
mod truth;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

pub use catalogue::{
    Change, Object, Taken, add, add_picture, add_to, build, merge, merge_into, objects, open,
    remove, remove_from, remove_within,
};
pub use error::GalleryError;
pub use gallery::Gallery;
pub use memory::memory;
use recipe::Recognizer;
pub use sync::{Action, Step, SyncParams, Synced, sync, sync_with};
pub use tally::{Shown, Tally};
pub use testing::{Miss, Named, TestReport, WrongName, test};
pub use truth::{LabelledPhoto, read_truth};
pub use vote_recognize::{
    Batch, Detection, EdgeEvidence, Entry, Error as IndexError, Evidence, FindParams, Finding,
    Homography, Index, IndexParams, Label, LiveIndex, MAX_PICTURES, Memory, Outcome, PartMap,
    PartState, Reference, SearchResults, Sighting, Source, recipe,
};

use crate::picture::Picture;
use crate::{Error, ParamError, Progress, Watch};

/// An index of the pictures below `folder`, each under its path without the extension.
///
/// A picture that cannot be indexed is an error. To pass over those, or for ids and metadata from a
/// table, use a [`Gallery`].
pub fn index_folder(folder: impl AsRef<Path>) -> Result<Index, Error> {
    Gallery::list(&[folder], None, Watch::default())?.index(0, Watch::default())
}

/// Whether a search located an object and then gave it no name, as it does if red and blue are swapped.
pub fn has_refusal(results: &SearchResults) -> bool {
    /// Chance seldom gives a pose so many points.
    const LOCATED: usize = 10;
    results.findings.iter().any(|Finding { outcome, detection, .. }| {
        !matches!(outcome, Outcome::Named | Outcome::LostTo(_)) && detection.inliers >= LOCATED
    })
}

/// The objects that can be found, however they are arranged.
#[derive(Debug)]
pub enum Known {
    /// By the default method.
    Index(Arc<Index>),
    /// The same, as a file has them at each moment.
    Live(LiveIndex),
    /// By one of the chapter's recipes, which names at most one object.
    Recipe(Box<Recognizer>),
}

impl Known {
    /// The objects in `photo`, best first.
    pub fn find(
        &self,
        photo: &Picture,
        params: &FindParams,
        progress: Progress,
    ) -> Result<Vec<Detection>, Error> {
        match self {
            Self::Index(index) => Ok(index.find_with(photo, params, progress)?),
            Self::Live(live) => Ok(live.current().find_with(photo, params, progress)?),
            Self::Recipe(recognizer) => {
                params.check()?;
                if params.within.is_some() || params.scale.is_some() || params.angle.is_some() {
                    let name = "a limit on place, scale or angle";
                    return Err(ParamError::new(name, "set", "left out for a recipe").into());
                }
                let best = recognizer.find(&photo.gray)?.map(|verdict| verdict.detection);
                Ok(best.into_iter().filter(|best| best.score >= params.min_score).collect())
            }
        }
    }

    /// The index, unless it is a recipe.
    pub fn index(&self) -> Option<Arc<Index>> {
        match self {
            Self::Index(index) => Some(Arc::clone(index)),
            Self::Live(live) => Some(live.current()),
            Self::Recipe(_) => None,
        }
    }

    /// Every key that an object's metadata has.
    pub fn meta_keys(&self) -> Result<BTreeSet<String>, Error> {
        let entries = self.index().map(|index| index.entries()).transpose()?.unwrap_or_default();
        Ok(entries.into_iter().flat_map(|entry| entry.label.meta.into_keys()).collect())
    }
}

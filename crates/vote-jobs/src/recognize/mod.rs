//! Naming and locating known objects in photos.

mod catalogue;
mod gallery;
mod meta;

use std::path::Path;

pub use catalogue::{Change, Object, add, build, objects, remove};
pub use gallery::{Gallery, GalleryError};
use recipe::Recognizer;
pub use vote_recognize::{
    Batch, Detection, Entry, Error as IndexError, Evidence, FindParams, Finding, Outcome, PartMap, PartState, Source, Homography, Index, IndexParams,
    Label, MAX_PICTURES, Reference, recipe,
};

use crate::picture::Picture;
use crate::{Error, Progress, Watch};

/// An index of the pictures below `folder`, each under its path without the extension.
///
/// A picture that cannot be indexed is an error. To pass over those, or for ids and metadata from a
/// table, use a [`Gallery`].
pub fn index_folder(folder: impl AsRef<Path>) -> Result<Index, Error> {
    Gallery::list(&[folder], None, Watch::default())?.index(0, Watch::default())
}

/// The objects that can be found, however they are arranged.
#[derive(Debug)]
pub enum Known {
    /// By the default method.
    Index(Index),
    /// By one of the chapter's recipes, which names at most one object.
    Recipe(Recognizer),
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
            Self::Recipe(recognizer) => {
                params.check()?;
                let best = recognizer.find(&photo.gray)?.map(|verdict| verdict.detection);
                Ok(best.into_iter().filter(|best| best.score >= params.min_score).collect())
            }
        }
    }
}

//! Making, changing and listing a saved index.

use std::collections::HashSet;
use std::path::Path;

use serde::{Deserialize, Serialize};
use vote_core::store::Lock;

use super::{Gallery, Index, IndexError, Label};
use crate::{Error, Progress, Watch};

/// What a change did to an index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// The pictures that were added or removed.
    pub pictures: usize,
    /// The pictures that it has now.
    pub total: usize,
}

/// All pictures of an index that share an id.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Object {
    /// The label of the first.
    pub label: Label,
    /// How many there are.
    pub pictures: usize,
    /// Their features together.
    pub features: usize,
}

/// Indexes `gallery`, and saves that at `path` in place of any index or model there.
pub fn build(gallery: &Gallery, path: &Path, seed: u64, watch: Watch) -> Result<Index, Error> {
    // An output that cannot be written should fail now, not after every picture has been described.
    Lock::acquire(path)?;
    let index = gallery.index(seed, watch)?;
    index.save(path)?;
    Ok(index)
}

/// Adds `gallery` to the index at `path`. An id that is taken is an error, unless `replace` is set.
pub fn add(gallery: &Gallery, path: &Path, replace: bool, watch: Watch) -> Result<Change, Error> {
    // The slow part runs outside the lock, so other writers need not wait for it.
    let references = {
        let index = Index::open(path)?;
        let taken: HashSet<String> =
            index.entries()?.into_iter().map(|entry| entry.label.id).collect();
        if let Some(id) = gallery.ids().find(|&id| !replace && taken.contains(id)) {
            return Err(Error::from(IndexError::IdTaken { id: id.into() }).at(path));
        }
        gallery.describe(&index, watch)?
    };
    let pictures = references.len();
    Ok(Index::update(path, |index| {
        match replace {
            true => index.replace_with(references, watch.progress)?,
            false => index.add_with(references, watch.progress)?,
        }
        Ok(Change { pictures, total: index.len() })
    })?)
}

/// Removes the objects `ids` from the index at `path`, or nothing if one of them is absent.
pub fn remove(ids: &[impl AsRef<str>], path: &Path, progress: Progress) -> Result<Change, Error> {
    let remove = |index: &mut Index| {
        let before = index.len();
        index.remove_with(ids, progress)?;
        Ok(Change { pictures: before - index.len(), total: index.len() })
    };
    Index::update(path, remove).map_err(|error| match error {
        IndexError::IdAbsent { .. } => Error::from(error).at(path),
        other => other.into(),
    })
}

/// The objects of `index`, in order of id.
pub fn objects(index: &Index) -> Result<Vec<Object>, Error> {
    let mut entries = index.entries()?;
    entries.sort_by(|a, b| a.label.id.cmp(&b.label.id));
    let objects = entries.chunk_by(|a, b| a.label.id == b.label.id).map(|pictures| Object {
        label: pictures[0].label.clone(),
        pictures: pictures.len(),
        features: pictures.iter().map(|picture| picture.features).sum(),
    });
    Ok(objects.collect())
}

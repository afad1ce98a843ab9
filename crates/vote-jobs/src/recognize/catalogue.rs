//! Making, changing and listing a saved index.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use vote_core::store::{Kind, Lock};
use vote_recognize::{Batch, Error as IndexError, Index, Label};

use super::Gallery;
use crate::picture::Picture;
use crate::{Error, Progress, Watch};

/// What a change did to an index, in pictures.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// Those that are new.
    pub added: usize,
    /// Those that took the place of another.
    pub replaced: usize,
    /// Those that stayed, under another name or with other metadata.
    pub relabelled: usize,
    /// Those that are gone.
    pub removed: usize,
    /// Those that a sync left alone, since they are not known to be from its folders.
    pub unmatched: usize,
    /// All that it has now.
    pub total: usize,
}

/// What becomes of a picture whose id is already in the index.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Taken {
    /// It is an error.
    Refuse,
    /// It takes the place of all of that object's pictures.
    Replace,
    /// It is another view of that object. An id that is not there is then the error.
    Append,
}

impl Taken {
    /// From whether pictures are to `replace` others, and whether they are views of a named object.
    pub fn chosen(replace: bool, are_views: bool) -> Self {
        match (replace, are_views) {
            (true, _) => Self::Replace,
            (false, true) => Self::Append,
            (false, false) => Self::Refuse,
        }
    }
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
    /// The name of each one's file, if that is known.
    pub sources: Vec<Option<String>>,
}

/// Indexes `gallery`, and saves that at `path` in place of any index there.
pub fn build(gallery: &Gallery, path: &Path, seed: u64, watch: Watch) -> Result<Index, Error> {
    // An output that cannot be written should fail now, not after every picture has been described.
    Lock::acquire(path)?.check_kind(Kind::Index)?;
    let index = gallery.index(seed, watch)?;
    index.save(path)?;
    Ok(index)
}

/// Adds `gallery` to the index at `path`. An object keeps its metadata, unless the gallery gives it some.
pub fn add(gallery: &Gallery, path: &Path, taken: Taken, watch: Watch) -> Result<Change, Error> {
    Lock::acquire(path)?;
    // The slow part runs outside the lock, so other writers need not wait for it.
    let references = describe_for(&Index::open(path)?, gallery, taken, watch)
        .map_err(|error| about_index(error, path))?;
    Index::update_or(path, |index| insert(index, references, taken, watch.progress))
        .map_err(|error| about_index(error, path))
}

/// The same, for an index in memory.
pub fn add_to(
    index: &mut Index,
    gallery: &Gallery,
    taken: Taken,
    watch: Watch,
) -> Result<Change, Error> {
    let references = describe_for(index, gallery, taken, watch)?;
    insert(index, references, taken, watch.progress)
}

/// The same, for one picture that has been read.
pub fn add_picture(
    index: &mut Index,
    mut label: Label,
    picture: &Picture,
    taken: Taken,
    progress: Progress,
) -> Result<Change, Error> {
    if label.meta.is_empty() {
        label.meta = labels_by_id(index)?.remove(&label.id).map(|old| old.meta).unwrap_or_default();
    }
    let reference = index.describe(picture)?;
    insert(index, vec![(label, reference)].into(), taken, progress)
}

fn describe_for(
    index: &Index,
    gallery: &Gallery,
    taken: Taken,
    watch: Watch,
) -> Result<Batch, Error> {
    let (known, mut gallery) = (labels_by_id(index)?, gallery.clone());
    check_ids(gallery.ids(), |id| known.contains_key(id), taken)?;
    for member in gallery.members.iter_mut().filter(|member| !member.has_meta) {
        member.label.meta =
            known.get(&member.label.id).map(|old| old.meta.clone()).unwrap_or_default();
    }
    gallery.describe(index, watch)
}

fn insert(
    index: &mut Index,
    references: Batch,
    taken: Taken,
    progress: Progress,
) -> Result<Change, Error> {
    let (before, pictures, known) = (index.len(), references.len(), labels_by_id(index)?);
    check_ids(references.ids(), |id| known.contains_key(id), taken)?;
    let successors = references.ids().filter(|&id| known.contains_key(id)).count();
    match taken {
        Taken::Replace => index.replace_with(references, progress)?,
        Taken::Refuse | Taken::Append => index.revise(&[], references, progress)?,
    }
    let gone = before + pictures - index.len();
    let replaced = gone.min(successors);
    Ok(Change {
        added: pictures - replaced,
        replaced,
        removed: gone - replaced,
        total: index.len(),
        ..Change::default()
    })
}

fn labels_by_id(index: &Index) -> Result<HashMap<String, Label>, Error> {
    Ok(index.entries()?.into_iter().map(|entry| (entry.label.id.clone(), entry.label)).collect())
}

fn check_ids<'a>(
    mut ids: impl Iterator<Item = &'a str>,
    is_known: impl Fn(&str) -> bool,
    taken: Taken,
) -> Result<(), Error> {
    let wrong = match taken {
        Taken::Refuse => {
            ids.find(|id| is_known(id)).map(|id| IndexError::IdTaken { id: id.into() })
        }
        Taken::Append => {
            ids.find(|id| !is_known(id)).map(|id| IndexError::IdAbsent { id: id.into() })
        }
        Taken::Replace => None,
    };
    wrong.map_or(Ok(()), |error| Err(error.into()))
}

/// Removes the objects `ids` from the index at `path`, or nothing if one of them is absent.
pub fn remove(ids: &[impl AsRef<str>], path: &Path, progress: Progress) -> Result<Change, Error> {
    Index::update_or(path, |index| remove_from(index, ids, progress))
        .map_err(|error| about_index(error, path))
}

/// The same, for an index in memory.
pub fn remove_from(
    index: &mut Index,
    ids: &[impl AsRef<str>],
    progress: Progress,
) -> Result<Change, Error> {
    let before = index.len();
    index.remove_with(ids, progress)?;
    Ok(Change { removed: before - index.len(), total: index.len(), ..Change::default() })
}

/// Other errors name their files already.
fn about_index(error: Error, path: &Path) -> Error {
    if matches!(error, Error::Index(_)) { error.at(path) } else { error }
}

/// The objects of `index`, in order of id.
pub fn objects(index: &Index) -> Result<Vec<Object>, Error> {
    let mut entries = index.entries()?;
    entries.sort_by(|a, b| a.label.id.cmp(&b.label.id));
    let objects = entries.chunk_by(|a, b| a.label.id == b.label.id).map(|pictures| Object {
        label: pictures[0].label.clone(),
        pictures: pictures.len(),
        features: pictures.iter().map(|picture| picture.features).sum(),
        sources: pictures
            .iter()
            .map(|picture| picture.label.source.as_ref().map(|source| source.name.clone()))
            .collect(),
    });
    Ok(objects.collect())
}

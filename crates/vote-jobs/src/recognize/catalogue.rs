//! Making, changing and listing a saved index.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use vote_core::store::{Kind, Lock};
use vote_recognize::{Batch, Error as IndexError, Index, Label, Memory};

use super::{Gallery, memory};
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
    /// Those that a sync left alone, since they may be in a folder that it did not see.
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
    let index = gallery.index_within(gallery.memory(Some(path))?, seed, watch)?;
    index.save(path)?;
    Ok(index)
}

/// Opens the index at `path`, with a bound on its [`memory`](memory()).
pub fn open(path: &Path, bytes: Option<usize>) -> Result<Index, Error> {
    Ok(within(Index::open(path)?, memory(bytes, None)?))
}

fn within(mut index: Index, memory: Memory) -> Index {
    index.set_memory(memory);
    index
}

/// Joins the indexes at `inputs`, and saves that at `output` in place of any index there, which may be one of them.
pub fn merge(
    inputs: &[impl AsRef<Path>],
    output: &Path,
    bytes: Option<usize>,
    progress: Progress,
) -> Result<Index, Error> {
    let mut merged = within(Index::new(Default::default())?, memory(bytes, Some(output))?);
    Index::create(output, || {
        let opened: Vec<Index> = inputs.iter().map(Index::open).collect::<Result<_, _>>()?;
        match merged.merge(&Vec::from_iter(&opened), progress) {
            Ok(()) => Ok(merged),
            Err(clash @ IndexError::IdShared { indexes, .. }) => {
                // Number 0 is `merged`, which is empty.
                let [first, second] = indexes.map(|number| inputs[number - 1].as_ref().display());
                Err(Error::from(clash).about(format_args!("{first} and {second}")))
            }
            Err(error) => Err(error.into()),
        }
    })
}

/// The same, for indexes in memory.
pub fn merge_into(
    index: &mut Index,
    others: &[&Index],
    progress: Progress,
) -> Result<Change, Error> {
    let before = index.len();
    index.merge(others, progress)?;
    Ok(Change { added: index.len() - before, total: index.len(), ..Change::default() })
}

/// Adds `gallery` to the index at `path`. An object keeps its metadata, unless the gallery gives it some.
pub fn add(gallery: &Gallery, path: &Path, taken: Taken, watch: Watch) -> Result<Change, Error> {
    Lock::acquire(path)?;
    // The slow part runs outside the lock, so other writers need not wait for it.
    let memory = gallery.memory(Some(path))?;
    let references =
        describe_for(&within(Index::open(path)?, memory.clone()), gallery, taken, watch)
            .map_err(|error| about_index(error, path))?;
    Index::update_or(path, |index| {
        index.set_memory(memory);
        insert(index, references, taken, watch.progress)
    })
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
        label.meta = meta_of(&label.id, index)?;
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
    count_known(gallery.ids(), index, taken)?;
    let mut gallery = gallery.clone();
    for member in gallery.members.iter_mut().filter(|member| !member.has_meta) {
        member.label.meta = meta_of(&member.label.id, index)?;
    }
    gallery.describe(index, watch)
}

fn insert(
    index: &mut Index,
    references: Batch,
    taken: Taken,
    progress: Progress,
) -> Result<Change, Error> {
    let (before, pictures) = (index.len(), references.len());
    let successors = count_known(references.ids(), index, taken)?;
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

fn meta_of(id: &str, index: &Index) -> Result<BTreeMap<String, String>, Error> {
    Ok(index.labels_of(id)?.pop().map(|label| label.meta).unwrap_or_default())
}

/// How many of `ids` the index has. It is an error if `taken` does not allow one.
fn count_known<'a>(
    ids: impl Iterator<Item = &'a str>,
    index: &Index,
    taken: Taken,
) -> Result<usize, Error> {
    let mut known = 0;
    for id in ids {
        match (index.contains(id)?, taken) {
            (true, Taken::Refuse) => return Err(IndexError::IdTaken { id: id.into() }.into()),
            (false, Taken::Append) => return Err(IndexError::IdAbsent { id: id.into() }.into()),
            (is_known, _) => known += usize::from(is_known),
        }
    }
    Ok(known)
}

/// Removes the objects `ids` from the index at `path`, or nothing if one of them is absent.
pub fn remove(ids: &[impl AsRef<str>], path: &Path, progress: Progress) -> Result<Change, Error> {
    remove_within(ids, path, None, progress)
}

/// The same, with a bound on its [`memory`](memory()).
pub fn remove_within(
    ids: &[impl AsRef<str>],
    path: &Path,
    bytes: Option<usize>,
    progress: Progress,
) -> Result<Change, Error> {
    Index::update_or(path, |index| {
        index.set_memory(memory(bytes, Some(path))?);
        remove_from(index, ids, progress)
    })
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

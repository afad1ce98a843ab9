//! The gallery index: a few immutable segments, merged as they pile up.

mod batch;
mod describe;
mod draft;
mod file;
mod live;
mod saved;
mod segment;
mod snapshots;
mod update;

use std::collections::{BTreeMap, HashSet};
use std::hash::BuildHasher;

use serde::{Deserialize, Serialize};
use vote_core::{ParamError, Progress, check_range};
use vote_features::{Sift, SiftParams};
use vote_trees::kmeans::{KMeansParams, KMeansTree};

use crate::code::Projection;
use crate::find::Owner;
use crate::{Error, Reference};
pub use batch::Batch;
pub use live::LiveIndex;
pub(crate) use segment::{FeatureId, Segment, Stored};

/// The most pictures that an index can hold.
pub const MAX_PICTURES: usize = 2_000_000;
/// Every segment costs each search a descent of its own tree.
const MAX_SEGMENTS: usize = 3;
/// A segment is merged into the one before it on reaching this fraction of its size.
const MERGE_RATIO: usize = 8;
/// A picture with fewer features could never gather the evidence for a detection.
const MIN_FEATURES: usize = 12;

/// Pictures of known objects, arranged for finding them in photos.
#[derive(Debug)]
pub struct Index {
    params: IndexParams,
    pub(crate) projection: Projection,
    /// Oldest and largest first.
    pub(crate) segments: Vec<Segment>,
}

/// How pictures are described and arranged. A saved index keeps its own.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct IndexParams {
    /// The features of each reference; at most 2,048, at 30 bytes each.
    pub features: SiftParams,
    /// The tree over their codes.
    pub tree: KMeansParams,
}

impl Default for IndexParams {
    fn default() -> Self {
        let features = SiftParams {
            max_features: 1320,
            max_pixels: 700_000,
            scale_bias: 0.5,
            ..SiftParams::default()
        };
        Self { features, tree: KMeansParams::default() }
    }
}

impl IndexParams {
    fn check(&self) -> Result<(), ParamError> {
        Sift::new(self.features)?;
        check_range(
            "max_features",
            self.features.max_features,
            MIN_FEATURES..=FeatureId::PER_PICTURE,
        )?;
        self.tree.check()
    }
}

/// What an object is called, and what else is known about it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    /// The object's name. Pictures that share one show the same object.
    pub id: String,
    /// Anything else, such as a title and an author.
    pub meta: BTreeMap<String, String>,
    /// The file that this picture of it came from, if that is known.
    pub source: Option<Source>,
}

/// A picture's file, as it was when it was indexed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// Its path below its gallery, with `/`: `books/003.jpg`.
    pub name: String,
    /// A hash of the full path of that gallery, which tells one from another.
    pub gallery: u64,
    /// Its size.
    pub bytes: u64,
    /// When it was last changed, in nanoseconds since 1970.
    pub modified: u64,
    /// A hash of its contents.
    pub hash: u64,
}

impl Label {
    /// A label with no metadata.
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), meta: BTreeMap::new(), source: None }
    }
}

/// One picture of an index, as [`Index::entries`] lists it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// The object that it shows.
    pub label: Label,
    /// Its width and height.
    pub size: [u32; 2],
    /// How many of its features are indexed.
    pub features: usize,
}

impl Index {
    /// An empty index.
    pub fn new(params: IndexParams) -> Result<Self, Error> {
        params.check()?;
        Ok(Self { params, projection: Projection::default(), segments: Vec::new() })
    }

    /// The settings that it was made with.
    pub fn params(&self) -> &IndexParams {
        &self.params
    }

    /// The number of pictures.
    pub fn len(&self) -> usize {
        self.segments.iter().map(Segment::live_count).sum()
    }

    /// Whether there are no pictures.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every picture, in the order of adding.
    pub fn entries(&self) -> Result<Vec<Entry>, Error> {
        let pictures = self.segments.iter().flat_map(|s| s.live().map(move |picture| (s, picture)));
        pictures.map(|(segment, picture)| Ok(segment.entry(picture)?)).collect()
    }

    /// Adds pictures of new objects. Those that share an id are several pictures of one object.
    pub fn add(&mut self, pictures: impl Into<Batch>) -> Result<(), Error> {
        self.add_with(pictures, Progress::default())
    }

    /// [`add`](Self::add), watched by `progress`.
    pub fn add_with(
        &mut self,
        pictures: impl Into<Batch>,
        progress: Progress,
    ) -> Result<(), Error> {
        let pictures: Batch = pictures.into();
        let ids = pictures.ids().collect();
        match self.locate(&ids)?.into_iter().next() {
            Some((id, ..)) => Err(Error::IdTaken { id }),
            None => self.change(&[], pictures, progress),
        }
    }

    /// Adds pictures, in place of all those that already have their ids.
    pub fn replace(&mut self, pictures: impl Into<Batch>) -> Result<(), Error> {
        self.replace_with(pictures, Progress::default())
    }

    /// [`replace`](Self::replace), watched by `progress`.
    pub fn replace_with(
        &mut self,
        pictures: impl Into<Batch>,
        progress: Progress,
    ) -> Result<(), Error> {
        let pictures: Batch = pictures.into();
        let old = self.locate(&pictures.ids().collect())?;
        self.change(&old, pictures, progress)
    }

    /// Removes every picture of the objects `ids`, or nothing if one of them is absent.
    pub fn remove(&mut self, ids: &[impl AsRef<str>]) -> Result<(), Error> {
        self.remove_with(ids, Progress::default())
    }

    /// [`remove`](Self::remove), watched by `progress`.
    pub fn remove_with(
        &mut self,
        ids: &[impl AsRef<str>],
        progress: Progress,
    ) -> Result<(), Error> {
        let old = self.locate(&ids.iter().map(AsRef::as_ref).collect())?;
        let present: HashSet<&str> = old.iter().map(|(id, ..)| id.as_str()).collect();
        match ids.iter().map(AsRef::as_ref).find(|id| !present.contains(id)) {
            Some(id) => Err(Error::IdAbsent { id: id.to_owned() }),
            None => self.change(&old, Batch::default(), progress),
        }
    }

    /// The pictures at `positions` among the [`entries`](Self::entries), as they could be added again.
    pub fn references(&self, positions: &[usize]) -> Result<Vec<Reference>, Error> {
        let (owners, described_by) = (self.owners(), self.fingerprint());
        let reference = |&position: &usize| {
            check_range("a picture's position", position.saturating_add(1), 1..=owners.len())?;
            let stored = self.stored(owners[position])?;
            let (frames, codes) = (stored.frames.to_vec(), stored.all_codes()?);
            Ok(Reference {
                size: stored.size,
                frames,
                codes,
                portrait: Box::new(*stored.portrait),
                described_by,
                is_findable: true,
            })
        };
        positions.iter().map(reference).collect()
    }

    /// Removes the pictures at `positions` among the [`entries`](Self::entries) and adds `pictures`,
    /// as one change. One whose id is taken becomes another view of that object.
    pub fn revise(
        &mut self,
        positions: &[usize],
        pictures: impl Into<Batch>,
        progress: Progress,
    ) -> Result<(), Error> {
        let (mut pictures, entries): (Batch, _) = (pictures.into(), self.entries()?);
        let dropped: HashSet<usize> = positions.iter().copied().collect();
        check_range(
            "a picture's position",
            dropped.iter().max().map_or(0, |last| last.saturating_add(1)),
            0..=entries.len(),
        )?;
        // An object's views go in together, so that they show each other what is background.
        let ids: HashSet<&str> = pictures.ids().collect();
        let has_new_view = |position: &usize| {
            !dropped.contains(position) && ids.contains(entries[*position].label.id.as_str())
        };
        let moved: Vec<usize> = (0..entries.len()).filter(has_new_view).collect();
        for (&position, reference) in moved.iter().zip(self.references(&moved)?) {
            pictures.push(entries[position].label.clone(), reference);
        }
        let owners = self.owners();
        let old: Vec<_> = dropped
            .iter()
            .chain(&moved)
            .map(|&at| (entries[at].label.id.clone(), owners[at].segment, owners[at].picture))
            .collect();
        self.change(&old, pictures, progress)
    }

    /// Every picture, in the order of adding.
    pub(crate) fn owners(&self) -> Vec<Owner> {
        let segments = self.segments.iter().enumerate();
        segments
            .flat_map(|(segment, pictures)| {
                pictures.live().map(move |picture| Owner { segment, picture })
            })
            .collect()
    }

    /// The id, segment and number of each picture that has one of `ids`.
    fn locate(&self, ids: &HashSet<&str>) -> Result<Vec<(String, usize, u32)>, Error> {
        let mut found = Vec::new();
        for (position, segment) in self.segments.iter().enumerate() {
            for picture in segment.live() {
                let Label { id, .. } = segment.label(picture)?;
                if ids.contains(id.as_str()) {
                    found.push((id, position, picture));
                }
            }
        }
        Ok(found)
    }

    /// Tells apart the indexes whose references cannot be mixed.
    fn fingerprint(&self) -> u64 {
        let features = format!("{:?}", self.params.features);
        rustc_hash::FxBuildHasher.hash_one((features, self.projection.as_bytes()))
    }

    /// Makes all of the change or, on an error, none of it.
    fn change(
        &mut self,
        old: &[(String, usize, u32)],
        new: Batch,
        progress: Progress,
    ) -> Result<(), Error> {
        if old.is_empty() && new.is_empty() {
            return Ok(());
        }
        let fingerprint = self.fingerprint();
        if let Some((id, _)) = new.members.iter().find(|(_, made_by)| *made_by != fingerprint) {
            return Err(Error::OtherSettings { id: id.clone() });
        }
        check_range(
            "the number of pictures",
            self.len() - old.len() + new.len(),
            0..=MAX_PICTURES,
        )?;
        let mut fresh = new.draft.finish(
            &KMeansTree::empty(2),
            Some,
            new.arrivals,
            &self.params.tree,
            progress,
        )?;
        let ids: Vec<&str> = new.members.iter().map(|(id, _)| id.as_str()).collect();
        snapshots::learn_backgrounds(&mut fresh, &ids, progress)?;
        old.iter().for_each(|&(_, segment, picture)| self.segments[segment].remove(picture));
        self.segments.push(fresh);
        self.tidy(progress).inspect_err(|_| {
            self.segments.pop();
            old.iter().for_each(|&(_, segment, picture)| self.segments[segment].restore(picture));
        })
    }

    /// Drops empty segments, and merges those that have piled up. An error changes nothing.
    fn tidy(&mut self, progress: Progress) -> Result<(), Error> {
        let live: Vec<&Segment> = self.segments.iter().filter(|s| s.live_count() > 0).collect();
        let merge = |first: usize| {
            Ok::<_, Error>((first, draft::merge(&live[first..], &self.params.tree, progress)?))
        };
        let merged = first_to_merge(&live).map(merge).transpose()?;
        self.segments.retain(|segment| segment.live_count() > 0);
        if let Some((first, merged)) = merged {
            self.segments.splice(first.., [merged]);
        }
        Ok(())
    }
}

/// The newest segments are merged until sizes fall steeply, so that each picture is rewritten only a
/// few times however the index grows. Merging also sheds removed pictures.
fn first_to_merge(segments: &[&Segment]) -> Option<usize> {
    let last = segments.len().checked_sub(1)?;
    let littered = segments.iter().position(|s| s.removed_count() * MERGE_RATIO > s.live_count());
    let mut first = last;
    let mut size = segments[last].live_count();
    while first > 0 {
        let is_too_many = first >= MAX_SEGMENTS;
        let rivals_the_one_before = size * MERGE_RATIO >= segments[first - 1].live_count();
        let follows_litter = littered.is_some_and(|littered| littered < first);
        if !(is_too_many || rivals_the_one_before || follows_litter) {
            break;
        }
        first -= 1;
        size += segments[first].live_count();
    }
    (first < last || littered.is_some()).then_some(first)
}

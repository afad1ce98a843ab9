//! An index, and what can be read from it.

use std::hash::BuildHasher;

use vote_core::check_range;
use vote_core::store::{StoreError, StoreProblem};

use super::ids::PictureId;
use super::memory::Memory;
use super::params::IndexParams;
use super::segment::{Segment, Stored};
use crate::code::Projection;
use crate::error::Error;
use crate::figure::Figure;
use crate::label::{Entry, Label};
use crate::reference::Reference;

/// Pictures of known objects, arranged for finding them in photos.
#[derive(Debug)]
pub struct Index {
    pub(super) params: IndexParams,
    pub(crate) projection: Projection,
    /// Oldest and largest first.
    pub(crate) segments: Vec<Segment>,
    pub(crate) memory: Memory,
}

impl Index {
    /// An empty index.
    pub fn new(params: IndexParams) -> Result<Self, Error> {
        params.check()?;
        let (projection, segments, memory) = Default::default();
        Ok(Self { params, projection, segments, memory })
    }

    /// Bounds its memory from now on. It then reads again what it has no room to keep of its file, and
    /// builds large trees in pieces.
    pub fn set_memory(&mut self, memory: Memory) {
        let always_kept = self.segments.iter().map(Segment::always_kept_bytes).sum();
        for segment in &self.segments {
            segment.records.keep_at_most(memory.cache_bytes().saturating_sub(always_kept));
        }
        self.memory = memory;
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
        self.pictures().map(|id| Ok(self.segments[id.segment].entry(id.number)?)).collect()
    }

    /// The pictures at `positions` among the [`entries`](Self::entries), as they could be added again.
    pub fn references(&self, positions: &[usize]) -> Result<Vec<Reference>, Error> {
        let pictures = self.at_positions(positions)?;
        pictures.into_iter().map(|picture| self.reference(picture)).collect()
    }

    /// Whether it has the object `id`.
    pub fn contains(&self, id: &str) -> Result<bool, Error> {
        Ok(!self.pictures_of(id)?.is_empty())
    }

    /// The label of each picture of the object `id`, in the order of adding.
    pub fn labels_of(&self, id: &str) -> Result<Vec<Label>, Error> {
        self.pictures_of(id)?.into_iter().map(|picture| self.label(picture)).collect()
    }

    pub(crate) fn pictures_of(&self, id: &str) -> Result<Vec<PictureId>, Error> {
        let mut pictures = Vec::new();
        for (segment, own) in self.segments.iter().enumerate() {
            let numbers = own.pictures_of(id)?.into_iter();
            pictures.extend(numbers.map(|number| PictureId { segment, number }));
        }
        Ok(pictures)
    }

    /// The pictures at `positions` among the [`entries`](Self::entries).
    pub(crate) fn at_positions(&self, positions: &[usize]) -> Result<Vec<PictureId>, Error> {
        let needed = positions.iter().max().map_or(0, |last| last.saturating_add(1));
        check_range("a picture's position", needed, 0..=self.len())?;
        let pictures = Vec::from_iter(self.pictures().take(needed));
        Ok(positions.iter().map(|&position| pictures[position]).collect())
    }

    pub(crate) fn reference(&self, picture: PictureId) -> Result<Reference, Error> {
        let (stored, segment) = (self.stored(picture)?, &self.segments[picture.segment]);
        Ok(Reference {
            size: stored.size,
            frames: stored.frames.to_vec(),
            codes: stored.all_codes()?,
            portrait: Box::new(*stored.portrait),
            sketch: segment.sketches.of(picture.number)?.map(|sketch| Box::new(*sketch)),
            described_in: segment.described_in(picture.number)?,
            described_by: self.fingerprint(),
            is_findable: true,
        })
    }

    /// This index less the objects `ids`, to see what it makes of them as strangers. The two share
    /// their memory, and nothing is rebuilt. Ids that it lacks are passed over.
    pub fn without(&self, ids: &[impl AsRef<str>]) -> Result<Self, Error> {
        let mut segments = self.segments.clone();
        for id in ids {
            for picture in self.pictures_of(id.as_ref())? {
                segments[picture.segment].remove(picture.number);
            }
        }
        Ok(Self { segments, ..self.emptied() })
    }

    /// The pixels of the smallest picture, or infinity if there is none.
    pub(crate) fn fewest_pixels(&self) -> Result<f64, Error> {
        self.pictures().try_fold(f64::INFINITY, |fewest, PictureId { segment, number }| {
            let [width, height] = self.segments[segment].records.at(number as usize)?.size;
            Ok(fewest.min(f64::from(width) * f64::from(height)))
        })
    }

    /// Of any one picture.
    pub(crate) fn most_features(&self) -> Result<usize, Error> {
        self.pictures().try_fold(0, |most: usize, PictureId { segment, number }| {
            Ok(most.max(self.segments[segment].records.at(number as usize)?.features as usize))
        })
    }

    /// The figures of its plain pictures, or their mirror images.
    pub(crate) fn figures(&self, is_mirrored: bool) -> Result<Vec<(PictureId, &Figure)>, Error> {
        let mut all = Vec::new();
        for (segment, own) in self.segments.iter().enumerate() {
            let is_live =
                |number: u32| (number as usize) < own.records.len() && own.is_live(number);
            let figures = own
                .sketches
                .figures(is_mirrored, is_live)?
                .iter()
                .filter(|(number, _)| is_live(*number));
            all.extend(
                figures.map(|(number, figure)| (PictureId { segment, number: *number }, figure)),
            );
        }
        Ok(all)
    }

    pub(crate) fn is_plain(&self, picture: PictureId) -> Result<bool, Error> {
        Ok(self.segments[picture.segment].sketches.position(picture.number)?.is_some())
    }

    /// How many of its pictures are plain.
    pub(crate) fn plain_count(&self) -> Result<usize, Error> {
        let live = |own: &Segment| {
            Ok::<_, Error>(
                own.sketches.pictures.all()?.iter().filter(|&&number| own.is_live(number)).count(),
            )
        };
        self.segments.iter().map(live).sum()
    }

    /// An index with the same settings and no pictures.
    pub(crate) fn emptied(&self) -> Self {
        let (projection, memory) = (self.projection.clone(), self.memory.clone());
        Self { params: self.params, projection, segments: Vec::new(), memory }
    }

    /// In the order of the [`entries`](Self::entries).
    pub(crate) fn pictures(&self) -> impl Iterator<Item = PictureId> {
        let segments = self.segments.iter().enumerate();
        segments
            .flat_map(|(segment, own)| own.live().map(move |number| PictureId { segment, number }))
    }

    pub(crate) fn label(&self, picture: PictureId) -> Result<Label, Error> {
        Ok(self.segments[picture.segment].label(picture.number)?)
    }

    pub(crate) fn stored(&self, picture: PictureId) -> Result<Stored<'_>, Error> {
        Ok(self.segments[picture.segment].picture(picture.number)?)
    }

    /// Nothing, if a writer has removed and erased the picture since this index was opened.
    pub(crate) fn stored_unless_erased(
        &self,
        picture: PictureId,
    ) -> Result<Option<Stored<'_>>, Error> {
        match self.label(picture).and_then(|_| self.stored(picture)) {
            Err(Error::Store(StoreError { problem: StoreProblem::Erased, .. })) => Ok(None),
            stored => stored.map(Some),
        }
    }

    /// Tells apart the indexes whose references cannot be mixed.
    pub(crate) fn fingerprint(&self) -> u64 {
        let features = format!("{:?}", self.params.features);
        rustc_hash::FxBuildHasher.hash_one((features, self.projection.as_bytes()))
    }
}

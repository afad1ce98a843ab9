//! A batch of pictures with a tree of its own over their codes.
//!
//! A code is stored once, in its leaf. The leaf says whose it is, and the picture says where in the
//! leaves each of its codes went.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use vote_core::store::{Array, Keep, StoreError};
use vote_trees::kmeans::{Hamming, KMeansTree, Node, Parts, Storage};

use super::by_id::IdTable;
use super::memory::Memory;
use super::saved::{self, SECTIONS, SegmentFormat};
use super::saved_array::SavedArray;
use super::sketches::Sketches;
use crate::code::Code;
use crate::figure::Sketch;
use crate::label::{Entry, Label};
use crate::polygon::Polygon;
use crate::portrait::{Portrait, Thumbnail};
use crate::reference::{CURRENT_DESCRIPTION, PackedFrame};

/// How many arrays have something that would give a picture away.
pub(super) const TRACES: usize = 4;
/// Their positions among a segment's arrays.
const LABELS: usize = 1;
const PORTRAITS: usize = 2;
const FRAMES: usize = 3;
const SKETCHES: usize = 11;

#[derive(Debug, Clone)]
pub(crate) struct Segment {
    pub(super) records: Array<Record>,
    pub(super) labels: Array<u8>,
    pub(super) portraits: Portraits,
    /// Picture after picture.
    pub(super) frames: Array<PackedFrame>,
    /// For each frame, the position of its code.
    pub(super) slots: Array<u32>,
    pub(super) nodes: Array<Node>,
    pub(super) centers: Array<u64>,
    /// Leaf after leaf.
    pub(super) codes: Array<u64>,
    /// For each code, its [`FeatureId`](super::FeatureId).
    pub(super) owners: Array<u32>,
    /// For each picture, the format of the release that described it. A segment from before format 3 has none.
    pub(super) described_in: Array<u8>,
    pub(super) sketches: Sketches,
    /// Pictures that are gone, though their codes stay until the next merge.
    pub(super) removed: BTreeSet<u32>,
    pub(super) id_table: IdTable,
}

#[derive(Debug, Clone)]
pub(super) enum Portraits {
    Whole(Array<Portrait>),
    /// What a segment that was saved in format 1 has.
    Thumbnails(Array<Thumbnail>),
}

/// A picture's size, and where its parts are.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Record {
    pub(super) size: [u32; 2],
    pub(super) first_feature: u32,
    pub(super) features: u32,
    pub(super) label_start: u64,
    pub(super) label_end: u64,
}

/// One picture of a segment.
pub(crate) struct Stored<'a> {
    segment: &'a Segment,
    first_feature: usize,
    pub(crate) size: [u32; 2],
    pub(crate) frames: Cow<'a, [PackedFrame]>,
    pub(crate) portrait: Cow<'a, Portrait>,
}

impl Stored<'_> {
    /// The codes of some of its `features`.
    pub(crate) fn codes(
        &self,
        features: impl Iterator<Item = usize>,
    ) -> Result<Vec<Code>, StoreError> {
        let own = self.first_feature..self.first_feature + self.frames.len();
        let (slots, codes) = (self.segment.slots.read(own, Keep::IfRoom)?, &self.segment.codes);
        let mut found = Vec::with_capacity(features.size_hint().0);
        for slot in features.map(|feature| slots[feature] as usize) {
            let words = codes.read(2 * slot..2 * slot + 2, Keep::IfRoom)?;
            found.push([words[0], words[1]]);
        }
        Ok(found)
    }

    pub(crate) fn all_codes(&self) -> Result<Vec<Code>, StoreError> {
        self.codes(0..self.frames.len())
    }
}

impl Segment {
    /// The numbers of the pictures that have not been removed.
    pub(super) fn live(&self) -> impl Iterator<Item = u32> {
        (0..self.records.len() as u32).filter(|&picture| self.is_live(picture))
    }

    #[inline]
    pub(crate) fn is_live(&self, picture: u32) -> bool {
        !self.removed.contains(&picture)
    }

    pub(super) fn live_count(&self) -> usize {
        self.records.len() - self.removed.len()
    }

    pub(crate) fn removed_count(&self) -> usize {
        self.removed.len()
    }

    pub(super) fn remove(&mut self, picture: u32) {
        self.removed.insert(picture);
    }

    pub(super) fn restore(&mut self, picture: u32) {
        self.removed.remove(&picture);
    }

    pub(crate) fn picture(&self, number: u32) -> Result<Stored<'_>, StoreError> {
        self.picture_kept(number, Keep::IfRoom)
    }

    pub(super) fn picture_kept(&self, number: u32, keep: Keep) -> Result<Stored<'_>, StoreError> {
        let record = self.records.at(number as usize)?;
        let first_feature = record.first_feature as usize;
        let frames = self.frames_of(number, keep)?;
        let portrait = match &self.portraits {
            Portraits::Whole(portraits) => portraits.read_one(number as usize, keep)?,
            Portraits::Thumbnails(thumbnails) => {
                Cow::Owned(thumbnails.read_one(number as usize, keep)?.portrait(record.size))
            }
        };
        if !portrait.is_sound() {
            return Err(self.records.damaged("a portrait is malformed"));
        }
        Ok(Stored { segment: self, first_feature, size: record.size, frames, portrait })
    }

    pub(super) fn frames_of(
        &self,
        picture: u32,
        keep: Keep,
    ) -> Result<Cow<'_, [PackedFrame]>, StoreError> {
        let record = self.records.at(picture as usize)?;
        let first = record.first_feature as usize;
        self.frames.read(first..first + record.features as usize, keep)
    }

    /// Says of each new picture that has one of the `outlines` that its object is only what lies in that.
    pub(crate) fn set_backgrounds(
        &mut self,
        outlines: &BTreeMap<u32, Polygon>,
        memory: &Memory,
    ) -> Result<(), StoreError> {
        let Portraits::Whole(portraits) = &mut self.portraits else { return Ok(()) };
        let mut marked = memory.spool();
        for picture in 0..portraits.len() as u32 {
            let mut portrait = *portraits.read_one(picture as usize, Keep::Never)?;
            if let Some(outline) = outlines.get(&picture) {
                portrait.set_background(outline);
            }
            marked.push(portrait);
        }
        *portraits = marked.finish()?;
        Ok(())
    }

    /// The size of the arrays that searches keep whatever the bound on memory.
    pub(super) fn always_kept_bytes(&self) -> usize {
        let of_tree = self.nodes.bytes() + self.centers.bytes();
        of_tree + self.records.bytes() + self.labels.bytes() + self.sketches.list.bytes()
    }

    pub(super) fn label(&self, picture: u32) -> Result<Label, StoreError> {
        self.label_if_readable(picture)?.ok_or_else(|| self.labels.damaged("a label is unreadable"))
    }

    pub(super) fn label_if_readable(&self, picture: u32) -> Result<Option<Label>, StoreError> {
        Ok(saved::decode_label(self.label_bytes(picture)?, self.format()))
    }

    pub(super) fn label_bytes(&self, picture: u32) -> Result<&[u8], StoreError> {
        let record = self.records.at(picture as usize)?;
        self.labels.get(record.label_start as usize..record.label_end as usize)
    }

    /// In the order of a file's sections.
    pub(super) fn arrays(&self) -> [&dyn SavedArray; SECTIONS] {
        let portraits: &dyn SavedArray = match &self.portraits {
            Portraits::Whole(portraits) => portraits,
            Portraits::Thumbnails(thumbnails) => thumbnails,
        };
        [
            &self.records,
            &self.labels,
            portraits,
            &self.frames,
            &self.slots,
            &self.nodes,
            &self.centers,
            &self.codes,
            &self.owners,
            &self.described_in,
            &self.sketches.pictures,
            &self.sketches.list,
        ]
    }

    /// What would give a picture away: its sketch, its portrait, its frames and its label. Each is a
    /// position among the [`arrays`](Self::arrays), and a range of bytes there.
    pub(super) fn traces(
        &self,
        picture: u32,
    ) -> Result<[(usize, Range<usize>); TRACES], StoreError> {
        let record = self.records.at(picture as usize)?;
        let bytes = |first: u32, count: u32, size: usize| {
            first as usize * size..(first as usize + count as usize) * size
        };
        let portrait_size = match self.format() {
            SegmentFormat::V1 => size_of::<Thumbnail>(),
            SegmentFormat::V2 => size_of::<Portrait>(),
        };
        let sketch = self.sketches.position(picture)?;
        Ok([
            (
                SKETCHES,
                sketch.map_or(0..0, |position| bytes(position as u32, 1, size_of::<Sketch>())),
            ),
            (PORTRAITS, bytes(picture, 1, portrait_size)),
            (FRAMES, bytes(record.first_feature, record.features, size_of::<PackedFrame>())),
            (LABELS, record.label_start as usize..record.label_end as usize),
        ])
    }

    pub(super) fn entry(&self, picture: u32) -> Result<Entry, StoreError> {
        let record = self.records.at(picture as usize)?;
        Ok(Entry {
            label: self.label(picture)?,
            size: record.size,
            features: record.features as usize,
            is_plain: self.sketches.position(picture)?.is_some(),
            is_outdated: self.described_in(picture)? < CURRENT_DESCRIPTION,
        })
    }

    /// The format of the release that described `picture`, or 0 if that was before format 3.
    pub(super) fn described_in(&self, picture: u32) -> Result<u8, StoreError> {
        if self.described_in.is_empty() {
            Ok(0)
        } else {
            self.described_in.at(picture as usize).copied()
        }
    }

    pub(super) fn format(&self) -> SegmentFormat {
        match self.portraits {
            Portraits::Whole(_) => SegmentFormat::V2,
            Portraits::Thumbnails(_) => SegmentFormat::V1,
        }
    }

    pub(super) fn tree(&self) -> Result<KMeansTree<Hamming>, StoreError> {
        let parts = Parts {
            width: 2,
            nodes: self.nodes.clone().into_vec()?,
            centers: self.centers.clone().into_vec()?,
            points: self.codes.clone().into_vec()?,
            ids: self.owners.clone().into_vec()?,
        };
        parts.try_into().map_err(|_| self.nodes.damaged("its tree is malformed"))
    }
}

impl Storage<Hamming> for Segment {
    type Error = StoreError;

    #[inline]
    fn nodes(&self, range: Range<usize>) -> Result<&[Node], StoreError> {
        self.nodes.get(range)
    }

    #[inline]
    fn centers(&self, range: Range<usize>) -> Result<&[u64], StoreError> {
        self.centers.get(2 * range.start..2 * range.end)
    }

    #[inline]
    fn points(&self, range: Range<usize>) -> Result<Cow<'_, [u64]>, StoreError> {
        self.codes.read(2 * range.start..2 * range.end, Keep::IfRoom)
    }

    #[inline]
    fn held_points(&self, range: Range<usize>) -> &[u64] {
        self.codes.held(2 * range.start..2 * range.end).unwrap_or_default()
    }

    #[inline]
    fn id(&self, position: usize) -> Result<u32, StoreError> {
        self.owners.item(position)
    }

    #[inline]
    fn prefetch_id(&self, position: usize) {
        vote_core::prefetch(self.owners.held(position..position + 1).unwrap_or_default());
    }
}

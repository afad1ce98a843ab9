//! Pictures on their way into a segment, already in the arrays that it will have.

use std::collections::BTreeSet;

use vote_core::store::{self, Array, StoreError};
use vote_trees::kmeans::{Hamming, KMeansParams, KMeansTree, Parts};

use super::segment::{FeatureId, Record, Segment};
use super::{Label, MAX_PICTURES};
use crate::Reference;
use crate::code::Code;
use crate::reference::PackedFrame;
use crate::thumbnail::Thumbnail;

/// Pictures to add to an index together.
///
/// A `Vec` of them converts into one. Pushing each as soon as it is described needs half the memory.
#[derive(Debug, Default)]
pub struct Batch {
    pub(super) draft: Draft,
    pub(super) arrivals: Arrivals,
    /// Each picture's id, and the fingerprint of the projection that made its codes.
    pub(super) members: Vec<(String, u64)>,
}

impl Batch {
    /// Adds a picture.
    pub fn push(&mut self, label: Label, reference: Reference) {
        // An index refuses so large a batch by its members, so the rest need not be kept.
        if self.members.len() < MAX_PICTURES {
            let bytes = store::encode(&label).expect("text can always be encoded");
            let number =
                self.draft.push(&bytes, reference.size, &reference.frames, &reference.thumbnail);
            self.arrivals
                .ids
                .extend((0..reference.codes.len()).map(|i| FeatureId::new(number, i).0));
            self.arrivals.codes.extend(reference.codes);
        }
        self.members.push((label.id, reference.projection));
    }

    /// The number of pictures.
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Whether there are no pictures.
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }
}

impl From<Vec<(Label, Reference)>> for Batch {
    fn from(pictures: Vec<(Label, Reference)>) -> Self {
        let mut batch = Self::default();
        pictures.into_iter().for_each(|(label, reference)| batch.push(label, reference));
        batch
    }
}

/// Codes on their way into a tree.
#[derive(Debug, Default)]
pub(super) struct Arrivals {
    pub(super) codes: Vec<Code>,
    pub(super) ids: Vec<u32>,
}

/// The arrays of a segment that go picture after picture.
#[derive(Debug, Default)]
pub(super) struct Draft {
    records: Vec<Record>,
    labels: Vec<u8>,
    thumbnails: Vec<Thumbnail>,
    frames: Vec<PackedFrame>,
}

impl Draft {
    /// Adds a picture and returns its number.
    pub(super) fn push(
        &mut self,
        label: &[u8],
        size: [u32; 2],
        frames: &[PackedFrame],
        thumbnail: &Thumbnail,
    ) -> u32 {
        self.records.push(Record {
            size,
            first_feature: self.frames.len() as u32,
            features: frames.len() as u32,
            label_start: self.labels.len() as u64,
            label_end: (self.labels.len() + label.len()) as u64,
        });
        self.labels.extend_from_slice(label);
        self.thumbnails.push(*thumbnail);
        self.frames.extend_from_slice(frames);
        self.records.len() as u32 - 1
    }

    /// The segment whose tree is `tree` with its ids renumbered and `arrivals` inserted.
    pub(super) fn finish(
        self,
        tree: &KMeansTree<Hamming>,
        renumber: impl Fn(u32) -> Option<u32> + Sync,
        arrivals: Arrivals,
        params: &KMeansParams,
    ) -> Result<Segment, StoreError> {
        let tree = tree.update(renumber, arrivals.codes.into_flattened(), arrivals.ids, params);
        let Parts { nodes, centers, points, ids, .. } =
            tree.expect("the settings and the number of pictures were checked").into_parts();
        let owners = Array::from(ids);
        let mut slots = vec![0; self.frames.len()];
        for (slot, &owner) in (0..).zip(owners.all()?) {
            let record = &self.records[FeatureId(owner).picture() as usize];
            let own = &mut slots[record.first_feature as usize..][..record.features as usize];
            let stray = || owners.damaged("a code has no feature");
            *own.get_mut(FeatureId(owner).feature()).ok_or_else(stray)? = slot;
        }
        Ok(Segment {
            records: self.records.into(),
            labels: self.labels.into(),
            thumbnails: self.thumbnails.into(),
            frames: self.frames.into(),
            slots: slots.into(),
            nodes: nodes.into(),
            centers: centers.into(),
            codes: points.into(),
            owners,
            removed: BTreeSet::new(),
        })
    }
}

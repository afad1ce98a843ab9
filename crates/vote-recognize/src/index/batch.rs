//! Pictures on their way into a segment, already in the arrays that it will have.

use super::code_tree::Arrivals;
use super::contents::Index;
use super::draft::SegmentDraft;
use super::ids::{FeatureId, MAX_PICTURES};
use crate::error::Error;
use crate::label::Label;
use crate::reference::Reference;

/// Pictures to add to an index together.
///
/// A `Vec` of them converts into one. Pushing each as soon as it is described needs half the memory,
/// and one from [`Index::batch`] stays within that index's bound.
#[derive(Debug, Default)]
pub struct Batch {
    pub(super) draft: SegmentDraft,
    pub(super) arrivals: Arrivals,
    /// Each picture's id, and the fingerprint of the index that described it.
    pub(super) members: Vec<(String, u64)>,
}

impl Index {
    /// An empty batch, which moves to temporary files if it outgrows this index's memory.
    pub fn batch(&self) -> Batch {
        let (draft, arrivals) =
            (SegmentDraft::within(&self.memory), Arrivals::within(&self.memory));
        Batch { draft, arrivals, members: Vec::new() }
    }
}

impl Batch {
    /// Adds a picture.
    pub fn push(&mut self, label: Label, reference: Reference) {
        // An index refuses so large a batch by its members, so the rest need not be kept.
        if self.members.len() < MAX_PICTURES {
            let Reference { size, frames, portrait, sketch, described_in, .. } = &reference;
            let number =
                self.draft.push(&label, *size, frames, portrait, sketch.as_deref(), *described_in);
            let ids = (0..reference.codes.len()).map(|feature| FeatureId::new(number, feature).0);
            self.arrivals.ids.extend(&Vec::from_iter(ids));
            self.arrivals.codes.extend(&reference.codes);
        }
        self.members.push((label.id, reference.described_by));
    }

    /// Fails if what did not fit in memory could not be written. Adding the batch would fail too.
    pub fn check(&self) -> Result<(), Error> {
        Ok(self.draft.check().and(self.arrivals.check())?)
    }

    /// The id of each picture.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.members.iter().map(|(id, _)| id.as_str())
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

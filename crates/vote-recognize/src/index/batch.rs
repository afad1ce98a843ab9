//! Pictures on their way into a segment, already in the arrays that it will have.

use super::draft::{Arrivals, SegmentDraft};
use super::ids::{FeatureId, MAX_PICTURES};
use crate::label::Label;
use crate::reference::Reference;

/// Pictures to add to an index together.
///
/// A `Vec` of them converts into one. Pushing each as soon as it is described needs half the memory.
#[derive(Debug, Default)]
pub struct Batch {
    pub(super) draft: SegmentDraft,
    pub(super) arrivals: Arrivals,
    /// Each picture's id, and the fingerprint of the index that described it.
    pub(super) members: Vec<(String, u64)>,
}

impl Batch {
    /// Adds a picture.
    pub fn push(&mut self, label: Label, reference: Reference) {
        // An index refuses so large a batch by its members, so the rest need not be kept.
        if self.members.len() < MAX_PICTURES {
            let Reference { size, frames, portrait, sketch, described_in, .. } = &reference;
            let number =
                self.draft.push(&label, *size, frames, portrait, sketch.as_deref(), *described_in);
            self.arrivals
                .ids
                .extend((0..reference.codes.len()).map(|i| FeatureId::new(number, i).0));
            self.arrivals.codes.extend(reference.codes);
        }
        self.members.push((label.id, reference.described_by));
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

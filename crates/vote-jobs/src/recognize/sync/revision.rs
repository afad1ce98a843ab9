//! Gathering all that a sync changes, to be made as one change.

use vote_recognize::{Batch, Index, Label, Reference, Source};

use super::report::{Action, Step};
use super::sides::Picture;
use crate::{Error, Progress};

/// A new table of metadata can relabel more pictures than fit in memory.
const RELABELLED_AT_ONCE: usize = 1024;

pub(super) struct Revision<'a> {
    pictures: &'a [Picture],
    dropped: Vec<usize>,
    described: Batch,
    relabelled: Vec<(usize, Label)>,
    pub(super) steps: Vec<Step>,
}

impl<'a> Revision<'a> {
    pub(super) fn of(pictures: &'a [Picture], index: &Index) -> Self {
        let (dropped, relabelled, steps) = Default::default();
        Self { pictures, dropped, described: index.batch(), relabelled, steps }
    }

    /// Adds a picture, in place of the one at `position` if there is one.
    pub(super) fn put(
        &mut self,
        position: Option<usize>,
        label: Label,
        reference: Reference,
    ) -> Result<(), Error> {
        let old = position.map(|position| &self.pictures[position].label);
        let action = if old.is_some() { Action::Replaced } else { Action::Added };
        self.steps.push(Step::new(action, &label, old));
        self.dropped.extend(position);
        self.described.push(label, reference);
        Ok(self.described.check()?)
    }

    pub(super) fn relabel(&mut self, position: usize, label: Label) {
        let old = &self.pictures[position].label;
        if is_worth_writing(&label, old) {
            self.steps.extend(Step::relabelling(&label, old));
            self.relabelled.push((position, label));
        }
    }

    /// Gives the picture at `position` the id and metadata of a file that could not be used.
    pub(super) fn keep_contents(&mut self, position: usize, label: Label) {
        let source = self.pictures[position].label.source.clone();
        self.relabel(position, Label { source, ..label });
    }

    pub(super) fn keep(&mut self, position: usize, label: Label) {
        self.steps.push(Step::new(Action::Unmatched, &label, None));
        self.relabel(position, label);
    }

    pub(super) fn remove(&mut self, position: usize) {
        self.steps.push(Step::new(Action::Removed, &self.pictures[position].label, None));
        self.dropped.push(position);
    }

    pub(super) fn apply(self, index: &mut Index, progress: Progress) -> Result<(), Error> {
        let (mut positions, labels): (Vec<usize>, Vec<Label>) = self.relabelled.into_iter().unzip();
        let mut pictures = self.described;
        let mut labels = labels.into_iter();
        for some in positions.chunks(RELABELLED_AT_ONCE) {
            for (reference, label) in index.references(some)?.into_iter().zip(&mut labels) {
                pictures.push(label, reference);
            }
        }
        positions.extend(self.dropped);
        Ok(index.revise(&positions, pictures, progress)?)
    }
}

/// Some systems give a folder another identity each time that its disk is mounted.
fn is_worth_writing(label: &Label, old: &Label) -> bool {
    let lasting =
        |label: &Label| label.source.clone().map(|source| Source { gallery_identity: 0, ..source });
    label.id != old.id || label.meta != old.meta || lasting(label) != lasting(old)
}

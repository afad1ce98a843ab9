//! Making a segment, of new pictures or of other segments.

use std::collections::BTreeSet;

use vote_core::Progress;
use vote_core::store::{Array, Keep, Spool, StoreError};
use vote_trees::kmeans::KMeansParams;

use super::code_tree::{Arrivals, CodeTree};
use super::ids::FeatureId;
use super::memory::Memory;
use super::saved;
use super::segment::{Portraits, Record, Segment};
use super::sketches::Sketches;
use crate::error::Error;
use crate::figure::Sketch;
use crate::label::Label;
use crate::portrait::Portrait;
use crate::reference::PackedFrame;

/// The codes that are read at a time.
const CHUNK: usize = 1 << 16;

/// The arrays of a segment that go picture after picture.
#[derive(Debug, Default)]
pub(super) struct SegmentDraft {
    records: Vec<Record>,
    labels: Vec<u8>,
    portraits: Spool<Portrait>,
    frames: Spool<PackedFrame>,
    described_in: Vec<u8>,
    sketched: Vec<u32>,
    sketches: Spool<Sketch>,
}

impl SegmentDraft {
    pub(super) fn within(memory: &Memory) -> Self {
        let (portraits, frames, sketches) = (memory.spool(), memory.spool(), memory.spool());
        Self { portraits, frames, sketches, ..Self::default() }
    }

    /// Adds a picture and returns its number.
    pub(super) fn push(
        &mut self,
        label: &Label,
        size: [u32; 2],
        frames: &[PackedFrame],
        portrait: &Portrait,
        sketch: Option<&Sketch>,
        described_in: u8,
    ) -> u32 {
        if let Some(sketch) = sketch {
            self.sketched.push(self.records.len() as u32);
            self.sketches.push(*sketch);
        }
        self.described_in.push(described_in);
        let label = saved::encode_label(label);
        self.records.push(Record {
            size,
            first_feature: self.frames.len() as u32,
            features: frames.len() as u32,
            label_start: self.labels.len() as u64,
            label_end: (self.labels.len() + label.len()) as u64,
        });
        self.labels.extend(label);
        self.portraits.push(*portrait);
        self.frames.extend(frames);
        self.records.len() as u32 - 1
    }

    pub(super) fn check(&self) -> Result<(), StoreError> {
        self.portraits.check().and(self.frames.check()).and(self.sketches.check())
    }

    /// The segment whose codes are in `tree`.
    pub(super) fn finish(self, tree: CodeTree, memory: &Memory) -> Result<Segment, Error> {
        Ok(Segment {
            slots: self.slots(&tree.owners, memory)?,
            records: self.records.into(),
            labels: self.labels.into(),
            portraits: Portraits::Whole(self.portraits.finish()?),
            frames: self.frames.finish()?,
            nodes: tree.nodes.into(),
            centers: tree.centers.into(),
            codes: tree.codes,
            owners: tree.owners,
            described_in: self.described_in.into(),
            sketches: Sketches::new(self.sketched.into(), self.sketches.finish()?),
            removed: BTreeSet::new(),
            id_table: Default::default(),
        })
    }

    /// For each frame, its position among `owners`. Each pass over those fills as many as memory holds.
    fn slots(&self, owners: &Array<u32>, memory: &Memory) -> Result<Array<u32>, StoreError> {
        // The tree may still be in memory.
        let at_once = (memory.working_bytes() / 2 / size_of::<u32>()).max(CHUNK);
        let filled_from = |first: usize| {
            let (mut slots, mut slot) = (vec![0; at_once.min(self.frames.len() - first)], 0);
            for chunk in owners.chunks(CHUNK) {
                for owner in chunk?.iter().copied().map(FeatureId) {
                    let record = &self.records[owner.picture() as usize];
                    if owner.feature() >= record.features as usize {
                        return Err(owners.damaged("a code has no feature"));
                    }
                    let frame = record.first_feature as usize + owner.feature();
                    if let Some(own) = slots.get_mut(frame.wrapping_sub(first)) {
                        *own = slot;
                    }
                    slot += 1;
                }
            }
            Ok(slots)
        };
        if self.frames.len() <= at_once {
            return Ok(filled_from(0)?.into());
        }
        let mut slots = memory.exhausted().spool();
        for first in (0..self.frames.len()).step_by(at_once) {
            slots.extend(&filled_from(first)?);
        }
        slots.finish()
    }
}

/// The live pictures of all `segments`. If memory allows, the codes of the later ones are inserted into
/// the first one's tree.
pub(super) fn merge(
    segments: &[&Segment],
    params: &KMeansParams,
    memory: &Memory,
    progress: Progress,
) -> Result<Segment, Error> {
    let codes: usize = segments.iter().map(|segment| segment.owners.len()).sum();
    // The old tree and the new one are in memory together.
    let keeps_first_tree = codes <= memory.codes_at_once() / 2;
    let (mut draft, mut arrivals) = (SegmentDraft::within(memory), Arrivals::within(memory));
    let mut numberings = Vec::new();
    let stage = progress.stage("merging", segments.iter().map(|one| one.live_count()).sum())?;
    for segment in segments {
        let mut numbers = vec![None; segment.records.len()];
        for picture in segment.live() {
            stage.advance(1)?;
            draft.check()?;
            let stored = segment.picture_kept(picture, Keep::Never)?;
            numbers[picture as usize] = Some(draft.push(
                &segment.label(picture)?,
                stored.size,
                &stored.frames,
                &stored.portrait,
                segment.sketches.of(picture)?.as_deref(),
                segment.described_in(picture)?,
            ));
        }
        numberings.push(move |id: u32| {
            let number = (*numbers.get(FeatureId(id).picture() as usize)?)?;
            Some(FeatureId::new(number, FeatureId(id).feature()).0)
        });
    }
    for (segment, renumber) in segments.iter().zip(&numberings).skip(keeps_first_tree.into()) {
        for (codes, owners) in segment.codes.chunks(2 * CHUNK).zip(segment.owners.chunks(CHUNK)) {
            stage.check()?;
            arrivals.check()?;
            for (&code, &owner) in codes?.as_chunks().0.iter().zip(&*owners?) {
                if let Some(id) = renumber(owner) {
                    arrivals.push(code, id);
                }
            }
        }
    }
    let tree = match keeps_first_tree {
        true => {
            arrivals.inserted_into(&segments[0].tree()?, &numberings[0], params, progress)?.into()
        }
        false => arrivals.into_tree(params, memory, progress)?,
    };
    draft.finish(tree, memory)
}

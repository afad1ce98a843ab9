//! Making a segment, of new pictures or of other segments.

use std::collections::BTreeSet;

use vote_core::Progress;
use vote_core::store::Array;
use vote_trees::kmeans::{Hamming, KMeansParams, KMeansTree, Parts};

use super::ids::FeatureId;
use super::saved;
use super::segment::{Portraits, Record, Segment};
use super::sketches::Sketches;
use crate::code::Code;
use crate::error::Error;
use crate::figure::Sketch;
use crate::label::Label;
use crate::portrait::Portrait;
use crate::reference::PackedFrame;

/// Codes on their way into a tree.
#[derive(Debug, Default)]
pub(super) struct Arrivals {
    pub(super) codes: Vec<Code>,
    pub(super) ids: Vec<u32>,
}

/// The arrays of a segment that go picture after picture.
#[derive(Debug, Default)]
pub(super) struct SegmentDraft {
    records: Vec<Record>,
    labels: Vec<u8>,
    portraits: Vec<Portrait>,
    frames: Vec<PackedFrame>,
    described_in: Vec<u8>,
    sketched: Vec<u32>,
    sketches: Vec<Sketch>,
}

impl SegmentDraft {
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
        self.sketched.extend(sketch.map(|_| self.records.len() as u32));
        self.sketches.extend(sketch);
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
        progress: Progress,
    ) -> Result<Segment, Error> {
        let tree = tree.update_with(
            renumber,
            arrivals.codes.into_flattened(),
            arrivals.ids,
            params,
            progress,
        )?;
        let Parts { nodes, centers, points, ids, .. } = tree.into_parts();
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
            portraits: Portraits::Whole(self.portraits.into()),
            frames: self.frames.into(),
            slots: slots.into(),
            nodes: nodes.into(),
            centers: centers.into(),
            codes: points.into(),
            owners,
            described_in: self.described_in.into(),
            sketches: Sketches::new(self.sketched.into(), self.sketches.into()),
            removed: BTreeSet::new(),
            id_table: Default::default(),
        })
    }
}

/// The live pictures of all `segments`, with the codes of the later ones inserted into the
/// first one's tree.
pub(super) fn merge(
    segments: &[&Segment],
    params: &KMeansParams,
    progress: Progress,
) -> Result<Segment, Error> {
    let (mut draft, mut arrivals) = (SegmentDraft::default(), Arrivals::default());
    let mut numberings = Vec::new();
    for segment in segments {
        let mut numbers = vec![None; segment.records.len()];
        for picture in segment.live() {
            let (stored, label) = (segment.picture(picture)?, segment.label(picture)?);
            let (sketch, described_in) =
                (segment.sketches.of(picture)?, segment.described_in(picture)?);
            numbers[picture as usize] = Some(draft.push(
                &label,
                stored.size,
                stored.frames,
                &stored.portrait,
                sketch,
                described_in,
            ));
        }
        numberings.push(move |id: u32| {
            let number = (*numbers.get(FeatureId(id).picture() as usize)?)?;
            Some(FeatureId::new(number, FeatureId(id).feature()).0)
        });
    }
    for (segment, renumber) in segments.iter().zip(&numberings).skip(1) {
        for (&code, &owner) in segment.codes.all()?.as_chunks().0.iter().zip(segment.owners.all()?)
        {
            if let Some(id) = renumber(owner) {
                arrivals.codes.push(code);
                arrivals.ids.push(id);
            }
        }
    }
    draft.finish(&segments[0].tree()?, &numberings[0], arrivals, params, progress)
}

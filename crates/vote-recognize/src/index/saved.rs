//! An index's header and labels as each format has them. Nothing here may change.
//!
//! Format 2 has portraits in place of thumbnails, and sources in its labels. Each of its segments says
//! which format it is in, so adding to a file in format 1 leaves what is there as it is. Format 3 adds
//! three sections to a segment, for plain pictures, and more about its source to the end of a label.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use vote_core::store::{self, Section};
use vote_features::{DescriptorKind, SiftParams};
use vote_trees::kmeans::KMeansParams;

use super::params::IndexParams;
use crate::label::{Label, Sighting, Source};

/// How many sections a segment has now.
pub(super) const SECTIONS: usize = 12;

#[derive(Serialize, Deserialize)]
pub(super) struct HeaderV3 {
    #[serde(with = "IndexParamsV1")]
    pub(super) params: IndexParams,
    pub(super) projection: Section,
    pub(super) segments: Vec<SegmentV3>,
    /// Segments of earlier states that still lie in the file, so that their pictures can be erased.
    pub(super) retired: Vec<SegmentV3>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SegmentV3 {
    pub(super) format: SegmentFormat,
    /// Those of [`SegmentV1`].
    pub(super) sections: [Section; 9],
    /// The format that described each picture, the numbers of the plain ones, and their sketches.
    pub(super) added: Option<[Section; 3]>,
    pub(super) removed: BTreeSet<u32>,
}

impl SegmentV3 {
    /// All that it has, in order.
    pub(super) fn all_sections(&self) -> impl Iterator<Item = Section> + use<> {
        self.sections.into_iter().chain(self.added.into_iter().flatten())
    }
}

impl From<HeaderV2> for HeaderV3 {
    fn from(HeaderV2 { params, projection, segments, retired }: HeaderV2) -> Self {
        let upgraded = |(format, SegmentV1 { sections, removed })| SegmentV3 {
            format,
            sections,
            added: None,
            removed,
        };
        let [segments, retired] =
            [segments, retired].map(|list| list.into_iter().map(upgraded).collect());
        Self { params, projection, segments, retired }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct HeaderV2 {
    #[serde(with = "IndexParamsV1")]
    pub(super) params: IndexParams,
    pub(super) projection: Section,
    segments: Vec<SegmentV2>,
    retired: Vec<SegmentV2>,
}

type SegmentV2 = (SegmentFormat, SegmentV1);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum SegmentFormat {
    V1,
    V2,
}

impl From<HeaderV1> for HeaderV2 {
    fn from(HeaderV1 { params, projection, segments }: HeaderV1) -> Self {
        let segments = segments.into_iter().map(|segment| (SegmentFormat::V1, segment)).collect();
        Self { params, projection, segments, retired: Vec::new() }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct HeaderV1 {
    #[serde(with = "IndexParamsV1")]
    pub(super) params: IndexParams,
    pub(super) projection: Section,
    pub(super) segments: Vec<SegmentV1>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SegmentV1 {
    /// Records, labels, thumbnails or portraits, frames, slots, nodes, centres, codes and owners.
    pub(super) sections: [Section; 9],
    pub(super) removed: BTreeSet<u32>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "IndexParams")]
struct IndexParamsV1 {
    #[serde(with = "SiftParamsV1")]
    features: SiftParams,
    #[serde(with = "KMeansParamsV1")]
    tree: KMeansParams,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "SiftParams")]
struct SiftParamsV1 {
    max_features: usize,
    max_pixels: usize,
    contrast: f32,
    edge_ratio: f32,
    scale_bias: f32,
    #[serde(with = "DescriptorKindV1")]
    descriptor: DescriptorKind,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "DescriptorKind")]
enum DescriptorKindV1 {
    Sift,
    RootSift,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "KMeansParams")]
struct KMeansParamsV1 {
    branching: usize,
    leaf_size: usize,
    sample_size: usize,
    iterations: usize,
    starts: usize,
    seed: u64,
}

type LabelV1 = (String, BTreeMap<String, String>);
type LabelV2 = (String, BTreeMap<String, String>, Option<SourceV2>);
/// Its name, gallery, size, time and hash.
type SourceV2 = (String, u64, u64, u64, u64);
/// One with no source is as in format 2.
type LabelV3 = (LabelV2, SourceV3);
/// Its stamp, its gallery's identity, the copies, and whether the id was given.
type SourceV3 = (u64, u64, Vec<[u64; 3]>, bool);

pub(super) fn encode_label(Label { id, meta, source }: &Label) -> Vec<u8> {
    let encoded = match source {
        None => store::encode(&(id, meta, None::<SourceV2>)),
        Some(own) => {
            let copies =
                own.copies.iter().map(|copy| [copy.gallery, copy.gallery_identity, copy.stem]);
            let added: SourceV3 =
                (own.stamp, own.gallery_identity, copies.collect(), own.has_given_id);
            let source = (&own.name, own.gallery, own.bytes, own.modified, own.hash);
            store::encode(&((id, meta, Some(source)), added))
        }
    };
    encoded.expect("text can always be encoded")
}

pub(super) fn decode_label(bytes: &[u8], format: SegmentFormat) -> Option<Label> {
    let (earlier, added): LabelV3 = match format {
        SegmentFormat::V1 => {
            let (id, meta) = store::decode::<LabelV1>(bytes).ok()?;
            ((id, meta, None), SourceV3::default())
        }
        SegmentFormat::V2 => store::decode::<LabelV3>(bytes)
            .ok()
            .filter(|((_, _, source), _)| source.is_some())
            .or_else(|| Some((store::decode(bytes).ok()?, SourceV3::default())))?,
    };
    let (id, meta, source) = earlier;
    let (stamp, gallery_identity, copies, has_given_id) = added;
    let sighting =
        |[gallery, gallery_identity, stem]: [u64; 3]| Sighting { gallery, gallery_identity, stem };
    let source = source.map(|(name, gallery, bytes, modified, hash)| Source {
        name,
        gallery,
        bytes,
        modified,
        hash,
        stamp,
        gallery_identity,
        copies: copies.into_iter().map(sighting).collect(),
        has_given_id,
    });
    Some(Label { id, meta, source })
}

/// A label of any format begins with it.
pub(super) fn decode_id(label: &[u8]) -> Option<&str> {
    store::leading_text(label)
}

//! An index's header and labels as format 1 has them. Nothing here may change.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use vote_core::store::{self, Section};
use vote_features::{DescriptorKind, SiftParams};
use vote_trees::kmeans::KMeansParams;

use super::{IndexParams, Label};

#[derive(Serialize, Deserialize)]
pub(super) struct HeaderV1 {
    #[serde(with = "IndexParamsV1")]
    pub(super) params: IndexParams,
    pub(super) projection: Section,
    pub(super) segments: Vec<SegmentV1>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SegmentV1 {
    /// Records, labels, thumbnails, frames, slots, nodes, centres, codes and owners.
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

pub(super) fn encode_label(Label { id, meta }: &Label) -> Vec<u8> {
    store::encode(&(id, meta)).expect("text can always be encoded")
}

pub(super) fn decode_label(bytes: &[u8]) -> Option<Label> {
    store::decode::<LabelV1>(bytes).ok().map(|(id, meta)| Label { id, meta })
}

//! A tree as it lies in memory and in files.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::Metric;

/// No tree is deeper, so recursion is safe and a search of damaged arrays ends.
pub(super) const MAX_DEPTH: usize = 96;

/// The flat arrays of a [`KMeansTree`](super::KMeansTree), for callers that store it themselves.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
#[doc(hidden)]
pub struct Parts<M: Metric> {
    /// The number of values in a point.
    pub width: usize,
    /// The nodes, root first.
    pub nodes: Vec<Node>,
    /// A row for each node: the centre of its cluster.
    pub centers: Vec<M::Value>,
    /// The points, leaf after leaf.
    pub points: Vec<M::Value>,
    /// The id of each point.
    pub ids: Vec<u32>,
}

/// A cluster: either a leaf, which is a run of points, or a run of child nodes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
#[doc(hidden)]
pub struct Node {
    pub(super) start: u32,
    pub(super) len: u32,
    /// How many points it had when it was divided; 0 for a leaf.
    pub(super) divided_at: u32,
}

impl Node {
    /// Whether it holds points rather than nodes.
    pub fn is_leaf(&self) -> bool {
        self.divided_at == 0
    }

    /// The positions of its points if it is a leaf, or else of its children.
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

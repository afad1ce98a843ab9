//! The nodes of a tree whose points do not fit in memory together.

use std::ops::Range;

use bytemuck::Zeroable;
use vote_core::{Rows, Stream};

use super::{KMeansParams, Metric, Node, Parts, cluster};

/// A tree that is grown depth first from the root, at position 0. Its caller keeps the points, and
/// either divides a node or grafts a tree there that was built in memory.
#[derive(Debug)]
#[doc(hidden)]
pub struct Trunk<M: Metric> {
    /// As in [`Parts`].
    pub nodes: Vec<Node>,
    /// As in [`Parts`].
    pub centers: Vec<M::Value>,
    width: usize,
    /// How many points the grafts have had.
    points: u32,
}

impl<M: Metric> Trunk<M> {
    /// For points of `width` values.
    pub fn new(width: usize) -> Self {
        Self {
            nodes: vec![Node::zeroed()],
            centers: vec![M::Value::zeroed(); width],
            width,
            points: 0,
        }
    }

    /// Gives children to the node at `position`, by a `sample` of its `size` points, and returns their positions.
    pub fn divide(
        &mut self,
        position: usize,
        sample: Rows<M::Value>,
        size: usize,
        params: &KMeansParams,
        stream: &mut Stream,
    ) -> Range<usize> {
        let centers = cluster::fit::<M>(sample, params.branching, params, stream);
        let (start, len) = (self.nodes.len() as u32, (centers.len() / self.width) as u32);
        self.nodes[position] = Node { start, len, divided_at: size as u32 };
        self.nodes.resize((start + len) as usize, Node::zeroed());
        self.centers.extend(centers);
        self.nodes[position].range()
    }

    /// For each of `rows`, which of `children` is nearest, counted from 0.
    pub fn nearest(&self, children: &Range<usize>, rows: Rows<M::Value>) -> Vec<u8> {
        let centers = &self.centers[children.start * self.width..children.end * self.width];
        cluster::assign::<M>(rows, centers)
    }

    /// Puts the root of `tree` at `position`. Its points follow those of the grafts before.
    pub fn graft(&mut self, position: usize, tree: &Parts<M>) {
        let (nodes_before, points_before) = (self.nodes.len() as u32 - 1, self.points);
        let moved = |node: &Node| {
            let before = if node.is_leaf() { points_before } else { nodes_before };
            Node { start: node.start + before, ..*node }
        };
        let mut nodes = tree.nodes.iter().map(moved);
        self.nodes[position] = nodes.next().expect("a tree has a root");
        self.nodes.extend(nodes);
        self.centers.extend(&tree.centers[self.width..]);
        self.points += tree.ids.len() as u32;
    }
}

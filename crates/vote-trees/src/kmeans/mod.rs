//! The hierarchical k-means tree (chapter 11.2): cluster the points, then cluster each cluster.
//!
//! Siblings lie side by side, and so do the points of a leaf, so a search is a few linear scans.

mod cluster;
mod error;
mod grow;
mod metric;
mod params;
mod parts;
mod run;
mod runs;
mod search;
mod trunk;

use std::borrow::Cow;
use std::convert::Infallible;
use std::ops::Range;

use bytemuck::Zeroable;
use serde::{Deserialize, Serialize};
use vote_core::{Progress, Rows, check_range};

pub use error::KMeansError;
pub use metric::{Euclidean, Hamming, Metric};
pub use params::KMeansParams;
#[doc(hidden)]
pub use parts::{Node, Parts};
#[doc(hidden)]
pub use search::Storage;
pub use search::{Neighbour, SearchParams, Searcher};
#[doc(hidden)]
pub use trunk::Trunk;

/// A tree over points, each with a `u32` id, for approximate nearest neighbours.
///
/// Building takes O(n log n). A search reads about `beam` leaves, however large the tree is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(bound = "", try_from = "Parts<M>")]
pub struct KMeansTree<M: Metric>(Parts<M>);

impl<M: Metric> KMeansTree<M> {
    /// A tree over `rows`, whose ids are their positions.
    pub fn build(rows: Rows<M::Value>, params: &KMeansParams) -> Result<Self, KMeansError> {
        Self::build_with(rows, params, Progress::default())
    }

    /// [`build`](Self::build), watched by `progress`.
    pub fn build_with(
        rows: Rows<M::Value>,
        params: &KMeansParams,
        progress: Progress,
    ) -> Result<Self, KMeansError> {
        let ids: Vec<u32> = (0..=u32::MAX).take(rows.len()).collect();
        Self::empty(rows.width()).update_with(Some, rows.values().to_vec(), ids, params, progress)
    }

    /// A tree with no points yet, for points of `width` values.
    pub fn empty(width: usize) -> Self {
        let (nodes, centers) = (vec![Node::zeroed()], vec![M::Value::zeroed(); width.max(1)]);
        Self(Parts { width: width.max(1), nodes, centers, points: Vec::new(), ids: Vec::new() })
    }

    /// This tree with `points`, row after row, inserted under `ids`, after each old id has been passed through
    /// `keep`, which renames it or, with `None`, removes its point.
    ///
    /// A new point joins its nearest leaf. A leaf that overflows is divided, and a cluster that has
    /// grown by a quarter is divided afresh, so a grown tree searches about as well as one built at
    /// once. The old points are copied into the new ones' arrays, so insert in batches.
    pub fn update(
        &self,
        keep: impl Fn(u32) -> Option<u32> + Sync,
        points: Vec<M::Value>,
        ids: Vec<u32>,
        params: &KMeansParams,
    ) -> Result<Self, KMeansError> {
        self.update_with(keep, points, ids, params, Progress::default())
    }

    /// [`update`](Self::update), watched by `progress`.
    pub fn update_with(
        &self,
        keep: impl Fn(u32) -> Option<u32> + Sync,
        points: Vec<M::Value>,
        ids: Vec<u32>,
        params: &KMeansParams,
        progress: Progress,
    ) -> Result<Self, KMeansError> {
        params.check()?;
        let ragged =
            KMeansError::Width { found: points.len() % self.0.width, expected: self.0.width };
        let rows = Rows::new(&points, self.0.width).or(Err(ragged))?;
        self.check(rows)?;
        if rows.len() != ids.len() {
            return Err(KMeansError::Ids { points: rows.len(), ids: ids.len() });
        }
        check_range("the number of points", self.len() + rows.len(), 0..=u32::MAX as usize)?;
        Ok(Self(grow::update(&self.0, &keep, grow::Pool { points, ids }, params, progress)?))
    }

    /// The points nearest to `query` among the leaves searched, nearest first. For many queries, a
    /// [`Searcher`] saves the allocations.
    pub fn nearest(
        &self,
        query: &[M::Value],
        params: &SearchParams,
    ) -> Result<Vec<Neighbour<M::Distance>>, KMeansError> {
        let wrong_width = KMeansError::Width { found: query.len(), expected: self.0.width };
        self.check(Rows::new(query, query.len()).or(Err(wrong_width))?)?;
        let mut searcher = Searcher::new(params)?;
        let Ok(found) = searcher.nearest(self, query);
        Ok(found.to_vec())
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.0.ids.len()
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.0.ids.is_empty()
    }

    /// The tree's arrays.
    #[doc(hidden)]
    pub fn parts(&self) -> &Parts<M> {
        &self.0
    }

    /// The tree's arrays, which `try_from` makes a tree of again.
    #[doc(hidden)]
    pub fn into_parts(self) -> Parts<M> {
        self.0
    }

    fn check(&self, rows: Rows<M::Value>) -> Result<(), KMeansError> {
        if rows.width() != self.0.width {
            return Err(KMeansError::Width { found: rows.width(), expected: self.0.width });
        }
        match rows.iter().position(|row| !M::is_finite(row)) {
            Some(row) => Err(KMeansError::NotFinite { row }),
            None => Ok(()),
        }
    }
}

impl<M: Metric> TryFrom<Parts<M>> for KMeansTree<M> {
    type Error = KMeansError;

    fn try_from(parts: Parts<M>) -> Result<Self, KMeansError> {
        let fits = |rows: usize, values: usize| rows.checked_mul(parts.width) == Some(values);
        let sized = parts.width > 0
            && fits(parts.nodes.len(), parts.centers.len())
            && fits(parts.ids.len(), parts.points.len());
        // Depth first, as it was laid out: every node and point must turn up once, in order.
        let (mut next_node, mut next_point) = (1, 0);
        let mut pending = vec![(0, 0)];
        while let Some((position, depth)) = pending.pop() {
            let node = parts.nodes.get(position).ok_or(KMeansError::Malformed)?;
            let next = if node.is_leaf() { &mut next_point } else { &mut next_node };
            let children_fit = (1..=256).contains(&node.len) && depth < parts::MAX_DEPTH;
            if node.range().start != *next || !(node.is_leaf() || children_fit) {
                return Err(KMeansError::Malformed);
            }
            *next = node.range().end;
            if !node.is_leaf() {
                pending.extend(node.range().rev().map(|child| (child, depth + 1)));
            }
        }
        let whole = sized && next_node == parts.nodes.len() && next_point == parts.ids.len();
        whole.then_some(Self(parts)).ok_or(KMeansError::Malformed)
    }
}

impl<M: Metric> Storage<M> for KMeansTree<M> {
    type Error = Infallible;

    fn nodes(&self, range: Range<usize>) -> Result<&[Node], Infallible> {
        Ok(&self.0.nodes[range])
    }

    fn centers(&self, range: Range<usize>) -> Result<&[M::Value], Infallible> {
        Ok(&self.0.centers[range.start * self.0.width..range.end * self.0.width])
    }

    fn points(&self, range: Range<usize>) -> Result<Cow<'_, [M::Value]>, Infallible> {
        Ok(self.held_points(range).into())
    }

    fn held_points(&self, range: Range<usize>) -> &[M::Value] {
        &self.0.points[range.start * self.0.width..range.end * self.0.width]
    }

    fn id(&self, position: usize) -> Result<u32, Infallible> {
        Ok(self.0.ids[position])
    }
}

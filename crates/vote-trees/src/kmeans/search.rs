//! Beam search: follow the nearest few clusters down, then scan their leaves.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use vote_core::{ParamError, check_range, prefetch};

use super::parts::MAX_DEPTH;
use super::runs::{Runs, distance_of, position_of};
use super::{Metric, Node};

/// How hard a search looks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct SearchParams {
    /// How many neighbours to return.
    pub neighbours: usize,
    /// How many clusters to follow at each level. Time and recall grow with it.
    pub beam: usize,
}

impl Default for SearchParams {
    fn default() -> Self {
        Self { neighbours: 5, beam: 4 }
    }
}

/// A point that a search found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Neighbour<D> {
    /// The id that it was inserted under.
    pub id: u32,
    /// Its distance from the query, as the [`Metric`] measures it.
    pub distance: D,
}

/// Where a search reads a tree's [`Parts`](super::Parts) from: memory, or a file that is checked as
/// it is read. Ranges count nodes or points, not values.
pub trait Storage<M: Metric> {
    /// What can go wrong in reading.
    type Error;

    /// The nodes in `range`.
    fn nodes(&self, range: Range<usize>) -> Result<&[Node], Self::Error>;
    /// The centres of the nodes in `range`.
    fn centers(&self, range: Range<usize>) -> Result<&[M::Value], Self::Error>;
    /// The points in `range`.
    fn points(&self, range: Range<usize>) -> Result<Cow<'_, [M::Value]>, Self::Error>;
    /// The same if they are in memory, and otherwise none.
    fn held_points(&self, _range: Range<usize>) -> &[M::Value] {
        &[]
    }
    /// The id of the point at `position`.
    fn id(&self, position: usize) -> Result<u32, Self::Error>;
    /// A hint that [`id`](Self::id) will soon be called with `position`.
    fn prefetch_id(&self, _position: usize) {}
}

/// The buffers for many searches on one thread.
#[derive(Debug)]
pub struct Searcher<M: Metric> {
    params: SearchParams,
    beam: Vec<(u64, Node)>,
    runs: Runs<M>,
    /// The leaves to scan, query after query.
    leaves: Vec<Range<usize>>,
    found: Vec<Neighbour<M::Distance>>,
    /// Where each query's leaves end, and later its neighbours.
    ends: Vec<usize>,
}

impl<M: Metric> Searcher<M> {
    /// Checks the settings.
    pub fn new(params: &SearchParams) -> Result<Self, ParamError> {
        check_range("neighbours", params.neighbours, 1..=65_536)?;
        check_range("beam", params.beam, 1..=65_536)?;
        Ok(Self {
            params: *params,
            beam: Vec::new(),
            runs: Runs::default(),
            leaves: Vec::new(),
            found: Vec::new(),
            ends: Vec::new(),
        })
    }

    /// The points nearest to `query` among the leaves searched, nearest first.
    ///
    /// # Panics
    ///
    /// If `query` has another length than the tree's points.
    pub fn nearest<T: Storage<M>>(
        &mut self,
        tree: &T,
        query: &[M::Value],
    ) -> Result<&[Neighbour<M::Distance>], T::Error> {
        Ok(self.nearest_each(tree, [query].into_iter())?.next().unwrap_or_default())
    }

    /// [`nearest`](Self::nearest) for each of `queries`. A hundred at a time are faster than one,
    /// because the next leaves are fetched from memory while one is scanned.
    pub fn nearest_each<'q, T: Storage<M>, Q: Iterator<Item = &'q [M::Value]> + Clone>(
        &mut self,
        tree: &T,
        queries: Q,
    ) -> Result<impl Iterator<Item = &[Neighbour<M::Distance>]> + use<'_, M, T, Q>, T::Error> {
        const AHEAD: usize = 2;
        self.leaves.clear();
        self.ends.clear();
        for query in queries.clone() {
            self.descend(tree, query)?;
            let leaves = self.beam.iter().filter(|(_, node)| node.is_leaf());
            self.leaves.extend(leaves.map(|(_, leaf)| leaf.range()));
            self.ends.push(self.leaves.len());
        }

        self.found.clear();
        let (mut scanned, mut fetched) = (0, 0);
        for (query, end) in queries.zip(&mut self.ends) {
            self.runs.reset(self.params.neighbours);
            while scanned < *end {
                while fetched < self.leaves.len().min(scanned + AHEAD + 1) {
                    // The hardware takes over once it sees a run being read.
                    let points = tree.held_points(self.leaves[fetched].clone());
                    prefetch(&points[..points.len().min(4096 / size_of::<M::Value>())]);
                    fetched += 1;
                }
                let leaf = &self.leaves[scanned];
                self.runs.add(query, &tree.points(leaf.clone())?, leaf.clone());
                scanned += 1;
            }
            let at_position = |&key: &u64| Neighbour {
                id: position_of(key),
                distance: bytemuck::cast(distance_of(key)),
            };
            let first = self.found.len();
            self.found.extend(self.runs.nearest().iter().map(at_position));
            self.found[first..].iter().for_each(|found| tree.prefetch_id(found.id as usize));
            *end = self.found.len();
        }
        for neighbour in &mut self.found {
            neighbour.id = tree.id(neighbour.id as usize)?;
        }
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        Ok(starts.zip(&self.ends).map(|(start, &end)| &self.found[start..end]))
    }

    /// The positions of the points in the leaf that `query` falls in.
    pub fn leaf<T: Storage<M>>(
        &mut self,
        tree: &T,
        query: &[M::Value],
    ) -> Result<Range<usize>, T::Error> {
        self.descend(tree, query)?;
        Ok(self.beam.iter().find(|(_, node)| node.is_leaf()).map_or(0..0, |(_, leaf)| leaf.range()))
    }

    /// Leaves the beam holding the nearest leaves.
    fn descend<T: Storage<M>>(&mut self, tree: &T, query: &[M::Value]) -> Result<(), T::Error> {
        self.beam.clear();
        self.beam.push((0, tree.nodes(0..1)?[0]));
        for _ in 0..MAX_DEPTH {
            if self.beam.iter().all(|(_, node)| node.is_leaf()) {
                break;
            }
            self.runs.reset(self.params.beam);
            for &(key, node) in &self.beam {
                if node.is_leaf() {
                    self.runs.offer(key);
                    continue;
                }
                prefetch(tree.nodes(node.range())?);
                self.runs.add(query, tree.centers(node.range())?, node.range());
            }
            self.beam.clear();
            for &key in self.runs.nearest() {
                let position = position_of(key) as usize;
                self.beam.push((key, tree.nodes(position..position + 1)?[0]));
            }
        }
        Ok(())
    }
}

//! Beam search: follow the nearest few clusters down, then scan their leaves.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::{dispatch, i32x8, prelude::*};
use fearless_simd_macros::simd;
use serde::{Deserialize, Serialize};
use vote_core::{ParamError, check_range, prefetch};

use super::grow::MAX_DEPTH;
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
    fn points(&self, range: Range<usize>) -> Result<&[M::Value], Self::Error>;
    /// The id of the point at `position`.
    fn id(&self, position: usize) -> Result<u32, Self::Error>;
}

/// The buffers for many searches on one thread.
#[derive(Debug)]
pub struct Searcher<M: Metric> {
    params: SearchParams,
    beam: Vec<(u64, Node)>,
    runs: Runs<M>,
    found: Vec<Neighbour<M::Distance>>,
}

impl<M: Metric> Searcher<M> {
    /// Checks the settings.
    pub fn new(params: &SearchParams) -> Result<Self, ParamError> {
        check_range("neighbours", params.neighbours, 1..=65_536)?;
        check_range("beam", params.beam, 1..=65_536)?;
        let runs = Runs { distances: Vec::new(), best: Vec::new(), capacity: 0 };
        Ok(Self { params: *params, beam: Vec::new(), runs, found: Vec::new() })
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
        self.descend(tree, query)?;
        let leaves = || self.beam.iter().filter(|(_, node)| node.is_leaf());
        for (_, leaf) in leaves() {
            // The hardware takes over once it sees a run being read.
            let points = tree.points(leaf.range())?;
            prefetch(&points[..points.len().min(2048 / size_of::<M::Value>())]);
        }
        self.runs.reset(self.params.neighbours);
        for (_, leaf) in leaves() {
            self.runs.scan(query, tree.points(leaf.range())?, leaf.range());
        }
        self.found.clear();
        for &key in &self.runs.best {
            let distance = bytemuck::cast((key >> 32) as u32);
            self.found.push(Neighbour { id: tree.id(key as u32 as usize)?, distance });
        }
        Ok(&self.found)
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
                match node.is_leaf() {
                    true => self.runs.offer(key),
                    false => self.runs.scan(query, tree.centers(node.range())?, node.range()),
                }
            }
            self.beam.clear();
            for &key in &self.runs.best {
                let position = key as u32 as usize;
                self.beam.push((key, tree.nodes(position..position + 1)?[0]));
            }
        }
        Ok(())
    }
}

/// The nearest few of several runs of rows.
#[derive(Debug)]
struct Runs<M: Metric> {
    distances: Vec<M::Distance>,
    /// A distance's bits above a position, so that ties go to the earlier row. Ascending.
    best: Vec<u64>,
    capacity: usize,
}

impl<M: Metric> Runs<M> {
    fn reset(&mut self, capacity: usize) {
        self.best.clear();
        self.capacity = capacity;
    }

    #[inline]
    fn scan(&mut self, query: &[M::Value], rows: &[M::Value], positions: Range<usize>) {
        let padded = positions.len().next_multiple_of(8);
        if self.distances.len() < padded {
            self.distances.resize(padded, M::Distance::zeroed());
        }
        M::distances(query, rows, &mut self.distances[..positions.len()]);
        dispatch!(vote_core::simd::level(), simd => offer_all(simd, self, positions));
    }

    /// The largest distance that can still get in.
    #[inline(always)]
    fn bound(&self) -> i32 {
        self.best.get(self.capacity - 1).map_or(i32::MAX, |key| (key >> 32) as i32)
    }

    #[inline(always)]
    fn offer(&mut self, mut key: u64) {
        // Bubbling through the whole short list has no branch to mispredict.
        for kept in &mut self.best {
            (*kept, key) = (key.min(*kept), key.max(*kept));
        }
        if self.best.len() < self.capacity {
            self.best.push(key);
        }
    }
}

#[simd]
fn offer_all<S: Simd, M: Metric>(simd: S, runs: &mut Runs<M>, positions: Range<usize>) {
    let len = positions.len();
    for start in (0..len).step_by(32) {
        let mut lanes = 0;
        for offset in (start..len.min(start + 32)).step_by(8) {
            let distances =
                i32x8::from_slice(simd, bytemuck::cast_slice(&runs.distances[offset..offset + 8]));
            lanes |= distances.simd_le(runs.bound()).to_bitmask() << (offset - start);
        }
        lanes &= (1 << (len - start).min(32)) - 1;
        while lanes != 0 {
            let row = start + lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
            let distance: u32 = bytemuck::cast(runs.distances[row]);
            runs.offer(u64::from(distance) << 32 | (positions.start + row) as u64);
        }
    }
}

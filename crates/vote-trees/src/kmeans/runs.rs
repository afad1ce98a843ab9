//! The nearest few of several runs of rows.

use std::ops::Range;

use fearless_simd::{dispatch, i32x8, prelude::*};

use super::Metric;

const LANES: usize = 8;
/// What fills a run's last vector. It is further than any row.
const PADDING: i32 = i32::MAX;

#[derive(Debug)]
pub(super) struct Runs<M: Metric> {
    /// Run after run, each starting a vector. Those beyond `starts` are left from earlier.
    distances: Vec<[M::Distance; LANES]>,
    /// The position of the first row in each vector.
    starts: Vec<u32>,
    /// Keys, ascending.
    best: Vec<u64>,
    capacity: usize,
}

impl<M: Metric> Default for Runs<M> {
    fn default() -> Self {
        Self { distances: Vec::new(), starts: Vec::new(), best: Vec::new(), capacity: 0 }
    }
}

impl<M: Metric> Runs<M> {
    pub(super) fn reset(&mut self, capacity: usize) {
        self.best.clear();
        self.starts.clear();
        self.capacity = capacity;
    }

    #[inline]
    pub(super) fn add(&mut self, query: &[M::Value], rows: &[M::Value], positions: Range<usize>) {
        let (first, vectors) = (self.starts.len(), positions.len().div_ceil(LANES));
        let padding = [bytemuck::cast(PADDING); LANES];
        if self.distances.len() < first + vectors {
            self.distances.resize(first + vectors, padding);
        }
        let room = &mut self.distances[first..first + vectors];
        if let Some(last) = room.last_mut() {
            *last = padding;
        }
        M::distances(query, rows, &mut room.as_flattened_mut()[..positions.len()]);
        self.starts.extend((0..vectors).map(|vector| (positions.start + vector * LANES) as u32));
    }

    /// Enters a row by the key that an earlier [`nearest`](Self::nearest) gave it.
    #[inline(always)]
    pub(super) fn offer(&mut self, mut key: u64) {
        // Bubbling through the whole short list has no branch to mispredict.
        for kept in &mut self.best {
            (*kept, key) = (key.min(*kept), key.max(*kept));
        }
        if self.best.len() < self.capacity {
            self.best.push(key);
        }
    }

    /// The keys of the nearest rows since the last reset.
    pub(super) fn nearest(&mut self) -> &[u64] {
        dispatch!(vote_core::simd::level(), simd => offer_all(simd, self));
        &self.best
    }
}

/// A distance's bits above a position, so that ties go to the earlier row.
#[inline(always)]
fn key_of(distance: u32, position: u32) -> u64 {
    u64::from(distance) << 32 | u64::from(position)
}

#[inline(always)]
pub(super) fn distance_of(key: u64) -> u32 {
    (key >> 32) as u32
}

#[inline(always)]
pub(super) fn position_of(key: u64) -> u32 {
    key as u32
}

#[inline(always)]
fn offer_all<S: Simd, M: Metric>(simd: S, runs: &mut Runs<M>) {
    let vectors = runs.starts.len();
    let mut bound = first_bound(
        simd,
        bytemuck::cast_slice(runs.distances[..vectors].as_flattened()),
        runs.capacity,
    );
    for first in (0..vectors).step_by(8) {
        let mut lanes = 0;
        for (i, distances) in runs.distances[first..vectors.min(first + 8)].iter().enumerate() {
            let distances = i32x8::from_slice(simd, bytemuck::cast_slice(distances));
            lanes |= distances.simd_le(bound).to_bitmask() << (i * LANES);
        }
        while lanes != 0 {
            let row = first * LANES + lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
            let distance: u32 = bytemuck::cast(runs.distances[row / LANES][row % LANES]);
            let position = runs.starts[row / LANES] + (row % LANES) as u32;
            runs.offer(key_of(distance, position));
        }
        let last = runs.best.get(runs.capacity - 1).map_or(bound, |&key| distance_of(key) as i32);
        bound = bound.min(last);
    }
}

/// A distance that `count` of `distances` reach, and few more: from the least in each of sixteen lanes.
#[inline(always)]
fn first_bound<S: Simd>(simd: S, distances: &[i32], count: usize) -> i32 {
    let mut least = [i32x8::splat(simd, PADDING); 2];
    for vector in distances.as_chunks().0 {
        least = [least[1], least[0].min(i32x8::load_array_ref(simd, vector))];
    }
    let zero = i32x8::splat(simd, 0);
    let mut ranks = [zero; 2];
    for &other in [least[0].to_array(), least[1].to_array()].as_flattened() {
        for (rank, least) in ranks.iter_mut().zip(least) {
            *rank += least.simd_ge(other).select(zero + 1, zero);
        }
    }
    let mut bound = i32x8::splat(simd, PADDING - 1);
    for (rank, least) in ranks.into_iter().zip(least) {
        bound = bound.min(rank.simd_ge(count as i32).select(least, bound));
    }
    bound.reduce_min()
}

#[cfg(test)]
mod tests {
    use vote_core::Stream;

    use super::super::Euclidean;
    use super::*;

    #[test]
    fn the_nearest_are_the_first_of_a_plain_sort() {
        let mut runs = Runs::<Euclidean>::default();
        for seed in 0..500 {
            let mut stream = Stream::new(seed, 0);
            // Few values make many ties, and some lists are longer than all the runs together.
            let (values, capacity) = (2 + stream.below(200), 1 + stream.below(24));
            runs.reset(capacity);
            let (mut plain, mut start) = (Vec::new(), 0);
            for _ in 0..stream.below(6) {
                let length = stream.below(70);
                let rows: Vec<f32> = (0..length).map(|_| stream.below(values) as f32).collect();
                runs.add(&[0.0], &rows, start..start + length);
                plain.extend(rows.iter().map(|row| (row * row).to_bits()).zip(start as u32..));
                start += length + stream.below(9);
            }
            plain.sort_unstable();
            plain.truncate(capacity);
            let fast = runs.nearest().iter().map(|&key| (distance_of(key), position_of(key)));
            assert_eq!(fast.collect::<Vec<_>>(), plain, "seed {seed}");
        }
    }
}

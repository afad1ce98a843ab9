//! A dense accumulator that is filled row by row. Only the last three rows are kept, so the totals
//! stay in the cache.

use fearless_simd::{f32x8, prelude::*, u32x8};

use super::Peak;
use super::bits::set_bits;
use super::lanes::{LANES, local_maxima, rounded_in_low_bits};

/// Neighbours vote for the same cell, and each would wait for the last. So they take turns among this
/// many totals.
const COPIES: usize = 4;

pub(crate) struct Sweep {
    cells: usize,
    min_votes: f32,
    /// The row that is being voted for.
    copies: Vec<f32>,
    /// Three finished rows, each with a vector of padding, and where they begin, the oldest first.
    totals: Vec<f32>,
    starts: [usize; 3],
    finished: i32,
    /// Those with `min_votes` in all finished rows but the last, in the order of their cells.
    pub(crate) peaks: Vec<Peak<2>>,
}

impl Sweep {
    /// For rows of at least three `cells`.
    pub(crate) fn new(cells: usize, min_votes: f32) -> Self {
        let (copies, totals) = (vec![0.0; COPIES * cells], vec![0.0; 3 * (cells + LANES)]);
        let starts = [0, 1, 2].map(|row| row * (cells + LANES));
        Self { cells, min_votes, copies, totals, starts, finished: 0, peaks: Vec::new() }
    }

    #[inline(always)]
    pub(crate) fn next_row<S: Simd>(&mut self, simd: S) -> OpenRow<'_, S> {
        let starts = std::array::from_fn(|lane| (lane % COPIES * self.cells) as u32);
        let (starts, last) = (u32x8::load_array(simd, starts), (self.cells - 1) as f32);
        OpenRow { copies: &mut self.copies, starts, last }
    }

    /// Finishes that row, finds the peaks of the one before it, and gives its totals.
    #[inline(always)]
    pub(crate) fn finish_row<S: Simd>(&mut self, simd: S) -> &[f32] {
        let (cells, [newest, above, middle]) = (self.cells, self.starts);
        let row = &mut self.totals[newest..][..cells];
        row.fill(0.0);
        for copy in self.copies.chunks_exact_mut(cells) {
            for (total, part) in row.iter_mut().zip(copy) {
                *total += std::mem::take(part);
            }
        }
        let (totals, min_votes) = (&self.totals[..], f32x8::splat(simd, self.min_votes));
        for first in (1..cells - 1).step_by(LANES) {
            let firsts = [above + first, middle + first, newest + first];
            for lane in set_bits(local_maxima(simd, totals, firsts, min_votes)) {
                let (cell, votes) =
                    ([self.finished - 1, (first + lane) as i32], totals[firsts[1] + lane]);
                self.peaks.extend((first + lane < cells - 1).then_some(Peak { cell, votes }));
            }
        }
        (self.starts, self.finished) = ([above, middle, newest], self.finished + 1);
        &totals[newest..][..cells]
    }
}

pub(crate) struct OpenRow<'a, S: Simd> {
    copies: &'a mut [f32],
    /// Where each lane's copy begins.
    starts: u32x8<S>,
    last: f32,
}

impl<S: Simd> OpenRow<'_, S> {
    /// `places` are in cells from the middle of the row. Votes beyond it pile up on its ends, which
    /// are no peaks.
    #[inline(always)]
    pub(crate) fn vote(&mut self, places: f32x8<S>, weights: f32x8<S>) {
        const LOW_BITS: u32 = (1 << 23) - 1;
        let cells = rounded_in_low_bits((places + 0.5 * self.last).max_precise(0.0).min(self.last));
        let (cells, weights) = (((cells & LOW_BITS) + self.starts).to_array(), weights.to_array());
        for lane in 0..LANES {
            self.copies[cells[lane] as usize] += weights[lane];
        }
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use fearless_simd::dispatch;

    use super::*;
    use crate::Stream;
    use crate::accumulator::lanes::is_local_maximum;

    #[test]
    fn totals_and_peaks_equal_plain_ones() {
        const CELLS: usize = 45;
        let (mut stream, mut sweep) = (Stream::new(0, 0), Sweep::new(CELLS, 5.0));
        let mut rows = vec![[0.0; CELLS]];
        for _ in 0..60 {
            let mut plain = [0.0; CELLS];
            dispatch!(crate::simd::level(), simd => {
                for _ in 0..12 {
                    let places = from_fn(|_| stream.uniform(-25.0, 25.0) as f32);
                    let weights = from_fn(|_| stream.below(3) as f32);
                    let mut row = sweep.next_row(simd);
                    row.vote(f32x8::load_array(simd, places), f32x8::load_array(simd, weights));
                    for (place, weight) in places.into_iter().zip(weights) {
                        plain[(place + 22.0).clamp(0.0, 44.0).round_ties_even() as usize] += weight;
                    }
                }
                assert_eq!(sweep.finish_row(simd), plain);
            });
            rows.push(plain);
        }
        let peak = |(row, cell): (usize, usize)| {
            let around = from_fn(|i| rows[row + i / 3][cell + i % 3 - 1]);
            let peak = Peak { cell: [row as i32, cell as i32], votes: around[4] };
            is_local_maximum(&around, 5.0).then_some(peak)
        };
        let cells = (0..59).flat_map(|row| (1..CELLS - 1).map(move |cell| (row, cell)));
        assert!(sweep.peaks.len() > 50);
        assert_eq!(sweep.peaks, cells.filter_map(peak).collect::<Vec<_>>());
    }
}

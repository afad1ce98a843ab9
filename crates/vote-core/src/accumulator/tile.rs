//! A square of 16-bit counts that fits in the cache. A large space is counted tile by tile, so that
//! its empty parts cost nothing.

use std::ops::Range;

use fearless_simd::{dispatch, f32x8, i16x16, prelude::*};

use super::bits::set_bits;
use super::lanes::{local_maxima, rounded_in_low_bits, threes};

/// A tile has this many cells a side, within a rim that overlaps its neighbours.
pub(crate) const INNER: usize = 250;
pub(crate) const RIM: usize = 3;
/// A power of two.
pub(crate) const SIDE: usize = INNER + 2 * RIM;
/// Peaks are sought one cell into the rim, or one on the border could fall between two tiles.
const SOUGHT: Range<usize> = RIM - 1..SIDE - RIM + 1;

/// By x, and then by y.
pub(crate) struct Tile(Box<[i16; SIDE * SIDE]>);

impl Tile {
    pub(crate) fn new() -> Self {
        Self(vec![0; SIDE * SIDE].try_into().expect("it has that length"))
    }

    /// Adds a vote at each place, in cells. Votes beyond the tile pile up on its rim.
    #[inline(always)]
    pub(crate) fn vote<S: Simd>(&mut self, x: f32x8<S>, y: f32x8<S>) {
        let last = (SIDE - 1) as f32;
        let (x, y) = (x.max(0.0).min(last).floor(), y.max(0.0).min(last).floor());
        let totals = &mut *self.0;
        for cell in rounded_in_low_bits(x * SIDE as f32 + y).to_array() {
            let total = &mut totals[cell as usize % (SIDE * SIDE)];
            *total = total.wrapping_add(1);
        }
    }

    pub(crate) fn votes(&self, [x, y]: [usize; 2]) -> i16 {
        self.0[x * SIDE + y]
    }

    /// The most votes in a square of a cell and three of its neighbours. The cell is not outermost.
    pub(crate) fn in_best_square(&self, [x, y]: [usize; 2]) -> i16 {
        let square = |[x, y]: [usize; 2]| {
            let cells = [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]];
            cells.into_iter().fold(0, |sum: i16, cell| sum.saturating_add(self.votes(cell)))
        };
        [[x - 1, y - 1], [x - 1, y], [x, y - 1], [x, y]].map(square).into_iter().fold(0, i16::max)
    }

    /// The local maxima that have `in_one` votes, and `in_four` in a square with three of their
    /// neighbours.
    pub(crate) fn peaks(&self, in_one: i16, in_four: i16) -> Vec<[usize; 2]> {
        dispatch!(crate::simd::level(), simd => peaks(simd, &self.0, in_one, in_four))
    }
}

#[inline(always)]
fn peaks<S: Simd>(
    simd: S,
    totals: &[i16; SIDE * SIDE],
    in_one: i16,
    in_four: i16,
) -> Vec<[usize; 2]> {
    let (in_one, mut peaks) = (i16x16::splat(simd, in_one), Vec::new());
    for first in (SOUGHT.start * SIDE..SOUGHT.end * SIDE).step_by(in_one.len()) {
        let maxima = local_maxima(simd, totals, [first - SIDE, first, first + SIDE], in_one);
        if maxima == 0 {
            continue;
        }
        let here = threes(simd, totals, first);
        let left = best_square(here, threes(simd, totals, first - SIDE));
        let right = best_square(here, threes(simd, totals, first + SIDE));
        for lane in set_bits(maxima & left.max(right).simd_ge(in_four).to_bitmask()) {
            let [x, y] = [(first + lane) / SIDE, (first + lane) % SIDE];
            peaks.extend(SOUGHT.contains(&y).then_some([x, y]));
        }
    }
    peaks
}

/// The fuller of the two squares that a cell makes with the row `beside` it.
#[inline(always)]
fn best_square<S: Simd>(here: [i16x16<S>; 3], beside: [i16x16<S>; 3]) -> i16x16<S> {
    let outer = here[0].saturating_add(beside[0]).max(here[2].saturating_add(beside[2]));
    here[1].saturating_add(beside[1]).saturating_add(outer)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stream;
    use crate::accumulator::lanes::is_local_maximum;

    #[test]
    fn vector_peaks_equal_plain_ones() {
        let (mut stream, mut tile) = (Stream::new(0, 0), Tile::new());
        tile.0.fill_with(|| stream.below(8) as i16);
        let is_peak = |&[x, y]: &[usize; 2]| {
            let around = std::array::from_fn(|i| tile.votes([x + i / 3 - 1, y + i % 3 - 1]));
            let square = |i: usize| around[i] + around[i + 1] + around[i + 3] + around[i + 4];
            is_local_maximum(&around, 6)
                && [0, 1, 3, 4].into_iter().any(|corner| square(corner) >= 19)
        };
        let plain: Vec<_> =
            SOUGHT.flat_map(|x| SOUGHT.map(move |y| [x, y])).filter(is_peak).collect();
        assert!(plain.len() > 100);
        assert_eq!(tile.peaks(6, 19), plain);
    }
}

//! Vector steps that the tuned accumulators share.

use fearless_simd::{f32x8, prelude::*, u32x8};

/// The votes that are cast together.
pub(crate) const LANES: usize = 8;

/// The nearest whole numbers to `values`, which are from 0 to 2^23, in the low 23 bits. Adding 2^23
/// leaves a float no bits for a fraction, and is quicker than converting it.
#[inline(always)]
pub(super) fn rounded_in_low_bits<S: Simd>(values: f32x8<S>) -> u32x8<S> {
    (values + 8_388_608.0).bitcast()
}

/// A vector of the totals from `first` on, between those that are one cell before and after them.
#[inline(always)]
pub(super) fn threes<S: Simd, V: SimdBase<S>>(
    simd: S,
    totals: &[V::Element],
    first: usize,
) -> [V; 3] {
    let cells = &totals[first - 1..][..V::LEN + 2];
    [
        V::from_slice(simd, &cells[..V::LEN]),
        V::from_slice(simd, &cells[1..=V::LEN]),
        V::from_slice(simd, &cells[2..]),
    ]
}

/// A bit for each local maximum with `min_votes`, among a vector of cells from `first` on. The same cells
/// of the neighbouring rows begin at `above` and `below`. Of equal neighbours, the first is the maximum.
#[inline(always)]
pub(super) fn local_maxima<S: Simd, V: SimdBase<S>>(
    simd: S,
    totals: &[V::Element],
    [above, first, below]: [usize; 3],
    min_votes: V,
) -> u64 {
    let [left, here, right]: [V; 3] = threes(simd, totals, first);
    let is_high = here.simd_ge(min_votes);
    if is_high.all_false() {
        return 0;
    }
    let (above, below): ([V; 3], [V; 3]) =
        (threes(simd, totals, above), threes(simd, totals, below));
    let before = above[0].max(above[1]).max(above[2]).max(left);
    let after = below[0].max(below[1]).max(below[2]).max(right);
    (is_high & before.simd_lt(here) & after.simd_le(here)).to_bitmask()
}

/// The plain twin of [`local_maxima`], for the middle one of three by three cells.
#[cfg(test)]
pub(super) fn is_local_maximum<T: PartialOrd>(around: &[T; 9], min_votes: T) -> bool {
    around[4] >= min_votes
        && around[..4].iter().all(|other| *other < around[4])
        && around[5..].iter().all(|other| *other <= around[4])
}

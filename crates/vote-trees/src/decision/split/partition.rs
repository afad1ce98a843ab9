//! Dividing a pool by the split that was chosen.

use super::super::pool::Item;
use super::super::ranks::Rank;
use super::sweep::Split;

/// Copies the rows that go left to the front of `divided` and the rest to its back, and returns the
/// number of the first. Each side is in order or in reverse, so columns are read in one direction.
#[inline(never)]
pub(in super::super) fn partition(
    pool: &[Item],
    divided: &mut [Item],
    split: Split,
    ranks: &[Rank],
) -> usize {
    // One below rank 0, that of a missing value, is the highest of all.
    let shift = Rank::from(split.missing_right == Some(true));
    let cut = split.cut - shift;
    let mut lefts = 0;
    for (unread, &item) in (0..pool.len()).rev().zip(pool) {
        let goes_left = ranks[item.row as usize].wrapping_sub(shift) <= cut;
        divided[lefts + std::hint::select_unpredictable(goes_left, 0, unread)] = item;
        lefts += usize::from(goes_left);
    }
    lefts
}

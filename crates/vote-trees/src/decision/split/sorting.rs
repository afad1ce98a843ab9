//! Sorting the rows, then moving them left one at a time. The cost does not grow with the classes.

use super::super::entropy::Bits;
use super::super::pool::{Item, Tally};
use super::super::ranks::{MISSING, Rank};
use super::sweep::{Column, Place, Split, either_way};

#[derive(Default)]
pub(super) struct Sorter {
    sorted: Vec<Entry>,
    left: Vec<u32>,
}

#[derive(Clone, Copy)]
#[repr(align(8))]
struct Entry {
    rank: Rank,
    slot: u16,
    weight: u16,
}

impl Sorter {
    /// Roughly in processor cycles.
    pub(super) fn cost(rows: usize) -> usize {
        rows * (24 + 4 * rows.ilog2() as usize)
    }

    #[inline(never)]
    pub(super) fn best(
        &mut self,
        pool: &[Item],
        tally: &Tally,
        column: Column,
        min_leaf: usize,
        n_log_n: impl Fn(u32) -> Bits + Copy,
    ) -> Option<Split> {
        // In a sparse table, most columns are constant in a small pool.
        let first = column.ranks[pool[0].row as usize];
        if pool.iter().all(|item| column.ranks[item.row as usize] == first) {
            return None;
        }
        self.sorted.clear();
        self.sorted.extend(pool.iter().map(|item| Entry {
            rank: column.ranks[item.row as usize],
            slot: tally.slots[usize::from(item.class)],
            weight: item.weight,
        }));
        self.sorted.sort_unstable_by_key(|entry| entry.rank);

        let sorted = &self.sorted[..];
        let mut best_among = |entries: &[Entry], missing_right| {
            // The last entry is never moved left.
            let movable = &entries[..entries.len().min((pool.len() + 1).saturating_sub(min_leaf))];
            let best = sweep(movable, tally, min_leaf, &mut self.left, n_log_n);
            best.split(|step| entries[step].rank, missing_right)
        };
        if sorted[0].rank != MISSING {
            return best_among(sorted, None);
        }
        let present = &sorted[sorted.partition_point(|entry| entry.rank == MISSING)..];
        either_way(best_among(sorted, Some(false)), best_among(present, Some(true)))
    }
}

/// The best place between two `entries` of different ranks. The rest of the pool stays on the right.
#[inline(never)]
fn sweep(
    entries: &[Entry],
    tally: &Tally,
    min_leaf: usize,
    left: &mut Vec<u32>,
    n_log_n: impl Fn(u32) -> Bits,
) -> Place {
    left.clear();
    left.resize(tally.parts.len(), 0);
    let (left, parts) = (&mut left[..], &tally.parts[..]);
    let mut order: Bits = parts.iter().map(|&(_, weight)| n_log_n(weight)).sum();
    let (mut moved, mut best) = (0, Place::NONE);
    for (step, pair) in entries.windows(2).enumerate() {
        let (slot, weight) = (usize::from(pair[0].slot), u32::from(pair[0].weight));
        let (before, right) = (left[slot], parts[slot].1 - left[slot]);
        order +=
            n_log_n(before + weight) - n_log_n(before) + n_log_n(right - weight) - n_log_n(right);
        left[slot] += weight;
        moved += weight;
        let bits = n_log_n(moved) + n_log_n(tally.total - moved) - order;
        let is_barred = (pair[0].rank == pair[1].rank) | (step + 1 < min_leaf);
        let bits = std::hint::select_unpredictable(is_barred, Bits::MAX, bits);
        best.improve(Place { cost: bits, step });
    }
    best
}

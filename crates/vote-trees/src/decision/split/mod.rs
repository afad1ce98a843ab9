//! Procedure 11.2: the best threshold on each of a few features.
//!
//! The split with the largest gain is the one whose two pools need the fewest bits. It is found by
//! a sweep over the ranks, after counting the rows into a histogram or, if that would be mostly
//! empty, sorting them. Measurements are summed into a histogram in the same way.

mod counting;
mod partition;
mod sorting;
mod sweep;
mod variance;

use super::entropy::{Bits, NLogN};
use super::pool::{Item, Tally};
pub(super) use counting::GROUP;
use counting::Histograms;
pub(super) use partition::partition;
use sorting::Sorter;
pub(super) use sweep::{Column, Split};
pub(super) use variance::{Spread, VarianceSplitter};

/// Buffers for finding splits.
pub(super) struct Splitter<'a> {
    table: &'a NLogN,
    histograms: Histograms,
    sorter: Sorter,
}

impl<'a> Splitter<'a> {
    pub(super) fn new(table: &'a NLogN, classes: usize, max_levels: usize) -> Self {
        Self { table, histograms: Histograms::new(classes, max_levels), sorter: Sorter::default() }
    }

    /// Writes the best split of `pool` on each of up to [`GROUP`] columns; `None` for one that
    /// has none with `min_leaf` rows on each side.
    #[inline(always)]
    pub(super) fn best(
        &mut self,
        pool: &[Item],
        tally: &Tally,
        columns: &[Column],
        min_leaf: usize,
        splits: &mut [Option<Split>; GROUP],
    ) {
        let table = self.table;
        // Histograms hold weights, and only sorting knows the number of rows.
        if min_leaf > 1 {
            for (split, &column) in splits.iter_mut().zip(columns) {
                *split = self.sorter.best(pool, tally, column, min_leaf, |n| table.of(n));
            }
            return;
        }
        match table.of_small(tally.total) {
            Some(n_log_n) => self.best_by(pool, tally, columns, splits, n_log_n),
            None => self.best_by(pool, tally, columns, splits, move |n| table.of(n)),
        }
    }

    #[inline(never)]
    fn best_by(
        &mut self,
        pool: &[Item],
        tally: &Tally,
        columns: &[Column],
        splits: &mut [Option<Split>; GROUP],
        n_log_n: impl Fn(u32) -> Bits + Copy,
    ) {
        let classes = tally.parts.len();
        let mut group = [Column::default(); GROUP];
        let mut places = [0; GROUP];
        let mut size = 0;
        for (place, &column) in columns.iter().enumerate() {
            if Sorter::cost(pool.len()) < Histograms::cost(pool.len(), classes, column) {
                splits[place] = self.sorter.best(pool, tally, column, 1, n_log_n);
            } else if Histograms::can_group(classes, column) {
                group[size] = column;
                places[size] = place;
                size += 1;
            } else {
                splits[place] = self.histograms.best_alone(pool, tally, column, n_log_n);
            }
        }
        if size > 0 {
            self.histograms.count_together(pool, tally, &group[..size]);
            for member in 0..size {
                splits[places[member]] =
                    self.histograms.best_of_group(tally, member, group[member], n_log_n);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use vote_core::Stream;

    use super::super::information_gain;
    use super::super::node::Node;
    use super::super::ranks::Rank;
    use super::*;

    #[test]
    fn every_way_finds_the_split_that_brute_force_does() {
        let table = NLogN::up_to(40);
        let n_log_n = |n| table.of(n);
        let mut splitter = Splitter::new(&table, 5, 70);
        for seed in 0..2000 {
            let mut stream = Stream::new(seed, 0);
            let (rows, classes, levels) =
                (2 + stream.below(40), 2 + stream.below(4), 2 + stream.below(68));
            let ranks: Vec<Rank> = (0..rows).map(|_| stream.below(levels) as Rank).collect();
            let item = |row| Item {
                row,
                class: stream.below(classes) as u16,
                weight: 1 + stream.below(3) as u16,
            };
            let pool: Vec<Item> = (0..rows as u32).map(item).collect();
            let tally = Tally::of(&pool, 5);
            let column = Column { ranks: &ranks, levels };
            let group = &[column; GROUP][..=seed as usize % GROUP];

            let gain = |cut, missing_right| {
                let mut sides = [[0; 5]; 2];
                for item in &pool {
                    let right =
                        Node::split(0, cut, missing_right, 0).sends_right(ranks[item.row as usize]);
                    sides[usize::from(right)][usize::from(item.class)] += usize::from(item.weight);
                }
                (!sides.contains(&[0; 5])).then(|| information_gain(&sides[0], &sides[1]))
            };
            let every = (0..levels as Rank).flat_map(|cut| [gain(cut, false), gain(cut, true)]);
            let best = every.flatten().max_by(f64::total_cmp);
            let mut found = [None; GROUP];
            splitter.best(&pool, &tally, group, 1, &mut found);
            let mut found = found[..group.len()].to_vec();
            splitter.histograms.count_together(&pool, &tally, group);
            for member in 0..group.len() {
                found.push(splitter.histograms.best_of_group(&tally, member, column, n_log_n));
            }
            found.push(splitter.histograms.best_alone(&pool, &tally, column, n_log_n));
            found.push(splitter.sorter.best(&pool, &tally, column, 1, n_log_n));
            for found in found {
                let found =
                    found.map(|split| gain(split.cut, split.missing_right == Some(true)).unwrap());
                assert_eq!(found.is_some(), best.is_some(), "seed {seed}");
                assert!(
                    found.zip(best).is_none_or(|(found, best)| best - found < 1e-6),
                    "seed {seed}"
                );
            }
        }
    }
}

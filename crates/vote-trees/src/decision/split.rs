//! Procedure 11.2: the best threshold on one feature.
//!
//! The split with the largest gain is the one whose two pools need the fewest bits.

use super::entropy::{Bits, NLogN};
use super::ranks::{MISSING, Rank};

/// The most counts in a histogram of classes by rank. Past it, sorting is quicker.
const MAX_HISTOGRAM: usize = 1 << 18;

/// A training row in a pool.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Item {
    pub(super) row: u32,
    pub(super) class: u16,
    pub(super) weight: u16,
}

/// The weight of each class in a pool.
#[derive(Debug, Default)]
pub(super) struct Tally {
    pub(super) weights: Vec<u32>,
    /// The classes whose weight is not 0.
    pub(super) present: Vec<u16>,
    pub(super) total: u32,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Split {
    /// The bits that both pools need.
    pub(super) bits: Bits,
    /// Ranks above this go right.
    pub(super) cut: Rank,
    pub(super) missing_right: bool,
}

impl Tally {
    pub(super) fn count(&mut self, pool: &[Item]) {
        self.present.drain(..).for_each(|class| self.weights[usize::from(class)] = 0);
        if self.weights.len() <= pool.len() * 4 {
            pool.iter()
                .for_each(|item| self.weights[usize::from(item.class)] += u32::from(item.weight));
            self.present.extend(
                (0..).zip(&self.weights).filter(|&(_, &weight)| weight > 0).map(|(class, _)| class),
            );
        } else {
            for item in pool {
                let weight = &mut self.weights[usize::from(item.class)];
                if *weight == 0 {
                    self.present.push(item.class);
                }
                *weight += u32::from(item.weight);
            }
        }
        self.total = self.classes().map(|(_, weight)| weight).sum();
    }

    pub(super) fn classes(&self) -> impl Iterator<Item = (usize, u32)> {
        self.present.iter().map(|&class| (class.into(), self.weights[usize::from(class)]))
    }

    pub(super) fn bits(&self, table: &NLogN) -> Bits {
        table.of(self.total) - self.classes().map(|(_, weight)| table.of(weight)).sum::<Bits>()
    }
}

/// The state of a sweep over the ranks, once it has passed one of them.
#[derive(Debug, Clone, Copy, Default)]
struct Step {
    /// The sum of n log n over each class in each pool.
    order: Bits,
    left: u32,
    rank: Rank,
}

/// Buffers for finding splits. Between calls, the counts in them are all 0.
pub(super) struct Splitter<'a> {
    table: &'a NLogN,
    histogram: Vec<u32>,
    occupied: Vec<u64>,
    left: Vec<u32>,
    keys: Vec<u64>,
    steps: Vec<Step>,
}

impl<'a> Splitter<'a> {
    pub(super) fn new(table: &'a NLogN, classes: usize, max_levels: usize) -> Self {
        Self {
            table,
            histogram: vec![0; (classes * max_levels).min(MAX_HISTOGRAM)],
            occupied: vec![0; max_levels.div_ceil(64)],
            left: vec![0; classes],
            keys: Vec::new(),
            steps: Vec::new(),
        }
    }

    /// The best split of `pool` on a column of `levels` ranks; `None` if it is constant there.
    pub(super) fn best(
        &mut self,
        pool: &[Item],
        tally: &Tally,
        ranks: &[Rank],
        levels: usize,
    ) -> Option<Split> {
        let counting_cost = levels / 64 + levels.min(pool.len()) * tally.present.len();
        if counting_cost < 12 * pool.len() && tally.weights.len() * levels <= MAX_HISTOGRAM {
            self.by_counting(pool, tally, ranks, levels)
        } else {
            self.by_sorting(pool, tally, ranks)
        }
    }

    /// Counts each class at each rank, then sweeps one class at a time.
    fn by_counting(
        &mut self,
        pool: &[Item],
        tally: &Tally,
        ranks: &[Rank],
        levels: usize,
    ) -> Option<Split> {
        let histogram = &mut self.histogram[..];
        let mut count = |item: &Item| {
            let rank = usize::from(ranks[item.row as usize]);
            histogram[usize::from(item.class) * levels + rank] += u32::from(item.weight);
            rank
        };
        let occupied = &mut self.occupied[..levels.div_ceil(64)];
        if 2 * pool.len() > levels * tally.present.len() {
            pool.iter().for_each(|item| _ = count(item));
            for (class, _) in tally.classes() {
                for (word, counts) in
                    occupied.iter_mut().zip(histogram[class * levels..][..levels].chunks(64))
                {
                    *word |= counts
                        .iter()
                        .rev()
                        .fold(0, |bits, &count| bits << 1 | u64::from(count > 0));
                }
            }
        } else {
            pool.iter().map(count).for_each(|rank| occupied[rank / 64] |= 1 << (rank % 64));
        }
        self.steps.clear();
        for (word, bits) in occupied.iter_mut().enumerate() {
            while *bits != 0 {
                self.steps.push(Step {
                    rank: (word * 64) as Rank + bits.trailing_zeros() as Rank,
                    order: 0,
                    left: 0,
                });
                *bits &= *bits - 1;
            }
        }

        let table = self.table;
        let mut sweep = |steps: &mut [Step], clear: bool| {
            for (class, total) in tally.classes() {
                let (counts, mut left) = (&mut histogram[class * levels..][..levels], 0);
                for step in steps.iter_mut() {
                    let count = &mut counts[usize::from(step.rank)];
                    left += if clear { std::mem::take(count) } else { *count };
                    step.order += table.of(left) + table.of(total - left);
                    step.left += left;
                }
            }
        };
        let mut missing_right = None;
        if self.steps[0].rank == MISSING {
            sweep(&mut self.steps[1..], false);
            missing_right = choose(&self.steps[1..], tally.total, table, Some(true));
            self.steps
                .iter_mut()
                .for_each(|step| *step = Step { rank: step.rank, order: 0, left: 0 });
        }
        sweep(&mut self.steps, true);
        either_way(&self.steps, tally.total, table, missing_right)
    }

    /// Sorts the rows, then moves them left one at a time. The cost does not grow with the classes.
    fn by_sorting(&mut self, pool: &[Item], tally: &Tally, ranks: &[Rank]) -> Option<Split> {
        let key = |item: &Item| {
            u64::from(ranks[item.row as usize]) << 32
                | u64::from(item.class) << 16
                | u64::from(item.weight)
        };
        self.keys.clear();
        self.keys.extend(pool.iter().map(key));
        self.keys.sort_unstable_by_key(|key| key >> 32);

        let missing = self.keys.partition_point(|key| key >> 32 == u64::from(MISSING));
        let mut missing_right = None;
        if missing > 0 {
            self.sweep_sorted(missing, tally);
            missing_right = choose(&self.steps, tally.total, self.table, Some(true));
        }
        self.sweep_sorted(0, tally);
        either_way(&self.steps, tally.total, self.table, missing_right)
    }

    fn sweep_sorted(&mut self, first: usize, tally: &Tally) {
        let (table, keys) = (self.table, &self.keys[first..]);
        let mut order: Bits = tally.classes().map(|(_, weight)| table.of(weight)).sum();
        let (mut moved, mut passed) = (0, 0);
        self.steps.resize(keys.len(), Step::default());
        for (i, &key) in keys.iter().enumerate() {
            let (rank, class, weight) =
                ((key >> 32) as Rank, usize::from((key >> 16) as u16), u32::from(key as u16));
            let (left, right) = (self.left[class], tally.weights[class] - self.left[class]);
            order += table.of(left + weight) - table.of(left) + table.of(right - weight)
                - table.of(right);
            self.left[class] += weight;
            moved += weight;
            self.steps[passed] = Step { order, left: moved, rank };
            passed += usize::from(keys.get(i + 1).is_none_or(|next| next >> 32 != key >> 32));
        }
        self.steps.truncate(passed);
        tally.classes().for_each(|(class, _)| self.left[class] = 0);
    }
}

/// The better of the sweep with missing values on the left, and the best with them on the right.
fn either_way(
    steps: &[Step],
    total: u32,
    table: &NLogN,
    missing_right: Option<Split>,
) -> Option<Split> {
    let missing_left = choose(steps, total, table, (steps[0].rank == MISSING).then_some(false))?;
    Some(missing_right.filter(|split| split.bits < missing_left.bits).unwrap_or(missing_left))
}

/// The best place between two steps. If training saw no missing value here, any that turns up
/// later follows the larger pool.
#[inline]
fn choose(steps: &[Step], total: u32, table: &NLogN, missing_right: Option<bool>) -> Option<Split> {
    let (mut bits, mut best) = (Bits::MAX, 0);
    for (i, step) in steps.split_last()?.1.iter().enumerate() {
        let needed = table.of(step.left) + table.of(total - step.left) - step.order;
        best = std::hint::select_unpredictable(needed < bits, i, best);
        bits = bits.min(needed);
    }
    let (last_left, first_right) = (steps[best], steps.get(best + 1)?.rank);
    Some(Split {
        bits,
        cut: if last_left.rank == MISSING {
            MISSING
        } else {
            last_left.rank.midpoint(first_right - 1)
        },
        missing_right: missing_right.unwrap_or(last_left.left < total - last_left.left),
    })
}

#[cfg(test)]
mod tests {
    use vote_core::Stream;

    use super::super::information_gain;
    use super::super::node::Node;
    use super::*;

    #[test]
    fn both_ways_find_the_split_that_brute_force_does() {
        let table = NLogN::up_to(40);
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
            let mut tally = Tally { weights: vec![0; 5], ..Tally::default() };
            tally.count(&pool);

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
            for found in [
                splitter.by_counting(&pool, &tally, &ranks, levels),
                splitter.by_sorting(&pool, &tally, &ranks),
            ] {
                let found = found.map(|split| gain(split.cut, split.missing_right).unwrap());
                assert_eq!(found.is_some(), best.is_some(), "seed {seed}");
                assert!(
                    found.zip(best).is_none_or(|(found, best)| best - found < 1e-6),
                    "seed {seed}"
                );
            }
        }
    }
}

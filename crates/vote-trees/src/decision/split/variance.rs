//! Summing the labels at each rank, then sweeping the ranks that occur.

use super::super::pool::Item;
use super::super::ranks::{MISSING, Rank};
use super::GROUP;
use super::sweep::{Column, Cost, Place, Split, either_way};

/// How the labels of a pool differ from one of them.
#[derive(Default)]
pub(in super::super) struct Spread {
    /// Of each item, times its weight.
    pub(in super::super) errors: Vec<f64>,
    pub(in super::super) sum: f64,
    pub(in super::super) squares: f64,
    pub(in super::super) weight: u32,
}

impl Spread {
    pub(in super::super) fn gain(&self, split: Split) -> f64 {
        let before = self.squares - self.sum * self.sum / f64::from(self.weight);
        (before - f64::from_bits(split.cost as u64)).max(0.0)
    }
}

#[derive(Clone, Copy, Default)]
struct Bin {
    sum: f64,
    weight: u32,
    rows: u32,
}

/// Between calls, the bins and the marks are all 0.
pub(in super::super) struct VarianceSplitter {
    /// For each column of a group, by rank.
    bins: [Vec<Bin>; GROUP],
    /// A bit for each of those that holds anything.
    marks: [Vec<u64>; GROUP],
    steps: Vec<Rank>,
}

impl VarianceSplitter {
    pub(in super::super) fn new(max_levels: usize) -> Self {
        Self {
            bins: std::array::from_fn(|_| vec![Bin::default(); max_levels]),
            marks: std::array::from_fn(|_| vec![0; max_levels.div_ceil(64)]),
            steps: Vec::new(),
        }
    }

    pub(in super::super) fn best(
        &mut self,
        pool: &[Item],
        spread: &Spread,
        columns: &[Column],
        min_leaf: usize,
        splits: &mut [Option<Split>; GROUP],
    ) {
        match columns.len() {
            1 => self.count::<1>(pool, spread, columns),
            2 => self.count::<2>(pool, spread, columns),
            3 => self.count::<3>(pool, spread, columns),
            _ => self.count::<GROUP>(pool, spread, columns),
        }
        for (member, &column) in columns.iter().enumerate() {
            self.take_steps(pool, member, column);
            let (steps, bins) = (&self.steps[..], &mut self.bins[member][..]);
            let sides = min_leaf as u32..=pool.len().saturating_sub(min_leaf) as u32;
            let best_among = |steps: &[Rank], missing_right| {
                sweep(steps, bins, spread, &sides).split(|step| steps[step], missing_right)
            };
            splits[member] = match steps {
                [_] => None,
                [MISSING, present @ ..] => {
                    either_way(best_among(steps, Some(false)), best_among(present, Some(true)))
                }
                _ => best_among(steps, None),
            };
            steps.iter().for_each(|&rank| bins[usize::from(rank)] = Bin::default());
        }
    }

    /// Rows often share a rank, and then each sum waits for the last; the other columns fill that wait.
    #[inline(never)]
    fn count<const N: usize>(&mut self, pool: &[Item], spread: &Spread, columns: &[Column]) {
        let (mut bins, mut marks) = (self.bins.iter_mut(), self.marks.iter_mut());
        let mut members: [_; N] = std::array::from_fn(|member| {
            let (bins, marks) = bins.next().zip(marks.next()).expect("there is a group of them");
            (columns[member].ranks, &mut bins[..], &mut marks[..])
        });
        let has_many_rows = columns.iter().all(|it| it.levels <= pool.len());
        for (item, &error) in pool.iter().zip(&spread.errors) {
            for (ranks, bins, marks) in &mut members {
                let rank = usize::from(ranks[item.row as usize]);
                let bin = &mut bins[rank];
                *bin = Bin {
                    sum: bin.sum + error,
                    weight: bin.weight + u32::from(item.weight),
                    rows: bin.rows + 1,
                };
                if !has_many_rows {
                    marks[rank / 64] |= 1 << (rank % 64);
                }
            }
        }
        // With more rows than bins, the marks are quicker read from the bins.
        for ((_, bins, marks), column) in members.iter_mut().zip(columns).filter(|_| has_many_rows)
        {
            for (word, bins) in marks.iter_mut().zip(bins[..column.levels].chunks(64)) {
                *word = bins.iter().rev().fold(0, |word, bin| word << 1 | u64::from(bin.rows > 0));
            }
        }
    }

    /// Lists the ranks that occur in `column`, in order, and clears their marks.
    #[inline(always)]
    fn take_steps(&mut self, pool: &[Item], member: usize, column: Column) {
        const WORDS_A_ROW: usize = 8;
        let marks = &mut self.marks[member][..column.levels.div_ceil(64)];
        self.steps.clear();
        if marks.len() > WORDS_A_ROW * pool.len() {
            self.steps.extend(pool.iter().map(|item| column.ranks[item.row as usize]));
            self.steps.sort_unstable();
            self.steps.dedup();
            return self.steps.iter().for_each(|&rank| marks[usize::from(rank) / 64] = 0);
        }
        for (first, word) in (0..).step_by(64).zip(marks) {
            let mut word = std::mem::take(word);
            while word != 0 {
                self.steps.push((first + word.trailing_zeros()) as Rank);
                word &= word - 1;
            }
        }
    }
}

/// The best place between `steps` that has a number of rows within `sides` on its left.
#[inline(always)]
fn sweep(
    steps: &[Rank],
    bins: &[Bin],
    spread: &Spread,
    sides: &std::ops::RangeInclusive<u32>,
) -> Place {
    let (mut left, mut best) = (Bin::default(), Place::NONE);
    for (step, &rank) in steps[..steps.len() - 1].iter().enumerate() {
        let bin = bins[usize::from(rank)];
        left = Bin {
            sum: left.sum + bin.sum,
            weight: left.weight + bin.weight,
            rows: left.rows + bin.rows,
        };
        let [left_weight, right_weight] = [left.weight, spread.weight - left.weight].map(f64::from);
        let right_sum = spread.sum - left.sum;
        let explained = (left.sum * left.sum * right_weight + right_sum * right_sum * left_weight)
            / (left_weight * right_weight);
        // Floats that are not negative are in the order of their bits.
        let cost = ((spread.squares - explained).to_bits() as Cost).max(0);
        let cost = std::hint::select_unpredictable(sides.contains(&left.rows), cost, Cost::MAX);
        best.improve(Place { cost, step });
    }
    best
}

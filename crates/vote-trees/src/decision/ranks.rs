//! Columns as ranks among their thresholds.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use vote_core::Rows;
use vote_core::classify::Training;

/// 0 for a missing value. Otherwise 1, plus the number of thresholds below the value or the
/// number of its category.
pub(super) type Rank = u16;
pub(super) const MISSING: Rank = 0;
pub(super) const MAX_THRESHOLDS: usize = 65_000;

/// How one column's values become ranks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Ranking {
    /// Ascending.
    Thresholds(#[serde(with = "vote_core::raw")] Vec<f64>),
    Categories(usize),
}

impl Ranking {
    /// The ranking of each column of `training`, and the column's ranks under it.
    pub(super) fn of_columns<L: Copy + Sync>(
        training: &Training<L>,
        max_thresholds: usize,
    ) -> (Vec<Self>, Vec<Vec<Rank>>) {
        /// Columns read together: a cache line of each row.
        const GROUP: usize = 8;
        let rows = training.rows();
        let group = GROUP.min(rows.width().div_ceil(rayon::current_num_threads()));
        let groups = (0..rows.width()).into_par_iter().step_by(group).flat_map_iter(|first| {
            let mut columns = vec![Vec::new(); group.min(rows.width() - first)];
            columns.iter_mut().for_each(|column| column.reserve(rows.len()));
            for row in rows.iter() {
                columns
                    .iter_mut()
                    .zip(&row[first..])
                    .for_each(|(column, &value)| column.push(value));
            }
            columns.into_iter().zip(first..).map(|(values, column)| {
                let ranking = match training.categories(column) {
                    0 => Self::Thresholds(thresholds(&values, max_thresholds)),
                    count => Self::Categories(count),
                };
                let mut ranks = Vec::with_capacity(values.len());
                for values in values.chunks(BATCH) {
                    ranks
                        .extend(&ranking.rank(|i| values[i.min(values.len() - 1)])[..values.len()]);
                }
                (ranking, ranks)
            })
        });
        groups.collect::<Vec<_>>().into_iter().unzip()
    }

    /// One more than the highest rank.
    pub(super) fn levels(&self) -> usize {
        match self {
            Self::Thresholds(thresholds) => thresholds.len() + 2,
            Self::Categories(count) => count + 1,
        }
    }

    /// Whether its ranks stay below those that mark leaves.
    pub(super) fn is_sound(&self) -> bool {
        match self {
            Self::Thresholds(thresholds) => thresholds.len() < MAX_THRESHOLDS + 500,
            Self::Categories(count) => *count <= MAX_THRESHOLDS,
        }
    }

    /// Writes the ranks of `rows` into `ranks`, a row every `stride`.
    pub(super) fn rank_rows(rankings: &[Self], rows: Rows, stride: usize, ranks: &mut [Rank]) {
        for (column, ranking) in rankings.iter().enumerate() {
            for (rows, ranks) in rows.blocks(BATCH).zip(ranks.chunks_mut(BATCH * stride)) {
                let last = rows.len() - 1;
                let ranked = ranking.rank(|i| rows.row(i.min(last))[column]);
                ranks.chunks_mut(stride).zip(ranked).for_each(|(row, rank)| row[column] = rank);
            }
        }
    }

    /// Several binary searches in step, so that each hides the others' waits.
    #[inline]
    fn rank(&self, value: impl Fn(usize) -> f64) -> [Rank; BATCH] {
        let values: [f64; BATCH] = std::array::from_fn(value);
        let thresholds = match self {
            Self::Thresholds(thresholds) => thresholds,
            &Self::Categories(count) => {
                let is_known =
                    |value: f64| value == value as usize as f64 && (value as usize) < count;
                return values
                    .map(|value| if is_known(value) { value as Rank + 1 } else { MISSING });
            }
        };
        let (mut below, mut open) = ([0; BATCH], thresholds.len() + 1);
        while open > 1 {
            let half = open / 2;
            for (below, &value) in below.iter_mut().zip(&values) {
                *below = std::hint::select_unpredictable(
                    thresholds[*below + half - 1] < value,
                    *below + half,
                    *below,
                );
            }
            open -= half;
        }
        std::array::from_fn(|i| if values[i].is_nan() { MISSING } else { below[i] as Rank + 1 })
    }
}

const BATCH: usize = 8;

/// Values midway between neighbouring `values`: all of them, or about `limit`.
fn thresholds(values: &[f64], limit: usize) -> Vec<f64> {
    // Integers sort faster, and flipping a negative float's bits puts it in its place among them.
    let flip = |bits: i64| bits ^ ((bits >> 63) as u64 >> 1) as i64;
    let present = values.iter().filter(|value| !value.is_nan());
    let mut sorted: Vec<i64> = present.map(|value| flip((value + 0.0).to_bits() as i64)).collect();
    sorted.sort_unstable();
    let mut gaps: Vec<usize> =
        (1..sorted.len()).filter(|&at| sorted[at - 1] != sorted[at]).collect();

    if gaps.len() > limit {
        // Evenly over the gaps, so that one common value wastes none, and beside each such value.
        let step = gaps.len() as f64 / (limit + 1) as f64;
        let mut chosen: Vec<usize> =
            (1..=limit).map(|i| gaps[(i as f64 * step) as usize]).collect();
        let common =
            gaps.windows(2).filter(|pair| pair[1] - pair[0] > sorted.len() / limit.min(128));
        chosen.extend(common.flatten());
        // A rare class often lives far out in a tail.
        let tails = (0..).map(|power| (1 << power) - 1).take_while(|&depth| (depth as f64) < step);
        chosen.extend(tails.flat_map(|depth| [gaps[depth], gaps[gaps.len() - 1 - depth]]));
        chosen.sort_unstable();
        chosen.dedup();
        gaps = chosen;
    }
    let between = |at: usize| {
        let [low, high] = [at - 1, at].map(|at| f64::from_bits(flip(sorted[at]) as u64));
        let middle = low / 2.0 + high / 2.0;
        if (low..high).contains(&middle) { middle } else { low }
    };
    gaps.into_iter().map(between).collect()
}

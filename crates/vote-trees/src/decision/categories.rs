//! Categories have no order, so each tree gives them the one that best separates its own rows'
//! labels, and then splits them as it does numbers. With two classes no subset does better.

use super::pool::Item;
use super::ranks::{MISSING, Rank};

/// A column of no more categories than this has no rare ones.
const FEW: usize = 16;
/// Above this share of rows with a category of their own, trees must learn what to do without one.
const OFTEN_UNSEEN: f64 = 0.05;
/// A category with this many rows in a tree's pool always counts.
const ENOUGH_ROWS: f64 = 4.0;

/// How many rows of a category say as much of its next row as the whole table does.
///
/// Its score is shrunk towards the mean by so many rows, and with fewer it counts as missing.
/// Otherwise a column of names would sort the training rows perfectly, and teach nothing.
#[derive(Debug, Clone, Default)]
pub(super) struct Rarity {
    prior_rows: f64,
    /// The ranks of the categories that stand in for those that training has not seen.
    unseen: Vec<usize>,
}

impl Rarity {
    /// Empirical Bayes, from how much more alike two rows of one rare category are than any two.
    /// `distance` is the squared difference of two rows' labels.
    pub(super) fn of(
        ranks: &[Rank],
        levels: usize,
        copies: &[[usize; 2]],
        distance: impl Fn(usize, usize) -> f64,
    ) -> Self {
        const STANDARD_ERRORS: f64 = 2.0;
        const OFFSETS: usize = 7;
        /// Even pairs that all agree leave this much of the usual doubt.
        const LEAST_DOUBT: f64 = 0.5;
        if levels <= FEW + 1 {
            return Self::default();
        }
        let mut members = vec![Vec::new(); levels];
        let is_original =
            |row: &usize| copies.binary_search_by_key(row, |&[copy, _]| copy).is_err();
        (0..ranks.len())
            .filter(is_original)
            .for_each(|row| members[usize::from(ranks[row])].push(row));
        let rare = members[1..].iter().filter(|rows| rows.len() as f64 <= 2.0 * ENOUGH_ROWS);
        let pairs = Vec::from_iter(rare.flat_map(|rows| rows.windows(2)));
        let count = pairs.len();
        let within: f64 = pairs.iter().map(|pair| distance(pair[0], pair[1])).sum();
        // Several offsets, since the labels of a table may repeat with any one period.
        let across = |offset: usize| -> f64 {
            (0..count).map(|at| distance(pairs[at][0], pairs[(at + offset) % count][1])).sum()
        };
        let between = (1..=OFFSETS).map(|step| across(count * step / (OFFSETS + 1))).sum::<f64>()
            / OFFSETS as f64;
        // A handful of pairs can agree by chance.
        let unexplained = within / between
            + STANDARD_ERRORS / (count as f64).sqrt() * (within / between).sqrt().max(LEAST_DOUBT);
        let prior_rows =
            if unexplained < 1.0 { unexplained / (1.0 - unexplained) } else { ENOUGH_ROWS };

        // Good and Turing: new rows have a new category as often as training's have a lone one.
        let lone = Vec::from_iter((1..levels).filter(|&rank| members[rank].len() == 1));
        let unseen = if lone.len() as f64 > OFTEN_UNSEEN * (ranks.len() - copies.len()) as f64 {
            lone
        } else {
            Vec::new()
        };
        Self { prior_rows: prior_rows.min(ENOUGH_ROWS), unseen }
    }
}

/// The new rank for each of a column's ranks, which have `scores`.
pub(super) fn order(
    ranks: &[Rank],
    scores: &[f64],
    pool: &[Item],
    &Rarity { prior_rows, ref unseen }: &Rarity,
) -> Vec<Rank> {
    let mut rows = vec![0u32; scores.len()];
    pool.iter().for_each(|item| rows[usize::from(ranks[item.row as usize])] += 1);
    let rows = |rank: usize| f64::from(rows[rank]);
    let is_kept =
        |&rank: &usize| rows(rank) >= prior_rows.max(1.0) && unseen.binary_search(&rank).is_err();
    let mean =
        (0..scores.len()).map(|rank| rows(rank) * scores[rank]).sum::<f64>() / pool.len() as f64;
    let shrunk = |rank: usize| (scores[rank] - mean) * rows(rank) / (rows(rank) + prior_rows);

    let mut kept = Vec::from_iter((1..scores.len()).filter(is_kept));
    kept.sort_by(|&a, &b| shrunk(a).total_cmp(&shrunk(b)));
    let mut order = vec![MISSING; scores.len()];
    kept.into_iter().zip(1..).for_each(|(old, new)| order[old] = new);
    order
}

/// The weighted mean of the values in each of `groups`.
pub(super) fn means(groups: usize, values: impl Iterator<Item = (usize, f64, f64)>) -> Vec<f64> {
    let mut sums = vec![(0.0, f64::MIN_POSITIVE); groups];
    for (group, value, weight) in values {
        sums[group] = (sums[group].0 + weight * value, sums[group].1 + weight);
    }
    sums.into_iter().map(|(sum, weight)| sum / weight).collect()
}

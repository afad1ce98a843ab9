//! Categories have no order, so each tree gives them the one that best separates its own rows'
//! classes, and then splits them as it does numbers. With two classes no subset does better.

use vote_core::Stream;

use super::pool::Item;
use super::ranks::{MISSING, Rank};

/// In a column of more categories than this, the rare ones count as missing. Otherwise a column of
/// names would sort the training rows perfectly and teach nothing.
const FEW: usize = 16;
const RARE: u32 = 4;

/// The new rank for each of a column's `levels` ranks.
pub(super) fn order(
    ranks: &[Rank],
    levels: usize,
    pool: &[Item],
    classes: usize,
    stream: &mut Stream,
) -> Vec<Rank> {
    let links = || {
        pool.iter().map(|item| {
            (usize::from(ranks[item.row as usize]), usize::from(item.class), f64::from(item.weight))
        })
    };
    let mut rows = vec![0; levels];
    links().for_each(|(rank, ..)| rows[rank] += 1);

    // Reciprocal averaging: a category scores the mean of its rows' classes, and a class the mean
    // of its rows' categories. This converges on the axis along which they differ most.
    let mut class_scores: Vec<f64> = (0..classes).map(|_| stream.normal()).collect();
    let mut scores =
        means(levels, links().map(|(rank, class, weight)| (rank, class_scores[class], weight)));
    for _ in 0..if classes > 2 { 3 } else { 0 } {
        class_scores =
            means(classes, links().map(|(rank, class, weight)| (class, scores[rank], weight)));
        scores =
            means(levels, links().map(|(rank, class, weight)| (rank, class_scores[class], weight)));
    }

    let needed = if levels > FEW + 1 { RARE } else { 1 };
    let mut kept: Vec<usize> = (1..levels).filter(|&rank| rows[rank] >= needed).collect();
    kept.sort_by(|&a, &b| scores[a].total_cmp(&scores[b]));
    let mut order = vec![MISSING; levels];
    kept.into_iter().zip(1..).for_each(|(old, new)| order[old] = new);
    order
}

/// The weighted mean of the values in each of `groups`.
fn means(groups: usize, values: impl Iterator<Item = (usize, f64, f64)>) -> Vec<f64> {
    let mut sums = vec![(0.0, f64::MIN_POSITIVE); groups];
    for (group, value, weight) in values {
        sums[group] = (sums[group].0 + weight * value, sums[group].1 + weight);
    }
    sums.into_iter().map(|(sum, weight)| sum / weight).collect()
}

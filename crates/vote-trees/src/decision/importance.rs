//! Out-of-bag permutation importance (Breiman, 2001): the accuracy that a tree loses, on rows that it
//! never saw, when one column's values are swapped among them.
//!
//! A swap changes a row's way down only from the first node that sends the two values different
//! ways. So one descent finds every column that matters to a row, and the cost does not grow with
//! the width of the table.

use vote_core::Stream;

use super::node::Grown;
use super::ranks::Rank;
use super::row_set::RowSet;

/// The rows that a forest tries in all, at least. With as many, a loss of 1% of accuracy is measured
/// to about a tenth of itself.
const TRIALS: usize = 12_800;

/// For one column: the right answers that swapping made wrong, and the wrong ones that it made right.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Changes {
    lost: u32,
    won: u32,
}

/// What swapping each column does to `tree`, one of `trees`, on some of the rows `left_out`.
pub(super) fn swap_columns(
    tree: &Grown,
    trees: usize,
    columns: &[Vec<Rank>],
    labels: &[u32],
    left_out: &RowSet,
    stream: &mut Stream,
) -> Vec<Changes> {
    let mut orders = vec![None; columns.len()];
    tree.orders.iter().for_each(|(column, order)| orders[*column] = Some(order));
    let rank = |row: usize, column: usize| {
        let rank = columns[column][row];
        orders[column].map_or(rank, |order| order[usize::from(rank)])
    };
    let mut changes = vec![Changes::default(); columns.len()];
    // Each column that would turn the row off its way, with the node that it would go to.
    let mut turns: Vec<(usize, u32)> = Vec::new();

    let wanted = TRIALS.div_ceil(trees).max(labels.len() / 256);
    let rows = left_out.sample(labels.len(), wanted, stream);
    // Each row takes the values of the next.
    for (&row, &donor) in rows.iter().zip(rows.iter().cycle().skip(1)) {
        turns.clear();
        let mut node = tree.nodes[0];
        while !node.is_leaf() {
            let column = node.subject();
            let [own, swapped] = [row, donor].map(|row| node.sends_right(rank(row, column)));
            if own != swapped && turns.iter().all(|turn| turn.0 != column) {
                turns.push((column, node.left + u32::from(swapped)));
            }
            node = tree.nodes[node.left as usize + usize::from(own)];
        }
        let label = labels[row] as usize;
        let was_right = node.subject() == label;
        for &(swapped, start) in &turns {
            let mut node = tree.nodes[start as usize];
            while !node.is_leaf() {
                let column = node.subject();
                let rank = rank(if column == swapped { donor } else { row }, column);
                node = tree.nodes[node.left as usize + usize::from(node.sends_right(rank))];
            }
            let is_right = node.subject() == label;
            changes[swapped].lost += u32::from(was_right && !is_right);
            changes[swapped].won += u32::from(is_right && !was_right);
        }
    }
    changes
}

/// The right answers that `column` is worth to all the trees; 0 if chance could explain them.
pub(super) fn worth<'a>(column: usize, trees: impl Iterator<Item = &'a [Changes]>) -> f64 {
    const STANDARD_ERRORS: f64 = 2.0;
    let (lost, won) = trees.fold((0.0, 0.0), |(lost, won), changes| {
        (lost + f64::from(changes[column].lost), won + f64::from(changes[column].won))
    });
    if lost - won > STANDARD_ERRORS * f64::sqrt(lost + won) { lost - won } else { 0.0 }
}

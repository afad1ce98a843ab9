//! Out-of-bag permutation importance (Breiman, 2001): the error that a tree gains, on rows that it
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

/// For one column: how much swapping added to each row's loss, summed as it is and squared.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Changes {
    sum: f64,
    squares: f64,
}

/// What swapping each column does to `tree`, one of `trees`, on some of the rows `left_out`.
/// `loss` is that of a row at a leaf.
pub(super) fn swap_columns(
    tree: &Grown,
    trees: usize,
    columns: &[Vec<Rank>],
    loss: impl Fn(usize, u32) -> f64,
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

    let wanted = TRIALS.div_ceil(trees).max(columns[0].len() / 256);
    let rows = left_out.sample(columns[0].len(), wanted, stream);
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
        let own_loss = loss(row, node.left);
        for &(swapped, start) in &turns {
            let mut node = tree.nodes[start as usize];
            while !node.is_leaf() {
                let column = node.subject();
                let rank = rank(if column == swapped { donor } else { row }, column);
                node = tree.nodes[node.left as usize + usize::from(node.sends_right(rank))];
            }
            let added = loss(row, node.left) - own_loss;
            changes[swapped].sum += added;
            changes[swapped].squares += added * added;
        }
    }
    changes
}

/// The loss that `column` saves all the trees; 0 if chance could explain it.
pub(super) fn worth<'a>(column: usize, trees: impl Iterator<Item = &'a [Changes]>) -> f64 {
    const STANDARD_ERRORS: f64 = 2.0;
    let (sum, squares) = trees.fold((0.0, 0.0), |(sum, squares), changes| {
        (sum + changes[column].sum, squares + changes[column].squares)
    });
    if sum > STANDARD_ERRORS * f64::sqrt(squares) { sum } else { 0.0 }
}

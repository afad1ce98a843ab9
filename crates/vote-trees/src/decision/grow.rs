//! Procedure 11.1: building a decision tree.

use std::borrow::Cow;
use std::ops::Range;

use vote_core::progress::Stage;
use vote_core::{Cancelled, Stream};

use super::entropy::NLogN;
use super::node::{Grown, Node, Share};
use super::ranks::{Rank, Ranking};
use super::split::{Item, Split, Splitter, Tally};
use super::{TreeParams, categories};

/// What all trees of a forest are grown from.
pub(super) struct RankedData<'a> {
    pub(super) rankings: &'a [Ranking],
    pub(super) columns: &'a [Vec<Rank>],
    pub(super) classes: usize,
    pub(super) table: NLogN,
    pub(super) params: &'a TreeParams,
}

/// A node that is yet to be split or made a leaf.
struct OpenNode {
    position: usize,
    pool: Range<usize>,
    depth: usize,
    /// How many of the first features are known to be constant in the pool.
    constants: usize,
}

/// A tree over `items`, and the bits that each column's splits gained.
pub(super) fn grow(
    data: &RankedData,
    mut items: Vec<Item>,
    stream: &mut Stream,
    stage: &Stage,
) -> Result<(Grown, Vec<f64>), Cancelled> {
    /// A pool this large takes long enough to ask first whether to go on.
    const LARGE_POOL: usize = 4096;
    stage.check()?;
    let mut tree = Grown { nodes: vec![Node::leaf(0, 0, true)], ..Grown::default() };
    let mut search = Search::new(data, &items, &mut tree, stream);
    let mut tally = Tally { weights: vec![0; data.classes], ..Tally::default() };
    let mut gains = vec![0.0; data.columns.len()];
    let mut spare = vec![Item::default(); items.len()];

    let mut open = vec![OpenNode { position: 0, pool: 0..items.len(), depth: 0, constants: 0 }];
    while let Some(OpenNode { position, pool: range, depth, mut constants }) = open.pop() {
        let pool = &mut items[range.clone()];
        tally.count(pool);
        let stop = pool.len() < data.params.min_pool
            || tally.present.len() == 1
            || depth >= data.params.max_depth;
        let best =
            if stop { None } else { search.best_split(pool, &tally, &mut constants, stream) };
        let Some((column, split)) = best else {
            make_leaf(&mut tree, position, &tally);
            continue;
        };

        if pool.len() >= LARGE_POOL {
            stage.check()?;
        }
        gains[column] += (tally.bits(&data.table) - split.bits).max(0) as f64;
        let left = tree.nodes.len();
        let node = Node::split(column, split.cut, split.missing_right, left);
        tree.nodes[position] = node;
        tree.nodes.extend([node; 2]);
        let middle = range.start + partition(pool, &mut spare, node, &search.columns[column]);
        open.push(OpenNode {
            position: left + 1,
            pool: middle..range.end,
            depth: depth + 1,
            constants,
        });
        open.push(OpenNode {
            position: left,
            pool: range.start..middle,
            depth: depth + 1,
            constants,
        });
    }
    tree.shares.sort_by_key(|share| share.leaf);
    tree.nodes.shrink_to_fit();
    Ok((tree, gains))
}

/// The search for a good split among a random subset of the features.
struct Search<'a> {
    columns: Vec<Cow<'a, [Rank]>>,
    levels: Vec<usize>,
    /// Every column, those that are constant in the current pool first.
    features: Vec<usize>,
    subset_size: usize,
    splitter: Splitter<'a>,
}

impl<'a> Search<'a> {
    /// Also records in `tree` the order that it gives each column of categories.
    fn new(data: &'a RankedData, items: &[Item], tree: &mut Grown, stream: &mut Stream) -> Self {
        let levels: Vec<usize> = data.rankings.iter().map(Ranking::levels).collect();
        let mut columns: Vec<Cow<[Rank]>> = data.columns.iter().map(Cow::from).collect();
        for (column, ranks) in columns.iter_mut().enumerate() {
            if let Ranking::Categories(_) = data.rankings[column] {
                let order = categories::order(ranks, levels[column], items, data.classes, stream);
                *ranks = ranks.iter().map(|&rank| order[usize::from(rank)]).collect();
                tree.orders.push((column, order));
            }
        }
        Self {
            features: (0..columns.len()).collect(),
            subset_size: data.params.features_a_node(columns.len()),
            splitter: Splitter::new(
                &data.table,
                data.classes,
                levels.iter().copied().max().unwrap_or(0),
            ),
            columns,
            levels,
        }
    }

    fn best_split(
        &mut self,
        pool: &[Item],
        tally: &Tally,
        constants: &mut usize,
        stream: &mut Stream,
    ) -> Option<(usize, Split)> {
        let mut best: Option<(usize, Split)> = None;
        for next in *constants..self.features.len() {
            let drawn = next + stream.below(self.features.len() - next);
            self.features.swap(next, drawn);
            let column = self.features[next];
            match self.splitter.best(pool, tally, &self.columns[column], self.levels[column]) {
                Some(split) => {
                    best = best.filter(|best| best.1.bits <= split.bits).or(Some((column, split)))
                }
                None => {
                    self.features.swap(next, *constants);
                    *constants += 1;
                }
            }
            if next + 1 - *constants == self.subset_size
                || best.is_some_and(|best| best.1.bits == 0)
            {
                break;
            }
        }
        best
    }
}

/// Moves the rows that go left to the front and returns their number. Both sides keep their order,
/// so columns are always read forwards.
fn partition(pool: &mut [Item], spare: &mut [Item], node: Node, ranks: &[Rank]) -> usize {
    let mut rights = 0;
    for i in 0..pool.len() {
        let item = pool[i];
        (pool[i - rights], spare[rights]) = (item, item);
        rights += usize::from(node.sends_right(ranks[item.row as usize]));
    }
    let lefts = pool.len() - rights;
    pool[lefts..].copy_from_slice(&spare[..rights]);
    lefts
}

fn make_leaf(tree: &mut Grown, position: usize, tally: &Tally) {
    let largest = tally.classes().max_by_key(|&(class, weight)| (weight, std::cmp::Reverse(class)));
    let is_pure = tally.present.len() == 1;
    tree.nodes[position] =
        Node::leaf(position, largest.map_or(0, |(class, _)| class as u16), is_pure);
    if !is_pure {
        let share = |(class, weight)| Share {
            leaf: position as u32,
            class: class as u32,
            share: weight as f32 / tally.total as f32,
        };
        tree.shares.extend(tally.classes().map(share));
    }
}

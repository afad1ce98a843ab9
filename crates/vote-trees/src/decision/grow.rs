//! Procedure 11.1: building a decision tree.

use std::borrow::Cow;
use std::ops::Range;

use vote_core::progress::Stage;
use vote_core::{Cancelled, Stream};

use super::criterion::Criterion;
use super::node::{Grown, Node};
use super::pool::Item;
use super::ranks::{Rank, Ranking};
use super::split::{Column, GROUP, Split, partition};
use super::{TreeParams, categories};

/// What all trees of a forest are grown from.
pub(super) struct RankedData<'a> {
    pub(super) rankings: Vec<Ranking>,
    pub(super) columns: Vec<Vec<Rank>>,
    /// For each column, how much a tree must see of a category to tell it from the others.
    pub(super) rarities: Vec<categories::Rarity>,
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

/// A tree over `items`, and what each column's splits gained.
#[inline(never)]
pub(super) fn grow(
    data: &RankedData,
    items: Vec<Item>,
    mut criterion: impl Criterion,
    stream: &mut Stream,
    stage: &Stage,
) -> Result<(Grown, Vec<f64>), Cancelled> {
    /// A pool this large takes long enough to ask first whether to go on.
    const LARGE_POOL: usize = 4096;
    stage.check()?;
    let &TreeParams { min_pool, min_leaf, max_depth, .. } = data.params;
    let rows = items.len() as f32;
    let rows_a_weight = rows / items.iter().map(|item| u32::from(item.weight)).sum::<u32>() as f32;
    let mut tree =
        Grown { nodes: vec![Node::leaf(0, 0, true)], weights: vec![rows], ..Grown::default() };
    let mut search = FeatureSearch::new(data, &criterion, &items, &mut tree, stream);
    let mut gains = vec![0.0; data.columns.len()];
    let mut open = vec![OpenNode { position: 0, pool: 0..items.len(), depth: 0, constants: 0 }];
    // Pools at even depths are in the first, and those at odd depths in the second.
    let (mut odd, mut even) = (vec![Item::default(); items.len()], items);

    while let Some(OpenNode { position, pool: range, depth, mut constants }) = open.pop() {
        let (own, next) = if depth % 2 == 0 { (&even, &mut odd) } else { (&odd, &mut even) };
        let (pool, divided) = (&own[range.clone()], &mut next[range.clone()]);
        let is_mixed = criterion.enter(pool);
        let has_room = pool.len() >= min_pool && pool.len() / 2 >= min_leaf && depth < max_depth;
        let mut divide = |min_leaf| {
            let (column, split) =
                search.best_split(&mut criterion, pool, min_leaf, &mut constants, stream)?;
            Some((column, split, partition(pool, divided, split, &search.columns[column])))
        };
        // The search is quicker with no limit on the sides, and its choice mostly keeps to it anyway.
        let best = match (is_mixed && has_room).then(|| divide(1)).flatten() {
            Some((.., lefts)) if lefts.min(pool.len() - lefts) < min_leaf => divide(min_leaf),
            best => best,
        };
        let Some((column, split, lefts)) = best else {
            criterion.make_leaf(&mut tree, position);
            continue;
        };

        if pool.len() >= LARGE_POOL {
            stage.check()?;
        }
        gains[column] += criterion.gain(split);
        let weights = criterion.divide(divided.split_at(lefts).into());
        // If the pool has no missing value, any that turns up later follows the heavier side.
        let missing_right = split.missing_right.unwrap_or(weights[0] < weights[1]);
        let left = tree.nodes.len();
        let node = Node::split(column, split.cut, missing_right, left);
        tree.nodes[position] = node;
        tree.nodes.extend([node; 2]);
        tree.weights.extend(weights.map(|weight| weight as f32 * rows_a_weight));

        let (middle, depth) = (range.start + lefts, depth + 1);
        open.push(OpenNode { position: left + 1, pool: middle..range.end, depth, constants });
        open.push(OpenNode { position: left, pool: range.start..middle, depth, constants });
    }
    tree.shares.sort_by_key(|share| share.leaf);
    tree.nodes.shrink_to_fit();
    tree.weights.shrink_to_fit();
    Ok((tree, gains))
}

/// The search for a good split among a random subset of the features.
struct FeatureSearch<'a> {
    columns: Vec<Cow<'a, [Rank]>>,
    levels: Vec<usize>,
    /// Every column, those that are constant in the current pool first.
    features: Vec<usize>,
    subset_size: usize,
}

impl<'a> FeatureSearch<'a> {
    /// Also records in `tree` the order that it gives each column of categories.
    fn new(
        data: &'a RankedData,
        criterion: &impl Criterion,
        items: &[Item],
        tree: &mut Grown,
        stream: &mut Stream,
    ) -> Self {
        let levels: Vec<usize> = data.rankings.iter().map(Ranking::levels).collect();
        let mut columns: Vec<Cow<[Rank]>> = data.columns.iter().map(Cow::from).collect();
        for (column, ranks) in columns.iter_mut().enumerate() {
            if let Ranking::Categories(_) = data.rankings[column] {
                let scores = criterion.category_scores(ranks, levels[column], items, stream);
                let order = categories::order(ranks, &scores, items, &data.rarities[column]);
                *ranks = ranks.iter().map(|&rank| order[usize::from(rank)]).collect();
                tree.orders.push((column, order));
            }
        }
        let subset_size = data.params.features_a_node(columns.len());
        Self { features: (0..columns.len()).collect(), subset_size, columns, levels }
    }

    fn best_split(
        &mut self,
        criterion: &mut impl Criterion,
        pool: &[Item],
        min_leaf: usize,
        constants: &mut usize,
        stream: &mut Stream,
    ) -> Option<(usize, Split)> {
        /// One feature often splits this few rows cleanly, and then no other need be tried.
        const TINY_POOL: usize = 6;
        let at_once = if pool.len() <= TINY_POOL { 1 } else { GROUP };
        let mut best: Option<(usize, Split)> = None;
        let mut next = *constants;
        while best.is_none_or(|(_, split)| split.cost > 0) {
            let wanted = self.subset_size - (next - *constants);
            let size = wanted.min(at_once).min(self.features.len() - next);
            if size == 0 {
                break;
            }
            let mut group = [Column::default(); GROUP];
            for (column, place) in group[..size].iter_mut().zip(next..) {
                let drawn = place + stream.below(self.features.len() - place);
                self.features.swap(place, drawn);
                let feature = self.features[place];
                *column = Column { ranks: &self.columns[feature], levels: self.levels[feature] };
            }
            let mut splits = [None; GROUP];
            criterion.best(pool, &group[..size], min_leaf, &mut splits);
            for &split in &splits[..size] {
                match split {
                    Some(split) if best.is_some_and(|best| best.1.cost <= split.cost) => {}
                    Some(split) => best = Some((self.features[next], split)),
                    None => {
                        self.features.swap(next, *constants);
                        *constants += 1;
                    }
                }
                next += 1;
            }
        }
        best
    }
}

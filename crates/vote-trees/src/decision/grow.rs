//! Procedure 11.1: building a decision tree.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use vote_core::progress::Stage;
use vote_core::{Cancelled, Stream};

use super::entropy::NLogN;
use super::node::{Grown, Node, Share};
use super::pool::{Item, Part, Tally};
use super::ranks::{Rank, Ranking};
use super::split::{Column, GROUP, Split, Splitter, partition};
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
    /// Where its classes start, on the stack of those of all open nodes.
    parts: usize,
    depth: usize,
    /// How many of the first features are known to be constant in the pool.
    constants: usize,
}

/// A tree over `items`, and the bits that each column's splits gained.
#[inline(never)]
pub(super) fn grow(
    data: &RankedData,
    items: Vec<Item>,
    stream: &mut Stream,
    stage: &Stage,
) -> Result<(Grown, Vec<f64>), Cancelled> {
    /// A pool this large takes long enough to ask first whether to go on.
    const LARGE_POOL: usize = 4096;
    stage.check()?;
    let mut tree = Grown { nodes: vec![Node::leaf(0, 0, true)], ..Grown::default() };
    let mut search = FeatureSearch::new(data, &items, &mut tree, stream);
    let mut tally = Tally::of(&items, data.classes);
    let mut parts = tally.parts.clone();
    let mut weights = Vec::new();
    let mut gains = vec![0.0; data.columns.len()];
    let root = OpenNode { position: 0, pool: 0..items.len(), parts: 0, depth: 0, constants: 0 };
    // Pools at even depths are in the first, and those at odd depths in the second.
    let (mut odd, mut even) = (vec![Item::default(); items.len()], items);

    let mut open = vec![root];
    while let Some(node) = open.pop() {
        let OpenNode { position, pool: range, depth, mut constants, .. } = node;
        if let [(class, _)] = parts[node.parts..] {
            tree.nodes[position] = Node::leaf(position, class, true);
            parts.pop();
            continue;
        }
        tally.set(&parts[node.parts..]);
        parts.truncate(node.parts);
        let (own, next) = if depth % 2 == 0 { (&even, &mut odd) } else { (&odd, &mut even) };
        let (pool, divided) = (&own[range.clone()], &mut next[range.clone()]);
        let stop = pool.len() < data.params.min_pool || depth >= data.params.max_depth;
        let best =
            if stop { None } else { search.best_split(pool, &tally, &mut constants, stream) };
        let Some((column, split)) = best else {
            make_mixed_leaf(&mut tree, position, &tally);
            continue;
        };

        if pool.len() >= LARGE_POOL {
            stage.check()?;
        }
        gains[column] += (tally.bits(&data.table) - split.bits).max(0) as f64;
        let lefts = partition(pool, divided, split, &search.columns[column]);

        // Only the smaller side is weighed: the other has the rest.
        let sides = divided.split_at(lefts);
        let is_left_smaller = sides.0.len() < sides.1.len();
        tally.weigh(if is_left_smaller { sides.0 } else { sides.1 }, &mut weights);
        // If the pool has no missing value, any that turns up later follows the heavier side.
        let smaller: u32 = weights.iter().sum();
        let left_weight = if is_left_smaller { smaller } else { tally.total - smaller };
        let missing_right = split.missing_right.unwrap_or(left_weight < tally.total - left_weight);
        let left = tree.nodes.len();
        let node = Node::split(column, split.cut, missing_right, left);
        tree.nodes[position] = node;
        tree.nodes.extend([node; 2]);

        let middle = range.start + lefts;
        for (position, pool, is_smaller) in [
            (left + 1, middle..range.end, !is_left_smaller),
            (left, range.start..middle, is_left_smaller),
        ] {
            open.push(OpenNode { position, pool, parts: parts.len(), depth: depth + 1, constants });
            let own = tally.parts.iter().zip(&weights).map(|(&(class, whole), &smaller)| {
                (class, if is_smaller { smaller } else { whole - smaller })
            });
            push_present(&mut parts, own);
        }
    }
    tree.shares.sort_by_key(|share| share.leaf);
    tree.nodes.shrink_to_fit();
    Ok((tree, gains))
}

/// The search for a good split among a random subset of the features.
struct FeatureSearch<'a> {
    columns: Vec<Cow<'a, [Rank]>>,
    levels: Vec<usize>,
    /// Every column, those that are constant in the current pool first.
    features: Vec<usize>,
    subset_size: usize,
    splitter: Splitter<'a>,
}

impl<'a> FeatureSearch<'a> {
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
        /// One feature often splits this few rows cleanly, and then no other need be tried.
        const TINY_POOL: usize = 6;
        let at_once = if pool.len() <= TINY_POOL { 1 } else { GROUP };
        let mut best: Option<(usize, Split)> = None;
        let mut next = *constants;
        while best.is_none_or(|(_, split)| split.bits > 0) {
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
            self.splitter.best(pool, tally, &group[..size], &mut splits);
            for &split in &splits[..size] {
                match split {
                    Some(split) if best.is_some_and(|best| best.1.bits <= split.bits) => {}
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

/// Adds those of `parts` that weigh anything, with no branch for the processor to guess.
fn push_present(stack: &mut Vec<Part>, parts: impl ExactSizeIterator<Item = Part>) {
    let mut size = stack.len();
    stack.resize(size + parts.len(), (0, 0));
    for part in parts {
        stack[size] = part;
        size += usize::from(part.1 > 0);
    }
    stack.truncate(size);
}

fn make_mixed_leaf(tree: &mut Grown, position: usize, tally: &Tally) {
    let largest = tally.parts.iter().max_by_key(|&&(class, weight)| (weight, Reverse(class)));
    tree.nodes[position] = Node::leaf(position, largest.map_or(0, |part| part.0), false);
    let share = |&(class, weight): &Part| Share {
        leaf: position as u32,
        class: class.into(),
        share: weight as f32 / tally.total as f32,
    };
    tree.shares.extend(tally.parts.iter().map(share));
}

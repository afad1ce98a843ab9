//! The trees of a recipe, reduced to which tokens share a leaf.

use std::borrow::Cow;
use std::convert::Infallible;
use std::ops::Range;

use rustc_hash::FxHashMap;
use vote_core::{Classifier, Progress, Rows, check_range};
use vote_trees::kmeans::{
    Euclidean, KMeansParams, KMeansTree, Node, Parts, SearchParams, Searcher, Storage,
};
use vote_trees::{Forest, ForestParams, Training};

use super::choices::{Recipe, Trees};
use crate::error::Error;

/// The members of each leaf are ascending, and so grouped by picture.
#[derive(Debug)]
pub(super) enum Leaves {
    KMeans(Vec<Skeleton>),
    /// With the members of each leaf, by tree and leaf.
    Forest(Forest, FxHashMap<(usize, u32), Vec<u32>>),
}

/// A k-means tree without its points, which no recipe looks at again.
#[derive(Debug)]
pub(super) struct Skeleton(Parts<Euclidean>);

impl Leaves {
    pub(super) fn grow(
        recipe: &Recipe,
        descriptors: &[f32],
        owners: &[u32],
        seed: u64,
        progress: Progress,
    ) -> Result<Self, Error> {
        let (Trees::KMeans(count) | Trees::Forest(count)) = recipe.trees;
        check_range("the number of trees", count, 1..=1000)?;
        check_range("the number of tokens", owners.len(), 1..=u32::MAX as usize)?;
        if let Trees::Forest(_) = recipe.trees {
            let mut params = ForestParams { trees: count, ..ForestParams::default() };
            params.tree.min_pool = recipe.leaf_size.saturating_add(1);
            params.tree.seed = seed;
            let values = widened(descriptors);
            let training = Training::new(rows(&values, recipe.width()), owners)?;
            let forest = Forest::train(&training.with_progress(progress), &params)?;
            let mut members: FxHashMap<_, Vec<u32>> = FxHashMap::default();
            for (at, leaf) in forest.leaves(rows(&values, recipe.width()))?.into_iter().enumerate()
            {
                members.entry((at % count, leaf)).or_default().push((at / count) as u32);
            }
            return Ok(Self::Forest(forest, members));
        }
        let grow_one = |number: usize| {
            let params = KMeansParams {
                leaf_size: recipe.leaf_size,
                seed: seed.wrapping_add(number as u64),
                ..KMeansParams::default()
            };
            let mut parts = KMeansTree::<Euclidean>::build_with(
                rows(descriptors, recipe.width()),
                &params,
                progress,
            )?
            .into_parts();
            parts
                .nodes
                .iter()
                .filter(|node| node.is_leaf())
                .for_each(|leaf| parts.ids[leaf.range()].sort_unstable());
            Ok(Skeleton(Parts { points: Vec::new(), ..parts }))
        };
        (0..count).map(grow_one).collect::<Result<_, _>>().map(Self::KMeans)
    }

    pub(super) fn trees(&self) -> usize {
        match self {
            Self::KMeans(trees) => trees.len(),
            Self::Forest(forest, _) => forest.trees(),
        }
    }

    pub(super) fn size(&self) -> usize {
        match self {
            Self::KMeans(trees) => trees
                .iter()
                .map(|Skeleton(tree)| {
                    size_of_val(&tree.nodes[..]) + 4 * (tree.centers.len() + tree.ids.len())
                })
                .sum(),
            Self::Forest(forest, members) => {
                8 * forest.nodes()
                    + members.values().map(|members| 4 * members.len()).sum::<usize>()
            }
        }
    }

    /// For each of `descriptors` and each tree: the descriptor's number, and the members of its leaf.
    pub(super) fn of(&self, descriptors: &[f32]) -> Result<Vec<(usize, &[u32])>, Error> {
        match self {
            Self::KMeans(trees) => {
                let mut searcher = Searcher::new(&SearchParams { neighbours: 1, beam: 1 })?;
                let mut leaves = Vec::new();
                for tree in trees {
                    for (token, descriptor) in descriptors.chunks(tree.0.width).enumerate() {
                        let Ok(leaf) = searcher.leaf(tree, descriptor);
                        leaves.push((token, &tree.0.ids[leaf]));
                    }
                }
                Ok(leaves)
            }
            Self::Forest(forest, members) => {
                let leaves = forest
                    .leaves(rows(&widened(descriptors), forest.width()))?
                    .into_iter()
                    .enumerate();
                Ok(leaves
                    .filter_map(|(at, leaf)| {
                        Some((at / self.trees(), &members.get(&(at % self.trees(), leaf))?[..]))
                    })
                    .collect())
            }
        }
    }
}

fn widened(values: &[f32]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

fn rows<T>(values: &[T], width: usize) -> Rows<'_, T> {
    Rows::new(values, width).expect("descriptors are whole")
}

impl Storage<Euclidean> for Skeleton {
    type Error = Infallible;

    fn nodes(&self, range: Range<usize>) -> Result<&[Node], Infallible> {
        Ok(&self.0.nodes[range])
    }

    fn centers(&self, range: Range<usize>) -> Result<&[f32], Infallible> {
        Ok(&self.0.centers[range.start * self.0.width..range.end * self.0.width])
    }

    fn points(&self, _: Range<usize>) -> Result<Cow<'_, [f32]>, Infallible> {
        unreachable!("a recipe asks only which leaf a token falls in")
    }

    fn id(&self, position: usize) -> Result<u32, Infallible> {
        Ok(self.0.ids[position])
    }
}

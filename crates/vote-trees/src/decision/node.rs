//! A grown tree, laid out for prediction.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::ranks::{MISSING, Rank, Ranking};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Grown {
    /// The root comes first, and children come after their parent.
    #[serde(with = "vote_core::raw")]
    pub(super) nodes: Vec<Node>,
    /// What is in the leaves that hold several classes, in order of leaf.
    #[serde(with = "vote_core::raw")]
    pub(super) shares: Vec<Share>,
    /// For each categorical column, what each of its ranks becomes in this tree.
    pub(super) orders: Vec<(usize, Vec<Rank>)>,
    /// What reached each node in training, in rows. A tree from before format 3 has none.
    #[serde(skip)]
    pub(super) weights: Vec<f32>,
    /// What each node answers: a measurement or, in a shrunk tree, each class's share. Otherwise empty.
    #[serde(skip)]
    pub(super) values: Vec<f32>,
}

/// A split or a leaf, in eight bytes. A leaf is a split that sends every row back to itself, so
/// rows can descend in step without a branch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    /// The column, with [`MISSING_RIGHT`]; or a leaf's largest class.
    subject: u16,
    /// Ranks above this go right.
    pub(super) cut: Rank,
    /// The right child follows it.
    pub(super) left: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Share {
    pub(super) leaf: u32,
    pub(super) class: u32,
    pub(super) share: f32,
}

const MISSING_RIGHT: u16 = 1 << 15;
const PURE: Rank = Rank::MAX;
const MIXED: Rank = Rank::MAX - 1;

impl Node {
    pub(super) fn split(column: usize, cut: Rank, missing_right: bool, left: usize) -> Self {
        Self {
            subject: column as u16 | if missing_right { MISSING_RIGHT } else { 0 },
            cut,
            left: left as u32,
        }
    }

    pub(super) fn leaf(position: usize, class: u16, is_pure: bool) -> Self {
        Self { subject: class, cut: if is_pure { PURE } else { MIXED }, left: position as u32 }
    }

    #[inline(always)]
    pub(super) fn is_leaf(self) -> bool {
        self.cut >= MIXED
    }

    #[inline(always)]
    pub(super) fn is_pure(self) -> bool {
        self.cut == PURE
    }

    /// A split's column, or a leaf's largest class.
    #[inline(always)]
    pub(super) fn subject(self) -> usize {
        usize::from(self.subject & !MISSING_RIGHT)
    }

    #[inline(always)]
    pub(super) fn sends_right(self, rank: Rank) -> bool {
        (rank > self.cut) | ((rank == MISSING) & (self.subject >= MISSING_RIGHT))
    }
}

impl Grown {
    /// Each class in the leaf at `position`, with its share.
    pub(super) fn shares_of(&self, position: u32) -> impl Iterator<Item = (usize, f32)> {
        let leaf = self.nodes[position as usize];
        let first = self.shares.partition_point(|share| share.leaf < position);
        let mixed = self.shares[first..].iter().take_while(move |share| share.leaf == position);
        let mixed = mixed.map(|share| (share.class as usize, share.share));
        leaf.is_pure().then_some((leaf.subject(), 1.0)).into_iter().chain(mixed)
    }

    /// Adds the vote of the leaf at `position` to those for each class.
    #[inline(always)]
    pub(super) fn add_shares(&self, position: u32, votes: &mut [f32]) {
        let leaf = self.nodes[position as usize];
        match leaf.is_pure() {
            true => votes[leaf.subject()] += 1.0,
            false => self.shares_of(position).for_each(|(class, share)| votes[class] += share),
        }
    }

    /// Whether every descent ends, and at a class that exists.
    pub(super) fn is_sound(&self, rankings: &[Ranking], classes: usize) -> bool {
        let node_is_sound = |(position, node): (usize, &Node)| match node.is_leaf() {
            true => node.left as usize == position && usize::from(node.subject) < classes,
            false => {
                let leads_on = (position + 1..self.nodes.len() - 1).contains(&(node.left as usize));
                let is_cut_inside = |r: &Ranking| usize::from(node.cut) + 1 < r.levels();
                leads_on && rankings.get(node.subject()).is_some_and(is_cut_inside)
            }
        };
        let order_is_sound = |(column, order): &(usize, Vec<Rank>)| {
            rankings.get(*column).is_some_and(|ranking| ranking.levels() == order.len())
                && order.iter().all(|&rank| usize::from(rank) < order.len())
        };
        !self.nodes.is_empty()
            && self.nodes.iter().enumerate().all(node_is_sound)
            && self.shares.iter().all(|share| (share.class as usize) < classes)
            && self.orders.iter().all(order_is_sound)
    }
}

/// Adds what the node at `position` answers, by a tree's `values`, to `votes`.
#[inline(always)]
pub(super) fn add_values(values: &[f32], position: u32, votes: &mut [f32]) {
    let own = &values[position as usize * votes.len()..][..votes.len()];
    if let ([first, second], [of_first, of_second]) = (&mut *votes, own) {
        (*first, *second) = (*first + of_first, *second + of_second);
        return;
    }
    votes.iter_mut().zip(own).for_each(|(votes, value)| *votes += value);
}

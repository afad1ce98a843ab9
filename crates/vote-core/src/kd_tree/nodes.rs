//! The nodes over a list, and the ways through them.

use std::ops::Range;

use super::order::{Bounds, middle};
use crate::linear::plus_scaled;

/// A tree with `LEAF` items in a leaf, whose nodes each hold a `C`.
#[derive(Default)]
pub struct KdTree<C, const LEAF: usize> {
    /// Each node is followed by its first child.
    nodes: Vec<Node<C>>,
}

pub struct Node<C> {
    pub contents: C,
    items: Range<u32>,
    /// The first node that is not below this one.
    next: u32,
}

/// A way through a tree, on which the caller decides at each node whether to go below it.
pub struct Walk<'a, C> {
    nodes: &'a [Node<C>],
    waiting: [u32; 64],
    len: usize,
    latest: usize,
}

impl<C, const LEAF: usize> KdTree<C, LEAF> {
    /// `contents` gets the bounds, the sum and the number of a node's items. Over items that were not
    /// arranged, the tree answers rightly but may not skip much.
    pub fn new<T, const N: usize>(
        items: &[T],
        at: impl Fn(&T) -> [f64; N] + Copy,
        contents: impl Fn(&Bounds<N>, [f64; N], usize) -> C + Copy,
    ) -> Self {
        let mut tree = Self { nodes: Vec::with_capacity(2 * items.len().div_ceil(LEAF)) };
        if !items.is_empty() {
            tree.add(items, 0, at, contents);
        }
        tree
    }

    fn add<T, const N: usize>(
        &mut self,
        items: &[T],
        first: usize,
        at: impl Fn(&T) -> [f64; N] + Copy,
        contents: impl Fn(&Bounds<N>, [f64; N], usize) -> C + Copy,
    ) -> (Bounds<N>, [f64; N]) {
        let (own, plus) = (self.nodes.len(), |a, b| plus_scaled(a, b, 1.0));
        // Its place is kept until its children have been measured.
        let empty = contents(&Bounds { low: [0.0; N], high: [0.0; N] }, [0.0; N], 1);
        self.nodes.push(Node { contents: empty, items: 0..0, next: 0 });
        let (bounds, sum) = match middle(items.len(), LEAF) {
            None => (Bounds::of(items.iter().map(at)), items.iter().map(at).fold([0.0; N], plus)),
            Some(middle) => {
                let (left, left_sum) = self.add(&items[..middle], first, at, contents);
                let (right, right_sum) = self.add(&items[middle..], first + middle, at, contents);
                (
                    Bounds::of([left.low, left.high, right.low, right.high]),
                    plus(left_sum, right_sum),
                )
            }
        };
        self.nodes[own] = Node {
            contents: contents(&bounds, sum, items.len()),
            items: first as u32..(first + items.len()) as u32,
            next: self.nodes.len() as u32,
        };
        (bounds, sum)
    }

    /// Visits the leaves in order, except those in a node that `is_far`.
    #[inline]
    pub fn in_order(&self, is_far: impl Fn(&C) -> bool, mut visit: impl FnMut(Range<usize>)) {
        let mut position = 0;
        while let Some(node) = self.nodes.get(position) {
            if is_far(&node.contents) {
                position = node.next as usize;
                continue;
            }
            position += 1;
            if node.next as usize == position {
                visit(node.items());
            }
        }
    }

    /// Visits leaves, those at less `distance` first, as long as that is under `bound`. `visit`
    /// answers with a new bound.
    pub fn nearest_first<D: PartialOrd + Copy>(
        &self,
        bound: D,
        distance: impl Fn(&C) -> D + Copy,
        mut visit: impl FnMut(Range<usize>) -> D,
    ) {
        if !self.nodes.is_empty() {
            self.descend(0, bound, distance, &mut visit);
        }
    }

    fn descend<D: PartialOrd + Copy>(
        &self,
        position: usize,
        mut bound: D,
        distance: impl Fn(&C) -> D + Copy,
        visit: &mut impl FnMut(Range<usize>) -> D,
    ) -> D {
        let Some([left, right]) = children(&self.nodes, position) else {
            return visit(self.nodes[position].items());
        };
        let left = (distance(&self.nodes[left].contents), left);
        let right = (distance(&self.nodes[right].contents), right);
        for (gap, child) in if right.0 < left.0 { [right, left] } else { [left, right] } {
            if gap < bound {
                bound = self.descend(child, bound, distance, visit);
            }
        }
        bound
    }

    /// The whole tree, from the leaf of `item` outwards. That spares testing the nodes above the
    /// leaf, and shrinks a search for the nearest items soonest.
    #[inline(always)]
    pub fn outwards_from(&self, item: usize) -> Walk<'_, C> {
        let len = self.nodes.len().min(1);
        let mut walk = Walk { nodes: &self.nodes, waiting: [0; 64], len, latest: 0 };
        while walk.pop().is_some() {
            if !walk.descend(|left| item >= left.end) {
                walk.len += 1;
                break;
            }
        }
        walk
    }
}

impl<C> Node<C> {
    #[inline(always)]
    pub fn items(&self) -> Range<usize> {
        self.items.start as usize..self.items.end as usize
    }
}

impl<'a, C> Walk<'a, C> {
    /// The next node.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<&'a Node<C>> {
        self.len = self.len.checked_sub(1)?;
        self.latest = self.waiting[self.len] as usize;
        Some(&self.nodes[self.latest])
    }

    /// Makes the latest node's children the next two, and returns whether it has any.
    /// `is_right_first` gets the items of the left one.
    #[inline(always)]
    pub fn descend(&mut self, is_right_first: impl Fn(Range<usize>) -> bool) -> bool {
        let Some([left, right]) = children(self.nodes, self.latest) else { return false };
        let is_right_first = is_right_first(self.nodes[left].items());
        let (first, then) = if is_right_first { (right, left) } else { (left, right) };
        self.waiting[self.len..][..2].copy_from_slice(&[then as u32, first as u32]);
        self.len += 2;
        true
    }
}

#[inline(always)]
fn children<C>(nodes: &[Node<C>], parent: usize) -> Option<[usize; 2]> {
    let left = parent + 1;
    (nodes[parent].next as usize != left).then(|| [left, nodes[left].next as usize])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stream;

    #[test]
    fn every_way_through_finds_what_a_scan_does() {
        let mut stream = Stream::new(0, 0);
        for count in [0, 1, 4, 5, 103] {
            let mut values: Vec<f64> = (0..count).map(|_| stream.below(60) as f64).collect();
            values.sort_by(f64::total_cmp);
            let ends = |bounds: &Bounds<1>, _, _| [bounds.low[0], bounds.high[0]];
            let tree = KdTree::<_, 4>::new(&values, |&value| [value], ends);
            let gap = |&[low, high]: &[f64; 2]| (low - 20.3).max(20.3 - high).max(0.0);
            let apart = |item: usize| (values[item] - 20.3).abs();

            let mut near = Vec::new();
            tree.in_order(|ends| gap(ends) > 5.0, |items| near.extend(items));
            assert!((0..count).all(|item| apart(item) > 5.0 || near.contains(&item)));
            assert!(near.is_sorted() && near.len() < 40);

            let mut least = f64::INFINITY;
            tree.nearest_first(f64::INFINITY, gap, |items| {
                least = items.map(apart).fold(least, f64::min);
                least
            });
            assert_eq!(least, (0..count).map(apart).fold(f64::INFINITY, f64::min));

            let (mut walk, mut all) = (tree.outwards_from(count / 3), Vec::new());
            while let Some(node) = walk.pop() {
                if !walk.descend(|_| false) {
                    all.extend(node.items());
                }
            }
            assert!(count == 0 || all[..count.min(4)].contains(&(count / 3)));
            all.sort_unstable();
            assert!(all.into_iter().eq(0..count));
        }
    }
}

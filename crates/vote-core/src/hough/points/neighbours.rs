//! The nearest neighbours of a point.

use crate::kd_tree::BlockTree;

/// Items that are arranged by their places.
pub(super) struct Neighbours<T, const N: usize> {
    tree: BlockTree<N>,
    pub(super) items: Vec<([f64; N], T)>,
}

impl<T: Copy, const N: usize> Neighbours<T, N> {
    pub(super) fn among(mut items: Vec<([f64; N], T)>) -> Self {
        Self { tree: BlockTree::arranging(&mut items, |item| item.0), items }
    }

    /// The same for `items` that are in a pool's order already.
    pub(super) fn in_order(items: Vec<([f64; N], T)>) -> Self {
        Self { tree: BlockTree::over(&items, |item| item.0), items }
    }

    /// The `K` nearest to `point`, with the furthest of them last. There must be that many.
    pub(super) fn nearest<const K: usize>(&self, point: [f64; N]) -> [([f64; N], T); K] {
        self.tree
            .nearest(point, |position| self.items[position].0)
            .map(|position| self.items[position])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stream;
    use crate::linear::{length, minus};

    #[test]
    fn the_nearest_are_those_of_a_plain_scan() {
        let mut stream = Stream::new(0, 0);
        let mut place = || [(); 3].map(|()| stream.uniform(-1.0, 1.0));
        let neighbours = Neighbours::among((0..1000).map(|number| (place(), number)).collect());
        for point in [(); 50].map(|()| place()) {
            let mut plain = neighbours.items.clone();
            plain.sort_by(|a, b| length(minus(a.0, point)).total_cmp(&length(minus(b.0, point))));
            let nearest = neighbours.nearest::<24>(point);
            assert!(plain[..24].iter().all(|item| nearest.contains(item)));
            assert_eq!(nearest[23], plain[23]);
        }
    }
}

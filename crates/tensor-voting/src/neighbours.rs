//! Exact neighbour search: a k-d tree in few dimensions, and a vectorised scan in many.

use std::num::NonZero;

use kiddo::{ImmutableKdTree, SquaredEuclidean};
use vote_core::{Rows, distance};

/// Below this many points, a scan beats a tree in any dimension.
const FEW: usize = 1024;

/// Finite points, centred and in single precision, arranged for searching.
pub(crate) struct Neighbours {
    center: Vec<f64>,
    points: Vec<f32>,
    tree: Option<Box<dyn Tree>>,
}

/// A squared distance and the position of the point at it.
pub(crate) type Found = (f32, u32);

impl Neighbours {
    pub(crate) fn new(rows: Rows) -> Self {
        let mut search = Self::for_scanning(rows);
        search.tree = match rows.width() {
            _ if rows.len() < FEW => None,
            2 => grow::<2>(&search.points),
            3 => grow::<3>(&search.points),
            4 => grow::<4>(&search.points),
            5 => grow::<5>(&search.points),
            6 => grow::<6>(&search.points),
            7 => grow::<7>(&search.points),
            8 => grow::<8>(&search.points),
            _ => None,
        };
        search
    }

    /// Without a tree, for so few queries that building one would not pay.
    pub(crate) fn for_scanning(rows: Rows) -> Self {
        // The median, since one wild point would drag a mean away and cost the rest their digits.
        let median = |axis: usize| {
            let mut values: Vec<f64> =
                rows.iter().step_by(rows.len() / 101 + 1).map(|row| row[axis]).collect();
            values.sort_by(f64::total_cmp);
            values.get(values.len() / 2).copied().unwrap_or_default()
        };
        let mut search = Self {
            center: (0..rows.width()).map(median).collect(),
            points: Vec::new(),
            tree: None,
        };
        search.points = rows.iter().flat_map(|row| search.centred(row)).collect();
        search
    }

    /// The points within about `radius` of `query`, in order of position. It errs on the wide side.
    pub(crate) fn within(&self, query: &[f64], radius: f64) -> Vec<u32> {
        let query: Vec<f32> = self.centred(query).collect();
        let rounding = 4.0 * f32::EPSILON * query.iter().map(|value| value.abs()).sum::<f32>();
        let limit = (radius as f32 * 1.0001 + rounding).powi(2);
        let mut found = match &self.tree {
            Some(tree) => tree.within(&query, limit),
            None => self
                .scan(&query)
                .filter(|&(distance, _)| distance <= limit)
                .map(|(_, at)| at)
                .collect(),
        };
        found.sort_unstable();
        found
    }

    /// The `count` points nearest to `query`, nearest first.
    pub(crate) fn nearest(&self, query: &[f64], count: NonZero<usize>) -> Vec<Found> {
        let query: Vec<f32> = self.centred(query).collect();
        let count =
            count.min(NonZero::<usize>::MIN.saturating_add(self.points.len() / query.len()));
        let key = |&(distance, at): &Found| u64::from(distance.to_bits()) << 32 | u64::from(at);
        let mut found = match &self.tree {
            Some(tree) => tree.nearest(&query, count),
            None => {
                let (mut found, mut limit) = (Vec::new(), f32::INFINITY);
                self.scan(&query).for_each(|candidate| {
                    if candidate.0 < limit {
                        found.push(candidate);
                        if found.len() == 4 * count.get() {
                            limit = found.select_nth_unstable_by_key(count.get() - 1, key).1.0;
                            found.truncate(count.get());
                        }
                    }
                });
                found
            }
        };
        if found.len() > count.get() {
            found.select_nth_unstable_by_key(count.get(), key);
            found.truncate(count.get());
        }
        found.sort_unstable_by_key(key);
        found
    }

    fn scan(&self, query: &[f32]) -> impl Iterator<Item = Found> + use<> {
        let mut distances = vec![0.0; self.points.len() / query.len()];
        distance::squared_euclidean(query, &self.points, &mut distances);
        distances.into_iter().zip(0..)
    }

    fn centred(&self, row: &[f64]) -> impl Iterator<Item = f32> {
        // Clamped so that squared distances stay finite.
        row.iter()
            .zip(&self.center)
            .map(|(value, center)| (value - center).clamp(-1e16, 1e16) as f32)
    }
}

/// A k-d tree of any one dimension.
trait Tree: Send + Sync {
    fn within(&self, query: &[f32], squared_radius: f32) -> Vec<u32>;
    fn nearest(&self, query: &[f32], count: NonZero<usize>) -> Vec<Found>;
}

fn grow<const K: usize>(points: &[f32]) -> Option<Box<dyn Tree>> {
    Some(Box::new(ImmutableKdTree::<f32, K>::new_from_slice(points.as_chunks::<K>().0).ok()?))
}

impl<const K: usize> Tree for ImmutableKdTree<f32, K> {
    fn within(&self, query: &[f32], squared_radius: f32) -> Vec<u32> {
        let mut found = Vec::new();
        let search = self
            .query(&query.as_chunks::<K>().0[0])
            .within::<SquaredEuclidean<f32>>(squared_radius);
        search.unsorted().visit(|point| found.push(point.item));
        found
    }

    fn nearest(&self, query: &[f32], count: NonZero<usize>) -> Vec<Found> {
        let found = self
            .query(&query.as_chunks::<K>().0[0])
            .nearest_n::<SquaredEuclidean<f32>>(count)
            .execute();
        found.into_iter().map(|point| (point.distance, point.item)).collect()
    }
}

#[cfg(test)]
mod tests {
    use vote_core::Stream;

    use super::*;

    #[test]
    fn trees_agree_with_scans_even_on_a_grid_with_duplicates() {
        let mut stream = Stream::new(0, 0);
        for width in 2..=8 {
            let values: Vec<f64> =
                (0..2000 * width).map(|_| 5e6 + stream.below(5) as f64).collect();
            let rows = Rows::new(&values, width).unwrap();
            let (tree, scan) = (Neighbours::new(rows), Neighbours::for_scanning(rows));
            assert!(tree.tree.is_some());
            for query in rows.iter().take(20) {
                assert_eq!(tree.within(query, 2.0), scan.within(query, 2.0));
                let distances = |search: &Neighbours| -> Vec<f32> {
                    search
                        .nearest(query, NonZero::new(9).unwrap())
                        .iter()
                        .map(|found| found.0)
                        .collect()
                };
                assert_eq!(distances(&tree), distances(&scan));
            }
        }
    }
}

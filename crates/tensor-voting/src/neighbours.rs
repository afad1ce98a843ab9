//! Exact neighbour search: a k-d tree in few dimensions, and a vectorised scan in many.

use std::num::NonZero;

use kiddo::{ImmutableKdTree, SquaredEuclidean};
use vote_core::{Rows, distance};

use crate::vector::sample_and_centre;

/// Below this many points, a scan beats a tree in any dimension.
const FEW: usize = 1024;

/// Finite points, centred and in single precision, arranged for searching.
pub(crate) struct Neighbours {
    center: Vec<f64>,
    points: Vec<f32>,
    tree: Option<Box<dyn AnyKiddo>>,
}

/// A squared distance and the position of the point at it.
pub(crate) type Found = (f32, u32);

impl Neighbours {
    pub(crate) fn new(rows: Rows) -> Self {
        let (_, center) = sample_and_centre(rows.iter(), rows.width());
        let points: Vec<f32> = rows.iter().flat_map(|row| centred(row, &center)).collect();
        let tree = match rows.width() {
            _ if rows.len() < FEW => None,
            2 => grow::<2>(&points),
            3 => grow::<3>(&points),
            4 => grow::<4>(&points),
            5 => grow::<5>(&points),
            6 => grow::<6>(&points),
            7 => grow::<7>(&points),
            8 => grow::<8>(&points),
            _ => None,
        };
        Self { center, points, tree }
    }

    /// The points within about `radius` of `query`, in order of position. It errs on the wide side.
    pub(crate) fn within(&self, query: &[f64], radius: f64) -> Vec<u32> {
        let query: Vec<f32> = centred(query, &self.center).collect();
        let rounding = 4.0 * f32::EPSILON * query.iter().map(|value| value.abs()).sum::<f32>();
        let limit = (radius as f32 * 1.0001 + rounding).powi(2);
        let mut found = match &self.tree {
            Some(tree) => tree.within(&query, limit),
            None => self.scan(&query).filter(|one| one.0 <= limit).map(|(_, at)| at).collect(),
        };
        found.sort_unstable();
        found
    }

    /// The `count` points nearest to `query`, nearest first.
    pub(crate) fn nearest(&self, query: &[f64], count: NonZero<usize>) -> Vec<Found> {
        let query: Vec<f32> = centred(query, &self.center).collect();
        let count =
            count.min(NonZero::<usize>::MIN.saturating_add(self.points.len() / query.len()));
        let mut found = match &self.tree {
            Some(tree) => tree.nearest(&query, count),
            None => {
                let (mut found, mut limit) = (Vec::new(), f32::INFINITY);
                self.scan(&query).for_each(|candidate| {
                    if candidate.0 < limit {
                        found.push(candidate);
                        if found.len() == 4 * count.get() {
                            limit = found.select_nth_unstable_by_key(count.get() - 1, rank).1.0;
                            found.truncate(count.get());
                        }
                    }
                });
                found
            }
        };
        if found.len() > count.get() {
            found.select_nth_unstable_by_key(count.get(), rank);
            found.truncate(count.get());
        }
        found.sort_unstable_by_key(rank);
        found
    }

    fn scan(&self, query: &[f32]) -> impl Iterator<Item = Found> + use<> {
        let mut distances = vec![0.0; self.points.len() / query.len()];
        distance::squared_euclidean(query, &self.points, &mut distances);
        distances.into_iter().zip(0..)
    }
}

fn centred(row: &[f64], center: &[f64]) -> impl Iterator<Item = f32> {
    // Clamped so that squared distances stay finite.
    row.iter().zip(center).map(|(value, center)| (value - center).clamp(-1e16, 1e16) as f32)
}

/// Sorts by distance and then by position, in one comparison.
fn rank(&(distance, at): &Found) -> u64 {
    u64::from(distance.to_bits()) << 32 | u64::from(at)
}

/// A k-d tree of any one dimension.
trait AnyKiddo: Send + Sync {
    fn within(&self, query: &[f32], squared_radius: f32) -> Vec<u32>;
    fn nearest(&self, query: &[f32], count: NonZero<usize>) -> Vec<Found>;
}

fn grow<const K: usize>(points: &[f32]) -> Option<Box<dyn AnyKiddo>> {
    Some(Box::new(ImmutableKdTree::<f32, K>::new_from_slice(points.as_chunks::<K>().0).ok()?))
}

impl<const K: usize> AnyKiddo for ImmutableKdTree<f32, K> {
    fn within(&self, query: &[f32], squared_radius: f32) -> Vec<u32> {
        let mut found = Vec::new();
        let around = self.query(&query.as_chunks::<K>().0[0]);
        let search = around.within::<SquaredEuclidean<f32>>(squared_radius);
        search.unsorted().visit(|point| found.push(point.item));
        found
    }

    fn nearest(&self, query: &[f32], count: NonZero<usize>) -> Vec<Found> {
        let around = self.query(&query.as_chunks::<K>().0[0]);
        let found = around.nearest_n::<SquaredEuclidean<f32>>(count).execute();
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
            let (tree, scan) =
                (Neighbours::new(rows), Neighbours { tree: None, ..Neighbours::new(rows) });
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

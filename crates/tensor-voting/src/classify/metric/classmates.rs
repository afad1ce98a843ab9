//! Finding a fair sample of the classmates near a point, without measuring them all.

use vote_core::Rows;

use crate::classify::points::MAX_HEARD;
use crate::neighbours::Neighbours;
use crate::vector::as_points;

/// The points of one class, in batches that double in size. Training rows are in a random order, so
/// the first few that are near a point stand for all, and most searches end in an early batch.
pub(super) struct Classmates {
    batches: Vec<(Vec<usize>, Neighbours)>,
}

impl Classmates {
    /// `members` are positions in `points`.
    pub(super) fn new(points: Rows, mut members: Vec<usize>) -> Self {
        let mut batches = Vec::new();
        while !members.is_empty() {
            let size = members.len().min((MAX_HEARD + 1) << batches.len());
            let batch: Vec<usize> = members.drain(..size).collect();
            let values = points.gather(batch.iter().copied());
            batches.push((batch, Neighbours::new(as_points(&values, points.width()))));
        }
        Self { batches }
    }

    /// Those within about `radius` of `query`, in order. A batch is searched only when it is reached.
    pub(super) fn within(&self, query: &[f64], radius: f64) -> impl Iterator<Item = usize> {
        self.batches.iter().flat_map(move |(batch, search)| {
            search.within(query, radius).into_iter().map(|at| batch[at as usize])
        })
    }
}

#[cfg(test)]
mod tests {
    use vote_core::Stream;

    use super::*;
    use crate::vector::squared_distance;

    #[test]
    fn the_batches_together_find_what_brute_force_does() {
        let mut stream = Stream::new(0, 0);
        let values: Vec<f64> = (0..3 * 8000).map(|_| stream.below(9) as f64).collect();
        let points = as_points(&values, 3);
        let members = || (0..points.len()).step_by(2);
        let classmates = Classmates::new(points, members().collect());
        for query in points.iter().take(10) {
            let near = members().filter(|&at| squared_distance(points.row(at), query) < 6.25);
            assert!(classmates.within(query, 2.5).eq(near));
        }
    }
}

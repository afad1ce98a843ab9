//! What dense and sparse accumulators have in common.

use super::axis::{Axis, Cell};
use super::peaks::{self, Peak};

/// An N-dimensional grid of vote totals. Votes outside it, or at NaN, are dropped.
pub trait Accumulator<const N: usize> {
    /// How each dimension is divided.
    fn axes(&self) -> &[Axis; N];

    /// The total in `cell`; 0 outside the grid.
    fn votes(&self, cell: Cell<N>) -> f32;

    /// Adds `weight` to `cell`. A negative weight takes votes back.
    fn add(&mut self, cell: Cell<N>, weight: f32);

    /// The cells whose total is not 0, in no particular order.
    fn occupied(&self) -> impl Iterator<Item = (Cell<N>, f32)>;

    /// The cell that holds `point`.
    #[inline]
    fn cell_of(&self, point: [f64; N]) -> Option<Cell<N>> {
        let mut cell = [0; N];
        for (i, axis) in self.axes().iter().enumerate() {
            cell[i] = axis.cell_of(point[i])?;
        }
        Some(cell)
    }

    /// The point in the middle of `cell`.
    fn center(&self, cell: Cell<N>) -> [f64; N] {
        std::array::from_fn(|i| self.axes()[i].center(cell[i]))
    }

    /// Adds `weight` to the cell that holds `point`.
    #[inline]
    fn vote(&mut self, point: [f64; N], weight: f32) {
        if let Some(cell) = self.cell_of(point) {
            self.add(cell, weight);
        }
    }

    /// Shares `weight` between the two nearest cells on each axis, the nearer getting more.
    #[inline]
    fn vote_soft(&mut self, point: [f64; N], weight: f32) {
        for (cell, share) in cells_around(self.axes(), point) {
            self.add(cell, weight * share);
        }
    }

    /// Adds all of `weight` to the two nearest cells on each axis, so that votes less than a cell
    /// apart always meet somewhere at full strength.
    #[inline]
    fn vote_around(&mut self, point: [f64; N], weight: f32) {
        for (cell, _) in cells_around(self.axes(), point) {
            self.add(cell, weight);
        }
    }

    /// Whether [`vote_around`](Self::vote_around) at `point` reaches `cell`.
    fn reaches(&self, point: [f64; N], cell: Cell<N>) -> bool {
        (0..N).all(|i| self.axes()[i].nearest_two(point[i]).iter().any(|n| n.0 == Some(cell[i])))
    }

    /// The local maxima with at least `min_votes`, best first. A plateau of equal cells is one peak.
    fn peaks(&self, min_votes: f32) -> Vec<Peak<N>> {
        peaks::find(self.axes(), self.occupied(), |cell| self.votes(cell), min_votes)
    }
}

/// The up to 2^N cells around `point`, each with its multilinear share.
#[inline]
fn cells_around<const N: usize>(
    axes: &[Axis; N],
    point: [f64; N],
) -> impl Iterator<Item = (Cell<N>, f32)> + use<N> {
    let sides: [_; N] = std::array::from_fn(|i| axes[i].nearest_two(point[i]));
    (0..1usize << N).filter_map(move |corner| {
        let (mut cell, mut share) = ([0; N], 1.0);
        for (i, side) in sides.iter().enumerate() {
            let (index, part) = side[corner >> i & 1];
            cell[i] = index?;
            share *= part;
        }
        Some((cell, share))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stream;
    use crate::accumulator::{Dense, Sparse};

    fn axes() -> [Axis; 2] {
        [Axis::bounded(0.0, 10.0, 10).unwrap(), Axis::wrapping(0.0, 360.0, 12).unwrap()]
    }

    #[test]
    fn dense_and_sparse_agree() {
        let (mut dense, mut sparse) = (Dense::new(axes()).unwrap(), Sparse::new(axes()));
        let mut stream = Stream::new(3, 0);
        for _ in 0..150 {
            let point = [stream.uniform(-1.0, 11.0), stream.uniform(-400.0, 400.0)];
            dense.vote(point, 1.0);
            sparse.vote(point, 1.0);
        }
        assert!(dense.peaks(1.0).len() > 3);
        assert_eq!(dense.peaks(1.0), sparse.peaks(1.0));
    }

    #[test]
    fn a_soft_vote_keeps_its_weight_across_the_seam() {
        let mut votes = Sparse::new(axes());
        votes.vote_soft([2.75, 0.0], 8.0);
        let totals = [[2, 11], [2, 0], [3, 11], [3, 0]].map(|cell| votes.votes(cell));
        assert_eq!(totals, [3.0, 3.0, 1.0, 1.0]);
    }

    #[test]
    fn a_plateau_is_one_peak_and_a_shoulder_is_none() {
        let mut votes = Dense::new(axes()).unwrap();
        for cell in [[1, 11], [1, 0], [1, 1], [2, 2], [6, 3], [6, 4], [6, 5]] {
            votes.add(cell, 2.0);
        }
        votes.add([6, 6], 3.0);
        let expected = [Peak { cell: [6, 6], votes: 3.0 }, Peak { cell: [1, 0], votes: 2.0 }];
        assert_eq!(votes.peaks(1.0), expected);
    }

    #[test]
    fn close_votes_meet_even_across_a_cell_border() {
        let mut votes = Sparse::new([Axis::unbounded(1.0).unwrap()]);
        votes.vote_around([-0.1], 1.0);
        votes.vote_around([0.8], 1.0);
        assert_eq!(votes.peaks(0.5), [Peak { cell: [0], votes: 2.0 }]);
        assert!(votes.reaches([-0.1], [0]) && !votes.reaches([-0.6], [0]));
    }

    #[test]
    fn edges_are_kept_and_nan_is_dropped() {
        let mut votes = Dense::new(axes()).unwrap();
        for point in [[10.0, 1.0], [10.01, 1.0], [f64::NAN, 1.0], [1.0, f64::INFINITY]] {
            votes.vote(point, 1.0);
        }
        assert_eq!(votes.occupied().collect::<Vec<_>>(), [([9, 0], 1.0)]);
    }

    #[test]
    fn a_grid_past_the_limit_is_refused() {
        assert!(Dense::new([Axis::bounded(0.0, 1.0, 1 << 20).unwrap(); 4]).is_err());
        assert!(Dense::new([Axis::unbounded(1.0).unwrap()]).is_err());
        assert!(Axis::bounded(0.0, f64::NAN, 4).is_err());
    }
}

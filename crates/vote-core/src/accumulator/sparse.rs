use rustc_hash::FxHashMap;

use super::{Accumulator, Axis, Cell};

/// An accumulator that stores only the cells with votes, so its axes can be as long as needed.
#[derive(Debug, Clone)]
pub struct Sparse<const N: usize> {
    axes: [Axis; N],
    totals: FxHashMap<Cell<N>, f32>,
}

impl<const N: usize> Sparse<N> {
    /// An empty grid.
    pub fn new(axes: [Axis; N]) -> Self {
        Self { axes, totals: FxHashMap::default() }
    }

    #[inline]
    fn resolve(&self, mut cell: Cell<N>) -> Option<Cell<N>> {
        for (index, axis) in cell.iter_mut().zip(&self.axes) {
            *index = axis.resolve(*index)?;
        }
        Some(cell)
    }
}

impl<const N: usize> Accumulator<N> for Sparse<N> {
    fn axes(&self) -> &[Axis; N] {
        &self.axes
    }

    #[inline]
    fn votes(&self, cell: Cell<N>) -> f32 {
        self.resolve(cell).and_then(|cell| self.totals.get(&cell).copied()).unwrap_or(0.0)
    }

    #[inline]
    fn add(&mut self, cell: Cell<N>, weight: f32) {
        if let Some(cell) = self.resolve(cell) {
            *self.totals.entry(cell).or_default() += weight;
        }
    }

    fn occupied(&self) -> impl Iterator<Item = (Cell<N>, f32)> {
        self.totals.iter().map(|(&cell, &votes)| (cell, votes)).filter(|&(_, votes)| votes != 0.0)
    }
}

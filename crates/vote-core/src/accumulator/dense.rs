use super::{Accumulator, Axis, Cell};
use crate::ParamError;

/// The most cells that a [`Dense`] accumulator may have: 512 MB of totals.
pub const MAX_DENSE_CELLS: usize = 1 << 27;

/// An accumulator that stores every cell, at 4 bytes each.
#[derive(Debug, Clone)]
pub struct Dense<const N: usize> {
    axes: [Axis; N],
    shape: [usize; N],
    totals: Vec<f32>,
}

impl<const N: usize> Dense<N> {
    /// An empty grid. More than [`MAX_DENSE_CELLS`] cells are refused.
    pub fn new(axes: [Axis; N]) -> Result<Self, ParamError> {
        let shape = axes.map(|axis| axis.cells().unwrap_or(usize::MAX));
        let cells: f64 = shape.iter().map(|&cells| cells as f64).product();
        if cells > MAX_DENSE_CELLS as f64 {
            let allowed = format!("at most {MAX_DENSE_CELLS}; use larger cells");
            return Err(ParamError::new("the number of accumulator cells", cells, allowed));
        }
        Ok(Self { axes, shape, totals: vec![0.0; cells as usize] })
    }

    /// The number of cells along each axis.
    pub fn shape(&self) -> [usize; N] {
        self.shape
    }

    /// Every total, with the last axis changing fastest.
    pub fn totals(&self) -> &[f32] {
        &self.totals
    }

    #[inline]
    fn position(&self, cell: Cell<N>) -> Option<usize> {
        (0..N).try_fold(0, |position, i| {
            Some(position * self.shape[i] + self.axes[i].resolve(cell[i])? as usize)
        })
    }

    fn cell_at(&self, mut position: usize) -> Cell<N> {
        let mut cell = [0; N];
        for i in (0..N).rev() {
            cell[i] = (position % self.shape[i]) as i32;
            position /= self.shape[i];
        }
        cell
    }
}

impl<const N: usize> Accumulator<N> for Dense<N> {
    fn axes(&self) -> &[Axis; N] {
        &self.axes
    }

    #[inline]
    fn votes(&self, cell: Cell<N>) -> f32 {
        self.position(cell).map_or(0.0, |position| self.totals[position])
    }

    #[inline]
    fn add(&mut self, cell: Cell<N>, weight: f32) {
        if let Some(position) = self.position(cell) {
            self.totals[position] += weight;
        }
    }

    fn occupied(&self) -> impl Iterator<Item = (Cell<N>, f32)> {
        let occupied = self.totals.iter().enumerate().filter(|&(_, &votes)| votes != 0.0);
        occupied.map(|(position, &votes)| (self.cell_at(position), votes))
    }
}

use crate::{ParamError, check_range};

/// Far enough from `i32::MAX` that a neighbouring cell's number cannot overflow.
const MAX_CELLS: usize = 1 << 30;

/// The position of a cell along each axis.
pub type Cell<const N: usize> = [i32; N];

/// One dimension of an accumulator, divided into equal cells.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Axis {
    start: f64,
    cell_size: f64,
    span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Span {
    Bounded(i32),
    Wrapping(i32),
    Unbounded,
}

impl Axis {
    /// `cells` cells from `start` to `end`, both included.
    pub fn bounded(start: f64, end: f64, cells: usize) -> Result<Self, ParamError> {
        Self::divided(start, end, cells, Span::Bounded)
    }

    /// `cells` cells on a circle, where `end` is `start` again.
    pub fn wrapping(start: f64, end: f64, cells: usize) -> Result<Self, ParamError> {
        Self::divided(start, end, cells, Span::Wrapping)
    }

    /// Cells of `cell_size` in both directions from 0. Only a sparse accumulator can have one.
    pub fn unbounded(cell_size: f64) -> Result<Self, ParamError> {
        check_range("the cell size", cell_size, f64::MIN_POSITIVE..=f64::MAX)?;
        Ok(Self { start: 0.0, cell_size, span: Span::Unbounded })
    }

    fn divided(
        start: f64,
        end: f64,
        cells: usize,
        span: fn(i32) -> Span,
    ) -> Result<Self, ParamError> {
        check_range("the number of cells", cells, 1..=MAX_CELLS)?;
        let sized = Self::unbounded((end - start) / cells as f64)?;
        Ok(Self { start, span: span(cells as i32), ..sized })
    }

    /// The number of cells, unless the axis is unbounded.
    pub fn cells(&self) -> Option<usize> {
        match self.span {
            Span::Bounded(cells) | Span::Wrapping(cells) => Some(cells as usize),
            Span::Unbounded => None,
        }
    }

    /// The width of a cell.
    pub fn cell_size(&self) -> f64 {
        self.cell_size
    }

    /// The value in the middle of `cell`.
    pub fn center(&self, cell: i32) -> f64 {
        self.start + (f64::from(cell) + 0.5) * self.cell_size
    }

    /// The cell that holds `value`.
    #[inline]
    pub fn cell_of(&self, value: f64) -> Option<i32> {
        let position = (value - self.start) / self.cell_size;
        match self.span {
            // The end belongs to the last cell, whichever way the division rounded.
            Span::Bounded(cells) if (position - f64::from(cells)).abs() < 1e-9 => Some(cells - 1),
            _ => self.resolve(floor(position)?),
        }
    }

    /// The cells whose centres lie either side of `value`, each with its linear share.
    #[inline]
    pub(super) fn nearest_two(&self, value: f64) -> [(Option<i32>, f32); 2] {
        let position = (value - self.start) / self.cell_size - 0.5;
        let Some(below) = floor(position) else { return [(None, 0.0); 2] };
        let share = (position - f64::from(below)) as f32;
        match [self.resolve(below), self.resolve(below + 1)] {
            [low, high] if low == high || share == 0.0 => [(low, 1.0), (None, 0.0)],
            [low, high] => [(low, 1.0 - share), (high, share)],
        }
    }

    /// `cell` wrapped onto the axis, or `None` if it is off the end.
    #[inline]
    pub(super) fn resolve(&self, cell: i32) -> Option<i32> {
        match self.span {
            Span::Bounded(cells) | Span::Wrapping(cells) if (0..cells).contains(&cell) => {
                Some(cell)
            }
            Span::Bounded(_) => None,
            Span::Wrapping(cells) => Some(cell.rem_euclid(cells)),
            Span::Unbounded => Some(cell),
        }
    }
}

/// `f64::floor` is a library call on baseline x86-64; this is three instructions.
#[inline]
fn floor(position: f64) -> Option<i32> {
    let truncated = position as i32;
    (position.abs() <= MAX_CELLS as f64)
        .then(|| truncated - i32::from(f64::from(truncated) > position))
}

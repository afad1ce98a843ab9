use std::slice::ChunksExact;

/// A borrowed matrix, stored row after row.
///
/// ```
/// let rows = vote_core::Rows::new(&[1, 2, 3, 4, 5, 6], 3)?;
/// assert_eq!((rows.len(), rows.row(1)), (2, &[4, 5, 6][..]));
/// # Ok::<(), vote_core::ShapeError>(())
/// ```
///
/// Other crates' matrices go in with one line. `nalgebra` stores columns, so transpose it.
///
/// ```
/// # use vote_core::Rows;
/// # let takes = |rows: Rows| assert_eq!(rows.row(1), [4.0, 5.0, 6.0]);
/// # let array = ndarray::array![[1.0, 4.0], [2.0, 5.0], [3.0, 6.0]].reversed_axes();
/// # let matrix = nalgebra::DMatrix::from_row_slice(2, 3, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
/// takes(Rows::new(array.as_standard_layout().as_slice().unwrap(), array.ncols())?);
/// takes(Rows::new(matrix.transpose().as_slice(), matrix.ncols())?);
/// # Ok::<(), vote_core::ShapeError>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Rows<'a, T = f64> {
    values: &'a [T],
    width: usize,
}

/// A buffer whose length does not fit the shape given for it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{values} values do not make whole rows of {width}")]
pub struct ShapeError {
    /// The length of the buffer.
    pub values: usize,
    /// The length of a row.
    pub width: usize,
}

impl<'a, T> Rows<'a, T> {
    /// Views `values` as rows of `width`.
    pub fn new(values: &'a [T], width: usize) -> Result<Self, ShapeError> {
        if width == 0 || !values.len().is_multiple_of(width) {
            return Err(ShapeError { values: values.len(), width });
        }
        Ok(Self { values, width })
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The number of columns, at least 1.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Row `index`. Panics past the end, as a slice does.
    #[inline]
    pub fn row(&self, index: usize) -> &'a [T] {
        &self.values[index * self.width..][..self.width]
    }

    /// The rows in order.
    pub fn iter(&self) -> ChunksExact<'a, T> {
        self.values.chunks_exact(self.width)
    }

    /// Views of `size` rows at a time (at least 1); the last may be shorter.
    pub fn blocks(&self, size: usize) -> impl Iterator<Item = Rows<'a, T>> + use<'a, T> {
        let width = self.width;
        self.values
            .chunks(size.max(1).saturating_mul(width))
            .map(move |values| Rows { values, width })
    }

    /// All values, row after row.
    pub fn values(&self) -> &'a [T] {
        self.values
    }
}

impl<T: Copy> Rows<'_, T> {
    /// A copy of the rows at `indices`, row after row.
    pub fn gather(&self, indices: impl IntoIterator<Item = usize>) -> Vec<T> {
        let indices = indices.into_iter();
        let mut values = Vec::with_capacity(indices.size_hint().0 * self.width);
        indices.for_each(|index| values.extend_from_slice(self.row(index)));
        values
    }
}

impl<'a, T, const N: usize> From<&'a [[T; N]]> for Rows<'a, T> {
    fn from(rows: &'a [[T; N]]) -> Self {
        const { assert!(N > 0) };
        Self { values: rows.as_flattened(), width: N }
    }
}

impl<'a, T, const N: usize> From<&'a Vec<[T; N]>> for Rows<'a, T> {
    fn from(rows: &'a Vec<[T; N]>) -> Self {
        rows.as_slice().into()
    }
}

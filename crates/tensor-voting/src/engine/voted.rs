//! What each algorithm hands to the field.

use super::tensors::Tensors;
use crate::parallel;

/// As [`Field`](crate::Field) has them, by row.
pub(super) struct Voted {
    pub(super) tensors: Tensors,
    pub(super) sigmas: Vec<f64>,
    pub(super) salient: Vec<bool>,
    pub(super) levels: Vec<u8>,
}

/// The one of `values` at each row's place, or the default for a place past their end.
pub(super) fn by_row<T: Copy + Default + Send + Sync>(values: &[T], places: &[u32]) -> Vec<T> {
    let value = |row: usize| values.get(places[row] as usize).copied().unwrap_or_default();
    parallel::tabulate(places.len(), value)
}

//! What each algorithm hands to the field.

use serde::{Deserialize, Serialize};

use super::tensors::Tensors;
use crate::parallel;

/// The parts of a [`Field`](crate::Field), by row.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Voted {
    /// The algorithms leave it empty, so that it is copied only once they have freed their memory.
    #[serde(with = "vote_core::raw")]
    pub(super) points: Vec<f64>,
    pub(super) sigmas: Vec<f64>,
    pub(super) tensors: Tensors,
    pub(super) salient: Vec<bool>,
    /// For each point, the position of its scale among `sigmas`.
    pub(super) levels: Vec<u8>,
}

/// The one of `values` at each row's place, or the default for a place past their end.
pub(super) fn by_row<T: Copy + Default + Send + Sync>(values: &[T], places: &[u32]) -> Vec<T> {
    let value = |row: usize| values.get(places[row] as usize).copied().unwrap_or_default();
    parallel::tabulate(places.len(), value)
}

//! Conformal intervals from the errors out of bag. Errors often grow with the answer, so they are kept
//! apart by its size.

use serde::{Deserialize, Serialize};

/// The fewest rows of a band, unless there is only one.
const ROWS_A_BAND: usize = 200;
const MAX_BANDS: usize = 16;
/// The most errors that a band keeps.
const KEPT: usize = 999;

/// In order of answer. It is saved as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Residuals(Vec<Band>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Band {
    least_answer: f64,
    /// Labels less answers, ascending.
    #[serde(with = "vote_core::raw")]
    errors: Vec<f64>,
}

impl Residuals {
    /// From each row's answer and its label.
    pub(super) fn of(mut rows: Vec<[f64; 2]>) -> Self {
        rows.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let bands = (rows.len() / ROWS_A_BAND).clamp(1, MAX_BANDS);
        let band = |rows: &[[f64; 2]]| {
            let mut errors = Vec::from_iter(rows.iter().map(|[answer, label]| label - answer));
            errors.sort_by(f64::total_cmp);
            let kept = errors.len().min(KEPT);
            let errors =
                (1..=kept).map(|rank| errors[rank * (errors.len() + 1) / (kept + 1) - 1]).collect();
            Band { least_answer: rows[0][0], errors }
        };
        Self(rows.chunks(rows.len().div_ceil(bands).max(1)).map(band).collect())
    }

    /// The errors below and above which the rest of `share` lies, half on each side.
    pub(super) fn around(&self, answer: f64, share: f64) -> Option<[f64; 2]> {
        let band = self.0.partition_point(|band| band.least_answer <= answer).saturating_sub(1);
        let errors = &self.0.get(band)?.errors;
        let outside = (((errors.len() + 1) as f64 * (1.0 - share) / 2.0) as usize).max(1);
        Some([*errors.get(outside - 1)?, *errors.get(errors.len() - outside)?])
    }
}

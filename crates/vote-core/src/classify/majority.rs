use serde::{Deserialize, Serialize};

use super::{Classifier, ClassifyError, Training, check_width};
use crate::Rows;

/// Always answers with the largest class: the floor that any method must beat.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Majority {
    width: usize,
    shares: Vec<f32>,
}

impl Classifier for Majority {
    const NAME: &'static str = "majority";
    type Params = ();

    fn train(training: &Training, (): &()) -> Result<Self, ClassifyError> {
        let share = |size| (size as f64 / training.rows().len() as f64) as f32;
        Ok(Self {
            width: training.rows().width(),
            shares: training.class_sizes().into_iter().map(share).collect(),
        })
    }

    fn width(&self) -> usize {
        self.width
    }

    fn classes(&self) -> usize {
        self.shares.len()
    }

    fn probabilities(&self, rows: Rows) -> Result<Vec<f32>, ClassifyError> {
        check_width(rows.width(), self.width)?;
        Ok(self.shares.repeat(rows.len()))
    }
}

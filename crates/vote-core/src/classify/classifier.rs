use super::error::{ClassifyError, check_width};
use super::training::Training;
use crate::{ParamError, Progress, Rows};

/// A fitted rule from rows to classes.
pub trait Classifier: Sized + Send + Sync {
    /// The method's name in saved models and on the command line.
    const NAME: &'static str;

    /// The settings of training.
    type Params: Default + Clone + Send + Sync;

    /// Fits a classifier to `training`.
    fn train(training: &Training, params: &Self::Params) -> Result<Self, ClassifyError>;

    /// Refuses `training` if it is past the method's own limits, as [`train`](Self::train) does first.
    fn check_size(_training: &Training) -> Result<(), ParamError> {
        Ok(())
    }

    /// The number of columns that it was trained on.
    fn width(&self) -> usize;

    /// The number of classes.
    fn classes(&self) -> usize;

    /// For each of `rows`, each class's share of the vote, row after row. A row's shares sum to 1.
    fn probabilities(&self, rows: Rows) -> Result<Vec<f32>, ClassifyError>;

    /// Fits a classifier to rows of plain numbers.
    fn fit(rows: Rows, labels: &[u32], params: &Self::Params) -> Result<Self, ClassifyError> {
        Self::train(&Training::new(rows, labels)?, params)
    }

    /// The class of each of `rows`: the most probable, or the first of those that are.
    fn predict_all(&self, rows: Rows) -> Result<Vec<u32>, ClassifyError> {
        /// Thousands of classes times a million rows would not fit in memory.
        const SHARES_AT_ONCE: usize = 1 << 22;
        let mut classes = Vec::with_capacity(rows.len());
        for block in rows.blocks(SHARES_AT_ONCE / self.classes().max(1)) {
            classes.extend(self.probabilities(block)?.chunks(self.classes()).map(winner));
        }
        Ok(classes)
    }

    /// [`predict_all`](Self::predict_all), watched by `progress`.
    fn predict_all_with(&self, rows: Rows, progress: Progress) -> Result<Vec<u32>, ClassifyError> {
        in_steps(rows, progress, |block| self.predict_all(block))
    }

    /// [`probabilities`](Self::probabilities), watched by `progress`.
    fn probabilities_with(
        &self,
        rows: Rows,
        progress: Progress,
    ) -> Result<Vec<f32>, ClassifyError> {
        in_steps(rows, progress, |block| self.probabilities(block))
    }

    /// The class of one row.
    fn predict(&self, row: &[f64]) -> Result<u32, ClassifyError> {
        check_width(row.len(), self.width())?;
        Ok(self.predict_all(Rows::new(row, row.len()).or(Err(ClassifyError::Empty))?)?[0])
    }
}

fn in_steps<T>(
    rows: Rows,
    progress: Progress,
    answer: impl Fn(Rows) -> Result<Vec<T>, ClassifyError>,
) -> Result<Vec<T>, ClassifyError> {
    /// Enough rows to keep every thread busy.
    const STEP: usize = 1 << 14;
    let stage = progress.stage("predicting", rows.len())?;
    let mut answers = Vec::new();
    for block in rows.blocks(STEP) {
        answers.extend(answer(block)?);
        stage.advance(block.len())?;
    }
    Ok(answers)
}

/// The position of the first largest of `votes`.
#[inline]
pub fn winner<T: PartialOrd + Copy>(votes: &[T]) -> u32 {
    (1..votes.len()).fold(0, |best, class| if votes[class] > votes[best] { class } else { best })
        as u32
}

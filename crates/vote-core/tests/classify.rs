//! Folds, tuning, scaling and scores.

use vote_core::classify::*;
use vote_core::{Rows, Stream};

/// Answers by a hash of the row and its setting: whatever it scores is luck.
struct Guesser(u64);

impl Classifier for Guesser {
    const NAME: &'static str = "guesser";
    type Params = u64;

    fn train(_: &Training, &seed: &u64) -> Result<Self, ClassifyError> {
        Ok(Self(seed))
    }

    fn width(&self) -> usize {
        1
    }

    fn classes(&self) -> usize {
        2
    }

    fn probabilities(&self, rows: Rows) -> Result<Vec<f32>, ClassifyError> {
        let guess = |row: &[f64]| Stream::new(self.0, row[0] as u64).below(2) as f32;
        Ok(rows.iter().map(guess).flat_map(|share| [1.0 - share, share]).collect())
    }
}

#[test]
fn nesting_removes_the_flattery_of_tuning() {
    let rows: Vec<[f64; 1]> = (0..2000).map(|row| [f64::from(row)]).collect();
    let labels: Vec<u32> = (0..2000).map(|row| row % 2).collect();
    let training = Training::new((&rows).into(), &labels).unwrap();
    let (seeds, folds): (Vec<u64>, _) = ((0..300).collect(), Folds { count: 2, seed: 0 });
    let best = seeds[tune::<Guesser>(&training, &seeds, folds).unwrap()];
    let flattered = cross_validate::<Guesser>(&training, &best, folds).unwrap().accuracy();
    let nested =
        nested_cross_validate::<Guesser>(&training, &seeds, folds, folds).unwrap().accuracy();
    assert!(flattered > 0.525 && nested < flattered - 0.015, "{flattered} {nested}");
}

#[test]
fn folds_spread_each_class_evenly() {
    let labels: Vec<u32> = [[0; 50].as_slice(), &[1; 20], &[2; 2]].concat();
    let folds = Folds { count: 5, seed: 1 }.assign(&labels).unwrap();
    for fold in 0..5 {
        let count =
            |class| labels.iter().zip(&folds).filter(|&pair| pair == (&class, &fold)).count();
        assert!(count(0) == 10 && count(1) == 4 && count(2) <= 1);
    }
    assert!(Folds { count: 73, seed: 1 }.assign(&labels).is_err());
}

#[test]
fn the_confusion_matrix_gives_both_accuracies() {
    let confusion = Confusion::of(&[0, 0, 0, 1], &[0, 0, 0, 0]);
    assert_eq!(
        (confusion.count(1, 0), confusion.accuracy(), confusion.balanced_accuracy()),
        (1, 0.75, 0.5)
    );
}

#[test]
fn the_scaler_copes_with_any_size_and_fills_from_training_rows() {
    let rows = vec![[1e-300, -1.5e308, 7.0, 0.0], [3e-300, 1.5e308, 7.0, 1.0]];
    let training =
        Training::new((&rows).into(), &[0, 1]).unwrap().with_categories(&[0, 0, 0, 2]).unwrap();
    let unseen = vec![[5e-300, f64::NAN, 9.0, 1.0]];
    let point = Scaler::fit(&training, Scaling::Standard).transform((&unseen).into()).unwrap();
    assert!(
        point.len() == 4
            && point.iter().zip([3.0, 0.0, -0.5, 0.5]).all(|(a, b)| (a - b).abs() < 1e-9),
        "{point:?}"
    );
}

#[test]
fn bad_training_data_is_refused() {
    let rows = vec![[0.5], [f64::INFINITY]];
    let first = Rows::from(&rows[..1]);
    assert!(matches!(
        Training::new((&rows).into(), &[0, 1]),
        Err(ClassifyError::Value { row: 1, .. })
    ));
    assert!(matches!(Training::new(first, &[0, 1]), Err(ClassifyError::Labels { .. })));
    assert!(Training::new(first, &[0]).unwrap().with_categories(&[2]).is_err());
}

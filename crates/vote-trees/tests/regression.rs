//! Regression, on problems whose answers are known.

use vote_core::Stream;
use vote_trees::*;

/// A number, a category, noise, and a column that matters only by being missing. The error grows with the first.
fn problem(rows: usize, seed: u64) -> (Vec<[f64; 4]>, Vec<f64>) {
    let mut stream = Stream::new(seed, 0);
    let row = |_| {
        let (size, kind, is_missing) =
            (stream.uniform(0.0, 10.0), stream.below(5), stream.below(4) == 0);
        let gap = if is_missing { f64::NAN } else { stream.normal() };
        let label = size * size + [0.0, 30.0, 5.0, 20.0, 10.0][kind] + 15.0 * f64::from(is_missing);
        ([size, kind as f64, stream.normal(), gap], 1e9 + label + size * stream.normal())
    };
    (0..rows).map(row).unzip()
}

fn forest() -> Regressor {
    let (rows, labels) = problem(4000, 1);
    let training = Training::measured((&rows).into(), &labels)
        .unwrap()
        .with_categories(&[0, 5, 0, 0])
        .unwrap();
    Regressor::forest(&training, &ForestParams::for_regression()).unwrap()
}

#[test]
fn a_forest_comes_near_the_noise_and_knows_its_error() {
    let (forest, (rows, labels)) = (forest(), problem(3000, 2));
    let answers = forest.predict_all((&rows).into()).unwrap();
    let mean_square = |guesses: &[f64]| {
        guesses.iter().zip(&labels).map(|(a, b)| (a - b).powi(2)).sum::<f64>() / 3000.0
    };
    let r2 = 1.0 - mean_square(&answers) / mean_square(&[forest.mean(); 3000]);
    // The noise alone gives 33.
    assert!(mean_square(&answers) < 39.0 && (forest.out_of_bag_r2().unwrap() - r2).abs() < 0.01);
    let &[size, kind, noise, gap] = forest.importances() else { panic!() };
    assert!(size > kind && kind > gap && gap > 10.0 * noise);

    let bounds = forest.intervals(&answers, 0.9).unwrap().unwrap();
    for is_large in [false, true] {
        let own = (0..3000).filter(|&row| (rows[row][0] > 5.0) == is_large);
        let held =
            own.clone().filter(|&row| (bounds[row][0]..=bounds[row][1]).contains(&labels[row]));
        let share = held.count() as f64 / own.count() as f64;
        assert!((0.86..0.95).contains(&share), "{share}");
    }
    assert!(forest.intervals(&answers, 1.0).is_err());
}

#[test]
fn it_is_the_same_on_any_threads_and_its_contributions_add_up() {
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(forest)
    };
    let (forest, (rows, _)) = (on(1), problem(100, 3));
    assert!(forest == on(3));
    let answers = forest.predict_all((&rows).into()).unwrap();
    for (own, answer) in forest.explain((&rows).into()).unwrap().iter().zip(answers) {
        assert!((own.baseline + own.contributions.iter().sum::<f64>() - answer).abs() < 1e-4);
        assert!(own.contributions[2].abs() < 5.0);
    }
}

#[test]
fn a_tree_gives_the_weighted_means_of_its_leaves() {
    let (rows, labels) = (vec![[1.0], [1.0], [2.0], [3.0]], [10.0, 20.0, 40.5, 1e6]);
    let training = Training::measured((&rows).into(), &labels)
        .unwrap()
        .with_weights(&[3.0, 1.0, 1.0, 0.0])
        .unwrap();
    let tree = Regressor::tree(&training, &TreeParams::default()).unwrap();
    let rules = Vec::from_iter(tree.rules(&Names::default()));
    assert_eq!(rules, ["if column 0 <= 1.5 or missing: 12.5", "else: 40.5"]);
    assert_eq!(tree.intervals(&[12.5], 0.9), Ok(None));
    assert!(Training::measured((&rows).into(), &[1.0, 2.0, f64::NAN, 3.0]).is_err());
}

#[test]
fn equal_labels_or_a_single_row_are_given_back() {
    for count in [1, 50] {
        let (rows, labels) = (problem(count, 1).0, vec![0.3; count]);
        let training = Training::measured((&rows).into(), &labels).unwrap();
        let forest = Regressor::forest(&training, &ForestParams::for_regression()).unwrap();
        assert_eq!(forest.predict_all((&rows).into()).unwrap(), labels);
    }
}

#[test]
fn one_wild_label_spoils_only_its_neighbours() {
    let ((known, mut labels), (rows, truth)) = (problem(700, 1), problem(500, 2));
    labels[3] += 1e5;
    let training = Training::measured((&known).into(), &labels)
        .unwrap()
        .with_categories(&[0, 5, 0, 0])
        .unwrap();
    let forest = Regressor::forest(&training, &ForestParams::for_regression()).unwrap();
    let answers = forest.predict_all((&rows).into()).unwrap();
    let near = answers.iter().zip(&truth).filter(|(answer, truth)| (*answer - *truth).abs() < 10.0);
    let near = near.count();
    assert!(near > 300, "{near}, in {} rounds", forest.rounds());
}

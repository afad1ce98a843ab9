//! Trees and forests, on problems whose answers are known.

use vote_core::Stream;
use vote_core::classify::Confusion;
use vote_trees::*;

/// Rows of `N` uniform values, changed and labelled by `label`.
fn problem<const N: usize>(
    rows: usize,
    seed: u64,
    label: impl Fn(&mut [f64; N]) -> u32,
) -> (Vec<[f64; N]>, Vec<u32>) {
    let mut stream = Stream::new(seed, 0);
    let mut rows: Vec<[f64; N]> =
        (0..rows).map(|_| [(); N].map(|()| stream.uniform(0.0, 1.0))).collect();
    let labels = rows.iter_mut().map(label).collect();
    (rows, labels)
}

fn forest<const N: usize>(
    rows: usize,
    categories: [usize; N],
    label: impl Fn(&mut [f64; N]) -> u32 + Copy,
) -> (Forest, f64) {
    let ((known, labels), (unseen, truth)) = (problem(rows, 1, label), problem(2000, 2, label));
    let training =
        Training::new((&known).into(), &labels).unwrap().with_categories(&categories).unwrap();
    let forest = Forest::train(&training, &ForestParams::default()).unwrap();
    let accuracy = Confusion::of(&truth, &forest.predict_all((&unseen).into()).unwrap()).accuracy();
    (forest, accuracy)
}

fn noisy_diagonal(row: &mut [f64; 4]) -> u32 {
    let label = u32::from(row[0] + row[1] + 0.6 * row[3] > 1.3);
    row[3] = 0.0;
    label
}

#[test]
fn out_of_bag_accuracy_foretells_accuracy_and_importances_find_the_causes() {
    let (forest, accuracy) = forest(3000, [0; 4], noisy_diagonal);
    assert!(accuracy > 0.8 && (forest.out_of_bag_accuracy().unwrap() - accuracy).abs() < 0.025);
    let &[x, y, noise, constant] = forest.importances() else { panic!() };
    assert!(x.min(y) > 20.0 * noise && constant == 0.0 && (x + y + noise - 1.0).abs() < 1e-9);
}

#[test]
fn predictions_are_the_most_probable_classes_on_any_threads() {
    let run = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| forest(1500, [0; 4], noisy_diagonal).0)
    };
    let forest = run(1);
    assert!(forest == run(4));
    let (rows, _) = problem(999, 3, noisy_diagonal);
    let shares = forest.probabilities((&rows).into()).unwrap();
    assert!(shares.chunks(2).all(|row| (row[0] + row[1] - 1.0).abs() < 1e-5));
    let winners: Vec<u32> = shares.chunks(2).map(vote_core::classify::winner).collect();
    assert_eq!(forest.predict_all((&rows).into()).unwrap(), winners);
}

#[test]
fn a_tree_learns_which_way_missing_goes() {
    for (missing_label, rule) in
        [(0, "if column 0 <= 2.5 or missing: class 0"), (1, "if column 0 <= 2.5: class 0")]
    {
        let rows = vec![[1.0], [2.0], [3.0], [4.0], [f64::NAN]];
        let tree = Tree::fit((&rows).into(), &[0, 0, 1, 1, missing_label], &TreeParams::default())
            .unwrap();
        assert_eq!(tree.rules(&Names::default()).collect::<Vec<_>>(), [rule, "else: class 1"]);
        assert_eq!(tree.predict(&[f64::NAN]), Ok(missing_label));
    }
}

#[test]
fn one_split_separates_any_subset_of_categories() {
    let rows: Vec<[f64; 1]> = (0..60).map(|row| [f64::from(row % 6)]).collect();
    let labels: Vec<u32> = (0..60).map(|row| [0, 1, 1, 0, 1, 1][row % 6]).collect();
    let training = Training::new((&rows).into(), &labels).unwrap().with_categories(&[6]).unwrap();
    let tree = Tree::train(&training, &TreeParams::default()).unwrap();
    assert_eq!((tree.nodes(), tree.predict_all((&rows).into()).unwrap()), (3, labels));
    assert_eq!(tree.predict(&[17.0]), tree.predict(&[f64::NAN]));
}

#[test]
fn a_column_of_names_does_no_harm() {
    let (_, accuracy) = forest(1000, [0, 5000], |row| {
        row[1] = (row[1] * 5000.0).floor();
        u32::from(row[0] > 0.5)
    });
    assert!(accuracy > 0.99, "{accuracy}");
}

#[test]
fn tiny_huge_and_close_values_are_told_apart() {
    for (start, size) in [(0.0, 1e-300), (0.0, 1.7e308), (1.7e15, 100.0)] {
        let (_, accuracy) = forest(500, [0], |[value]| {
            let label = u32::from(*value > 0.5);
            *value = start + *value * size;
            label
        });
        assert!(accuracy > 0.98, "{size}: {accuracy}");
    }
}

#[test]
fn thousands_of_classes_are_learned() {
    let (forest, accuracy) = forest(12_000, [0; 2], |row| {
        let [x, y] = row.map(|value| (value * 50.0).floor());
        *row = [x, y];
        (x * 50.0 + y) as u32
    });
    assert!(forest.classes() == 2500 && accuracy > 0.98, "{accuracy}");
}

#[test]
fn class_weights_tip_a_mixed_leaf() {
    let (rows, labels) = (vec![[0.0]; 4], [0, 0, 0, 1]);
    let shares = |class_weights| {
        let tree = Tree::fit(
            (&rows).into(),
            &labels,
            &TreeParams { class_weights, ..TreeParams::default() },
        );
        tree.map(|tree| (100.0 * tree.probabilities(rows[..1].into()).unwrap()[1]).round())
    };
    assert_eq!(shares(ClassWeights::Equal), Ok(25.0));
    assert_eq!(shares(ClassWeights::Balanced), Ok(50.0));
    assert_eq!(shares(ClassWeights::Given(vec![1.0, 9.0])), Ok(75.0));
    assert!(shares(ClassWeights::Given(vec![1.0, f64::NAN])).is_err());
}

#[test]
fn growth_stops_by_depth_size_and_purity() {
    let (rows, labels) = problem(300, 1, noisy_diagonal);
    let grow = |params| Tree::fit((&rows).into(), &labels, &params).unwrap();
    let full = grow(TreeParams::default());
    assert_eq!(full.predict_all((&rows).into()).unwrap(), labels);
    assert_eq!(grow(TreeParams { max_depth: 1, ..TreeParams::default() }).nodes(), 3);
    assert_eq!(grow(TreeParams { min_pool: 301, ..TreeParams::default() }).nodes(), 1);
    assert_eq!(Tree::fit((&rows).into(), &[1; 300], &TreeParams::default()).unwrap().nodes(), 1);
    assert!(matches!(full.predict(&[0.0]), Err(ClassifyError::Width { found: 1, expected: 4 })));
}

#[test]
fn balanced_classes_stay_balanced_beside_an_empty_or_tiny_one() {
    for lone_rows in [0, 1] {
        let labels = [vec![0; lone_rows], vec![1; 30_000], vec![2; 10_000]].concat();
        let rows = vec![[0.0]; labels.len()];
        let params = TreeParams { class_weights: ClassWeights::Balanced, ..TreeParams::default() };
        let tree = Tree::fit((&rows).into(), &labels, &params).unwrap();
        let shares = tree.probabilities(rows[..1].into()).unwrap();
        let even = 1.0 / (2 + lone_rows) as f32;
        assert!(shares[1 - lone_rows..].iter().all(|s| (s - even).abs() < 0.01), "{shares:?}");
    }
}

#[test]
fn a_random_column_is_unimportant_beside_a_category_that_is_the_cause() {
    let (forest, _) = forest(2000, [2, 0, 0], |row| {
        row[0] = row[0].round();
        let is_flipped = std::mem::take(&mut row[2]) < 0.2;
        u32::from((row[0] == 1.0) != is_flipped)
    });
    assert!(forest.importances()[0] > 0.9, "{:?}", forest.importances());
}

/// One row in ten is of class 1, and those lean towards the far corner.
fn rare_class(row: &mut [f64; 4]) -> u32 {
    let is_rare = std::mem::take(&mut row[3]) < 0.1;
    if is_rare {
        *row = row.map(f64::sqrt);
    }
    u32::from(is_rare)
}

#[test]
fn a_forest_finds_a_rare_class_by_the_weights_of_classes_or_rows() {
    let ((known, labels), (unseen, truth)) =
        (problem(3000, 1, rare_class), problem(3000, 2, rare_class));
    let training = Training::new((&known).into(), &labels).unwrap();
    let recall = |training: &Training, class_weights| {
        let mut params = ForestParams::default();
        params.tree.class_weights = class_weights;
        let forest = Forest::train(training, &params).unwrap();
        let confusion = Confusion::of(&truth, &forest.predict_all((&unseen).into()).unwrap());
        confusion.count(1, 1) as f64 / (confusion.count(1, 0) + confusion.count(1, 1)) as f64
    };
    let weights: Vec<f64> = labels.iter().map(|&label| [1.0, 9.0][label as usize]).collect();
    let plain = recall(&training, ClassWeights::Equal);
    let by_rows = recall(&training.with_weights(&weights).unwrap(), ClassWeights::Equal);
    let balanced = recall(&training, ClassWeights::Balanced);
    assert!(plain < 0.1 && by_rows > 0.65 && balanced > 0.65, "{plain} {by_rows} {balanced}");
}

#[test]
fn a_row_counts_for_its_weight_and_one_of_none_is_left_out() {
    let (rows, labels) = (vec![[0.0], [0.0], [5.0]], [0, 1, 2]);
    let training = Training::new((&rows).into(), &labels).unwrap();
    for weights in [[1.0, 3.0, 0.0], [1e-300, 3e-300, 0.0], [1e99, 3e99, 1e-99]] {
        let training = training.with_weights(&weights).unwrap();
        let tree = Tree::train(&training, &TreeParams::default()).unwrap();
        assert_eq!(tree.probabilities(rows[2..].into()).unwrap(), [0.25, 0.75, 0.0]);
        let forest = Forest::train(&training, &ForestParams::default()).unwrap();
        assert_eq!(forest.predict_all((&rows).into()).unwrap(), [1; 3]);
    }
    for bad in [&[1.0, 1.0][..], &[0.0; 3], &[1.0, -1.0, 1.0], &[1.0, f64::NAN, 1.0]] {
        assert!(training.with_weights(bad).is_err(), "{bad:?}");
    }
}

#[test]
fn probabilities_are_near_the_true_ones_and_never_0() {
    // The label is a coin that falls 1 as often as the first column says.
    let coin = |row: &mut [f64; 4]| u32::from(std::mem::take(&mut row[3]) < row[0]);
    let (noisy, _) = forest(3000, [0; 4], coin);
    let (rows, _) = problem(500, 3, coin);
    let shares = noisy.probabilities((&rows).into()).unwrap();
    let error =
        rows.iter().zip(shares.chunks(2)).map(|(row, own)| (row[0] - f64::from(own[1])).abs());
    let error = error.sum::<f64>() / 500.0;
    assert!(noisy.shrinkage() > 10.0 && error < 0.05, "{error}");

    let (clean, _) = forest(1000, [0], |[value]| u32::from(*value > 0.5));
    let shares = clean.probabilities((&vec![[0.0]]).into()).unwrap();
    assert!(clean.shrinkage() == 0.0 && shares[1] > 0.0 && shares[1] < 0.001, "{shares:?}");
}

#[test]
fn rare_categories_count_where_they_tell() {
    let rows: Vec<[f64; 1]> = (0..120).map(|row| [f64::from(row / 3)]).collect();
    let labels: Vec<u32> = (0..120).map(|row| row / 3 % 2).collect();
    let training = Training::new((&rows).into(), &labels).unwrap().with_categories(&[40]).unwrap();
    let forest = Forest::train(&training, &ForestParams::default()).unwrap();
    assert_eq!(forest.predict_all((&rows).into()).unwrap(), labels);
}

#[test]
fn no_leaf_has_fewer_rows_than_asked() {
    let (rows, labels) = problem(600, 1, noisy_diagonal);
    let params = TreeParams { min_leaf: 25, ..TreeParams::default() };
    let tree = Tree::fit((&rows).into(), &labels, &params).unwrap();
    let values = Vec::from_iter(rows.iter().map(|row| row[0] + row[1] * row[2]));
    let regressor =
        Regressor::tree(&Training::measured((&rows).into(), &values).unwrap(), &params).unwrap();
    let mut answers = regressor.predict_all((&rows).into()).unwrap();
    answers.sort_by(f64::total_cmp);
    assert!(answers.chunk_by(|a, b| a == b).all(|leaf| (25..50).contains(&leaf.len())));
    assert!((9..2 * 600 / 25).contains(&tree.nodes()), "{}", tree.nodes());
}

#[test]
fn contributions_add_up_to_the_probability_of_the_answer() {
    let thirds = |row: &mut [f64; 3]| (2.0 * row[0] + std::mem::take(&mut row[2])) as u32;
    let (forest, _) = forest(1500, [0; 3], thirds);
    let (rows, _) = problem(200, 3, thirds);
    let shares = forest.probabilities((&rows).into()).unwrap();
    let explanations = forest.explain((&rows).into()).unwrap().unwrap();
    for (own, shares) in explanations.iter().zip(shares.chunks(3)) {
        let sum = own.baseline + own.contributions.iter().sum::<f64>();
        assert!((sum - f64::from(shares.iter().copied().fold(0.0, f32::max))).abs() < 1e-9);
    }
    let size =
        |column: usize| explanations.iter().map(|own| own.contributions[column].abs()).sum::<f64>();
    assert!(size(0) > 5.0 * size(1) && size(2) == 0.0);
}

#[test]
fn neither_a_period_in_the_labels_nor_copied_rows_fool_the_calibration() {
    let mut stream = Stream::new(0, 0);
    let mut draw = |count: usize| -> (Vec<[f64; 6]>, Vec<u32>) {
        let row = |row: usize| {
            let label = u32::from(row.is_multiple_of(3));
            (
                [0.7, 0.7, 0.0, 0.0, 0.0, 0.0]
                    .map(|shift| shift * f64::from(label) + stream.normal()),
                label,
            )
        };
        (0..count).map(row).unzip()
    };
    let ((unseen, truth), periodic, once) = (draw(3000), draw(120_000), draw(600));
    for (rows, labels) in [periodic, (once.0.repeat(2), once.1.repeat(2))] {
        let params = ForestParams { trees: 20, ..ForestParams::default() };
        let shares = Forest::fit((&rows).into(), &labels, &params)
            .unwrap()
            .probabilities((&unseen).into())
            .unwrap();
        let loss = shares
            .chunks(2)
            .zip(&truth)
            .map(|(own, &label)| -own[label as usize].ln())
            .sum::<f32>()
            / 3000.0;
        // Guessing gives 0.64, and the best rule 0.54.
        assert!(loss < 0.59, "{loss}");
    }
}

//! The classifiers on the paper's own examples.

use serde::{Serialize, de::DeserializeOwned};
use tensor_voting::classify::*;
use vote_core::classify::Confusion;
use vote_core::{Rows, Stream};

type Data = (Vec<[f64; 3]>, Vec<u32>);

fn drawn(count: u32, classes: u32, seed: u64, place: fn([f64; 3], f64) -> [f64; 3]) -> Data {
    let mut stream = Stream::new(seed, 0);
    (0..count)
        .map(|row| {
            (place([(); 3].map(|()| stream.normal()), f64::from(row % classes)), row % classes)
        })
        .unzip()
}

/// Figure 1.
fn gaussians(noise: [f64; 3], class: f64) -> [f64; 3] {
    noise.map(|part| part + 7.0 * class)
}

/// Figure 2.
fn spheres([x, y, z]: [f64; 3], class: f64) -> [f64; 3] {
    [x, y, z.abs()].map(|part| part * (1.0 + class) / (x * x + y * y + z * z).sqrt())
}

/// The truth about unseen rows, and the answers.
fn answers<C: Classifier>(
    params: &C::Params,
    classes: u32,
    place: fn([f64; 3], f64) -> [f64; 3],
) -> [Vec<u32>; 2] {
    let (rows, labels) = drawn(300 * classes, classes, 1, place);
    let (unseen, truth) = drawn(400, classes, 2, place);
    let classifier = C::fit((&rows).into(), &labels, params).unwrap();
    [truth, classifier.predict_all((&unseen).into()).unwrap()]
}

fn is_perfect<C: Classifier>() {
    for (classes, place) in [(2, gaussians as fn(_, _) -> _), (2, spheres), (4, gaussians)] {
        let [truth, answers] = answers::<C>(&Default::default(), classes, place);
        assert_eq!(answers, truth, "{} on {classes} classes", C::NAME);
    }
}

fn ignores_row_order<C: Classifier>() {
    let ((mut rows, mut labels), (unseen, _)) =
        (drawn(120, 2, 1, |noise, _| noise), drawn(50, 2, 2, |noise, _| noise));
    let answer = |rows: &Vec<_>, labels: &Vec<_>| {
        C::fit(rows.into(), labels, &Default::default())
            .unwrap()
            .probabilities((&unseen).into())
            .unwrap()
    };
    let before = answer(&rows, &labels);
    rows.reverse();
    labels.reverse();
    assert_eq!(before, answer(&rows, &labels), "{}", C::NAME);
}

fn copes_with_little<C: Classifier>() {
    let cases: [(Vec<[f64; 1]>, &[u32]); 4] = [
        (vec![[1.0]], &[1]),
        (vec![[1.0], [5.0]], &[1, 0]),
        (vec![[1.0]; 6], &[1; 6]),
        (vec![[1e-300], [f64::NAN], [9e-300]], &[2, 0, 0]),
    ];
    for (rows, labels) in cases {
        let classifier = C::fit((&rows).into(), labels, &Default::default()).unwrap();
        assert_eq!(classifier.predict(&rows[0]), Ok(labels[0]), "{} on {rows:?}", C::NAME);
    }
}

fn survives_json<C: Classifier + Serialize + DeserializeOwned + PartialEq>(params: &C::Params) {
    let (rows, labels) = drawn(200, 2, 1, |[x, y, z], class| [x + class, y, z]);
    let classifier = C::fit((&rows).into(), &labels, params).unwrap();
    let json = serde_json::to_string(&classifier).unwrap();
    assert!(serde_json::from_str::<C>(&json).unwrap() == classifier, "{}", C::NAME);
}

#[test]
fn planes_with_infinite_offsets_survive_json() {
    // With a plane for each midpoint, many are nearest to rows of one class alone.
    let params =
        Tvbc1Params { fit_offsets: Some(true), tolerance: Some(0.0), ..Default::default() };
    survives_json::<Tvbc1>(&params);
}

#[test]
fn each_classifier_keeps_the_common_promises() {
    fn check<C: Classifier + Serialize + DeserializeOwned + PartialEq>() {
        survives_json::<C>(&Default::default());
        is_perfect::<C>();
        ignores_row_order::<C>();
        copes_with_little::<C>();
    }
    check::<Knn>();
    check::<Tvbc1>();
    check::<Tvbc2>();
    check::<TensorMetric>();
}

#[test]
fn rotation_and_shift_change_no_answer() {
    let overlapping: fn(_, _) -> _ = |[x, y, z]: [f64; 3], class: f64| [x + class, y, z];
    let moved: fn(_, _) -> _ = |[x, y, z]: [f64; 3], class: f64| {
        [0.6 * (x + class) - 0.8 * z + 1e3, y, 0.8 * (x + class) + 0.6 * z]
    };
    let (scaling, sigma) = (Some(Scaling::Uniform), Some(0.5));
    let (first, second) = (
        Tvbc1Params { scaling, sigma, ..Default::default() },
        Tvbc2Params { scaling, sigma, ..Default::default() },
    );
    assert_eq!(answers::<Tvbc1>(&first, 2, overlapping), answers::<Tvbc1>(&first, 2, moved));
    assert_eq!(answers::<Tvbc2>(&second, 2, overlapping), answers::<Tvbc2>(&second, 2, moved));
}

#[test]
fn the_steps_of_tvbc1_can_be_inspected() {
    let (rows, labels) = drawn(200, 2, 1, gaussians);
    for (pairing, pairs) in [
        (Pairing::ShortestFirst, 100),
        (Pairing::RowOrder, 100),
        (Pairing::Nearest(3.try_into().unwrap()), 300),
    ] {
        let params =
            Tvbc1Params { pairing, prune: Some(0.5), tolerance: Some(9.0), ..Default::default() };
        let classifier = Tvbc1::fit((&rows).into(), &labels, &params).unwrap();
        let [boundary] = classifier.boundaries() else { panic!() };
        assert_eq!(
            [boundary.pairs.len(), boundary.kept.len(), boundary.planes.len()],
            [pairs, pairs / 2, 1]
        );
        assert!(boundary.pairs.iter().all(|pair| pair.map(|row| labels[row as usize]) == [0, 1]));
        assert!(boundary.planes[0].normal.iter().sum::<f64>() < -1.0);
    }
}

#[test]
fn each_of_a_few_rows_that_come_many_times_gets_its_usual_class() {
    fn check<C: Classifier>() {
        let corner = |row: u32| [0, 1, 2, 3].map(|bit| f64::from(row >> bit & 1));
        let usual = |row: u32| (row ^ row >> 1) & 1;
        let rows: Vec<[f64; 4]> = (0..2000).map(corner).collect();
        let labels: Vec<u32> = (0..2000).map(|row| usual(row) ^ u32::from(row % 7 == 0)).collect();
        let classifier = C::fit((&rows).into(), &labels, &Default::default()).unwrap();
        let expected: Vec<u32> = (0..64).map(usual).collect();
        assert_eq!(classifier.predict_all(rows[..64].into()), Ok(expected), "{}", C::NAME);
    }
    check::<Knn>();
    check::<Tvbc1>();
    check::<Tvbc2>();
    check::<TensorMetric>();
}

#[test]
fn tensor_metric_follows_the_classes_of_a_wide_table() {
    const WIDTH: usize = 300;
    // Two lines that cross, so that only their directions tell them apart.
    let lines = |count: u32, seed| {
        let mut stream = Stream::new(seed, 0);
        let mut values = Vec::new();
        for row in 0..count as usize {
            let along = stream.uniform(1.0, 3.0) * if row % 4 < 2 { 1.0 } else { -1.0 };
            let is_own = |column: usize| f64::from(column % 2 == row % 2);
            values.extend((0..WIDTH).map(|column| along * is_own(column) + stream.normal()));
        }
        (values, (0..count).map(|row| row % 2).collect::<Vec<u32>>())
    };
    let ((known, labels), (unseen, truth)) = (lines(120, 1), lines(100, 2));
    let params =
        TensorMetricParams { sigma: Some(1.0), rho: Some(1.0), k: Some(3), ..Default::default() };
    let classifier =
        TensorMetric::fit(Rows::new(&known, WIDTH).unwrap(), &labels, &params).unwrap();
    let json = serde_json::to_string(&classifier).unwrap();
    let reopened: TensorMetric = serde_json::from_str(&json).unwrap();
    let answers = reopened.predict_all(Rows::new(&unseen, WIDTH).unwrap()).unwrap();
    assert_eq!(Confusion::of(&truth, &answers).accuracy(), 1.0);

    let bytes = json.matches(',').count();
    assert!(bytes < 120 * 16 * WIDTH * size_of::<f32>() / 2, "{bytes} bytes are saved");
}

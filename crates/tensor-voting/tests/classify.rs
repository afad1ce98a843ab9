//! The classifiers on the paper's own examples.

use tensor_voting::classify::*;
use vote_core::Stream;
use vote_core::classify::Confusion;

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

fn accuracy<C: Classifier>(
    params: &C::Params,
    classes: u32,
    place: fn([f64; 3], f64) -> [f64; 3],
) -> f64 {
    let ((rows, labels), (unseen, truth)) =
        (drawn(300 * classes, classes, 1, place), drawn(400, classes, 2, place));
    let answers =
        C::fit((&rows).into(), &labels, params).unwrap().predict_all((&unseen).into()).unwrap();
    Confusion::of(&truth, &answers).accuracy()
}

fn is_perfect<C: Classifier>() {
    for (classes, place) in [(2, gaussians as fn(_, _) -> _), (2, spheres), (4, gaussians)] {
        assert_eq!(
            accuracy::<C>(&Default::default(), classes, place),
            1.0,
            "{} on {classes} classes",
            C::NAME
        );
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

#[test]
fn each_classifier_keeps_the_common_promises() {
    fn check<C: Classifier>() {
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
    assert_eq!(accuracy::<Tvbc1>(&first, 2, overlapping), accuracy::<Tvbc1>(&first, 2, moved));
    assert_eq!(accuracy::<Tvbc2>(&second, 2, overlapping), accuracy::<Tvbc2>(&second, 2, moved));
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

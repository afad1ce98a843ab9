//! The engine on shapes whose structure is known.

use nalgebra::DMatrix;
use tensor_voting::{Field, Rows, Tensors, VotingError, VotingParams, cast_votes};
use vote_core::Stream;

fn vote(points: &[[f64; 3]]) -> Field {
    Field::vote(points.into(), &VotingParams::default()).unwrap()
}

fn sphere(count: usize, noise: f64) -> Vec<[f64; 3]> {
    let mut stream = Stream::new(1, 0);
    let point = |_| {
        let [x, y, z] = [(); 3].map(|()| stream.normal());
        [x, y, z].map(|part| part / (x * x + y * y + z * z).sqrt() + noise * stream.normal())
    };
    (0..count).map(point).collect()
}

fn degrees_off(normal: &[f32], truth: &[f64]) -> f64 {
    let dot: f64 = normal.iter().zip(truth).map(|(&a, b)| f64::from(a) * b).sum();
    (dot.abs() / truth.iter().map(|part| part * part).sum::<f64>().sqrt())
        .min(1.0)
        .acos()
        .to_degrees()
}

#[test]
fn ball_votes_give_the_known_answers() {
    let line: Vec<[f64; 3]> = (-3..=3).map(|x| [f64::from(x), 0.0, 0.0]).collect();
    let grid: Vec<[f64; 3]> = (0..9).map(|i| [f64::from(i % 3), f64::from(i / 3), 0.0]).collect();
    for (points, expected) in
        [(line, [0.772637, 0.772637, 0.0]), (grid, [2.012859, 1.006429, 1.006429])]
    {
        let field =
            Field::vote((&points).into(), &VotingParams { sigma: Some(1.0), oriented_passes: 0 })
                .unwrap();
        let values = field.tensors().get(points.len() / 2).eigenvalues();
        assert!(values.iter().zip(expected).all(|(a, b)| (a - b).abs() < 2e-6), "{values:?}");
    }
}

#[test]
fn a_stick_votes_along_the_osculating_circle() {
    let stick = Tensors::from_matrices((&vec![[0.0, 0.0, 0.0, 1.0]]).into()).unwrap();
    // The first is on the circle of radius 4 about (0, 4). The second is past 45 degrees.
    let receivers = vec![[2.4, 0.8], [0.1, 0.5]];
    let votes =
        cast_votes((&vec![[0.0; 2]]).into(), Some(&stick), (&receivers).into(), 1.0).unwrap();
    assert!(degrees_off(votes.get(0).eigenvector(0), &[0.6, -0.8]) < 4.0);
    assert_eq!(votes.get(1).intrinsic_dimension(), None);
}

#[test]
fn rotation_shift_and_order_change_nothing() {
    let points = sphere(3000, 0.01);
    let turn = |[x, y, z]: [f64; 3]| [0.6 * x - 0.8 * z, y, 0.8 * x + 0.6 * z];
    let moved: Vec<[f64; 3]> =
        points.iter().rev().map(|&point| turn(point).map(|part| part + 5e6)).collect();
    let (before, after) = (vote(&points), vote(&moved));
    assert!((before.sigmas()[0] / after.sigmas()[0] - 1.0).abs() < 1e-6);
    // Distant voters are lumped by boxes, and a few points are on the verge of another scale.
    let mut changed = 0;
    for (point, a) in before.tensors().iter().enumerate() {
        let b = after.tensors().get(points.len() - 1 - point);
        let off = degrees_off(
            b.eigenvector(0),
            &turn([0, 1, 2].map(|axis| a.eigenvector(0)[axis].into())),
        );
        assert!(off < 2.0);
        changed += usize::from(off > 0.1 || (a.saliency() / b.saliency() - 1.0).abs() > 0.01);
    }
    assert!(changed < 60, "{changed}");
}

#[test]
fn sigma_follows_the_noise_and_strays_are_removed() {
    assert!(vote(&sphere(10_000, 0.02)).sigmas()[0] > 2.0 * vote(&sphere(10_000, 0.0)).sigmas()[0]);
    let (mut points, mut stream) = (sphere(10_000, 0.005), Stream::new(2, 0));
    points.extend((0..10_000).map(|_| [(); 3].map(|()| stream.uniform(-1.5, 1.5))));
    let field = vote(&points);
    let error: f64 = (0..10_000)
        .map(|point| degrees_off(field.tensors().get(point).eigenvector(0), &points[point]))
        .sum();
    let salient = field.salient();
    let [kept, strays] = [&salient[..10_000], &salient[10_000..]]
        .map(|part| part.iter().filter(|&&keep| keep).count());
    assert!(error / 1e4 < 4.0 && kept > 9900 && strays < 800, "{error} {kept} {strays}");

    let places = field.gather((&vec![[0.0, 1.0, 0.0], [0.0, 1.3, 0.0]]).into()).unwrap();
    assert!(degrees_off(places.get(0).eigenvector(0), &[0.0, 1.0, 0.0]) < 3.0);
    assert!(places.get(0).saliency() > 20.0 * places.get(1).saliency());
}

#[test]
fn manifolds_keep_their_dimensions_in_many() {
    type Shape = fn([f64; 3]) -> [f64; 4];
    let helix: Shape = |[t, ..]| [(9.0 * t).cos(), (9.0 * t).sin(), 4.0 * t, 0.0];
    let swiss_roll: Shape = |[t, h, _]| {
        [(5.0 + 9.0 * t) * (9.0 * t).cos(), (5.0 + 9.0 * t) * (9.0 * t).sin(), 20.0 * h, 0.0]
    };
    let solid: Shape = |[a, b, c]| [a, b, c, 0.3 * (a * a - b * c)];
    for (shape, dimension, count) in [(helix, 1, 300), (swiss_roll, 2, 1000), (solid, 3, 1000)] {
        for size in [10, 50] {
            let mut stream = Stream::new(size as u64, 0);
            let basis = DMatrix::from_fn(size, 4, |_, _| stream.normal()).qr().q();
            let low: Vec<f64> = (0..count)
                .flat_map(|_| shape([(); 3].map(|()| stream.uniform(0.0, 1.0))))
                .collect();
            let high = basis * DMatrix::from_vec(4, count, low);
            let field =
                Field::vote(Rows::new(high.as_slice(), size).unwrap(), &VotingParams::default())
                    .unwrap();
            let right = field
                .tensors()
                .iter()
                .filter(|tensor| tensor.tangents().count() == dimension)
                .count();
            assert!(right * 100 > count * 90, "{dimension} in {size}: {right} of {count}");
        }
    }
}

#[test]
fn an_exact_line_with_duplicates_and_nan_has_its_tangent() {
    let mut points: Vec<[f64; 3]> =
        (0..150).map(|i| [1.0, 2.0, 2.0].map(|part| part * f64::from(i % 100))).collect();
    points[7] = [0.0, f64::NAN, 0.0];
    for (point, tensor) in vote(&points).tensors().iter().enumerate() {
        let tangents: Vec<_> = tensor.tangents().collect();
        match point {
            7 => assert!(tangents.is_empty() && tensor.support().is_nan()),
            _ => assert!(tangents.len() == 1 && degrees_off(tangents[0], &[1.0, 2.0, 2.0]) < 0.1),
        }
    }
    for few in [vec![], vec![[1.0; 3]; 5]] {
        assert_eq!(
            Field::vote((&few).into(), &VotingParams::default()).unwrap_err(),
            VotingError::TooFewPoints
        );
    }
}

#[test]
fn a_scan_that_thins_out_keeps_its_far_parts() {
    // As from a scanner above a floor: each tenfold distance has as many points.
    let mut stream = Stream::new(3, 0);
    let point = |_| {
        let (distance, (sin, cos)) =
            (10f64.powf(stream.uniform(0.0, 2.5)), stream.uniform(0.0, 6.3).sin_cos());
        [distance * cos, distance * sin, 0.001 * stream.normal()]
    };
    let field = vote(&(0..20_000).map(point).collect::<Vec<_>>());
    let level = field
        .tensors()
        .iter()
        .filter(|tensor| tensor.support() > 0.0 && tensor.eigenvector(0)[2].abs() > 0.99)
        .count();
    let kept = field.salient().iter().filter(|&&keep| keep).count();
    assert!(level > 19_600 && kept > 19_400, "{level} {kept} {:?}", field.sigmas());
}

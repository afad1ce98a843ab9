//! Default settings on made-up versions of what scanners give.

use std::f64::consts::TAU;

use tensor_voting::{Field, VotingParams};
use vote_core::Stream;

type Point = [f64; 3];
const UP: Point = [0.0, 0.0, 1.0];

fn vote(points: &[Point]) -> Field {
    Field::vote(points.into(), &VotingParams::default()).unwrap()
}

fn made(count: usize, mut point: impl FnMut(&mut Stream) -> Point) -> Vec<Point> {
    let mut stream = Stream::new(count as u64, 0);
    (0..count).map(|_| point(&mut stream)).collect()
}

fn direction(stream: &mut Stream) -> Point {
    let [x, y, z] = [(); 3].map(|()| stream.normal());
    [x, y, z].map(|part| part / (x * x + y * y + z * z).sqrt())
}

fn blurred(points: &[Point], noise: f64) -> Vec<Point> {
    let mut stream = Stream::new(0, 1);
    points.iter().map(|point| point.map(|part| part + noise * stream.normal())).collect()
}

/// Between the normal of `point` and the unit vector `truth`; 0 if it has none.
fn cosine(field: &Field, point: usize, truth: Point) -> f64 {
    let normal = field.tensors().get(point).normal().unwrap_or(&[0.0; 3]);
    normal.iter().zip(truth).map(|(&a, b)| f64::from(a) * b).sum()
}

fn mean(points: impl IntoIterator<Item = usize>, value: impl Fn(usize) -> f64) -> f64 {
    let values: Vec<f64> = points.into_iter().map(value).collect();
    values.iter().sum::<f64>() / values.len() as f64
}

fn share(points: impl IntoIterator<Item = usize>, holds: impl Fn(usize) -> bool) -> f64 {
    mean(points, |point| holds(point).into())
}

/// Hills of 60 m by 60 m, and then crowns of all sizes that are full of leaves.
fn forest() -> Vec<Point> {
    let height = |x: f64, y: f64| 2.0 * (x / 9.0).sin() + (y / 7.0).cos();
    let mut points = made(6000, |stream| {
        let [x, y] = [(); 2].map(|()| stream.uniform(0.0, 60.0));
        [x, y, height(x, y) + 0.05 * stream.normal()]
    });
    for (tree, [x, y, radius]) in
        made(30, |s| [s.uniform(0.0, 60.0), s.uniform(0.0, 60.0), s.uniform(1.5, 4.0)])
            .into_iter()
            .enumerate()
    {
        points.extend(made(150 + 7 * tree, |stream| {
            let far = radius * stream.uniform(0.0, 1.0).cbrt();
            let [a, b, c] = direction(stream).map(|part| part * far);
            [x + a, y + b, height(x, y) + 2.0 * radius + 1.5 * c]
        }));
    }
    points
}

#[test]
fn strays_above_a_forest_go_and_its_foliage_stays() {
    let mut points = forest();
    let real = points.len();
    points
        .extend(made(100, |s| [s.uniform(0.0, 60.0), s.uniform(0.0, 60.0), s.uniform(25.0, 70.0)]));
    let field = vote(&points);
    assert!(share(0..real, |point| field.salient()[point]) > 0.997);
    assert!(share(real..points.len(), |point| field.salient()[point]) <= 0.01);
    assert!(share(0..6000, |point| cosine(&field, point, UP) > 0.5) > 0.99);
}

#[test]
fn strays_go_whether_they_are_few_or_most_points() {
    for count in [300, 2000, 24_000] {
        let mut points = blurred(&made(6000, direction), 0.005);
        points.extend(made(count, |stream| [(); 3].map(|()| stream.uniform(-1.3, 1.3))));
        let field = vote(&points);
        let is_far = |&point: &usize| {
            (points[point].iter().map(|x| x * x).sum::<f64>().sqrt() - 1.0).abs() > 0.2
        };
        let kept = share(0..6000, |point| field.salient()[point]);
        let missed = share((6000..points.len()).filter(is_far), |point| field.salient()[point]);
        assert!(kept > 0.98 && missed < 0.02, "{count}: {kept} {missed}");
    }
}

#[test]
fn a_cloud_that_only_fills_space_has_no_strays() {
    let field = vote(&made(5000, |stream| [(); 3].map(|()| stream.uniform(0.0, 1.0))));
    assert!(share(0..5000, |point| field.salient()[point]) > 0.995);
}

#[test]
fn a_sparse_wire_and_a_hoop_are_curves_and_no_strays() {
    let mut points = made(10_000, |s| [s.uniform(0.0, 10.0), s.uniform(0.0, 10.0), 0.0]);
    points.extend((0..20).map(|at| [0.5 * f64::from(at), 5.0, 4.0]));
    let turns = (0..200).map(|at| (TAU * f64::from(at) / 200.0).sin_cos());
    points.extend(turns.map(|(sin, cos)| [30.0 + cos, sin, 3.0]));
    let field = vote(&blurred(&points, 0.004));
    for point in 10_000..points.len() {
        let tensor = field.tensors().get(point);
        assert!(
            field.salient()[point] && tensor.intrinsic_dimension() == Some(1),
            "{point}: {tensor:?}"
        );
        assert!(point >= 10_020 || tensor.eigenvector(2)[0].abs() > 0.999);
    }
}

#[test]
fn the_rings_of_a_rotating_scanner_make_a_road() {
    let mut stream = Stream::new(0, 0);
    let mut points = Vec::new();
    for (ring, step) in (0..30).flat_map(|ring| (0..400).map(move |step| (ring, step))) {
        let (down, turn) =
            ((4.5 + 0.4 * f64::from(ring)).to_radians(), (0.18 * f64::from(step)).to_radians());
        let range = 1.73 / down.sin() + 0.02 * stream.normal();
        points.push(
            [down.cos() * turn.cos(), down.cos() * turn.sin(), -down.sin()]
                .map(|part| part * range),
        );
    }
    let field = vote(&points);
    let error =
        mean(0..points.len(), |point| cosine(&field, point, UP).min(1.0).acos().to_degrees());
    let far_surface =
        share(0..3200, |point| field.tensors().get(point).intrinsic_dimension() == Some(2));
    assert!(error < 2.0 && far_surface > 0.95, "{error} {far_surface}");
    assert!(share(0..points.len(), |point| field.salient()[point]) > 0.997);
}

#[test]
fn noise_on_a_smooth_surface_is_averaged_away() {
    let truth = made(10_000, direction);
    let field = vote(&blurred(&truth, 0.015));
    let error = mean(0..truth.len(), |point| {
        cosine(&field, point, truth[point]).min(1.0).acos().to_degrees()
    });
    assert!(error < 2.0, "{error}");
}

#[test]
fn normals_face_out_of_a_flat_box_and_a_ring_or_towards_a_viewpoint() {
    let mut stream = Stream::new(0, 0);
    let on_box = |at: usize| {
        let (axis, side) =
            ([0, 1, 2, 2, 2, 2][at / 2 % 6], if at.is_multiple_of(2) { 1.0 } else { -1.0 });
        let (mut point, mut normal) = ([(); 3].map(|()| stream.uniform(-1.0, 1.0)), [0.0; 3]);
        (point[axis], normal[axis]) = (side, side);
        ([point[0], point[1], 0.25 * point[2]], normal)
    };
    let flat_box: (Vec<Point>, Vec<Point>) = (0..9000).map(on_box).unzip();
    let on_ring = |_| {
        let [(a, b), (c, d)] = [(); 2].map(|()| stream.uniform(0.0, TAU).sin_cos());
        ([(1.0 + 0.3 * d) * a, 0.3 * c, (1.0 + 0.3 * d) * b], [d * a, c, d * b])
    };
    for (points, truth) in [flat_box, (0..9000).map(on_ring).unzip()] {
        let mut field = vote(&blurred(&points, 0.003));
        assert!(share(0..9000, |point| cosine(&field, point, truth[point]) > 0.0) > 0.995);
        field.face(&[0.0, 0.0, -1e6]).unwrap();
        assert!((0..9000).all(|point| cosine(&field, point, UP) < 1e-5));
        assert!(field.face(&[0.0, 0.0]).is_err() && field.face(&[0.0, 0.0, f64::NAN]).is_err());
    }
}

#[test]
fn normals_face_out_of_an_outline_in_the_plane() {
    let on_ellipse = |at: i32| (TAU * f64::from(at) / 300.0).sin_cos();
    let points: Vec<[f64; 2]> =
        (0..300).map(on_ellipse).map(|(sin, cos)| [2.0 * cos, sin]).collect();
    let field = Field::vote((&points).into(), &VotingParams::default()).unwrap();
    for (tensor, [x, y]) in field.tensors().iter().zip(points) {
        let normal = tensor.normal().unwrap();
        let outward =
            (f64::from(normal[0]) * x / 4.0 + f64::from(normal[1]) * y) / (x / 4.0).hypot(y);
        assert!(outward > 0.999, "{x} {y}");
    }
}

#[test]
fn copies_of_a_point_change_nothing() {
    let mut points = made(2000, direction);
    points.push([0.0; 3]);
    let before = vote(&points);
    points.resize(52_001, [0.0, -0.0, 0.0]);
    points.extend_from_within(..1000);
    let after = vote(&points);
    let matrix = |field: &Field, point: usize| field.tensors().get(point).matrix();
    assert!((0..1000).all(|point| matrix(&before, point) == matrix(&after, 52_001 + point)));
    assert!(after.salient()[2000..52_001].iter().all(|&is_salient| !is_salient));
}

#[test]
fn a_scale_that_spans_the_cloud_and_a_site_far_away_are_fine() {
    let mut points =
        made(20_000, |s| [s.uniform(0.0, 1.0), s.uniform(0.0, 1.0), 0.001 * s.normal()]);
    let wide = VotingParams { sigma: Some(0.5), ..Default::default() };
    let field = Field::vote((&points).into(), &wide).unwrap();
    assert!((0..20_000).all(|point| cosine(&field, point, UP) > 0.999));

    points[..8000].iter_mut().for_each(|point| point[0] += 5e8);
    points.push([1e300, 0.0, 0.0]);
    let field = vote(&points);
    assert!(share(0..20_000, |point| cosine(&field, point, UP) > 0.98) > 0.99);
    assert_eq!(field.tensors().get(20_000).intrinsic_dimension(), None);
}

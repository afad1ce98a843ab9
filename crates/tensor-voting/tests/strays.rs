//! Which points are strays, and which must stay.

mod made;

use std::ops::Range;

use made::*;
use tensor_voting::{Field, Progress, VotingParams};
use vote_core::Stream;

fn seen_from(points: &[Point], viewpoint: Point) -> Field {
    Field::vote_from(points.into(), Some(&viewpoint), &VotingParams::default(), Progress::default())
        .unwrap()
}

fn dropped(field: &Field, points: Range<usize>) -> f64 {
    share(points, |point| !field.salient()[point])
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
fn a_square_that_is_only_filled_has_no_strays() {
    for count in [600, 5000] {
        let points: Vec<[f64; 2]> = made(count, |s| [(); 3].map(|()| s.uniform(0.0, 1.0)))
            .iter()
            .map(|&[x, y, _]| [x, y])
            .collect();
        let field = Field::vote((&points).into(), &VotingParams::default()).unwrap();
        assert!(dropped(&field, 0..count) < 0.005, "{count}");
    }
}

const ON_WALLS: usize = 12_000;

/// The six walls of a cube, and then `count` strays that fill it.
fn room(count: usize) -> Vec<Point> {
    let inside = |stream: &mut Stream| [(); 3].map(|()| stream.uniform(-1.0, 1.0));
    let mut walls = made(ON_WALLS, inside);
    walls.iter_mut().enumerate().for_each(|(at, point)| point[at % 3] = point[at % 3].signum());
    [blurred(&walls, 0.004), made(count, inside)].concat()
}

#[test]
fn walls_that_bound_the_strays_stay_however_they_are_turned() {
    let turned = |[x, y, z]: Point| {
        let (x, y) = (0.8 * x - 0.6 * y, 0.6 * x + 0.8 * y);
        [x, 0.96 * y - 0.28 * z, 0.28 * y + 0.96 * z]
    };
    for count in [6000, 48_000] {
        let points = room(count);
        let is_far = |&point: &usize| points[point].iter().all(|part| part.abs() < 0.8);
        for field in [vote(&points), vote(&points.iter().copied().map(turned).collect::<Vec<_>>())]
        {
            let lost = dropped(&field, 0..ON_WALLS);
            let kept =
                share((ON_WALLS..points.len()).filter(is_far), |point| field.salient()[point]);
            assert!(lost < 0.08 && kept < 0.02, "{count}: {lost} {kept}");
        }
    }
}

#[test]
fn the_strays_are_the_same_at_any_scale_and_after_any_passes() {
    let points = room(12_000);
    let usual = vote(&points);
    assert!(dropped(&usual, ON_WALLS..points.len()) > 0.7);
    for (sigma, oriented_passes) in
        [(None, 0), (None, 1), (None, 3), (Some(0.05), 0), (Some(0.1), 2)]
    {
        let field =
            Field::vote((&points).into(), &VotingParams { sigma, oriented_passes }).unwrap();
        assert!(field.salient() == usual.salient(), "{sigma:?} {oriented_passes}");
    }
}

#[test]
fn a_clump_goes_if_it_is_far_above_the_ground_and_has_no_shape() {
    let at = |centre: Point, points: Vec<Point>| {
        points.into_iter().map(move |point| [0, 1, 2].map(|axis| centre[axis] + point[axis]))
    };
    let clump = |count: usize| made(count, |stream| [(); 3].map(|()| 0.5 * stream.normal()));
    let mut points = forest();
    points.extend(at([200.0, 30.0, 5.0], clump(40)));
    points.extend(at(
        [10.0, 50.0, 80.0],
        made(150, |s| [s.uniform(0.0, 3.0), s.uniform(0.0, 3.0), 0.0]),
    ));
    points.extend(at([50.0, 50.0, 70.0], made(200, direction)));
    let real = points.len();
    points.extend(at([10.0, 10.0, 70.0], clump(12)));
    points.extend(at([50.0, 20.0, 90.0], clump(120)));
    points.extend(at([30.0, 30.0, -60.0], clump(30)));
    let field = vote(&points);
    assert_eq!(dropped(&field, real - 390..real), 0.0);
    assert_eq!(dropped(&field, real..points.len()), 1.0);
}

#[test]
fn a_small_thing_before_a_cameras_background_stays() {
    let pixel = |at: i32| {
        let [u, v] = [at % 160 - 80, at / 160 - 60].map(|pixels| f64::from(pixels) / 150.0);
        let depth = if u.hypot(v) < 0.02 { 1.5 + 0.02 * f64::from(at * 7919 % 5) } else { 3.0 };
        [u * depth, v * depth, depth]
    };
    let points: Vec<Point> = (0..160 * 120).map(pixel).collect();
    let field = seen_from(&points, [0.0; 3]);
    let near = (0..points.len()).filter(|&point| points[point][2] < 2.0);
    assert!(share(near, |point| field.salient()[point]) > 0.5);
}

/// A scanner's frame of a road 1.7 below it, a wall 40 ahead, and a wire across the road.
fn street() -> Vec<Point> {
    let mut stream = Stream::new(0, 0);
    let ray = |(ring, step): (i32, i32)| {
        let (up, turn) =
            ((0.3 * f64::from(ring)).to_radians(), (0.2 * f64::from(step)).to_radians());
        let direction = [up.cos() * turn.cos(), up.cos() * turn.sin(), up.sin()];
        let to_road = if up < 0.0 { -1.7 / direction[2] } else { f64::INFINITY };
        let range = to_road.min(40.0 / direction[0]) + 0.01 * stream.normal();
        direction.map(|part| part * range)
    };
    let rays = (-40..30).flat_map(|ring| (-150..150).map(move |step| (ring, step)));
    let wire = (-15..15).map(|at| [8.0, 0.2 * f64::from(at), 2.0]);
    rays.map(ray).chain(wire).collect()
}

#[test]
fn snow_near_a_scanner_goes_and_its_far_road_and_a_wire_stay() {
    let mut points = street();
    let real = points.len();
    points
        .extend(made(1200, |s| [s.uniform(3.0, 6.0), s.uniform(-1.5, 1.5), s.uniform(-0.8, 0.8)]));
    let field = seen_from(&points, [0.0; 3]);
    assert!(dropped(&field, real..points.len()) > 0.9);
    assert!(dropped(&field, 0..real) < 0.002 && dropped(&field, real - 30..real) == 0.0);
    // Without the sensor it is as dense as the rest, like foliage.
    assert!(dropped(&vote(&points), real..points.len()) < 0.1);
}

/// What a depth camera sees, given the depth of each pixel from its centre.
fn depth_image(depth: impl Fn(f64, f64) -> f64) -> Vec<Point> {
    let mut stream = Stream::new(0, 0);
    let pixels = (-50..50).flat_map(|v| (-70..70).map(move |u| (f64::from(u), f64::from(v))));
    let point = |(u, v): (f64, f64)| {
        let depth = depth(u, v) * (1.0 + 0.002 * stream.normal());
        [u * depth / 200.0, v * depth / 200.0, depth]
    };
    pixels.map(point).collect()
}

#[test]
fn the_veil_around_an_object_goes() {
    let points = depth_image(|u, v| 1.0 + ((u.hypot(v) - 30.0) / 3.0).clamp(0.0, 1.0));
    let field = seen_from(&points, [0.0; 3]);
    let (veil, rest): (Vec<usize>, Vec<usize>) =
        (0..points.len()).partition(|&point| (1.04..1.96).contains(&points[point][2]));
    let [veil, rest] = [veil, rest].map(|part| share(part, |point| !field.salient()[point]));
    assert!(veil > 0.8 && rest < 0.005, "{veil} {rest}");
}

#[test]
fn a_floor_that_a_tilted_camera_grazes_stays() {
    let points = depth_image(|u, v| 60.0 / (0.3 * u + v).max(10.0));
    assert!(dropped(&seen_from(&points, [0.0; 3]), 0..points.len()) < 0.005);
}

#[test]
fn a_viewpoint_that_no_sensor_had_costs_no_points() {
    let points = forest();
    for viewpoint in [[30.0, 30.0, 5.0], [30.0, 30.0, 500.0], points[0], [1e300, 0.0, 0.0]] {
        assert!(dropped(&seen_from(&points, viewpoint), 0..points.len()) < 0.005, "{viewpoint:?}");
    }
    assert_eq!(seen_from(&points[..2], points[0]).salient().len(), 2);
    let from = |viewpoint: &[f64]| {
        Field::vote_from(
            points[..].into(),
            Some(viewpoint),
            &VotingParams::default(),
            Progress::default(),
        )
    };
    assert!(from(&[0.0]).is_err() && from(&[0.0, 0.0, f64::NAN]).is_err());
}

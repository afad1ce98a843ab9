//! Scenes as a scanner sees them: buildings, ground, pipes, wires and crowds of small things.

use std::f64::consts::{PI, TAU};

use vote_core::Stream;
use vote_core::hough::*;

use crate::{find, on_round};

/// A scan that is made up of surfaces.
struct Scan {
    points: Vec<[f64; 3]>,
    noise: f64,
    stream: Stream,
}

impl Scan {
    fn with_noise(noise: f64) -> Self {
        Self { points: Vec::new(), noise, stream: Stream::new(7, 0) }
    }

    /// Adds `count` points, which `place` makes of two numbers from 0 to 1.
    fn add(&mut self, count: usize, place: impl Fn(f64, f64) -> [f64; 3]) {
        for _ in 0..count {
            let exact = place(self.stream.uniform(0.0, 1.0), self.stream.uniform(0.0, 1.0));
            self.points.push(exact.map(|part| part + self.noise * self.stream.normal()));
        }
    }

    fn shapes<S: Shape<3>>(&self) -> Vec<S> {
        find::<S, 3>(&self.points).into_iter().map(|found| found.shape).collect()
    }

    /// Adds a square of this `side` about `center`, which is tilted in a way of its own.
    fn add_tile(&mut self, count: usize, center: [f64; 3], side: f64) {
        let [(sin, cos), (rise, run)] = [(); 2].map(|()| self.stream.uniform(0.0, TAU).sin_cos());
        self.add(count, |u, v| {
            let [u, v] = [u, v].map(|part| side * (part - 0.5));
            let offset = [u * cos - v * run * sin, u * sin + v * run * cos, v * rise];
            [0, 1, 2].map(|axis| center[axis] + offset[axis])
        });
    }

    /// Each plane's outline.
    fn outlines(&self) -> Vec<Outline> {
        let outline =
            |one: Found<Plane>| one.shape.outline(one.inliers.iter().map(|&row| self.points[row]));
        find::<Plane, 3>(&self.points).into_iter().map(outline).collect()
    }
}

fn holds(plane: &Plane, corners: [[f64; 3]; 2], tolerance: f64) -> bool {
    corners.iter().all(|&corner| plane.offset(corner).0.abs() < tolerance)
}

#[test]
fn a_staircase_is_treads_and_risers_and_no_slope() {
    let mut scan = Scan::with_noise(0.004);
    let steps = || (0..6).map(|step| [0.3 * f64::from(step), 0.17 * f64::from(step)]);
    for [x, z] in steps() {
        scan.add(1500, |u, v| [x + 0.3 * u, 1.2 * v, z]);
        scan.add(850, |u, v| [x, 1.2 * v, z - 0.17 * u]);
    }
    let planes = scan.shapes::<Plane>();
    assert_eq!(planes.len(), 12);
    for [x, z] in steps() {
        for far in [[x + 0.3, 1.2, z], [x, 1.2, z - 0.17]] {
            assert!(planes.iter().any(|plane| holds(plane, [[x, 0.0, z], far], 0.003)), "{far:?}");
        }
    }
}

#[test]
fn a_shallow_gable_is_two_planes_and_nothing_round() {
    let mut scan = Scan::with_noise(0.03);
    scan.add(5000, |u, v| [20.0 * u - 10.0, 40.0 * v, -0.12 * (20.0 * u - 10.0).abs()]);
    scan.add(600, |u, v| [10.0, 40.0 * v, -1.2 - 8.0 * u]);
    let planes = scan.shapes::<Plane>();
    let has_side = |x| planes.iter().any(|plane| holds(plane, [[0.0; 3], [x, 40.0, -1.2]], 0.02));
    assert!(planes.len() == 3 && has_side(-10.0) && has_side(10.0), "{planes:?}");
    assert_eq!((scan.shapes::<Sphere>(), scan.shapes::<Cylinder>()), (vec![], vec![]));
}

#[test]
fn an_uneven_road_is_one_plane() {
    let mut scan = Scan::with_noise(0.003);
    let height =
        |x: f64, y: f64| 0.03 * ((0.9 * x).sin() + (1.1 * y).sin() + (0.5 * x + 0.7 * y).sin());
    scan.add(10_000, |u, v| [30.0 * u, 20.0 * v, height(30.0 * u, 20.0 * v)]);
    let found = find::<Plane, 3>(&scan.points);
    assert!(found[0].inliers.len() > 7000 && found[0].shape.normal[2].abs() > 0.9999);
}

#[test]
fn a_box_on_a_table_has_a_top_and_is_not_round() {
    let mut scan = Scan::with_noise(0.001);
    scan.add(18_000, |u, v| [u, v, 0.0]);
    scan.add(800, |u, v| [0.4 + 0.2 * u, 0.4 + 0.2 * v, 0.06]);
    scan.add(300, |u, v| [0.4 + 0.2 * u, 0.4, 0.06 * v]);
    scan.add(300, |u, v| [0.4, 0.4 + 0.2 * u, 0.06 * v]);
    let planes = scan.shapes::<Plane>();
    assert!(planes.len() == 4 && holds(&planes[1], [[0.4, 0.4, 0.06], [0.6, 0.6, 0.06]], 0.001));
    assert_eq!((scan.shapes::<Sphere>(), scan.shapes::<Cylinder>()), (vec![], vec![]));
}

#[test]
fn half_seen_pipes_a_ball_and_a_wall_are_told_apart() {
    let mut scan = Scan::with_noise(0.003);
    scan.add(1500, |u, v| [0.4 * (PI * u).cos(), -0.4 * (PI * u).sin(), 2.0 * v]);
    scan.add(1000, |u, v| [1.0 + 1.5 * v, -0.1 * (PI * u).sin(), 1.0 + 0.1 * (PI * u).cos()]);
    scan.add(1500, |u, v| {
        let ring = 0.5 * (1.0 - v * v).sqrt();
        [ring * (TAU * u).cos() - 1.5, -0.5 * v, 1.0 + ring * (TAU * u).sin()]
    });
    scan.add(20_000, |u, v| [6.0 * u - 3.0, 1.0, 3.0 * v]);
    let pipes = find::<Cylinder, 3>(&scan.points);
    assert_eq!(pipes.len(), 2);
    for (pipe, (radius, length, axis, points)) in
        pipes.iter().zip([(0.4, 2.0, 2, 0..1500), (0.1, 1.5, 0, 1500..2500)])
    {
        let shape = pipe.shape;
        assert!((shape.radius - radius).abs() < 0.002 && shape.axis[axis] > 0.9999, "{shape:?}");
        assert!((shape.length() - length).abs() < 0.03, "{shape:?}");
        assert!(pipe.inliers.iter().all(|point| points.contains(point)));
        assert!(pipe.inliers.len() > points.len() * 95 / 100);
    }
    assert_eq!((scan.shapes::<Sphere>().len(), scan.shapes::<Plane>().len()), (1, 1));
}

#[test]
fn a_sparse_pole_is_found_on_a_dense_floor() {
    let mut scan = Scan::with_noise(0.003);
    scan.add(500, |u, v| [0.1 * (PI * u).cos(), 0.1 * (PI * u).sin(), 2.0 * v]);
    scan.add(50_000, |u, v| [6.0 * u - 3.0, 6.0 * v - 3.0, 0.0]);
    let poles = scan.shapes::<Cylinder>();
    assert!(poles.len() == 1 && (poles[0].radius - 0.1).abs() < 0.003, "{poles:?}");
}

#[test]
fn rounded_coordinates_make_no_planes() {
    let mut scan = Scan::with_noise(0.0);
    scan.add(3000, |u, v| on_round([u - 0.5, v - 0.5, (1e4 * u).fract() - 0.5], 1.0));
    scan.points
        .iter_mut()
        .for_each(|point| *point = point.map(|part| (20.0 * part).round() / 20.0));
    assert_eq!((scan.shapes::<Plane>(), scan.shapes::<Sphere>().len()), (vec![], 1));
}

/// The places of a square grid with so many to a `side`, `pitch` apart.
fn grid(side: u32, pitch: f64) -> impl Iterator<Item = [f64; 2]> {
    (0..side * side).map(move |place| [place % side, place / side].map(|at| pitch * f64::from(at)))
}

#[test]
fn each_of_a_crowd_of_poles_balls_or_rings_is_found() {
    let (mut poles, mut balls) = (Scan::with_noise(0.002), Scan::with_noise(0.002));
    let mut rings = Scan::with_noise(0.003);
    for [x, y] in grid(9, 3.0) {
        let around =
            |u: f64, radius: f64| [x + radius * (TAU * u).cos(), y + radius * (TAU * u).sin()];
        let at = |[x, y]: [f64; 2], z: f64| [x, y, z];
        poles.add(800, |u, v| at(around(u, 0.25), 2.0 * v));
        balls.add(800, |u, v| at(around(u, (v - v * v).sqrt()), v));
        rings.add(80, |u, _| at(around(u, 0.5), 0.0));
    }
    let (poles, balls) = (poles.shapes::<Cylinder>(), balls.shapes::<Sphere>());
    let is_whole = |pole: &Cylinder| (pole.radius - 0.25).abs() < 0.005 && pole.length() > 1.7;
    assert!(poles.len() == 81 && poles.iter().all(is_whole), "{poles:?}");
    assert!(balls.len() == 81 && balls.iter().all(|ball| (ball.radius - 0.5).abs() < 0.005));
    let flat: Vec<[f64; 2]> = rings.points.iter().map(|&[x, y, _]| [x, y]).collect();
    assert_eq!((find::<Circle, 2>(&flat).len(), rings.shapes::<Circle3>().len()), (81, 81));
}

#[test]
fn small_planes_are_found_in_a_large_cloud() {
    let mut scan = Scan::with_noise(0.003);
    grid(3, 8.0).for_each(|[x, y]| scan.add_tile(120, [x, y, 2.0], 0.6));
    scan.add(150_000, |u, v| [20.0 * u, 20.0 * v, 0.0]);
    assert_eq!(scan.shapes::<Plane>().len(), 10);
}

#[test]
fn a_layer_of_tiles_is_not_one_plane() {
    let mut scan = Scan::with_noise(0.003);
    grid(32, 2.0).for_each(|[x, y]| scan.add_tile(120, [x, y, 0.0], 0.6));
    let found = scan.shapes::<Plane>().len();
    assert!(found.abs_diff(1024) < 10, "{found}");
}

#[test]
fn tables_of_one_height_are_planes_of_their_own() {
    let mut scan = Scan::with_noise(0.003);
    grid(3, 3.0).for_each(|[x, y]| scan.add(800, |u, v| [x + 1.5 * u, y + v, 0.7]));
    let outlines = scan.outlines();
    let is_table = |outline: &Outline| (outline.area - 1.5).abs() < 0.08;
    assert!(outlines.len() == 9 && outlines.iter().all(is_table), "{outlines:?}");
}

#[test]
fn a_floor_is_one_plane_across_a_shadow_and_from_ring_to_ring() {
    let mut scan = Scan::with_noise(0.005);
    for ring in 0..24 {
        let range = 1.5 / (0.8 - 0.028 * f64::from(ring)).tan();
        scan.add(900, |u, _| [range * (TAU * u).cos(), range * (TAU * u).sin(), 0.0]);
    }
    scan.points.retain(|[x, ..]| !(2.0..3.0).contains(x));
    let found = find::<Plane, 3>(&scan.points);
    assert!(found.len() == 1 && found[0].inliers.len() > scan.points.len() * 97 / 100);
}

#[test]
fn an_outline_follows_a_bay_and_leaves_out_strays() {
    let mut scan = Scan::with_noise(0.003);
    scan.add(6000, |u, v| [4.0 * u, 2.0 * v, 0.0]);
    scan.add(3000, |u, v| [2.0 * u, 2.0 + 2.0 * v, 0.0]);
    scan.add(40, |u, v| [5.0 * u - 0.5, 3.0 * v - 0.5, 0.0]);
    let outline = Plane { normal: [0.0, 0.0, 1.0], offset: 0.0 }.outline(scan.points);
    assert!((outline.area - 12.0).abs() < 0.6 && outline.corners.len() < 20, "{outline:?}");
    assert!(outline.corners.iter().all(|corner| corner[2] == 0.0));
}

#[test]
fn too_few_points_have_an_outline_of_no_area() {
    let floor = Plane { normal: [0.0, 0.0, 1.0], offset: 0.0 };
    let in_line = (0..500).map(|x| [f64::from(x), 0.0, 0.0]).collect();
    for points in [vec![], vec![[1.0; 3]], vec![[1.0; 3]; 500], vec![[f64::NAN; 3]; 9], in_line] {
        assert_eq!(floor.outline(points).area, 0.0);
    }
}

#[test]
fn rough_terraces_are_level_planes_and_no_slope() {
    let mut scan = Scan::with_noise(0.02);
    for step in (0..5).map(f64::from) {
        scan.add(2000, |u, v| [1.5 * (step + u), 10.0 * v, 0.35 * step]);
    }
    let planes = scan.shapes::<Plane>();
    assert!(planes.len() == 5 && planes.iter().all(|plane| plane.normal[2].abs() > 0.999));
}

#[test]
fn a_small_pyramid_roof_has_four_faces() {
    let mut scan = Scan::with_noise(0.02);
    scan.add(240, |u, v| [8.0 * u, 8.0 * v, -4.0 * (u - 0.5).abs().max((v - 0.5).abs())]);
    assert_eq!(scan.shapes::<Plane>().len(), 4);
}

#[test]
fn short_pipes_on_one_axis_are_not_joined() {
    let mut scan = Scan::with_noise(0.002);
    for foot in [0.0, 1.9] {
        scan.add(3000, |u, v| [0.5 * (TAU * u).cos(), 0.5 * (TAU * u).sin(), foot + 0.4 * v]);
    }
    let pipes = scan.shapes::<Cylinder>();
    assert!(pipes.len() == 2 && pipes.iter().all(|pipe| pipe.length() < 0.45), "{pipes:?}");
}

#[test]
fn whole_numbers_make_no_shapes_and_hide_no_line() {
    let mut stream = Stream::new(0, 0);
    let mut points: Vec<[f64; 2]> =
        (0..1000).map(|_| [(); 2].map(|()| stream.below(100) as f64)).collect();
    let phantoms = [find::<Line, 2>(&points).len(), find::<Circle, 2>(&points).len()];
    let narrow = HoughParams { tolerance: Some(0.1), ..HoughParams::default() };
    assert_eq!(
        (phantoms, detect::<Line, 2>(&Tokens::bare(&points), &narrow)),
        ([0; 2], Ok(vec![]))
    );
    points.extend((0..100).map(f64::from).map(|x| [x, (20.0 + 0.4 * x).round()]));
    let lines = find::<Line, 2>(&points);
    assert!(lines.len() == 1 && (lines[0].shape.angle().tan() - 0.4).abs() < 0.01, "{lines:?}");
}

#[test]
fn a_box_has_twelve_edges_and_the_rim_of_its_hole() {
    let mut scan = Scan::with_noise(0.001);
    for (axis, side) in (0..3).flat_map(|axis| [(axis, 0.0), (axis, 1.0)]) {
        scan.add(4000, |u, v| [0, 1, 2].map(|part| [side, u, v][(part + axis) % 3]));
    }
    scan.points.retain(|&[x, y, z]| z < 0.9 || (x - 0.5).hypot(y - 0.5) > 0.2);
    let edges = scan.shapes::<Line3>();
    let is_edge =
        |line: &Line3| line.direction.iter().any(|&part| part > 0.999) && line.length() > 0.7;
    assert!(edges.len() == 12 && edges.iter().all(is_edge), "{edges:?}");
    let [rim] = scan.shapes::<Circle3>()[..] else { panic!("not one rim") };
    assert!((rim.radius - 0.2).abs() < 0.015 && rim.normal[2] > 0.999, "{rim:?}");
}

#[test]
fn a_square_frame_is_no_ring_and_a_ring_has_no_chords() {
    let (mut frame, mut ring) = (Scan::with_noise(0.03), Scan::with_noise(0.003));
    for side in [0.0, 1.0] {
        frame.add(60, |u, _| [u, side, 0.0]);
        frame.add(60, |u, _| [side, u, 0.0]);
    }
    ring.add(500, |u, _| [(TAU * u).cos(), (TAU * u).sin(), 0.0]);
    assert_eq!((frame.shapes::<Circle3>(), ring.shapes::<Line3>()), (vec![], vec![]));
}

#[test]
fn one_point_off_the_grid_does_not_make_lines_of_its_rows() {
    let mut stream = Stream::new(0, 0);
    let whole = (0..1000).map(|_| [(); 2].map(|()| stream.below(100) as f64));
    assert_eq!(find::<Line, 2>(&Vec::from_iter(whole.chain([[50.01; 2]]))).len(), 0);
}

#[test]
fn a_low_platform_is_a_plane_of_its_own() {
    let mut scan = Scan::with_noise(0.02);
    let height = |u: f64, v: f64| if (u - 0.5).hypot(v - 0.5) < 0.2 { 0.22 } else { 0.0 };
    scan.add(30_000, |u, v| [10.0 * u, 10.0 * v, height(u, v)]);
    assert_eq!(scan.shapes::<Plane>().len(), 2);
}

#[test]
fn a_flat_roof_is_found_among_rolling_hills() {
    let mut scan = Scan::with_noise(0.02);
    scan.add(30_000, |u, v| [60.0 * u, 60.0 * v, 5.0 * (3.0 * u).sin() * (3.5 * v).cos()]);
    scan.add(300, |u, v| [20.0 + 6.0 * u, 20.0 + 6.0 * v, 9.0]);
    let is_roof = |plane: &Plane| plane.normal[2].abs() > 0.9999 && plane.offset.abs() > 8.0;
    assert!(scan.shapes::<Plane>().iter().any(is_roof));
}

#[test]
fn wires_side_by_side_are_lines_of_their_own() {
    let mut scan = Scan::with_noise(0.02);
    for y in [0.0, 2.0, 4.0] {
        scan.add(500, |u, _| [50.0 * u, y, 10.0 + 5.0 * u]);
    }
    let wires = scan.shapes::<Line3>();
    assert!(wires.len() == 3 && wires.iter().all(|wire| wire.length() > 49.0), "{wires:?}");
    assert_eq!(scan.shapes::<Circle3>(), vec![]);
}

//! Default settings on made-up versions of what scanners give.

mod made;

use std::f64::consts::TAU;

use made::*;
use tensor_voting::{Field, VotingParams};
use vote_core::Stream;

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
fn patches_outgrow_noise_that_is_several_spacings_deep() {
    let truth = made(20_000, direction);
    let field = vote(&blurred(&truth, 0.11));
    let error = mean(0..truth.len(), |point| {
        cosine(&field, point, truth[point]).min(1.0).acos().to_degrees()
    });
    assert!(error < 10.0, "{error}");
    // It fills space evenly, but is no background of strays.
    assert!(share(0..truth.len(), |point| field.salient()[point]) > 0.995);
}

#[test]
fn normals_face_out_of_both_sides_of_a_thin_plate() {
    for thickness in [2.5, 3.0, 4.0] {
        let mut points = made(7200, |s| [s.uniform(0.0, 60.0), s.uniform(0.0, 60.0), 0.0]);
        points[3600..].iter_mut().for_each(|point| point[2] = thickness);
        points.extend(made((240.0 * thickness) as usize, |s| {
            let (along, side, z) =
                (s.uniform(0.0, 60.0), 60.0 * s.below(2) as f64, s.uniform(0.0, thickness));
            if s.below(2) == 0 { [along, side, z] } else { [side, along, z] }
        }));
        let field = vote(&blurred(&points, 0.05));
        let outwards = share(0..7200, |point| (cosine(&field, point, UP) > 0.0) == (point >= 3600));
        assert!(outwards > 0.98, "{thickness}: {outwards}");
        assert!(share(0..points.len(), |point| field.salient()[point]) > 0.997, "{thickness}");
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

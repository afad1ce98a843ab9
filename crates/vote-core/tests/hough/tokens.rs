//! What holds for any shape: tokens, settings, the votes that are shown, and shapes from outside.

use std::f64::consts::{PI, TAU};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use vote_core::accumulator::Accumulator;
use vote_core::hough::*;
use vote_core::{Progress, Stream};

use crate::{find, on_round};

/// `count` points that `place` makes of uniform ones, with noise, and as many that stay uniform.
fn among_strays<const N: usize>(
    count: usize,
    seed: u64,
    place: impl Fn([f64; N]) -> [f64; N],
) -> Vec<[f64; N]> {
    let mut stream = Stream::new(seed, 0);
    let mut points: Vec<[f64; N]> =
        (0..2 * count).map(|_| [(); N].map(|()| stream.uniform(-1.0, 1.0))).collect();
    points[..count]
        .iter_mut()
        .for_each(|point| *point = place(*point).map(|part| part + 0.004 * stream.normal()));
    points
}

#[test]
fn the_plain_transform_gives_twenty_collinear_tokens_twenty_votes() {
    let theta = TAU * 130.5 / 200.0;
    let points: Vec<[f64; 2]> = (0..20)
        .map(|i| f64::from(i) / 40.0)
        .map(|t| [-0.5 * theta.cos() + t * theta.sin(), -0.5 * theta.sin() - t * theta.cos()])
        .collect();
    let votes = plain_lines(&Tokens::bare(&points), [200, 200]).unwrap();
    let peak = votes.peaks(1.0)[0];
    assert_eq!((peak.votes, peak.cell[0]), (20.0, 130));
    assert!((votes.center(peak.cell)[1] - 0.5).abs() < 0.005);
    assert!(plain_lines(&Tokens::bare(&points), [1 << 20, 1 << 20]).is_err());
}

#[test]
fn lines_at_the_seam_and_through_the_origin_are_found_once() {
    for (degrees, shift) in [(0.0, 0.3), (90.0, 0.3), (179.8, 0.3), (0.0, 0.0), (33.0, 0.0)] {
        let (sin, cos) = f64::to_radians(degrees).sin_cos();
        let found = find::<Line, 2>(&among_strays(100, 1, |[t, _]| {
            [t * cos - shift * sin, t * sin + shift * cos]
        }));
        assert!(
            found.len() == 1 && (found[0].shape.r() - shift).abs() < 0.003,
            "{degrees}: {found:?}"
        );
    }
}

#[test]
fn noise_has_no_shapes() {
    for count in [0, 1, 10, 100, 3000] {
        let (flat, solid) = (
            among_strays(count, 2, |point: [f64; 2]| point),
            among_strays(count, 3, |point: [f64; 3]| point),
        );
        let phantoms = [
            find::<Line, 2>(&flat).len(),
            find::<Circle, 2>(&flat).len(),
            find::<Plane, 3>(&solid).len(),
            find::<Sphere, 3>(&solid).len(),
            find::<Segment, 2>(&flat).len(),
            find::<Ellipse, 2>(&flat).len(),
            find::<Cylinder, 3>(&solid).len(),
            find::<Line3, 3>(&solid).len(),
            find::<Circle3, 3>(&solid).len(),
        ];
        assert_eq!(phantoms, [0; 9], "among {count}");
    }
}

#[test]
fn one_kind_of_shape_is_not_taken_for_another() {
    assert_eq!(find::<Circle, 2>(&among_strays(200, 1, |[t, _]| [t, 0.2])).len(), 0);
    assert_eq!(find::<Line, 2>(&among_strays(200, 1, |point| on_round(point, 0.7))).len(), 0);
    assert_eq!(find::<Sphere, 3>(&among_strays(900, 1, |[x, y, _]| [x, y, 0.2])).len(), 0);
    assert_eq!(find::<Plane, 3>(&among_strays(900, 1, |point| on_round(point, 0.7))).len(), 0);
}

#[test]
fn a_range_keeps_what_is_at_its_edges_and_nothing_outside() {
    let rings = among_strays(400, 4, |point: [f64; 2]| {
        on_round(point, 0.2 + 0.2 * ((point[0] * 1e4).abs() as u32 % 4) as f64)
    });
    let params = HoughParams { limits: Radii { min: 0.4, max: 0.6 }, ..HoughParams::default() };
    let found = detect::<Circle, 2>(&Tokens::bare(&rings), &params).unwrap();
    assert!(
        found.len() == 2 && found.iter().all(|one| (0.4..=0.6).contains(&one.shape.radius)),
        "{found:?}"
    );

    let cross = among_strays(200, 5, |[t, u]| if u > 0.0 { [t, 0.5] } else { [0.3, t] });
    for (from, to, count) in [(0.0, 40.0, 1), (-40.0, 0.0, 1), (0.0, 90.0, 2), (5.0, 85.0, 0)] {
        let params = HoughParams {
            limits: Angles { from: f64::to_radians(from), to: f64::to_radians(to) },
            ..HoughParams::default()
        };
        assert_eq!(
            detect::<Line, 2>(&Tokens::bare(&cross), &params).unwrap().len(),
            count,
            "{from} to {to}"
        );
    }
}

#[test]
fn weights_decide_the_order_and_nan_is_passed_over() {
    let mut tokens =
        Tokens::bare(&among_strays(200, 5, |[t, u]| if u > -0.4 { [t, 0.5] } else { [0.3, t] }));
    tokens
        .list
        .iter_mut()
        .filter(|token| (token.at[0] - 0.3).abs() < 0.02)
        .for_each(|token| token.weight = 10.0);
    tokens.list[0].at[0] = f64::NAN;
    let found = detect::<Line, 2>(&tokens, &HoughParams::default()).unwrap();
    assert!(
        found.len() == 2
            && found[0].shape.normal[0].abs() > 0.99
            && found[0].inliers.len() < found[1].inliers.len()
    );
}

/// The edges of a circle of radius 40 about (100, 100), and of the line y = 10.
fn circle_and_line_edges() -> Tokens<2> {
    let edge = |at, normal| Token { at, normal: Some(normal), weight: 1.0 };
    let circle = (0..250).map(|step| (TAU * f64::from(step) / 250.0).sin_cos());
    let circle =
        circle.map(|(sin, cos)| edge([100.0 + 40.0 * cos, 100.0 + 40.0 * sin], [cos, sin]));
    let line = (0..200).map(|x| edge([f64::from(x), 10.0], [0.0, 1.0]));
    Tokens { list: circle.chain(line).collect(), pixel: Some(1.0) }
}

fn has_one_circle_and_one_line(tokens: &Tokens<2>) -> bool {
    let circles = detect::<Circle, 2>(tokens, &HoughParams::default()).unwrap();
    let lines = detect::<Line, 2>(tokens, &HoughParams::default()).unwrap();
    matches!(&circles[..], [one] if (one.shape.radius - 40.0).abs() < 0.01)
        && matches!(&lines[..], [one] if (one.shape.r() - 10.0).abs() < 0.01)
}

#[test]
fn a_normal_that_is_no_direction_counts_as_unknown() {
    for broken in [[f64::NAN, 1.0], [f64::INFINITY, 0.0], [0.0, 0.0]] {
        let mut tokens = circle_and_line_edges();
        tokens.list.iter_mut().step_by(7).for_each(|token| token.normal = Some(broken));
        assert!(has_one_circle_and_one_line(&tokens), "{broken:?}");
    }
}

#[test]
fn a_normal_of_any_length_gives_its_direction() {
    for length in [1e-3, 50.0] {
        let mut tokens = circle_and_line_edges();
        for normal in tokens.list.iter_mut().filter_map(|token| token.normal.as_mut()) {
            *normal = normal.map(|part| part * length);
        }
        assert!(has_one_circle_and_one_line(&tokens), "{length}");
    }
}

#[test]
fn edges_without_normals_still_give_their_shapes() {
    let mut tokens = circle_and_line_edges();
    tokens.list.iter_mut().for_each(|token| token.normal = None);
    assert!(has_one_circle_and_one_line(&tokens));
}

/// The place, from -1 to 1, of the fullest cell of the votes that are shown, once it is checked that
/// showing them changes no answer.
fn fullest<S: Shape<N> + PartialEq, const N: usize>(tokens: Tokens<N>) -> [f64; 2] {
    let (pyramid, params) = (Pyramid::from(tokens), HoughParams::default());
    let (found, votes) =
        detect_showing_votes::<S, N>(&pyramid, &params, Progress::default()).unwrap();
    assert!(!found.is_empty() && found == detect(pyramid.tokens(), &params).unwrap());
    let peak = votes.peaks(f32::MIN_POSITIVE)[0];
    [0, 1].map(|axis| (2.0 * f64::from(peak.cell[axis]) + 1.0) / votes.shape()[axis] as f64 - 1.0)
}

#[test]
fn the_votes_that_are_shown_peak_at_the_shape() {
    let is_at = |[x, y]: [f64; 2], [u, v]: [f64; 2]| (x - u).hypot(y - v) < 0.05;
    // Turned so that the line's normal is at 30 degrees, a sixth of the first axis.
    let (sin, cos) = (-60f64).to_radians().sin_cos();
    let turned = |[x, y]: [f64; 2]| [x * cos - y * sin, x * sin + y * cos];
    let turn = |token: &Token<2>| Token {
        at: turned(token.at),
        normal: token.normal.map(turned),
        ..*token
    };
    // The circle is 40 from the middle of the scene and the line 50, and the axes reach 160 each way.
    let (center, line) = (turned([0.0, 40.0 / 160.0]), [-2.0 / 3.0, 50.0 / 160.0]);
    for pixel in [Some(1.0), None] {
        let tokens =
            || Tokens { list: circle_and_line_edges().list.iter().map(turn).collect(), pixel };
        for (found, expected) in [
            (fullest::<Circle, 2>(tokens()), center),
            (fullest::<Ellipse, 2>(tokens()), center),
            (fullest::<Line, 2>(tokens()), line),
            (fullest::<Segment, 2>(tokens()), line),
        ] {
            assert!(is_at(found, expected), "{pixel:?}: {found:?}, not {expected:?}");
        }
    }
    let floor = among_strays(600, 1, |[x, y, _]| [x, y, 0.2]);
    assert!(is_at(fullest::<Plane, 3>(Tokens::bare(&floor)), [0.0; 2]));
    let ball = among_strays(600, 1, |point| on_round(point, 0.6));
    assert!(is_at(fullest::<Sphere, 3>(Tokens::bare(&ball)), [0.0; 2]));
}

#[test]
fn no_votes_are_shown_for_radii_that_were_not_sought() {
    let params = HoughParams { limits: Radii { min: 900.0, max: 990.0 }, ..HoughParams::default() };
    let pyramid = circle_and_line_edges().into();
    let (_, votes) =
        detect_showing_votes::<Circle, 2>(&pyramid, &params, Progress::default()).unwrap();
    assert_eq!(votes.occupied().count(), 0);
}

/// A level line, with nothing but what a shape must supply.
#[derive(Clone)]
struct Level(f64);

impl Shape<2> for Level {
    type Limits = ();
    const SAMPLE: usize = 1;

    fn fit(tokens: &[Token<2>]) -> Option<Self> {
        let total: f64 = tokens.iter().map(|token| token.weight).sum();
        Some(Self(tokens.iter().map(|token| token.weight * token.at[1]).sum::<f64>() / total))
    }

    fn offset(&self, [_, y]: [f64; 2]) -> (f64, [f64; 2]) {
        (y - self.0, [0.0, 1.0])
    }

    fn key(&self, scene: &Scene<2>) -> [f64; 4] {
        [self.0 - scene.center[1], 0.0, 0.0, 0.0]
    }
}

#[test]
fn a_shape_from_outside_is_found_among_edges_and_among_points() {
    for pixel in [Some(1.0), None] {
        let tokens = Tokens { pixel, ..circle_and_line_edges() };
        let best = &detect::<Level, 2>(&tokens, &HoughParams::default()).unwrap()[0];
        assert!((best.shape.0 - 10.0).abs() < 0.01 && best.inliers.len() == 200, "{pixel:?}");
    }
}

/// A level line that is refused among points, and among edges unless their pixels are 1 apart.
#[derive(Clone)]
struct Choosy(Level);

impl Shape<2> for Choosy {
    /// The heights of its peaks.
    type Limits = Vec<f64>;
    const SAMPLE: usize = 1;

    fn fit(tokens: &[Token<2>]) -> Option<Self> {
        Level::fit(tokens).map(Self)
    }

    fn offset(&self, point: [f64; 2]) -> (f64, [f64; 2]) {
        self.0.offset(point)
    }

    fn key(&self, scene: &Scene<2>) -> [f64; 4] {
        self.0.key(scene)
    }

    fn is_traced_by_points(&self, _: &[Token<2>]) -> bool {
        false
    }

    fn is_traced_by_edges(&self, _: &[Token<2>], pixel: f64) -> bool {
        pixel == 1.0
    }

    fn edge_peaks(
        _: &[Token<2>],
        _: &Scene<2>,
        _: f64,
        heights: &Vec<f64>,
    ) -> Option<Vec<(Self, f64)>> {
        Some(heights.iter().map(|&y| (Self(Level(y)), 200.0)).collect())
    }
}

#[test]
fn a_shape_from_outside_has_its_own_tests_and_peaks() {
    let search = |pixel, heights: &[f64]| {
        let mut params = HoughParams::<Vec<f64>>::default();
        params.limits.extend(heights);
        let pyramid = Pyramid::from(Tokens { pixel, ..circle_and_line_edges() });
        let (found, votes) =
            detect_showing_votes::<Choosy, 2>(&pyramid, &params, Progress::default()).unwrap();
        (found.len(), votes.totals().iter().sum::<f32>().round())
    };
    assert_eq!(search(Some(1.0), &[10.0]), (1, 200.0));
    assert_eq!(search(Some(1.0), &[]), (0, 0.0));
    assert_eq!(search(Some(1.01), &[10.0]).0, 0);
    assert_eq!(search(None, &[10.0]).0, 0);
}

/// Only some edges of a large circle vote and are fitted.
#[test]
fn a_large_circle_is_placed_finely_and_has_all_its_edges() {
    let mut stream = Stream::new(0, 0);
    let edge = |step: u32| {
        let (sin, cos) = (f64::from(step) / 1500.0).sin_cos();
        let radius = 1500.0 + 0.3 * stream.normal();
        Token { at: [radius * cos, radius * sin], normal: Some([cos, sin]), weight: 1.0 }
    };
    let tokens = Tokens { list: (0..7000).map(edge).collect(), pixel: Some(1.0) };
    let found = detect::<Circle, 2>(&tokens, &HoughParams::default()).unwrap();
    assert!(found.len() == 1 && found[0].inliers.len() == 7000);
    let Circle { center: [x, y], radius } = found[0].shape;
    assert!(x.hypot(y) < 0.06 && (radius - 1500.0).abs() < 0.04, "{x}, {y}, {radius}");
}

#[test]
fn found_shapes_survive_json() {
    let found = find::<Circle, 2>(&among_strays(150, 1, |point| on_round(point, 0.6)));
    let json = serde_json::to_string(&found).unwrap();
    assert!(
        found.len() == 1 && serde_json::from_str::<Vec<Found<Circle>>>(&json).unwrap() == found
    );
    assert!(serde_json::from_str::<Vec<Found<Sphere>>>(&json).is_err());
}

#[test]
fn points_give_segments_their_ends_and_ellipses_their_radii() {
    let dashes = among_strays(300, 1, |[t, u]| [0.3 * t + 0.6 * u.signum(), 0.2]);
    let found = find::<Segment, 2>(&dashes);
    let is_dash = |one: &Found<Segment>| (one.shape.length() - 0.6).abs() < 0.05;
    assert!(found.len() == 2 && found.iter().all(is_dash), "{found:?}");

    let oval = among_strays(300, 1, |[t, _]| [0.8 * (PI * t).cos(), 0.4 * (PI * t).sin()]);
    let [oval] = &find::<Ellipse, 2>(&oval)[..] else { panic!("not one ellipse") };
    let Ellipse { radii: [major, minor], .. } = oval.shape;
    assert!((major - 0.8).hypot(minor - 0.4) < 0.005 && oval.shape.angle().abs() < 0.01);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn shapes_follow_a_shift_a_rotation_and_a_scaling(seed in 0..1000u64, angle in 0.0..TAU, log_scale in -3.0..6.0, shift in -5e6..5e6) {
        let ((sin, cos), scale) = (f64::sin_cos(angle), 10f64.powf(log_scale));
        let moved = |[x, y]: [f64; 2]| [shift + scale * (x * cos - y * sin), scale * (x * sin + y * cos) - shift];
        let moved_3d = |[x, y, z]: [f64; 3]| [moved([x, z])[0], scale * y, moved([x, z])[1]];
        fn check<S: Shape<N>, const N: usize>(points: Vec<[f64; N]>, moved: impl Fn([f64; N]) -> [f64; N], scale: f64) -> bool {
            let (before, after) = (find::<S, N>(&points), find::<S, N>(&points.iter().map(|&point| moved(point)).collect::<Vec<_>>()));
            let agree = |&point: &[f64; N]| (before[0].shape.offset(point).0.abs() - after[0].shape.offset(moved(point)).0.abs() / scale).abs() < 0.002;
            before.len() == 1 && after.len() == 1 && points[..50].iter().all(agree)
        }
        prop_assert!(check::<Line, 2>(among_strays(100, seed, |[t, _]| [t, 0.3 * t]), moved, scale));
        prop_assert!(check::<Circle, 2>(among_strays(150, seed, |point| on_round(point, 0.6)), moved, scale));
        prop_assert!(check::<Plane, 3>(among_strays(300, seed, |[x, y, _]| [x, y, 0.4 * x]), moved_3d, scale));
        prop_assert!(check::<Sphere, 3>(among_strays(400, seed, |point| on_round(point, 0.6)), moved_3d, scale));
    }
}

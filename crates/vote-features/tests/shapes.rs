//! What the Hough transforms find among the edges of drawn pictures.

use vote_core::hough::{
    Angles, Circle, Ellipse, Found, HoughParams, Line, Segment, Shape, Token, Tokens, detect,
    detect_in_pyramid,
};
use vote_core::{Progress, Stream};
use vote_features::{EdgeParams, GrayImage, edge_pyramid, edges};

/// A picture that is dark where `depth` is positive, with a soft edge.
fn drawn([width, height]: [usize; 2], depth: impl Fn([f64; 2]) -> f64) -> GrayImage {
    let shade = |x, y| 220.0 - 180.0 * (depth([x as f64, y as f64]) + 0.5).clamp(0.0, 1.0);
    GrayImage::from_fn(width, height, |x, y| shade(x, y) as u8)
}

fn strokes(ends: &[[[f64; 2]; 2]], width: f64) -> GrayImage {
    drawn([240, 200], |at| {
        let distances = ends.iter().map(|&ends| Segment { ends }.offset(at).0.abs());
        width / 2.0 - distances.fold(f64::MAX, f64::min)
    })
}

fn segments_with(picture: &GrayImage, params: &HoughParams<Angles>) -> Vec<Found<Segment>> {
    detect(&edges(picture, &EdgeParams::for_segments()).unwrap(), params).unwrap()
}

/// The longest first.
fn segments(picture: &GrayImage) -> Vec<Segment> {
    segments_with(picture, &HoughParams::default()).into_iter().map(|found| found.shape).collect()
}

fn rounds<S: Shape<2>>(picture: &GrayImage) -> Vec<S> {
    let pyramid = edge_pyramid(picture, &EdgeParams::default()).unwrap();
    let found = detect_in_pyramid(&pyramid, &HoughParams::default(), Progress::default());
    found.unwrap().into_iter().map(|found| found.shape).collect()
}

#[test]
fn a_stroke_is_one_segment_at_any_angle_and_width() {
    for (degrees, width) in (0..180).step_by(15).zip([1.0, 3.0, 8.0].into_iter().cycle()) {
        let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
        let ends = [-70.0, 70.0].map(|along| [120.3 + along * cos, 99.6 + along * sin]);
        let found = segments(&strokes(&[ends], width));
        assert_eq!(found.len(), 1, "{degrees}: {found:?}");
        assert!(ends.iter().all(|&end| found[0].line().offset(end).0.abs() < 0.2), "{found:?}");
        assert!((found[0].length() - 140.0).abs() < 4.0, "{degrees}: {found:?}");
    }
}

#[test]
fn each_edge_of_a_moulding_is_a_segment() {
    let shades = [200, 90, 220, 40, 150];
    let picture = GrayImage::from_fn(200, 60, |_, y| shades[(y.saturating_sub(21) / 3).min(4)]);
    let mut heights: Vec<f64> = segments(&picture).iter().map(|one| one.ends[0][1]).collect();
    heights.sort_by(f64::total_cmp);
    assert_eq!(heights.len(), 4, "{heights:?}");
    let truth = [23.5, 26.5, 29.5, 32.5];
    assert!(heights.iter().zip(truth).all(|(a, b)| (a - b).abs() < 0.4), "{heights:?}");
}

#[test]
fn a_segment_takes_in_a_stub_past_a_crossing() {
    for past in [3.0, 4.0, 5.0] {
        let cross = [[[20.0, 100.0], [170.0 + past, 100.0]], [[170.0, 60.0], [170.0, 140.0]]];
        let found = segments(&strokes(&cross, 3.0));
        assert!(found.len() == 2 && (found[0].ends[1][0] - 170.0 - past).abs() < 1.5, "{found:?}");
    }
}

#[test]
fn a_segment_does_not_reach_over_to_a_stroke_that_slants_past_its_end() {
    for gap in [12.0, 15.0, 18.0] {
        let slanting = [[120.0 + gap, 85.0], [180.0 + gap, 115.0]];
        let found = segments(&strokes(&[[[20.0, 100.0], [150.0, 100.0]], slanting], 3.0));
        assert!(found.len() == 2 && (found[0].ends[1][0] - 150.0).abs() < 3.0, "{gap}: {found:?}");
    }
}

#[test]
fn the_sides_of_a_box_reach_its_corners() {
    for side in [16, 60] {
        let is_in_box = |x, y| (60..60 + side).contains(&x) && (50..50 + side).contains(&y);
        let sides = segments(&GrayImage::from_fn(240, 200, |x, y| 220 * u8::from(is_in_box(x, y))));
        let is_whole = |one: &Segment| (one.length() - side as f64).abs() < 2.0;
        assert!(sides.len() == 4 && sides.iter().all(is_whole), "{sides:?}");
    }
}

#[test]
fn a_line_that_is_drawn_in_steps_is_one_segment() {
    for run in [40, 20, 17, 13, 11, 8, 6] {
        let stairs = GrayImage::from_fn(240, 200, |x, y| 220 * u8::from(y > 60 + x / run));
        let found = segments(&stairs);
        assert!(found.len() == 1 && found[0].length() > 220.0, "{run}: {found:?}");
    }
}

#[test]
fn a_blurred_edge_in_noise_is_one_segment() {
    let mut stream = Stream::new(0, 0);
    let shade =
        |x: usize, y: usize| 125.0 + 50.0 * ((y as f64 - 80.0 - 0.2 * x as f64) / 3.0).tanh();
    let picture = GrayImage::from_fn(240, 200, |x, y| (shade(x, y) + 4.0 * stream.normal()) as u8);
    let found = segments(&picture);
    assert!(found.len() == 1 && found[0].length() > 220.0, "{found:?}");
}

#[test]
fn dashes_stay_apart_from_each_other_and_from_a_long_stroke() {
    let is_inked = |x: usize| (10..130).contains(&x) || (130..370).contains(&x) && x % 40 >= 10;
    let ink = |x, y| 220 * u8::from(!(is_inked(x) && (30..32).contains(&y)));
    let dashes = segments(&GrayImage::from_fn(400, 60, ink));
    assert!(dashes.iter().filter(|dash| dash.length() < 35.0).count() >= 4, "{dashes:?}");
}

#[test]
fn each_line_of_a_stave_is_one_segment() {
    let ink = |x, y: usize| (20..220).contains(&x) && (50..90).contains(&y) && y % 8 < 2;
    let stave = GrayImage::from_fn(240, 200, |x, y| 220 * u8::from(!ink(x, y)));
    assert_eq!(segments(&stave).len(), 5);
}

#[test]
fn a_wide_tolerance_keeps_short_segments() {
    let is_in_box = |x, y| (60..90).contains(&x) && (50..80).contains(&y);
    let picture = GrayImage::from_fn(240, 200, |x, y| 220 * u8::from(is_in_box(x, y)));
    let wide = HoughParams { tolerance: Some(5.0), ..HoughParams::default() };
    assert_eq!(segments_with(&picture, &wide).len(), 4);
}

#[test]
fn a_large_disc_has_no_segment() {
    for radius in [70.0, 180.0] {
        let disc = drawn([400, 400], |[x, y]| radius - (x - 200.0).hypot(y - 200.0));
        assert_eq!(segments(&disc), [], "{radius}");
    }
}

#[test]
fn a_row_of_discs_has_no_segment() {
    let discs = drawn([240, 200], |[x, y]| 35.5 - (x % 30.0 - 15.0).hypot(y - 100.0));
    assert_eq!(segments(&discs), []);
}

#[test]
fn segments_keep_to_their_angles_and_share_no_edge() {
    let cross = strokes(&[[[20.0, 100.0], [220.0, 100.0]], [[40.0, 20.0], [200.0, 180.0]]], 3.0);
    let all = segments_with(&cross, &HoughParams::default());
    assert!(all.len() == 2 && all[0].inliers.iter().all(|edge| !all[1].inliers.contains(edge)));
    let level = HoughParams { limits: Angles { from: -0.1, to: 0.1 }, ..HoughParams::default() };
    let found = segments_with(&cross, &level);
    assert!(found.len() == 1 && found[0].shape.line().angle().abs() < 0.01, "{found:?}");
}

#[test]
fn a_segment_is_found_at_any_scale_and_beside_a_wild_edge() {
    for (pixel, shift) in [(1.0, 0.0), (1e-3, -7.0), (30.0, 5e6)] {
        let edge = |at| Token { at, normal: Some([0.0, 1.0]), weight: 1.0 };
        let row = (0..50).map(|x| edge([shift + pixel * f64::from(x), shift]));
        let list = row.chain([edge([1e90, -1e90]), edge([f64::NAN, 0.0])]).collect();
        let tokens = Tokens { list, pixel: Some(pixel) };
        for tolerance in [None, Some(3.0 * pixel)] {
            let params = HoughParams { tolerance, ..HoughParams::default() };
            let found = detect::<Segment, 2>(&tokens, &params).unwrap();
            assert!(found.len() == 1 && found[0].inliers.len() == 50, "{pixel}: {found:?}");
        }
    }
}

#[test]
fn noise_has_no_shapes() {
    let mut stream = Stream::new(0, 0);
    let noise = GrayImage::from_fn(400, 300, |_, _| stream.bits() as u8);
    assert_eq!((segments(&noise), rounds::<Circle>(&noise)), (vec![], vec![]));
}

#[test]
fn a_fine_chequer_has_all_its_lines() {
    let board = GrayImage::from_fn(320, 240, |x, y| 200 * ((x / 8 + y / 8) % 2) as u8);
    let tokens = edges(&board, &EdgeParams::for_lines()).unwrap();
    let lines = detect::<Line, 2>(&tokens, &HoughParams::default()).unwrap();
    assert!((66..=68).contains(&lines.len()), "{}", lines.len());
}

#[test]
fn an_arc_counts_by_what_the_border_leaves_of_it() {
    let disc = |[x, y]: [f64; 2], center: f64| 100.0 - (x - center).hypot(y - 120.0);
    let found = rounds::<Circle>(&drawn([320, 240], |at| disc(at, -50.0)));
    assert!(found.len() == 1 && (found[0].radius - 100.0).abs() < 1.0, "{found:?}");
    // The same third of a circle is too little where the rest could have been seen.
    let cap = drawn([320, 240], |at| disc(at, 150.0).min(at[0] - 200.0));
    assert_eq!(rounds::<Circle>(&cap), []);
}

#[test]
fn a_mostly_hidden_disc_counts_only_among_hidden_ones_of_its_size() {
    // Those in the row lack what is `cut` radii to the left of their centres.
    let count = |others: usize, radius: f64, cut: f64| {
        let picture = drawn([400, 120], |[x, y]| {
            let (across, to_row_end) = (x % 50.0 - 25.0, 50.0 * others as f64 - x);
            let in_row =
                (radius - across.hypot(y - 30.0)).min(across + cut * radius).min(to_row_end);
            in_row.max((14.0 - (x - 200.0).hypot(y - 90.0)).min(x - 202.0))
        });
        rounds::<Circle>(&picture).iter().filter(|circle| circle.center[1] > 60.0).count()
    };
    assert_eq!(count(8, 14.0, 0.7), 1);
    assert_eq!([count(2, 14.0, 0.7), count(8, 7.0, 2.0), count(8, 14.0, 2.0)], [0; 3]);
}

#[test]
fn an_ellipse_counts_by_what_the_border_leaves_of_it() {
    let ellipse = Ellipse { center: [-3.0, 100.0], radii: [70.0, 45.0], axis: [1.0, 0.0] };
    let found = rounds::<Ellipse>(&drawn([200, 200], |at| -ellipse.offset(at).0));
    assert!(found.len() == 1 && (found[0].radii[1] - 45.0).abs() < 1.0, "{found:?}");
}

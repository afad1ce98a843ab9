//! From two pictures to the homography between them.

use vote_core::Stream;
use vote_features::*;

const VIEW: Homography = Homography([[0.8, -0.35, 120.0], [0.3, 0.9, -30.0], [5e-4, -4e-4, 1.0]]);

fn texture(seed: u64) -> GrayImage {
    let mut stream = Stream::new(seed, 0);
    resize(&GrayImage::from_fn(50, 50, |_, _| stream.bits() as u8), 300, 300)
}

fn fit_between(first: &GrayImage, second: &GrayImage, ratio: f32) -> Option<Fit> {
    let [first, second] =
        [first, second].map(|image| Sift::new(SiftParams::default()).unwrap().extract(image));
    let matches = first.matches(&second, &MatchParams { ratio }).unwrap();
    let pairs: Vec<_> = matches.iter().map(|one| one.points).collect();
    Homography::fit(&pairs, &FitParams::default()).unwrap()
}

fn worst_corner(fit: &Fit) -> f64 {
    let miss = |corner| {
        let ([x, y], [true_x, true_y]) = (fit.homography.apply(corner), VIEW.apply(corner));
        (x - true_x).hypot(y - true_y)
    };
    [[0.0, 0.0], [300.0, 0.0], [300.0, 300.0], [0.0, 300.0]]
        .map(miss)
        .into_iter()
        .fold(0.0, f64::max)
}

#[test]
fn a_view_in_perspective_is_recovered() {
    let (first, back) = (texture(1), VIEW.inverse().unwrap());
    let second = GrayImage::from_fn(340, 340, |x, y| {
        let [x, y] = back.apply([x as f64, y as f64]);
        first.sample(x as f32, y as f32) as u8
    });
    assert!(worst_corner(&fit_between(&first, &second, 0.8).unwrap()) < 0.5);
}

#[test]
fn unrelated_and_blank_pictures_get_no_fit() {
    for other in [texture(2), GrayImage::from_fn(99, 99, |_, _| 7)] {
        assert_eq!(fit_between(&texture(1), &other, 1.0), None);
        assert_eq!(fit_between(&other, &texture(1), 0.8), None);
    }
}

#[test]
fn one_right_pair_in_five_is_enough_even_among_nan() {
    let mut stream = Stream::new(0, 0);
    let mut point = || [(); 2].map(|()| stream.uniform(0.0, 300.0));
    let mut pairs: Vec<_> = (0..200).map(|_| [point(), point()]).collect();
    pairs[..40].iter_mut().for_each(|[from, to]| *to = VIEW.apply(*from));
    pairs[50][0][0] = f64::NAN;
    pairs[51][1][1] = f64::INFINITY;
    let fit = Homography::fit(&pairs, &FitParams::default()).unwrap().unwrap();
    assert!(fit.inliers == Vec::from_iter(0..40) && worst_corner(&fit) < 0.1, "{fit:?}");
}

#[test]
fn points_in_line_or_in_one_place_fix_nothing() {
    let in_line: Vec<_> = (0..30).map(|i| [[f64::from(i), 2.0 * f64::from(i)]; 2]).collect();
    for pairs in [in_line, vec![[[1.0, 2.0]; 2]; 30]] {
        assert_eq!(Homography::fit(&pairs, &FitParams::default()), Ok(None));
    }
}

#[test]
fn five_exact_pairs_fit_if_chance_would_give_one_in_a_hundred() {
    let significance = |width: f64, height: f64| {
        let places = [[0.0, 0.0], [width, 0.0], [width, height], [0.0, height], [50.0, 20.0]];
        let fit = Homography::fit(&places.map(|at| [at; 2]), &FitParams::default()).unwrap();
        fit.map(|fit| (100.0 * fit.significance).round())
    };
    assert_eq!(significance(300.0, 200.0), Some(263.0));
    assert_eq!(significance(145.0, 100.0), Some(201.0));
    assert_eq!(significance(140.0, 100.0), None);
}

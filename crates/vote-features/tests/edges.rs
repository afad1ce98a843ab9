//! What a caller can rely on from `edges`.

use vote_core::Picture;
use vote_features::{EdgeParams, GrayImage, color_edges, edges};

/// The threshold comes from a sample of the gradients, which a regular pattern must not fool.
#[test]
fn stripes_give_the_same_edges_wherever_they_start() {
    let count = |shift: usize| {
        let stripes =
            GrayImage::from_fn(1600, 1000, |x, _| if (x + shift) % 40 < 20 { 60 } else { 190 });
        edges(&stripes, &EdgeParams::default()).unwrap().list.len()
    };
    let counts = [0, 1, 5, 10].map(count);
    assert!(counts.iter().all(|count| (78_000..81_000).contains(count)), "{counts:?}");
}

#[test]
fn colours_of_equal_brightness_have_an_edge_between_them() {
    let color = |pixel: usize| if pixel % 60 < 30 { [220, 60, 60] } else { [60, 142, 60] };
    let picture =
        Picture::from_rgb(60, &(0..60 * 40).flat_map(color).collect::<Vec<u8>>()).unwrap();
    assert_eq!(edges(&picture.gray, &EdgeParams::default()).unwrap().list, []);
    let found = color_edges(&picture, &EdgeParams::default()).unwrap().list;
    assert!(found.len() == 38 && found.iter().all(|edge| (edge.at[0] - 29.5).abs() < 0.01));
}

/// A large picture is done in bands.
#[test]
fn an_edge_down_a_large_picture_has_one_token_a_row() {
    let halves = GrayImage::from_fn(2000, 1700, |x, _| if x < 700 { 60 } else { 190 });
    let found = edges(&halves, &EdgeParams::default()).unwrap().list;
    assert!(found.iter().map(|edge| edge.at[1]).eq((1..1699).map(f64::from)));
}

#[test]
fn a_picture_of_any_shape_is_accepted() {
    for (width, height) in [(1, 1), (1, 300), (300, 1), (5, 5), (5, 300), (97, 99)] {
        let rgb: Vec<u8> = (0..3 * width * height).map(|i| (i * i % 251) as u8).collect();
        let picture = Picture::from_rgb(width, &rgb).unwrap();
        let pyramid = vote_features::edge_pyramid(&picture, &EdgeParams::for_lines()).unwrap();
        let is_inside =
            |[x, y]: [f64; 2]| x > 0.0 && x < width as f64 && y > 0.0 && y < height as f64;
        assert!(pyramid.tokens().list.iter().all(|edge| is_inside(edge.at)));
    }
}

/// As in most JPEGs. The sides are odd, so the last stored pixels stand for fewer than four.
#[test]
fn colour_at_half_size_gives_edges_in_their_place_at_every_level() {
    let square = |x, y| if (20..70).contains(&x) && (30..80).contains(&y) { 190 } else { 90 };
    let chroma = [GrayImage::from_fn(101, 102, square), GrayImage::from_fn(101, 102, |_, _| 128)];
    let gray = GrayImage::from_fn(201, 203, |_, _| 100);
    let picture = Picture { gray, chroma: Some(chroma), alpha: None };
    let pyramid = vote_features::edge_pyramid(&picture, &EdgeParams::default()).unwrap();
    for weight in [1.0, 2.0, 4.0] {
        let level = pyramid.tokens().list.iter().filter(|edge| edge.weight == weight);
        let offsets = level.map(|edge| [(edge.at[0] - 89.5).abs(), (edge.at[1] - 109.5).abs()]);
        let sides: Vec<_> = offsets.filter(|[x, y]| x.min(*y) < 30.0).collect();
        assert!(sides.len() as f64 * weight > 200.0, "{weight}");
        assert!(sides.iter().all(|[x, y]| (x.max(*y) - 50.0).abs() < 0.02), "{sides:?}");
    }
}

#[test]
fn a_stroke_of_any_allowed_width_has_its_tokens_in_the_middle() {
    for (stroke, width) in [(4.0, 3), (9.0, 8), (40.0, 37), (100.0, 96)] {
        let shade = |at: usize| if (200..200 + width).contains(&at) { 40 } else { 200 };
        let level = GrayImage::from_fn(70, 600, |_, y| shade(y));
        let upright = GrayImage::from_fn(600, 70, |x, _| shade(x));
        for (axis, picture) in [upright, level].iter().enumerate() {
            let found = |stroke| edges(picture, &EdgeParams { stroke, ..EdgeParams::default() });
            let (joined, middle) = (found(stroke).unwrap().list, 199.5 + width as f64 / 2.0);
            assert_eq!((joined.len(), found(0.0).unwrap().list.len()), (68, 2 * 68), "{stroke}");
            assert!(joined.iter().all(|edge| (edge.at[axis] - middle).abs() < 0.01), "{stroke}");
        }
    }
}

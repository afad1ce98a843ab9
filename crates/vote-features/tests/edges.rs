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

/// A large picture is done in strips.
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

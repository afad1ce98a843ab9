//! What a caller can rely on from `edges`.

use vote_features::{EdgeParams, GrayImage, edges};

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
